//! One file for each subcommand.

mod completions;
mod evaluate;
mod explain;
mod generate;
mod kernelize;
mod lift;
mod reduce;
mod review;
mod solve;
mod stats;
mod sweep;
mod verify;

use std::ffi::OsString;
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
    /// Write the pairs that are most worth a reviewer's time
    Review(review::Args),
    /// Score a clustering against the truth, with connected components alongside
    Evaluate(evaluate::Args),
    /// Cluster at several thresholds, with connected components alongside
    Sweep(sweep::Args),
    /// Count the pairs and components of an input, and measure its fuzzy degeneracy and closure
    Stats(stats::Args),
    /// Shrink an input to a smaller one with the same answer
    Kernelize(kernelize::Args),
    /// Turn clusters of a kernel into clusters of its input
    Lift(lift::Args),
    /// Turn a multicut, 3-SAT or clique problem into a clustering problem, and its answer back
    Reduce(reduce::Args),
    /// Make an instance around planted clusters
    Generate(generate::Args),
    /// Print a completion script for a shell
    Completions(completions::Args),
}

impl Command {
    /// `words` are those that were parsed. A time limit counts from `began`.
    pub fn run(self, words: &[OsString], began: Instant) -> Result<Outcome> {
        match self {
            Self::Solve(args) => solve::run(&args, words, began),
            Self::Verify(args) => verify::run(&args),
            Self::Explain(args) => explain::run(&args),
            Self::Review(args) => review::run(&args),
            Self::Evaluate(args) => evaluate::run(&args),
            Self::Sweep(args) => sweep::run(&args),
            Self::Stats(args) => stats::run(&args, began),
            Self::Kernelize(args) => kernelize::run(&args, began),
            Self::Lift(args) => lift::run(&args),
            Self::Reduce(args) => reduce::run(&args),
            Self::Generate(args) => generate::run(&args),
            Self::Completions(args) => completions::run(&args),
        }
    }
}
