//! Cycle inequalities. A pair is violated if a path between its ends, with each edge of length `1 - x`, is shorter
//! than the pair itself. Paths are sought from both ends at once, with bounded effort.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use hashbrown::HashMap;

use super::point::Support;
use crate::bound::inequality::{Inequalities, Shape};
use crate::model::{UnionFind, Vertex};
use crate::work::Meter;

/// The most vertices in a cycle.
const MAX_LENGTH: usize = 160;
/// A pair passes the screen if this many edges do not rule it out.
const SCREEN_EFFORT: usize = 200;
/// What each edge adds to a path's length, as a share of the least violation, so that short cycles win ties.
const HOP: f32 = 0.1;
const CYCLES_PER_PAIR: usize = 2;
/// The share of a cycle's violation by which its own pair is raised before the next search.
const OWN_RELIEF: f32 = 0.3;

#[derive(Clone, Copy, Default)]
struct Visit {
    /// Twice the number of the search that came here, plus its side.
    stamp: u32,
    distance: f32,
    parent: Vertex,
}

struct Paths {
    support: Support,
    visits: Vec<Visit>,
    stamp: u32,
    /// Distance bits above the vertex, for each side.
    queues: [BinaryHeap<Reverse<u64>>; 2],
    path: Vec<Vertex>,
    hop: f32,
}

impl Paths {
    fn new(support: Support, hop: f32) -> Self {
        let visits = vec![Visit::default(); support.vertex_count()];
        Self { support, visits, stamp: 0, queues: Default::default(), path: Vec::new(), hop }
    }

    /// Leaves a path shorter than `limit` in `path`, if it finds one within `effort` edges.
    /// Returns its length, or else `limit`, and the edges used.
    fn search(&mut self, ends: [Vertex; 2], mut limit: f32, effort: usize) -> (f32, usize) {
        self.stamp += 2;
        self.path.clear();
        for (side, v) in ends.into_iter().enumerate() {
            self.visits[v as usize] = Visit { stamp: self.stamp + side as u32, distance: 0.0, parent: v };
            self.queues[side].clear();
            self.queues[side].push(Reverse(v.into()));
        }
        let (mut scanned, mut meeting) = ([0, 0], None);
        let unpack = |key: u64| (f32::from_bits((key >> 32) as u32), key as Vertex);
        while let [Some(&Reverse(a)), Some(&Reverse(b))] = [self.queues[0].peek(), self.queues[1].peek()] {
            let tops = [unpack(a), unpack(b)];
            if tops[0].0 + tops[1].0 + self.hop >= limit || scanned[0] + scanned[1] > effort {
                break;
            }
            let load = |side: usize| scanned[side] + self.support.row(tops[side].1).len();
            let side = usize::from(load(1) < load(0));
            let ((distance, v), stamp) = (tops[side], self.stamp + side as u32);
            self.queues[side].pop();
            if distance > self.visits[v as usize].distance {
                continue;
            }
            scanned[side] += 4 + self.support.row(v).len();
            for &(u, x) in self.support.row(v) {
                let (further, visit) = (distance + (1.0 - x) + self.hop, &mut self.visits[u as usize]);
                if visit.stamp == stamp ^ 1 {
                    if further + visit.distance < limit {
                        (limit, meeting) = (further + visit.distance, Some([v, u]));
                    }
                } else if further + tops[side ^ 1].0 < limit && (visit.stamp != stamp || further < visit.distance) {
                    *visit = Visit { stamp, distance: further, parent: v };
                    self.queues[side].push(Reverse(u64::from(further.to_bits()) << 32 | u64::from(u)));
                }
            }
        }
        for v in meeting.into_iter().flatten() {
            self.path.reverse();
            let parent = |&v: &Vertex| Some(self.visits[v as usize].parent).filter(|&parent| parent != v);
            self.path.extend(std::iter::successors(Some(v), parent));
        }
        (limit, scanned[0] + scanned[1])
    }
}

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

    let (mut paths, mut distances) = (Paths::new(support, 0.0), HashMap::new());
    let mut is_near = |&(u, v, x): &Value| {
        let (a, b) = ends(u, v);
        let mut distance = || {
            let (length, scanned) = paths.search([a, b], 1.0 - least, SCREEN_EFFORT);
            meter.spend(60 + 6 * scanned);
            if scanned > SCREEN_EFFORT { 0.0 } else { length }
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
pub fn separate(pairs: &[Value], support: Support, effort: usize, least: f32, meter: &Meter) -> Inequalities {
    let (mut found, mut paths) = (Inequalities::default(), Paths::new(support, least * HOP));
    for &(u, v, mut x) in pairs.iter().take_while(|_| !meter.interrupted()) {
        for _ in 0..CYCLES_PER_PAIR {
            let (length, scanned) = paths.search([u, v], 1.0 - x - least / 2.0, effort);
            meter.spend(40 + 6 * scanned + 20 * paths.path.len());
            if !(3..=MAX_LENGTH).contains(&paths.path.len()) {
                break;
            }
            found.push(Shape::Cycle, paths.path.iter().copied());
            let violation = 1.0 - x - length;
            let share = violation / paths.path.len() as f32;
            paths.path.windows(2).for_each(|edge| paths.support.lower(edge[0], edge[1], share));
            x += OWN_RELIEF * violation;
        }
    }
    found
}
