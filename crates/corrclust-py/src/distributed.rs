//! What the tasks of the Spark module call.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Int32Type, Int64Type};
use arrow_array::{ArrayRef, Int32Array, Int64Array, LargeBinaryArray};
use arrow_schema::DataType;
use corrclust::analysis::{self, Design, Question};
use corrclust::distributed::{Fault, Job, Key, Letter, Next, Record, TOPICS_PER_STEP, Totals};
use corrclust::{Repeats, Rules, parallel};
use corrclust_app::parts::{Digest, read_for_names};
use corrclust_io::Named;
use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::clustering::Clustering;
use crate::error::raise;
use crate::options::{read_options, settings};
use crate::problem::Problem;
use crate::source::Source;
use crate::table::{Columns, stream};

type Vector<'py, T> = PyReadonlyArray1<'py, T>;
/// Cost, lower bound, and for a network its objective with the bound on that.
type Figures = (f64, f64, Option<[f64; 2]>);

/// Two vertices, whether they are together, the doubt, and the pairs at stake.
type Asked = (u32, u32, bool, f64, u64);

/// The steps of one run of [`corrclust::distributed`]. Letters are tables of `topic`, `to`, `from`, `part` and `bytes`.
#[pyclass(frozen, module = "corrclust._native")]
pub struct Steps(Job);

/// [`Job`] as a dict.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Terms {
    size: u64,
    task_pairs: u64,
    unlisted: f64,
    network: Option<(String, f64)>,
    repeats: String,
    max_size: Option<u32>,
    joins_ties: bool,
}

#[pymethods]
impl Steps {
    #[classattr]
    const TOPICS_PER_STEP: u32 = TOPICS_PER_STEP;

    #[new]
    fn new(terms: Terms, keywords: &Bound<PyDict>) -> PyResult<Self> {
        let Terms { size, task_pairs, unlisted, max_size, joins_ties, .. } = terms;
        let network = terms.network.map(|(name, resolution)| name.parse().map(|objective| (objective, resolution)));
        let repeats = Repeats::ALL.iter().find(|(name, _)| *name == terms.repeats).map(|entry| entry.1);
        let (network, repeats) = (network.transpose().map_err(raise)?, repeats.unwrap_or_default());
        Ok(Self(Job {
            size,
            task_pairs,
            unlisted,
            network,
            repeats,
            max_size,
            joins_ties,
            settings: settings(keywords)?,
        }))
    }

    fn post_pairs(&self, part: u64, ends: [Vector<i64>; 2], weights: Vector<f64>) -> PyResult<Columns> {
        let ends = ends[0].as_slice()?.iter().zip(ends[1].as_slice()?);
        let pairs: Vec<_> =
            ends.zip(weights.as_slice()?).map(|((&a, &b), &weight)| (a as Key, b as Key, weight)).collect();
        table(self.0.post(part, &pairs, &[]))
    }

    /// Takes keys, bundles, sources (or -1) and whether each heads a frozen cluster.
    fn post_records(&self, part: u64, columns: [Vector<i64>; 4], masses: Vector<f64>) -> PyResult<Columns> {
        let [keys, bundles, sources, frozen] = columns.each_ref().map(|column| column.as_array());
        let record = |(row, &mass)| {
            let source = u32::try_from(sources[row]).unwrap_or(Rules::NO_SOURCE);
            (keys[row] as Key, Record { mass, source, bundle: bundles[row] as Key, frozen: u8::from(frozen[row] != 0) })
        };
        table(self.0.post(part, &[], &masses.as_slice()?.iter().enumerate().map(record).collect::<Vec<_>>()))
    }

    /// The topics to read and to keep; or, at the end, that of the clusters twice, and the figures.
    fn next(&self, history: Vec<Totals>) -> (Vec<u32>, Vec<u32>, Option<Figures>) {
        match self.0.next(&history) {
            Next::Step(step) => (step.reads, step.keeps, None),
            Next::Done(end) => (vec![end.topic], vec![end.topic], Some((end.cost, end.lower_bound, end.quality))),
        }
    }

    /// Runs one task. A `ValueError` has as its second argument the key of the record that it is about, if any.
    fn perform(&self, py: Python, history: Vec<Totals>, inbox: &Bound<PyAny>) -> PyResult<(Columns, Totals)> {
        let letters = letters(inbox)?;
        let work = || self.0.perform(&history, letters[0].to, letters);
        match py.detach(|| parallel::with_threads(self.0.settings.threads, work)) {
            Ok((sent, totals)) => Ok((table(sent)?, totals)),
            Err(Fault::Region(error)) => Err(raise(error)),
            Err(fault @ (Fault::CannotLink(key) | Fault::Distinct(key) | Fault::TooLarge(key))) => {
                Err(PyValueError::new_err((fault.to_string(), key as i64)))
            }
            Err(fault) => Err(PyValueError::new_err(fault.to_string())),
        }
    }

    /// The `node` and `cluster` of each record in the last letters to one address.
    fn clusters(&self, history: Vec<Totals>, inbox: &Bound<PyAny>) -> PyResult<Columns> {
        let clusters = self.0.clusters(&history, letters(inbox)?);
        let (nodes, labels) = (clusters.iter().map(|entry| entry.0), clusters.iter().map(|entry| entry.1));
        Columns::of([("node", longs(nodes)), ("cluster", longs(labels))]).map_err(raise)
    }
}

fn longs(values: impl Iterator<Item = u64>) -> ArrayRef {
    Arc::new(Int64Array::from_iter_values(values.map(|value| value as i64)))
}

fn table(letters: Vec<Letter>) -> PyResult<Columns> {
    let ints = |field: fn(&Letter) -> u32| -> ArrayRef {
        Arc::new(Int32Array::from_iter_values(letters.iter().map(|letter| field(letter) as i32)))
    };
    let columns = [
        ("topic", ints(|letter| letter.topic)),
        ("to", longs(letters.iter().map(|letter| letter.to))),
        ("from", longs(letters.iter().map(|letter| letter.from))),
        ("part", ints(|letter| letter.part)),
        ("bytes", Arc::new(LargeBinaryArray::from_iter_values(letters.iter().map(|letter| &letter.bytes)))),
    ];
    Columns::of(columns).map_err(raise)
}

fn letters(inbox: &Bound<PyAny>) -> PyResult<Vec<Letter>> {
    let mut letters = Vec::new();
    for batch in stream(inbox)? {
        let batch = batch.map_err(raise)?;
        let [topics, parts] = [0, 3].map(|column| batch.column(column).as_primitive::<Int32Type>());
        let [to, from] = [1, 2].map(|column| batch.column(column).as_primitive::<Int64Type>());
        let bytes = arrow_cast::cast(batch.column(4), &DataType::LargeBinary).map_err(raise)?;
        letters.extend((0..batch.num_rows()).map(|row| Letter {
            topic: topics.value(row) as u32,
            to: to.value(row) as u64,
            from: from.value(row) as u64,
            part: parts.value(row) as u32,
            bytes: bytes.as_binary::<i64>().value(row).into(),
        }));
    }
    Ok(letters)
}

/// The mass of each record, and whether pairs that weigh nothing are joined.
#[pyfunction]
pub fn model<'py>(py: Python<'py>, problem: &Problem) -> (Bound<'py, PyArray1<f64>>, bool) {
    let masses = (0..problem.0.ids.len() as u32).map(|v| problem.0.problem.mass(v));
    (PyArray1::from_iter(py, masses), problem.0.reading.joins_ties)
}

/// All questions on a clustering. `bits` are those of a weight of 1, and of one of -1.
#[pyfunction]
pub fn questions(problem: &Problem, clustering: &Clustering, bits: [f64; 2]) -> PyResult<Vec<Asked>> {
    let clustering = analysis::Clustering::of(&problem.0.problem, clustering.partition.clone()).map_err(raise)?;
    let odds = |weight: f64| weight.abs() * bits[usize::from(weight < 0.0)];
    let row = |Question { records: (u, v), together, doubt, pairs_at_stake }| (u, v, together, doubt, pairs_at_stake);
    Ok(parallel::with_threads(1, || clustering.questions(usize::MAX, &odds)).into_iter().map(row).collect())
}

/// See [`corrclust_app::Dataset::bits_of_weights`].
#[pyfunction]
pub fn bits_of_weights(problem: &Problem, mean: f64) -> [f64; 2] {
    problem.0.bits_of_weights(mean)
}

/// See [`read_for_names`]. Also gives the digest of this part.
#[pyfunction]
pub fn part_for_names(
    source: &Bound<PyAny>,
    options: &Bound<PyDict>,
    whole: Option<(u64, u8)>,
) -> PyResult<(Problem, (u64, u8))> {
    let (options, whole) = (read_options(options)?, whole.map(|(sum, kinds)| Digest { sum, kinds }));
    let dataset = Source::new(source)?.lend(|input| read_for_names(input, &options, whole)).map_err(raise)?;
    let Digest { sum, kinds } = dataset.digest();
    Ok((Problem(Arc::new(dataset)), (sum, kinds)))
}

/// The strata of an audit, by the numbers of the pairs that are joined, and of the listed ones that are not.
#[pyclass(frozen, module = "corrclust._native")]
pub struct AuditDesign(Design);

#[pymethods]
impl AuditDesign {
    #[new]
    fn new(joined: u64, parted: u64) -> Self {
        Self(Design::new(joined, parted))
    }

    fn sizes(&self) -> Vec<u64> {
        self.0.sizes().to_vec()
    }

    fn draw(&self, limit: usize, seed: u64) -> Vec<(usize, u64, f64)> {
        self.0.draw(limit, seed)
    }

    /// The figures as JSON, unless a stratum has no answer.
    fn estimate(&self, answers: Vec<(usize, bool)>, is_cut: bool) -> Option<String> {
        let known = answers.into_iter().filter(|answer| answer.0 < self.0.sizes().len());
        Some(corrclust_app::Audited { estimates: self.0.estimate(known)?, is_cut }.json().to_string())
    }
}
