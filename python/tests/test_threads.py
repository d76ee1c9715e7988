"""Many threads at once, with or without the GIL."""

import os
import pickle
import subprocess
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

import corrclust

THREADS = 6


def at_once(work):
    """What `work(thread)` returns on each of the threads, which begin together."""
    barrier = Barrier(THREADS)

    def begin(thread):
        barrier.wait(60)
        return work(thread)

    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(begin, range(THREADS)))


@pytest.mark.skipif(not sysconfig.get_config_var("Py_GIL_DISABLED"), reason="needs a free-threaded Python")
def test_the_import_leaves_the_gil_off():
    script = "import sys, corrclust; print(sys._is_gil_enabled())"
    environment = {name: value for name, value in os.environ.items() if name != "PYTHON_GIL"}
    assert subprocess.check_output([sys.executable, "-c", script], env=environment, text=True) == "False\n"


def test_threads_solve_the_same_arrays_and_lists_as_one_thread_does(noisy):
    uv, weights = noisy(60)
    rows = [(f"r{u}", f"r{v}", weight) for (u, v), weight in zip(uv.tolist(), weights.tolist(), strict=True)]

    def solve(thread):
        results = [corrclust.solve(pairs, threshold=thread / 2, fast=True) for pairs in [(uv, weights), rows] * 3]
        return [(result.clusters, result.cost, result.lower_bound) for result in results]

    assert at_once(solve) == [solve(thread) for thread in range(THREADS)]


def test_threads_share_a_problem_and_a_result(noisy):
    def ask(result, thread):
        again = result.problem.solve(start=result, seed=thread, certificate=True)
        copy = pickle.loads(pickle.dumps(result))
        return result.clusters, result.labels.tolist(), str(result.explain(thread)), again.verify(), copy.to_dict()

    # The second is untouched, so that the threads race for what it computes on demand.
    alone, shared = (corrclust.solve(noisy(60), exact=True) for _ in range(2))
    assert at_once(lambda thread: ask(shared, thread)) == [ask(alone, thread) for thread in range(THREADS)]
