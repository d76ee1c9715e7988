"""Measures the kernels: time and memory against reading the file, and what the rules remove inside the solver.

python benchmarks/kernels.py target/release/corrclust speed
python benchmarks/kernels.py target/release/corrclust removed [FILE ...]
"""

import argparse
import json
import os
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

MILLION = "--vertices 1000000 --cluster-size 10"
CLIQUE = "--vertices 3000 --cluster-size 3000"
LARGE = {
    "million": f"{MILLION} --noise 20",
    "million, d = 2": f"{MILLION} --noise 20 --fuzzy-degeneracy 2",
    "million, fuzzy cliques": f"{MILLION} --noise 20 --fuzzy-clique 5",
    "million, far over budget": f"{MILLION} --noise 500000",
    "clique": f"{CLIQUE} --noise 20",
    "clique, weights": f"{CLIQUE} --noise 8 --max-weight 2",
    "clique, d = 5": f"{CLIQUE} --noise 20 --fuzzy-degeneracy 5",
    "clique, fuzzy clique of 100": f"{CLIQUE} --noise 20 --fuzzy-clique 100",
}
NEARLY_CLEAN = [f"--vertices 10000 --cluster-size 50 --noise {noise}" for noise in (20, 200, 400, 2000)]


class Runner:
    """Runs the command in a scratch folder."""

    def __init__(self, binary: Path, scratch: Path) -> None:
        self.binary, self.scratch = binary, scratch

    def run(self, *args: str | Path, expected: int = 0) -> tuple[float, int]:
        """Returns the CPU seconds and the peak memory in bytes."""
        with subprocess.Popen([self.binary, *args], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
        if os.waitstatus_to_exitcode(status) != expected:
            raise SystemExit(f"failed: {process.args!r}")
        return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024

    def generate(self, recipe: str) -> Path:
        path = self.scratch / "graph.gr"
        self.run("generate", *recipe.split(), "-o", path)
        return path

    def kernelize(self, path: Path, *flags: str) -> tuple[dict[str, Any], float, int]:
        kernel, trace, summary = (self.scratch / name for name in ("kernel.gr", "trace", "summary.json"))
        seconds, memory = self.run("kernelize", path, *flags, "-o", kernel, "--trace", trace, "--summary", summary)
        return json.loads(summary.read_text()), seconds, memory


def speed(runner: Runner, repeats: int) -> None:
    """Holds the whole of `kernelize` against `verify` with no clusters, which only reads."""
    print("| Graph | Reading, s | `degeneracy`, s | `closure`, s | `editing`, s | Slowest / reading | Bytes a pair |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for name, recipe in LARGE.items():
        path = runner.generate(recipe)
        read = min(runner.run("verify", path, os.devnull, expected=1)[0] for _ in range(repeats))
        plain = "fuzzy" not in recipe and "weight" not in recipe
        times, memory = [], 0.0
        for kernel in ["degeneracy", "closure"] + ["editing"] * plain:
            runs = [runner.kernelize(path, "--kernel", kernel, "--budget", "20") for _ in range(repeats)]
            summary, seconds, peak = min(runs, key=lambda run: run[1])
            times.append(seconds)
            memory = max(memory, peak / summary["input"]["pairs"])
        cells = " | ".join([f"{seconds:.2f}" for seconds in times] + ["-"] * (not plain))
        print(f"| {name} | {read:.2f} | {cells} | {max(times) / read:.1f} | {memory:.0f} |", flush=True)


def removed(runner: Runner, name: str, paths: list[Path]) -> None:
    """With no budget, `kernelize` fires the rules as the solver does."""
    total: Counter[str] = Counter()
    for path in paths:
        summary = runner.kernelize(path)[0]
        rules = summary["rules"]
        total.update(rules, vertices=summary["input"]["vertices"], left=summary["kernel_vertices"])
        total["fired"] += rules["rule2"] + rules["rule3"] + rules["rule5"] > 0
    print(
        f"| {name} | {total['fired']} of {len(paths)} | {total['vertices']} | {total['rule2'] + total['rule5']} "
        f"| {total['rule3']} | {total['left']} |",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=Path)
    parser.add_argument("measure", choices=["speed", "removed"])
    parser.add_argument("files", nargs="*", type=Path, help="inputs to sum over; by default, planted graphs")
    parser.add_argument("--repeats", type=int, default=3, help="how many runs to take the fastest of")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        runner = Runner(options.binary.resolve(), Path(scratch))
        if options.measure == "speed":
            speed(runner, options.repeats)
            return
        print("| Input | Files where Rule 2, 3 or 5 acts | Vertices | Pairs decided | Taken by Rule 3 | Kernel |")
        print("|---|--:|--:|--:|--:|--:|")
        if options.files:
            removed(runner, Path(os.path.commonpath(options.files)).name, options.files)
        else:
            for recipe in NEARLY_CLEAN:
                removed(runner, recipe, [runner.generate(recipe)])


if __name__ == "__main__":
    main()
