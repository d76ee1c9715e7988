"""What is not certain is asked, whatever the door, and every answer that a question offers works."""

import ast
import re
from decimal import Decimal

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet
import pytest
from scipy import sparse
from scipy.spatial import KDTree
from sklearn.neighbors import NearestNeighbors

import corrclust

CHAIN = [("k1", "k2", 6), ("k2", "k3", 2), ("k1", "k3", -1.5), ("k3", "k4", -6), ("k4", "k5", 6)]
TRUTH = {"k1": 0, "k2": 0, "k3": 0, "k4": 1, "k5": 1}


def offers(error):
    """The keywords of each piece of advice in a message, as a user would copy them."""
    stand_ins = {"threshold": "threshold=0.4", "threshold=T": "threshold=0.4"}
    for advice in re.findall(r", give (.*)", str(error)):
        parts = [stand_ins.get(part, part).split("=", 1) for part in re.split(r" and (?=[a-z_]+(?:=|$))", advice)]
        yield {name: ast.literal_eval(value) for name, value in parts}


def outcomes(attempt, options, depth=0):
    """What each way through the questions leads to. None may end in a refusal, or go round in a circle."""
    try:
        return [attempt(**options)]
    except ValueError as error:
        if "threshold" in options and "has no weights" in str(error):
            return []  # The threshold rules this reading out.
        ways = list(offers(error))
        assert ways, f"{options} ends in: {error}"
        assert depth < 9, f"{options} leads on and on: {error}"
    found = []
    for way in ways:
        allowed = {"allow": [*options.get("allow", []), way["allow"]]} if "allow" in way else {}
        # Of options that exclude each other, the new one takes the place of the old.
        rivals = {"unweighted": ("threshold", "scale", "weight_column"), "threshold_probability": ("threshold",)}
        kept = {name: value for name, value in options.items() if not any(name in rivals.get(new, ()) for new in way)}
        found += outcomes(attempt, kept | way | allowed, depth + 1)
    return found


def clusters(pairs):
    def attempt(**options):
        found = corrclust.solve(pairs, fast=True, threads=1, **options).clusters
        return "|".join(" ".join("/".join(map(str, r)) if isinstance(r, tuple) else str(r) for r in c) for c in found)

    return attempt


def asked(attempt, **options):
    with pytest.raises(ValueError, match=", give "):
        attempt(**options)
    return outcomes(attempt, options)


COLUMNS = [
    lambda rng, n: [f"g{v}" for v in rng.integers(9, size=n)],
    lambda rng, n: rng.choice(["ann", "bo", "cy", "dee", "eve"], n),
    lambda rng, n: rng.integers(9, size=n),
    lambda rng, n: rng.integers(-1, 6, size=n),
    lambda rng, n: np.arange(n),
    lambda rng, n: rng.uniform(0.01, 0.99, n).round(2),
    lambda rng, n: rng.uniform(60, 99, n).round(1),
    lambda rng, n: rng.normal(0, 3, n).round(2),
    lambda rng, n: 10.0 ** -rng.integers(1, 90, n),
    lambda rng, n: rng.choice(["yes", "no"], n),
    lambda rng, n: 1_700_000_000 + rng.integers(9999, size=n),
]
NAMES = ["one", "two", "left_name", "right_name", "x", "y", "llr", "snp_dist", "count", "year", "tbl_a", "tbl_b"]


@pytest.mark.parametrize("seed", range(60))
def test_all_advice_on_a_table_of_pairs_works(seed, tmp_path):
    rng = np.random.default_rng(seed)
    rows, width = rng.choice([3, 4, 9, 40]), rng.integers(2, 6)
    kinds = rng.integers(len(COLUMNS), size=width)
    kinds[:2] = rng.integers(4)
    names = rng.choice(NAMES, width, replace=False)
    frame = pd.DataFrame({name: COLUMNS[kind](rng, rows) for name, kind in zip(names, kinds, strict=True)})
    frame = frame[rng.permutation(names)] if seed % 3 == 0 else frame
    frame.to_csv(tmp_path / "t.csv", sep=",\t; "[seed % 4], index=False, header=seed % 5 > 1)
    options = {"threshold": rng.choice([0.9, 95, 1e-5])} if width > 2 and seed % 2 else {}
    for pairs in (frame, tmp_path / "t.csv"):
        assert outcomes(clusters(pairs), options) or options


@pytest.mark.parametrize("labels", ["abcd", "wxyz", "bacd", "aXcd", [10, 11, 12, 13], "xyz"])
@pytest.mark.parametrize("corner", ["", "name"])
def test_all_advice_on_a_matrix_works(labels, corner, tmp_path):
    values = np.kron(np.eye(2), np.full((2, 2), 0.8)) + 0.1
    frame = pd.DataFrame(values[:, : len(labels)], pd.Index([*"abcd"], name=corner or None), [*labels])
    frame.to_csv(tmp_path / "m.csv")
    for pairs in (frame, tmp_path / "m.csv"):
        found = outcomes(clusters(pairs), {"threshold": 0.5})
        assert "a b|c d" in found or (
            labels == "xyz" and "left/a left/b right/x right/y|left/c left/d right/z" in found
        )


@pytest.mark.parametrize(
    "text",
    [
        "Id,Label,modularity_class,community\nk1,A,0,1\nk2,B,0,2\nk3,C,0,1\nk4,D,1,1\nk5,E,1,2\n",
        "Id,Label,leiden\nk1,A,0\nk2,B,0\nk3,C,0\nk4,D,1\nk5,E,1\n",
        "cell,depth,louvain\nk1,3,0\nk2,4,0\nk3,5,0\nk4,6,1\nk5,7,1\n",
        "k1,0,0.9\nk2,0,0.8\nk3,0,0.9\nk4,1,0.7\nk5,1,0.9\n",
        "0\tk1\n0\tk2\n0\tk3\n1\tk4\n1\tk5\n",
        "Gruppe;Kunde\nrot;k1\nrot;k2\nrot;k3\nblau;k4\nblau;k5\n",
        "OG0: k1 k2 k3\nOG1: k4 k5\n",
        "k1 k2 k3\nk4 k5\nk9\n",
        "id,cluster\nk1,0\nk2,0\nk3,0\nk4,-1\nk5,-1\n",
        "id_l,id_r,llr\nk1,k2,2.5\nk2,k3,1.5\nk4,k5,3.5\n",
        "id_l,id_r,seen,ok\nk1,k2,1,1\nk2,k3,1,1\nk3,k4,1,0\nk4,k5,0,1\n",
    ],
)
def test_all_advice_on_a_table_of_clusters_works_and_some_is_right(text, tmp_path):
    (tmp_path / "t.txt").write_text(text)
    found = asked(clusters([(u, v, -1) for u, v, _ in CHAIN]), all_same=tmp_path / "t.txt")
    assert any(clustering.startswith("k1 k2 k3|k4 k5") for clustering in found)


def doors(rows, folder):
    """Numbered pairs with their scores, in each form that can hold them."""
    frame = pd.DataFrame(rows, columns=["id_l", "id_r", "score"])
    frame.to_csv(folder / "t.csv", index=False)
    frame.to_parquet(folder / "t.parquet")
    graph, uv = nx.MultiDiGraph(), frame[["id_l", "id_r"]].to_numpy()
    graph.add_weighted_edges_from(rows)
    yield from (folder / "t.csv", folder / "t.parquet", frame, pl.from_pandas(frame), rows, [*map(list, rows)], graph)
    if uv.min() >= 0:
        matrix = np.full((uv.max() + 1,) * 2, np.nan)
        matrix[tuple(uv.T)] = frame["score"]
        yield from ((uv, frame["score"].to_numpy()), matrix, sparse.coo_array((frame["score"], uv.T), matrix.shape))


def scored(own, near, far):
    return [*((v, v, own) for v in range(4) if own is not None), (0, 1, near), (2, 3, near), (1, 2, far), (0, 3, far)]


CONTRADICTIONS = [
    (scored(1, 0.9, 0.1), {"scale": "distance", "threshold": 0.5}),
    (scored(0, 0.1, 0.9), {"threshold": 0.5}),
    (scored(0.001, 0.1, 0.9), {"scale": "linear", "threshold": 0.5}),
    (scored(None, 0.98, 0.4), {"threshold": 95}),
    (scored(None, 98, 40), {"threshold": 0.95}),
    (scored(None, 0.01, 0.2), {"scale": "distance", "threshold": 5}),
    (scored(None, 1e-40, 0.5), {"threshold": 1e-5}),
    (scored(None, 9, 0.9), {"scale": "log-odds", "threshold": 0.95}),
    ([*scored(None, 2, -1), (3, -1, 5), (0, -1, 5)], {}),
]
CERTAINTIES = [
    (scored(None, 0.4, 0.1), {"threshold": 0.9}, "0|1|2|3"),
    (scored(None, 30, 12), {"threshold": 50}, "0|1|2|3"),
    (scored(0, 7, 30), {"scale": "distance", "threshold": 0.5}, "0|1|2|3"),
    (scored(0.99999, 1, 0.1), {"threshold": 0.5}, "0 1|2 3"),
    (scored(None, float(np.float32(0.9)), 0.1), {"threshold": 0.9}, "0 1|2 3"),
]


@pytest.mark.parametrize(("rows", "options"), CONTRADICTIONS)
def test_numbers_that_contradict_the_reading_are_caught_at_every_door(rows, options, tmp_path):
    for pairs in doors(rows, tmp_path):
        assert "0 1|2 3" in asked(clusters(pairs), **options)


@pytest.mark.parametrize(("rows", "options", "expected"), CERTAINTIES)
def test_numbers_that_bear_it_out_pass_at_every_door(rows, options, expected, tmp_path):
    assert {clusters(pairs)(**options) for pairs in doors(rows, tmp_path)} == {expected}


def test_networks_are_checked_too(tmp_path):
    for rows in (scored(0, 0.1, 0.9), scored(None, 1e-40, 1e-20), [*scored(None, 2, 1), (3, -1, 1)]):
        for pairs in list(doors(rows, tmp_path))[:6]:
            asked(clusters(pairs), objective="modularity")
    asked(clusters(np.array([[0, 1, 9], [1, 0, 8], [9, 8, 0]])), objective="modularity")
    assert clusters(np.kron(np.eye(2), [[0, 3], [3, 0]]))(objective="modularity") == "0 1|2 3"


@pytest.mark.parametrize("kind", [list, tuple, np.array])
def test_a_score_that_comes_first_is_no_id(kind):
    with pytest.raises(ValueError, match="fraction"):
        corrclust.solve([tuple(kind(row)) for row in [(0.95, 0, 1), (0.2, 1, 2)]], threshold=0.8)


@pytest.mark.parametrize("option", ["all_same", "all_distinct", "groups", "previous", "start"])
def test_every_kind_of_null_means_none(option, tmp_path):
    pairs = [
        ("a", "b", -3 if option == "all_same" else 3),
        ("c", "d", -3 if option == "all_same" else 3),
        ("b", "c", -1),
    ]
    series = pd.Series([7, 7, None, None], [*"abcd"])
    frame = series.rename("group").rename_axis("id").reset_index()
    forms = [
        series,
        series.astype("Int64"),
        series.astype("category"),
        series.to_dict(),
        series.to_frame("group"),
        frame,
    ]
    forms += [{"a": (1, 2), "b": (1, 2), "c": None, "d": np.nan}, pa.table({"id": [*"abcd"], "group": series.tolist()})]
    forms[-1] = forms[-1].set_column(1, "group", pa.array(series.to_numpy()))
    for number, word in enumerate(["", "NaN", "NA", "null"]):
        frame.to_csv(path := tmp_path / f"{number}.csv", index=False, na_rep=word)
        forms.append(path)
    options = {"freeze": True} if option == "previous" else {"unlisted": -0.1}
    expected = corrclust.solve(pairs, **{option: {"a": 7, "b": 7}}, **options)
    for form in forms:
        found = corrclust.solve(pairs, **{option: form}, **options)
        assert (found.clusters, found.cost, found.problem.summary) == (
            expected.clusters,
            expected.cost,
            expected.problem.summary,
        )


def test_no_neighbour_is_no_record(tmp_path):
    (tmp_path / "t.csv").write_text("u,v,weight\n0,1,2\n1,2,-1\n2,NaN,5\n3,NaN,5\n")
    for pairs in (tmp_path / "t.csv", (np.array([[0, 1], [1, 2], [2, -1], [3, -1]]), [2, -1, 5, 5])):
        assert "0 1|2|3" in asked(clusters(pairs))


@pytest.mark.parametrize("index", [None, ["AAC", "AAG", "AAT"]])
def test_a_series_that_names_no_record_has_a_label_for_each(index):
    labels = pd.Series(["x", "y", "y"], index, dtype="category")
    for pairs in [np.array([[0, 1, -1], [1, 0, -1], [-1, -1, 0]]), [("a", "b", 1), ("b", "c", -1)]][
        : 1 if index else 2
    ]:
        assert corrclust.read(pairs).clustering(labels).labels.tolist() == [0, 1, 1]
        assert corrclust.solve(pairs, start=labels).cost == 0


def test_noise_is_alone_once_it_is_said_to_be_none():
    noise = TRUTH | {"k4": -1, "k5": -1}
    assert sorted(asked(lambda **options: len(corrclust.read(CHAIN, **options).clustering(noise).clusters))) == [2, 3]
    assert corrclust.solve(CHAIN, all_distinct={"k1": -1, "k2": -1, "k3": -2}).clusters[0] != ["k1", "k2", "k3"]
    asked(clusters(CHAIN), all_distinct={"k1": "NA", "k2": "NA", "k3": "DE"})


@pytest.mark.parametrize("option", ["all_same", "groups", "previous", "start"])
def test_a_side_table_of_mostly_other_ids_is_refused(option):
    asked(clusters(CHAIN), **{option: {"K1": 0, "K2": 0, "K3": 0, "k4": 1, "k5": 1}})
    assert corrclust.solve(CHAIN, **{option: TRUTH | {f"x{v}": v + 2 for v in range(20)}}).cost == 1.5


def test_a_small_batch_may_share_no_record_with_the_earlier_clusters():
    assert len(corrclust.solve([("n1", "n2", -1)], previous=TRUTH, freeze=True).clusters) == 4
    asked(clusters([("K1", "n2", -1)]), previous=TRUTH, freeze=True)


def test_an_index_comes_first_wherever_pandas_stores_it(tmp_path):
    frame = pd.DataFrame({"buyer": [10, 20], "seller": [20, 30], "votes": [80, 15]})
    for indexed in (frame.set_index(["buyer", "seller"]), frame.set_index("buyer"), frame.set_axis([4, 9])):
        indexed.to_parquet(tmp_path / "t.parquet")
        for pairs in (indexed, tmp_path / "t.parquet"):
            assert "10 20|30" in outcomes(clusters(pairs), {"threshold": 50})


def test_columns_of_polars_own_types(tmp_path):
    frame = pl.DataFrame({"id_l": [1, 2], "id_r": [2, 3], "weight": [1, -1]})
    for more in (pl.lit(None), pl.lit(2**100, pl.Int128), pl.lit([None]), pl.struct(a=pl.lit(1, pl.Int128))):
        frame.with_columns(more=more).write_parquet(tmp_path / "t.parquet")
        for pairs in (frame.with_columns(more=more), tmp_path / "t.parquet"):
            assert clusters(pairs)() == "1 2|3"
    assert corrclust.solve(frame.cast(pl.Int128)).clusters == [[1, 2], [3]]


def test_an_id_is_spelled_alike_in_every_column_and_part(tmp_path):
    for part, ids in enumerate([([7], [8]), (["007"], ["8"])]):
        table = pa.table({"u": ids[0], "v": ids[1], "weight": [-1]})
        pyarrow.parquet.write_table(table, tmp_path / f"{part}.parquet")
    assert corrclust.solve(tmp_path).clusters == [["007"], ["7"], ["8"]]
    columns = {"u": [Decimal("1.00"), Decimal("2.00")], "v": [Decimal("2.00"), Decimal(10**25)], "weight": [1, 1]}
    for pairs in (columns, pa.table(columns)):
        assert len(corrclust.solve(pairs, unlisted=0).ids) == 3


def test_the_arrays_of_a_neighbour_search():
    points = np.array([[0.0], [1], [9], [10], [50]])
    search, expected = NearestNeighbors(n_neighbors=3, radius=2).fit(points), [[0, 1], [2, 3], [4]]
    within = KDTree(points).query(points, 3, distance_upper_bound=2)
    padded = np.nan_to_num(within[0], posinf=3.4e38).astype(np.float32), np.where(within[1] == 5, -1, within[1])
    for found in (search.kneighbors(points), search.kneighbors(), search.radius_neighbors(), within, padded):
        assert corrclust.read_neighbors(*found, scale="distance", threshold=2).solve().clusters == expected
    assert corrclust.read_neighbors(*padded, objective="modularity", unweighted=True).solve().clusters == expected
    distances, indices = search.kneighbors(points)
    assert corrclust.read_neighbors(100 - distances, indices, scale="linear", threshold=98).solve().clusters == expected
    with pytest.raises(ValueError, match="more like another"):
        corrclust.read_neighbors(100 - distances, indices, scale="distance", threshold=98)
    with pytest.raises(TypeError, match="scale"):
        corrclust.read_neighbors(distances, indices, threshold=2)
    queries = corrclust.read_neighbors(*search.kneighbors([[49]]), scale="distance", threshold=2, two_tables=True)
    assert queries.solve().clusters[0] == [("left", 0), ("right", 4)]


def test_an_unweighted_matrix_is_its_pattern_in_any_form():
    matrix = np.array([[0, 5, 0, 0], [5, 0, 9, 0], [0, 9, 0, 1], [0, 0, 1, 0]])
    for form in (matrix, matrix > 0, pd.DataFrame(matrix)):
        result = corrclust.solve(form, unweighted=True)
        assert (result.clusters, result.cost) == ([[0, 1], [2, 3]], 1)
