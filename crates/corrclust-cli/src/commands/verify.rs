//! `corrclust verify`

use std::fmt::Display;
use std::path::{Path, PathBuf};

use corrclust::Vertex;
use corrclust::parallel;
use corrclust_app::{Dataset, apply_edits, verify_certificate};
use corrclust_io::{Answer, Clusters, Error, Output, Result, read_answer};

use crate::Outcome;
use crate::args::ClusteredArgs;
use crate::summary::tell;

const EXAMPLES: &str = "\
Examples:
  corrclust verify graph.gr clusters.csv
  corrclust verify scores.tsv clusters.csv --threshold 20      give the options that `solve` was given
  corrclust verify graph.gr clusters.csv --certificate proof   check the lower bound too

A list of edits may stand in for the clusters.
Exits 1 if the clusters do not list exactly the vertices of the input or break a rule, if one is not connected
as --lifted demands, or if the certificate does not prove its bound for this input.";

const NEITHER: &str = "as a list of edits, this does not leave separate cliques, or lists a pair twice; \
    as a table of clusters, some vertex has no cluster or has two";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    given: ClusteredArgs,
    /// Check this proof from `solve --certificate`, and say whether it shows the clustering optimal
    #[arg(long, value_name = "FILE")]
    certificate: Option<PathBuf>,
    /// How many threads to read with; 0 is one for each core
    #[arg(long, value_name = "N", default_value_t = 0)]
    threads: usize,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let read = |path: &PathBuf| std::fs::read(path).map_err(|error| Error::from(error).in_file(path));
    let certificate = args.certificate.as_ref().map(read).transpose()?;
    let dataset = args.given.input.read(args.threads)?;
    let answer = parallel::with_threads(args.threads, || read_answer(&args.given.clusters, &dataset.ids))?;
    let clusters = match answer {
        Answer::Clusters(clusters) => clusters,
        Answer::Edits(edits) => match apply_edits(&dataset.problem, &edits) {
            Some(labels) => Clusters { labels, missing: Vec::new(), unknown: Vec::new() },
            None => return Ok(refuse(NEITHER)),
        },
    };
    if let Some(fault) = fault(&dataset, &clusters) {
        return Ok(refuse(fault));
    }
    let count = clusters.labels.iter().max().map_or(0, |last| last + 1);
    let older = certificate.as_ref().map(|bytes| dataset.problem_of_older(bytes)).transpose()?.flatten();
    if let Some((_, note)) = older {
        tell(&format!("note: {note}, and so do these figures\n"));
    }
    let problem = older.as_ref().map_or(&dataset.problem, |(problem, _)| problem);
    let cost = problem.cost(&clusters.labels);
    let mut report = format!("clusters {count}\ncost {cost}\n");
    report.extend(dataset.attained(cost, 0.0).map(|attained| format!("{} {}\n", attained.name, attained.value)));
    match certificate.map(|bytes| verify_certificate(problem, &bytes)) {
        None => {}
        Some(Err(fault)) => return Ok(refuse(fault)),
        Some(Ok(proven)) => {
            // A cost summed in floating point may fall a rounding error short of the exact bound.
            let (bound, status) =
                (proven.lower_bound().min(cost), proven.status(&clusters.labels, dataset.reading.quality));
            report += &format!("lower_bound {bound}\n");
            report.extend(
                dataset.attained(cost, bound).map(|attained| format!("{}_bound {}\n", attained.name, attained.bound)),
            );
            report += &format!("status {}\n", status.name());
        }
    }
    Output::write(Path::new("-"), |out| Ok(out.write_all(report.as_bytes())?))?;
    Ok(Outcome::Answered)
}

fn refuse(fault: impl Display) -> Outcome {
    tell(&format!("invalid: {fault}\n"));
    Outcome::FalseClaim
}

/// Why these are not a clustering of the input that keeps its rules.
fn fault(dataset: &Dataset, clusters: &Clusters) -> Option<String> {
    let name = |v: Vertex| dataset.ids.name(v);
    if let Some(&v) = clusters.missing.first() {
        return Some(format!("{:?} has no cluster ({} such vertices)", name(v), clusters.missing.len()));
    }
    if let Some((id, _)) = clusters.unknown.first() {
        return Some(format!("{id:?} is not in the input ({} such ids)", clusters.unknown.len()));
    }
    if let Some((u, v)) = dataset.problem.disconnected(&clusters.labels) {
        return Some(format!(
            "{:?} and {:?} share a cluster, but are not connected by main pairs in it",
            name(u),
            name(v)
        ));
    }
    let Some((u, v)) = dataset.broken_rule(&clusters.labels) else {
        return dataset.broken_limit(&clusters.labels);
    };
    let together = clusters.labels[u as usize] == clusters.labels[v as usize];
    Some(format!("a rule keeps {:?} and {:?} {}", name(u), name(v), if together { "apart" } else { "together" }))
}
