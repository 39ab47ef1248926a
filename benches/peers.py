"""Prints the side-by-side tables. Run it through peers.sh."""

import argparse
from collections.abc import Callable
from pathlib import Path

import learning
import lookups
import race


def main() -> None:
    parser = argparse.ArgumentParser(prog="peers.sh", description=__doc__)
    parser.add_argument("csv", nargs="*", type=Path, help="real states and actions to look up")
    # To add a table, add a function that prints it.
    tables: dict[str, Callable[[], None]] = {
        "lookups": lambda: lookups.report(arguments.csv),
        "learning": learning.report,
        "race": lambda: race.report(learning.ROOT / "docs/figures/race.svg"),
    }
    parser.add_argument("--only", choices=tables, help="print this table alone")
    arguments = parser.parse_args()
    for name in [arguments.only] if arguments.only else tables:
        tables[name]()


if __name__ == "__main__":
    main()
