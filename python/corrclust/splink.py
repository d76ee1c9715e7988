"""The way back to Splink, for its cluster dashboards. Splink itself is not imported."""

from typing import Any
from uuid import uuid4

import numpy as np

from ._clustering import Clustering

__all__ = ["clusters"]


def clusters(clustering: Clustering, linker: Any) -> Any:
    """The table that `linker.clustering.cluster_pairwise_predictions_at_threshold` makes, but of these clusters.

    It has `cluster_id` and every column of every record of the linker; a record that is in no pair is alone. Clusters
    have the names that Splink gives them or, if `previous` or `opaque_names` was given, their own.

    Args:
        clustering: Clusters of the linker's predictions.
        linker: A `splink.Linker`.
    """
    table, summary = clustering.table, clustering.problem.summary
    keys = [name for name in ("id", "source") if name in table.columns]
    columns = summary["columns"][: 2 * len(keys) : 2]
    if len(columns) < len(keys) or not all(column.endswith("_l") for column in columns):
        raise ValueError(f"these clusters are not of Splink's predictions, whose ids end in _l and _r: {columns}")
    stems = {column.removesuffix("_l"): table[key] for column, key in zip(columns, keys, strict=True)}

    # Splink finds the components of these pairs, which are the clusters, and adds the records and their columns.
    firsts = np.unique(clustering.labels, return_index=True)[1][clustering.labels]
    sides = {"_l": firsts, "_r": np.arange(len(firsts))}
    pairs = {stem + side: values[rows].tolist() for stem, values in stems.items() for side, rows in sides.items()}
    clustered = linker.clustering.cluster_pairwise_predictions_at_threshold(_register(linker, pairs))
    if summary["previous"] is None and not summary["opaque_names"]:
        return clustered

    kept = {stem: values.tolist() for stem, values in stems.items()}
    names = _register(linker, kept | {"kept_name": [str(name) for name in table["cluster_id"].tolist()]})
    others = [f"c.{column.name}" for column in clustered.columns if column.unquote().name != "cluster_id"]
    same_record = " and ".join(f"c.{column.name} = n.{column.name}" for column in names.columns[:-1])
    return clustered.query_sql(
        "select coalesce(n.kept_name, 'unpaired ' || cast(c.cluster_id as varchar(255))) as cluster_id, "
        f"{', '.join(others)} from {{this}} as c left join {names.physical_name} as n on {same_record}"
    )


def _register(linker: Any, columns: dict[str, list[Any]]) -> Any:
    return linker.table_management.register_table(columns, f"corrclust_{uuid4().hex}")
