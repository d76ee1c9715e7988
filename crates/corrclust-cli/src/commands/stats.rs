//! `corrclust stats`

use std::path::{Path, PathBuf};
use std::time::Instant;

use corrclust::stats::Stats;
use corrclust_app::stats_summary;
use corrclust_io::{Output, Result, check_outputs};

use crate::Outcome;
use crate::args::InputArgs;
use crate::summary::Summary;

const EXAMPLES: &str = "\
Examples:
  corrclust stats graph.gr
  corrclust stats scores.csv --unlisted -1 --summary stats.json

A pair is real if its weight is positive, and fuzzy if it is zero. Unlisted pairs count too.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    input: InputArgs,
    /// Write the figures, and how the input was read, as JSON
    #[arg(long, value_name = "JSON", help_heading = "Output")]
    summary: Option<PathBuf>,
}

pub fn run(args: &Args, began: Instant) -> Result<Outcome> {
    check_outputs(&args.input.paths(), args.summary.as_deref())?;
    let dataset = args.input.read(0)?;
    let mut summary = Summary::of_input(&dataset, began);
    dataset.problem.check_unlayered("stats")?;
    let stats = Stats::of(&dataset.problem);
    summary.extend(stats_summary(&stats));
    let rows = [
        ("vertices", stats.vertices as u64),
        ("listed pairs", stats.listed_pairs as u64),
        ("real pairs", stats.real_pairs),
        ("fuzzy pairs", stats.fuzzy_pairs),
        ("negative pairs", stats.negative_pairs),
        ("components", stats.components as u64),
        ("largest component", stats.largest_component as u64),
        ("fuzzy degeneracy", stats.degeneracy as u64),
        ("fuzzy closure", stats.closure as u64),
        ("real degeneracy", stats.real_degeneracy as u64),
        ("real closure", stats.real_closure as u64),
        ("real h-index", stats.real_h_index as u64),
    ];
    summary.finish(Vec::new(), args.summary.as_deref(), false)?;
    if args.summary.as_deref() != Some(Path::new("-")) {
        Output::write(Path::new("-"), |out| {
            Ok(rows.iter().try_for_each(|(name, n)| writeln!(out, "{name:<18}{n}"))?)
        })?;
    }
    Ok(Outcome::Answered)
}
