"""Measures how the time of `corrclust.spark.solve` grows with the number of pairs, on this machine alone.

    pip install ".[spark]"
    python benchmarks/spark_growth.py [--millions 1 5 20]

The pairs look like a linkage model's: entities of five records, each record scored against the next eight, with
noise that chains some entities together. They are written to Parquet first; the time is from there to Parquet.
"""

import argparse
import os
import sys
import tempfile
import time

from pyspark.sql import DataFrame, SparkSession

import corrclust.spark

PAIRS_PER_RECORD = 8


def scored_pairs(spark: SparkSession, count: int) -> DataFrame:
    left = f"id div {PAIRS_PER_RECORD}"
    ends = spark.range(count).selectExpr(f"{left} AS l", f"{left} + 1 + id % {PAIRS_PER_RECORD} AS r")
    weight = "IF(l div 5 = r div 5, 6, -9) + 4 * randn(1) AS match_weight"
    return ends.selectExpr("l AS unique_id_l", "r AS unique_id_r", weight).orderBy("match_weight")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--millions", type=float, nargs="+", default=[1, 5, 20])
    parser.add_argument("--executors", type=int, default=2)
    arguments = parser.parse_args()
    os.environ |= {"SPARK_LOCAL_IP": "127.0.0.1", "SPARK_LOCAL_HOSTNAME": "localhost", "PYSPARK_PYTHON": sys.executable}
    settings: dict[str, str | int | float | bool | None] = {
        "spark.driver.host": "127.0.0.1",
        "spark.ui.enabled": False,
        "spark.ui.showConsoleProgress": False,
        "spark.executor.memory": "3g",
        "spark.sql.shuffle.partitions": 8 * arguments.executors,
    }
    builder = SparkSession.builder.master(f"local-cluster[{arguments.executors},1,3072]").config(map=settings)
    with builder.getOrCreate() as spark, tempfile.TemporaryDirectory() as folder:
        corrclust.spark.solve(scored_pairs(spark, 10_000))  # Warms up the JVMs.
        for millions in arguments.millions:
            scored_pairs(spark, int(millions * 1e6)).write.parquet(f"{folder}/pairs", mode="overwrite")
            began = time.perf_counter()
            result = corrclust.spark.solve(spark.read.parquet(f"{folder}/pairs"))
            result.clusters.write.parquet(f"{folder}/clusters", mode="overwrite")
            seconds = time.perf_counter() - began
            records = result.clusters.count()
            print(f"{millions:g} million pairs, {records} records", flush=True)
            print(f"  Spark        {seconds:6.1f} s  cost {result.cost:.2f} ({result.status})", flush=True)
            began = time.perf_counter()
            alone = corrclust.solve(f"{folder}/pairs")
            alone.write(f"{folder}/alone.parquet")
            print(f"  one process  {time.perf_counter() - began:6.1f} s  cost {alone.cost:.2f} ({alone.status})")


if __name__ == "__main__":
    main()
