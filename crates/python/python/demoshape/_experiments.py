"""A task, its demonstrations and its settings, checked and ready to run anywhere."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from typing import Any

from demoshape import _dynamics, _native, _tasks
from demoshape._demonstrations import DemosLike, PathLike, checked, load
from demoshape._features import Function
from demoshape._learners import Learner, Make
from demoshape._settings import Settings, encode
from demoshape._tasks import Source, TaskLike
from demoshape._warnings import warn

Report = Callable[[int], object] | None

# These say where demonstrations come from, which `demos` has settled.
_SOURCES = {"demo.paths", "demo.actions", "demo.columns", "demo.by", "demo.episodes"}


@dataclass(frozen=True)
class Plan:
    """All that fixes an experiment. It can be pickled."""

    source: Source | None
    demos: _native.Demonstrations | None
    settings: Settings
    learner: Learner | None = None

    def experiment(self, *overrides: tuple[str, str]) -> _native.Experiment:
        subjects = self.learner.methods if self.learner else []
        if self.source:
            task = self.source.task(any_actions=bool(subjects))
        else:
            task = _native.Task.builtin(self.settings)
        return _native.Experiment(task, self.demos, [*self.settings, *overrides], subjects)

    def runs_in_python(self, method: str) -> bool:
        return self.learner is not None and method in self.learner.methods

    def run(
        self, experiment: _native.Experiment, jobs: list[tuple[str, int]], report: Report
    ) -> list[str]:
        """Each job's run, as JSON."""
        if not (self.learner and self.source):
            return experiment.run(jobs, report)
        (budget, unit), make, runs = experiment.budget(), self.source.as_seen(), []
        if unit != "step":
            raise ValueError("a learner of your own needs a budget of steps, not of episodes")
        for method, seed in jobs:
            if not self.runs_in_python(method):
                runs += experiment.run([(method, seed)], report)
                continue
            with self.learner.subject(method, seed, budget, make, self.demos) as subject:
                runs.append(experiment.run_subject(method, seed, subject, report))
        return runs


def prepare(
    task: TaskLike,
    demos: DemosLike | None,
    settings: Settings,
    horizon: int | None,
    features: Function | None,
    *,
    compares: bool,
    any_actions: bool = False,
) -> Plan:
    """A comparison has a target, and several environments in use at once."""
    for key, _ in settings:
        if demos is not None and key in _SOURCES:
            raise ValueError(f"{key} does not apply when demos are given\nhelp: see demoshape.load")
    if _tasks.is_builtin(task):
        _tasks.refuse_changes(task, horizon, features)
        settings = [*settings, ("task.name", str(task))]
        resolved = _native.Task.builtin(settings)
        held = None if demos is None else checked(demos, resolved)
        return Plan(None, held, settings)

    _tasks.refuse_task_settings(settings)
    source = Source(_tasks.maker(task, copies=compares), horizon, features)
    with source.open() as (env, seen, resolved):
        if not any_actions:
            _tasks.refuse_continuous(env)
        _tasks.note_texts(env, seen)
        if compares:
            _tasks.refuse_shared(env, source.make)
            if all(key != "target" for key, _ in settings):
                settings = encode({"target": _tasks.target(env, resolved)}) + settings
        held = (
            None if demos is None else checked(demos, env if seen else resolved, seen, resets=True)
        )
        is_stated = horizon is not None or _dynamics.horizon(env) is not None
        if held and not is_stated and held.steps > held.episodes * resolved.horizon:
            warn(f"episodes are cut at {resolved.horizon} steps, but these are longer: set horizon")
    settings = settings + _naming(task, horizon, features)
    return Plan(source, held, settings)


def with_learner(plan: Plan, make: Make, methods: Sequence[str] | None) -> Plan:
    """`plan`, with `shaped` and `plain` on the user's learner."""
    if plan.source is None:
        raise ValueError("a learner of your own needs a Gymnasium task, such as demoshape/NAME-v0")
    if isinstance(methods, str):
        methods = methods.split(",")
    elif methods is None:
        imitates = plan.demos and plan.demos.has_actions
        methods = ["shaped", "plain", *["imitation"] * bool(imitates)]
    with closing(plan.source.as_seen()()) as env:
        learner, ours = Learner.of(make, env, plan.demos, [it.strip().lower() for it in methods])
        if ours:
            _tasks.refuse_continuous(env)
    # Without the task's name, the command will not rerun this on a learner of ours.
    settings = [(key, value) for key, value in plan.settings if key != "task.name"]
    return replace(plan, settings=[*settings, *encode({"methods": ours})], learner=learner)


def _naming(task: TaskLike, horizon: int | None, features: Function | None) -> Settings:
    """What saved settings say of a Gymnasium task. The command can make it again from its id."""
    if features is None:
        named = {"name": task if isinstance(task, str) else None}
    else:
        named = {"features": getattr(features, "__name__", type(features).__name__)}
    return encode({"task": {**named, "horizon": horizon}})


def saved(
    path: PathLike,
    task: TaskLike,
    demos: DemosLike | None,
    horizon: int | None,
    features: Function | None,
) -> tuple[dict[str, Any], DemosLike | None, int | None]:
    """The settings, demonstrations and horizon of an experiment file, to rerun it on `task`."""
    settings = _native.read_settings(path)
    own, demo = settings["task"], settings["demo"]
    _tasks.check_features(own["features"], features, path)
    paths, actions, columns = (demo.pop(key) for key in ["paths", "actions", "columns"])
    if _tasks.is_builtin(task):
        del own["name"]
    else:
        del settings["task"]
    if demos is None and paths:
        options = {
            "actions": actions,
            "columns": columns,
            "settings": {"task": settings.get("task")},
        }
        is_told = actions or columns
        demos = [load(it, task, features=features, **options) if is_told else it for it in paths]
    if demos is not None:
        del demo["by"], demo["episodes"]
    return settings, demos, horizon or own["horizon"]


@contextmanager
def bar(shown: bool | None, total: int, unit: str) -> Iterator[Report]:
    """A function that moves a progress bar. By default only terminals and notebooks get one."""
    if shown is None:
        shown = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    if not shown:
        yield None
        return
    from tqdm.auto import tqdm

    with tqdm(total=total, unit=unit, unit_scale=unit == "step", leave=False) as progress:
        yield lambda done: progress.update(done - progress.n)
