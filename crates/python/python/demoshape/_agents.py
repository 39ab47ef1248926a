"""Training one agent, and using it."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import cloudpickle
import numpy as np

from demoshape import _native, _tasks
from demoshape._demonstrations import DemosLike, PathLike
from demoshape._experiments import bar, prepare
from demoshape._features import Floats, Function, rows
from demoshape._settings import encode, whole
from demoshape._tasks import Source, TaskLike

if TYPE_CHECKING:
    from onnx import ModelProto


class Agent:
    """A trained agent. It holds no environment, acts greedily, and can be pickled.

    It has the names of its `method` and `learner`, the `steps` and `episodes` that it was trained
    for, and a `note` of what the method chose for itself.
    """

    def __init__(self, native: _native.Agent, features: Function | None = None) -> None:
        self._native, self._features = native, features
        self.method, self.learner, self.steps, self.episodes, self.note = native.facts()

    def predict(self, observation: Any, time: int | None = None) -> Any:
        """The best action, or an array of them for a batch.

        A batch is a list of observations or, without `features`, what a vector environment gives.
        Only D-Shape's agents need `time`, the steps so far in the episode.
        """
        states, is_batch = self._states(observation)
        actions = self._native.actions(states, time and whole("time", time, 0))
        return actions if is_batch else int(actions[0])

    def values(self, observation: Any, time: int | None = None) -> Floats:
        """Q: the return that it expects of each action. A batch gives a row for each."""
        states, is_batch = self._states(observation)
        values = self._native.values(states, time and whole("time", time, 0))
        return values if is_batch else values[0]

    def learn(
        self,
        task: TaskLike,
        steps: int,
        *,
        horizon: int | None = None,
        settings: Mapping[str, Any] | None = None,
        progress: bool | None = None,
    ) -> "Agent":
        """Trains for `steps` more, to the end of an episode. An exception leaves it as it was."""
        resolved, steps = self._task(task, horizon, settings), whole("steps", steps, 1)
        with bar(progress, self.steps + steps, "step") as report:
            self._native = self._native.learn(resolved, steps, report)
        *_, self.steps, self.episodes, self.note = self._native.facts()
        return self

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
        episodes, seed = whole("episodes", episodes, 1), whole("seed", seed, 0)
        return self._native.evaluate(self._task(task, horizon, settings), episodes, seed)

    def save(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Writes an `.agent` file, whole or not at all."""
        self._native.save(path, overwrite)

    def to_onnx(self) -> "ModelProto":
        """A network agent as a model from `states` to `actions` and `values`, for `onnx.save`.

        `states` are rows of float32: flattened observations, or their `features`.
        """
        from demoshape import _onnx

        return _onnx.model(*self._native.terms())

    @staticmethod
    def load(path: PathLike, *, features: Function | None = None) -> "Agent":
        """Reads a file that `save` or `demoshape train` wrote. It holds no `features`."""
        native = _native.Agent.load(path)
        _tasks.check_features(native.features(), features, path)
        return Agent(native, features)

    def _task(
        self, task: TaskLike, horizon: int | None, settings: Mapping[str, Any] | None
    ) -> _native.Task:
        if _tasks.is_builtin(task):
            _tasks.refuse_changes(task, horizon, self._features)
            return _tasks.resolve(task, encode(settings))
        _tasks.refuse_task_settings(encode(settings))
        return Source(_tasks.maker(task), horizon, self._features).task()

    def _states(self, given: Any) -> tuple[Floats, bool]:
        if isinstance(given, list) and given and isinstance(given[0], dict | tuple | np.ndarray):
            return self._native.states(rows(self._features or _native.flatten, given), True)
        if self._features is None:
            return self._native.states(given, True)
        return self._native.states(self._features(given), False)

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
    experiment = prepare(task, demos, chosen, horizon, features, compares=False).experiment()
    with bar(progress, *experiment.budget()) as report:
        return Agent(_native.Agent.train(experiment, report), features)
