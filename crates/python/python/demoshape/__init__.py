"""Turn imperfect demonstrations into reward shaping that keeps the optimal policy."""

from demoshape import _environments, _native
from demoshape._agents import Agent, train
from demoshape._audit import Audit, Witness, audit
from demoshape._comparison import Comparison, compare
from demoshape._demonstrations import inspect, load, record
from demoshape._native import (
    Demonstrations,
    GoalDistance,
    Inspection,
    Potential,
    Similarity,
    flatten,
)
from demoshape._warnings import DemonstrationWarning
from demoshape._wrappers import ShapeReward, VectorShapeReward

__all__ = [
    "Agent",
    "Audit",
    "Comparison",
    "DemonstrationWarning",
    "Demonstrations",
    "GoalDistance",
    "Inspection",
    "Potential",
    "ShapeReward",
    "Similarity",
    "VectorShapeReward",
    "Witness",
    "audit",
    "compare",
    "flatten",
    "inspect",
    "load",
    "record",
    "train",
]
__version__ = _native.VERSION

_environments.register()
