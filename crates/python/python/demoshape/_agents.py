"""Training one agent, and using it."""

from collections.abc import Mapping
from typing import Any

from demoshape import _native, _tasks
from demoshape._demonstrations import DemosLike, PathLike
from demoshape._experiments import bar, prepare
from demoshape._settings import encode, whole
from demoshape._tasks import Runnable, TaskLike


class Agent:
    """A trained agent. It holds no environment, acts greedily, and can be pickled.

    It has the name of its `method`, the `steps` and `episodes` that it was trained for, and a
    `note` of what the method chose for itself.
    """

    def __init__(self, native: _native.Agent) -> None:
        self._native = native
        self.method, self.steps, self.episodes, self.note = native.facts()

    def predict(self, observation: Any, time: int | None = None) -> int:
        """The best action. Only D-Shape's agents need `time`, the steps so far in the episode."""
        return self._native.predict(observation, time and whole("time", time, 0))

    def evaluate(
        self,
        task: TaskLike,
        episodes: int = 100,
        *,
        seed: int = 0,
        horizon: int | None = None,
        settings: Mapping[str, Any] | None = None,
    ) -> float:
        """The mean return of `episodes` episodes. `settings` are a built-in task's options."""
        if _tasks.is_builtin(task):
            if horizon is not None:
                raise ValueError("a built-in task has a horizon of its own")
            resolved = _tasks.resolve(task, encode(settings))
        else:
            _tasks.refuse_task_settings(encode(settings))
            resolved = Runnable.of(_tasks.maker(task), horizon).task
        episodes, seed = whole("episodes", episodes, 1), whole("seed", seed, 0)
        return self._native.evaluate(resolved, episodes, seed)

    def save(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Writes an `.agent` file, whole or not at all."""
        self._native.save(path, overwrite)

    @staticmethod
    def load(path: PathLike) -> "Agent":
        """Reads a file that `save` or `demoshape train` wrote."""
        return Agent(_native.Agent.load(path))

    def __repr__(self) -> str:
        return f"<Agent: method={self.method}, steps={self.steps}, episodes={self.episodes}>"


def train(
    task: TaskLike,
    demos: DemosLike | None = None,
    *,
    method: str = "guided",
    steps: int | None = None,
    seed: int | None = None,
    horizon: int | None = None,
    settings: Mapping[str, Any] | None = None,
    progress: bool | None = None,
) -> Agent:
    """Trains an agent to the first episode end at or after `steps`.

    `task` is a built-in name, a Gymnasium id, an environment or a function that makes one.
    `settings` takes the keys of an experiment file, such as `{"learner.alpha": 0.1}`.
    """
    chosen = encode(settings) + encode({"methods": [method], "steps": steps, "seed": seed})
    _, experiment = prepare(task, demos, chosen, horizon, copies=False)
    with bar(progress, *experiment.budget()) as report:
        return Agent(_native.Agent.train(experiment, report))
