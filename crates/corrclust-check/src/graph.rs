//! The instance at one step of a proof, and how joining and forbidding pairs changes it.
//!
//! With `x(uv)` 1 for a pair that is together and 0 otherwise, a clustering costs `singleton_cost - w.x`.

use crate::buckets::{Buckets, components};

/// The absolute weights of a problem sum to less than this. Every weight and cost below is a sum of some of them,
/// each at most twice, so none can overflow.
pub const MAX_TOTAL_WEIGHT: u128 = 1 << 61;
/// The weight of a pair that must stay apart. It never enters a sum.
pub const FORBIDDEN: i64 = i64::MIN;

/// One bit for each source.
pub type Sources = u128;
/// `(u, v, weight)` with `u < v`.
pub type Pair = (u32, u32, i64);

pub struct Graph {
    /// How many original vertices each stands for.
    pub sizes: Vec<u32>,
    /// Empty if that rule is off.
    pub sources: Vec<Sources>,
    /// Ascending. A listed pair that shares a source is `FORBIDDEN`.
    pub pairs: Vec<Pair>,
    /// An unlisted pair weighs this times the sizes of its ends. Never positive.
    pub unlisted: i64,
    /// The cost of leaving every vertex alone.
    pub singleton_cost: i64,
}

impl Graph {
    /// A graph with no base cost.
    pub fn new(sizes: Vec<u32>, sources: Vec<Sources>, pairs: Vec<Pair>, unlisted: i64) -> Self {
        Self { singleton_cost: positive_weight(&pairs), sizes, sources, pairs, unlisted }
    }

    pub fn vertex_count(&self) -> usize {
        self.sizes.len()
    }

    /// What every clustering pays.
    pub fn base_cost(&self) -> i64 {
        self.singleton_cost - positive_weight(&self.pairs)
    }

    /// The weight of any pair `u < v`, or `FORBIDDEN`.
    pub fn weight(&self, u: u32, v: u32) -> i64 {
        let place = self.pairs.binary_search_by_key(&(u, v), |pair| (pair.0, pair.1));
        place.map_or_else(|_| self.weight_if_unlisted(u, v), |place| self.pairs[place].2)
    }

    pub fn weight_if_unlisted(&self, u: u32, v: u32) -> i64 {
        let clash = !self.sources.is_empty() && self.sources[u as usize] & self.sources[v as usize] != 0;
        if clash { FORBIDDEN } else { self.background(u, v) }
    }

    fn background(&self, u: u32, v: u32) -> i64 {
        self.unlisted * i64::from(self.sizes[u as usize]) * i64::from(self.sizes[v as usize])
    }

    /// A positive divisor of every weight, so that any two costs differ by a multiple of it.
    pub fn cost_step(&self) -> i64 {
        let mut step = -self.unlisted;
        for &(_, _, weight) in self.pairs.iter().filter(|pair| pair.2 != FORBIDDEN) {
            if step == 1 {
                break;
            }
            let mut other = weight.abs();
            while other != 0 {
                (step, other) = (other, step % other);
            }
        }
        step.max(1)
    }

    /// The graph of the clusterings that keep these pairs together and those apart, at unchanged costs; none if
    /// there is no such clustering. Its vertices are numbered by smallest member.
    pub fn restrict(&self, together: &[(u32, u32)], apart: &[(u32, u32)]) -> Option<Self> {
        let (labels, count) = components(self.vertex_count(), together.iter().copied());
        let mut coarse = self.join_vertices(&labels, count)?;

        // What a listed pair weighs beyond an unlisted one adds up under contraction.
        let excess = |&(u, v, w): &Pair| (u, v, if w == FORBIDDEN { w } else { w - self.background(u, v) });
        let all = self.pairs.iter().map(excess).chain(apart.iter().map(|&(u, v)| (u, v, FORBIDDEN)));
        let renamed = all.map(|(u, v, excess)| {
            let (u, v) = (labels[u as usize], labels[v as usize]);
            (u.min(v), (u.min(v), u.max(v), excess))
        });
        let Buckets { items: mut pairs, starts } = Buckets::new(count, renamed);
        starts.windows(2).for_each(|row| pairs[row[0]..row[1]].sort_unstable_by_key(|pair| pair.1));
        pairs.dedup_by(|next, kept| {
            let same = (next.0, next.1) == (kept.0, kept.1);
            if same {
                kept.2 = if kept.2 == FORBIDDEN || next.2 == FORBIDDEN { FORBIDDEN } else { kept.2 + next.2 };
            }
            same
        });

        for (u, v, excess) in &mut pairs {
            if u == v {
                coarse.singleton_cost -= (*excess != FORBIDDEN).then_some(*excess)?;
            } else if *excess != FORBIDDEN {
                let unlisted = coarse.weight_if_unlisted(*u, *v);
                *excess = if unlisted == FORBIDDEN { FORBIDDEN } else { *excess + unlisted };
            }
        }
        pairs.retain(|pair| pair.0 != pair.1);
        pairs.shrink_to_fit();
        Some(Self { pairs, ..coarse })
    }

    /// Joins the vertices with equal labels as if no pair were listed; none if two of them share a source.
    fn join_vertices(&self, labels: &[u32], count: usize) -> Option<Self> {
        let (mut sizes, mut singleton_cost) = (vec![0; count], self.singleton_cost);
        for (&label, &size) in labels.iter().zip(&self.sizes) {
            singleton_cost -= self.unlisted * i64::from(sizes[label as usize]) * i64::from(size);
            sizes[label as usize] += size;
        }
        let mut sources = vec![0; count.min(self.sources.len())];
        for (&label, &own) in labels.iter().zip(&self.sources) {
            if sources[label as usize] & own != 0 {
                return None;
            }
            sources[label as usize] |= own;
        }
        Some(Self { sizes, sources, pairs: Vec::new(), unlisted: self.unlisted, singleton_cost })
    }
}

fn positive_weight(pairs: &[Pair]) -> i64 {
    pairs.iter().map(|pair| pair.2.max(0)).sum()
}
