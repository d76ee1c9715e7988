//! `corrclust explain`

use std::path::Path;

use corrclust::Control;
use corrclust_app::report::{overruled_text, placement_text, relation_text};
use corrclust_io::{Error, Output, Result};

use crate::Outcome;
use crate::args::ClusteredArgs;

const EXAMPLES: &str = "\
Examples:
  corrclust explain pairs.csv clusters.csv                 the overruled pairs, heaviest first
  corrclust explain pairs.csv clusters.csv ann             where it could move, and at what cost
  corrclust explain pairs.csv clusters.csv ann anne        why these two are together or apart
  corrclust explain links.parquet clusters.csv crm/7       a link job names records SOURCE/ID

Give the options for input, weights and rules that `solve` was given.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    given: ClusteredArgs,
    /// None, one or two records
    #[arg(value_name = "RECORD", num_args = 0..=2, allow_negative_numbers = true)]
    records: Vec<String>,
    /// The most pairs or moves to list
    #[arg(long, value_name = "N", default_value_t = corrclust_app::report::USUAL_LIMIT)]
    limit: usize,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let dataset = args.given.input.read(0)?;
    let clustered = args.given.read(&dataset)?;
    clustered.check_limits()?;
    let (ids, clustering) = (&dataset.ids, &clustered.clustering);
    let hint = if ids.has_sources() { "; in a link job, write it as SOURCE/ID" } else { "" };
    let find = |name: &str| ids.find(name).ok_or_else(|| Error::new(format_args!("there is no record {name:?}{hint}")));
    let text = match &args.records[..] {
        [] => overruled_text(&clustered, args.limit),
        [record] => placement_text(&clustered, &clustering.placement(find(record)?)?, args.limit),
        [u, v] => relation_text(&clustered, &clustering.relation(find(u)?, find(v)?, Control::default())?),
        _ => return Err(Error::new("give at most two records")),
    };
    Output::write(Path::new("-"), |out| Ok(writeln!(out, "{text}")?))?;
    Ok(Outcome::Answered)
}
