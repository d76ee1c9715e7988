"""A list of graphs or matrices, as one table of edges with a column for their layer."""

from itertools import chain
from numbers import Integral
from typing import Any

import numpy as np

from .._native import Columns
from .._vocabulary import Vocabulary
from . import graphs
from .columns import is_a, listed, weights
from .lists import attributes_of, from_columns


def are_layers(pairs: Any) -> bool:
    """Whether this is a list of graphs or of matrices."""
    return isinstance(pairs, list | tuple) and bool(pairs) and all(_is_graph(one) or _is_matrix(one) for one in pairs)


def are_numbered(pairs: Any) -> bool:
    """Whether these are layers whose vertices have places."""
    return are_layers(pairs) and not is_a(pairs[0], "networkx", "Graph")


def from_layers(layers: Any, options: dict[str, Any]) -> tuple[Columns, Vocabulary | None]:
    """The vertices are those of any layer."""
    if any(is_a(layer, "pandas", "DataFrame") for layer in layers):
        raise TypeError("a list cannot hold DataFrames; concatenate tables of pairs, or give matrices as arrays")
    if not options.get("objective"):
        raise ValueError("a list of graphs or matrices holds the layers of a network; give an objective")
    if options.get("layer_column") is not None:
        raise TypeError("layer_column: a list has its layers already")
    for name in ("bipartite", "two_tables"):
        if options.get(name):
            raise TypeError(f"{name}: the layers in a list have one set of vertices, not two sides")
    if len({_is_graph(layer) for layer in layers}) > 1:
        raise TypeError("the layers must be all graphs or all matrices")
    source = (_of_graphs if _is_graph(layers[0]) else _of_matrices)(layers, options)
    options["layer_column"] = "layer"
    return source


def _is_graph(layer: Any) -> bool:
    return is_a(layer, "networkx", "Graph") or is_a(layer, "igraph", "Graph")


def _is_matrix(layer: Any) -> bool:
    is_sparse = is_a(layer, "scipy.sparse", "sparray") or is_a(layer, "scipy.sparse", "spmatrix")
    return (is_sparse or isinstance(layer, np.ndarray) or is_a(layer, "pandas", "DataFrame")) and layer.ndim == 2


def _of_graphs(layers: Any, options: dict[str, Any]) -> tuple[Columns, Vocabulary | None]:
    if len({layer.is_directed() for layer in layers}) > 1:
        raise ValueError("some layers are directed and some are not; make them all one or the other")
    nodes, edges = zip(*map(_nodes_and_edges, layers), strict=True)
    has_names = ["name" in layer.vs.attributes() for layer in layers if is_a(layer, "igraph", "Graph")]
    if not all(has_names) and (any(has_names) or not all(isinstance(node, Integral) for node in chain(*nodes))):
        raise ValueError("some layers name their vertices and some do not; give them all names, or none")
    left, right = (listed(edge[place] for edge in chain(*edges)) for place in range(2))
    weighed = [graphs.filled(attributes_of([edge[2] for edge in own]), options) for own in edges]
    columns = {
        name: [value for found, own in zip(weighed, edges, strict=True) for value in found.get(name, [1] * len(own))]
        for name in set(chain(*weighed))
    }
    columns["layer"] = [number for number, own in enumerate(edges) for _ in own]
    all_nodes = graphs.prepare(layers[0].is_directed(), list(dict.fromkeys(chain(*nodes))), options)
    return from_columns(left, right, columns, all_nodes)


def _nodes_and_edges(graph: Any) -> tuple[list[Any], list[tuple[Any, Any, dict[str, Any]]]]:
    if is_a(graph, "networkx", "Graph"):
        return list(graph), list(graph.edges(data=True))
    names = graphs.igraph_records(graph)
    return names, [(names[edge.source], names[edge.target], edge.attributes()) for edge in graph.es]


def _of_matrices(layers: Any, options: dict[str, Any]) -> tuple[Columns, None]:
    """As for one matrix, they are directed if one of them fills both triangles unequally."""
    size = layers[0].shape[0]
    if any(layer.shape != (size, size) for layer in layers):
        raise ValueError(f"the layers must be square and of one size, not {[layer.shape for layer in layers]}")
    entries = [_entries(layer) for layer in layers]
    if options.get("unweighted"):
        entries = [(rows, columns, np.ones_like(values)) for rows, columns, values in entries]
    fills_both = [bool((rows < columns).any() and (rows > columns).any()) for rows, columns, _ in entries]
    is_directed = bool(options.get("directed")) or any(
        both and not _is_symmetric(*own) for both, own in zip(fills_both, entries, strict=True)
    )
    for number in np.flatnonzero(fills_both) if not is_directed else ():
        rows, columns, _ = entries[number]
        entries[number] = tuple(part[rows <= columns] for part in entries[number])
    left, right, values = (np.concatenate(parts) for parts in zip(*entries, strict=True))
    numbers = np.repeat(np.arange(len(layers)), [len(own[0]) for own in entries])
    if is_directed and options.get("directed") is not None and not options["directed"]:
        raise ValueError("directed: this network is directed; add each matrix to its transpose to make it undirected")
    options["directed"] = is_directed
    graphs.prepare(is_directed, list(range(size)), options)
    return Columns([("id_l", left), ("id_r", right), ("weight", values), ("layer", numbers)]), None


def _entries(matrix: Any) -> tuple[Any, ...]:
    """The rows, columns and values of the entries that are edges, row by row."""
    if isinstance(matrix, np.ndarray):
        dense = np.asarray(weights(matrix))
        rows, columns = np.nonzero(dense)
        values = dense[rows, columns]
    else:
        stored = matrix.tocsr(copy=True)
        stored.sum_duplicates()
        stored = stored.tocoo()
        rows, columns, values = stored.row, stored.col, stored.data.astype(np.float64)
        if np.isnan(values).any():
            first = np.isnan(values).argmax()
            raise ValueError(f"a sparse layer stores NaN at [{rows[first]}, {columns[first]}]; leave that entry out")
    is_edge = (values != 0) & ~np.isnan(values)
    return rows[is_edge].astype(np.int64), columns[is_edge].astype(np.int64), values[is_edge]


def _is_symmetric(rows: Any, columns: Any, values: Any) -> bool:
    """But for rounding, by the rule of `are_alike` in the reader of one matrix."""
    mirrored = np.lexsort((rows, columns))
    if not (np.array_equal(rows, columns[mirrored]) and np.array_equal(columns, rows[mirrored])):
        return False
    differ = values != values[mirrored]
    a, b = values[differ], values[mirrored][differ]
    with np.errstate(over="ignore"):
        are_single = (a.astype(np.float32) == a) & (b.astype(np.float32) == b) & (abs(a - b) < 1)
    return bool((abs(a - b) <= np.where(are_single, 1e-6, 1e-12) * np.minimum(abs(a), abs(b))).all())
