use super::*;
use crate::testing::{derived_instance, for_each_partition, for_each_seed, optimum};

const TERMS: Terms = Terms { certify: false, tolerance: 0.0, is_open_ended: true, is_brief: false };

#[test]
fn fixings_keep_every_clustering_below_the_cutoff() {
    let mut fixed = 0;
    for_each_seed(200, |rng, meter| {
        let instance = derived_instance(rng, 8);
        let mut relaxation = Relaxation::new(&instance, &instance.vertices().collect::<Vec<_>>(), meter);
        (0..rng.usize(1..5)).for_each(|_| _ = relaxation.round(&instance, rng, meter));
        let (least, cutoff) = (optimum(&instance), optimum(&instance) + rng.i64(1..4));
        let fixings = fix::by_reduced_cost(&instance, &relaxation, cutoff);
        for_each_partition(instance.vertex_count(), |labels| {
            let together = |&(u, v): &(Vertex, Vertex)| labels[u as usize] == labels[v as usize];
            let kept = fixings.together.iter().all(together) && !fixings.apart.iter().any(together);
            assert!(kept || instance.cost(labels) >= cutoff);
        });
        assert_eq!(optimum(&fixings.apply(&instance).unwrap().0), least);
        fixed += fixings.together.len() + fixings.apart.len();
    });
    assert!(fixed > 500, "only {fixed} pairs were fixed");
}

/// Forces the tree to fix and branch after every round, and pauses it there to look at its bound.
#[test]
fn a_tree_never_bounds_above_the_optimum_and_ends_on_it() {
    let (terms, mut hand_overs) = (TERMS, 0);
    for_each_seed(300, |rng, meter| {
        let instance = derived_instance(rng, 12);
        let (least, alone) = (optimum(&instance), instance.vertices().collect::<Vec<_>>());
        let cutoff = least + rng.i64(1..20);
        let mut root = Node::root(instance.clone().into(), &alone, rng.fork());
        while !root.advance(cutoff, &terms, &meter.fresh(1)) {
            assert!(root.bound <= least);
            hand_overs += hand_over_everywhere(&mut root, cutoff, &terms, meter);
        }
        let best = root.best.unwrap();
        assert_eq!((root.bound, best.cost, instance.cost(&best.labels)), (least, least, least));
    });
    assert!(hand_overs > 300, "only {hand_overs} nodes handed over");
}

fn dense_instance(rng: &mut Rng, n: u32) -> Instance {
    let pairs: Vec<_> =
        (0..n).flat_map(|u| (u + 1..n).map(move |v| (u, v))).map(|(u, v)| (u, v, rng.i64(-99..=99))).collect();
    Instance::from_sorted_pairs(n as usize, pairs.into_iter(), 0)
}

#[test]
fn the_bound_rises_long_before_the_tree_is_done() {
    for_each_seed(1, |rng, meter| {
        let (instance, terms) = (dense_instance(rng, 60), TERMS);
        let first = crate::search::first_answer(&instance, rng, meter);
        let mut root = Node::root(instance.into(), &first.labels, rng.fork());
        let mut bounds = Vec::new();
        while bounds.len() < 5 {
            assert!(!root.advance(first.cost, &terms, &meter.fresh(60_000_000)));
            bounds.extend((!root.children().is_empty()).then_some(root.bound));
        }
        assert!(bounds[0] < bounds[4], "{bounds:?}");
    });
}

#[test]
fn a_tree_makes_do_with_the_memory_that_it_is_given() {
    for_each_seed(1, |rng, meter| {
        let (instance, terms) = (dense_instance(rng, 60), TERMS);
        let first = crate::search::first_answer(&instance, rng, meter);
        for memory in [2 * instance.bytes(), 300_000, 1_500_000] {
            let mut root = Node::root(instance.clone().into(), &first.labels, rng.fork());
            for _ in 0..30 {
                root.advance(first.cost, &terms, &meter.fresh(10_000_000).with_memory(memory));
                assert!(root.bytes() <= memory, "{} of {memory}", root.bytes());
            }
            assert_eq!(root.bound > 0, memory >= 300_000);
        }
    });
}

fn hand_over_everywhere(node: &mut Node, cutoff: Weight, terms: &Terms, meter: &Meter) -> usize {
    let goal = node.goal(cutoff, terms);
    let below = |child: &mut Node| hand_over_everywhere(child, goal, terms, meter);
    match &mut node.state {
        State::Cutting(_) if node.bound < goal => {
            let State::Cutting(cutting) = std::mem::replace(&mut node.state, State::Closed) else { unreachable!() };
            node.hand_over(cutting, goal, terms, meter);
            1
        }
        State::Fixed { child, .. } => below(child),
        State::Branched { children, .. } => children.iter_mut().map(below).sum(),
        _ => 0,
    }
}
