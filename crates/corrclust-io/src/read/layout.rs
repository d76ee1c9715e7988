//! What the first rows of a text table show: its delimiter, and a sample to judge its header by.

use super::columns;
use crate::Result;
use crate::text::{Cursor, Delimiter, Text, is_number};

const SAMPLE_ROWS: usize = 24;
/// In order of preference.
const DELIMITERS: [Delimiter; 5] =
    [Delimiter::Byte(b'\t'), Delimiter::Byte(b';'), Delimiter::Byte(b','), Delimiter::Blank, Delimiter::Byte(b'|')];

/// What a table is meant to hold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Expect {
    /// Two ids, and often a number after them.
    Pairs,
    /// Two or more cells of any text.
    Cells,
    /// Perhaps just one cell, which may hold spaces.
    Names,
}

pub(super) struct Layout {
    pub delimiter: Delimiter,
    /// The first rows that are neither blank nor comments.
    pub rows: Vec<Vec<String>>,
    /// Where in the text each of those ends.
    pub row_ends: Vec<usize>,
    /// How many rows were in sight.
    pub rows_seen: usize,
    /// The same, if they were all.
    pub row_count: Option<usize>,
}

/// Whether a line starts as comments do. So do some ids, such as `#7`.
#[inline]
pub(crate) fn has_comment_mark(line: &[u8]) -> bool {
    matches!(line, [b'#' | b'%', ..] | [b'/', b'/', ..])
}

/// Whether a line starts with a comment mark that is doubled or stands alone.
pub(super) fn is_plain_comment(line: &[u8]) -> bool {
    match line {
        [b'#', b'#', ..] | [b'%', b'%', ..] => true,
        [b'#' | b'%', rest @ ..] | [b'/', b'/', rest @ ..] => rest.first().is_none_or(u8::is_ascii_whitespace),
        _ => false,
    }
}

impl Layout {
    pub fn sniff(text: &mut Text, delimiter: Option<char>, expect: Expect) -> Result<Self> {
        let (cursor, is_whole) = text.peek_lines()?;
        let given = delimiter.map(|c| if c == ' ' { Delimiter::Blank } else { Delimiter::Byte(c as u8) });
        let mut layout = match given {
            Some(delimiter) => Self::sample(cursor.clone(), delimiter),
            None => {
                let fits = |&delimiter: &Delimiter| {
                    expect != Expect::Names || matches!(delimiter, Delimiter::Byte(b'\t' | b';' | b','))
                };
                let samples =
                    DELIMITERS.into_iter().filter(fits).map(|delimiter| Self::sample(cursor.clone(), delimiter));
                samples.min_by_key(|sample| std::cmp::Reverse(sample.fitness(expect))).expect("some delimiter fits")
            }
        };
        let mut rest = cursor.starting_at(layout.row_ends.last().copied().unwrap_or(0));
        while !rest.is_done() {
            let line = rest.whole_line().trim_ascii();
            layout.rows_seen += usize::from(!line.is_empty() && !is_plain_comment(line));
            if layout.rows.first().is_none_or(|first| layout.rows_seen > first.len() + 2) {
                return Ok(layout);
            }
        }
        layout.row_count = is_whole.then_some(layout.rows_seen);
        Ok(layout)
    }

    /// Stops at a row that cannot be split; whoever reads the table reports it.
    fn sample(mut cursor: Cursor, delimiter: Delimiter) -> Self {
        let (mut rows, mut row_ends, mut cells) = (Vec::new(), Vec::new(), Vec::new());
        while !cursor.is_done() && rows.len() < SAMPLE_ROWS {
            if is_plain_comment(cursor.rest()) {
                cursor.whole_line();
            } else if cursor.row(delimiter, &mut cells).is_err() {
                break;
            } else if !cells.is_empty() {
                rows.push(cells.iter().map(|cell| String::from_utf8_lossy(&cell.text()).into_owned()).collect());
                row_ends.push(cursor.offset());
            }
        }
        Self { delimiter, rows_seen: rows.len(), rows, row_ends, row_count: None }
    }

    /// How well the delimiter explains the sample: by a header with usual names, by a number in the third column,
    /// and by how many rows it splits at all.
    fn fitness(&self, expect: Expect) -> (bool, bool, usize) {
        let is_header = |row: &Vec<String>| columns::names_pairs(row) || row.len() > 1 && columns::names_records(row);
        let width = self.rows.get(self.rows.len() / 2).map_or(0, Vec::len);
        let weighted = self
            .rows
            .iter()
            .filter(|row| row.len() == width && row.get(2).is_some_and(|cell| is_number(cell.as_bytes())));
        let is_weighted = expect == Expect::Pairs && 2 * weighted.count() >= self.rows.len().max(1);
        let split = self.rows.iter().filter(|row| row.len() > 1).count();
        // A title or a broken row must not hand the table to a delimiter that is less likely.
        (self.rows.iter().any(is_header), is_weighted, if 2 * split > self.rows.len() { usize::MAX } else { split })
    }

    /// Takes rows off the sample and the text.
    pub fn skip_rows(&mut self, text: &mut Text, count: usize) {
        let Some(end) = self.row_ends.drain(..count).next_back() else { return };
        text.skip(end);
        self.rows.drain(..count);
        self.row_ends.iter_mut().for_each(|later| *later -= end);
    }

    /// Passes any title rows above the first row that `is_header` accepts, and returns how many there were.
    pub fn skip_title(&mut self, text: &mut Text, is_header: impl Fn(&[String]) -> bool) -> usize {
        let filled = |row: &Vec<String>| row.iter().filter(|cell| !cell.is_empty()).count();
        let Some(header) = self.rows.iter().position(|row| is_header(row)) else { return 0 };
        let is_title = |row| filled(row) != filled(&self.rows[header]);
        let titles = if self.rows[..header].iter().all(is_title) { header } else { 0 };
        self.skip_rows(text, titles);
        titles
    }
}
