"""What a second thread gains, in branching and within one large component."""

from itertools import chain

from . import markdown as md
from .bench import Bench, Run

LEAST_SHARE = 1 / 30
"""Proofs that take less than this share of the time limit are too short to compare."""


def compared(effort: str, one: Run, two: Run) -> md.Row:
    first, second = one.summary["solve_seconds"], two.summary["solve_seconds"]
    finished = two.proved or not one.proved
    return {
        "Instance": one.case.name,
        "Effort": effort,
        "One thread": md.seconds(first),
        "Two threads": md.seconds(second),
        "Speed-up": f"{first / second:.2f}x" if finished else "no proof",
    }


def threads(bench: Bench) -> None:
    rows = []
    for case in chain(
        bench.cases("pace-exact", lambda row: row["kapoce_proved"] == "no"),
        bench.cases("cplib", lambda row: row["class"] == "non-trivial"),
    ):
        one = bench.solve(case, "--exact", seconds=bench.seconds)
        if one.proved and (bench.all_rows or one.usage.wall >= LEAST_SHARE * bench.seconds):
            rows.append(compared("`--exact`", one, bench.solve(case, "--exact", seconds=bench.seconds, threads=2)))
    for case in bench.cases("sparse"):
        one, clusters = bench.solve(case), bench.clusters.read_bytes()
        two = bench.solve(case, threads=2)
        if (two.bound, bench.clusters.read_bytes()) != (one.bound, clusters):
            raise SystemExit(f"{case.name}: the default effort gives another answer on two threads")
        rows.append(compared("default", one, two))
    md.table(rows)
    print("Times leave out reading and writing. At the default effort both runs gave the same clusters and bound.\n")
