"""Learning through the command line, as users run it, beside Numba loops."""

import resource
import subprocess
import time
import timeit
from collections.abc import Callable
from pathlib import Path

from tabulate import tabulate

import loops

ROOT = Path(__file__).resolve().parent.parent
RUNS = 3

# The loops' own settings.
GRID = "gridworld " + " ".join(
    f"--set=learner.{it}" for it in ["alpha=0.1", "lambda=0", "epsilon=0.1", "initial=0"]
)
POLE = "cartpole --set=demo.by=good --set=demo.episodes=20 " + " ".join(
    f"--set=learner.{it}" for it in ["alpha=0.1", "lambda=0.9", "epsilon=0.05", "tiles=10"]
)


def processor_time() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def seconds(arguments: str, clock: Callable[[], float]) -> float:
    command = [str(ROOT / "target/release/demoshape"), "compare", *arguments.split()]

    def run() -> None:
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)

    return min(timeit.repeat(run, timer=clock, number=1, repeat=RUNS))


def ours(task: str, method: str, steps: int) -> float:
    """Steps a second, with start-up, building the potential and evaluation counted."""
    arguments = f"{task} --methods={method} --steps={steps} --seeds=1 --threads=1"
    return steps / seconds(arguments, processor_time)


def numba(loop: Callable[[int], int], steps: int) -> float:
    """Steps a second, with compilation left out."""
    loop(1)
    times = timeit.repeat(lambda: loop(steps), timer=time.process_time, number=1, repeat=RUNS)
    return steps / min(times)


def report() -> None:
    subprocess.run(["cargo", "build", "--release", "--bin=demoshape"], cwd=ROOT, check=True)
    long = 10_000_000
    grid, pole = numba(loops.gridworld, 2 * long), numba(loops.cartpole, long // 5)
    tiles, replay = ours(POLE, "plain", long), ours("paper-gridworld", "plain", long // 5)
    rows = [
        ("table, 20 x 20", ours(GRID, "plain", 5 * long), "Numba", grid),
        ("Cart Pole, 16 tilings", tiles, "Numba", pole),
        ("the same, guided", ours(POLE, "guided", long), "our plain", tiles),
        ("the same, similarity", ours(POLE, "similarity", long), "our plain", tiles),
        ("d-shape, 20 replays", ours("paper-gridworld", "d-shape", long // 5), "our plain", replay),
        *(
            (f"platformer, {it}", ours("platformer", it, long // 2), "Numba Cart Pole", pole)
            for it in ["plain", "guided", "similarity"]
        ),
    ]
    table = [(name, own / 1e6, peer, rate / 1e6, own / rate) for name, own, peer, rate in rows]
    headers = ["millions of steps a second", "demoshape", "beside", "its rate", "ratio"]
    print(tabulate(table, headers, tablefmt="pipe", floatfmt=".2f"))

    arguments = "cartpole --methods=guided,plain --steps=1000000 --seeds=8 --threads="
    one, two = (seconds(arguments + threads, time.perf_counter) for threads in "12")
    print(f"\nTwo threads are {one / two:.2f} times as fast as one.")
