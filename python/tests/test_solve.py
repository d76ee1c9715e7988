"""The solver's options, and sharing the process with Python."""

import multiprocessing
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import numpy as np
import pytest

import corrclust

# Far too hard to prove, so an exact run ends only if it is stopped.
HARD = np.random.default_rng(0).normal(size=(300, 300))


def test_a_warm_start_takes_any_form_and_is_never_worsened():
    good = corrclust.solve(HARD, bound=False)
    for start in (good, good.labels, good.to_dict(), good.table, good.clusters, good.table.to_pandas()):
        assert corrclust.solve(HARD, start=start, time_limit=0, bound=False).cost <= good.cost


def test_a_budget_is_answered(noisy):
    problem = corrclust.read(noisy(30))
    best = problem.solve(exact=True)
    assert (best.status, best.gap, best.answer) == ("optimal", 0, None)
    above, below = (problem.solve(budget=best.cost + change) for change in (0.01, -0.01))
    assert (above.answer, above.reason, below.answer) == ("yes", None, "no")
    assert below.reason


def test_a_certificate_passes_between_python_and_the_command(noisy, command, tmp_path):
    uv, weights = noisy(30)
    np.savetxt(tmp_path / "pairs.txt", np.column_stack([uv, np.round(weights)]), fmt="%d")
    result = corrclust.solve(tmp_path / "pairs.txt", exact=True, certificate=True)
    result.write(tmp_path / "clusters.csv")
    (tmp_path / "ours").write_bytes(result.certificate)
    assert "status optimal" in command("verify", "pairs.txt", "clusters.csv", "--certificate", "ours")
    command("solve", "pairs.txt", "--exact", "--certificate", "theirs")
    assert result.verify(tmp_path / "theirs") == (result.cost, result.cost, "optimal")
    assert result.problem.clustering(range(30)).verify(result.certificate)[1:] == (result.cost, "feasible")
    assert result.verify() == (result.cost, 0, "feasible")


def test_a_false_claim_is_refused():
    pairs = [("a", "b", 3), ("b", "c", 1), ("a", "c", -2)]
    result = corrclust.solve(pairs, certificate=True)
    with pytest.raises(ValueError, match="certificate"):
        result.verify(result.certificate[:-1])
    with pytest.raises(ValueError, match="certificate"):
        corrclust.solve(pairs, threshold=0.5).verify(result.certificate)
    with pytest.raises(ValueError, match="break a rule on 'a' and 'b'"):
        corrclust.read(pairs, cannot_link=[("a", "b")]).clustering(result).verify()


def test_progress_can_end_the_run():
    seen = []
    result = corrclust.solve(HARD, exact=True, progress=lambda progress: seen.append(progress) or len(seen) == 2)
    assert len(seen) == 2
    assert seen[0].lower_bound <= result.lower_bound < result.cost <= seen[0].cost * (1 + 1e-9)
    assert result.history[-1].gap == result.gap


def test_an_exception_in_progress_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        corrclust.solve(HARD, exact=True, progress=lambda _: 1 / 0)


def test_other_threads_run_meanwhile():
    began, answered = Event(), Event()
    with ThreadPoolExecutor() as pool:
        run = pool.submit(corrclust.solve, HARD, exact=True, progress=lambda _: began.set() or answered.is_set())
        assert began.wait(60)
        assert corrclust.solve([(0, 1, -1)]).clusters == [[0], [1]]
        answered.set()
        assert run.result().status == "feasible"


@pytest.mark.skipif(sys.platform == "win32", reason="no POSIX signals")
def test_ctrl_c_interrupts_and_leaves_the_package_usable():
    script = f"""
import os, signal, threading, numpy, corrclust
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Timer(0.5, os.kill, (os.getpid(), {signal.SIGINT})).start()
try:
    corrclust.solve(numpy.random.default_rng(0).normal(size=(300, 300)), exact=True)
except KeyboardInterrupt:
    print(corrclust.solve([(0, 1, -1)]).status)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True, timeout=120) == "optimal\n"


def fast_cost(pairs):
    return corrclust.solve(pairs, fast=True, threads=2).cost


@pytest.mark.skipif(sys.platform != "linux", reason="fork is the default only there")
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_forked_process_can_solve(noisy):
    pairs = noisy(30_000)
    expected = fast_cost(pairs)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(fast_cost, (pairs,)).get(120) == expected
