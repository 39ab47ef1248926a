"""A task, its demonstrations and its settings, checked and ready to run anywhere."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from demoshape import _dynamics, _native, _tasks
from demoshape._demonstrations import DemosLike, checked
from demoshape._dynamics import Env
from demoshape._features import Function
from demoshape._settings import Settings
from demoshape._tasks import Source, TaskLike
from demoshape._warnings import warn

# These say where demonstrations come from, which `demos` has settled.
_SOURCES = {"demo.paths", "demo.actions", "demo.columns", "demo.by", "demo.episodes"}


@dataclass(frozen=True)
class Plan:
    """All that fixes an experiment. It can be pickled."""

    source: Source | None
    demos: _native.Demonstrations | None
    settings: Settings

    def experiment(self, *overrides: tuple[str, str]) -> _native.Experiment:
        task = self.source.task() if self.source else _native.Task.builtin(self.settings)
        return _native.Experiment(task, self.demos, [*self.settings, *overrides])


def prepare(
    task: TaskLike,
    demos: DemosLike | None,
    settings: Settings,
    horizon: int | None,
    features: Function | None,
    *,
    compares: bool,
) -> tuple[Plan, _native.Experiment]:
    """A comparison has a target, and several environments in use at once."""
    for key, _ in settings:
        if demos is not None and key in _SOURCES:
            raise ValueError(f"{key} does not apply when demos are given\nhelp: see demoshape.load")
    if _tasks.is_builtin(task):
        _tasks.refuse_changes(task, horizon, features)
        settings = [*settings, ("task.name", str(task))]
        resolved = _native.Task.builtin(settings)
        held = None if demos is None else checked(demos, resolved)
        return Plan(None, held, settings), _native.Experiment(resolved, held, settings)

    _tasks.refuse_task_settings(settings)
    source = Source(_tasks.maker(task, copies=compares), horizon, features)
    with source.open() as (env, seen, resolved):
        _tasks.refuse_continuous(env)
        _tasks.note_texts(env, seen)
        if demos is None:
            raise TypeError("a Gymnasium task needs demos\nhelp: see demoshape.load and record")
        if compares:
            _tasks.refuse_shared(env, source.make)
            if all(key != "target" for key, _ in settings):
                settings = _target(env, resolved) + settings
        held = checked(demos, env if seen else resolved, seen)
        is_stated = horizon is not None or _dynamics.horizon(env) is not None
        if not is_stated and held.steps > held.episodes * resolved.horizon:
            warn(f"episodes are cut at {resolved.horizon} steps, but these are longer: set horizon")
    return Plan(source, held, settings), _native.Experiment(resolved, held, settings)


def _target(env: Env, task: _native.Task) -> Settings:
    """The reward threshold, unless no policy can reach it, as on Taxi. Then the optimum serves."""
    (threshold, change), optimum = _dynamics.threshold(env, task.horizon), task.optimum()
    if threshold is None or (optimum is not None and (change or optimum < threshold)):
        return []
    if change:
        message = f"the reward threshold of {threshold:g} does not allow for {change}"
        warn(f"{message}, so there is no target: pass target=", UserWarning)
        return []
    return [("target", repr(float(threshold)))]


@contextmanager
def bar(shown: bool | None, total: int, unit: str) -> Iterator[Callable[[int], object] | None]:
    """A function that moves a progress bar. By default only terminals and notebooks get one."""
    if shown is None:
        shown = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    if not shown:
        yield None
        return
    from tqdm.auto import tqdm

    with tqdm(total=total, unit=unit, unit_scale=unit == "step", leave=False) as progress:
        yield lambda done: progress.update(done - progress.n)
