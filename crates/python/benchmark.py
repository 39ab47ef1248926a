"""Times the Python package: against its peers, and on inputs ten times as large.

    pip install ./crates/python pykdtree pandas 'minari[hdf5]' pillow
    python crates/python/benchmark.py [lookups] [batches] [wrapper] [loading] [breadth]

Contenders take turns on one thread, and each figure is the best of its turns. It is processor
time, unless another process takes part.
"""

import json
import os
import pickle
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

import demoshape

Job = Callable[[], object]
Clock = Callable[[], float]
WIDTH = 0.2


def seconds(job: Job, clock: Clock = time.process_time) -> float:
    start = clock()
    job()
    return clock() - start


def best(*jobs: Job, turns: int, clock: Clock = time.process_time) -> list[float]:
    return list(np.min([[seconds(job, clock) for job in jobs] for _ in range(turns)], axis=0))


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
                turns.append((seconds(partial(phi, queries), time.perf_counter), native))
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


def loading() -> None:
    import minari
    import pandas
    from minari.data_collector import EpisodeBuffer

    def numpy(path: Path) -> object:
        with np.load(path) as arrays:
            return dict(arrays)

    episodes = demoshape.record("cartpole", "good", 400).to_episodes()
    for episode in episodes:
        episode["states"] = episode["states"].astype(np.float32)
        episode["ends"] = np.arange(len(episode["actions"]))[::-1] == 0
    arrays: dict[str, Any] = {
        name: np.concatenate([it[key][: len(it["actions"])] for it in episodes])
        for name, key in [("observations", "states"), ("timeouts", "ends")]
        + [(key, key) for key in ["actions", "rewards"]]
    }
    table = pandas.DataFrame(arrays["observations"]).add_prefix("s")
    table = table.assign(**{name: it for name, it in arrays.items() if it.ndim == 1})
    buffers = [
        EpisodeBuffer(
            observations=it["states"],
            actions=it["actions"],
            rewards=it["rewards"],
            terminations=np.zeros_like(it["ends"]),
            truncations=it["ends"],
        )
        for it in episodes
    ]
    print(f"Loading {len(table)} steps, ms: file | demoshape | its own library | ratio")
    with tempfile.TemporaryDirectory() as name, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        folder, os.environ["MINARI_DATASETS_PATH"] = Path(name), name
        table.to_csv(folder / "pandas.csv", index=False)
        np.savez(folder / "numpy.npz", **arrays)
        np.savez_compressed(folder / "compressed.npz", **arrays)
        minari.create_dataset_from_buffers("minari-v0", buffers, env="CartPole-v1")
        peers: dict[str, Callable[[Path], object]] = {
            "pandas.csv": pandas.read_csv,
            "numpy.npz": numpy,
            "compressed.npz": numpy,
            "minari-v0": lambda path: list(minari.load_dataset(path.name).iterate_episodes()),
        }
        for file, read in peers.items():
            assert demoshape.load(folder / file).steps == len(table)
            own, peer = best(
                *(partial(it, folder / file) for it in [demoshape.load, read]), turns=9
            )
            print(f"{file} | {1e3 * own:.1f} | {1e3 * peer:.1f} | {own / peer:.2f}")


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
    for module, taken in zip(modules, best(*jobs, turns=15, clock=time.perf_counter), strict=True):
        print(f"python -c 'import {module}' | {1e3 * taken:.0f}")


def main() -> None:
    os.environ["RAYON_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"
    tables = {table.__name__: table for table in [lookups, batches, wrapper, loading, breadth]}
    for name in sys.argv[1:] or tables:
        tables[name]()
        print(flush=True)


if __name__ == "__main__":
    main()
