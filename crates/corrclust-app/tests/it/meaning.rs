//! What a table means: evidence is used or the table is refused, and following the advice gives the right problem.

use corrclust_app::{Given, Options};
use corrclust_io::{ErrorKind, Format, read_clusters, read_links};

use crate::{Folder, assert_reads, assert_refused, defaults, read, show, show_labels};

fn plain(threshold: Option<f64>) -> Options {
    Options { threshold, ..defaults() }
}

/// Asserts a refusal, and that one of the ways out that it names reads as expected.
#[track_caller]
fn assert_advice_gives(text: &str, options: &Options, expected: &str) {
    let error = read(text, options).map(|dataset| show(&dataset)).expect_err(text);
    assert_eq!(error.kind(), ErrorKind::Ambiguous, "{error}");
    let follow = |advice: &corrclust_io::Advice| {
        let mut options = options.clone();
        for (name, value) in &advice.options {
            let value = match value.as_deref() {
                None | Some("yes") => Given::Flag(true),
                Some("no") => Given::Flag(false),
                Some(two) if name.ends_with("columns") => {
                    Given::List(two.split(',').map(|name| Given::Text(name.into())).collect())
                }
                Some(text) => Given::Text(text.into()),
            };
            options.set(name, value).ok()?;
        }
        read(text, &options).ok().map(|dataset| show(&dataset))
    };
    let outcomes: Vec<_> = error.advice().iter().filter_map(follow).collect();
    assert!(outcomes.iter().any(|outcome| outcome == expected), "{error} leads to {outcomes:?}");
}

#[test]
fn evidence_in_any_notation_is_used() {
    let signs = "a b c d | a-b:1 c-d:-1 | 0";
    for (yes, no) in [("match", "non-match"), ("TRUE", "FALSE"), ("Yes", "No"), ("+", "-"), ("same", "different")] {
        assert_reads(format!("id_l,id_r,decision\na,b,{yes}\nc,d,{no}\n"), &defaults(), signs);
        assert_reads(format!("one,two,result\na,b,{yes}\nc,d,{no}\n"), &defaults(), signs);
        assert_reads(format!("a\tb\t{yes}\nc\td\t{no}\n"), &defaults(), signs);
    }
    assert_reads("id_l,id_r,is_match\na,b,1\nc,d,0\n", &defaults(), signs);
    let percent = "id_l,id_r,confidence\na,b,57%\nc,d,2.5 %\n";
    assert_reads(percent, &plain(Some(0.5)), "a b c d | a-b:0.07 c-d:-0.475 | 0");
    assert_refused(percent, &plain(Some(50.0)), "--threshold 0.5");
    assert_refused(percent, &defaults(), "no weight is negative");
    assert_refused("u,v,match\na,b,yes\nb,c,no\nc,d,maybe\n", &defaults(), "line 4");
}

#[test]
fn a_column_that_could_be_evidence_is_not_passed_over() {
    assert_advice_gives("id_l,id_r,kind\na,b,dubbel\nc,d,anders\n", &defaults(), "a b c d | a-b:1 c-d:1 | -1");
    assert_advice_gives("id_l,id_r,weight,sign\na,b,3,-1\n", &defaults(), "a b | a-b:-1 | 0");
    assert_advice_gives("id_l,id_r,llr,count\na,b,-3,7\n", &defaults(), "a b | a-b:-3 | 0");
    assert_advice_gives("a b 40 -2\nc d 50 1\n", &defaults(), "a b c d | a-b:-2 c-d:1 | 0");
    assert_reads("id_l,id_r,name_l,name_r\na,b,x,y\n", &defaults(), "a b | a-b:1 | -1");
    assert_reads("from,to,votes_per_day\na,b,-3\n", &defaults(), "a b | a-b:-3 | 0");
    assert_advice_gives("from,to,year\na,b,2024\n", &defaults(), "a b | a-b:1 | -1");
    assert_advice_gives("a b 1407470400\n", &defaults(), "a b | a-b:1 | -1");
    assert_reads("id_l,id_r,count,score\na,b,7,-3\n", &defaults(), "a b | a-b:-3 | 0");
}

#[test]
fn ids_are_known_by_name_or_are_the_only_columns_that_can_be() {
    for header in ["firm_id_l,firm_id_r", "A_id,B_id", "left_key,right_key", "idA,idB", "ltable_id,rtable_id"] {
        assert_reads(format!("{header},name_l,name_r,score\n1,2,ann,bo,-1\n"), &defaults(), "1 2 | 1-2:-1 | 0");
    }
    assert_advice_gives("name_l,name_r,firm_id_l,firm_id_r,score\nann,bo,1,2,-1\n", &defaults(), "1 2 | 1-2:-1 | 0");
    assert_reads("one,two,share,score\n1,2,0.5,-1\n", &defaults(), "1 2 | 1-2:-1 | 0");
    assert_advice_gives("llr,x,y\n-1.5,a,b\n", &defaults(), "a b | a-b:-1.5 | 0");
    assert_advice_gives("-0.5,a,b\n", &defaults(), "a b | a-b:-0.5 | 0");
    assert_advice_gives("tbl_l,tbl_r,id_l,id_r,w\nx,y,1,1,-1\n", &defaults(), "x/1 y/1 | x/1-y/1:-1 | 0");
    let many = "left,right,one,two,w\n".to_owned()
        + &(0..200).map(|row| format!("crm,web,{row},{row},-1\n")).collect::<String>();
    assert_refused(many, &defaults(), "--id-columns one,two");
}

#[test]
fn two_tables_may_both_count_from_zero() {
    let text = "left_id,right_id,score\n0,1,3\n0,0,-1\n";
    assert_advice_gives(text, &defaults(), "left/0 right/0 right/1 | left/0-right/0:-1 left/0-right/1:3 | 0");
    let options = Options { two_tables: true, ..defaults() };
    assert_reads("0 0\n1 0\n", &options, "left/0 left/1 right/0 | left/0-right/0:1 left/1-right/0:1 | -1");
    assert_refused("p cep 2 1\n1 2\n", &options, "--two-tables does not go with the format gr");
    let (folder, ids) = (Folder::new(), read(text, &options).unwrap().ids);
    for rules in ["0,1\n", "left/0,right/1\n", "left_id,right_id\n0,1\n"] {
        assert_eq!(read_links(&folder.table("rules", rules), &ids).unwrap().vertices(&ids).unwrap(), [(0, 2)]);
    }
}

#[test]
fn a_header_is_never_taken_for_a_pair() {
    assert_reads("sep=;\nleft_name;right_name\nann;bob\n", &defaults(), "ann bob | ann-bob:1 | -1");
    for header in ["original,duplicate", "Customer ID,Account ID", "seq1,seq2", "0,1"] {
        assert_advice_gives(&format!("{header}\nann,bob\n"), &defaults(), "ann bob | ann-bob:1 | -1");
    }
    for rows in [1, 7, 8, 30] {
        assert_refused(format!("0,1,2\n{}", "3,4,-0.5\n".repeat(rows)), &defaults(), "can be a header or a pair");
    }
    assert_advice_gives("links,rechts\nk1,k2\n", &defaults(), "k1 k2 | k1-k2:1 | -1");
    let star: String = ('a'..='z').map(|leaf| format!("hub,{leaf}\n")).collect();
    assert_refused(format!("links,rechts\n{star}"), &defaults(), "can be a header or a pair");
    assert_reads("s1,s2\ns3,t2\n", &defaults(), "s1 s2 s3 t2 | s1-s2:1 s3-t2:1 | -1");
}

#[test]
fn a_comment_counts_vertices_only_if_the_ids_bear_it_out() {
    for comment in ["20240131", "2024", "42", "1"] {
        assert_reads(format!("# {comment}\n1 2 3\n2 3 -1\n"), &defaults(), "1 2 3 | 1-2:3 2-3:-1 | 0");
    }
    assert_reads(
        "42 2\n1 2 3\n2 3 -1\n",
        &defaults(),
        &format!("{} | 1-2:3 2-3:-1 | 0", (1..=42).map(|v| v.to_string()).collect::<Vec<_>>().join(" ")),
    );
}

#[test]
fn a_diagonal_below_all_other_values_is_no_similarity() {
    let near = "a b c | a-b:8 a-c:-80 b-c:-82 | 0";
    assert_advice_gives(",a,b,c\na,0,2,90\nb,2,0,92\nc,90,92,0\n", &plain(Some(10.0)), near);
    assert_advice_gives("a a 0\na b 2\na c 90\nb c 92\n", &plain(Some(10.0)), near);
    assert_advice_gives(",a,b,c\na,0,0,9\nb,0,0,9\nc,9,9,0\n", &plain(Some(5.0)), "a b c | a-b:5 a-c:-4 b-c:-4 | 0");
    assert_advice_gives("u,v,edit_distance\na,b,2\na,c,90\nb,c,92\n", &plain(Some(10.0)), near);
    assert_reads(",a,b,c\na,0,1,0\nb,1,0,1\nc,0,1,0\n", &plain(Some(0.5)), "a b c | a-b:0.5 a-c:-0.5 b-c:0.5 | 0");
}

#[test]
fn formats_are_read_as_they_say() {
    let market = |banner: &str, rest: &str| format!("%%MatrixMarket matrix {banner}\n% made up\n{rest}");
    assert_reads(
        market("coordinate real general", "4 4 3\n1 2 1\n1 2 2\n2 1 -5\n"),
        &defaults(),
        "1 2 3 4 | 1-2:-1 | 0",
    );
    assert_reads(market("coordinate pattern symmetric", "3 3 1\n3 1\n"), &defaults(), "1 2 3 | 1-3:1 | -1");
    assert_reads(
        market("array integer symmetric", "3 3\n9\n1\n-2\n9\n3\n9\n"),
        &defaults(),
        "1 2 3 | 1-2:1 1-3:-2 2-3:3 | 0",
    );
    assert_reads(
        market("coordinate real general", "1 2 1\n1 2 -1\n"),
        &defaults(),
        "left/1 right/1 right/2 | left/1-right/2:-1 | 0",
    );
    assert_refused(market("coordinate real skew-symmetric", "2 2 0\n"), &defaults(), "holds no weights");
    assert_refused(market("coordinate real general", "2 2 2\n1 2 1\n"), &defaults(), "announces 2 pairs");

    assert_reads("% sym signed\n% 1 3 3\n1 2 -1 1407470400\n", &defaults(), "1 2 3 | 1-2:-1 | 0");
    assert_reads("% asym unweighted\n1 2 1 1407470400\n", &defaults(), "1 2 | 1-2:1 | -1");
    assert_reads("% sym positive\n1 2\n1 2\n", &defaults(), "1 2 | 1-2:2 | -1");
    assert_reads("% bip signed\n% 1 1 2\n1 1 -1\n", &defaults(), "left/1 right/1 right/2 | left/1-right/1:-1 | 0");
    assert_refused("% sym weighted\n1 2 -4\n2 3 5\n", &defaults(), "no natural zero");
    assert_reads("% sym multiweighted\n1 2 5\n1 2 4\n2 3 1\n", &plain(Some(3.0)), "1 2 3 | 1-2:3 2-3:-2 | 0");
    assert_reads("% sym multisigned\n1 2 -1\n1 2 -1\n", &defaults(), "1 2 | 1-2:-2 | 0");
    assert_refused("% sym dynamic\n1 2 -1 5\n", &defaults(), "dynamic");

    assert_reads("MULTICUT\nc first\n0 1 2\n#then\ncomment\n1 0 -3\n", &defaults(), "0 1 | 0-1:-1 | 0");
    assert_reads("2 1 10 0\n7 2\n8 1\n", &Options { format: Some(Format::Metis), ..defaults() }, "1 2 | 1-2:1 | -1");
    assert_advice_gives("3\na\nb\t99.5\nc\t80.5\tNA\n", &plain(Some(95.0)), "a b c | a-b:4.5 a-c:-14.5 | 0");
    for rows in ["K 12\nE coli 1\nB 7 2 3\n", "K 12 0\nE coli 1 0\nB 7 2 3 0\n", "K 12 1 2\nE coli 3\nB 7\n"] {
        let expected = "B 7 E coli K 12 | B 7-E coli:-1 B 7-K 12:0 E coli-K 12:1 | 0";
        assert_reads(format!("3\n{rows}"), &plain(Some(2.0)), expected);
    }
    assert_reads(
        "2\nStrain 1 0 0.5\nStrain 2 0.5 0\n",
        &plain(Some(1.0)),
        "Strain 1 Strain 2 | Strain 1-Strain 2:0.5 | 0",
    );
    assert_reads(
        "3\nStrain 1\nStrain 2\nStrain 3\n1\t2\n-3\n",
        &defaults(),
        "Strain 1 Strain 2 Strain 3 | Strain 1-Strain 2:1 Strain 1-Strain 3:2 Strain 2-Strain 3:-3 | 0",
    );

    let transclust =
        read("// dataSetFormat = RowSimDataSetFormat\na\tb\t30\nb\ta\t10\nb\tc\t1e+20\n", &plain(Some(20.0))).unwrap();
    assert_eq!(
        (&*show(&transclust), &transclust.problem.rules().must_link[..]),
        ("a b c | a-b:-10 | 0", &[(1, 2)][..])
    );
    assert_eq!(read("2\na\nb\n-1e+20\n", &defaults()).unwrap().problem.rules().cannot_link, [(0, 1)]);
}

#[test]
fn clusters_come_in_every_tools_form() {
    let folder = Folder::new();
    let clusters = |pairs: &str, text: &str| {
        let ids = read(pairs, &defaults()).unwrap().ids;
        let found = read_clusters(&folder.table("clusters", text), &ids);
        found.map_or_else(|error| error.to_string(), |clusters| show_labels(&ids, &clusters.labels))
    };
    let forms = [
        "id1,id2\nA,B\nB,C\nD,E\n",
        "A,B\nB,C\nD,E\n",
        "id_l,id_r,match\nA,B,1\nB,C,1\nC,D,0\nD,E,1\n",
        "z_minScore,z_maxScore,z_cluster,id,town\n1,1,7,A,x\n1,1,7,B,y\n1,1,7,C,y\n1,1,8,D,y\n1,1,8,E,x\n",
        "B\tB\nB\tA\nB\tC\nE\tE\nE\tD\n",
        "C\tA\tB\nD\tE\n",
        ",0\nA,x\nB,x\nC,x\nD,y\nE,y\n",
    ];
    for (form, ids) in
        forms.into_iter().flat_map(|form| [(form, ["a", "b", "c", "d", "e"]), (form, ["1", "2", "3", "4", "5"])])
    {
        let spell = |text: &str| {
            ["A", "B", "C", "D", "E"].iter().zip(ids).fold(text.to_owned(), |text, (mark, id)| text.replace(mark, id))
        };
        let found = clusters(&spell("A B 1\nC D -1\nD E 1\nA E 1\n"), &spell(form));
        if form.starts_with("A,B") && ids[0] == "1" {
            assert!(found.contains("--side-columns id_l=1,id_r=2"), "{found}");
        } else {
            assert_eq!(found, spell("A B C|D E"), "{form}");
        }
    }
    assert!(clusters("a b -1\n", "id_l,id_r,score\na,b,0.1\n").contains("scored pairs"));
    assert!(clusters("a b -1\n", "id,cluster_0_5,cluster_0_9\na,1,2\n").contains("cluster_id=cluster_0_9"));
}

#[test]
fn a_rule_that_its_own_row_denies_is_refused() {
    let folder = Folder::new();
    let with = |rules| Options { must_link: Some(folder.table("rules", rules)), ..defaults() };
    let pairs = "a b 1\nb c -1\nc d 1\n";
    for rules in ["id_l,id_r,is_match\na,b,1\nb,c,0\n", "id_l,id_r,ok\na,b,yes\nb,c,no\n", "a,b,1\nb,c,-1\n"] {
        assert_refused(pairs, &with(rules), "--labels");
    }
    assert_refused(pairs, &with("a,b,d\n"), "\"d\" is a third");
    assert!(
        read(pairs, &with("id_l,id_r,is_match\nb,c,TRUE\n")).is_ok() && read(pairs, &with("b,c,same phone\n")).is_ok()
    );
}

#[test]
fn a_whole_score_may_come_before_numbered_ids() {
    let rows = "9,1,2\n8,2,3\n7,3,4\n6,4,5\n";
    assert_advice_gives(rows, &plain(Some(7.5)), "1 2 3 4 5 | 1-2:1.5 2-3:0.5 3-4:-0.5 4-5:-1.5 | 0");
    assert_advice_gives(
        &format!("votes,one,other\n{rows}"),
        &plain(Some(8.5)),
        "1 2 3 4 5 | 1-2:0.5 2-3:-0.5 3-4:-1.5 4-5:-2.5 | 0",
    );
    assert_advice_gives("1,1,2\n1,2,3\n-1,3,4\n1,4,5\n", &defaults(), "1 2 3 4 5 | 1-2:1 2-3:1 3-4:-1 4-5:1 | 0");
    assert_reads("1,2,9\n2,3,8\n3,4,-7\n4,5,6\n", &defaults(), "1 2 3 4 5 | 1-2:9 2-3:8 3-4:-7 4-5:6 | 0");
    // Weights may be as large as ids.
    assert_reads("1,2,2\n2,3,5\n3,4,4\n4,5,2\n", &plain(Some(3.0)), "1 2 3 4 5 | 1-2:-1 2-3:2 3-4:1 4-5:-1 | 0");
}

#[test]
fn numbers_of_two_kinds_may_count_two_tables() {
    let linked = "left/1 left/2 right/1 right/3 | left/1-right/3:2 left/2-right/1:-1 | 0";
    assert_advice_gives("userId,movieId,rating\n1,3,2\n2,1,-1\n", &defaults(), linked);
    assert_advice_gives("userId,movieId,rating,visits\n1,3,2,7\n2,1,-1,8\n", &defaults(), linked);
    assert_advice_gives("user_id,friend_id,rating\n1,3,2\n2,1,-1\n", &defaults(), "1 2 3 | 1-2:-1 1-3:2 | 0");
    assert_reads("user_id,friend_id,rating\n1,2,2\n2,3,-1\n", &defaults(), "1 2 3 | 1-2:2 2-3:-1 | 0");
    assert_reads("source_id,target_id,rating\n1,3,2\n2,1,-1\n", &defaults(), "1 2 3 | 1-2:-1 1-3:2 | 0");
}

#[test]
fn an_unweighted_matrix_has_an_edge_wherever_it_has_no_zero() {
    let (options, path) = (Options { unweighted: true, ..defaults() }, "1 2 3 4 | 1-2:1 2-3:1 3-4:1 | -1");
    assert_reads("0,5,0,0\n5,0,2,0\n0,2,0,7\n0,0,7,0\n", &options, path);
    let stored = "%%MatrixMarket matrix array real symmetric\n4 4\n0\n5\n0\n0\n0\n2\n0\n0\n7\n0\n";
    assert_reads(stored, &options, path);
    assert_reads(",a,b,c\na,1,3,\nb,3,1,0\nc,,0,1\n", &options, "a b c | a-b:1 | -1");
    assert_advice_gives("0,1,0,0\n1,0,1,0\n0,1,0,1\n0,0,1,0\n", &defaults(), path);
}

#[test]
fn what_stands_around_a_side_table_is_no_record() {
    let folder = Folder::new();
    let with = |list| Options { vertices: Some(folder.table("ids", list)), ..defaults() };
    assert_reads("ann bo -1\n", &with("Customers of 2024\n\nid\nann\nzoe\n"), "ann bo zoe | ann-bo:-1 | 0");
    assert_reads("1 2 -1\n", &with("Customers\nid\n1\n2\n3\n"), "1 2 3 | 1-2:-1 | 0");
    for list in ["```csv\nid\nann\n```\n", "id\n-----\nann\n"] {
        assert_refused("ann bo -1\n", &with(list), "border");
    }
    let all_distinct = Some(folder.table("groups", "```csv\nid,group\nann,1\nbo,1\n```\n"));
    assert_refused("ann bo -1\n", &Options { all_distinct, ..defaults() }, "line 5");
}
