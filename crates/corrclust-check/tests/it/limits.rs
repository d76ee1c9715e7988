//! What version 4 adds: all-distinct groups, and rows for the limits, true and forged.

use corrclust_check::Limits;

use super::*;

const CAPACITY: u64 = 0;
const TREE: u64 = 1;
const DEMAND: u64 = 2;
const CLIQUE: u64 = 3;
const ODD_CYCLE: u64 = 4;
const CARDINALITY: u64 = 5;

/// What a Bound step proves that has only rows for limits, each as `[multiplier, kind, entries..]`.
fn rows_prove(problem: &Problem, rows: &[&[u64]]) -> Result<i64, Fault> {
    proves_in(4, problem, &[&[BOUND, 0, 0, 0, 0], &bound(0, rows)[2..], &[END]])
}

/// Four vertices with these pairs, all of one weight.
fn limited(ends: &[(u32, u32)], weight: i64, max_size: u32, min_size: u32, max_clusters: u32) -> Problem {
    let pairs = ends.iter().map(|&(u, v)| (u, v, weight)).collect();
    Problem { limits: Limits { max_size, min_size, max_clusters }, ..Problem::new(4, pairs, 0) }
}

const ANY: u32 = u32::MAX;
const HUB: [(u32, u32); 3] = [(0, 1), (0, 2), (0, 3)];
const PATH: [(u32, u32); 3] = [(0, 1), (1, 2), (2, 3)];
const ALL: [(u32, u32); 6] = [(0, 1), (0, 2), (0, 3), (1, 2), (1, 3), (2, 3)];

#[test]
fn a_capacity_counts_each_record_once() {
    let hub = limited(&HUB, 5, 2, 1, ANY);
    assert_eq!(rows_prove(&hub, &[&[5, CAPACITY, 0, 1, 2, 3]]), Ok(10));
    assert_eq!(rows_prove(&hub, &[&[5, CAPACITY, 0, 1, 1, 2, 3]]), Err(Fault::Limit));
    assert_eq!(rows_prove(&hub, &[&[5, CAPACITY, 0, 0, 1]]), Err(Fault::Limit));
    assert_eq!(rows_prove(&limited(&HUB, 5, ANY, 2, ANY), &[&[5, CAPACITY, 0, 1, 2, 3]]), Err(Fault::Limit));
    // With two leaves joined, the centre takes either those or the third.
    let linked = Problem { must_link: vec![(1, 2)], ..limited(&HUB, 5, 3, 1, ANY) };
    assert_eq!(rows_prove(&linked, &[&[5, CAPACITY, 0, 1, 2]]), Ok(5));
}

#[test]
fn a_cardinality_counts_what_is_left_over() {
    let all = limited(&ALL, 5, 3, 1, ANY);
    assert_eq!(rows_prove(&all, &[&[5, CARDINALITY, 0, 1, 2, 3]]), Ok(15));
    assert_eq!(rows_prove(&all, &[&[5, CARDINALITY, 0, 1, 2, 2]]), Err(Fault::Limit));
    assert_eq!(rows_prove(&Problem { must_link: vec![(0, 1)], ..all }, &[&[5, CARDINALITY, 0, 1, 2]]), Ok(15));
    assert_eq!(rows_prove(&limited(&ALL, 5, ANY, 1, 3), &[&[5, CARDINALITY, 0, 1, 2, 3]]), Err(Fault::Limit));
}

#[test]
fn a_tree_must_connect_too_many_records() {
    let path = limited(&PATH, 5, 3, 1, ANY);
    assert_eq!(rows_prove(&path, &[&[5, TREE, 0, 1, 1, 2, 2, 3]]), Ok(5));
    for forged in
        [&[5, TREE, 0, 1, 1, 2][..], &[5, TREE, 0, 1, 2, 3], &[5, TREE, 0, 1, 1, 2, 2, 1], &[5, TREE, 0, 1, 1]]
    {
        assert_eq!(rows_prove(&path, &[forged]), Err(Fault::Limit));
    }
}

#[test]
fn a_demand_reaches_every_vertex() {
    assert_eq!(rows_prove(&limited(&HUB, -5, ANY, 2, ANY), &[&[5, DEMAND, 0]]), Ok(5));
    // The second vertex has unlisted partners that cost nothing.
    assert_eq!(rows_prove(&limited(&HUB, -5, ANY, 2, ANY), &[&[5, DEMAND, 1]]), Ok(0));
    assert_eq!(rows_prove(&limited(&HUB, -5, ANY, 2, ANY), &[&[5, DEMAND, 1, 0]]), Err(Fault::Limit));
    assert_eq!(rows_prove(&limited(&HUB, -5, ANY, 1, 3), &[&[5, DEMAND, 0]]), Err(Fault::Limit));
}

#[test]
fn a_clique_gains_nothing_by_repeating_a_vertex() {
    assert_eq!(rows_prove(&limited(&ALL, -5, ANY, 1, 2), &[&[5, CLIQUE, 0, 1, 2, 3]]), Ok(10));
    assert_eq!(rows_prove(&limited(&ALL, -5, ANY, 1, 3), &[&[5, CLIQUE, 0, 1, 2, 3]]), Ok(5));
    assert_eq!(rows_prove(&limited(&ALL, -5, ANY, 1, 3), &[&[5, CLIQUE, 0, 1, 2, 2]]), Ok(0));
    assert_eq!(rows_prove(&limited(&ALL, -5, 3, 1, ANY), &[&[5, CLIQUE, 0, 1, 2, 3]]), Err(Fault::Limit));
}

#[test]
fn an_odd_cycle_needs_two_camps_and_an_odd_number_of_cuts() {
    let enemies = |most| limited(&[(0, 1), (0, 2), (1, 2)], -5, ANY, 1, most);
    assert_eq!(rows_prove(&enemies(2), &[&[5, ODD_CYCLE, 0, 3, 4]]), Ok(5));
    assert_eq!(rows_prove(&enemies(3), &[&[5, ODD_CYCLE, 0, 3, 4]]), Err(Fault::Limit));
    let square = limited(&[(0, 1), (0, 3), (1, 2), (2, 3)], -5, ANY, 1, 2);
    assert_eq!(rows_prove(&square, &[&[5, ODD_CYCLE, 0, 3, 4, 7]]), Ok(0));
    assert_eq!(rows_prove(&square, &[&[5, CARDINALITY + 1, 0, 1]]), Err(Fault::Limit));
}

#[test]
fn a_block_gains_from_the_number_of_clusters_alone() {
    // Each vector is (16), so each scalar product is 256 units of 2^-8.
    let block = [&[BOUND, 8, 0, 0, 1, 4, 0, 0, 0, 0][..], &[20, 1, 32].repeat(4), &[0, END]].concat();
    let proved = |most| proves_in(4, &limited(&ALL, -1, ANY, 1, most), &[&block]);
    assert_eq!([proved(1), proved(2), proved(ANY)], [Ok(6), Ok(2), Ok(0)]);
}

#[test]
fn the_parts_of_a_split_keep_only_the_largest_size() {
    let row = |kind| [&[BOUND, 0, 0, 0, 0][..], &bound(0, &[&[5, kind, 0]])[2..], &[END]].concat();
    let problem = limited(&[(0, 1)], 5, 3, 2, 2);
    assert_eq!(proves_in(4, &problem, &[&[SPLIT], &row(CAPACITY), &[END, END]]), Ok(0));
    assert_eq!(proves_in(4, &problem, &[&[SPLIT, END], &row(DEMAND), &[END]]), Err(Fault::Limit));
    assert_eq!(proves_in(4, &problem, &[&[SPLIT], &row(CLIQUE), &[END, END]]), Err(Fault::Limit));
}

#[test]
fn a_row_that_nothing_keeps_closes_a_branch() {
    // Once 0 and 1 are apart too, three vertices need three clusters.
    let problem = Problem { cannot_link: vec![(0, 2), (1, 2)], ..limited(&[(0, 1)], -5, ANY, 1, 2) };
    let refuted = [&[BOUND, 0, 0, 0, 0][..], &bound(0, &[&[1 << 62, CLIQUE, 0, 1, 2]])[2..], &[END]].concat();
    assert_eq!(proves_in(4, &problem, &[&[BRANCH, 0, 1, END], &refuted]), Ok(5));
    assert_eq!(
        proves_in(4, &Problem { cannot_link: vec![(0, 2)], ..problem }, &[&[BRANCH, 0, 1, END], &refuted]),
        Ok(0)
    );
}

#[test]
fn groups_forbid_their_pairs_and_older_certificates_need_not_name_them() {
    let distinct = Problem { all_distinct: vec![vec![1, 0], vec![2, 0]], ..triangle() };
    assert_eq!(proves_in(4, &distinct, &[&[END]]), Ok(7));
    assert_eq!(check(distinct.clone(), &encode_in(4, &triangle(), 0, &[END])), Err(Error::OtherProblem));
    let as_links = Problem { cannot_link: vec![(0, 1), (0, 2)], ..triangle() };
    assert_eq!(check(distinct, &encode_in(3, &as_links, 7, &[END])), Ok(7));
}
