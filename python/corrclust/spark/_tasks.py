"""Running Python on the executors, one Arrow table at a time."""

import gc
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import groupby
from operator import itemgetter

import numpy as np
import pyarrow
import pyarrow.compute
from pyspark.sql import DataFrame
from pyspark.sql import functions as sql
from pyspark.sql.pandas.types import to_arrow_schema
from pyspark.sql.types import StringType, StructField, StructType

from ._storage import Storage, setting

Work = Callable[[pyarrow.Table], Iterable[pyarrow.Table]]
_Parting = Callable[[Iterable[pyarrow.RecordBatch]], Iterator[pyarrow.Table]]


def map_groups(
    frame: DataFrame, key: str, partitions: int, work: Work, schema: StructType, *, is_sorted: bool = True
) -> DataFrame:
    """Give `work` the rows of each value of an integer column.

    If `is_sorted`, a task holds one group at a time. Otherwise it parts its few groups itself, which is far quicker.
    """

    def runs(batches: Iterable[pyarrow.RecordBatch]) -> Iterator[tuple[int, pyarrow.RecordBatch]]:
        for batch in batches:
            values, starts, lengths = np.unique(batch[key].to_numpy(), return_index=True, return_counts=True)
            yield from zip(values, map(batch.slice, starts, lengths), strict=True)

    def groups(batches: Iterable[pyarrow.RecordBatch]) -> Iterator[pyarrow.Table]:
        for _, parts in groupby(runs(batches), itemgetter(0)):
            yield pyarrow.Table.from_batches([part for _, part in parts])

    def parted(batches: Iterable[pyarrow.RecordBatch]) -> Iterator[pyarrow.Table]:
        if found := list(batches):
            rows = pyarrow.Table.from_batches(found)
            values = rows[key].unique()
            yield from (
                rows if len(values) == 1 else rows.filter(pyarrow.compute.equal(rows[key], value)) for value in values
            )

    # A stated number of partitions keeps Spark from merging tasks that are small in bytes but long to solve.
    dealt = frame.repartition(partitions, key) if partitions > 1 else frame.coalesce(1)
    return (
        _map(dealt.sortWithinPartitions(key), groups, work, schema) if is_sorted else _map(dealt, parted, work, schema)
    )


def map_chunks(frame: DataFrame, rows: int, work: Work, schema: StructType) -> DataFrame:
    """Give `work` the rows as they lie, at most so many at a time."""

    def chunks(batches: Iterable[pyarrow.RecordBatch]) -> Iterator[pyarrow.Table]:
        held: list[pyarrow.RecordBatch] = []
        for piece in (batch.slice(start, rows) for batch in batches for start in range(0, len(batch), rows)):
            if sum(map(len, held)) + len(piece) > rows:
                yield pyarrow.Table.from_batches(held)
                held = []
            held.append(piece)
        if held:
            yield pyarrow.Table.from_batches(held)

    return _map(frame, chunks, work, schema)


def _map(frame: DataFrame, parting: _Parting, work: Work, schema: StructType) -> DataFrame:
    """Columns that a table lacks are null. Bad input comes back as an `error`, since Spark would retry an exception."""
    schema = StructType(
        [*(StructField(field.name, field.dataType) for field in schema), StructField("error", StringType())]
    )
    is_large = (setting(frame.sparkSession, "spark.sql.execution.arrow.useLargeVarTypes") or "").lower() == "true"
    arrow = to_arrow_schema(schema, prefers_large_types=is_large)

    def conformed(table: pyarrow.Table) -> Iterable[pyarrow.RecordBatch]:
        cells = [table[name] if name in table.column_names else pyarrow.nulls(len(table)) for name in arrow.names]
        return pyarrow.table(cells, arrow.names).cast(arrow).to_batches(1 << 16)  # type: ignore[no-any-return]

    def run(batches: Iterable[pyarrow.RecordBatch]) -> Iterator[pyarrow.RecordBatch]:
        for table in parting(batches):
            try:
                for found in work(table):
                    yield from conformed(found)
            except ValueError as error:
                yield from conformed(pyarrow.table({"error": [str(error)]}))
        _freeze_imports()

    return frame.mapInArrow(run, schema)


@cache
def _freeze_imports() -> None:
    """Spark collects garbage after each task, and visiting all that was imported takes longer than most tasks."""
    gc.freeze()


def checked(frame: DataFrame, storage: Storage, *, lasting: bool = False) -> DataFrame:
    """Keep what the tasks found, and raise their error if they have one."""
    frame = storage.checkpoint(frame, lasting=lasting, eager=False)
    if (error := frame.agg(sql.min("error")).collect()[0][0]) is not None:
        raise ValueError(error)
    return frame.drop("error")


def joined(frame: DataFrame, table: DataFrame, on: str | list[str], how: str = "inner") -> DataFrame:
    """A join that sends nothing to the driver, however small Spark takes the table to be."""
    return frame.join(table.hint("shuffle_hash"), on, how)
