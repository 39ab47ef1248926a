"""Times the Python package: against its peers, and on inputs ten times as large.

    pip install ./crates/python pykdtree
    python crates/python/benchmark.py [lookups] [batches] [wrapper] [breadth]

Contenders take turns on one thread, and each figure is the best of its turns.
"""

import json
import os
import pickle
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

import demoshape

Job = Callable[[], object]
WIDTH = 0.2


def seconds(job: Job) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def best(*jobs: Job, turns: int) -> list[float]:
    return list(np.min([[seconds(job) for job in jobs] for _ in range(turns)], axis=0))


def cartpole(steps: int) -> tuple[Any, Any]:
    """Demonstrated states scaled to [0, 1], and their actions."""
    demos = demoshape.record("cartpole", "noisy", episodes=steps // 20 + 1)
    states, actions = demos.pairs()
    return states[:steps] / [4.8, 6, 0.419, 7] + 0.5, actions[:steps]


def lookups() -> None:
    from pykdtree.kdtree import KDTree

    print("One lookup, µs: states | demoshape | pykdtree, a tree an action | share")
    for size in [100, 1_000, 10_000, 100_000]:
        states, actions = cartpole(size + 200)
        states, actions, queries = states[:size], actions[:size], states[size:]
        phi = demoshape.Similarity(states, actions, WIDTH**2)
        left, right = (KDTree(states[actions == action] / WIDTH) for action in range(2))

        def ours(phi: Any = phi, rows: Any = tuple(queries)) -> None:
            for row in rows:
                phi(row)

        # The peer is spared the scaling and the exponential.
        def theirs(trees: Any = (left, right), rows: Any = tuple(queries[:, None] / WIDTH)) -> None:
            for row in rows:
                for tree in trees:
                    tree.query(row, sqr_dists=True)

        own, peer = (1e6 * it / len(queries) for it in best(ours, theirs, turns=200))
        print(f"{size} | {own:.2f} | {peer:.2f} | {own / peer:.2f}")


def batches() -> None:
    print("A batch of 10,000, ns a state: states | Python | Rust | ratio")
    manifest = str(Path(__file__).with_name("Cargo.toml"))
    command = ["cargo", "bench", "--quiet", "--manifest-path", manifest, "--bench", "batch"]
    for size in [100, 10_000]:
        states, actions = cartpole(size + 10_000)
        states, actions, queries = states[:size], actions[:size], states[size:]
        phi = demoshape.Similarity(states, actions, WIDTH**2)
        workload = [states.ravel(), 4, actions, WIDTH**2, queries.ravel()]
        pipe, turns = subprocess.PIPE, []
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as rust:
            assert rust.stdin and rust.stdout
            print(json.dumps(workload, default=np.ndarray.tolist), file=rust.stdin)
            for _ in range(300):
                print(file=rust.stdin, flush=True)
                native = float(rust.stdout.readline())
                turns.append((seconds(partial(phi, queries)), native))
        own, native = 1e9 * np.min(turns, axis=0) / len(queries)
        print(f"{size} | {own:.0f} | {native:.0f} | {own / native:.2f}")


def play(env: Any, actions: list[int]) -> None:
    for action in actions:
        env.step(action)


def wrapper() -> None:
    print("A step of CartPole-v1, µs: demonstrated steps | bare | ShapeReward | added")
    # Both arms replay one episode that stays up, so no reset is timed.
    played = demoshape.record(
        "CartPole-v1", lambda state: int(state[2] + state[3] > 0), horizon=200
    )
    actions = played.pairs()[1].tolist()
    for episodes in [5, 50, 500]:
        demos = demoshape.record("cartpole", "noisy", episodes)
        envs = [gymnasium.make("CartPole-v1") for _ in range(2)]
        envs[1] = demoshape.ShapeReward(envs[1], demos, gamma=0.99)
        turns = []
        for _ in range(300):
            for env in envs:
                env.reset(seed=0)
                turns.append(seconds(partial(play, env, actions)))
        bare, shaped = 1e6 * np.reshape(turns, (-1, 2)).min(axis=0) / len(actions)
        print(f"{demos.steps} | {bare:.2f} | {shaped:.2f} | {shaped / bare - 1:.0%}")


def entry_points(scale: int, folder: Path) -> dict[str, Job]:
    """Each entry point, on `scale` times its usual input."""
    demos = demoshape.record("mountaincar", "noisy", 20 * scale)
    few = demoshape.record("mountaincar", "noisy", 5)
    pairs, car = demos.pairs(), gymnasium.make("MountainCar-v0")
    wide = np.random.default_rng(0).normal(size=(2_000, 8 * scale))
    phi, spread = demoshape.Similarity(*pairs, 0.01), demoshape.Similarity(wide, None, 1)
    agent = demoshape.train("MountainCar-v0", demos, steps=2_000)
    methods = ["guided", "plain"]
    compare = partial(demoshape.compare, "mountaincar", few, methods=methods, steps=5_000)
    result, shaped = compare(seeds=3 * scale), demoshape.ShapeReward(car, few, 0.99)
    cars = gymnasium.make_vec("MountainCar-v0", 8 * scale)
    shaped_cars = demoshape.VectorShapeReward(cars, few, 0.99)
    shaped_cars.reset(seed=0)
    lake = gymnasium.make(
        "FrozenLake-v1", desc=["S" + "F" * 19, *["F" * 20] * 10 * scale, "G" * 20]
    )
    demos.save(folder / "drives.csv")
    agent.save(folder / "car.agent")
    return {
        "from_arrays (steps)": lambda: demoshape.Demonstrations.from_arrays(*pairs),
        "record (episodes)": lambda: demoshape.record(shaped, lambda _: 0, 2 * scale),
        "save (steps)": lambda: demos.save(folder / "drives.csv", overwrite=True),
        "load (steps)": lambda: demoshape.load(folder / "drives.csv"),
        "inspect (steps)": lambda: demoshape.inspect(demos, "MountainCar-v0").summary,
        "pickle (steps)": lambda: pickle.loads(pickle.dumps([demos, phi, agent])),
        "Similarity (states)": lambda: demoshape.Similarity(*pairs, 0.01),
        "a batch (states and queries)": lambda: phi(pairs[0]),
        "a batch (dimensions)": lambda: spread(wide + 1),
        "ShapeReward (steps)": lambda: demoshape.ShapeReward(car, demos, 0.99),
        "a vector step (environments)": lambda: shaped_cars.step(np.zeros(8 * scale, int)),
        "train (steps)": lambda: demoshape.train("MountainCar-v0", few, steps=2_000 * scale),
        "train (demonstrations)": lambda: demoshape.train("MountainCar-v0", demos, steps=2_000),
        "evaluate (episodes)": lambda: agent.evaluate("MountainCar-v0", 5 * scale),
        "Agent.load (demonstrations)": lambda: demoshape.Agent.load(folder / "car.agent"),
        "compare (seeds)": lambda: compare(seeds=3 * scale),
        "a report (seeds)": lambda: result.save(folder / "report", overwrite=True),
        "audit (states)": lambda: demoshape.audit(lake, lambda s, a, t: 0.001 * a, 0.99),
    }


def breadth() -> None:
    print("ms: entry point (what grows) | usual | ten times | ratio")
    with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
        usual, tenfold = entry_points(1, Path(small)), entry_points(10, Path(large))
        for name in usual:
            one, ten = best(usual[name], tenfold[name], turns=5)
            print(f"{name} | {1e3 * one:.2f} | {1e3 * ten:.2f} | {ten / one:.1f}")
    modules = ["gymnasium", "demoshape"]
    jobs = [partial(subprocess.run, [sys.executable, "-c", f"import {it}"]) for it in modules]
    for module, taken in zip(modules, best(*jobs, turns=5), strict=True):
        print(f"python -c 'import {module}' | {1e3 * taken:.0f}")


def main() -> None:
    os.environ["RAYON_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"
    tables = {table.__name__: table for table in [lookups, batches, wrapper, breadth]}
    for name in sys.argv[1:] or tables:
        tables[name]()
        print(flush=True)


if __name__ == "__main__":
    main()
