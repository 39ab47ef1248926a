"""Gymnasium's spaces as dimensions of a state."""

import math
from typing import Any

import numpy as np
from gymnasium import Space, spaces

from demoshape import _native

# A dimension's name, kind and bounds.
Axis = tuple[str, str, float, float]

# An integer Box this wide, such as one with its dtype's own bounds, is no table's.
_WIDEST = 2**31 - 2
_MOST_VALUES = 4096


def axes(space: Space[Any], name: str = "") -> list[Axis]:
    """The dimensions of `space`, in the order that `flatten` gives their values."""
    if isinstance(space, spaces.Tuple | spaces.Dict):
        parts: Any = space.spaces
        keys = _native.sorted_keys(parts) if isinstance(parts, dict) else range(len(parts))
        prefix = f"{name}." if name else "" if isinstance(parts, dict) else "s"
        return [axis for key in keys for axis in axes(parts[key], f"{prefix}{key}")]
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
            "help: use Discrete, MultiDiscrete, MultiBinary, Box, or a Tuple or Dict of those"
        )
    if low.size > _MOST_VALUES:
        raise ValueError(
            f"an observation has {low.size} values, but a state may have {_MOST_VALUES}\n"
            "help: wrap the environment so that it gives features in place of pixels"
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


def _kind(is_real: bool, low: float, high: float) -> tuple[str, float, float]:
    if is_real:
        return "real", low, high
    if high - low < _WIDEST:
        return "integer", low, high
    return "real", low if abs(low) < _WIDEST else -math.inf, high if high < _WIDEST else math.inf


def actions(space: Space[Any]) -> tuple[int, int] | None:
    """The first action and their number, if they are discrete."""
    return (int(space.start), int(space.n)) if isinstance(space, spaces.Discrete) else None
