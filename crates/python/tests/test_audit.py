import math

import gymnasium
import pytest

import demoshape
from corridor import Corridor
from gymnasium_tasks import planner

GAMMA = 0.9


def phi(state):
    return 10.0 * (state % 8 + state // 8)


@pytest.mark.parametrize("task", ["FrozenLake8x8-v1", "Taxi-v4", "CliffWalking-v1"])
def test_a_potential_keeps_the_optimal_policy(task):
    def bonus(state, action, following, terminated):
        return (0 if terminated else GAMMA * phi(following)) - phi(state)

    report = demoshape.audit(gymnasium.make(task), bonus, gamma=GAMMA)
    assert report.preserves_optimal_policy and report.potential_based and report
    assert report.witness is None


def test_the_usual_mistakes_are_named():
    left_in = demoshape.audit("FrozenLake8x8-v1", lambda s, a, t: GAMMA * phi(t) - phi(s), GAMMA)
    assert not left_in
    assert left_in.mistakes == ["terminal-potential"]
    undiscounted = demoshape.audit("FrozenLake8x8-v1", lambda s, a, t: phi(t) - phi(s), GAMMA)
    assert "gamma-left-out" in undiscounted.mistakes


def test_the_witness_shows_the_loop_that_farms_reward():
    def rightwards(state, action, following):
        return 3 * (following[1] > state[1])

    report = demoshape.audit("gridworld", rightwards, 1, settings={"task.map": "S..G"})
    assert report.witness.return_lost == math.inf
    assert report.witness.loop["bonus"] == 3
    assert report.witness.state in [(0, 0), (0, 1), (0, 2)]
    assert "loop" in str(report)


def test_the_wrappers_potential_passes():
    ride = demoshape.record("Taxi-v4", planner("Taxi-v4"))
    potential = demoshape.ShapeReward(gymnasium.make("Taxi-v4"), [ride] * 2, GAMMA).potential

    def bonus(state, action, following, terminated):
        return (0 if terminated else GAMMA * potential(following)) - potential(state)

    assert demoshape.audit("Taxi-v4", bonus, GAMMA)


def test_an_environment_of_ones_own_is_audited_through_its_table():
    env = Corridor()
    moves = {s: [max(s - 1, 0), min(s + 1, 5)] for s in range(6)}
    env.P = {s: [[(1, t, -1, t == 5 or s == 5)] for t in moves[s]] for s in moves}
    assert demoshape.audit(env, lambda s, a, t: 0, GAMMA)
    assert demoshape.audit(env, lambda s, a, t: 5 * (a == 0), GAMMA).witness.action == 0
    env.P[2][1] = [(0.5, 3, -1, False)]
    with pytest.raises(ValueError, match="state 2, action 1"):
        demoshape.audit(env, lambda s, a, t: 0, GAMMA)


@pytest.mark.parametrize(
    ("task", "bonus", "gamma", "error", "cause"),
    [
        ("CartPole-v1", lambda *_: 0, GAMMA, ValueError, "not a finite task"),
        ("Blackjack-v1", lambda *_: 0, GAMMA, ValueError, "not a finite task"),
        (
            lambda: gymnasium.wrappers.ClipReward(gymnasium.make("Taxi-v4"), -1, 1),
            lambda *_: 0,
            GAMMA,
            ValueError,
            "ClipReward",
        ),
        ("Taxi-v4", lambda *_: math.nan, GAMMA, ValueError, "finite"),
        ("Taxi-v4", lambda *_: None, GAMMA, TypeError, "NoneType"),
        ("Taxi-v4", lambda *_: {}["mine"], GAMMA, KeyError, "mine"),
        ("Taxi-v4", lambda *_: 0, 2, ValueError, "gamma"),
    ],
)
def test_what_has_no_verdict_says_why(task, bonus, gamma, error, cause):
    with pytest.raises(error, match=cause):
        demoshape.audit(task, bonus, gamma)
