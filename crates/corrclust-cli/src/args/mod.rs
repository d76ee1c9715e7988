//! Groups of arguments that several subcommands share.

mod findings;
mod input;
mod output;
mod words;

pub use corrclust_app::{SolverOptions, choice};
pub use findings::{FindingsArgs, ShownArgs};
pub use input::{ClusteredArgs, InputArgs};
pub use output::{ClustersOutput, table_format};
pub use words::shareable_words;
