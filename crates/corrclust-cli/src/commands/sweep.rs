//! `corrclust sweep`

use std::path::PathBuf;

use corrclust::Control;
use corrclust_app::report::sweep_text;
use corrclust_app::{SampleKind, Thresholds, TruthTable, choice, sweep, sweep_json};
use corrclust_io::{Input, Result, Table, check_outputs};

use super::evaluate::publish;
use crate::Outcome;
use crate::args::{InputArgs, SolverArgs};

const EXAMPLES: &str = "\
Examples:
  corrclust sweep predictions.parquet --truth truth.csv
  corrclust sweep predictions.parquet --truth truth.csv --threshold-probabilities 0.1,0.5,0.9 --fast
  corrclust sweep scores.tsv --thresholds 10,20,40         with no truth: only the sizes

Precision, recall and F1 are pairwise; --summary has the other scores.
A time limit is for each threshold.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("threshold", |arg| arg.hide(true)), mut_arg("threshold_probability", |arg| arg.hide(true)))]
pub struct Args {
    /// The thresholds, on the scale of the input [default: -6 to 6 bits, 0.01 to 0.99, or the weights' deciles]
    #[arg(long, value_name = "T,...", value_delimiter = ',', allow_hyphen_values = true)]
    thresholds: Vec<f64>,
    /// The thresholds as probabilities, for probabilities and log-odds
    #[arg(long, value_name = "P,...", value_delimiter = ',')]
    threshold_probabilities: Vec<f64>,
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
    solver: SolverArgs,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let mut inputs = args.input.paths();
    inputs.extend(args.truth.as_deref());
    check_outputs(&inputs, args.summary.as_deref())?;
    let trials = sweep(
        Input::File(&args.input.file),
        &args.input.options(args.solver.threads),
        &Thresholds { values: args.thresholds.clone(), probabilities: args.threshold_probabilities.clone() },
        args.truth.clone().map(|path| TruthTable { table: Table::File(path), sample: args.sample }).as_ref(),
        &args.solver.given(),
        Control::default(),
    )?;
    publish(&sweep_text(&trials), &sweep_json(&trials), args.summary.as_deref())
}
