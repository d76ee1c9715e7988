//! One file for each subcommand.

mod completions;
mod solve;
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
    /// Print a completion script for a shell
    Completions(completions::Args),
}

impl Command {
    /// A time limit counts from `began`.
    pub fn run(self, began: Instant) -> Result<Outcome> {
        match self {
            Self::Solve(args) => solve::run(&args, began),
            Self::Verify(args) => verify::run(&args),
            Self::Completions(args) => completions::run(&args),
        }
    }
}
