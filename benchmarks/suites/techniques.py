"""What each technique and tuning value is worth: the same runs with it switched off, halved or doubled.

No run has a time limit, so all repeat exactly. The same runs with other seeds show what is mere chance.
"""

import lzma
import re
import statistics
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from . import shapes
from .bench import FOLDER_OPTIONS, Bench, Case, Run
from .limits import camps
from .markdown import NONE, Row, table

TUNING_TABLE = Path(__file__).parents[2] / "crates/corrclust/src/work/tuning/table.rs"
LEAST_SECONDS = 0.02
"""Shorter times are mostly the start of the process."""
SHORT = "--tune base_ticks=1e8 --tune base_bound_ticks=3e8"
"""A fifth of the default effort."""


def tree(i: shapes.Numbers, total: int, rng: np.random.Generator) -> shapes.Pairs:
    return (rng.random(len(i)) * (i + 1)).astype(np.int64), i + 1, rng.integers(1, 100, len(i))


def hubs(i: shapes.Numbers, total: int, rng: np.random.Generator) -> shapes.Pairs:
    """Edges of weight 1 with heavy-tailed degrees, three for each vertex."""
    return (rng.random(len(i)) ** 3 * (i // 3 + 1)).astype(np.int64), i // 3 + 1, np.ones_like(i)


SHAPES = {
    shape.__name__: shape for shape in [shapes.planted, shapes.grid, shapes.hub, shapes.triangles, camps, tree, hubs]
}


class Trial(NamedTuple):
    """Some switches or a section of the tuning table, and the runs that they can change."""

    names: str
    flags: str
    cases: str
    """Parted by commas. Each is a file in the data or a shape with its number of pairs, and then its options."""


REDUCIBLE = """pace-exact/exact173.gr, pace-exact/exact183.gr, pace-heuristic/heur167.gr, pace-heuristic/heur171.gr,
    sparse/CREMI-C-test.txt, sparse/soc-sign-bitcoinalpha.csv, modularity/power.edges, linkage/psp-splink,
    linkage/affil-forest, linkage/amzgoog-logreg --one-per-source, linkage/abt_buy_link --one-per-source,
    hub/100000 --unlisted -1, tree/100000 --unlisted -1, triangles/300000 --unlisted 0"""
LIFTED = "lifted/isbi-regions.txt --lifted lifted/isbi-long-range.txt"
SEARCHED = f"""pace-heuristic/heur093.gr, pace-heuristic/heur135.gr, pace-heuristic/heur171.gr, cplib/rand300-100.txt,
    cplib/p500-5-1.txt, sparse/SNEMI3D-test.txt, sparse/wikielections.txt, modularity/email.edges,
    modularity/power.edges, linkage/affil-tfidf --threshold 0.5, hubs/20000 --unlisted -0.05,
    planted/40000 --unlisted 0, modularity/power.edges --max-size 40, modularity/email.edges --min-size 150,
    modularity/power.edges --max-clusters 8, {LIFTED}"""
LARGE = """sparse/made-ihc-512.txt, planted/1000000 --unlisted -0.1, planted/1000000 --unlisted 0 --max-size 20,
    modularity/astro-ph.edges, networks/facebook-news.edges"""
SPARSE = """pace-heuristic/heur135.gr, pace-heuristic/heur171.gr, pace-heuristic/heur175.gr, sparse/CREMI-C-test.txt,
    sparse/wikielections.txt, modularity/email.edges, modularity/power.edges, tree/100000 --unlisted -1,
    hubs/20000 --unlisted -1, hubs/20000 --unlisted -0.05, grid/100000 --unlisted 0"""
CUT = """pace-exact/exact191.gr, pace-heuristic/heur167.gr, cplib/corr40-1.txt, cplib/neg-c-20.txt,
    cplib/rand100-100.txt, sparse/CREMI-C-test.txt, modularity/jazz.edges, modularity/email.edges,
    modularity/celegans_metabolic.edges, linkage/affil-forest, hubs/3000 --unlisted -0.05, sparse/wikielections.txt,
    planted/40000 --unlisted 0, sparse/FIB25-test.txt"""
LIMITED = """sizes/war-c.txt --max-clusters 3, sizes/corr40-1.txt --max-clusters 3,
    sizes/bitcoinalpha.txt --max-clusters 2, sizes/workers.txt --max-size 8, sizes/sul_91.txt --max-size 3,
    sizes/cetacea.txt --max-size 6, modularity/dolphins.edges --max-size 5, sizes/workers.txt --min-size 5,
    modularity/dolphins.edges --min-size 15"""

TRIALS = [
    Trial("components enumeration dominant_pairs cuts twins spare_twins kernel_rules assignment", SHORT, REDUCIBLE),
    Trial(
        "greedy annealing population part_annealing swaps restarts ensemble firm_cores recombination bridges guidance",
        "--no-bound",
        SEARCHED,
    ),
    Trial("leiden draft", "--fast --no-bound", LARGE),
    Trial("regions", "--no-bound", "planted/1000000 --unlisted -0.1, grid/1000000 --unlisted -0.1"),
    Trial("forest weighted_stars plain_stars packed_cycles", "--fast", SPARSE),
    Trial("stars light_triangles two_partitions cycles semidefinite fixing", "", CUT),
    Trial("capacities trees cardinalities demands cliques odd_cycles", "", LIMITED),
]

QUICK_PROOFS = "pace-exact/exact183.gr, cplib/corr40-1.txt, sparse/soc-sign-bitcoinalpha.csv, linkage/affil-forest"
SWEEPS = [
    Trial("Dividing a problem", SHORT, "linkage/psp-splink, linkage/amzgoog-logreg --one-per-source"),
    Trial("Presolve", SHORT, "pace-exact/exact183.gr, sparse/soc-sign-bitcoinalpha.csv, linkage/psp-splink"),
    Trial("Lifted pairs", "--fast", LIFTED),
    Trial(
        "Sharing effort and memory", SHORT, "pace-exact/exact183.gr, modularity/power.edges, modularity/astro-ph.edges"
    ),
    Trial(
        "The search",
        f"--no-bound {SHORT}",
        "cplib/rand200-100.txt, modularity/power.edges --max-size 40, modularity/astro-ph.edges, "
        "hubs/20000 --unlisted -1",
    ),
    Trial(
        "The quick bounds",
        "--fast",
        "pace-heuristic/heur171.gr, modularity/power.edges, modularity/email.edges, sparse/wikielections.txt",
    ),
    Trial("The linear relaxation", SHORT, QUICK_PROOFS),
    Trial("Separation", SHORT, QUICK_PROOFS),
    Trial("The semidefinite term", "--tune base_bound_ticks=4e8", "cplib/rand100-100.txt, modularity/email.edges"),
    Trial(
        "Choosing the means, and the tree",
        SHORT,
        "cplib/corr40-1.txt, cplib/corr60-1.txt, sizes/workers.txt --min-size 5",
    ),
]

COUNTERS = {
    "enumeration": "removed_by_enumeration",
    "dominant_pairs": "removed_by_dominant_pairs",
    "cuts": "removed_by_cuts",
    "twins": "removed_as_twins",
    "spare_twins": "removed_as_spare_twins",
    "kernel_rules": "removed_by_kernel_rules",
    "assignment": "removed_by_assignment",
    "forest": "forests",
    "semidefinite": "semidefinite_rows",
    "light_triangles": "semidefinite_rows",
    "fixing": "fixings",
} | {name: name for name in ["weighted_stars", "two_partitions"]}
"""A switch is not tried on a run in which its counter stays at 0."""


def load(bench: Bench, line: str) -> Case:
    name, *options = line.split()
    folder, _, file = name.partition("/")
    path = bench.scratch / name.replace("/", "-")
    if folder in SHAPES:
        path, options = path.with_suffix(".csv"), ["--repeats", "sum", *options]
        if not path.exists():
            shapes.write(path, SHAPES[folder], int(file))
    elif folder == "linkage":
        path = bench.data / name / "predictions.parquet"
    elif not path.exists():
        path.write_bytes(lzma.decompress((bench.data / f"{name}.xz").read_bytes()))
    options = [str(load(bench, word).path) if "/" in word else word for word in options]
    objective = ["--objective", "modularity"] if path.suffix == ".edges" else []
    return Case(line, path, [*FOLDER_OPTIONS.get(folder, []), *objective, *options])


def outcome(run: Run) -> Any:
    return run.cost, run.bound, run.summary["statistics"]["counts"], run.summary["statistics"]["gains"]


def compared(name: str, runs: list[tuple[Run, Run]]) -> Row:
    """How some runs differ from the usual ones, leaving out those that went exactly as those did."""
    runs = [(usual, other) for usual, other in runs if outcome(usual) != outcome(other)]
    open_runs = [(usual, other) for usual, other in runs if not (usual.proved and other.proved)]
    costs = [100 * (other.cost / usual.cost - 1) for usual, other in open_runs]
    gaps = [100 * (other.gap - usual.gap) for usual, other in open_runs if usual.bound]
    proofs = [other.proved for usual, other in runs if usual.proved]
    slower = [max(other.usage.cpu, LEAST_SECONDS) / max(usual.usage.cpu, LEAST_SECONDS) for usual, other in runs]
    return {
        "Change": name,
        "Acts on": len(runs),
        "Cost": f"{statistics.mean(costs):+.3f}%, {max(costs):+.3f}%" if costs else NONE,
        "Gap in points": f"{statistics.mean(gaps):+.2f}, {max(gaps):+.2f}" if gaps else NONE,
        "Proofs lost": f"{proofs.count(False)} of {len(proofs)}" if proofs else NONE,
        "Time": f"{statistics.geometric_mean(slower):.2f}x, {max(slower):.1f}x" if slower else NONE,
    }


def tried(bench: Bench, trial: Trial, settings: list[str]) -> Iterator[Row]:
    """A row for each setting that is wanted, and one for another seed."""
    settings = [setting for setting in settings if bench.wants(setting.partition("=")[0])]
    flags = trial.flags.split()
    usual = [bench.solve(load(bench, line.strip()), *flags) for line in trial.cases.split(",") if settings]
    for setting in settings:
        counter = COUNTERS.get(setting.partition("=")[0])
        runs = [run for run in usual if not counter or run.summary["statistics"]["counts"][counter]]
        yield compared(f"`{setting}`", [(run, bench.solve(run.case, *flags, "--tune", setting)) for run in runs])
    if settings:
        yield compared("*Another seed*", [(run, bench.solve(run.case, *flags, "--seed", "1")) for run in usual])


def halves_and_doubles(section: str) -> Iterator[str]:
    """The values under one heading of the tuning table, each kept within its range."""
    text = TUNING_TABLE.read_text().split(f"    // {section}.\n")[1].split("\n    // ")[0]
    for name, *numbers in re.findall(r"^    (\w+): \w+ = ([^,]+), (.+)\.\.=(.+);$", text, re.MULTILINE):
        number, _, shift = numbers[0].partition(" << ")
        default, least, most = float(number) * 2 ** int(shift or 0), float(numbers[1]), float(numbers[2])
        yield from (
            f"{name}={value:g}" for value in (max(default / 2, least), min(2 * default, most)) if value != default
        )


def techniques(bench: Bench) -> None:
    table(row for trial in TRIALS for row in tried(bench, trial, [f"{name}=0" for name in trial.names.split()]))


def tuning(bench: Bench) -> None:
    table(row for sweep in SWEEPS for row in tried(bench, sweep, list(halves_and_doubles(sweep.names))))
