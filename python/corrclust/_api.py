"""The functions that take pairs and do one thing with them."""

import json
from collections.abc import Iterable
from typing import Any, Unpack

from . import _inputs, _native
from ._clustering import Findings, Result, Sample
from ._options import Options, ReadOptions, SweepOptions, split
from ._problem import Problem, read


def solve(pairs: Any, **options: Unpack[Options]) -> Result:
    """Find the clustering that contradicts the least evidence, and a bound that no clustering can beat.

    >>> solve([("ann", "anne", 3), ("anne", "bob", 1), ("ann", "bob", -2)])
    Result(3 records in 2 clusters, cost 1, optimal)

    `corrclust.read` describes `pairs`, the keywords for weights and rules, and the errors. By default the solver does
    a bounded amount of work, and its result depends on neither the order of the pairs nor the number of threads.
    Ctrl-C raises KeyboardInterrupt, and other threads run meanwhile.

    Keyword Args:
        fast: Stop at the first good answer.
        exact: Go on until the answer is proved optimal.
        bound: False seeks only the clustering, and reports no lower bound.
        time_limit: Work until the answer is proved or this many seconds have passed, not counting reading.
        memory_limit: Bytes, or a text such as "2GB". By default, 500 MB and 200 bytes a pair. The bound makes do with
            what is left, and an input that cannot fit raises MemoryError.
        threads: 0, the default, is one for each core.
        seed: The seed of all random choices.
        start: Clusters to begin from, in any form that `Problem.clustering` takes. New records start alone.
        budget: Ask only whether some clustering costs at most this; see `Result.answer`.
        certificate: Keep a proof of the lower bound; see `Clustering.verify`.
        progress: Called with a `Progress` after each round of work, and at least once a second. If it returns true,
            the run ends with its best answer so far.
    """
    reading, solving = split(options)
    return read(pairs, **reading).solve(**solving)


def stats(pairs: Any, **options: Unpack[ReadOptions]) -> dict[str, Any]:
    """The size and structure of a problem: short for `read(pairs).stats()`."""
    return read(pairs, **options).stats()


class Sweep(list[dict[str, Any]]):
    """One dict of figures for each trial, which `pandas.DataFrame` takes. It shows itself as a table."""

    def __init__(self, text: str, rows: Iterable[dict[str, Any]]) -> None:
        super().__init__(rows)
        self._text = text

    @property
    def chosen(self) -> dict[str, Any]:
        """The row that comes nearest to the wanted number of `communities`."""
        for row in self:
            if row.get("chosen"):
                return row
        raise AttributeError("only a sweep for a number of communities chooses a row")

    __repr__, _repr_pretty_ = Findings.__repr__, Findings._repr_pretty_


def sweep(
    pairs: Any,
    thresholds: Iterable[float] = (),
    *,
    threshold_probabilities: Iterable[float] = (),
    resolutions: Iterable[float] = (),
    communities: int | None = None,
    truth: Any = None,
    sample: Sample | None = None,
    **options: Unpack[SweepOptions],
) -> Sweep:
    """Cluster at several thresholds, with connected components alongside, and score both if the `truth` is given.

    With no thresholds, they are -6 to 6 for log-odds, 0.01 to 0.99 for probabilities, and otherwise the deciles of
    the weights. A `time_limit` is for each. `sample` is as for `Clustering.evaluate`.

    A network, which may also be a `Problem`, has `resolutions` instead: by default 0.1 to 10 times a usual one. With
    `communities`, the sweep seeks the resolution that gives so many; see `Sweep.chosen`. Each row's `agreement` is
    its adjusted Rand index with the row before.
    """
    reading, solving = split(options)
    points = (list(thresholds), list(threshold_probabilities)), (list(resolutions), communities)
    if communities is not None and communities < 1:
        raise ValueError("communities must be at least 1")
    if isinstance(pairs, Problem):
        if pairs.summary["objective"] is None:
            raise TypeError("a Problem has its threshold already; sweep the pairs that it was read from")
        if any(points[0]) or reading.get("resolution") is not None:
            raise ValueError("a sweep of a network takes resolutions, and no thresholds or single resolution")
        table = None if truth is None else (pairs._clusters_table(truth), sample)
        text, rows = _native.sweep(read(pairs, **reading)._native, {}, solving, *points, table)
        return Sweep(text, json.loads(rows))
    order = _inputs.own_order(pairs, reading)
    source, vocabulary = _inputs.pairs_source(pairs, reading)

    def records() -> list[Any]:
        """Only labels in order need these, and with them a second reading."""
        nonlocal source
        source = _native.Stored(source, in_memory=False)
        return Problem(
            _native.Problem(source, reading | ({} if reading.get("objective") else {"unlisted": 0})),
            vocabulary,
            order=order,
        ).records

    truth = None if truth is None else (_inputs.clusters_table(truth, records, vocabulary), sample)
    text, rows = _native.sweep(source, reading, solving, *points, truth)
    return Sweep(text, json.loads(rows))
