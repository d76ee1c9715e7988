"""What limits on size and number cost: the same generated graph with each limit and without."""

import numpy as np

from . import markdown as md
from . import shapes
from .bench import Bench, Case

PAIRS = 1_000_000
LIMITS = ["--max-size 20", "--min-size 100", "--max-clusters 2", "--max-clusters 50"]
SIGNED_EDGES = 20_000


def camps(i: shapes.Numbers, total: int, rng: np.random.Generator) -> shapes.Pairs:
    """A signed network with hubs and two camps, of which the second is a fifth. One sign in twenty is wrong."""
    u, v = i // 5 + 1, (rng.random(len(i)) ** 2 * (i // 5 + 1)).astype(np.int64)
    agrees = ((u % 5 == 0) == (v % 5 == 0)) != (rng.random(len(i)) < 0.05)
    return u, v, np.where(agrees, 1, -1)


def limits(bench: Bench) -> None:
    path, rows = bench.scratch / "pairs.csv", list[md.Row]()
    for shape, pairs, effort, limited in [
        (camps, SIGNED_EDGES, "--exact", ["--max-clusters 2"]),
        (shapes.planted, PAIRS, "--fast --no-bound", LIMITS),
        (shapes.grid, PAIRS, "--fast --no-bound", LIMITS),
    ]:
        shapes.write(path, shape, pairs)
        seconds = bench.seconds if effort == "--exact" else None
        for limit in ["", *limited]:
            case = Case(shape.__name__, path, ["--unlisted", "0", "--repeats", "sum", *limit.split()])
            run = bench.solve(case, *effort.split(), seconds=seconds)
            rows.append(
                {
                    "Graph": f"{case.name}, {pairs:,} pairs",
                    "Run": f"`{effort} {limit}".strip() + "`",
                    "Cost": md.cost(run.cost) + ", proved" * run.proved,
                    "Processor time": md.seconds(run.usage.cpu),
                }
            )
    md.table(rows)
