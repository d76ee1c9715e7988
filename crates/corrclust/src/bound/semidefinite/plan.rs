//! How large the blocks are. Small ones converge soon and large ones further, so a large instance begins with small
//! blocks, and they grow whenever they stall, as far as time and memory allow.

use super::block::Block;
use crate::model::{Instance, Label, MemberLists};
use crate::work::Meter;

/// The most vertices in a block. Its Cholesky factorisation cannot be interrupted, and takes under half a second.
const MAX_BLOCK_VERTICES: usize = 4096;

#[derive(Clone, Copy)]
pub struct Plan {
    /// The most vertices in a block, before it borrows.
    pub block_vertices: usize,
    /// About what a step of all blocks costs.
    pub step_ticks: usize,
}

impl Plan {
    /// The blocks to begin with, or those to follow `after`, given a good clustering and the memory for them.
    pub fn next(
        instance: &Instance,
        labels: &[Label],
        after: Option<Self>,
        bytes: usize,
        meter: &Meter,
    ) -> Option<Self> {
        let (n, tuning, clusters) = (instance.vertex_count(), meter.tuning(), MemberLists::new(labels, labels.len()));
        let plan = |block_vertices: usize| {
            let least = if block_vertices >= n { 1 } else { tuning.covered_cluster };
            let clusters = clusters.iter().filter(|members| members.len() >= least).count();
            let (count, size) = match block_vertices >= n {
                true => (1, n),
                false => (n.div_ceil(block_vertices), (block_vertices as f64 * (1.0 + tuning.block_overlap)) as usize),
            };
            // The relaxation's rank is somewhat above the number of clusters.
            let step_ticks = Block::step_ticks_at(size, 2 * clusters / count + 8);
            let fits = size <= MAX_BLOCK_VERTICES && count * size * size * Block::PEAK_BYTES_PER_CELL <= bytes;
            let step_ticks = count * step_ticks;
            (fits && step_ticks <= tuning.longest_projection).then_some(Self { block_vertices, step_ticks })
        };
        let (least, most) = match after {
            None if n <= tuning.whole_block_vertices => (n.min(tuning.least_block_vertices) / 2, n),
            None => {
                let typical = clusters.iter().map(|members| members.len().pow(2)).sum::<usize>() / n;
                (
                    tuning.least_block_vertices / 2,
                    (tuning.clusters_per_block * typical).max(tuning.least_block_vertices),
                )
            }
            Some(after) if after.block_vertices >= n => return None,
            Some(after) if n <= tuning.block_growth * after.block_vertices => (after.block_vertices * 3 / 2, n),
            Some(after) => (after.block_vertices * 3 / 2, tuning.block_growth * after.block_vertices),
        };
        let sizes = std::iter::successors(Some(most.min(n)), |&size| Some(size.min(n / 2) * 7 / 8));
        sizes.take_while(|&size| size >= least.clamp(1, n)).find_map(plan)
    }
}
