"""Our own tasks as Gymnasium environments."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.utils import EzPickle
from numpy.typing import NDArray

from demoshape import _native
from demoshape._settings import encode


class BuiltinEnv(gymnasium.Env[Any, Any], EzPickle):
    """The built-in task `name`. `options` are those of `[task]`: size, map, maze and slip."""

    def __init__(self, name: str, render_mode: None = None, **options: Any) -> None:
        if render_mode is not None:
            raise ValueError("built-in tasks do not render\nhelp: use `demoshape eval --watch`")
        EzPickle.__init__(self, name, **options)
        self.task = _native.Task.builtin(encode({"task": {"name": name, **options}}))
        self._environment = _native.Builtin(self.task)
        self.action_space = spaces.Discrete(self.task.actions)

        _, kinds, low, high = (np.array(column) for column in zip(*self.task.axes, strict=True))
        if "cartpole" in name:
            # Its bounds are the ranges worth telling apart, and its states pass them.
            self.observation_space = spaces.Box(-np.inf, np.inf, low.shape, np.float64)
        elif "real" in kinds:
            self.observation_space = spaces.Box(low, high, dtype=np.float64)
        else:
            counts, starts = (high - low + 1).astype(np.int64), low.astype(np.int64)
            self.observation_space = spaces.MultiDiscrete(counts, start=starts)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        return self._observe(self._environment.reset(int(self.np_random.integers(2**53)))), {}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        state, reward, terminated, truncated = self._environment.step(action)
        return self._observe(state), reward, terminated, truncated, {}

    def _observe(self, state: NDArray[np.float64]) -> NDArray[Any]:
        space = self.observation_space
        if isinstance(space, spaces.Box):
            # Rounding can take a cosine just past 1.
            return np.minimum(np.maximum(state, space.low), space.high)
        return state.astype(np.int64)


def register() -> None:
    for name in _native.TASKS:
        entry_point = f"{__name__}:{BuiltinEnv.__name__}"
        gymnasium.register(f"demoshape/{name}-v0", entry_point, kwargs={"name": name})
