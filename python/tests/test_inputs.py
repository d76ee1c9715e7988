"""Every kind of input gives the answer that its file would, and bad input names its cause."""

import subprocess
import sys

import duckdb
import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse

import corrclust

PAIRS = [("ann", "anne", 3.0), ("anne", "bob", 1.0), ("ann", "bob", -2.0)]
UV = np.array([[0, 1], [1, 2], [0, 2]])


def dense(uv, weights):
    half = scipy.sparse.coo_array((weights, uv.T), shape=(uv.max() + 1,) * 2)
    return (half + half.T).toarray()


def columns(uv, weights):
    return {"source": uv[:, 0], "target": uv[:, 1], "note": ["x"] * len(uv), "score": weights}


FORMS = {
    "arrays": lambda uv, w: (uv, w),
    "nifty": lambda uv, w: (np.asfortranarray(uv.astype("uint64"))[::-1], w[::-1]),
    "list": lambda uv, w: [(u, v, x) for (u, v), x in zip(uv.tolist(), w.tolist(), strict=True)],
    "iterator": lambda uv, w: zip(uv[:, 1], uv[:, 0], w, strict=True),
    "dict": columns,
    "pandas": lambda uv, w: pd.DataFrame(columns(uv, w)).sample(frac=1, random_state=0),
    "pandas index": lambda uv, w: pd.DataFrame(columns(uv, w)).set_index(["source", "target"]),
    "polars": lambda uv, w: pl.DataFrame(columns(uv, w)),
    "lazy": lambda uv, w: pl.LazyFrame(columns(uv, w)),
    "pyarrow": lambda uv, w: pa.table(columns(uv, w)).to_reader(max_chunksize=7),
    "duckdb": lambda uv, w: duckdb.from_arrow(pa.table(columns(uv, w))),
    "dense": dense,
    "sparse": lambda uv, w: scipy.sparse.csr_matrix(dense(uv, w)),
    "triangle": lambda uv, w: scipy.sparse.triu(scipy.sparse.coo_array(dense(uv, w))),
    "networkx": lambda uv, w: nx.from_numpy_array(dense(uv, w)),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_answer_of_its_file(form, noisy, tmp_path):
    uv, weights = noisy(40)
    pd.DataFrame(columns(uv, weights)).to_parquet(tmp_path / "pairs.parquet")
    expected = corrclust.solve(tmp_path / "pairs.parquet", exact=True)
    result = corrclust.solve(FORMS[form](uv, weights), exact=True)
    assert result.ids.tolist() == list(range(40))
    assert [pair for pair in result.problem.pairs if pair[2]] == [pair for pair in expected.problem.pairs if pair[2]]
    assert result.cost == pytest.approx(expected.cost)
    assert expected.problem.clustering(result.labels).cost == pytest.approx(expected.cost)


def test_a_written_result_is_the_file_of_the_command(noisy, command, tmp_path):
    pd.DataFrame(columns(*noisy(40))).to_csv(tmp_path / "pairs.csv", index=False)
    command("solve", "pairs.csv", "-o", "expected.csv")
    corrclust.solve(noisy(40)).write(tmp_path / "found.csv")
    assert (tmp_path / "found.csv").read_text() == (tmp_path / "expected.csv").read_text()


def test_arrays_label_every_vertex_up_to_the_greatest():
    assert corrclust.solve((2 * UV, [3, 1, -2])).labels.tolist() == [0, 1, 0, 2, 3]
    assert len(corrclust.solve((UV, [3, 1, -2]), vertices=6).labels) == 6
    assert corrclust.solve((UV[:2], None)).cost == 1


@pytest.mark.parametrize("kind", [pa.int16(), pa.uint64(), pa.string(), pa.large_string()])
def test_ids_keep_their_type(kind):
    ids = [pa.array(side).cast(kind) for side in UV.T]
    table = corrclust.solve(pa.table([*ids, [3, 1, -2]], names=["u", "v", "weight"])).table
    assert pa.table(table).schema.types == [kind, kind]
    assert table.to_pandas()["id"].tolist() == pl.DataFrame(table)["id"].to_list() == table["id"].tolist()


def test_any_hashable_is_an_id():
    grid = nx.grid_2d_graph(1, 2)
    grid.add_nodes_from(["alone", 7, "7", 2**70])
    result = corrclust.solve(grid, must_link=[(7, 2**70)])
    assert {*map(frozenset, result.clusters)} == {*map(frozenset, [[(0, 0), (0, 1)], ["alone"], ["7"], [7, 2**70]])}
    assert ((0, 1), (0, 0)) in list(result.table)
    assert result.explain((0, 0), (0, 1))["chain"] == [[(0, 0), (0, 1), 1.0]]
    assert result.evaluate(result)["pairwise_f1"] == 1


@pytest.mark.parametrize("ids", [(1, 2, 3), ("a", "b", "é"), (1, "1", 2), (1, 2, 2**63), ("1", 2, 3), (True, 2, 3)])
def test_tuples_read_as_lists_do(ids):
    rows = [(ids[0], ids[1], 3), (ids[1], ids[2], 0.5), (ids[0], ids[2], -2)]
    for given in (rows, [row[:2] for row in rows]):
        problem, expected = corrclust.read(given), corrclust.read([list(row) for row in given])
        assert repr((problem.records, list(problem.pairs))) == repr((expected.records, list(expected.pairs)))


def test_a_link_job_keys_records_by_source_and_id():
    predictions = {
        "match_weight": [5.0, 4.0],
        "match_probability": [0.97, 0.94],
        "source_dataset_l": ["a", "a"],
        "source_dataset_r": ["b", "b"],
        "unique_id_l": [1, 1],
        "unique_id_r": [1, 2],
    }
    result = corrclust.solve(pd.DataFrame(predictions), one_per_source=True)
    assert list(result.table) == [("a", 1, "a/1"), ("b", 1, "a/1"), ("b", 2, "b/2")]
    assert result.explain(("b", 2))["moves"][0]["blocked_by"] == ["one_per_source", ("b", 2), ("b", 1)]
    ruled = corrclust.solve(predictions, cannot_link=[(("a", 1), ("b", 1))], vertices=[("c", 1)])
    assert ruled.clusters == [[("a", 1), ("b", 2)], [("b", 1)], [("c", 1)]]


@pytest.mark.parametrize("empty", [[], (UV[:0], []), np.zeros((0, 0)), nx.Graph(), pd.DataFrame({"u": [], "v": []})])
def test_nothing_has_no_clusters(empty):
    result = corrclust.solve(empty)
    assert (result.clusters, result.cost, result.status, len(result.table)) == ([], 0, "optimal", 0)
    assert "0 records" in result._repr_html_()


@pytest.mark.parametrize(
    ("pairs", "options", "error", "cause"),
    [
        (42, {}, TypeError, "not int"),
        ("missing.csv", {}, FileNotFoundError, "missing.csv"),
        (["ab", "cd"], {}, TypeError, "must be a tuple"),
        ([(1, 2, 3), (1, 2)], {}, ValueError, "same in every row"),
        ([(1, 2, "high")], {}, ValueError, 'the weight "high" is not a number'),
        ([(1, 2, -1), (1, 3, float("nan"))], {}, ValueError, "row 2: the weight is missing"),
        ([(1, None, -1)], {}, ValueError, "an id is missing"),
        ([(1, [], -1)], {}, TypeError, "unhashable"),
        ([(1, 2, 0.9)], {}, ValueError, " threshold=T"),
        ((UV, [1, -1]), {}, ValueError, "for 3 pairs"),
        ((UV / 2, [1, 1, -1]), {}, TypeError, "two integers"),
        ((-UV, [1, 1, -1]), {}, ValueError, "out of range"),
        ((UV * 10**12, [1, 1, -1]), {}, ValueError, "limit"),
        ((UV, np.array([1j, 1, -1])), {}, TypeError, "real"),
        (np.ones((4, 3)), {}, ValueError, "square"),
        (pd.DataFrame([[0, 1, 1], [1, 2, 1], [0, 2, -1]]), {}, ValueError, "a matrix or a list"),
        (pd.DataFrame({"u": [1, None], "v": [2, 3]}), {}, ValueError, "missing"),
        ({"u": [1, 2], "v": [2]}, {}, ValueError, "length"),
        (PAIRS, {"treshold": 1}, TypeError, "treshold"),
        (PAIRS, {"threshold": "1"}, TypeError, "threshold: "),
        (PAIRS, {"threads": -1}, ValueError, "threads: "),
        (PAIRS, {"time_limit": -1}, ValueError, "time_limit: "),
        (PAIRS, {"repeats": "median"}, ValueError, "mean, sum, min, max"),
        (PAIRS, {"unlisted": 1}, ValueError, "^unlisted must be"),
        (PAIRS, {"fast": True, "exact": True}, ValueError, "not both"),
        (PAIRS, {"exact": True, "bound": False}, ValueError, "need the lower bound"),
        (PAIRS, {"start": [0, 0]}, ValueError, "2 labels"),
        (PAIRS, {"must_link": [("ann", "zed")]}, ValueError, "zed"),
        (PAIRS, {"must_link": [("ann", "bob")], "cannot_link": [("bob", "ann")]}, ValueError, "contradict"),
    ],
)
def test_bad_input_names_its_cause(pairs, options, error, cause):
    with pytest.raises(error, match=cause):
        corrclust.solve(pairs, **options)


def test_numpy_is_enough_and_pandas_needs_no_pyarrow():
    script = """
import sys, corrclust
assert corrclust.solve([("a", "b", 1), ("b", "c", -1)]).table["cluster_id"].tolist() == ["a", "a", "c"]
assert not {"pandas", "pyarrow", "scipy", "sklearn", "pyspark"} & set(sys.modules)
sys.modules["pyarrow"] = None
import pandas
frame = pandas.DataFrame({"u": ["a", "b"], "v": ["b", "c"], "weight": [1, -1]})
assert corrclust.solve(frame).table.to_pandas()["cluster_id"].tolist() == ["a", "a", "c"]
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph])
@pytest.mark.parametrize("name", [int, str, lambda v: v if v % 2 else str(v)])
def test_every_edge_of_a_graph_is_read_once(kind, name):
    rows = [(name(u), name(v), w) for u, v, w in [(10, 2, 3), (2, 7, -1.5), (7, 7, 4), (7, 10, 2), (5, 10, -8)]]
    graph = kind()
    graph.add_weighted_edges_from(rows)
    expected = corrclust.read(rows, repeats="sum").solve()
    for form in (graph, graph.subgraph(graph.nodes)):
        result = corrclust.read(form, repeats="sum").solve()
        assert (result.cost, result.to_dict()) == (1.5, expected.to_dict())
    del graph.edges[next(iter(graph.edges))]["weight"]
    with pytest.raises(ValueError, match=r"weight|missing"):
        corrclust.read(graph)
