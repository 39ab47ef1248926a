"""Whatever a user calls a task: a name, an id, an environment or a function that makes one."""

import copy
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from functools import partial

import gymnasium
from gymnasium.envs.registration import EnvSpec
from gymnasium.vector import VectorEnv

from demoshape import _dynamics, _native, _spaces
from demoshape._dynamics import Env
from demoshape._settings import Settings, whole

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
    trusts_table: bool = False,
) -> _native.Task:
    """What Rust needs to know of `env`. Without `make`, it can be checked against but not run."""
    table = twin = None
    if isinstance(env, VectorEnv):
        observations, actions = env.single_observation_space, env.single_action_space
    elif isinstance(env, gymnasium.Env):
        observations, actions = env.observation_space, env.action_space
        table = _dynamics.table(env) if trusts_table or _dynamics.is_toy_text(env) else None
        twin = _dynamics.twin(env)
    else:
        raise TypeError(f"a Gymnasium environment is needed, not a {type(env).__name__}")
    stated = _dynamics.horizon(env)
    limits = [whole("horizon", limit, 1) for limit in (horizon, stated) if limit is not None]
    return _native.Task.gymnasium(
        make,
        env.spec.id if env.spec else type(env.unwrapped).__name__,
        _spaces.axes(observations),
        _spaces.actions(actions),
        min(limits, default=DEFAULT_HORIZON),
        table,
        twin,
    )


def resolve(task: TaskLike, settings: Settings) -> _native.Task:
    """A task to check demonstrations against."""
    if is_builtin(task):
        return _native.Task.builtin([*settings, ("task.name", str(task))])
    refuse_task_settings(settings)
    with closing(maker(task)()) as env:
        return describe(env)


def refuse_task_settings(settings: Settings) -> None:
    for key, _ in settings:
        if key.lower().partition(".")[0] == "task":
            raise ValueError(
                f"{key} applies to built-in tasks only\n"
                "help: pass a function that makes the environment with its options"
            )


@dataclass(frozen=True)
class Runnable:
    """A Gymnasium task with discrete actions."""

    task: _native.Task
    threshold: float | None
    states_horizon: bool

    @staticmethod
    def of(make: Callable[[], Env], horizon: int | None, *, copies: bool = False) -> "Runnable":
        env = make()
        if not isinstance(env, gymnasium.Env):
            raise TypeError(f"a single Gymnasium environment is needed, not a {type(env).__name__}")
        with closing(env):
            if _spaces.actions(env.action_space) is None:
                raise TypeError(
                    f"the action space is {env.action_space}, but our learner needs Discrete\n"
                    "help: ShapeReward serves any action space, with a learner of your own"
                )
            if copies:
                _refuse_shared(env, make)
            return Runnable(
                describe(env, make, horizon),
                env.spec.reward_threshold if env.spec else None,
                horizon is not None or _dynamics.horizon(env) is not None,
            )


def _refuse_shared(env: Env, make: Callable[[], Env]) -> None:
    """Evaluating on the environment that is being trained on would spoil both."""
    with closing(make()) as other:
        if other.unwrapped is env.unwrapped:
            raise ValueError(
                "the function returns the same environment each time, but a run needs two\n"
                "help: make a new one in it, or pass the environment itself"
            )
