"""The HTML report, as a reviewer works in it with Chromium and with Firefox."""

import csv
import json
import re
import shlex
import shutil
from pathlib import Path

import browsers
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from selenium.webdriver import Keys

import corrclust

IDS = ["<script>document.title='ran'</script>", '"><img src=x>', "</title></svg><b>&amp;"]
PAIRS = [(IDS[0], IDS[1], 3.0), (IDS[1], IDS[2], 1.0), (IDS[0], IDS[2], -2.0)]
SOLVE = "solve pairs.csv -o clusters.csv --records records.csv --show first_name,last_name --report report.html"


@pytest.fixture(scope="module", params=[browsers.chromium, browsers.firefox])
def running(request, tmp_path_factory):
    browser = browsers.Browser(request.param, tmp_path_factory.mktemp("browser"))
    yield browser
    browser.driver.quit()


@pytest.fixture
def browser(running):
    """Afterwards, the page may have fetched nothing and raised no error."""
    yield running
    assert running.run("return [window.faults ?? [], performance.getEntriesByType('resource')]") == [[], []]


@pytest.fixture
def people(tmp_path, command):
    shutil.copytree(Path(__file__).parents[2] / "examples" / "people", tmp_path, dirs_exist_ok=True)
    command(*SOLVE.split())
    return tmp_path / "report.html"


def data_of(page):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', page)[1])


def labels_in(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {frozenset([row["id_l"], row["id_r"]]): row["match"] for row in csv.DictReader(file)}


def mark(browser, keys):
    """Presses each key, and returns the verdict on the pair that was in view."""
    marked = {}
    for key in keys:
        marked[frozenset(browser.text(".comparison .link").split())] = {"s": "1", "d": "0", "u": ""}[key]
        browser.press(key)
    return marked


def marked_steps(browser):
    return len(browser.all("#steps button[value]"))


def test_marks_stay_with_their_pairs_through_a_rerun_and_a_second_sitting(browser, people, command, tmp_path):
    browser.open(people)
    assert re.fullmatch(r"170 records are \d+ entities; these 100 decisions are doubtful.", browser.text("h1"))
    assert not browser.warns_on_leaving()
    first = mark(browser, "d" * 12)
    assert browser.text("#status") == "12 marks; 12 changes not saved." and browser.warns_on_leaving()
    saved = browser.save(tmp_path)
    assert labels_in(saved) == first
    assert browser.text("#command") == f"corrclust {SOLVE} --labels {saved.name}"

    assert "0 same, 12 different" in command(*shlex.split(browser.text("#command"))[1:])
    browser.driver.refresh()
    assert marked_steps(browser) == 0, "the new questions are on other pairs"
    assert browser.text("#status") == f"12 marks, saved in {saved.name}." and not browser.warns_on_leaving()
    browser.driver.get("about:blank")
    browser.driver.back()
    assert marked_steps(browser) == 0
    second = mark(browser, "dd")

    browser.driver.quit()
    browser.start()
    browser.open(people)
    assert browser.text("#status") == "14 marks; 2 changes not saved."
    assert marked_steps(browser) == 2 and browser.text("#decision h2").startswith("3 of")
    saved = browser.save(tmp_path)
    assert labels_in(saved) == first | second
    assert browser.text("#command") == f"corrclust {SOLVE} --labels {saved.name}"


def test_a_download_counts_only_once_it_is_confirmed_and_a_withdrawal_is_saved(browser, people, command, tmp_path):
    browser.open(people)
    [pair] = mark(browser, "s")
    browser.save(tmp_path).unlink()
    assert "not yet known to be saved" in browser.text("#status") and browser.warns_on_leaving()
    browser.save(tmp_path)
    browser.press("y")
    assert browser.text("#status").startswith("1 mark, saved in") and not browser.warns_on_leaving()

    browser.press(Keys.ARROW_LEFT + "u")
    assert browser.text("#status") == "0 marks; 1 change not saved." and browser.warns_on_leaving()
    assert labels_in(browser.save(tmp_path)) == {pair: ""}
    assert "0 same, 0 different" in command(*shlex.split(browser.text("#command"))[1:])


def test_arrow_keys_and_typing_change_no_mark(browser, people):
    browser.open(people)
    browser.click("Same S")
    browser.press(Keys.ARROW_LEFT + Keys.ARROW_DOWN + Keys.ARROW_UP + Keys.ARROW_RIGHT + Keys.ARROW_LEFT)
    assert browser.text("#decision [aria-pressed=true]") == "Same S"
    browser.search("sduw")
    assert browser.text("#status") == "1 mark; 1 change not saved."


def test_a_browser_that_keeps_nothing_says_so_and_still_saves(browser, people, tmp_path):
    browser.open(people)
    browser.run("Storage.prototype.setItem = () => { throw new DOMException('full', 'QuotaExceededError') }")
    marked = mark(browser, "sd")
    assert "does not keep the marks" in browser.text("#notices")
    assert labels_in(browser.save(tmp_path)) == marked


def test_an_earlier_file_is_loaded_as_a_spreadsheet_saved_it(browser, people, tmp_path):
    browser.open(people)
    left, right = browser.text(".comparison .link").split()
    earlier = tmp_path / "my marks.csv"
    earlier.write_text(f'\ufeffrank;id_l;id_r;Match\r\n1;{right};"{left}";TRUE\r\n2;gone;=x;0\r\n3;r1;r2;\r\n', "utf-8")
    assert "added 2 marks" in browser.load(earlier)
    assert browser.text("#status") == "2 marks, saved in my marks.csv."
    assert browser.text("#command").endswith("--labels 'my marks.csv'")
    assert browser.text("#decision [aria-pressed=true]") == "Same S"

    (tmp_path / "bad.csv").write_text("id_l,id_r,match\nr3,r4,1\nr5,r6,?\n")
    assert "row 3 has “?”" in browser.load(tmp_path / "bad.csv")
    browser.press(Keys.ARROW_RIGHT)
    more = mark(browser, "d")
    expected = {frozenset([left, right]): "1", frozenset(["gone", "'=x"]): "0"} | more
    assert labels_in(browser.save(tmp_path)) == expected


def test_the_marks_of_another_input_are_only_offered(browser, people, command, tmp_path):
    browser.open(people)
    mark(browser, "ss")
    shutil.copy(tmp_path / "pairs.csv", tmp_path / "other.csv")
    command("solve", "other.csv", "--report", people)
    browser.open(people)
    assert marked_steps(browser) == 0 and "on pairs.csv, has 2 marks" in browser.text("#notices")
    browser.click("add them")
    assert marked_steps(browser) == 2


def test_users_text_stays_text_and_the_saved_labels_are_kept(browser, tmp_path):
    names = [*IDS, "=1+1", "007", 'a,"b"\r\nc', "</script><!--", "zoë\u2028", "__proto__"]
    pairs = [(name, f"x{place}", 1 + place / 10) for place, name in enumerate(names)] + PAIRS
    column, cell = "<img src=x onerror=alert(1)>", "</td><script>alert(1)</script>"
    records = {"id": names, column: [cell] * len(names), "salary": ["not to be shown"] * len(names)}
    corrclust.solve(pairs).report(tmp_path / "report.html", title=IDS[0], records=records, show=[column])
    assert "salary" not in (page := (tmp_path / "report.html").read_text("utf-8")) and "not to be shown" not in page
    browser.open(tmp_path / "report.html")
    assert browser.driver.title == f"Entities of {IDS[0]}"
    assert "no row for 9 ids" in browser.text(".warning")

    count = len(browser.all("#steps button"))
    browser.press("d" * count)
    saved = browser.save(tmp_path)
    assert '"\'=1+1"' in saved.read_text("utf-8")
    result = corrclust.solve(pairs, labels=saved)
    assert [result.problem.summary["labels"][key] for key in ("matches", "non_matches", "gone")] == [0, count, 0]
    assert all([name] in result.clusters for name in names[len(IDS) :])
    assert "added 0 marks." in browser.load(saved) and not browser.warns_on_leaving()

    found = browser.search("<img")
    assert all(text in found for text in (IDS[1], column, cell, "not in the table of records"))
    assert [len(browser.all(tag)) for tag in ("script", "img", "b", "figure")] == [2, 0, 0, 1]


def test_a_record_is_found_with_its_entity_and_the_chains_in_it(browser, tmp_path):
    pairs = [("a", "b", 0.99), ("b", "c", 0.98), ("a", "c", 0.6), ("c", "d", 0.97), ("x", "y", 0.9)]
    story = " ".join(f"word{number}" for number in range(100))
    records = {"id": list("abcdxy"), "name": ["Zoë Ash", "Zoe Ashe", "Z. Ash", story, "Bo Elm", "Bo Ash"]}
    corrclust.solve(pairs, scale="probability").report(tmp_path / "report.html", records=records, show="name")
    browser.open(tmp_path / "report.html")
    assert "2 matches" in browser.search("ash ZOE")
    assert "b is in the entity a, which has 4 records" in browser.search("zoë ashe")
    browser.all('#found [data-record="a"]')[0].click()
    chains = [" ".join(chain.text.split()) for chain in browser.all("#found .chain")]
    assert chains == ["a 0.99 b", "a 0.99 b 0.98 c", "a 0.99 b 0.98 c 0.97 d"]

    assert re.fullmatch(r"(word\d\d? )+…", browser.text("#found .long")) and "word23 …" in browser.text("#found .long")
    browser.all("#found .long summary")[0].click()
    assert story in browser.text("#found")
    browser.all('#found .verdicts [value="0"]')[2].click()
    assert labels_in(browser.save(tmp_path)) == {frozenset("ad"): "0"}


def test_a_network_has_its_own_page(browser, tmp_path):
    corrclust.solve(list(nx.karate_club_graph().edges), objective="modularity").report(tmp_path / "report.html")
    browser.open(tmp_path / "report.html")
    page = browser.text("body")
    assert page.startswith("Communities of your pairs\n34 vertices and 78 edges form 4 communities.")
    assert "Q is 0.4198, which is proved optimal" in page and "Q and its bound over time" in page
    assert not re.search("cost|record|decision", page, re.IGNORECASE)
    assert browser.text("#found td:nth-child(2)").split() == ["12", "11", "6", "5"]
    assert "33 is in the community 8, which has 12 vertices" in browser.search("33")


def test_the_page_has_the_figures_of_an_audit(command, people, tmp_path):
    command("review", "pairs.csv", "clusters.csv", "--audit", "-o", "audit.csv")
    truth, audit = pd.read_csv(tmp_path / "truth.csv", index_col=0).iloc[:, 0], pd.read_csv(tmp_path / "audit.csv")
    audit["match"] = (audit["id_l"].map(truth) == audit["id_r"].map(truth)).astype(int)
    audit.to_csv(tmp_path / "audit.csv", index=False)
    command(*SOLVE.split(), "--audit", "audit.csv")
    result = corrclust.solve(tmp_path / "pairs.csv")
    sentence = f"By an audit, {result.evaluate(audit=audit)['pairwise_precision']:.0%} ("
    assert sentence in people.read_text("utf-8") and sentence in result.report(audit=audit)
    assert data_of(people.read_text("utf-8"))["command"] == ["corrclust", *SOLVE.split()]


def test_a_chain_between_frozen_clusters_leads_through_the_label_that_merged_them():
    earlier = {"a": "E1", "b": "E1", "x": "E2", "y": "E2"}
    data = data_of(corrclust.solve([("m", "n")], previous=earlier, freeze=True, labels=[("b", "y", 1)]).report())
    ids = data["ids"]
    links = {"".join(sorted(own + ids[link[0]])): link[1] for own, link in zip(ids, data["links"], strict=True) if link}
    assert links == {"ab": "frozen", "by": "label", "xy": "frozen", "mn": "listed"}


def test_a_reason_names_the_rival_that_won():
    pairs = {"source_l": ["crm"] * 2, "id_l": [1, 2], "source_r": ["web"] * 2, "id_r": [1, 1]}
    data = data_of(corrclust.solve(pairs | {"match_probability": [0.97, 0.9]}, one_per_source=True).report())
    reasons = " ".join(reason for decision in data["decisions"] for reason in decision["reasons"])
    assert "“web/1” went to “crm/1” instead, with a score of 0.97" in reasons


def test_the_overview_has_the_kept_names_and_only_a_bound_that_was_sought(noisy):
    uv, weights = noisy(300)
    previous = {v: f"E{v // 5}" for v in range(300)}
    page = corrclust.solve((uv, weights + 1.5), previous=previous, bound=False, fast=True).report().split("<script")[0]
    assert re.search(r"<figcaption>Entity <button[^>]*>E\d+<", page)
    assert "<td>5 to " in page
    assert not re.search("bound|gap", page.split("<body>")[1])
    assert "Cost and its bound over time" in corrclust.solve((uv, weights)).report()


@pytest.mark.parametrize(("records", "held"), [(100_000, 100_000), (150_000, 120_000)])
def test_the_page_holds_all_records_or_says_how_many(records, held):
    uv = np.arange(records).reshape(-1, 2)
    page = corrclust.solve((uv, np.linspace(0.6, 0.9, len(uv))), scale="probability", fast=True).report()
    assert len(set(data_of(page)["ids"])) == held
    assert ("holds every record" if held == records else "holds 120,000 of the 150,000 records") in page


def test_a_memory_limit_leaves_out_the_ranking_and_the_page_says_so(command, tmp_path):
    u, v = np.triu_indices(400, 1)
    weights = np.where((u == 0) & (v == 1), -5, 1)
    pd.DataFrame({"id_l": u, "id_r": v, "weight": weights}).to_csv(tmp_path / "pairs.csv", index=False)
    command("solve", "pairs.csv", "--fast", "--memory-limit", "55MB", "-o", "out.csv", "--report", "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "left no room to rank" in page
    assert [decision["records"] for decision in data_of(page)["decisions"]] == [[0, 1]]


def test_the_command_names_no_folder_outside_its_own(command, people, tmp_path, tmp_path_factory):
    command("solve", tmp_path / "pairs.csv", f"--output={tmp_path_factory.mktemp('away')}/out.csv", "--report", people)
    words = data_of(people.read_text("utf-8"))["command"]
    assert words == ["corrclust", "solve", "pairs.csv", "--output", "…/out.csv", "--report", "report.html"]


def test_ids_stay_text_in_a_notebook():
    shown = corrclust.solve(PAIRS)._repr_html_()
    assert "&lt;script&gt;" in shown and "<script" not in shown and "<img" not in shown


@pytest.mark.parametrize("pairs", [[], [("a", "b")]])
def test_a_result_with_no_conflict_has_a_page(browser, pairs, tmp_path):
    corrclust.solve(pairs).report(tmp_path / "report.html")
    browser.open(tmp_path / "report.html")
    assert browser.text("#status") == "No marks yet."
    browser.click("Overview")
    browser.wait(lambda: "These entities overrule 0 of" in browser.text("body"))
    assert "NaN" not in browser.run("return document.querySelector('#tab-overview').innerHTML")
