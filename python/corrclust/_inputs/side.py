"""The tables that go with the pairs: records, rules, labels and clusters."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np

from .._native import Columns
from .._vocabulary import Vocabulary
from .columns import column, columns_of, is_a, is_missing, is_series, listed
from .graphs import igraph_records
from .lists import is_keyed_by_pairs
from .matrices import are_arrays
from .tables import table, table_of_pairs


def convert_side_tables(
    options: dict[str, Any], vocabulary: Vocabulary | None, order: list[Any] | None, *, has_places: bool
) -> None:
    """Make a table of each keyword that takes one. If the records have places, they are `order` or else 0, 1, 2..."""
    for name, convert in _CONVERSIONS.items():
        if options.get(name) is not None:
            options[name] = convert(options[name], vocabulary)
    for name in ("groups", "previous", "masses", "all_same", "all_distinct"):
        if options.get(name) is not None:
            options[name] = _values_table(name, options[name], vocabulary, order, has_places)


def records_table(records: Any, vocabulary: Vocabulary | None) -> Any:
    """A table of records, from a table or from ids."""
    if isinstance(records, Integral):
        raise TypeError("vertices: a number of vertices goes only with (uv, weights) arrays; list the ids instead")
    found = None if is_series(records) else table(records)
    return Columns(_record_columns(listed(records), "", vocabulary)) if found is None else found


def clusters_table(clusters: Any, in_order: Callable[[], list[Any]], vocabulary: Vocabulary | None) -> Any:
    """A table of clusters, from a table, a mapping from record to cluster, sets of records, or labels in order."""
    if is_a(clusters, "corrclust", "Clustering") and vocabulary:
        # The names as Rust has them, so that `previous` can keep them.
        names_in_rust = clusters._native.table().column("cluster_id").tolist()
        clusters = dict(zip(clusters.problem._vertex_records, names_in_rust, strict=True))
    elif is_a(clusters, "corrclust", "Clustering"):
        clusters = clusters.table
    elif is_a(clusters, "igraph", "VertexClustering"):
        clusters = dict(zip(igraph_records(clusters.graph), clusters.membership, strict=True))
    if is_a(clusters, "pandas", "MultiIndex"):
        return table_of_pairs(clusters)
    if is_a(clusters, "pandas", "Series") and _is_in_order(clusters, in_order):
        clusters = clusters.tolist()
    if isinstance(clusters, Mapping) or is_a(clusters, "pandas", "Series"):
        records, labels = list(clusters.keys()), [label for _, label in clusters.items()]
    elif not is_series(clusters) and (found := table(clusters)) is not None:
        return found
    elif (labels := listed(clusters)) and isinstance(labels[0], set | frozenset | list):
        records = [record for members in labels for record in members]
        labels = [number for number, members in enumerate(labels) for _ in members]
    elif _are_true_pairs(labels, records := in_order()):
        return _links_table(labels, vocabulary)
    elif len(labels) != len(records):
        raise ValueError(f"{len(labels)} labels were given for {len(records)} records")
    labels = [None if is_missing(label) else label for label in labels]
    if not all(isinstance(label, float | int | str | np.generic | None) for label in labels):
        texts = iter(Vocabulary().names(label for label in labels if label is not None))
        labels = [None if label is None else next(texts) for label in labels]
    return Columns([*_record_columns(records, "", vocabulary), ("cluster_id", column(labels))])


def _is_in_order(series: Any, in_order: Callable[[], list[Any]]) -> bool:
    """Whether a Series has a label for each record, but names none: it or the records are only numbered."""
    try:
        records = in_order()
    except TypeError:
        return False
    numbers, names = list(range(len(records))), series.index.tolist()
    is_numbered = len(names) == len(records) and numbers in (names, records)
    return is_numbered and set(map(str, records)).isdisjoint(map(str, names))


def _are_true_pairs(items: list[Any], records: list[Any]) -> bool:
    """Whether these are pairs of records, and not a label for each record that happens to be a tuple."""
    if not items or not all(isinstance(item, tuple) and len(item) == 2 for item in items):
        return False
    known = set(records)
    return len(items) != len(records) or all(u != v and u in known and v in known for u, v in items)


def _values_table(
    name: str, values: Any, vocabulary: Vocabulary | None, order: list[Any] | None, has_places: bool
) -> Any:
    """A value for each record. A plain list of them says whose they are only if the records have places."""
    is_lazy = hasattr(values, "__next__") and not hasattr(type(values), "__arrow_c_stream__")
    values = list(values) if is_lazy else values

    def in_order() -> list[Any]:
        # A tuple could be two records, or a record and its value.
        if any(not has_places or isinstance(value, tuple) for value in listed(values)):
            raise TypeError(f"{name}: give a mapping from each record to its value, a table, or a list of sets")
        return list(range(len(values))) if order is None else order

    return clusters_table(values, in_order, vocabulary)


def _links_table(links: Any, vocabulary: Vocabulary | None, third: str = "match") -> Any:
    if are_arrays(links):
        uv, values = links
        is_listed = ~np.ma.getmaskarray(values) if np.ma.is_masked(values) else slice(None)
        others = {} if values is None else {third: np.asarray(values)[is_listed]}
        return table({"id_l": uv[is_listed, 0], "id_r": uv[is_listed, 1], **others})
    if is_a(links, "pandas", "Series") and links.name is None:
        links = links.rename(third)
    if (found := table_of_pairs(links)) is not None:
        return found
    rows = [(*pair, value) for pair, value in links.items()] if is_keyed_by_pairs(links) else links
    left, right, *rest = columns_of(rows, "a rule", (2, 3))
    records = _record_columns(left, "_l", vocabulary) + _record_columns(right, "_r", vocabulary)
    return Columns(records + [(third, column(cells)) for cells in rest])


def _labels_tables(labels: Any, vocabulary: Vocabulary | None) -> Any:
    """One table of labels, or a list of them: one for each round of review."""
    if isinstance(labels, list | tuple) and labels and not are_arrays(labels):
        first = labels[0]
        holds_rows = isinstance(first, list) and all(isinstance(row, tuple) and len(row) == 3 for row in first)
        if holds_rows or not isinstance(first, tuple | list):
            return [_links_table(one, vocabulary) for one in labels]
    return _links_table(labels, vocabulary)


def _record_columns(records: Sequence[Any], ending: str, vocabulary: Vocabulary | None) -> list[tuple[str, Any]]:
    if vocabulary:
        return [(f"id{ending}", vocabulary.names(records))]
    if records and isinstance(records[0], tuple):
        sources, ids = columns_of(records, "a record of a link job", (2,))
        return [(f"source{ending}", column(sources)), (f"id{ending}", column(ids))]
    return [(f"id{ending}", column(records))]


_CONVERSIONS: dict[str, Callable[[Any, Vocabulary | None], Any]] = {
    "vertices": records_table,
    "deleted": records_table,
    "updated": records_table,
    "must_link": _links_table,
    "cannot_link": _links_table,
    "labels": _labels_tables,
    "lifted": partial(_links_table, third="weight"),
}
