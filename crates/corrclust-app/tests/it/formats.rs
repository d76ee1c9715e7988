use corrclust_app::Options;
use corrclust_io::{Format, write_gr};

use crate::{assert_reads, assert_refused, defaults, read};

fn as_format(format: Format) -> Options {
    Options { format: Some(format), ..defaults() }
}

#[test]
fn gr_files_have_isolated_vertices_and_optional_weights() {
    let text = "c a comment\np cep 4 3\n1 2\nc another\n3 2 0\n1 3 -2.5\n";
    let expected = "1 2 3 4 | 1-2:1 1-3:-2.5 2-3:0 | -1";
    assert_reads(text, &defaults(), expected);
    let mut written = Vec::new();
    write_gr(&mut written, &read(text, &defaults()).unwrap().problem).unwrap();
    assert_eq!(written, b"p cep 4 3\n1 2 1\n1 3 -2.5\n2 3 0\n");
    assert_reads("p cep 0 0", &defaults(), " |  | -1");
    assert_refused("p cep 3 2\n1 2\n2 4\nc padding\n", &defaults(), "line 3: the vertex \"4\" is out of range");
    assert_refused("p cep 3 1\n0 2\n", &defaults(), "line 2: the vertex \"0\"");
    assert_refused("p cep 3 2\n1 2\n", &defaults(), "line 1: the header announces 2 pairs, but the file has 1");
    assert_refused("p cep 3 1\n1 2\n2 3\n", &defaults(), "but the file has more");
    assert_refused("p cep 3 99999999999999\n", &defaults(), "but the file has 0");
    assert_refused("p cep 4000000000 0\n", &defaults(), "up to the limit");
    assert_refused("1 2\n", &as_format(Format::Gr), "expected the header");
}

#[test]
fn multicut_files_keep_their_numbers() {
    assert_reads("MULTICUT\n0 1 2.5\n1 7 -1\n", &defaults(), "0 1 7 | 0-1:2.5 1-7:-1 | 0");
    assert_reads("MULTICUT\n0 1 2.5\n", &defaults(), "0 1 | 0-1:2.5 | 0");
}

#[test]
fn metis_lists_each_edge_at_both_ends() {
    let metis = as_format(Format::Metis);
    assert_reads("% c\n4 2\n3\n\n1 4\n3\n", &metis, "1 2 3 4 | 1-3:1 3-4:1 | -1");
    assert_reads("3 2 1\n2 -1.5\n1 -1.5 3 2\n2 2\n", &metis, "1 2 3 | 1-2:-1.5 2-3:2 | 0");
    assert_reads("2 1 011 2\n5 6 2 -1\n7 8 1 -1\n", &metis, "1 2 | 1-2:-1 | 0");
    assert_reads("3 2\n2 3\n\n\n", &metis, "1 2 3 | 1-2:1 1-3:1 | -1");
    assert_refused("3 1\n2\n\n1\n", &metis, "the edge 1 2 is not listed at both ends");
    assert_refused("3 3\n2\n1\n\n", &metis, "announces 3 edges");
    assert_refused("2 1 1\n2\n1 1\n", &metis, "line 2: the weight is missing");
    assert_refused("1 0\n\n1\n", &metis, "line 3: there are more lines");
}

#[test]
fn triangles_are_read_row_by_row() {
    assert_reads("3\n1 -2\n0\n", &defaults(), "1 2 3 | 1-2:1 1-3:-2 2-3:0 | 0");
    assert_reads(" 3 1 -2 0", &as_format(Format::Cplib), "1 2 3 | 1-2:1 1-3:-2 2-3:0 | 0");
    assert_reads("3\nz\ny y\nx\n1\t-2\n3\n", &defaults(), "x y y z | x-y y:3 x-z:-2 y y-z:1 | 0");
    assert_refused("3\n1 -2\n", &defaults(), "3 weights, but it has 2");
    assert_refused("3\n1 -2\n0 4\n", &defaults(), "line 3");
    assert_refused("200000000\n1 2\n", &defaults(), "but it has 2");
    assert_refused("2\na\na\n1\n", &defaults(), "\"a\" is used twice");
    let rules = read("3\na\nb\nc\ninf\t-inf\n1\n", &defaults()).unwrap().problem.rules().clone();
    assert_eq!((rules.must_link, rules.cannot_link), (vec![(0, 1)], vec![(0, 2)]));
}

#[test]
fn a_matrix_is_found_even_if_few_of_its_long_rows_are_in_sight() {
    let row =
        |u: usize| (0..300).map(|v| format!(",{}.00000000000000000000", (u + v) as i32 % 3 - 1)).collect::<String>();
    let labels: String = (0..300).map(|v| format!(",{v}")).collect();
    let (labelled, bare): (String, String) =
        (0..300).map(|u| (format!("\n{u}{}", row(u)), row(u)[1..].to_owned() + "\n")).unzip();
    for text in [labels + &labelled, bare] {
        assert_eq!(read(text, &defaults()).unwrap().ids.len(), 300);
    }
}

#[test]
fn matrices_are_found_with_any_labels() {
    let labelled = [
        ",a,b,c\na,9,1.5,-2\nb,1.5,9,3\nc,-2,3,9\n",
        "Similarities\nname;a;b;c\na;;1,5;-2\nb;;;3\nc\n",
        "\"a\" \"b\" \"c\"\n\"a\" NA 1.5 -2\n\"b\" 1.5 NA 3\n\"c\" -2 3 NA\n",
        ",c,a,b\na,-2,9,1.5\nb,3,1.5,9\nc,9,-2,3\n",
        "a 0 1.5 -2\nb 1.5 0 3\nc -2 3 0\n",
        ",a,b,c\na,0,0,0\nb,1.5,0,0\nc,-2,3,0\n",
        ",a,b,c\na,0,1,-2\nb,2,0,3\nc,-2,3,0\n",
    ];
    for text in labelled {
        assert_reads(text, &defaults(), "a b c | a-b:1.5 a-c:-2 b-c:3 | 0");
    }
    for text in ["a,b,c\n0,1.5,-2\n1.5,0,3\n-2,3,0\n", ",X1,b.,c\na,0,1.5,-2\nb,1.5,0,3\nc,-2,3,0\n"] {
        assert_refused(text, &defaults(), "--format matrix");
        assert_reads(text, &as_format(Format::Matrix), "a b c | a-b:1.5 a-c:-2 b-c:3 | 0");
    }
    assert_reads("0 1 -2\n1 0 3\n-2 3 0\n", &as_format(Format::Matrix), "1 2 3 | 1-2:1 1-3:-2 2-3:3 | 0");
    assert_reads(",0,1\n0,0,-1\n1,-1,0\n", &defaults(), "0 1 | 0-1:-1 | 0");
    assert_reads("0 1 1\n1 2 1\n0 2 -1\n", &defaults(), "0 1 2 | 0-1:1 0-2:-1 1-2:1 | 0");
    assert_refused("0 1 2\n1 0 3\n2 3 0\n", &defaults(), "can be a 3 by 3 matrix or a list of pairs");
    assert_refused(",a,b,c\na,0,1,2\nb,1,0,x\nc,2,3,0\n", &defaults(), "line 3: the weight \"x\"");
    assert_refused(",b,a,c\na,0,1,2\nb,1,0,3\nd,2,3,0\n", &as_format(Format::Matrix), "another column");
    assert_refused("0 1 2\n1 0 3\n", &as_format(Format::Matrix), "3 columns but 2 rows");
}
