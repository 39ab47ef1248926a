"""An exported agent acts in onnxruntime as it does here."""

import gymnasium
import numpy as np
import onnx
import onnxruntime
import pytest
from gymnasium import spaces

import demoshape


class Mixed(gymnasium.Env):
    """A label that begins at 3, numbers on two scales, and actions that begin at -1."""

    observation_space = spaces.Tuple(
        [spaces.Discrete(4, start=3), spaces.Box(np.float32([0, 1e3]), np.float32([1, 2e3]))]
    )
    action_space = spaces.Discrete(3, start=-1)

    def reset(self, *, seed=None, options=None):
        self.observation_space.seed(seed)
        self.seen = self.observation_space.sample()
        return self.seen, {}

    def step(self, action):
        reward = float(action == wanted(self.seen))
        self.seen = self.observation_space.sample()
        return self.seen, reward, False, False, {}


def wanted(seen):
    return -1 if seen[0] == 4 else int(seen[1][1] > 1500)


def task():
    return gymnasium.wrappers.TimeLimit(Mixed(), 20)


@pytest.mark.parametrize("method", ["guided", "plain"])
def test_onnxruntime_picks_the_same_actions_on_a_thousand_states(method):
    demos = demoshape.record(task, wanted, episodes=5)
    agent = demoshape.train(task, demos, method=method, steps=400)
    assert agent.learner == "network"
    model = agent.to_onnx()
    onnx.checker.check_model(model, full_check=True)

    Mixed.observation_space.seed(1)
    seen = [Mixed.observation_space.sample() for _ in range(1000)]
    states = np.float32([[label, *numbers] for label, numbers in seen])
    session = onnxruntime.InferenceSession(model.SerializeToString())
    actions, values = session.run(["actions", "values"], {"states": states})
    assert set(actions) == {-1, 0, 1}
    np.testing.assert_array_equal(actions, agent.predict(seen))
    np.testing.assert_allclose(values, agent.values(seen), rtol=1e-3, atol=1e-3)


def test_an_agent_without_a_network_is_refused_by_name():
    with pytest.raises(ValueError, match="guided on the planner is not made of networks"):
        demoshape.train("cliffwalk", steps=10).to_onnx()
