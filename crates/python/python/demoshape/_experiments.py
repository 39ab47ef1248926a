"""A task, its demonstrations and its settings, checked and ready to run anywhere."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from demoshape import _native, _tasks
from demoshape._demonstrations import DemosLike, checked, warn
from demoshape._dynamics import Env
from demoshape._settings import Settings
from demoshape._tasks import Runnable, TaskLike

# These say where demonstrations come from, which `demos` has settled.
_SOURCES = {"demo.paths", "demo.actions", "demo.columns", "demo.by", "demo.episodes"}


@dataclass(frozen=True)
class Plan:
    """All that fixes an experiment. It can be pickled."""

    make: Callable[[], Env] | None
    horizon: int | None
    demos: _native.Demonstrations | None
    settings: Settings

    def experiment(self, *overrides: tuple[str, str]) -> _native.Experiment:
        if self.make is None:
            task = _native.Task.builtin(self.settings)
        else:
            task = Runnable.of(self.make, self.horizon).task
        return _native.Experiment(task, self.demos, [*self.settings, *overrides])


def prepare(
    task: TaskLike,
    demos: DemosLike | None,
    settings: Settings,
    horizon: int | None,
    *,
    copies: bool,
) -> tuple[Plan, _native.Experiment]:
    """`copies` says that several environments will be in use at once."""
    for key, _ in settings:
        if demos is not None and key in _SOURCES:
            raise ValueError(f"{key} does not apply when demos are given\nhelp: see demoshape.load")
    if _tasks.is_builtin(task):
        if horizon is not None:
            raise ValueError("a built-in task has a horizon of its own")
        make, settings = None, [*settings, ("task.name", str(task))]
        resolved = _native.Task.builtin(settings)
        held = None if demos is None else checked(demos, resolved)
    else:
        _tasks.refuse_task_settings(settings)
        make = _tasks.maker(task, copies=copies)
        runnable = Runnable.of(make, horizon, copies=copies)
        if demos is None:
            raise TypeError("a Gymnasium task needs demos\nhelp: see demoshape.load and record")
        resolved, held = runnable.task, checked(demos, runnable.task)
        settings = _target(runnable) + settings
        if not runnable.states_horizon and held.steps > held.episodes * resolved.horizon:
            warn(f"episodes are cut at {resolved.horizon} steps, but these are longer: set horizon")
    return Plan(make, horizon, held, settings), _native.Experiment(resolved, held, settings)


def _target(runnable: Runnable) -> Settings:
    """The reward threshold, unless no policy can reach it, as on Taxi. Then the optimum serves."""
    threshold, optimum = runnable.threshold, runnable.task.optimum()
    if threshold is None or (optimum is not None and optimum < threshold):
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
