//! The file formats of corrclust.
//!
//! [`read`] turns a file, an Arrow stream or arrays into a [`Listing`]: the id of each vertex, the pairs with their
//! numbers as written, and what those numbers mean. [`write_clusters`] writes an answer under those ids.
//!
//! ```
//! use corrclust_io::{Input, ReadOptions, Scale, TableFormat};
//!
//! let table = b"left,right,probability\nann,anne,0.9\nanne,bob,0.2\n";
//! let listing = corrclust_io::read(Input::Bytes(table), &ReadOptions::default())?;
//! assert_eq!((listing.pairs.len(), listing.scale), (2, Some(Scale::Probability)));
//! let mut csv = Vec::new();
//! corrclust_io::write_clusters(&mut csv, TableFormat::Csv, &listing.ids, &[0, 0, 1])?;
//! assert_eq!(csv, b"id,cluster_id\nann,ann\nanne,ann\nbob,bob\n");
//! # Ok::<(), corrclust_io::Error>(())
//! ```

mod checks;
mod error;
mod ids;
mod options;
mod read;
mod text;
mod trace;
mod write;

pub use checks::{Figures, PLACEHOLDERS, Survey, check_overlap};
pub use error::{Advice, Error, ErrorKind, Result, Spelling, quote};
pub use ids::Ids;
#[cfg(feature = "arrow")]
pub use ids::retyped;
pub use options::{Check, Format, Named, Placeholders, ReadOptions, Scale, SideColumns, Table};
pub use read::{Answer, Vertices, read_answer};
pub use read::{
    Clusters, Input, Links, Listing, Records, read, read_clusters, read_clusters_and_verdicts, read_groups, read_links,
    read_list, read_vertices,
};
#[cfg(feature = "arrow")]
pub use read::{Plan, column_names, column_types};
pub use read::{
    read_assignment, read_clique, read_columns, read_cut, read_formula, read_graph, read_labels, read_masses,
    read_multicut,
};
pub use trace::{TraceFile, read_trace, write_trace};
#[cfg(feature = "arrow")]
pub use write::cluster_batch;
#[cfg(feature = "arrow")]
pub use write::write_table;
pub use write::{
    Output, TableFormat, check_new_output, check_outputs, spreadsheet_text, write_clusters, write_edits, write_gr,
};
pub use write::{
    check_for_formulas, guarded_cell, unguarded_cell, write_multicut, write_named_clusters, write_witness,
};
