"""Shaping for learners that we do not control."""

from typing import Any, NoReturn, SupportsFloat

import gymnasium
import numpy as np
from gymnasium.utils import RecordConstructorArgs
from gymnasium.vector import AutoresetMode, VectorEnv, VectorWrapper
from gymnasium.vector.utils import iterate

from demoshape import _features, _native
from demoshape._dynamics import Env
from demoshape._features import Function
from demoshape._shaping import PotentialLike, potential_for, to_json


class ShapeReward(gymnasium.Wrapper[Any, Any, Any, Any], RecordConstructorArgs):
    """Adds γΦ(s′) − Φ(s) to each reward, which keeps the optimal policy.

    `gamma` must be the learner's own. Φ is the `potential` fitted to `demos`, or a state potential
    that is passed in their place; it is of an observation's `features`, if those are given. It is 0
    at termination. Set `bootstraps=False` if the learner takes truncation for termination, and it
    is 0 there too. Each `info` has the two parts of the reward, `task_reward` and `shaping_reward`.
    """

    def __init__(
        self,
        env: Env,
        demos: PotentialLike,
        gamma: float,
        *,
        bootstraps: bool = True,
        features: Function | None = None,
    ) -> None:
        if isinstance(env, VectorEnv):
            raise TypeError("this is a vector environment\nhelp: use VectorShapeReward")
        self.potential, self._lookout = potential_for(env, demos, gamma, features)
        self._shaper = _native.Shaper(self.potential, gamma, bootstraps, [None])
        self._features = features
        RecordConstructorArgs.__init__(
            self,
            demos=to_json(self.potential),
            gamma=float(gamma),
            bootstraps=bootstraps,
            features=features,
            _disable_deepcopy=True,
        )
        gymnasium.Wrapper.__init__(self, env)
        if env.has_wrapper_attr("compute_reward"):
            self.compute_reward = _refuse_hindsight

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        observation, info = self.env.reset(seed=seed, options=options)
        self._shaper.reset(self._state(observation))
        return observation, info

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]:
        result = self._shaper.step(self.env.step(action), self._features)
        if self._lookout is not None:
            self._lookout = self._lookout.after(self._state(result[0]))
        return result

    def _state(self, observation: Any) -> Any:
        return observation if self._features is None else self._features(observation)


def _refuse_hindsight(*_: Any, **__: Any) -> NoReturn:
    raise TypeError(
        "compute_reward is not given the state before a step, so it cannot give the shaped reward, "
        "and hindsight replay would mix shaped rewards with bare ones\n"
        "help: use either hindsight replay or ShapeReward"
    )


class VectorShapeReward(VectorWrapper):
    """`ShapeReward` for a vector environment in any autoreset mode. No bonus spans a reset."""

    def __init__(
        self,
        env: VectorEnv,
        demos: PotentialLike,
        gamma: float,
        *,
        bootstraps: bool = True,
        features: Function | None = None,
    ) -> None:
        if not isinstance(env, VectorEnv):
            raise TypeError(f"a Gymnasium vector environment is needed, not a {type(env).__name__}")
        super().__init__(env)
        self.potential, self._lookout = potential_for(env, demos, gamma, features)
        self._shaper = _native.Shaper(self.potential, gamma, bootstraps, [None] * env.num_envs)
        self._features = features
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
        self._shaper.reset_vector(self._states(observations), mask.tolist())
        return observations, info

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, Any]:
        observations, rewards, terminated, truncated, info = self.env.step(actions)
        if not np.isfinite(rewards).all():
            raise ValueError(f"the rewards are {rewards}, but must be finite")
        states = self._states(observations)
        finals = self._finals(info) if self._resets_in_same_step else None
        bonuses = self._shaper.step_vector(states, terminated, truncated, finals)
        if self._lookout is not None:
            first = states[0] if self._features else next(iterate(self.observation_space, states))
            self._lookout = self._lookout.after(first)
        info = _with_parts(info, np.array(rewards), bonuses)
        return observations, rewards + bonuses, terminated, truncated, info

    def _states(self, observations: Any) -> Any:
        if self._features is None:
            return observations
        return _features.rows(self._features, iterate(self.observation_space, observations))

    def _finals(self, info: Any) -> list[Any]:
        is_list = isinstance(info, list)
        finals = [it.get("final_obs") for it in info] if is_list else info.get("final_obs", ())
        return [it if it is None or not self._features else self._features(it) for it in finals]


def _with_parts(info: Any, rewards: Any, bonuses: Any) -> Any:
    """`info` with the two parts of each reward. Under `DictInfoToList` it is a list."""
    if isinstance(info, list):
        each = zip(info, rewards, bonuses, strict=True)
        return [
            {**it, "task_reward": reward, "shaping_reward": bonus} for it, reward, bonus in each
        ]
    return {
        **info,
        "task_reward": rewards,
        "_task_reward": np.ones(len(rewards), bool),
        "shaping_reward": bonuses,
        "_shaping_reward": np.ones(len(rewards), bool),
    }
