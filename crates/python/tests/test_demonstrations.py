import importlib
import json
import pickle

import gymnasium
import numpy as np
import pytest

import demoshape
from corridor import Corridor, walk
from demoshape import Demonstrations, DemonstrationWarning


def test_arrays_become_episodes():
    demos = Demonstrations.from_arrays(
        [[0, 0], [1, 0], [2, 0], [5, 5], [6, 5]], [1, 1, 0], [-1, -2, 4], [1, 0, 0, 1, 0]
    )
    assert (demos.episodes, demos.steps, demos.state_dim, demos.mean_return) == (2, 3, 2, 0.5)
    assert demos.to_episodes()[1]["states"].tolist() == [[5, 5], [6, 5]]
    assert [part.tolist() for part in demos.pairs()] == [[[0, 0], [1, 0], [5, 5]], [1, 1, 0]]
    assert not demos.states_only().has_actions
    assert Demonstrations.merge([demos, demos]).steps == 6


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ({"states": []}, "empty"),
        ({"states": [0, np.nan, 1]}, "step 1.*finite"),
        ({"actions": [0]}, "3 states, but 1 actions"),
        ({"actions": [np.nan, 0.5]}, "step 0.*finite"),
        ({"terminated": [0, 0, 0, 1]}, "4 terminated flags"),
        ({"rewards": [0, np.inf]}, "finite"),
        ({"episode_starts": [0, 1, 2]}, "true or false"),
        ({"episode_starts": [True]}, "1 start flags"),
    ],
)
def test_bad_arrays_are_refused_with_the_cause(arrays, cause):
    with pytest.raises(ValueError, match=cause):
        Demonstrations.from_arrays(**{"states": [0, 1, 2], **arrays})


@pytest.mark.parametrize("name", ["drives.csv", "drives.demo"])
def test_a_saved_file_reads_back_and_is_not_replaced_unasked(drives, tmp_path, name):
    drives.save(tmp_path / name)
    assert demoshape.load(tmp_path / name) == drives
    with pytest.raises(FileExistsError, match="overwrite=True"):
        walk().save(tmp_path / name)
    walk().save(tmp_path / name, overwrite=True)
    assert demoshape.load(str(tmp_path / name)) == walk()


def test_a_missing_file_is_the_error_that_python_would_raise(tmp_path):
    with pytest.raises(FileNotFoundError, match="gone"):
        demoshape.load(tmp_path / "gone.csv")


def test_demonstrations_survive_a_pickle(drives):
    for demos in [drives, walk(left=-2)]:
        assert pickle.loads(pickle.dumps(demos)) == demos


def test_a_file_is_repaired_by_replay_in_gymnasiums_task(drives, tmp_path):
    episode = drives.to_episodes()[0]
    rows = np.column_stack([episode["states"][1:], episode["actions"]])
    np.savetxt(tmp_path / "late.csv", rows, delimiter=",", header="s0,s1,action", comments="")
    with pytest.warns(DemonstrationWarning, match="shifted-actions") as caught:
        repaired = demoshape.load(tmp_path / "late.csv", "MountainCar-v0")
    assert caught[0].filename == __file__
    assert repaired.pairs()[1].tolist() == episode["actions"][1:].tolist()


def test_a_dict_observation_in_a_file_is_read_in_the_order_of_flatten(tmp_path):
    env = Corridor("dict")
    observations = [env.reset()[0], *(env.step(1)[0] for _ in range(5))]
    rows = [{"obs": it, "action": 1} for it in observations]
    path = tmp_path / "walk.jsonl"
    path.write_text("\n".join(json.dumps(row, default=float) for row in rows))
    states = demoshape.load(path, env).to_episodes()[0]["states"]
    assert states.tolist() == [demoshape.flatten(it).tolist() for it in observations]
    assert demoshape.flatten({"a10": 3, "a2": (1, [2])}).tolist() == [1, 2, 3]


def test_inspect_gives_the_commands_summary(drives):
    inspection = demoshape.inspect(drives, "MountainCar-v0")
    assert inspection.summary["steps"] == drives.steps
    assert inspection.findings == []
    assert "replayed" in str(inspection)
    with pytest.raises(ValueError, match="describe a file"):
        demoshape.inspect(drives, columns="state=x")


def test_demonstrations_of_another_task_are_refused(drives):
    with pytest.raises(ValueError, match="2 values, but CartPole-v1 has 4"):
        demoshape.train("CartPole-v1", drives)
    with pytest.raises(TypeError, match="from_arrays"):
        demoshape.train("CartPole-v1", np.zeros((5, 4)))


def test_a_recording_holds_the_environments_own_actions(tmp_path):
    assert walk(left=-2).pairs()[1].tolist() == [-1] * 10
    with pytest.raises(ValueError, match="negative"):
        walk(left=-2).save(tmp_path / "walk.csv")
    walk(left=3).save(tmp_path / "walk.csv")
    assert demoshape.load(tmp_path / "walk.csv", Corridor(left=3)).pairs()[1].tolist() == [4] * 10
    with pytest.raises(ValueError, match="an action is 1, but the task's begin at 3"):
        demoshape.train(Corridor(left=3), walk())
    with pytest.raises(ValueError, match="chose 2"):
        demoshape.record(Corridor(), lambda _: 2)
    with pytest.raises(TypeError, match=r"returned \(1, None\)"):
        demoshape.record(Corridor(), lambda _: (1, None))


@pytest.mark.parametrize("name", ["swings.csv", "swings.demo"])
def test_continuous_actions_are_recorded_saved_and_given_back(tmp_path, name):
    demos = demoshape.record(gymnasium.make("Pendulum-v1"), lambda _: [1.0], horizon=20)
    assert (demos.steps, demos.has_actions, demos.action_dim) == (20, True, 1)
    demos.save(tmp_path / name)
    (episode,) = demoshape.load(tmp_path / name, "Pendulum-v1").to_episodes()
    assert episode["actions"].tolist() == [[1.0]] * 20
    assert episode["terminated"] is False
    assert len(demos.pairs()[1]) == 0


@pytest.mark.parametrize(
    ("actions", "flags"),
    [
        ([1, 1, 0], {"terminated": [0, 1, 0], "truncated": [0, 0, 1]}),
        ([1, 1, 0], {"terminated": [1, 0], "episode_starts": [1, 0, 0, 1, 0]}),
        ([1, 1, 0, 0, 0], {"terminated": [0, 0, 1, 0, 0]}),
        ([[0.5, 1]] * 3, {"terminated": [0, 1, 0]}),
    ],
)
def test_flags_end_episodes(actions, flags):
    episodes = Demonstrations.from_arrays([0, 1, 2, 5, 6], actions, **flags).to_episodes()
    assert [it["states"].ravel().tolist() for it in episodes] == [[0, 1, 2], [5, 6]]
    assert [it["terminated"] for it in episodes] == [True, False]


def test_a_built_in_task_records_a_script_or_a_function():
    settings = {"task.size": 5}
    assert demoshape.record("gridworld", "good", 3, settings=settings).steps == 3 * 8
    assert demoshape.record("gridworld", lambda s: 0 if s[0] else 3, settings=settings).steps == 8
    with pytest.raises(ValueError, match="pass a function"):
        demoshape.record("CartPole-v1", "good")


@pytest.mark.parametrize("library", ["pandas", "polars"])
@pytest.mark.parametrize(
    "states",
    [{"x": [0.1, 0.2, 0.3], "v": [1, 2, 3]}, {"obs": [[0.1, 1.0], [0.2, 2.0], [0.3, 3.0]]}],
)
def test_a_data_frame_is_read_as_a_file_is(library, states):
    columns = {**states, "action": [1, 0, 1], "done": [False, False, True]}
    frame = importlib.import_module(library).DataFrame(columns)
    expected = [[0.1, 1], [0.2, 2], [0.3, 3]]
    assert demoshape.load(frame) == Demonstrations.from_arrays(
        expected, [1, 0, 1], terminated=[0, 0, 1]
    )


def test_swapped_columns_are_seen_without_known_dynamics():
    class Drop(gymnasium.Env):
        observation_space = gymnasium.spaces.Box(-2, 2, (2,))
        action_space = gymnasium.spaces.Discrete(2)

        def reset(self, *, seed=None, options=None):
            return np.float32([0, 1.5]), {}

    fall = np.column_stack([np.zeros(9), np.linspace(1.5, 0.5, 9)])
    assert demoshape.inspect(Demonstrations.from_arrays(fall), Drop).findings == []
    (finding,) = demoshape.inspect(Demonstrations.from_arrays(fall[:, ::-1]), Drop).findings
    assert "s0 and s1 may be swapped" in finding["message"]


def test_states_drawn_afresh_are_no_shuffle_if_they_are_cut_at_the_time_limit():
    class Lottery(gymnasium.Env):
        observation_space = gymnasium.spaces.Box(0, 1, (2,))
        action_space = gymnasium.spaces.Discrete(2)

        def reset(self, *, seed=None, options=None):
            super().reset(seed=seed)
            return self.np_random.random(2, np.float32), {}

    def codes(truncated):
        states = np.random.default_rng(0).random((100, 2))
        demos = Demonstrations.from_arrays(states, [0, 1] * 50, truncated=truncated)
        task = gymnasium.wrappers.TimeLimit(Lottery(), 20)
        return [finding["code"] for finding in demoshape.inspect(demos, task).findings]

    rows = np.arange(1, 101)
    assert codes(rows % 20 == 0) == []
    assert codes(np.isin(rows, [20, 33, 50, 62, 80, 100])) == ["unordered-pairs"]
