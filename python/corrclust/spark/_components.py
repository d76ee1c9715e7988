"""Connected components by randomised contraction, in DataFrame operations.

In each round every node takes the least hash among itself and its neighbours as its new name. That removes a
constant share of the nodes in expectation, whatever the shape of the graph, so the number of rounds is logarithmic.
Two names that collide only merge two components, which are then solved together to the same effect.
"""

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as sql

from ._storage import Storage


def connected_components(edges: DataFrame, storage: Storage) -> DataFrame:
    """Turn edges `a`, `b` between 64-bit nodes into one row `node`, `component` for each node."""
    rounds: list[DataFrame] = []
    while True:
        # Counting gives the planner a true size. Its estimate would otherwise be cubed in every round.
        names = storage.cache(_new_names(edges, len(rounds)))
        if names.count() == 0:
            break
        rounds.append(names)
        edges = storage.checkpoint(_contract(edges, names))
    for earlier in reversed(rounds):
        later = names.select(sql.col("node").alias("component"), sql.col("component").alias("final"))
        joined = earlier.join(later, "component", "left")
        names = joined.select("node", sql.coalesce("final", "component").alias("component"))
    return storage.checkpoint(names)


def with_components(rows: DataFrame, components: DataFrame) -> DataFrame:
    """Add `component_a` and `component_b` to the rows whose nodes `a` and `b` both have one."""
    for end in "ab":
        rows = rows.join(components.toDF(end, f"component_{end}"), end)
    return rows


def _new_names(edges: DataFrame, salt: int) -> DataFrame:
    def rank(end: str) -> Column:
        return sql.xxhash64(sql.lit(salt), end)

    ends = edges.select(sql.explode(sql.array("a", "b")).alias("node"), sql.least(rank("a"), rank("b")).alias("rank"))
    return ends.groupBy("node").agg(sql.min("rank").alias("component"))


def _contract(edges: DataFrame, names: DataFrame) -> DataFrame:
    a, b = sql.col("component_a"), sql.col("component_b")
    between = with_components(edges, names).where(a != b)
    return between.select(sql.least(a, b).alias("a"), sql.greatest(a, b).alias("b")).distinct()
