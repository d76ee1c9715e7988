//! Text tables with one pair a row.

use super::Listing;
use super::columns::{self, Columns};
use super::detect::words;
use super::layout::{Layout, has_comment_mark, is_plain_comment};
use super::parallel::pipeline;
use crate::error::bail;
use crate::ids::{Batch, Collector, IdTypes};
use crate::text::{Block, Cell, Cursor, Delimiter, Text, count, is_number, number, whole_number};
use crate::{Error, Format, ReadOptions, Result};

/// `comment` is the last `#` line above the table.
pub(super) fn read(
    mut text: Text,
    mut layout: Layout,
    format: Format,
    comment: Option<&[u8]>,
    options: &ReadOptions,
) -> Result<Listing> {
    let mut notes = Vec::new();
    let first_line = text.line();
    let counts = take_counts(&mut text, &mut layout, options);
    if options.header != Some(false) && counts.is_none() {
        let titles = layout.skip_title(&mut text, columns::names_pairs);
        notes.extend((titles > 0).then(|| format!("{titles} rows above the header were passed over")));
    }
    let header_line = text.line();
    let header = if counts.is_some() { None } else { take_header(&mut text, &mut layout, comment, options) };
    let width = header.as_ref().map_or_else(|| layout.rows.first().map_or(2, Vec::len), Vec::len);
    let names = header.clone().unwrap_or_else(|| columns::numbered(width));
    let is_empty = header.is_none() && layout.rows.is_empty();
    let found =
        if is_empty { Ok(Columns::of_empty_table(options)) } else { Columns::find(&names, header.is_some(), options) };
    let columns = found.map_err(|error| error.at_line(header_line))?;
    if header.is_none() && !options.picks_columns() && starts_with_index(&layout) {
        bail!(
            "the first column counts the rows, so it may be an index or an id; choose with --id-columns and --weight-column"
        );
    }

    let shape = Shape { delimiter: layout.delimiter, width, header: header.as_deref(), columns: &columns };
    let (mut collector, mut comments) = (Collector::default(), 0);
    pipeline(
        options.threads,
        || text.next_block(shape.delimiter),
        |block| shape.parse_block(&block),
        |(batch, more)| {
            comments += more;
            collector.absorb(batch)
        },
    )?;
    notes.extend((comments > 0).then(|| format!("{comments} comments among the rows were passed over")));
    if let Some([vertices, pairs]) = counts {
        let is_certain = options.header == Some(true) || width > 2;
        notes.extend(
            apply_counts(&mut collector, vertices, pairs, is_certain).map_err(|error| error.at_line(first_line))?,
        );
    } else if let Some(vertices) = comment.filter(|words| whole_number(words).is_some()) {
        notes.extend(declare(&mut collector, count(vertices)?));
    }
    let listing = Listing::new(format, collector, IdTypes::text(columns.sources.is_some()), columns.scale());
    Ok(Listing { columns: columns.used().filter_map(|column| names.get(column).cloned()).collect(), notes, ..listing })
}

/// Takes a first line of two whole numbers, which may count the vertices and the pairs.
fn take_counts(text: &mut Text, layout: &mut Layout, options: &ReadOptions) -> Option<[u64; 2]> {
    let [vertices, pairs] = &layout.rows.first()?[..] else { return None };
    let counts = [vertices, pairs].map(|cell| crate::ids::small_number(cell.as_bytes()));
    let is_wider = layout.rows.get(1).is_some_and(|row| row.len() > 2);
    let is_spaced = matches!(layout.delimiter, Delimiter::Blank | Delimiter::Byte(b'\t'));
    let counts = [counts[0]?.into(), counts[1]?.into()];
    options.header.unwrap_or(is_wider || is_spaced && !options.picks_columns()).then(|| {
        layout.skip_rows(text, 1);
        counts
    })
}

/// Above rows of two cells, the line `n m` is a header only if the rest of the file bears it out.
fn apply_counts(collector: &mut Collector, vertices: u64, pairs: u64, is_certain: bool) -> Result<Option<String>> {
    let (rows, span) = (collector.pairs.len() as u64, collector.number_span());
    let fits = rows == 0 || span.is_some_and(|(least, most)| u64::from(most - least.min(1)) < vertices);
    if is_certain && rows != pairs {
        bail!("the first line announces {pairs} pairs, but the file has {rows}; for METIS, give --format metis");
    }
    if is_certain && !fits && span.is_some() {
        bail!(
            "the first line announces {vertices} vertices, but the ids run from {} to {}",
            span.unwrap_or_default().0,
            span.unwrap_or_default().1
        );
    }
    if !is_certain && !(rows == pairs && fits && rows > 0) {
        collector.pairs.insert(0, corrclust::Pair::new(vertices as u32, pairs as u32, 1.0));
        return Ok(None);
    }
    if !is_certain && pairs <= vertices {
        bail!(
            "\"{vertices} {pairs}\" can be a pair, or the numbers of vertices and pairs; give --header no or --header yes"
        );
    }
    Ok(declare(collector, count(vertices.to_string().as_bytes())?))
}

/// Adds the vertices that a count implies but no pair names, and returns a note on it.
fn declare(collector: &mut Collector, vertices: u32) -> Option<String> {
    let span = if collector.pairs.is_empty() { Some((1, 0)) } else { collector.number_span() };
    let Some(first) = span.filter(|&(least, most)| most < least.min(1) + vertices).map(|(least, _)| least.min(1))
    else {
        return Some(format!(
            "the ids are not the numbers up to {vertices}, so that count in the first line adds no vertex"
        ));
    };
    collector.declared = first..first + vertices;
    (vertices > 0).then(|| format!("by the first line, the vertices are {first} to {}", first + vertices - 1))
}

/// Takes the header: the first row or, as NumPy and SNAP write it, the comment above that.
fn take_header(
    text: &mut Text,
    layout: &mut Layout,
    comment: Option<&[u8]>,
    options: &ReadOptions,
) -> Option<Vec<String>> {
    let first = layout.rows.first()?;
    let in_comment = comment.filter(|_| options.header != Some(false)).and_then(|comment| {
        let names =
            words(comment).flat_map(|word| word.split(|byte| b",;|".contains(byte))).filter(|name| !name.is_empty());
        let names: Vec<String> = names.map(|name| String::from_utf8_lossy(name).into()).collect();
        (names.len() == first.len() && columns::names_pairs(&names) && !columns::names_pairs(first)).then_some(names)
    });
    if in_comment.is_some() || !options.header.unwrap_or_else(|| columns::has_header(&layout.rows, options)) {
        return in_comment;
    }
    let mut names = first.clone();
    layout.skip_rows(text, 1);
    // R gives its column of row names no header.
    let is_row_name = |row: &Vec<String>| row.len() == names.len() + 1 && whole_number(row[0].as_bytes()).is_some();
    let is_quoted = text.peek_line().ok()?.is_some_and(|line| line.starts_with(b"\""));
    let is_spaced = matches!(layout.delimiter, Delimiter::Blank | Delimiter::Byte(b'\t'));
    let counts_rows = layout.rows.iter().zip(1..).all(|(row, number): (_, u32)| row[0] == number.to_string());
    if !layout.rows.is_empty() && layout.rows.iter().all(is_row_name) && (is_quoted || is_spaced && counts_rows) {
        names.insert(0, String::new());
    }
    Some(names)
}

/// Whether rows of four or more cells start with 0, 1, 2 and so on, or with 1, 2, 3, and end in a number.
fn starts_with_index(layout: &Layout) -> bool {
    let counts_from = |first: u64| {
        layout.rows.iter().zip(first..).all(|(row, number)| whole_number(row[0].as_bytes()) == Some(number))
    };
    layout.rows.len() > 2
        && layout.rows[0].get(3).is_some_and(|cell| is_number(cell.as_bytes()))
        && (counts_from(0) || counts_from(1))
}

/// How to read each row.
struct Shape<'a> {
    delimiter: Delimiter,
    width: usize,
    header: Option<&'a [String]>,
    columns: &'a Columns,
}

impl Shape<'_> {
    /// Also counts the comments.
    fn parse_block(&self, block: &Block) -> Result<(Batch, usize)> {
        let Columns { ids, sources, weight } = *self.columns;
        let is_plain = ids == [0, 1] && sources.is_none() && self.width == 2 + weight.iter().len();
        let (mut batch, mut comments) = (Batch::with_capacity(block.lines()), 0);
        let (mut cursor, mut cells) = (block.cursor(), Vec::new());
        let mut parse = |cursor: &mut _| -> Result<()> {
            while !Cursor::is_done(cursor) {
                if is_plain && let Some((u, v, value)) = cursor.plain_pair(self.delimiter) {
                    match (value, weight) {
                        (None, None) => batch.push(u, v, 1.0),
                        (Some(value), Some((_, scale))) => batch.push(u, v, scale.check(value)?),
                        _ => return Err(self.wrong_width(2 + value.iter().len())),
                    }
                } else if has_comment_mark(cursor.rest().trim_ascii_start()) && self.skips_comment(cursor)? {
                    comments += 1;
                } else {
                    cursor.row(self.delimiter, &mut cells)?;
                    self.parse_row(&cells, &mut batch)?;
                }
            }
            Ok(())
        };
        parse(&mut cursor).map_err(|error| error.at_line(cursor.line()))?;
        Ok((batch, comments))
    }

    /// A line with a comment mark is a comment unless it has the shape of a pair, as it does if an id is `#7`.
    #[cold]
    fn skips_comment(&self, cursor: &mut Cursor) -> Result<bool> {
        let line = cursor.whole_line().trim_ascii();
        let (mut cells, mut batch) = (Vec::new(), Batch::default());
        let is_pair = Cursor::new(line, 0)
            .row(self.delimiter, &mut cells)
            .and_then(|()| self.parse_row(&cells, &mut batch))
            .is_ok();
        match (self.delimiter, is_plain_comment(line)) {
            _ if !is_pair => Ok(true),
            (Delimiter::Blank, true) => Ok(true),
            (Delimiter::Byte(_), false) => {
                cursor.rewind_row();
                Ok(false)
            }
            _ => bail!("this can be a comment or a pair; remove the line, or put its first id in double quotes"),
        }
    }

    #[inline]
    fn parse_row(&self, cells: &[Cell], batch: &mut Batch) -> Result<()> {
        let Columns { ids, sources, weight } = *self.columns;
        // Only between delimiters can a cell be empty without moving the others.
        if cells.len() != self.width {
            if cells.is_empty() {
                return Ok(());
            }
            let is_cut = self.delimiter == Delimiter::Blank && self.header.is_some()
                || self.columns.used().any(|column| column >= cells.len());
            let is_spilled = cells.len() > self.width
                && (self.header.is_some() || self.width <= 3 || self.delimiter == Delimiter::Blank);
            if is_cut || is_spilled {
                return Err(self.wrong_width(cells.len()));
            }
        }
        // Files that were joined end to end repeat their header.
        if self.header.is_some_and(|names| {
            ids.iter().all(|&id| cells[id].raw == names[id].as_bytes())
                && cells.iter().zip(names).all(|(cell, name)| cell.raw == name.as_bytes())
        }) {
            return Ok(());
        }
        let mut key = |side: usize| {
            batch.key(sources.map(|sources| cells[sources[side]].text()).as_deref(), &cells[ids[side]].text())
        };
        let (u, v) = (key(0)?, key(1)?);
        let value =
            weight.map_or(Ok(1.0), |(column, scale)| scale.check(number(cells[column].raw, self.delimiter)?))?;
        batch.push(u, v, value);
        Ok(())
    }

    #[cold]
    fn wrong_width(&self, found: usize) -> Error {
        let model = if self.header.is_some() { "header" } else { "first row" };
        let advice = match self.delimiter {
            _ if found < self.width => "an id or the weight is missing",
            Delimiter::Blank => "put an id with spaces in double quotes; for METIS, give --format metis",
            Delimiter::Byte(_) => "put a cell that holds the delimiter in double quotes",
        };
        Error::new(format_args!("the {model} has {} cells, but this row has {found}: {advice}", self.width))
    }
}
