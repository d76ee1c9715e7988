//! Keyword arguments as the option structs that the command uses, which hold all defaults and checks.

use std::path::PathBuf;
use std::time::Duration;

use corrclust::{Effort, Settings, Tuning};
use corrclust_app::{Given, Options};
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
    for_each_keyword(keywords, |name, value| {
        let is_known = Options::KEYWORDS.contains(&name);
        if name == "memory_limit" {
            options.memory_limit = Some(size(value)?);
        } else if is_known {
            options.set(name, given(value)?).map_err(raise)?;
        }
        Ok(is_known)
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
            // Spark's time limit, which must give the same result when a task is run again.
            "work_limit" => settings.work_limit = Some(value.extract()?),
            "memory_limit" => settings.memory_limit = Some(size(value)?),
            "threads" => settings.threads = value.extract()?,
            "seed" => settings.seed = value.extract()?,
            "budget" => settings.budget = value.extract()?,
            "certificate" => settings.certificate = value.extract()?,
            // For experiments, as the command's hidden `--tune`.
            "tuning" => {
                for (name, value) in value.extract::<Vec<(String, f64)>>()? {
                    settings.tuning.set(&name, value).map_err(raise)?;
                }
            }
            _ => return Ok(false),
        }
        Ok(true)
    })?;
    Ok(settings)
}

/// The name, default, least and greatest value of each row of the tuning table.
#[pyfunction]
pub fn tuning_values() -> Vec<(&'static str, f64, f64, f64)> {
    Tuning::VALUES.iter().map(|row| (row.name, row.default, row.least, row.most)).collect()
}

/// A number of bytes, or a text such as `2GB`.
fn size(value: &Bound<PyAny>) -> PyResult<usize> {
    match value.extract::<PyBackedStr>() {
        Ok(text) => corrclust_app::memory::parse_size(&text).map_err(raise),
        Err(_) => value.extract().or_else(|_| Ok(value.extract::<f64>()? as usize)),
    }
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
