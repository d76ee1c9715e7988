"""Tables of any library, as a path or an Arrow stream."""

import json
import os
import sys
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from .._native import Columns
from .columns import column, is_a
from .lists import is_keyed_by_pairs


def table_of_pairs(pairs: Any) -> Any:
    """As `table`, for a table whose rows are pairs. In pandas these may be in the index."""
    if is_a(pairs, "pandas", "MultiIndex"):
        pairs = sys.modules["pandas"].DataFrame(index=pairs)
    if is_a(pairs, "pandas", "Series"):
        if pairs.index.nlevels != 2:
            return None
        pairs = pairs.to_frame("weight" if pairs.name is None else pairs.name)
    return table(pairs)


def table(data: Any) -> Any:
    """A path or an Arrow stream, or None if this is neither a path nor a table."""
    if isinstance(data, str | os.PathLike):
        return data
    if is_a(data, "pandas", "DataFrame"):
        return _from_pandas(data)
    if is_a(data, "polars", "LazyFrame"):
        data = data.collect()
    if is_a(data, "polars", "DataFrame"):
        return _from_polars(data)
    if isinstance(data, np.ndarray) and data.dtype.names and all(data[name].ndim == 1 for name in data.dtype.names):
        data = {name: data[name] for name in data.dtype.names}
    if isinstance(data, Mapping) and not is_keyed_by_pairs(data):
        return Columns([(str(name), column(values)) for name, values in data.items()])
    if hasattr(type(data), "__arrow_c_stream__"):
        return data
    # Splink's own frames have every method, but each backend only some that work.
    for method in ("as_duckdbpyrelation", "as_pyarrow_table", "as_pandas_dataframe"):
        if hasattr(type(data), method):
            with suppress(NotImplementedError, ImportError):
                return table(getattr(data, method)())
    return None


def _from_polars(frame: Any) -> Any:
    """Some of its types are not Arrow's. Such a column may be unused, so it goes as text."""
    polars, changed = sys.modules["polars"], []
    for name, kind in frame.schema.items():
        if kind.is_object():
            changed.append(polars.Series(name, column(frame[name].to_list())))
        elif kind.is_nested():
            changed.append(polars.repeat(str(kind), polars.len()).alias(name))
        elif str(kind) in ("Null", "Int128", "UInt128"):
            narrow = frame[name].cast(polars.Int64, strict=False)
            changed.append(narrow if narrow.null_count() == frame[name].null_count() else frame[name].cast(str))
    return frame.with_columns(changed) if changed else frame


def _from_pandas(frame: Any) -> Any:
    """As pandas stores a frame in Parquet: any index of its own comes last, and is marked."""
    series, index = [(str(name), values) for name, values in frame.items()], []
    if frame.index.name is not None or not is_a(frame.index, "pandas", "RangeIndex"):
        for place, name in enumerate(frame.index.names):
            if name is None or name not in frame.columns:
                index.append(f"__index_level_{place}__" if name is None else str(name))
                series.append((index[-1], frame.index.get_level_values(place)))
    metadata = {"pandas": json.dumps({"index_columns": index})}
    if (
        frame.index.nlevels == 1
        and frame.shape[1] > 1
        and all(kind.kind in "iuf" for kind in frame.dtypes)
        and (frame.index.is_unique and frame.columns.is_unique and (index or len(frame) == frame.shape[1]))
    ):
        metadata["corrclust"] = "square" if len(frame) == frame.shape[1] else "rectangle"
    pyarrow = sys.modules.get("pyarrow")  # pandas loads it if it is there.
    if pyarrow is None:
        return Columns([(name, column(values.to_numpy())) for name, values in series], metadata)

    def array(values: Any) -> Any:
        """A column that Arrow cannot hold may be unused, so it goes as text."""
        try:
            return pyarrow.array(values, from_pandas=True)
        except (pyarrow.ArrowException, TypeError, OverflowError):
            return pyarrow.array(column(values.to_numpy(dtype=object)))

    return pyarrow.table([array(values) for _, values in series], names=[name for name, _ in series], metadata=metadata)
