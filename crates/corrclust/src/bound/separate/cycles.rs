//! Cycle inequalities. A pair is violated if a path between its ends, with each edge of length `1 - x`, is shorter
//! than the pair itself. Paths are sought from both ends at once, with bounded effort.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::point::Support;
use crate::bound::inequality::{Inequalities, Shape};
use crate::model::Vertex;
use crate::work::{Meter, knob};

/// The most vertices in a cycle.
const MAX_LENGTH: usize = 160;

#[derive(Clone, Copy, Default)]
struct Visit {
    /// Twice the number of the search that came here, plus its side.
    stamp: u32,
    distance: f32,
    parent: Vertex,
}

struct Paths<'a> {
    support: &'a Support,
    visits: Vec<Visit>,
    stamp: u32,
    /// Distance bits above the vertex, for each side.
    queues: [BinaryHeap<Reverse<u64>>; 2],
    path: Vec<Vertex>,
    hop: f32,
}

impl Paths<'_> {
    /// Leaves a path shorter than `limit` in `path`, if it finds one within `effort` edges. Returns the edges used.
    fn search(&mut self, ends: [Vertex; 2], mut limit: f32, effort: usize) -> usize {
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
        scanned[0] + scanned[1]
    }
}

/// Looks for a violated cycle through each of these pairs, given with its value.
pub fn separate(
    pairs: &[(Vertex, Vertex, f32)],
    n: usize,
    support: &Support,
    effort: usize,
    least: f32,
    meter: &Meter,
) -> Inequalities {
    let mut found = Inequalities::default();
    let (visits, queues) = (vec![Visit::default(); n], Default::default());
    let mut paths = Paths { support, visits, stamp: 0, queues, path: Vec::new(), hop: least * knob("hop", 0.2) as f32 };
    for &(u, v, x) in pairs.iter().take_while(|_| !meter.interrupted()) {
        meter.spend(40 + 6 * paths.search([u, v], 1.0 - x - least, effort));
        if (3..=MAX_LENGTH).contains(&paths.path.len()) {
            found.push(Shape::Cycle, paths.path.iter().copied());
        }
    }
    found
}
