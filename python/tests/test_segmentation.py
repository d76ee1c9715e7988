"""The helpers for images, and lifted pairs."""

import math
import sys
import types

import numpy as np
import pytest

import corrclust
from corrclust.segmentation import affinity_pairs, boundary_costs


def test_costs_follow_the_probability_the_prior_and_the_size():
    assert boundary_costs([0.5, 0.2, 0, 1]) == pytest.approx([0, math.log(4), math.log(999), -math.log(999)])
    assert boundary_costs([0.5, 0.5], beta=0.8, edge_sizes=[10, 5]) == pytest.approx([-math.log(4), -math.log(2)])
    for wrong in [{"probabilities": [1.5]}, {"probabilities": [math.nan]}, {"beta": 1}, {"edge_sizes": [1, 2]}]:
        with pytest.raises(ValueError):
            boundary_costs(**{"probabilities": [0.5]} | wrong)


def test_regions_that_do_not_touch_say_nothing(monkeypatch):
    class RAG(pytest.importorskip("networkx").Graph):
        pass

    monkeypatch.setitem(sys.modules, "skimage.graph", types.SimpleNamespace(RAG=RAG))
    row = RAG((region, region + 1, {"weight": 50 if region == 19 else 8}) for region in range(39))
    assert corrclust.solve(row, scale="distance", threshold=10).clusters == [[*range(20)], [*range(20, 40)]]
    with pytest.raises(ValueError, match="no weight is negative"):
        corrclust.solve(row)


@pytest.mark.parametrize("strides", [None, (2, 1, 2), (1, 3, 4)])
def test_pairs_are_those_of_a_loop_over_the_pixels(strides):
    rng, shape = np.random.default_rng(0), (3, 4, 5)
    offsets = [(-1, 0, 0), (0, 2, -3), (0, 0, 1), (0, -4, 0), (-1, -1, 1), (7, 0, 0)]
    affinities, mask = rng.random((len(offsets), *shape)), rng.random(shape) < 0.8
    pixels = {pixel: number for number, pixel in enumerate(np.ndindex(shape)) if mask[pixel]}
    expected = [
        (pixels[pixel], pixels[other], image[pixel])
        for image, offset in zip(affinities, offsets, strict=True)
        for pixel in pixels
        if (other := tuple(np.add(pixel, offset))) in pixels
        and (strides is None or np.abs(offset).sum() == 1 or not np.mod(pixel, strides).any())
    ]
    uv, values = affinity_pairs(affinities, offsets, mask=mask, strides=strides)
    assert list(zip(*uv.T, values, strict=True)) == expected
    with pytest.raises(ValueError, match="one offset for each image"):
        affinity_pairs(affinities, offsets[1:])
    with pytest.raises(ValueError, match="strides need one number from 1 up"):
        affinity_pairs(affinities, offsets, strides=(1, 0, 1))


MAIN, LIFTED = [("a", "b", -4), ("b", "c", -4), ("c", "d", 1)], [("a", "c", 5), ("c", "d", 1)]


def test_lifted_pairs_cost_but_do_not_connect():
    problem = corrclust.read(MAIN, lifted=LIFTED)
    result = problem.solve()
    assert (result.clusters, result.cost, result.status) == ([["a"], ["b"], ["c", "d"]], 5, "optimal")
    with pytest.raises(ValueError, match="'a' and 'c'"):
        problem.clustering([{"a", "c", "d"}, {"b"}]).verify()
    certified = problem.solve(certificate=True)
    assert certified.verify(certified.certificate) == (5, 0, "feasible")


def test_lifted_pairs_share_the_scale_and_may_hold_all_the_negative_evidence():
    result = corrclust.solve([(0, 1, 0.1), (1, 2, 0.2)], lifted=[(0, 2, 0.9)], scale="boundary")
    assert (result.clusters, result.cost) == ([[0, 1], [2]], pytest.approx(2))
    assert corrclust.solve([(0, 1, 3), (1, 2, 2)], lifted=[(0, 2, -5)]).cost == 2


def test_a_tie_does_not_join_what_is_not_connected():
    result = corrclust.solve([(0, 1, -5), (1, 2, -5)], lifted=[(0, 2, 1)], threshold=1)
    assert result.clusters == [[0], [1], [2]]


def test_a_must_link_needs_main_pairs():
    with pytest.raises(ValueError, match='"a" and "c"'):
        corrclust.read(MAIN, lifted=LIFTED, must_link=[("a", "c")])


def test_lifted_arrays_are_read_as_the_main_ones():
    main, far = (np.array([[0, 1]]), np.array([-1.0])), np.array([[0, 4], [1, 4]])
    problem = corrclust.read(main, lifted=(far, np.ma.masked_greater([1.0, 9.0], 5)))
    assert (problem.ids.tolist(), list(problem.pairs)) == ([0, 1, 2, 3, 4], [(0, 1, -1), (0, 4, 1)])
    with pytest.raises(ValueError, match="4 is out of range"):
        corrclust.read(main, vertices=2, lifted=(far, np.ones(2)))


def test_explanations_keep_the_segments_connected():
    result = corrclust.solve([("a", "b", -1), ("b", "c", -1), ("c", "d", -9)], lifted=[("a", "c", 5), ("a", "d", 1)])
    assert result.clusters == [["a", "b", "c"], ["d"]]
    assert result.confidence["margin"].tolist() == [4, math.inf, 4, 8]
    assert "would save 2. But its cluster is connected only through b." in repr(result.explain("b"))
    assert result.explain("a")["moves"][0]["blocked_by"] == ["not_adjacent", "a", "d"]
