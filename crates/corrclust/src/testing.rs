//! Brute force and random instances, for the tests of every module.

use fastrand::Rng;

use crate::model::{Instance, Limits, Pair, Problem, Rules, Vertex, Weight};
use crate::work::{Context, Meter};

/// Calls `visit` with every partition of `0..n`.
pub fn for_each_partition(n: usize, mut visit: impl FnMut(&[u32])) {
    fn extend(labels: &mut Vec<u32>, used: u32, n: usize, visit: &mut impl FnMut(&[u32])) {
        if labels.len() == n {
            return visit(labels);
        }
        for label in 0..=used {
            labels.push(label);
            extend(labels, used.max(label + 1), n, visit);
            labels.pop();
        }
    }
    extend(&mut Vec::new(), 0, n, &mut visit);
}

/// The least cost, by dynamic programming over subsets. Quick up to about 14 vertices.
pub fn optimum(instance: &Instance) -> Weight {
    let full = (1_usize << instance.vertex_count()) - 1;
    let (mut inside, mut best) = (vec![0_i128; full + 1], vec![0_i128; full + 1]);
    for set in 1..=full {
        let (first, rest) = (set.trailing_zeros(), set & (set - 1));
        let others = instance.vertices().filter(|v| rest >> v & 1 == 1);
        inside[set] = inside[rest] + others.map(|v| i128::from(instance.weight(first, v))).sum::<i128>();
        let subsets = std::iter::successors(Some(rest), |&subset| (subset > 0).then(|| (subset - 1) & rest));
        best[set] = subsets.map(|subset| inside[subset | 1 << first] + best[rest ^ subset]).max().unwrap();
    }
    instance.singleton_cost() - best[full] as Weight
}

/// As [`random_instance`], perhaps with masses and fuzzy groups, after a few pairs were forbidden, a few vertices
/// contracted and perhaps sources given.
pub fn derived_instance(rng: &mut Rng, n: usize) -> Instance {
    let plain = random_instance(rng, n);
    let mut one_in_four = |choices: &[u32]| -> Vec<u32> {
        (0..if rng.u8(..4) == 0 { n } else { 0 }).map(|_| choices[rng.usize(..choices.len())]).collect()
    };
    let masses = one_in_four(&[0, 1, 1, 2, 3]).into_iter().map(f64::from).collect();
    let groups = one_in_four(&[0, 0, 1, 1, 2, Problem::NO_GROUP]);
    let sources = one_in_four(&[0, 1, 2, 3, 4, Rules::NO_SOURCE]);
    let pairs = plain.pairs().map(|(u, v, w)| Pair::new(u, v, w as f64)).collect();
    let problem =
        Problem::builder(n, pairs).unlisted(plain.unlisted() as f64).masses(masses).groups(groups).build().unwrap();
    let links = |rng: &mut Rng| (0..rng.usize(..3)).map(|_| (rng.u32(..n as u32), rng.u32(..n as u32))).collect();
    let all_distinct = if rng.u8(..4) == 0 { distinct_groups(rng, n) } else { Vec::new() };
    let rules = Rules { must_link: links(rng), cannot_link: links(rng), sources, all_distinct, ..Rules::default() };
    let unruled = problem.instance().clone();
    problem.with_rules(rules).map_or(unruled, |ruled| ruled.rules().impose(ruled.instance()).0)
}

/// As [`random_instance`], with one limit or more, and perhaps a must-link that makes the sizes differ.
pub fn limited_instance(rng: &mut Rng, n: usize) -> Instance {
    let kinds = rng.u8(1..8);
    let mut limit = |bit: u8, range, otherwise| if kinds & bit != 0 { rng.u32(range) } else { otherwise };
    let limits = Limits {
        max_size: limit(1, 3..6, u32::MAX),
        min_size: limit(2, 2..4, 1),
        max_clusters: limit(4, 2..4, u32::MAX),
    };
    let must_link = Vec::from_iter(rng.bool().then_some((0, 1)));
    Rules { must_link, limits, ..Rules::default() }.impose(&random_instance(rng, n)).0
}

/// A few small all-distinct groups, behind so many copies of another that some are too rare for a bit of their own.
pub fn distinct_groups(rng: &mut Rng, n: usize) -> Vec<Vec<Vertex>> {
    let mut group = |size| (0..size).map(|_| rng.u32(..n as u32)).collect::<Vec<_>>();
    [vec![group(4); 63], vec![group(3), group(3), group(2)]].concat()
}

/// Runs `test` with each of `count` seeds, and an allowance that does not run out.
pub fn for_each_seed(count: u64, mut test: impl FnMut(&mut Rng, &Meter)) {
    (0..count).for_each(|seed| test(&mut Rng::with_seed(seed), &Meter::new(u64::MAX, &Context::default())));
}

/// An instance of `n` vertices with a random density, weight range, share of fuzzy pairs and unlisted weight.
pub fn random_instance(rng: &mut Rng, n: usize) -> Instance {
    let (density, heaviest) = (0.25 + 0.75 * rng.f64(), [1, 1, 3, 100][rng.usize(..4)]);
    let lightest = [-heaviest, -heaviest, 0, 1][rng.usize(..4)];
    let all = (0..n as Vertex).flat_map(|u| (u + 1..n as Vertex).map(move |v| (u, v)));
    let listed: Vec<_> = all.filter(|_| rng.f64() < density).collect();
    let pairs: Vec<_> = listed.into_iter().map(|(u, v)| (u, v, rng.i64(lightest..=heaviest))).collect();
    let unlisted = if lightest < 0 && rng.bool() { 0 } else { -rng.i64(1..=heaviest) };
    Instance::from_sorted_pairs(n, pairs.into_iter(), unlisted)
}

/// As [`random_instance`], with a few fuzzy groups, and masses drawn from `masses` if there are any.
pub fn grouped_problem(rng: &mut Rng, n: usize, masses: &[f64]) -> Problem {
    let (plain, kept, group_count) = (random_instance(rng, n), rng.f64(), rng.u32(1..5));
    let pairs = plain.pairs().filter(|_| rng.f64() < kept).map(|(u, v, w)| Pair::new(u, v, w as f64)).collect();
    let groups = (0..n).map(|_| if rng.u8(..5) == 0 { Problem::NO_GROUP } else { rng.u32(..group_count) }).collect();
    let masses = (0..n).filter_map(|_| rng.choice(masses).copied()).collect();
    Problem::builder(n, pairs).unlisted(plain.unlisted() as f64).masses(masses).groups(groups).build().unwrap()
}
