use fastrand::Rng;

use super::*;
use crate::model::{Instance, Pair, Problem, Vertex};
use crate::testing::{derived_instance, for_each_partition, for_each_seed, limited_instance, optimum};
use crate::work::{Context, Meter, Tuning};

fn holds(instance: &Instance, shape: Shape, vertices: &[Vertex], labels: &[u32]) -> bool {
    let (mut activity, together) = (0, |u: Vertex, v: Vertex| labels[u as usize] == labels[v as usize]);
    let limit = shape.terms(instance, vertices, |u, v, c| activity += i64::from(c) * i64::from(together(u, v)));
    activity <= limit
}

fn tuned(values: &[(&str, f64)], test: impl FnOnce(&Meter)) {
    let mut tuning = Tuning::default();
    values.iter().for_each(|&(name, value)| tuning.set(name, value).unwrap());
    test(&Meter::new(u64::MAX, &Context::default().with_tuning(&tuning)));
}

fn first_labels(instance: &Instance, rng: &mut Rng, meter: &Meter) -> Vec<u32> {
    crate::search::first_answer(instance, rng, meter).labels
}

fn bound_of(instance: &Instance, relaxation: &Relaxation) -> i64 {
    Lattice::of(instance).round_up(relaxation.dual().value, relaxation.dual().shift)
}

/// The dual's value, plus what a clustering pays for going against reduced costs, never exceeds its cost.
/// The bound and all fixings follow from that.
fn assert_underestimates(instance: &Instance, relaxation: &Relaxation) {
    for_each_partition(instance.vertex_count(), |labels| {
        let is_together = |u: Vertex, v: Vertex| labels[u as usize] == labels[v as usize];
        let against = relaxation.priced().filter(|&(pair, cost)| is_together(pair.u, pair.v) == (cost > 0));
        let estimate = relaxation.dual().value + against.map(|(_, cost)| i128::from(cost.abs())).sum::<i128>();
        assert!(estimate <= i128::from(instance.cost(labels)) << relaxation.dual().shift);
    });
}

/// A random tree with light unlisted pairs and perhaps masses, and `extra` more pairs of either sign.
fn light_instance(rng: &mut Rng, n: u32, extra: usize) -> Instance {
    let hubs = rng.u32(1..=n);
    let mut pairs: Vec<_> = (1..n).map(|v| Pair::new(rng.u32(..v.min(hubs)), v, rng.u32(1..12).into())).collect();
    pairs.extend((0..extra).map(|_| Pair::new(rng.u32(..n), rng.u32(..n), rng.i32(-9..12).into())));
    let masses = (0..if rng.bool() { n } else { 0 }).map(|_| rng.u32(..4).into()).collect();
    let builder = Problem::builder(n as usize, pairs).unlisted(-1.0).masses(masses);
    builder.repeats(crate::Repeats::Sum).build().unwrap().instance().clone()
}

#[test]
fn every_shape_holds_for_every_clustering_even_with_repeated_vertices() {
    for_each_seed(300, |rng, _| {
        let vertices: Vec<Vertex> = (0..rng.usize(3..9)).map(|_| rng.u32(..7)).collect();
        for shape in [Shape::Cycle, Shape::Partition { centres: rng.u8(1..vertices.len() as u8) }] {
            for_each_partition(7, |labels| {
                assert!(holds(&Instance::default(), shape, &vertices, labels), "{shape:?} {vertices:?}")
            });
        }
    });
}

#[test]
fn every_row_for_a_limit_holds_for_every_clustering_within_it() {
    let mut tight = 0;
    for_each_seed(400, |rng, _| {
        let instance = limited_instance(rng, 8);
        let (n, loads) = (instance.vertex_count() as u32, instance.loads());
        let walk: Vec<Vertex> = (0..rng.usize(2..7)).map(|_| rng.u32(..n)).collect();
        let mut distinct = walk.clone();
        distinct.sort_unstable();
        distinct.dedup();
        rng.shuffle(&mut distinct);
        let limits = loads.limits();
        let is_too_large = distinct.iter().map(|&v| loads.size(v)).sum::<u32>() > limits.max_size;
        let rows = [
            (Shape::Cardinality, distinct.clone(), true),
            (Shape::Capacity, distinct, limits.max_size < u32::MAX),
            (Shape::Tree, walk.windows(2).flatten().copied().collect(), is_too_large),
            (Shape::Demand, vec![walk[0]], true),
            (Shape::Clique, walk.clone(), true),
            (Shape::OddCycle, walk.iter().map(|v| 2 * v + rng.u32(..2)).collect(), limits.max_clusters <= 2),
        ];
        for_each_partition(n as usize, |labels| {
            let is_allowed = instance.cost(labels) < i64::MAX;
            for (shape, vertices, _) in rows.iter().filter(|row| row.2) {
                let holds = holds(&instance, *shape, vertices, labels);
                assert!(holds || !is_allowed, "{shape:?} {vertices:?}");
                tight += usize::from(!holds);
            }
        });
    });
    assert!(tight > 1000, "the rows cut off only {tight} clusterings");
}

#[test]
fn rounds_and_blocks_under_limits_underestimate_every_clustering() {
    for_each_seed(200, |rng, meter| {
        let instance = limited_instance(rng, 8);
        let labels = first_labels(&instance, rng, meter);
        let mut relaxation = Relaxation::new(&instance, &labels, meter);
        for round in 0..8 {
            relaxation.round(&instance, rng, meter);
            assert_underestimates(&instance, &relaxation);
            if round == 3
                && let Some(plan) = Plan::next(&instance, &labels, None, usize::MAX, meter)
            {
                relaxation.cover(&instance, &labels, plan, rng, meter);
            }
        }
    });
}

#[test]
fn every_round_underestimates_every_clustering() {
    let mut tight = 0;
    for_each_seed(150, |rng, meter| {
        let instance = derived_instance(rng, 8);
        let labels = first_labels(&instance, rng, meter);
        let mut relaxation =
            if rng.bool() { Relaxation::new } else { Relaxation::of_cycles }(&instance, &labels, meter);
        relaxation.separator.has_light_pairs = rng.u8(..4) == 0;
        for round in 0..6 {
            assert_underestimates(&instance, &relaxation);
            relaxation.separator.thorough = round > 2;
            relaxation.round(&instance, rng, meter);
            if round == 4 {
                relaxation = Relaxation::from_warm_start(&instance, &relaxation.to_warm_start(), rng, meter);
            }
        }
        assert!(bound_of(&instance, &relaxation) <= optimum(&instance));
        tight += usize::from(bound_of(&instance, &relaxation) == optimum(&instance));
    });
    assert!(tight > 100, "only {tight} bounds met the optimum");
}

#[test]
fn semidefinite_blocks_underestimate_every_clustering_as_they_overlap_and_grow() {
    let (mut tight, mut overlapping) = (0, 0);
    for_each_seed(200, |rng, _| {
        let without_rows = f64::from(rng.u32(..2) * 1000);
        tuned(&[("block_overlap", 0.7), ("covered_cluster", 1.0), ("steps_before_rows", without_rows)], |meter| {
            let instance = if rng.bool() { derived_instance(rng, 8) } else { light_instance(rng, 8, 5) };
            let labels = first_labels(&instance, rng, meter);
            let mut relaxation = Relaxation::new(&instance, &labels, meter);
            for block_vertices in [4, 8] {
                relaxation.cover(&instance, &labels, Plan { block_vertices, step_ticks: 0 }, rng, meter);
                for _ in 0..4 {
                    assert!(relaxation.round(&instance, rng, meter));
                    assert_underestimates(&instance, &relaxation);
                }
                let covered: usize = relaxation.dual().grams.iter().map(|gram| gram.members.len()).sum();
                overlapping += usize::from(covered > instance.vertex_count());
            }
            relaxation = Relaxation::from_warm_start(&instance, &relaxation.to_warm_start(), rng, meter);
            relaxation.round(&instance, rng, meter);
            assert_underestimates(&instance, &relaxation);
            tight += usize::from(bound_of(&instance, &relaxation) == optimum(&instance));
        });
    });
    assert!(tight > 60 && overlapping > 50, "{tight} bounds met the optimum, and {overlapping} covers overlapped");
}

#[test]
fn a_block_alone_nearly_closes_a_star_on_any_number_of_threads() {
    let star = Instance::from_sorted_pairs(301, (1..301).map(|leaf| (0, leaf, 100)), -1);
    let mut bounds = Vec::new();
    for threads in [1, 3] {
        tuned(&[("steps_before_rows", 1000.0)], |meter| {
            crate::parallel::with_threads(threads, || {
                let (labels, rng) = (Forest::solve(&star, meter).unwrap().labels, &mut Rng::with_seed(1));
                let mut relaxation = Relaxation::new(&star, &labels, meter);
                relaxation.cover(&star, &labels, Plan { block_vertices: 301, step_ticks: 0 }, rng, meter);
                let mut best: f64 = 0.0;
                for _ in 0..24 {
                    relaxation.round(&star, rng, meter);
                    best = best.max(relaxation.dual().estimate());
                }
                bounds.push(best);
            });
        });
    }
    // The centre keeps 100 leaves.
    let least = f64::from(200 * 100 + 100 * 99 / 2);
    assert!(bounds[0] == bounds[1] && (0.8 * least..=least).contains(&bounds[0]), "{bounds:?}");
}

#[test]
fn a_forest_is_solved_exactly_and_bounds_every_other_instance() {
    for_each_seed(400, |rng, meter| {
        let n = rng.u32(2..12);
        let tree = light_instance(rng, n, 0);
        let forest = Forest::solve(&tree, meter).unwrap();
        assert_eq!([forest.bound, tree.cost(&forest.labels)], [optimum(&tree); 2]);
        let other = if rng.bool() { derived_instance(rng, 9) } else { light_instance(rng, 9, 2) };
        assert!(other.has_groups() || Forest::solve(&other, meter).unwrap().bound <= optimum(&other));
    });
}

#[test]
fn plain_stars_only_gain_by_passes_and_are_worth_their_value_as_rows() {
    let (mut gained, mut tight) = (0, 0);
    for_each_seed(400, |rng, _| {
        tuned(&[("spokes_per_median", rng.u32(1..4).into()), ("star_choices", rng.u32(1..9).into())], |meter| {
            let instance = derived_instance(rng, 11);
            let (mut packer, mut values) = (StarPacker::new(&instance, meter), Vec::new());
            for _ in 0..5 {
                packer.pass(&instance, rng, meter);
                values.push(packer.value());
            }
            assert!(values.is_sorted() && values[4] <= optimum(&instance), "{values:?}");
            (gained, tight) = (gained + values[4] - values[0], tight + usize::from(values[4] == optimum(&instance)));
            let relaxation = Relaxation::of_stars(&instance, &first_labels(&instance, rng, meter), packer, meter);
            assert!(bound_of(&instance, &relaxation) >= values[4]);
        });
    });
    assert!(gained > 100 && tight > 40, "passes gained {gained}, and {tight} bounds met the optimum");
}

#[test]
fn packed_stars_bound_the_optimum_whether_wide_or_narrow() {
    let (mut bounds, mut optima, mut wide) = (0, 0, 0);
    for_each_seed(600, |rng, _| {
        tuned(&[("narrow_star_leaves", rng.u32(1..9).into())], |meter| {
            let instance = if rng.bool() { derived_instance(rng, 10) } else { light_instance(rng, 10, 6) };
            if !instance.has_groups() {
                let packing = Packing::of_weighted_stars(&instance, &first_labels(&instance, rng, meter), meter);
                assert!(packing.value <= i128::from(optimum(&instance)) << packing.shift);
                bounds += (packing.value >> packing.shift) as i64;
                optima += optimum(&instance);
                wide += packing.stars.iter().filter(|star| star.is_wide).count();
            }
        });
    });
    assert!(10 * bounds > 7 * optima && wide > 100, "{bounds} of {optima}, with {wide} wide stars");
}

/// Tasks of one pair or star each, all in one step, so that they clash as often as they can.
const CLASHING: [(&str, f64); 3] = [("packing_task", 1.0), ("packing_steps", 1.0), ("least_star_steps", 1.0)];

#[test]
fn tasks_that_want_the_same_weight_never_both_get_it() {
    let mut packed = 0;
    for_each_seed(1500, |rng, _| {
        tuned(&[&CLASHING[..], &[("narrow_star_leaves", rng.u32(1..9).into())]].concat(), |meter| {
            let instance = if rng.bool() { derived_instance(rng, 10) } else { light_instance(rng, 10, 14) };
            let (labels, least) = (first_labels(&instance, rng, meter), optimum(&instance));
            let (price, variables) =
                (|_, _, w: i64| w.saturating_neg(), &mut variables::Variables::new(&instance, meter));
            let amounts = packing::pack_cycles(&instance, &labels, &price, variables, 0, meter).1;
            assert!(instance.base_cost() + amounts.iter().sum::<i64>() <= least);
            packed += amounts.len();
            if !instance.has_groups() {
                let packing = Packing::of_weighted_stars(&instance, &labels, meter);
                assert!(packing.value <= i128::from(least) << packing.shift);
            }
        });
    });
    assert!(packed > 3000, "only {packed} cycles were packed");
}

#[test]
fn packings_are_the_same_on_any_number_of_threads() {
    for_each_seed(1, |rng, _| {
        let instance = light_instance(rng, 10_000, 30_000);
        tuned(&[("packing_task", 50.0), ("least_star_steps", 20.0)], |meter| {
            let labels = first_labels(&instance, rng, meter);
            let pack = || Packing::of_weighted_stars(&instance, &labels, &meter.fresh(u64::MAX));
            let [one, three] = [1, 3].map(|threads| crate::parallel::with_threads(threads, pack));
            assert!(one.stars.len() > 100 && one.rows.len() > 100);
            assert_eq!((one.value, one.multipliers), (three.value, three.multipliers));
        });
    });
}

#[test]
fn a_packing_of_stars_stops_where_its_memory_ends() {
    for_each_seed(1, |rng, meter| {
        let instance = light_instance(rng, 10_000, 30_000);
        let labels = first_labels(&instance, rng, meter);
        let pack = |bytes| Packing::of_weighted_stars(&instance, &labels, &meter.fresh(u64::MAX).with_memory(bytes));
        let [tight, no_cycles, ample] = [1_300_000, 3_000_000, usize::MAX].map(pack);
        assert!(0 < tight.value && tight.value < no_cycles.value && no_cycles.value < ample.value);
        assert_eq!((no_cycles.stars.len(), no_cycles.rows.len()), (ample.stars.len(), 0));
    });
}

#[test]
fn one_wide_star_bounds_a_hub_of_any_size() {
    for_each_seed(1, |rng, meter| {
        let spokes: Vec<_> = (1..=50_000).map(|leaf| (0, leaf, rng.i64(1..1_000_000))).collect();
        let hub = Instance::from_sorted_pairs(50_001, spokes.into_iter(), -10);
        let labels = first_labels(&hub, rng, meter);
        let packing = Packing::of_weighted_stars(&hub, &labels, &meter.fresh(100 * hub.size()));
        let (bound, cost) = ((packing.value >> packing.shift) as i64, hub.cost(&labels));
        assert!(packing.stars.len() == 1 && (cost - cost / 100..=cost).contains(&bound), "{bound} of {cost}");
    });
}

#[test]
fn cycles_close_the_gap_of_a_frustrated_ring() {
    for_each_seed(5, |rng, meter| {
        let n = rng.u32(20..45);
        let pairs = [(0, 1, 5), (0, n - 1, -3)].into_iter().chain((1..n - 1).map(|v| (v, v + 1, 5)));
        let (instance, labels) = (Instance::from_sorted_pairs(n as usize, pairs, 0), vec![0; n as usize]);
        let mut relaxation = Relaxation::new(&instance, &labels, meter);
        (0..5).for_each(|_| _ = relaxation.round(&instance, rng, meter));
        assert_eq!(bound_of(&instance, &relaxation), 3);
        assert_eq!(bound_of(&instance, &Relaxation::of_cycles(&instance, &labels, meter)), 3);
    });
}
