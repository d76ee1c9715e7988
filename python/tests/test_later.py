"""Runs that follow earlier ones: records come, go, return and change, and labels correct what is frozen."""

import itertools
import json
import pickle
import random
import uuid
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import corrclust

EARLIER = {"a": "E1", "b": "E1", "c": "E1", "x": "E2", "y": "E2", "z": "E3"}


def odds(*rows):
    return pd.DataFrame(rows, columns=["id_l", "id_r", "match_weight"])


def named(result):
    clusters = {}
    for *_, record, name in result.table:
        clusters.setdefault(name, set()).add(record)
    return clusters


def spelled(result):
    return "|".join(sorted("".join(sorted(cluster)) for cluster in result.clusters))


def frozen(*rows, **options):
    return corrclust.solve(odds(*rows), previous=EARLIER, freeze=True, **options)


def test_a_deleted_record_leaves_whatever_still_names_it():
    result = frozen(("n", "b", 9), ("n", "x", 3), deleted=["b", "z", "never"], vertices=["z"], labels=[("a", "b", 1)])
    assert named(result) == {"E1": {"a", "c"}, "E2": {"n", "x", "y"}}
    assert [(row[0], row[2]) for row in result.changes] == [("grown", "E2"), ("shrunk", "E1"), ("gone", "E3")]
    assert any('"never"' in note for note in result.problem.summary["notes"])
    assert named(frozen(deleted=["z"])) == {"E1": set("abc"), "E2": set("xy")}


def test_a_list_of_deleted_records_with_another_column_is_asked_about(command, tmp_path):
    (tmp_path / "pairs.csv").write_text("id_l,id_r,weight\nann,bob,3\nbob,cy,2\n")
    (tmp_path / "previous.csv").write_text("id,cluster_id\nann,E1\nbob,E1\n")
    (tmp_path / "gone.csv").write_text("id,deleted\nbob,false\n")
    solve = ["solve", "pairs.csv", "--previous", "previous.csv", "--freeze", "--deleted", "gone.csv", "-o", "out.csv"]
    assert "--side-columns id=id" in command(*solve, status=2)
    command(*solve, "--side-columns", "id=id")
    assert "bob" not in (tmp_path / "out.csv").read_text()


def test_the_rules_of_a_deleted_record_are_passed_over():
    rules = {"must_link": [("b", "n"), ("n", "z")], "cannot_link": [("x", "b"), ("left-before", "a")]}
    assert spelled(frozen(("n", "x", 3), deleted=["b", "left-before"], **rules)) == "ac|nz|xy"
    with pytest.raises(ValueError, match="if it has gone, take this row out"):
        frozen(("n", "x", 3), deleted=["b"], **rules)


@pytest.mark.parametrize(
    ("name", "flag", "cost"),
    [("lifted", "--lifted", "58.8566"), ("labels", "--labels", "3.1227"), ("distinct", "--all-distinct", "20.96025")],
)
def test_a_certificate_of_a_frozen_run_of_release_0_3_verifies_as_it_did(name, flag, cost, command):
    folder = Path(__file__).parent / "fixtures" / "release-0.3" / "frozen"
    files = [folder / "pairs.csv", folder / f"{name}-clusters.csv", "--certificate", folder / f"{name}.certificate"]
    report = command("verify", *files, "--previous", folder / "previous.csv", "--freeze", flag, folder / f"{name}.csv")
    assert "status optimal" in report and f"cost {cost}" in report


def test_a_frozen_cluster_that_is_named_after_the_record_na_stays_whole():
    earlier = {"NA": "NA", "eve": "NA", "a": "a"}
    result = corrclust.solve(odds(("n", "a", 5)), previous=earlier, freeze=True)
    assert named(result) == {"NA": {"NA", "eve"}, "a": {"a", "n"}}


def test_a_file_of_labels_whose_records_have_all_gone_stops_no_run():
    assert frozen(deleted=["a", "b"], labels=[("a", "b", 0)]).problem.summary["labels"]["gone"] == 1


def test_an_updated_record_is_placed_afresh_and_takes_no_name_from_those_that_stay():
    result = frozen(("a", "b", 20), ("c", "a", -20), ("z", "x", 20), updated=["a", "b", "z"])
    assert spelled(result) == "ab|c|xyz"
    assert (named(result)["E1"], named(result)["E2"]) == ({"c"}, set("xyz"))
    assert named(pickle.loads(pickle.dumps(result))) == named(result)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"deleted": ["a"], "updated": ["a"]}, "both deleted and updated"),
        ({"updated": ["typo"]}, "neither in the earlier clusters nor in the input"),
        ({"deleted": ["a"], "freeze": False}, "is for frozen clusters"),
        ({"cannot_link": [("a", "b")], "labels": [("a", "x", 0)]}, 'frozen cluster "E1"'),
        ({"labels": [("a", "x", 1), ("x", "z", 1), ("a", "z", 0)]}, "contradict each other"),
    ],
)
def test_what_cannot_hold_is_refused(options, cause):
    with pytest.raises(ValueError, match=cause):
        corrclust.solve(odds(("n", "a", 5)), **{"previous": EARLIER, "freeze": True} | options)


@pytest.mark.parametrize(
    ("labels", "pairs", "clusters"),
    [
        ([("a", "b", 0)], [], "ac|b|xy|z"),
        ([("a", "b", 0)], [("c", "b", 5), ("c", "a", 4), ("b", "z", 9), ("x", "y", -9)], "a|bc|xy|z"),
        ([("a", "b", 0)], [("c", "a", -2)], "a|bc|xy|z"),
        ([("a", "x", 1)], [], "abcxy|z"),
        ([("a", "x", 1), ("a", "b", 0)], [], "axy|bc|z"),
        ([("n", "a", 1), ("n", "z", 1)], [("n", "x", 9)], "abcnz|xy"),
        ([("a", "b", 1), ("a", "x", 0)], [("a", "c", -9)], "abc|xy|z"),
    ],
)
def test_a_label_outranks_the_frozen_clusters_that_it_touches(labels, pairs, clusters):
    assert spelled(frozen(*pairs, labels=labels)) == clusters


def test_a_label_takes_the_seat_of_a_frozen_rival():
    earlier = {("crm", 1): "A", ("web", 1): "A", ("crm", 2): "B", ("web", 2): "B"}
    pairs = {"source_l": ["crm"], "id_l": [3], "source_r": ["web"], "id_r": [3], "match_weight": [5.0]}
    labels = [(("crm", 1), ("web", 2), 1)]
    result = corrclust.solve(pairs, previous=earlier, freeze=True, one_per_source=True, labels=labels)
    assert [("crm", 1), ("web", 2)] in result.clusters and len(result.clusters) == 4


def test_labels_that_agree_among_themselves_always_hold_and_change_no_more_than_they_must():
    for seed in range(300):
        rng, records = random.Random(seed), "abcdefghij"
        truth = {record: rng.randrange(4) for record in records}
        earlier = {record: f"E{rng.randrange(4)}" for record in records[:8]}
        every = list(itertools.combinations(records, 2))
        labels = [(u, v, int(truth[u] == truth[v])) for u, v in rng.sample(every, rng.randint(1, 6))]
        pairs = odds(("i", "j", 1.0), *[(u, v, rng.gauss(0, 4)) for u, v in rng.sample(every, rng.randrange(20))])
        result = corrclust.solve(pairs, previous=earlier, freeze=True, labels=labels)
        names, touched = dict(result.table), {earlier.get(record) for label in labels for record in label[:2]}
        assert all((names[u] == names[v]) == same for u, v, same in labels), seed
        for u, v in itertools.combinations(earlier, 2):
            if not {earlier[u], earlier[v]} <= touched:
                assert (names[u] == names[v]) == (earlier[u] == earlier[v]), seed
            elif earlier[u] == earlier[v] and names[u] != names[v]:
                assert any(not same and {names[a], names[b]} == {names[u], names[v]} for a, b, same in labels), seed
        assert dict(corrclust.solve(pairs, previous=result, freeze=True, labels=labels).table) == names, seed


def test_with_lifted_pairs_those_of_frozen_records_are_passed_over():
    options = {"previous": EARLIER, "freeze": True, "scale": "linear"}
    new, lifted = [("n", "a", 1.0), ("m", "n", -1.0)], [("n", "c", 4.0), ("m", "x", 5.0)]
    alone = corrclust.solve(new, lifted=lifted, **options)
    with_old = corrclust.solve([*new, ("a", "x", 7.0)], lifted=[*lifted, ("a", "b", -3.0)], **options)
    assert spelled(alone) == spelled(with_old) == "abcn|m|xy|z"
    assert alone.verify().cost == with_old.cost == 5


def test_opaque_names_replace_those_that_hold_ids_once():
    pairs = odds(("ann", "bo", 9), ("cy", "di", 9))
    first = corrclust.solve(pairs)
    second = corrclust.solve(pairs, previous=first, freeze=True, deleted=["ann"], opaque_names=True)
    assert not any(record in name.lower() for name in named(second) for record in first.ids)
    assert [row[2] for row in second.changes if row[0] == "renamed"] == ["ann", "cy"]
    assert named(corrclust.solve(odds(), previous=second, freeze=True, opaque_names=True)) == named(second)
    assert set(named(frozen(opaque_names=True))) == {"E1", "E2", "E3"}


ID_TYPES = [pa.int32(), pa.uint32(), pa.int64(), pa.float64(), pa.string(), pa.large_string(), pa.uuid()]


@pytest.mark.parametrize("kind", ID_TYPES, ids=str)
def test_the_clusters_replace_the_earlier_file_and_keep_its_types(kind, command, tmp_path):
    def write(left, right):
        def ids(numbers):
            if kind == pa.uuid():
                return pa.array([uuid.UUID(int=number).bytes for number in numbers], kind)
            return pa.array(numbers).cast(kind)

        pq.write_table(pa.table({"id_l": ids(left), "id_r": ids(right), "match_weight": [9.0] * 2}), tmp_path / "p.pq")

    write([1, 3], [2, 4])
    command("solve", "p.pq", "-o", "clusters.pq")
    first = pq.read_table(tmp_path / "clusters.pq")
    write([5, 6], [1, 7])
    again = ["--previous", "clusters.pq", "--freeze", "-o", "clusters.pq"]
    command("solve", "p.pq", *again)
    assert pq.read_schema(tmp_path / "clusters.pq") == first.schema

    (tmp_path / "p.csv").write_text("id_l,id_r,match_weight\n")
    command("solve", "p.csv", *again)
    last = pq.read_table(tmp_path / "clusters.pq")
    assert last.schema == first.schema and last[:4] == first and len(set(last["cluster_id"].to_pylist())) == 3


@pytest.mark.parametrize(
    ("earlier", "flags", "cause"),
    [
        ("id,cluster_id,name\na,E1,Ann\n", "--freeze", '"name"'),
        ("id,cluster_id\na,E1\nb,E2\nc,E3\n", "", "2 of its 3 records"),
        ("id,cluster_id\na,E1\n", "--freeze --output-format edits", "also an input"),
    ],
)
def test_the_earlier_file_is_not_replaced_where_that_loses_data(earlier, flags, cause, command, tmp_path):
    (tmp_path / "old.csv").write_text(earlier)
    odds(("a", "n", 9)).to_csv(tmp_path / "p.csv", index=False)
    assert cause in command("solve", "p.csv", "--previous", "old.csv", "-o", "old.csv", *flags.split(), status=2)
    assert (tmp_path / "old.csv").read_text() == earlier


class History:
    """Records of true entities, with scores that are sometimes wrong, and a steward who is always right."""

    def __init__(self, seed, spell):
        self.rng, self.numbers, self.spell = random.Random(seed), itertools.count(1), spell
        self.entities, self.away, self.answers = {}, [], {}

    def some(self, records, most):
        return self.rng.sample(sorted(records), min(len(records), self.rng.randint(0, most)))

    def day(self, clusters):
        """Returns the pairs, and the records that are deleted, updated and new."""
        deleted = self.some(self.entities, 5)
        # Now and then a whole cluster goes, and its name retires.
        deleted += [record for name in self.some(clusters, 1) for record in sorted(clusters[name] - set(deleted))]
        labelled = {record for pair in self.answers for record in pair}
        updated = self.some(set(self.entities) - set(deleted) - labelled, 3)
        returning = self.some(self.away, 3)
        new = returning + [self.spell(next(self.numbers)) for _ in range(6 if clusters else 40)]
        self.away = [record for record in self.away if record not in returning] + deleted
        for record in deleted:
            del self.entities[record]
        self.answers = {pair: same for pair, same in self.answers.items() if not set(pair) & set(deleted)}
        self.entities |= {record: self.rng.randrange(18) for record in new + updated}
        pairs = []
        for u, v in itertools.combinations(sorted(self.entities), 2):
            if {u, v} & {*new, *updated} and (self.same(u, v) or self.rng.random() < 0.04):
                pairs.append((u, v, self.rng.gauss(4 if self.same(u, v) else -1, 4)))
        return pairs, deleted, updated, new

    def same(self, u, v):
        return self.entities[u] == self.entities[v]

    def review(self, names):
        """Answers on a few pairs that the clusters have wrong."""
        present = sorted(set(names) & set(self.entities))
        wrong = [(u, v) for u, v in itertools.combinations(present, 2) if (names[u] == names[v]) != self.same(u, v)]
        answers = {pair: int(self.same(*pair)) for pair in self.some(wrong, 2)}
        self.answers |= answers
        return answers


@pytest.mark.parametrize(
    ("seed", "kind", "opaque"), [(0, pa.string(), False), (1, pa.int32(), False), (2, pa.string(), True)], ids=str
)
def test_twenty_days(seed, kind, opaque, command, tmp_path):
    def write(name, columns, rows):
        types = [pa.float64() if column.startswith("match") else kind for column in columns]
        table = {column: pa.array([row[at] for row in rows], types[at]) for at, column in enumerate(columns)}
        pq.write_table(pa.table(table), tmp_path / f"{name}.pq")
        return [f"--{name}", f"{name}.pq"]

    history = History(seed, (lambda number: f"r{number}") if kind == pa.string() else int)
    names, clusters, retired, schemas, kinds_of_change = {}, {}, set(), [], set()
    for day in range(20):
        pairs, deleted, updated, new = history.day(clusters)
        answered = history.review(names)
        write("pairs", ["id_l", "id_r", "match_weight"], pairs)
        flags = write("vertices", ["id"], [[record] for record in new]) + ["--opaque-names"] * opaque
        if day > 0:
            flags += ["--previous", "clusters.pq", "--freeze", "--changes", "changes.pq"]
            flags += write("deleted", ["id"], [[record] for record in deleted])
            flags += write("updated", ["id"], [[record] for record in updated])
            flags += write("labels", ["id_l", "id_r", "match"], [(*p, same) for p, same in history.answers.items()])
        command("solve", "pairs.pq", "-o", "clusters.pq", "--summary", "summary.json", *flags)

        table, earlier, before = pq.read_table(tmp_path / "clusters.pq"), clusters, names
        names, clusters = dict(zip(*table.to_pydict().values(), strict=True)), {}
        for record, name in names.items():
            clusters.setdefault(name, set()).add(record)
        schemas.append(table.schema)
        assert set(names) == set(history.entities)
        assert len(clusters) == json.loads((tmp_path / "summary.json").read_text())["clusters"]
        assert all((names[u] == names[v]) == same for (u, v), same in history.answers.items())
        assert not retired & set(clusters)
        retired |= set(earlier) - set(clusters)
        assert not opaque or not any(record in name for record in [*names, *history.away] for name in clusters)

        # A cluster that no new label reaches keeps its name and its records, and takes in no other frozen one.
        staying = set(before) - {*deleted, *updated}
        labelled = {record for pair in answered for record in pair}
        for _ in history.answers:
            labelled |= {
                record for pair, same in history.answers.items() if same and labelled & {*pair} for record in pair
            }
        for name, members in earlier.items():
            if members & staying and not members & staying & labelled:
                assert clusters[name] & staying == members & staying
        if day > 0:
            changes = pq.read_table(tmp_path / "changes.pq").to_pydict()
            changed = {name for name in earlier | clusters if earlier.get(name) != clusters.get(name)}
            assert {*changes["cluster_id"], *changes["previous_id"]} - {None} == changed
            kinds_of_change |= set(changes["change"])
    assert all(schema == schemas[0] for schema in schemas)
    assert kinds_of_change == {"new", "grown", "merged", "split", "shrunk", "gone"} and len(retired) > 10
