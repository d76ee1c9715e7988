"""The HTML report, as a browser builds it."""

import os
import shutil
import subprocess
from html.parser import HTMLParser

import pandas as pd
import pytest

import corrclust

IDS = ["<script>document.title='ran'</script>", '"><img src=x>', "</title></svg><b>&amp;"]
PAIRS = [(IDS[0], IDS[1], 3.0), (IDS[1], IDS[2], 1.0), (IDS[0], IDS[2], -2.0)]


class Document(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.classes, self.texts = [], [], []
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.classes.append((tag, dict(attributes).get("class")))

    def handle_data(self, data):
        self.texts.append(data)


@pytest.mark.skipif(not shutil.which("chromium") and not os.environ.get("CI"), reason="needs Chromium")
def test_a_browser_draws_the_conflict_and_keeps_ids_as_text(command, tmp_path):
    pd.DataFrame(PAIRS, columns=["u", "v", "weight"]).to_csv(tmp_path / "pairs.csv", index=False)
    command("solve", "pairs.csv", "--report", "report.html")
    flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
    flags += ["--disable-component-update", "--disable-sync", f"--user-data-dir={tmp_path / 'profile'}"]
    flags += ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    browser = ["chromium", *flags, "--dump-dom", (tmp_path / "report.html").as_uri()]
    document = Document(subprocess.run(browser, capture_output=True, text=True, check=True, timeout=300).stdout)
    assert not {"script", "img", "link"} & set(document.tags)
    assert {*IDS, "Clusters of pairs.csv", "Gap over time", "optimal"} <= set(document.texts)
    assert [document.tags.count(tag) for tag in ("svg", "figure", "circle")] == [3, 1, 3]
    assert document.classes.count(("path", "cut")) == 1


def test_ids_stay_text_in_a_notebook():
    document = Document(corrclust.solve(PAIRS)._repr_html_())
    assert set(IDS) <= set(document.texts)
    assert not {"script", "img"} & set(document.tags)


def test_the_page_stays_small(noisy):
    uv, weights = noisy(20_000)
    pairs = {"u": [f"{'x' * 300}{u}" for u in uv[:, 0]], "v": [f"{'x' * 300}{v}" for v in uv[:, 1]], "weight": weights}
    page = corrclust.solve(pairs, fast=True).report()
    assert page.count("<figure>") == 8
    assert len(page) < 200_000


@pytest.mark.parametrize("pairs", [[], [("a", "b")]])
def test_a_result_with_no_conflict_has_a_page(pairs):
    page = corrclust.solve(pairs).report()
    assert "touches 0 clusters" in page
    assert "NaN" not in page
