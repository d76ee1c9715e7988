"""Dealing the rows out to batches of whole components.

A pair's weight may depend on all the pairs of its two records. So a pair that leads from one batch to another goes
to both, with a mark that says which of its records is at home there.
"""

from enum import IntFlag
from typing import NamedTuple

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as sql

from ._components import connected_components
from ._job import Job, Kind, node
from ._storage import Storage, setting

BROADCAST_RECORDS = 4_000_000
"""The components of so many records take about 200 MB on the driver and on each executor, and spare two shuffles."""
_SAMPLED_PER_BATCH = 2000
"""Components are sized from a sample of this density. One that fills a task has 4,000 pairs or more in it."""
_DOUBT = 0.25
"""That errs by under 2%. A size that comes this near to the limit of a task is counted in full all the same."""


class Home(IntFlag):
    """Which records of a row belong to its batch."""

    LEFT = 1
    RIGHT = 2
    BOTH = 3


class Batched(NamedTuple):
    rows: DataFrame
    """With their `batch` and `home`."""
    batches: int
    are_small: bool
    """Whether a task may hold several batches at once."""


def batched_rows(job: Job, storage: Storage) -> Batched | None:
    """The rows in batches, unless a component is too large for a task."""
    components = _find_components(job, storage)
    sizes = components.groupBy("component").count().agg(sql.sum("count"), sql.max("count")).collect()[0]
    records, largest = (size or 0 for size in sizes)
    if largest > job.task_pairs + 1:
        return None
    large: dict[int, int] = {}
    if largest * (largest - 1) // 2 > job.batch_pairs // 2 or job.count > job.task_pairs:
        large = _large_components(job, components, job.batch_pairs // _SAMPLED_PER_BATCH + 1)
        if abs(max(large.values(), default=0) / job.task_pairs - 1) < _DOUBT and job.batch_pairs >= _SAMPLED_PER_BATCH:
            large = _large_components(job, components, 1)
        if max(large.values(), default=0) > job.task_pairs:
            return None
    may_broadcast = setting(job.rows.sparkSession, "spark.sql.autoBroadcastJoinThreshold") != "-1"
    # The driver is to hold no more than a task does, and a record takes it as much as several pairs.
    is_broadcast = may_broadcast and records <= min(BROADCAST_RECORDS, job.task_pairs // 5)
    rows = _with_components(job.rows.drop("block"), components.hint("broadcast" if is_broadcast else "shuffle_hash"))
    shared = job.count // job.batch_pairs + 1

    def batch(side: str) -> Column:
        component = sql.col(f"component_{side}")
        return sql.when(component.isin(sorted(large)), component).otherwise(sql.pmod(component, sql.lit(shared)))

    left, right = batch("l"), batch("r")
    homes = sql.when(left == right, sql.array(sql.lit(Home.BOTH.value))).otherwise(
        sql.array(sql.lit(Home.LEFT.value), sql.lit(Home.RIGHT.value))
    )
    rows = rows.select("*", sql.explode(homes.cast("array<byte>")).alias("home"))
    rows = rows.withColumn("batch", sql.when(sql.col("home") == Home.RIGHT.value, right).otherwise(left))
    are_small = 8 * max(job.batch_pairs, *large.values(), 0) <= job.task_pairs
    return Batched(rows.drop("component_l", "component_r"), shared + len(large), are_small)


def _find_components(job: Job, storage: Storage) -> DataFrame:
    """The component of each node that is in a must-link or in a pair that may join."""
    ends = [node(job.rows, "l").alias("a"), node(job.rows, "r").alias("b")]
    is_must_link = Kind.MUST_LINK.rows(Kind.FROZEN)
    if "block" not in job.rows.columns:
        return connected_components(job.rows.where(is_must_link | job.may_join).select(*ends), job.task_pairs, storage)
    must_links, joining = job.rows.where(is_must_link).select(*ends), job.rows.where(job.may_join)
    claims = storage.cache(joining.select(sql.explode(sql.array(*ends)).alias("node"), "block").distinct())
    if must_links.isEmpty() and claims.groupBy("node").count().where("count > 1").isEmpty():
        return claims.toDF("node", "component")
    # A must-link, or a record under two values of the column, ties those values together.
    return connected_components(must_links.union(claims), job.task_pairs, storage)


def _with_components(rows: DataFrame, components: DataFrame) -> DataFrame:
    for side in "lr":
        # A record that nothing can join is a component of its own.
        joined = rows.join(components.toDF("node", "known"), node(rows, side) == sql.col("node"), "left")
        rows = joined.withColumn(f"component_{side}", sql.coalesce("known", node(rows, side))).drop("node", "known")
    return rows


def _large_components(job: Job, components: DataFrame, stride: int) -> dict[int, int]:
    """The components that get a batch of their own, with the pairs and rules that each brings there.

    Those are counted in one row of every `stride`, chosen by hash so that the order of the rows changes nothing.
    """
    sample = job.rows.where(~Kind.VERTEX.rows() & (sql.xxhash64(*job.rows.columns) % stride == 0))
    ends = sql.explode(sql.array_distinct(sql.array("component_l", "component_r"))).alias("component")
    counts = _with_components(sample, components.hint("shuffle_hash")).select(ends).groupBy("component").count()
    large = counts.where(sql.col("count") * stride > job.batch_pairs // 2)
    return {component: count * stride for component, count in large.collect()}
