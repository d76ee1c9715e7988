//! One variable for each listed pair, and for each unlisted one that an inequality touches.

use hashbrown::HashMap;

use crate::model::{FORBIDDEN, Instance, Vertex, Weight};
use crate::work::{Meter, bytes_of, parallel};

/// The most cells of a matrix that finds the variable of a pair.
const MAX_CELLS: usize = 1 << 24;
/// The index holds one more than the number of a variable, or one of these two.
const ABSENT: u32 = 0;
/// A forbidden pair is 0 and needs no term.
const ZERO: u32 = u32::MAX;

#[derive(Default)]
pub struct Variables {
    pub ends: Vec<(Vertex, Vertex)>,
    pub weights: Vec<Weight>,
    index: Index,
    listed: usize,
}

enum Index {
    Matrix(Vec<u32>),
    /// The variables of a vertex's later neighbours are consecutive; `bases` is where its whole row would begin.
    Rows {
        bases: Vec<u32>,
        /// A table for each vertex, up to the last that needs one. Those of one inequality stay in the cache.
        unlisted: Vec<HashMap<Vertex, u32>>,
    },
}

impl Default for Index {
    fn default() -> Self {
        Self::Matrix(Vec::new())
    }
}

impl Variables {
    pub fn new(instance: &Instance, meter: &Meter) -> Self {
        let (n, capacity) = (instance.vertex_count(), instance.pair_count());
        let blocks = instance.map_blocks(|block| instance.pairs_from(block).map(|(u, v, w)| ((u, v), w)).unzip());
        let (ends, weights) = blocks.into_iter().unzip();
        let (ends, weights) = (parallel::concat(ends), parallel::concat(weights));
        let index = if n * n <= MAX_CELLS.min(meter.tuning().index_cells_per_pair * capacity).min(meter.memory() / 32) {
            let mut matrix = vec![ABSENT; n * n];
            for (j, (&(u, v), &w)) in (1..).zip(ends.iter().zip(&weights)) {
                matrix[u as usize * n + v as usize] = if w == FORBIDDEN { ZERO } else { j };
            }
            Index::Matrix(matrix)
        } else {
            let mut next = 0_u32;
            let bases = instance.vertices().map(|u| {
                let base = next.wrapping_sub(instance.listed(u).partition_point(|&v| v < u) as u32);
                next = base.wrapping_add(instance.listed(u).len() as u32);
                base
            });
            Index::Rows { bases: bases.collect(), unlisted: Vec::new() }
        };
        Self { ends, weights, index, listed: capacity }
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn bytes(&self) -> usize {
        let index = match &self.index {
            Index::Matrix(matrix) => bytes_of(matrix),
            Index::Rows { bases, unlisted } => bytes_of(bases) + bytes_of(unlisted) + 18 * (self.len() - self.listed),
        };
        bytes_of(&self.ends) + bytes_of(&self.weights) + index
    }

    /// The variable of two distinct vertices, if they have one and are not forbidden.
    pub fn find(&self, instance: &Instance, u: Vertex, v: Vertex) -> Option<u32> {
        let (u, v) = (u.min(v), u.max(v));
        let slot = match &self.index {
            Index::Matrix(matrix) => matrix[u as usize * instance.vertex_count() + v as usize],
            Index::Rows { bases, unlisted } => match instance.listed(u).binary_search(&v) {
                Ok(place) if instance.row(u).1[place] == FORBIDDEN => ZERO,
                Ok(place) => bases[u as usize].wrapping_add(place as u32) + 1,
                Err(_) => *unlisted.get(u as usize)?.get(&v)?,
            },
        };
        (slot != ABSENT && slot != ZERO).then(|| slot - 1)
    }

    /// The variable of two distinct vertices, made if need be; none if the pair is forbidden.
    #[inline]
    pub fn of(&mut self, instance: &Instance, u: Vertex, v: Vertex) -> Option<u32> {
        let (u, v) = (u.min(v), u.max(v));
        let slot = match &mut self.index {
            Index::Matrix(matrix) => &mut matrix[u as usize * instance.vertex_count() + v as usize],
            Index::Rows { bases, unlisted } => match instance.listed(u).binary_search(&v) {
                Ok(place) => {
                    return (instance.row(u).1[place] != FORBIDDEN)
                        .then(|| bases[u as usize].wrapping_add(place as u32));
                }
                Err(_) if instance.weight_if_unlisted(u, v) == FORBIDDEN => return None,
                Err(_) => {
                    unlisted.resize_with(unlisted.len().max(u as usize + 1), HashMap::new);
                    unlisted[u as usize].entry(v).or_insert(ABSENT)
                }
            },
        };
        if *slot == ABSENT {
            let weight = instance.weight_if_unlisted(u, v);
            if weight == FORBIDDEN {
                return None;
            }
            *slot = self.ends.len() as u32 + 1;
            self.ends.push((u, v));
            self.weights.push(weight);
        }
        (*slot != ZERO).then_some(*slot - 1)
    }
}
