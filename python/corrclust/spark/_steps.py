"""Spark as the engine of the core's distributed steps: it stores letters, delivers them, and retries tasks."""

import json
import math
import sys
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from itertools import accumulate
from typing import Any

import numpy as np
import pyarrow
import pyarrow.compute
from pyspark import TaskContext
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.types import BinaryType, IntegerType, LongType, StructField, StructType

from .._native import Steps
from ._storage import Storage, setting
from ._tasks import Work, map_chunks, map_groups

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
_LONE_BYTES = 24 << 20
"""One task works through so many bytes of letters in about the time that Spark takes to start a step."""
_BYTES_PER_PAIR = 32
_PARTITION_BYTES = 4 << 20, 128 << 20
"""Less is not worth a task of Spark's, and more is too much for one."""
_History = list[list[float]]
"""The totals of some steps."""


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
        mail, history = _Mail(storage, pairs.sparkSession), _History()
        mail.store(posted)
        while True:
            reads, keeps, figures = self.steps.next(history)
            mail.keep_only(keeps)
            if figures is not None:
                return mail.deliver(reads, partial(self._clusters, history), _CLUSTERS).drop("error"), figures
            if mail.size(reads) > self._lone_bytes:
                sent = mail.deliver(reads, partial(_with_conflicts, self._perform, history), _LETTERS)
            else:
                absent = mail.beyond(self._lone_bytes, reads)
                work = partial(_with_conflicts, self._perform_alone, history, absent)
                sent = map_chunks(mail.letters(set(keeps) - absent).coalesce(1), sys.maxsize, work, _LETTERS)
            # A step that has no letters to read has no task either.
            history = history + (mail.store(sent) or [_sums([])])

    @property
    def _lone_bytes(self) -> int:
        return min(_LONE_BYTES, _BYTES_PER_PAIR * int(self.terms["task_pairs"]))

    def _perform(self, history: _History, inbox: pyarrow.Table) -> Iterator[pyarrow.Table]:
        """The task of one address in one step."""
        letters, totals = self.steps.perform(history, inbox)
        return _reported(pyarrow.table(letters), [totals])

    def _perform_alone(self, history: _History, absent: set[int], letters: pyarrow.Table) -> Iterator[pyarrow.Table]:
        """All tasks of the next steps, for as long as those are small and read no `absent` topic.

        Most steps work on coarse graphs, and would take Spark far longer to start than to run.
        """
        steps, later, held = self.steps, _History(), letters.select(_LETTERS.names)
        while True:
            reads, keeps, figures = steps.next(history + later)
            held = _on_topics(held, keeps)
            inboxes = _on_topics(held, reads).sort_by("to")
            if figures is not None or absent.intersection(reads) or _sizes(inboxes).total() > self._lone_bytes:
                break
            _, starts, lengths = np.unique(inboxes["to"].to_numpy(), return_index=True, return_counts=True)
            done = [steps.perform(history + later, inbox) for inbox in map(inboxes.slice, starts, lengths)]
            held = pyarrow.concat_tables([held, *(pyarrow.table(sent).cast(held.schema) for sent, _ in done)])
            later.append(_sums([totals for _, totals in done]))
        is_new = held["topic"].to_numpy() // Steps.TOPICS_PER_STEP > len(history)
        return _reported(held.filter(is_new), later)

    def _clusters(self, history: _History, inbox: pyarrow.Table) -> Iterator[pyarrow.Table]:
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
        return _reported(pyarrow.table(post(sender, keys, numbers)), [])


def _on_topics(letters: pyarrow.Table, topics: list[int]) -> pyarrow.Table:
    return letters.filter(np.isin(letters["topic"].to_numpy(), topics))


def _sizes(letters: pyarrow.Table) -> Counter[int]:
    """The bytes on each topic."""
    sizes, lengths = Counter[int](), pyarrow.compute.binary_length(letters["bytes"])
    for topic, length in zip(letters["topic"].to_pylist(), lengths.to_pylist(), strict=True):
        sizes[topic] += length
    return sizes


def _sums(totals: Sequence[list[float]]) -> list[float]:
    """The totals of a step. They do not depend on the order of its tasks."""
    return [math.fsum(of_task[index] for of_task in totals) for index in range(3)]


def _reported(letters: pyarrow.Table, totals: _History) -> Iterator[pyarrow.Table]:
    yield letters
    yield _report({"totals": totals, "sizes": list(_sizes(letters).items())})


def _with_conflicts(perform: Callable[..., Iterator[pyarrow.Table]], *arguments: Any) -> Iterator[pyarrow.Table]:
    try:
        yield from perform(*arguments)
    except ValueError as error:
        if len(error.args) < 2:
            raise
        yield _report({"conflict": error.args})


def _report(content: dict[str, Any]) -> pyarrow.Table:
    return pyarrow.table({"topic": [_REPORT], "bytes": [json.dumps(content).encode()]})


class _Mail:
    """The letters of the steps so far, as far as they are still needed."""

    def __init__(self, storage: Storage, session: SparkSession) -> None:
        self._storage, self._session, self._sizes = storage, session, Counter[int]()
        self._stored: list[tuple[DataFrame, set[int]]] = []
        usual = setting(session, "spark.sql.shuffle.partitions") or ""
        self._usual_partitions = int(usual) if usual.isdigit() else 200

    def store(self, sent: DataFrame) -> _History:
        """Run the tasks that send some letters, and give the totals of their steps."""
        stored = self._storage.checkpoint(sent, eager=False)
        rows = stored.where(f"topic = {_REPORT} or error is not null").select("bytes", "error").collect()
        if errors := [error for _, error in rows if error]:
            raise ValueError(min(errors))
        reports, sizes = [json.loads(text) for text, _ in rows], Counter[int]()
        if conflicts := [report["conflict"] for report in reports if "conflict" in report]:
            raise RuleConflict(*min(conflicts))
        for report in reports:
            sizes.update(dict(report["sizes"]))
        self._sizes.update(sizes)
        self._stored.append((stored, set(sizes)))
        return [_sums(totals) for totals in zip(*(report["totals"] for report in reports), strict=True)]

    def keep_only(self, topics: list[int]) -> None:
        self._sizes = Counter({topic: self._sizes[topic] for topic in topics})
        for index in reversed(range(len(self._stored))):
            if self._stored[index][1].isdisjoint(topics):
                self._storage.free(self._stored.pop(index)[0])

    def size(self, topics: list[int]) -> int:
        return sum(self._sizes[topic] for topic in topics)

    def beyond(self, limit: int, reads: list[int]) -> set[int]:
        """The topics that do not fit into so many bytes, after those that are read next and the smaller ones."""
        order = sorted(self._sizes, key=lambda topic: (topic not in reads, self._sizes[topic]))
        sums = accumulate(self._sizes[topic] for topic in order)
        return {topic for topic, total in zip(order, sums, strict=True) if total > limit}

    def letters(self, topics: Collection[int]) -> DataFrame:
        frames = [frame for frame, held in self._stored if not held.isdisjoint(topics)]
        if not frames:
            return self._session.createDataFrame([], _LETTERS)
        # Spark would compile a list of numbers anew in each step, but not an array.
        return reduce(lambda first, second: first.union(second), frames).where(
            f"array_contains(array({', '.join(map(str, topics))}), topic)"
        )

    def deliver(self, topics: list[int], work: Work, schema: StructType) -> DataFrame:
        """Give `work` the letters of each address."""
        most, least = (self.size(topics) // size + 1 for size in _PARTITION_BYTES)
        return map_groups(self.letters(topics), "to", min(most, max(least, self._usual_partitions)), work, schema)
