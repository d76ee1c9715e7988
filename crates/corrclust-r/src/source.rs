//! The pairs as R hands them over, copied so that another thread can read them.

use std::path::PathBuf;

use arrow_array::{ArrayRef, RecordBatch, RecordBatchIterator};
use corrclust_app::{Dataset, Options, read};
use corrclust_io::{Format, Input};
use savvy::{IntegerSexp, ListSexp, RealSexp, Sexp, savvy_err};

use crate::table;

pub enum Source {
    File(PathBuf),
    Table(RecordBatch),
    /// The entries row by row, and the labels of the rows and of the columns.
    Dense(Vec<f64>, [ArrayRef; 2]),
    /// The rows and columns of the stored entries, from 0, their values unless this is a pattern, and the labels.
    Sparse([Vec<i64>; 2], Option<Vec<f64>>, [ArrayRef; 2]),
}

impl Source {
    /// Takes what the package's `as_source` makes: a path, a data frame, or a list with the parts of a matrix.
    pub fn new(source: Sexp) -> savvy::Result<Self> {
        if source.is_string() {
            return Ok(Self::File(<&str>::try_from(source)?.into()));
        }
        if table::inherits(&source, "data.frame") {
            return table::from_frame(&source.try_into()?, None).map(Self::Table);
        }
        let parts = ListSexp::try_from(source)?;
        let optional = |name| parts.get(name).filter(|part| !part.is_null());
        let part = |name| optional(name).ok_or_else(|| savvy_err!("this matrix has no {name}"));
        let labels = [table::from_vector(part("row_labels")?)?, table::from_vector(part("column_labels")?)?];
        if optional("rows").is_none() {
            return Ok(Self::Dense(RealSexp::try_from(part("values")?)?.to_vec(), labels));
        }
        let places = |name| -> savvy::Result<_> {
            Ok(IntegerSexp::try_from(part(name)?)?.iter().map(|&place| place.into()).collect())
        };
        let values = optional("values").map(RealSexp::try_from).transpose()?;
        Ok(Self::Sparse([places("rows")?, places("columns")?], values.map(|values| values.to_vec()), labels))
    }

    /// Reads the pairs, and frees the copy before they are solved.
    pub fn read(self, options: &Options) -> corrclust_io::Result<Dataset> {
        match self {
            Self::File(path) => read(Input::File(&path), options),
            Self::Table(table) => {
                let schema = table.schema();
                let mut dataset = read(Input::Arrow(Box::new(RecordBatchIterator::new([Ok(table)], schema))), options)?;
                // The reader calls all Arrow data Parquet, which would puzzle whoever gave a data frame.
                dataset.reading.format = Format::Table;
                Ok(dataset)
            }
            Self::Dense(values, labels) => read(Input::LabelledMatrix { values: &values, labels }, options),
            Self::Sparse([rows, columns], values, labels) => read(
                Input::LabelledSparse { rows: &rows, columns: &columns, values: values.as_deref(), labels },
                options,
            ),
        }
    }
}
