"""The keywords, for editors and type checkers. Their defaults and checks are in Rust, shared with the command."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple, TypedDict


class Progress(NamedTuple):
    """Where a run stood at one moment."""

    seconds: float
    cost: float
    lower_bound: float
    gap: float


_Format = Literal[
    "table", "parquet", "gr", "multicut", "metis", "cplib", "jena", "matrix",
    "blast", "phylip", "matrix-market", "konect", "transclust",
]  # fmt: skip


_Check = Literal["self-scores", "units", "unknown-ids"]


class _Weights(TypedDict, total=False):
    id_columns: tuple[str | int, str | int] | None
    source_columns: tuple[str | int, str | int] | None
    two_tables: bool
    weight_column: str | int | None
    unweighted: bool
    side_columns: str | list[str] | None
    placeholders: Literal["none", "names"] | None
    allow: _Check | list[_Check] | None
    scale: Literal["linear", "probability", "log-odds", "distance", "e-value", "boundary"] | None
    threshold: float | None
    threshold_probability: float | None
    weighting: Literal["context", "plain"] | None
    sure_score: float | None
    strictness: float | None
    unlisted: float | None
    repeats: Literal["mean", "sum", "min", "max"] | None
    one_per_source: bool
    distinct_source: str | list[str] | None


class _Threads(TypedDict, total=False):
    threads: int
    memory_limit: int | str | None


class _Effort(_Threads, total=False):
    fast: bool
    exact: bool
    bound: bool
    time_limit: float | None
    seed: int


class _Resolution(TypedDict, total=False):
    resolution: float | None


class ReadOptions(_Weights, _Threads, _Resolution, total=False):
    """The keywords of `corrclust.read`."""

    format: _Format | None
    delimiter: str | None
    header: bool | None
    side_header: bool | None
    vertices: Any
    objective: Literal["modularity", "cpm"] | None
    directed: bool | None
    layer_column: str | int | None
    groups: Any
    bipartite: bool
    masses: Any
    lifted: Any
    must_link: Any
    cannot_link: Any
    all_same: Any
    all_distinct: Any
    max_size: int | None
    min_size: int | None
    max_clusters: int | None
    labels: Any
    labels_as_rules: bool
    previous: Any
    freeze: bool
    deleted: Any
    updated: Any
    opaque_names: bool


class SolveOptions(_Effort, _Resolution, total=False):
    """The keywords of `Problem.solve`."""

    start: Any
    budget: float | None
    certificate: bool
    progress: Callable[[Progress], object] | None


class Options(ReadOptions, SolveOptions, total=False):
    """The keywords of `corrclust.solve`."""


class SweepOptions(ReadOptions, _Effort, total=False):
    """The keywords of `corrclust.sweep`."""


class SparkOptions(_Weights, _Effort, total=False):
    """The keywords that `corrclust.spark.solve` passes on."""


def split(options: Any) -> tuple[dict[str, Any], dict[str, Any]]:
    """Part the keywords for reading from the others. `threads` and `memory_limit` are for both."""
    reading = {name: value for name, value in options.items() if name in ReadOptions.__optional_keys__}
    return reading, {
        name: value for name, value in options.items() if name not in reading or name in _Threads.__optional_keys__
    }
