//! Understanding a clustering: what it overrules, why a record is where it is, how sure that is, what to ask a
//! reviewer, and how it compares with the truth.

mod audit;
mod clustering;
mod confidence;
mod connection;
mod contest;
mod evaluate;
mod evidence;
mod logistic;
mod obstacles;
mod placement;
mod relation;
mod review;
mod sampling;
mod sweep;
#[cfg(test)]
mod tests;

pub use audit::{Audit, Design, Drawn, Estimate, Strata};
pub use clustering::{Clustering, Conflict, Partition};
pub use confidence::{Cohesion, Margin};
pub use contest::{Contest, Standing};
pub use evaluate::{Accuracy, Evaluation, Grade, Sample, Scores, Truth, connected_components};
pub use evidence::Evidence;
pub use logistic::{calibrated, calibration};
pub use obstacles::Rule;
pub use placement::{Move, Placement};
pub use relation::{Alternative, Link, Reason, Relation};
pub use review::{Odds, Question};
pub use sweep::{Trial, sweep};
