//! Shapes that would overflow a stack, exhaust memory or take quadratic time in a naive checker.

use super::*;

#[test]
fn a_deep_tree_needs_no_deep_stack() {
    let level = [bound(0, &[]), fix(9, &[], &[]), vec![SPLIT]].concat();
    let leaf = bound(0, &[&[2, STAR, 0, 1, 2]]);
    assert_eq!(proves(&triangle(), &[&level.repeat(50_000), &leaf, &[END]]), Ok(2));
}

#[test]
fn open_nodes_cannot_pile_up_without_limit() {
    assert_eq!(proves(&Problem::new(1, vec![], 0), &[&vec![SPLIT; 1 << 21]]), Err(Fault::TooDeep));
}

#[test]
fn many_components_add_up() {
    let count = 100_000;
    let copy = |i: u32| triangle().pairs.into_iter().map(move |(u, v, weight)| (3 * i + u, 3 * i + v, weight));
    let problem = Problem::new(3 * count, (0..count as u32).flat_map(copy).collect(), -1);
    let part = [bound(0, &[&[2, STAR, 0, 1, 2]]), vec![END]].concat();
    assert_eq!(proves(&problem, &[&[SPLIT], &part.repeat(count)]), Ok(2 * count as i64));
}

#[test]
fn a_cycle_may_be_long() {
    let count = 200_000;
    let mut pairs: Vec<_> = (1..count).map(|v| (v - 1, v, 3)).collect();
    pairs.insert(1, (0, count - 1, -2));
    let row: Vec<_> = [2, CYCLE].into_iter().chain(0..count.into()).collect();
    assert_eq!(proves(&Problem::new(count as usize, pairs, 0), &[&bound(0, &[&row]), &[END]]), Ok(2));
}
