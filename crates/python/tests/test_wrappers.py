import copy
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AsyncVectorEnv, AutoresetMode, SyncVectorEnv

import demoshape
from corridor import VIEWS, Corridor, walk
from demoshape import ShapeReward, VectorShapeReward, flatten

GAMMA = 0.9


def discounted(rewards):
    return sum(GAMMA**time * float(reward) for time, reward in enumerate(rewards))


def assert_telescopes(phi, first, steps, last, terminated):
    """`steps` has each step's shaped and task reward."""
    shaped, task = zip(*steps, strict=True)
    end = 0 if terminated else GAMMA ** len(steps) * phi(flatten(last))
    assert discounted(shaped) - discounted(task) == pytest.approx(
        end - phi(flatten(first)), abs=1e-9
    )


def short_cartpole():
    return gymnasium.make("CartPole-v1", max_episode_steps=18)


def bumpy(state_dim):
    """A potential that differs wherever a wrong state could be taken for the right one."""
    return demoshape.Similarity(np.full((1, state_dim), 0.3), None, 4)


@pytest.mark.parametrize("is_own", [False, True])
def test_returns_differ_by_the_boundary_potentials(balances, is_own):
    env = ShapeReward(short_cartpole(), bumpy(4) if is_own else balances, gamma=GAMMA)
    env.action_space.seed(0)
    ends = set()
    for seed in range(20):
        first, steps, terminated, truncated = env.reset(seed=seed)[0], [], False, False
        while not (terminated or truncated):
            last, reward, terminated, truncated, info = env.step(env.action_space.sample())
            assert reward == info["task_reward"] + info["shaping_reward"]
            steps.append((reward, info["task_reward"]))
        assert_telescopes(env.potential, first, steps, last, terminated)
        ends.add(terminated)
    assert ends == {False, True}


def play_vector(env, mode):
    """Checks each episode of 150 random steps, and returns how they ended."""

    def each(observations):
        return list(gymnasium.vector.utils.iterate(env.observation_space, observations))

    env.action_space.seed(0)
    firsts, ends = each(env.reset(seed=0)[0]), set()
    steps = [[] for _ in firsts]
    for _ in range(150):
        observations, rewards, terminated, truncated, info = env.step(env.action_space.sample())
        done = terminated | truncated
        lasts = info.get("final_obs", each(observations))
        if mode == AutoresetMode.DISABLED and done.any():
            observations, _ = env.reset(options={"reset_mask": done})
        for at, observation in enumerate(each(observations)):
            if firsts[at] is None:
                assert rewards[at] == 0
                firsts[at] = observation
                continue
            steps[at].append((rewards[at], info["task_reward"][at]))
            if done[at]:
                assert_telescopes(env.potential, firsts[at], steps[at], lasts[at], terminated[at])
                ends.add(bool(terminated[at]))
                firsts[at], steps[at] = None if mode == AutoresetMode.NEXT_STEP else observation, []
    env.close()
    return ends


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("vector", [SyncVectorEnv, AsyncVectorEnv])
def test_no_bonus_spans_a_reset_in_any_autoreset_mode(vector, mode):
    env = VectorShapeReward(vector([short_cartpole] * 3, autoreset_mode=mode), bumpy(4), GAMMA)
    assert play_vector(env, mode) == {False, True}


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("view", ["offset", "huge", "tuple", "dict"])
def test_a_batch_of_any_space_is_shaped_like_its_rows(view, mode):
    envs = SyncVectorEnv([lambda: Corridor(view)] * 3, autoreset_mode=mode)
    assert play_vector(VectorShapeReward(envs, walk(view), GAMMA), mode) == {False, True}


def test_a_natively_vectorised_environment_is_shaped(balances):
    envs = gymnasium.make_vec("CartPole-v1", 3, max_episode_steps=18)
    env = VectorShapeReward(envs, balances, GAMMA)
    assert play_vector(env, AutoresetMode.NEXT_STEP) == {False, True}


def test_the_step_of_an_autoreset_wrapper_earns_nothing():
    env = ShapeReward(gymnasium.wrappers.Autoreset(Corridor()), bumpy(1), GAMMA)
    env.reset()
    rewards = [env.step(1)[1] for _ in range(11)]
    assert rewards[5] == 0
    assert rewards[:5] == rewards[6:]


@pytest.mark.parametrize("view", VIEWS)
def test_the_potential_rises_along_the_demonstration(view):
    states = walk(view).to_episodes()[0]["states"]
    assert (np.diff(ShapeReward(Corridor(view), walk(view), 0.99).potential(states[:-1])) > 0).all()


@pytest.mark.filterwarnings("ignore:.*WARN")
def test_the_wrapper_passes_gymnasiums_checks_with_any_action_space(drives, rides):
    swings = demoshape.record("Pendulum-v1", lambda state: state[2:], horizon=50)
    for task, demos in [("MountainCar-v0", drives), ("Taxi-v4", rides), ("Pendulum-v1", swings)]:
        env = ShapeReward(gymnasium.make(task), demos, gamma=0.99)
        check_env(env, skip_render_check=True)
        assert isinstance(gymnasium.make(env.spec), ShapeReward)


def test_a_copy_goes_on_in_mid_episode(drives):
    env = ShapeReward(gymnasium.make("MountainCar-v0"), drives, GAMMA)
    env.reset(seed=0)
    copies = [copy.deepcopy(env), pickle.loads(pickle.dumps(env))]
    assert [it.step(2)[1] for it in copies] == [env.step(2)[1]] * 2


def test_what_would_change_the_optimal_policy_is_refused(drives):
    env = gymnasium.make("MountainCar-v0")
    with pytest.raises(TypeError, match="gamma"):
        ShapeReward(env, drives)
    with pytest.raises(ValueError, match=r"1\.5"):
        ShapeReward(env, drives, gamma=1.5)
    with pytest.raises(TypeError, match="state potential only"):
        ShapeReward(env, demoshape.Similarity(*drives.pairs(), 0.1), GAMMA)
    with pytest.raises(ValueError, match="takes 4 values"):
        ShapeReward(env, bumpy(4), GAMMA)
    with pytest.raises(TypeError, match="VectorShapeReward"):
        ShapeReward(gymnasium.make_vec("MountainCar-v0", 2), drives, GAMMA)
