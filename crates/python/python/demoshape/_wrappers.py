"""Shaping for learners that we do not control."""

from typing import Any, SupportsFloat

import gymnasium
import numpy as np
from gymnasium.utils import RecordConstructorArgs
from gymnasium.vector import AutoresetMode, VectorEnv, VectorWrapper

from demoshape import _native, _tasks
from demoshape._demonstrations import DemosLike, checked
from demoshape._dynamics import Env
from demoshape._native import Potential


def _potential(env: Env | VectorEnv, demos: DemosLike | Potential, gamma: float) -> Potential:
    task = _tasks.describe(env)
    if not isinstance(demos, Potential):
        return _native.Progress(checked(demos, task), task.axes, gamma)
    if demos.state_dim != len(task.axes):
        raise ValueError(
            f"the potential takes {demos.state_dim} values, but an observation has {len(task.axes)}"
        )
    return demos


class ShapeReward(gymnasium.Wrapper[Any, Any, Any, Any], RecordConstructorArgs):
    """Adds γΦ(s′) − Φ(s) to each reward, which keeps the optimal policy.

    `gamma` must be the learner's own. Φ is the `potential` made from `demos`, or a state potential
    that is passed in their place. It is 0 at termination, and kept at truncation. Each `info` has
    the two parts of the reward, `task_reward` and `shaping_reward`.
    """

    def __init__(self, env: Env, demos: DemosLike | Potential, gamma: float) -> None:
        if isinstance(env, VectorEnv):
            raise TypeError("this is a vector environment\nhelp: use VectorShapeReward")
        self.potential = _potential(env, demos, gamma)
        self._shaper = _native.Shaper(self.potential, gamma, [None])
        RecordConstructorArgs.__init__(
            self, demos=self.potential, gamma=gamma, _disable_deepcopy=True
        )
        gymnasium.Wrapper.__init__(self, env)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        observation, info = self.env.reset(seed=seed, options=options)
        self._shaper.reset(observation)
        return observation, info

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]:
        return self._shaper.step(self.env.step(action))


class VectorShapeReward(VectorWrapper):
    """`ShapeReward` for a vector environment in any autoreset mode. No bonus spans a reset."""

    def __init__(self, env: VectorEnv, demos: DemosLike | Potential, gamma: float) -> None:
        if not isinstance(env, VectorEnv):
            raise TypeError(f"a Gymnasium vector environment is needed, not a {type(env).__name__}")
        super().__init__(env)
        self.potential = _potential(env, demos, gamma)
        self._shaper = _native.Shaper(self.potential, gamma, [None] * env.num_envs)
        # Vector environments of one class may share their metadata, so the attribute comes first.
        stated = env.metadata.get("autoreset_mode", AutoresetMode.NEXT_STEP)
        mode = AutoresetMode(getattr(env.unwrapped, "autoreset_mode", stated))
        self._resets_in_same_step = mode == AutoresetMode.SAME_STEP

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        # The environment takes the mask out of the options.
        mask = (options or {}).get("reset_mask", np.ones(self.num_envs, bool))
        observations, info = self.env.reset(seed=seed, options=options)
        self._shaper.reset_vector(observations, mask.tolist())
        return observations, info

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        observations, rewards, terminated, truncated, info = self.env.step(actions)
        finals = info.get("final_obs", ()) if self._resets_in_same_step else None
        bonuses = self._shaper.step_vector(observations, terminated, truncated, finals)
        info = {
            **info,
            "task_reward": np.array(rewards),
            "_task_reward": np.ones(self.num_envs, bool),
            "shaping_reward": bonuses,
            "_shaping_reward": np.ones(self.num_envs, bool),
        }
        return observations, rewards + bonuses, terminated, truncated, info
