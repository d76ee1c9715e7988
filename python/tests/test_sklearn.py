import numpy as np
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.neighbors import kneighbors_graph
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.estimator_checks import parametrize_with_checks

from corrclust.sklearn import CorrelationClustering

POINTS, TRUTH = make_blobs(60, centers=[(0, 0), (9, 0), (0, 9)], cluster_std=0.5, random_state=0)


@parametrize_with_checks(
    [CorrelationClustering()],
    expected_failed_checks=lambda _: {"check_clustering": "it passes points, whatever the pairwise tag says"},
)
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
