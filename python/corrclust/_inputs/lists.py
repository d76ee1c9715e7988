"""Lists of pairs."""

from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np

from .._native import Columns, plain_pairs
from .._vocabulary import Vocabulary
from .columns import are_plain, column, columns_of, is_missing, listed, weights


def is_keyed_by_pairs(pairs: Any) -> bool:
    """Whether this is a mapping from `(u, v)` to a weight."""
    return isinstance(pairs, Mapping) and isinstance(next(iter(pairs), None), tuple | frozenset)


def from_rows(rows: list[Any]) -> tuple[Columns, Vocabulary | None]:
    """Rows of `(u, v)`, `(u, v, weight)`, `(u, v, attributes)` or `((u, v), weight)`."""
    if (plain := plain_pairs(rows)) is not None:
        return plain, None
    left, right, *third = columns_of(unnested(rows), "a pair", (3, 2))
    if not third:
        return from_columns(left, right, {})
    values = third[0]
    if values and all(isinstance(value, Mapping) for value in values):
        return from_columns(left, right, attributes_of(values))
    are_words = values and all(isinstance(value, str | bool | np.bool_) or is_missing(value) for value in values)
    return from_columns(left, right, {"weight": values if are_words else weights(values)})


def unnested(rows: Any) -> list[Any]:
    """`((u, v), score)`, as `zip` and dedupe give it, as `(u, v, score)`."""

    def is_scored(row: Any) -> bool:
        has_pair = isinstance(row, tuple | list) and len(row) == 2 and isinstance(row[0], _PAIR) and len(row[0]) == 2
        return has_pair and isinstance(row[1], Real | np.bool_ | None)

    rows = listed(rows)
    return [(*listed(pair), score) for pair, score in rows] if all(map(is_scored, rows)) else rows


_PAIR = (tuple, list, frozenset, np.ndarray)


def attributes_of(edges: Sequence[Mapping[Any, Any]]) -> dict[str, list[Any]]:
    """A column for each attribute that any edge has."""
    names = dict.fromkeys(name for edge in edges for name in edge)
    return {str(name): [edge.get(name) for edge in edges] for name in names}


def from_columns(
    left: list[Any], right: list[Any], attributes: Mapping[str, Any], nodes: Sequence[Any] = ()
) -> tuple[Columns, Vocabulary | None]:
    """A table of pairs whose ends may be any objects."""
    vocabulary = None if are_plain(nodes or left + right) else Vocabulary()
    ids = [vocabulary.names(side) if vocabulary else column(side) for side in (left, right)]
    others = [(name, column(values)) for name, values in attributes.items()]
    return Columns([*zip(("id_l", "id_r"), ids, strict=True), *others]), vocabulary
