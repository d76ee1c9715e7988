"""Connected components: by randomised contraction until the edges fit one task, and then by that task.

In each round of contraction every node takes the name of the one with the least hash among itself and its neighbours.
That removes a constant share of the nodes in expectation, whatever the shape of the graph, so the number of rounds is
logarithmic.
"""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as sql

from .._api import solve
from ._storage import Storage

LOCAL_EDGES = 10_000_000
"""So many edges take one task a few seconds and under a gigabyte, which is far less than a round takes Spark."""


def connected_components(edges: DataFrame, task_pairs: int, storage: Storage) -> DataFrame:
    """Turn edges `a`, `b` between 64-bit nodes into one row for each `node`, with a member of its `component`."""
    rounds: list[DataFrame] = []
    while edges.count() > min(LOCAL_EDGES, task_pairs):
        # Counting gives the planner a true size. Its estimate would otherwise be cubed in every round.
        names = storage.cache(_new_names(edges, len(rounds)))
        names.count()
        rounds.append(names)
        edges = storage.checkpoint(_contract(edges, names))
    names = edges.repartition(1).mapInArrow(_components_in_memory, "node long, component long")
    for earlier in reversed(rounds):
        later = names.select(sql.col("node").alias("component"), sql.col("component").alias("final"))
        joined = earlier.join(later.hint("shuffle_hash"), "component", "left")
        names = joined.select("node", sql.coalesce("final", "component").alias("component"))
    return storage.checkpoint(names)


def _components_in_memory(batches: Iterable[pyarrow.RecordBatch]) -> Iterator[pyarrow.RecordBatch]:
    if not (found := list(batches)):
        return
    edges = pyarrow.Table.from_batches(found)
    ends = pyarrow.concat_arrays(edges["a"].chunks + edges["b"].chunks).dictionary_encode()
    # With nothing against any pair, the clusters are the components.
    arrays = ends.indices.to_numpy().reshape(2, -1).T, np.ones(len(edges))
    labels = solve(arrays, unlisted=0, fast=True, bound=False, threads=1).labels
    _, firsts = np.unique(labels, return_index=True)
    table = pyarrow.table([ends.dictionary, ends.dictionary.take(firsts[labels])], ["node", "component"])
    yield from table.to_batches(1 << 16)


def _new_names(edges: DataFrame, salt: int) -> DataFrame:
    def rank(end: str) -> Column:
        return sql.xxhash64(sql.lit(salt), end)

    least = sql.when(rank("a") < rank("b"), sql.col("a")).otherwise(sql.col("b"))
    ends = edges.select(sql.explode(sql.array("a", "b")).alias("node"), least.alias("least"))
    return ends.groupBy("node").agg(sql.min_by("least", rank("least")).alias("component"))


def _contract(edges: DataFrame, names: DataFrame) -> DataFrame:
    for end in "ab":
        edges = edges.join(names.toDF(end, f"component_{end}").hint("shuffle_hash"), end)
    a, b = sql.col("component_a"), sql.col("component_b")
    return edges.where(a != b).select(sql.least(a, b).alias("a"), sql.greatest(a, b).alias("b")).distinct()
