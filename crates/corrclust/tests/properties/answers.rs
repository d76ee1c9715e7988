//! Costs, bounds and statuses against the optimum, over weights, rules and settings.

use std::sync::atomic::AtomicBool;
use std::time::Duration;

use corrclust::{Control, Effort, Pair, Rules, Settings, Status};

use crate::case::{Case, Weights, at_most};
use crate::{any_settings, for_seeds, oracle, pick, settings};

fn agrees_with_brute_force(weights: Weights) {
    for_seeds(150, |rng| {
        let case = Case::small(rng, weights);
        let optimum = oracle::optimum(&case).0;
        for effort in [Effort::Fast, Effort::Standard, Effort::Exact] {
            for certificate in [false, true] {
                case.compare(&case.solve(&Settings { certificate, ..settings(effort, rng) }), optimum, 0.0);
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
    let case = Case { n: 41, pairs, unlisted: -1e11, rules: Rules::default() };
    assert_eq!(case.solve(&Settings { certificate: true, ..Settings::default() }).status, Status::Optimal);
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
        let solution = case.solve(&Settings { bound: false, certificate: false, ..settings(effort, rng) });
        assert_eq!(solution.lower_bound, 0.0);
        case.compare(&solution, oracle::optimum(&case).0, 0.0);
    });
}

#[test]
fn a_run_that_is_stopped_at_once_still_answers() {
    for_seeds(150, |rng| {
        let (case, settings) = (Case::any_small(rng), any_settings(rng));
        let (optimum, stop) = (oracle::optimum(&case).0, AtomicBool::new(true));
        case.compare(&case.solve_with(&settings, Control { stop: Some(&stop), progress: None }), optimum, 0.0);
        case.compare(&case.solve(&Settings { time_limit: Some(Duration::ZERO), ..settings }), optimum, 0.0);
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
        assert_eq!(case.solve(&settings(Effort::Exact, rng)).cost, alone - oracle::best_assignment(&table, columns));
    });
}

#[test]
fn a_start_is_never_made_worse() {
    for_seeds(300, |rng| {
        let case = Case::any_small(rng);
        let (optimum, best) = oracle::optimum(&case);
        // Random labels may break the rules, and then promise nothing.
        for start in [best, (0..case.n).map(|_| u32::MAX - rng.u32(..case.n as u32)).collect()] {
            let solution = case.solve(&Settings { start: Some(start.clone()), ..any_settings(rng) });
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
        let hasty = Settings { start: Some(good.labels), time_limit: Some(Duration::ZERO), ..any_settings(rng) };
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
            let solution = case.solve(&Settings { budget: Some(budget), ..settings(Effort::Exact, rng) });
            let (yes, no) = (solution.cost <= budget, solution.lower_bound > budget);
            assert_eq!((yes, no), (optimum <= budget, optimum > budget), "budget {budget}, optimum {optimum}");
            case.compare(&solution, optimum, 0.0);
        }
    });
}
