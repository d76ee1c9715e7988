"""A scikit-learn estimator on points, neighbour graphs and matrices of scores."""

from typing import Any, Literal, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.neighbors import kneighbors_graph
from sklearn.utils.validation import validate_data

from ._api import solve

__all__ = ["CorrelationClustering"]

_SCORING = ("threshold", "unlisted", "scale")


class CorrelationClustering(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """Cluster with no need to choose the number of clusters, and bound how far from optimal the result can be.

    `X` is one of three things:

    - Points, one a row. Each has an edge to its `n_neighbors` nearest, so that mutual neighbours have two, and that
      network's modularity is maximised.
    - A neighbour graph, as from `sklearn.neighbors.kneighbors_graph`, which is used in the same way.
    - A square matrix of scores. A similarity above `threshold` speaks for a pair and one below it against, by their
      difference. In a sparse matrix only the stored entries are listed, and every other pair weighs `unlisted`.

    Args:
        threshold: For scores; by default 0.5 for similarities and probabilities, and 0 for log-odds.
        affinity: "nearest_neighbors" takes `X` as points, and "precomputed" as a graph or scores. "auto" takes it as
            points unless it is square and either symmetric or with a diagonal that is constant or highest. Any other
            square sparse matrix is refused, unless it is a triangle.
            Under another `metric` it takes it as points.
        n_neighbors, metric: For points, as in `kneighbors_graph`. With "precomputed", `X` holds their distances, and
            with a `threshold` those are the scores.
        objective, resolution: For points and neighbour graphs, modularity at resolution 1 by default. With an
            `objective`, scores are the weights of a network's edges.

    The other parameters are the keywords of `corrclust.solve`.

    Attributes:
        labels_: The cluster of each sample, numbered from 0.
        n_clusters_: The number of clusters.
        cost_: The weight of the evidence that the clustering contradicts.
        lower_bound_: No clustering costs less.
        quality_, quality_bound_: For a network, its objective and what no partition exceeds; otherwise None.
        status_: "optimal" if the bound is met, and otherwise "feasible".
    """

    def __init__(
        self,
        threshold: float | None = None,
        *,
        affinity: Literal["auto", "nearest_neighbors", "precomputed"] = "auto",
        n_neighbors: int = 15,
        metric: str = "euclidean",
        objective: Literal["modularity", "cpm"] | None = None,
        resolution: float | None = None,
        unlisted: float | None = None,
        scale: Literal["linear", "probability", "log-odds", "distance", "e-value", "boundary"] | None = None,
        allow: Literal["self-scores", "units"] | list[str] | None = None,
        max_size: int | None = None,
        min_size: int | None = None,
        max_clusters: int | None = None,
        fast: bool = False,
        exact: bool = False,
        time_limit: float | None = None,
        threads: int = 0,
        seed: int = 0,
    ) -> None:
        self.threshold = threshold
        self.affinity = affinity
        self.n_neighbors = n_neighbors
        self.metric = metric
        self.objective = objective
        self.resolution = resolution
        self.unlisted = unlisted
        self.scale = scale
        self.allow = allow
        self.max_size = max_size
        self.min_size = min_size
        self.max_clusters = max_clusters
        self.fast = fast
        self.exact = exact
        self.time_limit = time_limit
        self.threads = threads
        self.seed = seed

    def fit(self, X: Any, y: object = None, *, must_link: Any = None, cannot_link: Any = None) -> Self:
        """Cluster the samples of `X`. `y` is ignored; the rules are lists of two sample numbers each."""
        finite = "allow-nan" if self._has_scores() else True
        X = validate_data(self, X, accept_sparse=("csr", "csc", "coo"), dtype=np.float64, ensure_all_finite=finite)
        options = self.get_params() | {"must_link": must_link, "cannot_link": cannot_link}
        for name in ("affinity", "n_neighbors", "metric"):
            del options[name]
        graph = self._neighbor_graph(X)
        if graph is not None:
            edges = sparse.triu(graph + graph.T, k=1, format="coo")
            X = np.column_stack([edges.row, edges.col]), edges.data
            options |= {"vertices": graph.shape[0], "objective": self.objective or "modularity"}
            if not edges.nnz:  # Modularity is not defined, and every sample is alone.
                options |= {"objective": "cpm"}
        elif self.metric == "precomputed":
            options["scale"] = self.scale or "distance"
        elif self.threshold is None and self.objective is None and self.scale in (None, "linear"):
            if self.scale is None and self.unlisted is None and _may_hold_distances(X):
                raise ValueError(
                    "this sparse matrix can hold similarities or distances: for similarities, give a threshold, such "
                    "as 0.5; for distances, also scale='distance'; for the edges of a network, objective='modularity'"
                )
            options["threshold"] = 0.5
        result = solve(X, **options)
        self.labels_, self.n_clusters_ = result.labels, int(result.labels.max()) + 1
        self.cost_, self.lower_bound_, self.status_ = result.cost, result.lower_bound, result.status
        self.quality_, self.quality_bound_ = result.quality, result.quality_bound
        return self

    def _neighbor_graph(self, X: Any) -> Any:
        """A sparse matrix that is 1 where a sample is another's neighbour; None if `X` holds scores."""
        if self.affinity not in ("auto", "nearest_neighbors", "precomputed"):
            raise ValueError(f"affinity is 'auto', 'nearest_neighbors' or 'precomputed', not {self.affinity!r}")
        scoring = [name for name in _SCORING if getattr(self, name) is not None]
        is_square = X.shape[0] == X.shape[1]
        if self.metric == "precomputed":
            holds_points = not scoring and not _lists_neighbors(X)
        else:
            is_open = self.affinity == "auto" and is_square and self.metric == "euclidean"
            holds_points = self.affinity != "precomputed" and not (is_open and (scoring or _is_pairwise(X)))
        if not holds_points:
            if scoring or not is_square or not _lists_neighbors(X):
                return None
            rows = X.tocsr()
            return sparse.csr_array((np.ones(rows.nnz), rows.indices, rows.indptr), shape=X.shape, copy=True)
        if scoring:
            raise ValueError(f"{scoring[0]} is for a square matrix of scores, but X is taken as points")
        if X.shape[0] == 1:
            return sparse.csr_array((1, 1))
        count = min(self.n_neighbors, X.shape[0] - 1)
        return kneighbors_graph(X, count, metric=self.metric, n_jobs=self.threads or -1)

    def _has_scores(self) -> bool:
        """Whether the parameters leave `X` nothing to be but a square matrix of scores."""
        return any(getattr(self, name) is not None for name in _SCORING)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = "precomputed" in (self.affinity, self.metric) or self._has_scores()
        tags.input_tags.allow_nan, tags.input_tags.sparse = self._has_scores(), True
        return tags


def _is_pairwise(square: Any) -> bool:
    """Whether a square array compares samples, as opposed to having as many features as samples by chance."""
    diagonal = square.diagonal()
    if np.ptp(diagonal) == 0:
        return True
    if not sparse.issparse(square):
        return bool((diagonal == square.max(axis=1)).all() or np.allclose(square, square.T))
    square = square.copy()  # SciPy sorts the rows in place, and their order shows a neighbour graph.
    is_triangle = not (sparse.tril(square, -1).nnz and sparse.triu(square, 1).nnz)
    is_highest = np.allclose(diagonal, square.max(axis=1).toarray().ravel())
    if is_highest or is_triangle or np.allclose((square - square.T).data, 0):
        return True
    raise ValueError(
        "this square sparse matrix can hold points or compare samples: give affinity='nearest_neighbors' for points, "
        "or affinity='precomputed'"
    )


def _may_hold_distances(square: Any) -> bool:
    """Whether a matrix is like scikit-learn's graphs of distances: sparse, not negative, and empty on its diagonal."""
    return bool(sparse.issparse(square) and square.nnz and square.data.min() >= 0 and not square.diagonal().any())


def _lists_neighbors(square: Any) -> bool:
    """Whether a matrix is a neighbour graph: sparse and all ones, or with distances as scikit-learn lays them out."""
    if not sparse.issparse(square):
        return False
    if (square.data == 1).all():
        return True
    if square.format != "csr" or square.has_sorted_indices or np.ptp(np.diff(square.indptr)) > 0:
        return False
    # Each row has the same number of entries, nearest first.
    return bool((np.diff(square.data.reshape(square.shape[0], -1)) >= 0).all())
