"""Labels that choose the threshold and the strictness, and what earlier releases stored."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import corrclust

RELEASED = Path(__file__).parent / "fixtures" / "release-0.3"


def chains(are_entities):
    """Chains of ten doubtful matches. Each is one entity, or else five pairs."""
    left = np.array([v for v in range(2000) if v % 10 < 9])
    scores = np.where(left % 2 == 0, 0.8, 0.72)
    pairs = pd.DataFrame({"id_l": [*left, 2000], "id_r": [*(left + 1), 2001], "similarity": [*scores, 0.95]})
    return pairs, {v: v // (10 if are_entities else 2) for v in range(2002)}


def answered(result, truth):
    frame = result.review(limit=80).to_pandas()
    return frame.assign(match=frame["id_l"].map(truth) == frame["id_r"].map(truth))


@pytest.mark.parametrize("are_entities", [True, False])
def test_the_same_scores_get_the_setting_that_their_labels_show(are_entities):
    pairs, truth = chains(are_entities)
    first = corrclust.solve(pairs, threshold=0.5)
    labels = answered(first, truth)
    chosen = corrclust.solve(pairs, threshold=0.5, labels=labels)
    assert first.evaluate(truth)["pairwise_f1"] < 0.8 and chosen.evaluate(truth)["pairwise_f1"] > 0.9

    words = chosen.problem.summary["labels"]["setting"]["options"].split()
    options = {flag[2:].replace("-", "_"): float(value) for flag, value in zip(words[::2], words[1::2], strict=True)}
    copied = corrclust.read(pairs, labels=labels, **options)
    assert copied.pairs.to_pandas().equals(chosen.problem.pairs.to_pandas())
    assert " ".join(words) in repr(chosen.problem)
    assert pickle.loads(pickle.dumps(chosen)).review().to_pandas().equals(chosen.review().to_pandas())


def test_only_fair_answers_choose_and_only_where_they_may():
    pairs, truth = chains(are_entities=True)
    first = corrclust.solve(pairs, threshold=0.5)
    labels = answered(first, truth)
    unchanged = [
        {"labels": labels.drop(columns="drawn")},
        {"labels": labels[labels["drawn"] != "fair-1"]},
        {"labels": labels.head(6)},
        {"labels": labels, "labels_as_rules": True},
        {"labels": labels, "strictness": 0.5},
    ]
    for options in unchanged:
        summary = corrclust.read(pairs, threshold=0.5, **options).summary
        assert (summary["threshold"], summary["strictness"]) == (0.5, 0.5)
    assert "fair-1" not in corrclust.solve(pairs, threshold=0.5, strictness=0.5).review()["drawn"]


def test_pairs_that_are_joined_against_their_score_are_counted_and_listed(command, tmp_path):
    (tmp_path / "pairs.csv").write_text("id_l,id_r,match_weight\na,b,9\nb,c,9\na,c,-5\nc,d,-9\n")
    assert "1 pair whose own score is 8 to 1" in command("solve", "pairs.csv", "-o", "clusters.csv")
    found = corrclust.solve(tmp_path / "pairs.csv").explain()
    assert (found["joined_against_score"], found["worst_joined"]) == (1, [["a", "c", -5]])
    assert "-5  a  c" in command("explain", "pairs.csv", "clusters.csv")


@pytest.mark.parametrize(
    ("name", "pairs", "flags"),
    [
        ("default", "pairs.csv", ["--scale", "probability"]),
        ("outlier", "far.csv", ["--threshold", "0.5"]),
        ("labelled", "pairs.csv", ["--scale", "probability", "--labels", RELEASED / "review.csv"]),
    ],
)
def test_a_certificate_of_release_0_3_verifies_as_it_did(name, pairs, flags, command):
    arguments = [RELEASED / pairs, RELEASED / f"{name}.csv", "--certificate", RELEASED / f"{name}.certificate"]
    report = command("verify", *arguments, *flags)
    assert "status optimal" in report and "weights of release 0.3" in report
    command("verify", *arguments, "--threshold", "0.6", status=1)


def test_a_certificate_of_release_0_3_takes_a_label_of_one_half_as_a_match(command):
    arguments = [RELEASED / "pairs.csv", RELEASED / "even.csv", "--certificate", RELEASED / "even.certificate"]
    report = command("verify", *arguments, "--scale", "probability", "--labels", RELEASED / "even-labels.csv")
    assert "status optimal" in report and "a label of 0.5 is a match" in report
