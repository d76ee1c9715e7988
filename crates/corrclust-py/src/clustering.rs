//! A clustering of a problem: its table, its explanations and its grades.

use std::path::PathBuf;
use std::sync::Arc;

use corrclust::analysis::{self, Evidence, Partition, Reason, Rule};
use corrclust::{Progress, Status, Vertex};
use corrclust_app::{Clustered, Shown, report};
use corrclust_app::{Dataset, Resolutions, Review, SampleKind, Sweep, Thresholds, TruthTable};
use corrclust_io::{Named, Output, TableFormat};
use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::{PyDict, PyList};
use serde_json::{Value, json};

use crate::error::raise;
use crate::options::{read_options, settings};
use crate::problem::{Problem, pair_table};
use crate::run::{Length, run, run_watched};
use crate::source::Source;
use crate::table::{Columns, side_table};

/// Words for people, and the same as JSON. In the JSON a vertex is `{"vertex": number}`.
type Account = (String, String);

#[pyclass(frozen, module = "corrclust._native")]
pub struct Clustering {
    problem: Problem,
    pub partition: Partition,
}

impl Clustering {
    pub fn of(problem: &Problem, labels: &[u32]) -> PyResult<Self> {
        Ok(Self { problem: Problem(Arc::clone(&problem.0)), partition: Partition::new(labels).map_err(raise)? })
    }

    fn question<T: Send + 'static>(
        &self,
        py: Python,
        ask: impl FnOnce(&Clustered) -> corrclust_io::Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let partition = self.partition.clone();
        self.problem.pass(py, move |dataset| ask(&Clustered::new(dataset, partition)?))
    }
}

#[pymethods]
impl Clustering {
    #[new]
    fn new(py: Python, problem: &Problem, clusters: &Bound<PyAny>) -> PyResult<Self> {
        let table = side_table(clusters)?;
        Self::of(problem, &problem.pass(py, move |dataset| corrclust_app::read_clustering(&table, &dataset.ids))?)
    }

    #[staticmethod]
    fn of_labels(problem: &Problem, labels: numpy::PyReadonlyArray1<i64>) -> PyResult<Self> {
        Self::of(problem, &labels.as_array().iter().map(|&label| label as u32).collect::<Vec<_>>())
    }

    fn labels<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<i64>> {
        PyArray1::from_iter(py, self.partition.labels().iter().map(|&label| label.into()))
    }

    fn cost(&self, py: Python) -> PyResult<f64> {
        self.question(py, |Clustered { clustering, .. }| Ok(clustering.problem().cost(clustering.labels())))
    }

    fn broken_rule(&self, py: Python) -> PyResult<Option<(Vertex, Vertex)>> {
        self.question(py, |clustered| Ok(clustered.dataset.broken_rule(clustered.clustering.labels())))
    }

    fn broken_limit(&self, py: Python) -> PyResult<Option<String>> {
        self.question(py, |clustered| Ok(clustered.dataset.broken_limit(clustered.clustering.labels())))
    }

    fn disconnected(&self, py: Python) -> PyResult<Option<(Vertex, Vertex)>> {
        let partition = self.partition.clone();
        self.problem.pass(py, move |dataset| Ok(dataset.problem.disconnected(partition.labels())))
    }

    /// For a network: the objective's name, its value at this cost, and its bound and gap at this lower bound.
    fn attained(&self, cost: f64, lower_bound: f64) -> Option<(&'static str, f64, f64, f64)> {
        let attained = self.problem.0.attained(cost, lower_bound)?;
        Some((attained.name, attained.value, attained.bound, attained.gap()))
    }

    /// The cost, the lower bound that a certificate proves, and the status that it gives this clustering.
    fn check(&self, py: Python, certificate: PyBackedBytes) -> PyResult<(f64, f64, &'static str)> {
        let (dataset, partition) = (Arc::clone(&self.problem.0), self.partition.clone());
        let checked = run(py, Length::Any, move || {
            let older = dataset.problem_of_older(&certificate)?.map(|(problem, _)| problem);
            let (problem, labels) = (older.as_ref().unwrap_or(&dataset.problem), partition.labels());
            let proven = corrclust_app::verify_certificate(problem, &certificate).map_err(corrclust_io::Error::new)?;
            Ok::<_, corrclust_io::Error>((
                problem.cost(labels),
                proven.lower_bound(),
                proven.status(labels, dataset.reading.quality).name(),
            ))
        });
        checked?.map_err(raise)
    }

    /// The items of `records`, one for each vertex, in a list for each cluster.
    fn members<'py>(&self, records: &Bound<'py, PyList>) -> PyResult<Vec<Bound<'py, PyList>>> {
        let list = |members: &[Vertex]| {
            let items: PyResult<Vec<_>> = members.iter().map(|&v| records.get_item(v as usize)).collect();
            PyList::new(records.py(), items?)
        };
        self.partition.clusters().map(list).collect()
    }

    fn table(&self, py: Python) -> PyResult<Columns> {
        self.question(py, |clustered| clustered.table().map(Columns))
    }

    fn confidence(&self, py: Python) -> PyResult<Columns> {
        self.question(py, |clustered| clustered.confidence().map(Columns))
    }

    fn cohesion(&self, py: Python) -> PyResult<Columns> {
        self.question(py, |clustered| clustered.cohesion().map(Columns))
    }

    fn changes(&self, py: Python) -> PyResult<Columns> {
        self.question(py, |clustered| clustered.changes().map(Columns))
    }

    /// `asked` is whether it is an audit, its limit and its seed.
    fn review(
        &self,
        py: Python,
        asked: (bool, Option<usize>, u64),
        records: Option<&Bound<PyAny>>,
        show: Vec<String>,
        path: Option<PathBuf>,
    ) -> PyResult<Columns> {
        let records = records.map(side_table).transpose()?;
        self.question(py, move |clustered| {
            let ((audit, limit, seed), shown) = (asked, Shown::read(records.as_ref(), &show, &clustered.dataset.ids)?);
            let review = clustered.review(Review { audit, limit, seed }, &shown)?;
            path.map(|path| corrclust_app::write_review(&path, &review)).transpose()?;
            Ok(Columns(review))
        })
    }

    /// `run` is the seconds, cost and bound over time and at the end, and whether the end is optimal.
    fn report(
        &self,
        py: Python,
        title: String,
        run: (Vec<(f64, f64, f64)>, bool),
        shown: (Option<Bound<PyAny>>, Vec<String>),
        audit: Option<&Bound<PyAny>>,
        path: Option<PathBuf>,
    ) -> PyResult<String> {
        let (records, show) = shown;
        let (records, audit) = (records.as_ref().map(side_table).transpose()?, audit.map(side_table).transpose()?);
        let (course, is_optimal) = run;
        let progress = |(seconds, cost, lower_bound)| Progress { seconds, cost, lower_bound };
        let course: Vec<_> = course.into_iter().map(progress).collect();
        let status = if is_optimal { Status::Optimal } else { Status::Feasible };
        self.question(py, move |clustered| {
            let shown = &Shown::read(records.as_ref(), &show, &clustered.dataset.ids)?;
            let (&end, history) = course.split_last().expect("a run has an end");
            let allowance = report::Allowance::usual(&clustered.dataset.problem, shown);
            let audit = audit.map(|table| clustered.audit(&table)).transpose()?;
            let audit = audit.as_ref();
            let page =
                report::Page { title: &title, clustered, history, end, status, shown, audit, command: &[], allowance };
            let mut text = Vec::new();
            match path {
                Some(path) => Output::write(&path, |out| page.write(out))?,
                None => page.write(&mut text)?,
            }
            String::from_utf8(text).map_err(corrclust_io::Error::new)
        })
    }

    fn write(&self, py: Python, path: PathBuf, format: Option<&str>) -> PyResult<()> {
        let chosen = format.map(TableFormat::from_name).transpose().map_err(raise)?;
        self.question(py, move |clustered| {
            let format = chosen.unwrap_or_else(|| TableFormat::of_path(&path));
            if chosen.is_none() && format.is_bare_text() {
                clustered.dataset.check_for_formulas()?;
            }
            Output::write(&path, |out| clustered.write(out, format))
        })
    }

    fn overruled(&self, py: Python) -> PyResult<Columns> {
        self.question(py, |clustered| pair_table(&clustered.dataset.ids, &clustered.clustering.overruled()))
    }

    fn explain_all(&self, py: Python, limit: usize) -> PyResult<Account> {
        self.question(py, move |clustered| {
            clustered.check_limits()?;
            let joined = clustered.dataset.joined_against_score(clustered.clustering.labels());
            let pair = |&(u, v, score): &(Vertex, Vertex, f64)| json!([vertex(u), vertex(v), score]);
            let details = json!({
                "unlisted_together": clustered.clustering.unlisted_together(),
                "joined_against_score": joined.as_ref().map(Vec::len),
                "worst_joined": joined.iter().flatten().take(limit).map(pair).collect::<Value>(),
            });
            Ok((report::overruled_text(clustered, limit), details.to_string()))
        })
    }

    fn explain_one(&self, py: Python, record: Vertex, limit: usize) -> PyResult<Account> {
        self.question(py, move |clustered| {
            clustered.check_limits()?;
            let placement = clustered.clustering.placement(record)?;
            let moves = placement.moves.iter().take(limit).map(|step| {
                json!({
                    "to": step.to.map(vertex),
                    "extra_cost": step.extra_cost,
                    "evidence": evidence(&step.evidence),
                    "blocked_by": step.blocked_by.map(rule),
                })
            });
            let details = json!({ "evidence": evidence(&placement.evidence), "moves": Value::from_iter(moves) });
            Ok((report::placement_text(clustered, &placement, limit), details.to_string()))
        })
    }

    fn explain_two(&self, py: Python, u: Vertex, v: Vertex) -> PyResult<Account> {
        let (dataset, partition) = (Arc::clone(&self.problem.0), self.partition.clone());
        let account = run_watched(py, Length::Any, None, move |control| {
            let clustered = Clustered::new(&dataset, partition)?;
            clustered.check_limits()?;
            let relation = clustered.clustering.relation(u, v, control)?;
            let mut details = relation_details(&relation);
            details["derivation"] = json!(dataset.derivation(&clustered.clustering, u, v).map(|derivation| {
                json!({ "score": derivation.score, "bits": derivation.bits, "gain": derivation.gain })
            }));
            Ok::<_, corrclust_io::Error>((report::relation_text(&clustered, &relation), details.to_string()))
        });
        account?.map_err(raise)
    }

    fn audit(&self, py: Python, answers: &Bound<PyAny>) -> PyResult<Account> {
        let table = side_table(answers)?;
        self.question(py, move |clustered| {
            let audit = clustered.audit(&table)?;
            Ok((report::audit_text(&audit), audit.json().to_string()))
        })
    }

    fn evaluate(&self, py: Python, truth: Truth) -> PyResult<Account> {
        let (table, partition) = (truth_table(truth)?, self.partition.clone());
        self.problem.pass(py, move |dataset: &Dataset| {
            let evaluation = corrclust_app::evaluate(dataset, partition.labels(), &table)?;
            Ok((report::evaluation_text(&evaluation), corrclust_app::evaluation_json(&evaluation).to_string()))
        })
    }
}

/// A table of true clusters, and the kind of sample that they are.
type Truth<'py> = (Bound<'py, PyAny>, Option<String>);

fn truth_table((table, sample): Truth) -> PyResult<TruthTable> {
    let sample = sample.as_deref().map(SampleKind::from_name).transpose().map_err(raise)?;
    Ok(TruthTable { table: side_table(&table)?, sample })
}

#[pyfunction]
pub fn sweep(
    py: Python,
    source: &Bound<PyAny>,
    reading: &Bound<PyDict>,
    solving: &Bound<PyDict>,
    thresholds: (Vec<f64>, Vec<f64>),
    resolutions: (Vec<f64>, Option<usize>),
    truth: Option<Truth>,
) -> PyResult<Account> {
    let (options, settings) = (read_options(reading)?, settings(solving)?);
    let thresholds = Thresholds { values: thresholds.0, probabilities: thresholds.1 };
    let resolutions = Resolutions { values: resolutions.0, communities: resolutions.1 };
    let truth = truth.map(truth_table).transpose()?;
    let trials = if let Ok(problem) = source.cast::<Problem>() {
        let network = Arc::clone(&problem.get().0);
        run_watched(py, Length::Any, None, move |control| {
            corrclust_app::sweep_resolutions(&network, &resolutions, truth.as_ref(), &settings, control)
                .map(Sweep::Resolutions)
        })
    } else {
        let source = Source::new(source)?;
        run_watched(py, Length::Any, None, move |control| {
            let points = (&thresholds, &resolutions);
            source.lend(|input| corrclust_app::sweep(input, &options, points, truth.as_ref(), &settings, control))
        })
    };
    let trials = trials?.map_err(raise)?;
    Ok((trials.text(), trials.json().to_string()))
}

fn relation_details(relation: &analysis::Relation) -> Value {
    let mut details = match &relation.reason {
        Reason::Together { chain } => {
            let links = chain.iter().map(|link| json!([vertex(link.from), vertex(link.to), link.weight]));
            json!({ "together": true, "chain": Value::from_iter(links) })
        }
        Reason::Apart { evidence: between, blocked_by } => {
            json!({ "together": false, "evidence": evidence(between), "blocked_by": blocked_by.map(rule) })
        }
    };
    details["weight"] = json!(relation.weight);
    details["alternative"] = json!(relation.alternative.as_ref().map(|alternative| {
        let clusters =
            alternative.clusters.iter().map(|members| members.iter().copied().map(vertex).collect::<Value>());
        json!({ "extra_cost": alternative.extra_cost, "clusters": Value::from_iter(clusters) })
    }));
    details
}

fn vertex(v: Vertex) -> Value {
    json!({ "vertex": v })
}

fn rule(rule: Rule) -> Value {
    match rule {
        Rule::MustLink(u, v) => json!(["must_link", vertex(u), vertex(v)]),
        Rule::CannotLink(u, v) => json!(["cannot_link", vertex(u), vertex(v)]),
        Rule::SameSource(u, v) => json!(["one_per_source", vertex(u), vertex(v)]),
        Rule::NotAdjacent(u, v) => json!(["not_adjacent", vertex(u), vertex(v)]),
        Rule::Limit(limit) => json!([limit.name()]),
        Rule::Connects(v) => json!(["connects", vertex(v)]),
    }
}

fn evidence(evidence: &Evidence) -> Value {
    json!({ "positive": evidence.positive, "negative": evidence.negative, "unlisted": evidence.unlisted })
}
