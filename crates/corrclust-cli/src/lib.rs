//! The `corrclust` command, as a library so that the Python package can offer it too.

mod args;
mod commands;
mod progress;
mod signals;
mod summary;

use std::ffi::OsString;
use std::time::Instant;

use clap::Parser;

const EXAMPLES: &str = "\
Examples:
  corrclust solve pairs.csv -o clusters.csv       cluster a table of scored pairs
  corrclust solve graph.gr --exact                go on until the answer is proved optimal
  corrclust verify pairs.csv clusters.csv         recompute the cost of a clustering
  corrclust explain pairs.csv clusters.csv ann    why this record is where it is
  corrclust stats graph.gr                        see how a file is read, and what it holds
  corrclust solve --help                          all options, with more examples

Exit status: 0 for any answer, 1 if `verify` finds a claim false, 2 for bad usage or input.";

/// Correlation clustering with a proven optimality gap.
#[derive(Parser)]
#[command(name = "corrclust", bin_name = "corrclust", version, after_help = EXAMPLES, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

/// How a command ended, if not in an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Outcome {
    Answered = 0,
    FalseClaim = 1,
}

const BAD_USAGE_OR_INPUT: u8 = 2;

/// Runs the command on these arguments, of which the first is the program's name, and returns its exit status.
pub fn run(args: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> u8 {
    let began = Instant::now();
    signals::survive_file_size_limit();
    let args: Vec<OsString> = args.into_iter().map(Into::into).collect();
    match Cli::try_parse_from(&args).map(|cli| cli.command.run(&args, began)) {
        Ok(Ok(outcome)) => outcome as u8,
        Ok(Err(error)) => {
            summary::tell(&format!("error: {error}\n"));
            BAD_USAGE_OR_INPUT
        }
        Err(usage) => {
            _ = usage.print();
            if usage.use_stderr() { BAD_USAGE_OR_INPUT } else { 0 }
        }
    }
}

#[test]
fn the_arguments_are_consistent() {
    <Cli as clap::CommandFactory>::command().debug_assert();
}
