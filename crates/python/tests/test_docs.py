"""The documents' code runs, on small budgets."""

import re
from pathlib import Path

import pytest

import demoshape

ROOT = Path(__file__).parents[3]


def run(page):
    """Runs the page's Python snippets in order, and returns the names that they define."""
    text, names = (ROOT / page).read_text("utf-8"), {}
    snippets = re.findall(r"^```python\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
    assert snippets
    for snippet in snippets:
        exec(compile(snippet, page, "exec"), names)
    return names


@pytest.fixture
def budget(monkeypatch, tmp_path):
    """A function that sets the seeds and steps of whatever runs next, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def force(name, **forced):
        call = getattr(demoshape, name)
        monkeypatch.setattr(demoshape, name, lambda *given, **named: call(*given, **named | forced))

    return lambda seeds, steps: [
        force("compare", seeds=seeds, steps=steps),
        force("train", steps=steps),
    ]


@pytest.mark.parametrize("page", ["README.md", "crates/python/README.md"])
def test_a_readmes_snippets_run(page, budget, drives, capsys):
    budget(2, 400)
    drives.save("drives.csv")
    run(page)
    assert "steps to target" in capsys.readouterr().out


def test_the_tutorial_ends_with_a_report_and_an_agent_that_parks(budget):
    budget(2, 1500)
    names = run("docs/tutorial.md")
    assert Path("report/report.html").exists()
    assert names["action"] == 2
    assert names["agent"].evaluate(names["task"], 10) > -100
