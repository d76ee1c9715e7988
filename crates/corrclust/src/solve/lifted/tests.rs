use std::time::Duration;

use fastrand::Rng;

use crate::kernel::{Answer, decide};
use crate::testing::{for_each_partition, grouped_problem, random_instance};
use crate::{Control, Effort, Error, Infeasible, Limits, Pair, Problem, Repeats, Rules, Settings, Status, solve};

/// A problem with lifted pairs, and perhaps masses, groups, real weights and rules.
fn lifted_problem(rng: &mut Rng, n: usize) -> Problem {
    let (masses, scale) =
        (&[1.0, 2.0, 0.0][..3 * rng.usize(..2)], [1.0, 1.0, 0.1, std::f64::consts::PI][rng.usize(..4)]);
    let all = if rng.u8(..3) == 0 {
        grouped_problem(rng, n, masses)
    } else {
        Problem::from_instance(random_instance(rng, n))
    };
    let (main, lifted) =
        all.pairs().map(|pair| Pair { weight: scale * pair.weight, ..pair }).partition(|_| rng.u8(..5) < 2);
    let builder = Problem::builder(n, main).unlisted(if rng.bool() { 0.0 } else { all.unlisted() / 4.0 });
    let problem = builder.masses(all.masses().to_vec()).groups(all.groups().to_vec()).build().unwrap();
    let must_link = problem.pairs().filter(|_| rng.u8(..20) == 0).map(|pair| (pair.u, pair.v)).collect();
    let cannot_link = (0..rng.usize(..2)).map(|_| (rng.u32(..n as u32), rng.u32(..n as u32))).collect();
    let sources = (0..if rng.u8(..5) == 0 { n } else { 0 }).map(|_| rng.u32(..5)).collect();
    let problem = problem.with_lifted(lifted, Repeats::Sum).unwrap();
    problem.clone().with_rules(Rules { must_link, cannot_link, sources, ..Rules::default() }).unwrap_or(problem)
}

/// Whether each cluster is connected, by growing it from its first member.
fn is_connected(problem: &Problem, labels: &[u32]) -> bool {
    let main = problem.main_pairs().unwrap();
    let mut reached: Vec<_> = (0..labels.len()).map(|v| !labels[..v].contains(&labels[v])).collect();
    for _ in 0..labels.len() {
        for (u, v) in main.pairs().map(|(u, v)| (u as usize, v as usize)).filter(|&(u, v)| labels[u] == labels[v]) {
            (reached[u], reached[v]) = (reached[u] || reached[v], reached[u] || reached[v]);
        }
    }
    !reached.contains(&false)
}

fn connected_optimum(problem: &Problem) -> f64 {
    let mut best = f64::INFINITY;
    for_each_partition(problem.vertex_count(), |labels| {
        if problem.rules().allow(labels) && is_connected(problem, labels) {
            best = best.min(problem.cost(labels));
        }
    });
    best
}

#[test]
fn every_effort_agrees_with_brute_force() {
    let mut above_the_plain_optimum = 0;
    for seed in 0..400 {
        let rng = &mut Rng::with_seed(seed);
        let problem = lifted_problem(rng, 2 + seed as usize % 7);
        let (best, usual) = (connected_optimum(&problem), Settings::default().with_threads(1).with_seed(seed));
        let start: Vec<_> = problem.instance().vertices().map(|v| rng.u32(..=v)).collect();
        let mut as_if_huge = usual.clone().with_effort(Effort::Fast);
        as_if_huge.tuning.propagation_size = 2;
        for settings in [
            as_if_huge,
            usual.clone().with_effort(Effort::Fast).with_bound(false).with_start(start.clone()),
            usual.clone().with_effort(Effort::Fast),
            usual.clone().with_time_limit(Duration::ZERO),
            usual.clone(),
            usual.clone().with_effort(Effort::Exact),
        ] {
            let solution = solve(&problem, &settings).unwrap();
            assert!(problem.rules().broken_by(&solution.labels).is_none() && is_connected(&problem, &solution.labels));
            assert_eq!(solution.cost, problem.cost(&solution.labels));
            assert!(solution.lower_bound <= best * (1.0 + 1e-12), "{seed}: {solution:?} against {best}");
            assert!(solution.status == Status::Feasible || solution.cost <= best * (1.0 + 1e-6), "{seed}");
            assert!(solution.status == Status::Optimal || settings.effort != Effort::Exact, "{seed}: {solution:?}");
            assert!(settings.start.is_none() || !problem.allows(&start) || solution.cost <= problem.cost(&start));
        }
        for (budget, is_yes) in [(best, true), (best - 0.01, false)] {
            let decision = decide(&problem, &usual.clone().with_budget(budget), Control::default()).unwrap();
            assert!(matches!((decision.answer, is_yes), (Answer::Yes, true) | (Answer::No(_), false)), "{seed}");
        }
        above_the_plain_optimum +=
            usize::from(solve(&problem.without_main_pairs(), &usual).unwrap().cost < 0.999 * best);
    }
    assert!(above_the_plain_optimum > 100, "{above_the_plain_optimum}");
}

#[test]
fn limits_and_connectivity_agree_with_brute_force() {
    let mut solved = 0;
    for seed in 0..400 {
        let rng = &mut Rng::with_seed(seed);
        let problem = lifted_problem(rng, 2 + seed as usize % 6);
        let mut limit = |range, otherwise| if rng.bool() { rng.u32(range) } else { otherwise };
        let limits = Limits { max_size: limit(2..5, 99), min_size: limit(2..4, 1), max_clusters: limit(2..5, 99) };
        let rules = Rules { limits, ..problem.rules().clone() };
        let Ok(problem) = problem.with_rules(rules) else { continue };
        let best = connected_optimum(&problem);
        match solve(&problem, &Settings::default().with_threads(1).with_effort(Effort::Exact)) {
            Ok(solution) => {
                assert!(problem.rules().allow(&solution.labels) && is_connected(&problem, &solution.labels), "{seed}");
                assert!(solution.status == Status::Optimal && solution.cost <= best * (1.0 + 1e-6), "{seed}");
                assert!(solution.lower_bound <= best * (1.0 + 1e-12), "{seed}");
                solved += 1;
            }
            Err(error) => assert!(best.is_infinite() && error != Infeasible::NoneFound.into(), "{seed}: {error}"),
        }
    }
    assert!(solved > 100, "{solved}");
}

#[test]
fn a_gap_that_rounded_masses_leave_does_not_end_the_branching() {
    // The plain optimum joins 0 and 2 alone, and its cost is all in the mass of 3, which has few digits.
    let (main, lifted) =
        (vec![Pair::new(0, 1, 1e-9), Pair::new(1, 2, 1e-9), Pair::new(2, 3, 9.0)], Pair::new(0, 2, 50.0));
    let masses = [1.0, 5.0, 1.0, 1e-5].map(|mass| mass * std::f64::consts::E).to_vec();
    let problem = Problem::builder(4, main).unlisted(-1.0).masses(masses).build().unwrap();
    let problem = problem.with_lifted(vec![lifted, Pair::new(0, 1, -7.0)], Repeats::Sum).unwrap();
    let exact = Settings::default().with_effort(Effort::Exact);
    assert_eq!(solve(&problem.without_main_pairs(), &exact).unwrap().status, Status::Feasible);
    let (solution, best) = (solve(&problem, &exact).unwrap(), connected_optimum(&problem));
    assert!(solution.cost == best && (0.9999 * best..=best).contains(&solution.lower_bound), "{solution:?}");
}

#[test]
fn the_search_keeps_large_clusters_connected_on_any_number_of_threads() {
    for seed in 0..6 {
        let (rng, side) = (&mut Rng::with_seed(seed), 16);
        let mut at_offsets = |offsets: [(u32, u32); 2], bias: i32| -> Vec<_> {
            let all =
                (0..side * side).flat_map(|v| offsets.map(|(down, right)| (v, v / side + down, v % side + right)));
            let inside = all.filter(|&(_, row, column)| row < side && column < side);
            inside
                .map(|(v, row, column)| Pair::new(v, row * side + column, f64::from(rng.i32(-9..=9) + bias)))
                .collect()
        };
        let grid = Problem::new((side * side) as usize, at_offsets([(0, 1), (1, 0)], 1), 0.0, Repeats::Sum).unwrap();
        let problem = grid.with_lifted(at_offsets([(0, 3), (3, 0)], 0), Repeats::Sum).unwrap();
        let mut settings = Settings::default().with_bound(false).with_threads(1);
        settings.tuning.set("base_ticks", 1e6).unwrap();
        let solution = solve(&problem, &settings).unwrap();
        assert!(is_connected(&problem, &solution.labels));
        assert_eq!(solve(&problem, &settings.clone().with_threads(3)).unwrap().labels, solution.labels);
        let pieces =
            problem.main_pairs().unwrap().split(&solve(&problem.without_main_pairs(), &settings).unwrap().labels);
        assert!(solution.cost < problem.cost(&pieces));

        let plain_needs = crate::least_memory(problem.vertex_count(), problem.instance().pair_count());
        let refusal = solve(&problem, &settings.clone().with_memory_limit(plain_needs));
        let Err(Error::OutOfMemory { needed, .. }) = refusal else { panic!("the main pairs take memory too") };
        assert!(is_connected(&problem, &solve(&problem, &settings.with_memory_limit(needed)).unwrap().labels));
    }
}

#[test]
fn must_links_have_to_be_connected_among_themselves() {
    let path = Problem::new(3, vec![Pair::new(0, 1, 1.0), Pair::new(1, 2, 1.0)], 0.0, Repeats::Sum).unwrap();
    let problem = path.with_lifted(vec![Pair::new(0, 2, -1.0), Pair::new(0, 1, 2.0)], Repeats::Sum).unwrap();
    assert_eq!((problem.lifted_pairs(), problem.instance().weight(0, 1)), (Some(1), 3));
    let linked = |must_link| problem.clone().with_rules(Rules { must_link, ..Rules::default() });
    assert_eq!(linked(vec![(0, 2)]).unwrap_err(), Error::Disconnected(0, 2));
    assert!(linked(vec![(0, 2), (0, 1)]).is_ok());
}
