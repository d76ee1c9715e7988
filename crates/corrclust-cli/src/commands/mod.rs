//! One file for each subcommand.

mod completions;
mod evaluate;
mod explain;
mod solve;
mod sweep;
mod verify;

use std::time::Instant;

use corrclust_io::Result;

use crate::Outcome;

#[derive(clap::Subcommand)]
#[allow(clippy::large_enum_variant, reason = "there is one, made once")]
pub enum Command {
    /// Cluster an input, and say how far from optimal the answer can be
    Solve(solve::Args),
    /// Recompute the cost of a clustering, and check that it keeps the rules
    Verify(verify::Args),
    /// Say what a clustering overrules, why a record is where it is, or why two are together or apart
    Explain(explain::Args),
    /// Score a clustering against the truth, with connected components alongside
    Evaluate(evaluate::Args),
    /// Cluster at several thresholds, with connected components alongside
    Sweep(sweep::Args),
    /// Print a completion script for a shell
    Completions(completions::Args),
}

impl Command {
    /// A time limit counts from `began`.
    pub fn run(self, began: Instant) -> Result<Outcome> {
        match self {
            Self::Solve(args) => solve::run(&args, began),
            Self::Verify(args) => verify::run(&args),
            Self::Explain(args) => explain::run(&args),
            Self::Evaluate(args) => evaluate::run(&args),
            Self::Sweep(args) => sweep::run(&args),
            Self::Completions(args) => completions::run(&args),
        }
    }
}
