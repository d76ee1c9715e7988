"""Holds the Python package against bioimage-cpp's greedy contraction and Kernighan-Lin, on the same arrays.

    pip install . bioimage-cpp
    python benchmarks/python_bioimage.py FILE ...

Each side is timed from `(uv, weights)` to labels on one thread, at its best of three. Repeated pairs are summed.
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from bioimage_cpp.graph import UndirectedGraph, multicut

import corrclust

KERNIGHAN_LIN_PAIRS = 500_000
"""Above this it takes minutes, so the peer is greedy contraction alone."""


def compare(path: Path) -> None:
    problem = corrclust.read(path, repeats="sum", unlisted=0)
    table, order = problem.pairs, np.argsort(problem.ids)
    ends = [order[np.searchsorted(problem.ids, table[side], sorter=order)] for side in ("id_l", "id_r")]
    listed = table["weight"] != 0
    uv, weights = np.column_stack(ends).astype(np.uint64)[listed], table["weight"][listed]

    def peer() -> Any:
        solvers: list[Any] = [multicut.GreedyAdditiveMulticut()]
        solvers += [multicut.KernighanLinMulticut()] * (len(uv) <= KERNIGHAN_LIN_PAIRS)
        objective = multicut.MulticutObjective(UndirectedGraph.from_edges(len(problem), uv), weights)
        return multicut.ChainedMulticutSolvers(solvers).optimize(objective)

    def ours() -> Any:
        return corrclust.solve((uv, weights), fast=True, bound=False, threads=1).labels

    def measure(solver: Callable[[], Any]) -> tuple[float, float]:
        began = time.perf_counter()
        labels = solver()
        seconds = time.perf_counter() - began
        return seconds, float(np.abs(weights)[(labels[uv[:, 0]] == labels[uv[:, 1]]) == (weights < 0)].sum())

    (seconds, cost), (peer_seconds, peer_cost) = (min(measure(solver) for _ in range(3)) for solver in (ours, peer))
    print(
        f"{path.name:28} corrclust {cost:11.1f} in {seconds:7.4f} s"
        f"  bioimage-cpp {peer_cost:11.1f} in {peer_seconds:7.4f} s  {peer_seconds / seconds:6.1f}x"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", type=Path, nargs="+")
    for file in parser.parse_args().files:
        compare(file)
