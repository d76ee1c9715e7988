"""Measuring clusters by an audit or by a sample of the truth."""

import json
from pathlib import Path

import pandas as pd
import pytest

import corrclust

PEOPLE = Path(__file__).parents[2] / "examples" / "people"
PAIRS, TRUTH = PEOPLE / "pairs.csv", dict(pd.read_csv(PEOPLE / "truth.csv").to_numpy())


def answered(frame):
    return frame.assign(match=(frame["id_l"].map(TRUTH) == frame["id_r"].map(TRUTH)).astype(int))


def test_an_audit_of_every_pair_gives_the_true_precision():
    result = corrclust.solve(PAIRS)
    scores = result.evaluate(audit=answered(result.review(audit=True, limit=10_000).to_pandas()))
    precision = result.evaluate(TRUTH)["pairwise_precision"]
    assert [scores[f"pairwise_precision{end}"] for end in ("", "_low", "_high")] == [precision] * 3
    assert "Recall cannot see" in repr(scores)


def test_the_command_audits_as_python_does(command, tmp_path):
    result = corrclust.solve(PAIRS)
    result.write(tmp_path / "clusters.csv")
    command("review", PAIRS, "clusters.csv", "--audit", "--limit", "120", "--seed", "3", "-o", "audit.csv")
    answered(pd.read_csv(tmp_path / "audit.csv")).to_csv(tmp_path / "audit.csv", index=False)
    command("evaluate", PAIRS, "clusters.csv", "--audit", "audit.csv", "--summary", "scores.json")
    scores = result.evaluate(audit=answered(result.review(audit=True, limit=120, seed=3).to_pandas()))
    assert json.loads((tmp_path / "scores.json").read_text()) == scores
    assert scores["pairwise_recall_low"] < scores["pairwise_recall"] < scores["pairwise_recall_high"]


def test_only_a_fair_sample_of_these_clusters_is_scored():
    result = corrclust.solve(PAIRS)
    audit, suspects = (answered(result.review(audit=audit).to_pandas()) for audit in (True, False))
    refusals = [
        (lambda: result.evaluate(audit=suspects), "no fair sample"),
        (lambda: result.evaluate(suspects, sample="records"), "not the truth"),
        (lambda: result.evaluate(audit, sample="entities"), "not the truth"),
        (lambda: result.evaluate(audit=audit.head(2)), "no answer"),
        (lambda: result.review(audit=True, limit=2), "at least"),
        (lambda: corrclust.solve(PAIRS, labels=audit).evaluate(audit=audit), "other clusters"),
    ]
    for attempt, cause in refusals:
        with pytest.raises(ValueError, match=cause):
            attempt()


@pytest.mark.parametrize("marked", [0, 1])
def test_an_audit_in_which_only_one_answer_was_marked_is_refused(marked):
    result = corrclust.solve([(v, v + 1, 0.9) for v in range(0, 200, 2)], scale="probability")
    audit = result.review(audit=True).to_pandas()
    audit["match"] = (audit.index % 2).astype(float)
    with pytest.raises(ValueError, match="all answers are alike"):
        result.evaluate(audit=audit.assign(match=audit["match"].where(audit["match"] == marked)))
    stopped_early = audit.assign(match=pd.Series([float(marked)] * 50))
    assert result.evaluate(audit=stopped_early)["pairwise_precision"] == marked


def test_a_sample_of_entities_counts_merges_with_other_records():
    result = corrclust.solve([("a", "b", 1), ("b", "c", 1), ("x", "y", 1), ("a", "x", -1)])
    truth = {"a": 1, "b": 1}
    assert result.evaluate(truth, sample="entities")["pairwise_precision"] == 1 / 2
    assert result.evaluate(truth, sample="entities")["b_cubed_precision"] == 2 / 3
    assert result.evaluate(truth, sample="records")["pairwise_precision"] == 1
    with pytest.raises(ValueError, match="omits 3 of 5 records"):
        result.evaluate(truth)


def test_a_sample_may_be_mostly_of_records_in_no_pair():
    result = corrclust.solve([(v, v + 1, 1 - 2 * (v % 2)) for v in range(19)])
    truth = {0: 0, 1: 0} | {v: v for v in range(100, 120)}
    assert result.evaluate(truth, sample="entities")["pairwise_f1"] == 1


@pytest.mark.parametrize("content", ["", "id_l,id_r,match\nr1,r2,1\nr1,r15,?\n"])
def test_a_review_replaces_no_file(content, tmp_path):
    (tmp_path / "answers.csv").write_text(content)
    with pytest.raises(ValueError, match="this file exists"):
        corrclust.solve(PAIRS).review(tmp_path / "answers.csv")
    assert (tmp_path / "answers.csv").read_text() == content


def test_a_file_that_was_cut_at_the_threshold_gets_no_recall():
    result = corrclust.solve(pd.read_csv(PAIRS).query("match_weight > 0"))
    scores = result.evaluate(audit=answered(result.review(audit=True).to_pandas()))
    assert scores["cut_at_threshold"] and "Recall and F1 cannot be measured" in repr(scores)
