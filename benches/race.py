"""Steps and seconds to a solved task, beside Stable-Baselines3 with the same recordings.

A learner is tested on 50 episodes after 500, 1,000, … 64,000 steps. It has solved the task at the
first of two tests in a row that meet the target. Otherwise it counts as 128,000 steps.
"""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from typing import Any, NamedTuple, Protocol

import gymnasium
import numpy as np
from matplotlib.figure import Figure
from tabulate import tabulate

import demoshape
from baselines import Dqn, Move, Ppo
from tasks import TASKS, Scripted

BUDGETS = [500 * 2**doublings for doublings in range(8)]
UNSOLVED = 2 * BUDGETS[-1]
SEEDS = range(3)


class Learner(Protocol):
    def train_to(self, steps: int) -> int:
        """Trains to about `steps` in all, and says to how many."""

    def predict(self, observations: list[Any]) -> Any: ...


class Ours:
    """`guided` with a recording, and `plain` without."""

    def __init__(self, env: gymnasium.Env[Any, Any], moves: list[Move], seed: int) -> None:
        self.task, self.moves, self.seed = lambda: env, moves, seed
        self.agent: Any = None

    def demonstrations(self) -> demoshape.Demonstrations:
        states, starts = [], [True]
        for move in self.moves:
            ends = move.terminated or move.truncated
            states += [move.state, move.next] if ends else [move.state]
            starts += [False, True] if ends else [False]
        _, actions, rewards, _, terminated, truncated = zip(*self.moves, strict=True)
        return demoshape.Demonstrations.from_arrays(
            np.reshape(states, (len(states), -1)),
            actions,
            rewards,
            starts[:-1],
            terminated=terminated,
            truncated=truncated,
        )

    def train_to(self, steps: int) -> int:
        if self.agent is None:
            demos, method = (self.demonstrations(), "guided") if self.moves else (None, "plain")
            self.agent = demoshape.train(
                self.task, demos, method=method, steps=steps, seed=self.seed, progress=False
            )
        elif steps > self.agent.steps:
            self.agent.learn(self.task, steps - self.agent.steps, progress=False)
        return int(self.agent.steps)

    def predict(self, observations: list[Any]) -> Any:
        return self.agent.predict(np.reshape(observations, (len(observations), -1)))


Make = Callable[[gymnasium.Env[Any, Any], list[Move], int], Learner]

# A column's learner, and whether it gets the recording.
COLUMNS: dict[str, tuple[Make, bool]] = {
    "guided": (Ours, True),
    "PPO from a clone": (Ppo, True),
    "DQN with the recording": (Dqn, True),
    "plain": (Ours, False),
    "PPO": (Ppo, False),
    "DQN": (Dqn, False),
}


class Cost(NamedTuple):
    """What it took to solve a task. Seconds are the processor's, and leave out the tests."""

    steps: float
    seconds: float


def record(task: type[Scripted], seed: int) -> list[Move]:
    """Five episodes of the task's script, with random actions mixed in."""
    env, rng, moves = task.make(), np.random.default_rng(seed), []
    script = partial(task.script, habit=False)
    for episode in range(5):
        state, ended = env.reset(seed=5 * seed + episode)[0], False
        while not ended:
            slips = rng.random() < task.noise
            action = int(rng.integers(task.action_space.n)) if slips else script(state)
            after, reward, terminated, truncated, _ = env.step(action)
            moves.append(Move(state, action, float(reward), after, terminated, truncated))
            state, ended = after, terminated or truncated
    return moves


def mean_return(envs: list[gymnasium.Env[Any, Any]], learner: Learner) -> float:
    """Of one episode in each of `envs`, all played in step."""
    playing = {env: env.reset(seed=10**6 + at)[0] for at, env in enumerate(envs)}
    total = 0.0
    while playing:
        for env, action in zip(list(playing), learner.predict(list(playing.values())), strict=True):
            playing[env], reward, terminated, truncated, _ = env.step(int(action))
            total += float(reward)
            if terminated or truncated:
                del playing[env]
    return total / len(envs)


def run(task: type[Scripted], column: str, seed: int) -> Cost:
    make, is_shown = COLUMNS[column]
    moves, tests = record(task, seed) if is_shown else [], [task.make() for _ in range(50)]
    began, passed = time.process_time(), None
    learner = make(task.make(), moves, seed)
    for budget in BUDGETS:
        cost = Cost(learner.train_to(budget), time.process_time() - began)
        if mean_return(tests, learner) < task.target:
            passed = None
        elif passed:
            return passed
        else:
            passed = cost
        began = time.process_time() - cost.seconds
    return passed or Cost(UNSOLVED, cost.seconds)


def mean(costs: list[Cost]) -> Cost:
    return Cost(*map(geometric_mean, zip(*costs, strict=True)))


def show(costs: dict[str, dict[str, list[Cost]]], path: Path) -> None:
    """Prints the costs of each task, column and seed, and draws their means at `path`."""

    def cell(seeds: list[Cost]) -> str:
        (steps, seconds), unsolved = mean(seeds), sum(it.steps == UNSOLVED for it in seeds)
        words = f"{float(f'{steps:.2g}'):,.0f} in {float(f'{seconds:.2g}'):g} s"
        return words + (f" ({unsolved} unsolved)" if unsolved else "")

    pooled = {name: [it for row in costs.values() for it in row[name]] for name in COLUMNS}
    rows = [[task, *map(cell, row.values())] for task, row in (costs | {"all": pooled}).items()]
    print(tabulate(rows, ["steps and seconds", *COLUMNS], tablefmt="github"))

    figure = Figure(figsize=(8, 2.6), layout="constrained")
    panels = figure.subplots(1, 2, sharey=True)
    for at, (panel, unit) in enumerate(zip(panels, Cost._fields, strict=True)):
        for name, marker in zip(list(COLUMNS)[:3], "os^", strict=True):
            values = [mean(row[name])[at] for row in costs.values()]
            panel.plot(values, list(costs), marker, label=name)
        panel.set(xscale="log", xlabel=f"{unit} to a solved task")
        panel.grid(alpha=0.3)
    panels[0].invert_yaxis()
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    figure.savefig(path, metadata={"Date": None})


def report(figure: Path) -> None:
    costs = {
        name: {column: [run(task, column, seed) for seed in SEEDS] for column in COLUMNS}
        for name, task in TASKS.items()
    }
    show(costs, figure)
