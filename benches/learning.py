"""Learning through the command line, as users run it, beside Numba, JAX and Stable-Baselines3."""

import resource
import subprocess
import time
import timeit
from collections.abc import Callable
from pathlib import Path

from tabulate import tabulate

import loops
import updates

ROOT = Path(__file__).resolve().parent.parent
RUNS = 3

# The loops' own settings.
GRID = "gridworld " + " ".join(
    f"--set=learner.{it}"
    for it in ["alpha=0.1", "alpha_decay=0", "lambda=0", "epsilon=0.1", "initial=0"]
)
POLE = "cartpole --set=demo.by=good --set=demo.episodes=20 " + " ".join(
    f"--set=learner.{it}" for it in ["alpha=0.1", "lambda=0.9", "epsilon=0.05", "tiles=10"]
)
NETWORK = "acrobot --set=learner.hidden=64 --set=learner.batch=64 --set=learner.replay=1"
TABLE = "platformer --set=learner.kind=table"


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


def peer(loop: Callable[[int], object], steps: int) -> float:
    """Steps a second by the clock, since JAX's idle threads spin. Compilation is left out."""
    loop(1)
    times = timeit.repeat(lambda: loop(steps), number=1, repeat=RUNS)
    return steps / min(times)


def report() -> None:
    subprocess.run(["cargo", "build", "--release", "--bin=demoshape"], cwd=ROOT, check=True)
    long = 10_000_000
    grid, pole = peer(loops.gridworld, 2 * long), peer(loops.cartpole, long // 5)
    tiles, replay = ours(POLE, "plain", long), ours("paper-gridworld", "plain", long // 5)
    network = ours(NETWORK, "plain", 200_000)
    rows = [
        ("the network", network, "JAX's bare update", peer(updates.jitted(), 20_000)),
        ("the network", network, "Stable-Baselines3's", peer(updates.stable_baselines(), 2_000)),
        ("the network, guided", ours(NETWORK, "guided", 200_000), "our plain", network),
        ("table, 20 x 20", ours(GRID, "plain", 5 * long), "Numba", grid),
        ("Cart Pole, 16 tilings", tiles, "Numba", pole),
        ("the same, guided", ours(POLE, "guided", long), "our plain", tiles),
        ("the same, similarity", ours(POLE, "similarity", long), "our plain", tiles),
        ("d-shape, 20 replays", ours("paper-gridworld", "d-shape", long // 5), "our plain", replay),
        ("platformer, table", ours(TABLE, "plain", long // 2), "Numba Cart Pole", pole),
    ]
    table = [(name, own / 1e3, other, rate / 1e3, own / rate) for name, own, other, rate in rows]
    headers = ["thousands of steps a second", "demoshape", "beside", "its rate", "ratio"]
    print(tabulate(table, headers, tablefmt="pipe", floatfmt=("", ",.0f", "", ",.1f", ".2f")))

    arguments = "cartpole --methods=guided,plain --steps=20000 --seeds=8 --threads="
    one, two = (seconds(arguments + threads, time.perf_counter) for threads in "12")
    print(f"\nTwo threads are {one / two:.2f} times as fast as one.")
