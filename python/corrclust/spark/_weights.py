"""The weights of a job's pairs, for the tasks that do not hold whole components."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pyarrow
import pyarrow.compute
from pyspark.sql import DataFrame
from pyspark.sql import functions as sql
from pyspark.sql.types import DoubleType, StructField, StructType

from .. import _native
from .._problem import read
from ._job import Job, Kind, node, with_present_sources
from ._storage import Storage
from ._tasks import checked, joined, map_chunks, map_groups

_CHUNK_ROWS = 500_000
_CONTEXT_PER_PAIR = 32
"""A batch is given so few pairs to weigh that each may bring this many others."""


@dataclass(frozen=True)
class Weighed:
    pairs: DataFrame
    """The two records and their `weight`. A pair may repeat."""
    masses: DataFrame | None
    """Some records with their `mass`. That of the others is `usual_mass`."""
    usual_mass: float


def weigh(job: Job, storage: Storage) -> Weighed:
    """The weights and masses that one machine would give the job."""
    pairs = job.rows.where(Kind.PAIR.rows())
    if job.summary["weighting"] == "context":
        return _in_context(job, pairs, storage)
    if "weight" not in pairs.columns:
        return Weighed(pairs.select(*job.ends, sql.lit(1.0).alias("weight")), job.masses, 1.0)
    pairs = pairs.select(*job.ends, "weight")
    if job.summary["objective"] is None and (job.summary["scale"], job.summary["threshold"]) != ("linear", 0):
        keywords = {name: job.options.get(name) for name in ("scale", "threshold", "threshold_probability", "allow")}
        chunks = map_chunks(pairs, min(job.task_pairs, _CHUNK_ROWS), partial(_plain, keywords), pairs.schema)
        pairs = checked(chunks, storage)
    return Weighed(pairs, job.masses, 1.0)


def _plain(keywords: dict[str, Any], chunk: pyarrow.Table) -> Iterator[pyarrow.Table]:
    """Each score is read as that of a pair of its own, so none is combined with another."""
    left = 2 * np.arange(len(chunk))
    scores = pyarrow.table({"id_l": left, "id_r": left + 1, "weight": chunk["weight"]})
    weights = read(scores, unlisted=-1, threads=1, **keywords).pairs["weight"]
    yield chunk.drop_columns("weight").append_column("weight", [weights])


def _in_context(job: Job, pairs: DataFrame, storage: Storage) -> Weighed:
    """A weight depends on all pairs of its two records, so a batch gets those beside the pairs that it is to weigh."""
    nodes = [node(pairs, side).alias(f"node_{side}") for side in "lr"]
    numbered = sql.monotonically_increasing_id().alias("row")
    pairs = pairs.select(*job.ends, "weight", *nodes, job.may_join.alias("may_join"), numbered)
    pairs = storage.checkpoint(pairs.where("node_l != node_r"))
    ends = pairs.withColumn("node", sql.explode(sql.array("node_l", "node_r")))
    # Records with the same least partner have most of their pairs' records in common.
    least = sql.when(sql.col("may_join"), sql.least("node_l", "node_r")).otherwise(sql.col("node"))
    records = storage.checkpoint(ends.groupBy("node").agg(sql.count("*").alias("degree"), sql.min(least).alias("near")))
    degree = records.agg(sql.max("degree")).collect()[0][0] or 0
    if 4 * degree > job.task_pairs:
        raise ValueError(
            f"one record has {degree} pairs, too many to weigh in context within a task; "
            f'give weighting="plain", or max_component_pairs={4 * degree}'
        )
    own = _deal(job, pairs, records, storage)

    columns = [*job.ends, "weight", "row", "batch"]
    context = joined(ends, _needs(own), "node").select(columns)
    rows = own.select(*columns, sql.lit(True).alias("own")).union(context.withColumn("own", sql.lit(False)))
    schema = StructType([*pairs.select(*job.ends, "weight").schema, StructField("mass", DoubleType())])
    work = partial(_weigh_batch, job.stems, job.reading)
    found = checked(map_groups(rows, "batch", 4 * job.count // job.batch_pairs + 1, work, schema), storage)
    masses = job.left(found.where("mass is not null"), "mass").groupBy(job.stems).agg(sql.min("mass").alias("mass"))
    return Weighed(found.where("mass is null").drop("mass"), masses, _mass_alone(job))


def _deal(job: Job, pairs: DataFrame, records: DataFrame, storage: Storage) -> DataFrame:
    """The pairs with their `batch`. One that would hold too much is split by hash, until none does."""
    for side in "lr":
        pairs = joined(pairs, records.toDF(f"node_{side}", f"degree_{side}", f"near_{side}"), f"node_{side}")
    is_left = sql.struct("degree_l", "node_l") < sql.expr("named_struct('degree_l', degree_r, 'node_l', node_r)")
    batches = job.count // max(min(job.batch_pairs, job.task_pairs // _CONTEXT_PER_PAIR), 1) + 1
    near = sql.when(is_left, sql.col("near_l")).otherwise(sql.col("near_r"))
    pairs = pairs.select(
        *job.ends, "weight", "row", "node_l", "node_r", sql.pmod(near, sql.lit(batches)).alias("batch")
    )
    identity = sql.xxhash64(sql.least("node_l", "node_r"), sql.greatest("node_l", "node_r"), "batch")
    while True:
        pairs = storage.checkpoint(pairs)
        loads = joined(_needs(pairs), records, "node").groupBy("batch").agg(sql.sum("degree").alias("load"))
        loads = storage.checkpoint(loads.where(sql.col("load") > max(job.task_pairs // 2, 2)))
        if loads.isEmpty():
            return pairs
        parts = sql.ceil(4 * sql.col("load") / job.task_pairs)
        batch = sql.when(parts.isNull(), sql.col("batch")).otherwise(sql.xxhash64("batch", sql.pmod(identity, parts)))
        pairs = joined(pairs, loads, "batch", "left").withColumn("batch", batch).drop("load")


def _needs(pairs: DataFrame) -> DataFrame:
    return pairs.select("batch", sql.explode(sql.array("node_l", "node_r")).alias("node")).distinct()


def _weigh_batch(stems: list[str], reading: dict[str, Any], rows: pyarrow.Table) -> Iterator[pyarrow.Table]:
    left, right = ([f"{stem}_{side}" for stem in stems] for side in "lr")
    once = rows.take(np.unique(rows["row"].to_numpy(), return_index=True)[1]).select([*left, *right, "weight"])
    problem = read(once, **with_present_sources(reading, once))
    own = rows.filter(rows["own"]).select([*left, *right])
    own = pyarrow.concat_tables([own, own.select([*right, *left]).rename_columns([*left, *right])])
    weighed = pyarrow.table(problem.pairs).cast(once.schema)
    yield weighed.join(own, [*left, *right], join_type="left semi", use_threads=False)
    records = pyarrow.table(problem._native.records()).rename_columns(left).cast(own.select(left).schema)
    records = records.append_column("mass", [_native.model(problem._native)[0]])
    yield records.join(own, left, join_type="left semi", use_threads=False)


def _mass_alone(job: Job) -> float:
    """The mass of a record that is in no pair."""
    keywords: dict[str, Any] = job.reading | {"one_per_source": False, "distinct_source": None}
    score = job.summary["threshold"]
    problem = read({"id_l": [0], "id_r": [1], "weight": [score]}, vertices=[0, 1, 2], **keywords)
    return float(_native.model(problem._native)[0][2])
