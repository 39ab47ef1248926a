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
from subprocess import PIPE
from typing import Any

import napf
import numpy as np
from pykdtree.kdtree import KDTree
from tabulate import tabulate

ROOT = Path(__file__).resolve().parent.parent
LEADS = ["lead", "lead with it"]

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
    command = ["cargo", "run", "--release", "-p", "demoshape-benches", "--example=lookups"]
    if native:
        command += ["--features=kiddo-simd", "--target-dir=target/peers/native"]
    command += ["--", *(str(path.resolve()) for path in [directory, *files])]
    env = os.environ | {"RUSTFLAGS": "-C target-cpu=native" if native else ""}
    run = subprocess.run(command, cwd=ROOT, env=env, stdout=PIPE, check=False)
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
        timer = timeit.Timer(
            lambda: [search(queries) for search in searches], timer=time.process_time
        )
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
        "native": native["kiddo"] and native["kiddo"]["setting"],
    }


def show(caption: str, rows: list[Row], formats: list[str]) -> None:
    print(caption, tabulate(rows, "keys", "pipe", floatfmt=formats), "", sep="\n\n")


def report(files: list[Path]) -> None:
    lookups, costs = [], []
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        runs = [time_rust(directory, files, native=native) for native in (False, True)]
        for number, (row, native) in enumerate(zip(*runs, strict=True)):
            lookups.append(lookup_cells(row, native, directory / str(number)))
            costs.append(cost_cells(row, native))

    caption = "Nanoseconds a lookup. A lead is the fastest peer's time over ours."
    show(caption, lookups, ["", *[".0f"] * 4, ".2f", ".0f", ".2f"])
    usual = [row for row in lookups if row["workload"].split("/")[-1].isdigit()]
    means = [
        {"workloads": label} | {lead: geometric_mean(row[lead] for row in rows) for lead in LEADS}
        for label, rows in [("without the variants", usual), ("all", lookups)]
    ]
    show("Geometric means.", means, ["", ".2f", ".2f"])
    caption = "The cost of building, and the error in Φ against brute force."
    show(caption, costs, ["", ".3f", ".2f", ".2f", ".0e", ".0e"])
