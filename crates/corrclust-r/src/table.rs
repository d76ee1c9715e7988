//! Columns between R and Arrow.

use std::collections::HashMap;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int64Type};
use arrow_array::{
    ArrayRef, BooleanArray, DictionaryArray, Float64Array, Int32Array, Int64Array, LargeStringArray, RecordBatch,
};
use arrow_schema::DataType;
use savvy::{ListSexp, NotAvailableValue, OwnedListSexp, Sexp, StringSexp, TypedSexp, savvy_err};

use crate::raise;

/// A double holds every whole number up to this.
const EXACT_IN_DOUBLE: u64 = 1 << 53;

pub fn inherits(value: &Sexp, class: &str) -> bool {
    value.get_class().is_some_and(|classes| classes.contains(&class))
}

/// A data frame, with what the reader's errors may say of it: its `name`, and the `shape` that it has as a matrix.
pub fn from_frame(frame: &ListSexp, name: Option<&str>) -> savvy::Result<RecordBatch> {
    let columns = frame.iter().map(|(name, values)| Ok((name, from_vector(values)?, true)));
    let table = RecordBatch::try_from_iter_with_nullable(columns.collect::<savvy::Result<Vec<_>>>()?).map_err(raise)?;
    let shape = frame.get_attrib("shape")?.map(<&str>::try_from).transpose()?;
    let metadata = [("corrclust_name", name), ("corrclust", shape)].into_iter();
    let metadata: HashMap<String, String> =
        metadata.filter_map(|(key, value)| Some((key.into(), value?.into()))).collect();
    let schema = (*table.schema()).clone().with_metadata(metadata);
    table.with_schema(schema.into()).map_err(raise)
}

/// NA and NaN are null.
pub fn from_vector(values: Sexp) -> savvy::Result<ArrayRef> {
    let (is_factor, is_integer64) = (inherits(&values, "factor"), inherits(&values, "integer64"));
    Ok(match values.into_typed() {
        TypedSexp::Integer(codes) if is_factor => {
            let levels = codes.get_attrib("levels")?.ok_or_else(|| savvy_err!("a factor has no levels"))?;
            let keys: Int32Array = integers(codes.as_slice()).map(|code| Some(code? - 1)).collect();
            Arc::new(DictionaryArray::try_new(keys, texts(&levels.try_into()?)).map_err(raise)?)
        }
        TypedSexp::Integer(numbers) => Arc::new(integers(numbers.as_slice()).collect::<Int32Array>()),
        // The package bit64 keeps its integers in the bits of doubles, with the least as NA.
        TypedSexp::Real(numbers) if is_integer64 => {
            let numbers = numbers.iter().map(|bits| Some(bits.to_bits() as i64).filter(|&number| number != i64::MIN));
            Arc::new(numbers.collect::<Int64Array>())
        }
        TypedSexp::Real(numbers) => {
            Arc::new(numbers.iter().map(|&number| (!number.is_nan()).then_some(number)).collect::<Float64Array>())
        }
        TypedSexp::Logical(flags) => {
            Arc::new(integers(flags.as_slice_raw()).map(|flag| Some(flag? != 0)).collect::<BooleanArray>())
        }
        TypedSexp::String(strings) => texts(&strings),
        _ => return Err(savvy_err!("a column must hold numbers, text, logical values or a factor")),
    })
}

pub fn integers(numbers: &[i32]) -> impl Iterator<Item = Option<i32>> {
    numbers.iter().map(|&number| (!number.is_na()).then_some(number))
}

fn texts(strings: &StringSexp) -> ArrayRef {
    Arc::new(strings.iter().map(|text| (!text.is_na()).then_some(text)).collect::<LargeStringArray>())
}

/// A list of columns, from a table that has no nulls.
pub fn to_list(table: &RecordBatch) -> savvy::Result<Sexp> {
    let mut list = OwnedListSexp::new(table.num_columns(), true)?;
    for (place, (field, column)) in table.schema_ref().fields().iter().zip(table.columns()).enumerate() {
        list.set_name_and_value(place, field.name(), to_vector(column)?)?;
    }
    list.into()
}

/// Whole numbers as integers, or else as doubles, or as text if those would round them.
fn to_vector(column: &ArrayRef) -> savvy::Result<Sexp> {
    let cast = |data_type| arrow_cast::cast(column, &data_type).map_err(raise);
    if column.data_type().is_floating() {
        return cast(DataType::Float64)?.as_primitive::<Float64Type>().values()[..].try_into();
    }
    if column.data_type().is_integer() {
        let numbers = cast(DataType::Int64)?;
        let numbers = numbers.as_primitive::<Int64Type>();
        let largest = numbers.iter().map(|number| number.map_or(u64::MAX, i64::unsigned_abs)).max().unwrap_or(0);
        if largest <= i32::MAX as u64 {
            return numbers.values().iter().map(|&number| number as i32).collect::<Vec<_>>().try_into();
        } else if largest <= EXACT_IN_DOUBLE {
            return numbers.values().iter().map(|&number| number as f64).collect::<Vec<_>>().try_into();
        }
    }
    to_strings(cast(DataType::LargeUtf8)?.as_string())
}

pub fn to_strings(texts: &LargeStringArray) -> savvy::Result<Sexp> {
    // Not savvy's `try_from_iter`, which makes a vector of one from no items.
    texts.iter().map(Option::unwrap_or_default).collect::<Vec<_>>().try_into()
}
