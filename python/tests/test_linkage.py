"""The work that goes on after a first run: confidence, review, labels and new records."""

import csv
import json
from pathlib import Path
from shlex import split

import numpy as np
import pandas as pd
import pytest

import corrclust

ROOT = Path(__file__).parents[2]
PEOPLE = ROOT / "examples" / "people"
AWKWARD = ["=1+1", "@SUM(A1)", "-x", "+1", "007", "7", "1e5", "'=1+1", 'a,"b"', "zoë; x", "two\nlines", "\tx"]


def odds(*rows):
    return pd.DataFrame(rows, columns=["id_l", "id_r", "match_weight"])


def rows_of(path):
    with open(path, newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(
    ("name", "options", "cost"),
    [("scored", {}, 5.777513155925833), ("similar", {"scale": "linear", "threshold": 0.55}, 0.6)],
)
def test_a_certificate_of_release_0_2_verifies_as_it_did(name, options, cost, command):
    folder = Path(__file__).parent / "fixtures" / "release-0.2"
    pairs, clusters, proof = folder / "scored.csv", folder / f"{name}-clusters.csv", folder / f"{name}-v2.certificate"
    flags = [f"--{key}={value}" for key, value in options.items()]
    assert "status optimal" in command("verify", pairs, clusters, "--certificate", proof, *flags)
    verified = corrclust.read(pairs, **options).clustering(clusters).verify(proof)
    assert verified == (pytest.approx(cost), pytest.approx(cost), "optimal")
    command("verify", pairs, clusters, "--certificate", proof, "--threshold", "0.6", status=1)


def test_a_certificate_speaks_of_its_own_weights():
    pairs = PEOPLE / "pairs.csv"
    result = corrclust.solve(pairs, certificate=True)
    assert result.verify(result.certificate).status == "optimal"
    with pytest.raises(ValueError):
        corrclust.solve(pairs, weighting="plain").verify(result.certificate)


def test_explain_says_how_a_score_became_a_weight():
    result = corrclust.solve({"id_l": [*"aab"], "id_r": [*"bcc"], "probability": [2 / 3, 0.8, 0.75]})
    found = result.explain("a", "b")
    assert found["derivation"] == pytest.approx({"score": 2 / 3, "bits": 1, "gain": 3.055})
    assert "Its score 0.6667 is 1 bit above the threshold; the records' other matches add +3.055." in repr(found)


def test_confidence_and_cohesion_agree_with_explain_and_the_command(command, tmp_path):
    result = corrclust.solve(PEOPLE / "pairs.csv")
    for record, _, margin, tied, next_best in result.confidence:
        best = result.explain(record)["moves"][0]
        assert (margin, tied, next_best) == (best["extra_cost"], margin == 0, best["to"])
    command("solve", PEOPLE / "pairs.csv", "--confidence", "c.parquet", "--cohesion", "h.csv")
    assert pd.read_parquet(tmp_path / "c.parquet").equals(result.confidence.to_pandas())
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "h.csv"), result.cohesion.to_pandas())


def test_gaps_in_a_table_are_not_numbers():
    result = corrclust.solve([(5, 6, 2.0), (6, 7, -1.0)], vertices=[8])
    assert result.confidence["next_best"].tolist() == [None, None, 5, None]
    assert result.confidence["margin"].tolist() == [2, 2, 1, np.inf]
    assert np.isnan(result.review()["match"]).all()


def test_two_reviews_ask_nothing_twice_and_make_the_clusters_truer():
    pairs, truth = PEOPLE / "pairs.csv", dict(pd.read_csv(PEOPLE / "truth.csv").to_numpy())
    result, labels = corrclust.solve(pairs), []
    scores = [result.evaluate(truth)["pairwise_f1"]]
    for _ in range(2):
        review = result.review(limit=12).to_pandas()
        labels.append(review.assign(match=review["id_l"].map(truth) == review["id_r"].map(truth)))
        result = corrclust.solve(pairs, labels=labels)
        scores.append(result.evaluate(truth)["pairwise_f1"])
    answers, found = pd.concat(labels), result.to_dict()
    assert len(answers) == 24 and not answers.duplicated(["id_l", "id_r"]).any()
    assert ((answers["id_l"].map(found) == answers["id_r"].map(found)) == answers["match"]).all()
    assert scores[0] < scores[1] <= scores[2]


@pytest.mark.parametrize(("delimiter", "encoding"), [(",", "utf-8-sig"), (";", "utf-8"), ("\t", "utf-16")])
def test_a_review_is_safe_in_a_spreadsheet_and_reads_back_as_saved(delimiter, encoding, command, tmp_path):
    odds(*[(name, f"x{place}", -1.0) for place, name in enumerate(AWKWARD)]).to_parquet(tmp_path / "pairs.parquet")
    records = pd.DataFrame({"id": AWKWARD, "=note": "=cmd|x", "source": "web", "secret": "hidden"})
    records.to_parquet(tmp_path / "records.parquet")
    command("solve", "pairs.parquet", "-o", "clusters.parquet")
    review = split("review pairs.parquet clusters.parquet --records records.parquet --show =note,source -o review.csv")
    command(*review)
    rows = rows_of(tmp_path / "review.csv")
    cells = [cell for row in rows for item in row.items() for cell in item]
    assert len(rows) == len(AWKWARD) and "hidden" not in cells and "'=cmd|x" in cells and "'007" in cells
    assert not any(cell.startswith(("=", "+", "-", "@", "\t")) for cell in cells)

    with open(tmp_path / "review.csv", "w", newline="", encoding=encoding) as file:
        writer = csv.DictWriter(file, list(rows[0]), delimiter=delimiter)
        writer.writeheader()
        writer.writerows(row | {"match": "1"} for row in rows)
    result = corrclust.solve(tmp_path / "pairs.parquet", labels=tmp_path / "review.csv", labels_as_rules=True)
    assert {frozenset(cluster) for cluster in result.clusters} == {
        frozenset([name, f"x{place}"]) for place, name in enumerate(AWKWARD)
    }
    assert "this file exists" in command(*review, status=2)


def test_names_last_through_files_frames_and_results(command, tmp_path):
    old, new = odds((10, 11, 8), (20, 21, 8)), odds((1, 10, 8), (2, 3, 8))
    first = corrclust.solve(old)
    for previous in (first, first.table.to_pandas(), {10: 10, 11: 10, 20: 20, 21: 20}):
        second = corrclust.solve(new, previous=previous, freeze=True)
        made = dict(second.table)[2]
        assert list(second.table) == [(1, 10), (2, made), (3, made), (10, 10), (11, 10), (20, 20), (21, 20)]
        assert list(second.changes) == [("new", made, None, 0, 2), ("grown", 10, 10, 2, 3)]
    assert corrclust.solve(old, previous={10: "E1", 20: "E2"}).table["cluster_id"].tolist() == ["E1", "E1", "E2", "E2"]

    first.write(tmp_path / "old.parquet")
    new.to_parquet(tmp_path / "new.parquet")
    flags = split("--previous old.parquet --freeze -o out.parquet --changes changes.csv --summary summary.json")
    assert "1 new, 1 grown, 0 merged" in command("solve", "new.parquet", *flags)
    assert pd.read_parquet(tmp_path / "out.parquet").equals(second.table.to_pandas())
    assert [row["change"] for row in rows_of(tmp_path / "changes.csv")] == ["new", "grown"]
    assert json.loads((tmp_path / "summary.json").read_text())["input"]["previous"]["new_records"] == 3


def test_names_last_where_records_are_objects():
    first = corrclust.solve([((1, 1), (1, 2), 8), ((2, 1), (2, 2), 8)], scale="log-odds")
    second = corrclust.solve([((0, 0), (2, 2), 8)], scale="log-odds", previous=first, freeze=True)
    assert dict(second.table)[0, 0] == (2, 1)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("solve pairs.csv --freeze", "needs the earlier clusters"),
        ("solve pairs.csv --changes log.csv", "--previous"),
        ("solve pairs.csv --previous other.csv", "none of these ids"),
        ("solve pairs.csv --previous empty.csv --freeze", "no earlier clusters"),
        ("solve pairs.csv --labels bare.csv", 'need a column "match"'),
        ("solve pairs.csv --labels bare.csv -o bare.csv", "also an input"),
        ("solve pairs.csv --distinct-source crm", "needs each record's source"),
        ("solve pairs.csv --weighting context --unlisted -1", "exclude each other"),
        ("solve pairs.csv --sure-score 1", "for similarities and distances"),
        ("solve pairs.csv --records other.csv --show cluster_id", "only in the report"),
        ("solve pairs.csv --report r.html --records other.csv --show town", "town"),
        ("solve pairs.csv --report r.html --records other.csv --show cluster_id", "none of these ids"),
    ],
)
def test_the_command_refuses_with_the_cause(arguments, cause, command, tmp_path):
    odds(("a", "b", 1)).to_csv(tmp_path / "pairs.csv", index=False)
    (tmp_path / "other.csv").write_text("id,cluster_id\nx,x\n")
    (tmp_path / "empty.csv").write_text("")
    (tmp_path / "bare.csv").write_text("id_l,id_r\na,b\n")
    assert cause in command(*arguments.split(), status=2)
