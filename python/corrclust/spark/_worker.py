"""What runs on the executors."""

from typing import Any

import pyarrow
import pyarrow.compute
from pyspark.sql.types import BooleanType, DoubleType, StringType, StructField, StructType

from .._api import solve
from ._rows import Kind

TOTALS = StructType(
    [
        StructField("cost", DoubleType()),
        StructField("lower_bound", DoubleType()),
        StructField("optimal", BooleanType()),
        StructField("error", StringType()),
    ]
)
"""The columns of the one row of each batch that is no record."""


def schema(rows: StructType) -> StructType:
    """The columns of an answer: the clusters, then the totals."""
    ids = rows["id_l"].dataType
    sources = [StructField("source", rows["source_l"].dataType)] if "source_l" in rows.names else []
    names = StructField("cluster_id", StringType() if sources else ids)
    return StructType([*sources, StructField("id", ids), names, *TOTALS])


def solve_batch(batch: pyarrow.Table, options: dict[str, Any], answer: pyarrow.Schema) -> pyarrow.Table:
    """Solve the rows of some whole components. Bad input comes back as a row, since Spark would retry an exception."""
    rows = {kind: batch.filter(pyarrow.compute.equal(batch["kind"], kind.value)) for kind in Kind}
    sides = [name for name in batch.column_names if name.endswith(("_l", "_r"))]
    left = [name for name in sides if name.endswith("_l")]
    # A record of a rule may have no pair in this batch.
    others = pyarrow.concat_tables(rows[kind] for kind in Kind if kind != Kind.PAIR)
    ends = (others.select([name[:-1] + side for name in left]) for side in "lr")
    vertices = pyarrow.concat_tables(end.rename_columns([name[:-2] for name in left]) for end in ends)
    try:
        result = solve(
            rows[Kind.PAIR].drop_columns(["kind", "batch"]),
            vertices=vertices,
            must_link=rows[Kind.MUST_LINK].select(sides),
            cannot_link=rows[Kind.CANNOT_LINK].select(sides),
            **options,
        )
    except ValueError as error:
        return pyarrow.Table.from_pylist([{"error": str(error)}], answer)
    totals = {"cost": result.cost, "lower_bound": result.lower_bound, "optimal": result.status == "optimal"}
    parts = [pyarrow.Table.from_pylist([totals], answer), pyarrow.table(result.table)]
    return pyarrow.concat_tables(parts, promote_options="permissive").cast(answer)
