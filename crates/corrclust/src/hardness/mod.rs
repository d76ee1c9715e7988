//! Reductions from hard problems to correlation clustering, from section 5 of *Clustering with Locally Bounded
//! Ignorance*. Each gives a problem and a budget. It maps a solution of its source forward to a clustering within
//! that budget, and any such clustering back.
//!
//! ```
//! use corrclust::hardness::{Graph, Reduction, Witness};
//!
//! let triangle_with_tail = Graph::new(4, vec![(0, 1), (0, 2), (1, 2), (2, 3)])?;
//! let reduction = Reduction::star(&triangle_with_tail, 3)?;
//! assert_eq!(reduction.budget(), 1);
//! let triangle = Witness::Clique(vec![0, 1, 2]);
//! assert_eq!(reduction.map_forward(&triangle)?, [0, 0, 0, 1, 0]);
//! assert_eq!(reduction.map_back(&[0, 0, 0, 1, 0])?, triangle);
//! # Ok::<(), corrclust::Error>(())
//! ```

mod clique;
mod fault;
mod formula;
mod graph;
mod multicut;
mod subdivision;
#[cfg(test)]
mod tests;

pub use fault::ReductionFault;
pub use formula::Formula;
pub use graph::Graph;
pub use multicut::Multicut;

use crate::kernel::checked_labels;
use crate::model::{Instance, Label, MAX_VERTICES, Vertex, Weight, renumber};
use crate::{Error, Problem};

/// The most pairs that a construction may list.
pub const MAX_CONSTRUCTED_PAIRS: u64 = 100_000_000;

/// A clustering problem that has a solution within its budget exactly if its source has one.
#[derive(Clone, Debug)]
pub struct Reduction {
    problem: Problem,
    budget: i64,
    source: SourceProblem,
    /// If real pairs were subdivided, the new vertices come last, and this is one end of each one's pair.
    middles: Vec<Vertex>,
}

/// What the maps between solutions need to know of the source.
#[derive(Clone, Debug)]
enum SourceProblem {
    Multicut(multicut::Gadgets),
    Formula(multicut::Gadgets, Formula),
    Clique,
    Clustering,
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
    /// A label for each vertex of the problem that was subdivided, costing no more than the budget.
    Clustering(Vec<u32>),
}

impl Reduction {
    fn new(problem: Problem, budget: i64, source: SourceProblem) -> Self {
        Self { problem, budget, source, middles: Vec::new() }
    }

    /// The clustering problem. All its weights are 1, 0 or -1, unless a weighted problem was subdivided.
    pub fn problem(&self) -> &Problem {
        &self.problem
    }

    /// The most that a solution may cost. It is negative for a clique larger than its graph.
    pub fn budget(&self) -> i64 {
        self.budget
    }

    /// Turns a solution of the source problem into a clustering within the budget, or says why it is none.
    pub fn map_forward(&self, witness: &Witness) -> Result<Vec<u32>, Error> {
        let mut labels = match (&self.source, witness) {
            (SourceProblem::Multicut(gadgets), Witness::Cut(cut)) => gadgets.clustering(cut)?,
            (SourceProblem::Formula(gadgets, formula), Witness::Assignment(values)) => {
                gadgets.clustering(&formula.cut(values)?)?
            }
            (SourceProblem::Clique, Witness::Clique(members)) => clique::clustering(self, members)?,
            (SourceProblem::Clustering, Witness::Clustering(labels)) => {
                checked_labels(labels.iter(), self.undivided_count())?
            }
            _ => return Err(ReductionFault::OtherProblem.into()),
        };
        for &end in &self.middles {
            labels.push(labels[end as usize]);
        }
        renumber(&mut labels);
        self.check_cost(&labels)?;
        Ok(labels)
    }

    /// Turns any clustering within the budget, optimal or not, into a solution of the source problem.
    pub fn map_back(&self, labels: &[Label]) -> Result<Witness, Error> {
        let mut labels = checked_labels(labels.iter(), self.problem.vertex_count())?;
        self.check_cost(&labels)?;
        labels.truncate(self.undivided_count());
        renumber(&mut labels);
        Ok(match &self.source {
            SourceProblem::Multicut(gadgets) => Witness::Cut(gadgets.cut(&labels)),
            SourceProblem::Formula(gadgets, formula) => Witness::Assignment(formula.assignment(&gadgets.cut(&labels))),
            SourceProblem::Clique => Witness::Clique(clique::around_centre(self.problem.instance(), &labels)),
            SourceProblem::Clustering => Witness::Clustering(labels),
        })
    }

    /// The number of vertices before any pair was subdivided.
    fn undivided_count(&self) -> usize {
        self.problem.vertex_count() - self.middles.len()
    }

    fn check_cost(&self, labels: &[Label]) -> Result<(), Error> {
        let (cost, budget) = (self.problem.instance().cost(labels), self.budget);
        if cost > budget {
            return Err(ReductionFault::OverBudget { cost, budget }.into());
        }
        Ok(())
    }
}

/// Refuses a construction that is too large, before it is built.
fn check_size(vertices: u128, pairs: u128) -> Result<(), Error> {
    if vertices > MAX_VERTICES as u128 || pairs > MAX_CONSTRUCTED_PAIRS.into() {
        return Err(ReductionFault::TooLarge { vertices, pairs }.into());
    }
    Ok(())
}

/// The problem with these distinct pairs, each with its lower vertex first.
fn problem_of(vertices: usize, mut pairs: Vec<(Vertex, Vertex, Weight)>, unlisted: Weight) -> Problem {
    pairs.sort_unstable();
    Problem::from_instance(Instance::from_sorted_pairs(vertices, pairs.iter().copied(), unlisted))
}
