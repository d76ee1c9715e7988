//! The one model: vertices, listed pairs with signed weights, and one weight for every unlisted pair.
//!
//! A [`Problem`] is what a user states: real weights and hard [`Rules`]. An [`Instance`] is what the algorithms
//! work on: integer weights, closed under contraction.

mod blocks;
mod builder;
mod components;
mod contract;
mod distinct;
mod features;
mod instance;
mod layers;
mod layout;
mod lifted;
mod limits;
mod load;
mod locality;
mod masses;
mod network;
mod partition;
mod parts;
mod pieces;
mod problem;
mod rules;
mod scale;
mod sums;
#[cfg(test)]
mod tests;
mod union_find;
mod units;
mod vertex_map;

pub(crate) use blocks::{blocks_of_steps, in_steps};
pub use builder::ProblemBuilder;
pub(crate) use contract::{RowBlock, assemble};
pub(crate) use distinct::DistinctSets;
pub(crate) use features::Features;
pub use instance::Instance;
pub use layers::{LayerMass, Layers};
pub(crate) use lifted::MainPairs;
pub use limits::{Limit, Limits};
pub(crate) use load::{ClusterLoads, Loads, Merging};
pub(crate) use locality::{has_close_neighbours, has_far_neighbours};
pub(crate) use masses::{ClusterMasses, MassVectors, Masses, product};
pub use masses::{Mass, Share};
pub use network::{Network, NetworkFault, Objective, Quality};
#[doc(hidden)]
pub use partition::{MemberLists, renumber};
pub(crate) use partition::{compact, embed};
pub(crate) use parts::Parts;
pub use problem::{Pair, Problem, Repeats};
pub use rules::Rules;
pub(crate) use sums::Sums;
pub(crate) use union_find::SharedUnionFind;
#[doc(hidden)]
pub use union_find::UnionFind;
pub use units::Units;
pub(crate) use vertex_map::VertexMap;

/// A vertex, numbered from 0.
pub type Vertex = u32;
/// The name of a cluster. A clustering has one for each vertex, below their number unless a function says otherwise.
pub type Label = u32;
/// An integer weight or cost.
pub type Weight = i64;

/// The weight of a pair that must stay apart.
pub const FORBIDDEN: Weight = Weight::MIN;
/// The absolute weights of an instance sum to less than this, so that no sum the solver forms can overflow.
pub const MAX_TOTAL_WEIGHT: Weight = 1 << 60;
/// The most vertices a problem may have.
pub const MAX_VERTICES: usize = 250_000_000;
/// The most pairs a problem may list.
pub const MAX_PAIRS: usize = 1_000_000_000;
/// The most sources that [`Rules::sources`] may name.
pub const MAX_SOURCES: usize = 128;
/// Stands for the cost of a clustering that breaks a rule, and for the bound where all do. It is above every cost.
pub(crate) const INFEASIBLE: Weight = 2 * MAX_TOTAL_WEIGHT;

/// Whether a saturating sum of weights took in a [`FORBIDDEN`] one.
#[inline]
pub(crate) fn is_forbidden(sum: Weight) -> bool {
    sum < FORBIDDEN / 2
}
