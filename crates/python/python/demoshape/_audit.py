"""Does a shaping reward keep a finite task's optimal policy?"""

import inspect
import math
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, field
from typing import Any

from demoshape import _dynamics, _native, _tasks
from demoshape._settings import encode
from demoshape._tasks import TaskLike

State = int | tuple[int, ...]


@dataclass(frozen=True)
class Witness:
    """A state in which the shaping leads an agent astray."""

    state: State
    action: int
    """The action that is best under the shaping."""
    optimal_action: int
    tie: bool
    """Whether `action` only ties with an optimal one."""
    return_lost: float
    """The task's discounted return that the shaped policy loses from here."""
    on_path: bool
    """Whether the shaped policy gets here from the start."""
    loop: dict[str, Any] | None
    """The `states` and `actions` of the loop that it ends up in, and a lap's `task_reward` and
    `bonus`."""
    episode_return: float
    best_episode_return: float


@dataclass(frozen=True)
class Audit:
    """What `audit` found. It prints in words."""

    preserves_optimal_policy: bool
    potential_based: bool
    mistakes: list[str]
    """The usual mistakes that fit: gamma-left-out, wrong-gamma, terminal-potential."""
    states: int
    changed_states: int
    witness: Witness | None
    text: str = field(repr=False)

    def __str__(self) -> str:
        return self.text

    def __bool__(self) -> bool:
        """So that `assert audit(...)` can fail."""
        return self.preserves_optimal_policy


def audit(
    task: TaskLike,
    shaping: Callable[..., float],
    gamma: float,
    *,
    settings: Mapping[str, Any] | None = None,
) -> Audit:
    """Solves a finite task exactly, with and without the bonus `shaping(s, a, s_next)`.

    `task` is one of ours, or has a table `P` as Gymnasium's toy-text environments do. If `shaping`
    has a parameter called `terminated`, it is told whether the step ends the task.
    """
    if not callable(shaping):
        raise TypeError(f"shaping must be a function, not a {type(shaping).__name__}")
    takes_flag = False
    with suppress(ValueError):  # A function written in C may have no signature.
        takes_flag = "terminated" in inspect.signature(shaping).parameters

    def bonus(state: State, action: int, following: State, terminated: bool) -> float:
        if takes_flag:
            return shaping(state, action, following, terminated=terminated)
        return shaping(state, action, following)

    found, text = _native.audit(_finite(task, encode(settings)), bonus, gamma)
    return Audit(
        found["preserves_optimal_policy"],
        found["potential_based"],
        [mistake["code"] for mistake in found["mistakes"]],
        found["states"],
        found["changed_states"],
        found["witness"] and _witness(**found["witness"]),
        text,
    )


def _finite(task: TaskLike, settings: list[tuple[str, str]]) -> _native.Task:
    if _tasks.is_builtin(task):
        return _tasks.resolve(task, settings)
    _tasks.refuse_task_settings(settings)
    with closing(_tasks.maker(task)()) as env:
        described = _tasks.describe(env, trusts_table=True)
        if obstacle := _dynamics.obstacle(env):
            raise ValueError(
                f"{obstacle} may change what the environment's table says\n"
                "help: audit the bare environment, and put what a wrapper adds in `shaping`"
            )
        return described


def _witness(
    state: list[float],
    return_lost: float | None,
    loop: dict[str, Any] | None,
    time: None,
    **rest: Any,
) -> Witness:
    return Witness(
        state=_state(state),
        return_lost=math.inf if return_lost is None else return_lost,
        loop=loop and {**loop, "states": [_state(each) for each in loop["states"]]},
        **rest,
    )


def _state(values: list[float]) -> State:
    return int(values[0]) if len(values) == 1 else tuple(map(int, values))
