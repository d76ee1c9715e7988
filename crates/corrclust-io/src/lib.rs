//! The file formats of corrclust.
//!
//! [`read`] turns a file, an Arrow stream or arrays into a [`Dataset`]: a problem for the solver, the id of each
//! vertex, and an account of how the input was understood. [`write_clusters`] writes an answer under those ids.
//!
//! ```
//! use corrclust_io::{Input, ReadOptions, TableFormat};
//!
//! let table = b"left,right,weight\nann,anne,3\nanne,bob,-2\n";
//! let dataset = corrclust_io::read(Input::Bytes(table), &ReadOptions::default())?;
//! let solution = corrclust::solve(&dataset.problem, &Default::default())?;
//! let mut csv = Vec::new();
//! corrclust_io::write_clusters(&mut csv, TableFormat::Csv, &dataset.ids, &solution.labels)?;
//! assert_eq!(csv, b"id,cluster_id\nann,ann\nanne,ann\nbob,bob\n");
//! # Ok::<(), corrclust_io::Error>(())
//! ```

mod assess;
mod certificate;
mod dataset;
mod error;
mod ids;
mod options;
mod read;
mod summaries;
mod text;
mod trace;
mod write;

pub use assess::{Thresholds, evaluate, evaluation_json, read_clustering, read_overlapping, sweep, sweep_json};
pub use certificate::{CertificateError, Proven, verify_certificate};
pub use dataset::{Dataset, Reading};
pub use error::{Error, Result};
pub use ids::Ids;
pub use options::{Format, Named, ReadOptions, Scale, Table};
pub use read::{Clusters, Input, read, read_clusters};
pub use read::{read_formula, read_graph, read_labels, read_multicut};
pub use summaries::{answer_summary, json_number, kernel_summary, stats_summary};
pub use trace::{TraceFile, read_trace, write_trace};
pub use write::{Output, TableFormat, check_outputs, spreadsheet_text, write_clusters, write_edits, write_gr};
pub use write::{write_multicut, write_witness};
