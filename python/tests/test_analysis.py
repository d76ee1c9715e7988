"""Explanations, scores and sweeps, from Python and from the command."""

import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from sklearn.metrics import adjusted_rand_score, pair_confusion_matrix

import corrclust

PAIRS = [("ann", "anne", 3.0), ("anne", "bob", 1.0), ("ann", "bob", -2.0)]


@pytest.fixture
def files(noisy, tmp_path, command):
    uv, weights = noisy(60)
    pd.DataFrame({"u": uv[:, 0], "v": uv[:, 1], "weight": weights}).to_csv(tmp_path / "pairs.csv", index=False)
    pd.DataFrame({"id": range(60), "cluster": np.arange(60) // 5}).to_csv(tmp_path / "truth.csv", index=False)
    command("solve", "pairs.csv", "-o", "clusters.csv")
    return tmp_path / "pairs.csv", tmp_path / "truth.csv"


def test_explanations_hold_their_figures():
    result = corrclust.solve(PAIRS)
    assert list(result.explain()["overruled"]) == [("anne", "bob", 1.0)]
    assert [(move["to"], move["extra_cost"]) for move in result.explain("anne")["moves"]] == [("bob", 2), (None, 3)]
    apart = result.explain("ann", "bob")
    assert (apart["together"], apart["weight"]) == (False, -2)
    assert apart["alternative"] == {"extra_cost": 1, "clusters": [["ann", "anne", "bob"]]}
    with pytest.raises(ValueError, match="no record 'zed'"):
        result.explain("zed")


def test_scores_agree_with_scikit_learn(noisy):
    (uv, weights), truth = noisy(200), np.arange(200) // 5
    result = corrclust.solve((uv, weights))
    scores = result.evaluate(truth)
    components = connected_components(coo_array((weights > 0, uv.T), shape=(200, 200)).toarray(), directed=False)[1]
    for prefix, labels in (("", result.labels), ("components_", components)):
        (_, false), (missed, true) = pair_confusion_matrix(truth, labels)
        found, real = labels[:, None] == labels, truth[:, None] == truth
        expected = {
            "adjusted_rand": adjusted_rand_score(truth, labels),
            "pairwise_precision": true / (true + false),
            "pairwise_f1": 2 * true / (2 * true + false + missed),
            "b_cubed_precision": np.mean((found & real).sum(1) / found.sum(1)),
            "b_cubed_recall": np.mean((found & real).sum(1) / real.sum(1)),
        }
        assert {name: scores[prefix + name] for name in expected} == pytest.approx(expected)


def test_truth_may_be_a_sample_and_hold_unpaired_records():
    scores = corrclust.solve(PAIRS).evaluate({"ann": "x", "anne": "x", "annie": "x"}, sample="records")
    assert [scores[name] for name in ("records", "unpaired", "unlabelled", "pairwise_recall")] == [3, 1, 1, 1 / 3]
    with pytest.raises(ValueError, match="none of these ids"):
        corrclust.solve(PAIRS).evaluate({"zed": 1})


def test_each_trial_of_a_sweep_is_a_single_run(files):
    pairs, truth = files
    trials = corrclust.sweep(pd.read_csv(pairs), [-1, 2], truth=truth)
    assert [trial["threshold"] for trial in trials] == [-1, 2]
    for trial in trials:
        result = corrclust.solve(pairs, threshold=trial["threshold"])
        scores = result.evaluate(truth)
        assert trial["cost"] == result.cost
        assert all(trial[name] == scores[name] for name in ("clusters", "b_cubed_f1", "components_pairwise_f1"))


def test_a_sweep_takes_a_stream_that_can_be_read_only_once(files, command):
    pairs, truth = files
    frame, trials = pd.read_csv(pairs), corrclust.sweep(pairs, [-1, 2], truth=truth)
    labels = corrclust.read(frame).clustering(truth).labels
    for given in (truth, labels):
        assert corrclust.sweep(pa.table(frame).to_reader(), [-1, 2], truth=given) == trials
    assert command("sweep", "-", "--thresholds=-1,2", "--truth", truth, stdin=pairs.read_text()) == f"{trials}\n"


def test_the_command_says_what_python_does(files, command, tmp_path):
    pairs, truth = files
    result = corrclust.solve(pairs)
    for records in ([], ["7"], ["7", "8"], ["7", "12"]):
        assert command("explain", pairs, "clusters.csv", *records) == f"{result.explain(*records)}\n"
    assert command("evaluate", pairs, "clusters.csv", "--truth", truth) == f"{result.evaluate(truth)}\n"
    trials = corrclust.sweep(pairs, truth=truth)
    assert command("sweep", pairs, "--truth", truth, "--summary", "sweep.json") == f"{trials}\n"
    assert json.loads((tmp_path / "sweep.json").read_text()) == trials


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("explain pairs.csv clusters.csv 60", 'no record "60"'),
        ("explain pairs.csv few.csv", 'few.csv: "1" has no cluster'),
        ("evaluate pairs.csv clusters.csv --truth truth.csv --summary truth.csv", "also an input"),
        ("sweep pairs.csv --threshold 1", "--thresholds"),
        ("sweep pairs.csv --threshold-probabilities 0.5", "needs probabilities"),
        ("solve pairs.csv --report pairs.csv", "also an input"),
    ],
)
def test_the_command_refuses_with_the_cause(arguments, cause, files, command, tmp_path):
    (tmp_path / "few.csv").write_text("id,cluster_id\n0,0\n")
    assert cause in command(*arguments.split(), status=2)
