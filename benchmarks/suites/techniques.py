"""What each technique is worth: the same runs with its switch off. None has a time limit, so all repeat exactly."""

import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from .bench import Bench, Case, Run
from .markdown import NONE, Row, table

LEAST_SECONDS = 0.02
"""Shorter times are mostly the start of the process."""


@dataclass
class Trial:
    """Some switches, and the runs that they can change."""

    switches: str
    flags: Sequence[str]
    cases: dict[str, str]
    """A few of each folder, by name."""


TRIALS = [
    Trial(
        "components enumeration dominant_pairs cuts twins spare_twins kernel_rules fixing",
        [],
        {
            "pace-exact": "exact031 exact071 exact113 exact137 exact155 exact173",
            "pace-heuristic": "heur011 heur031 heur135",
            "sparse": "CREMI-C-test",
        },
    ),
    Trial(
        "greedy ensemble annealing population part_annealing chains restarts firm_cores guidance",
        ["--no-bound"],
        {
            "pace-heuristic": "heur031 heur135 heur177",
            "cplib": "rand200-100 regnier300-50",
            "sparse": "CREMI-C-test wikielections",
            "modularity": "email power",
        },
    ),
    Trial(
        "forest weighted_stars plain_stars packed_cycles stars light_triangles two_partitions cycles semidefinite",
        [],
        {
            "pace-exact": "exact173",
            "pace-heuristic": "heur135 heur177",
            "cplib": "corr60-1 rand100-100",
            "sparse": "CREMI-C-test",
            "modularity": "email power",
        },
    ),
]


def chosen(bench: Bench, trial: Trial) -> Iterator[Case]:
    for folder, names in trial.cases.items():
        for case in replace(bench, only=names.split()).cases(folder):
            yield replace(case, options=["--objective", "modularity"], reference={}) if folder == "modularity" else case


def compared(switch: str, runs: list[tuple[Run, Run]]) -> Row:
    """How the runs with a switch off differ from the usual ones."""
    costs = [100 * (off.cost / on.cost - 1) for on, off in runs]
    gaps = [100 * (off.gap - on.gap) for on, off in runs]
    proofs = [(on, off) for on, off in runs if on.proved]
    slower = [max(off.usage.cpu, LEAST_SECONDS) / max(on.usage.cpu, LEAST_SECONDS) for on, off in proofs]
    return {
        "Switched off": f"`{switch}`",
        "Cost: mean, worst": f"{statistics.mean(costs):+.3f}%, {max(costs):+.3f}%",
        "Gap in points": f"{statistics.mean(gaps):+.2f}, {max(gaps):+.2f}" if runs[0][0].bound else NONE,
        "Proofs lost": f"{sum(not off.proved for _, off in proofs)} of {len(proofs)}" if proofs else NONE,
        "Time to prove": f"{statistics.geometric_mean(slower):.2f}x, {max(slower):.1f}x" if proofs else NONE,
    }


def techniques(bench: Bench) -> None:
    rows: list[Row] = []
    for trial in TRIALS:
        runs: dict[str, list[tuple[Run, Run]]] = {
            switch: [] for switch in trial.switches.split() if bench.wants(switch)
        }
        for case in chosen(bench, trial) if runs else []:
            usual = bench.solve(case, *trial.flags)
            for switch, pairs in runs.items():
                pairs.append((usual, bench.solve(case, *trial.flags, "--tune", f"{switch}=0")))
        rows += [compared(switch, pairs) for switch, pairs in runs.items()]
    table(rows)
