"""Scored pairs: quality by default and after reviews, and how well an audit tells it; time against a greedy peer."""

import csv
import json
from pathlib import Path

import pyarrow.parquet

from . import markdown as md
from . import peers
from .bench import Bench, Case

TIMED = "historical_50k"
ROUNDS, QUESTIONS = 4, 50
HELD_OUT = ("cddb", "chicago", "geo", "psp", "sigmod2")
"""The data sets that played no part in the design of the strictness, the choice by labels, or the audit."""


def scores(bench: Bench, case: Case, *measure: str | Path) -> dict[str, float]:
    """What `evaluate` says of the latest clusters; by default against the truth."""
    measure = measure or ("--truth", case.path.with_name("truth.csv"))
    usage = bench.command("evaluate", case.path, bench.clusters, *case.options, *measure, "--summary", "-")
    return dict(json.loads(usage.output))


class Reviewer:
    """Answers from the truth."""

    def __init__(self, case: Case) -> None:
        with open(case.path.with_name("truth.csv"), newline="") as file:
            self.truth = {"/".join(record): cluster for *record, cluster in csv.reader(file)}
        self.is_link_job = "--one-per-source" in case.options
        self.matched: dict[str, set[str]] = {}

    def verdict(self, u: str, v: str, is_rule: bool) -> str:
        """The truth of a link job may break its rule on sources. Such a label is left open."""
        if self.truth[u] != self.truth[v]:
            return "0"
        joined = self.matched.get(u, {u}) | self.matched.get(v, {v})
        if is_rule and self.is_link_job and len({record.split("/")[0] for record in joined}) < len(joined):
            return ""
        self.matched |= dict.fromkeys(joined if is_rule else (), joined)
        return "1"

    def answer(self, bench: Bench, case: Case, name: str, *flags: str) -> Path:
        """The file of a review of the latest clusters, filled in."""
        review = bench.command("review", case.path, bench.clusters, *case.options, *flags).output
        rows = csv.DictReader(review.removeprefix("\ufeff").splitlines())
        path = bench.clusters.with_name(f"{name}.csv")
        with open(path, "w", newline="") as file:
            writer = csv.DictWriter(file, rows.fieldnames or [])
            writer.writeheader()
            for row in rows:
                u, v = (row[side].removeprefix("'") for side in ("id_l", "id_r"))
                writer.writerow(row | {"match": self.verdict(u, v, is_rule="--audit" not in flags)})
        return path


def reviewed(bench: Bench, case: Case, reviewer: Reviewer) -> float:
    """The F1 after some rounds of review, beginning with the latest clusters."""
    labelled = case
    for number in range(ROUNDS):
        labels = reviewer.answer(bench, labelled, f"labels-{number}", "--limit", str(QUESTIONS))
        labelled = Case(case.name, case.path, [*labelled.options, "--labels", str(labels)])
        bench.solve(labelled)
    return scores(bench, case)["pairwise_f1"]


def timings(bench: Bench, case: Case) -> list[md.Row]:
    table = pyarrow.parquet.read_table(case.path)
    left, right, weights = (table[name].to_numpy() for name in ("unique_id_l", "unique_id_r", "match_weight"))
    peer = peers.greedy(peers.SignedGraph.from_rows(left, right, weights), kernighan_lin=True)
    rows: list[md.Row] = [
        {
            case.name: "Greedy + KL, from a graph in memory",
            "Unscored pairs": 0,
            "Time": md.seconds(peer.seconds),
            "Cost": md.cost(peer.cost),
            "Components proved": md.NONE,
        }
    ]
    # The peer has no weight for unscored pairs, so only costs with none can be compared with its own.
    for variant in (Case(case.name, case.path, ["--unlisted", "0"]), case):
        for flags, limit in [(["--fast", "--no-bound"], None), (["--fast"], None), (["--exact"], bench.seconds)]:
            run = bench.solve(variant, *flags, seconds=limit)
            row = {
                case.name: f"`{' '.join(flags)}`, from Parquet to clusters",
                "Unscored pairs": "in context" if variant is case else 0,
                "Time": md.seconds(run.usage.wall),
                "Cost": md.cost(run.cost),
                "Components proved": f"{run.summary['proved_components']} of {run.summary['components']}",
            }
            rows.append(row)
    return rows


def linkage(bench: Bench) -> None:
    quality, speed = [], []
    for reference in bench.references("linkage"):
        name = reference["name"]
        case = Case(name, bench.data / "linkage" / name / "predictions.parquet", reference["flags"].split())
        bench.solve(Case(name, case.path, [*case.options, "--weighting", "plain"]))
        plain = scores(bench, case)
        run = bench.solve(case)
        found = scores(bench, case)
        reviewer = Reviewer(case)
        audit = scores(bench, case, "--audit", reviewer.answer(bench, case, "audit", "--audit"))
        row = {
            "Data": name + "".join(f", `{option}`" for option in case.options),
            "Held out": "yes" if name.startswith(HELD_OUT) else "",
            "Pairs": f"{run.summary['input']['pairs']:,}",
            "Pairwise F1": f"{found['pairwise_f1']:.3f}",
            "Precision": f"{found['pairwise_precision']:.3f}",
            "By an audit": f"{audit['pairwise_precision_low']:.3f} to {audit['pairwise_precision_high']:.3f}",
            f"After {ROUNDS} reviews of {QUESTIONS}": f"{reviewed(bench, case, reviewer):.3f}",
            "Plain weights": f"{plain['pairwise_f1']:.3f}",
            "Connected components": f"{found['components_pairwise_f1']:.3f}",
            "Gap": "proved" if run.proved else md.percent(run.gap),
            "Time": md.seconds(run.usage.wall),
        }
        quality.append(row)
        if name == TIMED:
            speed = timings(bench, case)
    md.table(quality)
    md.table(speed)
