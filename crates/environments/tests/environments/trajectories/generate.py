"""Writes the trajectories beside this file, with Gymnasium 1.4.0.

A row holds the action, reward and termination of a step, then the state that it led to, in double
precision. A row with only a state begins an episode.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

Policy = Callable[[list[float]], int]


def observe(task: Any) -> list[float]:
    state = np.asarray(task.state, dtype=np.float64)
    if task.spec.name == "Acrobot":
        turns = [f(angle) for angle in state[:2] for f in (np.cos, np.sin)]
        state = np.array([*turns, *state[2:]])
    return [float(value) for value in state]


def write(name: str, policies: list[Policy]) -> None:
    task: Any = gymnasium.make(name).unwrapped
    rows = []
    for seed, policy in enumerate(policies):
        task.reset(seed=seed)
        task.state = np.asarray(task.state, dtype=np.float64)
        rows.append(observe(task))
        terminated = False
        while not terminated:
            action = policy(observe(task))
            _, reward, terminated, _, _ = task.step(action)
            rows.append([action, reward, int(terminated), *observe(task)])
    text = "".join(" ".join(map(str, row)) + "\n" for row in rows)
    Path(__file__).with_name(f"{name}.txt").write_text(text)


random = np.random.default_rng(0)


def sometimes_idle(policy: Policy) -> Policy:
    return lambda state: 1 if random.random() < 0.05 else policy(state)


write("CartPole-v1", [lambda _: int(random.integers(2)), lambda s: int(s[2] > 0)])
write("MountainCar-v0", [sometimes_idle(lambda s: 2 * int(s[1] > 0))])
write("Acrobot-v1", [sometimes_idle(lambda s: 2 * int(s[5] > 0))])
