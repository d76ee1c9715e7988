//! Parsing the rows of a text table of pairs.

use super::{Columns, Notation};
use crate::error::bail;
use crate::ids::Batch;
use crate::text::{Block, Cell, Cursor, Delimiter, has_comment_mark, is_number, is_plain_comment};
use crate::{Error, Format, Result};

/// How to read each row.
pub struct RowParser<'a> {
    pub format: Format,
    pub delimiter: Delimiter,
    /// The number of cells in the header, or else in the first row.
    pub width: usize,
    pub header: Option<&'a [String]>,
    pub columns: &'a Columns,
}

impl RowParser<'_> {
    /// Returns the number of comments.
    pub fn parse_block(&self, block: &Block, batch: &mut Batch) -> Result<usize> {
        let mut cursor = block.cursor();
        self.parse_rows(&mut cursor, batch).map_err(|error| error.at_line(cursor.line()))
    }

    fn parse_rows(&self, cursor: &mut Cursor, batch: &mut Batch) -> Result<usize> {
        let Columns { ids, sources, two_tables, weights, layer } = *self.columns;
        let is_plain = ids == [0, 1]
            && sources.is_none()
            && !two_tables
            && layer.is_none()
            && self.width == 2 + weights.iter().len()
            && weights.is_none_or(|weights| weights.notation == Notation::Number);
        let (mut cells, mut comments) = (Vec::new(), 0);
        while !cursor.is_done() {
            if is_plain && let Some((u, v, value)) = cursor.plain_pair(self.delimiter) {
                match (value, weights) {
                    (None, None) => batch.push(u, v, 1.0)?,
                    (Some(value), Some(weights)) => batch.push(u, v, weights.scale.check_in(self.format, value)?)?,
                    _ => return Err(self.wrong_width(2 + value.iter().len())),
                }
            } else if self.format == Format::Multicut && matches!(cursor.unindented(), [b'c' | b'#', ..]) {
                cursor.whole_line();
            } else if has_comment_mark(cursor.unindented()) && self.skips_comment(cursor)? {
                comments += 1;
            } else {
                cursor.row(self.delimiter, &mut cells)?;
                self.parse_row(&cells, batch)?;
            }
        }
        Ok(comments)
    }

    /// A line with a comment mark may still be a row: an id can be `#7`, and a spreadsheet's weight `#DIV/0!`.
    #[cold]
    fn skips_comment(&self, cursor: &mut Cursor) -> Result<bool> {
        let line = cursor.whole_line().trim_ascii();
        let mut cells = Vec::new();
        let splits = Cursor::new(line, 0).row(self.delimiter, &mut cells).is_ok();
        let is_pair = splits && matches!(self.weight(&cells), Ok(Some(_)));
        match (self.delimiter, is_plain_comment(line)) {
            (Delimiter::Byte(_), false) if cells.len() > 1 || !splits => {
                cursor.rewind_row();
                Ok(false)
            }
            (Delimiter::Blank, false) | (Delimiter::Byte(_), true) if is_pair => {
                bail!("this can be a comment or a pair; remove the line, or put its first id in double quotes")
            }
            _ => Ok(true),
        }
    }

    #[inline]
    fn parse_row(&self, cells: &[Cell], batch: &mut Batch) -> Result<()> {
        let Columns { ids, sources, layer, .. } = *self.columns;
        let Some(weight) = self.weight(cells)? else { return Ok(()) };
        let mut key = |side: usize| {
            let source = sources.map(|sources| cells[sources[side]].text());
            batch.key(source.as_deref().or(self.columns.fixed_source(side)), &cells[ids[side]].text())
        };
        let (u, v) = (key(0)?, key(1)?);
        layer.map(|column| batch.layers.push(&cells[column].text())).transpose()?;
        batch.push(u, v, weight)
    }

    /// `None` for a row that is no pair.
    #[inline]
    fn weight(&self, cells: &[Cell]) -> Result<Option<f64>> {
        let Columns { ids, weights, .. } = *self.columns;
        if cells.is_empty() {
            return Ok(None);
        }
        if cells.len() != self.width && !self.tolerates(cells.len()) {
            return Err(self.wrong_width(cells.len()));
        }
        // Files that were joined end to end repeat their header.
        if self.header.is_some_and(|names| ids.iter().all(|&id| cells[id].raw == names[id].as_bytes()))
            && weights.is_none_or(|weights| !is_number(cells[weights.column].raw))
        {
            return Ok(None);
        }
        let Some(weights) = weights else { return Ok(Some(1.0)) };
        weights
            .scale
            .check_in(self.format, weights.notation.parse(cells[weights.column].raw, self.delimiter)?)
            .map(Some)
    }

    /// Whether a row may have this many cells, unlike the first. That takes delimiters, without which a cell cannot
    /// be left empty, and unused columns at the end. More cells than a header has are a cell that was split.
    fn tolerates(&self, cells: usize) -> bool {
        let last_used = self.columns.used().max().unwrap_or(0);
        let has_spare = last_used + 1 < self.width && (cells < self.width || self.header.is_none());
        self.delimiter != Delimiter::Blank && has_spare && last_used < cells
    }

    #[cold]
    fn wrong_width(&self, found: usize) -> Error {
        let model = if self.header.is_some() { "header" } else { "first row" };
        let advice = match self.delimiter {
            _ if found < self.width => "one is missing",
            Delimiter::Blank => "put an id with spaces in double quotes",
            Delimiter::Byte(_) if self.header.is_none() && self.width == 2 => {
                "the first lacks its weight, or a cell that holds the delimiter lacks double quotes"
            }
            Delimiter::Byte(_) => "put a cell that holds the delimiter in double quotes",
        };
        let error =
            Error::new(format_args!("the {model} has {} cells, but this row has {found}: {advice}", self.width));
        if self.delimiter == Delimiter::Blank && self.header.is_none() {
            error.advise("for METIS", "format=metis")
        } else {
            error
        }
    }
}
