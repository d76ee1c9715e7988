//! Costs, bounds and statuses against the optimum, over weights, rules and settings.

use std::sync::atomic::AtomicBool;
use std::time::Duration;

use corrclust::{Control, Counter, Effort, Pair, Settings, Status};

use crate::case::{Case, Weights, at_most};
use crate::{any_settings, for_seeds, oracle, pick, settings};

fn agrees_with_brute_force(weights: Weights) {
    for_seeds(150, |rng| {
        let case = Case::small(rng, weights);
        let optimum = oracle::optimum(&case).0;
        for effort in [Effort::Fast, Effort::Standard, Effort::Exact] {
            for certificate in [false, true] {
                case.compare(&case.solve(&settings(effort, rng).with_certificate(certificate)), optimum, 0.0);
            }
        }
    });
}

#[test]
fn unit_weights() {
    agrees_with_brute_force(Weights::Unit);
}

#[test]
fn integer_weights() {
    agrees_with_brute_force(Weights::Integer);
}

#[test]
fn decimal_weights() {
    agrees_with_brute_force(Weights::Decimal);
}

#[test]
fn real_weights() {
    agrees_with_brute_force(Weights::Real);
}

#[test]
fn weights_over_twelve_orders_of_magnitude() {
    agrees_with_brute_force(Weights::Wide);
}

#[test]
fn light_weights_beside_very_heavy_ones() {
    agrees_with_brute_force(Weights::Lopsided);
}

#[test]
fn a_cost_that_lies_in_unlisted_pairs_is_proved() {
    // A heavy star beside a light path, so that the typical pair says nothing about the cost.
    let star = (1..4).map(|leaf| Pair::new(0, leaf, 1e12));
    let pairs = star.chain((3..40).map(|v| Pair::new(v, v + 1, 1.0))).collect();
    let case = Case { n: 41, pairs, unlisted: -1e11, ..Case::default() };
    assert_eq!(case.solve(&Settings::default().with_certificate(true)).status, Status::Optimal);
}

#[test]
fn weights_near_the_overflow_limit() {
    agrees_with_brute_force(Weights::Huge);
}

#[test]
fn no_bound_is_reported_if_none_is_sought() {
    for_seeds(60, |rng| {
        // With no bound to stop it, the default effort is spent in full, so it gets few turns.
        let (case, effort) = (Case::any_small(rng), if rng.u32(..20) == 0 { Effort::Standard } else { Effort::Fast });
        let solution = case.solve(&settings(effort, rng).with_bound(false).with_certificate(false));
        assert_eq!(solution.lower_bound, 0.0);
        case.compare(&solution, oracle::optimum(&case).0, 0.0);
    });
}

#[test]
fn a_run_that_is_stopped_at_once_still_answers() {
    for_seeds(150, |rng| {
        let (case, settings) = (Case::any_small(rng), any_settings(rng));
        let (optimum, stop) = (oracle::optimum(&case).0, AtomicBool::new(true));
        case.compare(&case.solve_with(&settings, Control::default().with_stop(&stop)), optimum, 0.0);
        case.compare(&case.solve(&settings.with_time_limit(Duration::ZERO)), optimum, 0.0);
    });
}

#[test]
fn two_sources_give_the_optimal_assignment() {
    for_seeds(60, |rng| {
        let (rows, columns, weights) =
            (rng.usize(1..25), rng.usize(1..12), pick(rng, [Weights::Unit, Weights::Integer]));
        let mut case = Case::random(rng, rows + columns, weights);
        case.rules.sources = (0..case.n).map(|v| u32::from(v >= rows)).collect();
        let mut table = vec![vec![case.unlisted; columns]; rows];
        for pair in case.pairs.iter().filter(|pair| (pair.u as usize) < rows && pair.v as usize >= rows) {
            table[pair.u as usize][pair.v as usize - rows] = pair.weight;
        }
        let alone: f64 = case.pairs.iter().map(|pair| pair.weight.max(0.0)).sum();
        let mut settings = settings(Effort::Exact, rng);
        settings.tuning.set("assignment", 1.0).unwrap();
        let solution = case.solve(&settings);
        assert_eq!(solution.cost, alone - oracle::best_assignment(&table, columns));
        assert_eq!(solution.statistics.count(Counter::Rounds), 0, "the prices are the proof");
    });
}

#[test]
fn a_start_is_never_made_worse() {
    for_seeds(300, |rng| {
        let case = Case::any_small(rng);
        let (optimum, best) = oracle::optimum(&case);
        // Random labels may break the rules, and then promise nothing.
        for start in [best, (0..case.n).map(|_| u32::MAX - rng.u32(..case.n as u32)).collect()] {
            let solution = case.solve(&any_settings(rng).with_start(start.clone()));
            assert!(oracle::cost(&case, &start).is_none_or(|cost| at_most(solution.cost, cost)), "from {start:?}");
            case.compare(&solution, optimum, 0.0);
        }
    });
}

#[test]
fn a_good_start_survives_the_least_effort() {
    for_seeds(6, |rng| {
        let case = Case::dense(rng, 60, Weights::Integer).with_rules(rng);
        let good = case.solve(&settings(Effort::Fast, rng));
        let hasty = any_settings(rng).with_start(good.labels).with_time_limit(Duration::ZERO);
        assert!(case.solve(&hasty).cost <= good.cost);
    });
}

#[test]
fn an_exact_run_decides_any_budget() {
    for_seeds(200, |rng| {
        let weights = pick(rng, [Weights::Unit, Weights::Integer]);
        let case = Case::small(rng, weights);
        let optimum = oracle::optimum(&case).0;
        for budget in [-1.0, optimum - 1.0, optimum - 0.5, optimum, 2.0 * optimum, f64::INFINITY] {
            let solution = case.solve(&settings(Effort::Exact, rng).with_budget(budget));
            let (yes, no) = (solution.cost <= budget, solution.lower_bound > budget);
            assert_eq!((yes, no), (optimum <= budget, optimum > budget), "budget {budget}, optimum {optimum}");
            case.compare(&solution, optimum, 0.0);
        }
    });
}

#[test]
fn a_run_makes_do_with_little_memory_and_refuses_too_little() {
    for_seeds(20, |rng| {
        let case = Case::dense(rng, 25, Weights::Integer);
        let optimum = case.solve(&settings(Effort::Exact, rng)).cost;
        let least = corrclust::least_memory(case.n, case.pairs.len());
        let settings = settings(Effort::Fast, rng);
        case.compare(&case.solve(&settings.clone().with_memory_limit(least + rng.usize(..200_000))), optimum, 0.0);
        let refusal = corrclust::solve(&case.problem(), &settings.with_memory_limit(least - 1));
        assert_eq!(refusal.err(), Some(corrclust::Error::OutOfMemory { needed: least, limit: least - 1 }));
    });
}

/// The default limit leaves a huge problem hardly more than its 200 bytes a pair.
#[test]
fn a_giant_component_gets_its_bound_in_the_default_bytes_a_pair() {
    const SIDE: u32 = 120;
    for steps in [&[1, SIDE][..], &[1, 3, SIDE, 3 * SIDE]] {
        for_seeds(1, |rng| {
            let tile = |v: u32| (v / SIDE / 8, v % SIDE / 8);
            let ends = (0..SIDE * SIDE).flat_map(|u| steps.iter().map(move |step| (u, u + step)));
            let noisy = |(u, v)| Pair::new(u, v, f64::from(if tile(u) == tile(v) { 5 } else { -5 } + rng.i32(-8..=8)));
            let case = Case { n: (SIDE * (SIDE + 3)) as usize, pairs: ends.map(noisy).collect(), ..Case::default() };
            let per_pair =
                Settings::default_memory_limit(case.n, case.pairs.len()) - Settings::default_memory_limit(0, 0);
            let settings = Settings::default().with_memory_limit(corrclust::least_memory(0, 0) + per_pair);
            let solution = case.solve(&settings.with_effort(Effort::Fast).with_certificate(true));
            assert!(solution.lower_bound > 0.8 * solution.cost, "{} of {}", solution.lower_bound, solution.cost);
        });
    }
}

#[test]
fn vertices_in_no_pair_do_not_coarsen_the_proof() {
    for_seeds(2, |rng| {
        let case = Case { unlisted: -0.1, ..Case::random(rng, 11, Weights::Real) };
        let problem = Case { n: 4_000_000, ..case.clone() }.problem();
        let solution = corrclust::solve(&problem, &Settings::default().with_effort(Effort::Exact)).unwrap();
        assert_eq!(solution.status, Status::Optimal);
        case.compare(&solution, oracle::optimum(&case).0, 0.0);
    });
}

#[test]
fn a_run_with_no_time_at_all_still_clusters() {
    for_seeds(5, |rng| {
        // Noisy cliques of ten.
        let inside = (0..2000).flat_map(|v| (v / 10 * 10..v).map(move |u| (u, v)));
        let mut pairs: Vec<_> = inside.map(|(u, v)| Pair::new(u, v, rng.i32(-2..9).into())).collect();
        pairs.extend((0..2000).map(|_| Pair::new(rng.u32(..2000), rng.u32(..2000), 1.0)));
        let problem = corrclust::Problem::new(2000, pairs, -1.0, corrclust::Repeats::Sum).unwrap();
        let fast = settings(Effort::Fast, rng).with_certificate(false).with_bound(false);
        let [unhurried, hasty] = [None, Some(Duration::ZERO)]
            .map(|limit| corrclust::solve(&problem, &fast.clone().with_time_limit(limit)).unwrap().cost);
        assert!(hasty <= 1.25 * unhurried, "{hasty} against {unhurried}");
    });
}

#[test]
fn tiny_masses_keep_their_digits() {
    let (light, exact) = (0.008_344_913_482_258_132, Settings::default().with_effort(Effort::Exact));
    let pairs = [(0, 3, 1.0), (1, 2, -2.0), (1, 3, -3.0), (2, 3, 2.0)].map(|(u, v, w)| Pair::new(u, v, w));
    let masses = vec![0.020_760_417_973_118_506, light, light, 1.333_657_986_774_777_3];
    let beside_heavy_pairs = Case { n: 4, pairs: pairs.to_vec(), unlisted: -0.25, masses, ..Case::default() };
    let mut all_tiny = Case { n: 2, unlisted: -5891.1, masses: vec![light / 100.0; 2], ..Case::default() };
    all_tiny.rules.must_link.push((0, 1));
    for case in [beside_heavy_pairs, all_tiny] {
        assert_eq!(case.solve(&exact).status, Status::Optimal);
    }
}
