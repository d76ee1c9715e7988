//! Holding clusters against an input, and against the truth.

use corrclust::analysis::{Evaluation, Grade, Sample, Truth};
use corrclust::{Pair, Vertex};
use corrclust_io::{
    Clusters, Error, Ids, Links, Named, Result, Table, quote, read_clusters, read_clusters_and_verdicts,
};
use hashbrown::{HashMap, HashSet};
use serde_json::{Value, json};

use crate::Dataset;
use crate::labels::label;

/// A [`Sample`] by its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SampleKind(pub Sample);

impl Named for SampleKind {
    const ALL: &[(&'static str, Self)] = &[("entities", Self(Sample::Entities)), ("records", Self(Sample::Records))];
}

/// True clusters, and how their records were chosen if they are not all.
#[derive(Debug)]
pub struct TruthTable {
    /// The clusters.
    pub table: Table,
    /// Needed if they omit a record of the input.
    pub sample: Option<SampleKind>,
}

/// Reads a clustering that lists exactly the vertices of an input.
pub fn read_clustering(table: &Table, ids: &Ids) -> Result<Vec<u32>> {
    let clusters = read_clusters(table, ids)?;
    Err(table.fault(match (&clusters.unknown[..], &clusters.missing[..]) {
        ([], []) => return Ok(clusters.labels),
        ([(name, _), ..], _) => {
            Error::new(format_args!("{} is in no pair", quote(name))).advise("to list it as a record", "vertices")
        }
        (_, [v, ..]) => Error::new(format_args!("{} has no cluster", quote(&*ids.name(*v)))),
    }))
}

/// Grades a clustering, and connected components, against the true clusters of some records.
pub fn evaluate(dataset: &Dataset, labels: &[u32], truth: &TruthTable) -> Result<Evaluation> {
    let truth = read_truth(truth, &dataset.ids, dataset.problem.pairs())?;
    Ok(Evaluation::new(labels, &dataset.reading.components(&dataset.problem), &truth))
}

/// Reads clusters that may omit vertices and list other records, but must have some in common with the input.
pub fn read_overlapping(table: &Table, ids: &Ids) -> Result<Clusters> {
    read_clusters(table, ids)
}

/// Verdicts on some pairs are mostly on the doubtful ones, and would give scores that say nothing of the clusters.
fn check_complete(verdicts: &Links, ids: &Ids, listed: impl Iterator<Item = Pair>) -> Result<()> {
    let rows = verdicts.iter().zip(verdicts.verdicts().unwrap_or_default());
    let judged: HashSet<_> = rows.filter_map(|(names, &verdict)| Some(label(names, verdict?, ids)?.records)).collect();
    let is_open = |&Pair { u, v, .. }: &Pair| u != v && !judged.contains(&(u.min(v), u.max(v)));
    let Some(Pair { u, v, .. }) = listed.into_iter().find(is_open) else { return Ok(()) };
    let error = Error::ambiguous(format_args!(
        "these are verdicts on some pairs, not the truth: there is none on {} and {}. If the table has every true \
         pair, keep just those rows, without the verdicts",
        quote(&*ids.name(u)),
        quote(&*ids.name(v))
    ));
    Err(error.advise("to `evaluate` the answers of an audit", "audit"))
}

/// `listed` are the pairs of the input.
pub(crate) fn read_truth(truth: &TruthTable, ids: &Ids, listed: impl Iterator<Item = Pair>) -> Result<Truth> {
    let table = &truth.table;
    let (clusters, verdicts) = read_clusters_and_verdicts(table, ids, truth.sample.is_some())?;
    if let Some(verdicts) = verdicts {
        check_complete(&verdicts, ids, listed).map_err(|error| table.fault(error))?;
    }
    if clusters.missing.len() == ids.len() {
        return Err(table.fault(Error::new("the truth lists no record of the input")));
    }
    let sample = match (truth.sample, &clusters.missing[..]) {
        (Some(SampleKind(sample)), _) => sample,
        (None, []) => Sample::Records,
        (None, omitted @ [v, ..]) => {
            let (count, all, name) = (omitted.len(), ids.len(), quote(&*ids.name(*v)));
            let error = Error::ambiguous(format_args!("the truth omits {count} of {all} records, such as {name}"))
                .advise("if it has every record of some entities", "sample=entities")
                .advise("if it labels records that were drawn one by one", "sample=records");
            return Err(table.fault(error));
        }
    };
    let mut unpaired = HashMap::new();
    for (name, label) in &clusters.unknown {
        if unpaired.insert(name, label).is_some_and(|earlier| earlier != label) {
            return Err(table.fault(Error::new(format_args!("{} is in two clusters", quote(name)))));
        }
    }
    let mut unpaired: Vec<_> = unpaired.into_values().map(|&label| (None, label)).collect();
    unpaired.sort_unstable();
    let mut missing = clusters.missing.iter().peekable();
    let paired = (0 as Vertex..).zip(&clusters.labels).filter(|(v, _)| missing.next_if_eq(&v).is_none());
    Ok(Truth::new(paired.map(|(v, &label)| (Some(v), label)).chain(unpaired)).with_sample(sample))
}

/// An evaluation as a JSON object.
pub fn evaluation_json(evaluation: &Evaluation) -> Value {
    let Evaluation { grade, components, records, unpaired, unlabelled, .. } = evaluation;
    with_grades(json!({ "records": records, "unpaired": unpaired, "unlabelled": unlabelled }), grade, components)
}

pub(crate) fn with_grades(mut object: Value, grade: &Grade, components: &Grade) -> Value {
    add_grade(&mut object, "", grade);
    add_grade(&mut object, "components_", components);
    object
}

pub(crate) fn add_grade(object: &mut Value, prefix: &str, grade: &Grade) {
    let scores = grade.scores.iter().flat_map(|scores| scores.named()).map(|(name, score)| (name, json!(score)));
    for (name, value) in
        [("clusters", json!(grade.clusters)), ("largest", json!(grade.largest))].into_iter().chain(scores)
    {
        object[format!("{prefix}{name}")] = value;
    }
}
