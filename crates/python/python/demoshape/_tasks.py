"""Whatever a user calls a task: a name, an id, an environment or a function that makes one."""

from __future__ import annotations

import copy
import json
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial

import gymnasium
from gymnasium.envs.registration import EnvSpec
from gymnasium.utils import EzPickle
from gymnasium.vector import VectorEnv
from gymnasium.wrappers import TimeLimit

from demoshape import _dynamics, _native, _spaces
from demoshape._dynamics import Env
from demoshape._environments import BuiltinEnv
from demoshape._features import Features, Function, featured
from demoshape._settings import Settings, whole
from demoshape._warnings import warn

TaskLike = str | EnvSpec | Env | Callable[[], Env]

DEFAULT_HORIZON = 1000


def is_builtin(task: object) -> bool:
    return isinstance(task, str) and task.strip().lower() in _native.TASKS


def maker(task: TaskLike, *, copies: bool = False) -> Callable[[], Env]:
    """A function that makes environments. An instance is lent, or with `copies` copied."""
    if isinstance(task, gymnasium.Env):
        return partial(_copy if copies else _dynamics.Borrowed, task)
    if isinstance(task, str):
        try:
            with closing(gymnasium.make(task)) as env:
                # A worker process has not seen the user's own `register`, but can follow a spec.
                task = env.spec or task
        except (gymnasium.error.UnregisteredEnv, gymnasium.error.DeprecatedEnv) as error:
            raise ValueError(f"{error}\nhelp: built in are {', '.join(_native.TASKS)}") from None
    if isinstance(task, str | EnvSpec):
        return partial(gymnasium.make, task)
    if callable(task):
        return task
    raise TypeError(
        "a task must be a name, a Gymnasium id, an environment or a function that makes one, "
        f"not a {type(task).__name__}"
    )


def _copy(env: Env) -> Env:
    bare = env.unwrapped
    if not isinstance(bare, BuiltinEnv) and isinstance(bare, EzPickle):
        raise TypeError(
            f"a copy of a {type(bare).__name__} is made anew from its constructor's arguments, "
            "and loses any later change\nhelp: pass its id, or a function that makes one"
        )
    try:
        return copy.deepcopy(env)
    except TypeError as error:
        raise TypeError(
            f"the environment cannot be copied: {error}\nhelp: pass a function that makes one"
        ) from error


def describe(
    env: Env | VectorEnv,
    make: Callable[[], Env] | None = None,
    horizon: int | None = None,
    *,
    features: Features | None = None,
    trusts_table: bool = False,
) -> _native.Task:
    """What Rust needs to know of `env`. Without `make`, it can be checked against but not run."""
    observations, actions = _spaces.sides(env)
    table = twin = None
    if features:
        observations = features.space
        make = make and partial(featured, make, features.function, features.space)
    elif isinstance(env, gymnasium.Env):
        table = _dynamics.table(env) if trusts_table else _dynamics.checked_table(env)
        twin = _dynamics.twin(env)
    stated = _dynamics.horizon(env)
    limits = [whole("horizon", limit, 1) for limit in (horizon, stated) if limit is not None]
    return _native.Task.gymnasium(
        make,
        env.unwrapped.spec.id if env.unwrapped.spec else type(env.unwrapped).__name__,
        _spaces.axes(observations),
        _spaces.actions(actions),
        min(limits, default=DEFAULT_HORIZON),
        table,
        twin,
    )


def note_texts(env: Env | VectorEnv, features: object) -> None:
    if not features and (texts := _spaces.texts(_spaces.sides(env)[0])):
        message = f"the observation's {', '.join(texts)} is text, and is left out"
        warn(f"{message}: if it matters, pass features=", UserWarning)


def opened(task: TaskLike, settings: Settings) -> closing[Env]:
    """An environment of any task, for the length of a `with`."""
    if is_builtin(task):
        own = {key.removeprefix("task."): json.loads(value) for key, value in settings}
        return closing(BuiltinEnv(str(task).strip().lower(), **own))
    refuse_task_settings(settings)
    return closing(maker(task)())


def resolve(task: TaskLike, settings: Settings) -> _native.Task:
    """A task to check demonstrations against."""
    if is_builtin(task):
        return _native.Task.builtin([*settings, ("task.name", str(task))])
    with opened(task, settings) as env:
        return describe(env, maker(task))


def refuse_changes(task: TaskLike, horizon: int | None, features: Function | None) -> None:
    """A built-in task runs in Rust, as it is."""
    if horizon is not None:
        raise ValueError("a built-in task has a horizon of its own")
    if features is not None:
        raise ValueError(f"a built-in task takes no features\nhelp: use demoshape/{task}-v0")


def check_features(saved: str | None, given: Function | None, path: object) -> None:
    """A file holds the name of its `features`, but no code."""
    if saved and given is None:
        raise ValueError(f"{path} was made with features={saved}\nhelp: pass that function again")


def refuse_task_settings(settings: Settings) -> None:
    for key, _ in settings:
        if key.lower().partition(".")[0] == "task":
            raise ValueError(
                f"{key} applies to built-in tasks only\n"
                "help: pass a function that makes the environment with its options"
            )


@dataclass(frozen=True)
class Source:
    """All that fixes a Gymnasium task. It can be pickled."""

    make: Callable[[], Env]
    horizon: int | None = None
    features: Function | None = None

    @contextmanager
    def open(self) -> Iterator[tuple[Env, Features | None, _native.Task]]:
        """One of its environments, its features, and the task to run."""
        env = self.make()
        if not isinstance(env, gymnasium.Env):
            raise TypeError(f"a single Gymnasium environment is needed, not a {type(env).__name__}")
        with closing(env):
            features = None if self.features is None else Features(self.features, env)
            yield env, features, describe(env, self.make, self.horizon, features=features)

    def task(self, *, any_actions: bool = False) -> _native.Task:
        with self.open() as (env, _, task):
            if not any_actions:
                refuse_continuous(env)
            return task

    def as_seen(self) -> Callable[[], Env]:
        """Makes environments as a learner sees them: through features, and cut at the horizon."""
        with self.open() as (env, seen, task):
            make = partial(featured, self.make, seen.function, seen.space) if seen else self.make
            if _dynamics.horizon(env) == task.horizon:
                return make
            return lambda: TimeLimit(make(), task.horizon)


def target(env: Env, task: _native.Task) -> float | None:
    """The reward threshold, if it holds and a policy can reach it. Otherwise any optimum serves."""
    (threshold, change), optimum = _dynamics.threshold(env, task.horizon), task.optimum()
    if threshold is None or (optimum is not None and (change or optimum < threshold)):
        return None
    if change:
        message = f"the reward threshold of {threshold:g} does not allow for {change}"
        warn(f"{message}, so there is no target unless you set one", UserWarning)
        return None
    return float(threshold)


def refuse_continuous(env: Env) -> None:
    if _spaces.actions(env.action_space) is None:
        raise TypeError(
            f"the action space is {env.action_space}, but our learners need Discrete\n"
            "help: ShapeReward and compare(learner=...) serve any, with a learner of your own"
        )


def refuse_shared(env: Env, make: Callable[[], Env]) -> None:
    """Evaluating on the environment that is being trained on would spoil both."""
    with closing(make()) as other:
        if other.unwrapped is env.unwrapped:
            raise ValueError(
                "the function returns the same environment each time, but a run needs two\n"
                "help: make a new one in it, or pass the environment itself"
            )
