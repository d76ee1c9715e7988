//! Limits on the size and the number of clusters, alone, together and with every other rule.

use corrclust::{Counter, Effort, Error, Infeasible, Limits, Pair, Problem, Rules, Settings, Status};
use fastrand::Rng;

use crate::case::{Case, Weights};
use crate::{for_seeds, oracle, pick, settings};

pub fn random_limits(rng: &mut Rng) -> Limits {
    let kinds = rng.u8(1..8);
    let mut limit = |bit: u8, range, otherwise| if kinds & bit != 0 { rng.u32(range) } else { otherwise };
    Limits { max_size: limit(1, 1..7, u32::MAX), min_size: limit(2, 2..4, 1), max_clusters: limit(4, 1..5, u32::MAX) }
}

#[test]
fn every_combination_agrees_with_brute_force() {
    for_seeds(500, |rng| {
        let mut case = Case::any_small(rng);
        let problem = case.problem();
        case.rules.limits = random_limits(rng);
        let optimum = oracle::optimum(&case).0;
        let exact = settings(Effort::Exact, rng);
        let solved = problem.with_rules(case.rules.clone()).and_then(|problem| corrclust::solve(&problem, &exact));
        match solved {
            Err(Error::Infeasible(cause)) => {
                assert!(optimum.is_infinite() && cause != Infeasible::NoneFound, "{cause}")
            }
            solved => {
                case.compare(&solved.unwrap(), optimum, 0.0);
                for effort in [Effort::Standard, Effort::Exact] {
                    case.compare(&case.solve(&settings(effort, rng)), optimum, 0.0);
                }
                // A fast run may miss the few clusterings that keep all the rules, but must not claim that there are none.
                let fast = settings(Effort::Fast, rng);
                if corrclust::solve(&case.problem(), &fast) != Err(Infeasible::NoneFound.into()) {
                    case.compare(&case.solve(&fast), optimum, 0.0);
                }
            }
        }
    });
}

/// Beyond brute force the checker is the judge, and the rows must be of use.
#[test]
fn rows_and_blocks_for_each_limit_pass_the_checker() {
    for_seeds(12, |rng| {
        let mut case = match rng.bool() {
            true => Case::dense(rng, 20, Weights::Integer),
            false => sparse(rng, 60, 3),
        };
        let none = Limits::NONE;
        case.rules.limits = match case.n {
            20 => pick(
                rng,
                [Limits { max_size: 3, ..none }, Limits { min_size: 9, ..none }, Limits { max_clusters: 2, ..none }],
            ),
            _ => pick(rng, [Limits { max_size: 4, ..none }, Limits { max_clusters: 2, ..none }]),
        };
        let mut settings = Settings::default().with_threads(1).with_certificate(true);
        let eager = [("base_ticks", 2e7), ("base_bound_ticks", 1e8), ("small_tree_gap", 0.0), ("plain_gain", 1.0)];
        eager.into_iter().for_each(|(name, value)| settings.tuning.set(name, value).unwrap());
        let limited = case.solve(&settings);
        let free = Case { rules: Rules::default(), ..case.clone() }.solve(&settings);
        assert!(limited.lower_bound >= 0.95 * limited.cost && limited.cost >= free.lower_bound, "{limited:?}");
        assert!(limited.cost == free.cost || limited.statistics.count(Counter::LimitRows) > 0);
    });
}

fn sparse(rng: &mut Rng, n: u32, pairs_per_vertex: u32) -> Case {
    let mut ends: Vec<_> =
        (0..pairs_per_vertex * n).map(|_| (rng.u32(..n), rng.u32(..n))).filter(|(u, v)| u < v).collect();
    ends.sort_unstable();
    ends.dedup();
    let pairs = ends.into_iter().map(|(u, v)| Pair::new(u, v, rng.i32(-5..10).into())).collect();
    Case { n: n as usize, pairs, ..Case::default() }
}

/// With no other rule, sizes that can be met are met, however tight they are and however short the run.
#[test]
fn a_fast_run_meets_tight_limits() {
    for_seeds(150, |rng| {
        let (clusters, min_size, slack) = (rng.u32(1..40), rng.u32(1..12), pick(rng, [0, 0, 1, 5]));
        let n = clusters * min_size + rng.u32(..=clusters * slack);
        let mut case = Case { unlisted: pick(rng, [0.0, -1.0]), ..sparse(rng, n, 6) };
        let (min_size, max_clusters) = pick(rng, [(min_size, clusters), (1, clusters), (min_size, u32::MAX)]);
        case.rules.limits = Limits { max_size: n.div_ceil(clusters).max(min_size + slack), min_size, max_clusters };
        let at_once = Settings::default().with_threads(1).with_time_limit(std::time::Duration::ZERO);
        let solution = corrclust::solve(&case.problem(), &at_once).unwrap();
        assert!(case.rules.allow(&solution.labels));
    });
}

#[test]
fn limits_that_cannot_be_met_are_refused_with_the_cause() {
    let refusal = |rules: Rules, max_size, min_size, max_clusters| {
        let rules = Rules { limits: Limits { max_size, min_size, max_clusters }, ..rules };
        let problem = Problem::builder(7, vec![Pair::new(0, 1, 1.0)]).rules(rules).build();
        match problem.and_then(|problem| corrclust::solve(&problem, &Settings::default())) {
            Err(Error::Infeasible(cause)) => cause,
            other => panic!("{other:?}"),
        }
    };
    let none = Rules::default;
    assert_eq!(refusal(none(), 2, 3, 9), Infeasible::SizesCross { min_size: 3, max_size: 2 });
    assert_eq!(refusal(none(), 9, 8, 9), Infeasible::TooFewRecords { records: 7, min_size: 8 });
    assert_eq!(refusal(none(), 3, 1, 2), Infeasible::TooManyRecords { records: 7, max_size: 3, max_clusters: 2 });
    assert_eq!(refusal(none(), 5, 4, 9), Infeasible::Indivisible { records: 7, min_size: 4, max_size: 5 });
    let linked = Rules { must_link: vec![(1, 2), (2, 3)], ..none() };
    assert_eq!(refusal(linked, 2, 1, 9), Infeasible::Linked { vertex: 1, size: 3, max_size: 2 });
    let distinct = Rules { all_distinct: vec![vec![4, 5, 6]], ..none() };
    assert_eq!(refusal(distinct, 9, 1, 2), Infeasible::TooManyApart { vertex: 4, count: 3, most: 2 });
    let odd_ring = Rules { cannot_link: (0..5).map(|v| (v, (v + 1) % 5)).collect(), ..none() };
    assert_eq!(refusal(odd_ring, 9, 1, 2), Infeasible::Proved);
}

#[test]
fn a_limit_that_does_not_bind_changes_nothing() {
    for_seeds(40, |rng| {
        let (mut case, settings) = (Case::small(rng, Weights::Integer), Settings::default().with_threads(1));
        let free = case.solve(&settings);
        case.rules.limits = Limits { max_clusters: free.clusters.max(1) as u32, ..Limits::NONE };
        let limited = case.solve(&settings);
        assert_eq!((limited.cost, limited.status), (free.cost, Status::Optimal));
    });
}
