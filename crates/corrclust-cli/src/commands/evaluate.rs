//! `corrclust evaluate`

use std::path::{Path, PathBuf};

use corrclust_app::report::{audit_text, evaluation_text};
use corrclust_app::{SampleKind, TruthTable, choice, evaluate, evaluation_json};
use corrclust_io::{Output, Result, Table, check_outputs};
use serde_json::Value;

use crate::Outcome;
use crate::args::ClusteredArgs;
use crate::summary::stage_json;

const EXAMPLES: &str = "\
Examples:
  corrclust evaluate pairs.csv clusters.csv --truth truth.csv
  corrclust evaluate pairs.csv clusters.csv --truth some.csv --sample entities --summary scores.json
  corrclust evaluate pairs.csv clusters.csv --audit audit.csv       the answers to `review --audit`

Connected components are those of the pairs above the threshold.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, group = clap::ArgGroup::new("measure").args(["truth", "audit"]).required(true))]
#[command(override_usage = "corrclust evaluate [OPTIONS] <FILE> <CLUSTERS> --truth|--audit <FILE>")]
pub struct Args {
    #[command(flatten)]
    given: ClusteredArgs,
    /// The true clusters, in the same form
    #[arg(long, value_name = "CLUSTERS")]
    truth: Option<PathBuf>,
    /// What a truth that omits records holds: all records of some `entities`, or `records` drawn one by one
    #[arg(long, value_name = "KIND", value_parser = choice::<SampleKind>(), conflicts_with = "audit")]
    sample: Option<SampleKind>,
    /// A file of `review --audit` with its answers: estimate precision and recall from it
    #[arg(long, value_name = "FILE")]
    audit: Option<PathBuf>,
    /// Write the scores as JSON
    #[arg(long, value_name = "JSON")]
    summary: Option<PathBuf>,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let path = args.truth.as_ref().or(args.audit.as_ref()).expect("the arguments require one");
    check_outputs(&[args.given.paths(), vec![path]].concat(), args.summary.as_deref())?;
    let dataset = args.given.input.read(0)?;
    let clustered = args.given.read(&dataset)?;
    let table = Table::File(path.clone());
    if args.audit.is_some() {
        let audit = clustered.audit(&table)?;
        return publish(&audit_text(&audit), &audit.json(), args.summary.as_deref());
    }
    let evaluation = evaluate(&dataset, clustered.clustering.labels(), &TruthTable { table, sample: args.sample })?;
    publish(&evaluation_text(&evaluation), &evaluation_json(&evaluation), args.summary.as_deref())
}

/// Prints a table and writes its JSON. JSON for standard output takes the table's place.
pub fn publish(table: &str, json: &Value, summary: Option<&Path>) -> Result<Outcome> {
    if summary != Some(Path::new("-")) {
        Output::write(Path::new("-"), |out| Ok(writeln!(out, "{table}")?))?;
    }
    summary.map(|path| stage_json(path, json)?.commit()).transpose()?;
    Ok(Outcome::Answered)
}
