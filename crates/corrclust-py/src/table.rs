//! Tables between Python and Arrow, with no need for PyArrow.

use std::collections::HashMap;
use std::ffi::CStr;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::ffi_stream::{FFI_ArrowArrayStream, RecordBatchStreamReader};
use arrow_array::types::{Float32Type, Float64Type, Int64Type};
use arrow_array::{ArrayRef, LargeBinaryArray, LargeStringArray, PrimitiveArray, RecordBatch};
use arrow_array::{RecordBatchIterator, RecordBatchReader, downcast_integer_array};
use arrow_ipc::reader::StreamReader;
use arrow_ipc::writer::StreamWriter;
use arrow_schema::DataType;
use corrclust_io::Table;
use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::exceptions::{PyKeyError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyCapsule, PyDict, PyList};

use crate::error::raise;

const STREAM: &CStr = c"arrow_array_stream";

/// A table that Rust made or Python handed over.
#[pyclass(frozen, module = "corrclust._native")]
pub struct Columns(pub RecordBatch);

impl Columns {
    pub fn of<'a>(columns: impl IntoIterator<Item = (&'a str, ArrayRef)>) -> corrclust_io::Result<Self> {
        Ok(Self(RecordBatch::try_from_iter(columns)?))
    }
}

#[pymethods]
impl Columns {
    /// Each column is an array of `int64`, `uint64` or `float64`, a list of `bytes`, or a list of `str` and `None`.
    /// `metadata` is that of the schema.
    #[new]
    #[pyo3(signature = (columns, metadata=None))]
    fn new(columns: Vec<(String, Bound<PyAny>)>, metadata: Option<HashMap<String, String>>) -> PyResult<Self> {
        let arrays = columns.iter().map(|(name, values)| Ok((name.as_str(), to_arrow(values)?)));
        let Self(table) = Self::of(arrays.collect::<PyResult<Vec<_>>>()?).map_err(raise)?;
        let schema = (*table.schema()).clone().with_metadata(metadata.unwrap_or_default());
        table.with_schema(schema.into()).map(Self).map_err(raise)
    }

    /// Reads what [`Self::__reduce__`] wrote: Arrow's IPC stream.
    #[staticmethod]
    fn from_bytes(bytes: &[u8]) -> PyResult<Self> {
        let batch = StreamReader::try_new(bytes, None).map_err(raise)?.next();
        batch.ok_or_else(|| PyValueError::new_err("the stream has no table"))?.map(Self).map_err(raise)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>, (Vec<u8>,))> {
        let mut writer = StreamWriter::try_new(Vec::new(), self.0.schema_ref()).map_err(raise)?;
        let bytes = writer.write(&self.0).and_then(|()| writer.into_inner()).map_err(raise)?;
        Ok((py.get_type::<Self>().getattr("from_bytes")?, (bytes,)))
    }

    fn __len__(&self) -> usize {
        self.0.num_rows()
    }

    fn names(&self) -> Vec<&String> {
        self.0.schema_ref().fields().iter().map(|field| field.name()).collect()
    }

    fn head(&self, rows: usize) -> Self {
        Self(self.0.slice(0, rows.min(self.0.num_rows())))
    }

    fn column<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyAny>> {
        to_numpy(py, self.0.column_by_name(name).ok_or_else(|| PyKeyError::new_err(name.to_owned()))?)
    }

    #[pyo3(signature = (requested_schema=None))]
    fn __arrow_c_stream__<'py>(
        &self,
        py: Python<'py>,
        requested_schema: Option<Bound<PyAny>>,
    ) -> PyResult<Bound<'py, PyCapsule>> {
        // The Arrow PyCapsule interface lets a producer keep its own schema.
        drop(requested_schema);
        let batches = RecordBatchIterator::new([Ok(self.0.clone())], self.0.schema());
        PyCapsule::new_with_value(py, FFI_ArrowArrayStream::new(Box::new(batches)), STREAM)
    }
}

/// A path, or all the rows of an Arrow stream.
pub fn side_table(table: &Bound<PyAny>) -> PyResult<Table> {
    if let Ok(path) = table.extract() {
        return Ok(Table::File(path));
    }
    let batches = stream(table)?;
    // An empty batch keeps the columns of a table that has no rows.
    let columns = Ok(RecordBatch::new_empty(batches.schema()));
    table.py().detach(|| batches.chain([columns]).collect::<Result<_, _>>()).map(Table::Arrow).map_err(raise)
}

/// Takes over the stream of any object with the Arrow PyCapsule interface.
pub fn stream(table: &Bound<PyAny>) -> PyResult<Box<dyn RecordBatchReader + Send>> {
    let capsule = table.call_method0("__arrow_c_stream__")?.cast_into::<PyCapsule>()?;
    let pointer = capsule.pointer_checked(Some(STREAM))?;
    // SAFETY: a capsule of this name holds an ArrowArrayStream, and `from_raw` leaves it marked as released.
    let reader = unsafe { RecordBatchStreamReader::from_raw(pointer.cast().as_ptr()) };
    Ok(Box::new(reader.map_err(raise)?))
}

fn to_arrow(values: &Bound<PyAny>) -> PyResult<ArrayRef> {
    fn numbers<T: arrow_array::ArrowPrimitiveType<Native: numpy::Element>>(values: &Bound<PyAny>) -> Option<ArrayRef> {
        let values = values.extract::<PyReadonlyArray1<T::Native>>().ok()?;
        Some(Arc::new(PrimitiveArray::<T>::from_iter_values(values.as_array().iter().copied())))
    }
    if let Ok(texts) = values.cast::<PyList>() {
        if texts.get_item(0).is_ok_and(|first| first.is_instance_of::<PyBytes>()) {
            return Ok(Arc::new(LargeBinaryArray::from_iter_values(
                texts.extract::<Vec<pyo3::pybacked::PyBackedBytes>>()?,
            )));
        }
        let texts = texts.iter().map(|text| text.extract::<Option<pyo3::pybacked::PyBackedStr>>());
        return Ok(Arc::new(texts.collect::<PyResult<LargeStringArray>>()?));
    }
    let array = numbers::<Int64Type>(values).or_else(|| numbers::<Float64Type>(values));
    let array = array.or_else(|| numbers::<arrow_array::types::UInt64Type>(values));
    array.ok_or_else(|| PyTypeError::new_err("a column must hold numbers or text, in one dimension"))
}

/// Numbers, bytes and UUIDs in their own type, and anything else as text.
/// A gap is NaN among fractions, and otherwise `None`.
fn to_numpy<'py>(py: Python<'py>, column: &ArrayRef) -> PyResult<Bound<'py, PyAny>> {
    let column = column.as_ref();
    if let Some(flags) = column.as_boolean_opt() {
        return Ok(PyArray1::from_iter(py, flags.values().iter()).into_any());
    }
    if column.null_count() > 0 && column.data_type().is_floating() {
        let numbers = arrow_cast::cast(column, &DataType::Float64).map_err(raise)?;
        let numbers = numbers.as_primitive::<Float64Type>().iter().map(|number| number.unwrap_or(f64::NAN));
        return Ok(PyArray1::from_iter(py, numbers).into_any());
    }
    if column.null_count() > 0 && column.data_type().is_integer() {
        let numbers = arrow_cast::cast(column, &DataType::Decimal128(38, 0)).map_err(raise)?;
        let numbers = numbers.as_primitive::<arrow_array::types::Decimal128Type>().iter();
        let objects = numbers.map(|number| pyo3::IntoPyObjectExt::into_py_any(number, py));
        return Ok(PyArray1::from_vec(py, objects.collect::<PyResult<_>>()?).into_any());
    }
    downcast_integer_array!(
        column => Ok(PyArray1::from_slice(py, column.values()).into_any()),
        DataType::Float64 => Ok(PyArray1::from_slice(py, column.as_primitive::<Float64Type>().values()).into_any()),
        DataType::Float32 => Ok(PyArray1::from_slice(py, column.as_primitive::<Float32Type>().values()).into_any()),
        DataType::Binary | DataType::LargeBinary | DataType::BinaryView | DataType::FixedSizeBinary(_) => {
            let (bytes, uuid) = (arrow_cast::cast(column, &DataType::LargeBinary).map_err(raise)?, py.import("uuid")?.getattr("UUID")?);
            let object = |bytes: Option<&[u8]>| match bytes {
                Some(bytes) if *column.data_type() == DataType::FixedSizeBinary(16) => {
                    let keywords = PyDict::new(py);
                    keywords.set_item("bytes", bytes)?;
                    uuid.call((), Some(&keywords)).map(Bound::unbind)
                }
                _ => pyo3::IntoPyObjectExt::into_py_any(bytes, py),
            };
            Ok(PyArray1::from_vec(py, bytes.as_binary::<i64>().iter().map(object).collect::<PyResult<_>>()?).into_any())
        }
        _ => {
            let texts = arrow_cast::cast(column, &DataType::LargeUtf8).map_err(raise)?;
            let objects = texts.as_string::<i64>().iter().map(|text| pyo3::IntoPyObjectExt::into_py_any(text, py));
            Ok(PyArray1::from_vec(py, objects.collect::<PyResult<_>>()?).into_any())
        }
    )
}
