"""Python values as the columns that the native module takes."""

import sys
from collections.abc import Iterable
from decimal import Decimal
from numbers import Integral
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray


def column(values: Any) -> NDArray[Any] | list[Any]:
    """Numbers as 64-bit arrays, bytes as they are, and anything else as text. What is missing becomes None."""
    if getattr(getattr(values, "dtype", None), "kind", "O") in "iuf" and not np.ma.is_masked(values):
        array = np.asarray(values)
        if array.ndim == 1 and array.dtype.kind in "iuf":
            return array.astype({"i": np.int64, "u": np.uint64, "f": np.float64}[array.dtype.kind], copy=False)
    values = listed(values)
    kinds = set(map(type, values))
    if kinds <= {str} or kinds <= {bytes}:
        return values  # type: ignore[no-any-return]
    # NumPy would round large integers to floats. True and False are words, as they are in a file.
    number = np.int64 if all(issubclass(kind, Integral) for kind in kinds) else np.float64
    are_numbers = bool not in kinds and all(issubclass(kind, Integral | float | np.floating) for kind in kinds)
    if are_numbers and _fits(values, number):
        return np.array(values, dtype=number)
    return [None if is_missing(value) else _spell(value) for value in values]


def _spell(value: Any) -> str:
    """A whole number is spelled as one, whatever its type and the rest of its column."""
    is_whole = isinstance(value, float | np.floating | Decimal) and abs(float(value)) < 1e38 and value == int(value)
    return str(int(value) if is_whole else value)


def is_missing(value: Any) -> bool:
    """Whether this is None, NaN, or one of the nulls of NumPy and pandas."""
    is_nan = isinstance(value, float | np.floating | Decimal) and value != value
    return value is None or bool(is_nan) or type(value).__name__ in ("NAType", "NaTType", "MaskedConstant")


def columns_of(rows: Any, what: str, widths: tuple[int, ...]) -> list[list[Any]]:
    """Rows of equal width as columns."""
    rows = listed(rows)
    if not all(issubclass(kind, tuple | list) for kind in set(map(type, rows))):
        raise TypeError(f"{what} must be a tuple; arrays go as (uv, weights)")
    found = set(map(len, rows)) or {widths[0]}
    if len(found) > 1 or not found <= set(widths):
        expected = " or ".join(map(str, sorted(widths)))
        raise ValueError(f"{what} has {expected} items, the same in every row, but these rows have {sorted(found)}")
    return [list(map(itemgetter(place), rows)) for place in range(found.pop())]


def weights(values: Any) -> NDArray[np.float64]:
    """Contiguous floats, with NaN for what is masked."""
    if getattr(getattr(values, "dtype", None), "kind", "") == "c":
        raise TypeError("weights must be real numbers")
    try:
        values = np.ma.filled(values.astype(np.float64), np.nan) if isinstance(values, np.ma.MaskedArray) else values
        return np.ascontiguousarray(values, dtype=np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"weights must be numbers: {error}") from None


def are_plain(ids: Iterable[Any]) -> bool:
    """Whether these are all text or all integers of 64 bits, which Arrow holds as they are."""
    ids = listed(ids)
    kinds = set(map(type, ids))
    are_integers = bool not in kinds and all(issubclass(kind, Integral) for kind in kinds)
    return all(issubclass(kind, str) for kind in kinds) or (are_integers and _fits(ids, np.int64))


def _fits(numbers: list[Any], dtype: type) -> bool:
    limit = 2**63 if dtype is np.int64 else float("inf")
    return not (min(numbers) < -limit or max(numbers) > limit - 1)


def listed(items: Any) -> list[Any]:
    """The items as Python objects."""
    if isinstance(items, list):
        return items
    for method in ("tolist", "to_pylist"):
        if hasattr(items, method):
            return list(getattr(items, method)())
    if isinstance(items, bytes) or not isinstance(items, Iterable):
        raise TypeError(f"expected a path, a table, a matrix, a graph or a list, not {type(items).__name__}")
    return list(items)


def is_series(value: Any) -> bool:
    """Whether this is a single column, which has an Arrow stream too."""
    kinds = [("pandas", "Series"), ("polars", "Series"), ("pyarrow", "ChunkedArray")]
    return any(is_a(value, *kind) for kind in kinds)


def is_a(value: Any, module: str, name: str) -> bool:
    """`isinstance`, without importing the module."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))
