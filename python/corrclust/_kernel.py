"""Kernels and generated problems."""

import json
import os
from typing import Any, Literal, Unpack

from . import _inputs, _native
from ._clustering import Clustering
from ._options import ReadOptions
from ._problem import Problem, read
from ._table import Table


class Kernel:
    """A smaller problem with the same answer, and the way back.

    Attributes:
        verdict: "yes" or "no" if the rules alone settle the budget, and otherwise "open".
        budget: What is left of it.
        problem: The smaller problem, on the vertices 1 to n; None if the verdict is "no".
        summary: All of the command's summary, with how often each of the `rules` fired.
    """

    def __init__(self, original: Problem, summary: dict[str, Any], trace: _native.Trace | None) -> None:
        self._original, self._trace, self.summary = original, trace, summary
        self.verdict: Literal["yes", "no", "open"] = summary["verdict"]
        self.budget: float | None = summary["budget"]
        self.problem = None if trace is None else Problem(trace.kernel())

    def lift(self, clusters: Any) -> Clustering:
        """Turn a clustering of `problem`, optimal or not, into one of the input."""
        problem, trace = self._parts()
        return Clustering(self._original, trace.lift(problem.clustering(clusters)._native, self._original._native))

    def write_trace(self, path: str | os.PathLike[str]) -> None:
        """Save the way back, for `corrclust.lift` or the command to use later."""
        self._parts()[1].write(path, self._original._native)

    def _parts(self) -> tuple[Problem, _native.Trace]:
        if self.problem is None or self._trace is None:
            raise ValueError("the verdict is no, so there is no kernel")
        return self.problem, self._trace

    def __repr__(self) -> str:
        left = "" if self.problem is None else f", {len(self.problem)} of {len(self._original)} vertices left"
        return f"Kernel({self.verdict}{left}, budget {self.budget})"


def kernelize(
    pairs: Any,
    *,
    kernel: Literal["degeneracy", "closure", "editing"] | None = None,
    budget: float | None = None,
    **options: Unpack[ReadOptions],
) -> Kernel:
    """Shrink a problem and keep its answer.

    With a `budget`, the kernel has a clustering within what is left of it exactly if the input has one within all
    of it. With none, any weights will do, and an optimal clustering of the kernel lifts to one of the input.
    """
    problem = read(pairs, **options)
    summary, trace = _native.kernelize(problem._native, kernel, budget)
    return Kernel(problem, json.loads(summary), trace)


def lift(trace: str | os.PathLike[str], clusters: Any) -> Table:
    """Turn clusters of a kernel into clusters of its input, by a saved trace.

    `clusters` is a `Clustering`, a file or table of ids and their clusters, or a mapping from id to cluster.
    """
    table = clusters.table if isinstance(clusters, Clustering) else _inputs.clusters_table(clusters, list, None)
    return Table(_native.lift(trace, table))


def generate(**recipe: int) -> Clustering:
    """Plant clusters in a random problem, and return them; the problem is their `problem`.

    The keywords are those of the command: `vertices`, `cluster_size`, `noise`, `max_weight`, `fuzzy_degeneracy`,
    `fuzzy_clique` and `seed`.
    """
    problem, planted = _native.generate(recipe)
    return Clustering(Problem(problem), planted)
