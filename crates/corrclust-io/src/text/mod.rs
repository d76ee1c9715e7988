//! Text as blocks of whole rows, rows as cells, and cells as numbers.

mod blocks;
mod cells;
mod comments;
mod number;
mod source;
mod waves;

pub(crate) use blocks::{Block, Text};
pub(crate) use cells::{Cell, Cursor, Delimiter, utf8, words};
pub(crate) use comments::{has_comment_mark, is_plain_comment};
pub(crate) use number::{
    count, is_missing, is_number, is_time, number, percentage, trailing_number, verdict, whole_number,
};
pub(crate) use source::Source;
