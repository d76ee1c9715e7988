"""Correlation clustering of a Spark DataFrame, for pairs that outgrow one machine.

No optimal cluster spans two components of the positive pairs. So Spark finds those components, brings each one its
negative pairs and rules, and has the executors solve them in batches. If one is too large for a task, the job is cut
into regions instead, level by level, in steps that the core directs.
"""

from dataclasses import replace
from typing import Literal, Unpack

import pyspark
from pyspark.sql import DataFrame

from .._options import SparkOptions
from ._batches import batched_rows
from ._giant import solve_in_regions
from ._later import settle
from ._names import rename
from ._result import SparkResult
from ._rows import gather
from ._storage import Storage
from ._worker import solve_in_batches

__all__ = ["SparkResult", "solve"]

_LEAST_TASK = 64
_ON_ONE_MACHINE = {
    "lifted": "a cluster's connection through the main pairs may lead through any region",
    "min_size": "it ties all components together",
    "max_clusters": "it ties all components together",
    "certificate": "a proof is one file about all pairs",
} | dict.fromkeys(
    ("groups", "bipartite", "directed", "layer_column", "all_same", "all_distinct", "start", "budget", "progress"),
    "Spark's tasks do not take it",
)


class _Keywords(SparkOptions, total=False):
    objective: Literal["modularity", "cpm"] | None
    resolution: float | None
    max_size: int | None
    labels_as_rules: bool
    freeze: bool
    opaque_names: bool


def solve(
    pairs: DataFrame,
    *,
    vertices: DataFrame | None = None,
    masses: DataFrame | None = None,
    must_link: DataFrame | None = None,
    cannot_link: DataFrame | None = None,
    labels: DataFrame | list[DataFrame] | None = None,
    previous: DataFrame | None = None,
    deleted: DataFrame | None = None,
    updated: DataFrame | None = None,
    component_column: str | None = None,
    batch_pairs: int = 250_000,
    max_component_pairs: int = 20_000_000,
    checkpoint_folder: str | None = None,
    **options: Unpack[_Keywords],
) -> SparkResult:
    """Cluster a DataFrame of scored pairs.

    Args:
        pairs: One pair a row. Its columns are found, and its weights read, as by `corrclust.solve`.
        vertices: Records to cluster even if they are in no pair.
        masses: Every record with its `mass`.
        must_link: Pairs that must share a cluster.
        cannot_link: Pairs that must not.
        labels: Pairs with 1, 0 or nothing, as from `SparkResult.review`. Here they are hard rules only.
        previous: The records of an earlier run with their `cluster_id`, whose names are kept.
        deleted: With `freeze`, the records that have gone.
        updated: With `freeze`, the records to place afresh.
        component_column: A column that is equal for all positive pairs of one component, such as a blocking key.
            It saves the search for components.
        batch_pairs: About how many pairs of small components one task solves together.
        max_component_pairs: The most pairs that one task holds. A larger component is cut into regions.
        checkpoint_folder: Where to keep results, so that they outlast their executors. By default, Spark's checkpoint
            directory if it has one.
        options: As for `corrclust.solve`. `time_limit` and `threads` (here 1 by default) are for each batch or region.

    Raises:
        ValueError: For bad input, contradictory rules, or what works only on one machine.
    """
    if int(pyspark.__version__.split(".")[0]) < 4:
        raise ImportError(f"corrclust.spark needs PySpark 4.0 or later, and this is {pyspark.__version__}")
    tables = {"vertices": vertices, "masses": masses, "must_link": must_link, "cannot_link": cannot_link}
    tables |= {"previous": previous, "deleted": deleted, "updated": updated}
    for name in _ON_ONE_MACHINE.keys() & options.keys():
        if (value := dict(options)[name]) is None or value is False:
            del options[name]  # type: ignore[misc]
    _check(dict(options), tables | {"pairs": pairs}, labels)
    if batch_pairs < 1:
        raise ValueError("batch_pairs must be at least 1")
    task_pairs = max(max_component_pairs, _LEAST_TASK)
    with Storage(pairs.sparkSession, checkpoint_folder) as storage:
        job, later = gather(pairs, tables | {"labels": labels}, component_column, options, storage)
        job = settle(replace(job, batch_pairs=min(batch_pairs, task_pairs // 4), task_pairs=task_pairs), later, storage)
        # The weights of a network depend on all of it.
        batched = batched_rows(job, storage) if job.summary["objective"] is None else None
        clusters, totals = solve_in_batches(job, batched, storage) if batched else solve_in_regions(job, storage)
        changes = None
        if previous is not None or later.has_opaque_names:
            clusters, changes = rename(job, clusters, later, storage)
    status: Literal["optimal", "feasible"] = "optimal" if totals.is_optimal else "feasible"
    quality, bound = totals.quality or (None, None)
    return SparkResult(
        clusters, totals.cost, totals.lower_bound, status, quality, bound, changes, job, checkpoint_folder
    )


def _check(options: dict[str, object], tables: dict[str, DataFrame | None], labels: object) -> None:
    for name in options.keys() - _Keywords.__optional_keys__:
        if name not in _ON_ONE_MACHINE:
            raise TypeError(f"{name} is not a keyword of corrclust.spark.solve")
        raise ValueError(
            f"{name} is for one machine only, since {_ON_ONE_MACHINE[name]}; write the pairs with "
            f"pairs.write.parquet(folder), and call corrclust.solve(folder, {name}=...)"
        )
    for name, table in [
        *tables.items(),
        *(("labels", one) for one in (labels if isinstance(labels, list) else [labels])),
    ]:
        if table is not None and not isinstance(table, DataFrame):
            raise TypeError(f"{name} must be a Spark DataFrame, not {type(table).__module__}.{type(table).__name__}")
    if options.get("freeze") and tables["previous"] is None:
        raise ValueError("freeze needs the earlier clusters; to name them, give previous")
    for name in ("deleted", "updated"):
        if tables[name] is not None and not options.get("freeze"):
            raise ValueError(f"{name} is for frozen clusters; to freeze them, give freeze=True")
