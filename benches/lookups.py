"""Potential lookups beside kiddo, nanoflann (through napf) and pykdtree."""

import json
import os
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable
from itertools import product
from pathlib import Path
from statistics import geometric_mean
from subprocess import PIPE
from typing import Any

import napf
import numpy as np
from pykdtree.kdtree import KDTree
from tabulate import tabulate

ROOT = Path(__file__).resolve().parent.parent
ROUNDS = 5

Row = dict[str, Any]
Search = Callable[[np.ndarray], object]


def nanoflann(points: np.ndarray, leaf: int) -> Search:
    tree = napf.KDT(points, leaf_size=leaf, nthread=1)
    return lambda queries: tree.query(queries)


def pykdtree(points: np.ndarray, leaf: int) -> Search:
    tree = KDTree(points, leafsize=leaf)
    return lambda queries: tree.query(queries, sqr_dists=True)


def start_rust(directory: Path, files: list[Path], *, native: bool) -> subprocess.Popen[str]:
    """Starts the Rust contenders, built as users build them or for this processor alone."""
    options = ["--release", "-p", "demoshape-benches", "--bin=lookups"]
    if native:
        options += ["--features=kiddo-simd", "--target-dir=target/peers/native"]
    env = os.environ | {"RUSTFLAGS": "-C target-cpu=native" if native else ""}
    subprocess.run(["cargo", "build", *options], cwd=ROOT, env=env, check=True)
    arguments = [str(directory), str(ROUNDS), *(str(path.resolve()) for path in files)]
    command = ["cargo", "run", "--quiet", *options, "--", *arguments]
    return subprocess.Popen(command, cwd=ROOT, env=env, stdin=PIPE, stdout=PIPE, text=True)


def time_rust(builds: list[subprocess.Popen[str]]) -> list[Row] | None:
    """Each build's best at the next workload. They take turns, so both meet the same load."""
    best: dict[int, Row] = {}
    for _, (place, build) in product(range(ROUNDS), enumerate(builds)):
        assert build.stdin and build.stdout
        print(file=build.stdin, flush=True)
        if not (line := build.stdout.readline()):
            if build.wait():
                sys.exit(build.returncode)
            return None
        row = json.loads(line)
        kept = best.setdefault(place, row)
        for contender, job in product(["ours", "kiddo"], ["lookup", "build"]):
            if row[contender]:
                kept[contender][job] = min(kept[contender][job], row[contender][job])
    return list(best.values())


def time_python(plant: Callable[[np.ndarray, int], Search], stem: Path, dim: int) -> float:
    """Seconds a query at the peer's best: one batch, single precision, no whitening and no exp."""

    def read(path: Path) -> np.ndarray:
        return np.fromfile(path).reshape(-1, dim).astype(np.float32)

    queries = read(stem.with_suffix(".queries"))
    groups = [read(path) for path in stem.parent.glob(f"{stem.name}.action*")]

    def seconds(leaf: int) -> float:
        searches = [plant(points, leaf) for points in groups]
        timer = timeit.Timer(
            lambda: [search(queries) for search in searches], timer=time.process_time
        )
        return min(timer.repeat(repeat=3, number=1))

    return min(map(seconds, [8, 16, 32, 64])) / len(queries)


def lookup_cells(row: Row, native: Row, stem: Path) -> Row:
    print(f"timing the Python peers on {row['name']}", file=sys.stderr)
    ours = row["ours"]["lookup"] * 1e9
    peers = {
        "kiddo, native SIMD": native["kiddo"] and native["kiddo"]["lookup"] * 1e9,
        "kiddo": row["kiddo"] and row["kiddo"]["lookup"] * 1e9,
        "nanoflann": time_python(nanoflann, stem, row["dim"]) * 1e9,
        "pykdtree": time_python(pykdtree, stem, row["dim"]) * 1e9,
    }
    lead = min(filter(None, peers.values())) / ours
    return {"workload": row["name"], "demoshape": ours, **peers, "lead": lead}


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
        "native": native["kiddo"] and native["kiddo"]["setting"],
    }


def show(caption: str, rows: list[Row], formats: list[str]) -> None:
    print(caption, tabulate(rows, "keys", "pipe", floatfmt=formats), "", sep="\n\n")


def report(files: list[Path]) -> None:
    lookups, costs = [], []
    with (
        tempfile.TemporaryDirectory() as name,
        start_rust(Path(name), files, native=False) as usual,
        start_rust(Path(name), files, native=True) as tuned,
    ):
        for number, (row, native) in enumerate(iter(lambda: time_rust([usual, tuned]), None)):
            lookups.append(lookup_cells(row, native, Path(name, str(number))))
            costs.append(cost_cells(row, native))

    caption = "Nanoseconds a lookup. A lead is the fastest peer's time over ours."
    show(caption, lookups, ["", *[".0f"] * 5, ".2f"])
    plain = [row for row in lookups if row["workload"].split("/")[-1].isdigit()]
    leads = {"without the variants": plain, "all": lookups}
    means = [
        {
            "workloads": label,
            "geometric mean": geometric_mean(row["lead"] for row in rows),
            "least": min(row["lead"] for row in rows),
        }
        for label, rows in leads.items()
    ]
    show("The leads.", means, ["", ".2f", ".2f"])
    caption = "The cost of building, and the error in Φ against brute force."
    show(caption, costs, ["", ".3f", ".2f", ".2f", ".0e", ".0e"])
