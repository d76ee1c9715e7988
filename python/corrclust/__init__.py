"""Correlation clustering with a proven optimality gap.

Start with `solve`. `corrclust.sklearn` has an estimator, and `corrclust.spark` clusters Spark DataFrames.
"""

from . import reductions, segmentation
from ._api import Sweep, solve, stats, sweep
from ._clustering import Clustering, Findings, Result, Verified
from ._kernel import Kernel, generate, kernelize, lift
from ._native import VERSION as __version__
from ._neighbors import read_neighbors
from ._options import Progress
from ._problem import Problem, read
from ._table import Table

__all__ = [
    "Clustering",
    "Findings",
    "Kernel",
    "Problem",
    "Progress",
    "Result",
    "Sweep",
    "Table",
    "Verified",
    "__version__",
    "generate",
    "kernelize",
    "lift",
    "read",
    "read_neighbors",
    "reductions",
    "segmentation",
    "solve",
    "stats",
    "sweep",
]
