"""What `solve` gives back."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from pyspark.sql import DataFrame

from . import _review
from ._audit import Strata
from ._job import Job
from ._storage import Storage

_USUAL_QUESTIONS, _USUAL_AUDIT = 100, 300


@dataclass(frozen=True)
class SparkResult:
    """A clustering on the executors, and how far from optimal it can be."""

    clusters: DataFrame
    """`id` and `cluster_id` for each record, after `source` in a link job."""
    cost: float
    """The weight of the evidence that the clustering contradicts."""
    lower_bound: float
    """No clustering that keeps the rules costs less."""
    status: Literal["optimal", "feasible"]
    """`optimal` if the bound meets the cost."""
    quality: float | None
    """The value of the `objective`, if the pairs are a network."""
    quality_bound: float | None
    """No partition that keeps the rules has a higher one."""
    _changes: DataFrame | None = field(repr=False)
    _job: Job = field(repr=False)
    _folder: str | None = field(repr=False)

    @property
    def gap(self) -> float:
        """The share of the cost that is not proved necessary, from 0 to 1. For a network, that of `quality_bound`."""
        low, high = self.lower_bound, self.cost
        if self.quality is not None and self.quality_bound is not None:
            low, high = self.quality, self.quality_bound
        return (high - low) / max(abs(low), abs(high)) if high > low else 0.0

    @property
    def modularity(self) -> float | None:
        """The `quality`, if the objective is modularity."""
        return self.quality if self._job.summary["objective"] == "modularity" else None

    @property
    def changes(self) -> DataFrame:
        """The clusters that are new, grown, merged, split, shrunk or gone since those of `previous`."""
        if self._changes is None:
            raise ValueError("a change log needs the earlier clusters; to name them, give previous")
        return self._changes

    @cached_property
    def confidence(self) -> DataFrame:
        """`clusters` with each record's `margin`, whether that is `tied`, and the cluster that is `next_best`."""
        with self._storage() as storage:
            return _review.confidence(self._job, self.clusters, storage)

    def review(self, *, audit: bool = False, limit: int | None = None, seed: int = 0) -> DataFrame:
        """The pairs whose answers would change the clusters most, with an empty column `match`.

        Enter 1 for the same and 0 for different, and give the rows to `solve` as `labels`.

        Args:
            audit: Draw a random sample instead, whose answers `evaluate` takes.
            limit: The most pairs: by default 100, or 300 for an audit.
            seed: The seed of an audit's draws.
        """
        if limit is not None and limit < 0:
            raise ValueError("limit cannot be negative")
        with self._storage() as storage:
            if audit:
                return Strata(self._job, self.clusters, storage).draw(_USUAL_AUDIT if limit is None else limit, seed)
            return _review.questions(self._job, self.clusters, _USUAL_QUESTIONS if limit is None else limit, storage)

    def evaluate(self, *, audit: DataFrame) -> dict[str, Any]:
        """Pairwise precision, recall and F1 with their 95% intervals, from the answers to `review(audit=True)`."""
        with self._storage() as storage:
            return Strata(self._job, self.clusters, storage).estimate(audit)

    def _storage(self) -> Storage:
        return Storage(self.clusters.sparkSession, self._folder)
