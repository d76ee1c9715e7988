//! The `corrclust` command, as a library so that the Python package can offer it too.

mod args;
mod commands;
mod help;
mod progress;
mod signals;
mod summary;

use std::ffi::OsString;
use std::time::Instant;

use clap::{CommandFactory, FromArgMatches, Parser};

const EXAMPLES: &str = "\
Examples:
  corrclust solve pairs.csv -o clusters.csv       cluster a table of scored pairs
  corrclust solve graph.gr --exact                go on until the answer is proved optimal
  corrclust verify pairs.csv clusters.csv         recompute the cost of a clustering
  corrclust explain pairs.csv clusters.csv ann    why this record is where it is
  corrclust stats graph.gr                        see how a file is read, and what it holds
  corrclust solve -h                              the options for a first run; --help has all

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
/// What the main thread has on Linux and macOS. Windows gives it 1 MB, too little for a deep branch-and-cut tree.
const STACK_BYTES: usize = 8 << 20;

/// Runs the command on these arguments, of which the first is the program's name, and returns its exit status.
pub fn run(args: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> u8 {
    let args: Vec<OsString> = args.into_iter().map(Into::into).collect();
    if cfg!(windows) {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || run_here(&args));
        thread.expect("a thread can start").join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    } else {
        run_here(&args)
    }
}

fn run_here(args: &[OsString]) -> u8 {
    let began = Instant::now();
    signals::survive_file_size_limit();
    match parse(args).map(|cli| cli.command.run(args, began)) {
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

fn parse(args: &[OsString]) -> Result<Cli, clap::Error> {
    // clap's own way to tell `-h` from `--help` would give each option three lines in the latter.
    let cli = if args.iter().any(|word| word == "-h") { help::shorten(Cli::command()) } else { Cli::command() };
    Cli::from_arg_matches_mut(&mut cli.try_get_matches_from(args)?)
}

#[test]
fn the_arguments_are_consistent() {
    Cli::command().debug_assert();
}
