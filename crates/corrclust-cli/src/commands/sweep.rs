//! `corrclust sweep`

use std::path::PathBuf;

use corrclust::Control;
use corrclust_app::{Resolutions, SampleKind, Thresholds, TruthTable, choice, sweep};
use corrclust_io::{Input, Result, Table, check_outputs};

use super::evaluate::publish;
use crate::Outcome;
use crate::args::{InputArgs, SolverOptions};

const EXAMPLES: &str = "\
Examples:
  corrclust sweep predictions.parquet --truth truth.csv
  corrclust sweep predictions.parquet --truth truth.csv --threshold-probabilities 0.1,0.5,0.9 --fast
  corrclust sweep scores.tsv --thresholds 10,20,40         with no truth: only the sizes
  corrclust sweep network.edges --objective modularity --resolutions 0.5,1,2
  corrclust sweep network.edges --objective modularity --communities 12

Precision, recall and F1 are pairwise; --summary has the other scores.
For a network, the agreement is the adjusted Rand index with the line above, and ARI that with the truth.
A time limit is for each threshold or resolution.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("threshold", |arg| arg.hide(true)), mut_arg("threshold_probability", |arg| arg.hide(true)))]
#[command(mut_arg("resolution", |arg| arg.hide(true)))]
pub struct Args {
    /// The thresholds, on the scale of the input [default: -6 to 6 bits, 0.01 to 0.99, or the weights' deciles]
    #[arg(long, value_name = "T,...", value_delimiter = ',', allow_hyphen_values = true)]
    thresholds: Vec<f64>,
    /// The thresholds as probabilities, for probabilities and log-odds
    #[arg(long, value_name = "P,...", value_delimiter = ',')]
    threshold_probabilities: Vec<f64>,
    /// The resolutions, for a network [default: 0.1 to 10 times a usual one]
    #[arg(long, value_name = "R,...", value_delimiter = ',', allow_hyphen_values = true)]
    resolutions: Vec<f64>,
    /// Seek the resolution that gives a network this many communities
    #[arg(long, value_name = "K")]
    communities: Option<usize>,
    /// The true clusters of all or some records: an id and its cluster on each row
    #[arg(long, value_name = "CLUSTERS")]
    truth: Option<PathBuf>,
    /// What a truth that omits records holds: all records of some `entities`, or `records` drawn one by one
    #[arg(long, value_name = "KIND", value_parser = choice::<SampleKind>(), requires = "truth")]
    sample: Option<SampleKind>,
    /// Write all figures as JSON
    #[arg(long, value_name = "JSON")]
    summary: Option<PathBuf>,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    solver: SolverOptions,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let mut inputs = args.input.paths();
    inputs.extend(args.truth.as_deref());
    check_outputs(&inputs, args.summary.as_deref())?;
    let trials = sweep(
        Input::File(&args.input.file),
        &args.input.options(args.solver.threads),
        (
            &Thresholds { values: args.thresholds.clone(), probabilities: args.threshold_probabilities.clone() },
            &Resolutions { values: args.resolutions.clone(), communities: args.communities },
        ),
        args.truth.clone().map(|path| TruthTable { table: Table::File(path), sample: args.sample }).as_ref(),
        &args.solver.settings()?,
        Control::default(),
    )?;
    publish(&trials.text(), &trials.json(), args.summary.as_deref())
}
