//! `corrclust review`

use std::path::PathBuf;

use corrclust_app::{Review, review_format, write_review};
use corrclust_io::{Result, check_outputs};

use crate::Outcome;
use crate::args::{ClusteredArgs, ShownArgs, table_format};

const EXAMPLES: &str = "\
Examples:
  corrclust review pairs.csv clusters.csv -o first.csv --records people.csv --show name,town
  corrclust solve pairs.csv --labels first.csv -o clusters.csv             once `match` is filled in
  corrclust review pairs.csv clusters.csv --labels first.csv -o second.csv
  corrclust review pairs.csv clusters.csv --audit -o audit.csv             for `evaluate --audit`

In the column `match`, enter 1 for the same, 0 for different, or nothing. No cell of the file can run as a formula.
Give the options for input, weights and rules that `solve` was given.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    given: ClusteredArgs,
    /// Draw a random sample that measures the clusters, in place of the questions that improve them
    #[arg(long, help_heading = "Output")]
    audit: bool,
    /// The most pairs to ask about [default: 100; 300 for an audit]
    #[arg(long, value_name = "N", help_heading = "Output")]
    limit: Option<usize>,
    /// The seed of the random draws
    #[arg(long, value_name = "N", default_value_t = 0, help_heading = "Output")]
    seed: u64,
    /// Write the pairs to this new file, as CSV or Parquet by the extension; `-` is standard output
    #[arg(short, long, value_name = "FILE", default_value = "-", help_heading = "Output")]
    output: PathBuf,
    #[command(flatten)]
    shown: ShownArgs,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let mut inputs = args.given.paths();
    inputs.extend(args.shown.path());
    check_outputs(&inputs, [&*args.output])?;
    table_format(&args.output, None)?;
    review_format(&args.output)?;
    let dataset = args.given.input.read(0)?;
    let clustered = args.given.read(&dataset)?;
    let review = Review { audit: args.audit, limit: args.limit, seed: args.seed };
    write_review(&args.output, &clustered.review(review, &args.shown.read(&dataset)?)?)?;
    Ok(Outcome::Answered)
}
