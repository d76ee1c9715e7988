"""Communities of cells, in the manner of `scanpy.tl.leiden`. Only pandas is imported, which AnnData has brought."""

from typing import Any, Unpack

import numpy as np
import pandas as pd

from ._api import sweep
from ._clustering import Result
from ._options import Options, split
from ._problem import read

__all__ = ["cluster"]


def cluster(
    adata: Any,
    *,
    key_added: str = "corrclust",
    communities: int | None = None,
    adjacency: Any = None,
    neighbors_key: str | None = None,
    obsp: str | None = None,
    **options: Unpack[Options],
) -> Result:
    """Find the communities of the neighbour graph, and write them to `adata.obs[key_added]`.

    The column is categorical, with "0" for the largest community, "1" for the next, and so on. `adata.uns[key_added]`
    gets the parameters, the objective's value and its bound. Run `scanpy.pp.neighbors` first.

    Args:
        adata: An AnnData object.
        key_added: The name of the column.
        communities: Seek the resolution that gives this many, or as nearly as any does.
        adjacency: A matrix to use in place of the neighbours' connectivities.
        neighbors_key: The `key_added` that `scanpy.pp.neighbors` was given.
        obsp: The name of a matrix in `adata.obsp` to use instead.
        options: The keywords of `corrclust.solve`, such as `resolution`, `fast`, `seed` and `unweighted`. The
            `objective` is modularity unless given. A cell is named by its row number, as in `must_link`.

    Returns:
        The result, whose `labels` are in the order of the cells but are not numbered by size.
    """
    if communities is not None and options.get("resolution") is not None:
        raise ValueError("give resolution or communities, not both")
    reading, solving = split({"objective": "modularity", **options})
    problem = read(_graph(adata, adjacency, neighbors_key, obsp), **reading)
    if len(problem) != adata.n_obs:
        raise ValueError(f"the graph has {len(problem)} vertices, and there are {adata.n_obs} cells")
    if communities is not None:
        effort = {name: value for name, value in solving.items() if name not in ("start", "certificate", "progress")}
        solving["resolution"] = sweep(problem, communities=communities, **effort).chosen["resolution"]
    result = problem.solve(**solving)

    sizes = np.bincount(result.labels)
    ranks = np.argsort(np.argsort(-sizes, kind="stable"))
    adata.obs[key_added] = pd.Categorical.from_codes(ranks[result.labels], [str(rank) for rank in range(len(sizes))])
    objective, resolution = (result.problem.summary[name] for name in ("objective", "resolution"))
    parameters = {"objective": objective, "resolution": resolution, "seed": solving.get("seed", 0)}
    adata.uns[key_added] = {"params": parameters, objective: result.quality, f"{objective}_bound": result.quality_bound}
    # Colours that were chosen for an earlier column of this name would not fit the new categories.
    adata.uns.pop(f"{key_added}_colors", None)
    return result


def _graph(adata: Any, adjacency: Any, neighbors_key: str | None, obsp: str | None) -> Any:
    if sum(choice is not None for choice in (adjacency, neighbors_key, obsp)) > 1:
        raise ValueError("give only one of adjacency, neighbors_key and obsp")
    if adjacency is not None:
        return adjacency
    if neighbors_key is not None and neighbors_key not in adata.uns:
        raise ValueError(f"adata.uns has no {neighbors_key!r}; run scanpy.pp.neighbors with that key_added")
    name = obsp or adata.uns.get(neighbors_key or "neighbors", {}).get("connectivities_key", "connectivities")
    if name not in adata.obsp:
        others = f", or choose one of {', '.join(map(repr, adata.obsp))} with obsp" if len(adata.obsp) else ""
        raise ValueError(f"adata.obsp has no {name!r}; run scanpy.pp.neighbors first{others}")
    return adata.obsp[name]
