use super::*;
use crate::testing::{derived_instance, for_each_partition, for_each_seed, optimum};
use crate::work::{Context, Tuning, parallel};

fn contract_persistent(instance: &Instance) -> Reduced {
    let context = Context::default();
    let meter = Meter::new(u64::MAX, &context);
    parallel::with_some_threads(|| contract(instance, meter.tuning().presolve_yield, 0, &meter))
        .unwrap_or_else(|| Reduced { instance: instance.clone(), map: VertexMap::identity(instance.vertex_count()) })
}

#[test]
fn contracting_persistent_pairs_keeps_the_optimum() {
    let mut removed = 0;
    for_each_seed(3000, |rng, _| {
        let n = rng.usize(2..10);
        let instance = derived_instance(rng, n);
        let reduced = contract_persistent(&instance);
        assert_eq!(optimum(&reduced.instance), optimum(&instance));
        removed += instance.vertex_count() - reduced.instance.vertex_count();
    });
    assert!(removed > 2000, "only {removed} vertices were removed");
}

#[test]
fn blocks_that_are_blind_to_each_other_keep_it_too() {
    let mut removed = 0;
    for_each_seed(6000, |rng, _| {
        let (step_block, synchronous_steps, n) = (rng.usize(1..20), rng.usize(1..3), rng.usize(2..10));
        let tuning = Tuning { propagation_size: 2, step_block, synchronous_steps, ..Tuning::DEFAULT };
        let (instance, context) = (derived_instance(rng, n), Context::default().with_tuning(&tuning));
        if let Some(reduced) = contract(&instance, 0.0, 0, &Meter::new(u64::MAX, &context)) {
            assert_eq!(optimum(&reduced.instance), optimum(&instance));
            removed += instance.vertex_count() - reduced.instance.vertex_count();
        }
    });
    assert!(removed > 4000, "only {removed} vertices were removed");
}

#[test]
fn a_clustering_of_the_contraction_costs_the_same_when_lifted() {
    for_each_seed(200, |rng, _| {
        let instance = derived_instance(rng, 7);
        let Reduced { instance: small, map } = contract_persistent(&instance);
        for_each_partition(small.vertex_count(), |labels| {
            assert_eq!(small.cost(labels), instance.cost(&map.lift(labels)));
        });
    });
}
