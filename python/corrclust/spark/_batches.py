"""Dealing the rows out to batches of whole components.

A pair's weight may depend on all the pairs of its two records. So a pair that leads from one batch to another goes
to both, with a mark that says which of its records is at home there.
"""

from enum import IntFlag

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as sql

from ._components import connected_components
from ._job import Job, Kind, node
from ._storage import Storage, setting

BROADCAST_RECORDS = 4_000_000
"""The components of so many records take about 200 MB on the driver and on each executor, and spare two shuffles."""


class Home(IntFlag):
    """Which records of a row belong to its batch."""

    LEFT = 1
    RIGHT = 2
    BOTH = 3


def batched_rows(job: Job, storage: Storage) -> tuple[DataFrame, int] | None:
    """The rows with their `batch` and `home`, and the number of batches, unless a component is too large for a task."""
    components = _find_components(job, storage)
    sizes = components.groupBy("component").count().agg(sql.sum("count"), sql.max("count")).collect()[0]
    records, largest = (size or 0 for size in sizes)
    if largest > job.task_pairs + 1:
        return None
    may_broadcast = setting(job.rows.sparkSession, "spark.sql.autoBroadcastJoinThreshold") != "-1"
    # The driver is to hold no more than a task does, and a record takes it as much as several pairs.
    is_broadcast = may_broadcast and records <= min(BROADCAST_RECORDS, job.task_pairs // 5)
    rows = job.rows.drop("block")
    for side in "lr":
        known = components.toDF("node", "known").hint("broadcast" if is_broadcast else "shuffle_hash")
        # A record that nothing can join is a component of its own.
        joined = rows.join(known, node(rows, side) == sql.col("node"), "left")
        rows = joined.withColumn(f"component_{side}", sql.coalesce("known", node(rows, side))).drop("node", "known")

    large: list[int] = []
    if largest * (largest - 1) // 2 > job.batch_pairs // 2 or job.count > job.task_pairs:
        rows = rows if is_broadcast else storage.cache(rows)
        sizes_of_large = _large_components(rows, job.batch_pairs // 2)
        if max(sizes_of_large.values(), default=0) > job.task_pairs:
            return None
        large = sorted(sizes_of_large)
    shared = job.count // job.batch_pairs + 1

    def batch(side: str) -> Column:
        component = sql.col(f"component_{side}")
        return sql.when(component.isin(large), component).otherwise(sql.pmod(component, sql.lit(shared)))

    left, right = batch("l"), batch("r")
    homes = sql.when(left == right, sql.array(sql.lit(Home.BOTH.value))).otherwise(
        sql.array(sql.lit(Home.LEFT.value), sql.lit(Home.RIGHT.value))
    )
    rows = rows.select("*", sql.explode(homes.cast("array<byte>")).alias("home"))
    rows = rows.withColumn("batch", sql.when(sql.col("home") == Home.RIGHT.value, right).otherwise(left))
    return rows.drop("component_l", "component_r"), shared + len(large)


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


def _large_components(rows: DataFrame, least_pairs: int) -> dict[int, int]:
    """The components that get a batch of their own, each with the number of pairs and rules that it brings there."""
    ends = sql.array_distinct(sql.array("component_l", "component_r"))
    touched = rows.where(~Kind.VERTEX.rows()).select(sql.explode(ends).alias("component"))
    return dict(map(tuple, touched.groupBy("component").count().where(sql.col("count") > least_pairs).collect()))
