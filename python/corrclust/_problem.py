"""A problem: pairs that have been read and checked."""

import json
import os
from functools import cached_property
from typing import Any, Unpack

from numpy.typing import NDArray

from . import _inputs, _native
from ._clustering import Clustering, Result
from ._options import Progress, ReadOptions, SolveOptions
from ._table import Table
from ._vocabulary import Vocabulary


class Problem:
    """Records, weighted pairs and rules, ready to be solved any number of times. `corrclust.read` makes one."""

    def __init__(
        self, native: _native.Problem, vocabulary: Vocabulary | None = None, order: list[Any] | None = None
    ) -> None:
        self._native, self._vocabulary = native, vocabulary
        self._order = None if native.has_sources() else order

    @cached_property
    def ids(self) -> NDArray[Any]:
        """The id of each record, in the order of the labels.

        For an igraph graph or a matrix, that is the order of its vertices or rows. Otherwise it is natural order: `2`
        before `10`.
        """
        return self._vertex_ids[self._places]

    @cached_property
    def records(self) -> list[Any]:
        """The same as a list, in which a record of a link job is `(source, id)`."""
        return self._vertex_records if self._order is None else list(self.ids.tolist())

    @cached_property
    def _vertex_ids(self) -> NDArray[Any]:
        """The ids as the native module numbers them, which is always in natural order."""
        return Table(self._native.records(), self._vocabulary)["id"]

    @cached_property
    def _vertex_records(self) -> list[Any]:
        return list(Table(self._native.records()) if self._native.has_sources() else self._vertex_ids.tolist())

    @cached_property
    def _places(self) -> list[int] | slice:
        """The native vertex of each of `ids`. Records that the options add come last."""
        if self._order is None:
            return slice(None)
        return [self._vertices[record] for record in dict.fromkeys([*self._order, *self._vertex_records])]

    @property
    def pairs(self) -> Table:
        """Each listed pair once, with its signed weight."""
        return Table(self._native.pairs(), self._vocabulary)

    @property
    def summary(self) -> dict[str, Any]:
        """How the input was understood: its columns, scale, threshold and so on."""
        return dict(json.loads(self._account[0]))

    def stats(self) -> dict[str, Any]:
        """The size and structure, with the degeneracy and closure of the fuzzy pairs and of the real ones."""
        return dict(json.loads(self._native.stats()))

    def solve(self, **options: Unpack[SolveOptions]) -> Result:
        """Cluster the records. `corrclust.solve` describes the keywords. A network takes another `resolution`."""
        if (resolution := options.pop("resolution", None)) is not None:
            return self.at_resolution(resolution).solve(**options)
        start, progress = options.pop("start", None), options.pop("progress", None)
        if progress is not None and not callable(progress):
            raise TypeError("progress must be a function")
        table = None if start is None else self._clusters_table(start)
        report = None if progress is None else lambda *figures: progress(Progress(*figures))
        return Result(self, _native.Solution(self._native, options, table, report))

    def at_resolution(self, resolution: float) -> "Problem":
        """The same network and rules at another resolution, just as if it had been read for that."""
        return Problem(self._native.at_resolution(resolution), self._vocabulary, self._order)

    def clustering(self, clusters: Any) -> Clustering:
        """Take clusters from elsewhere, to cost, explain, evaluate or verify them.

        `clusters` is a file or table of ids and their clusters, a mapping from record to cluster, a list of sets of
        records, one label for each of `records`, or a `Clustering`.
        """
        if isinstance(clusters, Clustering) and clusters.problem is self:
            return clusters
        return Clustering(self, _native.Clustering(self._native, self._clusters_table(clusters)))

    def write_gr(self, path: str | os.PathLike[str]) -> None:
        """Write a `.gr` file on the vertices 1 to n. The format has no place for rules."""
        self._native.write_gr(path)

    def __len__(self) -> int:
        return len(self._native)

    def __repr__(self) -> str:
        return "\n".join(f"{label:9}{text}" for label, text in self._account[1])

    @cached_property
    def _account(self) -> tuple[str, list[tuple[str, str]]]:
        """How the input was read, as JSON and for people."""
        return self._native.summary(), self._native.describe()

    def __getstate__(self) -> dict[str, Any]:
        native = self._native.records(), _native.problem_state(self._native)
        return {"_native": native, "_vocabulary": self._vocabulary, "_order": self._order, "_account": self._account}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__ |= state | {"_native": _native.restore_problem(*state["_native"])}

    def _clusters_table(self, clusters: Any) -> Any:
        return _inputs.clusters_table(clusters, lambda: self.records, self._vocabulary)

    @cached_property
    def _vertices(self) -> dict[Any, int]:
        return dict(zip(self._vertex_records, range(len(self)), strict=True))

    def _vertex(self, record: Any) -> int:
        try:
            return self._vertices[record]
        except (KeyError, TypeError):
            hint = "; in a link job, a record is (source, id)" if self._native.has_sources() else ""
            raise ValueError(f"there is no record {record!r}{hint}") from None


def read(pairs: Any, **options: Unpack[ReadOptions]) -> Problem:
    """Read and check pairs without solving them. A positive weight means "same", a negative one "different".

    Args:
        pairs: A path to any format that the command reads; a list of `(u, v, weight)` or `(u, v)`; NumPy arrays
            `(uv, weights)` on the vertices 0 to n - 1; a table (pandas, Polars, PyArrow, DuckDB, Splink, a dict of
            columns); a square NumPy, SciPy or pandas matrix; a NetworkX or igraph graph; a list of such graphs or
            matrices, as the layers of a network; or a `Problem`.

    Keyword Args:
        threshold: The value, on the input's own scale, from which on a pair counts as the same.
        threshold_probability: The same as a probability, for probabilities and log-odds.
        weighting: "context" weighs a score by the other scores of its records, and "plain" takes it as it is, less the
            threshold. The default is context for probabilities, log-odds, and lists of thresholded similarities.
        sure_score: The similarity or distance of a sure match, for weights in context; by default the best there is
            that is no outlier.
        strictness: How much counts against a cluster, for weights in context: 0 gives connected components, 0.5 is the
            default, and 1 gives average linkage. If it is given, labels change neither it nor the threshold.
        unlisted: The weight of a pair that is not listed, which makes the weights plain. With those it is by default
            -1 with no weights, -0.1 for probabilities and log-odds, and otherwise 0.
        scale: "linear", "probability" or "log-odds"; or, where low means the same, "distance", "e-value" or
            "boundary". By default it is found from the format or the name of the column.
        repeats: The weight of a pair listed more than once: "mean" (the default), "sum", "min" or "max".
        vertices: Records to cluster even if they are in no pair; with `(uv, weights)`, their number.
        objective, resolution: Take the input as a network, and maximise its "modularity" or "cpm" (constant Potts
            model). A resolution above the default of 1 gives smaller communities.
        directed: Each edge of the network leads from its first vertex to its second. That is so anyway for a directed
            graph, and for a matrix that fills both triangles unequally.
        layer_column: The column or edge attribute that names each edge's layer. The objective sums over the layers.
        groups: A group for some records, as a mapping, a table or a path. Unlisted pairs within one weigh nothing.
        bipartite: The two ends of the pairs are two sides, `left` and `right`, and each side is such a group.
        masses: A number for each record, in the same forms. An unlisted pair weighs `unlisted` times its ends' masses.
        lifted: More pairs, which count in the cost but cannot hold a cluster together.
        must_link, cannot_link: Hard rules, as a list of two records each, a table or a path.
        one_per_source: Allow no cluster two records of one source.
        distinct_source: The same for these sources alone.
        all_same, all_distinct: Groups, in the forms of `groups`, whose records all share a cluster, or no two do.
        max_size, min_size, max_clusters: Hard limits on the records in a cluster, and on the number of clusters.
        labels: Pairs with 1, 0 or nothing, as from `Clustering.review`: a table, a path or a list of those. They are
            hard rules, and with weights in context also speak for similar records and choose threshold and strictness.
        labels_as_rules: Let the labels change no weight.
        previous: The clusters of an earlier run, whose names are kept.
        freeze: Also keep them whole and apart, so that only the pairs of new records are needed.
        deleted, updated: With `freeze`, the records that have gone and those to place afresh, as `vertices` are given.
        opaque_names: Let no cluster's name hold a record's id.
        id_columns, source_columns, weight_column: Columns by name, if theirs are unusual. For a graph,
            `weight_column` names the edge attribute.
        two_tables: The first ids name records of the source "left", and the second ones of "right".
        unweighted: Take each pair as an edge, and ignore any weights.
        side_columns: The columns of any other table that has them, such as "id=Node,cluster_id=Module"; or a list.
        placeholders: Whether -1 as an id or a cluster stands for "none", or is one of the "names".
        allow: The checks that the input need not pass: "self-scores", "units" or "unknown-ids".
        format, delimiter, header, side_header: For files; by default found from their content. The format "matrix"
            is also for a DataFrame whose labels beside and above differ.
        threads: 0, the default, is one for each core.

    Raises:
        ValueError, TypeError: For bad input, with the cause.
        MemoryError: For an input that cannot be solved within `memory_limit`, or within what the system allows.
        OSError: For a file that cannot be read.
    """
    settings: dict[str, Any] = dict(options)
    if isinstance(pairs, Problem):
        resolution = settings.pop("resolution", None)
        if unused := [
            name for name, value in settings.items() if name not in ("threads", "memory_limit") and value is not None
        ]:
            raise TypeError(f"{unused[0]} cannot change a Problem that is already read")
        return pairs if resolution is None else pairs.at_resolution(resolution)
    order = _inputs.own_order(pairs, settings)
    source, vocabulary = _inputs.pairs_source(pairs, settings)
    return Problem(_native.Problem(source, settings), vocabulary, order)
