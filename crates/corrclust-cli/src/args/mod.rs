//! Groups of arguments that several subcommands share.

mod findings;
mod input;
mod output;
mod solver;
mod words;

pub use corrclust_app::choice;
pub use findings::{FindingsArgs, ShownArgs};
pub use input::{ClusteredArgs, InputArgs};
pub use output::{ClustersOutput, table_format};
pub use solver::SolverArgs;
pub use words::shareable_words;
