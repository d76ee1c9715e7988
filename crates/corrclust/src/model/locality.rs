//! How far apart the numbers of neighbours lie, judging by a sample of the rows.

use super::Vertex;

const SAMPLED_ROWS: usize = 256;
/// Close numbers lie within one of this many parts of the vertices.
const LOCAL_PARTS: usize = 32;

/// Whether over a quarter of the neighbours lie further apart than `near`.
pub fn has_far_neighbours(offsets: &[usize], targets: &[Vertex], near: usize) -> bool {
    let count = offsets.len() - 1;
    let sample = (0..count).step_by(count / SAMPLED_ROWS + 1).filter(|&v| offsets[v] < offsets[v + 1]);
    let is_far = |&v: &usize| v.abs_diff(targets[(offsets[v] + offsets[v + 1]) / 2] as usize) > near;
    4 * sample.clone().filter(is_far).count() > sample.count()
}

/// Whether neighbours mostly have close numbers, as the pixels of an image do.
pub fn has_close_neighbours(offsets: &[usize], targets: &[Vertex]) -> bool {
    !has_far_neighbours(offsets, targets, (offsets.len() - 1) / LOCAL_PARTS)
}
