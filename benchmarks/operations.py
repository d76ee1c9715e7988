"""Times every command and Python function on tiny, typical and tenfold inputs of awkward shapes.

    pip install . networkx pandas polars pyarrow scikit-learn scipy
    python benchmarks/operations.py target/release/corrclust [--pairs 200000] [--only python] [--shape wide]

Each row has the milliseconds at the three sizes on its slowest shape, and the growth from typical to tenfold. A command
reads its input too, which is nearly all that `stats` does.
"""

import argparse
import gc
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import networkx
import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
import scipy.sparse
from numpy.typing import NDArray

import corrclust
from corrclust.sklearn import CorrelationClustering

SHAPES = ["heavy-tailed", "long-ids", "wide", "fuzzy"]
TINY = 100
FAST: dict[str, Any] = {"fast": True, "bound": False}
Operations = Iterator[tuple[str, Callable[[], object]]]


def pairs_of(shape: str, count: int) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """Noisy evidence in random order on clusters of eight, with five pairs a vertex."""
    rng, vertices = np.random.default_rng(count), count // 5
    u = rng.integers(0, vertices, count)
    far = (vertices * rng.random(count) ** (5 if shape == "heavy-tailed" else 1)).astype(np.int64)
    v = np.where(rng.random(count) < 0.7, np.minimum(u ^ rng.integers(1, 8, count), vertices - 1), far)
    weights = rng.normal(np.where(u // 8 == v // 8, 3, -3), 2)
    if shape == "wide":
        weights = np.sign(weights) * 10 ** rng.uniform(-6, 6, count)
    if shape == "fuzzy":
        weights = np.where(rng.random(count) < 0.97, 0, np.sign(weights))
    return np.column_stack([u, v]), weights


def table_of(shape: str, uv: NDArray[np.int64], weights: NDArray[np.float64]) -> Any:
    ids = pa.array(range(uv.max() + 1))
    if shape == "long-ids":
        ids = pa.array(
            f"https://example.org/registry/people/by-key/{v * 0x9E3779B97F4A7C15:032x}" for v in range(len(ids))
        )
    return pa.table({"id_l": ids.take(uv[:, 0]), "id_r": ids.take(uv[:, 1]), "weight": weights})


def commands(binary: Path, folder: Path, table: Any) -> Operations:
    """Later commands use what earlier ones wrote."""
    pyarrow.csv.write_csv(table, folder / "pairs.csv")
    pyarrow.parquet.write_table(table, folder / "pairs.parquet")
    count, rng, record = len(table), np.random.default_rng(0), table["id_l"][0]
    clauses = rng.integers(1, count // 40 + 2, (count // 10, 3)) * rng.choice([-1, 1], (count // 10, 3))
    np.savetxt(folder / "f.cnf", clauses, "%d %d %d 0", header=f"p cnf {count // 40 + 1} {len(clauses)}", comments="")
    fast = "--fast --no-bound --quiet"
    for name, line in {
        "solve": f"solve pairs.csv {fast} -o clusters.csv",
        "solve, Parquet": f"solve pairs.parquet {fast} -o clusters.parquet",
        "solve --start": f"solve pairs.csv {fast} --start clusters.csv -o again.csv",
        "solve --report": f"solve pairs.csv {fast} -o again.csv --report report.html",
        "solve --certificate": "solve pairs.csv --fast --quiet -o again.csv --certificate proof",
        "verify": "verify pairs.csv clusters.csv",
        "verify --certificate": "verify pairs.csv again.csv --certificate proof",
        "explain": "explain pairs.csv clusters.csv",
        "explain RECORD": f"explain pairs.csv clusters.csv {record}",
        "explain RECORD RECORD": f"explain pairs.csv clusters.csv {record} {table['id_r'][0]}",
        "evaluate": "evaluate pairs.csv clusters.csv --truth again.csv",
        "sweep, 3 thresholds": "sweep pairs.csv --thresholds=-1,0,1 --fast --no-bound --truth clusters.csv",
        "stats": "stats pairs.csv",
        "generate": f"generate --vertices {count // 5} --cluster-size 11 --noise {count // 50} --quiet -o planted.gr",
        "kernelize": f"kernelize planted.gr --kernel closure --budget {count // 50} --quiet -o kernel.gr --trace trace",
        "solve, kernel": f"solve kernel.gr {fast} -o kernel.csv",
        "lift": "lift trace kernel.csv -o lifted.csv",
        "reduce sat": "reduce sat f.cnf --quiet -o tree.gr",
    }.items():
        yield name, partial(subprocess.run, [binary, *line.split()], cwd=folder, check=True, capture_output=True)


def functions(folder: Path, uv: NDArray[np.int64], weights: NDArray[np.float64], table: Any) -> Operations:
    rows = list(zip(*(column.to_pylist() for column in table.columns), strict=True))
    graph, matrix = networkx.Graph(), scipy.sparse.csr_array((weights, tuple(uv.T)), shape=(uv.max() + 1,) * 2)
    graph.add_weighted_edges_from(rows)
    forms = {"Arrow": table, "pandas": table.to_pandas(), "NumPy": (uv, weights), "SciPy": matrix}
    for form, pairs in (forms | {"list": rows, "NetworkX": graph}).items():
        yield f"read, {form}", partial(corrclust.read, pairs)
    problem = corrclust.read(table)
    result, proved = problem.solve(**FAST), problem.solve(fast=True, certificate=True)
    labels, (first, second, _) = result.to_dict(), rows[0]
    planted = corrclust.generate(vertices=len(rows) // 5, cluster_size=11, noise=len(rows) // 50).problem
    kernel = corrclust.kernelize(planted, kernel="closure", budget=len(rows) // 50)
    assert kernel.problem is not None
    solved = kernel.problem.solve(**FAST)
    yield from {
        "solve": lambda: problem.solve(**FAST),
        "solve, start": lambda: problem.solve(start=result, **FAST),
        "stats": problem.stats,
        "pairs": lambda: problem.pairs.to_pandas(),
        "write_gr": lambda: problem.write_gr(folder / "pairs.gr"),
        "clustering, dict": lambda: problem.clustering(labels),
        "clustering, labels": lambda: problem.clustering(result.labels),
        "table": lambda: result.table.to_pandas(),
        "clusters": lambda: result.clusters,
        "to_dict": result.to_dict,
        "repr": result._repr_html_,
        "write": lambda: result.write(folder / "clusters.parquet"),
        "overruled": lambda: result.overruled,
        "explain": result.explain,
        "explain(record)": lambda: result.explain(first),
        "explain(record, record)": lambda: result.explain(first, second),
        "evaluate": lambda: result.evaluate(labels),
        "report": result.report,
        "verify": lambda: proved.verify(proved.certificate),
        "sweep, 3 thresholds": lambda: corrclust.sweep(table, [-1, 0, 1], truth=labels, **FAST),
        "kernelize": lambda: corrclust.kernelize(planted, kernel="closure", budget=len(rows) // 50),
        "lift": lambda: kernel.lift(solved),
        "scikit-learn": lambda: CorrelationClustering(threshold=0, fast=True).fit(matrix),
    }.items()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=lambda path: Path(path).resolve())
    parser.add_argument("--pairs", type=int, default=200_000, help="the typical size")
    parser.add_argument("--only", choices=["command", "python"])
    parser.add_argument("--shape", choices=SHAPES, action="append")
    options = parser.parse_args()
    seconds: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for shape in options.shape or SHAPES:
        for count in (TINY, options.pairs, 10 * options.pairs):
            uv, weights = pairs_of(shape, count)
            table = table_of(shape, uv, weights)
            with tempfile.TemporaryDirectory() as name:
                interfaces = {
                    "command": commands(options.binary, Path(name), table),
                    "python": functions(Path(name), uv, weights, table),
                }
                for interface in [options.only] if options.only else interfaces:
                    for operation, run in interfaces[interface]:
                        gc.freeze()  # Or the collector would walk the inputs that this script holds.
                        began = time.perf_counter()
                        run()
                        seconds[f"{interface}: {operation}"][shape].append(time.perf_counter() - began)
                        gc.unfreeze()
    print(f"| Operation | Slowest shape | {TINY} pairs | {options.pairs:,} | {10 * options.pairs:,} | Growth |")
    print("|---|---|--:|--:|--:|--:|")
    for operation, shapes in seconds.items():
        shape, times = max(shapes.items(), key=lambda item: item[1][-1])
        cells = " | ".join(f"{1000 * time:,.1f}" for time in times)
        print(f"| {operation} | {shape} | {cells} | {times[2] / times[1]:.0f}x |")


if __name__ == "__main__":
    main()
