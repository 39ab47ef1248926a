"""Do five rough swing-ups help Stable-Baselines3's SAC?"""

from stable_baselines3 import SAC

import demoshape

demos = demoshape.record(
    "Pendulum-v1", lambda s: [2 * s[2] if s[0] < 0 else -9 * s[1] - 2 * s[2]], episodes=5
)
result = demoshape.compare(
    "Pendulum-v1",
    demos,
    learner=lambda env, seed: SAC("MlpPolicy", env, seed=seed),
    seeds=5,
    steps=10_000,
    target=-200,
)
print(result)
