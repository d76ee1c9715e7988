"""Certificates hold whatever the platform's logarithm, and those of earlier releases still do."""

import math
import platform
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import corrclust

FOLDER = Path(__file__).parent / "fixtures" / "release-0.3"


def test_weights_are_the_same_to_the_last_bit_everywhere():
    hits = [(0, 1, 3.1e-27), (1, 2, 0.037), (2, 3, 7.7e-5)]
    weights = corrclust.read(hits, scale="e-value", threshold=1).pairs["weight"]
    assert list(map(float.hex, weights)) == ["0x1.a82361eba7982p+4", "0x1.6e8a54f199f80p+0", "0x1.0743bc67cb51cp+2"]
    assert weights.tolist() == pytest.approx([-math.log10(value) for *_, value in hits], rel=1e-15)


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="that release took the logarithms of glibc")
@pytest.mark.parametrize(
    ("name", "options"),
    [("evalue", {"threshold": 1e-5}), ("probability", {"weighting": "plain"}), ("score", {"threshold": 0.7})],
)
def test_a_certificate_of_release_0_3_verifies(name, options, command):
    """`score` is in single precision, and partly at the threshold."""
    path, proof, clusters = FOLDER / "rounded.csv", FOLDER / f"{name}.certificate", FOLDER / f"{name}.csv"
    flags = [f"--{key}={value}" for key, value in options.items()]
    assert "status optimal" in command(
        "verify", path, clusters, "--certificate", proof, "--weight-column", name, *flags
    )
    frame = pd.read_csv(path, float_precision="round_trip").astype({"score": np.float32})
    clustering = corrclust.read(frame, weight_column=name, **options).clustering(clusters)
    assert clustering.verify(proof).status == "optimal"


def test_verdicts_of_1_and_0_are_the_weights_of_release_0_2_on_the_linear_scale():
    pairs = {"id_l": [1, 2], "id_r": [2, 3], "is_match": [1, 0]}
    assert corrclust.read(pairs, unlisted=-1).pairs["weight"].tolist() == [1, -1]
    assert corrclust.read(pairs, unlisted=-1, scale="linear").pairs["weight"].tolist() == [1, 0]
