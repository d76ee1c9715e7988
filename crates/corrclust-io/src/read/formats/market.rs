//! Matrix Market: a banner that says what the matrix is, a line of sizes, and the entries.
//!
//! `coordinate` lists `row column value` from 1. `array` lists the values column by column, and for a symmetric
//! matrix only from the diagonal down.

use corrclust::Pair;

use super::sparse::Entries;
use super::{dense, gr};
use crate::error::{bail, quote};
use crate::read::Listing;
use crate::text::{Delimiter, Text, count, has_comment_mark, number, whole_number, words};
use crate::{Error, Format, ReadOptions, Result};

pub const BANNER: &str = "%%matrixmarket";

/// `banner` is the first line, in lower case.
pub fn read(mut text: Text, banner: &str, options: &ReadOptions) -> Result<Listing> {
    let [BANNER, "matrix", storage @ ("coordinate" | "array"), field, symmetry] =
        banner.split_whitespace().collect::<Vec<_>>()[..]
    else {
        let cause = format_args!(
            "expected \"%%MatrixMarket matrix coordinate real general\" or the like, found {}",
            quote(banner)
        );
        return Err(Error::new(cause).at_line(1));
    };
    if !matches!(field, "real" | "double" | "integer" | "unsigned-integer" | "pattern")
        || !matches!(symmetry, "general" | "symmetric")
    {
        return Err(Error::new(format_args!(
            "a matrix that is {} {} holds no weights of pairs",
            quote(field),
            quote(symmetry)
        ))
        .at_line(1));
    }
    let sizes = parse_sizes(text.peek_content(has_comment_mark)?.unwrap_or_default(), storage == "array");
    let header_line = text.line();
    let (ranges, entries) = sizes.map_err(|error| error.at_line(header_line))?;
    text.skip_line()?;
    let (shape, is_symmetric) = (ranges.map(|size| size as usize), symmetry == "symmetric");
    if is_symmetric && (shape[0] != shape[1] || options.two_tables) {
        return Err(
            Error::new("a symmetric matrix must be square, and its rows and columns one table").at_line(header_line)
        );
    }
    if storage == "array" {
        return dense::listing(Format::MatrixMarket, &read_array(text, shape, is_symmetric)?, shape, 1, options);
    }
    let lines =
        gr::Lines { format: Format::MatrixMarket, count: entries, header_line, ranges, scale: options.chosen_scale() };
    let (mut pairs, has_values) = lines.read(text, options)?;
    if !pairs.is_empty() && has_values == (field == "pattern") {
        bail!("the banner says {}, but the entries have {}", quote(field), if has_values { "values" } else { "none" });
    }
    if is_symmetric {
        pairs.iter_mut().for_each(|pair| (pair.u, pair.v) = (pair.u.max(pair.v), pair.u.min(pair.v)));
    }
    if is_symmetric && options.directed {
        let mirrored = pairs.iter().filter(|pair| pair.u != pair.v).map(|pair| Pair::new(pair.v, pair.u, pair.weight));
        pairs.extend(mirrored.collect::<Vec<_>>());
    }
    if options.unweighted {
        pairs.iter_mut().for_each(|pair| pair.weight = 1.0);
    }
    Entries { pairs, shape, scale: (field != "pattern" && !options.unweighted).then_some(lines.scale) }.listing(
        Format::MatrixMarket,
        1,
        options,
    )
}

fn parse_sizes(line: &[u8], is_array: bool) -> Result<([u32; 2], u64)> {
    match words(line).take(4).collect::<Vec<_>>()[..] {
        [rows, columns] if is_array => return Ok(([count(rows)?, count(columns)?], 0)),
        [rows, columns, entries] if !is_array => {
            if let Some(entries) = whole_number(entries) {
                return Ok(([count(rows)?, count(columns)?], entries));
            }
        }
        _ => {}
    }
    bail!("expected the numbers of rows, columns{}, found {}", if is_array { "" } else { " and entries" }, quote(line))
}

/// The values row by row.
fn read_array(mut text: Text, [rows, columns]: [usize; 2], is_symmetric: bool) -> Result<Vec<f64>> {
    let mut stored = Vec::new();
    text.for_each_row(Delimiter::Blank, |cells, _| {
        cells.iter().try_for_each(|cell| number(cell.raw, Delimiter::Blank).map(|value| stored.push(value)))
    })?;
    let wanted = if is_symmetric { rows * (rows + 1) / 2 } else { rows * columns };
    if stored.len() != wanted {
        bail!("the sizes announce {wanted} values, but the file has {}", stored.len());
    }
    let places =
        (0..columns).flat_map(|column| (if is_symmetric { column } else { 0 }..rows).map(move |row| (row, column)));
    let mut values = vec![0.0; rows * columns];
    for ((row, column), value) in places.zip(stored) {
        values[row * columns + column] = value;
        if is_symmetric {
            values[column * columns + row] = value;
        }
    }
    Ok(values)
}
