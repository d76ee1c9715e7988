use corrclust_app::Options;
use corrclust_io::read_clusters;

use crate::{Folder, assert_reads, assert_refused, defaults, read};

const PAIRS: &str = "a b 1\nb c -1\nc d 1\n";
const LINK_JOB: &str = "source_l,id_l,source_r,id_r,weight\nx,1,y,1,2\nx,2,y,1,1\n";

#[test]
fn listed_vertices_join_those_of_the_pairs() {
    let folder = Folder::new();
    for list in
        ["a\nZ z\n", "a,\nZ z,\n", "id;\nZ z;\n", "id\nZ z\n", "name,unique_id\nAnn,a\nZoe,Z z\n", ",id\n0,Z z\n"]
    {
        let options = Options { vertices: Some(folder.table("ids", list)), ..defaults() };
        assert_reads("a b -1\n", &options, "Z z a b | a-b:-1 | 0");
    }
    let options = Options { vertices: Some(folder.table("ids", "key\n7\n")), ..defaults() };
    assert_reads("1 2 -1\n", &options, "1 2 7 | 1-2:-1 | 0");
    assert_refused(LINK_JOB, &options, "in a link job");
    let options = Options { vertices: Some(folder.table("ids", "id,source\n7,y\n")), ..defaults() };
    assert_reads(LINK_JOB, &Options { unlisted: Some(-1.0), ..options }, "x/1 x/2 y/1 y/7 | x/1-y/1:2 x/2-y/1:1 | -1");
}

#[test]
fn a_first_row_that_is_no_known_record_may_be_a_header() {
    let folder = Folder::new();
    let with = |list, side_header| Options { vertices: Some(folder.table("ids", list)), side_header, ..defaults() };
    for list in ["Kunde\nann\nzoe\n", "zoe\nann\n", "```\nann\n```x\n"] {
        assert_refused("ann bo -1\n", &with(list, None), "--side-header");
    }
    for (list, header) in [("Kunde\nzoe\n", Some(true)), ("zoe\nann\n", Some(false)), ("ann\nzoe\n", Some(true))] {
        assert_reads("ann bo -1\n", &with(list, header), "ann bo zoe | ann-bo:-1 | 0");
    }
}

#[test]
fn rules_name_records_as_the_pairs_do() {
    let folder = Folder::new();
    let must_link = |pairs, rules| {
        let options = Options { must_link: Some(folder.table("rules", rules)), unlisted: Some(0.0), ..defaults() };
        read(pairs, &options)
            .map(|dataset| dataset.problem.rules().must_link.clone())
            .map_err(|error| error.to_string())
    };
    for rules in ["a c\n", "id_l,id_r\na,c\n", "why,left,right\nsame phone,a,c\n"] {
        assert_eq!(must_link(PAIRS, rules), Ok(vec![(0, 2)]));
    }
    for rules in ["x/1,y/1\n", "x,1,y,1\n", "id_l,id_r,source_l,source_r\n1,1,x,y\n"] {
        assert_eq!(must_link(LINK_JOB, rules), Ok(vec![(0, 2)]));
    }
    assert!(must_link(PAIRS, "a c\na z\n").unwrap_err().contains("rules, line 2: \"z\" is in no pair"));
    assert!(must_link(PAIRS, "a,c\n,b\n").unwrap_err().contains("line 2: an id is missing"));
    assert!(must_link(LINK_JOB, "1,2\n").unwrap_err().contains("SOURCE/ID"));
}

#[test]
fn a_contradiction_shows_its_chain() {
    let folder = Folder::new();
    let (must_link, cannot_link) = (Some(folder.table("must", "a b\nd b\n")), Some(folder.table("cannot", "a d\n")));
    let chain = r#"must-links join "a" = "b" = "d", but "a" and "d" are a cannot-link pair"#;
    assert_refused(PAIRS, &Options { must_link, cannot_link, ..defaults() }, chain);

    let one_per_source = Options { one_per_source: true, ..defaults() };
    assert_refused(LINK_JOB, &one_per_source, "no weight is negative");
    let one_per_source = Options { threshold: Some(0.0), ..one_per_source };
    assert_eq!(read(LINK_JOB, &one_per_source).unwrap().problem.rules().sources, [0, 0, 1]);
    assert_refused(PAIRS, &one_per_source, "--source-columns");
    let must_link = Some(folder.table("must", "x/1 y/1\nx/2 y/1\n"));
    assert_refused(LINK_JOB, &Options { must_link, ..one_per_source }, r#""x/1" and "x/2" come from one source"#);
}

#[test]
fn cluster_files_are_held_against_the_vertices() {
    let (folder, ids) = (Folder::new(), read(PAIRS, &defaults()).unwrap().ids);
    let files = [
        "id,cluster_id\nd,7\nb,a\nc,7\nz,q\n",
        "d\tone two\nz\t5\nb\t3\nc\tone two\n",
        "cluster_id,note,id\n1,,c\n1,,d\n2,,b\n3,,z\n",
    ];
    for text in files {
        let clusters = read_clusters(&folder.table("clusters", text), &ids).unwrap();
        assert_eq!((clusters.labels, clusters.missing), (vec![0, 1, 2, 2], vec![0]));
        assert_eq!(clusters.unknown, [("z".into(), 3)]);
    }
    let error = read_clusters(&folder.table("clusters", "a,1\nb,1\na,2\n"), &ids).unwrap_err();
    assert!(error.to_string().contains("line 3: \"a\" is in two clusters"));
}
