use super::*;
use crate::testing::{derived_instance, for_each_partition, for_each_seed, optimum};

fn holds(shape: Shape, vertices: &[Vertex], labels: &[u32]) -> bool {
    let mut activity = 0;
    let limit = shape.terms(vertices, |u, v, c| activity += c * i32::from(labels[u as usize] == labels[v as usize]));
    activity <= limit
}

#[test]
fn every_shape_holds_for_every_clustering_even_with_repeated_vertices() {
    for_each_seed(300, |rng, _| {
        let vertices: Vec<Vertex> = (0..rng.usize(3..9)).map(|_| rng.u32(..7)).collect();
        for shape in [Shape::Cycle, Shape::Partition { centres: rng.u8(1..vertices.len() as u8) }] {
            for_each_partition(7, |labels| assert!(holds(shape, &vertices, labels), "{shape:?} {vertices:?}"));
        }
    });
}

/// The dual's value, plus what a clustering pays for going against reduced costs, never exceeds its cost.
/// The bound and all fixings follow from that.
#[test]
fn every_round_underestimates_every_clustering() {
    let (mut tight, workers) = (0, Workers::new(1, true));
    for_each_seed(150, |rng, meter| {
        let instance = derived_instance(rng, 8);
        let mut relaxation = Relaxation::new(&instance, &instance.vertices().collect::<Vec<_>>());
        for round in 0..6 {
            relaxation.separator.thorough = round > 2;
            relaxation.round(&instance, &workers, rng, meter);
            if round == 4 {
                relaxation = Relaxation::from_seed(&instance, &relaxation.to_seed(), meter);
            }
            for_each_partition(instance.vertex_count(), |labels| {
                let against = relaxation
                    .priced()
                    .filter(|&(pair, cost)| (labels[pair.u as usize] == labels[pair.v as usize]) == (cost > 0));
                let estimate = relaxation.dual.value + against.map(|(_, cost)| i128::from(cost.abs())).sum::<i128>();
                assert!(estimate <= i128::from(instance.cost(labels)) << relaxation.dual.shift);
            });
        }
        let bound = Lattice::of(&instance).round_up(relaxation.dual.value, relaxation.dual.shift);
        assert!(bound <= optimum(&instance));
        tight += usize::from(bound == optimum(&instance));
    });
    assert!(tight > 100, "only {tight} bounds met the optimum");
}

#[test]
fn cycles_close_the_gap_of_a_frustrated_ring() {
    for_each_seed(5, |rng, meter| {
        let n = rng.u32(20..100);
        let pairs = [(0, 1, 5), (0, n - 1, -3)].into_iter().chain((1..n - 1).map(|v| (v, v + 1, 5)));
        let instance = Instance::from_sorted_pairs(n as usize, pairs, 0);
        let mut relaxation = Relaxation::new(&instance, &vec![0; n as usize]);
        (0..5).for_each(|_| relaxation.round(&instance, &Workers::new(1, true), rng, meter));
        assert_eq!(Lattice::of(&instance).round_up(relaxation.dual.value, relaxation.dual.shift), 3);
    });
}
