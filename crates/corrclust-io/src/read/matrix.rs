//! Square matrices, with or without labels above and beside them.

use hashbrown::HashSet;

use super::columns::{self, is_missing};
use super::layout::{Layout, is_plain_comment};
use super::{Listing, weights};
use crate::error::{bail, quote};
use crate::ids::{Batch, Collector, IdTypes};
use crate::text::{Cell, Delimiter, Text, is_number, number, whole_number};
use crate::{Error, Format, ReadOptions, Result, Scale};

/// Where a matrix has its labels.
struct Shape<'a> {
    size: usize,
    /// The labels above it.
    above: Option<&'a [String]>,
    beside: bool,
}

impl<'a> Shape<'a> {
    fn of(layout: &'a Layout, header: Option<bool>) -> Self {
        let (first, body) = layout.rows.split_first().map_or((&[][..], &[][..]), |(first, body)| (first, body));
        let is_label = |cell: &String| !is_entry(cell);
        let starts_rows =
            |labels: &[String]| !body.is_empty() && body.iter().zip(labels).all(|(row, label)| row[0] == *label);
        let has_corner = first.first().is_some_and(|corner| corner.is_empty() || is_label(corner));
        // R writes no corner cell, so its first row is one short.
        let is_short = body.first().is_some_and(|row| row.len() == first.len() + 1);
        if header != Some(false) && has_corner && !is_short && starts_rows(&first[1..]) {
            return Self { size: first.len() - 1, above: Some(&first[1..]), beside: true };
        }
        let counts_columns = first.iter().zip(0..).all(|(cell, column)| whole_number(cell.as_bytes()) == Some(column));
        let has_extra_row = layout.row_count == Some(first.len() + 1);
        if header.unwrap_or(
            is_short && starts_rows(first) || first.iter().skip(1).any(is_label) || counts_columns && has_extra_row,
        ) {
            return Self { size: first.len(), above: Some(first), beside: is_short };
        }
        let beside = first.first().is_some_and(is_label);
        Self { size: first.len() - usize::from(beside), above: None, beside }
    }
}

fn is_entry(cell: &str) -> bool {
    is_number(cell.as_bytes()) || is_missing(cell.as_bytes())
}

/// Whether a table that no option describes is a matrix rather than a list of pairs.
pub(super) fn looks_square(layout: &Layout) -> Result<bool> {
    let Shape { size, above, beside } = Shape::of(layout, None);
    let body = &layout.rows[usize::from(above.is_some())..];
    let entries = |row: &'_ Vec<String>| {
        row.len() <= size + usize::from(beside) && row[usize::from(beside)..].iter().all(|cell| is_entry(cell))
    };
    let row_count = layout.row_count.map(|count| count - usize::from(above.is_some()));
    if size < 2 || row_count.map_or(layout.rows_seen > size + 1, |count| count != size) || !body.iter().all(entries) {
        return Ok(false);
    }
    if above.is_some() && beside {
        return Ok(above.is_some_and(|labels| body.iter().zip(labels).all(|(row, label)| row[0] == *label)));
    }
    if above.is_some_and(columns::names_pairs) {
        return Ok(false);
    }
    // What is left is as long as it is wide, which a short list of pairs can be by chance.
    let entry = |row: usize, column: usize| body[row].get(column + usize::from(beside));
    let is_symmetric = (0..body.len()).all(|row| (0..row).all(|column| entry(row, column) == entry(column, row)));
    let has_ids = body.iter().all(|row| {
        row.iter()
            .skip(usize::from(beside))
            .take(2 - usize::from(beside))
            .all(|cell| whole_number(cell.as_bytes()).is_some())
    });
    if size >= 5 || !has_ids && (is_symmetric || !beside) {
        return Ok(true);
    }
    if is_symmetric && size > 2 {
        bail!("this can be a {size} by {size} matrix or a list of pairs; give --format matrix or --format table");
    }
    Ok(false)
}

pub(super) fn read(mut text: Text, layout: &Layout, options: &ReadOptions) -> Result<Listing> {
    let shape = Shape::of(layout, options.header);
    if shape.above.is_some() {
        text.skip(layout.row_ends[0]);
    }
    let scale = weights::chosen_scale(options);
    let mut labels: Vec<Vec<u8>> = shape.above.unwrap_or_default().iter().map(|label| label.clone().into()).collect();
    let (mut values, mut rows) = (Vec::new(), 0);
    while let Some(block) = text.next_block(layout.delimiter)? {
        let (mut cursor, mut cells) = (block.cursor(), Vec::new());
        while !cursor.is_done() {
            if is_plain_comment(cursor.rest()) {
                cursor.whole_line();
                continue;
            }
            let parsed = cursor.row(layout.delimiter, &mut cells).and_then(|()| {
                if cells.is_empty() {
                    return Ok(());
                }
                if rows == shape.size {
                    bail!("the matrix has more rows than its {rows} columns");
                }
                if shape.beside {
                    check_label(&cells[0].text(), rows, &mut labels)?;
                }
                rows += 1;
                parse_row(
                    &cells[usize::from(shape.beside)..],
                    rows - 1,
                    shape.size,
                    layout.delimiter,
                    scale,
                    &mut values,
                )
            });
            parsed.map_err(|error| error.at_line(cursor.line()))?;
        }
    }
    if rows != shape.size {
        bail!("the matrix has {} columns but {rows} rows", shape.size);
    }
    let (mut batch, mut collector) = (Batch::default(), Collector::default());
    let (keys, types) = if labels.is_empty() {
        collector.declared = 1..rows as u32 + 1;
        (collector.declared.clone().collect(), IdTypes::INTEGER)
    } else {
        (label_keys(&labels, &mut batch, &mut collector)?, IdTypes::text(false))
    };
    let notes = for_each_pair(&values, rows, |u, v, value| batch.push(keys[u], keys[v], value));
    drop(values);
    collector.absorb(batch)?;
    Ok(Listing { notes, ..Listing::new(Format::Matrix, collector, types, Some(scale)) })
}

fn check_label(label: &[u8], row: usize, labels: &mut Vec<Vec<u8>>) -> Result<()> {
    match labels.get(row) {
        None => labels.push(label.to_vec()),
        Some(above) if above == label => {}
        Some(above) => bail!("row {} is labelled {}, but its column {}", row + 1, quote(label), quote(above)),
    }
    Ok(())
}

fn parse_row(
    cells: &[Cell],
    row: usize,
    size: usize,
    delimiter: Delimiter,
    scale: Scale,
    values: &mut Vec<f64>,
) -> Result<()> {
    // Between delimiters, cells that are empty may be left off the end.
    if cells.len() > size || cells.len() < size && (delimiter == Delimiter::Blank || cells.len() < row) {
        bail!("the matrix has {size} columns, but this row has {} entries", cells.len());
    }
    for (column, cell) in cells.iter().enumerate() {
        let is_void = column == row || is_missing(cell.raw);
        values.push(if is_void { f64::NAN } else { scale.check(number(cell.raw, delimiter)?)? });
    }
    values.resize((row + 1) * size, f64::NAN);
    Ok(())
}

/// Makes each label a vertex, and returns its key in the batch.
pub(super) fn label_keys(labels: &[Vec<u8>], batch: &mut Batch, collector: &mut Collector) -> Result<Vec<u32>> {
    let (mut seen, mut vertices) = (HashSet::new(), Batch::default());
    for label in labels {
        if !seen.insert(label) {
            return Err(Error::new(format_args!("the name {} is used twice", quote(label))));
        }
        let key = vertices.key(None, label)?;
        vertices.push(key, key, 0.0);
    }
    collector.absorb_vertices(vertices)?;
    labels.iter().map(|label| batch.key(None, label)).collect()
}

/// Lists the pairs of a matrix whose missing entries are NaN, and returns notes on it.
///
/// A symmetric matrix, or one with a triangle of nothing but zeros, gives each pair once. Any other gives both
/// directions, to be combined like any repeats.
pub(super) fn for_each_pair(values: &[f64], size: usize, mut keep: impl FnMut(usize, usize, f64)) -> Vec<String> {
    let (mut symmetric, mut has_upper, mut has_lower) = (true, false, false);
    // In tiles, so that reading down the columns stays in the cache.
    const TILE: usize = 32;
    for first in (0..size).step_by(TILE) {
        for v in first..size {
            for u in first..v.min(first + TILE) {
                let (upper, lower) = (values[u * size + v], values[v * size + u]);
                symmetric &= upper == lower || upper.is_nan() && lower.is_nan();
                has_upper |= upper.abs() > 0.0;
                has_lower |= lower.abs() > 0.0;
            }
        }
    }
    let (takes_upper, takes_lower) = (has_upper || !has_lower, has_lower && !symmetric);
    let mut missing = 0;
    for (u, row) in values.chunks(size.max(1)).enumerate() {
        for v in (0..if takes_lower { u } else { 0 }).chain(u + 1..if takes_upper { size } else { 0 }) {
            if row[v].is_nan() { missing += 1 } else { keep(u, v, row[v]) }
        }
    }
    let shape = match (symmetric, takes_upper, takes_lower) {
        (true, ..) => None,
        (_, true, true) => Some("the matrix is not symmetric, so each pair is listed twice"),
        (_, true, false) => Some("only the upper triangle is filled"),
        (_, false, _) => Some("only the lower triangle is filled"),
    };
    shape
        .map(String::from)
        .into_iter()
        .chain((missing > 0).then(|| format!("{missing} missing entries are left unlisted")))
        .collect()
}
