"""Stable-Baselines3's PPO on MountainCar, with and without ShapeReward.

    python stable_baselines.py [--seeds N] [--steps N]

Both arms have the settings that RL Baselines3 Zoo gives for the unshaped task. Scores are the
task's own return.
"""

import argparse
from typing import Any

import gymnasium
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize

import demoshape
from gymnasium_tasks import demonstrate

TASK, GAMMA, EVALUATIONS = "MountainCar-v0", 0.99, 10


def learn(demos: demoshape.Demonstrations | None, seed: int, steps: int) -> list[float]:
    def make() -> gymnasium.Env[Any, Any]:
        env = gymnasium.make(TASK)
        return demoshape.ShapeReward(env, demos, gamma=GAMMA) if demos else env

    envs = VecNormalize(DummyVecEnv([make] * 16), gamma=GAMMA)
    model = PPO("MlpPolicy", envs, gamma=GAMMA, n_steps=16, gae_lambda=0.98, n_epochs=4, seed=seed)

    def act(observation: Any) -> int:
        return int(model.predict(envs.normalize_obs(observation), deterministic=True)[0])

    returns = []
    for _ in range(EVALUATIONS):
        model.learn(steps // EVALUATIONS, reset_num_timesteps=False)
        played = demoshape.record(TASK, act, episodes=10, seed=1_000)
        returns.append(played.mean_return or 0.0)
    return returns


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--steps", type=int, default=100_000)
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    demos = demonstrate(TASK)
    every = arguments.steps // EVALUATIONS
    print(f"The demonstrator's return is {demos.mean_return}. Greedy return every {every} steps:")
    for name, given in [("ShapeReward", demos), ("plain", None)]:
        for seed in range(arguments.seeds):
            returns = learn(given, seed, arguments.steps)
            print(f"{name:12} seed {seed}", *(f"{it:7.1f}" for it in returns), flush=True)


if __name__ == "__main__":
    main()
