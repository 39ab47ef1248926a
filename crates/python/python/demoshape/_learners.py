"""A learner of the user's, trained and evaluated as ours are."""

import inspect
import math
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, SupportsFloat

import gymnasium
import numpy as np
from gymnasium import spaces

from demoshape import _native, _shaping, _spaces
from demoshape._dynamics import Env
from demoshape._native import Demonstrations, Potential
from demoshape._wrappers import ShapeReward

Make = Callable[[Env, int], Any]
Policy = Callable[[Any], Any]

# The recorded actions that continuous imitation fits, the most to choose among, and its ridge.
_NEIGHBOURS, _MOST_PAIRS, _RIDGE = 10, 20_000, 0.01


@dataclass(frozen=True)
class Learner:
    """The methods that run in Python, and all that they need. It can be pickled."""

    make: Make
    methods: list[str]
    potential: Potential | None
    gamma: float
    bootstraps: bool

    @staticmethod
    def of(
        make: Make, env: Env, demos: Demonstrations | None, methods: list[str]
    ) -> tuple["Learner", list[str]]:
        """Also the `methods` that are left for our own learner."""
        if not callable(make):
            raise TypeError(f"learner must be a function make(env, seed), not a {_kind(make)}")
        theirs = ["shaped", "plain"]
        if _spaces.actions(env.action_space) is None:
            theirs.append("imitation")
            if "imitation" in methods and not (demos and demos.has_actions):
                raise ValueError("imitation needs demonstrations with actions")
        model = make(env, 0)
        if not (hasattr(model, "learn") and hasattr(model, "predict")):
            raise TypeError(f"the learner is a {_kind(model)}, which lacks learn or predict")
        gamma, potential = float(getattr(model, "gamma", 0.99)), None
        if "shaped" in methods:
            if demos is None:
                raise ValueError("shaped needs demonstrations")
            potential = _shaping.fit(env, demos, gamma)
        own = [method for method in methods if method in theirs]
        learner = Learner(make, own, potential, gamma, getattr(model, "bootstraps", True))
        return learner, [method for method in methods if method not in theirs]

    @contextmanager
    def subject(
        self,
        method: str,
        seed: int,
        budget: int,
        make_env: Callable[[], Env],
        demos: Demonstrations | None,
    ) -> Iterator["Player"]:
        """What a run trains and evaluates. The two draw from separate streams of `seed`."""
        training, evaluation = np.random.default_rng(seed).spawn(2)
        with ExitStack() as stack:
            env = stack.enter_context(closing(make_env()))
            if method == "imitation" and demos:
                policy = _imitation(demos, env.action_space)
                yield Player(env, evaluation, lambda: policy)
                return
            counted = Counted(stack.enter_context(closing(make_env())), training)
            seen: Env = counted
            if method == "shaped" and self.potential:
                seen = ShapeReward(counted, self.potential, self.gamma, bootstraps=self.bootstraps)
            yield Trainee(env, evaluation, self.make(seen, seed), counted, budget)


def _kind(value: object) -> str:
    return type(value).__name__


class Counted(gymnasium.Wrapper[Any, Any, Any, Any]):
    """Counts steps and the task's own returns, and seeds a first reset that has no seed."""

    def __init__(self, env: Env, rng: np.random.Generator) -> None:
        super().__init__(env)
        self._first_seed: int | None = int(rng.integers(2**31))
        self.action_space.seed(self._first_seed)
        self._steps, self._episodes, self._returns, self._current = 0, 0, 0.0, 0.0

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        seed, self._first_seed = self._first_seed if seed is None else seed, None
        self._current = 0.0
        return self.env.reset(seed=seed, options=options)

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]:
        result = self.env.step(action)
        self._steps += 1
        self._current += float(result[1])
        if result[2] or result[3]:
            self._episodes += 1
            self._returns, self._current = self._returns + self._current, 0.0
        return result

    def tally(self) -> tuple[int, int, float, float]:
        return self._steps, self._episodes, self._returns, self._current


class Player:
    """Evaluates the policy that `begin` gives for each episode."""

    def __init__(self, env: Env, rng: np.random.Generator, begin: Callable[[], Policy]) -> None:
        self._env, self._rng, self._begin = env, rng, begin

    def play(self, most_steps: int) -> tuple[int, float] | None:
        observation, _ = self._env.reset(seed=int(self._rng.integers(2**31)))
        policy, total = self._begin(), 0.0
        for step in range(most_steps):
            observation, reward, terminated, truncated, _ = self._env.step(policy(observation))
            total += float(reward)
            if not math.isfinite(total):
                raise ValueError(f"the reward is {reward}, but must be finite")
            if terminated or truncated:
                return step + 1, total
        return None


class Trainee(Player):
    def __init__(
        self, env: Env, rng: np.random.Generator, model: Any, counted: Counted, budget: int
    ) -> None:
        self._model, self._counted, self._budget = model, counted, budget
        self._is_baseline = "reset_num_timesteps" in inspect.signature(model.learn).parameters
        greedy = partial(_greedy_baseline, model)
        super().__init__(env, rng, greedy if self._is_baseline else lambda: model.predict)

    def train(self, until: int) -> tuple[int, int, float, float]:
        done = self._counted.tally()[0]
        if self._is_baseline:
            _train_baseline(self._model, until - done, self._budget - done)
        else:
            self._model.learn(until - done)
        return self._counted.tally()


class _PausedError(Exception):
    pass


def _train_baseline(model: Any, steps: int, left: int) -> None:
    """Trains a Stable-Baselines3 model as one unbroken `learn` of the whole budget would.

    Its schedules, such as DQN's ε, run over the steps that `learn` is given. So it is given all
    that are `left`, and is paused between two rollouts.
    """
    from stable_baselines3.common.callbacks import BaseCallback

    until = model.num_timesteps + steps

    class Pause(BaseCallback):
        def _on_rollout_start(self) -> None:
            if model.num_timesteps >= until:
                raise _PausedError

        def _on_step(self) -> bool:
            return True

    with suppress(_PausedError):
        model.learn(left, callback=Pause(), reset_num_timesteps=False)
    # Otherwise each `learn` makes a new folder for its log.
    model.set_logger(model.logger)


def _greedy_baseline(model: Any) -> Policy:
    scaler, memory = model.get_vec_normalize_env(), None

    def act(observation: Any) -> Any:
        nonlocal memory
        seen = scaler.normalize_obs(observation) if scaler else observation
        action, memory = model.predict(seen, memory, deterministic=True)
        return int(action) if isinstance(model.action_space, spaces.Discrete) else action

    return act


def _imitation(demos: Demonstrations, space: gymnasium.Space[Any]) -> Policy:
    """A linear fit to the nearest recorded states, or for whole numbers the nearest action."""
    shown = [episode for episode in demos.to_episodes() if episode["actions"] is not None]
    states = np.concatenate([it["states"][: len(it["actions"])] for it in shown])
    actions = np.concatenate([it["actions"] for it in shown]).reshape(len(states), -1)
    if actions.shape[1] != (size := len(_native.flatten(space.sample()))):
        raise ValueError(f"a recorded action has {actions.shape[1]} values, the task's {size}")
    stride = -(-len(states) // _MOST_PAIRS)
    spread = np.where(states.std(axis=0) > 0, states.std(axis=0), np.inf)
    states, actions = states[::stride] / spread, actions[::stride]
    is_real = space.dtype is not None and space.dtype.kind == "f"
    count = min(_NEIGHBOURS if is_real else 1, len(states))
    bounds = np.array([axis[2:] for axis in _spaces.axes(space)]).T

    def act(observation: Any) -> Any:
        offsets = states - _native.flatten(observation) / spread
        nearest = np.argpartition(np.square(offsets).sum(axis=1), count - 1)[:count]
        centre = offsets[nearest].mean(axis=0)
        x = offsets[nearest] - centre
        shares = 1 / count - np.linalg.solve(x @ x.T + _RIDGE * np.eye(count), x @ centre)
        return _spaces.unflatten(space, np.clip(shares @ actions[nearest], *bounds))

    return act
