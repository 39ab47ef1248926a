"""A pandas or polars DataFrame as a file, so that it is understood as any table is."""

import json
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Protocol, runtime_checkable

import numpy as np


@runtime_checkable
class DataFrame(Protocol):
    """What the tables of both libraries have."""

    @property
    def columns(self) -> Iterable[Any]: ...
    def to_numpy(self) -> Any: ...


class FrameFile:
    """The path of a file that holds `frame`, for as long as this lives."""

    def __init__(self, frame: Any) -> None:
        self._folder = TemporaryDirectory()
        columns = _columns(frame)
        arrays = {name: np.asarray(column) for name, column in columns.items()}
        with Path(self).open("wb") as file:
            if all(array.dtype.kind in "biuf" for array in arrays.values()):
                np.savez(file, allow_pickle=False, **arrays)
            else:
                rows = list(zip(*(column.to_list() for column in columns.values()), strict=True))
                table = {"columns": list(columns), "data": rows}
                file.write(json.dumps(table, default=_plain).encode())

    def __fspath__(self) -> str:
        return str(Path(self._folder.name, "DataFrame"))


def _columns(frame: Any) -> dict[str, Any]:
    """Each column by its name, or by its number from 1, and then pandas' index."""
    columns = {
        _name(key) or str(number): frame[key] for number, key in enumerate(frame.columns, start=1)
    }
    if len(columns) < len(frame.columns):
        raise ValueError("two columns of the DataFrame have the same name")
    for level, name in enumerate(frame.index.names if hasattr(frame, "index") else []):
        columns.setdefault(_name(name) or f"level_{level}", frame.index.get_level_values(level))
    return columns


def _name(key: object) -> str:
    if isinstance(key, tuple):
        return ".".join(str(part) for part in key if part != "")
    return key if isinstance(key, str) else ""


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)
