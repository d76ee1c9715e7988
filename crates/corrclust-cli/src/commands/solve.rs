//! `corrclust solve`

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Instant;

use corrclust::analysis::Partition;
use corrclust::kernel::Answer;
use corrclust::parallel;
use corrclust::{Control, Progress};
use corrclust_app::report::{Allowance, Page};
use corrclust_app::{Clustered, Dataset, Run, answer_summary, read_overlapping, statistics_json, statistics_lines};
use corrclust_io::{Output, Result, Table, check_outputs};

use crate::Outcome;
use crate::args::{ClustersOutput, FindingsArgs, InputArgs, SolverOptions, shareable_words};
use crate::progress::ProgressLine;
use crate::signals::StopSignals;
use crate::summary::{self, Summary};

const EXAMPLES: &str = "\
Examples:
  corrclust solve predictions.parquet -o out.parquet        Splink's predictions, as they are
  corrclust solve predictions.parquet --one-per-source      no two records of one source together
  corrclust solve similarities.tsv --threshold 20           scores below 20 count against a pair
  corrclust solve t.csv --id-columns a,b --weight-column c  columns with unusual names
  corrclust solve t.csv --labels reviewed.csv               keep what a review decided
  corrclust solve new.csv --previous old.csv --freeze       add records to earlier clusters
  corrclust solve t.csv --start old.csv --time-limit 60     improve an earlier result for a minute
  corrclust solve graph.gr --exact --certificate proof      prove the optimum, and keep the proof
  corrclust solve graph.gr --budget 15                      does some clustering cost at most 15?
  corrclust solve - --output-format edits < graph.gr        PACE's protocol

Ctrl-C or SIGTERM ends the search and writes the best clustering so far.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    solver: SolverOptions,
    /// Begin from these clusters and return nothing worse; new vertices start alone
    #[arg(long, value_name = "CLUSTERS", help_heading = "Effort")]
    start: Option<PathBuf>,
    /// Answer only whether some clustering costs at most K: yes, no, or unknown if time runs out
    #[arg(long, value_name = "K", conflicts_with = "no_bound", allow_hyphen_values = true, help_heading = "Effort")]
    budget: Option<f64>,
    #[command(flatten)]
    output: ClustersOutput,
    /// Write cost, bound, status and how the input was read, as JSON
    #[arg(long, value_name = "JSON", help_heading = "Output")]
    summary: Option<PathBuf>,
    /// Write a proof of the lower bound, for `verify` to check
    #[arg(long, value_name = "FILE", conflicts_with = "no_bound", help_heading = "Output")]
    certificate: Option<PathBuf>,
    #[command(flatten)]
    findings: FindingsArgs,
    /// Print no summary and no progress
    #[arg(short, long, help_heading = "Output")]
    quiet: bool,
    /// Also print the time of each phase, and what each technique achieved
    #[arg(short, long, conflicts_with = "quiet", help_heading = "Output")]
    verbose: bool,
}

impl Args {
    /// The file of the earlier clusters, if the output replaces it.
    fn replaced(&self) -> Option<&Path> {
        let earlier = self.input.previous().filter(|path| path.is_file())?;
        (earlier.canonicalize().ok()? == self.output.path().canonicalize().ok()?).then_some(earlier)
    }
}

pub fn run(args: &Args, words: &[OsString], began: Instant) -> Result<Outcome> {
    // The clusters may replace those of --start and --previous, which they follow on; nothing else may replace an input.
    let other_outputs = [&args.summary, &args.certificate].into_iter().flatten().map(PathBuf::as_path);
    let other_outputs = other_outputs.chain(args.findings.paths());
    let mut inputs: Vec<_> = args.input.paths().into_iter().chain(args.findings.inputs()).collect();
    let replaced = args.replaced().and_then(|earlier| inputs.iter().position(|&path| path == earlier));
    let replaceable: Vec<_> = replaced.map(|at| inputs.remove(at)).into_iter().chain(args.start.as_deref()).collect();
    check_outputs(&inputs, other_outputs.clone().chain([args.output.path()]))?;
    check_outputs(&replaceable, other_outputs.chain(args.output.is_edits().then(|| args.output.path())))?;
    args.output.check()?;
    args.findings.check()?;

    // One set of threads serves the reading, the solving and the writing.
    parallel::with_threads(corrclust_app::memory::threads(args.solver.threads), || solve(args, words, began))
}

fn solve(args: &Args, words: &[OsString], began: Instant) -> Result<Outcome> {
    let dataset = args.input.read_within(args.solver.threads, args.solver.memory_limit)?;
    args.replaced().map(|earlier| dataset.check_replacing(earlier)).transpose()?;
    args.output.check_ids(&dataset, args.findings.tables())?;
    let shown = args.findings.shown.read(&dataset)?;
    let mut summary = Summary::of_input(&dataset, began);
    if let missing @ 1.. = shown.missing() {
        summary.line("records", format!("no row for {missing} of the {} ids", dataset.ids.len()));
    }
    if let unpaired @ 1.. = shown.unpaired() {
        summary
            .line("records", format!("no pair, and so no cluster, for {unpaired} of the rows; --vertices adds them"));
    }
    let start = args.start.as_ref().map(|path| read_start(path.clone(), &dataset, &mut summary)).transpose()?;
    let settings = args
        .solver
        .settings_since(began, &dataset)?
        .with_start(start)
        .with_budget(args.budget)
        .with_certificate(args.certificate.is_some());
    let settings = args.findings.leave_room(settings, &dataset, &shown)?;

    let signals = StopSignals::catch()?;
    let Run { solution, answer } = {
        let line = ProgressLine::new(args.quiet);
        let show = |progress| line.show(progress);
        let control = Control::default().with_stop(signals.flag()).with_progress(&show);
        corrclust_app::run(&dataset, &settings, control)?
    };
    if let Some((answer, budget)) = answer.zip(args.budget) {
        add_answer(&mut summary, answer, budget);
    }
    summary.add_solution(&dataset, &solution, signals.were_sent());
    let clustered = Clustered::new(&dataset, Partition::new(&solution.labels)?)?;
    let against = dataset.joined_against_score(&solution.labels).map(|pairs| pairs.len());
    summary.json["joined_against_score"] = against.into();
    if let Some(count @ 1..) = against {
        summary.line("joined", format!("{}; see `explain`", corrclust_app::report::against_score_text(count)));
    }
    if let Some((text, counts)) = clustered.change_summary() {
        summary.line("changes", text);
        summary.json["changes"] = counts;
    }
    summary.json["statistics"] = statistics_json(&solution.statistics);
    if args.verbose {
        statistics_lines(&solution.statistics).into_iter().for_each(|(label, text)| summary.line(label, text));
    }

    // No file is replaced until all have been written.
    let mut outputs = Vec::new();
    if let Some(path) = &args.certificate {
        let proof =
            solution.certificate.as_ref().ok_or_else(|| corrclust_io::Error::new("the solver gave no certificate"))?;
        outputs.push(Output::stage(path, |out| Ok(out.write_all(proof)?))?);
    }
    outputs.extend(args.findings.stage_tables(&clustered, args.output.is_for_spreadsheet())?);
    if let Some(path) = &args.findings.report {
        let audit = args.findings.audit.as_ref().map(|table| clustered.audit(table)).transpose()?;
        let page = Page {
            title: &args.input.file.file_name().unwrap_or_default().to_string_lossy(),
            clustered: &clustered,
            history: &solution.history,
            end: Progress { seconds: solution.seconds, cost: solution.cost, lower_bound: solution.lower_bound },
            status: solution.status,
            shown: &shown,
            audit: audit.as_ref(),
            // Labels change the clusters, and an audit speaks only of those that it was drawn from.
            command: &shareable_words(words, "--audit"),
            allowance: Allowance::after(&args.solver.settings()?, began, &dataset.problem, &shown),
        };
        outputs.push(Output::stage(path, |out| page.write(out))?);
    }
    // Last, since a run that fails can be repeated only while the earlier clusters are there.
    outputs.push(args.output.stage(&clustered)?);
    summary.finish(outputs, args.summary.as_deref(), args.quiet)?;
    Ok(Outcome::Answered)
}

fn add_answer(summary: &mut Summary, answer: Answer, budget: f64) {
    summary.extend(answer_summary(answer, budget));
    let why = match answer {
        Answer::Yes => format!("the clusters cost at most {budget}"),
        Answer::No(reason) => reason.to_string(),
        Answer::Unknown => format!("the run ended with {budget} between its bound and its cost"),
    };
    summary.line("answer", format!("{}: {why}", answer.name()));
}

fn read_start(path: PathBuf, dataset: &Dataset, summary: &mut Summary) -> Result<Vec<u32>> {
    let clusters = read_overlapping(&Table::File(path), &dataset.ids)?;
    let (new, vanished) = (clusters.missing.len(), clusters.unknown.len());
    let cost = dataset.problem.cost(&clusters.labels);
    let keeps_rules = dataset.problem.rules().allow(&clusters.labels);
    summary.json["start"] =
        serde_json::json!({ "cost": cost, "new": new, "vanished": vanished, "keeps_rules": keeps_rules });
    let broken = match dataset.problem.disconnected(&clusters.labels) {
        _ if !keeps_rules => "; it breaks a rule, so the result may cost more",
        Some(_) => "; a cluster is not connected, so the result may cost more",
        None => "",
    };
    summary.line("start", format!("cost {}, {new} new vertices, {vanished} vanished{broken}", summary::number(cost)));
    Ok(clusters.labels)
}
