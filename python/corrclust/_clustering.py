"""Clusterings, and results of the solver."""

import json
import os
import sys
from collections.abc import Sequence
from functools import cached_property
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _inputs, _native
from ._options import Progress
from ._pickling import Recorded
from ._table import Table

if TYPE_CHECKING:
    from ._problem import Problem


Sample = Literal["entities", "records"]


class Findings(dict[str, Any]):
    """A dict of figures that shows itself in words, as the command prints them."""

    def __init__(self, text: str, figures: dict[str, Any]) -> None:
        super().__init__(figures)
        self._text = text

    def __repr__(self) -> str:
        return self._text

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        printer.text(self._text)


def _check_limit(limit: int) -> None:
    if not 0 <= limit <= sys.maxsize:
        raise ValueError(f"limit must be between 0 and {sys.maxsize}")


class Verified(NamedTuple):
    """What `Clustering.verify` has established."""

    cost: float
    lower_bound: float
    status: Literal["optimal", "feasible"]


class _Attained(NamedTuple):
    objective: str
    value: float
    bound: float
    gap: float


class Clustering:
    """A partition of the records of a problem."""

    def __init__(self, problem: "Problem", native: _native.Clustering) -> None:
        self.problem = problem
        """The problem that is clustered."""
        self._native = native

    @cached_property
    def labels(self) -> NDArray[np.int64]:
        """The cluster of each of `ids`, numbered from 0. For arrays and matrices, `labels[v]` is that of vertex `v`."""
        return self._native.labels()[self.problem._places]

    @property
    def ids(self) -> NDArray[Any]:
        """The id of each record; see `Problem.ids` for their order."""
        return self.problem.ids

    @cached_property
    def cost(self) -> float:
        """The positive weight that is cut plus the negative weight that is kept together."""
        return self._native.cost()

    @property
    def quality(self) -> float | None:
        """The value of the `objective`, if the problem is a network."""
        return None if self._attained is None else self._attained.value

    @property
    def modularity(self) -> float | None:
        """The `quality`, if the objective is modularity."""
        return self._for_objective("modularity", self.quality)

    @property
    def cpm(self) -> float | None:
        """The `quality`, if the objective is the constant Potts model."""
        return self._for_objective("cpm", self.quality)

    @cached_property
    def _attained(self) -> _Attained | None:
        figures = self._native.attained(self.cost, getattr(self, "lower_bound", 0.0))
        return None if figures is None else _Attained(*figures)

    def _for_objective(self, name: str, figure: float | None) -> float | None:
        return figure if self._attained and self._attained.objective == name else None

    @property
    def table(self) -> Table:
        """`id` and `cluster_id`, after `source` in a link job.

        A cluster is named after its smallest member or, if `previous` was given, keeps its earlier name.
        Under `opaque_names`, no name holds an id.
        """
        return Table(self._native.table(), self.problem._vocabulary)

    @property
    def clusters(self) -> list[list[Any]]:
        """The records of each cluster."""
        return self._native.members(self.problem._vertex_records)

    @property
    def overruled(self) -> Table:
        """The listed pairs that are positive but apart, or negative but together; heaviest first."""
        return Table(self._native.overruled(), self.problem._vocabulary)

    @property
    def confidence(self) -> Table:
        """`table` with each record's `margin`: how much the cost would rise if it went to its best other place.

        That is the cluster `next_best`, or standing alone where this is None. The margin is 0 where the two are `tied`,
        and infinite for a record that has no other place.
        """
        return Table(self._native.confidence(), self.problem._vocabulary)

    @property
    def cohesion(self) -> Table:
        """For each cluster its `size`, its `central` member, its weakest link and the `least_margin` of a member.

        The weakest link (`weakest_l`, `weakest_r`, `weakest_weight`) is the lightest pair that the cluster needs in
        order to be connected.
        """
        return Table(self._native.cohesion(), self.problem._vocabulary)

    @property
    def changes(self) -> Table:
        """The clusters that are new, grown, merged, split, shrunk or gone since those of `previous`."""
        return Table(self._native.changes(), self.problem._vocabulary)

    def review(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        audit: bool = False,
        limit: int | None = None,
        seed: int = 0,
        records: Any = None,
        show: str | Sequence[str] = (),
    ) -> Table:
        """The pairs whose answers would change the clusters most, with an empty column `match`.

        Enter 1 for the same and 0 for different, and give the table or file to `solve` as `labels`.

        Args:
            path: Also write them to this new file, as CSV that is safe to open in a spreadsheet, or as Parquet.
            audit: Draw a random sample instead, whose answers `evaluate` takes as `audit`.
            limit: The most pairs: by default 100, or 300 for an audit.
            seed: The seed of the random draws.
            records: A table or file of the records.
            show: Its columns to put beside each pair. No others are read.
        """
        _check_limit(limit or 0)
        columns = self._native.review((audit, limit, seed), *self._shown(records, show), path)
        return Table(columns, self.problem._vocabulary)

    def _shown(self, records: Any, show: str | Sequence[str]) -> tuple[Any, list[str]]:
        table = None if records is None else _inputs.table(records)
        if table is None and records is not None:
            raise TypeError(f"records must be a table or a path, not {type(records).__name__}")
        return table, [show] if isinstance(show, str) else list(show)

    def to_dict(self) -> dict[Any, int]:
        """The label of each record. In a link job, a record is `(source, id)`."""
        return dict(zip(self.problem.records, self.labels.tolist(), strict=True))

    def write(
        self,
        path: str | os.PathLike[str],
        *,
        output_format: Literal["csv", "tsv", "parquet", "spreadsheet"] | None = None,
    ) -> None:
        """Write `table` as CSV, TSV or Parquet, by the extension.

        An id that a spreadsheet would run as a formula goes to CSV or TSV only if `output_format` is given.
        """
        self._native.write(path, output_format)

    def verify(self, certificate: bytes | str | os.PathLike[str] | None = None) -> Verified:
        """Recompute the cost, check the rules, and check a certificate, given as bytes or a path.

        The checker shares no code with the solver. With no certificate, the bound is 0. One from an earlier
        release speaks of that release's weights, and then so does the cost.

        Raises:
            ValueError: If the clusters break a rule or are not connected as lifted pairs demand, or if the certificate
                does not prove its bound for this problem.
        """
        if broken := self._native.broken_rule():
            u, v = (self.problem._vertex_records[vertex] for vertex in broken)
            raise ValueError(f"the clusters break a rule on {u!r} and {v!r}")
        if limit := self._native.broken_limit():
            raise ValueError(f"the clusters break a limit: {limit}")
        if apart := self._native.disconnected():
            u, v = (self.problem._vertex_records[vertex] for vertex in apart)
            raise ValueError(f"{u!r} and {v!r} share a cluster, but are not connected by main pairs in it")
        cost = self._native.cost()
        if certificate is None:
            return Verified(cost, 0.0, "feasible" if cost > 0 else "optimal")
        proof = certificate if isinstance(certificate, bytes) else Path(certificate).read_bytes()
        cost, bound, status = self._native.check(proof)
        # A cost summed in floating point may fall a rounding error short of the exact bound.
        return Verified(cost, min(bound, cost), status)

    def explain(self, *records: Any, limit: int = _native.USUAL_LIMIT) -> Findings:
        """Explain the clustering, one record or two.

        With no record: the `limit` heaviest overruled pairs, how many pairs are `joined_against_score`, and the
        `worst_joined` of those. With one: its `limit` cheapest `moves`. With two: why they are `together` or apart, and
        the `alternative`, which is the cheapest regrouping found that reverses it.
        """
        _check_limit(limit)
        match [self.problem._vertex(record) for record in records]:
            case []:
                text, details = self._native.explain_all(limit)
            case [vertex]:
                text, details = self._native.explain_one(vertex, limit)
            case [u, v]:
                text, details = self._native.explain_two(u, v)
            case _:
                raise TypeError("explain takes at most two records")
        names = self.problem._vertex_records
        figures = json.loads(details, object_hook=lambda o: names[o["vertex"]] if "vertex" in o else o)
        return Findings(text, figures if records else {"overruled": self.overruled, **figures})

    def evaluate(self, truth: Any = None, *, sample: Sample | None = None, audit: Any = None) -> Findings:
        """Score the clusters against the `truth`, or estimate their scores from an `audit`.

        Args:
            truth: True clusters, in any form that `Problem.clustering` takes. They give pairwise and B-cubed
                precision, recall and F1, and adjusted Rand; and the same for connected components.
            sample: Needed if the truth omits records: it has all records of some "entities", or "records" that were
                drawn one by one.
            audit: The table or file of `review(audit=True)`, with its answers. It gives pairwise precision, recall
                and F1, each with the `_low` and `_high` end of a 95% interval.
        """
        if (truth is None) == (audit is None) or (truth is None and sample is not None):
            raise TypeError("evaluate takes either a truth, perhaps with its kind of sample, or an audit")
        if truth is not None:
            text, figures = self._native.evaluate((self.problem._clusters_table(truth), sample))
        elif (table := _inputs.table(audit)) is None:
            raise TypeError(f"audit must be a table or a path, not {type(audit).__name__}")
        else:
            text, figures = self._native.audit(table)
        return Findings(text, json.loads(figures))

    def __getstate__(self) -> dict[str, Any]:
        state = self.__dict__ | {"_native": self._native.labels()}
        return state | ({"_solution": Recorded(state["_solution"])} if "_solution" in state else {})

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__ |= state | {"_native": _native.Clustering.of_labels(state["problem"]._native, state["_native"])}

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self._headline()})"

    def _repr_html_(self) -> str:
        return f"<p><b>{escape(self._headline())}</b></p>{self.table._repr_html_()}"

    def _headline(self) -> str:
        name, value = self._attained[:2] if self._attained else ("cost", self.cost)
        return f"{len(self.labels)} records in {self.labels.max(initial=-1) + 1} clusters, {name} {value:.9g}"


class Result(Clustering):
    """A clustering from the solver, and how far from optimal it can be.

    Attributes:
        lower_bound: No clustering that keeps the rules costs less. 0 if no bound was sought.
        gap: The share of the cost that is not proved necessary, from 0 to 1. For a network, the share of
            `quality_bound` that `quality` falls short of it.
        status: "optimal" if the bound meets the cost, and otherwise "feasible".
        seconds: How long solving took, without reading.
    """

    def __init__(self, problem: "Problem", solution: _native.Solution) -> None:
        super().__init__(problem, solution.clustering())
        self._solution = solution
        self.cost, self.lower_bound, self.gap, self.status, self.seconds = solution.figures()
        if self._attained:
            self.gap = self._attained.gap

    @property
    def quality_bound(self) -> float | None:
        """No partition that keeps the rules has a higher `quality`, if the problem is a network."""
        return None if self._attained is None else self._attained.bound

    @property
    def modularity_bound(self) -> float | None:
        """The `quality_bound`, if the objective is modularity."""
        return self._for_objective("modularity", self.quality_bound)

    @property
    def cpm_bound(self) -> float | None:
        """The `quality_bound`, if the objective is the constant Potts model."""
        return self._for_objective("cpm", self.quality_bound)

    @property
    def answer(self) -> Literal["yes", "no", "unknown"] | None:
        """Whether some clustering is within the `budget`, if one was given."""
        return self._solution.answer()

    @property
    def reason(self) -> str | None:
        """Why the `answer` is no, if it is."""
        return self._solution.reason()

    @property
    def history(self) -> list[Progress]:
        """Cost and bound over time."""
        return [Progress(*figures) for figures in self._solution.history()]

    @property
    def statistics(self) -> dict[str, Any]:
        """Seconds by phase, what each reduction removed, rows, nodes, and what each method of the search gained."""
        statistics: dict[str, Any] = json.loads(self._solution.statistics())
        return statistics

    @property
    def certificate(self) -> bytes | None:
        """A proof of the lower bound, if `certificate=True` was given: the content of the command's file."""
        return self._solution.certificate()

    def report(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        title: str = "your pairs",
        records: Any = None,
        show: str | Sequence[str] = (),
        audit: Any = None,
    ) -> str | None:
        """Write one self-contained HTML page on this result, or return it if there is no path.

        A reviewer can look up records in it, mark the doubtful decisions, and save the marks as a file for `labels`.
        Of a table of `records` it holds the columns `show`, and no others. It gives the figures of an `audit`, as
        `evaluate` takes it. A network has a page of its communities instead.
        """
        course = [now[:3] for now in self.history] + [(self.seconds, self.cost, self.lower_bound)]
        answers = None if audit is None else _inputs.table(audit)
        if answers is None and audit is not None:
            raise TypeError(f"audit must be a table or a path, not {type(audit).__name__}")
        page = self._native.report(title, (course, self.status == "optimal"), self._shown(records, show), answers, path)
        return page if path is None else None

    def _headline(self) -> str:
        bound = f"upper bound {self._attained.bound:.9g}" if self._attained else f"lower bound {self.lower_bound:.9g}"
        proof = "optimal" if self.status == "optimal" else f"{bound}, gap {self.gap:.3%}"
        return f"{super()._headline()}, {proof}"
