"""Margins and questions, by the code that finds them on one machine.

Both look from a cluster to those that it has pairs with. So a task gets some clusters as its own, with all their pairs,
and as guests the clusters at the other ends, with the pairs inside those.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial, reduce
from typing import Any

import numpy as np
import pyarrow
import pyarrow.compute
from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as sql
from pyspark.sql.types import BooleanType, DoubleType, LongType, StructField, StructType

from .. import _native
from .._clustering import Clustering
from .._problem import read
from ._job import Job, Kind, with_both, with_present_sources
from ._storage import Storage
from ._tasks import checked, joined, map_groups
from ._weights import weigh
from ._worker import rule_tables

_GUESTS_PER_PAIR = 16
"""A batch is given so few pairs of its own that each may bring this many others."""


def confidence(job: Job, clusters: DataFrame, storage: Storage) -> DataFrame:
    """The clusters with `margin`, `tied` and `next_best`."""
    more = [StructField("margin", DoubleType()), StructField("tied", BooleanType())]
    schema = StructType([*clusters.schema, *more, StructField("next_best", clusters.schema["cluster_id"].dataType)])
    return _Batches(job, clusters, storage).map(_margins, schema)


def questions(job: Job, clusters: DataFrame, limit: int, storage: Storage) -> DataFrame:
    """The `limit` pairs whose answers are expected to change most."""
    batches = _Batches(job, clusters, storage)
    mean = batches.rows.where(Kind.PAIR.rows()).agg(sql.avg(sql.abs("weight"))).collect()[0][0]
    bits = _native.bits_of_weights(job.sample._native, mean or 1.0)
    more = [
        StructField("together", BooleanType()),
        StructField("worth", DoubleType()),
        StructField("pairs_at_stake", LongType()),
    ]
    found = batches.map(partial(_ask, bits, limit), StructType([*job.rows.select(job.ends).schema, *more]))
    order = [sql.desc("worth"), *map(sql.col, job.ends)]
    return (
        found.orderBy(order)
        .limit(limit)
        .select(
            sql.row_number()
            .over(Window.partitionBy(sql.col("worth").isNull()).orderBy(order))
            .cast("long")
            .alias("rank"),
            *(job.name(f"_{side}").alias(f"id_{side}") for side in "lr"),
            sql.lit(None).cast("double").alias("match"),
            sql.when(sql.col("together"), "together").otherwise("apart").alias("now"),
            "pairs_at_stake",
        )
    )


@dataclass(frozen=True)
class _Part:
    """What one task sees."""

    clustering: Clustering
    records: pyarrow.Table
    """In the order of the vertices, with their `cluster_id` and whether it is the task's `own`."""


class _Batches:
    def __init__(self, job: Job, clusters: DataFrame, storage: Storage) -> None:
        if job.summary["objective"] is not None:
            raise ValueError(
                "margins and reviews of a network are for one machine: read(edges, ...).clustering(clusters)"
            )
        self._job, self._storage, weighed = job, storage, weigh(job, storage)
        records = clusters.withColumn("mass", sql.lit(weighed.usual_mass))
        if weighed.masses is not None:
            records = joined(clusters, weighed.masses, job.stems, "left").fillna({"mass": weighed.usual_mass})
        ends = (sql.col(name).alias(f"{name}_{side}") for side in "lr" for name in clusters.columns)
        rules = job.rows.where(~Kind.PAIR.rows(Kind.VERTEX)).select("kind", *job.ends)
        pairs = weighed.pairs.withColumn("kind", Kind.PAIR.cell()).unionByName(rules, allowMissingColumns=True)
        parts = [with_both(pairs, clusters, "inner"), records.select(Kind.VERTEX.cell(), *ends, "mass")]
        self.rows = storage.checkpoint(reduce(lambda a, b: a.unionByName(b, allowMissingColumns=True), parts))

    def map(self, work: Callable[[_Part], pyarrow.Table], schema: StructType) -> DataFrame:
        job, storage = self._job, self._storage
        count = job.count // max(min(job.batch_pairs, job.task_pairs // _GUESTS_PER_PAIR), 1) + 1
        left, right = (sql.pmod(sql.xxhash64(f"cluster_id_{side}"), sql.lit(count)) for side in "lr")
        inside = self.rows.where("cluster_id_l = cluster_id_r")
        between = self.rows.where("cluster_id_l != cluster_id_r")
        between = between.withColumn("batch", sql.explode(sql.array_distinct(sql.array(left, right))))
        wanted = between.select("batch", sql.explode(sql.array("cluster_id_l", "cluster_id_r")).alias("cluster_id_l"))
        guests = joined(inside, wanted.where(sql.col("batch") != left).distinct(), "cluster_id_l")
        rows = between.unionByName(guests).unionByName(inside.withColumn("batch", left))
        rows = storage.checkpoint(rows.withColumn("own", sql.col("batch") == left).drop("cluster_id_r"))
        largest = rows.where(Kind.PAIR.rows()).groupBy("batch").count().agg(sql.max("count")).collect()[0][0]
        if (largest or 0) > job.task_pairs:
            raise ValueError(
                f"some clusters and their neighbours have {largest} pairs, and one task has to hold them for this; "
                "raise max_component_pairs, or on one machine use read(pairs, ...).clustering(clusters)"
            )
        kept = ("allow", "placeholders", "one_per_source", "distinct_source", "repeats", "max_size", "threads")
        reading = {name: job.options.get(name) for name in kept} | {
            "scale": "linear",
            "unlisted": job.summary["unlisted"],
        }
        run = partial(_on_part, job.stems, reading, work)
        return checked(map_groups(rows, "batch", count, run, schema), storage, lasting=True)


def _on_part(
    stems: list[str], reading: dict[str, Any], work: Callable[[_Part], pyarrow.Table], rows: pyarrow.Table
) -> Iterator[pyarrow.Table]:
    kinds, ends = rows["kind"].to_numpy(), [f"{stem}_{side}" for side in "lr" for stem in stems]
    records = rows.filter(kinds == Kind.VERTEX).select([*ends[: len(stems)], "cluster_id_l", "mass", "own"])
    records = records.rename_columns([*stems, "cluster_id", "mass", "own"])
    tables = {"vertices": records.select(stems), **rule_tables(rows)}
    tables |= {"masses": records.select([*stems, "mass"])} if reading["unlisted"] < 0 else {}
    problem = read(
        rows.filter(kinds == Kind.PAIR).select([*ends, "weight"]), **tables, **with_present_sources(reading, records)
    )
    vertices = pyarrow.table(problem._native.records()).cast(records.select(stems).schema)
    vertices = vertices.append_column("vertex", [np.arange(len(vertices))])
    records = vertices.join(records, stems, use_threads=False).sort_by("vertex").combine_chunks()
    yield work(
        _Part(problem.clustering(records["cluster_id"].chunk(0).dictionary_encode().indices.to_numpy()), records)
    )


def _margins(part: _Part) -> pyarrow.Table:
    found, records = pyarrow.table(part.clustering.confidence), part.records
    # The task has named the clusters in its own way.
    members = pyarrow.compute.index_in(found["next_best"], value_set=found["cluster_id"].combine_chunks())
    for name, cells in [
        ("margin", found["margin"]),
        ("tied", found["tied"]),
        ("next_best", records["cluster_id"].take(members)),
    ]:
        records = records.append_column(name, cells)
    return records.filter(records["own"])


def _ask(bits: list[float], limit: int, part: _Part) -> pyarrow.Table:
    own = part.records["own"].to_numpy()
    asked = [
        row for row in _native.questions(part.clustering.problem._native, part.clustering._native, bits) if own[row[0]]
    ]
    left, right, together, doubts, stakes = (np.array([row[cell] for row in asked[:limit]]) for cell in range(5))
    stems = [stem for stem in ("source", "id") if stem in part.records.column_names]
    ends = {
        f"{stem}_{side}": part.records[stem].take(end.astype("i8"))
        for side, end in (("l", left), ("r", right))
        for stem in stems
    }
    return pyarrow.table(ends | {"together": together, "worth": doubts * stakes, "pairs_at_stake": stakes})
