"""The same data gives the same problem, or the same refusal, through every door."""

import copy
import pickle
import re
import uuid

import duckdb
import igraph
import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet
import pytest
import scipy.io
import scipy.sparse

import corrclust

IDS = [lambda v: v, lambda v: 10**12 + 7 * v, lambda v: f"r{v}", lambda v: f"é {v} x"]
ID_NAMES = [("id_l", "id_r"), ("source", "target"), ("left_key", "right_key"), ("firm_id_1", "firm_id_2")]
EVIDENCE = [
    ({}, {}),
    ({"weight": lambda x: x}, {}),
    ({"llr": lambda x: x}, {}),
    ({"llr": lambda x: x.astype(str)}, {}),
    ({"sign": lambda x: np.sign(x).astype(int)}, {}),
    ({"match_probability": lambda x: (1 / (1 + 2**-x)).round(4)}, {}),
    ({"distance": lambda x: (20 - x).round()}, {"threshold": 20}),
    ({"evalue": lambda x: 10 ** -(x + 5).round()}, {"threshold": 1e-5}),
    ({"is_match": lambda x: x > 0}, {}),
    ({"result": lambda x: np.where(x > 0, "match", "non-match")}, {}),
    ({"confidence": lambda x: [f"{50 + 3 * y:.0f}%" for y in x]}, {"threshold": 0.5}),
    ({"score": lambda x: x, "count": lambda x: abs(x).round()}, {}),
    # Each of these is refused.
    ({"score": abs}, {}),
    ({"kind": lambda x: np.where(x > 0, "dubbel", "anders")}, {}),
    ({"weight": abs, "sign": np.sign}, {}),
    ({"llr": lambda x: x, "count": abs}, {}),
    ({"distance": abs}, {}),
    ({"edit_distance": abs}, {"threshold": 3}),
    ({"score": lambda x: (1 / (1 + 2**-x)).round(4)}, {"threshold": 95}),
    ({"score": lambda x: 10 ** -(x + 25).round()}, {"threshold": 1e-25}),
]


def saved(name, write):
    def door(frame, folder):
        write(frame, folder / name)
        return folder / name

    return door


def as_graph(frame, _):
    return nx.from_pandas_edgelist(frame, *frame.columns[:2], list(frame.columns[2:]) or None)


def as_igraph(frame, _):
    """Its records keep the order of its vertices, so those are put in natural order."""
    graph, ordered = as_graph(frame, _), nx.Graph()
    ordered.add_nodes_from(sorted(graph, key=lambda node: (len(str(node)), node)))
    ordered.add_edges_from(graph.edges(data=True))
    return igraph.Graph.from_networkx(ordered, vertex_attr_hashable="name")


def as_stream(frame, path):
    table = pa.table(frame)
    with pa.ipc.new_stream(path, table.schema) as writer:
        writer.write_table(table, 5)


DOORS = {
    "csv": saved("t.csv", lambda frame, path: frame.to_csv(path, index=False)),
    "tsv with an index": saved("t.tsv.gz", lambda frame, path: frame.to_csv(path, sep="\t")),
    "parquet": saved("t.parquet", lambda frame, path: frame.to_parquet(path, compression="brotli", row_group_size=7)),
    "feather": saved("t.feather", lambda frame, path: frame.to_feather(path)),
    "ipc stream": saved("t.arrows", as_stream),
    "folder": saved("t", lambda frame, path: pyarrow.parquet.write_to_dataset(pa.table(frame), path)),
    "pandas": lambda frame, _: frame,
    "index": lambda frame, _: frame.set_index(list(frame.columns[:2])),
    "unnamed index": lambda frame, _: frame.set_index(list(frame.columns[:2])).rename_axis([None, None]),
    "polars": lambda frame, _: pl.from_pandas(frame),
    "pyarrow": lambda frame, _: pa.table(frame).to_reader(3),
    "duckdb": lambda frame, _: duckdb.from_arrow(pa.table(frame)),
    "dict": lambda frame, _: frame.to_dict("list"),
    "networkx": as_graph,
    "edges": lambda frame, _: list(as_graph(frame, _).edges(data=True)),
    "igraph": as_igraph,
}


def outcome(pairs, **options):
    try:
        problem = corrclust.read(pairs, **options)
    except ValueError:
        return "refused"
    listed = [(str(u), str(v), weight) for u, v, weight in problem.pairs]
    return list(map(str, problem.records)), listed, [problem.summary[key] for key in ("scale", "unlisted", "threshold")]


def table_of(case, noisy):
    rng, (columns, options) = np.random.default_rng(case), EVIDENCE[case % len(EVIDENCE)]
    uv, scores = noisy(12, seed=case, reach=4)
    spell, names = IDS[rng.integers(len(IDS))], ID_NAMES[rng.integers(len(ID_NAMES))]
    frame = pd.DataFrame({name: list(map(spell, side.tolist())) for name, side in zip(names, uv.T, strict=True)})
    frame = frame.assign(**{name: make(scores) for name, make in columns.items()})
    return frame.sample(frac=1, random_state=case).reset_index(drop=True), options


@pytest.mark.spark
@pytest.mark.parametrize("case", range(len(EVIDENCE)))
def test_spark_is_one_more_door(case, noisy, spark):
    from corrclust.spark import solve

    def cost(solver, pairs):
        try:
            return round(solver(pairs, exact=True, **options).cost, 6)
        except ValueError as error:
            return re.findall(r", give (.*)", str(error))

    frame, options = table_of(case, noisy)
    assert cost(solve, spark.createDataFrame(frame)) == cost(corrclust.solve, frame)


@pytest.mark.parametrize("case", range(2 * len(EVIDENCE)))
def test_a_table_reads_the_same_through_every_door(case, noisy, tmp_path):
    frame, options = table_of(case, noisy)
    outcomes = {name: outcome(door(frame, tmp_path), **options) for name, door in DOORS.items()}
    assert [name for name, found in outcomes.items() if found != outcomes["csv"]] == []
    assert (outcomes["csv"] == "refused") == (case % len(EVIDENCE) >= len(EVIDENCE) - 8)


@pytest.mark.parametrize("seed", range(6))
def test_a_matrix_reads_the_same_through_every_door(seed, tmp_path):
    values = np.random.default_rng(seed).integers(1, 99, (6, 6)).astype(float)
    values = values + values.T if seed % 2 else values
    np.fill_diagonal(values, 0.5 if seed < 2 else 200)
    frame, options = pd.DataFrame(values, range(1, 7), range(1, 7)), {"threshold": 50}
    frame.to_csv(tmp_path / "labelled.csv")
    frame.to_csv(tmp_path / "above.csv", index=False)
    np.savetxt(tmp_path / "bare.txt", values)
    scipy.io.mmwrite(tmp_path / "dense.mtx", values)
    scipy.io.mmwrite(tmp_path / "sparse.mtx", scipy.sparse.coo_array(values))
    expected = outcome(frame.iloc[:, ::-1], **options)
    assert (expected == "refused") == (seed < 2)
    for path in tmp_path.iterdir():
        # With no labels beside it, only symmetry shows a matrix.
        is_open = path.name == "above.csv" or (path.name == "bare.txt" and seed % 2 == 0)
        assert outcome(path, **options) == ("refused" if is_open else expected), path.name
        assert not is_open or outcome(path, format="matrix", **options) == expected
    from_zero = outcome(pd.DataFrame(values), **options)
    assert [outcome(form, **options) for form in (values, scipy.sparse.csc_array(values))] == [from_zero] * 2


def test_pairs_in_other_shapes():
    pairs, scores, expected = [(0, 1), (1, 2), (0, 2)], [3, -1, -2], [[0, 1], [2]]
    records = np.array(list(zip(pairs, scores, strict=True)), [("pairs", int, 2), ("score", float)])
    masked = np.ma.masked_equal([[0, 3, 99], [3, 0, -1], [99, -1, 0]], 99)
    shapes = [
        zip(pairs, scores, strict=True),
        dict(zip(pairs, scores, strict=True)),
        records,
        pd.Series(scores, pd.MultiIndex.from_tuples(pairs)),
        masked,
        (np.array(pairs), np.ma.masked_equal([3, 99, -2], 99)),
        igraph.Graph(pairs, edge_attrs={"weight": scores}),
        pd.DataFrame({"u": [0, 1], "v": [1, 2], "weight": [1, -1], "x": [1, "a"], "y": [{1}, np.ones(2)]}),
        pd.DataFrame({"u": [0, 1], "v": [1, 2], "llr": [1, -1]}, index=pd.Index([5, 9], name="serial")),
    ]
    assert [corrclust.solve(shape).clusters for shape in shapes] == [expected] * len(shapes)
    assert corrclust.solve((np.array(pairs), np.array([0.4, 0.2, 0.7]))).clusters == [[0, 1, 2]]
    assert corrclust.solve(np.array([[1, -1, -1], [-1, -1, 2]]), two_tables=True).table["cluster_id"].tolist() == [
        *("left/0", "left/1", "left/0", "right/1", "left/1")
    ]
    assert corrclust.solve(records).evaluate([(0, 1)])["pairwise_f1"] == 1


@pytest.mark.parametrize("kind", [pa.uuid(), pa.binary(), pa.binary(3)])
def test_uuids_and_bytes_come_back_as_they_went_in(kind, tmp_path):
    ids = [uuid.UUID(int=v * 10**30) if kind == pa.uuid() else bytes([v, 0, 255]) for v in (1, 2, 3)]
    table = pa.table({"u": pa.array(ids[:2], kind), "v": pa.array(ids[1:], kind), "weight": [1, -1]})
    pyarrow.parquet.write_table(table, tmp_path / "pairs.parquet")
    result = corrclust.solve(tmp_path / "pairs.parquet")
    assert result.clusters == corrclust.solve(table).clusters == [ids[:2], ids[2:]]
    assert corrclust.solve(table, must_link=[ids[1:]]).clusters == [ids]
    for name in ("out.parquet", "out.csv"):
        result.write(tmp_path / name)
        assert result.problem.clustering(tmp_path / name).clusters == result.clusters
    assert pyarrow.parquet.read_schema(tmp_path / "out.parquet").types == [kind, kind]


def test_a_folder_gives_its_columns_unless_it_is_a_delta_table(tmp_path):
    links = pd.DataFrame({"id_l": [1, 1], "id_r": [1, 1], "w": [1, -1], "source_l": "a/b", "source_r": ["c", "d d"]})
    links.to_parquet(tmp_path, partition_cols=["source_l", "source_r"])
    assert corrclust.solve(tmp_path).clusters == [[("a/b", 1), ("c", 1)], [("d d", 1)]]
    (tmp_path / "_delta_log").mkdir()
    with pytest.raises(ValueError, match="Delta"):
        corrclust.solve(tmp_path)


def test_a_splink_frame_of_any_backend():
    class Frame:
        def as_duckdbpyrelation(self):
            raise NotImplementedError

        def as_pandas_dataframe(self):
            return pd.DataFrame({"unique_id_l": [1], "unique_id_r": [2], "match_key": [0]})

    assert corrclust.solve(Frame()).clusters == [[1, 2]]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"scale": "log-odds", "labels": [(0, 1, 0), (2, 3, 1)]},
        {"cannot_link": [(0, 1)], "all_distinct": [{2, 3, 4}]},
        {"lifted": [(0, 9, -3)]},
        {"previous": {0: "E", 1: "E"}, "freeze": True},
        {"objective": "cpm", "resolution": 0.3},
    ],
)
def test_a_result_pickles_with_its_problem(options, noisy, tmp_path):
    result = corrclust.solve(noisy(15), exact=True, certificate="lifted" not in options, **options)
    for copied in (pickle.loads(pickle.dumps(result)), copy.deepcopy(copy.deepcopy(result))):
        for show in (repr, lambda r: list(r.table), lambda r: r.history, lambda r: list(r.problem.pairs)):
            assert show(copied) == show(result)
        assert copied.problem.summary == result.problem.summary
        assert copied.verify(copied.certificate) == result.verify(result.certificate)
        assert copied.report() == result.report()
        assert copied.review().to_pandas().equals(result.review().to_pandas())
        assert copied.explain(0, 1) == result.explain(0, 1)
        assert "previous" not in options or list(copied.changes) == list(result.changes)
        again = copied.problem.solve(exact=True, certificate="lifted" not in options)
        assert (list(again.table), again.cost, again.quality) == (list(result.table), result.cost, result.quality)
        copied.write(tmp_path / "copied.csv")
        result.write(tmp_path / "result.csv")
        assert (tmp_path / "copied.csv").read_text() == (tmp_path / "result.csv").read_text()


def test_an_id_that_would_run_is_written_only_in_a_chosen_format(tmp_path):
    result = corrclust.solve([("=1+1", "b", -1)])
    with pytest.raises(ValueError, match='output_format="spreadsheet"'):
        result.write(tmp_path / "out.csv")
    result.write(tmp_path / "out.csv", output_format="spreadsheet")
    assert "'=1+1" in (tmp_path / "out.csv").read_text()
