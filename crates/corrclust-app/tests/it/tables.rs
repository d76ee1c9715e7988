use corrclust_app::Options;

use crate::{assert_reads, assert_refused, both, defaults};

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let saved = [
        "a,b,1.5\nb,c,-2\n",
        "c b -2\n\n  b\t a   1.5",
        "source\ttarget\tweight\r\na\tb\t1.5\r\nb\tc\t-2\r\n",
        "one,other,llr\ra,b,1.5\rb,c,-2\r",
        "\u{feff}sep=;\nFrom;To;Score\na;b;1,5\nb;c;-2\n;;\n",
        "Scores for March,,\n,,\nid_l,id_r,weight\na,b,1.5\nb,c,\u{2212}2\n",
        "weight,note,right,left\n1.5,\"two\nlines, \"\"quoted\"\"\",b,a\n-2,,c,b\n",
        "a | b | +1.5\nb | c | -2e0\n",
        "a b 1,5\nb c -2,0\n",
        "a, b, 1.5,\n b , \"c\" , -2,\n",
        "a,b,1.5,1407470400\nb,c,-2,1407470401\n",
        // pandas
        ",x,y,z\n0,a,b,1.5\n1,b,c,-2.0\n",
        ",0,1,2\n0,a,b,1.5\n1,b,c,-2.0\n",
        "id_l,id_r,0\na,b,1.5\nb,c,-2.0\n",
        ",,0\na,b,1.5\nb,c,-2.0\n",
        // R's write.csv and write.table
        "\"\",\"V1\",\"V2\",\"V3\"\n\"1\",\"a\",\"b\",1.5\n\"2\",\"b\",\"c\",-2\n",
        "\"V1\" \"V2\" \"V3\"\n\"1\" \"a\" \"b\" 1.5\n\"2\" \"b\" \"c\" -2\n",
        "V1\tV2\tV3\n1\ta\tb\t1.5\n2\tb\tc\t-2\n",
        // Comments
        "// tool = x\n% more\na b 1.5\n\n# c d 9\n  # indented\nb c -2\n",
        "#made today\na b 1.5\nb c -2\n",
        "#source target weight\na b 1.5\nb c -2\n",
        "# weight u v\n1.5 a b\n-2 b c\n",
        // Two files joined
        "u,v,w\na,b,1.5\nu,v,w\nb,c,-2\n",
    ];
    for text in saved {
        assert_reads(text, &defaults(), "a b c | a-b:1.5 b-c:-2 | 0");
    }
    assert_reads("u,v,0\n1,2,1.5\n2,3,-2\n", &defaults(), "1 2 3 | 1-2:1.5 2-3:-2 | 0");
    let utf16: Vec<u8> = "\u{feff}é\tb\t1.5\r\nb\tc\t-2\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_reads(utf16, &defaults(), "b c é | b-c:-2 b-é:1.5 | 0");
    assert_reads(
        "a;b;1.200,5\nb;c;-1,250\nc;d;1,200.5\n",
        &defaults(),
        "a b c d | a-b:1200.5 b-c:-1.25 c-d:1200.5 | 0",
    );
}

#[test]
fn ids_are_opaque() {
    let text = "7,07,1\nNA,7.0,-1\n#7,\" x,\"\"y\",2\n4294967296,-3,1\n";
    let expected = " x,\"y #7 -3 07 7 7.0 4294967296 NA |  x,\"y-#7:2 -3-4294967296:1 07-7:1 7.0-NA:-1 | 0";
    assert_reads(text, &defaults(), expected);
    assert_reads("2147483647 5 1\n10 5 -1\n", &defaults(), "5 10 2147483647 | 5-10:-1 5-2147483647:1 | 0");
    assert_reads("sp|P1|X sp|P2|Y -1\n", &defaults(), "sp|P1|X sp|P2|Y | sp|P1|X-sp|P2|Y:-1 | 0");
    assert_reads("Ann B\tAnn C\t-1\n", &defaults(), "Ann B Ann C | Ann B-Ann C:-1 | 0");
}

#[test]
fn a_column_of_ids_that_was_saved_as_floats_is_refused() {
    let floats = "id_l,id_r,weight\n1,2.0,1\n2,3.0,-1\n";
    assert_refused(floats, &defaults(), "saved as floats");
    let opaque = Options { id_columns: both("id_l", "id_r"), ..defaults() };
    assert_reads(floats, &opaque, "1 2 2.0 3.0 | 1-2.0:1 2-3.0:-1 | 0");
    assert_reads("u,v,w\n6.0,7.0,-1\n", &defaults(), "6.0 7.0 | 6.0-7.0:-1 | 0");
}

#[test]
fn an_unweighted_list_is_cluster_editing() {
    for text in ["a b\nb c\n", "source,target\na,b\nb,c\n", "# FromNodeId\tToNodeId\na\tb\nb\tc"] {
        assert_reads(text, &defaults(), "a b c | a-b:1 b-c:1 | -1");
    }
    assert_refused("u v\nv w\n", &defaults(), "can be a header or a pair");
    assert_reads("u v\nv w\n", &Options { header: Some(false), ..defaults() }, "u v w | u-v:1 v-w:1 | -1");
    assert_reads("p,q\n1,2\n", &defaults(), "1 2 | 1-2:1 | -1");
    assert_reads("p,q\na,b\n", &Options { header: Some(true), ..defaults() }, "a b | a-b:1 | -1");
    assert_reads("a b -5\n", &Options { unweighted: true, ..defaults() }, "a b | a-b:1 | -1");
}

#[test]
fn a_first_line_may_count_the_vertices() {
    assert_reads("4 2\n1 2 1\n2 3 -1\n", &defaults(), "1 2 3 4 | 1-2:1 2-3:-1 | 0");
    assert_reads("# 4\n0\t1\t1\n1\t3\t-1\n", &defaults(), "0 1 2 3 | 0-1:1 1-3:-1 | 0");
    assert_reads("# 3\n# made today\n# weight u v\n-1 1 3\n", &defaults(), "1 2 3 | 1-3:-1 | 0");
    assert_reads("1 2\n2 3\n3 4\n", &defaults(), "1 2 3 4 | 1-2:1 2-3:1 3-4:1 | -1");
    let either = "3 2\n1 2\n1 3\n";
    assert_refused(either, &defaults(), "line 1: \"3 2\" can be a pair");
    assert_reads(either, &Options { header: Some(true), ..defaults() }, "1 2 3 | 1-2:1 1-3:1 | -1");
    assert_reads(either, &Options { header: Some(false), ..defaults() }, "1 2 3 | 1-2:1 1-3:1 2-3:1 | -1");
    assert_refused("4 3\n1 2 1\n2 3 -1\n", &defaults(), "announces 3 pairs, but the file has 2");
    assert_refused("2 2\n1 2 1\n2 9 -1\n", &defaults(), "the ids run from 1 to 9");
}

#[test]
fn columns_can_be_chosen_by_name_or_number() {
    let text = "s,x,y,t,z\n-1,a,b,5,9\n";
    assert_refused(text, &defaults(), "--id-columns x,y");
    assert_refused(text, &Options { id_columns: both("x", "y"), ..defaults() }, "--weight-column");
    assert_refused(text, &Options { id_columns: both("x", "q"), ..defaults() }, "no column \"q\"");
    for (ids, weight) in [(both("x", "y"), "s"), (both("2", "3"), "1")] {
        let options = Options { id_columns: ids, weight_column: Some(weight.into()), ..defaults() };
        assert_reads(text, &options, "a b | a-b:-1 | 0");
    }
    assert_reads("a:b:-1\n", &Options { delimiter: Some(':'), ..defaults() }, "a b | a-b:-1 | 0");
}

#[test]
fn a_faulty_or_ambiguous_table_is_refused_with_line_and_cause() {
    let faults = [
        ("a,b,1\r\nb,c,x\r\n", "line 2: the weight \"x\" is not a number"),
        ("a,b,NA\nb,c,1\n", "line 1: the weight is missing"),
        ("1 2 1\n2 3 nan\n3 4 1\n4 5 1\n", "line 2: the weight is missing"),
        ("a,b,1\n\nb,c\n", "line 3: the first row has 3 cells, but this row has 2"),
        ("u,v,w\na,b,1\nb,c,-0,5\n", "line 3: the header has 3 cells, but this row has 4"),
        ("a,b,\nb,c,1\n", "line 2: the first row has 2 cells, but this row has 3: the first lacks its weight"),
        ("source_dataset_r,id_l,id_r,weight\nx,1,1,-1\n", "line 1: only one side has a source"),
        ("a,b,1\n,c,1\n", "line 2: an id is missing"),
        ("a,b,1\n\"b,c,1\n", "line 2: a quote is never closed"),
        ("\"a\nb\",b,1\nb,c,1e99\n", "line 3: the weight 1e99 is too large"),
        ("a\tb\t1\nb\tc\t-1,250\n", "line 2: the comma in \"-1,250\" may mark decimals or thousands"),
        ("a b 1\n#c d 1\n", "line 2: this can be a comment or a pair"),
        ("weight,u,v\n1,a,b\n#DIV/0!,b,c\n", "line 3: the weight \"#DIV/0!\""),
        ("id,score\na,0.5\nb,0.7\n", "a pair needs two ids"),
        ("u,v,distance\na,b,3\n", "the numbers are distances"),
        ("u,v,weight,weight\na,b,1,-1\n", "--weight-column 4"),
        ("0,a,b,1\n1,b,c,-1\n2,c,d,1\n", "--id-columns 2,3"),
        ("a,b,1e18\nb,c,-1e18\n", "too large"),
        ("a\0b\0", "not text"),
        ("PK\x03\x04xx", "zip archive"),
    ];
    for (text, cause) in faults {
        assert_refused(text, &defaults(), cause);
    }
    assert_refused(b"a,b,1\nM\xfcller,b,-1\n", &defaults(), "line 2: the id \"M\u{fffd}ller\" is not UTF-8");
    assert_refused(format!("a,{},-1\n", "x".repeat(70_000)), &defaults(), "longer than the limit");
    assert_refused("1, ".repeat(100_001), &defaults(), "limit");
}

#[test]
fn an_empty_table_is_an_empty_problem() {
    assert_refused("", &defaults(), "the input is empty");
    assert_reads("# no pairs\n", &defaults(), " |  | -1");
    assert_reads("u,v,weight\n", &defaults(), " |  | 0");
    assert_reads("a,a,1\n", &defaults(), "a |  | 0");
}

#[test]
fn a_first_row_that_nothing_shows_to_be_a_pair_is_refused() {
    for header in ["Kunde,Dublette", "Spalte1,Spalte2"] {
        let text = format!("{header}\nann,anne\nbob,rob\n");
        assert_refused(&text, &defaults(), "can be a header or a pair");
        assert_reads(
            &text,
            &Options { header: Some(true), ..defaults() },
            "ann anne bob rob | ann-anne:1 bob-rob:1 | -1",
        );
    }
    assert_refused("Spalte1,Spalte2\nK07,K19\nK20,K31\n", &defaults(), "can be a header or a pair");
    assert_reads("k1,k2\nk3,k4\n", &defaults(), "k1 k2 k3 k4 | k1-k2:1 k3-k4:1 | -1");
}
