//! Understanding a clustering: what it overrules, why a record is where it is, and how it compares with the truth.

mod clustering;
mod evaluate;
mod placement;
mod relation;
mod sweep;
#[cfg(test)]
mod tests;

pub use clustering::{Clustering, Conflict, Partition};
pub use evaluate::{Accuracy, Evaluation, Grade, Scores, Truth, connected_components};
pub use placement::{Evidence, Move, Placement, Rule};
pub use relation::{Alternative, Link, Reason, Relation};
pub use sweep::{Trial, sweep};
