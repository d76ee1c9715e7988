"""How time and memory grow with the input and fall with threads, and how awkward shapes behave."""

import os
from dataclasses import replace

from . import markdown as md
from . import shapes
from .bench import Bench, Case, Run

LEAST_PAIRS = 1_000_000
AWKWARD = [(shapes.hub, 1_000_000), (shapes.path, 10_000_000), (shapes.triangles, 3_000_000)]
"""Each with its number of pairs, unless `--pairs` is less."""
THREADS = 2
ROUNDS = 3
NO_BOUND = ("--fast", "--no-bound")
BOUNDED_PAIRS = 10_000_000


def generated(bench: Bench, shape: shapes.Shape, pairs: int, unlisted: int) -> Case:
    case = Case(shape.__name__, bench.scratch / "pairs.csv", ["--unlisted", str(unlisted)])
    shapes.write(case.path, shape, pairs)
    os.sync()  # Or writing the file back would slow the first run.
    return case


def measure(bench: Bench, case: Case, flags: tuple[str, ...] = NO_BOUND, threads: int = THREADS) -> Run:
    return bench.solve(case, *flags, threads=threads)


def described(run: Run, rows: int) -> md.Row:
    return {
        "Graph": run.case.name,
        "Pairs": f"{rows:,}",
        "Cost": md.cost(run.cost),
        "Time": md.seconds(run.usage.wall),
        "Of which reading": md.seconds(run.summary["read_seconds"]),
        "Bytes a pair": f"{run.usage.peak_bytes / rows:.0f}",
    }


def side_by_side(bench: Bench, case: Case, flags: tuple[str, ...] = NO_BOUND) -> list[Run]:
    """The median run on two threads, on one, and by the baseline if there is one. They take turns."""
    entrants = [(bench, THREADS), (bench, 1)]
    if bench.baseline:
        entrants.append((replace(bench, binary=bench.baseline), THREADS))
    rounds = [[measure(entrant, case, flags, threads) for entrant, threads in entrants] for _ in range(ROUNDS)]
    return [sorted(runs, key=lambda run: run.usage.wall)[ROUNDS // 2] for runs in zip(*rounds, strict=True)]


def compared(run: Run, alone: Run, old: Run | None = None) -> md.Row:
    """A run beside the others of `side_by_side`, and what its statistics promise on more cores."""
    statistics = run.summary["statistics"]
    row = {
        "One thread": md.seconds(alone.usage.wall),
        "Serial": f"{statistics['total']['serial_seconds'] / statistics['total']['seconds']:.1%}",
        "On 16, 64 cores": ", ".join(f"{speedup:.0f}x" for speedup in statistics["estimated_speedup"].values()),
    }
    if old:
        row["Baseline"] = md.seconds(old.usage.wall)
        row["Times the baseline"] = f"{old.usage.wall / run.usage.wall:.1f}, cost {md.excess(run.cost, old.cost)}"
    return row


def scaling(bench: Bench) -> None:
    sizes = [bench.pairs]
    while sizes[0] >= 10 * LEAST_PAIRS:
        sizes.insert(0, sizes[0] // 10)
    rows = []
    for shape in (shapes.planted, shapes.grid):
        earlier = None
        for pairs in sizes if bench.wants(shape.__name__) else []:
            run, *others = side_by_side(bench, generated(bench, shape, pairs, unlisted=0))
            growth = f"{run.usage.wall / earlier:.1f}x" if earlier else md.NONE
            rows.append({**described(run, pairs), "Growth": growth, **compared(run, *others)})
            earlier = run.usage.wall
    md.table(rows)
    awkward = [(shape, min(pairs, bench.pairs)) for shape, pairs in AWKWARD if bench.wants(shape.__name__)]
    md.table(described(measure(bench, generated(bench, shape, pairs, unlisted=-1)), pairs) for shape, pairs in awkward)
    print(
        f"Times and peak memory are those of the whole process on {THREADS} threads, from CSV to CSV.\n"
        "Unlisted pairs weigh 0 in planted and grid, and -1 in hub, path and triangles.\n"
    )


def bounded(bench: Bench) -> None:
    rows, pairs, flags = [], min(bench.pairs, BOUNDED_PAIRS), ("--fast",)
    for shape in (shapes.planted, shapes.grid):
        if bench.wants(shape.__name__):
            run, *others = side_by_side(bench, generated(bench, shape, pairs, unlisted=0), flags)
            gap = f"{run.summary['gap']:.1%}"
            rows.append({**described(run, pairs), "Proven gap": gap, **compared(run, *others)})
    md.table(rows)
