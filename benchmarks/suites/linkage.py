"""Splink's predictions: quality against connected components, and time against greedy plus Kernighan-Lin."""

import json

import pyarrow.parquet

from . import markdown as md
from . import peers
from .bench import Bench, Case

TIMED = "historical_50k"


def scores(bench: Bench, case: Case) -> dict[str, float]:
    """What `evaluate` says of the latest clusters."""
    truth = case.path.with_name("truth.csv")
    usage = bench.command("evaluate", case.path, bench.clusters, *case.options, "--truth", truth, "--summary", "-")
    return dict(json.loads(usage.output))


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
                "Unscored pairs": f"{run.summary['input']['unlisted']:g}",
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
        run = bench.solve(case)
        found = scores(bench, case)
        row = {
            "Data": name + "".join(f", `{option}`" for option in case.options),
            "Pairs": f"{run.summary['input']['pairs']:,}",
            "Pairwise F1": f"{found['pairwise_f1']:.3f}",
            "Connected components": f"{found['components_pairwise_f1']:.3f}",
            "At their best threshold (reference)": reference["components_f1_best_threshold"],
            "Gap": "proved" if run.proved else md.percent(run.gap),
            "Time": md.seconds(run.usage.wall),
        }
        quality.append(row)
        if name == TIMED:
            speed = timings(bench, case)
    md.table(quality)
    md.table(speed)
