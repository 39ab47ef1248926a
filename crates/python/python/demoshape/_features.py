"""`features=`: the numbers of an observation that count, for a task and its recording alike."""

import copy
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import VectorEnv
from gymnasium.vector.utils import iterate
from gymnasium.wrappers import TransformObservation
from numpy.typing import NDArray

from demoshape import _native, _spaces
from demoshape._dynamics import Env
from demoshape._native import Demonstrations

Function = Callable[[Any], Any]
Floats = NDArray[np.float64]

_STARTS = 32


def rows(function: Function, observations: Any) -> Floats:
    """The features of each observation."""
    found = [_native.flatten(function(observation)) for observation in observations]
    if len(widths := sorted({len(row) for row in found})) > 1:
        raise ValueError(
            f"features gave {widths[0]} values, and for another observation {widths[1]}"
        )
    return np.array(found)


def featured(make: Callable[[], Env], function: Function, space: spaces.Box) -> Env:
    """An environment whose observations are features."""
    return TransformObservation(make(), lambda it: _native.flatten(function(it)), space)


class Features:
    """A function of `env`'s observations. It resets `env` to see some, with seeds if `seeds`."""

    def __init__(self, function: Function, env: Env | VectorEnv, *, seeds: bool = True) -> None:
        if not callable(function):
            raise TypeError(f"features must be a function, not a {type(function).__name__}")
        self.function, self._env, self._seeds = function, env, seeds
        first = self._start(0)
        self.space = spaces.Box(-np.inf, np.inf, rows(function, [first])[0].shape, np.float64)
        self._observations = _spaces.sides(env)[0]
        try:
            self.keeps_width = _native.flatten(first).shape == self.space.shape
        except (TypeError, ValueError):
            self.keeps_width = False

    def of(self, demos: Demonstrations) -> Demonstrations:
        """`demos`, which hold observations, with features in their place."""
        return demos._with_states(
            lambda all: rows(
                self.function, (_spaces.unflatten(self._observations, it) for it in all)
            )
        )

    def to_keep(self, demos: Demonstrations) -> Demonstrations:
        """`of(demos)`, unless that would later be taken for observations, and mapped again."""
        mapped = self.of(demos)
        return mapped if not self.keeps_width or self.are_in(mapped) else demos

    def are_in(self, demos: Demonstrations) -> bool:
        """Whether `demos` begin as features do, and not as observations of the same width do."""
        if (demos.state_dim,) != self.space.shape:
            return False
        firsts = np.array([episode["states"][0] for episode in demos.to_episodes()])
        (_, as_observations), (stray, as_features) = (_misfit(firsts, it) for it in self._starts)
        return stray < 9 and as_features < as_observations - 1

    @cached_property
    def _starts(self) -> tuple[Floats, Floats]:
        observations = [copy.deepcopy(self._start(seed)) for seed in range(_STARTS)]
        return rows(lambda it: it, observations), rows(self.function, observations)

    def _start(self, seed: int) -> Any:
        found = self._env.reset(seed=seed if self._seeds else None)[0]
        if isinstance(self._env, VectorEnv):
            return next(iter(iterate(self._env.observation_space, found)))
        return found


def _misfit(states: Floats, sample: Floats) -> tuple[float, float]:
    """Under a Gaussian of `sample`: the mean square z-score, and minus the log-likelihood."""
    mean = sample.mean(axis=0)
    deviation = sample.std(axis=0) + 1e-4 * (1 + np.abs(mean))
    squares = (((states - mean) / deviation) ** 2).mean(axis=0)
    return float(squares.mean()), float((squares / 2 + np.log(deviation)).sum())
