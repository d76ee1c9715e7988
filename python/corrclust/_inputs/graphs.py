"""Graphs, as tables with a column for each attribute of their edges."""

from itertools import chain
from numbers import Real
from typing import Any

import numpy as np

from .._native import Columns, plain_edges, weight_attribute
from .._vocabulary import Vocabulary
from .columns import are_plain, column, columns_of, is_a, is_missing, is_series, listed
from .lists import attributes_of, from_columns
from .tables import table


def from_networkx(graph: Any, options: dict[str, Any]) -> tuple[Columns, Vocabulary | None]:
    """Every edge of a multigraph is a pair, and so is each direction of a directed graph."""
    nodes = prepare(graph.is_directed(), list(graph), options)
    if is_a(graph, "skimage.graph", "RAG") and _takes_default_unlisted(options):
        options["unlisted"] = 0  # Most regions of a segment do not touch, so their pairs must not count against it.
    has_only_weights = options.get("weight_column") in (None, "weight") and options.get("layer_column") is None
    if has_only_weights and not graph.is_multigraph() and are_plain(nodes):
        plain = plain_edges(graph.adjacency(), graph.is_directed())
        if plain is not None:
            return plain, None
    left, right, attributes = columns_of(iter(graph.edges(data=True)), "an edge", (3,))
    return from_columns(left, right, filled(attributes_of(attributes), options), nodes)


def _takes_default_unlisted(options: dict[str, Any]) -> bool:
    """Whether the weights are scores, and nothing was said of the unlisted pairs."""
    are_scores = options.get("threshold") is not None or options.get("scale") not in (None, "linear")
    is_said = options.get("unlisted") is not None or options.get("objective") or options.get("weighting") == "context"
    return are_scores and not is_said


def igraph_records(graph: Any) -> list[Any]:
    """The vertices' `name`s if they have them, and otherwise their numbers."""
    if "name" not in graph.vs.attributes():
        return list(range(graph.vcount()))
    names = listed(graph.vs["name"])
    if len(set(names)) < len(names):
        raise ValueError("two vertices have one name; make the names unique, or delete the attribute")
    return names


def from_igraph(graph: Any, options: dict[str, Any]) -> tuple[Columns, Vocabulary | None]:
    """Every edge is a pair."""
    attributes = filled({name: graph.es[name] for name in graph.es.attributes()}, options)
    ends = np.fromiter(chain.from_iterable(graph.get_edgelist()), np.int64, 2 * graph.ecount()).reshape(-1, 2).T
    names = igraph_records(graph)
    if "name" not in graph.vs.attributes():
        prepare(graph.is_directed(), names, options)
        others = [(name, column(values)) for name, values in attributes.items()]
        return Columns([("id_l", ends[0]), ("id_r", ends[1]), *others]), None
    left, right = ([names[vertex] for vertex in side] for side in ends.tolist())
    return from_columns(left, right, attributes, prepare(graph.is_directed(), names, options))


def prepare(is_directed: bool, nodes: list[Any], options: dict[str, Any]) -> list[Any]:
    """Say in the options what a table does not: its columns of ids, its nodes in no edge, and if it is directed."""
    if options.get("bipartite") or options.get("two_tables"):
        raise ValueError("the edges of a graph do not say which end is on which side; give the sides as groups")
    if options.get("objective") and options.get("directed") is None:
        options["directed"] = is_directed
    if options.get("directed") and not is_directed:
        raise ValueError("directed: this graph is undirected, so its edges have no directions")
    more = options.get("vertices")
    if more is not None and not is_series(more) and table(more) is not None:
        raise TypeError("vertices: with a graph, give a list of records, or add them to it as nodes")
    options["vertices"] = nodes = [*nodes, *([] if more is None else listed(more))]
    if options.get("placeholders") == "none":
        options["vertices"] = [node for node in nodes if node != -1]
    options["id_columns"] = ("id_l", "id_r")
    return nodes


def filled(attributes: dict[str, list[Any]], options: dict[str, Any]) -> dict[str, list[Any]]:
    """In a network, as both libraries have it, only weight and layer count, and an edge without one weighs 1."""
    if not options.get("objective"):
        return attributes
    kinds = [(name, any(isinstance(value, Real) for value in values)) for name, values in attributes.items()]
    choices = {key: options.get(key) for key in ("weight_column", "layer_column", "unweighted")}
    weight, layer = weight_attribute(kinds, choices), choices["layer_column"]
    layers = {layer: attributes[layer]} if layer in attributes else {}
    if weight is None:
        return layers
    return {weight: [1 if is_missing(value) else value for value in attributes[weight]]} | layers
