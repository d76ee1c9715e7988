//! `corrclust generate`

use std::path::PathBuf;

use corrclust::generate::Recipe;
use corrclust_io::{Ids, Output, Result, check_outputs, write_clusters, write_gr};

use crate::Outcome;
use crate::args::table_format;
use crate::signals::StopSignals;
use crate::summary::Summary;

const EXAMPLES: &str = "\
Examples:
  corrclust generate --vertices 1000 --cluster-size 12 --noise 15 -o graph.gr --truth truth.csv
  corrclust generate --vertices 500 --max-weight 5 --fuzzy-degeneracy 3 --noise 400 -o graph.gr

The same options always give the same file.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The number of vertices
    #[arg(long, value_name = "N", default_value_t = Recipe::default().vertices)]
    vertices: usize,
    /// The size of each planted cluster; the last may be smaller
    #[arg(long, value_name = "S", default_value_t = Recipe::default().cluster_size)]
    cluster_size: usize,
    /// How many pairs contradict the clusters
    #[arg(long, value_name = "N", default_value_t = Recipe::default().noise)]
    noise: usize,
    /// Real and flipped pairs weigh from 1 to this
    #[arg(long, value_name = "W", default_value_t = Recipe::default().max_weight)]
    max_weight: u32,
    /// Add random fuzzy pairs, of at most this degeneracy
    #[arg(long, value_name = "D", default_value_t = Recipe::default().fuzzy_degeneracy)]
    fuzzy_degeneracy: usize,
    /// Make this many vertices of each cluster a fuzzy clique
    #[arg(long, value_name = "S", default_value_t = Recipe::default().fuzzy_clique)]
    fuzzy_clique: usize,
    /// The seed of all random choices
    #[arg(long, value_name = "N", default_value_t = Recipe::default().seed)]
    seed: u64,
    /// Write the instance here, as a .gr file; `-` is standard output
    #[arg(short, long, value_name = "FILE", default_value = "-", help_heading = "Output")]
    output: PathBuf,
    /// Write the planted clusters here
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    truth: Option<PathBuf>,
    /// Print no summary
    #[arg(short, long, help_heading = "Output")]
    quiet: bool,
}

pub fn run(args: &Args) -> Result<Outcome> {
    check_outputs(&[], args.truth.as_deref().into_iter().chain([&*args.output]))?;
    let truth = args.truth.as_deref().map(|path| table_format(path, None).map(|format| (path, format))).transpose()?;
    let Args { vertices, cluster_size, noise, max_weight, fuzzy_degeneracy, fuzzy_clique, seed, .. } = *args;
    let planted =
        Recipe { vertices, cluster_size, noise, max_weight, fuzzy_degeneracy, fuzzy_clique, seed }.generate()?;
    let _finish_writing = StopSignals::catch()?;
    let mut outputs = vec![Output::stage(&args.output, |out| write_gr(out, &planted.problem))?];
    if let Some((path, format)) = truth {
        let ids = Ids::numbered(vertices);
        outputs.push(Output::stage(path, |out| write_clusters(out, format, &ids, &planted.truth))?);
    }
    let mut summary = Summary::default();
    summary.line("instance", format!("{vertices} vertices, {} pairs", planted.problem.instance().pair_count()));
    summary.line("planted", format!("cost {}", planted.problem.cost(&planted.truth)));
    summary.finish(outputs, None, args.quiet)?;
    Ok(Outcome::Answered)
}
