//! What the first rows of a text table show: its delimiter, and a sample to judge its header by.

use std::cmp::Reverse;

use super::{Names, SAMPLE_ROWS};
use crate::Result;
use crate::text::{Cursor, Delimiter, Text, has_comment_mark, is_number, is_plain_comment, percentage};

/// A header is sought among so many rows.
const TITLE_ROWS: usize = 12;
/// In order of preference. The first three are those that a single name is unlikely to hold.
const DELIMITERS: [Delimiter; 5] =
    [Delimiter::Byte(b'\t'), Delimiter::Byte(b';'), Delimiter::Byte(b','), Delimiter::Blank, Delimiter::Byte(b'|')];

/// What a table is meant to hold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Expect {
    /// Two ids, and often a number after them.
    Pairs,
    /// Two or more cells of any text.
    Cells,
    /// Perhaps just one cell, which may hold spaces.
    Names,
}

/// The start of a text table.
pub struct Layout {
    pub delimiter: Delimiter,
    /// The first rows that are neither blank nor comments. None is empty.
    pub rows: Vec<Vec<String>>,
    /// Whether those are all.
    pub is_whole: bool,
    /// Where in the text each of those ends.
    row_ends: Vec<usize>,
}

impl Layout {
    /// Fails if not even the first row can be split.
    pub fn sniff(text: &mut Text, delimiter: Option<char>, expect: Expect) -> Result<Self> {
        let given = delimiter.map(|c| if c == ' ' { Delimiter::Blank } else { Delimiter::Byte(c as u8) });
        let candidates = match (&given, expect) {
            (Some(_), _) => given.as_slice(),
            (None, Expect::Names) => &DELIMITERS[..3],
            (None, _) => &DELIMITERS,
        };
        let (cursor, is_whole) = text.peek_lines()?;
        let samples = candidates.iter().map(|&delimiter| Self::sample(cursor.clone(), is_whole, delimiter));
        let best = samples.min_by_key(|sample| Reverse(sample.as_ref().ok().map(|layout| layout.fitness(expect))));
        best.expect("there is a candidate")
    }

    /// Stops at a later row that cannot be split; whoever reads the table reports it.
    fn sample(mut cursor: Cursor, is_whole: bool, delimiter: Delimiter) -> Result<Self> {
        let (mut rows, mut row_ends, mut cells) = (Vec::new(), Vec::new(), Vec::new());
        // One more, for the header.
        while rows.len() <= SAMPLE_ROWS {
            match cursor.content_row(delimiter, &mut cells) {
                Ok(true) => rows.push(cells.iter().map(|cell| String::from_utf8_lossy(&cell.text()).into()).collect()),
                Err(error) if rows.is_empty() => return Err(error.at_line(cursor.line())),
                _ => break,
            }
            row_ends.push(cursor.offset());
        }
        Ok(Self { delimiter, is_whole: is_whole && cursor.rest().trim_ascii().is_empty(), rows, row_ends })
    }

    /// How well the delimiter explains the sample: by a header with usual names, by a number in the third column,
    /// by how many rows it splits at all, and by leaving no other delimiter at the end of each name in a list.
    fn fitness(&self, expect: Expect) -> (bool, bool, usize, bool) {
        let has_header = self.rows.iter().take(TITLE_ROWS).any(|row| row.len() + 1 >= self.width() && is_known(row));
        let has_weight = |row: &&Vec<String>| row.len() == self.width() && has_third_number(row);
        let is_weighted =
            expect == Expect::Pairs && 2 * self.rows.iter().filter(has_weight).count() >= self.rows.len().max(1);
        let split = self.rows.iter().filter(|row| row.len() > 1).count();
        // A title or a broken row must not hand the table to a delimiter that is less likely.
        let splits_most = 2 * split > self.rows.len();
        let trailing = self.rows.iter().filter(|row| matches!(&row[..], [name] if name.ends_with([',', ';']))).count();
        let is_clean = 2 * trailing <= self.rows.len();
        (splits_most && has_header, is_weighted, if splits_most { usize::MAX } else { split }, is_clean)
    }

    /// The number of cells in a row from the middle of the sample.
    pub fn width(&self) -> usize {
        self.rows.get(self.rows.len() / 2).map_or(0, Vec::len)
    }

    /// The sample of one column.
    pub fn column(&self, column: usize) -> Vec<String> {
        self.rows.iter().take(SAMPLE_ROWS).map(|row| row.get(column).cloned().unwrap_or_default()).collect()
    }

    /// Takes rows off the sample and the text.
    pub fn skip_rows(&mut self, text: &mut Text, count: usize) {
        let Some(end) = self.row_ends.drain(..count).next_back() else { return };
        text.skip(end);
        self.rows.drain(..count);
        self.row_ends.iter_mut().for_each(|later| *later -= end);
    }

    /// Passes what stands above the table, and returns how many rows that was. Such a row has another shape than
    /// the table's, and either a comment mark or a header below it.
    pub fn skip_title(&mut self, text: &mut Text) -> usize {
        let filled = |row: &[String]| row.iter().filter(|cell| !cell.is_empty()).count();
        let is_labels = |row: &[String]| row.len() > 2 && !row.iter().any(|cell| is_number(cell.as_bytes()));
        let is_usual_header = |&at: &usize| {
            let is_title = |title: &Vec<String>| filled(title) != filled(&self.rows[at]) && !has_third_number(title);
            is_known(&self.rows[at]) && self.rows[..at].iter().all(is_title)
        };
        let captions = self.rows.iter().take_while(|row| filled(row) == 1).count();
        let has_captions = captions > 0 && self.rows.get(captions).is_some_and(|row| is_labels(row));
        let is_weighted = self.rows.last().is_some_and(|row| has_third_number(row));
        let is_remark = |row: &&Vec<String>| {
            let is_unlike = row.len() != self.width() || is_weighted && !has_third_number(row);
            has_comment_mark(row[0].as_bytes()) && !is_plain_comment(row[0].as_bytes()) && is_unlike
        };
        let header = (0..self.rows.len()).find(is_usual_header).or(has_captions.then_some(captions));
        let titles = header.unwrap_or_else(|| self.rows.iter().take_while(is_remark).count());
        self.skip_rows(text, titles);
        titles
    }
}

/// Whether a row has several cells, no number, and known names for its columns.
fn is_known(row: &[String]) -> bool {
    row.len() > 1 && !row.iter().any(|cell| is_number(cell.as_bytes())) && Names::new(row).are_known()
}

fn has_third_number(row: &[String]) -> bool {
    row.get(2).is_some_and(|cell| is_number(cell.as_bytes()) || percentage(cell.as_bytes()).is_some())
}
