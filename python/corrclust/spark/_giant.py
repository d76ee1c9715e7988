"""Clustering a job whose components no task holds. The core decides everything; here records become its nodes."""

from collections.abc import Iterator
from functools import partial
from itertools import chain, count
from typing import Any

import pyarrow
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as sql
from pyspark.sql.types import IntegralType, StringType, StructField, StructType

from .. import _native
from .._options import split
from .._problem import read
from ._components import connected_components
from ._job import Job, Kind, Totals, no_pairs, source_names, stems_of
from ._steps import RuleConflict, Run
from ._storage import Storage
from ._tasks import joined, map_chunks, map_groups
from ._weights import Weighed, weigh

_MOST_SOURCES = 128
_TOLERANCE = 1e-9
"""The share of the cost that summing in floating point may leave between it and a bound that meets it."""


def solve_in_regions(job: Job, storage: Storage) -> tuple[DataFrame, Totals]:
    """The table of clusters, and its figures."""
    records = storage.checkpoint(job.records(job.rows))
    keys, weighed, summary = _Keys(job, records), weigh(job, storage), job.summary
    forbidden = job.rows.where(Kind.CANNOT_LINK.rows()).select(*keys.ends, sql.lit(-float("inf")))
    pairs = weighed.pairs.select(*keys.ends, "weight").union(forbidden)
    terms = {
        "size": job.count + keys.count,
        "task_pairs": job.task_pairs,
        "unlisted": summary["unlisted"],
        "network": summary["objective"] and (summary["objective"], summary["resolution"]),
        "repeats": summary["repeats"],
        "max_size": job.options.get("max_size"),
        "joins_ties": _native.model(job.sample._native)[1],
    }
    described = _described(job, records, weighed, keys, storage)
    records = records.withColumn("node", keys.of())
    try:
        labels, (cost, lower_bound, quality) = Run(terms, split(job.options)[1]).solve(pairs, described, storage)
    except RuleConflict as conflict:
        cause, key = conflict.args
        name = records.where(sql.col("node") == key).select(job.name()).collect()[0][0]
        raise ValueError(f'the rules contradict each other: {cause}, among the records that go with "{name}"') from None
    clusters = _named(job, storage.checkpoint(joined(records, labels, "node").drop("node")), keys.count)
    is_optimal = cost - lower_bound <= min(_TOLERANCE * cost, 0.5)
    return storage.checkpoint(clusters, lasting=True), Totals(cost, lower_bound, is_optimal, quality)


class _Keys:
    """A hash that tells all records apart. Among a billion, the first that is tried fails once in forty times."""

    def __init__(self, job: Job, records: DataFrame) -> None:
        self._stems, self.count = job.stems, records.count()
        for self._salt in count():
            # The hash of one integer is a permutation.
            if _has_integer_ids(job) or records.select(self.of()).distinct().count() == self.count:
                break
        self.ends = [self.of(f"_{side}").alias(f"node_{side}") for side in "lr"]

    def of(self, suffix: str = "") -> Column:
        return sql.xxhash64(sql.lit(self._salt), *(stem + suffix for stem in self._stems))


def _has_integer_ids(job: Job) -> bool:
    return job.stems == ["id"] and isinstance(job.rows.schema["id_l"].dataType, IntegralType)


def _described(job: Job, records: DataFrame, weighed: Weighed, keys: _Keys, storage: Storage) -> DataFrame:
    """`node`, `bundle`, `source`, `frozen` and `mass` of each record."""
    source, bundle, frozen, mass = (
        _source_numbers(job, records),
        sql.col("node"),
        sql.lit(0),
        sql.lit(weighed.usual_mass),
    )
    if weighed.masses is not None:
        records, mass = joined(records, weighed.masses, job.stems, "left"), sql.coalesce("mass", mass)
    records = records.withColumn("node", keys.of())
    links = job.rows.where(Kind.MUST_LINK.rows(Kind.FROZEN)).select(*keys.ends, "kind")
    if not links.isEmpty():
        sets = connected_components(links.drop("kind").toDF("a", "b"), job.task_pairs, storage)
        heads = links.where(Kind.FROZEN.rows() & sql.expr("node_l = node_r")).selectExpr(
            "node_l as node", "1 as frozen"
        )
        records = joined(joined(records, sets, "node", "left"), heads, "node", "left")
        bundle, frozen = sql.coalesce("component", "node"), sql.coalesce("frozen", frozen)
    cells = records.select("node", bundle, source.cast("long"), frozen.cast("long"), mass)
    return cells.toDF("node", "bundle", "source", "frozen", "mass")


def _source_numbers(job: Job, records: DataFrame) -> Column:
    """A number for each source that is free of duplicates, and -1 for the others."""
    names = source_names(job.options.get("distinct_source"))
    if job.options.get("one_per_source"):
        names = [row[0] for row in records.selectExpr("string(source)").distinct().limit(_MOST_SOURCES + 1).collect()]
    if len(set(names)) > _MOST_SOURCES:
        raise ValueError(f"one record per source works with at most {_MOST_SOURCES} sources")
    if not names:
        return sql.lit(-1)
    numbers = sql.create_map(*map(sql.lit, chain.from_iterable(zip(sorted(set(names)), count()))))
    return sql.coalesce(sql.try_element_at(numbers, sql.col("source").cast("string")), sql.lit(-1))


def _named(job: Job, members: DataFrame, records: int) -> DataFrame:
    """Name each `cluster` after its smallest member."""
    if _has_integer_ids(job):
        names = members.groupBy("cluster").agg(sql.min("id").alias("cluster_id"))
    else:
        # Natural order is the core's to tell. It sees a huge cluster in chunks, and then the first of each.
        kind = StringType() if "source" in job.stems else members.schema["id"].dataType
        schema, work = StructType([*members.schema, StructField("cluster_id", kind)]), partial(_firsts, job.reading)
        batches = records // job.batch_pairs + 1
        firsts = map_chunks(members, job.batch_pairs, work, schema).drop("error", "cluster_id")
        names = map_groups(
            firsts.withColumn("batch", sql.pmod("cluster", sql.lit(batches))), "batch", batches, work, schema
        )
    return joined(members, names.select("cluster", "cluster_id"), "cluster").select(*job.stems, "cluster_id")


def _firsts(reading: dict[str, Any], members: pyarrow.Table) -> Iterator[pyarrow.Table]:
    stems = stems_of(members.column_names)
    records = members.select(stems)
    problem = read(no_pairs(records), vertices=records, **{name: reading[name] for name in ("allow", "placeholders")})
    table = pyarrow.table(problem.clustering(records.append_column("cluster_id", members["cluster"])).table)
    firsts = table.group_by("cluster_id", use_threads=False).aggregate([(stem, "first") for stem in stems])
    firsts = firsts.rename_columns({f"{stem}_first": stem for stem in stems})
    firsts = firsts.select(stems).cast(records.schema).append_column("cluster_id", firsts["cluster_id"])
    yield firsts.join(members.select([*stems, "cluster"]), stems, join_type="inner", use_threads=False)
