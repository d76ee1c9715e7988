//! Holding clusters against an input: for explanations, against the truth, and over thresholds.

use corrclust::analysis::{self, Evaluation, Grade, Trial, Truth};
use corrclust::{Control, Problem, Settings, Vertex};
use hashbrown::HashMap;
use serde_json::{Value, json};

use crate::error::{bail, quote};
use crate::read::{Scores, in_table, with_scores};
use crate::{Clusters, Dataset, Error, Ids, Input, ReadOptions, Result, Scale, Table, read_clusters};

/// Reads a clustering that lists exactly the vertices of an input.
pub fn read_clustering(table: &Table, ids: &Ids) -> Result<Vec<u32>> {
    let clusters = read_clusters(table, ids)?;
    let fault = match (&clusters.unknown[..], &clusters.missing[..]) {
        ([], []) => return Ok(clusters.labels),
        ([(name, _), ..], _) => format!("{} is in no pair; if it is a record, list it with --vertices", quote(name)),
        (_, [v, ..]) => format!("{} has no cluster", quote(&*ids.name(*v))),
    };
    Err(in_table(Error::new(fault), table))
}

/// Grades a clustering, and connected components, against the true clusters of some records.
pub fn evaluate(dataset: &Dataset, labels: &[u32], truth: &Table) -> Result<Evaluation> {
    Ok(Evaluation::new(&dataset.problem, labels, &read_truth(truth, &dataset.ids)?))
}

/// Reads clusters that may omit vertices and list other records, but must have some in common with the input.
pub fn read_overlapping(table: &Table, ids: &Ids) -> Result<Clusters> {
    let clusters = read_clusters(table, ids)?;
    if clusters.missing.len() == ids.len() && !clusters.unknown.is_empty() {
        return Err(in_table(Error::new("none of these ids is in the input"), table));
    }
    Ok(clusters)
}

fn read_truth(table: &Table, ids: &Ids) -> Result<Truth> {
    let clusters = read_overlapping(table, ids)?;
    if clusters.missing.len() == ids.len() {
        return Err(in_table(Error::new("the truth lists no record"), table));
    }
    let mut unpaired = HashMap::new();
    for (name, label) in &clusters.unknown {
        if unpaired.insert(name, label).is_some_and(|earlier| earlier != label) {
            return Err(in_table(Error::new(format_args!("{} is in two clusters", quote(name))), table));
        }
    }
    let mut unpaired: Vec<_> = unpaired.into_values().map(|&label| (None, label)).collect();
    unpaired.sort_unstable();
    let mut missing = clusters.missing.iter().peekable();
    let paired = (0 as Vertex..).zip(&clusters.labels).filter(|(v, _)| missing.next_if_eq(&v).is_none());
    Ok(Truth::new(paired.map(|(v, &label)| (Some(v), label)).chain(unpaired)))
}

/// The thresholds of a sweep. With none, they are chosen to suit the input.
#[derive(Clone, Debug, Default)]
pub struct Thresholds {
    /// On the scale of the input.
    pub values: Vec<f64>,
    /// As probabilities, for probabilities and log-odds.
    pub probabilities: Vec<f64>,
}

/// Clusters an input at each threshold. It is read once, and each trial is what a single run gives.
pub fn sweep(
    input: Input,
    options: &ReadOptions,
    thresholds: &Thresholds,
    truth: Option<&Table>,
    settings: &Settings,
    control: Control,
) -> Result<Vec<Trial>> {
    if options.threshold.is_some() || options.threshold_probability.is_some() {
        bail!("a sweep takes --thresholds or --threshold-probabilities, not a single threshold");
    }
    let Thresholds { values, probabilities } = thresholds;
    if !values.is_empty() && !probabilities.is_empty() {
        bail!("give --thresholds or --threshold-probabilities, not both");
    }
    let options_at = |point| match probabilities.is_empty() {
        true => ReadOptions { threshold: Some(point), ..options.clone() },
        false => ReadOptions { threshold_probability: Some(point), ..options.clone() },
    };
    let given = [&values[..], probabilities].concat();
    given.iter().try_for_each(|&point| options_at(point).check())?;
    with_scores(input, options, |scores| {
        let truth = truth.map(|table| read_truth(table, &scores.ids)).transpose()?;
        let points = if given.is_empty() { usual_thresholds(&scores)? } else { given };
        let problem_at = |point| scores.weigh(scores.pairs.clone(), &options_at(point)).map(|(problem, _)| problem);
        analysis::sweep(&points, problem_at, truth.as_ref(), settings, control)
    })
}

fn usual_thresholds(scores: &Scores) -> Result<Vec<f64>> {
    Ok(match scores.reading.scale {
        None => bail!("the input has no weights, so a threshold has nothing to act on"),
        Some(Scale::Probability) => vec![0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99],
        Some(Scale::LogOdds) => vec![-6.0, -4.0, -2.0, 0.0, 2.0, 4.0, 6.0],
        Some(Scale::Linear) => {
            let problem = Problem::new(scores.ids.len(), scores.pairs.clone(), 0.0, scores.reading.repeats)?;
            let mut weights: Vec<_> = problem.pairs().map(|pair| pair.weight).collect();
            weights.sort_unstable_by(f64::total_cmp);
            let deciles = (1..10).filter_map(|tenth| weights.get(tenth * weights.len() / 10));
            let mut rounded: Vec<f64> = deciles.filter_map(|weight| format!("{weight:.2e}").parse().ok()).collect();
            rounded.dedup();
            rounded
        }
    })
}

/// An evaluation as a JSON object.
pub fn evaluation_json(evaluation: &Evaluation) -> Value {
    let Evaluation { grade, components, records, unpaired, unlabelled } = evaluation;
    with_grades(json!({ "records": records, "unpaired": unpaired, "unlabelled": unlabelled }), grade, components)
}

/// A sweep as a JSON array, with one flat object for each threshold.
pub fn sweep_json(trials: &[Trial]) -> Value {
    let row = |Trial { threshold, cost, lower_bound, status, grade, components }: &Trial| {
        let head = json!({ "threshold": threshold, "cost": cost, "lower_bound": lower_bound, "status": status.name() });
        with_grades(head, grade, components)
    };
    trials.iter().map(row).collect()
}

fn with_grades(mut object: Value, grade: &Grade, components: &Grade) -> Value {
    for (prefix, grade) in [("", grade), ("components_", components)] {
        let scores = grade.scores.iter().flat_map(|scores| scores.named()).map(|(name, score)| (name, json!(score)));
        for (name, value) in
            [("clusters", json!(grade.clusters)), ("largest", json!(grade.largest))].into_iter().chain(scores)
        {
            object[format!("{prefix}{name}")] = value;
        }
    }
    object
}
