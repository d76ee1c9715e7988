//! Writing answers, to files that are replaced whole or not at all.

mod clusters;
mod graph;
mod output;

pub use clusters::{TableFormat, spreadsheet_text, write_clusters};
pub use graph::{write_edits, write_gr};
pub use output::{Output, check_outputs};
