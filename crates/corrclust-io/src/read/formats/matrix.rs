//! Matrices, with or without labels above and beside them.

use hashbrown::HashSet;

use super::dense;
use crate::error::bail;
use crate::ids::IdTypes;
use crate::read::Listing;
use crate::read::tables::{FirstRow, Layout, Names, header_or_pair};
use crate::text::{Cell, Delimiter, Text, is_missing, is_number, number, utf8, whole_number};
use crate::{Error, Format, ReadOptions, Result};

/// Where a matrix has its labels.
struct Shape<'a> {
    columns: usize,
    /// The labels above it, if any.
    above: &'a [String],
    beside: bool,
    /// Its first rows.
    body: &'a [Vec<String>],
}

impl<'a> Shape<'a> {
    fn of(rows: &'a [Vec<String>], header: Option<bool>) -> Self {
        let [first, body @ ..] = rows else { return Self { columns: 0, above: &[], beside: false, body: rows } };
        let second = body.first().unwrap_or(first);
        // R writes no corner cell, so its first row is one short.
        let is_short = second.len() == first.len() + 1 && (first.contains(&second[0]) || !is_entry(&second[0]));
        let has_corner = match &*first[0] {
            // An empty diagonal starts so too.
            "" => {
                first.contains(&second[0]) && !second[0].is_empty()
                    || !is_entry(&second[0])
                    || second.get(1).is_some_and(|cell| !cell.is_empty())
            }
            corner => !is_entry(corner) && (first[1..].contains(&second[0]) || Names::new(&first[..1]).are_known()),
        };
        if header.unwrap_or(is_short || has_corner || !first[1..].iter().all(|cell| is_entry(cell))) {
            let beside = is_short || has_corner || !is_entry(&second[0]);
            let above = &first[usize::from(beside && !is_short)..];
            return Self { columns: above.len(), above, beside, body };
        }
        let beside = !is_entry(&first[0]);
        Self { columns: first.len() - usize::from(beside), above: &[], beside, body: rows }
    }

    fn entries(&self, row: usize) -> &[String] {
        &self.body[row][usize::from(self.beside)..]
    }

    /// Whether the first rows hold nothing but entries, with any mark on the diagonal.
    fn fits(&self) -> bool {
        let fits = |row: usize| {
            let cells = self.entries(row);
            cells.len() <= self.columns
                && cells.iter().enumerate().all(|(at, cell)| is_entry(cell) || at == row && cell.len() == 1)
        };
        self.columns > 1 && !self.body.is_empty() && (0..self.body.len()).all(fits)
    }

    /// Whether there are this many rows, for all that the first ones show.
    fn may_have(&self, rows: usize, layout: &Layout) -> bool {
        self.body.len() == rows || self.body.len() < rows && !layout.is_whole
    }
}

pub fn is_entry(cell: &str) -> bool {
    is_number(cell.as_bytes()) || is_missing(cell.as_bytes())
}

/// Labels that are numbers, as pandas gives unnamed columns, show only by the row too many that they make.
fn may_be_labels(row: &[String]) -> bool {
    row.iter().all(|cell| whole_number(cell.as_bytes()).is_some())
        && row.iter().collect::<HashSet<_>>().len() == row.len()
}

/// Whether a table that no option describes can only be a matrix: its labels are the same above and beside, or it
/// is symmetric and too wide for a list of pairs.
pub fn is_certain(layout: &Layout) -> Result<bool> {
    let shape @ Shape { columns, above, beside, body } = Shape::of(&layout.rows, None);
    if columns < 2 || body.is_empty() || !shape.may_have(columns, layout) {
        return Ok(false);
    }
    if beside && !above.is_empty() {
        return Ok(body.iter().all(|row| above.iter().any(|label| label.eq_ignore_ascii_case(&row[0])))
            && (columns > 2 || shape.fits()));
    }
    let is_symmetric = (0..body.len()).all(|u| (0..u).all(|v| shape.entries(u).get(v) == shape.entries(v).get(u)));
    match columns + usize::from(beside) {
        _ if !is_symmetric || !shape.fits() || Names::new(above).name_pairs() => Ok(false),
        3 => Err(Error::ambiguous(format_args!("this can be a {columns} by {columns} matrix or a list of pairs"))
            .showing(layout.rows.iter().cloned())
            .advise("for a matrix", "format=matrix")
            .advise("for a list", "format=table")),
        width => Ok(width > 3),
    }
}

/// The ways to read a table as a matrix, for when it is refused as a list of pairs.
pub fn offers(layout: &Layout, options: &ReadOptions) -> Vec<(&'static str, &'static str)> {
    let shape @ Shape { columns, above, beside, body } = Shape::of(&layout.rows, options.header);
    let are_distinct = |labels: Vec<&String>| labels.iter().collect::<HashSet<_>>().len() == labels.len();
    if !shape.fits()
        || !are_distinct(above.iter().collect())
        || !are_distinct(body.iter().map(|row| &row[0]).filter(|_| beside).collect())
        || Names::new(above).name_pairs()
    {
        return Vec::new();
    }
    let is_square = shape.may_have(columns, layout)
        || above.is_empty() && may_be_labels(&body[0]) && shape.may_have(columns + 1, layout);
    let square = (is_square && !options.two_tables).then_some(("if this is a square matrix", "format=matrix"));
    let crossed = ("if its rows and columns are the records of two tables", "format=matrix two_tables");
    square.into_iter().chain((beside && !above.is_empty() || options.two_tables).then_some(crossed)).collect()
}

pub fn read(mut text: Text, mut layout: Layout, options: &ReadOptions) -> Result<Listing> {
    let Shape { columns, above, beside, .. } = Shape::of(&layout.rows, options.header);
    let is_open = above.is_empty() && !beside && options.header.is_none();
    if is_open && options.two_tables && FirstRow::of(&layout, &|_| false) == FirstRow::Either {
        return Err(header_or_pair(&layout));
    }
    let first = layout.rows.first().filter(|first| is_open && !options.two_tables && may_be_labels(first)).cloned();
    let mut above = above.to_vec();
    layout.skip_rows(&mut text, (!above.is_empty()).into());
    let (mut values, mut labels, mut rows) = (Vec::new(), Vec::new(), 0);
    text.for_each_row(layout.delimiter, |cells, _| {
        if rows == columns + first.iter().len() && !options.two_tables {
            return Err(dense::not_square("more", columns));
        }
        if beside {
            labels.push(utf8(&cells[0].text())?.to_owned());
        }
        rows += 1;
        options.check_memory(columns, values.len() / 2, 0)?;
        parse_row(&cells[usize::from(beside)..], rows - 1, columns, layout.delimiter, &mut values)
    })?;
    let skipped = usize::from(first.is_some() && rows > columns);
    above.extend(first.filter(|_| skipped > 0).unwrap_or_default());
    let (values, shape) = (&values[skipped * columns..], [rows - skipped, columns]);
    dense::labelled(Format::Matrix, values, shape, [&labels, &above], IdTypes::text(false), options)
}

fn parse_row(cells: &[Cell], row: usize, size: usize, delimiter: Delimiter, values: &mut Vec<f64>) -> Result<()> {
    // Between delimiters, cells that are empty may be left off the end.
    if cells.len() > size || cells.len() < size && (delimiter == Delimiter::Blank || (1..row).contains(&cells.len())) {
        bail!("the matrix has {size} columns, but this row has {} entries", cells.len());
    }
    for (column, cell) in cells.iter().enumerate() {
        let value = if is_missing(cell.raw) { Ok(f64::NAN) } else { number(cell.raw, delimiter) };
        // People mark the diagonal with a dash or a cross.
        values.push(if column == row { value.unwrap_or(f64::NAN) } else { value? });
    }
    values.resize((row + 1) * size, f64::NAN);
    Ok(())
}
