//! Cutting rows into blocks, each of which is one task. The rows are given by their offsets.

use std::ops::Range;

use super::Vertex;
use crate::work::Tuning;

/// Ranges of vertices that cover them all, each with about this many vertices and entries together.
pub(super) fn blocks(offsets: &[usize], work: usize) -> Vec<Range<Vertex>> {
    let (count, work_before) = (offsets.len().saturating_sub(1), |v: usize| offsets[v] + v);
    let (mut blocks, mut first) = (Vec::new(), 0);
    while first < count {
        let (mut low, mut high) = (first + 1, count);
        while low < high && work_before(high) - work_before(first) > work + work / 8 {
            let middle = (low + high) / 2;
            if work_before(middle) - work_before(first) < work { low = middle + 1 } else { high = middle }
        }
        blocks.push(first as Vertex..high as Vertex);
        first = high;
    }
    blocks
}

/// The blocks of a pass in synchronous steps. A small graph is one block, and so is one that must stay whole.
pub(crate) fn blocks_of_steps(offsets: &[usize], stays_whole: bool, tuning: &Tuning) -> Vec<Range<Vertex>> {
    let (count, entries) = (offsets.len().saturating_sub(1), offsets.last().copied().unwrap_or(0));
    let even = (entries + count) / (tuning.synchronous_steps * tuning.most_step_tasks);
    let is_small = ((entries / 2 + 4 * count + 1) as u64) < tuning.propagation_size;
    blocks(offsets, if is_small || stays_whole { usize::MAX / 2 } else { tuning.step_block.max(even) })
}

/// The blocks of each step. A step takes every so-manyth, so few neighbours share a step without sharing a block.
pub(crate) fn in_steps(blocks: &[Range<Vertex>], tuning: &Tuning) -> Vec<Vec<Range<Vertex>>> {
    let step = |first: usize| blocks[first..].iter().step_by(tuning.synchronous_steps).cloned().collect();
    (0..tuning.synchronous_steps.min(blocks.len())).map(step).collect()
}

/// For each entry in the rows of a block, a value of the vertex whose row it is. One loop over all entries then needs
/// no branch at the end of each row, which on short rows is mispredicted and stalls the cache misses.
#[inline]
pub(super) fn spread(offsets: &[usize], block: Range<Vertex>, value: impl Fn(Vertex) -> u32) -> Vec<u32> {
    const STRIDE: usize = 16;
    let first = offsets[block.start as usize];
    let len = offsets[block.end as usize] - first;
    let mut values = vec![0; len + STRIDE];
    for v in block {
        let (mut at, end, stride) = (offsets[v as usize] - first, offsets[v as usize + 1] - first, [value(v); STRIDE]);
        while at < end {
            values[at..at + STRIDE].copy_from_slice(&stride);
            at += STRIDE;
        }
    }
    values.truncate(len);
    values
}
