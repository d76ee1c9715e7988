//! The one place that decides what a table means.
//!
//! Every kind of table, from a file or from memory, is put into the same [`Description`]: the names of its columns
//! and their first few values. Then:
//!
//! - What is certain is read: whole names that are known, and tables that have just the columns needed.
//! - All else is refused, with the first rows and the options for every candidate.
//! - A hunch, such as `dist` within a name, may cause such a question. It never decides, and never drops a column.
//!
//! The numbers are held against the reading later, in [`crate::checks`].

mod columns;
mod description;
mod header;
mod ids;
mod layout;
mod names;
mod rows;
pub mod vocabulary;

pub use columns::{Columns, Weights};
pub use description::{Content, Description, Notation, SAMPLE_ROWS};
pub use header::{FirstRow, Header, header_or_pair, take_header, take_names};
pub use layout::{Expect, Layout};
pub use names::{Names, numbered_names};
pub use rows::RowParser;
