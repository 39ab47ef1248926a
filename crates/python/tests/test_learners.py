"""`compare` with a learner that is not ours."""

import runpy
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor

import gymnasium
import numpy as np
import pytest
import torch
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize

import demoshape
from corridor import Corridor, walk

torch.set_num_threads(1)
MAZE = "demoshape/gridworld-v0"


class Table:
    """Q-learning."""

    gamma = 0.95

    def __init__(self, env, seed):
        self.env, self.rng, self.rewards = env, np.random.default_rng(seed), []
        self.values = defaultdict(lambda: np.zeros(env.action_space.n))
        self.seen = env.reset()[0]

    def learn(self, steps):
        for _ in range(steps):
            explores = self.rng.random() < 0.1
            action = self.env.action_space.sample() if explores else self.predict(self.seen)
            seen, reward, terminated, truncated, _ = self.env.step(action)
            onward = 0 if terminated else self.gamma * self.of(seen).max()
            self.of(self.seen)[action] = reward + onward
            self.seen = self.env.reset()[0] if terminated or truncated else seen
            self.rewards.append(reward)

    def of(self, seen):
        return self.values[np.asarray(seen).tobytes()]

    def predict(self, seen):
        return int(self.of(seen).argmax())


def kept(make):
    """`make`, and the list of what it has made."""
    made = []
    return lambda env, seed: made.append(make(env, seed)) or made[-1], made


def test_any_learner_gets_the_table_the_verdict_and_the_report(tmp_path):
    demos = demoshape.record("gridworld", "noisy", 5, settings={"task.size": 12})
    result = demoshape.compare(lambda: gymnasium.make(MAZE, size=12), demos, learner=Table, seeds=6)
    assert [it["name"] for it in result.summary["methods"]] == ["shaped", "plain", "imitation"]
    assert result.summary["verdict"]["outcome"] == "helped"
    result.save(tmp_path)
    assert "shaped" in (tmp_path / "report.html").read_text("utf-8")
    assert "name" not in (tmp_path / "experiment.toml").read_text("utf-8")


def test_only_shaped_is_shaped_with_the_learners_own_gamma_and_returns_are_the_tasks():
    make, made = kept(Table)
    methods = ["shaped", "plain", "guided"]
    result = demoshape.compare(Corridor, walk(), learner=make, methods=methods, seeds=1, steps=300)
    shaped, plain = made[-2:]
    assert set(plain.rewards) == {-1}
    assert shaped.rewards[-1] != -1
    assert shaped.env.potential([0]) == pytest.approx(-(1 - 0.95**5) / 0.05, abs=0.05)
    assert [run["final_return"] for run in result.runs] == [-5] * 3
    assert all(-30 <= run["mean_return"] <= -5 for run in result.runs)


def test_an_executor_changes_no_result():
    options = {"learner": Table, "seeds": 2, "steps": 200, "features": lambda place: [place, 0]}
    with ProcessPoolExecutor(1) as executor:
        spread = demoshape.compare(Corridor, walk(), executor=executor, **options)
    assert spread.runs == demoshape.compare(Corridor, walk(), **options).runs


def dqn(env, seed):
    return DQN("MlpPolicy", env, learning_starts=50, exploration_fraction=0.8, seed=seed)


def ppo(env, seed):
    return PPO("MlpPolicy", VecNormalize(DummyVecEnv([lambda: env])), n_steps=64, seed=seed)


@pytest.mark.parametrize("make", [dqn, ppo])
def test_a_stable_baselines_model_ends_as_one_unbroken_learn_leaves_it(make, balances):
    keep, made = kept(make)
    options = {"methods": ["plain"], "seeds": 1, "steps": 320}
    demoshape.compare("CartPole-v1", balances, learner=keep, **options)
    whole = make(gymnasium.make("CartPole-v1"), 0).learn(320)
    assert (made[-1].policy.parameters_to_vector() == whole.policy.parameters_to_vector()).all()


def test_the_example_runs_briefly(monkeypatch):
    compare = demoshape.compare

    def briefly(*arguments, **options):
        return compare(*arguments, **{**options, "seeds": 1, "steps": 200})

    monkeypatch.setattr(demoshape, "compare", briefly)
    names = runpy.run_module("stable_baselines")
    returns = {run["method"]: run["final_return"] for run in names["result"].runs}
    assert list(returns) == ["shaped", "plain", "imitation"]
    assert names["result"].summary["learner"] == "your own"


def test_continuous_actions_are_imitated_through_noise():
    rng = np.random.default_rng(0)

    def swing(seen):
        cos, sin, spin = seen
        meant = -9 * sin - 2 * spin if cos > 0.8 else spin * (15 - spin**2 / 2 - 15 * cos)
        return np.clip(rng.normal([meant], 0.5), -2, 2)

    demos = demoshape.record("Pendulum-v1", swing, episodes=10)
    options = {"learner": lambda env, seed: PPO("MlpPolicy", env), "methods": ["imitation"]}
    result = demoshape.compare("Pendulum-v1", demos, seeds=1, steps=1000, **options)
    assert result.runs[0]["final_return"] > -400  # Random play gets about -1,200.


class Idle(Table):
    def learn(self, steps):
        pass


class Failing(Table):
    def predict(self, seen):
        raise KeyError("mine")


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"learner": 3}, TypeError, "make\\(env, seed\\)"),
        ({"learner": lambda *_: None}, TypeError, "lacks learn"),
        ({"learner": Idle}, ValueError, "takes no steps"),
        ({"learner": Failing}, KeyError, "mine"),
        ({"learner": Table, "settings": {"episodes": 5}}, ValueError, "budget of steps"),
    ],
)
def test_a_learner_that_cannot_run_is_refused_with_the_cause(options, error, cause):
    with pytest.raises(error, match=cause):
        demoshape.compare(Corridor, walk(), seeds=1, **options)
