//! Writing answers, to files that are replaced whole or not at all.

#[cfg(feature = "arrow")]
mod arrow;
mod clusters;
mod dimacs;
mod graph;
mod guard;
mod output;
#[cfg(feature = "arrow")]
mod table;

#[cfg(feature = "arrow")]
pub use arrow::cluster_batch;
pub use clusters::{TableFormat, check_for_formulas, spreadsheet_text, write_clusters, write_named_clusters};
pub use dimacs::{write_multicut, write_witness};
pub use graph::{write_edits, write_gr};
pub use guard::{guarded_cell, unguarded_cell};
pub use output::{Output, check_new_output, check_outputs};
#[cfg(feature = "arrow")]
pub use table::write_table;
