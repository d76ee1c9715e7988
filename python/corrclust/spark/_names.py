"""The names of a later run's clusters, and its change log, by the code that makes them on one machine.

An earlier name can only go to a cluster that shares a record with it. So each task gets some whole components of those
overlaps. A new name depends on all of the earlier run, which the tasks first sum up in a digest.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

import pyarrow
from pyspark.sql import DataFrame
from pyspark.sql import functions as sql
from pyspark.sql.types import IntegralType, LongType, StringType, StructField, StructType

from .. import _inputs, _native
from .._problem import Problem
from ._components import connected_components
from ._job import Job, Later, check_overlap, no_pairs, stems_of
from ._storage import Storage
from ._tasks import checked, joined, map_groups

Digest = tuple[int, int]
"""A sum of hashes, and bits that each say that some name is of a certain kind."""
_DIGESTS = StructType([StructField("sum", StringType()), StructField("kinds", LongType())])
_CHANGES = StructType(
    [StructField("change", StringType()), *(StructField(name, LongType()) for name in ("shared", "size"))]
)


def rename(job: Job, clusters: DataFrame, later: Later, storage: Storage) -> tuple[DataFrame, DataFrame | None]:
    """The clusters under their lasting names, and the change log if there are earlier ones."""
    rows = _batched(job, clusters, later, storage)
    batches = rows.count() // job.batch_pairs + 1
    rows = storage.checkpoint(rows.withColumn("batch", sql.pmod("batch", sql.lit(batches))))
    keywords = {name: job.options[name] for name in ("allow", "placeholders")}
    keywords |= {"opaque_names": later.has_opaque_names, "freeze": later.is_frozen}
    parts = checked(map_groups(rows, "batch", batches, partial(_digest, keywords), _DIGESTS), storage)
    total, kinds = parts.agg(sql.sum(sql.col("sum").cast("decimal(38,0)")), sql.bit_or("kinds")).collect()[0]

    named = clusters.schema["cluster_id"] if later.previous is None else later.previous.schema["earlier"]
    kind = LongType() if isinstance(named.dataType, IntegralType) else named.dataType
    names = [StructField("cluster_id", kind), StructField("previous_id", kind)]
    schema = StructType([*clusters.select(job.stems).schema, *names, *_CHANGES, StructField("batch", LongType())])
    salt = int(total or 0)
    while True:
        work = partial(_name, keywords, (salt % 2**64, kinds or 0))
        found = checked(map_groups(rows, "batch", batches, work, schema), storage, lasting=True)
        if batches == 1 or not _has_clash(found, rows, kind):
            break
        salt += 1
    changes = found.where("change is not null").select("change", "cluster_id", "previous_id", "shared", "size")
    return found.where("change is null").select(*job.stems, "cluster_id"), None if later.previous is None else changes


def _batched(job: Job, clusters: DataFrame, later: Later, storage: Storage) -> DataFrame:
    """Each record of either run with its `cluster`, its `earlier` one, whether it is `updated`, and its `batch`."""
    rows = clusters.select(*job.stems, sql.xxhash64("cluster_id").alias("hash"), sql.col("cluster_id").alias("cluster"))
    if later.previous is None:
        return rows.withColumnRenamed("hash", "batch")
    rows = storage.checkpoint(joined(rows, later.previous, job.stems, "full"))
    known, earlier, today = rows.agg(
        sql.count_if(sql.expr("hash is not null and earlier is not null")), sql.count("earlier"), sql.count("hash")
    ).collect()[0]
    if today > 0 and earlier == 0:
        raise ValueError("previous: there are no earlier clusters here, so every name would be lost")
    if not later.is_frozen:
        check_overlap(job.plan, "previous", earlier, known, today)
    if later.updated is not None:
        rows = joined(rows, later.updated.distinct().withColumn("updated", sql.lit(True)), job.stems, "left")
    of_earlier = sql.when(sql.col("earlier").isNotNull(), sql.xxhash64(sql.lit(0), "earlier"))
    overlaps = rows.select(sql.col("hash").alias("a"), of_earlier.alias("b")).dropna().distinct()
    components = connected_components(storage.checkpoint(overlaps), job.task_pairs, storage)
    rows = joined(rows.withColumn("node", sql.coalesce(of_earlier, "hash")), components, "node", "left")
    return rows.withColumn("batch", sql.coalesce("component", "node")).drop("hash", "node", "component")


def _has_clash(found: DataFrame, rows: DataFrame, kind: Any) -> bool:
    """Whether two batches have or had the same name, which is likely only among many millions of numbers."""
    names = found.where("change is null").select("cluster_id", "batch")
    if "earlier" in rows.columns:
        names = names.union(rows.where("earlier is not null").select(sql.col("earlier").cast(kind), "batch"))
    return not names.groupBy("cluster_id").agg(sql.expr("min(batch) < max(batch) as clash")).where("clash").isEmpty()


def _read(keywords: dict[str, Any], whole: Digest | None, rows: pyarrow.Table) -> tuple[Problem, Digest]:
    stems, is_present = stems_of(rows.column_names), rows["cluster"].is_valid()
    tables = {"vertices": rows.filter(is_present).select(stems)}
    if "earlier" in rows.column_names:
        previous = rows.filter(rows["earlier"].is_valid()).select([*stems, "earlier"])
        if pyarrow.types.is_integer(previous["earlier"].type):
            # Smaller numbers would have to be counted up, one cluster after the other.
            previous = previous.set_column(len(stems), "earlier", previous["earlier"].cast("int64"))
        tables["previous"] = previous.rename_columns({"earlier": "cluster_id"})
    if "updated" in rows.column_names:
        tables["updated"] = (
            rows.filter(rows["updated"]).select([*stems, "cluster"]).rename_columns({"cluster": "group"})
        )
    settings = tables | keywords | {"threads": 1}
    source, _ = _inputs.pairs_source(no_pairs(rows), settings)
    problem, digest = _native.part_for_names(source, settings, whole)
    return Problem(problem), digest


def _digest(keywords: dict[str, Any], rows: pyarrow.Table) -> Iterator[pyarrow.Table]:
    total, kinds = _read(keywords, None, rows)[1]
    yield pyarrow.table({"sum": [str(total)], "kinds": [kinds]})


def _name(keywords: dict[str, Any], digest: Digest, rows: pyarrow.Table) -> Iterator[pyarrow.Table]:
    today = rows.filter(rows["cluster"].is_valid()).select([*stems_of(rows.column_names), "cluster"])
    clustering = _read(keywords, digest, rows)[0].clustering(today.rename_columns({"cluster": "cluster_id"}))
    table = pyarrow.table(clustering.table)
    yield table.append_column("batch", pyarrow.repeat(rows["batch"][0], len(table)))
    if "earlier" in rows.column_names:
        yield pyarrow.table(clustering.changes)
