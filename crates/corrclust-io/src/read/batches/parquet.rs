//! One table in one or more Parquet files.

use std::fs::File;
use std::path::PathBuf;
use std::sync::Arc;

use arrow_array::{ArrayRef, RecordBatch, StringArray};
use arrow_schema::{DataType, Field, Schema, SchemaRef};
use bytes::Bytes;
use corrclust::parallel;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReader, ParquetRecordBatchReaderBuilder,
};
use parquet::file::reader::ChunkReader;

use crate::error::bail;
use crate::ids::{IdColumn, PENDING_PAIRS};
use crate::read::tables::SAMPLE_ROWS;
use crate::{Error, Result};

/// Each slice of a row group decodes its dictionaries anew, so groups are cut only to keep threads busy.
const LEAST_SLICE_ROWS: usize = 1 << 17;
const SLICES_PER_THREAD: usize = 3;

/// Where a file is.
pub enum Location {
    /// With the columns that the folders of a partitioned table give it.
    Path(PathBuf, Vec<(String, Option<String>)>),
    Bytes(Bytes),
}

#[derive(Clone)]
pub struct Parquet {
    files: Arc<[(Location, ArrowReaderMetadata)]>,
    /// The stored columns, then those of the folders.
    schema: SchemaRef,
}

/// Some rows of a row group.
pub struct Slice<'a> {
    file: &'a (Location, ArrowReaderMetadata),
    wanted: &'a [usize],
    group: usize,
    first: usize,
    pub rows: usize,
}

impl Location {
    fn partitions(&self) -> &[(String, Option<String>)] {
        if let Self::Path(_, partitions) = self { partitions } else { &[] }
    }

    fn fault(&self, error: Error) -> Error {
        if let Self::Path(path, _) = self { error.in_file(path) } else { error }
    }

    fn metadata(&self) -> Result<ArrowReaderMetadata> {
        let load = |skips_types: bool| -> Result<_> {
            let options = ArrowReaderOptions::new().with_skip_arrow_metadata(skips_types);
            Ok(match self {
                Self::Path(path, _) => ArrowReaderMetadata::load(&File::open(path)?, options)?,
                Self::Bytes(bytes) => ArrowReaderMetadata::load(bytes, options)?,
            })
        };
        // Polars notes types that Arrow does not have, such as Int128. Parquet's own then serve.
        load(false).or_else(|_| load(true))
    }
}

impl Parquet {
    /// There must be a file.
    pub fn open(locations: Vec<Location>) -> Result<Self> {
        let load = |location: Location| {
            location.metadata().map_err(|error| location.fault(error)).map(|metadata| (location, metadata))
        };
        let files: Arc<[_]> = parallel::map_tasks(locations, load).into_iter().collect::<Result<_>>()?;
        let fields_of = |(location, metadata): &(Location, ArrowReaderMetadata)| -> Vec<Field> {
            let stored = metadata.schema().fields().iter().map(|field| (**field).clone());
            let partitions = location.partitions().iter().filter(|(name, _)| metadata.schema().index_of(name).is_err());
            stored.chain(partitions.map(|(name, _)| Field::new(name, DataType::Utf8, true))).collect()
        };
        let mut fields = fields_of(&files[0]);
        for file in &files[1..] {
            let own = fields_of(file);
            if !own.iter().map(Field::name).eq(fields.iter().map(Field::name)) {
                return Err(file.0.fault(Error::new("the Parquet files have different columns")));
            }
            // Each part is decoded in its own types, but ids are written back in one.
            for (field, own) in fields.iter_mut().zip(own) {
                field.set_data_type(IdColumn::common_type(field.data_type(), own.data_type()));
            }
        }
        let schema = Schema::new(fields).with_metadata(files[0].1.schema().metadata().clone()).into();
        Ok(Self { files, schema })
    }

    pub fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }

    pub fn rows(&self) -> usize {
        self.groups(&[]).fold(0, |sum, group| sum.saturating_add(group.rows))
    }

    pub fn slices<'a>(&'a self, wanted: &'a [usize]) -> Vec<Slice<'a>> {
        let rows = self.rows();
        if rows <= LEAST_SLICE_ROWS || rows > corrclust::model::MAX_PAIRS || parallel::thread_count() == 1 {
            return self.groups(wanted).collect();
        }
        let most = LEAST_SLICE_ROWS.max(rows.div_ceil(SLICES_PER_THREAD * parallel::thread_count()));
        let cut = |group: Slice<'a>| {
            let each = group.rows.div_ceil(group.rows.div_ceil(most));
            (0..group.rows).step_by(each).map(move |first| Slice { first, rows: each.min(group.rows - first), ..group })
        };
        self.groups(wanted).flat_map(cut).collect()
    }

    /// The first values of a column, as far as they can be read.
    pub fn head(&self, column: usize) -> Vec<ArrayRef> {
        let (wanted, mut arrays, mut left) = ([column], Vec::new(), SAMPLE_ROWS);
        for group in self.groups(&wanted) {
            let rows = group.rows.min(left);
            _ = Slice { rows, ..group }.for_each(&mut |batch| {
                arrays.push(batch.column(0).clone());
                Ok(())
            });
            left -= rows;
            if left == 0 {
                break;
            }
        }
        arrays
    }

    fn groups<'a>(&'a self, wanted: &'a [usize]) -> impl Iterator<Item = Slice<'a>> {
        let groups_of = move |file: &'a (Location, ArrowReaderMetadata)| {
            let rows = file.1.metadata().row_groups().iter().map(|group| group.num_rows() as usize);
            rows.enumerate().map(move |(group, rows)| Slice { file, wanted, group, first: 0, rows })
        };
        self.files.iter().flat_map(groups_of).filter(|group| group.rows > 0)
    }
}

impl Slice<'_> {
    pub fn for_each(&self, each: &mut dyn FnMut(RecordBatch) -> Result<()>) -> Result<()> {
        let (location, metadata) = self.file;
        let width = metadata.schema().fields().len();
        let mut stored: Vec<_> = self.wanted.iter().copied().filter(|&column| column < width).collect();
        stored.sort_unstable();
        stored.dedup();
        let partitions: Vec<_> =
            location.partitions().iter().filter(|(name, _)| metadata.schema().index_of(name).is_err()).collect();
        let open = || match location {
            // Handles that are cloned share their position, so each thread opens its own.
            Location::Path(path, _) => self.reader(File::open(path)?, &stored),
            Location::Bytes(bytes) => self.reader(bytes.clone(), &stored),
        };
        let mut left = self.rows;
        for batch in open().map_err(|error| location.fault(error))? {
            let batch = batch.map_err(|error| location.fault(error.into()))?;
            left = left.saturating_sub(batch.num_rows());
            let column = |&column: &usize| -> (&str, ArrayRef, bool) {
                let constant = || std::iter::repeat_n(partitions[column - width].1.as_deref(), batch.num_rows());
                let array = stored.binary_search(&column).map(|at| batch.column(at).clone());
                ("", array.unwrap_or_else(|_| Arc::new(StringArray::from_iter(constant()))), true)
            };
            each(RecordBatch::try_from_iter_with_nullable(self.wanted.iter().map(column))?)?;
        }
        if left > 0 {
            bail!("the file holds fewer rows than it announces");
        }
        Ok(())
    }

    fn reader(&self, file: impl ChunkReader + 'static, columns: &[usize]) -> Result<ParquetRecordBatchReader> {
        let builder = ParquetRecordBatchReaderBuilder::new_with_metadata(file, self.file.1.clone());
        let mask = ProjectionMask::roots(builder.parquet_schema(), columns.iter().copied());
        let mut builder =
            builder.with_projection(mask).with_row_groups(vec![self.group]).with_batch_size(PENDING_PAIRS);
        if self.rows < self.file.1.metadata().row_group(self.group).num_rows() as usize {
            builder = builder.with_offset(self.first).with_limit(self.rows);
        }
        Ok(builder.build()?)
    }
}
