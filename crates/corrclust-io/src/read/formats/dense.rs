//! What a dense matrix means, whether it came from text or from memory.

use corrclust::{Pair, parallel};
use hashbrown::HashMap;

use super::sparse::{ASYMMETRIC_NETWORK, are_alike, ids_of};
use crate::error::{bail, quote};
use crate::ids::{Collector, IdTypes, TWO_TABLES};
use crate::read::Listing;
use crate::{Error, Format, ReadOptions, Result};

/// Reading down the columns of so many rows stays in the cache.
const TILE: usize = 32;

/// Lists the pairs of a matrix, given row by row with NaN for a missing entry. Its ids count from `first`.
///
/// A symmetric matrix, or one with a triangle of nothing but zeros, gives each pair once. Any other square gives both
/// directions, to be combined like any repeats. If rows and columns are two tables, every entry is a pair. Without weights,
/// every entry but a zero is an edge.
pub fn listing(
    format: Format,
    values: &[f64],
    [rows, columns]: [usize; 2],
    first: u32,
    options: &ReadOptions,
) -> Result<Listing> {
    if rows.checked_mul(columns) != Some(values.len()) {
        bail!("{} entries do not make a matrix of {rows} rows and {columns} columns", values.len());
    }
    let as_edge = |&value: &f64| f64::from(u8::from(value.abs() > 0.0));
    let edges: Option<Vec<_>> = options.unweighted.then(|| values.iter().map(as_edge).collect());
    let (values, takes_zeros) = (edges.as_deref().unwrap_or(values), !options.network && !options.unweighted);
    let bipartite = options.two_tables || rows != columns;
    let ids = ids_of([rows, columns], first, bipartite)?;
    let (takes_upper, takes_lower, shape) =
        if bipartite || options.directed { (true, true, None) } else { triangles(values, rows, options.network) };
    let is_directed = options.network && !bipartite && !options.directed && takes_upper && takes_lower;
    let shape = if is_directed { Some(ASYMMETRIC_NETWORK) } else { shape };
    let (scale, takes_diagonal) = (options.chosen_scale(), bipartite || options.network);
    let columns_of = |u: usize| {
        let start = if takes_lower { 0 } else { u };
        start..if takes_upper { columns } else { u + 1 }
    };
    let rows_each = (parallel::GRAIN / columns.max(1)).max(1);
    let parts = (0..rows).step_by(rows_each).map(|top| top..rows.min(top + rows_each));
    let mut collector = Collector::new(Some(0), options);
    let missing = collector.extend(
        parts.map(|part| (part.clone().map(|u| columns_of(u).len()).sum(), part)).collect(),
        |part, batch| {
            let mut missing = 0;
            for (u, v) in
                part.flat_map(|u| columns_of(u).map(move |v| (u, v))).filter(|(u, v)| u != v || takes_diagonal)
            {
                let value = values[u * columns + v];
                if value.is_nan() {
                    missing += 1;
                } else if value != 0.0 || takes_zeros {
                    let value = scale.check(value).map_err(|error| error.at_row(u as u64 + 1))?;
                    batch.push(u as u32, (v + if bipartite { rows } else { 0 }) as u32, value)?;
                }
            }
            Ok(missing)
        },
    )?;
    let scale = (!options.unweighted).then_some(scale);
    let mut listing = Listing { bipartite, is_directed, ..Listing::of_vertices(format, ids, collector.pairs, scale) };
    let places = rows * rows.saturating_sub(1) / if takes_upper && takes_lower { 1 } else { 2 };
    let is_full = !options.network || 10 * listing.pairs.len() >= 9 * places;
    // An adjacency matrix has zeros on its diagonal too, but also elsewhere.
    if !bipartite && scale.is_some() && is_full {
        let diagonal = (0..).zip(values.iter().step_by(columns + 1)).filter(|(_, value)| value.is_finite());
        listing.diagonal = diagonal.map(|(v, &value)| Pair::new(v, v, value)).collect();
    }
    let missing: usize = missing.iter().sum();
    listing.notes.extend(shape.map(String::from));
    listing.notes.extend((missing > 0).then(|| format!("{missing} missing entries are left unlisted")));
    Ok(listing)
}

/// The same with labels beside the rows and above the columns. Either may be missing, or repeat the other in any order.
///
/// Where they differ, as after R has mended the names of the columns, those beside count.
pub fn labelled(
    format: Format,
    values: &[f64],
    shape: [usize; 2],
    labels: [&[String]; 2],
    types: IdTypes,
    options: &ReadOptions,
) -> Result<Listing> {
    with_labels(shape, labels, types, options, |order| {
        let Some(order) = order else { return listing(format, values, shape, 1, options) };
        let ordered = values.chunks(shape[1]).flat_map(|row| order.iter().map(|&column| row[column]));
        listing(format, &ordered.collect::<Vec<_>>(), shape, 1, options)
    })
}

/// What labels mean for any matrix. `list` lists its pairs, and is given the column of each row if that is another.
pub fn with_labels(
    shape @ [rows, columns]: [usize; 2],
    [beside, above]: [&[String]; 2],
    types: IdTypes,
    options: &ReadOptions,
    list: impl FnOnce(Option<&[usize]>) -> Result<Listing>,
) -> Result<Listing> {
    if rows != columns && !options.two_tables {
        return Err(not_square(rows, columns));
    }
    let places: HashMap<_, _> = above.iter().zip(0_usize..).filter(|_| !options.two_tables).collect();
    let order: Vec<_> = beside.iter().map(|label| places.get(label).copied()).collect();
    let mut listing = match order.iter().enumerate().position(|(row, column)| column.is_some_and(|at| at != row)) {
        None => list(None)?,
        Some(row) if order.contains(&None) => {
            let cause =
                format_args!("{} labels a row and another column, and other labels differ", quote(&beside[row]));
            return Err(Error::ambiguous(cause).advise("if rows and columns are two tables", "two_tables"));
        }
        Some(_) => list(Some(&order.iter().flatten().copied().collect::<Vec<_>>()))?,
    };
    let labels = if beside.is_empty() { above } else { beside };
    if options.two_tables && !labels.is_empty() {
        let numbers = crate::read::tables::numbered_names(rows.max(columns));
        let side = |side: usize| {
            let own =
                [[beside, above][side], labels, &numbers[..shape[side]]].into_iter().find(|it| it.len() == shape[side]);
            own.into_iter().flatten().map(move |label| format!("{}/{label}", TWO_TABLES[side]))
        };
        let names: Vec<_> = side(0).chain(side(1)).collect();
        listing.rename(&names.iter().map(String::as_str).collect::<Vec<_>>(), types.of_two_tables())?;
    } else if !labels.is_empty() {
        listing.rename(&labels.iter().map(String::as_str).collect::<Vec<_>>(), types)?;
        let differ = !above.is_empty() && order.contains(&None);
        listing.notes.extend(differ.then(|| "the labels above differ from those beside, which are used".into()));
    }
    Ok(listing)
}

pub fn not_square(rows: impl std::fmt::Display, columns: usize) -> Error {
    Error::ambiguous(format_args!("the matrix has {columns} columns but {rows} rows"))
        .advise("if rows and columns are two tables", "two_tables")
}

/// Whether to take the upper and the lower triangle, and a note on why.
fn triangles(values: &[f64], size: usize, is_network: bool) -> (bool, bool, Option<&'static str>) {
    let tiles = (0..size).step_by(TILE).collect();
    let found = parallel::map(tiles, values.len() as u64, |first: usize| {
        let (mut differ, mut has_upper, mut has_lower) = (false, false, false);
        for v in first..size {
            for u in first..v.min(first + TILE) {
                let (upper, lower) = (values[u * size + v], values[v * size + u]);
                let are_same = upper == lower || upper.is_nan() && lower.is_nan();
                differ = differ || !(are_same || is_network && are_alike(upper, lower));
                has_upper |= upper.abs() > 0.0;
                has_lower |= lower.abs() > 0.0;
            }
        }
        [differ, has_upper, has_lower]
    });
    match [0, 1, 2].map(|which| found.iter().any(|tile| tile[which])) {
        [false, ..] => (true, false, None),
        [_, true, true] => (true, true, Some("the matrix is not symmetric, so each pair is listed twice")),
        [_, false, true] => (false, true, Some("only the lower triangle is filled")),
        [_, _, false] => (true, false, Some("only the upper triangle is filled")),
    }
}
