"""You have a CSV of drives and a Gymnasium task. Do the drives help?

    python from_csv.py drives.csv

The file has a row for each step, with columns such as `episode,position,velocity,action`.
"""

import sys

import demoshape

TASK = "MountainCar-v0"


def main(path: str) -> None:
    inspection = demoshape.inspect(path, TASK)
    print(inspection, end="\n\n")
    demos = inspection.demonstrations

    methods = ["guided", "plain"]
    print(demoshape.compare(TASK, demos, methods=methods, seeds=5, target=-130, until_solved=True))

    agent = demoshape.train(TASK, demos, steps=20_000)
    print(f"\nThe trained agent's mean return is {agent.evaluate(TASK)}.")


if __name__ == "__main__":
    main(sys.argv[1])
