"""One update of a Q-network with two layers of 64 and a batch of 64, in JAX and Stable-Baselines3.

Both get Acrobot's six values and three actions. Neither plays, and JAX is spared the sampling.
"""

import os
from collections.abc import Callable
from typing import Any

os.environ["XLA_FLAGS"] = "--xla_cpu_multi_thread_eigen=false"

import jax
import jax.numpy as jnp
import numpy as np
import optax
import torch
from stable_baselines3 import DQN

Updates = Callable[[int], object]


def values(layers: Any, signal: Any) -> Any:
    for weights, bias in layers[:-1]:
        signal = jax.nn.relu(jax.nn.standardize(signal @ weights + bias))
    return signal @ layers[-1][0] + layers[-1][1]


def jitted() -> Updates:
    """As ours: three passes forward and one back, Adam, and a target that follows."""
    rng, adam = np.random.default_rng(0), optax.adam(1e-3)

    def random(*shape: int) -> Any:
        return jnp.asarray(rng.normal(0, 0.1, shape), jnp.float32)

    online = [(random(a, b), random(b)) for a, b in [(6, 64), (64, 64), (64, 3)]]
    batch = random(64, 6), jax.nn.one_hot(rng.integers(3, size=64), 3), random(64), random(64, 6)

    moments = adam.init(online)

    def loss(online: Any, target: Any, batch: Any) -> Any:
        states, chosen, rewards, nexts = batch
        before = values(target, states)
        shortfall = before.max(1) - (before * chosen).sum(1)
        aims = rewards + 0.99 * values(target, nexts).max(1) - 0.4 * shortfall
        return optax.huber_loss((values(online, states) * chosen).sum(1), aims).mean()

    def update(_: Any, state: Any) -> Any:
        online, target, moments = state
        changes, moments = adam.update(jax.grad(loss)(online, target, batch), moments)
        online = optax.apply_updates(online, changes)
        return online, optax.incremental_update(online, target, 0.02), moments

    # The loop is compiled too, which a learner that plays between updates cannot have.
    run = jax.jit(lambda count: jax.lax.fori_loop(0, count, update, (online, online, moments)))
    return lambda updates: jax.block_until_ready(run(updates))


def stable_baselines() -> Updates:
    torch.set_num_threads(1)
    model = DQN("MlpPolicy", "Acrobot-v1", learning_starts=1000).learn(1000)
    return lambda updates: model.train(updates, batch_size=64)
