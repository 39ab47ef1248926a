"""The potential that the wrappers fit to a recording, and the signs that it does not suit."""

import base64
import copy
from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium.vector import VectorEnv

from demoshape import _dynamics, _native, _tasks
from demoshape._demonstrations import DemosLike, checked
from demoshape._dynamics import Env
from demoshape._features import Features, Floats, Function
from demoshape._native import Demonstrations, FittedValue, Potential
from demoshape._warnings import warn

PotentialLike = DemosLike | Potential | Mapping[str, Any]

# The most random steps taken to see what a task pays, and those taken if each of them does pay.
_PROBE_STEPS, _PAID_STEPS = 100, 10
# Units are checked after so many steps, and differ if a step is so many times as long.
_LOOKOUT_STEPS, _OTHER_UNITS = 200, 20


def potential_for(
    env: Env | VectorEnv, demos: PotentialLike, gamma: float, function: Function | None
) -> tuple[Potential, "Lookout | None"]:
    """Φ, and if it was fitted here, what watches for observations that it does not suit."""
    features = None if function is None else Features(function, env, seeds=False)
    task = _tasks.describe(env, features=features)
    if isinstance(demos, Mapping):
        demos = _from_json(demos)
    if isinstance(demos, Potential):
        if demos.state_dim != len(task.axes):
            raise ValueError(
                f"the potential takes {demos.state_dim} values, but a state has {len(task.axes)}"
            )
        return demos, None
    _tasks.note_texts(env, features)
    held = checked(demos, env if features else task, features)
    fitted = fit(env, held, gamma, task)
    return fitted, None if fitted.is_flat else Lookout(held, task)


def fit(
    env: Env | VectorEnv, demos: Demonstrations, gamma: float, task: _native.Task | None = None
) -> FittedValue:
    """Φ for `demos`. If they have no rewards, this takes a few steps in `env`."""
    task = task or _tasks.describe(env)
    assumed = (0.0, 0.0) if demos.mean_return is not None else _rewards(env)
    fitted = FittedValue(demos, task.axes, gamma, assumed or (0.0, 0.0), _dynamics.horizon(env))
    if assumed is None:
        warn("nothing is shaped: the task's rewards vary, and the recording has none")
    elif fitted.is_flat:
        warn(
            "nothing is shaped: the recorded states say too little of the return to come "
            f"({fitted.skill:.0%} of it, on held-out episodes)"
        )
    return fitted


def _rewards(env: Env | VectorEnv) -> tuple[float, float] | None:
    """What a step pays and what the last one does, unless steps differ. Φ's sign rests on these."""
    actions = copy.deepcopy(env.action_space)
    actions.seed(0)
    env.reset()
    paid: list[float] = []
    ending = 0.0
    while len(paid) < (_PAID_STEPS if any(paid) else _PROBE_STEPS):
        result: Any = env.step(actions.sample())
        reward, terminated, truncated = (np.ravel(it)[0] for it in result[1:4])
        if terminated or truncated:
            ending = float(reward)
            break
        paid.append(float(reward))
    if len(set(paid)) != 1:
        return None
    # Where only the end pays, it is a goal unless it was seen to cost.
    return paid[0], paid[0] or ending or 1.0


class Lookout:
    """Warns if the first observations are in other units than the recording."""

    def __init__(self, demos: Demonstrations, task: _native.Task) -> None:
        episodes = [episode["states"] for episode in demos.to_episodes()]
        self._pace = _pace(episodes)
        self._low = np.min([states.min(axis=0) for states in episodes], axis=0)
        self._high = np.max([states.max(axis=0) for states in episodes], axis=0)
        self._names = {at: axis[0] for at, axis in enumerate(task.axes) if axis[1] == "real"}
        self._seen: list[Floats] = []

    def after(self, observation: Any) -> "Lookout | None":
        """Itself, until it has seen enough."""
        self._seen.append(_native.flatten(observation))
        if len(self._seen) < _LOOKOUT_STEPS:
            return self
        seen = np.array(self._seen)
        paces, middle = _pace([seen]), np.median(seen, axis=0)
        for at, name in self._names.items():
            slow, fast = sorted([paces[at], self._pace[at]])
            low, high = self._low[at], self._high[at]
            reach = _OTHER_UNITS * (high - low)
            if fast > _OTHER_UNITS * slow > 0 or abs(middle[at] - low) > reach > 0:
                warn(
                    f"{name} seems to be in other units than in the recording: here it is near "
                    f"{middle[at]:.3g} and moves {paces[at]:.3g} a step, and there it is from "
                    f"{low:.3g} to {high:.3g} and moves {self._pace[at]:.3g}\n"
                    "help: put ShapeReward inside any wrapper that rescales observations"
                )
                break
        return None


def _pace(episodes: list[Floats]) -> Floats:
    moves = np.concatenate([np.diff(states, axis=0) for states in episodes])
    return np.asarray(np.abs(moves).sum(axis=0) / max(len(moves), 1))


def to_json(potential: Potential) -> dict[str, Any]:
    """`potential` as plain values, which an environment's spec can hold."""

    def plain(value: Any) -> Any:
        if isinstance(value, Demonstrations):
            reduced: Any = value.__reduce__()
            return {"demonstrations": base64.b64encode(reduced[1][0]).decode()}
        return value.tolist() if isinstance(value, np.ndarray) else value

    arguments = [plain(value) for value in potential.__reduce__()[1]]
    return {"potential": type(potential).__name__, "arguments": arguments}


def _from_json(saved: Mapping[str, Any]) -> Potential:
    kinds: Any = {kind.__name__: kind for kind in Potential.__subclasses__()}
    if saved.get("potential") not in kinds:
        raise TypeError("demos must be a Demonstrations, a path or a potential, not a dict")
    arguments = list(saved["arguments"])
    if kinds[saved["potential"]] is FittedValue:
        arguments[0] = Demonstrations._from_bytes(base64.b64decode(arguments[0]["demonstrations"]))
        arguments[1] = [tuple(axis) for axis in arguments[1]]
    potential: Potential = kinds[saved["potential"]](*arguments)
    return potential
