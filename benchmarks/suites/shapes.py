"""Generated graphs. Each shape gives pair number `i` of `total`, so a graph of any size is written in pieces."""

import math
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
from numpy.typing import NDArray

Numbers = NDArray[np.int64]
Pairs = tuple[Numbers, Numbers, Numbers]
Shape = Callable[[Numbers, int, np.random.Generator], Pairs]

PAIRS_PER_PIECE = 1_000_000


def noisy(u: Numbers, v: Numbers, same: NDArray[np.bool_], rng: np.random.Generator) -> Pairs:
    """Weights that agree with the planted clusters nine times in ten."""
    return u, v, np.round(np.where(same, 20, -20) + rng.normal(0, 15, len(u))).astype(np.int64)


def planted(i: Numbers, total: int, rng: np.random.Generator) -> Pairs:
    """Clusters of 50 with ten pairs a vertex, of which three lead anywhere."""
    u = i // 10
    near, far = u // 50 * 50 + rng.integers(0, 50, len(i)), rng.integers(0, total // 10 + 1, len(i))
    v = np.where(i % 10 < 7, near, far)
    return noisy(u, v, u // 50 == v // 50, rng)


def grid(i: Numbers, total: int, rng: np.random.Generator) -> Pairs:
    """Pixels in tiles of 16 by 16, paired at distances 1 and 8 across and down."""
    side, u = math.isqrt(total // 4) + 1, i // 4
    v = u + np.array([1, 8, side, 8 * side])[i % 4]
    return noisy(u, v, (u // side // 16 == v // side // 16) & (u % side // 16 == v % side // 16), rng)


def hub(i: Numbers, total: int, rng: np.random.Generator) -> Pairs:
    return np.zeros_like(i), i + 1, np.ones_like(i)


def path(i: Numbers, total: int, rng: np.random.Generator) -> Pairs:
    return i, i + 1, np.ones_like(i)


def triangles(i: Numbers, total: int, rng: np.random.Generator) -> Pairs:
    """Components of three vertices, each with a conflict."""
    return i, i // 3 * 3 + (i + 1) % 3, np.where(i % 3 == 2, -1, 1) * rng.integers(1, 10, len(i))


def write(file: Path, shape: Shape, total: int) -> None:
    rng, schema = np.random.default_rng(0), pa.schema(dict.fromkeys(["u", "v", "weight"], pa.int64()))
    with pyarrow.csv.CSVWriter(file, schema) as writer:
        for first in range(0, total, PAIRS_PER_PIECE):
            numbers = np.arange(first, min(total, first + PAIRS_PER_PIECE))
            writer.write_table(pa.table(list(shape(numbers, total, rng)), schema=schema))
