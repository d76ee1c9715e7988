"""Directed and layered networks, through every door."""

import pickle

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.io
from scipy import sparse

import corrclust

MODULARITY = {"objective": "modularity"}


def weighted(graph, seed):
    rng = np.random.default_rng(seed)
    graph.add_edge(3, 3)
    nx.set_edge_attributes(graph, {edge: int(rng.integers(1, 5)) for edge in graph.edges}, "weight")
    return graph


def test_every_door_gives_the_directed_modularity_that_networkx_defines(tmp_path):
    graph = weighted(nx.gnm_random_graph(14, 40, seed=1, directed=True), 0)
    result = corrclust.solve(graph, **MODULARITY, certificate=True)
    assert result.modularity == pytest.approx(nx.community.modularity(graph, result.clusters))
    assert result.verify(result.certificate).status == "optimal" and result.problem.summary["directed"]

    matrix, table = nx.to_scipy_sparse_array(graph), nx.to_pandas_edgelist(graph)
    shuffled = matrix.tocoo()
    order = np.random.default_rng(0).permutation(shuffled.nnz)
    scipy.io.mmwrite(tmp_path / "m.mtx", sparse.coo_array((shuffled.data[order], np.array(shuffled.coords)[:, order])))
    scipy.io.mmwrite(tmp_path / "by-columns.mtx", matrix.tocsc())
    (tmp_path / "out.k").write_text(
        "% asym posweighted\n" + (table + np.array([1, 1, 0])).to_csv(sep=" ", index=False, header=False)
    )
    arcs = igraph.Graph.DataFrame(table)
    for door in (matrix, matrix.toarray(), arcs, *(tmp_path / name for name in ("m.mtx", "by-columns.mtx", "out.k"))):
        assert corrclust.solve(door, **MODULARITY).modularity == pytest.approx(result.modularity)
    assert corrclust.solve(table, **MODULARITY, directed=True).modularity == pytest.approx(result.modularity)
    ignoring = corrclust.solve(graph, **MODULARITY, directed=False)
    assert ignoring.modularity == corrclust.solve(table, **MODULARITY).modularity != result.modularity


def test_arcs_in_both_directions_are_the_undirected_network(tmp_path):
    club = nx.karate_club_graph()
    matrix, expected = nx.to_scipy_sparse_array(club), corrclust.solve(club, **MODULARITY)
    scipy.io.mmwrite(tmp_path / "m.mtx", matrix, symmetry="symmetric")
    for door in (club.to_directed(), matrix, matrix.toarray(), tmp_path / "m.mtx"):
        result = corrclust.solve(door, **MODULARITY, directed=True)
        assert (result.modularity, result.status) == (pytest.approx(expected.modularity), "optimal")


@pytest.mark.parametrize("directed", [False, True])
def test_layers_sum_their_modularity_by_their_share(directed, tmp_path):
    layers = [weighted(nx.gnm_random_graph(12, edges, seed=edges, directed=directed), edges) for edges in (10, 18, 25)]
    result = corrclust.solve(layers, **MODULARITY, certificate=True)
    totals = [layer.size("weight") for layer in layers]
    each = [nx.community.modularity(layer, result.clusters) for layer in layers]
    assert result.modularity == pytest.approx(np.average(each, weights=totals))
    assert result.verify(result.certificate).status == "optimal" and result.problem.summary["layers"] == 3
    assert pickle.loads(pickle.dumps(result.problem)).solve().modularity == pytest.approx(result.modularity)

    table = pd.concat(nx.to_pandas_edgelist(layer).assign(kind=name) for name, layer in zip("cab", layers, strict=True))
    table.sample(frac=1, random_state=0).to_csv(tmp_path / "edges.csv", index=False)
    multigraph = nx.from_pandas_edgelist(
        table, edge_attr=True, create_using=nx.MultiDiGraph if directed else nx.MultiGraph
    )
    for door in (table.reset_index(drop=True), tmp_path / "edges.csv", multigraph):
        other = corrclust.solve(door, **MODULARITY, directed=directed, layer_column="kind", vertices=range(12))
        assert other.modularity == pytest.approx(result.modularity)
    matrices = [nx.to_scipy_sparse_array(layer) for layer in layers]
    for door in (
        matrices,
        tuple(one.toarray() for one in matrices),
        [igraph.Graph.from_networkx(one) for one in layers],
    ):
        assert corrclust.solve(door, **MODULARITY).modularity == pytest.approx(result.modularity)


def test_explanations_weigh_the_pairs_of_a_directed_network_and_kernels_refuse_it():
    graph = weighted(nx.gnm_random_graph(10, 30, seed=2, directed=True), 1)
    result = corrclust.solve(graph, **MODULARITY)
    problem, labels = result.problem, result.labels
    for v, margin in enumerate(result.confidence["margin"]):
        alone = [labels.max() + 1] if (labels == labels[v]).sum() > 1 else []
        others = {*alone, *labels[list(nx.all_neighbors(graph, v))]} - {labels[v]}
        moved = [problem.clustering(np.where(np.arange(10) == v, label, labels)).cost for label in others]
        assert margin == min(moved) - result.cost
    for refused in (problem.stats, lambda: corrclust.kernelize(problem)):
        with pytest.raises(ValueError, match="directed or layered"):
            refused()


CPM = {"objective": "cpm", "resolution": 0}
TRIANGLE = np.array([[0, 0.1, 0.2], [0.1, 0, 0.3], [0.2, 0.3, 0]])


def test_each_layer_is_asked_for_its_weights():
    first, second = nx.Graph([(0, 1, {"weight": 2})]), nx.Graph([(1, 2, {"strength": 50})])
    with pytest.raises(ValueError, match='they have "strength"'):
        corrclust.read([first, second], **CPM)
    assert corrclust.solve([first, second], **CPM, unweighted=True).cpm == 2
    assert corrclust.solve([first, nx.path_graph(3), nx.Graph()], **CPM).cpm == 4


def test_layers_must_agree_on_what_a_vertex_is():
    twice, named = (igraph.Graph([(0, 1), (1, 2)], vertex_attrs={"name": list(names)}) for names in ("aab", "abc"))
    unnamed = igraph.Graph([(0, 1), (1, 2)])
    with pytest.raises(ValueError, match="two vertices have one name"):
        corrclust.read([named, twice], **CPM)
    for layers in ([unnamed, named], [named, unnamed], [nx.path_graph("abc"), unnamed]):
        with pytest.raises(ValueError, match="some layers name their vertices"):
            corrclust.read(layers, **CPM)
    assert corrclust.solve([unnamed, nx.path_graph(3)], **CPM).clusters == [[0, 1, 2]]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("form", [np.array, sparse.csr_array, lambda one: [one]], ids=["dense", "sparse", "list"])
def test_rounding_gives_a_matrix_no_direction(form, dtype):
    def is_directed(upper, lower):
        matrix = np.array([[0, upper, 0], [lower, 0, 1], [0, 1, 0]], dtype)
        return corrclust.read(form(matrix), **CPM).summary["directed"]

    assert not any(is_directed(value, np.nextafter(value, dtype(9))) for value in np.array([0.1, 4], dtype))
    assert is_directed(0.1, 0.1001) and is_directed(5_000_000, 5_000_001)


def test_a_list_of_matrices_is_read_as_one_matrix_is():
    lopsided = TRIANGLE + np.triu(TRIANGLE)
    with pytest.raises(ValueError, match="this network is directed"):
        corrclust.read([lopsided], **CPM, directed=False)
    for door in (sparse.csr_array(lopsided), [sparse.csr_array(lopsided)], [lopsided]):
        assert corrclust.solve(door, **CPM, unweighted=True).cpm == 3
    lopsided[1, 2] = np.nan
    with pytest.raises(ValueError, match=r"NaN at \[1, 2\]"):
        corrclust.read([sparse.csr_array(lopsided)], **CPM)


def test_lists_that_cannot_be_layers_are_told_why():
    with pytest.raises(TypeError, match="bipartite: the layers"):
        corrclust.read([TRIANGLE, TRIANGLE], **MODULARITY, bipartite=True)
    with pytest.raises(TypeError, match="give matrices as arrays"):
        corrclust.read([pd.DataFrame(TRIANGLE)] * 2, **MODULARITY)


def test_only_a_nearly_full_directed_matrix_may_be_distances():
    rng = np.random.default_rng(0)
    full = rng.uniform(1, 9, (30, 30)) * (1 - np.eye(30))
    assert corrclust.read(full * (rng.random((30, 30)) < 0.6), **MODULARITY).summary["directed"]
    with pytest.raises(ValueError, match="low may mean"):
        corrclust.read(full, **MODULARITY)


def test_a_light_loop_is_no_diagonal_of_distances(command, tmp_path):
    (tmp_path / "edges.csv").write_text("source,target,weight\n0,0,0.001\n0,1,4\n1,2,1900\n1,0,1\n")
    printed = command("solve", "edges.csv", "--objective", "modularity")
    assert "repeats combined" in printed and "loops dropped" not in printed
    with pytest.raises(ValueError, match="low may mean"):
        corrclust.read([(0, 0, 0), (1, 1, 0), (2, 2, 0), (0, 1, 4), (1, 2, 1900)], **MODULARITY)
