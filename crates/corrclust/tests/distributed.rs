//! The distributed steps, run in one process on tasks of a few pairs.

use corrclust::distributed::{Fault, Job, Key, Letter, Outcome, Record, Totals};
use corrclust::model::{UnionFind, renumber};
use corrclust::{Effort, Limits, Network, Objective, Pair, Problem, Repeats, Rules, Settings, solve};
use fastrand::Rng;

/// Keys are spread out, so that none is mistaken for a vertex or an address.
fn key(v: u32) -> Key {
    u64::from(v) * 1_000_003 + 7
}

fn job(size: usize, task_pairs: u64) -> Job {
    let settings = Settings::default().with_effort(Effort::Fast).with_threads(1);
    let (size, repeats) = (size as u64, Repeats::Mean);
    Job { size, task_pairs, unlisted: 0.0, network: None, repeats, max_size: None, joins_ties: false, settings }
}

fn letters(job: &Job, problem: &Problem, pairs: &[Pair]) -> Vec<Letter> {
    let (rules, count) = (problem.rules(), problem.vertex_count());
    let mut sets = UnionFind::new(count);
    rules.must_link.iter().for_each(|&(u, v)| _ = sets.union(u, v));
    let bundles: Vec<_> = (0..count as u32).map(|v| sets.find(v)).collect();
    let record = |v: u32| Record {
        mass: problem.mass(v),
        source: rules.sources.get(v as usize).copied().unwrap_or(Rules::NO_SOURCE),
        bundle: key(bundles[v as usize]),
        frozen: rules.all_distinct.first().is_some_and(|heads| heads.contains(&v)).into(),
    };
    let forbidden = rules.cannot_link.iter().map(|&(u, v)| (key(u), key(v), f64::NEG_INFINITY));
    let pairs: Vec<_> = pairs.iter().map(|pair| (key(pair.u), key(pair.v), pair.weight)).chain(forbidden).collect();
    job.post(0, &pairs, &(0..count as u32).map(|v| (key(v), record(v))).collect::<Vec<_>>())
}

/// The outcome, the labels and the number of steps.
fn run(job: &Job, letters: Vec<Letter>) -> (Outcome, Vec<u32>, usize) {
    let mut steps = 0;
    let (outcome, mut clusters) = job.run_here(letters, |history, _| steps = history.len()).unwrap();
    clusters.sort_unstable();
    assert!((0..).zip(&clusters).all(|(v, entry)| entry.0 == key(v)));
    let mut labels: Vec<_> = clusters.iter().map(|entry| (entry.1 / (key(1) - key(0))) as u32).collect();
    renumber(&mut labels);
    (outcome, labels, steps)
}

fn are_connected(labels: &[u32], pairs: &[Pair]) -> bool {
    let mut sets = UnionFind::new(labels.len());
    pairs
        .iter()
        .filter(|pair| labels[pair.u as usize] == labels[pair.v as usize])
        .for_each(|pair| _ = sets.union(pair.u, pair.v));
    sets.into_labels().1 == labels.iter().max().map_or(0, |&last| last as usize + 1)
}

fn planted(rng: &mut Rng, count: u32, degree: u32) -> Vec<Pair> {
    let pair = |_| {
        let u = rng.u32(..count);
        let v = if rng.u8(..4) == 0 { rng.u32(..count) } else { (u / 8 * 8 + rng.u32(..8)).min(count - 1) };
        Pair::new(u, v, f64::from(rng.i32(-4..=4) + if u / 8 == v / 8 { 3 } else { -2 }))
    };
    (0..count * degree).map(pair).collect()
}

/// A problem with some of the rules and masses that a job can have, unless those contradict each other.
fn ruled(rng: &mut Rng, count: u32, pairs: &[Pair]) -> Option<(Problem, Job)> {
    let mut links = |most: u32| (0..rng.u32(..most)).map(|_| (rng.u32(..count), rng.u32(..count))).collect();
    let (must_link, cannot_link) = (links(2 + count / 30), links(2 + count));
    let mut rules = Rules { must_link, cannot_link, ..Rules::default() };
    rules.cannot_link.retain(|link| link.0 != link.1);
    let source = |rng: &mut Rng| if rng.bool() { rng.u32(120..128) } else { Rules::NO_SOURCE };
    rules.sources = (0..if rng.u8(..3) == 0 { count } else { 0 }).map(|_| source(rng)).collect();
    rules.all_distinct.extend(rng.bool().then(|| (0..count).step_by(7).collect()));
    let max_size = (rng.u8(..3) == 0).then(|| rng.u32(3..6));
    rules.limits = Limits { max_size: max_size.unwrap_or(u32::MAX), ..Limits::NONE };
    let unlisted = [0.0, -0.25, -1.0][rng.usize(..3)];
    let masses = (0..if rng.bool() { count } else { 0 }).map(|_| f64::from(rng.u8(..4))).collect();
    let problem = Problem::builder(count as usize, pairs.to_vec()).unlisted(unlisted).masses(masses).rules(rules);
    Some((problem.build().ok()?, Job { unlisted, max_size, joins_ties: rng.bool(), ..job(pairs.len(), 64) }))
}

#[test]
fn the_bound_is_below_the_optimum_and_the_cost_is_true() {
    let mut cut = 0;
    for seed in 0..100 {
        let rng = &mut Rng::with_seed(seed);
        let count = 12;
        let all = (0..count).flat_map(|u| (0..u).map(move |v| (u, v)));
        let weigh = |(u, v)| (rng.u8(..12) > 0).then(|| Pair::new(u, v, f64::from(rng.i32(-3..5))));
        let pairs: Vec<_> = all.filter_map(weigh).collect();
        let Some((problem, job)) = ruled(rng, count, &pairs) else { continue };
        let (outcome, labels, steps) = run(&job, letters(&job, &problem, &pairs));
        let best = least_cost(&problem);
        assert!(problem.rules().allow(&labels), "{seed}");
        assert!((problem.cost(&labels) - outcome.cost).abs() < 1e-9, "{seed}");
        assert!(outcome.lower_bound <= best + 1e-9, "{seed}: {outcome:?} above {best}");
        cut += usize::from(steps > 20);
    }
    assert!(cut > 15, "only {cut} were cut into regions");
}

/// By dynamic programming over all subsets that the rules allow as a cluster.
fn least_cost(problem: &Problem) -> f64 {
    let (count, rules) = (problem.vertex_count() as u32, problem.rules());
    let (alone, apart) =
        (problem.cost(&(0..count).collect::<Vec<_>>()), Rules { must_link: Vec::new(), ..rules.clone() });
    let change = |set: u32| {
        let has = |v: u32| set >> v & 1 == 1;
        let labels: Vec<_> = (0..count).map(|v| if has(v) { set.trailing_zeros() } else { v }).collect();
        let is_allowed = rules.must_link.iter().all(|&(u, v)| has(u) == has(v)) && apart.allow(&labels);
        if is_allowed { problem.cost(&labels) - alone } else { f64::INFINITY }
    };
    let (changes, mut best): (Vec<_>, _) = ((0..1 << count).map(change).collect(), vec![0.0]);
    for set in 1..1_usize << count {
        let rest = set & (set - 1);
        let subsets = std::iter::successors(Some(rest), |&subset| (subset > 0).then(|| (subset - 1) & rest));
        best.push(subsets.map(|left| changes[set ^ left] + best[left]).fold(f64::INFINITY, f64::min));
    }
    alone + best[best.len() - 1]
}

#[test]
fn rules_hold_across_many_regions_and_levels() {
    for seed in 0..10 {
        let rng = &mut Rng::with_seed(seed);
        let pairs = planted(rng, 200, 4);
        let Some((problem, job)) = ruled(rng, 200, &pairs) else { continue };
        let (outcome, labels, _) = run(&job, letters(&job, &problem, &pairs));
        let alone = solve(&problem, &job.settings).unwrap();
        assert!(problem.rules().allow(&labels), "{seed}");
        assert!((problem.cost(&labels) - outcome.cost).abs() < 1e-6, "{seed}");
        assert!(
            outcome.lower_bound <= alone.cost && outcome.cost < 1.3 * alone.cost,
            "{seed}: {outcome:?}, {}",
            alone.cost
        );
    }
}

#[test]
fn communities_are_connected_and_have_their_quality() {
    for (seed, objective) in (0..).zip(Objective::ALL) {
        let edges: Vec<_> =
            planted(&mut Rng::with_seed(seed), 400, 5).into_iter().map(|edge| Pair { weight: 1.0, ..edge }).collect();
        let resolution = if objective == Objective::Cpm { 0.3 } else { 1.5 };
        let (problem, quality) = Network::new(400, edges.clone()).into_problem(objective, resolution).unwrap();
        let job = Job { network: Some((objective, resolution)), repeats: Repeats::Sum, ..job(2000, 500) };
        let plain = Problem::builder(400, Vec::new()).build().unwrap();
        let (outcome, labels, _) = run(&job, letters(&job, &plain, &edges));
        let ([value, bound], alone) =
            (outcome.quality.unwrap(), quality.at_cost(solve(&problem, &job.settings).unwrap().cost));
        assert!((value - quality.at_cost(problem.cost(&labels))).abs() < 1e-9);
        assert!(value > 0.98 * alone && bound >= alone, "{value} and {bound} against {alone}");
        assert!(are_connected(&labels, &edges));
    }
}

#[test]
fn few_records_stay_misplaced_between_clusters_that_no_task_holds() {
    let (rng, count) = (&mut Rng::with_seed(1), 600);
    let pair = |_| {
        let (u, v) = (rng.u32(..count), rng.u32(..count));
        Pair::new(u, v, if (u % 2 == v % 2) == (rng.u8(..5) > 0) { 1.0 } else { -1.0 })
    };
    let pairs: Vec<_> = (0..8 * count).map(pair).collect();
    let (problem, job) = (Problem::builder(count as usize, pairs.clone()).build().unwrap(), job(pairs.len(), 600));
    let (outcome, labels, _) = run(&job, letters(&job, &problem, &pairs));
    let planted = problem.cost(&(0..count).map(|v| v % 2).collect::<Vec<_>>());
    assert!(outcome.cost < 1.01 * planted && are_connected(&labels, &pairs), "{} for {planted}", outcome.cost);
}

#[test]
fn a_hub_or_a_path_takes_few_steps_and_no_large_task() {
    for is_star in [true, false] {
        let steps = [2_000, 16_000].map(|count: u32| {
            let pairs: Vec<_> = (1..count).map(|v| (key(if is_star { 0 } else { v - 1 }), key(v), 1.0)).collect();
            let (job, mut steps) = (job(2 * pairs.len(), 2000), 0);
            let watch = |history: &[Totals], letters: &mut Vec<Letter>| {
                steps = history.len();
                let bytes: usize = letters.iter().map(|letter| letter.bytes.len()).sum();
                assert!(bytes < 50 * 2000, "{bytes} bytes in step {steps}");
            };
            let (outcome, clusters) = job.run_here(job.post(0, &pairs, &[]), watch).unwrap();
            assert_eq!((outcome.cost, clusters.len()), (0.0, count as usize));
            steps
        });
        assert!(steps[1] < 4 * steps[0], "eight times the size takes {steps:?} steps");
    }
}

#[test]
fn a_hub_takes_as_many_as_fit_or_gain() {
    let pairs: Vec<_> = (1..6000).map(|v| (key(0), key(v), 1.0)).collect();
    // Under an unlisted weight of -1/2000, the hub is best off with 2,000 leaves.
    for (max_size, unlisted, optimum) in [(1_000_000, 0.0, 0.0), (3000, 0.0, 3000.0), (6000, -0.0005, 4998.5)] {
        let job = Job { max_size: Some(max_size), unlisted, ..job(2 * pairs.len(), 2000) };
        let cost = job.run_here(job.post(0, &pairs, &[]), |_, _| {}).unwrap().0.cost;
        assert!((optimum - 1e-6..=1.01 * optimum).contains(&cost), "{cost} for {optimum}");
    }
}

#[test]
fn the_order_of_the_input_and_of_the_letters_changes_nothing() {
    let rng = &mut Rng::with_seed(3);
    let mut pairs: Vec<_> =
        planted(rng, 300, 4).iter().map(|pair| (key(pair.u), key(pair.v), pair.weight / 3.0)).collect();
    let mut job = Job { unlisted: -0.1, ..job(pairs.len(), 200) };
    job.settings = job.settings.with_effort(Effort::Standard).with_work_limit(300_000);
    let first = job.run_here(job.post(0, &pairs, &[]), |_, _| {});
    rng.shuffle(&mut pairs);
    let parts = (0..).zip(pairs.chunks(100)).flat_map(|(part, pairs)| job.post(part, pairs, &[])).collect();
    assert_eq!(job.run_here(parts, |_, letters| rng.shuffle(letters)), first);
}

#[test]
fn contradictions_are_faults() {
    let bundled = |source| [1, 2].map(|key| (key, Record { mass: 1.0, source, bundle: 1, frozen: 0 }));
    let fault = |job: Job, pairs: &[_], records: &[_]| job.run_here(job.post(0, pairs, records), |_, _| {}).err();
    let (free, forbidden) = (bundled(Rules::NO_SOURCE), [(1, 2, f64::NEG_INFINITY)]);
    assert_eq!(fault(job(2, 64), &forbidden, &free), Some(Fault::CannotLink(1)));
    assert_eq!(fault(job(2, 64), &[], &bundled(5)), Some(Fault::Distinct(1)));
    assert_eq!(fault(Job { max_size: Some(1), ..job(2, 64) }, &[], &free), Some(Fault::TooLarge(1)));
}
