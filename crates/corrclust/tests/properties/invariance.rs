//! What must not change the answer, or must change it in a known way. These reach beyond brute force.

use corrclust::{Effort, Pair, Problem, Repeats, Rules, Settings, Solution};
use fastrand::Rng;

use crate::case::{Case, Weights, for_checker};
use crate::{any_settings, for_seeds, oracle, pick, settings};

/// The case with each vertex `v` called `names[v]`, among `n` vertices. Sources are left to the caller.
fn renamed(case: &Case, names: &[u32], n: usize) -> Case {
    let name = |v: u32| names[v as usize];
    let links = |links: &[(u32, u32)]| links.iter().map(|&(u, v)| (name(u), name(v))).collect();
    let pairs = case.pairs.iter().map(|pair| Pair::new(name(pair.u), name(pair.v), pair.weight)).collect();
    let (must_link, cannot_link) = (links(&case.rules.must_link), links(&case.rules.cannot_link));
    Case {
        n,
        pairs,
        unlisted: case.unlisted,
        rules: Rules { must_link, cannot_link, ..Rules::default() },
        ..Case::default()
    }
}

fn permutation(rng: &mut Rng, n: usize) -> Vec<u32> {
    let mut names: Vec<_> = (0..n as u32).collect();
    rng.shuffle(&mut names);
    names
}

/// The parts side by side, with their vertices shuffled together. They share one unlisted weight and have no sources.
fn union(rng: &mut Rng, parts: &[Case]) -> Case {
    let n = parts.iter().map(|part| part.n).sum();
    let mut names = permutation(rng, n);
    let mut whole = Case { n, pairs: Vec::new(), unlisted: parts[0].unlisted, ..Case::default() };
    for part in parts {
        let part = renamed(part, &names.split_off(names.len() - part.n), n);
        whole.pairs.extend(part.pairs);
        whole.rules.must_link.extend(part.rules.must_link);
        whole.rules.cannot_link.extend(part.rules.cannot_link);
    }
    whole
}

/// Too large for brute force, and quick to prove.
fn medium(rng: &mut Rng, weights: Weights) -> Case {
    let n = rng.usize(12..if let Weights::Wide = weights { 14 } else { 22 });
    let case = Case::random(rng, n, weights);
    if rng.bool() { case.with_rules(rng) } else { case }
}

#[test]
fn relabelling_keeps_the_optimum() {
    for_seeds(100, |rng| {
        let weights = Weights::any(rng);
        let case = medium(rng, weights);
        let names = permutation(rng, case.n);
        let mut other = renamed(&case, &names, case.n);
        other.rules.all_distinct =
            case.rules.all_distinct.iter().map(|group| group.iter().map(|&v| names[v as usize]).collect()).collect();
        other.rules.sources = case.rules.sources.clone();
        names.iter().zip(&case.rules.sources).for_each(|(&v, &source)| other.rules.sources[v as usize] = source);
        let optimum = case.solve(&settings(Effort::Exact, rng)).cost;
        other.compare(&other.solve(&settings(Effort::Exact, rng)), optimum, case.tolerance());
    });
}

#[test]
fn scaling_the_weights_scales_the_optimum() {
    for_seeds(100, |rng| {
        let weights = pick(rng, [Weights::Unit, Weights::Integer]);
        let (case, factor) = (medium(rng, weights), pick(rng, [7.0, 1e12, 0.1, 1.0 / 3.0, 1e-9, 1e-200]));
        let scaled = case.map_weights(|weight| weight * factor);
        let optimum = case.solve(&settings(Effort::Exact, rng)).cost;
        scaled.compare(&scaled.solve(&settings(Effort::Exact, rng)), optimum * factor, 0.0);
    });
}

#[test]
fn the_optima_of_disjoint_parts_add_up() {
    for_seeds(40, |rng| {
        let (weights, unlisted) = (pick(rng, [Weights::Unit, Weights::Integer, Weights::Real]), pick(rng, [0.0, -1.0]));
        let mut parts: Vec<_> = (0..rng.usize(2..20))
            .map(|_| Case { unlisted, masses: Vec::new(), groups: Vec::new(), ..Case::small(rng, weights) })
            .collect();
        parts.iter_mut().for_each(|part| (part.rules.sources, part.rules.all_distinct) = Default::default());
        let (whole, optimum) = (union(rng, &parts), parts.iter().map(|part| oracle::optimum(part).0).sum());
        for settings in [any_settings(rng), settings(Effort::Exact, rng).with_threads(2)] {
            whole.compare(&whole.solve(&settings), optimum, 0.0);
        }
    });
}

#[test]
fn the_order_and_direction_of_pairs_change_nothing() {
    for_seeds(40, |rng| {
        let weights = Weights::any(rng);
        let (case, settings) = (medium(rng, weights), settings(Effort::Standard, rng));
        let mut other = case.clone();
        rng.shuffle(&mut other.pairs);
        other.pairs.iter_mut().step_by(2).for_each(|pair| (pair.u, pair.v) = (pair.v, pair.u));
        other.rules.must_link.reverse();
        other.rules.cannot_link.reverse();
        let (first, second) = (case.solve(&settings), other.solve(&settings));
        assert_eq!((first.labels, first.certificate), (second.labels, second.certificate));
    });
}

/// The answer at the default effort, which must be the same on 1, 2 and 5 threads.
fn on_any_threads(certificate: bool, solve: impl Fn(&Settings) -> Solution) -> Solution {
    let [one, two, five] =
        [1, 2, 5].map(|threads| solve(&Settings::default().with_threads(threads).with_certificate(certificate)));
    for other in [two, five] {
        assert_eq!((one.cost, one.lower_bound), (other.cost, other.lower_bound));
        assert!(one.labels == other.labels && one.certificate == other.certificate);
    }
    one
}

#[test]
fn threads_change_nothing_on_dense_components() {
    for_seeds(1, |rng| {
        // One that is too hard to prove, and several that are not.
        let parts = [80, 30, 25, 20, 5].map(|n| Case::dense(rng, n, Weights::Integer));
        let case = union(rng, &parts);
        on_any_threads(false, |settings| case.solve(settings));
    });
}

#[test]
fn threads_change_nothing_under_a_budget() {
    for_seeds(4, |rng| {
        let problem = Case::dense(rng, 36, Weights::Integer).problem();
        let least = corrclust::solve(&problem, &Settings::default().with_effort(Effort::Exact)).unwrap().cost;
        on_any_threads(true, |settings| {
            let decision =
                corrclust::kernel::decide(&problem, &settings.clone().with_budget(least - 1.0), Default::default());
            decision.unwrap().solution
        });
    });
}

#[test]
fn threads_change_nothing_on_a_large_sparse_component() {
    for_seeds(1, |rng| {
        let (n, offsets) = (20_000, [1, 2, 140, 141]);
        let ends = (0..n).flat_map(|u| offsets.map(|offset| (u, (u + offset) % n)));
        let pairs = ends.map(|(u, v)| Pair::new(u, v, rng.i32(-9..=12).into())).collect();
        let problem = Problem::new(n as usize, pairs, 0.0, Repeats::Mean).unwrap();
        let solution = on_any_threads(true, |settings| corrclust::solve(&problem, settings).unwrap());
        let proved = corrclust_check::check(for_checker(&problem), &solution.certificate.unwrap());
        assert_eq!(proved, Ok(solution.lower_bound as i64));
    });
}
