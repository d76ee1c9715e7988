"""Every shape with every feature through every command, at two sizes: what grows faster than its input?

    python benchmarks/growth.py target/release/corrclust [--pairs 20000] [--only 'hub/*/solve']

It lists the runs whose processor time grows by more than twice the factor of ten between the sizes, and exits with
status 1 if there are any. It needs `pip install numpy pandas`.
"""

import argparse
import itertools
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Numbers = NDArray[np.int64]
FACTOR, LEAST_SECONDS, PATIENCE = 10, 0.1, 20

SHAPES: dict[str, Callable[[Numbers], tuple[Numbers, Numbers]]] = {
    "hub": lambda i: (0 * i, i + 1),
    "two-hubs": lambda i: (i % 2, i // 2 + 2),
    "hub-over-pairs": lambda i: (np.where(i % 3 == 2, i // 3 * 2 + 2, 0), i // 3 * 2 + 1 + (i % 3 == 1)),
    "chain": lambda i: (i, i + 1),
    "clique": lambda i: (i // int(len(i) ** 0.5), i % int(len(i) ** 0.5)),
}


def write(file: Path, **columns: Any) -> str:
    pd.DataFrame(columns).to_csv(file, index=False)
    return str(file)


FEATURES: dict[str, Callable[[Path, Numbers], list[str]]] = {
    "none": lambda file, ids: [],
    "groups": lambda file, ids: ["--groups", write(file, id=ids, group=ids // 2), "--unlisted", str(-10 / len(ids))],
    "masses": lambda file, ids: ["--masses", write(file, id=ids, mass=1 + ids % 3), "--unlisted", "-0.01"],
    "all-same": lambda file, ids: ["--all-same", write(file, id=ids, group=ids // 2)],
    "all-distinct": lambda file, ids: ["--all-distinct", write(file, id=ids, group=ids % 1000)],
    "frozen": lambda file, ids: ["--previous", write(file, id=ids[2::2], cluster_id=ids[2::2]), "--freeze"],
    "lifted": lambda file, ids: ["--lifted", write(file, id_l=ids[:-2], id_r=ids[2:], match_probability=0.3)],
    "max-size": lambda file, ids: ["--max-size", "10"],
    "min-size": lambda file, ids: ["--min-size", "3"],
    "max-clusters": lambda file, ids: ["--max-clusters", "2"],
}

COMMANDS = {
    "solve": "solve pairs.csv --fast --threads 1 -o clusters.csv",
    "report": "solve pairs.csv --fast --no-bound --threads 1 -o other.csv --confidence --report report.html",
    "verify": "verify pairs.csv clusters.csv",
    "explain": "explain pairs.csv clusters.csv 0",
    "review": "review pairs.csv clusters.csv",
}


def processor_seconds(words: list[str], folder: Path) -> float:
    """Infinite if the run does not end."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    try:
        done = subprocess.run(words, cwd=folder, capture_output=True, text=True, timeout=PATIENCE)
    except subprocess.TimeoutExpired:
        return float("inf")
    if done.returncode:
        raise ValueError(done.stderr.strip())
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def measure(binary: Path, shape: str, feature: str, commands: list[str], pairs: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as name:
        folder, (u, v) = Path(name), SHAPES[shape](np.arange(pairs))
        chances = np.random.default_rng(0).uniform(0.3, 0.99, pairs).round(3)
        write(folder / "pairs.csv", id_l=u[u != v], id_r=v[u != v], match_probability=chances[u != v])
        options = FEATURES[feature](folder / "feature.csv", np.arange(max(u.max(), v.max()) + 1))
        seconds: dict[str, float] = {}
        # The other commands read what `solve` wrote.
        for command in dict.fromkeys(["solve", *commands]):
            if seconds.get("solve") != float("inf"):
                seconds[command] = processor_seconds([str(binary), *COMMANDS[command].split(), *options], folder)
        return seconds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--pairs", type=int, default=20_000, help="the smaller size")
    parser.add_argument("--only", default="*", help="a glob on SHAPE/FEATURE/COMMAND")
    args, runs, steep = parser.parse_args(), 0, 0
    for shape, feature in itertools.product(SHAPES, FEATURES):
        commands = [command for command in COMMANDS if fnmatch(f"{shape}/{feature}/{command}", args.only)]
        if not commands:
            continue
        try:
            small, large = (
                measure(args.binary.resolve(), shape, feature, commands, n * args.pairs) for n in (1, FACTOR)
            )
        except ValueError as refusal:
            print(f"{shape}/{feature}: {refusal}", flush=True)
            continue
        for command in small.keys() & large.keys():
            runs += 1
            if not large[command] < 2 * FACTOR * max(small[command], LEAST_SECONDS):
                steep += 1
                print(f"{shape}/{feature}/{command}: {small[command]:.2f} s, then {large[command]:.2f} s", flush=True)
    print(f"{steep} of {runs} grow too fast")
    return 1 if steep else 0


if __name__ == "__main__":
    sys.exit(main())
