//! A side table that has been opened, whatever it is stored in.

use std::path::Path;

use super::columns::{Roles, SideTable};
use super::rows::{Records, Rows};
use crate::error::{bail, quote};
use crate::ids::push_name;
#[cfg(feature = "arrow")]
use crate::read::batches::{Batches, Sampler};
use crate::read::open::{self, Opened};
use crate::read::tables::vocabulary::IDS;
use crate::read::tables::{Description, Expect, FirstRow, Layout, Names, numbered_names, take_names};
use crate::text::{Delimiter, Text, is_number, is_plain_comment, number, utf8};
use crate::{Check, Error, Ids, Result, SideColumns, Table};

/// The header of a single column is sought among so many rows.
const LIST_TITLE_ROWS: usize = 5;

pub(super) struct Sheet<'a> {
    pub ids: &'a Ids,
    pub has_names: bool,
    pub names: Vec<String>,
    chosen: Roles,
    file: Option<&'a Path>,
    body: Body<'a>,
}

enum Body<'a> {
    /// Not even a header.
    Nothing,
    /// With the line of its first row.
    Text(Text<'a>, Layout, u64),
    #[cfg(feature = "arrow")]
    Batches(Batches<'a>, Sampler),
}

/// Gets some cells of a row, and its line or number.
type Visitor<'a> = &'a mut dyn FnMut(&[String], u64) -> Result<()>;

impl<'a> Sheet<'a> {
    /// Opens a table for `read`, and names its file in any error. `roles` lists those that its columns can have.
    pub fn with<T>(
        table: &'a Table,
        ids: &'a Ids,
        expect: Expect,
        roles: &str,
        read: impl FnOnce(Self) -> Result<T>,
    ) -> Result<T> {
        Self::with_names(table, ids, expect, roles, &[], read)
    }

    /// The same for a table that is said to have columns of these names.
    pub fn with_names<T>(
        table: &'a Table,
        ids: &'a Ids,
        expect: Expect,
        roles: &str,
        named: &[String],
        read: impl FnOnce(Self) -> Result<T>,
    ) -> Result<T> {
        let is_for_this =
            |choice: &&SideColumns| choice.0.iter().all(|(role, _)| roles.split(' ').any(|it| it == *role));
        let choices: Vec<_> = ids.types.options.side_columns.iter().rev().filter(is_for_this).collect();
        let opened = match table {
            Table::File(path) => open::file(path),
            #[cfg(feature = "arrow")]
            Table::Arrow(_) => {
                let crate::Input::Arrow(stream) = table.input() else { unreachable!("a table of batches is a stream") };
                Ok(Opened::Batches(Batches::of_stream(stream)))
            }
        };
        let sheet = opened.and_then(|opened| {
            let (names, has_names, body) = match opened {
                Opened::Text(text) => Self::of_text(text, ids, expect, &choices, named)?,
                #[cfg(feature = "arrow")]
                Opened::Batches(mut batches) => {
                    let (names, sampler) = (batches.names(), batches.sampler()?);
                    let body = if names.is_empty() { Body::Nothing } else { Body::Batches(batches, sampler) };
                    (names, true, body)
                }
            };
            Ok(Self { chosen: choose(&choices, &names, has_names)?, ids, names, has_names, file: table.name(), body })
        });
        sheet.and_then(read).map_err(|error| table.fault(error))
    }

    fn of_text(
        mut text: Text<'a>,
        ids: &Ids,
        expect: Expect,
        choices: &[&SideColumns],
        named: &[String],
    ) -> Result<(Vec<String>, bool, Body<'a>)> {
        let is_known =
            |cells: &[String]| spell_record(cells, &mut Vec::new()).is_ok_and(|name| ids.find(name).is_some());
        let is_record =
            |row: &[String]| row.chunks(1).any(is_known) || ids.has_sources() && row.windows(2).any(is_known);
        text.peek_content(is_plain_comment)?;
        let mut layout = Layout::sniff(&mut text, None, expect)?;
        if !layout.rows.first().is_some_and(|first| is_record(first)) {
            layout.skip_title(&mut text);
        }
        // Above a single column, a title has the shape of a row, and only the header below it shows what it is.
        if layout.width() == 1 && ids.types.options.side_header != Some(false) {
            let mut unknown = layout.rows.iter().take(LIST_TITLE_ROWS).take_while(|row| !is_record(row));
            let titles = unknown.position(|row| row.len() == 1 && Names::new(row).is(0, IDS));
            layout.skip_rows(&mut text, titles.unwrap_or(0));
        }
        let (Some(first), line) = (layout.rows.first(), text.line()) else {
            return Ok((Vec::new(), false, Body::Nothing));
        };
        let mut chosen = choices.iter().flat_map(|choice| &choice.0).map(|(_, name)| name).chain(named);
        let has_names = match (FirstRow::of(&layout, &is_record), ids.types.options.side_header) {
            _ if chosen.any(|name| !is_number(name.as_bytes()) && first.contains(name)) => true,
            (FirstRow::Header, _) => true,
            (FirstRow::Data, _) => false,
            (_, Some(given)) => given,
            (_, None) => {
                let cause = format_args!("the row that starts with {} can be a header or a record", quote(&first[0]));
                let error = Error::ambiguous(cause).showing(layout.rows.iter().cloned()).at_line(line);
                return Err(error.advise("for a header", "side_header=yes").advise("for a record", "side_header=no"));
            }
        };
        // Empty cells at the end of a row are dropped, so the first may be short.
        let width = layout.rows.iter().map(Vec::len).max().unwrap_or(0);
        let names = if has_names { take_names(&mut text, &mut layout) } else { numbered_names(width) };
        Ok((names, has_names, Body::Text(text, layout, line)))
    }

    /// Shows the table to a function that decides what it means. `None` if there is nothing to show.
    pub fn decide<T>(&self, decide: impl FnOnce(&SideTable) -> Result<T>) -> Result<Option<T>> {
        let show = |index: &[String], sample: &dyn Fn(usize) -> Vec<String>| {
            let table = Description::new(&self.names, self.has_names, index, sample);
            decide(&SideTable { table, ids: self.ids, chosen: &self.chosen }).map(Some)
        };
        match &self.body {
            Body::Nothing => Ok(None),
            Body::Text(_, layout, line) => {
                show(&[], &|column| layout.column(column)).map_err(|error| error.at_line(*line))
            }
            #[cfg(feature = "arrow")]
            Body::Batches(batches, sampler) => show(&batches.index(), &|column| sampler.column(column)),
        }
    }

    pub fn empty_rows(&self) -> Rows {
        Rows::new(self.file, matches!(self.body, Body::Text(..)))
    }

    /// Reads the records in some columns, each with its value in another.
    pub fn records(self, record: Vec<usize>, value: Option<usize>) -> Result<Records> {
        let (mut rows, mut name, width) = (self.empty_rows(), Vec::new(), record.len());
        let wanted: Vec<_> = record.into_iter().chain(value).collect();
        self.for_each_row(&wanted, &mut |cells, place| {
            rows.push([spell_record(&cells[..width], &mut name)?, cells.get(width).map_or("", String::as_str)], place);
            Ok(())
        })?;
        Ok(Records(rows))
    }

    /// The same for masses, which are checked and spelled anew, since the table may have decimal commas.
    pub fn masses(self, record: Vec<usize>, mass: usize) -> Result<Records> {
        let delimiter = if let Body::Text(_, layout, _) = &self.body { layout.delimiter } else { Delimiter::Blank };
        let (mut rows, mut name, width) = (self.empty_rows(), Vec::new(), record.len());
        self.for_each_row(&[&record[..], &[mass]].concat(), &mut |cells, place| {
            let Ok(mass @ 0.0..=f64::MAX) = number(cells[width].as_bytes(), delimiter) else {
                bail!("a mass is a number from zero up, which {} is not", quote(&cells[width]));
            };
            rows.push([spell_record(&cells[..width], &mut name)?, &mass.to_string()], place);
            Ok(())
        })?;
        Ok(Records(rows))
    }

    /// Visits the wanted cells of every row.
    pub fn for_each_row(self, wanted: &[usize], each: Visitor) -> Result<()> {
        let (mut row, width) = (vec![String::new(); wanted.len()], self.names.len());
        let set = |cell: &mut String, text: &str| cell.replace_range(.., text);
        match self.body {
            Body::Nothing => Ok(()),
            Body::Text(mut text, layout, _) => text.for_each_row(layout.delimiter, |cells, line| {
                if cells.len() > width || cells.len() < width && layout.delimiter == Delimiter::Blank && self.has_names
                {
                    bail!("the table has {width} columns, but this row has {} cells", cells.len());
                }
                for (cell, &column) in row.iter_mut().zip(wanted) {
                    set(cell, utf8(&cells.get(column).copied().unwrap_or_default().text())?);
                }
                // Files that were joined end to end repeat their header.
                let is_header =
                    self.has_names && row.iter().zip(wanted).all(|(cell, &column)| *cell == self.names[column]);
                if is_header {
                    return Ok(());
                }
                if let [only] = cells {
                    check_no_border(utf8(&only.text())?, self.ids)?;
                }
                each(&row, line)
            }),
            #[cfg(feature = "arrow")]
            Body::Batches(batches, _) => batches.for_each_wave(wanted, |parts| {
                use crate::ids::IdColumn;
                let mut visit = |batch: &arrow_array::RecordBatch, before: usize| {
                    let columns: Vec<_> = batch.columns().iter().map(IdColumn::new).collect::<Result<_>>()?;
                    (0..batch.num_rows()).try_for_each(|at| {
                        row.iter_mut()
                            .zip(&columns)
                            .for_each(|(cell, column)| set(cell, column.text(at, &mut itoa::Buffer::new())));
                        let number = (before + at + 1) as u64;
                        each(&row, number).map_err(|error| error.at_row(number))
                    })
                };
                parts.into_iter().try_for_each(|(_, part)| part.for_each(&mut visit))
            }),
        }
    }

    /// Visits all cells of every row of a table, however many each has.
    pub fn for_each_ragged_row(self, each: Visitor) -> Result<()> {
        let Body::Text(mut text, layout, _) = self.body else {
            let all: Vec<_> = (0..self.names.len()).collect();
            return self.for_each_row(&all, each);
        };
        let mut row = Vec::new();
        text.for_each_row(layout.delimiter, |cells, line| {
            row.resize(cells.len(), String::new());
            for (cell, found) in row.iter_mut().zip(cells) {
                cell.replace_range(.., utf8(&found.text())?);
            }
            each(&row, line)
        })
    }
}

/// A row of nothing but marks, such as `-----` or a fence of Markdown, would become a record of its own.
fn check_no_border(row: &str, ids: &Ids) -> Result<()> {
    let is_border = row.len() >= 3 && row.bytes().all(|byte| byte.is_ascii_punctuation());
    if !is_border || ids.find(row).is_some() || ids.types.options.allow.contains(&Check::UnknownIds) {
        return Ok(());
    }
    let cause = format_args!("{} is in no pair, and may be the border of the table; if so, delete it", quote(row));
    Err(Error::ambiguous(cause).advise("if it is an id", "allow=unknown-ids"))
}

/// The first choice whose columns a table has. Names are for tables with a header, and numbers for the others.
fn choose(choices: &[&SideColumns], given: &[String], has_names: bool) -> Result<Roles> {
    let names = Names::new(given);
    let find = |name: &String| {
        names.chosen(name).ok().filter(|_| !has_names || given.contains(name) || !is_number(name.as_bytes()))
    };
    let fits = |choice: &&SideColumns| choice.0.iter().map(|(role, name)| Some((*role, find(name)?))).collect();
    if let Some(roles) = choices.iter().find_map(fits) {
        return Ok(roles);
    }
    // A table that has only some of the columns is another one, unless it has others to spare: then one is misspelled.
    let is_meant =
        |choice: &&&SideColumns| has_names && given.len() > 3 && choice.0.iter().any(|(_, name)| find(name).is_some());
    choices
        .iter()
        .filter(is_meant)
        .flat_map(|choice| &choice.0)
        .try_for_each(|(_, name)| names.chosen(name).map(drop))?;
    Ok(Roles::new())
}

/// The name of the record whose id is the last of one or two cells.
pub(super) fn spell_record<'a>(cells: &[String], name: &'a mut Vec<u8>) -> Result<&'a str> {
    if cells.iter().any(String::is_empty) {
        bail!("{} is missing", if cells[cells.len() - 1].is_empty() { "an id" } else { "a source" });
    }
    name.clear();
    push_name(
        name,
        cells.len().checked_sub(2).map(|source| cells[source].as_bytes()),
        cells[cells.len() - 1].as_bytes(),
    );
    utf8(name)
}
