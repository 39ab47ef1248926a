"""Python values as the keys of an experiment file."""

import json
import operator
import os
from collections.abc import Mapping
from typing import Any

import numpy as np

Settings = list[tuple[str, str]]


def encode(settings: Mapping[str, Any] | None, table: str = "") -> Settings:
    """Each key with its value as text. A dict is a table, and None leaves a key out."""
    if not isinstance(settings, Mapping | None):
        raise TypeError(f"settings must be a dict, not a {type(settings).__name__}")
    encoded = []
    for key, value in (settings or {}).items():
        if isinstance(value, Mapping):
            encoded += encode(value, f"{table}{key}.")
        elif value is not None:
            encoded.append((table + key, json.dumps(value, ensure_ascii=False, default=_plain)))
    return encoded


def _plain(value: object) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    raise TypeError(f"a setting cannot be a {type(value).__name__}")


def whole(name: str, value: int, least: int) -> int:
    """`value`, if it is a whole number that Rust can count to."""
    if not least <= operator.index(value) < 2**63:
        raise ValueError(f"{name} is {value}, but must be from {least} to 2**63 - 1")
    return int(value)
