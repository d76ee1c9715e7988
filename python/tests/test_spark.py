"""Spark, with separate executor processes, against one machine."""

import math
import os
import subprocess
import sys
import uuid
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import corrclust

pytestmark = pytest.mark.spark
pyspark = pytest.importorskip("pyspark")

import corrclust.spark  # noqa: E402
from corrclust.spark import _batches, _components, _rows, _steps, _storage, _worker  # noqa: E402


@pytest.fixture
def pairs(noisy):
    uv, weights = noisy(400)
    return pd.DataFrame({"unique_id_l": uv[:, 0], "unique_id_r": uv[:, 1], "match_weight": weights})


def assert_as_on_one_machine(spark, pairs, spark_options=(), **options):
    frames = {name: spark.createDataFrame(v) for name, v in options.items() if isinstance(v, pd.DataFrame)}
    found = corrclust.spark.solve(spark.createDataFrame(pairs), exact=True, **options | frames | dict(spark_options))
    expected = corrclust.solve(pairs, exact=True, **options)
    assert found.clusters.columns == expected.table.columns
    # Among equally good clusterings, the two may differ.
    clustering = expected.problem.clustering(found.clusters.toArrow())
    assert sorted(map(tuple, found.clusters.collect())) == sorted(clustering.table)
    assert clustering.verify().cost == pytest.approx(expected.cost)
    assert (found.cost, found.lower_bound) == pytest.approx((expected.cost, expected.lower_bound), rel=2e-6)
    assert (found.status, found.gap) == ("optimal", pytest.approx(0, abs=1e-6))


def test_rules_and_vertices_hold_across_batches(spark, pairs):
    assert_as_on_one_machine(
        spark,
        pairs,
        {"batch_pairs": 100},
        threshold_probability=0.7,
        vertices=pd.DataFrame({"id": [3, 1000, 1001]}),
        must_link=pd.DataFrame({"u": [0, 1000], "v": [399, 200]}),
        cannot_link=pd.DataFrame({"u": [10, 20], "v": [11, 300]}),
    )


def test_a_link_job_of_probabilities_by_a_component_column(spark, pairs):
    ends = {side: pairs[f"unique_id_{side}"] for side in "lr"}
    links = pd.DataFrame(
        {f"unique_id_{side}": "r" + (ids // 3).astype(str) for side, ids in ends.items()}
        | {f"source_dataset_{side}": ids % 3 for side, ids in ends.items()}
        | {"match_probability": 1 / (1 + 2 ** -pairs["match_weight"]), "block": ends["l"] // 50}
    )
    assert_as_on_one_machine(spark, links, {"component_column": "block"}, one_per_source=True)
    apart = links[ends["l"] // 50 == ends["r"] // 50]
    assert_as_on_one_machine(spark, apart, {"component_column": "block"}, one_per_source=True)


@pytest.mark.parametrize(
    ("name", "spell", "options"),
    [
        ("llr", lambda weights: weights, {}),
        ("distance", lambda weights: (15 - weights).round(), {"threshold": 15}),
        ("decision", lambda weights: np.where(weights > 0, "match", "non-match"), {"two_tables": True}),
    ],
)
def test_a_table_means_what_it_does_on_one_machine(spark, pairs, name, spell, options):
    table = pd.DataFrame({"one": pairs["unique_id_l"], "two": pairs["unique_id_r"], name: spell(pairs["match_weight"])})
    assert_as_on_one_machine(spark, table[:200], {"batch_pairs": 100}, **options)


def test_text_ids_in_large_types_and_without_a_broadcast(spark, pairs):
    settings = {"spark.sql.execution.arrow.useLargeVarTypes": "true", "spark.sql.autoBroadcastJoinThreshold": "-1"}
    for name, value in settings.items():
        spark.conf.set(name, value)
    try:
        assert_as_on_one_machine(spark, pairs.astype({"unique_id_l": str, "unique_id_r": str}), {"batch_pairs": 500})
    finally:
        for name in settings:
            spark.conf.unset(name)


def failing_once(work, folder):
    """Fails the first attempt of each of the first few tasks, after its work is done and partly handed over."""

    def unreliable(*arguments):
        from pyspark import TaskContext

        tables = list(work(*arguments))
        yield tables[0]
        if TaskContext.get().attemptNumber() == 0 and len(list(folder.iterdir())) < 3:
            (folder / uuid.uuid4().hex).touch()
            raise RuntimeError("a passing fault")
        yield from tables[1:]

    return unreliable


def table_of(result):
    return result.clusters.toPandas().sort_values(result.clusters.columns, ignore_index=True)


def test_failed_tasks_change_nothing_under_a_time_limit(spark, noisy, monkeypatch, tmp_path):
    uv, weights = noisy(150, reach=40)
    pairs = pd.DataFrame({"u": uv[:, 0], "v": uv[:, 1], "weight": weights + 3.5})

    def run():
        return corrclust.spark.solve(spark.createDataFrame(pairs), time_limit=0.02, threads=2)

    first = run()
    monkeypatch.setattr(_worker, "solve_batch", failing_once(_worker.solve_batch, tmp_path))
    second = run()
    assert any(tmp_path.iterdir())
    assert (second.cost, second.lower_bound, second.status) == (first.cost, first.lower_bound, "feasible")
    assert table_of(second).equals(table_of(first))


def assert_near_one_machine(spark, pairs, spark_options, **options):
    """The clusters keep the rules and have the names, the cost and a bound that one machine confirms."""
    frames = {name: spark.createDataFrame(v) for name, v in options.items() if isinstance(v, pd.DataFrame)}
    found = corrclust.spark.solve(spark.createDataFrame(pairs), fast=True, **options | frames | spark_options)
    alone = corrclust.solve(pairs, fast=True, **options)
    clustering = alone.problem.clustering(found.clusters.toArrow())
    assert sorted(map(tuple, found.clusters.collect())) == sorted(clustering.table)
    cost = clustering.verify().cost
    if alone.quality is None:
        assert found.cost == pytest.approx(cost)
        assert 0 < found.lower_bound <= alone.cost and cost <= 1.02 * alone.cost
    else:
        assert found.quality == pytest.approx(clustering.quality)
        assert 0.99 * alone.quality <= found.quality and alone.quality <= found.quality_bound
    return found, clustering


def test_a_giant_component_keeps_its_rules_though_tasks_fail(spark, pairs, monkeypatch, tmp_path):
    (failed := tmp_path / "failed").mkdir()
    work = _steps.map_groups
    monkeypatch.setattr(_steps, "map_groups", lambda *given: work(*given[:3], failing_once(given[3], failed), given[4]))
    pairs["match_weight"] += 2
    found, _ = assert_near_one_machine(
        spark,
        pairs,
        {"max_component_pairs": 2000},
        threshold_probability=0.6,
        unlisted=-0.5,
        masses=pd.DataFrame({"id": range(401), "mass": np.arange(401) % 3}),
        must_link=pd.DataFrame({"u": [0, 400], "v": [399, 200]}),
        cannot_link=pd.DataFrame({"u": [10, 20], "v": [11, 300]}),
    )
    assert found.status == "feasible" and any(failed.iterdir())


def test_a_giant_link_job_is_weighed_in_context(spark, pairs):
    ends = {side: pairs[f"unique_id_{side}"] for side in "lr"}
    links = pd.DataFrame(
        {f"unique_id_{side}": "r" + (ids // 7).astype(str) for side, ids in ends.items()}
        | {f"source_dataset_{side}": "s" + (ids % 7).astype(str) for side, ids in ends.items()}
        | {"match_weight": pairs["match_weight"] + 2}
    )
    assert_near_one_machine(spark, links, {"max_component_pairs": 2000}, distinct_source=["s0", "s3"])


def test_a_hub_that_no_task_can_weigh_in_context_is_refused(spark):
    star = pd.DataFrame({"id_l": 0, "id_r": range(1, 301), "match_probability": 0.8})
    with pytest.raises(ValueError, match=r"one record has 300 pairs.*max_component_pairs=1200"):
        corrclust.spark.solve(spark.createDataFrame(star), max_component_pairs=200)


def test_labels_may_name_records_beyond_the_first_rows(spark):
    couples = pd.DataFrame({"id_l": range(0, 6000, 2), "id_r": range(1, 6000, 2), "weight": 2.0})
    labels = spark.createDataFrame(couples.iloc[-20:, :2].assign(match=0))
    assert corrclust.spark.solve(spark.createDataFrame(couples), labels=labels, unlisted=-1).cost == 40


@pytest.mark.parametrize(
    ("table", "spelling", "options", "is_refused"),
    [
        ("labels", "x{}", {}, True),
        ("labels", "x{}", {"allow": "unknown-ids"}, False),
        ("labels", "x{}", {"freeze": True}, False),
        ("previous", "x{}", {}, True),
        ("previous", "R{}", {"freeze": True}, True),
    ],
)
def test_mostly_unknown_ids_are_refused_as_on_one_machine(spark, table, spelling, options, is_refused):
    ours = [f"r{number}" for number in range(60)]
    pairs = pd.DataFrame({"id_l": ours[::2], "id_r": ours[1::2], "weight": 2.0})
    names = ours[-2:] + [spelling.format(number) for number in range(8)]
    tables = {"previous": pd.DataFrame({"id": ours[:2], "cluster_id": "E"})} if "freeze" in options else {}
    if table == "labels":
        tables[table] = pd.DataFrame({"id_l": names[::2], "id_r": names[1::2], "match": 0})
    else:
        tables[table] = pd.DataFrame({"id": names, "cluster_id": "E"})
    frames = {name: spark.createDataFrame(rows) for name, rows in tables.items()}
    for solve, given, more in (
        (corrclust.solve, pairs, tables),
        (corrclust.spark.solve, spark.createDataFrame(pairs), frames),
    ):
        if is_refused:
            with pytest.raises(ValueError, match="only 2 of these 10 ids are in the input"):
                solve(given, unlisted=0, **more, **options)
        else:
            assert solve(given, unlisted=0, **more, **options).cost == 2


def test_labels_find_a_source_with_a_slash(spark):
    pairs = pd.DataFrame({"source_l": "a/b%", "id_l": [1, 2], "source_r": "c", "id_r": [1, 2], "weight": 2.0})
    first = corrclust.spark.solve(spark.createDataFrame(pairs), unlisted=0, lifted=None)
    labels = first.review().toPandas().assign(match=0)
    assert set(labels["id_l"]) == {"a%2Fb%25/1", "a%2Fb%25/2"}
    labels = spark.createDataFrame(labels[["id_l", "id_r", "match"]])
    assert corrclust.spark.solve(spark.createDataFrame(pairs), unlisted=0, labels=labels).cost == 4


@pytest.mark.parametrize(
    ("ours", "deleted", "cause"),
    [([7, 8], "007", "of another type"), ([7, 8], 7.5, "of another type"), (["a", "b"], "A", "none of these ids")],
)
def test_a_deleted_id_that_is_spelled_otherwise_is_refused(spark, ours, deleted, cause):
    pairs = spark.createDataFrame([(*ours, 2.0)], ["id_l", "id_r", "weight"])
    previous = spark.createDataFrame([(name, "E") for name in ours], ["id", "cluster_id"])
    gone = spark.createDataFrame([(deleted,)], ["id"])
    with pytest.raises(ValueError, match=f"deleted: .*{cause}"):
        corrclust.spark.solve(pairs, unlisted=0, previous=previous, freeze=True, deleted=gone)


def test_pairs_that_a_frozen_run_passes_over_do_not_set_the_sure_score(spark):
    pairs = pd.DataFrame({"id_l": [0, 2, 3, 2, 0], "id_r": [1, 3, 4, 4, 5], "score": [0.99, 0.7, 0.6, 0.4, 0.98]})
    tables = {"previous": pd.DataFrame({"id": [0, 1], "cluster_id": "E"}), "deleted": pd.DataFrame({"id": [5]})}
    frames = {name: spark.createDataFrame(rows) for name, rows in tables.items()}
    options = {"threshold": 0.5, "scale": "linear", "freeze": True}
    found = corrclust.spark.solve(spark.createDataFrame(pairs), **options, **frames)
    alone = corrclust.solve(pairs, **options, **tables)
    assert found._job.summary["sure_score"] == alone.problem.summary["sure_score"] == 0.7


def test_small_steps_give_the_same_in_one_task_as_in_many(spark, monkeypatch):
    edges = spark.range(300).selectExpr("id as u", "(id + 1) % 300 as v", "1 + id % 7 / 3 as weight")
    together = corrclust.spark.solve(edges, objective="modularity", fast=True)
    monkeypatch.setattr(_steps, "_LONE_BYTES", 0)
    apart = corrclust.spark.solve(edges, objective="modularity", fast=True)
    assert (apart.quality, apart.quality_bound) == (together.quality, together.quality_bound)
    assert table_of(apart).equals(table_of(together))


@pytest.mark.parametrize(("limit", "fits"), [(30_000, True), (29_999, False), (16_000, False)])
def test_a_sample_does_not_decide_whether_a_component_just_fits(spark, limit, fits):
    star = spark.range(1, 30_001).selectExpr("0L as u", "id as v", "if(id < 9, 1.0, -1.0) as weight")
    with _storage.Storage(spark) as storage:
        job, _ = _rows.gather(star, {}, None, {"unlisted": 0}, storage)
        batched = _batches.batched_rows(replace(job, batch_pairs=4000, task_pairs=limit), storage)
    assert (batched is not None) == fits


def test_two_large_components_do_not_share_a_task(spark):
    paths = spark.range(4000).where("id != 2000").selectExpr("id as u", "id + 1 as v", "1.0 as weight")
    with _storage.Storage(spark) as storage:
        job, _ = _rows.gather(paths, {}, None, {"unlisted": 0}, storage)
        assert not _batches.batched_rows(replace(job, batch_pairs=100, task_pairs=2500), storage).are_small


def test_a_network_runs_where_nothing_may_be_kept_on_the_executors(spark, pairs, monkeypatch, tmp_path):
    def forbidden(*_, **__):
        raise pyspark.errors.AnalysisException("[NOT_SUPPORTED_WITH_SERVERLESS]")

    for method in ("persist", "localCheckpoint", "checkpoint"):
        monkeypatch.setattr(type(spark.range(0)), method, forbidden)
    edges = pairs[pairs["match_weight"] > -2].iloc[:, :2]
    with pytest.raises(ValueError, match="give checkpoint_folder"):
        corrclust.spark.solve(spark.createDataFrame(edges), objective="modularity")
    folder = {"checkpoint_folder": str(tmp_path)}
    found, _ = assert_near_one_machine(spark, edges, folder, objective="modularity", resolution=2)
    assert found.modularity == found.quality
    assert len(list(tmp_path.iterdir())) == 2, "only the rows and the clusters are left"


@pytest.mark.parametrize("is_frozen", [False, True])
def test_a_later_run_has_the_names_and_changes_of_one_machine(spark, pairs, is_frozen):
    old = pairs[pairs["unique_id_r"] < 300].sample(frac=0.6, random_state=0)
    previous = corrclust.solve(old, vertices=[*range(300), 777]).table.to_pandas()
    options = {"previous": previous, "labels": pd.DataFrame({"u": [0, 5, 999], "v": [1, 20, 3], "match": [0, 1, 1]})}
    if is_frozen:
        options |= {"freeze": True, "deleted": pd.DataFrame({"id": [30, 310]}), "updated": pd.DataFrame({"id": [41]})}
    else:
        previous["cluster_id"] = "E" + previous["cluster_id"].astype(str)
    frames = {name: spark.createDataFrame(v) for name, v in options.items() if isinstance(v, pd.DataFrame)}
    options |= {"labels_as_rules": True, "exact": True}
    found = corrclust.spark.solve(spark.createDataFrame(pairs), batch_pairs=150, **options | frames)
    alone = corrclust.solve(pairs, **options)
    assert found.cost == pytest.approx(alone.cost)
    assert sorted(map(tuple, found.clusters.collect())) == sorted(alone.table)
    assert set(map(tuple, found.changes.collect())) == set(alone.changes)


def test_margins_questions_and_an_audit(spark, pairs):
    result = corrclust.spark.solve(spark.createDataFrame(pairs), batch_pairs=1000)
    alone = corrclust.read(pairs).clustering(result.clusters.toArrow())
    margins, expected = result.confidence.toPandas().sort_values("id"), alone.confidence.to_pandas()
    assert list(margins.columns) == list(expected.columns)
    assert list(margins["margin"]) == pytest.approx(list(expected["margin"]))
    assert list(margins["next_best"].fillna(-1)) == list(expected["next_best"].fillna(-1))
    asked = {(row.id_l, row.id_r) for row in result.review(limit=20).collect()}
    assert len(asked) == 20 and len(asked & {row[1:3] for row in alone.review(limit=30)}) >= 15

    drawn = result.review(audit=True, limit=10_000)
    figures = result.evaluate(
        audit=drawn.withColumn("match", pyspark.sql.functions.expr("int(id_l div 5 = id_r div 5)"))
    )
    assert not figures["cut_at_threshold"]
    truth = alone.evaluate({record: record // 5 for record in range(400)})
    for name in ("pairwise_precision", "pairwise_recall"):
        assert figures[name] == figures[f"{name}_low"] == pytest.approx(truth[name])


def test_pairs_that_were_cut_at_the_threshold_are_marked(spark, pairs):
    result = corrclust.spark.solve(spark.createDataFrame(pairs[pairs["match_weight"] > 0].head(100)))
    figures = result.evaluate(audit=result.review(audit=True).withColumn("match", pyspark.sql.functions.lit(1)))
    assert (figures["cut_at_threshold"], figures["pairwise_precision"]) == (True, 1)


def test_spark_connect(tmp_path):
    pytest.importorskip("grpc")
    program = """
import os, socket, sys, traceback, corrclust.spark
# Otherwise the server and the client would wait for each other at the end.
sys.excepthook = lambda *error: (traceback.print_exception(*error), os._exit(1))
from pyspark.sql import SparkSession
with socket.socket() as free:
    free.bind(("127.0.0.1", 0))
    port = free.getsockname()[1]
settings = {"driver.host": "127.0.0.1", "connect.grpc.binding.address": "127.0.0.1", "connect.grpc.binding.port": port,
            "ui.enabled": "false", "sql.shuffle.partitions": 2, "sql.codegen.wholeStage": "false",
            "plugins": "org.apache.spark.sql.connect.SparkConnectPlugin"}
SparkSession.builder.master("local[2]").config(map={f"spark.{k}": v for k, v in settings.items()}).getOrCreate()
from pyspark.sql.connect.session import SparkSession as Client
os.environ["SPARK_CONNECT_MODE_ENABLED"] = "1"
spark = Client.builder.remote(f"sc://127.0.0.1:{port}").getOrCreate()
path = spark.range(70).selectExpr("id as u", "id + 1 as v", "1.0 as weight")
result = corrclust.spark.solve(path, unlisted=0, max_component_pairs=64)
print(type(result.clusters).__module__, result.status, set(result.clusters.toArrow()["cluster_id"].to_pylist()))
sys.stdout.flush()
os._exit(0)
"""
    settings = {"SPARK_LOCAL_IP": "127.0.0.1", "SPARK_LOCAL_HOSTNAME": "localhost", "PYSPARK_PYTHON": sys.executable}
    settings["JAVA_TOOL_OPTIONS"] = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
    # A client whose server has died would keep trying for most of an hour.
    command = [sys.executable, "-c", program]
    done = subprocess.run(command, cwd=tmp_path, env=os.environ | settings, capture_output=True, text=True, timeout=600)
    assert "pyspark.sql.connect.dataframe optimal {0}" in done.stdout, done.stderr


def test_a_long_path_takes_few_rounds(spark, monkeypatch):
    rounds, contract = [], _components._contract
    monkeypatch.setattr(_components, "_contract", lambda *frames: rounds.append(1) or contract(*frames))
    edges = spark.range(10_000).where("id != 4999").selectExpr("id AS a", "id + 1 AS b")
    with _storage.Storage(spark) as storage:
        sizes = _components.connected_components(edges, 100, storage).groupBy("component").count().collect()
    assert sorted(size for _, size in sizes) == [5000, 5001]
    assert 0 < len(rounds) <= 1.5 * math.log2(10_000)


def test_no_pairs_give_no_clusters(spark):
    result = corrclust.spark.solve(spark.createDataFrame([], "u int, v int, weight double"))
    assert (result.clusters.count(), result.cost, result.status) == (0, 0, "optimal")


@pytest.mark.parametrize(
    ("weights", "options", "cause"),
    [
        ([1.0, -1.0, None], {}, "the weight is missing"),
        ([1.0, -1.0, np.nan], {}, "the weight is missing"),
        ([0.9, 0.8, -0.1], {"scale": "probability"}, "not between 0 and 1"),
        ([1.0, 2.0, 3.0], {}, "no weight is negative"),
        ([1.0, -1.0, 1.0], {"time_limit": -1}, "time_limit"),
        ([1.0, 1.0, 1.0], {"objective": "cpm"}, "no edge outweighs the default resolution"),
        ([1.0, -1.0, 1.0], {"lifted": "pairs.csv"}, "lifted is for one machine only"),
        (
            [1.0, 1.0, 1.0],
            {"objective": "cpm", "resolution": 0.5, "must_link": [(0, 1)], "cannot_link": [(0, 1)]},
            "join a cannot-link pair",
        ),
        ([1.0, -1.0, 1.0], {"must_link": [(0, 1), (1, 2)], "cannot_link": [(0, 2)]}, '"0" = "1" = "2"'),
    ],
)
def test_bad_input_names_its_cause(spark, weights, options, cause):
    pairs = spark.createDataFrame(list(zip([0, 1, 0], [1, 2, 2], weights, strict=True)), "u int, v int, weight double")
    rules = {name: spark.createDataFrame(v, "u int, v int") for name, v in options.items() if isinstance(v, list)}
    with pytest.raises(ValueError, match=cause):
        corrclust.spark.solve(pairs, **options | rules)


def test_every_record_needs_a_mass(spark):
    pairs = spark.createDataFrame([(0, 1, 2.0), (1, 2, -1.0)], "u int, v int, weight double")
    with pytest.raises(ValueError, match='"1" needs one mass'):
        corrclust.spark.solve(pairs, unlisted=-1, masses=spark.createDataFrame([(0, 2.0)], "id int, mass double"))
