//! Moves of single vertices on a huge instance, made by many threads at once.
//!
//! This is label propagation in synchronous steps, as in the deterministic mode of Mt-KaHyPar (Gottesbüren and Hamann,
//! *Deterministic parallel hypergraph partitioning*, 2022). The vertices are cut into blocks of consecutive rows, and
//! a step takes every so-manyth block. Each of those moves its vertices one by one, with the rest of the graph held as
//! it was before the step; then all publish their moves. Few neighbours share a step without sharing a block, so few
//! moves clash, and nothing depends on the order in which threads run.

mod block;
mod rows;

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

use block::Moved;

use crate::model::{Instance, Vertex};
use crate::work::{Meter, parallel};

/// Which moves a sweep makes.
#[derive(Clone, Copy, PartialEq)]
pub enum Moves {
    /// A vertex that is alone joins the cluster that pulls it most.
    Gather,
    /// Any move that gains.
    Descend,
}

/// A clustering whose labels lie below twice the vertex count; `n + v` is for `v` to found a new cluster.
pub struct Propagation<'a> {
    instance: &'a Instance,
    steps: Vec<Vec<Range<Vertex>>>,
    labels: Vec<AtomicU32>,
    /// The mass of each cluster. Empty if unlisted pairs weigh nothing.
    masses: Vec<AtomicU32>,
    /// Whether a vertex is to be visited: when gathering, that it is alone; else that a neighbour moved against it.
    is_due: Vec<AtomicBool>,
    has_founded: Vec<AtomicBool>,
}

impl<'a> Propagation<'a> {
    /// Begins from labels below the vertex count.
    pub fn new(instance: &'a Instance, labels: Vec<u32>, meter: &Meter) -> Self {
        let n = instance.vertex_count();
        let flags = |value| vec![value; n].into_iter().map(AtomicBool::new).collect();
        let counters = |values: Vec<u32>| values.into_iter().map(AtomicU32::new).collect::<Vec<_>>();
        let masses = counters(vec![0; if instance.unlisted() == 0 { 0 } else { 2 * n }]);
        parallel::map_ranges(masses.len() / 2, parallel::GRAIN, |range| {
            range.for_each(|v| _ = masses[labels[v] as usize].fetch_add(instance.mass(v as Vertex), Relaxed));
        });
        let steps = instance.steps(meter.tuning());
        Self { instance, steps, labels: counters(labels), masses, is_due: flags(true), has_founded: flags(false) }
    }

    pub fn singletons(instance: &'a Instance, meter: &Meter) -> Self {
        Self::new(instance, parallel::collect(instance.vertex_count(), |v| v as u32), meter)
    }

    /// Makes every vertex due again.
    pub fn wake_all(&mut self) {
        self.is_due.iter_mut().for_each(|due| *due.get_mut() = true);
    }

    /// Visits the vertices that are due, and returns how many moved.
    pub fn sweep(&mut self, moves: Moves, salt: u32, meter: &Meter) -> usize {
        let mut count = 0;
        for blocks in &self.steps {
            let results = parallel::map_tasks(blocks, |block| block::visit(self, block.clone(), moves, salt));
            let changes = results.iter().map(|moved| moved.moves.len() + moved.disturbed.len()).sum::<usize>();
            parallel::map(results.iter().collect(), 10 * changes as u64, |moved| self.publish(moved, moves));
            count += results.iter().map(|moved| moved.moves.len()).sum::<usize>();
            meter.spend(results.iter().map(|moved| moved.ticks).sum());
        }
        count
    }

    /// Sweeps until hardly any vertex moves, or `most` times. Once the run is late, one sweep must do.
    pub fn descend(&mut self, most: usize, salt: u32, meter: &Meter) {
        let negligible = self.instance.vertex_count() >> 12;
        for _ in 0..most {
            if self.sweep(Moves::Descend, salt, meter) <= negligible || meter.is_late() {
                break;
            }
        }
    }

    pub fn into_labels(self) -> Vec<u32> {
        self.labels.into_iter().map(AtomicU32::into_inner).collect()
    }

    #[inline]
    fn label(&self, v: Vertex) -> u32 {
        self.labels[v as usize].load(Relaxed)
    }

    fn publish(&self, moved: &Moved, moves: Moves) {
        for &(v, to) in &moved.moves {
            let from = self.label(v);
            self.labels[v as usize].store(to, Relaxed);
            if !self.masses.is_empty() {
                self.masses[from as usize].fetch_sub(self.instance.mass(v), Relaxed);
                self.masses[to as usize].fetch_add(self.instance.mass(v), Relaxed);
            }
            if moves == Moves::Gather {
                self.is_due[to as usize].store(false, Relaxed);
            }
        }
        moved.disturbed.iter().for_each(|&u| self.is_due[u as usize].store(true, Relaxed));
    }
}
