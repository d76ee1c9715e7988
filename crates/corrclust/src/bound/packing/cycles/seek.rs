//! One task's search for cycles, with the rest of the packing held still.

use hashbrown::HashMap;

use super::{CUT, Packing};
use crate::bound::inequality::{Inequalities, Shape};
use crate::bound::separate::{CLOSED, Paths};
use crate::model::{FORBIDDEN, Vertex};
use crate::work::{Meter, bytes_of};

/// An edge of a path: its variable, and its two entries in the support.
#[derive(Clone, Copy)]
pub struct Edge {
    pub variable: u32,
    pub entries: [u32; 2],
}

/// The pair of the two ends of a path.
#[derive(Clone, Copy)]
pub enum Closing {
    Variable(u32),
    /// It had no variable, and this reduced cost.
    Priced(i64),
}

/// The cycles that one task found. No path has an edge twice.
#[derive(Default)]
pub struct Found {
    paths: Inequalities,
    edges: Vec<Edge>,
    closings: Vec<Closing>,
}

impl Found {
    fn bytes(&self) -> usize {
        self.paths.bytes() + bytes_of(&self.edges) + bytes_of(&self.closings)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&[Vertex], &[Edge], Closing)> {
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
}

impl<'a> Seeker<'a> {
    pub(super) fn new(packing: &'a Packing<'a>, hops: usize, meter: &'a Meter<'a>) -> Self {
        let paths = Paths::rough(&packing.support, CUT / (hops as f32 + 0.5));
        let (taken, taken_unlisted, reached, found) = Default::default();
        Self { packing, paths, taken, taken_unlisted, reached, found, meter }
    }

    pub fn finish(self) -> Found {
        self.found
    }

    /// Seeks cycles through a listed pair until they have used it up.
    pub fn seek_through(&mut self, variable: usize, is_guided: bool) {
        let Packing { variables, costs, .. } = self.packing;
        let ((u, v), mut left) = (variables.ends[variable], costs[variable]);
        let is_forbidden = variables.weights[variable] == FORBIDDEN;
        let closing = if is_forbidden { Closing::Priced(left) } else { Closing::Variable(variable as u32) };
        let limit = if is_guided { self.packing.limit((u, v)) } else { CUT };
        while left > 0 && !self.meter.exhausted() {
            self.meter.spend(40 + 4 * self.paths.search([u, v], limit, self.meter.tuning().packing_effort).1);
            let Some(amount) = self.keep_path(left, closing) else { break };
            left -= amount;
        }
    }

    /// Unlisted pairs are too many to try in turn, so one tree of short paths from a vertex serves all of its own.
    pub fn seek_from(&mut self, root: Vertex) {
        let (Packing { instance, variables, costs, price, .. }, meter) = (self.packing, self.meter);
        let mut reached = std::mem::take(&mut self.reached);
        // A tree whose edges were used up may leave pairs that another one reaches.
        for _ in (0..meter.tuning().trees_per_root).take_while(|_| !meter.exhausted()) {
            let scanned = self.paths.explore(root, 2.0 * CUT, meter.tuning().packing_effort, &mut reached);
            self.meter.spend(40 + 8 * scanned + 80 * reached.len());
            let (mut has_packed, mut was_blocked) = (false, false);
            for &(v, length) in &reached {
                if length >= self.packing.limit((root, v)) || instance.weight_if_unlisted(root, v) >= 0 {
                    continue;
                }
                let (known, ends) = (variables.find(instance, root, v), (root.min(v), root.max(v)));
                let cost = known.map_or_else(|| price(root, v, instance.weight(root, v)), |j| costs[j as usize]);
                let left = cost - self.taken_unlisted.get(&ends).unwrap_or(&0);
                if left > 0 {
                    let closing = known.map_or(Closing::Priced(cost), Closing::Variable);
                    let amount = self.paths.trace(v).then(|| self.keep_path(left, closing)).flatten();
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
    fn keep_path(&mut self, most: i64, closing: Closing) -> Option<i64> {
        let (Packing { instance, variables, costs, support, .. }, first) = (self.packing, self.found.edges.len());
        if self.paths.path.len() < 3 {
            return None;
        }
        self.meter.spend(40 * self.paths.path.len());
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
        self.found.closings.push(closing);
        for (i, edge) in edges.iter().enumerate() {
            let taken = self.taken.entry(edge.variable).or_default();
            *taken += amount;
            if *taken == -costs[edge.variable as usize] {
                self.paths.lower(self.paths.path[i], self.paths.path[i + 1], 1.0 - CLOSED);
            }
        }
        if self.found.bytes() > self.meter.memory() {
            self.meter.give_up();
        }
        Some(amount)
    }
}

fn is_simple(edges: &[Edge]) -> bool {
    edges.iter().enumerate().all(|(i, edge)| edges[..i].iter().all(|earlier| earlier.variable != edge.variable))
}
