"""Gymnasium's tasks, for the command."""

from functools import partial

import gymnasium

from demoshape import _native, _spaces, _tasks
from demoshape._dynamics import Env
from demoshape._tasks import Source


def task(name: str, horizon: int | None) -> tuple[_native.Task, float | None] | None:
    """The task with this id and its target, or None if `name` does not look like an id."""
    if ":" not in name and "-v" not in name and name not in gymnasium.registry:
        return None
    with Source(_tasks.maker(name), horizon).open() as (env, _, _):
        _tasks.note_texts(env, None)
        found = _tasks.describe(env, partial(_runnable, name), horizon)
        return found, _tasks.target(env, found)


def rendered(name: str, horizon: int | None) -> tuple[_native.Task, float]:
    """The same task drawing arrays, and its steps a second."""
    with Source(partial(_runnable, name)).open() as (env, _, _):
        if "rgb_array" not in env.metadata.get("render_modes", ()):
            raise ValueError(f"{name} cannot be drawn: it has no render mode rgb_array")
        make = partial(_runnable, name, render_mode="rgb_array")
        return _tasks.describe(env, make, horizon), max(env.metadata.get("render_fps") or 10, 1)


def _runnable(name: str, **options: str) -> Env:
    env = gymnasium.make(name, None, None, **options)
    _tasks.refuse_continuous(env)
    if (actions := _spaces.actions(env.action_space)) and actions[0]:
        raise ValueError(
            f"the actions of {name} begin at {actions[0]}, but a file's begin at 0\n"
            "help: use it from Python"
        )
    return env
