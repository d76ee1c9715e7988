//! Weights in context, labels, rules for groups, and earlier clusters.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

use corrclust::analysis::Partition;
use corrclust_app::{Clustered, Dataset, Options, Weighting};
use corrclust_io::{Input, Result, Table, TableFormat, write_table};
use fastrand::Rng;
use tempfile::TempDir;

const ODDS: &str = "id_l,id_r,match_weight\n";
const LINKS: &str = "source_dataset_l,unique_id_l,source_dataset_r,unique_id_r,match_weight\n";

struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn table(&self, name: &str, content: &str) -> Table {
        std::fs::write(self.0.path().join(name), content).unwrap();
        Table::File(self.0.path().join(name))
    }

    fn previous(&self, rows: &str, freeze: bool) -> Options {
        let head = if rows.lines().all(|row| row.matches(',').count() == 2) { "source," } else { "" };
        let previous = Some(self.table("previous.csv", &format!("{head}id,cluster_id\n{rows}")));
        Options { previous, freeze, ..Options::default() }
    }

    fn labels(&self, rows: &str) -> Options {
        Options { labels: vec![self.table("labels.csv", &format!("id_l,id_r,match\n{rows}"))], ..Options::default() }
    }
}

fn read(text: &str, options: &Options) -> Result<Dataset> {
    corrclust_app::read(Input::Bytes(text.as_bytes()), options)
}

fn solved<T>(text: &str, options: &Options, look: impl FnOnce(&Clustered) -> T) -> T {
    let dataset = read(text, options).unwrap();
    let labels = corrclust_app::run(&dataset, &Default::default(), Default::default()).unwrap().solution.labels;
    assert_eq!(dataset.broken_rule(&labels), None);
    look(&Clustered::new(&dataset, Partition::new(&labels).unwrap()).unwrap())
}

/// As `a b|c`.
fn clusters(text: &str, options: &Options) -> String {
    solved(text, options, |Clustered { dataset, clustering, .. }| {
        let members = |label| clustering.members(label).iter().map(|&v| dataset.ids.name(v)).collect::<Vec<_>>();
        (0..clustering.sizes().len() as u32).map(|label| members(label).join(" ")).collect::<Vec<_>>().join("|")
    })
}

fn names(text: &str, options: &Options) -> HashMap<String, String> {
    solved(text, options, |clustered| {
        let ids = &clustered.dataset.ids;
        (0..ids.len() as u32).map(|v| (ids.name(v).into(), clustered.cluster_name(v))).collect()
    })
}

fn weights(text: &str, options: &Options) -> HashMap<(String, String), f64> {
    let Dataset { problem, ids, .. } = read(text, options).unwrap();
    problem.pairs().map(|pair| ((ids.name(pair.u).into(), ids.name(pair.v).into()), pair.weight)).collect()
}

fn rows(head: &str, count: usize, row: impl Fn(usize) -> String) -> String {
    (0..count).fold(head.into(), |text, index| text + &row(index) + "\n")
}

#[test]
fn records_that_sure_matches_join_stay_together() {
    let hub = rows("id_l,id_r,match_probability\n0,x,0.4\n1,x,0.3\n", 5000, |v| format!("0,{},0.99", v + 1));
    for threshold in [None, Some(0.95)] {
        let sizes = solved(&hub, &Options { threshold, ..Options::default() }, |c| c.clustering.sizes().max());
        assert!(sizes >= Some(5001));
    }
    let chain = rows(ODDS, 2000, |v| format!("{v},{},7", v + 1));
    assert!(!clusters(&chain, &Options::default()).contains('|'));
}

#[test]
fn a_chain_of_doubtful_matches_ends() {
    let chain = rows("id_l,id_r,similarity\nx,y,1\n", 200, |v| format!("{v},{},0.88", v + 1));
    let options = Options { threshold: Some(0.7), ..Options::default() };
    let largest = |options: &Options| solved(&chain, options, |c| c.clustering.sizes().max().unwrap());
    assert!((2..20).contains(&largest(&options)));
    assert_eq!(largest(&Options { weighting: Some(Weighting::Plain), ..options }), 201);
}

#[test]
fn one_garbled_record_does_not_split_its_cluster() {
    let text = format!("{ODDS}a,b,9\na,c,9\nb,c,9\na,d,3\nb,d,-3\nc,d,-3\n");
    assert_eq!(clusters(&text, &Options::default()), "a b c d");
    assert_eq!(clusters(&text, &Options { unlisted: Some(-0.1), ..Options::default() }), "a b c|d");
}

#[test]
fn weights_match_a_worked_example() {
    // For a-b, the neighbourhoods share c, at 0.8 each: 1 + 8 (0.64 - 0.3 * 0.64) / (0.64 + 0.5).
    let text = format!("{ODDS}a,b,1\na,c,2\nb,c,2\nx,y,-5\n");
    let (found, problem) = (weights(&text, &Options::default()), read(&text, &Options::default()).unwrap().problem);
    assert_eq!([("a", "b"), ("x", "y")].map(|(u, v)| found[&(u.into(), v.into())]), [4.1439, -1.0]);
    // The roots of the mean of 1/3 and 1/5, twice, and of 1/5.
    assert_eq!(problem.masses(), [0.52, 0.52, 0.45, 0.0, 0.0]);
}

#[test]
fn a_similarity_weighs_the_same_in_any_unit_or_as_a_distance() {
    let scores = [("a,b", 96.0), ("b,c", 80.0), ("a,c", 64.0), ("c,d", 10.0)];
    let at = |column: &str, convert: fn(f64) -> f64| {
        let text = rows(&format!("id_l,id_r,{column}\n"), 4, |i| format!("{},{}", scores[i].0, convert(scores[i].1)));
        weights(&text, &Options { threshold: Some(convert(75.0)), ..Options::default() })
    };
    assert_eq!(at("similarity", |score| score), at("similarity", |score| score / 100.0));
    let text = rows("", 4, |i| format!("{},{}", scores[i].0, 100.0 - scores[i].1));
    let distances = Options { scale: Some(corrclust_io::Scale::Distance), threshold: Some(25.0), ..Options::default() };
    assert_eq!(at("similarity", |score| score), weights(&text, &distances));
}

#[test]
fn a_pair_below_the_threshold_is_joined_only_if_it_leads_its_rivals() {
    let text = format!("{LINKS}l,1,r,1,-1\nl,1,r,2,-9\nl,3,r,3,-1\nl,4,r,4,-1\nl,4,r,5,-1.5\n");
    let options = Options { one_per_source: true, ..Options::default() };
    assert_eq!(clusters(&text, &options), "l/1 r/1|l/3|l/4|r/2|r/3|r/4|r/5");
}

/// Spark's batches rest on this.
#[test]
fn a_weight_depends_only_on_the_pairs_of_its_two_records() {
    for seed in 0..30 {
        let mut rng = Rng::with_seed(seed);
        let record = |v: usize| format!("s{},{v}", v % 3);
        let all = (0..40).flat_map(|u| (0..u).map(move |v| (u, v)));
        let pairs: Vec<_> = all
            .filter_map(|(u, v)| if rng.u8(..6) == 0 { Some((u, v, rng.f64() * 16.0 - 8.0)) } else { None })
            .collect();
        let text = |keep: &dyn Fn(usize) -> bool| {
            let kept = pairs.iter().filter(|&&(u, v, _)| keep(u) || keep(v));
            kept.fold(LINKS.to_owned(), |text, &(u, v, bits)| text + &format!("{},{},{bits}\n", record(u), record(v)))
        };
        let options = Options { one_per_source: seed % 2 == 0, ..Options::default() };
        let whole = weights(&text(&|_| true), &options);
        let is_inside = |name: &str| name[3..].parse::<usize>().unwrap() < 20;
        for ((u, v), weight) in weights(&text(&|v| v < 20), &options) {
            assert!(!is_inside(&u) || !is_inside(&v) || whole[&(u, v)] == weight);
        }
    }
}

#[test]
fn labels_that_were_not_drawn_fairly_are_rules_and_move_no_threshold() {
    let folder = Folder::new();
    let text = rows(ODDS, 60, |v| format!("a{v},b{v},-1"));
    let accepted = folder.labels(&rows("a58,b58,0\na59,b59,\na1,left,1\n", 30, |v| format!("b{v},a{v},1")));
    assert_eq!(solved(&text, &accepted, |clustered| clustered.clustering.sizes().len()), 90);
    let summary = &read(&text, &accepted).unwrap().summary()["labels"];
    assert_eq!(["matches", "non_matches", "blank", "gone"].map(|key| summary[key].as_u64().unwrap()), [30, 1, 1, 1]);
    assert_eq!(summary["threshold"], 0.0);
}

#[test]
fn non_matches_are_no_shared_neighbours() {
    let pairs =
        (0..50).flat_map(|u| (u + 1..50).map(move |v| format!("{u},{v},{}\n", if u == 0 { 0.55 } else { 0.1 })));
    let text = format!("id_l,id_r,match_probability\n{}", pairs.collect::<String>());
    assert_eq!(solved(&text, &Options::default(), |c| c.clustering.sizes().max()), Some(3));
}

#[test]
fn matches_whose_neighbours_were_never_compared_stay_matches() {
    let text = rows("id_l,id_r,match_probability\n", 25, |i| format!("l{},r{},0.8", i / 5, i % 5));
    assert!(!clusters(&text, &Options::default()).contains('|'));
}

#[test]
fn one_far_score_changes_no_other_weight() {
    let options = Options { threshold: Some(50.0), ..Options::default() };
    let text = rows("id_l,id_r,score\n", 12, |v| format!("{v},{},{}", v + 1, 90 + v));
    for far in [200, 5000] {
        let with_outlier = weights(&format!("{text}x,y,{far}\n"), &options);
        assert!(weights(&text, &options).iter().all(|(pair, weight)| with_outlier[pair] == *weight));
    }
}

#[test]
fn strictness_runs_from_connected_components_to_average_linkage() {
    // Two sure triangles with one match between them, and a tail.
    let text = format!("{ODDS}a,b,9\na,c,9\nb,c,9\nx,y,9\nx,z,9\ny,z,9\nc,x,1\na,y,-20\nz,t,9\nt,u,-1\n");
    let at = |strictness| Options { strictness: Some(strictness), ..Options::default() };
    let found = [0.0, 0.5, 1.0].map(|strictness| clusters(&text, &at(strictness)));
    assert_eq!(found[..2], ["a b c t x y z|u", "a b c|t x y z|u"]);
    assert_eq!(found[2], "a b c|t|u|x y z");
    assert_eq!(weights(&text, &at(0.5)), weights(&text, &Options::default()));
    assert!(read(&text, &at(1.5)).is_err() && read(&text, &Options { unlisted: Some(-1.0), ..at(0.5) }).is_err());
}

#[test]
fn labels_of_which_no_id_is_a_record_are_refused() {
    let folder = Folder::new();
    let error = read(&format!("{ODDS}1,2,3\n"), &folder.labels("1.0,2.0,0\n")).unwrap_err().to_string();
    assert!(error.contains("labels.csv: none of these ids"), "{error}");
}

#[test]
fn a_label_speaks_for_the_copies_of_its_records() {
    let copies = "a1,a2,12\na1,a3,12\na2,a3,12\nb1,b2,12\nb1,b3,12\nb2,b3,12\n";
    for (bits, answer, expected) in [(9, 0, "a1 a2 a3|b1 b2 b3"), (-40, 1, "a1 a2 a3 b1 b2 b3")] {
        let text = rows(&format!("{ODDS}{copies}"), 9, |i| format!("a{},b{},{bits}", 1 + i / 3, 1 + i % 3));
        let folder = Folder::new();
        let options = folder.labels(&format!("a1,b1,{answer}\n"));
        assert_eq!(clusters(&text, &options), expected);
        assert_ne!(clusters(&text, &Options { labels_as_rules: true, ..options }), expected);
    }
}

#[test]
fn of_two_answers_on_a_pair_the_later_file_wins_and_an_even_score_is_none() {
    let (folder, text) = (Folder::new(), format!("{ODDS}a,b,1\nc,d,-1\n"));
    let first = folder.table("first.csv", "id_l,id_r,match\na,b,1\nc,d,1\n");
    let second = folder.table("second.csv", "id_l,id_r,clerical_match_score\nb,a,0.1\nc,d,0.5\n");
    let options = Options { labels: vec![first, second], ..Options::default() };
    assert_eq!(clusters(&text, &options), "a|b|c d");
    let summary = &read(&text, &options).unwrap().summary()["labels"];
    assert_eq!([&summary["replaced"], &summary["blank"]], [1, 1]);
    assert!(read(&text, &folder.labels("a,b,1\nb,a,0\n")).unwrap_err().to_string().contains("contradict"));
}

#[test]
fn a_contradiction_names_the_rows_of_its_labels() {
    let (folder, text) = (Folder::new(), format!("{ODDS}a,b,1\nb,c,1\n"));
    let message = read(&text, &folder.labels("a,b,1\nc,a,0\nb,c,1\n")).unwrap_err().to_string();
    let lines: Vec<_> = message.lines().collect();
    assert!(lines[0].contains(r#"join "a" = "b" = "c""#), "{message}");
    assert!(lines.len() == 4 && lines[1..].iter().all(|line| line.contains("labels.csv, ")), "{message}");
    assert!(lines[3].contains(r#""a" ≠ "c""#) && lines[3].ends_with("labelled no match"), "{message}");

    let must_link = Some(folder.table("must.csv", "id_l,id_r\na,b\n"));
    let options = Options { must_link, ..folder.previous("a,E1\nb,E2\n", true) };
    assert!(read(&text, &options).unwrap_err().to_string().contains(r#"in the frozen clusters "E1" and "E2""#));
}

#[test]
fn groups_are_all_the_same_or_all_distinct() {
    let folder = Folder::new();
    let same = Some(folder.table("same.csv", "id,group\na,1\nc,1\nz,1\nb,2\n"));
    let text = format!("{ODDS}a,b,-9\nb,c,-9\n");
    assert_eq!(clusters(&text, &Options { all_same: same, ..Options::default() }), "a c z|b");

    // Each way of stating a set: pair by pair, as a source, and within components since it overlaps a source.
    for size in [5, 50] {
        let text = rows(ODDS, size + 1, |v| format!("hub,{v},{}", 100 - v));
        let sets = rows("id,group\n", size, |v| format!("{v},one\n{},two", v + 1));
        let options = Options { all_distinct: Some(folder.table("distinct.csv", &sets)), ..Options::default() };
        assert!(clusters(&text, &options).starts_with(&format!("0 {size} hub|1|2|")));
    }
}

#[test]
fn only_the_named_sources_are_free_of_duplicates() {
    let text = format!("{LINKS}raw,1,ref,1,7\nraw,2,ref,1,7\nraw,1,raw,2,7\nraw,2,ref,2,3\n");
    let naming = |name: &str| Options { distinct_source: vec![name.into()], ..Options::default() };
    assert_eq!(clusters(&text, &naming("ref")), "raw/1 raw/2 ref/1|ref/2");
    assert!(read(&text, &naming("reg")).unwrap_err().to_string().contains(r#"the sources are "raw", "ref""#));
}

#[test]
fn names_go_by_overlap_and_the_changes_are_logged() {
    let folder = Folder::new();
    let previous = "a1,A\na2,A\nb1,B\nb2,B\nc1,C\nd1,D\nd2,D\nd3,D\ne1,E\nf1,F\nf2,F\ng1,G\n";
    let text = format!("{ODDS}a1,a2,9\na0,a1,9\nb1,b2,9\nb1,c1,9\nd1,d2,-9\nd2,d3,9\nn1,n2,9\nf1,g1,-9\n");
    let found = names(&text, &folder.previous(previous, false));
    assert_eq!(["a0", "c1", "d3", "f1"].map(|record| &found[record]), ["A", "B", "D", "F"]);
    let log = solved(&text, &folder.previous(previous, false), |clustered| {
        let mut log = Vec::new();
        write_table(&mut log, TableFormat::Csv, &clustered.changes().unwrap()).unwrap();
        String::from_utf8(log).unwrap().replace(&found["d1"], "made").replace(&found["n1"], "fresh")
    });
    let expected = "change,cluster_id,previous_id,shared,size\nnew,fresh,,0,2\ngrown,A,A,2,3\nmerged,B,B,2,3\n\
                    merged,B,C,1,3\nsplit,made,D,1,1\nsplit,D,D,2,2\nshrunk,F,F,1,1\ngone,,E,0,0\n";
    assert_eq!(log, expected);
}

#[test]
fn a_retired_name_never_returns() {
    for (seed, prefix) in (0..20).zip(["r", ""].into_iter().cycle()) {
        let (folder, mut rng, mut options) = (Folder::new(), Rng::with_seed(seed), Options::default());
        let (mut live, mut retired) = (HashSet::new(), HashSet::new());
        for records in 10..20 {
            let signs: Vec<_> = (0..records).map(|_| if rng.bool() { 9 } else { -9 }).collect();
            let text = rows(ODDS, records, |v| format!("{prefix}{v},{prefix}{},{}", v + 1, signs[v]));
            let found = names(&text, &options);
            let today: HashSet<_> = found.values().cloned().collect();
            assert_eq!(today.len(), 1 + signs.iter().filter(|&&sign| sign < 0).count(), "one name for each cluster");
            assert!(today.is_disjoint(&retired));
            retired.extend(live.difference(&today).cloned());
            live = today;
            let mut table = String::new();
            found.iter().for_each(|(record, name)| writeln!(table, "{record},{name}").unwrap());
            options = folder.previous(&table, false);
            assert_eq!(names(&text, &options), found, "a run on the same pairs renames nothing");
        }
    }
}

#[test]
fn frozen_clusters_stay_whole_and_apart() {
    let folder = Folder::new();
    for count in [3, 100] {
        let options = folder.previous(&rows("", count, |v| format!("a{v},E{v}\nb{v},E{v}")), true);
        let new = rows(ODDS, count, |v| format!("new,b{v},{}", 9 + usize::from(v == 1)));
        let found = names(&new, &options);
        assert_eq!(found["new"], "E1");
        assert!((0..count).all(|v| ["a", "b"].iter().all(|end| found[&format!("{end}{v}")] == format!("E{v}"))));
        assert_eq!(names(&format!("{new}a0,b0,-50\na0,a1,50\n"), &options), found);

        let halves = folder.previous(&rows("", count, |v| format!("s{},{v},E{v}", v % 2)), true);
        let new = rows(LINKS, count, |v| format!("s2,new,s{},{v},{}", v % 2, 9 + usize::from(v == 1)));
        let found = names(&new, &Options { one_per_source: true, ..halves });
        assert_eq!((&*found["s2/new"], found.values().collect::<HashSet<_>>().len()), ("E1", count));
    }
}
