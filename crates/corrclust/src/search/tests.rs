use super::state::SearchState;
use super::*;
use crate::model::{Rules, renumber};
use crate::testing::{derived_instance, for_each_seed, optimum, random_instance};
use crate::work::{Context, Tuning};

fn random_labels(instance: &Instance, rng: &mut Rng) -> Vec<u32> {
    let clusters = rng.u32(1..=instance.vertex_count() as u32);
    repair::separate(instance, instance.vertices().map(|_| rng.u32(..clusters)).collect()).0
}

#[test]
fn a_move_gains_what_it_says() {
    for_each_seed(300, |rng, meter| {
        let instance = derived_instance(rng, 12);
        let mut clustering = SearchState::new(&instance, random_labels(&instance, rng));
        for v in instance.vertices() {
            let (before, best) = (instance.cost(&clustering.labels), clustering.best_move(v, rng.u32(..), |_| true));
            if best.exists() && clustering.try_move(v, best.target, meter) {
                assert_eq!(instance.cost(&clustering.labels), before - best.gain);
            }
        }
    });
}

#[test]
fn recombining_is_no_worse_than_either_parent() {
    for_each_seed(1000, |rng, meter| {
        let instance = derived_instance(rng, 14);
        let (a, b) = (settle(&instance, random_labels(&instance, rng), rng, meter), random_labels(&instance, rng));
        let b = if rng.bool() { polish(&instance, b, rng, meter) } else { b };
        assert!(instance.cost(&recombine(&instance, &a, &b, meter)) <= instance.cost(&a).min(instance.cost(&b)));
    });
}

#[test]
fn greedy_contraction_takes_the_heaviest_pair_each_time() {
    for_each_seed(300, |rng, meter| {
        // Distinct powers of two leave no ties.
        let n = rng.u32(2..12);
        let mut pairs: Vec<_> = (0..n).flat_map(|u| (u + 1..n).map(move |v| (u, v))).collect();
        rng.shuffle(&mut pairs);
        let weighted = pairs.into_iter().zip(8..24).map(|((u, v), bit)| (u, v, [1, 1, -1][rng.usize(..3)] << bit));
        let mut pairs: Vec<_> = weighted.collect();
        pairs.sort_unstable();
        let instance = Instance::from_sorted_pairs(n as usize, pairs.into_iter(), -rng.i64(0..4));

        let mut labels: Vec<u32> = instance.vertices().collect();
        loop {
            let count = renumber(&mut labels);
            let heaviest = instance.contract(&labels, count).pairs().max_by_key(|pair| pair.2);
            let Some((u, v, 1..)) = heaviest else { break };
            labels.iter_mut().filter(|label| **label == v).for_each(|label| *label = u);
        }
        assert_eq!(crate::model::compact(greedy::contract_greedily(&instance, rng.u32(..), meter).into_iter()), labels);
    });
}

#[test]
fn enumeration_finds_the_optimum() {
    for_each_seed(1000, |rng, _| {
        let n = rng.usize(1..=enumerate::MAX_ENUMERATED);
        let instance = derived_instance(rng, n);
        let found = enumerate(&instance, &instance.vertices().collect::<Vec<_>>());
        let labels: Vec<u32> = found.labels[..instance.vertex_count()].iter().map(|&label| label.into()).collect();
        assert_eq!(
            (instance.base_cost() + found.cost, instance.cost(&labels)),
            (optimum(&instance), optimum(&instance))
        );
        let mut pieces = crate::model::UnionFind::new(instance.vertex_count());
        let inside = instance.pairs().filter(|&(u, v, w)| w > 0 && labels[u as usize] == labels[v as usize]);
        inside.for_each(|(u, v, _)| _ = pieces.union(u, v));
        if instance.components().count() == 1 {
            assert!(instance.vertices().all(|v| pieces.find(v) == labels[v as usize]), "a cluster is in pieces");
        }
    });
}

#[test]
fn assignment_finds_the_optimum_of_two_sources() {
    for_each_seed(2000, |rng, meter| {
        let n = rng.u32(1..12);
        let sources: Vec<u32> = (0..n).map(|_| rng.u32(3..5)).collect();
        let (u, v) = (rng.u32(..n), rng.u32(..n));
        let must_link = Vec::from_iter((sources[u as usize] != sources[v as usize] && rng.bool()).then_some((u, v)));
        let (instance, _) = Rules { must_link, sources, ..Rules::default() }.impose(&random_instance(rng, n as usize));
        if instance.loads().are_free() {
            return;
        }
        let tuning = Tuning { auction_vertices: 0, auction_task: rng.usize(1..9), ..Tuning::default() };
        for meter in [meter, &Meter::new(u64::MAX, &Context::default().with_tuning(&tuning))] {
            let assignment = assign(&instance, meter).unwrap();
            assert!(assignment.is_optimal);
            assert_eq!(instance.cost(&assignment.labels), optimum(&instance));
        }
    });
}

#[test]
fn the_portfolio_keeps_the_rules_and_nearly_always_finds_a_small_optimum() {
    let mut hits = 0;
    for_each_seed(100, |rng, meter| {
        let instance = derived_instance(rng, 12);
        let first = first_answer(&instance, rng, meter);
        let best = Search::default().improve(&instance, &first, 1, rng, &meter.fresh(3_000_000));
        assert!(best.cost == instance.cost(&best.labels) && best.cost <= first.cost && first.cost < Weight::MAX);
        hits += usize::from(best.cost == optimum(&instance));
    });
    assert!(hits >= 97, "only {hits} optima were found");
}

/// Planted clusters of 20 in random order, with noise.
fn planted(rng: &mut Rng, n: u32, unlisted: f64) -> crate::Problem {
    let mut names: Vec<u32> = (0..n).collect();
    rng.shuffle(&mut names);
    let pair = |rng: &mut Rng, u: u32| {
        let (v, sign) = if rng.u8(..4) == 0 { (rng.u32(..n), -1) } else { (u / 20 * 20 + rng.u32(..20), 1) };
        crate::Pair::new(names[u as usize], names[v as usize], f64::from(sign * rng.i32(-3..10)))
    };
    let pairs = (0..6 * n).map(|i| pair(rng, i / 6)).collect();
    crate::Problem::new(n as usize, pairs, unlisted, crate::Repeats::Sum).unwrap()
}

#[test]
fn a_picture_of_middling_size_gets_a_better_first_answer_than_moves_give() {
    const SIDE: u32 = 200;
    let rng = &mut Rng::with_seed(0);
    let shade = |v: u32| (f64::from(v % SIDE) / 7.0).sin() + (f64::from(v / SIDE) / 11.0).sin();
    let shades: Vec<f64> = (0..SIDE * SIDE).map(|v| 20.0 * shade(v) + 8.0 * rng.f64()).collect();
    let ends = (0..SIDE * SIDE).flat_map(|u| [1, 6, SIDE, 6 * SIDE].map(|offset| (u, u + offset)));
    let weighed =
        |(u, v): (u32, u32)| crate::Pair::new(u, v, (10.0 - (shades[u as usize] - shades[v as usize]).abs()).round());
    let pairs = ends.filter(|&(_, v)| v < SIDE * SIDE).map(weighed).collect();
    let problem = crate::Problem::new(shades.len(), pairs, 0.0, crate::Repeats::Sum).unwrap();
    let [usual, by_moves] = [Tuning::DEFAULT.two_answers_size, 0].map(|two_answers_size| {
        let tuning = Tuning { propagation_size: 2000, two_answers_size, ..Tuning::default() };
        let context = Context::default().with_tuning(&tuning);
        first_answer(problem.instance(), &mut Rng::with_seed(1), &Meter::new(0, &context)).cost
    });
    assert!(usual < by_moves, "{usual} against {by_moves}");
}

#[test]
fn the_methods_for_huge_instances_repeat_on_any_threads_and_match_the_others() {
    let huge = Tuning { propagation_size: 2000, step_block: 500, region_size: 3000, ..Tuning::default() };
    let plain = |unlisted| planted(&mut Rng::with_seed(0), 6000, unlisted);
    let ruled = |rules: Rules| rules.impose(plain(-0.25).instance()).0;
    let cannot_link = plain(0.0).pairs().step_by(200).map(|pair| (pair.u, pair.v)).collect();
    let grouped = plain(-1.0).with_masses_and_groups(Vec::new(), (0..6000).map(|v| v % 2).collect()).unwrap();
    for instance in [
        plain(0.0).instance(),
        plain(-0.25).instance(),
        &ruled(Rules { cannot_link, ..Rules::default() }),
        &ruled(Rules { sources: (0..6000).map(|v| v % 60).collect(), ..Rules::default() }),
        grouped.instance(),
    ] {
        let run = |tuning: &Tuning, threads| {
            let (context, rng) = (Context::default().with_tuning(tuning), &mut Rng::with_seed(1));
            let meter = Meter::new(20_000_000, &context);
            parallel::with_threads(threads, || {
                let first = first_answer(instance, rng, &meter.fresh(0));
                Search::default().improve(instance, &first, threads, rng, &meter)
            })
        };
        let (one, three, usual) = (run(&huge, 1), run(&huge, 3), run(&Tuning::default(), 1));
        assert_eq!(one.labels, three.labels);
        assert_eq!(one.cost, instance.cost(&one.labels));
        assert!(one.cost as f64 <= 1.03 * usual.cost as f64, "{} against {}", one.cost, usual.cost);
    }
}
