"""Networks, groups and masses, held against NetworkX's and igraph's own modularity."""

import random

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest

import corrclust


def multigraph(seed, weight):
    """A network with loops, repeated edges and a vertex in no edge."""
    rng = random.Random(seed)
    graph = nx.MultiGraph()
    graph.add_nodes_from(range(13))
    edges = [(rng.randrange(12), rng.randrange(12)) for _ in range(30)] + [(0, 0), (1, 2), (2, 1)]
    graph.add_weighted_edges_from((u, v, weight(rng)) for u, v in edges)
    return graph


def forms(graph, folder):
    """The same network as each kind of input, with the keywords that it needs."""
    edges = list(graph.edges(data="weight"))
    table = folder / "edges.csv"
    table.write_text("source,target,weight\n" + "".join(f"{u},{v},{w!r}\n" for u, v, w in edges))
    yield table, {"vertices": list(graph)}
    yield (np.array([edge[:2] for edge in edges]), np.array([edge[2] for edge in edges])), {"vertices": len(graph)}
    yield graph, {}
    yield igraph.Graph(len(graph), [edge[:2] for edge in edges], edge_attrs={"weight": [w for *_, w in edges]}), {}
    yield nx.to_scipy_sparse_array(graph), {}
    yield nx.to_numpy_array(graph), {}


@pytest.mark.parametrize("resolution", [1, 0.7, 1 / 3])
@pytest.mark.parametrize("weight", [lambda _: 1, lambda rng: rng.randint(1, 30) / 10, lambda rng: rng.random()])
def test_every_form_has_the_modularity_of_networkx_and_igraph(weight, resolution, tmp_path):
    graph = multigraph(0, weight)
    peer = igraph.Graph(len(graph), list(graph.edges()))
    weights = [w for *_, w in graph.edges(data="weight")]
    best = peer.modularity(peer.community_leiden("modularity", weights, resolution).membership, weights, resolution)
    for network, options in forms(graph, tmp_path):
        result = corrclust.solve(network, objective="modularity", resolution=resolution, exact=True, **options)
        assert result.modularity == pytest.approx(peer.modularity(result.labels.tolist(), weights, resolution))
        clusters = [[int(v) for v in cluster] for cluster in result.clusters]
        assert result.modularity == pytest.approx(nx.community.modularity(graph, clusters, resolution=resolution))
        assert result.status == "optimal" and result.modularity_bound >= result.modularity >= best - 1e-6


def test_the_potts_model_counts_each_edge_once(tmp_path):
    graph = multigraph(1, lambda rng: rng.randint(1, 3))
    for network, options in forms(graph, tmp_path):
        result = corrclust.solve(network, objective="cpm", resolution=0.4, **options)
        inside = sum(w for u, v, w in graph.edges(data="weight") if result.labels[u] == result.labels[v])
        pairs = sum(len(cluster) * (len(cluster) - 1) / 2 for cluster in result.clusters)
        assert result.cpm == result.cpm_bound == pytest.approx(inside - 0.4 * pairs)
        assert result.modularity is None


def test_the_gap_is_one_of_modularity():
    result = corrclust.solve(nx.gnm_random_graph(60, 200, seed=1), objective="modularity", fast=True)
    assert result.gap == pytest.approx(1 - result.modularity / result.modularity_bound) and result.gap > 0


def test_a_certificate_is_for_one_resolution():
    club = nx.karate_club_graph()
    result = corrclust.solve(club, objective="modularity", certificate=True, cannot_link=[(0, 1)])
    assert result.verify(result.certificate).status == "optimal"
    other = corrclust.read(club, objective="modularity", resolution=2, cannot_link=[(0, 1)])
    with pytest.raises(ValueError, match="certificate"):
        other.clustering(result).verify(result.certificate)


def test_groups_are_the_same_as_their_pairs_written_out():
    graph, groups = nx.gnm_random_graph(14, 30, seed=2), {v: v % 3 for v in range(12)}
    fuzzy = [(u, v, 0) for u in groups for v in groups if u < v and groups[u] == groups[v] and v not in graph[u]]
    written = corrclust.read([(u, v, 1) for u, v in graph.edges] + fuzzy, unlisted=-1, vertices=list(graph))
    grouped = corrclust.read(graph, groups=groups)
    best = written.solve(exact=True).cost
    assert grouped.solve(exact=True).cost == best
    assert grouped.stats() | {"listed_pairs": 0} == written.stats() | {"listed_pairs": 0}
    for options in [{}, {"kernel": "closure", "budget": best}]:
        kernel = corrclust.kernelize(grouped, **options)
        assert kernel.lift(kernel.problem.solve(exact=True)).cost == best


def test_a_biadjacency_matrix_is_a_bipartite_network():
    women = nx.davis_southern_women_graph()
    matrix = nx.bipartite.biadjacency_matrix(women, women.graph["top"])
    by_groups = corrclust.solve(women, objective="modularity", groups=nx.get_node_attributes(women, "bipartite"))
    assert corrclust.solve(matrix, objective="modularity", bipartite=True).modularity == by_groups.modularity


@pytest.mark.parametrize(
    ("network", "options", "cause"),
    [
        (nx.Graph([(0, 1), (1, 2)]), {"objective": "modularity", "directed": True}, "undirected"),
        (np.array([[0, 1, 0], [0, 0, 1], [1, 0, 0]]), {"objective": "modularity", "directed": False}, "transpose"),
        ([(0, 1)], {"directed": True}, "objective"),
        (np.eye(3), {"objective": "modularity", "layer_column": "kind"}, "no columns"),
        ([nx.Graph([(0, 1)]), nx.DiGraph([(0, 1)])], {"objective": "modularity"}, "some layers are directed"),
        ([np.eye(2), np.eye(3)], {"objective": "modularity"}, "of one size"),
        (pd.DataFrame({"u": [0], "v": [1], "kind": [None]}), {"objective": "cpm", "layer_column": "kind"}, "missing"),
        ([(0, 1, -1)], {"objective": "modularity"}, "negative"),
        ([(0, 1)], {"objective": "modularity", "unlisted": -1}, "unlisted"),
        ([(0, 1)], {"objective": "cpm", "lifted": [(0, 1, 1)]}, "lifted"),
        ([(0, 1)], {"objective": "cpm", "budget": 1}, "budget"),
        ([(0, 1)], {"resolution": 2}, "objective"),
        ([(0, 1)], {"masses": {0: 1}}, "none for"),
        ([(0, 1)], {"masses": {0: 1, 1: -2}}, "from zero up"),
        ([(0, 1, -1)], {"masses": {0: 1, 1: 2}}, "unlisted"),
    ],
)
def test_what_has_no_meaning_is_refused(network, options, cause):
    with pytest.raises(ValueError, match=cause):
        corrclust.solve(network, **options)


def test_labels_of_a_named_igraph_graph_are_in_the_order_of_its_vertices():
    graph = igraph.Graph.Famous("Zachary")
    graph.vs["name"] = names = [f"v{33 - place}" for place in range(34)]
    result = corrclust.solve(graph, objective="modularity")
    assert result.ids.tolist() == names
    assert graph.modularity(result.labels) == pytest.approx(result.modularity)
    assert all(names[place] in result.clusters[label] for place, label in enumerate(result.labels))
    theirs = graph.community_fastgreedy().as_clustering()
    for clusters in (theirs, theirs.membership):
        assert result.problem.clustering(clusters).modularity == pytest.approx(theirs.modularity)
    masses = list(range(34))
    by_place, by_name = (
        corrclust.read(graph, objective="cpm", masses=given)
        for given in (masses, dict(zip(names, masses, strict=True)))
    )
    assert list(by_place.pairs) == list(by_name.pairs)


def test_labels_of_a_square_frame_are_in_the_order_of_its_rows():
    names = ["c", "a", "b"]
    result = corrclust.solve(pd.DataFrame([[2, -1, 1], [-1, 2, -1], [1, -1, 2]], names, names))
    assert (result.ids.tolist(), result.labels.tolist()) == (names, [1, 0, 1])
    assert result.to_dict() == {"a": 0, "b": 1, "c": 1}


def test_what_goes_with_a_graph_is_used_or_refused():
    graph = nx.Graph([(0, 1, {"value": 5}), (1, 2, {"value": 1})])
    with pytest.raises(ValueError, match='they have "value"'):
        corrclust.read(graph, objective="modularity")
    assert corrclust.solve(graph, objective="cpm", resolution=2, weight_column="value").clusters == [[0, 1], [2]]
    for vertices in ("ids.csv", pd.DataFrame({"id": [7]})):
        with pytest.raises(TypeError, match="with a graph"):
            corrclust.read(graph, vertices=vertices)


@pytest.mark.parametrize("given", [["a", "b"], [("a", "b")]])
def test_a_plain_list_does_not_say_whose_values_it_holds(given):
    with pytest.raises(TypeError, match="all_distinct: give a mapping"):
        corrclust.read([("a", "b")], all_distinct=given)
    assert corrclust.solve([("a", "b")], all_distinct=[{"a", "b"}]).clusters == [["a"], ["b"]]


def test_status_and_gap_agree_where_weights_span_many_orders():
    for seed in range(30):
        rng = np.random.default_rng(seed)
        edges = [(int(u), int(v), 10 ** rng.uniform(-3, 9)) for u, v in rng.integers(0, 8, (14, 2))]
        result = corrclust.solve(edges, objective="modularity", exact=True, certificate=True)
        assert result.status == "optimal" or result.gap > 1e-6
        assert result.verify(result.certificate).status == result.status


def test_cluster_editing_does_not_get_the_brief_effort_of_a_large_network():
    rng = np.random.default_rng(0)
    u, v = np.triu_indices(2000, 1)
    is_edge = rng.random(len(u)) < np.where(u // 100 == v // 100, 0.9, 0.02)
    edges = np.column_stack([u[is_edge], v[is_edge]])
    briefly = [("network_bound_ticks", 1)]
    usual, tuned = (
        corrclust.solve(list(map(tuple, edges.tolist())), fast=True, tuning=tuning) for tuning in ([], briefly)
    )
    assert usual.lower_bound == tuned.lower_bound > 0


def test_a_graph_takes_its_sides_as_groups():
    with pytest.raises(ValueError, match="give the sides as groups"):
        corrclust.solve(nx.complete_bipartite_graph(3, 4), bipartite=True)
