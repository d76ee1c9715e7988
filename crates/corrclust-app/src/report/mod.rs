//! What people read about a clustering: explanations and scores as text, and the report as one web page.
//!
//! The command prints or writes them, and the Python package shows them.

mod explanation;
mod number;
mod page;
mod scores;

pub use explanation::{against_score_text, overruled_text, placement_text, relation_text};
pub(crate) use number::{counted, signed, weight};
pub use page::{Allowance, Page};
pub use scores::{audit_text, evaluation_text, resolutions_text, sweep_text};

/// Gives the id of a vertex as the input spells it.
type Names<'a> = &'a dyn Fn(corrclust::Vertex) -> String;

/// How many pairs or moves an explanation lists, unless asked otherwise.
pub const USUAL_LIMIT: usize = 20;
/// How many questions a review has, unless asked otherwise.
pub const USUAL_QUESTIONS: usize = 100;
/// How many an audit has.
pub const USUAL_AUDIT: usize = 300;
