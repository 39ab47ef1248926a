"""What a trained agent is good for afterwards."""

import gymnasium
import numpy as np
import pytest
from gymnasium.vector.utils import batch_space, iterate

import demoshape
from corridor import VIEWS, Corridor, walk


@pytest.mark.parametrize(
    "view", ["discrete", "multi-discrete", "unbounded", "huge", "tuple", "dict"]
)
def test_a_batch_gives_what_its_observations_do(view):
    agent = demoshape.train(Corridor(view), walk(view), steps=200)
    space = batch_space(VIEWS[view][0], 6)
    space.seed(0)
    batch = space.sample()
    each = list(iterate(space, batch))
    values = np.array([agent.values(observation) for observation in each])
    assert values.shape == (6, 2)
    for given in [batch, each]:
        assert (agent.values(given) == values).all()
        assert agent.predict(given).tolist() == [agent.predict(it) for it in each]


def test_a_matrix_of_one_row_is_a_batch_and_a_long_row_is_not(drives):
    agent = demoshape.train("MountainCar-v0", drives, steps=200)
    assert agent.predict(np.zeros((1, 2))).shape == (1,)
    assert agent.predict(np.zeros((0, 2))).shape == (0,)
    with pytest.raises(ValueError, match="4 values"):
        agent.predict(np.zeros(4))


def test_values_are_the_returns_to_come():
    agent = demoshape.train(Corridor, method="plain", steps=3000, settings={"learner.gamma": 0.5})
    assert [agent.values(place)[1] for place in [4, 3]] == pytest.approx([-1, -1.5], abs=0.1)
    with pytest.raises(ValueError, match="no values"):
        demoshape.train(Corridor, walk(), method="imitation", steps=1).values(0)


def test_learning_goes_on_after_loading_as_if_it_had_not_stopped(balances, tmp_path):
    demoshape.train("CartPole-v1", balances, steps=300).save(tmp_path / "a.agent")
    agent = demoshape.Agent.load(tmp_path / "a.agent")
    total = agent.steps + 500
    agent.learn("CartPole-v1", steps=500)
    whole, states = demoshape.train("CartPole-v1", balances, steps=total), balances.pairs()[0]
    assert agent.steps == whole.steps >= total
    assert (agent.values(states) == whole.values(states)).all()


def test_a_task_that_fails_leaves_the_agent_as_it_was():
    agent = demoshape.train(Corridor, walk(), steps=50)
    before = agent.steps, agent.values(np.arange(6)).tolist()
    with pytest.raises(ZeroDivisionError):
        agent.learn(gymnasium.wrappers.TransformReward(Corridor(), lambda _: 1 / 0), steps=50)
    assert (agent.steps, agent.values(np.arange(6)).tolist()) == before


def test_an_agent_with_features_is_loaded_with_them(tmp_path):
    def mirrored(place):
        return [5 - place]

    demoshape.train(Corridor, walk(), steps=500, features=mirrored).save(tmp_path / "a.agent")
    with pytest.raises(ValueError, match="features=mirrored"):
        demoshape.Agent.load(tmp_path / "a.agent")
    assert demoshape.Agent.load(tmp_path / "a.agent", features=mirrored).evaluate(Corridor, 1) == -5
