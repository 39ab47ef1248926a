import json
import subprocess
import sysconfig
from pathlib import Path

import demoshape
import from_csv

COMMAND = Path(sysconfig.get_path("scripts"), "demoshape")


def test_the_command_is_installed_and_prints_the_summary_that_python_gets():
    options = ["compare", "gridworld", "--seeds", "3", "--steps", "2000", "--json"]
    printed = subprocess.run([COMMAND, *options], capture_output=True, check=True).stdout
    summary = demoshape.compare("gridworld", seeds=3, steps=2000).summary
    assert json.loads(printed) == summary


def test_the_command_fails_with_its_own_status():
    assert subprocess.run([COMMAND, "--nonsense"], capture_output=True).returncode == 2


def test_the_csv_example_finds_that_the_drives_help(drives, tmp_path, capsys):
    lines = ["episode,position,velocity,action"]
    for index, episode in enumerate(drives.to_episodes()):
        rows = zip(episode["states"], episode["actions"], strict=False)
        lines += [f"{index},{x:.6f},{v:.6f},{action}" for (x, v), action in rows]
    (tmp_path / "drives.csv").write_text("\n".join(lines))
    from_csv.main(str(tmp_path / "drives.csv"))
    assert "the demonstrations helped" in capsys.readouterr().out
