"""Other heuristics, on a graph whose unlisted pairs weigh nothing. Building their graph objects is not timed."""

import multiprocessing
import os
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from bioimage_cpp.graph import UndirectedGraph, multicut
from chszlablib import Decomposition, Graph
from numpy.typing import NDArray
from scipy.sparse import coo_array

SCC_TOTAL_WEIGHT = 2**29
"""SCC takes 32-bit whole weights, so others are scaled to this sum and rounded."""


class Result(NamedTuple):
    seconds: float
    cost: float


@dataclass
class SignedGraph:
    vertices: int
    ends: NDArray[np.int64]
    weights: NDArray[np.float64]

    @classmethod
    def from_rows(cls, left: NDArray[Any], right: NDArray[Any], weights: NDArray[np.float64]) -> Self:
        """Numbers the ids, sums repeated pairs, and drops loops and pairs that weigh nothing."""
        ids, numbers = np.unique(np.concatenate([left, right]), return_inverse=True)
        u, v = np.sort(numbers.reshape(2, -1), axis=0)
        matrix = coo_array((weights, (u, v)), shape=(len(ids), len(ids)))
        matrix.sum_duplicates()
        kept = (matrix.row != matrix.col) & (matrix.data != 0)
        return cls(len(ids), np.column_stack([matrix.row, matrix.col]).astype(np.int64)[kept], matrix.data[kept])

    def cost(self, labels: NDArray[Any]) -> float:
        together = labels[self.ends[:, 0]] == labels[self.ends[:, 1]]
        return float(np.abs(self.weights)[together == (self.weights < 0)].sum())


def greedy(graph: SignedGraph, *, kernighan_lin: bool) -> Result:
    """bioimage-cpp's greedy additive contraction, and then perhaps its Kernighan-Lin."""
    solvers: list[Any] = [multicut.GreedyAdditiveMulticut(), multicut.KernighanLinMulticut()]
    edges = UndirectedGraph.from_edges(graph.vertices, graph.ends.astype(np.uint64))
    objective = multicut.MulticutObjective(edges, graph.weights)
    began = time.perf_counter()
    labels = multicut.ChainedMulticutSolvers(solvers[: 1 + kernighan_lin]).optimize(objective)
    return Result(time.perf_counter() - began, graph.cost(labels))


def scc(graph: SignedGraph, seconds: float) -> Result:
    """SCC's memetic search, in a process of its own because it writes to standard output."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_scc, graph, seconds).result()


def _scc(graph: SignedGraph, seconds: float) -> Result:
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    weights = graph.weights
    if np.any(weights % 1):
        weights = np.round(weights * SCC_TOTAL_WEIGHT / np.abs(weights).sum())
    upper = coo_array((weights, tuple(graph.ends.T)), shape=(graph.vertices, graph.vertices))
    rows = (upper + upper.T).tocsr()
    signed = Graph.from_csr(rows.indptr, rows.indices, edge_weights=rows.data)
    began = time.perf_counter()
    labels = Decomposition.evolutionary_correlation_clustering(signed, time_limit=seconds).assignment
    return Result(time.perf_counter() - began, graph.cost(labels))
