//! Tables of pairs as Arrow record batches, from a Parquet file or from memory.

use std::fs::File;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int64Type};
use arrow_array::{Array, ArrayRef, Int64Array, LargeStringArray, RecordBatch, RecordBatchReader, StringArray};
use arrow_cast::cast;
use arrow_schema::{DataType, Schema, SchemaRef};
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{ParquetRecordBatchReader, ParquetRecordBatchReaderBuilder};
use parquet::file::reader::ChunkReader;

use crate::error::{bail, quote};
use crate::ids::{Batch, Collector, IdTypes};
use crate::read::open::Part;
use crate::read::tables::Columns;
use crate::read::{Listing, pipeline};
use crate::{Error, Format, ReadOptions, Result};

/// Batches are cut to this, to stay in the cache and to share among threads.
const BATCH_ROWS: usize = 1 << 13;

/// Record batches with only the wanted columns, in the wanted order.
pub type Batches<'a> = Box<dyn Iterator<Item = Result<RecordBatch>> + Send + 'a>;

pub fn read_stream(stream: Box<dyn RecordBatchReader + Send + '_>, options: &ReadOptions) -> Result<Listing> {
    let schema = stream.schema();
    read(&schema, options, |wanted| Box::new(stream.map(move |batch| Ok(batch?.project(&wanted)?))))
}

pub fn read_parquet(parts: Vec<Part>, options: &ReadOptions) -> Result<Listing> {
    let schema = parquet_schema(&parts)?;
    read(&schema, options, |wanted| parquet_batches(parts, schema.clone(), wanted))
}

pub fn column_names(schema: &Schema) -> Vec<String> {
    schema.fields().iter().map(|field| field.name().clone()).collect()
}

pub fn parquet_schema(parts: &[Part]) -> Result<SchemaRef> {
    Ok(open_part(&parts[0], &[])?.0)
}

pub fn parquet_batches(parts: Vec<Part>, schema: SchemaRef, wanted: Vec<usize>) -> Batches<'static> {
    let mut stored = wanted.clone();
    stored.sort_unstable();
    let order: Arc<[usize]> = wanted.iter().map(|column| stored.partition_point(|other| other < column)).collect();
    Box::new(parts.into_iter().flat_map(move |part| -> Batches {
        let order = order.clone();
        match open_part(&part, &stored) {
            Ok((own, _)) if column_names(&own) != column_names(&schema) => {
                Box::new(std::iter::once(Err(Error::new("the Parquet files have different columns"))))
            }
            Ok((_, reader)) => Box::new(reader.map(move |batch| Ok(batch?.project(&order)?))),
            Err(error) => Box::new(std::iter::once(Err(error))),
        }
    }))
}

/// The whole schema, and a reader of some columns.
fn open_part(part: &Part, columns: &[usize]) -> Result<(SchemaRef, ParquetRecordBatchReader)> {
    fn open(file: impl ChunkReader + 'static, columns: &[usize]) -> Result<(SchemaRef, ParquetRecordBatchReader)> {
        let builder = ParquetRecordBatchReaderBuilder::try_new(file)?;
        let present = columns.iter().copied().filter(|&column| column < builder.schema().fields().len());
        let mask = ProjectionMask::roots(builder.parquet_schema(), present);
        Ok((builder.schema().clone(), builder.with_projection(mask).with_batch_size(BATCH_ROWS).build()?))
    }
    match part {
        Part::Path(path) => open(File::open(path)?, columns).map_err(|error| error.in_file(path)),
        Part::Bytes(bytes) => open(bytes.clone(), columns),
    }
}

fn read<'a>(schema: &Schema, options: &ReadOptions, open: impl FnOnce(Vec<usize>) -> Batches<'a>) -> Result<Listing> {
    let names = column_names(schema);
    let may_weigh = |column: usize| {
        let data_type = value_type(schema.field(column).data_type());
        data_type.is_numeric() || *data_type == DataType::Boolean
    };
    let columns = Columns::find(&names, true, may_weigh, options)?;
    let common_type = |[left, right]: [usize; 2]| -> Result<_> {
        let (left, right) = (id_type(schema, left)?, id_type(schema, right)?);
        let fits_i64 = |data_type: &DataType| data_type.is_integer() && *data_type != DataType::UInt64;
        Ok(if left == right {
            left
        } else if fits_i64(&left) && fits_i64(&right) {
            DataType::Int64
        } else {
            DataType::Utf8
        })
    };
    let types = IdTypes { id: common_type(columns.ids)?, source: columns.sources.map(common_type).transpose()? };
    if let Some((column, _)) = columns.weight {
        let data_type = value_type(schema.field(column).data_type());
        if !(data_type.is_numeric() || data_type.is_string() || data_type.is_null()) {
            bail!("the weights in {} have the type {data_type}, not a number", quote(&names[column]));
        }
    }
    let (mut batches, mut collector) = (open(columns.used().collect()), Collector::default());
    let (mut rest, mut rows_before) = (None::<RecordBatch>, 0);
    let next = || {
        let Some(batch) = rest.take().map(Ok).or_else(|| batches.next()).transpose()? else { return Ok(None) };
        let rows = batch.num_rows().min(BATCH_ROWS);
        rest = (rows < batch.num_rows()).then(|| batch.slice(rows, batch.num_rows() - rows));
        rows_before += rows;
        Ok(Some((batch.slice(0, rows), rows_before - rows)))
    };
    pipeline(
        options.threads,
        next,
        |(batch, before)| parse(&batch, before, &columns),
        |batch| collector.absorb(batch),
    )?;
    let listing = Listing::new(Format::Parquet, collector, types, columns.scale());
    Ok(Listing { columns: columns.used().map(|column| names[column].clone()).collect(), ..listing })
}

fn value_type(data_type: &DataType) -> &DataType {
    if let DataType::Dictionary(_, values) = data_type { values } else { data_type }
}

/// The type that a column's ids are written back in.
fn id_type(schema: &Schema, column: usize) -> Result<DataType> {
    match value_type(schema.field(column).data_type()) {
        DataType::Null => Ok(DataType::Utf8),
        data_type if data_type.is_numeric() || data_type.is_string() => Ok(data_type.clone()),
        other => bail!(
            "the ids in {} have the type {other}; cast them to text or integers",
            quote(schema.field(column).name())
        ),
    }
}

fn parse(table: &RecordBatch, rows_before: usize, columns: &Columns) -> Result<Batch> {
    let id_columns = if columns.sources.is_some() { 4 } else { 2 };
    let cells: Vec<_> = table.columns()[..id_columns].iter().map(IdColumn::new).collect::<Result<_>>()?;
    let weights = columns
        .scale()
        .map(|scale| Ok::<_, Error>((cast(table.column(id_columns), &DataType::Float64)?, scale)))
        .transpose()?;
    let weights = weights.as_ref().map(|(values, scale)| (values.as_primitive::<Float64Type>(), scale));
    let mut batch = Batch::with_capacity(table.num_rows());
    for row in 0..table.num_rows() {
        let mut key = |side: usize| match (&cells[side], cells.get(side + 2)) {
            (IdColumn::Integers(ids), None) if ids.is_valid(row) => batch.integer_key(ids.value(row)),
            (ids, sources) => {
                let mut digits = [itoa::Buffer::new(); 2];
                let [source_digits, id_digits] = &mut digits;
                batch.key(sources.map(|sources| sources.text(row, source_digits)), ids.text(row, id_digits))
            }
        };
        let weight = || match weights {
            Some((values, scale)) if values.is_valid(row) => scale.check(values.value(row)),
            Some(_) => bail!("the weight is missing, or not a number"),
            None => Ok(1.0),
        };
        let mut pair = || Ok((key(0)?, key(1)?, weight()?));
        let (u, v, weight) = pair().map_err(|error: Error| error.at_row((rows_before + row + 1) as u64))?;
        batch.push(u, v, weight);
    }
    Ok(batch)
}

/// A column of any type, as ids.
pub enum IdColumn {
    Integers(Int64Array),
    Texts(StringArray),
    LargeTexts(LargeStringArray),
}

impl IdColumn {
    pub fn new(array: &ArrayRef) -> Result<Self> {
        let data_type = value_type(array.data_type());
        if data_type.is_numeric() {
            // R and pandas hold whole ids in floating point; 7.0 there is the id 7.
            let integers = cast(array, &DataType::Int64)?;
            let is_exact =
                || cast(&integers, data_type).is_ok_and(|back| cast(array, data_type).is_ok_and(|own| *back == *own));
            if integers.null_count() == array.logical_null_count() && (data_type.is_integer() || is_exact()) {
                return Ok(Self::Integers(integers.as_primitive::<Int64Type>().clone()));
            }
            if data_type.is_floating() {
                bail!(
                    "a column of ids holds numbers that are not whole; check the choice of columns, or cast it to text"
                );
            }
        }
        Ok(match array.as_string_opt::<i64>() {
            Some(texts) => Self::LargeTexts(texts.clone()),
            None => Self::Texts(cast(array, &DataType::Utf8)?.as_string().clone()),
        })
    }

    /// Empty for a null.
    #[inline]
    pub fn text<'a>(&'a self, row: usize, digits: &'a mut itoa::Buffer) -> &'a [u8] {
        match self {
            Self::Integers(ids) if ids.is_valid(row) => digits.format(ids.value(row)).as_bytes(),
            Self::Texts(ids) if ids.is_valid(row) => ids.value(row).as_bytes(),
            Self::LargeTexts(ids) if ids.is_valid(row) => ids.value(row).as_bytes(),
            _ => b"",
        }
    }
}
