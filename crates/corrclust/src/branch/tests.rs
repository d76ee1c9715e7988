use super::*;
use crate::testing::{derived_instance, for_each_partition, for_each_seed, optimum};

#[test]
fn fixings_keep_every_clustering_below_the_cutoff() {
    let mut fixed = 0;
    for_each_seed(200, |rng, meter| {
        let instance = derived_instance(rng, 8);
        let mut relaxation = Relaxation::new(&instance, &instance.vertices().collect::<Vec<_>>());
        (0..rng.usize(1..5)).for_each(|_| relaxation.round(&instance, &Workers::new(1, true), rng, meter));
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
    let (workers, mut hand_overs) = (Workers::new(1, true), 0);
    let terms = Terms { workers: &workers, certify: false, tolerance: 0.0 };
    for_each_seed(300, |rng, meter| {
        let instance = derived_instance(rng, 12);
        let (least, alone) = (optimum(&instance), instance.vertices().collect::<Vec<_>>());
        let cutoff = least + rng.i64(1..20);
        let mut root = Node::root(instance.clone(), &alone, rng.fork());
        while !root.advance(cutoff, &terms, &meter.fresh(1)) {
            assert!(root.bound <= least);
            hand_overs += hand_over_everywhere(&mut root, cutoff, &terms, meter);
        }
        let best = root.best.unwrap();
        assert_eq!((root.bound, best.cost, instance.cost(&best.labels)), (least, least, least));
    });
    assert!(hand_overs > 300, "only {hand_overs} nodes handed over");
}

fn hand_over_everywhere(node: &mut Node, cutoff: Weight, terms: &Terms, meter: &Meter) -> usize {
    let goal = node.goal(cutoff, terms);
    let below = |child: &mut Node| hand_over_everywhere(child, goal, terms, meter);
    match &mut node.state {
        State::Cutting(_) if node.bound < goal => {
            node.hand_over(goal, terms, meter);
            1
        }
        State::Fixed { child, .. } => below(child),
        State::Branched { children, .. } => children.iter_mut().map(below).sum(),
        _ => 0,
    }
}
