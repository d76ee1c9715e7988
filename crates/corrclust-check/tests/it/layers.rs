//! Directed and layered networks, whose unlisted pairs weigh by the outgoing and incoming masses of their ends.

use super::*;

/// A centre that attracts the vertices 1 and 2, which have these layers.
fn path(one: &[(u32, u32, u32)], other: &[(u32, u32, u32)]) -> Problem {
    let layers = vec![vec![(0, 4, 1)], one.to_vec(), other.to_vec()];
    Problem { layers, ..Problem::new(3, vec![(0, 1, 500), (0, 2, 500)], -1) }
}

#[test]
fn an_unlisted_pair_weighs_outgoing_times_incoming_within_each_layer() {
    let triangle = [bound(0, &[&[500, STAR, 0, 1, 2]]), vec![END]].concat();
    // The same bound by cases, which joins vertices and so adds up their layers.
    let cases = [BRANCH, 0, 1, BRANCH, 0, 1, END, END, END];
    for (one, other, weight) in [
        (&[(0, 2, 3)][..], &[(0, 5, 7)][..], 2 * 7 + 3 * 5),
        (&[(0, 2, 0)], &[(0, 5, 0)], 0),
        (&[(0, 2, 3)], &[(1, 5, 7)], 0),
        (&[(0, 1, 1), (4, 2, 3)], &[(0, 1, 1), (2, 9, 9), (4, 5, 7)], 2 + 2 * 7 + 3 * 5),
    ] {
        assert_eq!(proves(&path(one, other), &[&triangle]), Ok(weight));
        assert_eq!(proves(&path(one, other), &[&cases]), Ok(weight));
    }
}

#[test]
fn steps_that_need_plain_masses_are_refused() {
    let problem = path(&[(0, 2, 3)], &[(0, 5, 7)]);
    assert_eq!(proves_in(3, &problem, &[&[FOREST, 1, 1, 0, END]]), Err(Fault::Groups));
    let wide_star = [BOUND, 0, 0, 1, 1, 0, 1, 2, 1, 0, 1, 1, 0, END];
    assert_eq!(proves_in(3, &problem, &[&wide_star]), Err(Fault::Groups));
}

#[test]
fn layers_are_named_by_the_fingerprint_and_must_be_well_formed() {
    let problem = path(&[(0, 2, 3)], &[(0, 5, 7)]);
    assert_eq!(check(path(&[(0, 3, 2)], &[(0, 5, 7)]), &encode(&problem, 0, &[END])), Err(Error::OtherProblem));
    for bad in [
        path(&[(1, 2, 3), (0, 2, 3)], &[]),
        path(&[(1 << 31, 2, 3)], &[]),
        Problem { masses: vec![2; 3], ..problem.clone() },
        Problem { layers: vec![vec![]], ..problem },
    ] {
        assert!(matches!(check(bad.clone(), &encode(&bad, 0, &[END])), Err(Error::BadProblem(_))));
    }
}
