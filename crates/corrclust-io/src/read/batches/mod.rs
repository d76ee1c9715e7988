//! Tables of Arrow record batches: a stream, or Parquet files. Either is cut into parts that any thread can decode.

mod folder;
mod parquet;

use std::io::{Cursor, Read};

use arrow_array::{Array, ArrayRef, RecordBatch, RecordBatchIterator, RecordBatchReader};
use arrow_schema::SchemaRef;
use corrclust::parallel;

pub(crate) use folder::parquet_parts;
pub use parquet::{Location, Parquet};

use super::tables::SAMPLE_ROWS;
use crate::Result;
use crate::ids::{IdColumn, PENDING_PAIRS};

/// The rows of a stream that one task takes.
const PART_ROWS: usize = 1 << 16;
/// How many parts of a stream are held at once for each thread. The stream itself may be larger than memory.
const PARTS_PER_THREAD: usize = 16;

pub enum Batches<'a> {
    /// The batches that have been looked at, and the rest.
    Stream(Vec<RecordBatch>, Box<dyn RecordBatchReader + Send + 'a>),
    Parquet(Parquet),
}

/// Some rows of a table, with only the wanted columns, in the wanted order.
pub struct Part<'a> {
    rows_before: usize,
    rows: Rows<'a>,
}

enum Rows<'a> {
    Batch(RecordBatch),
    Parquet(parquet::Slice<'a>),
}

/// The first values of any column.
pub enum Sampler {
    Batches(Vec<RecordBatch>),
    Parquet(Parquet),
}

impl<'a> Batches<'a> {
    pub fn of_stream(stream: Box<dyn RecordBatchReader + Send + 'a>) -> Self {
        Self::Stream(Vec::new(), stream)
    }

    /// Arrow's IPC format. A file, as Feather is, keeps its index at the end.
    pub fn of_ipc(mut reader: impl Read + Send + 'a, is_file: bool) -> Result<Self> {
        if !is_file {
            return Ok(Self::of_stream(Box::new(arrow_ipc::reader::StreamReader::try_new_buffered(reader, None)?)));
        }
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes)?;
        let file = arrow_ipc::reader::FileReader::try_new(Cursor::new(bytes), None)?;
        let schema = file.schema();
        Ok(Self::of_stream(Box::new(RecordBatchIterator::new(file, schema))))
    }

    pub fn schema(&self) -> SchemaRef {
        match self {
            Self::Stream(_, stream) => stream.schema(),
            Self::Parquet(files) => files.schema(),
        }
    }

    pub fn names(&self) -> Vec<String> {
        self.schema().fields().iter().map(|field| field.name().clone()).collect()
    }

    /// The columns that pandas has marked as the index of its frame. It stores them last.
    pub fn index(&self) -> Vec<String> {
        let marked = self.schema().metadata().get("pandas").and_then(|json| serde_json::from_str(json).ok());
        let marked: serde_json::Value = marked.unwrap_or_default();
        marked["index_columns"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|name| Some(name.as_str()?.into()))
            .collect()
    }

    /// The number of rows, if it is known. A short stream has shown its end to [`Self::sampler`].
    pub fn rows(&self) -> Option<usize> {
        match self {
            Self::Stream(seen, _) => {
                Some(seen.iter().map(RecordBatch::num_rows).sum()).filter(|&rows| rows < PENDING_PAIRS)
            }
            Self::Parquet(files) => Some(files.rows()),
        }
    }

    pub fn sampler(&mut self) -> Result<Sampler> {
        match self {
            Self::Parquet(files) => Ok(Sampler::Parquet(files.clone())),
            Self::Stream(seen, stream) => {
                let (mut rows, mut heads) = (0, Vec::new());
                while rows < PENDING_PAIRS
                    && let Some(batch) = stream.next().transpose()?
                {
                    heads.extend((rows < SAMPLE_ROWS).then(|| batch.clone()));
                    rows += batch.num_rows();
                    seen.push(batch);
                }
                Ok(Sampler::Batches(heads))
            }
        }
    }

    /// Calls `each` with some parts at a time, each with its number of rows.
    pub fn for_each_wave(self, wanted: &[usize], mut each: impl FnMut(Vec<(usize, Part)>) -> Result<()>) -> Result<()> {
        let mut rows_before = 0;
        let mut part = |count: usize, rows| {
            rows_before += count;
            (count, Part { rows_before: rows_before - count, rows })
        };
        match self {
            Self::Parquet(ref files) => {
                each(files.slices(wanted).into_iter().map(|slice| part(slice.rows, Rows::Parquet(slice))).collect())
            }
            Self::Stream(seen, stream) => {
                let (mut wave, mut rows) = (Vec::new(), 0);
                for batch in seen.into_iter().map(Ok).chain(stream) {
                    let batch = batch?.project(wanted)?;
                    rows += batch.num_rows();
                    wave.extend(slices(&batch, PART_ROWS).map(|slice| part(slice.num_rows(), Rows::Batch(slice))));
                    if rows > PART_ROWS && rows >= PART_ROWS * PARTS_PER_THREAD * parallel::thread_count() {
                        each(std::mem::take(&mut wave))?;
                        rows = 0;
                    }
                }
                each(wave)
            }
        }
    }
}

fn slices(batch: &RecordBatch, rows: usize) -> impl Iterator<Item = RecordBatch> {
    (0..batch.num_rows()).step_by(rows).map(move |first| batch.slice(first, rows.min(batch.num_rows() - first)))
}

impl Part<'_> {
    /// Calls `each` with batches that fit the cache, and the number of rows of the table before each.
    pub fn for_each(self, mut each: impl FnMut(&RecordBatch, usize) -> Result<()>) -> Result<()> {
        let mut before = self.rows_before;
        let mut count = |batch: RecordBatch| {
            before += batch.num_rows();
            each(&batch, before - batch.num_rows())
        };
        match self.rows {
            Rows::Batch(batch) => slices(&batch, PENDING_PAIRS).try_for_each(count),
            Rows::Parquet(slice) => slice.for_each(&mut count),
        }
    }
}

impl Sampler {
    /// A column that cannot be read, or not as text, shows as its type. Whoever uses it reports the fault.
    pub fn column(&self, column: usize) -> Vec<String> {
        let arrays: Vec<ArrayRef> = match self {
            Self::Batches(batches) => batches.iter().map(|batch| batch.column(column).clone()).collect(),
            Self::Parquet(files) => files.head(column),
        };
        let texts = |array: ArrayRef| {
            let array = array.slice(0, array.len().min(SAMPLE_ROWS));
            let cells = IdColumn::of_texts(&array);
            move |row| {
                cells.as_ref().map_or_else(
                    |_| array.data_type().to_string(),
                    |cells| cells.text(row, &mut itoa::Buffer::new()).trim().into(),
                )
            }
        };
        arrays
            .into_iter()
            .flat_map(|array| (0..array.len().min(SAMPLE_ROWS)).map(texts(array)))
            .take(SAMPLE_ROWS)
            .collect()
    }
}
