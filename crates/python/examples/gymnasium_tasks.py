"""Do five noisy demonstrations help on Gymnasium's own tasks? Every setting is a default.

    python gymnasium_tasks.py [--seeds N] [--seed S] [--workers N] [--ppo] [TASK ...]

Each demonstrator is a script that takes a random action some of the time. LunarLander-v3 needs
Box2D, and runs only when it is named. With --ppo, the learner is Stable-Baselines3's PPO.
"""

import argparse
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from typing import Any, NamedTuple

import gymnasium
import numpy as np

import demoshape

Policy = Callable[[Any], int]


def swing(observation: Any) -> int:
    """Pushes the car the way that it moves."""
    return 2 if observation[1] > 0 else 0


def pump(observation: Any) -> int:
    """Turns the elbow against the upper link's motion."""
    return 0 if observation[4] > 0 else 2


def balance(observation: Any) -> int:
    """Pushes the cart under the pole."""
    position, velocity, angle, spin = observation
    return int(0.03 * position + 0.1 * velocity + angle + 0.4 * spin > 0)


def planner(task: str) -> Policy:
    """The best policy for a toy-text task, by value iteration on its table."""
    env: Any = gymnasium.make(task).unwrapped
    values = np.zeros((env.observation_space.n, env.action_space.n))
    for _ in range(300):
        best = values.max(axis=1)
        for state, action in np.ndindex(values.shape):
            branches = env.P[state][action]
            values[state, action] = sum(
                p * (r + 0.99 * best[s] * (not t)) for p, s, r, t in branches
            )
    return lambda state: int(values[state].argmax())


def pilot(task: str) -> Policy:
    """The controller that comes with LunarLander."""
    from gymnasium.envs.box2d import lunar_lander

    module: Any = lunar_lander
    env = gymnasium.make(task)
    return lambda observation: int(module.heuristic(env, observation))


class Trial(NamedTuple):
    demonstrator: Callable[[str], Policy]
    noise: float
    target: float
    steps: int


TRIALS = {
    "MountainCar-v0": Trial(lambda _: swing, 0.3, -130, 100_000),
    "Acrobot-v1": Trial(lambda _: pump, 0.4, -100, 300_000),
    "CartPole-v1": Trial(lambda _: balance, 0.5, 475, 100_000),
    "Taxi-v4": Trial(planner, 0.2, 7, 400_000),
    "FrozenLake8x8-v1": Trial(planner, 0.1, 0.6, 400_000),
    "LunarLander-v3": Trial(pilot, 0.2, 200, 300_000),
}


def demonstrate(task: str, seed: int = 0) -> demoshape.Demonstrations:
    """Five episodes of the task's demonstrator, kept however they turn out."""
    trial, rng = TRIALS[task], np.random.default_rng(seed)
    policy, space = trial.demonstrator(task), gymnasium.make(task).action_space
    space.seed(seed)

    def noisy(observation: Any) -> Any:
        return space.sample() if rng.random() < trial.noise else policy(observation)

    return demoshape.record(task, noisy, episodes=5, seed=5 * seed)


def ppo(env: gymnasium.Env[Any, Any], seed: int) -> Any:
    """One setting for all tasks, on normalised observations and rewards."""
    import torch
    from stable_baselines3 import PPO
    from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize

    torch.set_num_threads(1)
    envs = VecNormalize(DummyVecEnv([lambda: env]))
    return PPO("MlpPolicy", envs, n_steps=500, batch_size=100, learning_rate=1e-3, seed=seed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*", default=list(TRIALS)[:5])
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--seed", type=int, default=0, help="also fixes the demonstrations")
    parser.add_argument("--workers", type=int)
    parser.add_argument("--ppo", action="store_true")
    arguments = parser.parse_args()
    with ProcessPoolExecutor(arguments.workers) as executor:
        for task in arguments.tasks:
            result = demoshape.compare(
                task,
                demonstrate(task, arguments.seed),
                learner=ppo if arguments.ppo else None,
                methods=["shaped" if arguments.ppo else "guided", "plain"],
                seeds=arguments.seeds,
                seed=arguments.seed,
                steps=TRIALS[task].steps,
                target=TRIALS[task].target,
                until_solved=True,
                executor=executor,
            )
            print(result, end="\n\n", flush=True)


if __name__ == "__main__":
    main()
