use corrclust::Repeats;
use corrclust_io::{ReadOptions, Scale};

use crate::{assert_reads, assert_refused, defaults, read};

#[test]
fn splink_predictions_are_log_odds_keyed_by_source_and_id() {
    let rows = "3,0.89,a,b/c,1,1,x,y\n-inf,0,a,b/c,2,1,x,y\n";
    let expected = "a/1 a/2 b%2Fc/1 | a/1-b%2Fc/1:3 a/2-b%2Fc/1:-2100 | -0.1";
    for [source, id] in [["source_dataset", "unique_id"], ["table", "unique_id"], ["source_dataset", "key"]] {
        let header = format!("match_weight,match_probability,{source}_l,{source}_r,{id}_l,{id}_r,name_l,name_r");
        assert_reads(format!("{header}\n{rows}"), &defaults(), expected);
    }
    let plain = "match_weight,match_probability,unique_id_l,unique_id_r,source_l,source_r\n3,0.89,1,2,web,shop\n";
    assert_reads(plain, &defaults(), "1 2 | 1-2:3 | -0.1");
    assert_reads(plain, &ReadOptions { threshold: Some(-4.0), ..defaults() }, "1 2 | 1-2:7 | -0.1");
    assert_reads(plain, &ReadOptions { threshold_probability: Some(0.2), ..defaults() }, "1 2 | 1-2:5 | -0.1");
}

#[test]
fn probabilities_become_log_odds() {
    let text = "u,v,probability\na,b,1\nb,c,0\nc,d,0.2\n";
    assert_reads(text, &defaults(), "a b c d | a-b:53 b-c:-53 c-d:-2 | -0.1");
    assert_reads(text, &ReadOptions { threshold: Some(0.2), ..defaults() }, "a b c d | a-b:55 b-c:-51 c-d:0 | -0.1");
    assert_refused(text, &ReadOptions { threshold: Some(1.0), ..defaults() }, "above 0 and below 1");
    assert_refused("u,v,prob\na,b,85\n", &defaults(), "line 2: the probability 85");
    assert_reads("a b 0.2\n", &ReadOptions { scale: Some(Scale::Probability), ..defaults() }, "a b | a-b:-2 | -0.1");
}

#[test]
fn scores_with_no_negative_evidence_need_a_choice() {
    let text = "a b 0.7\nb c 0.4\nc c -1\n";
    assert_refused(text, &defaults(), "--threshold T");
    assert_refused(text, &defaults(), "--unlisted W");
    assert_reads(text, &ReadOptions { threshold: Some(0.5), ..defaults() }, "a b c | a-b:0.2 b-c:-0.1 | 0");
    assert_reads(text, &ReadOptions { unlisted: Some(-1.0), ..defaults() }, "a b c | a-b:0.7 b-c:0.4 | -1");
    assert_refused(text, &ReadOptions { unlisted: Some(1.0), ..defaults() }, "--unlisted must be");
    assert_refused(text, &ReadOptions { threshold_probability: Some(0.5), ..defaults() }, "--scale");
    assert_refused("a b\n", &ReadOptions { threshold: Some(0.5), ..defaults() }, "no weights");
}

#[test]
fn repeats_are_combined_and_loops_dropped() {
    let text = "a b -1\nb a -4\nc c 1\n";
    for (repeats, weight) in [(Repeats::Mean, -2.5), (Repeats::Sum, -5.0), (Repeats::Min, -4.0), (Repeats::Max, -1.0)] {
        assert_reads(text, &ReadOptions { repeats, ..defaults() }, &format!("a b c | a-b:{weight} | 0"));
    }
    let summary = read(text, &defaults()).unwrap().summary();
    assert_eq!((&summary["repeats_combined"], &summary["loops_dropped"]), (&1.into(), &1.into()));
}
