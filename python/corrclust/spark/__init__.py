"""Correlation clustering of a Spark DataFrame, for pairs that outgrow one machine.

No optimal cluster spans two components of the positive pairs. So Spark finds those components, brings each one its
negative pairs and rules, and has the executors solve them in batches. The driver sees only totals.
"""

from dataclasses import dataclass
from functools import partial
from typing import Literal, Unpack

from pyspark.sql import DataFrame
from pyspark.sql import functions as sql
from pyspark.sql.pandas.types import to_arrow_schema

from .._options import SparkOptions
from . import _rows, _worker
from ._components import connected_components, with_components
from ._rows import Kind
from ._storage import Storage

__all__ = ["SparkResult", "solve"]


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
    """`optimal` if every batch is."""

    @property
    def gap(self) -> float:
        """The share of the cost that is not proved necessary, from 0 to 1."""
        return (self.cost - self.lower_bound) / self.cost if self.cost > 0 else 0.0


def solve(
    pairs: DataFrame,
    *,
    vertices: DataFrame | None = None,
    must_link: DataFrame | None = None,
    cannot_link: DataFrame | None = None,
    component_column: str | None = None,
    batch_pairs: int = 250_000,
    max_component_pairs: int = 20_000_000,
    **options: Unpack[SparkOptions],
) -> SparkResult:
    """Cluster a DataFrame of scored pairs.

    Args:
        pairs: One pair a row. Its columns are found, and its weights read, as by `corrclust.solve`.
        vertices: Records to cluster even if they are in no pair.
        must_link: Pairs that must share a cluster.
        cannot_link: Pairs that must not.
        component_column: A column that is equal for all positive pairs of one component, such as a blocking key.
            It saves the search for components.
        batch_pairs: About how many pairs of small components one task solves together.
        max_component_pairs: Refuse a component of more pairs than this, before a worker runs out of memory on it.
        options: As for `corrclust.solve`. `time_limit` and `threads` (here 1 by default) are for each batch.

    Raises:
        ValueError: For bad input, contradictory rules or a component that is too large.
    """
    if batch_pairs < 1:
        raise ValueError("batch_pairs must be at least 1")
    with Storage() as storage:
        lists = {Kind.VERTEX: vertices, Kind.MUST_LINK: must_link, Kind.CANNOT_LINK: cannot_link}
        job = _rows.gather(pairs, lists, component_column, options, storage)
        components = _find_components(job, component_column is not None, storage)
        tasks = _tasks(job.rows, components, batch_pairs, max_component_pairs, storage)
        schema = _worker.schema(tasks.schema)
        solve_batch = partial(_worker.solve_batch, options=job.options, answer=to_arrow_schema(schema))
        answers = storage.checkpoint(tasks.groupBy("batch").applyInArrow(lambda batch: solve_batch(batch), schema))

    totals = answers.agg(sql.min("error"), sql.sum("cost"), sql.sum("lower_bound"), sql.min("optimal"))
    error, cost, lower_bound, optimal = totals.collect()[0]
    if error is not None:
        raise ValueError(error)
    clusters = answers.where(sql.col("id").isNotNull()).drop(*_worker.TOTALS.names)
    return SparkResult(clusters, cost or 0.0, lower_bound or 0.0, "feasible" if optimal is False else "optimal")


def _find_components(job: _rows.Job, given: bool, storage: Storage) -> DataFrame:
    """The component of each node that is in a positive pair, a must-link or a loop."""
    joining = (sql.col("kind") == Kind.MUST_LINK.value) | (sql.col("a") == sql.col("b"))
    edges = job.rows.where(joining & (sql.col("kind") != Kind.VERTEX.value)).select("a", "b")
    positive = job.rows.where(job.is_positive)
    if not given:
        return connected_components(positive.select("a", "b").union(edges), storage)
    claims = storage.cache(positive.select(sql.explode(sql.array("a", "b")).alias("node"), "block").distinct())
    if edges.isEmpty() and claims.groupBy("node").count().where("count > 1").isEmpty():
        return claims.toDF("node", "component")
    # A must-link, or a record under two values of the column, ties those values together.
    return connected_components(edges.union(claims), storage)


def _tasks(rows: DataFrame, components: DataFrame, batch_pairs: int, most_pairs: int, storage: Storage) -> DataFrame:
    """The rows that matter, each with its `batch`. A pair between two components is negative and cut for free."""
    links = with_components(rows.where(sql.col("kind") != Kind.VERTEX.value), components)
    inside = links.where(sql.col("component_a") == sql.col("component_b"))
    alone = _rows.records(rows).join(components, sql.col("a") == sql.col("node"), "left_anti").distinct()
    needed = inside.withColumnRenamed("component_a", "component").drop("a", "b", "block", "component_b")
    needed = storage.cache(needed.unionByName(alone.withColumnRenamed("a", "component"), allowMissingColumns=True))

    sizes = storage.cache(needed.groupBy("component").agg(sql.count("*").alias("size")))
    is_large = sql.col("size") > batch_pairs // 2
    total, largest, large = sizes.agg(sql.sum("size"), sql.max("size"), sql.count_if(is_large)).collect()[0]
    if (largest or 0) > most_pairs:
        raise ValueError(
            f"a component holds {largest} pairs, more than max_component_pairs={most_pairs}, and one worker has to "
            "solve it whole: raise the threshold to break it up, or give the workers more memory and raise the limit"
        )
    shared = (total or 0) // batch_pairs + 1
    own = sql.broadcast(sizes.where(is_large))
    batch = sql.when(sql.col("size").isNull(), sql.pmod(sql.xxhash64("component"), sql.lit(shared)))
    batched = needed.join(own, "component", "left").withColumn("batch", batch.otherwise(sql.col("component")))
    # A stated number of partitions keeps Spark from merging tasks that are small in bytes but long to solve.
    return batched.drop("component", "size").repartition(2 * (shared + large), "batch")
