//! Every figure of an explanation is held against the cost of actually doing what it says.

use fastrand::Rng;

use super::*;
use crate::testing::{distinct_groups, for_each_partition, grouped_problem, random_instance};
use crate::{Control, Limits, Pair, Problem, Repeats, Rules, Vertex};

const N: u32 = 7;

/// A problem, and a random clustering that keeps its random rules. Label `N - 1` is free.
fn example(seed: u64) -> (Problem, Vec<u32>) {
    let mut rng = Rng::with_seed(seed);
    let labels: Vec<_> = (0..N).map(|_| rng.u32(..3)).collect();
    let mut rules = Rules::default();
    for _ in 0..rng.usize(..3) {
        let (u, v) = (rng.u32(..N), rng.u32(..N));
        if labels[u as usize] == labels[v as usize] { &mut rules.must_link } else { &mut rules.cannot_link }
            .push((u, v));
    }
    if rng.u8(..4) == 0 {
        let seat = |v: usize| labels[..v].iter().filter(|&&label| label == labels[v]).count() as u32 + labels[v];
        rules.sources = (0..N as usize).map(|v| if rng.u8(..4) == 0 { Rules::NO_SOURCE } else { seat(v) }).collect();
    }
    let problem = match rng.bool() {
        true => Problem::from_instance(random_instance(&mut rng, N as usize)),
        false => grouped_problem(&mut rng, N as usize, &[0.0, 1.0, 2.0, 3.0]),
    };
    (problem.with_rules(rules).unwrap(), labels)
}

#[test]
fn overruled_evidence_adds_up_to_the_cost() {
    for (problem, labels) in (0..200).map(example) {
        let clustering = Clustering::new(&problem, &labels).unwrap();
        let weights: Vec<_> = clustering.overruled().iter().map(|pair| pair.weight.abs()).collect();
        assert!(weights.is_sorted_by(|a, b| a >= b));
        let unlisted = clustering.unlisted_weight_together();
        assert_eq!(weights.iter().sum::<f64>() - unlisted, problem.cost(&labels));
        let by_cluster = clustering.conflicts().iter().map(|c| c.inside + c.cut / 2.0).sum::<f64>();
        assert_eq!(by_cluster, problem.cost(&labels));
    }
}

#[test]
fn a_move_costs_what_it_says_and_is_blocked_exactly_by_the_rules() {
    for (problem, labels) in (0..200).map(example) {
        let clustering = Clustering::new(&problem, &labels).unwrap();
        for v in 0..N {
            let moves = clustering.placement(v).unwrap().moves;
            assert!(moves.is_sorted_by_key(|step| step.extra_cost));
            for step in moves {
                let mut moved = labels.clone();
                moved[v as usize] = step.to.map_or(N - 1, |to| labels[to as usize]);
                assert_eq!(problem.cost(&moved) - problem.cost(&labels), step.extra_cost);
                assert_eq!(problem.rules().broken_by(&moved).is_some(), step.blocked_by.is_some());
            }
        }
    }
}

#[test]
fn the_alternative_reverses_the_decision_at_its_price() {
    for (problem, labels) in (0..200).map(example) {
        let clustering = Clustering::new(&problem, &labels).unwrap();
        let relation = clustering.relation(0, 1, Control::default()).unwrap();
        let reverses = |other: &[u32]| {
            (other[0] == other[1]) != (labels[0] == labels[1]) && problem.rules().broken_by(other).is_none()
        };
        if let Some(Alternative { extra_cost, clusters }) = relation.alternative {
            let mut other: Vec<_> = (0..N).map(|v| clustering.cluster_of(v)[0]).collect();
            for cluster in clusters {
                cluster.iter().for_each(|&v| other[v as usize] = cluster[0]);
            }
            assert!(reverses(&other));
            assert_eq!(problem.cost(&other) - problem.cost(&labels), extra_cost);
        } else {
            for_each_partition(N as usize, |other| assert!(!reverses(other)));
        }
        if let Reason::Apart { evidence, blocked_by } = relation.reason {
            let merged: Vec<_> = labels.iter().map(|&l| if l == labels[1] { labels[0] } else { l }).collect();
            assert_eq!(problem.cost(&labels) - problem.cost(&merged), evidence.net());
            assert_eq!(problem.rules().broken_by(&merged).is_some(), blocked_by.is_some());
        }
    }
}

fn plain(pairs: &[(Vertex, Vertex, f64)], rules: Rules) -> Problem {
    let vertices = pairs.iter().map(|&(u, v, _)| u.max(v) + 1).max().unwrap_or(0);
    let pairs = pairs.iter().map(|&(u, v, weight)| Pair::new(u, v, weight)).collect();
    Problem::new(vertices as usize, pairs, 0.0, Repeats::Mean).unwrap().with_rules(rules).unwrap()
}

#[test]
fn light_weights_survive_beside_a_heavy_one() {
    let problem = plain(&[(0, 1, 0.0009), (1, 2, 0.0001), (0, 2, -0.0005), (3, 4, 1e15)], Rules::default());
    let clustering = Clustering::new(&problem, &[0, 0, 1, 2, 2]).unwrap();
    let placement = clustering.placement(1).unwrap();
    assert_eq!(placement.evidence.positive, 0.0009);
    assert!(placement.moves.iter().map(|step| step.extra_cost).eq([0.0009 - 0.0001, 0.0009]));
    let relation = clustering.relation(1, 2, Control::default()).unwrap();
    assert_eq!(relation.weight, Some(0.0001));
    assert!((relation.alternative.unwrap().extra_cost - 0.0004).abs() < 1e-12);
}

#[test]
fn a_margin_is_the_least_price_of_a_move_or_of_taking_a_seat() {
    for (problem, labels) in (0..2000).map(example) {
        let clustering = Clustering::new(&problem, &labels).unwrap();
        let (mut least, labels) = (vec![f64::INFINITY; N as usize], clustering.labels());
        let mut try_moves = |moves: &[(Vertex, u32)]| {
            let mut moved = labels.to_vec();
            moves.iter().for_each(|&(v, label)| moved[v as usize] = label);
            if problem.rules().broken_by(&moved).is_none() {
                let price = problem.cost(&moved) - problem.cost(labels);
                moves.iter().for_each(|&(v, _)| least[v as usize] = least[v as usize].min(price));
            }
        };
        for v in 0..N {
            if clustering.cluster_of(v).len() > 1 {
                try_moves(&[(v, N - 1)]);
            }
            for there in
                clustering.pairs_of(v).map(|pair| clustering.label(pair.v)).filter(|&l| l != clustering.label(v))
            {
                try_moves(&[(v, there)]);
                let is_barred = clustering.barred(v, there).next().is_some();
                if let Some(rival) = clustering.rival(v, there).filter(|_| !is_barred) {
                    try_moves(&[(v, there), (rival, N - 1)]);
                    try_moves(&[(v, there), (rival, clustering.label(v))]);
                }
            }
        }
        assert!(clustering.margins().iter().map(|margin| margin.extra_cost).eq(least));
    }
}

#[test]
fn a_tie_is_exactly_zero_on_both_rivals() {
    let third = 1.0 / 3.0;
    let problem = plain(&[(0, 1, third), (0, 2, third)], Rules { sources: vec![0, 1, 1], ..Rules::default() });
    let margins = Clustering::new(&problem, &[0, 0, 1]).unwrap().margins();
    assert!(margins.iter().map(|margin| (margin.extra_cost, margin.to)).eq([
        (0.0, Some(2)),
        (0.0, None),
        (0.0, Some(0))
    ]));
}

#[test]
fn the_weakest_link_is_the_bottleneck_of_a_cluster() {
    let pairs = [(0, 1, 9.0), (1, 2, 8.0), (0, 2, 1.0), (2, 3, 2.0), (1, 3, -1.0), (4, 5, 0.5), (6, 7, -1.0)];
    let problem = plain(&pairs, Rules { must_link: vec![(4, 5)], ..Rules::default() });
    let cohesion = Clustering::new(&problem, &[0, 0, 0, 0, 1, 1, 2, 3]).unwrap().cohesion();
    let expected = [(1, Some(Pair::new(2, 3, 2.0))), (4, None), (6, None), (7, None)];
    assert!(cohesion.iter().map(|cluster| (cluster.centre, cluster.weakest_link)).eq(expected));
}

#[test]
fn no_question_is_settled_by_the_rules_or_asked_twice() {
    for (problem, labels) in (0..1000).map(example) {
        let clustering = Clustering::new(&problem, &labels).unwrap();
        let questions = clustering.questions(usize::MAX, &|weight| weight);
        assert!(questions.is_sorted_by_key(|question| -question.doubt * question.pairs_at_stake as f64));
        let mut asked = crate::model::UnionFind::new(N as usize);
        for Question { records: (u, v), together, .. } in questions {
            assert!(asked.union(u, v), "the answers to others could settle it");
            assert_eq!(together, clustering.together(u, v));
            let mut rules = problem.rules().clone();
            if together { &mut rules.cannot_link } else { &mut rules.must_link }.push((u, v));
            assert!(problem.clone().with_rules(rules).is_ok(), "the rules allow only one answer");
        }
    }
}

#[test]
fn the_first_question_is_on_the_centres_of_the_largest_doubtful_sets() {
    // Two stars with a weak bridge between leaves, and a doubtful pair of single records.
    let pairs = [(0, 1, 9.0), (0, 2, 9.0), (3, 4, 9.0), (3, 5, 9.0), (2, 5, 0.2), (6, 7, 0.1)];
    let problem = plain(&pairs, Rules::default());
    for labels in [[0, 0, 0, 0, 0, 0, 1, 1], [0, 0, 0, 1, 1, 1, 2, 2]] {
        let questions = Clustering::new(&problem, &labels).unwrap().questions(2, &|weight| weight);
        assert_eq!((questions[0].records, questions[0].pairs_at_stake), ((0, 3), 9));
    }
}

#[test]
fn the_chain_avoids_the_weakest_link() {
    let pairs = [(0, 1, 1.0), (0, 2, 5.0), (3, 1, 4.0), (0, 4, 9.0), (4, 1, 9.0)];
    let problem = Problem::new(5, pairs.map(|(u, v, w)| Pair::new(u, v, w)).to_vec(), 0.0, Repeats::Mean).unwrap();
    let problem = problem.with_rules(Rules { must_link: vec![(3, 2)], ..Rules::default() }).unwrap();
    let relation = Clustering::new(&problem, &[0, 0, 0, 0, 1]).unwrap().relation(0, 1, Control::default()).unwrap();
    let chain =
        [(0, 2, Some(5.0)), (2, 3, None), (3, 1, Some(4.0))].map(|(from, to, weight)| Link { from, to, weight });
    assert_eq!((relation.weight, relation.reason), (Some(1.0), Reason::Together { chain: chain.to_vec() }));
}

#[test]
fn bad_labels_and_records_are_refused() {
    let (problem, labels) = example(0);
    assert!(Clustering::new(&problem, &labels[1..]).is_err());
    assert!(Clustering::new(&problem, &[N; N as usize]).is_err());
    let clustering = Clustering::new(&problem, &labels).unwrap();
    assert!(clustering.placement(N).is_err());
    assert!(clustering.relation(0, N, Control::default()).is_err());
    assert!(clustering.relation(1, 1, Control::default()).is_err());
}

#[test]
fn scores_match_a_worked_example() {
    // Found {0 1 2} {3 4}; true {0 1} {2 3 x}, where x is in no pair and 4 has no truth.
    let records: [(Option<Vertex>, u32); 5] = [(Some(0), 0), (Some(1), 0), (Some(2), 1), (Some(3), 1), (None, 1)];
    let Scores { pairwise, b_cubed, adjusted_rand } = Truth::new(records).score(&[0, 0, 0, 1, 1]);
    let found = [pairwise.precision, pairwise.recall, pairwise.f1, b_cubed.precision, b_cubed.recall, adjusted_rand];
    for (found, expected) in found.into_iter().zip([1. / 3., 1. / 4., 2. / 7., 11. / 15., 3. / 5., -2. / 23.]) {
        assert!((found - expected).abs() < 1e-12, "{found} is not {expected}");
    }
}

#[test]
fn a_perfect_match_scores_one_even_with_no_pairs() {
    for labels in [vec![], vec![0], vec![0, 1, 2], vec![0, 0, 0]] {
        let scores = Truth::new((0..).map(Some).zip(labels.iter().copied())).score(&labels);
        assert_eq!([scores.pairwise.f1, scores.b_cubed.f1, scores.adjusted_rand], [1.0; 3]);
    }
}

/// A problem with lifted pairs, and a random clustering that its main pairs connect.
fn lifted_example(seed: u64) -> (Problem, Vec<u32>) {
    let mut rng = Rng::with_seed(seed);
    let all = (0..N).flat_map(|u| (0..u).map(move |v| (u, v)));
    let pairs: Vec<_> = all.map(|(u, v)| Pair::new(u, v, rng.i8(-4..5).into())).collect();
    let (main, lifted) = pairs.into_iter().partition(|_| rng.u8(..5) < 2);
    let problem = Problem::new(N as usize, main, 0.0, Repeats::Sum).unwrap().with_lifted(lifted, Repeats::Sum).unwrap();
    let labels = problem.main_pairs().unwrap().split(&(0..N).map(|_| rng.u32(..2)).collect::<Vec<_>>());
    (problem, labels)
}

#[test]
fn with_lifted_pairs_a_move_is_open_just_if_the_clusters_stay_connected() {
    for (problem, labels) in (0..300).map(lifted_example) {
        let clustering = Clustering::new(&problem, &labels).unwrap();
        for (v, margin) in (0..N).zip(clustering.margins()) {
            let moves = clustering.placement(v).unwrap().moves;
            for step in &moves {
                let mut moved = labels.clone();
                moved[v as usize] = step.to.map_or(N - 1, |to| labels[to as usize]);
                assert_eq!(problem.allows(&moved), step.blocked_by.is_none());
            }
            let open = moves.iter().find(|step| step.blocked_by.is_none());
            assert_eq!(margin.extra_cost, open.map_or(f64::INFINITY, |step| step.extra_cost));
        }
        let links = clustering.cohesion().into_iter().filter_map(|cluster| cluster.weakest_link);
        let asked = clustering.questions(usize::MAX, &|weight| weight).into_iter().map(|question| question.records);
        assert!(links.map(|link| (link.u, link.v)).chain(asked).all(|(u, v)| problem.is_main_pair(u, v)));
    }
}

#[test]
fn with_lifted_pairs_the_alternative_is_the_best_connected_one() {
    for (problem, labels) in (0..100).map(lifted_example) {
        let is_involved = |v: usize| labels[..2].contains(&labels[v]);
        let mut least = None::<f64>;
        for_each_partition(N as usize, |other| {
            let keeps = |(u, v)| is_involved(u) && is_involved(v) || (other[u] == other[v]) == (labels[u] == labels[v]);
            let keeps_the_rest = (0..N as usize).flat_map(|u| (0..u).map(move |v| (u, v))).all(keeps);
            if keeps_the_rest && (other[0] == other[1]) != (labels[0] == labels[1]) && problem.allows(other) {
                let price = problem.cost(other) - problem.cost(&labels);
                least = Some(least.map_or(price, |least| least.min(price)));
            }
        });
        let relation = Clustering::new(&problem, &labels).unwrap().relation(0, 1, Control::default()).unwrap();
        assert_eq!(relation.alternative.map(|alternative| alternative.extra_cost), least);
    }
}

#[test]
fn a_move_is_blocked_just_if_it_breaks_a_limit_or_an_all_distinct_group() {
    let (mut blocked, mut open) = (0, 0);
    for seed in 0..400 {
        let rng = &mut Rng::with_seed(seed);
        let limits = Limits { max_size: rng.u32(3..9), min_size: rng.u32(1..3), max_clusters: rng.u32(2..9) };
        let rules = Rules { all_distinct: distinct_groups(rng, 8).split_off(64), limits, ..Rules::default() };
        let Ok(problem) = Problem::from_instance(random_instance(rng, 8)).with_rules(rules) else { continue };
        let Ok(solution) = crate::solve(&problem, &crate::Settings::default().with_threads(1)) else { continue };
        let clustering = Clustering::new(&problem, &solution.labels).unwrap();
        for (v, margin) in (0..).zip(clustering.margins()) {
            assert!(margin.extra_cost >= 0.0, "{seed}: no move that keeps the rules gains");
            if clustering.cluster_of(v).len() > 1 {
                let moved = |label| (0..).zip(&solution.labels).map(|(u, &l)| if u == v { label } else { l }).collect();
                let others = (0..=solution.clusters as u32).filter(|&label| label != solution.labels[v as usize]);
                let allowed = others.map(moved).filter(|moved: &Vec<_>| problem.allows(moved));
                let least = allowed.map(|moved| problem.cost(&moved)).fold(f64::INFINITY, f64::min);
                assert_eq!(solution.cost + margin.extra_cost, least, "{seed}: the margin is that of the best move");
            }
            for step in clustering.placement(v).unwrap().moves {
                let mut moved = solution.labels.clone();
                moved[v as usize] = step.to.map_or(solution.clusters as u32, |member| moved[member as usize]);
                assert_eq!(problem.allows(&moved), step.blocked_by.is_none(), "{seed}: {step:?}");
                *(if step.blocked_by.is_some() { &mut blocked } else { &mut open }) += 1;
            }
        }
        let alternative = clustering.relation(0, 1, Control::default()).unwrap().alternative;
        let mut regrouped = solution.labels.clone();
        for (members, label) in alternative.iter().flat_map(|alternative| &alternative.clusters).zip(100..) {
            members.iter().for_each(|&v| regrouped[v as usize] = label);
        }
        assert!(problem.allows(&regrouped), "{seed}");
    }
    assert!(blocked > 500 && open > 500, "{blocked} and {open}");
}
