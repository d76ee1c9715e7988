"""From what users hold to what the native module reads: a path, an Arrow stream, columns or arrays.

Nothing here decides what a column or an attribute means. Each door only lays its data out as a table or a matrix,
and Rust reads that as it would read a file. No library but NumPy is imported: an object can be of a library's type
only if its caller has loaded that.
"""

from typing import Any

import numpy as np

from .._native import Stored
from .._vocabulary import Vocabulary
from . import graphs, layers, lists, matrices, tables
from .columns import is_a, listed
from .side import clusters_table, convert_side_tables
from .tables import table

__all__ = ["clusters_table", "own_order", "pairs_source", "table"]


def own_order(pairs: Any, options: dict[str, Any]) -> list[Any] | None:
    """The records of an input that gives each both a name and a place, so that its labels must be in that order."""
    if is_a(pairs, "igraph", "Graph") and "name" in pairs.vs.attributes():
        return listed(pairs.vs["name"])
    if layers.are_layers(pairs):
        return own_order(pairs[0], options)
    if is_a(pairs, "pandas", "DataFrame") and matrices.is_matrix_frame(pairs, options):
        return listed(matrices.row_labels(pairs, options))
    return None


def pairs_source(pairs: Any, options: dict[str, Any]) -> tuple[Any, Vocabulary | None]:
    """Convert the pairs, and in `options` the tables that go with them."""
    source: Any
    vocabulary, order = None, own_order(pairs, options)
    if layers.are_layers(pairs):
        source, vocabulary = layers.from_layers(pairs, options)
    elif matrices.are_arrays(pairs):
        source = matrices.from_arrays(pairs[0], pairs[1], options)
    elif isinstance(pairs, np.ndarray) and pairs.dtype.names is None:
        source = matrices.from_dense(pairs, options)
    elif is_a(pairs, "scipy.sparse", "sparray") or is_a(pairs, "scipy.sparse", "spmatrix"):
        source = matrices.from_sparse(pairs, options)
    elif is_a(pairs, "networkx", "Graph"):
        source, vocabulary = graphs.from_networkx(pairs, options)
    elif is_a(pairs, "igraph", "Graph"):
        source, vocabulary = graphs.from_igraph(pairs, options)
    elif is_a(pairs, "pandas", "DataFrame") and matrices.is_matrix_frame(pairs, options):
        source, vocabulary = matrices.from_frame(pairs, options)
    elif (source := tables.table_of_pairs(pairs)) is None:
        source, vocabulary = lists.from_rows(listed(pairs.items() if lists.is_keyed_by_pairs(pairs) else pairs))
    elif is_a(source, "pyarrow", "Table") or is_a(source, "polars", "DataFrame"):
        source = Stored(source, in_memory=True)
    is_numbered = isinstance(source, tuple) or is_a(pairs, "igraph", "Graph") or layers.are_numbered(pairs)
    convert_side_tables(options, vocabulary, order, has_places=is_numbered)
    return source, vocabulary
