//! Cycle inequalities. A pair is violated if a path between its ends, with each edge of length `1 - x`, is shorter
//! than the pair itself, so shortest paths find them all.

use std::cmp::Reverse;

use hashbrown::HashMap;

use super::paths::Paths;
use super::point::Support;
use crate::bound::inequality::{Inequalities, Shape};
use crate::model::{Instance, UnionFind, Vertex};
use crate::work::Meter;

type Value = (Vertex, Vertex, f32);

/// The `candidates` that may lie on a violated cycle. Most pairs have the value 0 or 1, so the test runs on the
/// small graph that is left when the latter are contracted.
pub fn screen(
    candidates: impl Iterator<Item = Value>,
    n: usize,
    values: impl Iterator<Item = Value> + Clone,
    least: f32,
    meter: &Meter,
) -> Vec<Value> {
    let mut sets = UnionFind::new(n);
    values.clone().filter(|&(_, _, x)| x > 1.0 - least / 8.0).for_each(|(u, v, _)| _ = sets.union(u, v));
    let (plateaus, count) = sets.into_labels();
    let ends = |u: Vertex, v: Vertex| {
        let (a, b) = (plateaus[u as usize], plateaus[v as usize]);
        (a.min(b), a.max(b))
    };
    let mut links: Vec<_> =
        values.filter(|&(_, _, x)| x > least).map(|(u, v, x)| (ends(u, v), x)).filter(|((a, b), _)| a != b).collect();
    meter.spend(30 * n + 60 * links.len());
    links.sort_unstable_by_key(|&(ends, x)| (ends, Reverse(x.to_bits())));
    links.dedup_by_key(|link| link.0);
    let mut reachable = UnionFind::new(count);
    links.iter().for_each(|&((a, b), _)| _ = reachable.union(a, b));
    let support = Support::new(count, links.iter().map(|&((a, b), x)| (a, b, x)));

    let (mut paths, mut distances) = (Paths::exact(&support), HashMap::new());
    let mut is_near = |&(u, v, x): &Value| {
        let (a, b) = ends(u, v);
        let mut distance = || {
            let (length, scanned) = paths.search([a, b], 1.0 - least, meter.tuning().screen_effort);
            meter.spend(60 + 6 * scanned);
            if scanned > meter.tuning().screen_effort { 0.0 } else { length }
        };
        x < 1.0 - least
            && (a == b
                || reachable.find(a) == reachable.find(b)
                    && *distances.entry((a, b)).or_insert_with(&mut distance) < 1.0 - x - least)
    };
    candidates.take_while(|_| !meter.interrupted()).filter(&mut is_near).collect()
}

/// Looks for violated cycles through each of these pairs. Each one found lengthens its edges, so that later paths
/// take other ways.
pub fn separate(
    pairs: &[Value],
    support: &Support,
    shape: Shape,
    effort: usize,
    least: f32,
    meter: &Meter,
) -> Inequalities {
    let (mut found, mut paths) = (Inequalities::default(), Paths::rough(support, least * meter.tuning().hop_length));
    for &(u, v, mut x) in pairs.iter().take_while(|_| !meter.interrupted()) {
        for _ in 0..meter.tuning().cycles_per_pair {
            let (length, scanned) = paths.search([u, v], 1.0 - x - least / 2.0, effort);
            meter.spend(40 + 4 * scanned + 20 * paths.path.len());
            if !(3..=meter.tuning().cycle_vertices).contains(&paths.path.len()) {
                break;
            }
            x += meter.tuning().cycle_correction * keep(&mut paths, shape, 1.0 - x - length, &mut found);
        }
    }
    found
}

/// Looks for violated cycles through the unlisted negative pairs of these vertices, on a tree of paths from each.
pub fn separate_unlisted(
    roots: impl Iterator<Item = Vertex>,
    instance: &Instance,
    support: &Support,
    least: f32,
    meter: &Meter,
) -> Inequalities {
    let (mut found, mut paths, mut reached) =
        (Inequalities::default(), Paths::rough(support, least * meter.tuning().hop_length), Vec::new());
    for root in roots.take_while(|_| !meter.interrupted()) {
        meter.spend(40 + 5 * paths.explore(root, 1.0 - least, meter.tuning().cycle_effort, &mut reached));
        let violated = reached.iter().filter_map(|&(v, length)| {
            let violation = 1.0 - support.value(root, v) - length;
            (violation > least && instance.weight(root, v) < 0).then_some((v, violation))
        });
        for (v, violation) in violated.take(meter.tuning().cycles_per_pair) {
            if paths.trace(v) && paths.path.len() <= meter.tuning().cycle_vertices {
                keep(&mut paths, Shape::Cycle, violation, &mut found);
            }
        }
    }
    found
}

/// Keeps the cycle of the latest path, and shares its violation, which it returns, out among the lengths of its edges.
fn keep(paths: &mut Paths, shape: Shape, violation: f32, found: &mut Inequalities) -> f32 {
    found.push(shape, paths.path.iter().copied());
    for i in 1..paths.path.len() {
        paths.lower(paths.path[i - 1], paths.path[i], violation / paths.path.len() as f32);
    }
    violation
}
