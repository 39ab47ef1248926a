"""Do these demonstrations help? Methods side by side, over many seeds."""

import html
import json
import os
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor, as_completed
from pathlib import Path
from typing import Any

import cloudpickle

from demoshape import _native
from demoshape._demonstrations import DemosLike, PathLike
from demoshape._experiments import Plan, bar, prepare, saved, with_learner
from demoshape._features import Function
from demoshape._learners import Make
from demoshape._settings import encode
from demoshape._tasks import TaskLike

_DEMONSTRATIONS = "demonstrations.demo"


class Comparison:
    """The result of `compare`. It prints as a table, and shows its curves in a notebook.

    `summary` is the dict that `demoshape compare --json` prints. `runs` has a dict for each method
    and seed, with its `curve`.
    """

    def __init__(self, plan: Plan, experiment: _native.Experiment, runs: list[str]) -> None:
        self._plan, self._runs = plan, runs
        self.summary, self._text = experiment.summarise(runs)
        self.runs: list[dict[str, Any]] = [json.loads(run) for run in runs]

    def save(self, folder: PathLike, *, overwrite: bool = False) -> None:
        """Writes the report, its figures and its data and all that reruns it into `folder`."""
        demos, path = self._plan.demos, Path(folder, _DEMONSTRATIONS)
        if demos is None or not demos._fits_a_file():
            self._plan.experiment().save(self._runs, folder, overwrite)
            return
        if not overwrite and path.exists() and _native.load(path, None, None, None)[0] != demos:
            raise FileExistsError(f"{path} exists\nhelp: pass overwrite=True to replace it")
        self._plan.experiment(("demo.paths", _DEMONSTRATIONS)).save(self._runs, folder, overwrite)
        demos.save(path, overwrite=True)

    def __repr__(self) -> str:
        return self._text

    def _repr_html_(self) -> str:
        # A frame keeps the report's styles from reaching the notebook.
        page = html.escape(self._plan.experiment().html(self._runs))
        return f'<iframe srcdoc="{page}" style="width: 100%; height: 48em; border: 0"></iframe>'

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuild, (cloudpickle.dumps(self._plan), self._runs)


def _rebuild(pickled: bytes, runs: list[str]) -> Comparison:
    plan: Plan = cloudpickle.loads(pickled)
    return Comparison(plan, plan.experiment(), runs)


def compare(
    task: TaskLike,
    demos: DemosLike | None = None,
    *,
    learner: Make | None = None,
    methods: Sequence[str] | None = None,
    seeds: int | None = None,
    steps: int | None = None,
    target: float | None = None,
    seed: int | None = None,
    until_solved: bool | None = None,
    horizon: int | None = None,
    settings: Mapping[str, Any] | PathLike | None = None,
    features: Function | None = None,
    executor: Executor | None = None,
    progress: bool | None = None,
) -> Comparison:
    """Runs each method on `seeds` seeds from `seed`, for `steps` steps each.

    `target` is the mean return that counts as solving the task, by default its reward threshold.
    With `until_solved`, a run ends once it has held that. `executor` spreads the runs over
    processes or a cluster, and does not change the result. `settings` may be the path of
    a saved experiment.toml, which is then rerun. The rest is as in `train`.

    `learner(env, seed)` makes a learner of your own: a Stable-Baselines3 model, or anything with
    `learn(steps)`, which goes on training, and `predict(observation)`. The methods are then
    `shaped` and `plain`, that learner with and without `ShapeReward`, and `imitation`.
    """
    if not (executor is None or isinstance(executor, Executor)):
        raise TypeError(
            f"executor must be a concurrent.futures.Executor, not a {type(executor).__name__}\n"
            "help: a Dask client gives one with client.get_executor()"
        )
    if isinstance(settings, str | os.PathLike):
        settings, demos, horizon = saved(settings, task, demos, horizon, features)
    named = {"methods": methods, "seeds": seeds, "steps": steps, "target": target, "seed": seed}
    chosen = encode(settings) + encode({**named, "until_solved": until_solved})
    is_theirs = learner is not None
    plan = prepare(task, demos, chosen, horizon, features, compares=True, any_actions=is_theirs)
    if learner is not None:
        plan = with_learner(plan, learner, methods)
    experiment = plan.experiment()
    jobs = experiment.jobs()
    if not jobs:
        raise ValueError("methods is empty: name at least one")
    if executor is not None:
        return Comparison(plan, experiment, _spread(plan, jobs, executor, progress))
    budget, unit = experiment.budget()
    with bar(progress, budget * len(jobs), unit) as report:
        return Comparison(plan, experiment, plan.run(experiment, jobs, report))


def _spread(
    plan: Plan, jobs: list[tuple[str, int]], executor: Executor, progress: bool | None
) -> list[str]:
    # Unlike pickle, cloudpickle takes lambdas and the classes of a notebook.
    pickled = cloudpickle.dumps(plan)
    futures = [executor.submit(_run, pickled, method, seed) for method, seed in jobs]
    try:
        with bar(progress, len(futures), "run") as report:
            for done, future in enumerate(as_completed(futures), 1):
                future.result()
                if report:
                    report(done)
        return [future.result() for future in futures]
    finally:
        for future in futures:
            future.cancel()


def _run(pickled: bytes, method: str, seed: int) -> str:
    plan: Plan = cloudpickle.loads(pickled)
    experiment = plan.experiment(("methods", "[]" if plan.runs_in_python(method) else method))
    return plan.run(experiment, [(method, seed)], None)[0]
