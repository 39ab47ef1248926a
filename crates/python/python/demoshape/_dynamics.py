"""What is known of an environment's dynamics. It serves checks and measurement, never a learner."""

from collections.abc import Iterator
from typing import Any

import gymnasium
from gymnasium import spaces, wrappers

from demoshape import _native
from demoshape._environments import BuiltinEnv

Env = gymnasium.Env[Any, Any]
Table = tuple[list[list[list[tuple[float, int, float, bool]]]], list[float]]


class Borrowed(gymnasium.Wrapper[Any, Any, Any, Any]):
    """The user's own environment, which is theirs to close."""

    def close(self) -> None:
        pass


# Wrappers that change no observation, action or reward.
_HARMLESS = (
    Borrowed,
    wrappers.OrderEnforcing,
    wrappers.PassiveEnvChecker,
    wrappers.RecordEpisodeStatistics,
    wrappers.TimeLimit,
)

# Gymnasium's tasks that ours match step for step.
_TWINS = {"Acrobot-v1": "acrobot", "CartPole-v1": "cartpole", "MountainCar-v0": "mountaincar"}


def _layers(env: Any) -> Iterator[Any]:
    while isinstance(env, gymnasium.Wrapper):
        yield env
        env = env.env


def horizon(env: Any) -> int | None:
    """The step limit, if the environment states one."""
    limits = [it._max_episode_steps for it in _layers(env) if isinstance(it, wrappers.TimeLimit)]
    if isinstance(env.unwrapped, BuiltinEnv):
        limits.append(env.unwrapped.task.horizon)
    return min(limits, default=env.spec and env.spec.max_episode_steps)


def obstacle(env: Env) -> str | None:
    """What may keep `env` from behaving as its bare environment's table or twin says."""
    for layer in _layers(env):
        if type(layer) not in _HARMLESS:
            return f"the wrapper {type(layer).__name__}"
    return "a fickle passenger" if getattr(env.unwrapped, "fickle_passenger", False) else None


def twin(env: Env) -> _native.Task | None:
    """A task of ours with the same dynamics."""
    bare = env.unwrapped
    if obstacle(env):
        return None
    if isinstance(bare, BuiltinEnv):
        return bare.task
    if bare.spec and bare.spec.id in _TWINS and set(bare.spec.kwargs) <= {"render_mode"}:
        return _native.Task.builtin([("task.name", _TWINS[bare.spec.id])])
    return None


def is_toy_text(env: Env) -> bool:
    """Whether it is a class whose steps are known to follow its table. A subclass may not."""
    return type(env.unwrapped).__module__.startswith("gymnasium.envs.toy_text.")


def table(env: Env) -> Table | None:
    """The environment's `P` as lists, and the chance of starting in each state."""
    bare: Any = env.unwrapped
    sides = [bare.observation_space, bare.action_space]
    is_numbered = all(isinstance(side, spaces.Discrete) and side.start == 0 for side in sides)
    if obstacle(env) or not is_numbered or not hasattr(bare, "P"):
        return None
    states, actions = (range(side.n) for side in sides)
    try:
        rows = [
            [
                [(float(p), states.index(int(s)), float(r), bool(t)) for p, s, r, t in row[action]]
                for action in actions
            ]
            for row in (bare.P[state] for state in states)
        ]
    except (LookupError, TypeError, ValueError) as error:
        raise ValueError(
            "P[state][action] must list (probability, next state, reward, terminated) "
            f"for every state and action: {error!r}"
        ) from error
    starts = getattr(bare, "initial_state_distrib", None)
    if starts is None:
        onward = {s for row in rows for branches in row for _, s, _, t in branches if not t}
        endings = {s for row in rows for branches in row for _, s, _, t in branches if t} - onward
        starts = [(s not in endings) / max(len(states) - len(endings), 1) for s in states]
    return rows, [float(chance) for chance in starts]
