"""Labels and frozen clusters as rows of rules."""

from dataclasses import replace
from functools import reduce
from typing import Any

import pyarrow
from pyspark.sql import DataFrame
from pyspark.sql import functions as sql

from .._api import solve
from ._job import Job, Kind, Later, as_side, check_overlap, still_open, with_both, with_present_sources
from ._storage import Storage
from ._tasks import joined


def settle(job: Job, later: Later, storage: Storage) -> Job:
    """The job without its deleted records, and with the rules that a later run adds."""
    if later.is_frozen and later.previous is not None:
        paired = job.records(job.rows.where(Kind.PAIR.rows()))
        names, records = (frame.select(job.name_text().alias("name")) for frame in (later.previous, paired))
        _check_known(job, "previous", names, records, may_be_new=True)
    if not (later.labels or later.is_frozen):
        return job
    rows = job.rows
    if later.deleted is not None:
        names, records = (frame.select(job.name_text().alias("name")) for frame in (later.deleted, job.records(rows)))
        _check_known(job, "deleted", names, records, may_be_new=True)
        if later.updated is not None:
            job.refuse_any(
                joined(later.updated, later.deleted, job.stems), "is both deleted and updated; keep it in one list"
            )
        rows = storage.checkpoint(_without(job, rows, later.deleted))
    labels = _resolved(job, rows, later, storage) if later.labels else None
    parts = [] if labels is None else [labels]
    if later.is_frozen:
        frozen = _frozen(job, rows, later)
        frozen = storage.checkpoint(frozen if labels is None else _revised(job, rows, frozen, labels))
        parts.append(_held_together(job, frozen))
        if job.summary["objective"] is None:
            rows = still_open(rows, frozen)
    rows = reduce(lambda first, second: first.unionByName(second, allowMissingColumns=True), parts, rows)
    rows = storage.checkpoint(rows, lasting=True)
    return replace(job, rows=rows, count=rows.count())


def _without(job: Job, rows: DataFrame, deleted: DataFrame) -> DataFrame:
    """The partner of a deleted record stays, as a vertex."""
    marked = with_both(rows, deleted.distinct().withColumn("gone", sql.lit(True)))
    kept = marked.where("gone_l is null and gone_r is null").select(rows.columns)
    for side, other in ("lr", "rl"):
        ends = (sql.col(f"{stem}_{side}").alias(f"{stem}_{end}") for end in "lr" for stem in job.stems)
        partners = marked.where(f"gone_{side} is null and gone_{other}").select(Kind.VERTEX.cell(), *ends)
        kept = kept.unionByName(partners, allowMissingColumns=True)
    return kept


def _resolved(job: Job, rows: DataFrame, later: Later, storage: Storage) -> DataFrame:
    """The labels as must-links and cannot-links. Those of records that have gone are passed over."""
    session, everyone = rows.sparkSession, storage.checkpoint(job.records(rows).withColumn("name", job.name_text()))
    for table in later.labels:
        names = session.createDataFrame([(name,) for row in table for name in row[:2]], "name string")
        _check_known(job, "labels", names, everyone, later.is_frozen)
    named = session.createDataFrame(_answers(later), "name_l string, name_r string, kind byte")
    names = named.select(sql.explode(sql.array("name_l", "name_r")).alias("name"))
    records = storage.checkpoint(everyone.join(names.hint("broadcast"), "name", "semi"))
    for side in "lr":
        named = named.join(as_side(records, side), f"name_{side}")
    return storage.checkpoint(named.select("kind", *job.ends))


def _check_known(job: Job, table: str, names: DataFrame, records: DataFrame, may_be_new: bool) -> None:
    """Refuse a table whose records are mostly unknown, as one machine does. Both DataFrames have a column `name`.

    Records that `may_be_new` are in doubt only if one of them is known but for its spelling.
    """
    sides = names.selectExpr("name", "true as listed").distinct(), records.selectExpr("name", "true as ours")
    both = joined(*sides, "name", "full")
    try:
        check_overlap(
            job.plan, table, *both.selectExpr("count(listed)", "count_if(listed and ours)", "count(ours)").collect()[0]
        )
    except ValueError:
        bare = sql.lower(sql.regexp_replace(sql.trim("name"), r"^0+|(\.0)+$", ""))
        misspelled = both.groupBy(bare).agg(sql.expr("count(ours) between 1 and count(*) - 1 as is")).where("is")
        if not (may_be_new and misspelled.isEmpty()):
            raise


def _answers(later: Later) -> list[tuple[str, str, int]]:
    """Two names and a `Kind` for each answer. On one pair, a later table wins."""
    answers: dict[tuple[str, ...], set[Kind]] = {}
    for table in later.labels:
        given: dict[tuple[str, ...], set[Kind]] = {}
        for left, right, is_match in table:
            if is_match is not None:
                kind = Kind.MUST_LINK if is_match else Kind.CANNOT_LINK
                given.setdefault(tuple(sorted((left, right))), set()).add(kind)
        answers |= given
    return [(left, right, kind.value) for (left, right), kinds in answers.items() for kind in kinds]


def _frozen(job: Job, rows: DataFrame, later: Later) -> DataFrame:
    """The records that stay where they are, each with its `earlier` cluster as text."""
    assert later.previous is not None
    frozen = later.previous.withColumn("earlier", sql.col("earlier").cast("string"))
    if later.updated is not None:
        unknown = joined(later.updated, job.records(rows), job.stems, "anti")
        job.refuse_any(unknown, "is updated, but neither in the earlier clusters nor in the input")
    for records in (later.deleted, later.updated):
        frozen = frozen if records is None else joined(frozen, records, job.stems, "anti")
    return frozen


def _revised(job: Job, rows: DataFrame, frozen: DataFrame, labels: DataFrame) -> DataFrame:
    """Labels outrank the frozen clusters that they touch. Those are few, so the driver puts them together again."""
    must_links = rows.where(Kind.MUST_LINK.rows()).select(*job.ends)
    labelled = job.records(labels)
    linked = with_both(must_links, labelled.withColumn("is", sql.lit(True))).where("is_l or is_r")
    labelled = labelled.union(job.records(linked)).distinct()
    touched = joined(frozen, joined(frozen, labelled, job.stems, "semi").select("earlier"), "earlier", "semi")
    records = joined(touched, labelled, job.stems, "full").withColumn("is", sql.lit(True))
    inside = with_both(rows, records, "inner").where(~Kind.PAIR.rows() | sql.expr("earlier_l = earlier_r"))
    previous, among = (frame.limit(job.task_pairs + 1).toArrow() for frame in (touched, inside))
    if max(len(previous), len(among)) > job.task_pairs:
        raise ValueError("labels touch frozen clusters of more than max_component_pairs; run without freeze")
    if len(previous) == 0:
        return frozen

    def of_kind(table: pyarrow.Table, kind: Kind, *more: str) -> pyarrow.Table:
        return table.filter(table["kind"].to_numpy() == kind).select([*job.ends, *more])

    given, vertices = labels.toArrow(), records.select(job.stems).toArrow()
    answers = given.select(job.ends).append_column("match", [given["kind"].to_numpy() == Kind.MUST_LINK])
    result = solve(
        of_kind(among, Kind.PAIR, *({"weight"} & set(among.column_names))),
        vertices=vertices,
        must_link=of_kind(among, Kind.MUST_LINK),
        cannot_link=of_kind(among, Kind.CANNOT_LINK),
        labels=answers,
        labels_as_rules=True,
        previous=previous.rename_columns({"earlier": "cluster_id"}),
        freeze=True,
        **with_present_sources(job.options, vertices) | _as_pairs(job),
    )
    parts = pyarrow.table(result.table).select(job.stems).cast(vertices.schema).append_column("part", [result.labels])
    parts = joined(frozen, frozen.sparkSession.createDataFrame(parts), job.stems, "left")
    # The two prefixes keep the names of parts from those of the other clusters.
    earlier = sql.coalesce(sql.concat(sql.lit("+"), "part"), sql.concat(sql.lit("="), "earlier"))
    return parts.select(*job.stems, earlier.alias("earlier"))


def _as_pairs(job: Job) -> dict[str, Any]:
    """The keywords that read a network's edges as plain evidence."""
    return {} if job.summary["objective"] is None else {"objective": None, "resolution": None, "unlisted": 0}


def _held_together(job: Job, frozen: DataFrame) -> DataFrame:
    heads = frozen.groupBy("earlier").agg(sql.min(sql.struct(*job.stems)).alias("head"))
    ends = [sql.col(stem).alias(f"{stem}_l") for stem in job.stems]
    ends += [sql.col("head")[stem].alias(f"{stem}_r") for stem in job.stems]
    return joined(frozen, heads, "earlier").select(Kind.FROZEN.cell(), *ends)
