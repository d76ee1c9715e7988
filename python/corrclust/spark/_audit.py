"""A random sample of pairs, and what its answers say. The design and the statistics are those of the core."""

import json
import math
from itertools import accumulate
from typing import Any

import numpy as np
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as sql

from .._native import AuditDesign
from ._job import Job, Kind, with_both
from ._storage import Storage
from ._tasks import joined

_MARK = "spark-audit-1"
"""How each cell of the column `drawn` begins. A fingerprint of the clusters follows, and then the pair's stratum."""
_COMBINED = {"mean": sql.avg, "sum": sql.sum, "min": sql.min, "max": sql.max}


class Strata:
    """The pairs that a clustering joins, and the listed ones that it parts."""

    def __init__(self, job: Job, clusters: DataFrame, storage: Storage) -> None:
        self._job, self._clusters, self._storage = job, clusters, storage
        sizes = clusters.groupBy("cluster_id").count().where("count > 1")
        self._sizes = storage.checkpoint(sizes.selectExpr("cluster_id", "count * (count - 1) div 2 as pairs"))
        parted = with_both(job.rows.where(Kind.PAIR.rows()), clusters, "inner").where("cluster_id_l != cluster_id_r")
        self._parted = storage.checkpoint(self._scored(parted))

        joined_pairs = self._sizes.agg(sql.sum("pairs")).collect()[0][0] or 0
        self._design = AuditDesign(joined_pairs, self._parted.count())
        hashes = [
            frame.agg(sql.bit_xor(sql.xxhash64(*frame.columns))) for frame in (clusters, self._parted.drop("score"))
        ]
        self._mark = f"{_MARK}-{sum(frame.collect()[0][0] or 0 for frame in hashes) % 2**32:08x}-"

    def _scored(self, rows: DataFrame) -> DataFrame:
        """Each pair `l`, `r` once, with a `score` that is high for the same."""
        job = self._job
        ends = [sql.struct(*(sql.col(f"{stem}_{side}").alias(stem) for stem in job.stems)) for side in "lr"]
        score = sql.col("weight") * job.direction if "weight" in rows.columns else sql.lit(1.0)
        listings = rows.groupBy(sql.least(*ends).alias("l"), sql.greatest(*ends).alias("r"))
        return listings.agg(_COMBINED[job.summary["repeats"]](score).alias("score"))

    def draw(self, limit: int, seed: int) -> DataFrame:
        if limit < (least := sum(size > 0 for size in self._design.sizes())):
            raise ValueError(f"limit must be at least {least} for an audit of these pairs, one for each stratum")
        session = self._clusters.sparkSession
        draws = [(rank, *draw) for rank, draw in enumerate(self._design.draw(limit, seed), 1)]
        drawn = session.createDataFrame(draws, "rank long, stratum int, number long, chance double")
        parted = self._counted(self._parted, [sql.desc("score"), sql.col("l"), sql.col("r")], sql.lit(1))
        parted = parted.join(drawn.where("stratum > 0").hint("broadcast"), sql.expr("number = first"))
        pairs = self._joined(drawn.where("stratum = 0")).union(parted.select(*drawn.columns, "l", "r"))
        pairs = pairs.select(
            "*", *(sql.col(side)[stem].alias(f"{stem}_{side}") for side in "lr" for stem in self._job.stems)
        )
        table = pairs.orderBy("rank").select(
            "rank",
            *(self._job.name(f"_{side}").alias(f"id_{side}") for side in "lr"),
            sql.lit(None).cast("double").alias("match"),
            "chance",
            sql.concat(sql.lit(self._mark), "stratum").alias("drawn"),
        )
        return self._storage.checkpoint(table, lasting=True)

    def _joined(self, drawn: DataFrame) -> DataFrame:
        """The pairs with these numbers among those inside the clusters."""
        sizes = self._counted(self._sizes, [sql.col("cluster_id")], sql.col("pairs"))
        hits = sizes.join(drawn.hint("broadcast"), sql.expr("number >= first and number < first + pairs"))
        places = []
        for rank, cluster, number in hits.selectExpr("rank", "cluster_id", "number - first").collect():
            later = (1 + math.isqrt(1 + 8 * number)) // 2
            places += [(rank, cluster, number - later * (later - 1) // 2), (rank, cluster, later)]
        kind = self._clusters.schema["cluster_id"].dataType.simpleString()
        wanted = drawn.sparkSession.createDataFrame(places, f"rank long, cluster_id {kind}, place long").hint(
            "broadcast"
        )
        record = sql.struct(*self._job.stems)
        place = sql.row_number().over(Window.partitionBy("cluster_id").orderBy(record)) - 1
        members = self._clusters.join(wanted, "cluster_id", "semi").withColumn("place", place)
        pairs = (
            members.join(wanted, ["cluster_id", "place"])
            .groupBy("rank")
            .agg(sql.min(record).alias("l"), sql.max(record).alias("r"))
        )
        return joined(drawn, pairs, "rank")

    def _counted(self, frame: DataFrame, order: list[Column], size: Column) -> DataFrame:
        """Each row with `first`, the sum of the sizes of the rows before it. No task has to sort them all."""
        frame = self._storage.checkpoint(frame.repartitionByRange(*order).withColumn("range", sql.spark_partition_id()))
        sums = sorted(frame.groupBy("range").agg(sql.sum(size)).collect())
        starts = list(zip((row[0] for row in sums), accumulate((row[1] for row in sums), initial=0), strict=False))
        frame = frame.join(
            frame.sparkSession.createDataFrame(starts, "range int, start long").hint("broadcast"), "range"
        )
        return frame.withColumn(
            "first", sql.col("start") + sql.sum(size).over(Window.partitionBy("range").orderBy(order)) - size
        )

    def _is_cut(self) -> bool:
        """Whether no pair scores below the threshold."""
        threshold = (self._job.summary["threshold"] or 0) * self._job.direction
        pairs = self._scored(self._job.rows.where(Kind.PAIR.rows())).where("l != r")
        # A score in single precision is at the threshold that it was rounded from.
        return pairs.where(
            (sql.col("score") < threshold) & (sql.col("score") != float(np.float32(threshold)))
        ).isEmpty()

    def estimate(self, audit: DataFrame) -> dict[str, Any]:
        if "drawn" not in audit.columns:
            raise ValueError('audit: there is no column "drawn"; give the rows of review(audit=True)')
        rows, answers = audit.toArrow(), dict[frozenset[str], tuple[int, bool]]()
        for mark, (left, right, is_match) in zip(rows["drawn"].to_pylist(), self._job.plan.labels(rows), strict=True):
            if not (mark or "").startswith(self._mark):
                raise ValueError("audit: these pairs were not drawn on Spark as an audit of these clusters; draw anew")
            answer = int(mark.removeprefix(self._mark)), bool(is_match)
            if is_match is not None and answers.setdefault(frozenset((left, right)), answer) != answer:
                raise ValueError(f'audit: "{left}" and "{right}" have two answers')
        if (figures := self._design.estimate(list(answers.values()), self._is_cut())) is None:
            raise ValueError(
                f"audit: {len(answers)} of {len(rows)} pairs are answered, which leaves a range of scores with no "
                'answer; enter 1 or 0 under "match" in more rows, from the top'
            )
        return dict(json.loads(figures))
