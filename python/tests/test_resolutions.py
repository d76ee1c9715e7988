"""One network at several resolutions, and the function for scanpy's users."""

import json
import pickle

import anndata
import networkx as nx
import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

import corrclust
import corrclust.scanpy

CLUB = nx.karate_club_graph()


def test_a_problem_at_another_resolution_is_the_one_that_is_read_for_it():
    options = {"objective": "modularity", "cannot_link": [(0, 1)]}
    problem, fresh = corrclust.read(CLUB, **options), corrclust.read(CLUB, **options, resolution=1.7)
    for source in (problem, pickle.loads(pickle.dumps(problem))):
        result = source.solve(resolution=1.7, certificate=True)
        assert result.problem.summary == fresh.summary and result.labels[0] != result.labels[1]
        assert fresh.clustering(result).verify(result.certificate).status == "optimal"
    assert corrclust.solve(problem, resolution=1.7).modularity == result.modularity
    with pytest.raises(ValueError, match="for networks"):
        corrclust.read([(0, 1)]).solve(resolution=2)


def test_each_row_of_a_sweep_is_a_single_run():
    truth = nx.get_node_attributes(CLUB, "club")
    rows = corrclust.sweep(CLUB, objective="modularity", resolutions=[2, 0.5, 1], truth=truth)
    runs = [corrclust.solve(CLUB, objective="modularity", resolution=row["resolution"]) for row in rows]
    assert [row["resolution"] for row in rows] == [0.5, 1, 2] and rows[0]["agreement"] is None
    for row, run in zip(rows, runs, strict=True):
        assert (row["modularity"], row["clusters"]) == (run.modularity, len(run.clusters))
        assert row["adjusted_rand"] == pytest.approx(adjusted_rand_score(list(truth.values()), run.labels))
    assert rows[2]["agreement"] == pytest.approx(adjusted_rand_score(runs[1].labels, runs[2].labels))
    with pytest.raises(ValueError, match="resolutions"):
        corrclust.sweep(CLUB, [1, 2], objective="modularity")


@pytest.mark.parametrize(("objective", "wanted"), [("modularity", 1), ("modularity", 2), ("modularity", 7), ("cpm", 3)])
def test_a_sweep_finds_the_resolution_for_a_number_of_communities(objective, wanted):
    problem = corrclust.read(CLUB, objective=objective)
    chosen = corrclust.sweep(problem, communities=wanted).chosen
    assert len(problem.solve(resolution=chosen["resolution"]).clusters) == chosen["clusters"] == wanted


def test_the_command_sweeps_resolutions_and_notes_loops(command, tmp_path):
    nx.write_edgelist(nx.Graph([*CLUB.edges, (0, 0)]), tmp_path / "club.edges", data=False)
    model = ["club.edges", "--objective", "modularity", "--summary", "summary.json"]
    assert "with 3 clusters" in command("sweep", *model, "--communities", "3")
    assert sum(row["chosen"] for row in json.loads((tmp_path / "summary.json").read_text())) == 1
    command("solve", *model, "-o", "out.csv")
    summary = json.loads((tmp_path / "summary.json").read_text())["input"]
    assert summary["loops"] == 1 and "loops" in summary["notes"][0]


def test_cells_get_a_categorical_column_with_the_largest_community_first(tmp_path):
    sizes = [4, 30, 9, *[3] * 9]
    cells = anndata.AnnData(np.zeros((sum(sizes), 1)))
    graph = nx.to_scipy_sparse_array(nx.disjoint_union_all(map(nx.complete_graph, sizes)), dtype=np.float32)
    cells.obsp["other_connectivities"], cells.uns["other"] = graph, {"connectivities_key": "other_connectivities"}
    with pytest.raises(ValueError, match="neighbors first, or choose one of 'other_connectivities'"):
        corrclust.scanpy.cluster(cells)
    result = corrclust.scanpy.cluster(cells, neighbors_key="other", resolution=0.5)
    column = cells.obs["corrclust"]
    assert list(column.cat.categories) == [str(rank) for rank in range(12)]
    assert list(column[:44]) == ["2"] * 4 + ["0"] * 30 + ["1"] * 9 + ["3"]
    assert cells.uns["corrclust"]["modularity"] == result.modularity

    cells = anndata.AnnData(np.zeros((34, 1)), obsp={"connectivities": nx.to_scipy_sparse_array(CLUB)})
    corrclust.scanpy.cluster(cells, communities=2, key_added="halves")
    assert cells.obs["halves"].nunique() == 2 and cells.uns["halves"]["params"]["resolution"] < 1


def test_every_community_of_a_quick_run_is_connected():
    graph = nx.gnm_random_graph(3000, 4500, seed=0)
    steps = [("propagation_size", 2), ("step_block", 50), ("synchronous_vertices", 0), ("synchronous_steps", 2)]
    result = corrclust.solve(graph, objective="modularity", fast=True, bound=False, tuning=[*steps, ("fast_size", 0)])
    assert all(nx.is_connected(graph.subgraph(community)) for community in result.clusters)
