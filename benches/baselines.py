"""Stable-Baselines3's PPO and DQN, normalised, and given a recording in the usual ways."""

from typing import Any, NamedTuple

import gymnasium
import numpy as np
import torch
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize

torch.set_num_threads(1)


class Move(NamedTuple):
    """One recorded step."""

    state: Any
    action: int
    reward: float
    next: Any
    terminated: bool
    truncated: bool


class Baseline:
    """An id is one-hot, and all else is numbers."""

    model: Any

    def __init__(self, env: gymnasium.Env[Any, Any], moves: list[Move]) -> None:
        self.space = env.observation_space
        box = gymnasium.spaces.Box(-np.inf, np.inf, self.vector(self.space.sample()).shape)
        wrapped = gymnasium.wrappers.TransformObservation(env, self.vector, box)
        self.env: Any = VecNormalize(DummyVecEnv([lambda: wrapped]))
        self.recorded = np.array([self.vector(move.state) for move in moves])
        if moves:
            self.env.obs_rms.update(self.recorded)

    def vector(self, observation: Any) -> Any:
        if not self.space.shape:
            observation = gymnasium.spaces.flatten(self.space, observation)
        return np.asarray(observation, np.float32)

    def train_to(self, steps: int) -> int:
        done = self.model.num_timesteps
        self.model.learn(steps - done, reset_num_timesteps=done == 0)
        return int(self.model.num_timesteps)

    def predict(self, observations: list[Any]) -> Any:
        states = self.env.normalize_obs(np.array([self.vector(it) for it in observations]))
        return self.model.predict(states, deterministic=True)[0]


class Ppo(Baseline):
    """Starts from a clone of the recording."""

    def __init__(self, env: gymnasium.Env[Any, Any], moves: list[Move], seed: int) -> None:
        super().__init__(env, moves)
        self.model = PPO(
            "MlpPolicy", self.env, learning_rate=1e-3, n_steps=500, batch_size=100, seed=seed
        )
        if not moves:
            return
        states = torch.tensor(self.env.normalize_obs(self.recorded))
        actions = torch.tensor([move.action for move in moves])
        optimiser = torch.optim.Adam(self.model.policy.parameters(), lr=1e-3)
        for batch in torch.randint(len(moves), (500, 64)):
            likelihood = self.model.policy.get_distribution(states[batch]).log_prob(actions[batch])
            optimiser.zero_grad()
            likelihood.mean().neg().backward()
            optimiser.step()


class Dqn(Baseline):
    """Learns from three-step returns, and starts with the recording in its memory."""

    def __init__(self, env: gymnasium.Env[Any, Any], moves: list[Move], seed: int) -> None:
        super().__init__(env, moves)
        self.model = DQN(
            "MlpPolicy",
            self.env,
            learning_rate=1e-3,
            buffer_size=70_000,
            learning_starts=300,
            batch_size=64,
            train_freq=4,
            gradient_steps=2,
            n_steps=3,
            target_update_interval=250,
            seed=seed,
        )
        # Its own schedule would begin again with each call to `learn`.
        self.model.exploration_schedule = lambda _: max(0.05, 1 - self.model.num_timesteps / 3000)
        for move in moves:
            self.model.replay_buffer.add(
                self.vector(move.state)[None],
                self.vector(move.next)[None],
                np.array([move.action]),
                np.array([move.reward]),
                np.array([move.terminated or move.truncated]),
                [{"TimeLimit.truncated": move.truncated and not move.terminated}],
            )
