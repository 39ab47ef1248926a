"""A small task that can be seen through any space."""

import gymnasium
import numpy as np
from gymnasium import spaces

import demoshape

LENGTH = 6
HUGE = np.finfo(np.float32).max

VIEWS = {
    "discrete": (spaces.Discrete(LENGTH), lambda x: x),
    "offset": (spaces.Discrete(LENGTH, start=-3), lambda x: np.int64(x - 3)),
    "multi-discrete": (
        spaces.MultiDiscrete([2, 3], start=[5, -1]),
        lambda x: np.array([x // 3 + 5, x % 3 - 1]),
    ),
    "binary": (spaces.MultiBinary(LENGTH), lambda x: np.eye(LENGTH, dtype=np.int8)[x]),
    "bytes": (spaces.Box(0, 255, (1,), np.uint8), lambda x: np.array([x], np.uint8)),
    "any-integer": (spaces.Box(-np.inf, np.inf, (1,), np.int64), lambda x: np.array([x])),
    "unbounded": (spaces.Box(-np.inf, np.inf, (1,)), lambda x: np.float32([x * 1000])),
    "huge": (spaces.Box(-HUGE, HUGE, (2, 6)), lambda x: np.full((2, 6), x / 100, np.float32)),
    "tuple": (spaces.Tuple([spaces.Discrete(2), spaces.Discrete(3)]), lambda x: divmod(x, 3)),
    "dict": (
        spaces.Dict(x=spaces.Box(0, LENGTH, ()), a=spaces.Dict(odd=spaces.Discrete(2))),
        lambda x: {"x": np.array(x, np.float32), "a": {"odd": x % 2}},
    ),
}


class Corridor(gymnasium.Env):
    """Walk right to the end, at −1 a step. The best return is −5."""

    def __init__(self, view="discrete", left=0):
        self.view, self.left = view, left
        self.observation_space = VIEWS[view][0]
        self.action_space = spaces.Discrete(2, start=left)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.place = self.time = 0
        return VIEWS[self.view][1](0), {}

    def step(self, action):
        assert action in self.action_space
        self.place = max(self.place + (-1 if action == self.left else 1), 0)
        self.time += 1
        return VIEWS[self.view][1](self.place), -1, self.place == LENGTH - 1, self.time >= 30, {}


def walk(view="discrete", left=0):
    return demoshape.record(Corridor(view, left), lambda _: left + 1, episodes=2)
