"""From the output of a boundary or affinity network to pairs for `corrclust.solve`."""

import math
from collections.abc import Sequence
from operator import index
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

__all__ = ["affinity_pairs", "boundary_costs"]


def boundary_costs(
    probabilities: ArrayLike, beta: float = 0.5, edge_sizes: ArrayLike | None = None, *, clip: float = 0.001
) -> NDArray[np.float64]:
    """Signed weights from the probabilities that pairs are parted by a boundary.

    A probability `p` weighs `ln((1 - p) / p) + ln((1 - beta) / beta)`. For affinities, give `1 - affinities`.

    Args:
        probabilities: Numbers from 0 to 1.
        beta: The prior probability of a boundary. A higher one gives smaller segments.
        edge_sizes: The area of each boundary. Its weight is multiplied by its share of the largest.
        clip: Probabilities count as at least this far from 0 and 1.
    """
    values = np.asarray(probabilities, dtype=np.float64)
    if not 0 < beta < 1:
        raise ValueError(f"beta must be above 0 and below 1, not {beta}")
    if not 0 < clip < 0.5:
        raise ValueError(f"clip must be above 0 and below 0.5, not {clip}")
    if values.size and not (values.min() >= 0 and values.max() <= 1):
        raise ValueError(f"probabilities lie between 0 and 1, but these run from {values.min()} to {values.max()}")
    clipped = values.clip(clip, 1 - clip)
    costs: NDArray[np.float64] = np.log((1 - clipped) / clipped) + math.log((1 - beta) / beta)
    if edge_sizes is not None:
        sizes = np.asarray(edge_sizes, dtype=np.float64)
        if sizes.shape != values.shape:
            raise ValueError(f"edge_sizes has the shape {sizes.shape}, and the probabilities {values.shape}")
        if sizes.size and not (sizes.min() >= 0 and 0 < sizes.max() < math.inf):
            raise ValueError("edge_sizes must be finite, not negative, and not all 0")
        costs *= sizes / sizes.max(initial=0)
    return costs


def affinity_pairs(
    affinities: ArrayLike,
    offsets: Sequence[Sequence[int]],
    *,
    mask: ArrayLike | None = None,
    strides: Sequence[int] | None = None,
) -> tuple[NDArray[np.int64], NDArray[Any]]:
    """The pairs of pixels that an array of affinities scores, as `(uv, values)`.

    Pixels are numbered in C order, so `result.labels.reshape(affinities.shape[1:])` is the segmentation.

    Args:
        affinities: One image for each offset, in any number of dimensions. `affinities[c][x]` is the value of the pair
            of the pixels `x` and `x + offsets[c]`. Pairs that leave the image are dropped.
        offsets: One whole number for each axis of the image, for each of the images.
        mask: An image that is true for the pixels to keep. Any other is in no pair.
        strides: One whole number from 1 up for each axis. Of the long-range pairs, only those are kept whose pixel `x`
            lies at a multiple of them. The pairs of pixels that touch along one axis are all kept.
    """
    values = np.asarray(affinities)
    shape, steps = values.shape[1:], [[index(step) for step in offset] for offset in offsets]
    if not shape or len(steps) != len(values) or any(len(offset) != len(shape) for offset in steps):
        raise ValueError(
            f"affinities of the shape {values.shape} need one offset for each image along the first axis, "
            "each with one number for each of the other axes"
        )
    if not all(any(offset) for offset in steps):
        raise ValueError("an offset of zeros pairs each pixel with itself")
    kept = None if mask is None else np.asarray(mask, dtype=bool)
    if kept is not None and kept.shape != shape:
        raise ValueError(f"the mask has the shape {kept.shape}, and the image {shape}")
    every = [1] * len(shape)
    thinned = every if strides is None else [index(stride) for stride in strides]
    if len(thinned) != len(shape) or min(thinned) < 1:
        raise ValueError(f"strides need one number from 1 up for each of the {len(shape)} axes of the image")

    pixels = np.arange(math.prod(shape), dtype=np.int64).reshape(shape)
    sources = [_window(shape, offset, every if sum(map(abs, offset)) == 1 else thinned) for offset in steps]
    count = sum(pixels[window].size for window in sources)
    uv, scores, start = np.empty((count, 2), np.int64), np.empty(count, values.dtype), 0
    for image, source, offset in zip(values, sources, steps, strict=True):
        rows = slice(start, start + pixels[source].size)
        uv[rows, 0], scores[rows] = pixels[source].ravel(), image[source].ravel()
        uv[rows, 1] = uv[rows, 0] + sum(step * math.prod(shape[axis + 1 :]) for axis, step in enumerate(offset))
        start = rows.stop
    if kept is None:
        return uv, scores
    inside = kept.ravel()[uv].all(axis=1)
    return uv[inside], scores[inside]


def _window(shape: tuple[int, ...], offset: list[int], strides: list[int]) -> tuple[slice, ...]:
    """The pixels at multiples of the strides that stay in the image when the offset is added."""
    return tuple(
        slice(math.ceil(max(0, -step) / stride) * stride, max(0, size - max(0, step)), stride)
        for size, step, stride in zip(shape, offset, strides, strict=True)
    )
