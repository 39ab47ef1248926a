"""Notes for the user that stop nothing."""

import sys
import warnings
from pathlib import Path


class DemonstrationWarning(UserWarning):
    """Something that is wrong with a recording, or that was repaired."""


def warn(message: str, kind: type[Warning] = DemonstrationWarning) -> None:
    """Warns at the user's own line."""
    level, frame = 1, sys._getframe()
    while frame.f_back and Path(frame.f_code.co_filename).parent == Path(__file__).parent:
        level, frame = level + 1, frame.f_back
    warnings.warn(message, kind, stacklevel=level)
