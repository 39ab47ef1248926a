"""Training one agent, and using it."""

from collections.abc import Mapping
from typing import Any

import cloudpickle

from demoshape import _native, _tasks
from demoshape._demonstrations import DemosLike, PathLike
from demoshape._experiments import bar, prepare
from demoshape._features import Function
from demoshape._settings import encode, whole
from demoshape._tasks import Source, TaskLike


class Agent:
    """A trained agent. It holds no environment, acts greedily, and can be pickled.

    It has the name of its `method`, the `steps` and `episodes` that it was trained for, and a
    `note` of what the method chose for itself.
    """

    def __init__(self, native: _native.Agent, features: Function | None = None) -> None:
        self._native, self._features = native, features
        self.method, self.steps, self.episodes, self.note = native.facts()

    def predict(self, observation: Any, time: int | None = None) -> int:
        """The best action. Only D-Shape's agents need `time`, the steps so far in the episode."""
        state = observation if self._features is None else self._features(observation)
        return self._native.predict(state, time and whole("time", time, 0))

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
            _tasks.refuse_changes(task, horizon, self._features)
            resolved = _tasks.resolve(task, encode(settings))
        else:
            _tasks.refuse_task_settings(encode(settings))
            resolved = Source(_tasks.maker(task), horizon, self._features).task()
        episodes, seed = whole("episodes", episodes, 1), whole("seed", seed, 0)
        return self._native.evaluate(resolved, episodes, seed)

    def save(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Writes an `.agent` file, whole or not at all."""
        self._native.save(path, overwrite)

    @staticmethod
    def load(path: PathLike, *, features: Function | None = None) -> "Agent":
        """Reads a file that `save` or `demoshape train` wrote. It holds no `features`."""
        native = _native.Agent.load(path)
        _tasks.check_features(native.features(), features, path)
        return Agent(native, features)

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuild, (self._native, cloudpickle.dumps(self._features))

    def __repr__(self) -> str:
        return f"<Agent: method={self.method}, steps={self.steps}, episodes={self.episodes}>"


def _rebuild(native: _native.Agent, features: bytes) -> Agent:
    return Agent(native, cloudpickle.loads(features))


def train(
    task: TaskLike,
    demos: DemosLike | None = None,
    *,
    method: str = "guided",
    steps: int | None = None,
    seed: int | None = None,
    horizon: int | None = None,
    settings: Mapping[str, Any] | None = None,
    features: Function | None = None,
    progress: bool | None = None,
) -> Agent:
    """Trains an agent to the first episode end at or after `steps`.

    `task` is a built-in name, a Gymnasium id, an environment or a function that makes one.
    `settings` takes the keys of an experiment file, such as `{"learner.alpha": 0.1}`.
    """
    chosen = encode(settings) + encode({"methods": [method], "steps": steps, "seed": seed})
    _, experiment = prepare(task, demos, chosen, horizon, features, compares=False)
    with bar(progress, *experiment.budget()) as report:
        return Agent(_native.Agent.train(experiment, report), features)
