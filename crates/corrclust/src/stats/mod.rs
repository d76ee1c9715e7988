//! The size and structure of a problem, with the two measures of its fuzzy pairs that bound the kernels, and the
//! three of its real pairs that cannot.
//!
//! A pair is *real* if its weight is positive, *fuzzy* if zero and *negative* otherwise. Where unlisted pairs are
//! fuzzy, their measures are worked out from the other pairs, so nothing here builds a complement graph.

mod classes;
mod closure;
mod degeneracy;
#[cfg(test)]
mod tests;

pub use closure::fuzzy_closure;
pub use degeneracy::{Degeneracy, fuzzy_degeneracy};

use crate::Problem;
use crate::adjacency::{Adjacency, unlisted_fuzzy_pairs, unlisted_pairs};

/// The size and structure of a problem. The real, fuzzy and negative pairs add up to all pairs, listed or not.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stats {
    /// The number of vertices.
    pub vertices: usize,
    /// The number of listed pairs.
    pub listed_pairs: usize,
    /// The weight of every other pair.
    pub unlisted: f64,
    /// The number of pairs with a positive weight.
    pub real_pairs: u64,
    /// The number of pairs with weight zero.
    pub fuzzy_pairs: u64,
    /// The number of pairs with a negative weight.
    pub negative_pairs: u64,
    /// The number of components of the real pairs.
    pub components: usize,
    /// The number of vertices in the largest.
    pub largest_component: usize,
    /// See [`fuzzy_degeneracy`].
    pub degeneracy: usize,
    /// See [`fuzzy_closure`].
    pub closure: usize,
    /// The degeneracy of the graph of real pairs.
    pub real_degeneracy: usize,
    /// Its closure.
    pub real_closure: usize,
    /// Its h-index: the greatest `h` such that `h` vertices each have `h` or more real pairs.
    pub real_h_index: usize,
}

impl Stats {
    /// Measures a problem. Hard rules play no part.
    ///
    /// The unlisted pairs of a problem with layers are not counted rightly; see [`Problem::check_unlayered`].
    pub fn of(problem: &Problem) -> Self {
        let instance = problem.instance();
        let (vertices, listed_pairs) = (instance.vertex_count(), instance.pair_count());
        let mut by_sign = [0_u64; 3];
        instance.pairs().for_each(|(_, _, w)| by_sign[(w.signum() + 1) as usize] += 1);
        let unlisted_fuzzy = unlisted_fuzzy_pairs(instance);
        by_sign[0] += unlisted_pairs(instance) - unlisted_fuzzy;
        by_sign[1] += unlisted_fuzzy;
        let [negative_pairs, fuzzy_pairs, real_pairs] = by_sign;
        let components = instance.components();
        let real = Adjacency::of_listed(instance, |w| w > 0);
        Self {
            vertices,
            listed_pairs,
            unlisted: problem.unlisted(),
            real_pairs,
            fuzzy_pairs,
            negative_pairs,
            components: components.count(),
            largest_component: components.iter().map(<[_]>::len).max().unwrap_or(0),
            degeneracy: fuzzy_degeneracy(problem).value,
            closure: fuzzy_closure(problem),
            real_degeneracy: degeneracy::peel(&real, false).value,
            real_closure: closure::closure(&real),
            real_h_index: h_index(&real),
        }
    }
}

fn h_index(graph: &Adjacency) -> usize {
    let mut degrees: Vec<_> = graph.vertices().map(|v| graph.degree(v)).collect();
    degrees.sort_unstable();
    degrees.iter().rev().zip(1..).take_while(|&(&degree, rank)| degree >= rank).count()
}
