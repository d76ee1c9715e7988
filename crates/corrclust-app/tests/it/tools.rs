//! Files that the real tools wrote. `fixtures/README.md` says how.

use std::path::{Path, PathBuf};

use corrclust_app::{Dataset, Options};
use corrclust_io::{Format, Input, Result, Scale, Table, read_clusters};

use crate::{assert_reads, assert_refused, clusters_of, defaults, show_labels};

const FAMILIES: &str = "s1 s2 s3|s4 s5|s6";

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

fn read(name: &str, options: &Options) -> Result<Dataset> {
    corrclust_app::read(Input::File(&fixture(name)), options)
}

fn at(threshold: f64) -> Options {
    Options { threshold: Some(threshold), ..defaults() }
}

#[test]
fn sequence_searches_go_by_e_value() {
    let plain = ["blast.tsv", "blast.csv", "diamond.tsv", "mmseqs.m8"];
    let named = ["blast-commented.tsv", "diamond-header.tsv", "diamond-verbose.tsv", "mmseqs-header.m8"];
    for name in plain.into_iter().chain(named) {
        let dataset = read(name, &Options { format: Some(Format::Blast), ..at(1e-5) }).unwrap();
        assert_eq!((&*clusters_of(&dataset), dataset.reading.scale), (FAMILIES, Some(Scale::EValue)), "{name}");
        // Which score a bare threshold is for is anyone's guess.
        assert!(!read(name, &at(50.0)).unwrap_err().advice().is_empty(), "{name}");
        let by_bits = read(name, &Options { weight_column: Some("12".into()), ..at(100.0) }).unwrap();
        assert_eq!(clusters_of(&by_bits), FAMILIES, "{name}");
    }
}

#[test]
fn distances_of_mash_and_phylip() {
    for name in ["mash.tsv", "mash-edges.tsv", "mash-triangle.txt"] {
        assert_eq!(clusters_of(&read(name, &at(0.05)).unwrap()), FAMILIES, "{name}");
    }
    assert!(read("mash-table.tsv", &at(0.05)).unwrap_err().to_string().contains("--scale distance"));
    let table = read("mash-table.tsv", &Options { scale: Some(Scale::Distance), ..at(0.05) }).unwrap();
    assert_eq!(clusters_of(&table), FAMILIES);
    let [square, lower] = ["phylip-square.txt", "phylip-lower.txt"].map(|name| read(name, &at(0.05)).unwrap());
    assert_eq!(clusters_of(&square), "Sp. n7 Sp. n8 Sp. n9 s1 s2 s3|s4 s5|s6");
    assert!(square.problem.pairs().eq(lower.problem.pairs()));
}

#[test]
fn clusters_of_mcl_and_mmseqs() {
    let ids = read("mash.tsv", &at(0.05)).unwrap().ids;
    for name in ["mcl.txt", "mmseqs-clusters.tsv"] {
        let clusters = read_clusters(&Table::File(fixture(name)), &ids).unwrap();
        assert_eq!(
            (&*show_labels(&ids, &clusters.labels), clusters.missing, clusters.unknown),
            (FAMILIES, vec![], vec![])
        );
    }
}

#[test]
fn splink_with_its_own_names_for_ids_and_sources() {
    let jobs = [("dedupe", "0 1|2 3|4 5"), ("link", "a/0 a/1 b/0 b/1|a/2 a/3 b/2 b/3|a/4 a/5 b/4 b/5")];
    for (version, (job, expected)) in [4, 5].into_iter().flat_map(|version| jobs.map(|job| (version, job))) {
        let name = |table: &str| format!("splink{version}-{job}-{table}.csv");
        let dataset = read(&name("predictions"), &defaults()).unwrap();
        assert_eq!((&*clusters_of(&dataset), dataset.reading.scale), (expected, Some(Scale::LogOdds)));
        let certain = read(&name("deterministic"), &defaults()).unwrap();
        assert_eq!((&*clusters_of(&certain), certain.reading.scale), (expected, None));
        let theirs = read_clusters(&Table::File(fixture(&name("clusters"))), &dataset.ids).unwrap();
        assert_eq!(show_labels(&dataset.ids, &theirs.labels), expected);
    }
}

#[test]
fn hits_in_chosen_columns_are_not_taken_for_the_usual_ones() {
    let blast = Options { format: Some(Format::Blast), ..at(1e-10) };
    let hit = |last_two: &str| format!("a\tb\t77.3\t220\t50\t0\t1\t220\t1\t220\t{last_two}\n");
    assert_reads(hit("1e-30\t359"), &blast, "a b | a-b:20 | -10");
    assert_reads(hit("10\t18"), &blast, "a b | a-b:-11 | -10");
    for other in ["359\t1e-30", "290\t220"] {
        assert_refused(hit(other), &blast, "not BLAST's twelve usual columns");
    }
    let last = Options { weight_column: Some("12".into()), scale: Some(Scale::EValue), ..blast.clone() };
    assert_reads(hit("359\t1e-30"), &last, "a b | a-b:20 | -10");

    let by_bits = "# Fields: query id, subject id, bit score\na\tb\t300\na\tb\t40\n";
    assert_refused(by_bits, &blast, "no column of e-values");
    assert_reads(by_bits, &at(100.0), "a b | a-b:200 | -100");
    assert_refused("qseqid\tsseqid\tbitscore\na\tb\t300\nc\t*\t-1\n", &at(100.0), "--unal");

    assert_refused("a\tb\t1e-30\nb\tc\t1e-50\na\tc\t0.1\n", &at(1e-10), "may be e-values");
    let fifth = Options { weight_column: Some("5".into()), ..last };
    assert_refused("a\t290\tb\t220\t1e-30\nb\t220\ta\t290\t1e-30\n", &fifth, "--id-columns 1,3");
}

#[test]
fn a_name_in_a_triangle_may_end_in_a_number() {
    let triangle = "\t3\nx strain 0\ny strain 0\t0\nz strain 1\t1\t0.25\n";
    let pairs = "x strain 0-y strain 0:0.5 x strain 0-z strain 1:-0.5 y strain 0-z strain 1:0.25";
    assert_reads(triangle, &at(0.5), &format!("x strain 0 y strain 0 z strain 1 | {pairs} | 0"));
}

#[test]
fn graphs_that_are_no_lists_of_edges_are_refused_by_name() {
    for (text, name) in [
        ("# a\nb 2\nc 3\n# b\nc 1\n", "LGL"),
        ("<?xml version='1.0' encoding='utf-8'?>\n<graphml>\n", "GraphML"),
        ("*Vertices 2\n*Edges\n1 2\n", "Pajek"),
        ("graph [\n  node [\n", "GML"),
        ("a b {'weight': 2}\nb c {}\n", "write_weighted_edgelist"),
    ] {
        assert_refused(text, &defaults(), name);
    }
    assert_reads("# a\na b\na c\n# b\nb c\n", &defaults(), "a b c | a-b:1 a-c:1 b-c:1 | -1");
}
