//! One task's search for cycles, with the rest of the packing held still.

use hashbrown::HashMap;

use super::{CUT, Packing};
use crate::bound::inequality::{Inequalities, Shape};
use crate::bound::separate::{CLOSED, Paths};
use crate::model::Vertex;
use crate::work::Meter;

/// An edge of a path: its variable, and its two entries in the support.
#[derive(Clone, Copy)]
pub struct Edge {
    pub variable: u32,
    pub entries: [u32; 2],
}

/// The cycles that one task found. No path has an edge twice.
#[derive(Default)]
pub struct Found {
    paths: Inequalities,
    edges: Vec<Edge>,
    /// The variable of the ends of each path, if they have one yet.
    closings: Vec<Option<u32>>,
}

impl Found {
    pub fn iter(&self) -> impl Iterator<Item = (&[Vertex], &[Edge], Option<u32>)> {
        let mut rest = &self.edges[..];
        self.paths.iter().zip(&self.closings).map(move |((_, path), &closing)| {
            (path, rest.split_off(..path.len() - 1).expect("each path has its edges"), closing)
        })
    }
}

pub struct Seeker<'a> {
    packing: &'a Packing<'a>,
    paths: Paths<'a>,
    /// The positive weight that this task has taken from the variables of edges.
    taken: HashMap<u32, i64>,
    /// The negative weight that it has taken from pairs that are not listed, by their ends in ascending order.
    taken_unlisted: HashMap<(Vertex, Vertex), i64>,
    reached: Vec<(Vertex, f32)>,
    found: Found,
    meter: &'a Meter<'a>,
    ticks: usize,
}

impl<'a> Seeker<'a> {
    pub(super) fn new(packing: &'a Packing<'a>, hops: usize, meter: &'a Meter<'a>) -> Self {
        let paths = Paths::rough(&packing.support, CUT / (hops as f32 + 0.5));
        let (taken, taken_unlisted, reached, found, ticks) = Default::default();
        Self { packing, paths, taken, taken_unlisted, reached, found, meter, ticks }
    }

    pub fn finish(self) -> Found {
        self.meter.spend(self.ticks);
        self.found
    }

    /// Seeks cycles through a listed pair until they have used it up.
    pub fn seek_through(&mut self, variable: usize, is_guided: bool) {
        let Packing { instance, variables, costs, .. } = self.packing;
        let ((u, v), mut left) = (variables.ends[variable], costs[variable]);
        let limit = if is_guided { self.packing.limit((u, v)) } else { CUT };
        while left > 0 && !self.meter.interrupted() {
            self.ticks += 40 + 4 * self.paths.search([u, v], limit, self.meter.tuning().packing_effort).1;
            let Some(amount) = self.keep_path(left, || variables.find(instance, u, v)) else { break };
            left -= amount;
        }
    }

    /// Unlisted pairs are too many to try in turn, so one tree of short paths from a vertex serves all of its own.
    pub fn seek_from(&mut self, root: Vertex) {
        let (Packing { instance, variables, costs, price, .. }, meter) = (self.packing, self.meter);
        let mut reached = std::mem::take(&mut self.reached);
        // A tree whose edges were used up may leave pairs that another one reaches.
        for _ in (0..meter.tuning().trees_per_root).take_while(|_| !meter.interrupted()) {
            let scanned = self.paths.explore(root, 2.0 * CUT, meter.tuning().packing_effort, &mut reached);
            self.ticks += 40 + 8 * scanned + 80 * reached.len();
            let (mut has_packed, mut was_blocked) = (false, false);
            for &(v, length) in &reached {
                if instance.weight_if_unlisted(root, v) >= 0 || length >= self.packing.limit((root, v)) {
                    continue;
                }
                let (known, ends) = (variables.find(instance, root, v), (root.min(v), root.max(v)));
                let cost = known.map_or_else(|| price(root, v, instance.weight(root, v)), |j| costs[j as usize]);
                let left = cost - self.taken_unlisted.get(&ends).unwrap_or(&0);
                if left > 0 {
                    let amount = self.paths.trace(v).then(|| self.keep_path(left, || known)).flatten();
                    amount.inspect(|amount| *self.taken_unlisted.entry(ends).or_default() += amount);
                    has_packed |= amount.is_some();
                    was_blocked |= amount.is_none();
                }
            }
            if !(has_packed && was_blocked) {
                break;
            }
        }
        self.reached = reached;
    }

    /// Keeps the latest path, if there is one and it has weight left, and closes the edges that it uses up. Its ends
    /// have `most` left. Returns the weight that its cycle takes.
    fn keep_path(&mut self, most: i64, closing: impl FnOnce() -> Option<u32>) -> Option<i64> {
        let (Packing { instance, variables, costs, support, .. }, first) = (self.packing, self.found.edges.len());
        if self.paths.path.len() < 3 {
            return None;
        }
        self.ticks += 40 * self.paths.path.len();
        self.found.edges.extend(self.paths.path.windows(2).map(|ends| Edge {
            variable: variables.find(instance, ends[0], ends[1]).expect("an edge of the support has a variable"),
            entries: [support.entry(ends[0], ends[1]), support.entry(ends[1], ends[0])],
        }));
        let edges = &self.found.edges[first..];
        let left = |edge: &Edge| -costs[edge.variable as usize] - self.taken.get(&edge.variable).unwrap_or(&0);
        let amount = edges.iter().map(left).fold(most, i64::min);
        // A path that is not simple would take from one edge twice.
        if amount <= 0 || !is_simple(edges) {
            self.found.edges.truncate(first);
            return None;
        }
        self.found.paths.push(Shape::Cycle, self.paths.path.iter().copied());
        self.found.closings.push(closing());
        for (i, edge) in edges.iter().enumerate() {
            let taken = self.taken.entry(edge.variable).or_default();
            *taken += amount;
            if *taken == -costs[edge.variable as usize] {
                self.paths.lower(self.paths.path[i], self.paths.path[i + 1], 1.0 - CLOSED);
            }
        }
        Some(amount)
    }
}

fn is_simple(edges: &[Edge]) -> bool {
    edges.iter().enumerate().all(|(i, edge)| edges[..i].iter().all(|earlier| earlier.variable != edge.variable))
}
