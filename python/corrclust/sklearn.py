"""A scikit-learn estimator on precomputed similarities."""

from typing import Any, Literal, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import validate_data

from ._api import solve

__all__ = ["CorrelationClustering"]


class CorrelationClustering(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """Cluster a square matrix of similarities, with no need to choose the number of clusters.

    A similarity above `threshold` speaks for a pair and one below it against, by their difference. In a sparse
    matrix only the stored entries are listed, and every other pair weighs `unlisted`. The diagonal is ignored.

    The parameters are the keywords of `corrclust.solve`.

    Attributes:
        labels_: The cluster of each sample, numbered from 0.
        n_clusters_: The number of clusters.
        cost_: The weight of the evidence that the clustering contradicts.
        lower_bound_: No clustering costs less.
        status_: "optimal" if the two meet, and otherwise "feasible".
    """

    def __init__(
        self,
        threshold: float = 0.5,
        *,
        unlisted: float | None = None,
        scale: Literal["linear", "probability", "log-odds"] | None = None,
        fast: bool = False,
        exact: bool = False,
        time_limit: float | None = None,
        threads: int = 0,
        seed: int = 0,
    ) -> None:
        self.threshold = threshold
        self.unlisted = unlisted
        self.scale = scale
        self.fast = fast
        self.exact = exact
        self.time_limit = time_limit
        self.threads = threads
        self.seed = seed

    def fit(self, X: Any, y: object = None, *, must_link: Any = None, cannot_link: Any = None) -> Self:
        """Cluster the samples of `X`. `y` is ignored; the rules are lists of two sample numbers each."""
        X = validate_data(self, X, accept_sparse=("csr", "csc", "coo"), dtype=np.float64)
        result = solve(X, must_link=must_link, cannot_link=cannot_link, **self.get_params())
        self.labels_, self.n_clusters_ = result.labels, int(result.labels.max()) + 1
        self.cost_, self.lower_bound_, self.status_ = result.cost, result.lower_bound, result.status
        return self

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = tags.input_tags.sparse = True
        return tags
