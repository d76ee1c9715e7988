//! The solver's certificates verify, and no others prove more than the optimum.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};

use corrclust::{Control, Counter, Effort, Problem, Rules, Settings, Tuning};
use corrclust_check::{Error, check};
use fastrand::Rng;

use crate::case::{Case, Weights, at_most, for_checker};
use crate::limits::random_limits;
use crate::{for_seeds, oracle, pick, random_tuning, settings};

const MAGIC: &[u8] = b"corrclust certificate\n";

fn certified(effort: Effort, rng: &mut Rng) -> Settings {
    settings(effort, rng).with_certificate(true)
}

#[test]
fn branching_trees_verify_and_agree_with_uncertified_runs() {
    for_seeds(6, |rng| {
        let (n, weights) = (rng.usize(35..=40), pick(rng, [Weights::Unit, Weights::Integer, Weights::Real]));
        let mut case = Case::dense(rng, n, weights);
        if rng.u32(..4) == 0 {
            case = case.with_rules(rng);
        }
        let exact = |rng: &mut Rng| settings(Effort::Exact, rng).with_tuning(Tuning::default());
        let proved = case.solve(&exact(rng).with_certificate(true).with_threads(rng.usize(1..=2)));
        case.compare(&case.solve(&exact(rng).with_certificate(false)), proved.cost, case.tolerance());
        // A random tuning may need a tree of any size here, so it gets a limited effort.
        let limited = certified(Effort::Standard, rng).with_tuning(random_tuning(rng));
        case.compare(&case.solve(&limited), proved.cost, case.tolerance());
    });
}

/// Each tuning leaves small instances to methods that only large ones meet by default.
#[test]
fn every_family_verifies_and_stays_below_the_optimum() {
    let packings = [("forest_pairs_per_vertex", 10.0), ("light_unlisted_ratio", 0.0), ("narrow_star_leaves", 4.0)];
    let block = [
        ("light_unlisted_ratio", 0.0),
        ("early_trial_vertices", 0.0),
        ("first_round_gap", 0.0),
        ("least_sweeps", 4.0),
        ("most_sweeps", 4.0),
        ("packing_ticks", 0.0),
    ];
    let blocks = [&block[..], &[("whole_block_vertices", 0.0), ("least_block_vertices", 4.0), ("block_overlap", 1.0)]];
    let rows = [Counter::Forests, Counter::WeightedStars, Counter::SemidefiniteRows].map(|kind| (kind, Cell::new(0)));
    for values in [&packings[..], &block, &blocks.concat()] {
        let mut tuning = Tuning::default();
        values.iter().for_each(|&(name, value)| tuning.set(name, value).unwrap());
        for_seeds(300, |rng| {
            let case = Case::any_small(rng);
            let solution = case.solve(&certified(Effort::Exact, rng).with_tuning(tuning.clone()));
            case.compare(&solution, oracle::optimum(&case).0, case.tolerance());
            rows.iter().for_each(|(kind, count)| count.set(count.get() + solution.statistics.count(*kind)));
        });
    }
    assert!(rows.iter().all(|(_, count)| count.get() > 50), "{rows:?}");
}

/// A sparse instance large enough for the packings that its kind gets, with or without negative pairs and groups.
#[test]
fn packings_on_sparse_instances_verify() {
    let mut tuning = Tuning::default();
    tuning.set("packed_size", 0.0).unwrap();
    for_seeds(60, |rng| {
        let (n, lightest) = (rng.u32(60..200), pick(rng, [-3, 1]));
        let pairs =
            (0..2 * n).map(|_| corrclust::Pair::new(rng.u32(..n / 4), rng.u32(..n), rng.i32(lightest..4).into()));
        let builder = Problem::builder(n as usize, pairs.collect()).repeats(corrclust::Repeats::Sum);
        let groups = (0..if rng.bool() { n } else { 0 }).map(|v| v % 2).collect();
        let problem = builder.unlisted(pick(rng, [0.0, -1.0, -3.0])).groups(groups).build().unwrap();
        let solution = corrclust::solve(&problem, &certified(Effort::Fast, rng).with_tuning(tuning.clone())).unwrap();
        let proved = check(for_checker(&problem), &solution.certificate.unwrap()).unwrap();
        assert_eq!(proved as f64, solution.lower_bound);
    });
}

#[test]
fn an_unfinished_tree_verifies() {
    for_seeds(6, |rng| {
        let case = Case::dense(rng, 40, Weights::Integer);
        let (stop, rounds, last) = (AtomicBool::new(false), AtomicU32::new(0), rng.u32(1..9));
        let progress = |_| stop.store(rounds.fetch_add(1, Ordering::Relaxed) >= last, Ordering::Relaxed);
        let control = Control::default().with_stop(&stop).with_progress(&progress);
        assert!(case.solve_with(&certified(Effort::Exact, rng), control).lower_bound > 0.0);
    });
}

/// The numbers of a certificate's steps, without the header.
fn steps_of(certificate: &[u8]) -> Vec<u64> {
    let numbers = certificate[MAGIC.len()..].split_inclusive(|&byte| byte < 0x80);
    numbers.skip(5).map(|bytes| bytes.iter().rfold(0, |high, &byte| high << 7 | u64::from(byte & 0x7F))).collect()
}

/// The most that some steps prove, if they hold.
fn proved_by(problem: &Problem, steps: &[u64]) -> Option<f64> {
    let (stated, mut bytes) = (for_checker(problem), MAGIC.to_vec());
    for number in [&[4, 0, 0, stated.fingerprint(), u64::MAX], steps].concat() {
        let last = number.max(1).ilog2() / 7;
        bytes.extend((0..=last).map(|i| (number >> (7 * i)) as u8 & 0x7F | u8::from(i < last) << 7));
    }
    let Err(Error::Overclaim { proved, .. }) = check(stated, &bytes) else { return None };
    Some(problem.to_real(proved))
}

/// Holds forged steps against the optimum. Enough of them must get through for that to mean something.
fn forgeries_prove_no_more_than_the_optimum(forge: impl Fn(&mut Rng, &Case) -> Vec<Vec<u64>>) {
    let accepted = Cell::new(0);
    for_seeds(150, |rng| {
        let (n, weights) = (rng.usize(3..9), Weights::any(rng));
        let case = Case::random(rng, n, weights);
        let mut case = if rng.bool() { case.with_rules(rng) } else { case };
        let limited = Case { rules: Rules { limits: random_limits(rng), ..case.rules.clone() }, ..case.clone() };
        if rng.bool() && oracle::optimum(&limited).0.is_finite() {
            case = limited;
        }
        let (problem, optimum) = (case.problem(), oracle::optimum(&case).0);
        for steps in forge(rng, &case) {
            let Some(bound) = proved_by(&problem, &steps) else { continue };
            assert!(at_most(bound, optimum), "{steps:?} prove {bound}, above the optimum {optimum}");
            accepted.set(accepted.get() + u32::from(bound > 0.0));
        }
    });
    assert!(accepted.get() > 500, "only {} forgeries proved anything", accepted.get());
}

#[test]
fn mutated_certificates_are_refused_or_true() {
    forgeries_prove_no_more_than_the_optimum(|rng, case| {
        let original = steps_of(&case.solve(&certified(Effort::Exact, rng)).certificate.unwrap());
        let mutant = |_| {
            let mut steps = original.clone();
            for _ in 0..rng.usize(1..=2).min(steps.len()) {
                let (i, j) = (rng.usize(..steps.len()), rng.usize(..steps.len()));
                match rng.u32(..6) {
                    0 => steps[i] = rng.u64(..8),
                    1 => steps[i] = rng.u64(..) >> rng.u32(..64),
                    2 => steps[i] = steps[i].wrapping_mul(2),
                    3 => steps.swap(i, j),
                    4 => steps.insert(i, rng.u64(..5)),
                    _ => _ = steps.remove(i),
                }
            }
            steps
        };
        (0..200).map(mutant).collect()
    });
}

#[test]
fn random_trees_are_refused_or_true() {
    forgeries_prove_no_more_than_the_optimum(|rng, case| {
        let heaviest = case.problem().instance().pairs().map(|pair| pair.2.unsigned_abs()).fold(1, u64::max);
        (0..400).map(|_| random_node(rng, case.n as u64, heaviest, 3)).collect()
    });
}

/// A node that is well formed if its guesses at the numbers of vertices and components are right.
fn random_node(rng: &mut Rng, n: u64, heaviest: u64, depth: u32) -> Vec<u64> {
    let mut steps = vec![1, rng.u64(..3)];
    for _ in 0..rng.u32(..4) {
        let length = rng.u64(1..6);
        steps.extend([rng.u64(1..=heaviest), rng.u64(..=length.min(2)), length]);
        steps.extend((0..length).map(|_| rng.u64(..n)));
    }
    steps.push(0);
    // Coefficients and entries whose products are about as large as the weights.
    let root = heaviest.isqrt() + 1;
    let ascending = |rng: &mut Rng| {
        let vertices: Vec<u64> = (0..n).filter(|_| rng.bool()).collect();
        let skips = vertices.iter().scan(0, |next, &v| Some(v - std::mem::replace(next, v + 1)));
        [vertices.len() as u64].into_iter().chain(skips).collect::<Vec<_>>()
    };
    let stars = rng.u64(..4) / 2;
    steps.push(stars);
    for _ in 0..stars {
        let leaves = ascending(rng);
        steps.extend([rng.u64(..2), rng.u64(..n), rng.u64(..=2 * root)].iter().chain(&leaves));
        steps.extend((0..leaves[0]).map(|_| rng.u64(..=root)));
    }
    let blocks = rng.u64(..5) / 3;
    steps.push(blocks);
    for _ in 0..blocks {
        let members = ascending(rng);
        steps.extend(&members);
        (0..members[0])
            .for_each(|_| steps.extend([17 + u64::from(root.ilog2()).min(23), 2, rng.u64(..9), rng.u64(..9)]));
    }
    for _ in 0..rng.u32(..5) / 3 {
        let (kind, length) = (rng.u64(..6), rng.u64(1..6));
        steps.extend([rng.u64(1..=heaviest), kind, length]);
        steps.extend((0..length).map(|_| rng.u64(..if kind == 4 { 2 * n } else { n })));
    }
    steps.push(0);
    if rng.u32(..4) == 0 {
        steps.extend([5, n.saturating_sub(1)]);
        (1..n).rev().for_each(|child| steps.extend([child, rng.u64(..child)]));
    }
    let pair = |rng: &mut Rng| [rng.u64(..n), rng.u64(..n)];
    let children = match rng.u32(..4) {
        kind if kind == 0 || depth == 0 || n < 2 => return [steps, vec![0]].concat(),
        1 => {
            let (together, apart) = (rng.u64(..2), rng.u64(..2));
            steps.extend([2, rng.u64(..=4 * heaviest)]);
            for count in [together, apart] {
                steps.push(count);
                (0..count).for_each(|_| steps.extend(pair(rng)));
            }
            vec![n - together]
        }
        2 => {
            steps.push(3);
            steps.extend(pair(rng));
            vec![n - 1, n]
        }
        _ => {
            steps.push(4);
            let first = rng.u64(1..=n).max(rng.u64(1..=n));
            if first == n { vec![n] } else { vec![first, n - first] }
        }
    };
    steps.extend(children.into_iter().flat_map(|n| random_node(rng, n, heaviest, depth - 1)));
    steps
}
