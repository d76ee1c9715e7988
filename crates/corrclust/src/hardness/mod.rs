//! Reductions from hard problems to correlation clustering, from section 5 of *Clustering with Locally Bounded
//! Ignorance*. Each gives a problem and a budget, and maps a clustering within that budget back.
//!
//! ```
//! use corrclust::hardness::{Graph, Reduction, Witness};
//!
//! let triangle_with_tail = Graph::new(4, vec![(0, 1), (0, 2), (1, 2), (2, 3)])?;
//! let reduction = Reduction::star(&triangle_with_tail, 3)?;
//! assert_eq!(reduction.budget(), 1);
//! assert_eq!(reduction.map_back(&[0, 0, 0, 1, 0])?, Witness::Clique(vec![0, 1, 2]));
//! # Ok::<(), corrclust::Error>(())
//! ```

mod clique;
mod formula;
mod graph;
mod multicut;
#[cfg(test)]
mod tests;

pub use formula::Formula;
pub use graph::Graph;
pub use multicut::Multicut;

use crate::kernel::checked_labels;
use crate::model::{Instance, MAX_VERTICES, Vertex, Weight};
use crate::{Error, Problem};

/// The most pairs that a construction may list.
pub const MAX_PAIRS: u64 = 100_000_000;

/// A clustering problem that has a solution within its budget exactly if its source has one.
#[derive(Clone, Debug)]
pub struct Reduction {
    problem: Problem,
    budget: i64,
    source: Source,
}

/// What mapping back needs.
#[derive(Clone, Debug)]
enum Source {
    Multicut(multicut::Gadgets),
    Formula(multicut::Gadgets, usize),
    Clique,
}

/// A solution of the source problem.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Witness {
    /// Edges whose removal parts every terminal pair; no more than the budget.
    Cut(Vec<(Vertex, Vertex)>),
    /// A value for each variable that satisfies every clause.
    Assignment(Vec<bool>),
    /// A clique of at least the size asked for.
    Clique(Vec<Vertex>),
}

impl Reduction {
    /// The clustering problem. All its weights are 1, 0 or -1.
    pub fn problem(&self) -> &Problem {
        &self.problem
    }

    /// The most that a solution may cost. It is negative for a clique larger than its graph.
    pub fn budget(&self) -> i64 {
        self.budget
    }

    /// Turns any clustering within the budget, optimal or not, into a solution of the source problem.
    pub fn map_back(&self, labels: &[u32]) -> Result<Witness, Error> {
        let labels = checked_labels(labels.iter(), self.problem.vertex_count())?;
        let (cost, budget) = (self.problem.instance().cost(&labels), self.budget);
        if cost > budget {
            return Err(Error::Invalid(format!("these clusters cost {cost}, more than the budget of {budget}")));
        }
        Ok(match &self.source {
            Source::Multicut(gadgets) => Witness::Cut(gadgets.cut(&labels)),
            Source::Formula(gadgets, variables) => {
                Witness::Assignment(formula::assignment(*variables, &gadgets.cut(&labels)))
            }
            Source::Clique => Witness::Clique(clique::around_centre(self.problem.instance(), &labels)),
        })
    }
}

/// Refuses a construction that is too large, before it is built.
fn check_size(vertices: u128, pairs: u128) -> Result<(), Error> {
    if vertices > MAX_VERTICES as u128 || pairs > MAX_PAIRS.into() {
        return Err(Error::Invalid(format!(
            "the construction would have {vertices} vertices and {pairs} pairs; \
             the limits are {MAX_VERTICES} and {MAX_PAIRS}"
        )));
    }
    Ok(())
}

/// The problem with these distinct pairs, each with its lower vertex first.
fn problem_of(vertices: usize, mut pairs: Vec<(Vertex, Vertex, Weight)>, unlisted: Weight) -> Problem {
    pairs.sort_unstable();
    Instance::from_sorted_pairs(vertices, pairs.iter().copied(), unlisted).into()
}
