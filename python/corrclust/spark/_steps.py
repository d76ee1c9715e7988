"""Spark as the engine of the core's distributed steps: it stores letters, delivers them, and retries tasks."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial, reduce
from typing import Any

import pyarrow
import pyarrow.compute
from pyspark import TaskContext
from pyspark.sql import DataFrame
from pyspark.sql import functions as sql
from pyspark.sql.types import BinaryType, IntegerType, LongType, StructField, StructType

from .._native import Columns, Steps
from ._storage import Storage, setting
from ._tasks import map_chunks, map_groups

_LETTERS = StructType(
    [
        StructField("topic", IntegerType()),
        StructField("to", LongType()),
        StructField("from", LongType()),
        StructField("part", IntegerType()),
        StructField("bytes", BinaryType()),
    ]
)
_CLUSTERS = StructType([StructField("node", LongType()), StructField("cluster", LongType())])
_REPORT = -1
"""The topic of the one letter that each task has for the driver."""
_CHUNK_ROWS = 2_000_000
_PARTITION_BYTES = 4 << 20, 128 << 20
"""Less is not worth a task of Spark's, and more is too much for one."""


class RuleConflict(Exception):
    """Must-links break another rule. The arguments are the cause, and the node of one of their records."""


@dataclass(frozen=True)
class Run:
    """What the tasks of a run need to know: the fields of the core's `Job`, and the keywords for each region."""

    terms: dict[str, Any]
    solving: dict[str, Any]

    @property
    def steps(self) -> Steps:
        return Steps(self.terms, self.solving)

    def solve(self, pairs: DataFrame, records: DataFrame, storage: Storage) -> tuple[DataFrame, Any]:
        """The `cluster` of each `node`, and the figures of the result.

        `pairs` has `node_l`, `node_r` and `weight`; `records` has `node`, `bundle`, `source`, `frozen` and `mass`.
        """
        rows = min(self.terms["task_pairs"], _CHUNK_ROWS)
        posted = map_chunks(pairs, rows, _Poster(self, 0), _LETTERS).union(
            map_chunks(records, rows, _Poster(self, 1), _LETTERS)
        )
        mail, history = _Mail(storage, pairs), list[list[float]]()
        mail.store(0, posted)
        while True:
            reads, keeps, figures = self.steps.next(history)
            mail.keep_only(keeps)
            if figures is not None:
                return mail.deliver(reads, partial(self._clusters, history), _CLUSTERS).drop("error"), figures
            sent = mail.deliver(reads, partial(self._perform, history), _LETTERS)
            history = [*history, mail.store(len(history) + 1, sent)]

    def _perform(self, history: list[list[float]], inbox: pyarrow.Table) -> Iterator[pyarrow.Table]:
        address = inbox["to"][0].as_py()
        try:
            letters, totals = self.steps.perform(history, inbox)
        except ValueError as error:
            yield _report(address, {"fault": error.args})
        else:
            yield from _reported(address, letters, totals)

    def _clusters(self, history: list[list[float]], inbox: pyarrow.Table) -> Iterator[pyarrow.Table]:
        yield pyarrow.table(self.steps.clusters(history, inbox))


class _Poster:
    """Turns chunks of pairs, or of records, into letters from senders that all differ."""

    def __init__(self, run: Run, kind: int) -> None:
        self._run, self._chunks = run, kind

    def __call__(self, chunk: pyarrow.Table) -> Iterator[pyarrow.Table]:
        context, self._chunks = TaskContext.get(), self._chunks + 2
        sender = (context.partitionId() if context else 0) << 32 | self._chunks
        *keys, numbers = (column.to_numpy() for column in chunk.columns)
        post = self._run.steps.post_pairs if len(keys) == 2 else self._run.steps.post_records
        return _reported(sender, post(sender, keys, numbers), [0.0] * 3)


def _reported(sender: int, letters: Columns, totals: list[float]) -> Iterator[pyarrow.Table]:
    table, sizes = pyarrow.table(letters), Counter[int]()
    lengths = pyarrow.compute.binary_length(table["bytes"])
    for topic, length in zip(table["topic"].to_pylist(), lengths.to_pylist(), strict=True):
        sizes[topic] += length
    yield table
    yield _report(sender, {"totals": totals, "sizes": list(sizes.items())})


def _report(sender: int, content: dict[str, Any]) -> pyarrow.Table:
    return pyarrow.table({"topic": [_REPORT], "from": [sender], "bytes": [json.dumps(content).encode()]})


class _Mail:
    """The letters of the steps so far, as far as they are still needed."""

    def __init__(self, storage: Storage, like: DataFrame) -> None:
        self._storage, self._by_step, self._sizes = storage, dict[int, DataFrame](), Counter[int]()
        usual = setting(like.sparkSession, "spark.sql.shuffle.partitions") or ""
        self._usual_partitions = int(usual) if usual.isdigit() else 200

    def store(self, step: int, sent: DataFrame) -> list[float]:
        """Run a step, and add up its totals in an order that is always the same."""
        stored = self._by_step[step] = self._storage.checkpoint(sent, eager=False)
        rows = stored.where(f"topic = {_REPORT} or error is not null").select("from", "bytes", "error").collect()
        if errors := [error for _, _, error in rows if error]:
            raise ValueError(min(errors))
        totals = [0.0] * 3
        for report in (json.loads(text) for _, text, _ in sorted(rows)):
            if fault := report.get("fault"):
                raise (RuleConflict if len(fault) > 1 else ValueError)(*fault)
            self._sizes.update(dict(report["sizes"]))
            totals = [total + part for total, part in zip(totals, report["totals"], strict=True)]
        return totals

    def keep_only(self, topics: list[int]) -> None:
        for step in self._by_step.keys() - {topic // Steps.TOPICS_PER_STEP for topic in topics}:
            self._storage.free(self._by_step.pop(step))

    def deliver(self, topics: list[int], work: Any, schema: StructType) -> DataFrame:
        """Give `work` the letters of each address."""
        steps = sorted({topic // Steps.TOPICS_PER_STEP for topic in topics})
        letters = reduce(lambda first, second: first.union(second), (self._by_step[step] for step in steps))
        most, least = (sum(self._sizes[topic] for topic in topics) // size + 1 for size in _PARTITION_BYTES)
        partitions = min(most, max(least, self._usual_partitions))
        return map_groups(letters.where(sql.col("topic").isin(topics)), "to", partitions, work, schema)
