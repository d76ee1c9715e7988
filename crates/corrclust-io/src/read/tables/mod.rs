//! Understanding a table: its delimiter, whether it has a header, and what its columns hold.

mod columns;
mod header;
mod layout;
mod names;
mod rows;

pub use columns::Columns;
pub use header::{has_header, take_header};
pub use layout::{Expect, Layout};
pub use names::{Names, names_pairs, names_records, numbered_names};
pub use rows::RowParser;
