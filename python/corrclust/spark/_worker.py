"""Solving batches of whole components, each in one task."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pyarrow
from pyspark.sql import DataFrame
from pyspark.sql import functions as sql
from pyspark.sql.types import BooleanType, DoubleType, StringType, StructField, StructType

from .._api import solve
from ._batches import Batched, Home
from ._job import Job, Kind, Totals, stems_of, with_present_sources
from ._storage import Storage
from ._tasks import map_groups

_TOTALS = StructType(
    [StructField("cost", DoubleType()), StructField("lower_bound", DoubleType()), StructField("optimal", BooleanType())]
)
"""The columns of the one row of each batch that is no record."""


def solve_in_batches(job: Job, batched: Batched, storage: Storage) -> tuple[DataFrame, Totals]:
    """The table of clusters, and its figures."""
    records = job.left(batched.rows).schema
    names = StructField("cluster_id", StringType() if "source" in job.stems else records["id"].dataType)
    # A limit of work, even one that is never reached, makes an exact run repeat on any number of threads.
    options = ({"work_limit": 2**63} if job.options.get("exact") else {}) | job.options
    schema = StructType([*records, names, *_TOTALS])
    work = partial(solve_batch, options)
    answers = map_groups(batched.rows, "batch", 2 * batched.batches, work, schema, is_sorted=not batched.are_small)
    answers = storage.checkpoint(answers, lasting=True, eager=False)
    totals = answers.agg(sql.min("error"), sql.sum("cost"), sql.sum("lower_bound"), sql.min("optimal"))
    error, cost, lower_bound, optimal = totals.collect()[0]
    if error is not None:
        raise ValueError(error)
    clusters = answers.where(sql.col("id").isNotNull()).drop("error", *_TOTALS.names)
    return clusters, Totals(cost or 0.0, lower_bound or 0.0, optimal is not False)


def rule_tables(rows: pyarrow.Table) -> dict[str, pyarrow.Table]:
    """The rules among some rows, as keywords."""
    kinds, stems = rows["kind"].to_numpy(), stems_of(rows.column_names)
    ends = rows.select([f"{stem}_{side}" for side in "lr" for stem in stems])
    is_frozen = kinds == Kind.FROZEN
    rules = {
        "must_link": ends.filter((kinds == Kind.MUST_LINK) | is_frozen),
        "cannot_link": ends.filter(kinds == Kind.CANNOT_LINK),
    }
    if is_frozen.any():
        heads = ends.filter(is_frozen).select([f"{stem}_r" for stem in stems]).rename_columns(stems)
        rules["all_distinct"] = heads.append_column("group", pyarrow.repeat("frozen", len(heads)))
    return rules


def solve_batch(options: dict[str, Any], batch: pyarrow.Table) -> Iterator[pyarrow.Table]:
    """Solve the rows of some whole components."""
    batch = batch.combine_chunks()
    kinds, homes = (batch[name].to_numpy() for name in ("kind", "home"))
    stems = stems_of(batch.column_names)

    def records(is_left: Any, is_right: Any) -> pyarrow.Table:
        ends = [batch.select([f"{stem}_{side}" for stem in stems]).rename_columns(stems) for side in "lr"]
        return pyarrow.concat_tables([ends[0].filter(is_left), ends[1].filter(is_right)])

    is_pair = kinds == Kind.PAIR
    pairs = batch.select([name for name in batch.column_names if name not in ("kind", "home", "batch", "mass")])
    tables = rule_tables(batch.filter(~is_pair & (homes == Home.BOTH)))
    # A record of a rule may have no pair in this batch.
    tables["vertices"] = records(~is_pair & (homes != Home.RIGHT), ~is_pair & (homes != Home.LEFT))
    # The records of other batches stay alone here, at no cost.
    guests = records(is_pair & (homes == Home.RIGHT), is_pair & (homes == Home.LEFT))
    if "mass" in batch.column_names:
        has_mass = batch["mass"].is_valid()
        given = records(has_mass, np.zeros(len(batch), bool)).append_column("mass", batch["mass"].drop_null())
        tables["masses"] = pyarrow.concat_tables([given, guests.append_column("mass", [np.ones(len(guests))])])
    pairs = pairs if is_pair.all() else pairs.filter(is_pair)
    result = solve(pairs, **tables, **with_present_sources(options, pairs, tables["vertices"]))
    yield pyarrow.table(
        {"cost": [result.cost], "lower_bound": [result.lower_bound], "optimal": [result.status == "optimal"]}
    )
    clusters = pyarrow.table(result.table)
    yield clusters.join(guests.cast(clusters.select(stems).schema), stems, join_type="left anti", use_threads=False)
