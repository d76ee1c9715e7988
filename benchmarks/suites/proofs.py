"""The suites that ask for proofs of optimality."""

import csv
import io
import math
import statistics
import tarfile
from collections.abc import Callable

from . import markdown as md
from .bench import TOLERANCE, Bench, Case, Run

SLOWEST_SHOWN = 10
KAPOCE_LEAST_SECONDS = 1
"""Below this, KaPoCE's times say more about its start-up than about its method."""
OPEN_VERTICES = 130


def report(bench: Bench, runs: list[Run], totals: md.Row, columns: Callable[[Run], md.Row]) -> None:
    """Prints the totals, then the cases that are not proved and the slowest that are."""
    if not runs:
        return
    times = [run.usage.wall for run in runs]
    overall = {
        "Time limit": md.seconds(bench.seconds),
        "Proved": md.count(run.proved for run in runs),
        "Median time": md.seconds(statistics.median(times)),
        "Total time": md.seconds(sum(times)),
        "Peak memory": md.size(max(run.usage.peak_bytes for run in runs)),
    }
    md.table([{**overall, **totals}])
    runs = sorted(runs, key=lambda run: (run.proved, -run.usage.wall))
    shown = runs if bench.all_rows else runs[: sum(not run.proved for run in runs) + SLOWEST_SHOWN]
    md.table({**outcome(run), "Memory": md.size(run.usage.peak_bytes), **columns(run)} for run in shown)


def outcome(run: Run) -> md.Row:
    return {
        "Instance": run.case.name,
        "Vertices": run.summary["input"]["vertices"],
        "Cost": md.cost(run.cost),
        "Bound": "proved" if run.proved else md.cost(run.bound),
        "Time": md.seconds(run.usage.wall),
    }


def exact(bench: Bench) -> None:
    def kapoce(run: Run) -> md.Row:
        proved, took = run.case.reference["kapoce_proved"] == "yes", float(run.case.reference["kapoce_seconds"])
        return {"KaPoCE": f"{took:g} s" if proved else f"no proof in {took:g} s"}

    runs = [bench.solve(case, "--exact", seconds=bench.seconds) for case in bench.cases("pace-exact")]
    timed = [(float(run.case.reference["kapoce_seconds"]), run) for run in runs]
    slow = [(took, run) for took, run in timed if took >= KAPOCE_LEAST_SECONDS]
    # A case that we do not prove counts as no gain, so that a short time limit cannot flatter the ratio.
    ratios = [took / run.usage.cpu if run.proved else min(1, took / run.usage.cpu) for took, run in slow]
    totals = {
        "KaPoCE proves": md.count(run.case.reference["kapoce_proved"] == "yes" for run in runs),
        "Speed-up": f"{statistics.geometric_mean(ratios):.1f}x" if ratios else md.NONE,
    }
    report(bench, runs, totals, kapoce)
    print(
        f"The speed-up is the geometric mean of KaPoCE's reference processor time over ours, on the {len(ratios)}\n"
        f"instances where it needs {KAPOCE_LEAST_SECONDS} s or more. Where it found no proof, its time limit counts;\n"
        "where we found none, the ratio counts as at most 1.\n"
    )


def cplib(bench: Bench) -> None:
    cases = bench.cases("cplib", lambda row: row["class"] != "challenging")
    runs = [bench.solve(case, "--exact", seconds=bench.seconds) for case in cases]
    totals = {"Optimum found": md.count(run.cost == run.case.best_known for run in runs)}
    report(bench, runs, totals, lambda run: {"Class": run.case.reference["class"]})


def opengm(bench: Bench) -> None:
    with tarfile.open(bench.data / "more" / "opengm-sub50.tar.xz") as archive:
        members = ((member.name.rpartition("/")[2], archive.extractfile(member)) for member in archive)
        files = {name: file.read().decode() for name, file in members if file}
    runs, path = [], bench.scratch / "graph.txt"
    for row in csv.DictReader(io.StringIO(files["optima.csv"])):
        if bench.wants(row["file"]):
            text = files[row["file"]]
            path.write_text(text)
            # The published optimum is the weight that is cut, which is the cost plus all negative weights.
            negative = sum(min(0.0, float(weight)) for weight in text.split()[3::3])
            reference = {"best_known": str(max(0.0, round(float(row["cplex_optimum"]) - negative, 9)))}
            case = Case(row["file"].removesuffix(".txt"), path, reference=reference)
            runs.append(bench.solve(case, "--exact", seconds=bench.seconds))
    reproduced = md.count(math.isclose(run.cost, run.case.best_known, rel_tol=TOLERANCE) for run in runs)
    report(bench, runs, {"Optimum reproduced": reproduced}, lambda run: {"Optimum": md.cost(run.case.best_known)})


def certificates(bench: Bench) -> None:
    rows = []
    for folder, flags, limit in [
        ("pace-exact", ["--exact"], bench.seconds),
        ("cplib", ["--exact"], bench.seconds),
        ("sparse", ["--fast"], None),
    ]:
        results = []
        for case in bench.cases(folder, lambda row: row.get("class") != "challenging"):
            run, check = bench.certify(case, *flags, seconds=limit)
            results.append((run.proved, run.usage.cpu, check.cpu, bench.certificate.stat().st_size))
        if results:
            proved, solving, checking, sizes = zip(*results, strict=True)
            row = {
                "Instances": f"{folder}, `{flags[0]}`" + (f", {limit:g} s" if limit else ""),
                "Proved": md.count(proved),
                "Solving": md.seconds(sum(solving)),
                "Checking": md.seconds(sum(checking)),
                "Checked faster than solved": md.count(a < b for a, b in zip(checking, solving, strict=True)),
                "Largest certificate": md.size(max(sizes)),
            }
            rows.append(row)
    md.table(rows)
    print("Times are totals of processor time, reading included.\n")


def unsolved(bench: Bench) -> None:
    rows = []
    for case in bench.cases("cplib", lambda row: row["known_optimal"] == "no" and int(row["n"]) <= OPEN_VERTICES):
        run, check = bench.certify(case, "--exact", seconds=bench.seconds)
        news = ["proved"] * run.proved + ["improved"] * (run.cost < case.best_known)
        row = {
            **outcome(run),
            "Best known": md.cost(case.best_known),
            "Gap": md.percent(run.gap),
            "Certificate": md.size(bench.certificate.stat().st_size),
            "Checked in": md.seconds(check.wall),
            "New": ", ".join(news) or md.NONE,
        }
        rows.append(row)
    md.table(rows)
