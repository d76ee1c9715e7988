//! A problem with its ids.

use std::path::PathBuf;
use std::sync::Arc;

use arrow_array::{ArrayRef, Float64Array, RecordBatch};
use arrow_schema::Schema;
use corrclust::stats::Stats;
use corrclust::{Pair, parallel};
use corrclust_app::Dataset;
use corrclust_io::{Ids, Output};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::error::raise;
use crate::options::read_options;
use crate::run::{Length, run};
use crate::source::Source;
use crate::table::Columns;

#[pyclass(frozen, module = "corrclust._native")]
pub struct Problem(pub Arc<Dataset>);

impl Problem {
    /// A problem that was made, not read: as if from a `.gr` file, on the ids `1..=n`.
    pub fn made(problem: corrclust::Problem) -> Self {
        Self(Arc::new(Dataset::made(problem)))
    }

    /// Runs a few passes over the problem without the GIL.
    pub fn pass<T: Send + 'static>(
        &self,
        py: Python,
        work: impl FnOnce(&Dataset) -> corrclust_io::Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let dataset = Arc::clone(&self.0);
        let length = Length::of_passes(dataset.ids.len() + dataset.problem.instance().pair_count());
        run(py, length, move || parallel::with_threads(0, || work(&dataset)))?.map_err(raise)
    }
}

#[pymethods]
impl Problem {
    #[new]
    fn new(py: Python, source: &Bound<PyAny>, options: &Bound<PyDict>) -> PyResult<Self> {
        let (options, source) = (read_options(options)?, Source::new(source)?);
        let dataset = run(py, source.length(py, &options), move || {
            let can_repeat = match &*source {
                Source::File(path) => path.is_file() || path.is_dir(),
                other => !matches!(other, Source::Stream(_)),
            };
            let read = move |options: &corrclust_app::Options| {
                source.lend(|input| corrclust_app::read_and_keep(input, options))
            };
            let mut dataset = read(&options)?;
            if can_repeat {
                dataset.keep_origin(&options, read);
            }
            Ok::<_, corrclust_io::Error>(dataset)
        })?;
        Ok(Self(Arc::new(dataset.map_err(raise)?)))
    }

    fn at_resolution(&self, py: Python, resolution: f64) -> PyResult<Self> {
        self.pass(py, move |dataset| dataset.at_resolution(resolution)).map(|dataset| Self(Arc::new(dataset)))
    }

    fn __len__(&self) -> usize {
        self.0.ids.len()
    }

    fn has_sources(&self) -> bool {
        self.0.ids.has_sources()
    }

    fn summary(&self) -> String {
        self.0.summary().to_string()
    }

    fn describe(&self) -> Vec<(&'static str, String)> {
        self.0.describe()
    }

    fn records(&self, py: Python) -> PyResult<Columns> {
        self.pass(py, |Dataset { ids, .. }| {
            let columns = record_columns(ids, 0..ids.len() as u32, ["source", "id"])?.into_iter();
            let (fields, arrays): (Vec<_>, _) = columns.map(|(name, array)| (ids.field(name, &array), array)).unzip();
            Ok(Columns(RecordBatch::try_new(Schema::new(fields).into(), arrays)?))
        })
    }

    fn pairs(&self, py: Python) -> PyResult<Columns> {
        self.pass(py, |dataset| pair_table(&dataset.ids, &dataset.problem.pairs().collect::<Vec<_>>()))
    }

    fn stats(&self, py: Python) -> PyResult<String> {
        let dataset = Arc::clone(&self.0);
        dataset.problem.check_unlayered("stats").map_err(raise)?;
        run(py, Length::Any, move || corrclust_app::stats_summary(&Stats::of(&dataset.problem)).to_string())
    }

    fn write_gr(&self, py: Python, path: PathBuf) -> PyResult<()> {
        self.pass(py, move |dataset| Output::write(&path, |out| corrclust_io::write_gr(out, &dataset.problem)))
    }
}

/// The sources of some vertices, if this is a link job, and their ids.
fn record_columns(
    ids: &Ids,
    vertices: impl Iterator<Item = u32> + Clone,
    [source, id]: [&'static str; 2],
) -> corrclust_io::Result<Vec<(&'static str, ArrayRef)>> {
    let sources = ids.source_array(vertices.clone())?.map(|array| (source, array));
    Ok(sources.into_iter().chain([(id, ids.id_array(vertices)?)]).collect())
}

/// Each record, and the smallest member of its cluster.
pub fn cluster_table(ids: &Ids, labels: &[u32]) -> corrclust_io::Result<Columns> {
    corrclust_io::cluster_batch(ids, labels, None).map(Columns)
}

/// Pairs under their ids, as a table that reads back as it is.
pub fn pair_table(ids: &Ids, pairs: &[Pair]) -> corrclust_io::Result<Columns> {
    let left = record_columns(ids, pairs.iter().map(|pair| pair.u), ["source_l", "id_l"])?;
    let right = record_columns(ids, pairs.iter().map(|pair| pair.v), ["source_r", "id_r"])?;
    let weights: ArrayRef = Arc::new(Float64Array::from_iter_values(pairs.iter().map(|pair| pair.weight)));
    Columns::of(left.into_iter().chain(right).chain([("weight", weights)]))
}
