//! `corrclust reduce`

use std::path::{Path, PathBuf};

use corrclust::hardness::{Multicut, Reduction, Witness};
use corrclust_io::{
    Error, Output, Result, Table, check_outputs, read_formula, read_graph, read_labels, read_multicut, write_gr,
    write_multicut, write_witness,
};

use crate::Outcome;
use crate::signals::StopSignals;
use crate::summary::Summary;

const EXAMPLES: &str = "\
Examples:
  corrclust reduce sat formula.cnf -o tree.gr                 prints the budget, say 6
  corrclust solve tree.gr --budget 6 -o clusters.csv
  corrclust reduce sat formula.cnf --clusters clusters.csv    prints a satisfying assignment
  corrclust reduce clique graph.col --size 5 -o star.gr
  corrclust reduce matching cut.txt --budget 3 -o matching.gr";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, subcommand_value_name = "CONSTRUCTION", subcommand_help_heading = "Constructions")]
pub struct Args {
    #[command(subcommand)]
    construction: Construction,
    /// Map this clustering of the instance back, and write the cut, assignment or clique instead
    #[arg(long, global = true, value_name = "FILE", help_heading = "Output")]
    clusters: Option<PathBuf>,
    /// Write the instance here, as a .gr file; `-` is standard output
    #[arg(short, long, global = true, value_name = "FILE", default_value = "-", help_heading = "Output")]
    output: PathBuf,
    /// Write the instance's size and budget as JSON
    #[arg(long, global = true, value_name = "JSON", help_heading = "Output")]
    summary: Option<PathBuf>,
    /// Print no summary
    #[arg(short, long, global = true, help_heading = "Output")]
    quiet: bool,
}

#[derive(clap::Subcommand)]
enum Construction {
    /// Edge Multicut, to an instance whose nonedges form a matching
    Matching(MulticutArgs),
    /// The same, subdivided so that the real pairs have degeneracy and closure at most 2
    Subdivided(MulticutArgs),
    /// Edge Multicut on a binary tree with leaves as terminals, to a binary tree
    Tree(MulticutArgs),
    /// 3-SAT, to a binary tree
    Sat {
        /// A formula in DIMACS CNF
        file: PathBuf,
        /// Also write the multicut problem that lies in between
        #[arg(long, value_name = "FILE", help_heading = "Output")]
        multicut: Option<PathBuf>,
    },
    /// Clique, to a star
    Clique {
        /// A DIMACS graph
        file: PathBuf,
        /// The size of the clique that is sought
        #[arg(long, value_name = "K")]
        size: u32,
    },
}

#[derive(clap::Args)]
struct MulticutArgs {
    /// `p multicut VERTICES EDGES PAIRS`, then `e u v` for each edge and `t s t` for each terminal pair
    file: PathBuf,
    /// The most edges that may be cut
    #[arg(long, value_name = "K")]
    budget: u32,
}

impl MulticutArgs {
    fn read(&self) -> Result<Multicut> {
        read_multicut(&self.file, self.budget)
    }
}

pub fn run(args: &Args) -> Result<Outcome> {
    let (file, between): (&Path, _) = match &args.construction {
        Construction::Matching(source) | Construction::Subdivided(source) | Construction::Tree(source) => {
            (&source.file, None)
        }
        Construction::Sat { file, multicut } => (file, multicut.as_deref()),
        Construction::Clique { file, .. } => (file, None),
    };
    let inputs: Vec<_> = args.clusters.as_deref().into_iter().chain([file]).collect();
    check_outputs(&inputs, [Some(&*args.output), args.summary.as_deref(), between].into_iter().flatten())?;

    let mut multicut = None;
    let in_source = |error: corrclust::Error| Error::from(error).in_file(file);
    let reduction = match &args.construction {
        Construction::Matching(source) => Reduction::matching(&source.read()?),
        Construction::Subdivided(source) => Reduction::subdivided(&source.read()?),
        Construction::Tree(source) => Reduction::tree(&source.read()?),
        Construction::Clique { size, .. } => Reduction::star(&read_graph(file)?, *size),
        Construction::Sat { .. } => {
            let formula = read_formula(file)?;
            multicut = between.map(|_| formula.to_multicut()).transpose().map_err(in_source)?;
            Reduction::formula(&formula)
        }
    };
    let reduction = reduction.map_err(in_source)?;
    let (problem, budget) = (reduction.problem(), reduction.budget());
    let (vertices, pairs) = (problem.vertex_count(), problem.instance().pair_count());
    let witness = args.clusters.as_deref().map(|path| map_back(&reduction, path)).transpose()?;

    let _finish_writing = StopSignals::catch()?;
    let mut outputs = vec![Output::stage(&args.output, |out| match &witness {
        Some(witness) => write_witness(out, witness),
        None => write_gr(out, problem),
    })?];
    if let Some((path, multicut)) = between.zip(multicut) {
        outputs.push(Output::stage(path, |out| write_multicut(out, &multicut))?);
    }
    let mut summary = Summary::default();
    summary.extend(serde_json::json!({ "vertices": vertices, "pairs": pairs, "budget": budget }));
    summary.line("instance", format!("{vertices} vertices, {pairs} pairs"));
    summary.line("budget", budget.to_string());
    summary.finish(outputs, args.summary.as_deref(), args.quiet)?;
    Ok(Outcome::Answered)
}

fn map_back(reduction: &Reduction, clusters: &Path) -> Result<Witness> {
    let labels = read_labels(&Table::File(clusters.into()), reduction.problem().vertex_count())?;
    reduction.map_back(&labels).map_err(|error| Error::from(error).in_file(clusters))
}
