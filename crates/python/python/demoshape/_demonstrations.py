"""Reading and recording demonstrations."""

import operator
import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import gymnasium
from gymnasium import spaces
from gymnasium.vector import VectorEnv

from demoshape import _features, _native, _tasks
from demoshape._dynamics import Env
from demoshape._features import Features, Function
from demoshape._frames import DataFrame, FrameFile
from demoshape._native import Demonstrations, Inspection
from demoshape._settings import encode, whole
from demoshape._tasks import TaskLike
from demoshape._warnings import warn

PathLike = str | os.PathLike[str]
Source = Demonstrations | PathLike | DataFrame
DemosLike = Source | Sequence[Source]


def inspect(
    source: Source,
    task: TaskLike | None = None,
    *,
    actions: PathLike | None = None,
    columns: str | None = None,
    settings: Mapping[str, Any] | None = None,
) -> Inspection:
    """Reads a file, folder or DataFrame, checks it against `task`, and repairs what it can.

    `actions` is a second file that holds the actions. `columns` says what the columns mean where
    their names do not, as in "state=x,v,action=key". `settings` are a built-in task's options.
    """
    resolved = None if task is None else _tasks.resolve(task, encode(settings))
    return _native.inspect(_source(source), resolved, actions, columns, _may_reset(task))


def load(
    path: PathLike | DataFrame,
    task: TaskLike | None = None,
    *,
    actions: PathLike | None = None,
    columns: str | None = None,
    settings: Mapping[str, Any] | None = None,
    features: Function | None = None,
) -> Demonstrations:
    """The demonstrations that `inspect` reads. Each finding is a `DemonstrationWarning`.

    `features` is given each observation or, without `task`, each state as a row.
    """
    if task is not None and features is not None:
        with _tasks.opened(task, encode(settings)) as env:
            seen = Features(features, env)
            return _load_features(path, env, seen, seen.to_keep, actions, columns)
    resolved = None if task is None else _tasks.resolve(task, encode(settings))
    demos = _load(path, resolved, actions, columns, _may_reset(task))
    return demos if features is None else demos._with_states(partial(_features.rows, features))


def _may_reset(task: TaskLike | None) -> bool:
    """A user's own instance may be in the middle of an episode."""
    return not isinstance(task, gymnasium.Env)


def checked(
    demos: DemosLike,
    task: _native.Task | Env | VectorEnv,
    features: Features | None = None,
    *,
    resets: bool = False,
) -> Demonstrations:
    """`demos`, read if need be, checked against `task` and repaired.

    With `resets`, they are also held against the states that the task begins in.
    """
    sources = demos if isinstance(demos, list | tuple) else [demos]
    if isinstance(task, _native.Task):
        parts = [_load(it, task, resets=resets) for it in sources]
    elif features:
        parts = [_load_features(it, task, features, features.of) for it in sources]
    else:
        return checked(demos, _tasks.describe(task))
    return parts[0] if len(parts) == 1 else Demonstrations.merge(parts)


def _load_features(
    source: object,
    env: Env | VectorEnv,
    features: Features,
    mapped: Callable[[Demonstrations], Demonstrations],
    actions: PathLike | None = None,
    columns: str | None = None,
) -> Demonstrations:
    """A recording of observations, `mapped`, or one that holds their features already."""
    of_features = partial(_load, source, _tasks.describe(env, features=features), actions, columns)
    if features.keeps_width:
        with suppress(ValueError):  # Some files cannot be read without their task.
            if features.are_in(_native.load(_source(source), None, actions, columns)[0]):
                return of_features()
        return mapped(_load(source, _tasks.describe(env), actions, columns))
    try:
        observed = _load(source, _tasks.describe(env), actions, columns)
    except (TypeError, ValueError) as error:
        try:
            return of_features()
        except ValueError as other:
            raise ValueError(f"as observations: {error}\nas their features: {other}") from None
    return mapped(observed)


def _source(source: object) -> Demonstrations | PathLike:
    if isinstance(source, Demonstrations | str | os.PathLike):
        return source
    if isinstance(source, DataFrame):
        return FrameFile(source)
    raise TypeError(
        "demonstrations must be a Demonstrations, a path or a DataFrame, "
        f"not a {type(source).__name__}\n"
        "help: make one with demoshape.load, demoshape.record or Demonstrations.from_arrays"
    )


def _load(
    source: object,
    task: _native.Task | None,
    actions: PathLike | None = None,
    columns: str | None = None,
    resets: bool = False,
) -> Demonstrations:
    demos, findings = _native.load(_source(source), task, actions, columns, resets)
    place = f"{source}: " if isinstance(source, str | os.PathLike) else ""
    for finding in findings:
        repaired = " (repaired)" if finding["repaired"] else ""
        warn(f"{place}{finding['code']}{repaired}: {finding['message']}")
    return demos


def record(
    task: TaskLike,
    policy: Callable[[Any], Any] | str,
    episodes: int = 1,
    *,
    seed: int = 0,
    horizon: int | None = None,
    settings: Mapping[str, Any] | None = None,
    features: Function | None = None,
) -> Demonstrations:
    """Plays `episodes` episodes of `policy`, a function from an observation to an action.

    On a built-in task it may also name a scripted demonstrator, such as "noisy". Episode i is
    reset with `seed + i`. Actions that are not Discrete are kept as rows of numbers. With
    `features`, it is those that are kept of each observation.
    """
    episodes, seed = whole("episodes", episodes, 1), whole("seed", seed, 0)
    options = encode(settings)
    if isinstance(policy, str):
        if horizon is not None:
            raise ValueError("a scripted demonstrator has a horizon of its own")
        demos = Demonstrations._from_script(_tasks.resolve(task, options), policy, episodes, seed)
        if features is None:
            return demos
        with _tasks.opened(task, options) as env:
            return Features(features, env).to_keep(demos)
    with _tasks.opened(task, options) as env:
        _tasks.note_texts(env, features)
        seen = None if features is None else Features(features, env)
        # Features are taken during play if they can be, since no state may hold the observation.
        early = seen if seen and not seen.keeps_width else None
        described = _tasks.describe(env, horizon=horizon, features=early)
        see = early.function if early else lambda observation: observation
        played = [_play(env, policy, see, seed + at, described.horizon) for at in range(episodes)]
        _, actions, rewards, _ = played[0]
        is_discrete = isinstance(env.action_space, spaces.Discrete)
        action_dim = None if is_discrete else len(actions) // len(rewards)
        demos = Demonstrations._from_played(described, played, action_dim)
        return seen.to_keep(demos) if seen and not early else demos


def _play(
    env: Env, policy: Callable[[Any], Any], see: Function, seed: int, horizon: int
) -> tuple[list[float], list[float], list[float], bool]:
    observation, _ = env.reset(seed=seed)
    is_discrete = isinstance(env.action_space, spaces.Discrete)
    states, actions = _native.flatten(see(observation)).tolist(), []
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
        states += _native.flatten(see(observation)).tolist()
        rewards.append(float(reward))
    return states, actions, rewards, bool(terminated)
