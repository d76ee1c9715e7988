//! Side tables in memory, with their records by name, so that they can be read before the vertices are final.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use corrclust::Vertex;

use crate::error::quote;
use crate::ids::Texts;
use crate::{Error, Ids, Result, unguarded_cell};

/// The texts of some rows, and where they are from.
#[derive(Debug, Default)]
pub(super) struct Rows {
    texts: Texts,
    file: Option<PathBuf>,
    /// The line of each row, or its number if the table has no lines; 0 if it has neither.
    places: Vec<u64>,
    has_lines: bool,
}

impl Rows {
    pub fn new(file: Option<&Path>, has_lines: bool) -> Self {
        Self { file: file.map(Into::into), has_lines, ..Self::default() }
    }

    pub fn push(&mut self, texts: [&str; 2], place: u64) {
        texts.into_iter().for_each(|text| _ = self.texts.push(text));
        self.places.push(place);
    }

    pub fn iter(&self) -> impl Iterator<Item = [&str; 2]> + Clone {
        (0..self.places.len() as u32).map(|row| [self.texts.get(2 * row), self.texts.get(2 * row + 1)])
    }

    /// The same rows with other texts.
    pub fn mapped(self, map: impl for<'a> Fn(usize, [&'a str; 2]) -> [Cow<'a, str>; 2]) -> Self {
        let mut texts = Texts::default();
        self.iter().enumerate().flat_map(|(row, cells)| map(row, cells)).for_each(|text| _ = texts.push(&text));
        Self { texts, ..self }
    }

    fn fault(&self, row: usize, error: Error) -> Error {
        let error = match self.places[row] {
            0 => error,
            line if self.has_lines => error.at_line(line),
            number => error.at_row(number),
        };
        if let Some(path) = &self.file { error.in_file(path) } else { error }
    }
}

/// A table of records, each with a value such as the name of its cluster.
#[derive(Debug, Default)]
pub struct Records(pub(super) Rows);

impl Records {
    /// The [name](Ids::name) of each record and its value, in the order of the rows.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> + Clone {
        self.0.iter().map(|[name, value]| (name, value))
    }

    /// The name and the value of one item of [`Self::iter`].
    pub(crate) fn row(&self, row: usize) -> (&str, &str) {
        (self.0.texts.get(2 * row as u32), self.0.texts.get(2 * row as u32 + 1))
    }

    pub(super) fn len(&self) -> usize {
        self.0.places.len()
    }

    /// Says in an error that it is about this item of [`Self::iter`].
    pub fn fault(&self, row: usize, error: Error) -> Error {
        self.0.fault(row, error)
    }

    /// The same records with other values.
    pub(crate) fn with_values(self, value: impl for<'a> Fn(usize, &'a str) -> Cow<'a, str>) -> Self {
        Self(self.0.mapped(|row, [name, old]| [name.into(), value(row, old)]))
    }

    /// Takes off the apostrophes that guard names in a table for a spreadsheet, unless a vertex is called so.
    pub(super) fn unguarded(self, ids: &Ids) -> Self {
        if !self.0.texts.iter().any(|text| text.contains('\'')) {
            return self;
        }
        let mut texts = Texts::default();
        for name in self.0.texts.iter() {
            match name.split_once('/').filter(|_| ids.has_sources()) {
                _ if ids.find(name).is_some() => texts.push(name),
                Some((source, id)) => texts.push(&[source, id].map(unguarded_cell).join("/")),
                None => texts.push(unguarded_cell(name)),
            };
        }
        Self(Rows { texts, ..self.0 })
    }

    /// Ids are written back in the type of the pairs' ids, which must hold them.
    pub(crate) fn check_types(&self, ids: &Ids) -> Result<()> {
        let is_integer = |id: &str| id.parse().is_ok_and(|value: i128| itoa::Buffer::new().format(value) == id);
        let names =
            self.iter().map(|(name, _)| name.split_once('/').filter(|_| ids.has_sources()).map_or(name, |(_, id)| id));
        let Some((row, id)) = names.enumerate().find(|(_, id)| ids.types.id.is_integer() && !is_integer(id)) else {
            return Ok(());
        };
        Err(self
            .fault(row, Error::new(format_args!("the ids of the pairs are integers, but {} is not one", quote(id)))))
    }
}

/// A table of pairs of records, perhaps with a verdict on each.
#[derive(Debug, Default)]
pub struct Links {
    pub(super) rows: Rows,
    /// `None` if the table has no such column.
    pub(super) verdicts: Option<Vec<Option<bool>>>,
    /// Empty if the table has no column [`Self::DRAWN`].
    pub(super) draws: Vec<String>,
    /// The rows with a score of 0.5, which is no verdict.
    pub(super) even_rows: Vec<usize>,
}

impl Links {
    /// The column in which a review says how each pair was drawn.
    pub const DRAWN: &str = "drawn";

    /// How the pair of a row was drawn; empty if the table does not say.
    pub fn drawn(&self, row: usize) -> &str {
        self.draws.get(row).map_or("", String::as_str)
    }

    /// Takes a score of 0.5 as a match, as the certificates of release 0.3 do.
    pub fn match_even_scores(&mut self) {
        if let Some(verdicts) = &mut self.verdicts {
            self.even_rows.iter().for_each(|&row| verdicts[row] = Some(true));
        }
    }

    /// The two [names](Ids::name) of each row.
    pub fn iter(&self) -> impl Iterator<Item = [&str; 2]> + Clone {
        self.rows.iter()
    }

    /// Whether each row says "the same", "different" or nothing; `None` if the table has no column for that.
    pub fn verdicts(&self) -> Option<&[Option<bool>]> {
        self.verdicts.as_deref()
    }

    /// Says in an error that it is about this item of [`Self::iter`].
    pub fn fault(&self, row: usize, error: Error) -> Error {
        self.rows.fault(row, error)
    }

    /// The two vertices of each row. A record that is no vertex is an error.
    pub fn vertices(&self, ids: &Ids) -> Result<Vec<(Vertex, Vertex)>> {
        self.vertices_except(ids, |_| false)
    }

    fn vertices_except(&self, ids: &Ids, is_deleted: impl Fn(&str) -> bool) -> Result<Vec<(Vertex, Vertex)>> {
        let find = |name: &str| {
            ids.find(name).ok_or_else(|| match ids.has_sources() && !name.contains('/') {
                true => {
                    Error::new(format_args!("{} is not a record; in a link job, write each as SOURCE/ID", quote(name)))
                }
                false => Error::new(format_args!("{} is in no pair; if it has gone, take this row out", quote(name)))
                    .advise("to list it as a record all the same", "vertices"),
            })
        };
        let both = |[u, v]: [&str; 2]| Ok((find(u)?, find(v)?));
        let rows = self.iter().enumerate().filter(|(_, names)| !names.iter().any(|name| is_deleted(name)));
        rows.map(|(row, names)| both(names).map_err(|error| self.fault(row, error))).collect()
    }

    /// The same for a table of must-links (`same`) or cannot-links, whose verdicts must all agree with that.
    /// The rows of deleted records are passed over.
    pub fn all_of_one_kind(
        &self,
        ids: &Ids,
        same: bool,
        is_deleted: impl Fn(&str) -> bool,
    ) -> Result<Vec<(Vertex, Vertex)>> {
        self.check_kind(same).and_then(|()| self.vertices_except(ids, is_deleted))
    }

    pub(super) fn check_kind(&self, same: bool) -> Result<()> {
        let Some(row) = self.verdicts().unwrap_or_default().iter().position(|&verdict| verdict != Some(same)) else {
            return Ok(());
        };
        let kind = if same { "a match, as a must-link is" } else { "a non-match, as a cannot-link is" };
        let error = Error::ambiguous(format_args!("the table has a column of verdicts, and this row is not {kind}"));
        Err(self.fault(row, error.advise("to take each row as its verdict says", "labels")))
    }
}
