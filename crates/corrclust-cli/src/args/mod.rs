//! Groups of arguments that several subcommands share.

mod input;
mod output;
mod solver;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use corrclust_io::Named;

pub use input::InputArgs;
pub use output::{ClustersOutput, table_format};
pub use solver::SolverArgs;

/// Parses a choice by name, and lists the names in the help.
pub fn choice<T: Named + Send + Sync>() -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(T::ALL.iter().map(|&(name, _)| name)).try_map(|name| T::from_name(&name))
}
