"""Measures what calling from Python adds to the solver's own time, on a small and a large input.

    pip install . pyarrow
    python benchmarks/python_overhead.py [--pairs 10000000]

`solver` is `Result.seconds`. `building` is the rest of the call: converting the input, numbering its ids, sorting
the pairs into rows (which a Rust caller pays too, in `Problem::new`) and returning the labels.
"""

import argparse
import statistics
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pyarrow
from numpy.typing import NDArray

import corrclust


def planted(vertices: int, pairs: int) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """Noisy pairs, in random order, between vertices that are close; the clusters are runs of ten."""
    rng, reach = np.random.default_rng(0), -(-pairs // vertices)
    left, step = np.divmod(rng.permutation(pairs), reach)
    right = (left + step + 1) % vertices
    return np.column_stack([left, right]), rng.normal(np.where(left // 10 == right // 10, 3, -4), 2.5)


def measure(name: str, call: Callable[[], corrclust.Result], repeats: int) -> None:
    solver, building = [], []
    for _ in range(repeats):
        began = time.perf_counter()
        result = call()
        assert len(result.labels) > 0
        building.append(time.perf_counter() - began - result.seconds)
        solver.append(result.seconds)
        del result
    own, rest = statistics.median(solver), statistics.median(building)
    unit, factor = ("us", 1e6) if repeats > 100 else ("s", 1)
    print(f"{name:32} solver {own * factor:9.2f} {unit}  building {rest * factor:9.2f} {unit}  {1 + rest / own:5.2f}x")


def forms(uv: NDArray[np.int64], weights: NDArray[np.float64]) -> dict[str, Any]:
    return {"NumPy": (uv, weights), "Arrow": pyarrow.table({"u": uv[:, 0], "v": uv[:, 1], "weight": weights})}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--pairs", type=int, default=10_000_000)
    count = parser.parse_args().pairs
    uv, weights = planted(50, 250)
    rows = list(zip(*uv.T.tolist(), weights.tolist(), strict=True))
    for form, pairs in (forms(uv, weights) | {"list": rows, "Problem": corrclust.read(rows)}).items():
        measure(f"50 vertices, {form}", partial(corrclust.solve, pairs, fast=True), 2000)
    for form, pairs in forms(*planted(count // 8, count)).items():
        for effort, fast in (("fast", True), ("default", False)):
            measure(f"{count} pairs, {form}, {effort}", partial(corrclust.solve, pairs, fast=fast, threads=1), 3)


if __name__ == "__main__":
    main()
