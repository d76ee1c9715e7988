"""How time and memory grow with the input, and how awkward shapes behave."""

from . import markdown as md
from . import shapes
from .bench import Bench, Case, Run

LEAST_PAIRS = 100_000
AWKWARD = [(shapes.hub, 1_000_000), (shapes.path, 10_000_000), (shapes.triangles, 3_000_000)]
"""Each with its number of pairs, unless `--pairs` is less."""


def measure(bench: Bench, shape: shapes.Shape, pairs: int, unlisted: int) -> Run:
    case = Case(shape.__name__, bench.scratch / "pairs.csv", ["--unlisted", str(unlisted)])
    shapes.write(case.path, shape, pairs)
    return bench.solve(case, "--fast", "--no-bound", seconds=bench.seconds)


def described(run: Run, rows: int) -> md.Row:
    return {
        "Graph": run.case.name,
        "Vertices": f"{run.summary['input']['vertices']:,}",
        "Pairs": f"{rows:,}",
        "Cost": md.cost(run.cost),
        "Time": md.seconds(run.usage.wall),
        "Of which reading": md.seconds(run.summary["read_seconds"]),
        "Bytes a pair": f"{run.usage.peak_bytes / rows:.0f}",
    }


def scaling(bench: Bench) -> None:
    sizes = [bench.pairs]
    while sizes[0] >= 10 * LEAST_PAIRS:
        sizes.insert(0, sizes[0] // 10)
    rows = []
    for shape in (shapes.planted, shapes.grid):
        earlier = None
        for pairs in sizes if bench.wants(shape.__name__) else []:
            run = measure(bench, shape, pairs, unlisted=0)
            growth = f"{run.usage.wall / earlier:.1f}x" if earlier else md.NONE
            rows.append({**described(run, pairs), "Growth in time": growth})
            earlier = run.usage.wall
    md.table(rows)
    awkward = [(shape, min(pairs, bench.pairs)) for shape, pairs in AWKWARD if bench.wants(shape.__name__)]
    md.table(described(measure(bench, shape, pairs, unlisted=-1), pairs) for shape, pairs in awkward)
    print(
        "Times and peak memory are those of the whole process, from CSV to CSV. Pairs count the rows of the file.\n"
        "Unlisted pairs weigh 0 in planted and grid, and -1 in hub, path and triangles.\n"
    )
