//! A relaxation packed away, to warm-start one on a derived instance.

use super::inequality::{Inequalities, Shape};
use super::pace::Pace;
use super::separate::Separator;
use crate::model::Vertex;

/// The rows that have a multiplier, and the pairs that have a value.
#[derive(Clone, Default)]
pub struct Seed {
    pub(super) inequalities: Inequalities,
    pub(super) multipliers: Vec<f32>,
    /// Each pair once, with a value above 0; contraction may repeat pairs.
    pub(super) point: Vec<(Vertex, Vertex, f32)>,
    pub(super) pace: Pace,
    pub(super) separator: Separator,
}

impl Seed {
    /// A seed for each of `parts` derived instances. `place` gives a vertex's part, and its name there.
    pub fn distribute(&self, parts: usize, place: impl Fn(Vertex) -> (u32, Vertex)) -> Vec<Seed> {
        let mut seeds = vec![Self { pace: self.pace, separator: self.separator, ..Self::default() }; parts];
        for ((shape, vertices), &multiplier) in self.inequalities.iter().zip(&self.multipliers) {
            let home = place(vertices[0]).0;
            let at_home = |vertices: &[Vertex]| vertices.iter().filter(|&&v| place(v).0 == home).count();
            // A partition keeps its form when it loses vertices; a cycle does not.
            let shape = match shape {
                Shape::Partition { centres } => {
                    Shape::Partition { centres: at_home(&vertices[..centres.into()]) as u8 }
                }
                _ if at_home(vertices) < vertices.len() => continue,
                shape => shape,
            };
            let seed = &mut seeds[home as usize];
            seed.inequalities.push(shape, vertices.iter().map(|&v| place(v)).filter(|p| p.0 == home).map(|p| p.1));
            seed.multipliers.push(multiplier);
        }
        for &(u, v, x) in &self.point {
            let ((home, u), (other, v)) = (place(u), place(v));
            if home == other && u != v {
                seeds[home as usize].point.push((u, v, x));
            }
        }
        seeds
    }

    /// The seed for a contraction.
    pub fn contract(&self, map: &[u32]) -> Seed {
        self.distribute(1, |v| (0, map[v as usize])).remove(0)
    }

    /// Roughly the memory it holds.
    pub fn bytes(&self) -> usize {
        48 * self.multipliers.len() + 12 * self.point.len()
    }
}
