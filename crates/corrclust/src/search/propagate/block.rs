//! The moves of one block in one step, with the rest of the graph held still.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use fearless_simd::{Level, Simd, dispatch};

use super::rows::{FetchedRow, FetchedRows};
use super::{Moves, Propagation};
use crate::model::{Mass, Sums, Vertex};

/// The rows of this many vertices are fetched together.
const BATCH: usize = 32;
/// A block remembers how it changed the masses of about this many clusters.
const REMEMBERED: usize = 1 << 10;
/// A move must gain this share of the weight in play, or rounding could make vertices go back and forth.
const LEAST_GAIN: f32 = 1e-5;

/// What one block did in one step.
#[derive(Default)]
pub struct Moved {
    /// Each vertex that moved, with its new label.
    pub moves: Vec<(Vertex, u32)>,
    /// The neighbours that this may have given a better move.
    pub disturbed: Vec<Vertex>,
    pub ticks: usize,
}

/// Visits the vertices of a block that are due.
pub fn visit(shared: &Propagation, vertices: Range<Vertex>, moves: Moves, salt: u32) -> Moved {
    let (mut due, mut count) = (vec![0; vertices.len() + 1], 0);
    for v in vertices.clone() {
        due[count] = v;
        count += usize::from(shared.is_due[v as usize].load(Relaxed));
        shared.is_due[v as usize].store(false, Relaxed);
    }
    let moved = Moved { ticks: 2 * vertices.len(), ..Moved::default() };
    if count == 0 {
        return moved;
    }
    let mut block = BlockView {
        shared,
        moves,
        salt,
        first: vertices.start,
        marks: vec![Flag::None; vertices.len()],
        labels: vertices.map(|v| shared.label(v)).collect(),
        changes: vec![(0, 0); if shared.masses.is_empty() { 0 } else { REMEMBERED }],
        rows: FetchedRows::default(),
        sums: Sums::new(2 * shared.labels.len()),
        moved,
    };
    dispatch!(Level::new(), simd => block.visit_all(simd, &due[..count]));
    block.moved
}

/// What has happened to a vertex of the block during the step.
#[derive(Clone, Copy, PartialEq)]
enum Flag {
    None,
    /// A neighbour moved after its row was fetched.
    Stale,
    /// Another vertex was gathered to it, so it stays.
    Joined,
}

/// The clustering as one block sees it.
struct BlockView<'a, 'b> {
    shared: &'a Propagation<'b>,
    moves: Moves,
    salt: u32,
    first: Vertex,
    /// For the block's own vertices.
    labels: Vec<u32>,
    marks: Vec<Flag>,
    /// A label, and the mass that the block has added to it, at the place that its last bits name.
    changes: Vec<(u32, Mass)>,
    rows: FetchedRows,
    sums: Sums,
    moved: Moved,
}

impl BlockView<'_, '_> {
    #[inline(always)]
    fn visit_all<S: Simd>(&mut self, simd: S, due: &[Vertex]) {
        let instance = self.shared.instance;
        let mut ahead = due.iter().skip(BATCH);
        for batch in due.chunks(BATCH) {
            self.fetch(batch);
            let mut start = 0;
            for &v in batch {
                ahead.next().inspect(|&&later| instance.fetch_around(later, &self.shared.labels));
                let len = instance.listed(v).len();
                let repulsion =
                    instance.unlisted() as f32 * if instance.unlisted() == 0 { 0.0 } else { instance.mass(v) as f32 };
                let row = FetchedRow { start, len, own: self.labels[self.place(v)], repulsion, salt: self.salt ^ v };
                start += len;
                match self.marks[self.place(v)] {
                    Flag::Joined => continue,
                    Flag::Stale => self.refresh(v, row),
                    Flag::None => {}
                }
                if let Some(to) = self.better_cluster(simd, v, row) {
                    self.apply(v, row, to, batch[batch.len() - 1]);
                }
            }
            self.moved.ticks += 25 * batch.len() + 4 * start;
        }
    }

    #[inline(always)]
    fn place(&self, v: Vertex) -> usize {
        v.wrapping_sub(self.first) as usize
    }

    #[inline(always)]
    fn fetch(&mut self, batch: &[Vertex]) {
        let (shared, first, own_labels, rows) = (self.shared, self.first, &self.labels[..], &mut self.rows);
        let shared_labels = &shared.labels[..];
        let label = |u: Vertex| match own_labels.get(u.wrapping_sub(first) as usize) {
            Some(&label) => label,
            None => shared_labels[u as usize].load(Relaxed),
        };
        let is_consecutive = (batch[batch.len() - 1] - batch[0]) as usize == batch.len() - 1;
        if !is_consecutive {
            shared.instance.fetch_rows(batch);
        }
        rows.clear();
        for run in batch.chunks(if is_consecutive { batch.len() } else { 1 }) {
            let (targets, excesses) = shared.instance.rows(run[0]..run[run.len() - 1] + 1);
            rows.labels.extend(targets.iter().map(|&u| label(u)));
            rows.excesses.extend(excesses.iter().map(|&excess| excess as f32));
        }
        rows.pad();
        if let masses @ [_, ..] = &shared.masses[..] {
            rows.masses.extend(rows.labels.iter().map(|&label| masses[label as usize].load(Relaxed) as i32 as f32));
        }
    }

    /// Reads again the labels that the row has within the block.
    #[inline(always)]
    fn refresh(&mut self, v: Vertex, row: FetchedRow) {
        for (&u, label) in self.shared.instance.listed(v).iter().zip(&mut self.rows.labels[row.start..]) {
            if let Some(&fresh) = self.labels.get(u.wrapping_sub(self.first) as usize) {
                *label = fresh;
            }
        }
    }

    #[inline(always)]
    fn better_cluster<S: Simd>(&mut self, simd: S, v: Vertex, row: FetchedRow) -> Option<u32> {
        let (shared, changes) = (self.shared, &self.changes);
        let mass_of = |label: u32| {
            let (changed, change) = changes[label as usize % REMEMBERED];
            let sum =
                shared.masses[label as usize].load(Relaxed).wrapping_add(if changed == label { change } else { 0 });
            // A forgotten arrival can leave the sum below zero.
            (sum as i32).max(0) as f32
        };
        let (mut stay, away) = self.rows.hold(simd, row);
        let margin = LEAST_GAIN * (stay.abs() + away);
        if row.repulsion != 0.0 {
            stay += row.repulsion * (mass_of(row.own) - shared.instance.mass(v) as f32).max(0.0);
        }
        // Most vertices are held by more than all that pulls them away.
        if stay >= away {
            return None;
        }
        if let Some((label, pull)) = self.rows.best_other(simd, row, &mut self.sums, mass_of) {
            // The choice was made with the masses from before the step.
            let weight = if row.repulsion == 0.0 { pull } else { pull + row.repulsion * mass_of(label) };
            if weight > stay.max(0.0) + margin {
                return Some(label);
            }
        }
        let founds =
            stay < -margin && self.moves == Moves::Descend && !shared.has_founded[v as usize].swap(true, Relaxed);
        founds.then(|| shared.labels.len() as u32 + v)
    }

    /// Moves `v`. The rows up to that of `last_fetched` have been fetched.
    #[inline(always)]
    fn apply(&mut self, v: Vertex, row: FetchedRow, to: u32, last_fetched: Vertex) {
        let (place, targets) = (self.place(v), self.shared.instance.listed(v));
        self.labels[place] = to;
        self.moved.moves.push((v, to));
        if row.repulsion != 0.0 {
            self.change_mass(row.own, self.shared.instance.mass(v).wrapping_neg());
            self.change_mass(to, self.shared.instance.mass(v));
        }
        for &u in targets.iter().filter(|&&u| u.wrapping_sub(v) <= last_fetched - v) {
            let mark = &mut self.marks[(u - self.first) as usize];
            *mark = if *mark == Flag::Joined { Flag::Joined } else { Flag::Stale };
        }
        if self.moves == Moves::Gather {
            if let Some(mark) = self.marks.get_mut(to.wrapping_sub(self.first) as usize) {
                *mark = Flag::Joined;
            }
            return;
        }
        // A friend in the new cluster, or a foe in the old one, has only more reason to stay.
        let (disturbed, mut count) = (&mut self.moved.disturbed, 0);
        let before = disturbed.len();
        disturbed.extend_from_slice(targets);
        let entries = self.rows.labels[row.start..].iter().zip(&self.rows.excesses[row.start..]);
        for (&u, (&label, &excess)) in targets.iter().zip(entries) {
            disturbed[before + count] = u;
            count += usize::from(label != std::hint::select_unpredictable(excess > 0.0, to, row.own));
        }
        disturbed.truncate(before + count);
    }

    #[inline(always)]
    fn change_mass(&mut self, label: u32, change: Mass) {
        let slot = &mut self.changes[label as usize % REMEMBERED];
        *slot = (label, change.wrapping_add(if slot.0 == label { slot.1 } else { 0 }));
    }
}
