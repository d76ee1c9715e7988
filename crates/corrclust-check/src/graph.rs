//! The instance at one step of a proof, and how joining and forbidding pairs changes it.
//!
//! With `x(uv)` 1 for a pair that is together and 0 otherwise, a clustering costs `singleton_cost - w.x`.

use crate::buckets::{Buckets, components};
use crate::vertices::Vertices;

/// The absolute weights of a graph sum to less than this. Every weight and cost below is a sum of some of them,
/// each at most twice, so none can overflow. The root alone may exceed it, by unlisted pairs between its components.
pub const MAX_TOTAL_WEIGHT: u128 = 1 << 61;
/// The weight of a pair that must stay apart. It never enters a sum.
pub const FORBIDDEN: i64 = i64::MIN;

/// `(u, v, weight)` with `u < v`.
pub type Pair = (u32, u32, i64);

pub struct Graph {
    pub vertices: Vertices,
    /// Ascending. A listed pair whose ends clash is `FORBIDDEN`.
    pub pairs: Vec<Pair>,
    /// An unlisted pair weighs this times the mass between its ends. Never positive.
    pub unlisted: i64,
    /// The cost of leaving every vertex alone.
    pub singleton_cost: i64,
}

impl Graph {
    /// A graph with no base cost.
    pub fn new(vertices: Vertices, pairs: Vec<Pair>, unlisted: i64) -> Self {
        Self { singleton_cost: positive_weight(&pairs), vertices, pairs, unlisted }
    }

    pub fn vertex_count(&self) -> usize {
        self.vertices.masses.len()
    }

    pub fn has_groups(&self) -> bool {
        self.vertices.groups.iter().any(|groups| !groups.is_empty())
    }

    /// No bound is taken to be higher. It is the cost of leaving every vertex alone, unless a limit may forbid that.
    pub fn ceiling(&self) -> i64 {
        let limits = self.vertices.limits;
        if limits.min_size > 1 || limits.max_clusters < u32::MAX {
            MAX_TOTAL_WEIGHT as i64
        } else {
            self.singleton_cost
        }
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
        if self.vertices.clash(u, v) { FORBIDDEN } else { self.background(u, v) }
    }

    /// What a pair would weigh if it were unlisted and allowed.
    pub fn background(&self, u: u32, v: u32) -> i64 {
        (i128::from(self.unlisted) * self.vertices.mass_between(u, v)) as i64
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

    /// Joins the vertices with equal labels as if no pair were listed; none if the rules do not allow that.
    fn join_vertices(&self, labels: &[u32], count: usize) -> Option<Self> {
        let vertices = self.vertices.join(labels, count)?;
        let joined_mass = (vertices.mass_within() - self.vertices.mass_within()) / 2;
        let singleton_cost = self.singleton_cost - (i128::from(self.unlisted) * joined_mass) as i64;
        Some(Self { vertices, pairs: Vec::new(), unlisted: self.unlisted, singleton_cost })
    }
}

fn positive_weight(pairs: &[Pair]) -> i64 {
    pairs.iter().map(|pair| pair.2.max(0)).sum()
}
