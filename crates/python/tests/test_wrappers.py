import copy
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium import wrappers
from gymnasium.envs.registration import EnvSpec
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AsyncVectorEnv, AutoresetMode, SyncVectorEnv

import demoshape
from corridor import VIEWS, Corridor, walk
from demoshape import DemonstrationWarning, ShapeReward, VectorShapeReward, flatten

GAMMA = 0.9
MAY_BE_FLAT = pytest.mark.filterwarnings("ignore:nothing is shaped")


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


@pytest.mark.parametrize("bootstraps", [False, True])
def test_returns_differ_by_the_boundary_potentials(bootstraps):
    env = ShapeReward(short_cartpole(), bumpy(4), gamma=GAMMA, bootstraps=bootstraps)
    env.action_space.seed(0)
    ends = set()
    for seed in range(20):
        first, steps, terminated, truncated = env.reset(seed=seed)[0], [], False, False
        while not (terminated or truncated):
            last, reward, terminated, truncated, info = env.step(env.action_space.sample())
            assert reward == info["task_reward"] + info["shaping_reward"]
            steps.append((reward, info["task_reward"]))
        assert_telescopes(env.potential, first, steps, last, terminated or not bootstraps)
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


def test_a_natively_vectorised_environment_is_shaped():
    envs = gymnasium.make_vec("CartPole-v1", 3, max_episode_steps=18)
    env = VectorShapeReward(envs, bumpy(4), GAMMA)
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


@MAY_BE_FLAT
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


def play(env, steps=250):
    """The bonuses of random steps."""
    env.action_space.seed(0)
    env.reset(seed=0)
    bonuses = []
    for _ in range(steps):
        *_, terminated, truncated, info = env.step(env.action_space.sample())
        bonuses.append(info["shaping_reward"])
        if terminated or truncated:
            env.reset()
    return np.array(bonuses)


def test_the_bonus_does_not_jump_from_step_to_step(drives):
    bonuses = play(ShapeReward(gymnasium.make("MountainCar-v0"), drives, 0.99), 2000)
    assert 0.1 < bonuses.std() < 2
    assert np.abs(bonuses).max() < 8


@pytest.mark.parametrize(
    ("step", "last", "sign"), [(-2, -2, 1), (1, 1, -1), (0, 5, 1), (0, -5, -1)]
)
def test_without_rewards_the_task_says_whether_an_ending_is_a_goal(step, last, sign):
    bare = Corridor()
    bare.step = lambda _, inner=bare.step: inner(1)
    env = wrappers.TransformReward(bare, lambda _: last if bare.place == 5 else step)
    near, far = ShapeReward(env, walk().states_only(), GAMMA).potential([[4], [0]])
    assert np.sign(near - far) == sign


@pytest.mark.filterwarnings("ignore:never-succeeds")
def test_a_recording_that_gives_no_potential_is_mentioned_and_shapes_nothing():
    stuck = demoshape.record("MountainCar-v0", lambda _: 0, episodes=3)
    swings = demoshape.record("Pendulum-v1", lambda state: state[2:], episodes=3).states_only()
    for task, demos, cause in [
        ("MountainCar-v0", stuck, "too little"),
        ("Pendulum-v1", swings, "vary"),
    ]:
        with pytest.warns(DemonstrationWarning, match=f"nothing is shaped.*{cause}"):
            env = ShapeReward(gymnasium.make(task), demos, 0.99)
        assert not play(env).any()


@pytest.mark.parametrize("change", [lambda it: it * 100, lambda it: it / 100, lambda it: it + 273])
def test_observations_in_other_units_are_mentioned(drives, change):
    space = gymnasium.spaces.Box(-np.inf, np.inf, (2,))
    env = wrappers.TransformObservation(gymnasium.make("MountainCar-v0"), change, space)
    with pytest.warns(DemonstrationWarning, match="s0 seems to be in other units"):
        play(ShapeReward(env, drives, 0.99))


def test_hindsight_replay_is_refused_but_a_goal_task_is_shaped():
    env = Corridor()
    assert not ShapeReward(env, walk(), GAMMA).has_wrapper_attr("compute_reward")
    env.compute_reward = lambda *_: -1
    shaped = ShapeReward(env, walk(), GAMMA)
    assert play(shaped).any()
    with pytest.raises(TypeError, match="hindsight"):
        wrappers.TimeLimit(shaped, 9).get_wrapper_attr("compute_reward")(0, 0, {})


def test_a_spec_goes_through_json(drives):
    for demos in [drives, bumpy(2)]:
        env = ShapeReward(gymnasium.make("MountainCar-v0"), demos, 0.99, bootstraps=False)
        assert (play(gymnasium.make(EnvSpec.from_json(env.spec.to_json()))) == play(env)).all()


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_infos_as_a_list_and_features_change_no_vector_bonus(mode):
    def envs():
        return SyncVectorEnv([short_cartpole] * 2, autoreset_mode=mode)

    plain = VectorShapeReward(envs(), bumpy(4), GAMMA)
    listed = wrappers.vector.DictInfoToList(envs())
    other = VectorShapeReward(listed, bumpy(4), GAMMA, features=lambda it: it[::-1])
    plain.reset(seed=0), other.reset(seed=0)
    for step in range(60):
        actions = np.array([step % 2, 0])
        found = [info["shaping_reward"] for info in other.step(actions)[4]]
        assert found == pytest.approx(plain.step(actions)[4]["shaping_reward"])


def test_a_vector_reward_that_is_not_finite_is_refused():
    envs = SyncVectorEnv([lambda: wrappers.TransformReward(Corridor(), lambda _: np.nan)])
    env = VectorShapeReward(envs, walk(), GAMMA)
    env.reset()
    with pytest.raises(ValueError, match="finite"):
        env.step(np.array([1]))
