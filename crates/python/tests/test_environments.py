import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import demoshape

OURS = [name for name in gymnasium.registry if name.startswith("demoshape/")]


@pytest.mark.filterwarnings("ignore:.*infinity")
@pytest.mark.parametrize("name", OURS)
def test_our_tasks_pass_gymnasiums_checks_and_stay_in_their_spaces(name):
    env = gymnasium.make(name).unwrapped
    check_env(env)
    env.action_space.seed(0)
    observation, done = env.reset(seed=0)[0], False
    while not done:
        observation, _, terminated, truncated, _ = env.step(env.action_space.sample())
        assert observation in env.observation_space
        done = terminated or truncated
    with pytest.raises(ValueError, match="call reset"):
        env.step(0)


@pytest.mark.parametrize("task", ["CartPole-v1", "MountainCar-v0", "Acrobot-v1"])
def test_our_classic_tasks_match_gymnasiums_step_for_step(task):
    name = task[:-3].lower()
    ours, theirs = gymnasium.make(f"demoshape/{name}-v0"), gymnasium.make(task)
    policy, ends = demoshape.train(name, method="imitation", steps=1), set()
    for seed in range(4):
        state, done = ours.reset(seed=seed)[0], False
        theirs.reset()
        while not done:
            # Chaos would grow the last bit's rounding, so each step starts from one state.
            angles = np.arctan2(state[1:4:2], state[0:4:2]) if name == "acrobot" else []
            theirs.unwrapped.state = np.concatenate([angles, state[2 * len(angles) :]])
            action = policy.predict(state) if seed else 0
            (state, *rest, _), (expected, *expected_rest, _) = (
                ours.step(action),
                theirs.step(action),
            )
            np.testing.assert_allclose(state, expected, rtol=1e-6, atol=1e-7)
            assert rest == expected_rest
            done = any(rest[1:])
        ends.add(rest[1])
    assert True in ends


def test_options_shape_the_task_and_a_wrong_action_is_refused():
    env = gymnasium.make("demoshape/gridworld-v0", map="S.G")
    env.reset()
    assert [env.step(3)[2] for _ in range(2)] == [False, True]
    env.reset()
    with pytest.raises(ValueError, match="from 0 to 3"):
        env.step(4)
