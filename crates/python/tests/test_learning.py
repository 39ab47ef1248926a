import pickle
import signal
import threading
from functools import partial

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces, wrappers

import demoshape
from corridor import VIEWS, Corridor, walk

QUICK = {
    "methods": ["guided", "plain"],
    "seeds": 2,
    "steps": 300,
    "settings": {"evaluation_episodes": 2},
}


@pytest.mark.parametrize("method", ["guided", "plain"])
@pytest.mark.parametrize("view", VIEWS)
def test_every_kind_of_space_is_learned(view, method):
    agent = demoshape.train(lambda: Corridor(view), walk(view), method=method, steps=3000)
    assert demoshape.record(Corridor(view), agent.predict).mean_return == -5


def test_bounds_that_are_far_too_wide_do_not_blur_the_states(drives):
    env = gymnasium.make("MountainCar-v0")
    env.observation_space = spaces.Box(100 * env.observation_space.low, np.float32([60, 7]))
    assert demoshape.train(env, drives, steps=5000).evaluate(env, 10) > -150


@pytest.mark.parametrize("left", [-2, 3])
def test_actions_may_begin_anywhere(left, tmp_path):
    agent = demoshape.train(Corridor(left=left), walk(left=left), method="imitation", steps=1)
    assert pickle.loads(pickle.dumps(agent)).predict(0) == left + 1
    assert agent.evaluate(Corridor(left=left), 1) == -5
    with pytest.raises(ValueError, match="pickle"):
        agent.save(tmp_path / "walker.agent")


def test_an_agent_acts_alike_after_a_pickle_or_a_file(rides, tmp_path):
    agent = demoshape.train("Taxi-v4", rides, steps=3000)
    agent.save(tmp_path / "taxi.agent")
    policy = [agent.predict(state) for state in range(500)]
    for copy in [pickle.loads(pickle.dumps(agent)), demoshape.Agent.load(tmp_path / "taxi.agent")]:
        assert [copy.predict(state) for state in range(500)] == policy
    with pytest.raises(FileExistsError):
        agent.save(tmp_path / "taxi.agent")
    with pytest.raises(ValueError, match="does not fit"):
        agent.evaluate("FrozenLake-v1")
    for observation, cause in [(500, "0 to 499"), ([[1, 2]], "2 values"), (np.nan, "finite")]:
        with pytest.raises(ValueError, match=cause):
            agent.predict(observation)


def test_an_agent_that_reads_the_clock_asks_for_it():
    agent = demoshape.train("gridworld", method="d-shape", steps=100)
    assert agent.predict([19, 0], time=0) in range(4)
    with pytest.raises(ValueError, match="pass time"):
        agent.predict([19, 0])


def test_an_environment_may_ask_the_agent_under_evaluation_for_a_move():
    agent = demoshape.train(Corridor, walk(), method="imitation", steps=1)
    env = wrappers.TransformReward(Corridor(), lambda _: agent.predict(0))
    assert agent.evaluate(env, 1) == 5


def test_a_seed_fixes_the_result(balances):
    first, again, other = (
        demoshape.compare("CartPole-v1", balances, seed=seed, **QUICK) for seed in [0, 0, 7]
    )
    assert first.runs == again.runs
    assert first.runs[-1]["curve"] != other.runs[-1]["curve"]
    assert first.summary["target"] == 475


def test_a_threshold_above_the_optimum_is_no_target(rides):
    summary = demoshape.compare("Taxi-v4", rides, **QUICK).summary
    assert summary["optimum"] == pytest.approx(7.93)
    assert summary["target"] == pytest.approx(0.99 * 7.93)


@pytest.mark.parametrize(
    "make",
    [
        lambda: wrappers.TransformReward(gymnasium.make("Taxi-v4"), lambda reward: reward),
        lambda: gymnasium.make("Taxi-v4", fickle_passenger=True),
    ],
)
@pytest.mark.filterwarnings("ignore:the reward threshold")
def test_a_table_that_may_not_hold_is_not_used(rides, make):
    summary = demoshape.compare(make, rides, methods=["plain"], seeds=1, steps=100).summary
    assert summary["optimum"] is None


@pytest.mark.filterwarnings("ignore:never-succeeds")
def test_the_horizon_is_the_stated_one_or_a_thousand():
    def final(make, **options):
        demos = demoshape.record(make, lambda _: 3, horizon=2)
        result = demoshape.compare(make, demos, methods=["imitation"], seeds=1, steps=1, **options)
        return result.summary["methods"][0]["final_return"]

    make = partial(gymnasium.make, "CliffWalking-v1")
    assert final(make) == -1000
    assert final(make, horizon=1500) == -1500
    assert final(lambda: wrappers.TimeLimit(make(), 1200)) == -1200


def test_a_result_shows_itself_and_saves_its_report(drives, tmp_path):
    result = demoshape.compare("MountainCar-v0", drives, **QUICK)
    assert "steps to target" in str(result)
    assert "&lt;svg" in result._repr_html_()
    pickle.loads(pickle.dumps(result)).save(tmp_path)
    assert "MountainCar-v0" in (tmp_path / "report.html").read_text("utf-8")
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(FileExistsError):
        result.save(tmp_path)


def test_a_papers_cut_of_its_own_demonstration_spares_ours():
    demos = demoshape.record("paper-cartpole", "good")
    result = demoshape.compare("paper-cartpole", demos, methods=["plain"], seeds=1, steps=100)
    assert result.summary["demonstrator_return"] == 1000


def test_the_bar_is_drawn_when_asked_for(capsys):
    demoshape.train(Corridor, walk(), steps=300)
    assert not capsys.readouterr().err
    demoshape.train(Corridor, walk(), steps=300, progress=True)
    assert "/300" in capsys.readouterr().err


class Faulty(Corridor):
    """Its 50th step returns what `fault` makes of it."""

    def __init__(self, fault, log):
        super().__init__()
        self.fault, self.log = fault, log

    def step(self, action):
        self.log.append(threading.get_ident())
        result = super().step(action)
        return self.fault(*result) if len(self.log) == 50 else result

    def close(self):
        if self.log:
            self.log.append("closed")


@pytest.mark.parametrize("run", [demoshape.train, demoshape.compare])
@pytest.mark.parametrize("kind", [ZeroDivisionError, KeyboardInterrupt])
def test_an_exception_stops_the_run_at_once_and_arrives_intact(run, kind):
    log, raised = [], kind("mine")

    def fault(*_):
        raise raised

    with pytest.raises(kind) as caught:
        run(lambda: Faulty(fault, log), walk(), steps=10**9)
    assert caught.value is raised
    assert caught.traceback[-1].name == "fault"
    assert log == [threading.get_ident()] * 50 + ["closed"]


@pytest.mark.parametrize(
    ("fault", "error", "cause"),
    [
        (lambda _, *rest: (np.nan, *rest), ValueError, "finite"),
        (lambda _, *rest: (6, *rest), ValueError, "from 0 to 5"),
        (lambda _, *rest: ([1, 2], *rest), ValueError, "2 values"),
        (lambda _, *rest: ("left", *rest), TypeError, "real numbers"),
        (lambda s, _, *rest: (s, np.nan, *rest), ValueError, "reward is NaN"),
        (lambda s, _, *rest: (s, None, *rest), TypeError, "reward is None"),
        (lambda *step: step[:4], TypeError, "terminated, truncated"),
    ],
)
def test_a_step_that_breaks_the_interface_is_named(fault, error, cause):
    with pytest.raises(error, match=cause):
        demoshape.train(Faulty(fault, []), walk())


@pytest.mark.parametrize("run", [demoshape.train, demoshape.compare])
def test_ctrl_c_stops_a_built_in_task_which_leaves_the_gil_free(run):
    # A background job inherits an ignored SIGINT, and Python then installs no handler.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.3, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        run("cartpole", steps=10**12)


def seen_through(space):
    env = Corridor()
    env.observation_space = space
    return env


SHARED = Corridor()


@pytest.mark.parametrize(
    ("task", "options", "error", "cause"),
    [
        ("Pendulum-v1", {}, TypeError, "ShapeReward"),
        (seen_through(spaces.Text(5)), {}, TypeError, "Text.*not supported"),
        (seen_through(spaces.Box(0, 255, (84, 84))), {}, ValueError, "7056 values"),
        ("Nothing-v0", {}, ValueError, "Nothing"),
        (3, {}, TypeError, "not a int"),
        (lambda: None, {}, TypeError, "NoneType"),
        (lambda: SHARED, {}, ValueError, "same environment"),
        (Corridor, {"methods": ["giuded"]}, ValueError, "did you mean guided"),
        (Corridor, {"methods": []}, ValueError, "method"),
        (Corridor, {"seeds": 0}, ValueError, "seeds"),
        (Corridor, {"steps": -1}, ValueError, "steps"),
        (Corridor, {"target": np.nan}, ValueError, "target"),
        (Corridor, {"horizon": 0}, ValueError, "horizon"),
        (Corridor, {"executor": 4}, TypeError, "Executor"),
        (Corridor, {"settings": {"alpha": 1}}, ValueError, "learner.alpha"),
        (Corridor, {"settings": {"learner": {"gamma": np.float32(2)}}}, ValueError, "gamma"),
        (Corridor, {"settings": {"task.size": 5}}, ValueError, "built-in"),
        (Corridor, {"settings": {"demo.by": "good"}}, ValueError, "demos are given"),
    ],
)
def test_what_cannot_run_is_refused_with_the_cause(task, options, error, cause):
    with pytest.raises(error, match=cause):
        demoshape.compare(task, walk(), **options)
