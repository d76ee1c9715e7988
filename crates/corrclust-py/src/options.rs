//! Keyword arguments as the option structs that the command uses, which hold all defaults and checks.

use std::time::Duration;

use corrclust::{Effort, Settings};
use corrclust_io::{Named, ReadOptions};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::{PyDict, PyInt};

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

pub fn read_options(keywords: &Bound<PyDict>) -> PyResult<ReadOptions> {
    let mut options = ReadOptions::default();
    for_each_keyword(keywords, |name, value| {
        match name {
            "format" => options.format = Some(named(value)?),
            "delimiter" => options.delimiter = value.extract()?,
            "header" => options.header = value.extract()?,
            "id_columns" => options.id_columns = Some(two_columns(value)?),
            "source_columns" => options.source_columns = Some(two_columns(value)?),
            "weight_column" => options.weight_column = Some(column(value)?),
            "unweighted" => options.unweighted = value.extract()?,
            "scale" => options.scale = Some(named(value)?),
            "threshold" => options.threshold = value.extract()?,
            "threshold_probability" => options.threshold_probability = value.extract()?,
            "unlisted" => options.unlisted = value.extract()?,
            "repeats" => options.repeats = named(value)?,
            "vertices" => options.vertices = Some(side_table(value)?),
            "must_link" => options.must_link = Some(side_table(value)?),
            "cannot_link" => options.cannot_link = Some(side_table(value)?),
            "one_per_source" => options.one_per_source = value.extract()?,
            "threads" => options.threads = value.extract()?,
            _ => return Ok(false),
        }
        Ok(true)
    })?;
    Ok(options)
}

pub fn settings(keywords: &Bound<PyDict>) -> PyResult<Settings> {
    let mut settings = Settings::default();
    for_each_keyword(keywords, |name, value| {
        match name {
            "fast" | "exact" if !value.extract()? => {}
            "fast" | "exact" if settings.effort != Effort::Standard => {
                return Err(PyValueError::new_err("give fast or exact, not both"));
            }
            "fast" => settings.effort = Effort::Fast,
            "exact" => settings.effort = Effort::Exact,
            "bound" => settings.bound = value.extract()?,
            "time_limit" => {
                let limit = Duration::try_from_secs_f64(value.extract()?);
                settings.time_limit = Some(limit.map_err(|error| PyValueError::new_err(error.to_string()))?);
            }
            "threads" => settings.threads = value.extract()?,
            "seed" => settings.seed = value.extract()?,
            "budget" => settings.budget = value.extract()?,
            "certificate" => settings.certificate = value.extract()?,
            _ => return Ok(false),
        }
        Ok(true)
    })?;
    Ok(settings)
}

fn named<T: Named>(value: &Bound<PyAny>) -> PyResult<T> {
    T::from_name(&value.extract::<PyBackedStr>()?).map_err(raise)
}

/// A name, or a number that stands for the name or place of a column.
fn column(value: &Bound<PyAny>) -> PyResult<String> {
    if value.is_instance_of::<PyInt>() { Ok(value.to_string()) } else { value.extract() }
}

fn two_columns(value: &Bound<PyAny>) -> PyResult<[String; 2]> {
    match &value.extract::<Vec<Bound<PyAny>>>()?[..] {
        [left, right] => Ok([column(left)?, column(right)?]),
        _ => Err(PyValueError::new_err("expected two columns")),
    }
}
