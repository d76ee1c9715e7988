//! Text as blocks of whole rows, rows as cells, and cells as numbers.

mod blocks;
mod cells;
mod number;

pub(crate) use blocks::{Block, Text};
pub(crate) use cells::{Cell, Cursor, Delimiter};
pub(crate) use number::{count, is_number, number, whole_number};
