"""Measures how the time of `corrclust.spark.solve` grows with the number of pairs, on this machine alone.

    pip install ".[spark]"
    python benchmarks/spark_growth.py [--millions 1 5 20]
    python benchmarks/spark_growth.py --giant --millions 4 40

The pairs look like a linkage model's: entities of five records, each record scored against the next eight, with
noise that chains some entities together. With --giant they are one component: noisy signs around clusters of 50, with
three pairs in ten drawn at random, solved with `fast` in tasks of a tenth of the pairs. They are written to Parquet
first; the time is from there to Parquet. Processor time is that of all Spark's processes, as Linux tells it.
"""

import argparse
import contextlib
import os
import sys
import tempfile
import threading
import time
from pathlib import Path
from typing import Any

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as sql

import corrclust.spark

PAIRS_PER_RECORD = 8


def scored_pairs(spark: SparkSession, count: int) -> DataFrame:
    left = f"id div {PAIRS_PER_RECORD}"
    ends = spark.range(count).selectExpr(f"{left} AS l", f"{left} + 1 + id % {PAIRS_PER_RECORD} AS r")
    weight = "IF(l div 5 = r div 5, 6, -9) + 4 * randn(1) AS match_weight"
    return ends.selectExpr("l AS unique_id_l", "r AS unique_id_r", weight).orderBy("match_weight")


def giant_component(spark: SparkSession, count: int) -> DataFrame:
    records = count // 500 * 50
    ends = spark.range(count).selectExpr("id", f"pmod(xxhash64(id, 1), {records}) AS l")
    near = "l div 50 * 50 + pmod(xxhash64(id, 4), 50)"
    other = f"IF(pmod(xxhash64(id, 2), 10) < 3, pmod(xxhash64(id, 3), {records}), {near})"
    weight = "round(IF(l div 50 = r div 50, 3, -3) + 2.5 * randn(1), 3) AS weight"
    pairs = ends.selectExpr("l", f"{other} AS r").where("l != r")
    return pairs.selectExpr("xxhash64(l) AS id_l", "xxhash64(r) AS id_r", weight)


class Usage:
    """What this process and its descendants have used. Spark's Python workers take their times with them when they
    end, so all processes are looked at every few seconds."""

    def __init__(self, spark: SparkSession) -> None:
        self._spark, self._ticks = spark, dict[int, int]()
        threading.Thread(target=self._watch, daemon=True).start()

    def _watch(self) -> None:
        while True:
            self._look(os.getpid())
            time.sleep(5)

    def _look(self, process: int) -> None:
        with contextlib.suppress(OSError):  # It has just ended.
            fields = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()
            self._ticks[process] = int(fields[11]) + int(fields[12])
            for children in Path(f"/proc/{process}/task").glob("*/children"):
                for child in children.read_text().split():
                    self._look(int(child))

    def now(self) -> tuple[float, float, float]:
        """Seconds, processor seconds and shuffled gigabytes so far."""
        self._look(os.getpid())
        executors = self._spark.sparkContext._jsc.sc().statusStore().executorList(False)
        shuffled = sum(executors.apply(index).totalShuffleWrite() for index in range(executors.size()))
        return time.perf_counter(), sum(list(self._ticks.values())) / os.sysconf("SC_CLK_TCK"), shuffled / 1e9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--millions", type=float, nargs="+", default=[1, 5, 20])
    parser.add_argument("--executors", type=int, default=2)
    parser.add_argument("--giant", action="store_true")
    parser.add_argument("--text", action="store_true", help="spell the ids as text")
    arguments = parser.parse_args()
    os.environ |= {"SPARK_LOCAL_IP": "127.0.0.1", "SPARK_LOCAL_HOSTNAME": "localhost", "PYSPARK_PYTHON": sys.executable}
    settings: dict[str, str | int | float | bool | None] = {
        "spark.driver.host": "127.0.0.1",
        "spark.ui.enabled": False,
        "spark.ui.showConsoleProgress": False,
        "spark.executor.memory": "3g",
        "spark.python.unix.domain.socket.enabled": True,
        "spark.sql.shuffle.partitions": 8 * arguments.executors,
    }
    builder = SparkSession.builder.master(f"local-cluster[{arguments.executors},1,3072]").config(map=settings)
    with builder.getOrCreate() as spark, tempfile.TemporaryDirectory() as folder:
        usage = Usage(spark)
        corrclust.spark.solve(scored_pairs(spark, 10_000))  # Warms up the JVMs.
        for millions in arguments.millions:
            count = int(millions * 1e6)
            pairs = (giant_component if arguments.giant else scored_pairs)(spark, count)
            if arguments.text:
                pairs = pairs.withColumns({name: sql.concat(sql.lit("r"), name) for name in pairs.columns[:2]})
            pairs.write.parquet(f"{folder}/pairs", mode="overwrite")
            options: dict[str, Any] = {"fast": True} if arguments.giant else {}
            task: dict[str, Any] = {"max_component_pairs": count // 10} if arguments.giant else {}
            before = usage.now()
            result = corrclust.spark.solve(spark.read.parquet(f"{folder}/pairs"), **options, **task)
            result.clusters.write.parquet(f"{folder}/clusters", mode="overwrite")
            seconds, processor, shuffled = (now - then for now, then in zip(usage.now(), before, strict=True))
            print(f"{millions:g} million pairs, {result.clusters.count()} records")
            print(f"  Spark        {seconds:6.1f} s  {processor:6.1f} core-s  cost {result.cost:.2f}", end="")
            print(f"  gap {result.gap:.1%}  {shuffled:.2f} GB shuffled", flush=True)
            began, processor = time.perf_counter(), time.process_time()
            alone = corrclust.solve(f"{folder}/pairs", **options)
            alone.write(f"{folder}/alone.parquet")
            seconds, processor = time.perf_counter() - began, time.process_time() - processor
            print(
                f"  one process  {seconds:6.1f} s  {processor:6.1f} core-s  cost {alone.cost:.2f}  gap {alone.gap:.1%}",
                flush=True,
            )


if __name__ == "__main__":
    main()
