"""Reading and recording demonstrations."""

import json
import operator
import os
import sys
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from gymnasium import spaces

from demoshape import _native, _tasks
from demoshape._dynamics import Env
from demoshape._environments import BuiltinEnv
from demoshape._native import Demonstrations, Inspection
from demoshape._settings import encode, whole
from demoshape._tasks import TaskLike

PathLike = str | os.PathLike[str]
DemosLike = Demonstrations | PathLike | Sequence[Demonstrations | PathLike]


class DemonstrationWarning(UserWarning):
    """Something that is wrong with a recording, or that was repaired."""


def inspect(
    source: Demonstrations | PathLike,
    task: TaskLike | None = None,
    *,
    actions: PathLike | None = None,
    columns: str | None = None,
    settings: Mapping[str, Any] | None = None,
) -> Inspection:
    """Reads a file or folder, checks it against `task`, and repairs what a replay proves wrong.

    `actions` is a second file that holds the actions. `columns` says what the columns mean where
    their names do not, as in "state=x,v,action=key". `settings` are a built-in task's options.
    """
    resolved = None if task is None else _tasks.resolve(task, encode(settings))
    return _native.inspect(_source(source), resolved, actions, columns)


def load(
    path: PathLike,
    task: TaskLike | None = None,
    *,
    actions: PathLike | None = None,
    columns: str | None = None,
    settings: Mapping[str, Any] | None = None,
) -> Demonstrations:
    """The demonstrations that `inspect` reads. Each finding is a `DemonstrationWarning`."""
    resolved = None if task is None else _tasks.resolve(task, encode(settings))
    return _load(path, resolved, actions, columns)


def checked(demos: DemosLike, task: _native.Task) -> Demonstrations:
    """`demos`, read if need be, checked against `task` and repaired."""
    sources = demos if isinstance(demos, list | tuple) else [demos]
    parts = [_load(it, task) for it in sources]
    return parts[0] if len(parts) == 1 else Demonstrations.merge(parts)


def _source(source: object) -> Demonstrations | PathLike:
    if isinstance(source, Demonstrations | str | os.PathLike):
        return source
    raise TypeError(
        f"demonstrations must be a Demonstrations or a path, not a {type(source).__name__}\n"
        "help: make one with demoshape.load, demoshape.record or Demonstrations.from_arrays"
    )


def _load(
    source: object,
    task: _native.Task | None,
    actions: PathLike | None = None,
    columns: str | None = None,
) -> Demonstrations:
    demos, findings = _native.load(_source(source), task, actions, columns)
    place = "" if isinstance(source, Demonstrations) else f"{source}: "
    for finding in findings:
        repaired = " (repaired)" if finding["repaired"] else ""
        warn(f"{place}{finding['code']}{repaired}: {finding['message']}")
    return demos


def warn(message: str) -> None:
    """Warns at the user's own line."""
    level, frame = 1, sys._getframe()
    while frame.f_back and Path(frame.f_code.co_filename).parent == Path(__file__).parent:
        level, frame = level + 1, frame.f_back
    warnings.warn(message, DemonstrationWarning, stacklevel=level)


def record(
    task: TaskLike,
    policy: Callable[[Any], Any] | str,
    episodes: int = 1,
    *,
    seed: int = 0,
    horizon: int | None = None,
    settings: Mapping[str, Any] | None = None,
) -> Demonstrations:
    """Plays `episodes` episodes of `policy`, a function from an observation to an action.

    On a built-in task it may also name a scripted demonstrator, such as "noisy". Episode i is
    reset with `seed + i`. Actions that are not Discrete are kept as rows of numbers.
    """
    episodes, seed = whole("episodes", episodes, 1), whole("seed", seed, 0)
    options = encode(settings)
    if isinstance(policy, str):
        if horizon is not None:
            raise ValueError("a scripted demonstrator has a horizon of its own")
        return Demonstrations._from_script(_tasks.resolve(task, options), policy, episodes, seed)
    if _tasks.is_builtin(task):
        own = {key.removeprefix("task."): json.loads(value) for key, value in options}
        env: Env = BuiltinEnv(str(task).strip().lower(), **own)
    else:
        _tasks.refuse_task_settings(options)
        env = _tasks.maker(task)()
    with closing(env):
        described = _tasks.describe(env, horizon=horizon)
        played = [_play(env, policy, seed + index, described.horizon) for index in range(episodes)]
    _, actions, rewards, _ = played[0]
    is_discrete = isinstance(env.action_space, spaces.Discrete)
    action_dim = None if is_discrete else len(actions) // len(rewards)
    return Demonstrations._from_played(described, played, action_dim)


def _play(
    env: Env, policy: Callable[[Any], Any], seed: int, horizon: int
) -> tuple[list[float], list[float], list[float], bool]:
    observation, _ = env.reset(seed=seed)
    is_discrete = isinstance(env.action_space, spaces.Discrete)
    states, actions = _native.flatten(observation).tolist(), []
    rewards: list[float] = []
    terminated = truncated = False
    while not (terminated or truncated) and len(rewards) < horizon:
        action = policy(observation)
        if is_discrete:
            try:
                action = operator.index(action)
            except TypeError:
                raise TypeError(f"the policy returned {action!r}, not one whole number") from None
            if action not in env.action_space:
                raise ValueError(f"the policy chose {action}, which is not in {env.action_space}")
        actions += _native.flatten(action).tolist()
        observation, reward, terminated, truncated, _ = env.step(action)
        states += _native.flatten(observation).tolist()
        rewards.append(float(reward))
    return states, actions, rewards, bool(terminated)
