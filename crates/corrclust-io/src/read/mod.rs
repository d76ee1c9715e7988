//! From an input to a [`Listing`].

#[cfg(feature = "arrow")]
mod batches;
mod detect;
mod dimacs;
mod foreign;
mod formats;
mod listing;
mod open;
mod side;
mod tables;

use std::path::Path;

#[cfg(feature = "arrow")]
pub(crate) use batches::parquet_parts;
use corrclust::parallel;
pub use dimacs::{read_assignment, read_clique, read_cut, read_formula, read_graph, read_multicut};
use formats::arrays::Arrays;
use formats::{dense, gr, market, matrix, metis, pair_list, phylip, triangle};
pub use listing::Listing;
use open::Opened;
pub(crate) use open::{extension, with_text};
pub use side::{Answer, Clusters, Links, Records, Vertices};
#[cfg(feature = "arrow")]
pub use side::{Plan, column_names, column_types};
pub use side::{
    read_answer, read_clusters, read_clusters_and_verdicts, read_columns, read_groups, read_labels, read_links,
    read_list, read_masses, read_vertices,
};
pub(crate) use tables::SAMPLE_ROWS;
use tables::{Expect, Layout};

use crate::error::bail;
use crate::text::Text;
use crate::{Error, ErrorKind, Format, Named, ReadOptions, Result};

/// Where the pairs come from.
#[non_exhaustive]
pub enum Input<'a> {
    /// A file in any format, compressed or not; a folder of Parquet files; or `-` for standard input.
    File(&'a Path),
    /// The content of such a file.
    Bytes(&'a [u8]),
    /// A table of pairs as a stream of Arrow record batches.
    #[cfg(feature = "arrow")]
    Arrow(Box<dyn arrow_array::RecordBatchReader + Send + 'a>),
    /// Pairs of integer ids.
    Pairs {
        /// One id of each pair.
        left: &'a [i64],
        /// The other.
        right: &'a [i64],
        /// The weight of each pair. Without them the pairs are the edges of a cluster editing problem.
        weights: Option<&'a [f64]>,
        /// If given, the ids are exactly `0..vertices`; otherwise those that occur.
        vertices: Option<usize>,
    },
    /// The same with the two ids of each pair side by side.
    Edges {
        /// The ids.
        ends: &'a [[i64; 2]],
        /// The weight of each pair.
        weights: Option<&'a [f64]>,
        /// If given, the ids are exactly `0..vertices`.
        vertices: Option<usize>,
    },
    /// A square matrix over the ids `0..size`. The diagonal is no pair, and NaN marks an unlisted one.
    Matrix {
        /// The entries, row by row.
        values: &'a [f64],
        /// The number of rows.
        size: usize,
    },
    /// A matrix with an id for each row and for each column.
    #[cfg(feature = "arrow")]
    LabelledMatrix {
        /// The entries, row by row.
        values: &'a [f64],
        /// The ids of the rows, and those of the columns.
        labels: [arrow_array::ArrayRef; 2],
    },
    /// A matrix of any shape whose rows and columns are the records of two tables.
    Rectangle {
        /// The entries, row by row.
        values: &'a [f64],
        /// The numbers of rows and of columns.
        shape: [usize; 2],
    },
    /// The stored entries of a sparse matrix. If it is not square, its rows and columns are two tables.
    Sparse {
        /// The row of each entry.
        rows: &'a [i64],
        /// Its column.
        columns: &'a [i64],
        /// Its value, unless only the pattern is stored.
        values: Option<&'a [f64]>,
        /// The numbers of rows and of columns.
        shape: [usize; 2],
    },
    /// The same with an id for each row and for each column.
    #[cfg(feature = "arrow")]
    LabelledSparse {
        /// The row of each entry.
        rows: &'a [i64],
        /// Its column.
        columns: &'a [i64],
        /// Its value, unless only the pattern is stored.
        values: Option<&'a [f64]>,
        /// The ids of the rows, and those of the columns.
        labels: [arrow_array::ArrayRef; 2],
    },
}

impl<'a> Input<'a> {
    /// The file, if it is one.
    pub fn path(&self) -> Option<&'a Path> {
        if let Self::File(path) = self { Some(path) } else { None }
    }
}

/// Reads the pairs of an input.
pub fn read(input: Input, options: &ReadOptions) -> Result<Listing> {
    options.check()?;
    let path = input.path();
    let listing = parallel::with_threads(options.threads, || read_input(input, options)).and_then(|mut listing| {
        if options.two_tables && !listing.ids.types.two_tables {
            return Err(Error::in_option(
                "two_tables",
                format_args!("does not go with the format {}", listing.format.name()),
            ));
        }
        let show = |pair: &corrclust::Pair| {
            let ends = [pair.u, pair.v].map(|v| listing.ids.name(v).into_owned());
            ends.into_iter().chain(listing.scale.map(|_| format!("{:?}", pair.weight))).collect()
        };
        listing.first_rows = listing.pairs.iter().take(4).map(show).collect();
        listing.ids.types.options = options.clone().into();
        crate::checks::check_ids(&mut listing, options)?;
        let has_no_directions = matches!(listing.format, Format::Metis | Format::Cplib | Format::Jena | Format::Phylip);
        if options.directed && has_no_directions {
            return Err(Error::in_option(
                "directed",
                format_args!("does not go with the format {}", listing.format.name()),
            ));
        }
        if options.layer_column.is_some() && listing.layers.len() != listing.pairs.len() {
            return Err(Error::in_option("layer_column", "is for tables, and this input has no columns"));
        }
        options.check_memory(listing.ids.len(), listing.pairs.len(), 0).map(|()| listing)
    });
    listing.map_err(|error| if let Some(path) = path { error.in_file(path) } else { error })
}

fn read_input(input: Input, options: &ReadOptions) -> Result<Listing> {
    let arrays = |left, right, stride, weights: Option<_>| {
        let weights = weights.filter(|_| !options.unweighted).map(|weights| (weights, options.chosen_scale()));
        Arrays { left, right, stride, weights }
    };
    match input {
        Input::File(path) => read_opened(open::file(path)?, &extension(path), options),
        Input::Bytes(bytes) => read_opened(open::stream(bytes)?, "", options),
        #[cfg(feature = "arrow")]
        Input::Arrow(stream) => formats::arrow::read(batches::Batches::of_stream(stream), Format::Table, options),
        Input::Pairs { left, right, weights, vertices } => arrays(left, right, 1, weights).pairs(vertices, options),
        Input::Edges { ends, weights, vertices } => {
            let ends = ends.as_flattened();
            arrays(ends, ends.get(1..).unwrap_or_default(), 2, weights).pairs(vertices, options)
        }
        Input::Sparse { rows, columns, values, shape } => arrays(rows, columns, 1, values).entries(shape, options),
        Input::Matrix { values, size } => dense::listing(Format::Matrix, values, [size; 2], 0, options),
        Input::Rectangle { values, shape } => {
            dense::listing(Format::Matrix, values, shape, 0, &ReadOptions { two_tables: true, ..options.clone() })
        }
        #[cfg(feature = "arrow")]
        Input::LabelledMatrix { values, labels } => formats::arrow::read_matrix(values, &labels, options),
        #[cfg(feature = "arrow")]
        Input::LabelledSparse { rows, columns, values, labels } => {
            formats::arrow::read_sparse(arrays(rows, columns, 1, values), &labels, options)
        }
    }
}

fn read_opened(opened: Opened, extension: &str, options: &ReadOptions) -> Result<Listing> {
    match opened {
        Opened::Text(text) => read_text(text, extension, options),
        #[cfg(feature = "arrow")]
        Opened::Batches(batches) => match options.format {
            None | Some(Format::Parquet | Format::Table | Format::Blast) => {
                formats::arrow::read(batches, Format::Parquet, options)
            }
            Some(format) => bail!("this is Parquet or Arrow, not {}", format.name()),
        },
    }
}

fn read_text(mut text: Text, extension: &str, options: &ReadOptions) -> Result<Listing> {
    let (format, preamble) = detect::format(&mut text, extension, options)?;
    let is_list =
        matches!(format, Format::Table | Format::Multicut | Format::Blast | Format::Konect | Format::Transclust);
    let is_matrix = matches!(format, Format::Matrix | Format::MatrixMarket);
    if !is_list && (options.names_columns() || options.unweighted && !is_matrix) {
        let cause = format_args!("this is read as {}, which has no columns to choose", format.name());
        return Err(Error::of_kind(ErrorKind::Usage, cause));
    }
    match format {
        Format::Parquet | Format::Arrays => bail!("this is text, not {}", format.name()),
        Format::Gr => gr::read(text, options),
        Format::Metis => metis::read(text, options),
        Format::Cplib => triangle::read_cplib(text, options),
        Format::Jena => triangle::read_jena(text, options),
        Format::Phylip => phylip::read(text, options),
        Format::MatrixMarket => market::read(text, &preamble.first, options),
        Format::Table | Format::Multicut | Format::Blast | Format::Konect | Format::Transclust | Format::Matrix => {
            let mut layout = Layout::sniff(&mut text, options.delimiter, Expect::Pairs)?;
            let titles = if options.header == Some(false) { 0 } else { layout.skip_title(&mut text) };
            let is_open = options.format.is_none() && format == Format::Table && !options.names_columns();
            let mut listing = if format == Format::Matrix || is_open && matrix::is_certain(&layout)? {
                matrix::read(text, layout, options)?
            } else {
                let offers = if is_open { matrix::offers(&layout, options) } else { Vec::new() };
                let offer = |error: Error, (when, options)| error.advise(when, options);
                pair_list::read(text, layout, format, &preamble, options).map_err(|error| match error.kind() {
                    ErrorKind::Ambiguous => offers.into_iter().fold(error, offer),
                    _ => error,
                })?
            };
            listing.notes.extend((titles > 0).then(|| format!("rows passed over above the table: {titles}")));
            Ok(listing)
        }
    }
}
