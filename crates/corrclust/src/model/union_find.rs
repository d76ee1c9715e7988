//! Disjoint sets, for one thread and for many. Each set is rooted at its smallest member, so the result does not
//! depend on the order of the unions.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::{Label, Vertex};
use crate::work::GOLDEN;
use crate::work::parallel::{self, GRAIN};

/// Disjoint sets, each rooted at its smallest member.
#[derive(Clone, Debug)]
pub struct UnionFind {
    parents: Vec<Vertex>,
}

impl UnionFind {
    /// `count` sets of one.
    pub fn new(count: usize) -> Self {
        Self { parents: (0..count as Vertex).collect() }
    }

    /// The smallest member of the set of `v`.
    #[inline]
    pub fn find(&mut self, mut v: Vertex) -> Vertex {
        while self.parents[v as usize] != v {
            let grandparent = self.parents[self.parents[v as usize] as usize];
            self.parents[v as usize] = grandparent;
            v = grandparent;
        }
        v
    }

    /// Joins two sets; false if they were one already.
    #[inline]
    pub fn union(&mut self, u: Vertex, v: Vertex) -> bool {
        let (u, v) = (self.find(u), self.find(v));
        self.parents[u.max(v) as usize] = u.min(v);
        u != v
    }

    /// A label for each vertex, with the sets numbered by smallest member, and the number of sets.
    pub fn into_labels(self) -> (Vec<Label>, usize) {
        // A parent precedes its children, so it already holds its label when they ask.
        let (mut labels, mut count) = (self.parents, 0);
        for v in 0..labels.len() {
            let parent = labels[v] as usize;
            labels[v] = if parent == v { count } else { labels[parent] };
            count += u32::from(parent == v);
        }
        (labels, count as usize)
    }
}

/// Disjoint sets that threads join at the same time.
///
/// A parent only ever changes to an earlier member of the same set, so a stale one is still right.
pub(crate) struct SharedUnionFind {
    parents: Vec<AtomicU32>,
}

impl SharedUnionFind {
    /// `count` sets of one.
    pub fn new(count: usize) -> Self {
        Self::from_roots(parallel::collect(count, |v| v as Vertex))
    }

    /// The sets in which each vertex has this smallest member.
    pub fn from_roots(roots: Vec<Vertex>) -> Self {
        debug_assert!((0..).zip(&roots).all(|(v, &root)| root <= v && roots[root as usize] == root));
        Self { parents: roots.into_iter().map(AtomicU32::new).collect() }
    }

    /// Whether one set has most of the vertices, judging by a sample.
    pub fn has_giant(&self) -> bool {
        // Multiples of the golden ratio spread evenly, and follow no pattern that the numbering of vertices could
        // share.
        let count = self.parents.len() as u64;
        let spread = |i: u32| ((u64::from(i.wrapping_mul(GOLDEN)) * count) >> 32) as Vertex;
        let mut roots: Vec<Vertex> = (0..count.min(256) as u32).map(|i| self.find(spread(i))).collect();
        roots.sort_unstable();
        roots.chunk_by(|a, b| a == b).any(|same| 2 * same.len() > roots.len())
    }

    /// The smallest member of each set.
    pub fn roots(&self) -> impl Iterator<Item = Vertex> {
        (0..).zip(&self.parents).filter(|&(v, parent)| parent.load(Relaxed) == v).map(|(v, _)| v)
    }

    #[inline]
    fn find(&self, mut v: Vertex) -> Vertex {
        loop {
            let parent = self.parents[v as usize].load(Relaxed);
            let grandparent = self.parents[parent as usize].load(Relaxed);
            if parent == grandparent {
                return parent;
            }
            self.parents[v as usize].store(grandparent, Relaxed);
            v = grandparent;
        }
    }

    #[inline]
    pub fn union(&self, mut u: Vertex, mut v: Vertex) {
        loop {
            (u, v) = (self.find(u), self.find(v));
            let (first, second) = (u.min(v), u.max(v));
            if u == v || self.parents[second as usize].compare_exchange(second, first, Relaxed, Relaxed).is_ok() {
                return;
            }
        }
    }

    /// Joins the ends of each pair. Their parents are fetched first, in loops whose cache misses overlap.
    pub fn union_all(&self, pairs: &[(Vertex, Vertex)]) {
        const BATCH: usize = 256;
        let parent = |v: Vertex| self.parents[v as usize].load(Relaxed);
        for batch in pairs.chunks(BATCH) {
            let (mut parents, mut apart) = ([(0, 0); BATCH + 1], 0);
            batch.iter().zip(&mut parents).for_each(|(&(u, v), parents)| *parents = (parent(u), parent(v)));
            for i in 0..batch.len() {
                let (a, b) = (parent(parents[i].0), parent(parents[i].1));
                parents[apart] = (a, b);
                apart += usize::from(a != b);
            }
            parents[..apart].iter().for_each(|&(a, b)| self.union(a, b));
        }
    }

    /// A label for each vertex, with the sets numbered by smallest member, and the number of sets.
    pub fn into_labels(self) -> (Vec<Label>, usize) {
        let mut labels = parallel::collect(self.parents.len(), |v| self.find(v as Vertex));
        let roots = |range: std::ops::Range<usize>| range.filter(|&v| labels[v] as usize == v);
        let counts = parallel::map_ranges(labels.len(), GRAIN, |range| roots(range).count() as u32);
        let firsts: Vec<u32> = parallel::starts(counts.iter().copied()).collect();
        // The parents have done their job, and now hold the label of each root.
        parallel::map_ranges(labels.len(), GRAIN, |range| {
            (firsts[range.start / GRAIN]..)
                .zip(roots(range))
                .for_each(|(label, v)| self.parents[v].store(label, Relaxed));
        });
        parallel::map_chunks(&mut labels, GRAIN, |_, roots| {
            roots.iter_mut().for_each(|root| *root = self.parents[*root as usize].load(Relaxed));
        });
        (labels, counts.iter().sum::<u32>() as usize)
    }
}
