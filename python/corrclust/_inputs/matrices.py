"""Arrays of edges, and matrices: dense, sparse or labelled."""

import sys
from numbers import Integral
from typing import Any

import numpy as np

from .._native import Columns
from .._vocabulary import Vocabulary
from . import columns


def are_arrays(pairs: Any) -> bool:
    """Whether this is `(uv, weights)`."""
    return isinstance(pairs, tuple) and len(pairs) == 2 and getattr(pairs[0], "ndim", 0) == 2


def from_arrays(uv: Any, weights: Any, options: dict[str, Any]) -> Any:
    """A pair whose weight is masked is not listed."""
    uv = np.asarray(uv)
    if uv.shape[1] != 2 or uv.dtype.kind not in "iu":
        raise TypeError(
            f"uv must hold two integers a row, not shape {uv.shape} of {uv.dtype}; "
            "for the (distances, indices) of a search, call corrclust.read_neighbors"
        )
    is_masked = np.ma.getmaskarray(weights) if np.ma.is_masked(weights) else None
    if weights is not None and (weights := columns.weights(weights)).shape != uv.shape[:1]:
        raise ValueError(f"weights of shape {weights.shape} were given for {len(uv)} pairs")
    count = None if _has_two_tables(options) else options.pop("vertices", None)
    lifted = options["lifted"][0] if are_arrays(options.get("lifted")) else uv[:0]
    if count is None:
        count = max(_vertex_count(uv), _vertex_count(lifted))
    elif not isinstance(count, Integral) or not 0 <= int(count) <= sys.maxsize:
        raise ValueError("vertices: with (uv, weights) arrays, give their number")
    elif _vertex_count(lifted) > int(count):
        raise ValueError(f"lifted: the vertex {lifted.max()} is out of range: there are {count}")
    if is_masked is not None:
        uv, weights = uv[~is_masked], weights[~is_masked]
    if uv.dtype.kind == "i" and len(uv) and options.get("placeholders") == "none":
        is_listed = (uv != -1).all(axis=1)
        uv, weights = uv[is_listed], None if weights is None else weights[is_listed]
    # Unsigned ids, as nifty has them, need no copy.
    uv = np.ascontiguousarray(uv.view(np.int64) if uv.dtype == np.uint64 else uv, np.int64)
    return "edges", uv, weights, min(int(count), sys.maxsize)


def _vertex_count(uv: Any) -> int:
    return int(uv.max()) + 1 if len(uv) else 0


def from_dense(matrix: Any, options: dict[str, Any]) -> Any:
    """What is masked is not listed."""
    return "matrix", columns.weights(_checked(matrix, options)), None


def from_sparse(matrix: Any, options: dict[str, Any]) -> Any:
    """The stored entries. A Boolean matrix is a pattern."""
    # Rust would add up entries that are stored twice just so, but SciPy sorts rows more quickly than it sorts a list.
    rows = _checked(matrix, options).tocsr()
    if not rows.has_canonical_format:
        rows = rows.copy()
        rows.sum_duplicates()
    entries = rows.tocoo()
    values = None if entries.dtype == bool else columns.weights(entries.data)
    is_listed = entries.data if values is None else slice(None)
    return "sparse", *(side[is_listed].astype(np.int64) for side in (entries.row, entries.col)), values, matrix.shape


def is_matrix_frame(frame: Any, options: dict[str, Any]) -> bool:
    """Whether a DataFrame is said to be a matrix, or has the same labels beside it as above it."""
    if options.get("format") == "matrix":
        return True
    size = len(frame)
    # Only a small frame can be a list of pairs whose rows happen to be numbered as its columns are.
    may_be_list = size <= 3 and list(frame.columns) == list(range(size))
    picks_columns = (
        options.get("id_columns") or options.get("weight_column") or (may_be_list and options.get("unweighted"))
    )
    if size != len(frame.columns) or size == 0 or picks_columns or _labels(frame.index) != _labels(frame.columns):
        return False
    if size >= 2 and may_be_list and not frame.equals(frame.T):
        raise ValueError("this DataFrame can be a matrix or a list of pairs: pass its .to_numpy(), or name its columns")
    return True


def row_labels(frame: Any, options: dict[str, Any]) -> Any:
    """Those of the columns, if a square matrix has none beside it but the numbers that pandas gives."""
    is_numbered = frame.index.equals(sys.modules["pandas"].RangeIndex(len(frame.columns)))
    is_own = not is_numbered or _has_two_tables(options) or _labels(frame.index) == _labels(frame.columns)
    return frame.index if is_own else frame.columns


def from_frame(frame: Any, options: dict[str, Any]) -> tuple[Any, Vocabulary | None]:
    """A matrix with labels beside and above."""
    beside = columns.listed(row_labels(frame, options))
    known = {str(label): label for label in beside}
    above = [known.get(str(label), label) for label in columns.listed(frame.columns)]
    are_plain = columns.are_plain(beside) and columns.are_plain(above)
    vocabulary = None if are_plain or _has_two_tables(options) else Vocabulary()
    labels = [
        Columns([("id", vocabulary.names(side) if vocabulary else columns.column(side))]) for side in (beside, above)
    ]
    return ("matrix", columns.weights(frame.to_numpy(float, na_value=np.nan)), labels), vocabulary


def _labels(index: Any) -> set[str]:
    """As text, since `read_csv` makes numbers of those beside the rows alone."""
    return set(map(str, index))


def _has_two_tables(options: dict[str, Any]) -> bool:
    return bool(options.get("two_tables") or options.get("bipartite"))


def _checked(matrix: Any, options: dict[str, Any]) -> Any:
    if matrix.ndim != 2 or (matrix.shape[0] != matrix.shape[1] and not _has_two_tables(options)):
        raise ValueError(
            f"a matrix must be square, not of shape {matrix.shape}; pairs go as (uv, weights), and if rows and "
            "columns are the records of two tables, give two_tables=True"
        )
    return matrix
