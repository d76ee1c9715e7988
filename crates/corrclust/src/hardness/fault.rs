//! Why a construction, or a solution that it should map, is refused.

use super::MAX_CONSTRUCTED_PAIRS;
use crate::model::{MAX_VERTICES, Weight};

/// Why a construction, or a solution that it should map, is refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages document the variants")]
pub enum ReductionFault {
    #[error(
        "the construction would have {vertices} vertices and {pairs} pairs; the limits are {MAX_VERTICES} and {MAX_CONSTRUCTED_PAIRS}"
    )]
    TooLarge { vertices: u128, pairs: u128 },
    #[error("this is a solution of another kind of problem")]
    OtherProblem,
    #[error("these clusters cost {cost}, more than the budget of {budget}")]
    OverBudget { cost: Weight, budget: Weight },

    #[error("a clause of 3-SAT has one to three literals, not {0}")]
    ClauseLength(usize),
    #[error("the literal {literal} names none of the variables 1 to {variables}")]
    Literal { literal: i32, variables: usize },
    #[error("{given} values were given for {variables} variables")]
    AssignmentLength { given: usize, variables: usize },
    #[error("the assignment does not satisfy clause {0}")]
    Unsatisfied(usize),

    #[error("subdivision needs whole weights, no hard rules and no lifted pairs")]
    NotPlain,
    #[error("subdivision needs nonedges that form a matching, but a vertex has two")]
    NoMatching,

    #[error("a terminal pair names one vertex twice, which no cut can part")]
    EqualTerminals,
    #[error("this construction needs a tree in which no degree is above 3")]
    NotABinaryTree,
    #[error("this construction needs every terminal to be a leaf")]
    InnerTerminal,
    #[error("the cut names a pair that is no edge of the graph")]
    NoEdge,
    #[error("the cut has {size} edges, more than the budget of {budget}")]
    LargeCut { size: usize, budget: u32 },
    #[error("the cut leaves a terminal pair connected")]
    StillConnected,

    #[error("these vertices are no clique: two of them have no edge")]
    NoClique,
    #[error("this clique has {size} vertices, fewer than the {sought} sought")]
    SmallClique { size: i64, sought: i64 },
}
