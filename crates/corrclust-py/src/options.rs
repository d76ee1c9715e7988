//! Keyword arguments as the option structs that the command uses, which hold all defaults and checks.

use std::path::PathBuf;

use corrclust::{Settings, Tuning};
use corrclust_app::{Given, Options, SolverOptions};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::PyDict;

use crate::error::raise;
use crate::table::side_table;

/// Calls `set` for each keyword that is not `None`; it answers whether it knows the keyword.
pub fn for_each_keyword(
    keywords: &Bound<PyDict>,
    mut set: impl FnMut(&str, &Bound<PyAny>) -> PyResult<bool>,
) -> PyResult<()> {
    let py = keywords.py();
    keywords.iter().filter(|(_, value)| !value.is_none()).try_for_each(|(name, value)| {
        match set(&name.extract::<PyBackedStr>()?, &value) {
            Ok(true) => Ok(()),
            Ok(false) => Err(PyTypeError::new_err(format!("unexpected keyword argument '{name}'"))),
            Err(error) if error.is_instance_of::<PyTypeError>(py) => {
                Err(PyTypeError::new_err(format!("{name}: {}", error.value(py))))
            }
            Err(error) if error.is_instance_of::<pyo3::exceptions::PyException>(py) => {
                Err(PyValueError::new_err(format!("{name}: {}", error.value(py))))
            }
            Err(interrupt) => Err(interrupt),
        }
    })
}

pub fn read_options(keywords: &Bound<PyDict>) -> PyResult<Options> {
    let mut options = Options::default();
    set_each(keywords, Options::KEYWORDS, |name, value| options.set(name, value))?;
    Ok(options)
}

pub fn settings(keywords: &Bound<PyDict>) -> PyResult<Settings> {
    let mut options = SolverOptions::default();
    set_each(keywords, SolverOptions::KEYWORDS, |name, value| options.set(name, value))?;
    options.settings().map_err(raise)
}

fn set_each(
    keywords: &Bound<PyDict>,
    known: &[&str],
    mut set: impl FnMut(&str, Given) -> corrclust_io::Result<()>,
) -> PyResult<()> {
    for_each_keyword(keywords, |name, value| {
        let is_known = known.contains(&name);
        if is_known {
            set(name, given(value)?).map_err(raise)?;
        }
        Ok(is_known)
    })
}

/// The attribute that weighs the edges of a network, given each one's name and whether it holds numbers.
#[pyfunction]
pub fn weight_attribute(attributes: Vec<(String, bool)>, keywords: &Bound<PyDict>) -> PyResult<Option<String>> {
    Ok(read_options(keywords)?.weight_attribute(&attributes).map_err(raise)?.map(String::from))
}

/// The name, default, least and greatest value of each row of the tuning table.
#[pyfunction]
pub fn tuning_values() -> Vec<(&'static str, f64, f64, f64)> {
    Tuning::VALUES.iter().map(|row| (row.name, row.default, row.least, row.most)).collect()
}

fn given(value: &Bound<PyAny>) -> PyResult<Given> {
    Ok(if let Ok(text) = value.extract() {
        Given::Text(text)
    } else if let Ok(flag) = value.extract() {
        Given::Flag(flag)
    } else if let Ok(integer) = value.extract() {
        Given::Integer(integer)
    } else if let Ok(number) = value.extract() {
        Given::Number(number)
    } else if value.hasattr("__arrow_c_stream__")? || value.extract::<PathBuf>().is_ok() {
        Given::Table(side_table(value)?)
    } else {
        Given::List(value.try_iter()?.map(|item| given(&item?)).collect::<PyResult<_>>()?)
    })
}
