"""The `demoshape` command."""

import signal
import sys

from demoshape import _native


def main() -> int:
    # Python's handler would only note a Ctrl-C until the command had ended.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.command(["demoshape", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
