//! The pairs as Python hands them over, in a form that another thread can read.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use arrow_array::{ArrayRef, RecordBatch, RecordBatchIterator, RecordBatchReader};
use arrow_schema::SchemaRef;
use corrclust_app::Options;
use corrclust_io::{Error, Input, Table};
use numpy::ndarray::Dimension;
use numpy::{Element, PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::error::raise;
use crate::run::{Length, run};
use crate::table::{Columns, stream};

type Vector<T> = Py<PyArray1<T>>;

/// Pairs that can be read more than once, and whose number is known.
#[pyclass(frozen, module = "corrclust._native")]
pub struct Stored(pub Arc<Source>);

#[pymethods]
impl Stored {
    /// A stream that is `in_memory` needs no thread to wait for it.
    #[new]
    fn new(py: Python, source: &Bound<PyAny>, in_memory: bool) -> PyResult<Self> {
        let source = Source::new(source)?;
        let Source::Stream(stream) = &*source else { return Ok(Self(source)) };
        let stream = take(stream);
        let schema = stream.schema();
        let length = if in_memory { Length::Brief } else { Length::Any };
        let batches = run(py, length, move || stream.collect::<Result<_, _>>())?.map_err(raise)?;
        Ok(Self(Arc::new(Source::Batches(schema, batches))))
    }
}

pub enum Source {
    File(PathBuf),
    /// A stream that may be lazy and larger than memory. It can be read once.
    Stream(Mutex<Option<Box<dyn RecordBatchReader + Send>>>),
    Batches(SchemaRef, Vec<RecordBatch>),
    /// The two ends of each pair, the weights and the number of vertices.
    Edges(Py<PyArray2<i64>>, Option<Vector<f64>>, usize),
    /// The rows, columns and values of the stored entries, and the shape.
    Sparse(Vector<i64>, Vector<i64>, Option<Vector<f64>>, [usize; 2]),
    /// With the labels of its rows and of its columns, if it has them.
    Matrix(Py<PyArray2<f64>>, Option<[ArrayRef; 2]>),
}

impl Source {
    /// Takes what the package's `_inputs` module makes: a path, a table, or a tuple of a kind and contiguous arrays.
    pub fn new(source: &Bound<PyAny>) -> PyResult<Arc<Self>> {
        if let Ok(stored) = source.cast::<Stored>() {
            return Ok(Arc::clone(&stored.get().0));
        }
        Ok(Arc::new(if let Ok(tuple) = source.cast::<PyTuple>() {
            let parts = tuple.get_slice(1, tuple.len());
            match &*tuple.get_item(0)?.extract::<String>()? {
                "edges" => parts.extract().map(|(ends, weights, vertices)| Self::Edges(ends, weights, vertices))?,
                "sparse" => {
                    parts.extract().map(|(rows, columns, values, shape)| Self::Sparse(rows, columns, values, shape))?
                }
                _ => {
                    let (values, labels): (_, Option<[PyRef<Columns>; 2]>) = parts.extract()?;
                    Self::Matrix(values, labels.map(|sides| sides.map(|side| side.0.column(0).clone())))
                }
            }
        } else if let Ok(columns) = source.cast::<Columns>() {
            Self::Batches(columns.get().0.schema(), vec![columns.get().0.clone()])
        } else if let Ok(path) = source.extract() {
            Self::File(path)
        } else {
            Self::Stream(Mutex::new(Some(stream(source)?)))
        }))
    }

    pub fn length(&self, py: Python, options: &Options) -> Length {
        let rows = |batches: &[RecordBatch]| batches.iter().map(RecordBatch::num_rows).sum();
        let own = match self {
            Self::File(_) | Self::Stream(_) => usize::MAX,
            Self::Batches(_, batches) => rows(batches),
            Self::Edges(ends, _, vertices) => ends.bind(py).shape()[0].max(*vertices),
            Self::Sparse(rows, _, _, shape) => rows.bind(py).len().max(shape[0]).max(shape[1]),
            Self::Matrix(matrix, _) => matrix.bind(py).len(),
        };
        let beside = options.tables().into_iter();
        let beside = beside.map(|table| if let Table::Arrow(batches) = table { rows(batches) } else { usize::MAX });
        Length::of_passes(beside.fold(own, usize::max))
    }

    /// Hands the pairs to `read`. Call this without the GIL; it takes it only to borrow arrays.
    pub fn lend<T: Send>(&self, read: impl FnOnce(Input) -> Result<T, Error> + Send) -> Result<T, Error> {
        match self {
            Self::File(path) => read(Input::File(path)),
            Self::Stream(stream) => read(Input::Arrow(take(stream))),
            Self::Batches(schema, batches) => {
                read(Input::Arrow(Box::new(RecordBatchIterator::new(batches.iter().cloned().map(Ok), schema.clone()))))
            }
            Self::Edges(ends, weights, vertices) => Python::attach(|py| {
                let (ends, weights) =
                    (ends.bind(py).readonly(), weights.as_ref().map(|weights| weights.bind(py).readonly()));
                let (ends, weights) = (slice(&ends)?.as_chunks().0, weights.as_ref().map(slice).transpose()?);
                py.detach(|| read(Input::Edges { ends, weights, vertices: Some(*vertices) }))
            }),
            Self::Sparse(rows, columns, values, shape) => Python::attach(|py| {
                let (rows, columns) = (rows.bind(py).readonly(), columns.bind(py).readonly());
                let values = values.as_ref().map(|values| values.bind(py).readonly());
                let (rows, columns, values) =
                    (slice(&rows)?, slice(&columns)?, values.as_ref().map(slice).transpose()?);
                py.detach(|| read(Input::Sparse { rows, columns, values, shape: *shape }))
            }),
            Self::Matrix(matrix, labels) => Python::attach(|py| {
                let matrix = matrix.bind(py).readonly();
                let (values, shape) = (slice(&matrix)?, [matrix.shape()[0], matrix.shape()[1]]);
                let input = match labels.clone() {
                    Some(labels) => Input::LabelledMatrix { values, labels },
                    None if shape[0] == shape[1] => Input::Matrix { values, size: shape[0] },
                    None => Input::Rectangle { values, shape },
                };
                py.detach(|| read(input))
            }),
        }
    }
}

fn slice<'a, T: Element, D: Dimension>(array: &'a PyReadonlyArray<T, D>) -> Result<&'a [T], Error> {
    array.as_slice().map_err(Error::new)
}

fn take<T>(once: &Mutex<Option<T>>) -> T {
    once.lock().ok().and_then(|mut stream| stream.take()).expect("a stream is read once")
}
