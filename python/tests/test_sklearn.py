import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import load_digits, make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.pairwise import euclidean_distances, rbf_kernel
from sklearn.neighbors import kneighbors_graph, radius_neighbors_graph
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.estimator_checks import parametrize_with_checks

from corrclust.sklearn import CorrelationClustering

POINTS, TRUTH = make_blobs(60, centers=[(0, 0), (9, 0), (0, 9)], cluster_std=0.5, random_state=0)


@parametrize_with_checks([CorrelationClustering()])
def test_the_estimator_checks(estimator, check):
    check(estimator)


def test_blobs_are_found_in_a_pipeline():
    pipeline = make_pipeline(FunctionTransformer(rbf_kernel, kw_args={"gamma": 0.05}), CorrelationClustering())
    assert adjusted_rand_score(TRUTH, pipeline.fit_predict(POINTS)) == 1
    assert (pipeline[-1].n_clusters_, pipeline[-1].status_) == (3, "optimal")


def test_a_sparse_graph_keeps_its_rules():
    first, second = np.flatnonzero(TRUTH == 0)[:2]
    model = CorrelationClustering(unlisted=-0.1).fit(kneighbors_graph(POINTS, 15), cannot_link=[(first, second)])
    assert model.labels_[first] != model.labels_[second]
    assert adjusted_rand_score(TRUTH, model.labels_) > 0.9


def test_digits_are_found_from_their_points():
    points, digits = load_digits(return_X_y=True)
    model = CorrelationClustering(fast=True).fit(points)
    assert adjusted_rand_score(digits, model.labels_) >= 0.89
    assert model.quality_ <= model.quality_bound_ < 1


@pytest.mark.parametrize("mode", ["connectivity", "distance"])
def test_a_neighbour_graph_is_a_network(mode):
    assert adjusted_rand_score(TRUTH, CorrelationClustering().fit_predict(kneighbors_graph(POINTS, 15, mode=mode))) == 1


def test_scores_may_be_on_any_scale():
    distances = euclidean_distances(POINTS)
    for scale, threshold, scores in [
        ("distance", 5, distances),
        ("e-value", 1e-15, 10 ** (distances - 20)),
        ("boundary", None, distances / (distances + 5)),
    ]:
        assert adjusted_rand_score(TRUTH, CorrelationClustering(threshold, scale=scale).fit_predict(scores)) == 1
    with pytest.raises(ValueError, match="taken as points"):
        CorrelationClustering(threshold=5).fit(POINTS)


def test_a_metric_says_that_a_square_array_holds_points():
    model = CorrelationClustering(metric="precomputed")
    assert adjusted_rand_score(TRUTH, model.fit_predict(euclidean_distances(POINTS))) == 1


def test_precomputed_distances_stay_distances_under_a_threshold():
    model = CorrelationClustering(5, metric="precomputed")
    for distances in (euclidean_distances(POINTS), radius_neighbors_graph(POINTS, 20, mode="distance")):
        assert adjusted_rand_score(TRUTH, model.fit_predict(distances)) == 1
    assert CorrelationClustering(metric="precomputed").__sklearn_tags__().input_tags.pairwise


def test_log_odds_are_even_at_zero_and_nan_is_no_score():
    scores = np.array([[np.nan, 0.3, -4], [0.3, np.nan, np.nan], [-4, np.nan, np.nan]])
    assert CorrelationClustering(scale="log-odds").fit_predict(scores).tolist() == [0, 0, 1]


def test_sparse_distances_are_not_taken_for_similarities():
    distances = radius_neighbors_graph(POINTS, 4, mode="distance")
    with pytest.raises(ValueError, match="similarities or distances"):
        CorrelationClustering().fit(distances)
    assert adjusted_rand_score(TRUTH, CorrelationClustering(4, scale="distance").fit_predict(distances)) == 1


def test_sparse_points_with_as_many_features_as_samples_are_not_taken_for_scores():
    rng = np.random.default_rng(0)
    words = sparse.csr_array(rng.random((60, 60)) * (TRUTH[:, None] == np.arange(60) % 3))
    with pytest.raises(ValueError, match="can hold points"):
        CorrelationClustering().fit(words)
    assert adjusted_rand_score(TRUTH, CorrelationClustering(affinity="nearest_neighbors").fit_predict(words)) == 1
    scores = rbf_kernel(POINTS, gamma=0.05) * (TRUTH[:, None] == TRUTH)
    assert adjusted_rand_score(TRUTH, CorrelationClustering().fit_predict(sparse.csr_array(scores))) == 1
