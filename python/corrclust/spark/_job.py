"""What is to be solved, as the rows of one DataFrame."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import Any, NamedTuple

import pyarrow
from pyspark.sql import Column, DataFrame, types
from pyspark.sql import functions as sql

from .._native import Plan
from .._options import split
from .._problem import Problem
from ._tasks import joined


class Kind(IntEnum):
    """What a row stands for. A vertex has the same record on both sides."""

    PAIR = 0
    MUST_LINK = 1
    CANNOT_LINK = 2
    VERTEX = 3
    FROZEN = 4
    """A record, and the head of its frozen cluster. No two heads may join."""

    def cell(self) -> Column:
        return sql.lit(self.value).cast("byte").alias("kind")

    def rows(self, *others: "Kind") -> Column:
        """Which rows are of this kind, or of one of the others."""
        return sql.col("kind").isin([kind.value for kind in (self, *others)])


@dataclass(frozen=True)
class Job:
    rows: DataFrame
    """`kind`, `id_l`, `id_r`, in a link job `source_l` and `source_r`, and where the job has them, the `weight` of a
    pair, its `block` (a hash of the component column) and the `mass` of a vertex."""
    count: int
    """The number of rows."""
    may_join: Column
    """Which rows are pairs that can hold a cluster together."""
    direction: int
    """1 if high scores mean the same, and -1 if low ones do."""
    options: dict[str, Any]
    """The keywords for a batch, with nothing left that could be decided differently for each."""
    plan: Plan
    sample: Problem
    """A few of the pairs, read as one machine would read them all."""
    batch_pairs: int = 0
    task_pairs: int = 0
    """The most pairs that a task may hold."""

    @cached_property
    def summary(self) -> dict[str, Any]:
        return self.sample.summary

    @property
    def stems(self) -> list[str]:
        """The columns of a record."""
        return stems_of(self.rows.columns)

    @property
    def ends(self) -> list[str]:
        """The columns of a row's two records."""
        return [f"{stem}_{side}" for side in "lr" for stem in self.stems]

    @property
    def reading(self) -> dict[str, Any]:
        return split(self.options)[0]

    @property
    def masses(self) -> DataFrame | None:
        """The records that were given a `mass`."""
        return self.left(self.rows.where("mass is not null"), "mass") if "mass" in self.rows.columns else None

    def left(self, rows: DataFrame, *more: str | Column) -> DataFrame:
        """The left record of each row."""
        return rows.select(*(sql.col(f"{stem}_l").alias(stem) for stem in self.stems), *more)

    def records(self, rows: DataFrame) -> DataFrame:
        """Each record of some rows once."""
        ends = (sql.struct(*(sql.col(f"{stem}_{side}").alias(stem) for stem in self.stems)) for side in "lr")
        return rows.select(sql.inline(sql.array(*ends))).distinct()

    def name(self, suffix: str = "") -> Column:
        """A record as a review names it: its id, or in a link job `source/id`."""
        return sql.col("id" + suffix) if self.stems == ["id"] else self.name_text(suffix)

    def name_text(self, suffix: str = "") -> Column:
        """The same as text. Bytes that are none are spelled in hexadecimal."""

        def text(stem: str) -> Column:
            cell = sql.col(stem + suffix)
            if self.rows.schema[f"{stem}_l"].dataType != types.BinaryType():
                return cell.cast("string")
            spelled = sql.concat(sql.lit("0x"), sql.lower(sql.hex(cell)))
            return sql.coalesce(sql.try_validate_utf8(cell.cast("string")), spelled)

        if self.stems == ["id"]:
            return text("id")
        source = sql.regexp_replace(sql.regexp_replace(text("source"), "%", "%25"), "/", "%2F")
        return sql.concat_ws("/", source, text("id"))

    def refuse_any(self, records: DataFrame, fault: str) -> None:
        """Raise an error on the first of some records, if there are any."""
        if (name := records.agg(sql.min(self.name_text())).collect()[0][0]) is not None:
            raise ValueError(f'"{name}" {fault}')


@dataclass(frozen=True)
class Later:
    """What a later run has beside its pairs. The records have the columns and types of the job's."""

    previous: DataFrame | None
    """Each record once, with its `earlier` cluster."""
    deleted: DataFrame | None
    updated: DataFrame | None
    labels: list[list[tuple[str, str, bool | None]]]
    """The rows of each table: the names of two records, and whether they match, if that was answered."""
    is_frozen: bool
    has_opaque_names: bool


class Totals(NamedTuple):
    cost: float
    lower_bound: float
    is_optimal: bool
    quality: list[float] | None = None
    """The objective of a network, and the bound on it."""


def check_overlap(plan: Plan, table: str, listed: int, known: int, records: int) -> None:
    """Refuse a table of `listed` records as one machine does, if too few of them are `known` among the job's."""
    try:
        plan.check_overlap(listed, known, records)
    except ValueError as error:
        raise ValueError(f"{table}: {error}") from None


def stems_of(columns: list[str]) -> list[str]:
    return ["source", "id"] if {"source_l", "source"} & set(columns) else ["id"]


def as_side(records: DataFrame, side: str) -> DataFrame:
    """All columns under the names that they have on one side of a row."""
    return records.toDF(*(f"{name}_{side}" for name in records.columns))


def with_both(rows: DataFrame, records: DataFrame, how: str = "left") -> DataFrame:
    """Rows with what a table says of their two records."""
    for side in "lr":
        rows = joined(rows, as_side(records, side), [f"{stem}_{side}" for stem in stems_of(rows.columns)], how)
    return rows


def still_open(rows: DataFrame, frozen: DataFrame) -> DataFrame:
    """Nothing is left to decide on the pairs of two frozen records, each of which has its `earlier` cluster."""
    is_open = ~Kind.PAIR.rows() | sql.expr("earlier_l is null or earlier_r is null")
    return with_both(rows, frozen).where(is_open).select(rows.columns)


def node(rows: DataFrame, side: str) -> Column:
    """A hash of the left or right record."""
    return sql.xxhash64(*(f"{stem}_{side}" for stem in stems_of(rows.columns)))


def source_names(distinct_source: Any) -> list[str]:
    """The keyword as a list."""
    names = [distinct_source] if isinstance(distinct_source, str | int) else distinct_source or []
    return list(map(str, names))


def with_present_sources(options: dict[str, Any], *tables: pyarrow.Table) -> dict[str, Any]:
    """The keywords for a task that has these tables, which may lack some of the distinct sources."""
    if not (names := source_names(options.get("distinct_source"))):
        return options
    columns = (table[name] for table in tables for name in table.column_names if name.startswith("source"))
    present = {str(source) for column in columns for source in column.unique().to_pylist()}
    return options | {"distinct_source": [name for name in names if name in present]}


def no_pairs(records: pyarrow.Table) -> pyarrow.Table:
    """An empty table of pairs of such records."""
    stems = stems_of(records.column_names)
    return pyarrow.table({f"{stem}_{side}": records[stem][:0] for side in "lr" for stem in stems})
