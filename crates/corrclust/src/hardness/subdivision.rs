//! Clustering whose nonedges form a matching, as clustering whose real pairs also form a sparse graph (Lemma 5.3).
//!
//! A new vertex in the middle of a real pair is fuzzy to all but the two ends. It follows one of them, and so pays the
//! pair's weight exactly if they are apart.

use super::ReductionFault;
use super::{Reduction, SourceProblem, check_size, problem_of};
use crate::adjacency::FuzzyClasses;
use crate::model::{Instance, Vertex, Weight};
use crate::{Error, Problem};

impl Reduction {
    /// Has a problem whose nonedges form a matching a clustering within `budget`? Each real pair becomes fuzzy, and
    /// gets a new vertex that both ends attract with its weight. The optimum stays, and the real pairs then form a
    /// graph of degeneracy and closure at most 2.
    pub fn subdivision(problem: &Problem, budget: i64) -> Result<Self, Error> {
        if !problem.is_integral() || !problem.rules().is_empty() || problem.lifted_pairs().is_some() {
            return Err(ReductionFault::NotPlain.into());
        }
        problem.check_unlayered("subdivision")?;
        let instance = problem.instance();
        let mut pairs = matched_nonedges(instance)?;
        let real = instance.pairs().filter(|&(_, _, weight)| weight > 0);
        let middles: Vec<_> = real.clone().map(|(u, _, _)| u).collect();
        let vertices = instance.vertex_count() + middles.len();
        check_size(vertices as u128, (pairs.len() + 2 * middles.len()) as u128)?;
        for (middle, (u, v, weight)) in (instance.vertices().end..).zip(real) {
            pairs.extend([(u, middle, weight), (v, middle, weight)]);
        }
        Ok(Self { problem: problem_of(vertices, pairs, 0), budget, source: SourceProblem::Clustering, middles })
    }
}

/// Every nonedge, listed or not, if no vertex has two.
fn matched_nonedges(instance: &Instance) -> Result<Vec<(Vertex, Vertex, Weight)>, Error> {
    let (classes, mut nonedges) = (FuzzyClasses::new(instance), Vec::new());
    for u in instance.vertices() {
        let others = if classes.unlisted_nonedges(u) == 0 { 0..0 } else { instance.vertices() };
        let unlisted = others.filter(|v| *v != u && instance.listed(u).binary_search(v).is_err());
        let weighted = instance.neighbours(u).chain(unlisted.map(|v| (v, instance.weight(u, v))));
        let mut own = weighted.filter(|&(_, weight)| weight < 0);
        nonedges.extend(own.next().filter(|&(v, _)| u < v).map(|(v, weight)| (u, v, weight)));
        if own.next().is_some() {
            return Err(ReductionFault::NoMatching.into());
        }
    }
    Ok(nonedges)
}
