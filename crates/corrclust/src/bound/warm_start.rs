//! A relaxation packed away, to warm-start one on a derived instance.

use super::inequality::{Inequalities, Shape};
use super::semidefinite::{ABSENT, SavedBlock};
use super::separate::Separator;
use super::step_size::StepSize;
use crate::model::{Vertex, VertexMap};
use crate::work::bytes_of;

/// The rows that have a multiplier, and the pairs that have a value.
#[derive(Clone, Default)]
pub struct WarmStart {
    pub(super) inequalities: Inequalities,
    pub(super) multipliers: Vec<f32>,
    /// Each pair once, with a value above 0; contraction may repeat pairs.
    pub(super) point: Vec<(Vertex, Vertex, f32)>,
    pub(super) step_size: StepSize,
    pub(super) separator: Separator,
    /// The semidefinite block on all vertices, if there is one.
    pub(super) block: Option<SavedBlock>,
}

impl WarmStart {
    /// A warm start for each of `parts` derived instances. `place` gives a vertex's part, and its name there.
    pub fn distribute(&self, parts: usize, place: impl Fn(Vertex) -> (u32, Vertex)) -> Vec<WarmStart> {
        let mut starts = vec![Self { step_size: self.step_size, separator: self.separator, ..Self::default() }; parts];
        let mut kept = Vec::new();
        for ((shape, vertices), &multiplier) in self.inequalities.iter().zip(&self.multipliers) {
            let home = place(shape.vertex(vertices[0])).0;
            let renamed = |&entry: &Vertex| {
                let (part, v) = place(shape.vertex(entry));
                (part == home).then(|| shape.entry_like(entry, v))
            };
            kept.clear();
            kept.extend(vertices.iter().filter_map(renamed));
            // These keep their form when they lose vertices; the others do not.
            let shape = match shape {
                Shape::Partition { centres } => {
                    Shape::Partition { centres: vertices[..centres.into()].iter().filter_map(renamed).count() as u8 }
                }
                Shape::Capacity | Shape::Cardinality => {
                    let centre = kept[0];
                    kept.sort_unstable_by_key(|&v| (v != centre, v));
                    kept.dedup();
                    shape
                }
                _ if kept.len() < vertices.len() => continue,
                shape => shape,
            };
            let start = &mut starts[home as usize];
            start.inequalities.push(shape, kept.iter().copied());
            start.multipliers.push(multiplier);
        }
        for &(u, v, x) in &self.point {
            let ((home, u), (other, v)) = (place(u), place(v));
            if home == other && u != v {
                starts[home as usize].point.push((u, v, x));
            }
        }
        for (part, start) in (0..).zip(&mut starts) {
            let name = |v| Some(v).filter(|&v| v != ABSENT).map(&place).filter(|p| p.0 == part).map_or(ABSENT, |p| p.1);
            start.block = self.block.clone();
            start.block.iter_mut().flat_map(|block| &mut block.members).for_each(|v| *v = name(*v));
        }
        starts
    }

    /// The warm start for a contraction.
    pub fn contract(&self, map: &VertexMap) -> WarmStart {
        self.distribute(1, |v| (0, map.images()[v as usize])).remove(0)
    }

    /// The memory it holds.
    pub fn bytes(&self) -> usize {
        let block = self.block.as_ref().map_or(0, SavedBlock::bytes);
        self.inequalities.bytes() + bytes_of(&self.multipliers) + bytes_of(&self.point) + block
    }
}
