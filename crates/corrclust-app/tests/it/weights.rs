use corrclust::Repeats;
use corrclust_app::Options;
use corrclust_io::Scale;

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
    assert_reads(plain, &Options { threshold: Some(-4.0), ..defaults() }, "1 2 | 1-2:7 | -0.1");
    assert_reads(plain, &Options { threshold_probability: Some(0.2), ..defaults() }, "1 2 | 1-2:5 | -0.1");
}

#[test]
fn probabilities_become_log_odds() {
    let text = "u,v,probability\na,b,1\nb,c,0\nc,d,0.2\n";
    assert_reads(text, &defaults(), "a b c d | a-b:53 b-c:-53 c-d:-2 | -0.1");
    assert_reads(text, &Options { threshold: Some(0.2), ..defaults() }, "a b c d | a-b:55 b-c:-51 c-d:0 | -0.1");
    assert_refused(text, &Options { threshold: Some(1.0), ..defaults() }, "above 0 and below 1");
    assert_refused("u,v,prob\na,b,85\n", &defaults(), "line 2: the probability 85");
    assert_reads("a b 0.2\n", &Options { scale: Some(Scale::Probability), ..defaults() }, "a b | a-b:-2 | -0.1");
}

#[test]
fn scores_with_no_negative_evidence_need_a_choice() {
    let text = "a b 0.7\nb c 0.4\nc c 1\n";
    assert_refused(text, &defaults(), "--threshold T");
    assert_refused(text, &defaults(), "--unlisted -1");
    assert_reads(text, &Options { threshold: Some(0.5), ..defaults() }, "a b c | a-b:0.2 b-c:-0.1 | 0");
    assert_reads(text, &Options { unlisted: Some(-1.0), ..defaults() }, "a b c | a-b:0.7 b-c:0.4 | -1");
    assert_refused(text, &Options { unlisted: Some(1.0), ..defaults() }, "--unlisted must be");
    assert_refused(text, &Options { threshold_probability: Some(0.5), ..defaults() }, "--scale");
    assert_refused("a b\n", &Options { threshold: Some(0.5), ..defaults() }, "no weights");
}

#[test]
fn repeats_are_combined_and_loops_dropped() {
    let text = "a b -1\nb a -4\nc c 1\n";
    for (repeats, weight) in [(Repeats::Mean, -2.5), (Repeats::Sum, -5.0), (Repeats::Min, -4.0), (Repeats::Max, -1.0)] {
        assert_reads(text, &Options { repeats: Some(repeats), ..defaults() }, &format!("a b c | a-b:{weight} | 0"));
    }
    let summary = read(text, &defaults()).unwrap().summary();
    assert_eq!((&summary["repeats_combined"], &summary["loops_dropped"]), (&1.into(), &1.into()));
}

#[test]
fn low_means_the_same_on_three_scales() {
    let on = |scale, threshold| Options { scale: Some(scale), threshold, ..defaults() };
    assert_reads("a b 0.01\nb c 0.4\n", &on(Scale::Distance, Some(0.05)), "a b c | a-b:0.04 b-c:-0.35 | 0");
    assert_reads("a b 1e-20\nb c 10\n", &on(Scale::EValue, Some(1e-5)), "a b c | a-b:15 b-c:-6 | -5");
    assert_reads("a b 0.2\nb c 1\n", &on(Scale::Boundary, None), "a b c | a-b:2 b-c:-53 | 0");
    let hits = read("a b 0\nb c 1e-300\n", &on(Scale::EValue, Some(1.0))).unwrap();
    assert!(hits.problem.pairs().map(|pair| pair.weight.round()).eq([323.0, 300.0]));
    assert_refused("a b 0.01\n", &on(Scale::Distance, None), "--threshold");
    assert_refused("a b -1\n", &on(Scale::EValue, Some(1.0)), "line 1: the e-value -1 is negative");
}

#[test]
fn a_pair_at_the_threshold_is_joined_where_that_costs_nothing() {
    let labels = |text: &str, options: &Options| {
        let dataset = read(text, options).unwrap();
        corrclust_app::run(&dataset, &Default::default(), Default::default()).unwrap().solution.labels
    };
    let at_100 = Options { threshold: Some(100.0), ..defaults() };
    assert_eq!(labels("a b 100\nb c 100\nc d 97\n", &at_100), [0, 0, 0, 1]);
    assert_eq!(labels("a b 100\nb c 100\na c 99\n", &at_100), [0, 0, 1]);
    assert_eq!(labels("a b 100\nb c 100\n", &Options { unlisted: Some(-1.0), ..at_100.clone() }), [0, 0, 1]);
    assert_eq!(labels("a b 0\nb c -1\n", &defaults()), [0, 1, 2]);
    let folder = crate::Folder::new();
    let cannot_link = Some(folder.table("no", "a c\n"));
    assert_eq!(labels("a b 100\nb c 100\n", &Options { cannot_link, ..at_100 }), [0, 0, 1]);
}
