import json
import os
import subprocess
from contextlib import suppress

import pytest

import demoshape
from corridor import Corridor, walk

OWN_TASKS = """
import gymnasium
from gymnasium.envs.classic_control import CartPoleEnv

class Brittle(CartPoleEnv):
    steps = 0

    def step(self, action):
        self.steps += 1
        assert self.steps < 4, "it broke"
        return super().step(action)

gymnasium.register("Pole-v0", CartPoleEnv, max_episode_steps=30, reward_threshold=25)
gymnasium.register("Brittle-v0", Brittle)
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text(OWN_TASKS)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def run(line):
    return subprocess.run(["demoshape", *line.split()], capture_output=True, text=True)


def result(line):
    done = run(f"{line} --json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def in_a_terminal(line, keys):
    """The exit status, and all that was shown. `keys` are pressed once the picture is up."""
    pty, termios = pytest.importorskip("pty"), pytest.importorskip("termios")
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (30, 100))
    child = subprocess.Popen(
        ["demoshape", *line.split()], stdin=theirs, stdout=theirs, stderr=theirs
    )
    os.close(theirs)
    shown = b""
    with os.fdopen(ours, "r+b", buffering=0) as terminal, suppress(OSError):
        while more := terminal.read(1 << 16):
            shown += more
            if keys and b"episode" in shown:
                terminal.write(keys.encode())
                keys = ""
    return child.wait(), shown.decode()


def test_the_command_is_installed_and_prints_the_summary_that_python_gets():
    options = ["compare", "gridworld", "--seeds", "3", "--steps", "2000", "--json"]
    printed = subprocess.run(["demoshape", *options], capture_output=True, check=True).stdout
    summary = demoshape.compare("gridworld", seeds=3, steps=2000).summary
    assert json.loads(printed) == summary


def test_the_command_fails_with_its_own_status():
    assert subprocess.run(["demoshape", "--nonsense"], capture_output=True).returncode == 2


def test_a_gymnasium_task_is_played_compared_trained_and_watched():
    status, shown = in_a_terminal("record mine:Pole-v0 --by human --speed 0 --out a.csv", "01710q")
    assert status == 0 and "▄" in shown
    assert demoshape.load("a.csv").pairs()[1].tolist() == [0, 1, 1, 0]
    assert result("inspect a.csv --task mine:Pole-v0")["steps"] == 4
    assert result("compare mine:Pole-v0 --demo a.csv --seeds 2 --steps 200")["target"] == 25

    result("train mine:Pole-v0 --demo a.csv --steps 200 --save a.agent")
    resumed = result("train mine:Pole-v0 --steps 400 --save a.agent --resume a.agent")
    assert resumed["steps"] >= 400
    assert result("record mine:Pole-v0 --by a.agent --episodes 2 --out b.demo")["episodes"] == 2
    status, shown = in_a_terminal("eval a.agent --watch --episodes 1 --speed 1000", "")
    assert status == 0 and "in 1 episode" in shown


def test_a_task_that_fails_keeps_the_play_and_saves_no_agent(folder):
    status, shown = in_a_terminal("record mine:Brittle-v0 --by human --speed 0 --out a.csv", "0101")
    assert status == 1 and "it broke" in shown
    assert demoshape.load("a.csv").steps == 3
    failed = run("train mine:Brittle-v0 --demo a.csv --save a.agent")
    assert failed.returncode == 1 and "it broke" in failed.stderr
    assert not (folder / "a.agent").exists()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("compare mountaincra", "did you mean mountaincar"),
        ("compare CartPol-v1", "CartPole"),
        ("compare nowhere:Task-v0", "No module named 'nowhere'"),
        ("compare CartPole-v1 --set task.size=3", "only task.horizon"),
        ("train CartPole-v1 --save a.agent", "demonstration"),
        ("record Pendulum-v1 --by human --out a.csv", "need Discrete"),
    ],
)
def test_a_task_that_cannot_run_is_refused_without_a_traceback(line, cause):
    failed = run(line)
    assert failed.returncode == 1 and cause in failed.stderr
    assert "Traceback" not in failed.stderr


@pytest.mark.parametrize(
    ("task", "options"),
    [
        ("CartPole-v1", {"horizon": 40, "target": 30}),
        ("FrozenLake-v1", {}),
        ("gridworld", {"settings": {"task.size": 4}}),
    ],
)
@pytest.mark.filterwarnings("ignore:.*never-succeeds")
def test_a_saved_comparison_reruns_from_another_folder(folder, task, options):
    given = {key: value for key, value in options.items() if key != "target"}
    demos = demoshape.record(task, lambda _: 1, episodes=2, **given)
    first = demoshape.compare(task, demos, seeds=2, steps=200, **options)
    first.save("report")
    first.save("report")
    (folder / "report").rename("moved")
    assert result("compare moved/experiment.toml") == first.summary
    assert demoshape.compare(task, settings="moved/experiment.toml").runs == first.runs


def test_a_saved_comparison_of_a_task_without_an_id_reruns_in_python():
    options = {"features": lambda place: [place, 1], "horizon": 20}
    first = demoshape.compare(Corridor, walk(), seeds=2, steps=200, **options)
    first.save("report")
    assert "demoshape.compare(task, settings=FILE)" in run("compare report/experiment.toml").stderr
    with pytest.raises(ValueError, match="features=<lambda>"):
        demoshape.compare(Corridor, settings="report/experiment.toml")
    del options["horizon"]
    again = demoshape.compare(Corridor, settings="report/experiment.toml", **options)
    assert again.runs == first.runs
