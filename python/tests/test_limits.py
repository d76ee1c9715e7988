"""Limits on the size and the number of clusters, through the package, the estimator and the command."""

import pickle

import numpy as np
import pytest

import corrclust
from corrclust.sklearn import CorrelationClustering

CHAIN = [("a", "b", 5), ("b", "c", 4), ("c", "d", 5), ("e", "f", -1)]


@pytest.mark.parametrize(
    ("limits", "cost", "sizes"),
    [
        ({"max_size": 2}, 4, [1, 1, 2, 2]),
        ({"min_size": 3}, 1, [6]),
        ({"max_clusters": 2}, 0, [1, 5]),
        ({"max_size": 3, "max_clusters": 2}, 4, [3, 3]),
        ({"max_size": 2, "min_size": 2}, 5, [2, 2, 2]),
    ],
)
def test_limits_hold_and_are_proved(limits, cost, sizes):
    result = pickle.loads(pickle.dumps(corrclust.read(CHAIN, **limits))).solve(certificate=True)
    assert (result.cost, sorted(map(len, result.clusters))) == (cost, sizes)
    assert result.verify(result.certificate).status == "optimal"


def test_a_size_counts_frozen_and_linked_records():
    earlier = {"a": "x", "b": "x", "c": "x"}
    assert corrclust.solve([("c", "d", 9)], previous=earlier, freeze=True, max_size=3).cost == 9
    with pytest.raises(ValueError, match='rules join 3 records, but a cluster may have at most 2; one of them is "a"'):
        corrclust.solve(CHAIN, must_link=[("a", "b"), ("b", "c")], max_size=2)


def test_explanations_and_margins_respect_them():
    result = corrclust.solve(CHAIN[:3], max_size=2, max_clusters=2)
    assert [move["blocked_by"] for move in result.explain("b")["moves"]] == [["max_size"], ["max_clusters"]]


def test_a_least_size_absorbs_specks_into_neighbours():
    pixels = [(v, v + 1, -1 if v in (3, 4) else 5) for v in range(8)]
    result = corrclust.solve(pixels, lifted=[(0, 4, -1), (4, 8, -3), (0, 8, -9)], min_size=2)
    assert result.clusters == [[0, 1, 2, 3, 4], [5, 6, 7, 8]]


def test_the_estimator_takes_them():
    points = np.random.default_rng(0).normal(size=(60, 2))
    assert np.bincount(CorrelationClustering(max_size=7, fast=True).fit_predict(points)).max() <= 7
    assert CorrelationClustering(max_clusters=2, fast=True).fit(points).n_clusters_ == 2


def test_the_command_refuses_what_cannot_be_met_and_verifies_the_rest(command, tmp_path):
    (tmp_path / "pairs.csv").write_text("id_l,id_r,weight\n" + "".join(f"{u},{v},{w}\n" for u, v, w in CHAIN))
    solve, verify = ["solve", "pairs.csv", "-o", "out.csv"], ["verify", "pairs.csv", "out.csv"]
    assert "do not fit into 2 clusters of at most 2" in command(*solve, "--max-size", 2, "--max-clusters", 2, status=2)
    assert "--min-size must be at least 1" in command(*solve, "--min-size", 0, status=2)
    assert not (tmp_path / "out.csv").exists()
    assert "limits   at most 3 in a cluster" in command(*solve, "--max-size", 3)
    assert "at most 1 in a cluster, but one has 2" in command(*verify, "--max-size", 1, status=1)
    assert "no hard rules" in command(
        "kernelize", "pairs.csv", "--max-size", 3, "-o", "kernel.gr", "--trace", "t", status=2
    )


def test_an_exact_run_proves_that_the_limits_cannot_be_met():
    with pytest.raises(ValueError, match="ruled out every one"):
        corrclust.solve([("a", "b", 1), ("b", "c", 1)], cannot_link=[("a", "b")], min_size=2, unlisted=-1, exact=True)


def test_a_fast_run_goes_on_until_it_has_two_camps():
    rng = np.random.default_rng(0)
    pairs = {(int(u), int(v)): int(rng.choice([-1, 1])) for u, v in rng.integers(0, 600, (1500, 2)) if u < v}
    apart = [(v, v + 1) for v in range(30) if v % 3 != 2]
    edges = [(u, v, weight) for (u, v), weight in pairs.items()]
    result = corrclust.solve(edges, vertices=range(600), unlisted=0, cannot_link=apart, max_clusters=2, fast=True)
    assert len(result.clusters) == 2
    assert all((u in result.clusters[0]) != (v in result.clusters[0]) for u, v in apart)
