"""Potential lookups beside kiddo, nanoflann (through napf) and pykdtree."""

import json
import os
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import napf
import numpy as np
from pykdtree.kdtree import KDTree
from tabulate import tabulate

ROOT = Path(__file__).resolve().parent.parent

Row = dict[str, Any]
Search = Callable[[np.ndarray], object]


def nanoflann(points: np.ndarray, leaf: int) -> Search:
    tree = napf.KDT(points, leaf_size=leaf, nthread=1)
    return lambda queries: tree.query(queries)


def pykdtree(points: np.ndarray, leaf: int) -> Search:
    tree = KDTree(points, leafsize=leaf)
    return lambda queries: tree.query(queries, sqr_dists=True)


def time_rust(directory: Path, files: list[Path], *, native: bool) -> list[Row]:
    """Runs the Rust contenders, built as users build them or for this processor alone."""
    command = ["cargo", "run", "--release", "--manifest-path", ROOT / "benches/Cargo.toml"]
    command += ["--bin", "lookups"]
    if native:
        command += ["--features", "kiddo-simd", "--target-dir", ROOT / "target/peers/native"]
    environment = os.environ | {"RUSTFLAGS": "-C target-cpu=native" if native else ""}
    run = subprocess.run(
        [*command, "--", directory, *files], env=environment, stdout=subprocess.PIPE, check=False
    )
    if run.returncode:
        sys.exit(run.returncode)
    return [json.loads(line) for line in run.stdout.splitlines()]


def time_python(plant: Callable[[np.ndarray, int], Search], stem: Path, dim: int) -> float:
    """Seconds a query at the peer's best: one batch, single precision, no whitening and no exp."""

    def read(path: Path) -> np.ndarray:
        return np.fromfile(path).reshape(-1, dim).astype(np.float32)

    queries = read(stem.with_suffix(".queries"))
    groups = [read(path) for path in stem.parent.glob(f"{stem.name}.action*")]

    def seconds(leaf: int) -> float:
        searches = [plant(points, leaf) for points in groups]
        timer = timeit.Timer(lambda: [search(queries) for search in searches], timer=time.process_time)
        return min(timer.repeat(repeat=3, number=1))

    return min(map(seconds, [8, 16, 32, 64])) / len(queries)


def lookup_cells(row: Row, native: Row, stem: Path) -> Row:
    print(f"timing the Python peers on {row['name']}", file=sys.stderr)
    ours = row["ours"]["lookup"] * 1e9
    peers = {
        "kiddo": row["kiddo"] and row["kiddo"]["lookup"] * 1e9,
        "nanoflann": time_python(nanoflann, stem, row["dim"]) * 1e9,
        "pykdtree": time_python(pykdtree, stem, row["dim"]) * 1e9,
    }
    tuned = native["kiddo"] and native["kiddo"]["lookup"] * 1e9
    return {
        "workload": row["name"],
        "demoshape": ours,
        **peers,
        "lead": min(filter(None, peers.values())) / ours,
        "kiddo, native SIMD": tuned,
        "lead with it": min(filter(None, [tuned, *peers.values()])) / ours,
    }


def cost_cells(row: Row, native: Row) -> Row:
    ours, kiddo = row["ours"], row["kiddo"] or {}
    builds = [run["kiddo"]["build"] for run in (row, native) if run["kiddo"]]
    return {
        "workload": row["name"],
        "build, ms": ours["build"] * 1e3,
        "build / kiddo's": ours["build"] / min(builds) if builds else None,
        "memory / states": ours["bytes"] / row["input_bytes"],
        "largest error": ours["error"],
        "kiddo's": max(run["kiddo"]["error"] for run in (row, native)) if kiddo else None,
        "kiddo's leaves": kiddo.get("setting"),
        "native": kiddo and native["kiddo"]["setting"],
    }


def report(files: list[Path]) -> None:
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        runs = [time_rust(directory, files, native=native) for native in (False, True)]
        pairs = list(zip(*runs, strict=True))
        lookups = [lookup_cells(*pair, directory / str(number)) for number, pair in enumerate(pairs)]

    print("Nanoseconds a lookup, for all actions. A lead is the fastest peer's time over ours.\n")
    print(tabulate(lookups, "keys", "pipe", floatfmt=["", *[".0f"] * 4, ".2f", ".0f", ".2f"]), end="\n\n")
    usual = [row for row in lookups if row["workload"].split("/")[-1].isdigit()]
    for lead in ("lead", "lead with it"):
        mean, overall = (geometric_mean(row[lead] for row in rows) for rows in (usual, lookups))
        print(f"- Geometric mean of `{lead}`: {mean:.2f} without the variants, {overall:.2f} with them.")
    print("\nThe cost of building, and the error in Φ against brute force.\n")
    costs = [cost_cells(*pair) for pair in pairs]
    print(tabulate(costs, "keys", "pipe", floatfmt=["", ".3f", ".2f", ".2f", ".0e", ".0e"]), end="\n\n")
