"""The task in hand may not be the stock one."""

import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium import wrappers
from gymnasium.envs.classic_control import AcrobotEnv
from gymnasium.envs.toy_text import FrozenLakeEnv
from gymnasium.utils import EzPickle

import demoshape
from corridor import Corridor, walk

ONCE = {"methods": ["plain"], "seeds": 1, "steps": 100}


def edited(task, **changes):
    env = gymnasium.make(task)
    vars(env.unwrapped).update(changes)
    return env


def drift(state):
    """It balances the pole while the cart rolls off to the right."""
    return int(0.1 * (state[1] - 1) + state[2] + 0.4 * state[3] > 0)


def assert_untouched(env, policy):
    demos = demoshape.record(env, policy, episodes=3)
    inspection = demoshape.inspect(demos, env)
    assert not any(finding["repaired"] for finding in inspection.findings)
    assert inspection.demonstrations == demos
    return demos


@pytest.mark.parametrize("change", [{"x_threshold": 6.0}, {"x_threshold": 2.5}, {"force_mag": 12}])
def test_a_recording_of_an_edited_task_is_not_repaired(change):
    assert_untouched(edited("CartPole-v1", **change), drift)


def test_a_recording_of_an_edited_class_is_not_repaired(monkeypatch):
    monkeypatch.setattr(AcrobotEnv, "AVAIL_TORQUE", [1.0, 0.0, -1.0])
    assert_untouched(gymnasium.make("Acrobot-v1"), lambda state: 2 * int(state[4] > 0))


def test_a_recording_of_the_stock_task_still_is():
    demos = demoshape.record(edited("CartPole-v1", x_threshold=6.0), drift)
    used = gymnasium.make("CartPole-v1")
    demoshape.record(used, drift)
    assert demoshape.inspect(demos, used).demonstrations.steps < demos.steps


def test_a_table_that_the_steps_do_not_follow_is_not_used(monkeypatch):
    demos, step = demoshape.record("FrozenLake-v1", lambda _: 1), FrozenLakeEnv.step
    warnings.simplefilter("ignore")
    assert demoshape.compare("FrozenLake-v1", demos, **ONCE).summary["optimum"] > 0
    monkeypatch.setattr(FrozenLakeEnv, "step", lambda self, action: step(self, 3 - action))
    assert demoshape.compare("FrozenLake-v1", demos, **ONCE).summary["optimum"] is None


def cartpole(**options):
    return gymnasium.make("CartPole-v1", **options)


@pytest.mark.parametrize(
    ("make", "options", "cause"),
    [
        (lambda: wrappers.TransformReward(cartpole(), lambda it: it / 9), {}, "TransformReward"),
        (lambda: wrappers.NormalizeReward(cartpole()), {}, "NormalizeReward"),
        (lambda: wrappers.TimeLimit(cartpole(), 50), {}, "50 steps"),
        (lambda: cartpole(max_episode_steps=900), {}, "900 steps"),
        (lambda: cartpole(sutton_barto_reward=True), {}, "sutton_barto_reward"),
        (cartpole, {"horizon": 50}, "50 steps"),
    ],
)
def test_a_threshold_for_other_rewards_or_another_limit_is_no_target(make, options, cause):
    demos = demoshape.record(make, lambda _: 0)
    with pytest.warns(UserWarning, match=f"threshold of 475.*{cause}"):
        assert demoshape.compare(make, demos, **ONCE, **options).summary["target"] is None


def test_a_threshold_outlasts_a_copy_and_a_wrapper_that_keeps_rewards():
    env = wrappers.DtypeObservation(edited("CartPole-v1", gravity=5.0), np.float64)
    assert demoshape.compare(env, demoshape.record(env, drift), **ONCE).summary["target"] == 475


class Rebuilt(Corridor, EzPickle):
    """As Box2D's and MuJoCo's tasks are when copied."""

    def __init__(self):
        Corridor.__init__(self)
        EzPickle.__init__(self)


def test_an_environment_that_a_copy_would_rebuild_is_refused():
    with pytest.raises(TypeError, match="function that makes one"):
        demoshape.compare(Rebuilt(), walk(), **ONCE)
    assert demoshape.compare(Rebuilt, walk(), **ONCE).runs
