//! What every kind of table shows of itself.

use super::Names;
use super::vocabulary::INDEXES;
use crate::error::{bail, quote};
use crate::text::{Delimiter, is_missing, is_number, is_time, number, percentage, verdict};
use crate::{Error, Result};

/// How many rows a table is judged by.
pub const SAMPLE_ROWS: usize = 24;

/// The names of a table's columns, and a look at their values.
pub struct Description<'a> {
    pub names: Names<'a>,
    /// If not, the names are the numbers of the columns.
    pub has_names: bool,
    /// The columns that hold the index of a frame.
    pub index: Vec<usize>,
    /// The first [`SAMPLE_ROWS`] values of a column, as text. A missing one is empty.
    pub sample: &'a dyn Fn(usize) -> Vec<String>,
}

/// What most of the first values of a column are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    Nothing,
    WholeNumbers,
    Fractions,
    Percentages,
    /// Words such as `yes` and `non-match`.
    Verdicts,
    Text,
}

/// How a weight is written in text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    Number,
    /// `98%` is 0.98.
    Percentage,
    /// A word for "the same" is 1, and one for "different" is -1.
    Verdict,
}

impl<'a> Description<'a> {
    /// `index` has the names that the writer of the table has marked as its index.
    pub fn new(
        given: &'a [String],
        has_names: bool,
        index: &[String],
        sample: &'a dyn Fn(usize) -> Vec<String>,
    ) -> Self {
        let (names, corner) = (Names::new(given), given.iter().take_while(|name| name.is_empty()).count());
        let is_index =
            |&at: &usize| at < corner || index.contains(&given[at]) || given.len() > 2 && names.is(at, INDEXES);
        Self { index: (0..given.len()).filter(is_index).collect(), names, has_names, sample }
    }

    /// The columns in the order of their frame, which has its index first. One that just numbers the rows is left out.
    pub fn columns(&self) -> Vec<usize> {
        let is_unnamed = |column: usize| self.names.given[column].is_empty() || self.names.is(column, INDEXES);
        let numbers_rows =
            |column| self.index.len() == 1 && is_unnamed(column) && self.content(column) != Content::Text;
        let others = (0..self.names.given.len()).filter(|column| !self.index.contains(column));
        self.index.iter().copied().filter(|&column| !numbers_rows(column)).chain(others).collect()
    }

    pub fn content(&self, column: usize) -> Content {
        Content::of(&(self.sample)(column))
    }

    pub fn is_filled(&self, column: usize) -> bool {
        let (cells, is_text) = ((self.sample)(column), self.content(column) == Content::Text);
        !cells.iter().any(|cell| cell.is_empty() || !is_text && is_missing(cell.as_bytes()))
    }

    pub fn holds_times(&self, column: usize) -> bool {
        let cells = (self.sample)(column);
        !cells.is_empty() && cells.iter().all(|cell| is_time(cell))
    }

    /// Each two of these columns that could be the ids of a pair. Among many, only those that belong together.
    pub fn id_candidates(&self, columns: &[usize]) -> Vec<[usize; 2]> {
        let filled = columns.iter().take(100).copied().filter(|&column| self.is_filled(column));
        let filled: Vec<_> = filled.map(|column| (column, self.content(column))).collect();
        let able: Vec<_> = filled.iter().filter(|(_, content)| content.can_name()).collect();
        let mut found = self.names.id_pairs();
        found.extend(
            self.names
                .twins()
                .iter()
                .map(|twins| twins.columns)
                .filter(|two| two.iter().all(|&at| able.iter().any(|it| it.0 == at))),
        );
        for (at, (left, content)) in able.iter().enumerate() {
            let later = able[at + 1..].iter().filter(|other| other.1 == *content || able.len() <= 3);
            found.extend(later.take(if able.len() <= 6 { 5 } else { 1 }).map(|other| [*left, other.0]));
        }
        found.extend(filled.first_chunk().map(|[left, right]| [left.0, right.0]).filter(|_| found.is_empty()));
        let is_first = |&(at, two): &(usize, &[usize; 2])| !found[..at].contains(two);
        found.iter().enumerate().filter(is_first).map(|(_, &two)| two).collect()
    }

    /// The name of a column as a message shows it.
    pub fn show(&self, column: usize) -> String {
        let name = &self.names.given[column];
        if self.has_names && !name.is_empty() { quote(name) } else { format!("column {}", column + 1) }
    }

    pub fn show_all(&self, columns: &[usize]) -> String {
        columns.iter().map(|&column| self.show(column)).collect::<Vec<_>>().join(" and ")
    }

    /// Some columns as the value of an option.
    pub fn choose(&self, columns: &[usize]) -> String {
        columns.iter().map(|&column| self.names.choice(column)).collect::<Vec<_>>().join(",")
    }

    /// Adds the first rows to a question.
    pub fn with_rows(&self, error: Error) -> Error {
        let columns: Vec<_> = (0..self.names.given.len().min(20)).map(self.sample).collect();
        let rows = (0..SAMPLE_ROWS).map_while(|row| columns.iter().map(|column| column.get(row).cloned()).collect());
        error.showing(self.has_names.then(|| self.names.given.to_vec()).into_iter().chain(rows))
    }
}

impl Content {
    pub fn of<'a>(sample: impl IntoIterator<Item = &'a String, IntoIter: Clone>) -> Self {
        let cells = sample.into_iter().map(String::as_bytes).filter(|cell| !is_missing(cell));
        let most_are =
            |test: &dyn Fn(&[u8]) -> bool| 2 * cells.clone().filter(|cell| test(cell)).count() >= cells.clone().count();
        let mut numbers = cells.clone().filter_map(|cell| number(cell, Delimiter::Byte(b';')).ok());
        if cells.clone().next().is_none() {
            Self::Nothing
        } else if most_are(&|cell| percentage(cell).is_some()) {
            Self::Percentages
        } else if !most_are(&is_number) {
            if most_are(&|cell| verdict(cell).is_some()) { Self::Verdicts } else { Self::Text }
        } else if numbers.all(|number| number.fract() == 0.0) {
            Self::WholeNumbers
        } else {
            Self::Fractions
        }
    }

    pub fn notation(self) -> Notation {
        match self {
            Self::Percentages => Notation::Percentage,
            Self::Verdicts => Notation::Verdict,
            _ => Notation::Number,
        }
    }

    /// Whether these could be ids.
    pub fn can_name(self) -> bool {
        matches!(self, Self::Nothing | Self::WholeNumbers | Self::Text)
    }

    /// Whether these are plainly weights of some kind.
    pub fn can_weigh(self) -> bool {
        matches!(self, Self::WholeNumbers | Self::Fractions | Self::Percentages | Self::Verdicts)
    }
}

impl Notation {
    #[inline]
    pub fn parse(self, cell: &[u8], delimiter: Delimiter) -> Result<f64> {
        match self {
            Self::Number => number(cell, delimiter),
            _ if is_missing(cell) => bail!("the weight is missing"),
            Self::Percentage => match percentage(cell) {
                // Moving the point in the text keeps 57% at 0.57, which a division misses.
                Some(digits) => number(format!("{}e-2", number(digits, delimiter)?).as_bytes(), delimiter),
                None => bail!("the weights are percentages, but {} is not one", quote(cell)),
            },
            Self::Verdict => match verdict(cell) {
                Some(is_same) => Ok(if is_same { 1.0 } else { -1.0 }),
                None => bail!(
                    "the weights are words such as \"yes\" and \"no\", but {} is not one; remove undecided rows",
                    quote(cell)
                ),
            },
        }
    }
}
