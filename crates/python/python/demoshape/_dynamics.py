"""What is known of an environment's dynamics. It serves checks and measurement, never a learner."""

import copy
from collections.abc import Iterator
from typing import Any, cast

import gymnasium
import numpy as np
from gymnasium import spaces, wrappers
from gymnasium.envs.classic_control import AcrobotEnv, CartPoleEnv, MountainCarEnv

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
_TWINS: dict[type, str] = {
    AcrobotEnv: "acrobot",
    CartPoleEnv: "cartpole",
    MountainCarEnv: "mountaincar",
}

# Their attributes that say nothing of their dynamics.
_PASSING = {
    *("state", "steps_beyond_terminated", "_np_random", "_np_random_seed"),
    *("spec", "metadata", "observation_space", "action_space"),
    *("render_mode", "screen", "surf", "clock", "isopen"),
}

# Steps that hand on the reward as it is. Monitor is Stable-Baselines3's.
_KEEP_REWARDS = {
    f"{name}.step"
    for name in [
        *("Wrapper", "ObservationWrapper", "ActionWrapper", "FrameStackObservation"),
        *("TimeAwareObservation", "RecordVideo", "RenderCollection", "HumanRendering", "Monitor"),
        *(wrapper.__name__ for wrapper in _HARMLESS),
    ]
}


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
    for layer in [*_layers(env), env.unwrapped]:
        if replaced := {"reset", "step"} & set(vars(layer)):
            return f"the replaced method {min(replaced)}"
    return "a fickle passenger" if getattr(env.unwrapped, "fickle_passenger", False) else None


def twin(env: Env) -> _native.Task | None:
    """A task of ours with the same dynamics."""
    bare = env.unwrapped
    if obstacle(env):
        return None
    if type(bare) is BuiltinEnv:
        return bare.task
    name = _TWINS.get(type(bare))
    if name is None or _constants(bare) != _constants(type(bare)()):
        return None
    task = _native.Task.builtin([("task.name", name)])
    # The class itself may have been edited, or be of another version.
    for state, action, outcome in _trial(bare):
        expected = task.step(state.tolist(), action)
        if outcome[1:] != expected[1:] or not np.allclose(outcome[0], expected[0], 1e-4, 1e-5):
            return None
    return task


def _constants(bare: Env) -> dict[str, str]:
    return {name: repr(value) for name, value in vars(bare).items() if name not in _PASSING}


def _trial(bare: Env) -> Iterator[tuple[Any, int, tuple[Any, float, bool]]]:
    """Random steps of a copy of one of Gymnasium's own small tasks."""
    twin, rng = copy.copy(bare), np.random.default_rng(0)
    twin.render_mode, state = None, None
    for _ in range(100):
        if state is None:
            state = twin.reset(seed=int(rng.integers(2**31)))[0]
        action = int(rng.integers(cast(spaces.Discrete, twin.action_space).n))
        following, reward, terminated, _, _ = twin.step(action)
        yield state, action, (following, float(reward), bool(terminated))
        state = None if terminated else following


def checked_table(env: Env) -> Table | None:
    """The table of one of Gymnasium's toy-text tasks, if its steps follow it."""
    if not type(env.unwrapped).__module__.startswith("gymnasium.envs.toy_text."):
        return None
    if found := table(env):
        for state, action, outcome in _trial(env.unwrapped):
            if outcome not in [branch[1:] for branch in found[0][state][action] if branch[0] > 0]:
                return None
    return found


def threshold(env: Env, limit: int) -> tuple[float | None, str | None]:
    """The reward threshold, and what it does not allow for, if `limit` is the horizon."""
    made = env.unwrapped.spec
    if made is None or made.reward_threshold is None:
        return None, None
    registered = gymnasium.registry.get(made.id, made)
    if registered.max_episode_steps not in (None, limit):
        return made.reward_threshold, f"a limit of {limit} steps"
    for key, value in made.kwargs.items():
        if "reward" in key and repr(value) != repr(registered.kwargs.get(key, False)):
            return made.reward_threshold, f"the option {key}"
    for layer in _layers(env):
        if type(layer).step.__qualname__ not in _KEEP_REWARDS:
            return made.reward_threshold, f"the wrapper {type(layer).__name__}"
    return made.reward_threshold, None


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
