"""Pairs, rules and vertices as the rows of one DataFrame.

Which columns to take, and what their weights mean, is decided by the same Rust code as on one machine. It is shown
the first rows of each DataFrame, and then the figures of all scores with the rows that are extreme.
"""

import re
from collections.abc import Callable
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
from ._job import Job, Kind, Later, check_overlap, node, source_names, stems_of, still_open, with_both
from ._storage import Storage
from ._tasks import joined

_SAMPLE_ROWS = 24
_MOST_SPELLINGS = 20_000
"""A column of words or percentages is read one distinct value at a time."""
_NUMBER = r"\s*[-+]?[\d.]+([eE][-+]?\d+)?\s*"
_LOW_SCALES = ("distance", "e-value", "boundary")
_CHOICES = ("id_columns", "source_columns", "weight_column", "two_tables", "unweighted", "side_columns")
_CHECKED = {"allow": ["self-scores", "units", "unknown-ids"], "placeholders": "names"}
"""The whole has been checked, and a batch may be unlike it."""


def gather(
    pairs: DataFrame, tables: dict[str, Any], component_column: str | None, keywords: Any, storage: Storage
) -> tuple[Job, Later]:
    """Put the pairs and the `tables` of vertices, masses and rules together, and check them."""
    reading, solving = split(keywords)
    is_frozen, has_opaque_names = (bool(reading.pop(name, False)) for name in ("freeze", "opaque_names"))
    labels_are_rules = reading.pop("labels_as_rules", False)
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
            for cell, field, to, stem in zip(given, frame.select(*given).schema, kinds, stems, strict=True):
                cells.append(_exactly(cell, field.dataType, to).alias(f"{stem}_{side}"))
        return frame.select(*cells, *more)

    more = [] if weight is None else [_numbers(pairs, weight, head[weight].to_pylist(), plan).alias("weight")]
    more += [] if component_column is None else [sql.xxhash64(sql.lit(-1), _column(component_column)).alias("block")]
    parts = [select(pairs, Kind.PAIR, records, *more)]
    if reading.get("placeholders") == "none":
        parts[0] = _without_placeholders(parts[0])
    for kind in (Kind.MUST_LINK, Kind.CANNOT_LINK):
        if (frame := tables.get(kind.name.lower())) is not None:
            parts.append(select(frame, kind, _rule_columns(plan, frame, kind)))
    lists, stems = dict[str, DataFrame](), ["source", "id"][-len(kinds) :]
    for name in ("vertices", "masses", "previous", "deleted", "updated"):
        if (frame := tables.get(name)) is not None:
            record, values = _list_columns(plan, frame, name)
            vertices = select(frame, Kind.VERTEX, [record, record], *values)
            lists[name] = vertices.selectExpr(
                *(f"{stem}_l as {stem}" for stem in stems), *vertices.columns[1 + 2 * len(stems) :]
            )
            if not lists[name].where(" or ".join(f"{stem} is null" for stem in stems)).isEmpty():
                raise ValueError(f"{name}: some ids are missing, or of another type than those of the pairs")
            if name in ("vertices", "masses") or (name == "previous" and is_frozen):
                parts.append(vertices.drop("earlier"))
    rows = storage.cache(
        reduce(lambda first, second: first.unionByName(second, allowMissingColumns=True), parts), lasting=True
    )

    given = {
        f"{stem}_{side}": name
        for side, record in zip("lr", records, strict=True)
        for stem, name in zip(("id", "source"), reversed(record), strict=False)
    }
    figures = _figures(rows, given | ({} if weight is None else {"weight": weight}), reading.get("distinct_source"))
    for kind in (Kind.MUST_LINK, Kind.CANNOT_LINK):
        if tables.get(kind.name.lower()) is not None:
            _check_rules_are_known(plan, rows, kind)
    # The first rows may lack a source that is named.
    rules: dict[str, Any] = {"distinct_source": None, "one_per_source": True} if figures.get("sources") else {}
    rules |= {"weighting": reading.get("weighting") or "plain"} if "mass" in rows.columns else {}
    native, are_verdicts = plan.sample(_extremes(figures, rows), _SCORELESS | figures, reading | rules)
    sample = Problem(native)
    if sample.summary["sure_score"] is not None and reading.get("sure_score") is None:
        rules["sure_score"] = _sure_score(_undecided(rows, lists) if is_frozen else rows, sample.summary)
        sample = Problem(plan.sample(_extremes(figures, rows), _SCORELESS | figures, reading | rules)[0])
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
    direction = -1 if summary["scale"] in _LOW_SCALES else 1
    if weight is not None and summary["objective"] is None:
        options |= {"scale": summary["scale"], "weighting": summary["weighting"], "sure_score": summary["sure_score"]}
        score, least = sql.col("weight"), summary["least_joined"]
        if summary["scale"] == "linear" and reading.get("threshold") is None and summary["weighting"] == "plain":
            may_join &= score > least
        else:
            may_join &= is_at | (score <= least if direction < 0 else score >= least)
    if summary["weighting"] == "plain" and summary["objective"] is None:
        options["unlisted"] = summary["unlisted"]
    if (seconds := solving.pop("time_limit", None)) is not None:
        # A task that is run again must give the same result, which it would not by the clock.
        solving["work_limit"] = min(int(seconds * 1e9), 2**63)
    job = Job(rows, figures["rows"], may_join, direction, {"threads": 1} | options | _CHECKED | solving, plan, sample)
    if "mass" in rows.columns:
        _check_masses(job)
    labels = _labels(head, reading, tables.get("labels"))
    is_answered = any(match is not None for table in labels for _, _, match in table)
    if is_answered and summary["weighting"] == "context" and not labels_are_rules:
        raise ValueError(
            "on Spark, labels are hard rules only, so give labels_as_rules=True. To let them choose the threshold and "
            "the strictness, run corrclust.solve on a part of the pairs, and pass on what its summary reports"
        )
    previous = _earlier(job, lists["previous"], storage) if "previous" in lists else None
    return job, Later(previous, lists.get("deleted"), lists.get("updated"), labels, is_frozen, has_opaque_names)


def _undecided(rows: DataFrame, lists: dict[str, DataFrame]) -> DataFrame:
    """The rows that count in a frozen run."""
    frozen = lists["previous"]
    if "updated" in lists:
        frozen = joined(frozen, lists["updated"], stems_of(rows.columns), "anti")
    return still_open(with_both(rows, lists["deleted"], "anti") if "deleted" in lists else rows, frozen)


def _sure_score(rows: DataFrame, summary: dict[str, Any]) -> float:
    """The best score that is no outlier, which the first rows cannot tell."""
    above = (sql.col("weight") - summary["threshold"]) * (-1 if summary["scale"] in _LOW_SCALES else 1)
    matches = rows.where(Kind.PAIR.rows() & (node(rows, "l") != node(rows, "r")) & (above > 0))
    quartiles = matches.agg(sql.percentile_approx(above, [0.25, 0.75], 100_000)).collect()[0][0]
    if quartiles is None:
        return float(summary["threshold"])
    return float(
        matches.where(above <= Plan.outlier_fence(*quartiles)).agg(sql.max_by("weight", above)).collect()[0][0]
    )


def _head(frame: DataFrame) -> pyarrow.Table:
    return frame.limit(_SAMPLE_ROWS).toArrow()


def _rule_columns(plan: Plan, frame: DataFrame, kind: Kind) -> list[list[str]]:
    """The columns of the two records in a row of rules."""
    same, head = kind == Kind.MUST_LINK, _head(frame)
    records, verdict = _named(plan.side_columns(head, same), head.column_names)
    if verdict is not None:
        # A row for each verdict shows whether all agree with the rule.
        plan.side_columns(_head(frame.dropDuplicates([verdict])), same)
    return records


def _list_columns(plan: Plan, frame: DataFrame, name: str) -> tuple[list[str], list[Column]]:
    """The columns of the record in a row of a list, and its `mass` or its `earlier` cluster."""
    needed = {"previous": "cluster_id", "masses": "mass"}.get(name)
    if needed is not None and needed not in frame.columns:
        raise ValueError(f"{name}: there is no column {needed!r}; the columns are {frame.columns}")
    head = _head(frame.drop(needed) if needed else frame)
    (record,), mass = _named(plan.side_columns(head, None), head.column_names)
    if name == "previous":
        return record, [sql.col("cluster_id").alias("earlier")]
    if name == "vertices" and mass is not None and len(frame.columns) > len(record) + 1:
        raise ValueError(
            'vertices: the column "mass" may only describe the records; if so, drop it, or else give masses'
        )
    mass = needed or (mass if name == "vertices" else None)
    return record, [] if mass is None else [_column(mass).try_cast("double").alias("mass")]


def _check_masses(job: Job) -> None:
    if job.summary["objective"] == "modularity":
        raise ValueError("modularity takes no masses: it uses the degrees")
    if job.summary["weighting"] == "context":
        raise ValueError('masses need plain weights, and do not go with weighting="context"')
    if job.summary["unlisted"] == 0 and job.summary["objective"] is None:
        raise ValueError("masses multiply the weight of unlisted pairs, and that is 0; to give them one, unlisted=-1")
    assert job.masses is not None
    masses = job.masses.groupBy(job.stems).agg(sql.min("mass").alias("least"), sql.max("mass").alias("most"))
    is_right = sql.expr("least = most and least >= 0 and most < double('inf')").eqNullSafe(True)
    wrong = joined(job.records(job.rows), masses, job.stems, "left").where(~is_right)
    job.refuse_any(wrong, "needs one mass, which is a number from zero up")


def _labels(
    head: pyarrow.Table, reading: dict[str, Any], frames: DataFrame | list[DataFrame] | None
) -> list[list[tuple[str, str, bool | None]]]:
    """The rows of each table, which people gave and so are few. Their ids are checked later, against all records."""
    frames = [frames] if isinstance(frames, DataFrame) else frames or []
    return [Plan(head, reading | {"allow": _CHECKED["allow"]}).labels(frame.toArrow()) for frame in frames]


def _earlier(job: Job, previous: DataFrame, storage: Storage) -> DataFrame:
    """Each earlier record once."""
    names = sql.min("earlier").alias("earlier"), sql.max("earlier").alias("last"), sql.count_if(sql.isnull("earlier"))
    previous = storage.checkpoint(previous.groupBy(job.stems).agg(*names).toDF(*job.stems, "earlier", "last", "gaps"))
    job.refuse_any(previous.where("gaps > 0 or earlier != last"), "must be in exactly one of the earlier clusters")
    return previous.drop("last", "gaps")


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


def _check_rules_are_known(plan: Plan, rows: DataFrame, kind: Kind) -> None:
    """Refuse rules on records that are mostly in neither the pairs nor the vertices."""
    ends = rows.select("kind", sql.explode(sql.array(node(rows, "l"), node(rows, "r"))).alias("node"))
    is_known = sql.col("kind").isin(Kind.PAIR.value, Kind.VERTEX.value)
    records = ends.groupBy("node").agg(sql.max(sql.col("kind") == kind.value).alias("a"), sql.max(is_known).alias("b"))
    counts = records.agg(*(sql.count_if(sql.expr(which)) for which in ("a", "a and b", "b"))).collect()[0]
    check_overlap(plan, kind.name.lower(), *counts)


def _named(plan: tuple[list[list[int]], int | None], names: list[str]) -> tuple[list[list[str]], str | None]:
    records, value = plan
    return [[names[column] for column in record] for record in records], None if value is None else names[value]


def _numbers(pairs: DataFrame, name: str, sample: list[Any], plan: Plan) -> Column:
    """The weights as numbers. Words, percentages and decimal commas are read by the code that reads them in files."""

    def is_number(cell: Any) -> bool:
        return not isinstance(cell, bool | str) or bool(re.fullmatch(_NUMBER, str(cell)))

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


def _exactly(cell: Column, kind: types.DataType, wanted: types.DataType) -> Column:
    """An id in another type, or null if it would be another id there, as "007" and 7.5 would among integers."""
    cast = cell.try_cast(wanted)
    return cast if kind == wanted else sql.when(cast.try_cast(kind) == cell, cast)


def _column(name: str) -> Column:
    """A column by its name, even if that holds a dot."""
    return sql.col("`" + name.replace("`", "``") + "`")


_SCORELESS = dict.fromkeys(
    ("count", "least", "most", "positive", "fractions", "tiny", "self_scored", "self_extent", "higher", "lower"), 0
)


def _figures(rows: DataFrame, given: dict[str, str], distinct_source: Any) -> dict[str, Any]:
    """Refuse missing cells and unknown sources, and return the figures of the scores and the extreme rows."""

    def row_at(extreme: Callable[[str, str], Column], order: str) -> Column:
        # Spark compiles the aggregates of single numbers, but not those of whole rows.
        cells = (extreme(name, order).alias(name) for name in _cells(rows))
        return sql.when(sql.count(order) > 0, sql.struct(*cells))

    is_needed = {name: sql.col("kind") == Kind.PAIR.value if name == "weight" else sql.lit(True) for name in given}
    wanted = {name: sql.count_if(needed & sql.col(name).isNull()) for name, needed in is_needed.items()}
    wanted["rows"] = sql.count("*")
    is_pair, is_loop = Kind.PAIR.rows(), node(rows, "l") == node(rows, "r")
    orders = {}
    for side in "lr":
        orders[side], wanted[f"row_{side}"] = (
            sql.when(is_pair, _as_number(rows, f"id_{side}")),
            row_at(sql.min_by, side),
        )
    if "weight" in given:
        orders["score"], score = sql.when(is_pair & ~is_loop, sql.col("weight")), sql.col("score")
        wanted |= {"count": sql.count(score), "least": sql.min(score), "most": sql.max(score)}
        wanted |= {"row_least": row_at(sql.min_by, "score"), "row_most": row_at(sql.max_by, "score")}
        for name, end in (("positive", float("inf")), ("fractions", 1), ("tiny", Plan.TINY)):
            wanted[name] = sql.count_if((score > 0) & (score < end))
        wanted["self_extent"] = sql.max(sql.when(is_pair & is_loop, sql.abs("weight")))
    names = source_names(distinct_source)
    if names and "source_l" not in rows.columns:
        raise ValueError("distinct_source needs each record's source; if two columns hold them, give source_columns")
    if names:
        wanted["sources"] = sql.concat(*(sql.collect_set(sql.col(f"source_{side}").cast("string")) for side in "lr"))
    figures = (
        rows.withColumns(orders).agg(*(figure.alias(name) for name, figure in wanted.items())).collect()[0].asDict()
    )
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


def _as_number(rows: DataFrame, name: str) -> Column:
    """An id, if it is or spells a number. A cast that fails takes Spark many times as long as this pattern."""
    if isinstance(rows.schema[name].dataType, types.IntegralType):
        return sql.col(name)
    text = sql.col(name).cast("string")
    return sql.when(text.rlike(f"^{_NUMBER}$"), text.try_cast("double"))


def _cells(rows: DataFrame) -> list[str]:
    return [name for name in rows.columns if name not in ("kind", "block", "mass")]


def _extremes(figures: dict[str, Any], rows: DataFrame) -> pyarrow.Table:
    """The rows with the least and the greatest score, and with the least id on each side."""
    found = [row for name, row in figures.items() if name.startswith("row_")]
    return pyarrow.table({name: [row[name] for row in found] for name in _cells(rows)})
