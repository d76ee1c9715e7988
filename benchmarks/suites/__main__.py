"""Runs benchmark suites and prints their Markdown tables. Progress goes to standard error.

    python -m benchmarks.suites DATA target/release/corrclust                 every suite; this takes hours
    python -m benchmarks.suites DATA target/release/corrclust exact cplib
    python -m benchmarks.suites DATA target/release/corrclust exact --only 'exact01*' --seconds 1 --all-rows

DATA holds the folders pace-exact, pace-heuristic, cplib, sparse, modularity and linkage, each with its reference.csv,
the folders networks, sizes and lifted, and more/opengm-sub50.tar.xz. Runs use one thread unless a table says otherwise.
Every clustering is costed again by `verify`, and a wrong cost or a bound above a known cost ends the benchmark.

It needs GNU time, and `pip install numpy pyarrow scipy bioimage-cpp chszlablib igraph networkit matplotlib`.
"""

import argparse
import importlib
import tempfile
from pathlib import Path
from typing import NamedTuple

from .bench import Bench


class Suite(NamedTuple):
    module: str
    """Imported on demand, so that only the suites that need other packages ask for them."""
    seconds: float
    title: str


SUITES = {
    "exact": Suite("proofs", 3, "PACE 2021 exact track"),
    "cplib": Suite("proofs", 10, "CP-Lib instances that its authors prove within an hour"),
    "opengm": Suite("proofs", 10, "OpenGM subgraphs"),
    "certificates": Suite("proofs", 10, "Checking certificates"),
    "unsolved": Suite("proofs", 300, "Open CP-Lib instances of at most 130 vertices"),
    "heuristic": Suite("heuristics", 1, "PACE 2021 heuristic track: costs"),
    "gaps": Suite("heuristics", 10, "PACE 2021 heuristic track: proven gaps"),
    "dense": Suite("heuristics", 10, "CP-Lib's challenging instances"),
    "tight": Suite("heuristics", 10, "CP-Lib's challenging instances: proven gaps"),
    "networks": Suite("networks", 10, "Modularity and its bound"),
    "communities": Suite("networks", 10, "Large networks against NetworKit and Leiden"),
    "sparse": Suite("sparse", 10, "Sparse signed graphs against other heuristics"),
    "linkage": Suite("linkage", 60, "Record linkage"),
    "limits": Suite("limits", 30, "Limits on size and number"),
    "techniques": Suite("techniques", 0, "Each technique switched off; --only takes the names of switches"),
    "tuning": Suite("techniques", 0, "Each tuning value halved and doubled; --only takes their names"),
    "threads": Suite("threads", 60, "Two threads against one"),
    "scaling": Suite("scaling", 600, "Growth of `--fast --no-bound`"),
    "bounded": Suite("scaling", 600, "`--fast` with its bound, on one giant component"),
}


def main() -> None:
    listing = "".join(f"\n  {name:13}{suite.seconds:4g} s  {suite.title}" for name, suite in SUITES.items())
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.suites",
        description=__doc__,
        epilog=f"suites, with their time limit for one run:{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("binary", type=Path)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help="default: all")
    parser.add_argument("--only", action="append", metavar="GLOB", help="run the cases that match; may be repeated")
    parser.add_argument("--seconds", type=float, help="another time limit than the suite's")
    parser.add_argument("--all-rows", action="store_true", help="list every case, not only the notable ones")
    parser.add_argument("--pairs", type=float, default=1e7, help="the largest generated graph (default: 1e7)")
    parser.add_argument("--baseline", type=Path, help="another build of the command, for `scaling` to compare with")
    parser.add_argument("--plot", type=Path, metavar="SVG", help="where `sparse` draws cost against time")
    args = parser.parse_intermixed_args()
    if unknown := [name for name in args.suites if name not in SUITES]:
        parser.error(f"there is no suite {unknown[0]}; choose from {', '.join(SUITES)}")

    for name in args.suites or SUITES:
        suite = SUITES[name]
        print(f"## {suite.title}\n", flush=True)
        with tempfile.TemporaryDirectory() as scratch:
            bench = Bench(
                data=args.data,
                binary=args.binary.resolve(),
                scratch=Path(scratch),
                seconds=suite.seconds if args.seconds is None else args.seconds,
                only=args.only or ["*"],
                all_rows=args.all_rows,
                pairs=int(args.pairs),
                plot=args.plot,
                baseline=args.baseline and args.baseline.resolve(),
            )
            getattr(importlib.import_module(f".{suite.module}", __package__), name)(bench)


if __name__ == "__main__":
    main()
