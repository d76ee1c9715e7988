//! Tables of pairs as Arrow record batches, from files or from memory.

use arrow_array::cast::AsArray;
use arrow_array::types::Float64Type;
use arrow_array::{Array, ArrayRef, Float64Array, RecordBatch};
use arrow_schema::extension::{ExtensionType, Uuid};
use arrow_schema::{DataType, Field, Schema};

use super::arrays::Arrays;
use super::dense;
use crate::error::{bail, quote};
use crate::ids::{Batch, Collector, IdColumn, IdTypes, PLAIN_NUMBERS};
use crate::read::Listing;
use crate::read::batches::Batches;
use crate::read::tables::{Columns, Content, Description, Weights};
use crate::text::Delimiter;
use crate::{Error, ErrorKind, Format, ReadOptions, Result};

pub fn read(mut batches: Batches, format: Format, options: &ReadOptions) -> Result<Listing> {
    let (schema, names, sampler) = (batches.schema(), batches.names(), batches.sampler()?);
    let sample = |column| sampler.column(column);
    let table = Description::new(&names, true, &batches.index(), &sample);
    // Python or R says if it could take this frame as a matrix.
    let offer = |error: Error| match (error.kind(), schema.metadata().get("corrclust").map(String::as_str)) {
        _ if options.picks_columns() => error,
        (ErrorKind::Ambiguous, Some("square")) => error.advise("if this is a square matrix", "format=matrix"),
        (ErrorKind::Ambiguous, Some(_)) => error.advise("if it is a matrix of two tables", "format=matrix two_tables"),
        _ => error,
    };
    let columns = Columns::find(&table, options).map_err(offer)?;
    let mut types = types_of(&schema, &columns)?;
    if types.id == DataType::Int64 && columns.ids.iter().any(|&column| table.content(column) == Content::Fractions) {
        types.id = DataType::Utf8;
    }
    let mut collector = Collector::new(batches.rows(), options);
    batches.for_each_wave(&columns.used().collect::<Vec<_>>(), |parts| {
        collector
            .extend(parts, |part, batch| part.for_each(|rows, before| parse(rows, before, &columns, batch)))
            .map(drop)
    })?;
    columns.listing(format, &table, collector, types)
}

/// A matrix with the labels of its rows and of its columns.
pub fn read_matrix(values: &[f64], labels: &[ArrayRef; 2], options: &ReadOptions) -> Result<Listing> {
    let ([beside, above], types) = label_texts(labels, options)?;
    dense::labelled(Format::Matrix, values, [beside.len(), above.len()], [&beside, &above], types, options)
}

/// The same for the entries of a sparse matrix.
pub fn read_sparse(entries: Arrays, labels: &[ArrayRef; 2], options: &ReadOptions) -> Result<Listing> {
    let ([beside, above], types) = label_texts(labels, options)?;
    let shape = [beside.len(), above.len()];
    dense::with_labels(shape, [&beside, &above], types, options, |order| {
        let Some(order) = order else { return entries.entries(shape, options) };
        let mut rows = vec![0; order.len()];
        (0..).zip(order).for_each(|(row, &column)| rows[column] = row);
        let moved: Vec<_> = entries.right.iter().map(|&column| *rows.get(column as usize).unwrap_or(&column)).collect();
        Arrays { right: &moved, ..entries }.entries(shape, options)
    })
}

fn label_texts(labels: &[ArrayRef; 2], options: &ReadOptions) -> Result<([Vec<String>; 2], IdTypes)> {
    let [beside, above] = labels.each_ref().map(|labels| -> Result<_> {
        let (column, id) = (IdColumn::new(labels)?, id_type(&Field::new("labels", labels.data_type().clone(), true))?);
        Ok(((0..labels.len()).map(|row| column.text(row, &mut itoa::Buffer::new()).into()).collect::<Vec<_>>(), id))
    });
    let ((beside, id), (above, other)) = (beside?, above?);
    let types = IdTypes::new(if options.two_tables { IdColumn::common_type(&id, &other) } else { id }, None);
    Ok(([beside, above], types))
}

fn types_of(schema: &Schema, columns: &Columns) -> Result<IdTypes> {
    let common_type = |[left, right]: [usize; 2]| -> Result<_> {
        Ok(IdColumn::common_type(&id_type(schema.field(left))?, &id_type(schema.field(right))?))
    };
    if let Some(field) = columns.weights.map(|weights| schema.field(weights.column)) {
        let data_type = IdColumn::value_type(field.data_type());
        if !(data_type.is_numeric() || data_type.is_string() || data_type.is_null() || *data_type == DataType::Boolean)
        {
            bail!("the weights in {} have the type {data_type}, not a number", quote(field.name()));
        }
    }
    let is_uuid = schema.field(columns.ids[0]).extension_type_name() == Some(Uuid::NAME);
    Ok(IdTypes { is_uuid, ..IdTypes::new(common_type(columns.ids)?, columns.sources.map(common_type).transpose()?) })
}

/// The type that a column's ids are written back in.
fn id_type(field: &Field) -> Result<DataType> {
    match IdColumn::value_type(field.data_type()) {
        DataType::Null => Ok(DataType::Utf8),
        data_type if IdColumn::can_be(data_type) => Ok(data_type.clone()),
        other => bail!("the ids in {} have the type {other}; cast them to text or integers", quote(field.name())),
    }
}

/// A column of weights.
enum Values {
    Numbers(Float64Array),
    Texts(IdColumn),
}

impl Values {
    fn new(array: &ArrayRef) -> Result<Self> {
        Ok(match IdColumn::value_type(array.data_type()).is_numeric() {
            true => Self::Numbers(arrow_cast::cast(array, &DataType::Float64)?.as_primitive::<Float64Type>().clone()),
            false => Self::Texts(IdColumn::of_texts(array)?),
        })
    }

    #[inline]
    fn get(&self, row: usize, weights: Weights) -> Result<f64> {
        weights.scale.check(match self {
            Self::Numbers(numbers) if numbers.is_valid(row) => numbers.value(row),
            Self::Numbers(_) => bail!("the weight is missing"),
            Self::Texts(texts) => {
                weights.notation.parse(texts.text(row, &mut itoa::Buffer::new()).trim().as_bytes(), Delimiter::Blank)?
            }
        })
    }
}

/// `table` has the columns that are used, in their order.
fn parse(table: &RecordBatch, rows_before: usize, columns: &Columns, batch: &mut Batch) -> Result<()> {
    let id_columns = if columns.sources.is_some() { 4 } else { 2 };
    let cells: Vec<_> = table.columns()[..id_columns].iter().map(IdColumn::new).collect::<Result<_>>()?;
    let values =
        columns.weights.map(|weights| Ok::<_, Error>((Values::new(table.column(id_columns))?, weights))).transpose()?;
    if let [IdColumn::Integers(left), IdColumn::Integers(right)] = &cells[..]
        && !columns.two_tables
        && columns.layer.is_none()
        && table.columns().iter().all(|column| column.logical_null_count() == 0)
        && !matches!(values, Some((Values::Texts(_), _)))
    {
        let weights = if let Some((Values::Numbers(numbers), weights)) = &values {
            Some((&numbers.values()[..], weights.scale))
        } else {
            None
        };
        let arrays = Arrays { left: left.values(), right: right.values(), stride: 1, weights };
        if arrays.push_plain(0..table.num_rows(), [PLAIN_NUMBERS; 2], batch)? {
            return Ok(());
        }
    }
    let layers = columns.layer.and(table.columns().last()).map(IdColumn::of_texts).transpose()?;
    let mut digits = itoa::Buffer::new();
    for row in 0..table.num_rows() {
        let mut push = || {
            let mut key = |side: usize| {
                let source = cells.get(side + 2).map(|sources| sources.text(row, &mut digits).as_bytes());
                cells[side].key(row, source.or(columns.fixed_source(side)), batch)
            };
            let (u, v) = (key(0)?, key(1)?);
            layers.as_ref().map(|layers| batch.layers.push(layers.text(row, &mut digits).as_bytes())).transpose()?;
            batch.push(u, v, values.as_ref().map_or(Ok(1.0), |(values, weights)| values.get(row, *weights))?)
        };
        push().map_err(|error| error.at_row((rows_before + row + 1) as u64))?;
    }
    Ok(())
}
