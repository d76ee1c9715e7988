//! The moves of one block in one step, with the rest of the graph held still.

use std::hint::select_unpredictable;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use super::level::{Excess, Level, carry};
use super::moves::{Clustering, Move, Moves};
use super::pulls::Pulls;
use crate::model::{Label, Mass, Vertex};
use crate::work::{GOLDEN, prefetch};

/// A move must gain this share of the weight in play, or rounding could make vertices go back and forth.
const LEAST_GAIN: f32 = 1e-5;

/// Visits the vertices of a block that are due. Returns their moves, and the ticks that it took.
pub fn visit<E: Excess>(shared: &Clustering<E>, block: &Range<Vertex>, moves: Moves, salt: u32) -> (Vec<Move>, usize) {
    let (mut due, mut count) = (vec![0; block.len() + 1], 0);
    for v in shared.level.visits(block) {
        due[count] = v;
        count += usize::from(shared.is_due[v as usize].load(Relaxed));
    }
    let due = &due[..count];
    match (shared.level.width(), block.len() == shared.labels.len()) {
        _ if due.is_empty() => (Vec::new(), block.len()),
        (1, true) => Block::<E, true, true>::new(shared, block, salt).visit(due, moves),
        (1, false) => Block::<E, true, false>::new(shared, block, salt).visit(due, moves),
        _ => Block::<E, false, false>::new(shared, block, salt).visit(due, moves),
    }
}

/// A list as one block sees it: its own part as it changes, and the rest as it was before the step. If the block is the
/// `WHOLE` level, there is no rest.
struct View<'a, const WHOLE: bool> {
    shared: &'a [u32],
    first: usize,
    own: Vec<u32>,
}

impl<'a, const WHOLE: bool> View<'a, WHOLE> {
    /// The list has `width` items for each vertex.
    fn new(shared: &'a [u32], block: &Range<Vertex>, width: usize) -> Self {
        let own = block.start as usize * width..block.end as usize * width;
        Self { shared, first: own.start, own: shared[own].to_vec() }
    }

    /// Reads a list of width 1.
    #[inline(always)]
    fn reader(&self) -> impl Fn(u32) -> u32 {
        let (shared, first, own, last) = (self.shared, self.first, &self.own[..], self.own.len() - 1);
        move |index| {
            let place = (index as usize).wrapping_sub(first);
            match WHOLE {
                true => own[index as usize],
                false => *select_unpredictable(place <= last, &own[place.min(last)], &shared[index as usize]),
            }
        }
    }

    #[inline(always)]
    fn vector(&self, index: u32, width: usize) -> &[u32] {
        let start = index as usize * width;
        let place = start.wrapping_sub(self.first);
        &(if place < self.own.len() { &self.own[place..] } else { &self.shared[start..] })[..width]
    }

    /// The same if it is the block's own, and else nothing.
    #[inline(always)]
    fn own_vector(&mut self, index: u32, width: usize) -> &mut [u32] {
        let place = (index as usize * width).wrapping_sub(self.first);
        if place < self.own.len() { &mut self.own[place..][..width] } else { &mut [] }
    }
}

/// If the masses are `SCALAR`, each vertex has one.
struct Block<'a, E: Excess, const SCALAR: bool, const WHOLE: bool> {
    shared: &'a Clustering<'a, E>,
    level: &'a Level<'a, E>,
    labels: View<'a, WHOLE>,
    /// By label. Those of other blocks' labels are out of date, so each move is checked when it is published.
    masses: View<'a, WHOLE>,
    pulls: Pulls<'a>,
    /// Scratch for the entries of a row that lie within its cluster.
    inside: Vec<(Vertex, f32)>,
    /// The labels among which to seek one for a new cluster.
    unused: Range<u32>,
    /// Decides ties.
    salt: u32,
}

impl<'a, E: Excess, const SCALAR: bool, const WHOLE: bool> Block<'a, E, SCALAR, WHOLE> {
    fn new(shared: &'a Clustering<'a, E>, block: &Range<Vertex>, salt: u32) -> Self {
        let (level, pulls) = (shared.level, shared.tables.take(shared.labels.len()));
        let (labels, masses) = (View::new(&shared.labels, block, 1), View::new(&shared.masses, block, level.width()));
        Self { shared, level, labels, masses, pulls, inside: Vec::new(), unused: block.clone(), salt }
    }

    #[inline(never)]
    fn visit(mut self, due: &[Vertex], moves: Moves) -> (Vec<Move>, usize) {
        let (mut made, mut ticks) = (Vec::with_capacity(due.len()), 2 * self.labels.own.len());
        for (index, &v) in due.iter().enumerate() {
            if !WHOLE {
                self.fetch_ahead(&due[index..], moves);
            }
            match moves {
                Moves::Gather(_) if self.masses.vector(v, self.width()).iter().ne(self.mass(v)) => continue,
                Moves::Gather(clusters) => self.add_pulls_within(v, clusters),
                Moves::Descend { .. } => {
                    let label = self.labels.reader();
                    self.pulls.add(self.level.row(v).map(|(u, excess)| (label(u), excess)));
                }
            }
            ticks += 25 + 2 * self.level.row(v).len();
            let Some(best) = self.best_move(v) else { continue };
            self.apply(best);
            if let Moves::Descend { wakes: true } = moves {
                self.wake_around(best);
            }
            made.push(best);
        }
        (made, ticks)
    }

    #[inline(always)]
    fn width(&self) -> usize {
        if SCALAR { 1 } else { self.level.width() }
    }

    #[inline(always)]
    fn mass(&self, v: Vertex) -> &'a [Mass] {
        &self.level.masses[v as usize * self.width()..][..self.width()]
    }

    #[inline(always)]
    fn fetch_ahead(&self, coming: &[Vertex], moves: Moves) {
        self.level.fetch_rows(coming);
        if let Moves::Gather(clusters) = moves {
            self.level.fetch_around(coming, clusters);
        }
        self.level.fetch_around(coming, self.labels.shared);
        if self.shared.has_many_clusters {
            self.level.fetch_through(coming, self.labels.shared, |label| {
                self.pulls.fetch(label);
                if self.level.has_repulsion() {
                    prefetch(self.masses.shared, label as usize * self.width());
                }
            });
        }
    }

    #[inline(always)]
    fn add_pulls_within(&mut self, v: Vertex, clusters: &[Label]) {
        let (row, label) = (self.level.row(v), self.labels.reader());
        if self.inside.len() < row.len() {
            self.inside.resize(row.len(), (0, 0.0));
        }
        let (inside, cluster, mut count) = (&mut self.inside[..], clusters[v as usize], 0);
        for entry in row {
            inside[count] = entry;
            count += usize::from(clusters[entry.0 as usize] == cluster);
        }
        self.pulls.add(inside[..count].iter().map(|&(u, excess)| (label(u), excess)));
    }

    /// The best move that the pulls on `v` allow, if it gains. It leaves no pulls.
    #[inline(always)]
    fn best_move(&mut self, v: Vertex) -> Option<Move> {
        let (level, width, masses) = (self.level, self.width(), &self.masses);
        let from = self.labels.own[v as usize - self.labels.first];
        let (held, salt, mass) = (self.pulls.take(from), (self.salt ^ v).wrapping_mul(GOLDEN), self.mass(v)[0]);
        // Positive floats are ordered as their bits are.
        let key = |weight: f32, label: Label| i64::from(weight.to_bits() as i32) << 32 | i64::from(label ^ salt);
        let pulls = self.pulls.drain();
        let (at_home, best) = if !level.has_repulsion() {
            (0.0, pulls.map(|(label, pull)| key(pull, label)).fold(0, i64::max))
        } else if SCALAR {
            let (repulsion, mass_of) = (level.couplings[0].1 * mass as f32, masses.reader());
            let keys = pulls.map(|(label, pull)| key(pull + repulsion * mass_of(label) as f32, label));
            (repulsion * mass_of(from).saturating_sub(mass) as f32, keys.fold(0, i64::max))
        } else {
            let keys =
                pulls.map(|(label, pull)| key(pull + level.repulsion(v, masses.vector(label, width), false), label));
            (level.repulsion(v, masses.vector(from, width), true), keys.fold(0, i64::max))
        };
        let (weight, to) = (f32::from_bits((best >> 32) as u32), best as u32 ^ salt);
        if weight <= held + at_home + LEAST_GAIN * (held.abs() - at_home) {
            return None;
        }
        if weight == 0.0 {
            let to = self.unused.find(|&label| masses.vector(label, width).iter().all(|&mass| mass == 0))?;
            return Some(Move { v, from, to, pull: 0.0, held });
        }
        let repulsion = if level.has_repulsion() { level.repulsion(v, masses.vector(to, width), false) } else { 0.0 };
        Some(Move { v, from, to, pull: weight - repulsion, held })
    }

    #[inline(always)]
    fn apply(&mut self, Move { v, from, to, .. }: Move) {
        let (mass, width) = (self.mass(v), self.width());
        self.labels.own[v as usize - self.labels.first] = to;
        carry(self.masses.own_vector(from, width), mass, Mass::wrapping_sub);
        carry(self.masses.own_vector(to, width), mass, Mass::wrapping_add);
    }

    #[inline(always)]
    fn wake_around(&self, Move { v, from, to, .. }: Move) {
        let (label, is_due) = (self.labels.reader(), &self.shared.is_due_next[..]);
        for (u, excess) in self.level.row(v) {
            // A friend in the new cluster, or a foe in the old one, has only more reason to stay.
            let is_content = label(u) == select_unpredictable(excess > 0.0, to, from);
            is_due[select_unpredictable(is_content, v, u) as usize].store(true, Relaxed);
        }
    }
}
