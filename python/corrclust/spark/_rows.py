"""Pairs, rules and vertices as the rows of one DataFrame.

Which columns to take, and what their weights mean, is decided by the same Rust code as on one machine. It is shown
the first rows of each DataFrame, and then the figures of all scores with the rows that are extreme.
"""

import re
from dataclasses import dataclass
from enum import IntEnum
from functools import reduce
from itertools import chain
from typing import Any

import numpy as np
import pyarrow
from pyspark.sql import Column, DataFrame, types
from pyspark.sql import functions as sql

from .._native import Plan
from .._options import split
from .._problem import Problem
from ._storage import Storage

_SAMPLE_ROWS = 24
_MOST_SPELLINGS = 20_000
"""A column of words or percentages is read one distinct value at a time."""
_LOW_SCALES = ("distance", "e-value", "boundary")
_CHOICES = ("id_columns", "source_columns", "weight_column", "two_tables", "unweighted", "side_columns")
_CHECKED = {"allow": ["self-scores", "units", "unknown-ids"], "placeholders": "names"}
"""The whole has been checked, and a batch may be unlike it."""


class Kind(IntEnum):
    """What a row stands for. A vertex has the same record on both sides."""

    PAIR = 0
    MUST_LINK = 1
    CANNOT_LINK = 2
    VERTEX = 3


@dataclass(frozen=True)
class Job:
    """What is to be solved."""

    rows: DataFrame
    """`kind`, `id_l`, `id_r`, in a link job `source_l` and `source_r`, `weight` if there is one, and `block` (a hash
    of the component column) if there is one."""
    count: int
    """The number of rows."""
    may_join: Column
    """Which rows are pairs that can hold a cluster together."""
    options: dict[str, Any]
    """The keywords for a batch, with nothing left that could be decided differently for each."""


def node(rows: DataFrame, side: str) -> Column:
    """A hash of the left or right record."""
    return sql.xxhash64(*(name for name in (f"source_{side}", f"id_{side}") if name in rows.columns))


def gather(
    pairs: DataFrame, lists: dict[Kind, DataFrame | None], component_column: str | None, keywords: Any, storage: Storage
) -> Job:
    """Put the pairs and the `lists` of vertices and rules together, and check them."""
    reading, solving = split(keywords)
    if component_column is not None and component_column not in pairs.columns:
        raise ValueError(f"there is no column {component_column!r}; the columns are {pairs.columns}")
    head = _head(pairs.select([_column(name) for name in pairs.columns if name != component_column]))
    plan = Plan(head, reading)
    records, weight = _named(plan.columns(), head.column_names)
    has_two_tables = bool(reading.get("two_tables"))
    kinds = [_id_type(pairs, *names) for names in zip(*records, strict=True)]
    kinds = [types.StringType(), *kinds] if has_two_tables else kinds

    def select(frame: DataFrame, kind: Kind, records: list[list[str]], *more: Column) -> DataFrame:
        cells = [sql.lit(kind.value).cast("byte").alias("kind")]
        for side, source, record in zip("lr", ("left", "right"), records, strict=True):
            given = [*([sql.lit(source)] if has_two_tables and len(record) == 1 else []), *map(_column, record)]
            if len(given) != len(kinds):
                raise ValueError(f"{kind.name.lower()}: a link job needs columns of sources here too")
            stems = ["source", "id"][-len(kinds) :]
            cells += [
                cell.try_cast(to).alias(f"{stem}_{side}") for cell, to, stem in zip(given, kinds, stems, strict=True)
            ]
        return frame.select(*cells, *more)

    more = [] if weight is None else [_numbers(pairs, weight, head[weight].to_pylist(), plan).alias("weight")]
    more += [] if component_column is None else [sql.xxhash64(sql.lit(-1), _column(component_column)).alias("block")]
    parts = [select(pairs, Kind.PAIR, records, *more)]
    if reading.get("placeholders") == "none":
        parts[0] = _without_placeholders(parts[0])
    for kind, frame in lists.items():
        parts += [] if frame is None else [select(frame, kind, _side_columns(plan, frame, kind))]
    rows = storage.cache(reduce(lambda first, second: first.unionByName(second, allowMissingColumns=True), parts))

    given = {
        f"{stem}_{side}": name
        for side, record in zip("lr", records, strict=True)
        for stem, name in zip(("id", "source"), reversed(record), strict=False)
    }
    figures = _figures(rows, given | ({} if weight is None else {"weight": weight}), reading.get("distinct_source"))
    for kind in (Kind.MUST_LINK, Kind.CANNOT_LINK):
        if lists.get(kind) is not None:
            _check_overlap(plan, rows, kind)
    # The first rows may lack a source that is named.
    rules = {"distinct_source": None, "one_per_source": True} if figures.get("sources") else {}
    native, are_verdicts = plan.sample(_extremes(figures, rows), _SCORELESS | figures, reading | rules)
    sample = Problem(native)
    sample.solve(**solving)  # So that a bad keyword is refused here, and not on each executor.
    summary = sample.summary
    if are_verdicts:
        rows = rows.withColumn("weight", 2 * sql.col("weight") - 1)
    if weight is not None and (threshold := reading.get("threshold") or reading.get("threshold_probability")):
        # A score in single precision is at the threshold that it was rounded from.
        is_at = sql.col("weight") == float(np.float32(threshold))
    else:
        is_at = sql.lit(False)
    options = {name: value for name, value in reading.items() if name not in _CHOICES} | {"repeats": summary["repeats"]}
    may_join = sql.col("kind") == Kind.PAIR.value
    if weight is not None:
        options |= {"scale": summary["scale"], "weighting": summary["weighting"], "sure_score": summary["sure_score"]}
        score, least = sql.col("weight"), summary["least_joined"]
        if summary["scale"] == "linear" and reading.get("threshold") is None and summary["weighting"] == "plain":
            may_join &= score > least
        else:
            may_join &= is_at | (score <= least if summary["scale"] in _LOW_SCALES else score >= least)
    if summary["weighting"] == "plain":
        options["unlisted"] = summary["unlisted"]
    return Job(rows, figures["rows"], may_join, {"threads": 1} | options | _CHECKED | solving)


def _head(frame: DataFrame) -> pyarrow.Table:
    return frame.limit(_SAMPLE_ROWS).toArrow()


def _side_columns(plan: Plan, frame: DataFrame, kind: Kind) -> list[list[str]]:
    """The columns of the two records in a row of vertices or rules."""
    same, head = None if kind == Kind.VERTEX else kind == Kind.MUST_LINK, _head(frame)
    records, value = _named(plan.side_columns(head, same), head.column_names)
    if kind == Kind.VERTEX:
        if value is not None:
            raise ValueError("vertices: masses are for one machine only; if 'mass' is something else, drop it")
        return records * 2
    if value is not None:
        # A row for each verdict shows whether all agree with the rule.
        plan.side_columns(_head(frame.dropDuplicates([value])), same)
    return records


def _is_placeholder(side: str) -> Column:
    return sql.col(f"id_{side}").cast("string").isin(Plan.PLACEHOLDERS)


def _without_placeholders(pairs: DataFrame) -> DataFrame:
    """A record whose partner is none is only a vertex."""
    changed = {
        "kind": sql.when(_is_placeholder("l") | _is_placeholder("r"), Kind.VERTEX.value).otherwise(sql.col("kind"))
    }
    changed["kind"] = changed["kind"].cast("byte")
    for name in (name for name in pairs.columns if name.endswith(("_l", "_r"))):
        other = name[:-1] + ("l" if name.endswith("r") else "r")
        changed[name] = sql.when(_is_placeholder(name[-1]), sql.col(other)).otherwise(sql.col(name))
    return pairs.where(~(_is_placeholder("l") & _is_placeholder("r")).eqNullSafe(True)).withColumns(changed)


def _check_overlap(plan: Plan, rows: DataFrame, kind: Kind) -> None:
    """Refuse rules on records that are mostly in neither the pairs nor the vertices."""
    ends = rows.select("kind", sql.explode(sql.array(node(rows, "l"), node(rows, "r"))).alias("node"))
    is_known = sql.col("kind").isin(Kind.PAIR.value, Kind.VERTEX.value)
    records = ends.groupBy("node").agg(sql.max(sql.col("kind") == kind.value).alias("a"), sql.max(is_known).alias("b"))
    counts = records.agg(*(sql.count_if(sql.expr(which)) for which in ("a", "a and b", "b"))).collect()[0]
    try:
        plan.check_overlap(*counts)
    except ValueError as error:
        raise ValueError(f"{kind.name.lower()}: {error}") from None


def _named(plan: tuple[list[list[int]], int | None], names: list[str]) -> tuple[list[list[str]], str | None]:
    records, value = plan
    return [[names[column] for column in record] for record in records], None if value is None else names[value]


def _numbers(pairs: DataFrame, name: str, sample: list[Any], plan: Plan) -> Column:
    """The weights as numbers. Words, percentages and decimal commas are read by the code that reads them in files."""

    def is_number(cell: Any) -> bool:
        return not isinstance(cell, bool | str) or bool(re.fullmatch(r"\s*[-+]?[\d.]+([eE][-+]?\d+)?\s*", str(cell)))

    if all(map(is_number, sample)):
        return sql.nanvl(_column(name).try_cast("double"), sql.lit(None))
    cells = [cell for cell in _distinct(pairs, name) if cell is not None]
    numbers = plan.scores(list(map(str, cells)))
    return sql.create_map(*map(sql.lit, chain.from_iterable(zip(cells, numbers, strict=True))))[_column(name)]


def _distinct(frame: DataFrame, name: str) -> list[Any]:
    cells = [row[0] for row in frame.select(_column(name)).distinct().limit(_MOST_SPELLINGS + 1).collect()]
    if len(cells) > _MOST_SPELLINGS:
        raise ValueError(f"{name!r} holds more than {_MOST_SPELLINGS} different texts; cast it to a number")
    return cells


def _id_type(pairs: DataFrame, *names: str) -> types.DataType:
    """The type of both sides. Equal ids must hash alike."""
    left, right = (pairs.schema[name].dataType for name in names)
    if left == right == types.BinaryType():
        return left
    if not all(isinstance(kind, types.IntegralType | types.StringType) for kind in (left, right)):
        raise TypeError(f"the columns {names} must hold integers, text or bytes; cast them")
    if types.StringType in (type(left), type(right)):
        return types.StringType()
    return left if left == right else types.LongType()


def _column(name: str) -> Column:
    """A column by its name, even if that holds a dot."""
    return sql.col("`" + name.replace("`", "``") + "`")


_SCORELESS = dict.fromkeys(
    ("count", "least", "most", "positive", "fractions", "tiny", "self_scored", "self_extent", "higher", "lower"), 0
)


def _figures(rows: DataFrame, given: dict[str, str], distinct_source: Any) -> dict[str, Any]:
    """Refuse missing cells and unknown sources, and return the figures of the scores and the extreme rows."""
    is_needed = {name: sql.col("kind") == Kind.PAIR.value if name == "weight" else sql.lit(True) for name in given}
    wanted = {name: sql.count_if(needed & sql.col(name).isNull()) for name, needed in is_needed.items()}
    wanted["rows"] = sql.count("*")
    is_pair, is_loop, row = (
        sql.col("kind") == Kind.PAIR.value,
        node(rows, "l") == node(rows, "r"),
        sql.struct(*_cells(rows)),
    )
    for side in "lr":
        number = sql.col(f"id_{side}").cast("string").try_cast("double") if _is_text(rows) else sql.col(f"id_{side}")
        wanted[f"row_{side}"] = sql.min_by(row, sql.when(is_pair, number))
    if "weight" in given:
        score = sql.when(is_pair & ~is_loop, sql.col("weight"))
        wanted |= {"count": sql.count(score), "least": sql.min(score), "most": sql.max(score)}
        wanted |= {"row_least": sql.min_by(row, score), "row_most": sql.max_by(row, score)}
        for name, end in (("positive", float("inf")), ("fractions", 1), ("tiny", Plan.TINY)):
            wanted[name] = sql.count_if((score > 0) & (score < end))
        wanted["self_extent"] = sql.max(sql.when(is_pair & is_loop, sql.abs("weight")))
    names = source_names(distinct_source)
    if names and "source_l" not in rows.columns:
        raise ValueError("distinct_source needs each record's source; if two columns hold them, give source_columns")
    if names:
        wanted["sources"] = sql.concat(*(sql.collect_set(sql.col(f"source_{side}").cast("string")) for side in "lr"))
    figures = rows.agg(*(figure.alias(name) for name, figure in wanted.items())).collect()[0].asDict()
    for name, original in given.items():
        if figures[name] > 0:
            raise ValueError(f"{original!r} is missing, or of the wrong type, in {figures[name]} rows")
    if unknown := [name for name in names if name not in figures["sources"]]:
        raise ValueError(f"distinct_source: there is no source {unknown[0]!r}")
    if figures.get("self_extent") is not None:
        figures |= _self_scores(rows.where(is_pair))
    return {name: figure for name, figure in figures.items() if figure is not None}


def _self_scores(pairs: DataFrame) -> dict[str, int]:
    """How many records are scored with themselves, and how many of those score higher, or lower, with another."""
    left, right, score = node(pairs, "l"), node(pairs, "r"), sql.col("weight")
    own, slack = sql.when(sql.col("is_loop"), score), Plan.ROUNDING * sql.abs(score)
    ends = pairs.select(sql.explode(sql.array(left, right)).alias("node"), (left == right).alias("is_loop"), score)
    records = ends.groupBy("node").agg(
        sql.max(own).isNotNull().alias("self_scored"),
        (sql.max(score - slack) > sql.max(own)).alias("higher"),
        (sql.min(score + slack) < sql.min(own)).alias("lower"),
    )
    counts = records.agg(*(sql.count_if(name).alias(name) for name in records.columns[1:]))
    return dict(counts.collect()[0].asDict())


def _is_text(rows: DataFrame) -> bool:
    return not isinstance(rows.schema["id_l"].dataType, types.IntegralType)


def _cells(rows: DataFrame) -> list[str]:
    return [name for name in rows.columns if name not in ("kind", "block")]


def _extremes(figures: dict[str, Any], rows: DataFrame) -> pyarrow.Table:
    """The rows with the least and the greatest score, and with the least id on each side."""
    found = [row for name, row in figures.items() if name.startswith("row_")]
    return pyarrow.table({name: [row[name] for row in found] for name in _cells(rows)})


def source_names(distinct_source: Any) -> list[str]:
    """The keyword as a list."""
    names = [distinct_source] if isinstance(distinct_source, str | int) else distinct_source or []
    return list(map(str, names))
