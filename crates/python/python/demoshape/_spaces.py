"""Gymnasium's spaces as dimensions of a state."""

import math
from typing import Any

import numpy as np
from gymnasium import Env, Space, spaces
from gymnasium.vector import VectorEnv
from numpy.typing import NDArray

from demoshape import _native

# A dimension's name, kind and bounds.
Axis = tuple[str, str, float, float]

# An integer Box this wide, such as one with its dtype's own bounds, is no table's.
_WIDEST = 2**31 - 2
_MOST_VALUES = 4096


def axes(space: Space[Any], name: str = "") -> list[Axis]:
    """The dimensions of `space`, in the order that `flatten` gives their values."""
    if isinstance(space, spaces.Tuple | spaces.Dict):
        named = [(part, _name(space, name, key)) for key, part in _parts(space)]
        return [axis for part, name in named if not _is_text(part) for axis in axes(part, name)]
    if isinstance(space, spaces.Discrete):
        return [(name or "s0", "label", int(space.start), int(space.start) + int(space.n) - 1)]

    low: Any
    high: Any
    if isinstance(space, spaces.MultiDiscrete):
        low, high = space.start, space.start.astype(float) + space.nvec - 1
    elif isinstance(space, spaces.MultiBinary):
        low, high = np.zeros(space.shape), np.ones(space.shape)
    elif isinstance(space, spaces.Box):
        low, high = space.low, space.high
    else:
        raise TypeError(
            f"the observation space {space} is not supported\n"
            "help: pass features=, a function from an observation to the numbers that count"
        )
    if low.size > _MOST_VALUES:
        raise ValueError(
            f"an observation has {low.size} values, but a state may have {_MOST_VALUES}\n"
            "help: pass features=, a function from an observation to the numbers that count"
        )
    is_real = isinstance(space, spaces.Box) and np.issubdtype(low.dtype, np.floating)
    bounds = zip(low.astype(float).flat, high.astype(float).flat, strict=True)
    return [
        (
            name if name and low.size == 1 else f"{name}.{index}" if name else f"s{index}",
            *_kind(is_real, float(least), float(most)),
        )
        for index, (least, most) in enumerate(bounds)
    ]


def _parts(space: Any) -> list[tuple[Any, Space[Any]]]:
    if isinstance(space, spaces.Tuple):
        return list(enumerate(space.spaces))
    return [(key, space[key]) for key in _native.sorted_keys(space.spaces)]


def _name(space: Space[Any], name: str, key: object) -> str:
    return f"{name}.{key}" if name else str(key) if isinstance(space, spaces.Dict) else f"s{key}"


def _is_text(space: Space[Any]) -> bool:
    return space.dtype is not None and space.dtype.kind == "U"


def texts(space: Space[Any], name: str = "") -> list[str]:
    """The names of the parts of `space` that are text, which a state leaves out."""
    if isinstance(space, spaces.Tuple | spaces.Dict):
        return [
            text for key, part in _parts(space) for text in texts(part, _name(space, name, key))
        ]
    return [name] if _is_text(space) else []


def unflatten(space: Space[Any], state: NDArray[np.float64]) -> Any:
    """The observation that `flatten` made `state` of. Its text is lost, and is None."""
    taken = 0

    def take(part: Space[Any]) -> Any:
        nonlocal taken
        if isinstance(part, spaces.Tuple | spaces.Dict):
            values = {key: take(inner) for key, inner in _parts(part)}
            return values if isinstance(part, spaces.Dict) else tuple(values.values())
        if _is_text(part):
            return None
        first, taken = taken, taken + math.prod(part.shape or ())
        array = state[first:taken].reshape(part.shape or ()).astype(part.dtype)
        return int(array) if isinstance(part, spaces.Discrete) else array

    return take(space)


def _kind(is_real: bool, low: float, high: float) -> tuple[str, float, float]:
    if is_real:
        return "real", low, high
    if high - low < _WIDEST:
        return "integer", low, high
    return "real", low if abs(low) < _WIDEST else -math.inf, high if high < _WIDEST else math.inf


def actions(space: Space[Any]) -> tuple[int, int] | None:
    """The first action and their number, if they are discrete."""
    return (int(space.start), int(space.n)) if isinstance(space, spaces.Discrete) else None


def sides(env: Env[Any, Any] | VectorEnv) -> tuple[Space[Any], Space[Any]]:
    """The spaces of one observation and of one action."""
    if isinstance(env, VectorEnv):
        return env.single_observation_space, env.single_action_space
    if isinstance(env, Env):
        return env.observation_space, env.action_space
    raise TypeError(f"a Gymnasium environment is needed, not a {type(env).__name__}")
