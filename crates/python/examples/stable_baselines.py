"""Stable-Baselines3's PPO on MountainCar, with and without ShapeReward.

    python stable_baselines.py [--seeds N] [--steps N]

The learner and its settings are the same in both arms. Scores are the task's own return.
"""

import argparse
from typing import Any

import gymnasium
import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import DummyVecEnv

import demoshape
from gymnasium_tasks import demonstrate

TASK, GAMMA, ENVS, EVALUATIONS = "MountainCar-v0", 0.99, 8, 4


def scaled(env: gymnasium.Env[Any, Any]) -> gymnasium.Env[Any, Any]:
    """A network needs inputs of like size. Shaping goes inside this, on the recorded units."""
    return gymnasium.wrappers.RescaleObservation(env, np.float32(-1), np.float32(1))


def evaluate(model: PPO, episodes: int = 20) -> float:
    def act(observation: Any) -> int:
        return int(model.predict(observation, deterministic=True)[0])

    played = demoshape.record(scaled(gymnasium.make(TASK)), act, episodes, seed=1_000)
    return played.mean_return or 0.0


def learn(demos: demoshape.Demonstrations | None, seed: int, steps: int) -> list[float]:
    def make() -> gymnasium.Env[Any, Any]:
        env = gymnasium.make(TASK)
        return scaled(demoshape.ShapeReward(env, demos, gamma=GAMMA) if demos else env)

    model = PPO(
        "MlpPolicy",
        DummyVecEnv([make] * ENVS),
        gamma=GAMMA,
        n_steps=125,
        batch_size=250,
        learning_rate=1e-3,
        seed=seed,
    )
    return [
        evaluate(model.learn(steps // EVALUATIONS, reset_num_timesteps=False))
        for _ in range(EVALUATIONS)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--steps", type=int, default=100_000)
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    demos = demonstrate(TASK)
    print(f"demonstrator {demos.mean_return}; greedy return after each quarter of the steps:")
    for name, given in [("ShapeReward", demos), ("plain", None)]:
        for seed in range(arguments.seeds):
            returns = learn(given, seed, arguments.steps)
            print(f"{name:12} seed {seed}", *(f"{it:7.1f}" for it in returns), flush=True)


if __name__ == "__main__":
    main()
