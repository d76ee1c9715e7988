"""Modularity, side by side with NetworKit and igraph on one thread. Building their graph objects is not timed."""

import lzma
import random
import statistics
import time
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import igraph
import networkit
import numpy as np
from numpy.typing import NDArray

from . import markdown as md
from .bench import Bench, Case

RUNS = 3
ONE_RUN_EDGES = 5_000_000
"""Larger networks get one run of each method, and two of Leiden's iterations."""


class Outcome(NamedTuple):
    modularity: float
    seconds: float

    def __str__(self) -> str:
        return f"{self.modularity:.5f} in {md.seconds(self.seconds)}"


class Network:
    """The rows `u v` or `u v weight` of a file, with the vertices numbered from 0."""

    def __init__(self, case: Case) -> None:
        rows = np.loadtxt(case.path, ndmin=2)
        self.ends = np.unique(rows[:, :2], return_inverse=True)[1].reshape(-1, 2)
        self.weights = rows[:, 2].copy() if rows.shape[1] > 2 else np.ones(len(rows))
        self.is_weighted, self.is_huge = rows.shape[1] > 2, len(rows) > ONE_RUN_EDGES

    def modularity(self, labels: Any) -> float:
        ends, shares = np.asarray(labels)[self.ends], self.weights / self.weights.sum()
        degrees = np.bincount(ends.ravel(), np.repeat(shares, 2)) / 2
        return float(shares[ends[:, 0] == ends[:, 1]].sum() - (degrees**2).sum())

    def medians(self, method: Callable[[int], Outcome]) -> Outcome:
        runs = [method(seed) for seed in range(1 if self.is_huge else RUNS)]
        return Outcome(*(statistics.median(figures) for figures in zip(*runs, strict=True)))

    def networkit(self, make: Callable[[Any], Any]) -> Outcome:
        networkit.setNumberOfThreads(1)
        ends = tuple(np.ascontiguousarray(self.ends.T, np.uint64))
        graph = networkit.GraphFromCoo((self.weights, ends), n=int(self.ends.max()) + 1, weighted=self.is_weighted)

        def run(seed: int) -> Outcome:
            networkit.setSeed(seed, False)
            began, method = time.perf_counter(), make(graph)
            method.run()
            seconds = time.perf_counter() - began
            return Outcome(self.modularity(method.getPartition().getVector()), seconds)

        return self.medians(run)

    def leiden(self) -> Outcome:
        """igraph's, until an iteration changes nothing."""
        graph, weights = igraph.Graph(self.ends), self.weights.tolist() if self.is_weighted else None

        def run(seed: int) -> Outcome:
            random.seed(seed)
            began = time.perf_counter()
            found = graph.community_leiden("modularity", weights=weights, n_iterations=2 if self.is_huge else -1)
            seconds = time.perf_counter() - began
            return Outcome(self.modularity(found.membership), seconds)

        return self.medians(run)


def planted(edges: int) -> NDArray[np.int64]:
    """Degrees of mean 20 with a long tail, in communities of about 1,000, with a third of the edges between them."""
    rng, vertices = np.random.default_rng(0), edges // 10
    activity = np.cumsum(rng.lognormal(0, 0.7, vertices))
    borders = np.r_[0, np.sort(rng.choice(activity[:-1], vertices // 1000, replace=False)), activity[-1]]
    first = rng.uniform(0, activity[-1], edges)
    home = np.searchsorted(borders, first, "right")
    near = rng.uniform(borders[home - 1], borders[home])
    second = np.where(rng.random(edges) < 1 / 3, rng.uniform(0, activity[-1], edges), near)
    ends = np.sort(rng.permutation(vertices)[np.searchsorted(activity, np.c_[first, second])])
    distinct = np.unique(ends[ends[:, 0] < ends[:, 1]] @ [vertices, 1])
    return np.column_stack(np.divmod(distinct, vertices))


def large_cases(bench: Bench) -> Iterator[Case]:
    path, options = bench.scratch / "network.edges", ["--objective", "modularity"]
    for packed in sorted((bench.data / "networks").glob("*.edges.xz")):
        if bench.wants(name := packed.name.partition(".")[0]):
            path.write_bytes(lzma.decompress(packed.read_bytes()))
            yield Case(name, path, options)
    for edges in (bench.pairs // 100, bench.pairs // 10, bench.pairs):
        if bench.wants("planted"):
            np.savetxt(path, planted(edges), "%d")
            yield Case("planted", path, options)


def race(bench: Bench, case: Case) -> md.Row:
    network = Network(case)

    def ours(*flags: str) -> Outcome:
        def run(seed: int) -> Outcome:
            summary = bench.solve(case, *flags, "--seed", str(seed)).summary
            return Outcome(summary["modularity"], summary["solve_seconds"])

        return network.medians(run)

    return {
        "Network": case.name,
        "Edges": f"{len(network.ends):,}",
        "`--fast --no-bound`": ours("--fast", "--no-bound"),
        "NetworKit's PLM": network.networkit(lambda graph: networkit.community.PLM(graph, refine=True)),
        "Its ParallelLeiden": network.networkit(networkit.community.ParallelLeiden),
        "Default": ours(),
        "igraph's Leiden": network.leiden(),
    }


def communities(bench: Bench) -> None:
    md.table(race(bench, case) for case in large_cases(bench))


def networks(bench: Bench) -> None:
    rows = []
    for listed in bench.cases("modularity"):
        # The reference value is a modularity, and so no cost to check a bound against.
        run = bench.solve(Case(listed.name, listed.path, ["--objective", "modularity"]), seconds=bench.seconds)
        row = {
            "Network": listed.name,
            "Edges": f"{run.summary['input']['pairs']:,}",
            "Modularity": f"{run.summary['modularity']:.4f} in {md.seconds(run.summary['solve_seconds'])}",
            "Upper bound": "proved" if run.proved else f"{run.summary['modularity_bound']:.4f}",
        }
        rows.append(row)
    md.table(rows)
