//! Text as blocks of whole rows, rows as cells, and cells as numbers.

mod blocks;
mod cells;
mod comments;
mod number;

pub(crate) use blocks::{Block, Text};
pub(crate) use cells::{Cell, Cursor, Delimiter, words};
pub(crate) use comments::{has_comment_mark, is_plain_comment};
pub(crate) use number::{count, is_missing, is_number, number, whole_number};
