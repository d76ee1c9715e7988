"""Pairs, rules and vertices as the rows of one DataFrame.

Which columns to take, and what their weights mean, is decided by the same Rust code as on one machine. It is shown
the DataFrame's schema, and then its least and greatest weight.
"""

from dataclasses import dataclass
from enum import IntEnum
from functools import reduce
from typing import Any

from pyspark.sql import Column, DataFrame, types
from pyspark.sql import functions as sql

from .._options import split
from .._problem import read
from ._storage import Storage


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
    """`kind`, `id_l`, `id_r`, in a link job `source_l` and `source_r`, `weight` if there is one, `block` (a hash of
    the component column), and the nodes `a` and `b`, which are hashes of the two records."""
    is_positive: Column
    """Which rows are pairs above the threshold."""
    options: dict[str, Any]
    """The keywords for a batch, with nothing left that could be decided differently for each."""


def gather(
    pairs: DataFrame, lists: dict[Kind, DataFrame | None], component_column: str | None, keywords: Any, storage: Storage
) -> Job:
    """Put the pairs and the `lists` of vertices and rules together, and check them."""
    reading, solving = split(keywords)
    choices = {name: reading.pop(name, None) for name in ("id_columns", "source_columns", "weight_column")}
    if component_column is not None and component_column not in pairs.columns:
        raise ValueError(f"there is no column {component_column!r}; the columns are {pairs.columns}")
    names = [name for name in pairs.columns if name != component_column]
    columns, scale = _find_columns(names, choices | {key: reading.get(key) for key in ("unweighted", "scale")})
    sides = [name for name in columns if name != "weight"]
    kinds = {name: _id_type(pairs, columns[f"{name[:-2]}_l"], columns[f"{name[:-2]}_r"]) for name in sides}
    kinds["weight"] = types.DoubleType()

    def select(frame: DataFrame, kind: Kind, columns: dict[str, str], *more: Column) -> DataFrame:
        cells = [_column(given).try_cast(kinds[name]).alias(name) for name, given in columns.items()]
        return frame.select(sql.lit(kind.value).cast("byte").alias("kind"), *cells, *more)

    block = (
        sql.lit(0).cast("long") if component_column is None else sql.xxhash64(sql.lit(-1), _column(component_column))
    )
    parts = [select(pairs, Kind.PAIR, columns, block.alias("block"))]
    parts += [
        select(frame, kind, _list_columns(frame, kind, sides)) for kind, frame in lists.items() if frame is not None
    ]
    rows = reduce(lambda first, second: first.unionByName(second, allowMissingColumns=True), parts)
    nodes = {node: sql.xxhash64(*sorted(name for name in sides if name.endswith(end))) for node, end in ("al", "br")}
    rows = storage.cache(rows.withColumns(nodes))

    extremes = _check(rows, columns)
    summary = _rehearse(extremes, sides, lists, reading | {"scale": scale}, solving)
    is_positive = sql.col("kind") == Kind.PAIR.value
    if scale is not None:
        is_positive &= sql.col("weight") > summary["threshold"]
    return Job(
        rows, is_positive, {"threads": 1} | reading | solving | {"scale": scale, "unlisted": summary["unlisted"]}
    )


def records(rows: DataFrame) -> DataFrame:
    """Both ends of every row as vertices, each with its node `a`."""
    stems = [name[:-2] for name in rows.columns if name.endswith("_l")]

    def end(side: str, node: str) -> Column:
        cells = [sql.col(f"{stem}_{side}").alias(f"{stem}_{copy}") for stem in stems for copy in "lr"]
        return sql.struct(sql.lit(Kind.VERTEX.value).cast("byte").alias("kind"), *cells, sql.col(node).alias("a"))

    return rows.select(sql.inline(sql.array(end("l", "a"), end("r", "b"))))


def _find_columns(names: list[str], options: dict[str, Any]) -> tuple[dict[str, str], Any]:
    """The given column for each of ours, and the scale of the weights."""
    summary = read({name: [] for name in names}, unlisted=-1, **options).summary
    given, is_weighted = summary["columns"], summary["scale"] != "unweighted"
    ours = ["id_l", "id_r", "source_l", "source_r"][: len(given) - is_weighted] + ["weight"] * is_weighted
    return dict(zip(ours, given, strict=True)), summary["scale"] if is_weighted else None


def _list_columns(frame: DataFrame, kind: Kind, sides: list[str]) -> dict[str, str]:
    if kind == Kind.VERTEX:
        stems = ["source", "id"] if "source_l" in sides else ["id"]
        if len(frame.columns) != len(stems):
            raise ValueError(f"vertices: select just the {' and then the '.join(stems)}, not {frame.columns}")
        return {f"{stem}_{side}": given for stem, given in zip(stems, frame.columns, strict=True) for side in "lr"}
    columns, _ = _find_columns(frame.columns, {"unweighted": True})
    if missing := [name for name in sides if name not in columns]:
        raise ValueError(f"{kind.name.lower()}: a link job needs the columns {missing} here too")
    return {name: columns[name] for name in sides}


def _id_type(pairs: DataFrame, *names: str) -> types.DataType:
    """The type of both sides. Equal ids must hash alike."""
    left, right = (pairs.schema[name].dataType for name in names)
    if not all(isinstance(kind, types.IntegralType | types.StringType) for kind in (left, right)):
        raise TypeError(f"the columns {names} must hold integers or text; cast them")
    if types.StringType in (type(left), type(right)):
        return types.StringType()
    return left if left == right else types.LongType()


def _column(name: str) -> Column:
    """A column by its name, even if that holds a dot."""
    return sql.col("`" + name.replace("`", "``") + "`")


def _check(rows: DataFrame, columns: dict[str, str]) -> list[float]:
    """Refuse missing cells, and return the least and greatest weight, if there are any."""
    is_needed = {name: sql.col("kind") == Kind.PAIR.value if name == "weight" else sql.lit(True) for name in columns}
    gaps = [sql.count_if(needed & sql.col(name).isNull()) for name, needed in is_needed.items()]
    figures = rows.agg(*gaps, *([sql.min("weight"), sql.max("weight")] if "weight" in columns else [])).collect()[0]
    for given, count in zip(columns.values(), figures, strict=False):
        if count > 0:
            raise ValueError(f"{given!r} is missing, or of the wrong type, in {count} rows")
    return [weight for weight in figures[len(columns) :] if weight is not None]


def _rehearse(
    weights: list[float], sides: list[str], lists: dict[Kind, DataFrame | None], reading: Any, solving: Any
) -> dict[str, Any]:
    """Solve a stand-in with the extreme weights, so that bad weights and keywords fail as they do on one machine."""
    table: dict[str, Any] = {name: [place, place + 4][: len(weights)] for place, name in enumerate(sides)}
    if reading["scale"] is not None:
        table["weight"] = weights
    if lists[Kind.CANNOT_LINK] is not None and weights:
        reading = reading | {"cannot_link": {name: table[name] for name in sides}}
    try:
        problem = read(table, **reading)
    except ValueError as error:
        raise ValueError(str(error).removeprefix("row 1: ").removeprefix("row 2: ")) from None
    problem.solve(**solving)
    return problem.summary
