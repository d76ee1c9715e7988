"""The arrays that a search for nearest neighbours returns."""

from typing import Any, Unpack

import numpy as np

from ._options import ReadOptions
from ._problem import Problem, read


def read_neighbors(distances: Any, indices: Any, **options: Unpack[ReadOptions]) -> Problem:
    """Read the `(distances, indices)` of FAISS, scikit-learn or SciPy, whose row i has the neighbours of record i.

    >>> found = [[0.0, 0.1], [0.0, 0.1], [0.0, 3e38]], [[0, 1], [1, 0], [2, -1]]
    >>> read_neighbors(*found, scale="distance", threshold=0.5).solve().clusters
    [[0, 1], [2]]

    Args:
        distances, indices: A row for each record. The index -1 and an infinite distance stand for no neighbour.
        options: As for `corrclust.read`, with a `scale`: "distance" if low means near, and "linear" for similarities,
            such as inner products. If the queries are other records than those searched, give `two_tables=True`.
    """
    if options.get("scale") is None and not options.get("unweighted"):
        raise TypeError('give scale="distance" if low means near, or scale="linear" for similarities')
    if [np.shape(row) for row in distances[:1]] != [np.shape(row) for row in indices[:1]] or len(distances) != len(
        indices
    ):
        raise ValueError("distances and indices must have the same shape")
    if getattr(indices, "ndim", 0) == 2:
        lengths, scores, others = indices.shape[1], np.ravel(distances), np.ravel(indices)
    else:  # A search within a radius gives rows of different lengths.
        rows = [[np.atleast_1d(row) for row in side] for side in (distances, indices)]
        lengths = [len(row) for row in rows[1]]
        scores, others = (np.concatenate([row for row in side if len(row)] or [np.zeros(0, int)]) for side in rows)
    if others.dtype.kind not in "iu":
        raise TypeError("indices must be integers; the distances come first")
    records, others = np.repeat(np.arange(len(indices)), lengths), others.astype(np.int64)
    is_listed = (others != -1) & np.isfinite(scores)
    settings: dict[str, Any] = {**options}
    if options.get("two_tables") or options.get("bipartite"):
        settings.setdefault("vertices", {"source": ["left"] * len(indices), "id": np.arange(len(indices))})
    else:
        settings.setdefault("vertices", len(indices))
        if "vertices" not in options and others[is_listed].max(initial=-1) >= len(indices):
            raise ValueError("some neighbours have no row; if the queries are other records, give two_tables=True")
        if options.get("objective"):
            is_listed &= records != others
    if options.get("unweighted"):
        settings["scale"] = None
    return read((np.column_stack([records, others])[is_listed], scores[is_listed]), **settings)
