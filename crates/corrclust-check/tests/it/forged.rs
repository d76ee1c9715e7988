//! Each kind of step: what it proves when it is true, and that it proves no more when it is forged.

use super::*;

/// The best multipliers for `triangle`. They leave reduced costs of -3, 0 and 2.
fn tight() -> Vec<u64> {
    bound(0, &[&[2, STAR, 0, 1, 2]])
}

#[test]
fn the_header_is_checked() {
    let good = encode(&triangle(), 2, &[tight(), vec![END]].concat());
    assert_eq!(check(triangle(), &good), Ok(2));
    assert_eq!(check(triangle(), &good[1..]), Err(Error::NotACertificate));
    let mut newer = good.clone();
    newer[22] = 5;
    assert_eq!(check(triangle(), &newer), Err(Error::Version(5)));
    let greedy = encode(&triangle(), 3, &[tight(), vec![END]].concat());
    assert_eq!(check(triangle(), &greedy), Err(Error::Overclaim { claimed: 3, proved: 2 }));
}

#[test]
fn another_instance_or_other_rules_are_refused() {
    let certificate = encode(&triangle(), 0, &[END]);
    for other in [
        Problem { vertices: 4, ..triangle() },
        Problem { pairs: vec![(0, 1, 5), (0, 2, 2), (1, 2, -3)], ..triangle() },
        Problem { unlisted: -1, ..triangle() },
        Problem { unit: 0.1, ..triangle() },
        Problem { must_link: vec![(0, 1)], ..triangle() },
        Problem { cannot_link: vec![(0, 1)], ..triangle() },
        Problem { sources: vec![0, 0, 0], ..triangle() },
    ] {
        assert_eq!(check(other, &certificate), Err(Error::OtherProblem));
    }
    let ruled = |cannot_link| Problem { cannot_link, ..triangle() }.fingerprint();
    assert_eq!(ruled(vec![(0, 1), (1, 2)]), ruled(vec![(2, 1), (1, 0), (0, 1)]));
}

#[test]
fn a_forged_fingerprint_gains_nothing() {
    let easier = Problem::new(3, vec![(0, 1, 5), (0, 2, 2), (1, 2, -1)], 0);
    assert_eq!(proves(&easier, &[&tight(), &[END]]), Ok(1));
}

#[test]
fn invalid_problems_are_refused() {
    for problem in [
        Problem { vertices: 2, ..triangle() },
        Problem { vertices: usize::MAX, ..triangle() },
        Problem::new(2, vec![(1, 0, 1)], 0),
        Problem::new(2, vec![(0, 1, 1), (0, 1, 1)], 0),
        Problem::new(2, vec![(0, 1, i64::MIN)], 0),
        Problem { unlisted: 1, ..triangle() },
        Problem { unlisted: -1 << 60, ..triangle() },
        Problem { must_link: vec![(0, 3)], ..triangle() },
        Problem { must_link: vec![(0, 1), (1, 2)], cannot_link: vec![(2, 0)], ..triangle() },
        Problem { must_link: vec![(0, 1)], sources: vec![0, 0, 1], ..triangle() },
        Problem { sources: vec![0], ..triangle() },
        Problem { all_distinct: vec![vec![0, 3]], ..triangle() },
        Problem { all_distinct: vec![vec![0, 1]], must_link: vec![(0, 1)], ..triangle() },
    ] {
        let result = check(problem.clone(), &encode(&problem, 0, &[END]));
        assert!(matches!(result, Err(Error::BadProblem(_))), "{problem:?}: {result:?}");
    }
}

#[test]
fn end_proves_what_the_rules_force() {
    assert_eq!(proves(&triangle(), &[&[END]]), Ok(0));
    assert_eq!(proves(&Problem::new(0, vec![], 0), &[&[SPLIT]]), Ok(0));
    assert_eq!(proves(&Problem { cannot_link: vec![(1, 0)], ..triangle() }, &[&[END]]), Ok(5));
    assert_eq!(proves(&Problem { must_link: vec![(1, 2)], ..triangle() }, &[&[END]]), Ok(4));
    assert_eq!(proves(&Problem { sources: vec![7, 127, 7], ..triangle() }, &[&[END]]), Ok(2));
}

#[test]
fn multipliers_prove_their_value_and_no_more() {
    for (multiplier, value) in [(1, 1), (2, 2), (4, 2), (5, 1), (u64::MAX, 0)] {
        for row in [[multiplier, STAR, 0, 1, 2], [multiplier, CYCLE, 1, 0, 2]] {
            assert_eq!(proves(&triangle(), &[&bound(0, &[&row]), &[END]]), Ok(value), "{row:?}");
        }
    }
    assert_eq!(proves(&triangle(), &[&tight(), &bound(0, &[]), &[END]]), Ok(2));
    // Rows that repeat a vertex say nothing here.
    for row in [[9, CYCLE, 0, 0, 0], [9, CYCLE, 0, 1, 0], [9, STAR, 0, 0, 1], [9, STAR, 0, 1, 1], [9, 2, 0, 0, 0]] {
        assert_eq!(proves(&triangle(), &[&bound(0, &[&row]), &[END]]), Ok(0), "{row:?}");
    }
}

#[test]
fn values_round_up_to_the_next_possible_cost() {
    let even = Problem::new(3, vec![(0, 1, 10), (0, 2, 10)], -10);
    let barely = bound(32, &[&[1, STAR, 0, 1, 2]]);
    assert_eq!(proves(&even, &[&barely, &[END]]), Ok(10));
    assert_eq!(proves(&Problem { unlisted: -4, ..even }, &[&barely, &[END]]), Ok(2));
}

#[test]
fn unlisted_pairs_count_unless_a_rule_forbids_them() {
    let (path, steps) = (Problem::new(3, vec![(0, 1, 5), (0, 2, 5)], -1), bound(0, &[&[5, STAR, 0, 1, 2]]));
    assert_eq!(proves(&path, &[&steps, &[END]]), Ok(1));
    assert_eq!(proves(&Problem { sources: vec![0, 1, 1], ..path.clone() }, &[&steps, &[END]]), Ok(5));
    assert_eq!(proves(&Problem { cannot_link: vec![(1, 2)], ..path }, &[&steps, &[END]]), Ok(5));
}

#[test]
fn malformed_rows_are_refused() {
    let fault = |step: &[u64]| proves(&triangle(), &[step, &[END]]).unwrap_err();
    assert_eq!(fault(&bound(33, &[])), Fault::Shift(33));
    assert_eq!(fault(&bound(0, &[&[1, STAR, 0, 1, 3]])), Fault::NoSuchVertex(3));
    assert_eq!(fault(&bound(0, &[&[1, STAR, 0, 1, 1 << 32]])), Fault::NoSuchVertex(1 << 32));
    assert_eq!(fault(&bound(0, &[&[1, CYCLE]])), Fault::Shape);
    assert_eq!(fault(&bound(0, &[&[1, 4, 0, 1, 2]])), Fault::Shape);
    assert_eq!(fault(&[BOUND, 0, 1, STAR, 4097]), Fault::LongRow);
    assert_eq!(fault(&[BOUND, 0, 1, CYCLE, 1 << 32]), Fault::TooLarge);
    assert_eq!(fault(&[BOUND, 0, 1, CYCLE, u32::MAX.into()]), Fault::Truncated);
}

#[test]
fn a_fixing_needs_a_reduced_cost_that_reaches_the_cutoff() {
    let fixing = |step: Vec<u64>| proves(&triangle(), &[&tight(), &step, &[END]]);
    assert_eq!(fixing(fix(5, &[[0, 1]], &[])), Ok(2));
    assert_eq!(fixing(fix(6, &[[0, 1]], &[])), Err(Fault::UnjustifiedFix(0, 1)));
    assert_eq!(fixing(fix(4, &[], &[[2, 1]])), Ok(2));
    assert_eq!(fixing(fix(5, &[], &[[2, 1]])), Err(Fault::UnjustifiedFix(1, 2)));
    assert_eq!(fixing(fix(3, &[], &[[0, 1]])), Err(Fault::UnjustifiedFix(0, 1)));
    assert_eq!(fixing(fix(3, &[[1, 2]], &[])), Err(Fault::UnjustifiedFix(1, 2)));
    assert_eq!(fixing(fix(3, &[[0, 2]], &[])), Err(Fault::UnjustifiedFix(0, 2)));
    assert_eq!(fixing(fix(3, &[[1, 1]], &[])), Err(Fault::Loop(1)));
    assert_eq!(fixing(fix(1 << 63, &[], &[])), Err(Fault::TooLarge));
    assert_eq!(fixing(vec![FIX, 3, u64::MAX]), Err(Fault::Truncated));
}

#[test]
fn a_fixing_uses_the_latest_multipliers_of_its_own_node() {
    let step = fix(3, &[], &[[1, 2]]);
    assert_eq!(proves(&triangle(), &[&step, &[END]]), Err(Fault::FixWithoutBound));
    assert_eq!(proves(&triangle(), &[&tight(), &step, &step, &[END]]), Err(Fault::FixWithoutBound));
    let overshot = bound(0, &[&[4, STAR, 0, 1, 2]]);
    assert_eq!(proves(&triangle(), &[&tight(), &overshot, &step, &[END]]), Err(Fault::UnjustifiedFix(1, 2)));
}

#[test]
fn a_fixing_proves_no_more_than_its_cutoff() {
    // Joining all three costs 4, which is above the optimum.
    assert_eq!(proves(&triangle(), &[&bound(0, &[]), &fix(2, &[[0, 1], [0, 2]], &[]), &[END]]), Ok(2));
    // Fixings that contradict each other have no child.
    assert_eq!(proves(&triangle(), &[&bound(0, &[]), &fix(2, &[[0, 1], [0, 2]], &[[1, 2]])]), Ok(2));
    let forged = fix(3, &[[0, 1], [0, 2]], &[[1, 2]]);
    assert_eq!(proves(&triangle(), &[&bound(0, &[]), &forged]), Err(Fault::UnjustifiedFix(0, 2)));
}

#[test]
fn a_branch_proves_the_lesser_of_both_children() {
    assert_eq!(proves(&triangle(), &[&[BRANCH, 0, 1, END, END]]), Ok(2));
    assert_eq!(proves(&triangle(), &[&[BRANCH, 1, 2, END, END]]), Ok(0));
    assert_eq!(proves(&triangle(), &[&[BRANCH, 1, 2, END], &tight(), &[END]]), Ok(2));
    assert_eq!(proves(&triangle(), &[&[BRANCH, 1, 2, END]]), Err(Fault::Truncated));
    assert_eq!(proves(&triangle(), &[&[BRANCH, 1, 1, END, END]]), Err(Fault::Loop(1)));
    assert_eq!(proves(&triangle(), &[&[BRANCH, 0, 1], &tight(), &[END, END]]), Err(Fault::NoSuchVertex(2)));
    assert_eq!(proves(&triangle(), &[&[BRANCH, 0, 1, END, BRANCH, 1, 0]]), Err(Fault::ForbiddenBranch(0, 1)));
}

#[test]
fn a_split_needs_one_child_for_each_component() {
    // Two triangles on the even and the odd vertices, with a negative pair between them.
    let pairs = vec![(0, 1, -9), (0, 2, 5), (0, 4, 2), (1, 3, 5), (1, 5, 1), (2, 4, -4), (3, 5, -4)];
    let (two, second) = (Problem::new(6, pairs, 0), bound(0, &[&[1, STAR, 0, 1, 2]]));
    assert_eq!(proves(&two, &[&[SPLIT], &tight(), &[END], &second, &[END]]), Ok(3));
    assert_eq!(proves(&two, &[&[SPLIT], &second, &[END], &tight(), &[END]]), Ok(2));
    assert_eq!(proves(&two, &[&[SPLIT], &tight(), &[END]]), Err(Fault::Truncated));
    assert_eq!(proves(&two, &[&[SPLIT, END, END], &tight(), &[END]]), Err(Fault::TrailingBytes));
    assert_eq!(proves(&two, &[&[SPLIT, BRANCH, 0, 4]]), Err(Fault::NoSuchVertex(4)));
}

#[test]
fn unknown_steps_and_overlong_numbers_are_refused() {
    assert_eq!(proves(&triangle(), &[&[5]]), Err(Fault::UnknownStep(5)));
    let header = encode(&triangle(), 0, &[]);
    for number in [[0xFF; 10], [0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 2]] {
        let expected = Error::Step { offset: header.len() + 10, fault: Fault::TooLarge };
        assert_eq!(check(triangle(), &[&header[..], &number].concat()), Err(expected));
    }
}
