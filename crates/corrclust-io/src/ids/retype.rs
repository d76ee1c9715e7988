//! Columns of ids and names in the type that an earlier table gave them.

use arrow_array::{ArrayRef, LargeStringArray};
use arrow_schema::DataType;

use super::IdColumn;
use super::arrow::from_texts;

/// The same ids in another type, unless it cannot hold them all as they are spelled: `007` is no integer.
pub fn retyped(ids: &ArrayRef, data_type: &DataType) -> Option<ArrayRef> {
    if ids.data_type() == data_type {
        return Some(ids.clone());
    }
    let texts = spelled(ids)?;
    from_texts(&texts, data_type).ok().filter(|retyped| data_type.is_string() || spelled(retyped) == Some(texts))
}

fn spelled(ids: &ArrayRef) -> Option<LargeStringArray> {
    match IdColumn::new(ids).ok()? {
        IdColumn::LargeTexts(texts) => Some(texts),
        column => {
            let (mut texts, mut digits) = (arrow_array::builder::LargeStringBuilder::new(), itoa::Buffer::new());
            (0..ids.len()).for_each(|row| texts.append_value(column.text(row, &mut digits)));
            Some(texts.finish())
        }
    }
}
