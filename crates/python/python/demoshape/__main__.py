"""The `demoshape` command."""

import os
import signal
import sys
import traceback
import warnings
from pathlib import Path

import gymnasium

from demoshape import _native


def main() -> int:
    # Python's handler would only note a Ctrl-C until the command had ended.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # The module of a `module:Id` may be in this folder. Last, so that it hides no installed one.
    sys.path.append(str(Path.cwd()))
    # pygame would greet on standard output, where the results go.
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    warnings.formatwarning = lambda message, *_, **__: f"note: {message}\n"
    try:
        return _native.command(["demoshape", *sys.argv[1:]])
    except (gymnasium.error.Error, ImportError, TypeError, ValueError) as error:
        place = Path(traceback.extract_tb(error.__traceback__)[-1].filename).parent
        if isinstance(error, TypeError | ValueError) and place != Path(__file__).parent:
            raise  # A fault in the user's own environment is worth its traceback.
        print(f"error: {error}", file=sys.stderr)
        return 1


if __name__ == "__main__":
    sys.exit(main())
