//! Moves of single vertices, made by many threads at once.
//!
//! This is label propagation in synchronous steps, as in the deterministic mode of Mt-KaHyPar (Gottesbüren and Hamann,
//! *Deterministic parallel hypergraph partitioning*, 2022). The vertices are cut into blocks of consecutive rows, and
//! a step takes every so-manyth block. Each of those moves its vertices one by one, with the rest of the graph held as
//! it was before the step. Their moves are then taken in order, but for those that the others have made a loss: if all
//! blocks were let into the same light cluster, it would swallow its neighbours. A small level is one block.

use std::sync::atomic::AtomicBool;

use fastrand::Rng;

use super::block;
use super::level::{CACHED_VALUES, Excess, Level, carry};
use super::pulls::PullTables;
use crate::model::{Label, Mass, Vertex};
use crate::work::{Meter, parallel, prefetch};

/// Which moves a sweep makes.
#[derive(Clone, Copy)]
pub enum Moves<'a> {
    /// A vertex that is alone joins the one that pulls it most, within the cluster that these labels give it.
    Gather(&'a [u32]),
    /// Any move that gains. It `wakes` the neighbours of a vertex that moves, unless all will be visited anyway.
    Descend { wakes: bool },
}

#[derive(Clone, Copy)]
pub struct Move {
    pub v: Vertex,
    pub from: u32,
    pub to: u32,
    /// The excess of the vertex towards its new cluster, and towards its old one.
    pub pull: f32,
    pub held: f32,
}

/// A clustering whose labels are vertices. A cluster's label is near its members, so that a block mostly sees its own.
pub struct Clustering<'a, E: Excess> {
    pub(super) level: &'a Level<'a, E>,
    pub(super) tables: &'a PullTables,
    pub(super) labels: Vec<Label>,
    /// The vector of masses of each cluster.
    pub(super) masses: Vec<Mass>,
    /// Whether there were at first more than the cache holds.
    pub(super) has_many_clusters: bool,
    /// Whether a vertex is to be visited in this sweep, and in the next.
    pub(super) is_due: Vec<AtomicBool>,
    pub(super) is_due_next: Vec<AtomicBool>,
}

impl<'a, E: Excess> Clustering<'a, E> {
    /// Begins from labels below the vertex count, or else with every vertex alone.
    pub fn new(level: &'a Level<'a, E>, labels: Option<Vec<Label>>, tables: &'a PullTables) -> Self {
        let (n, width) = (level.vertex_count(), level.width());
        let (labels, masses) = match labels {
            None => (parallel::collect(n, |v| v as u32), level.masses.to_vec()),
            Some(mut labels) => {
                let (mut firsts, mut masses) = (vec![0; n], vec![0; n * width]);
                for (v, label) in (0..).zip(&mut labels) {
                    // The complement of a label's first vertex, so that zeroed memory stands for none.
                    let first = &mut firsts[*label as usize];
                    *first = (!v).max(*first);
                    *label = !*first;
                    carry(&mut masses[*label as usize * width..], level.mass(v), Mass::wrapping_add);
                }
                (labels, masses)
            }
        };
        let flags = |value| vec![value; n].into_iter().map(AtomicBool::new).collect();
        let has_many_clusters = (0..).zip(&labels).filter(|(v, label)| v == *label).count() > CACHED_VALUES / 4;
        Self { level, tables, labels, masses, has_many_clusters, is_due: flags(true), is_due_next: flags(false) }
    }

    /// Labels that join the vertices, which are all alone, into small connected parts of these clusters.
    pub fn gather(mut self, clusters: &[Label], rng: &mut Rng, meter: &Meter) -> Vec<Label> {
        self.sweep(Moves::Gather(clusters), rng.u32(..), meter);
        self.labels
    }

    /// The labels once at most the share `settled` of the vertices moves in a sweep, or after `most` sweeps. Once the
    /// run is late, one must do. `is_busy` says that many will move in the first.
    pub fn descend(mut self, most: usize, settled: f64, mut is_busy: bool, rng: &mut Rng, meter: &Meter) -> Vec<Label> {
        for _ in 0..most {
            let moved = self.sweep(Moves::Descend { wakes: !is_busy }, rng.u32(..), meter) as f64;
            if moved <= settled * self.labels.len() as f64 || meter.is_late() {
                break;
            }
            std::mem::swap(&mut self.is_due, &mut self.is_due_next);
            self.is_due_next.iter_mut().for_each(|due| *due.get_mut() = false);
            if is_busy {
                self.is_due.iter_mut().for_each(|due| *due.get_mut() = true);
            }
            is_busy = moved > meter.tuning().busy_moves * self.labels.len() as f64;
        }
        self.labels
    }

    /// Visits the vertices that are due, and returns how many wanted to move.
    fn sweep(&mut self, moves: Moves, salt: u32, meter: &Meter) -> usize {
        let mut count = 0;
        for blocks in &self.level.steps {
            for (proposed, ticks) in parallel::map_tasks(blocks, |block| block::visit(self, block, moves, salt)) {
                meter.spend(ticks + 10 * proposed.len());
                count += proposed.len();
                self.publish(&proposed, moves);
            }
        }
        count
    }

    /// Makes the moves that still gain.
    fn publish(&mut self, proposed: &[Move], moves: Moves) {
        const AHEAD: usize = 16;
        let (level, width) = (self.level, self.level.width());
        for (index, &Move { v, from, to, pull, held }) in proposed.iter().enumerate() {
            for label in proposed.get(index + AHEAD).into_iter().flat_map(|later| [later.from, later.to]) {
                prefetch(&self.masses, label as usize * width);
            }
            let [old, new] = [from, to].map(|label| &self.masses[label as usize * width..][..width]);
            let holds = match moves {
                // It must still be alone, and the other must not have left.
                Moves::Gather(_) => old == level.mass(v) && self.labels[to as usize] == to,
                // Two that each want to join the other must not trade places.
                Moves::Descend { .. } => {
                    pull == 0.0 || self.labels[to as usize] == to || new.iter().any(|&mass| mass > 0)
                }
            };
            if !holds || pull + level.repulsion(v, new, false) <= held + level.repulsion(v, old, true) {
                *self.is_due_next[v as usize].get_mut() = true;
                continue;
            }
            self.labels[v as usize] = to;
            carry(&mut self.masses[from as usize * width..], level.mass(v), Mass::wrapping_sub);
            carry(&mut self.masses[to as usize * width..], level.mass(v), Mass::wrapping_add);
            if let Moves::Gather(_) = moves {
                *self.is_due[to as usize].get_mut() = false;
            }
        }
    }
}
