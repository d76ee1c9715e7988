//! `corrclust._native`: the library, its formats and its command, for the Python package in `python/corrclust`.
//!
//! The package turns what users hold into arrays and Arrow streams, and wraps what comes back. Its `_native.pyi`
//! describes this module.

mod clustering;
mod distributed;
mod error;
mod kernel;
mod options;
mod pickle;
mod plan;
mod problem;
mod reduction;
mod rows;
mod run;
mod solution;
mod source;
mod table;

use std::ffi::OsString;

use pyo3::prelude::*;

#[global_allocator]
static ALLOCATOR: corrclust_app::HugePages = corrclust_app::HugePages;

/// Runs the `corrclust` command and returns its exit status.
#[pyfunction]
fn command(py: Python, arguments: Vec<OsString>) -> u8 {
    py.detach(|| corrclust_cli::run(arguments))
}

// Threads need no GIL here: every class is frozen, and what the crates keep between calls is set once or is the
// thread's own.
#[pymodule(gil_used = false)]
mod _native {
    #[pymodule_export]
    use super::clustering::{Clustering, sweep};
    #[pymodule_export]
    use super::command;
    #[pymodule_export]
    use super::distributed::{AuditDesign, Steps, bits_of_weights, model, part_for_names, questions};
    #[pymodule_export]
    use super::kernel::{Trace, generate, kernelize, lift};
    #[pymodule_export]
    use super::options::{tuning_values, weight_attribute};
    #[pymodule_export]
    use super::pickle::{problem_state, restore_problem};
    #[pymodule_export]
    use super::plan::Plan;
    #[pymodule_export]
    use super::problem::Problem;
    #[pymodule_export]
    use super::reduction::Reduction;
    #[pymodule_export]
    use super::rows::{plain_edges, plain_pairs};
    #[pymodule_export]
    use super::solution::Solution;
    #[pymodule_export]
    use super::source::Stored;
    #[pymodule_export]
    use super::table::Columns;

    #[pymodule_export]
    const USUAL_LIMIT: usize = corrclust_app::report::USUAL_LIMIT;
    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
