"""Spark, with separate executor processes, against one machine."""

import math

import numpy as np
import pandas as pd
import pytest

import corrclust

pytestmark = pytest.mark.spark
pytest.importorskip("pyspark")

import corrclust.spark  # noqa: E402
from corrclust.spark import _components, _storage, _worker  # noqa: E402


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


def test_a_task_that_fails_once_changes_nothing(spark, pairs, monkeypatch, tmp_path):
    failed = tmp_path / "failed"

    def unreliable(*arguments, **keywords):
        if not failed.exists():
            failed.touch()
            raise RuntimeError("a passing fault")
        from corrclust.spark._worker import solve_partition

        return solve_partition(*arguments, **keywords)

    monkeypatch.setattr(_worker, "solve_partition", unreliable)
    assert_as_on_one_machine(spark, pairs, {"batch_pairs": 500})
    assert failed.exists()


def test_a_long_path_takes_few_rounds(spark, monkeypatch):
    rounds, contract = [], _components._contract
    monkeypatch.setattr(_components, "_contract", lambda *frames: rounds.append(1) or contract(*frames))
    monkeypatch.setattr(_components, "LOCAL_EDGES", 100)
    edges = spark.range(10_000).where("id != 4999").selectExpr("id AS a", "id + 1 AS b")
    with _storage.Storage() as storage:
        sizes = _components.connected_components(edges, storage).groupBy("component").count().collect()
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
        ([1.0, -1.0, 1.0], {"max_component_pairs": 2}, "a component holds 3 pairs"),
        ([1.0, -1.0, 1.0], {"must_link": [(0, 1), (1, 2)], "cannot_link": [(0, 2)]}, '"0" = "1" = "2"'),
    ],
)
def test_bad_input_names_its_cause(spark, weights, options, cause):
    pairs = spark.createDataFrame(list(zip([0, 1, 0], [1, 2, 2], weights, strict=True)), "u int, v int, weight double")
    rules = {name: spark.createDataFrame(v, "u int, v int") for name, v in options.items() if isinstance(v, list)}
    with pytest.raises(ValueError, match=cause):
        corrclust.spark.solve(pairs, **options | rules)


def test_masses_beside_the_vertices_are_refused(spark):
    pairs = spark.createDataFrame([(0, 1, 2.0), (1, 2, -1.0)], "u int, v int, weight double")
    with pytest.raises(ValueError, match="masses are for one machine"):
        corrclust.spark.solve(pairs, vertices=spark.createDataFrame([(0, 2.0)], "id int, mass double"))


def test_verdicts_and_deterministic_links_mean_what_they_do_on_one_machine(spark):
    chain = {"unique_id_l": [1, 2, 3, 4], "unique_id_r": [2, 3, 4, 5]}
    assert_as_on_one_machine(spark, pd.DataFrame(chain | {"is_match": [1, 0, 0, 1]}))
    assert_as_on_one_machine(spark, pd.DataFrame(chain | {"match_key": ["0"] * 4}))
    assert_as_on_one_machine(spark, pd.DataFrame(chain | {"score": np.float32([0.9, 0.1, 0.9, 1])}), threshold=0.9)


@pytest.mark.parametrize(
    ("tail", "options", "answer"),
    [
        ([(100, 100, 1.0), (100, 101, 0.2)], {"scale": "distance", "threshold": 0.5}, {"allow": "self-scores"}),
        ([(100, -1, 0.9), (0, -1, 0.9)], {"threshold": 0.5}, {"placeholders": "none"}),
        ([], {"threshold": 0.5, "cannot_link": pd.DataFrame({"u": [500], "v": [501]})}, None),
    ],
)
def test_the_checks_see_past_the_first_rows(spark, tail, options, answer):
    rows = [*((2 * v, 2 * v + 1, 0.2 + 0.7 * (v % 2)) for v in range(30)), *tail]
    frame = pd.DataFrame(rows, columns=["u", "v", "score"])
    frames = {name: spark.createDataFrame(v) for name, v in options.items() if isinstance(v, pd.DataFrame)}
    with pytest.raises(ValueError, match=next(iter(answer or ["unknown-ids"]))):
        corrclust.spark.solve(spark.createDataFrame(frame), **options | frames)
    if answer:
        assert_as_on_one_machine(spark, frame, **options, **answer)
