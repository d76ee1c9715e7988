//! Ids from Arrow columns of any type, and back in that type.
//!
//! Sixteen fixed bytes are spelled as a UUID. Other bytes are the text that they hold, or else `0x` and hexadecimal.

use std::fmt::Write;

use arrow_array::builder::LargeStringBuilder;
use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use arrow_array::{Array, ArrayRef, Int64Array, LargeBinaryArray, LargeStringArray, StringArray, StringViewArray};
use arrow_schema::extension::Uuid;
use arrow_schema::{DataType, Field};
use corrclust::Vertex;

use super::{Batch, Ids};
use crate::Result;
use crate::error::{bail, quote};

const UUID: DataType = DataType::FixedSizeBinary(16);

/// A column of any type, as ids.
pub(crate) enum IdColumn {
    Integers(Int64Array),
    Texts(StringArray),
    LargeTexts(LargeStringArray),
    Views(StringViewArray),
    /// A dictionary: the place of each row among its values, which are not copied for each.
    Keyed(Vec<usize>, Box<Self>),
}

impl IdColumn {
    /// The type of a column's values, whether or not they are in a dictionary.
    pub fn value_type(data_type: &DataType) -> &DataType {
        if let DataType::Dictionary(_, values) = data_type { values } else { data_type }
    }

    /// The type that holds the ids of both, each spelled as it was.
    pub fn common_type(one: &DataType, other: &DataType) -> DataType {
        // A column with a gap turns to floats in pandas, beside one that stays whole.
        let fits_i64 = |it: &DataType| it.is_floating() || it.is_integer() && *it != DataType::UInt64;
        match (Self::value_type(one), Self::value_type(other)) {
            (one, other) if one == other => one.clone(),
            (DataType::Null, only) | (only, DataType::Null) => only.clone(),
            (one, other) if fits_i64(one) && fits_i64(other) => DataType::Int64,
            _ => DataType::Utf8,
        }
    }

    /// A whole number is spelled as one, whatever its type and the rest of its column: 7.00 is the id 7. NaN is null.
    pub fn new(array: &ArrayRef) -> Result<Self> {
        let (data_type, cast) = (Self::value_type(array.data_type()), arrow_cast::cast);
        if !data_type.is_numeric() {
            return Self::of_texts(array);
        }
        if let Some(keyed) = Self::keyed(array, Self::new) {
            return keyed;
        }
        let integers = cast(array, &DataType::Int64)?;
        let is_exact =
            || cast(&integers, data_type).is_ok_and(|back| cast(array, data_type).is_ok_and(|own| *back == *own));
        if integers.null_count() == array.logical_null_count() && (data_type.is_integer() || is_exact()) {
            return Ok(Self::Integers(integers.as_primitive::<Int64Type>().clone()));
        }
        let texts = cast(array, &DataType::Utf8)?;
        let texts = texts.as_string::<i32>().iter().map(|text| {
            let whole = text?.split_once('.').filter(|(_, decimals)| decimals.bytes().all(|digit| digit == b'0'));
            whole.map(|(whole, _)| whole).or(text).filter(|&text| text != "NaN")
        });
        Ok(Self::Texts(texts.collect()))
    }

    /// Any values as text.
    pub fn of_texts(array: &ArrayRef) -> Result<Self> {
        if let Some(keyed) = Self::keyed(array, Self::of_texts) {
            return keyed;
        }
        let data_type = Self::value_type(array.data_type());
        Ok(match array.data_type() {
            DataType::LargeUtf8 => Self::LargeTexts(array.as_string().clone()),
            DataType::Utf8View => Self::Views(array.as_string_view().clone()),
            _ if is_binary(data_type) => {
                let (bytes, mut texts) = (cast(array, &DataType::LargeBinary)?, LargeStringBuilder::new());
                for value in bytes.as_binary::<i64>() {
                    texts.append_option(value.map(|bytes| spell_bytes(bytes, *data_type == UUID)));
                }
                Self::LargeTexts(texts.finish())
            }
            _ => Self::Texts(arrow_cast::cast(array, &DataType::Utf8)?.as_string().clone()),
        })
    }

    /// The rows of a dictionary whose values need no converting, and which has no gaps.
    fn keyed(array: &ArrayRef, read: fn(&ArrayRef) -> Result<Self>) -> Option<Result<Self>> {
        let dictionary = array.as_any_dictionary_opt().filter(|_| array.null_count() == 0 && !array.is_empty())?;
        let values = dictionary.values();
        let is_ready = values.data_type().is_string() || *values.data_type() == DataType::Int64;
        is_ready.then(|| Ok(Self::Keyed(dictionary.normalized_keys(), Box::new(read(values)?))))
    }

    /// Empty for a null.
    #[inline]
    pub fn text<'a>(&'a self, row: usize, digits: &'a mut itoa::Buffer) -> &'a str {
        match self {
            Self::Integers(ids) if ids.is_valid(row) => digits.format(ids.value(row)),
            Self::Texts(ids) if ids.is_valid(row) => ids.value(row),
            Self::LargeTexts(ids) if ids.is_valid(row) => ids.value(row),
            Self::Views(ids) if ids.is_valid(row) => ids.value(row),
            Self::Keyed(places, values) => values.text(places[row], digits),
            _ => "",
        }
    }

    #[inline]
    pub fn key(&self, row: usize, source: Option<&[u8]>, batch: &mut Batch) -> Result<u32> {
        match self {
            Self::Integers(ids) if ids.is_valid(row) => batch.integer_key(source, ids.value(row)),
            Self::Keyed(places, values) => values.key(places[row], source, batch),
            _ => batch.key(source, self.text(row, &mut itoa::Buffer::new()).as_bytes()),
        }
    }

    /// Whether a column of this type can hold ids.
    pub fn can_be(data_type: &DataType) -> bool {
        data_type.is_numeric() || data_type.is_string() || is_binary(data_type)
    }
}

impl Ids {
    /// The ids of these vertices, in the type that the input gave them.
    pub fn id_array(&self, vertices: impl Iterator<Item = Vertex>) -> Result<ArrayRef> {
        let is_number = |stem: &str| self.source_and_id(stem).1.is_empty();
        if self.types.id.is_numeric()
            && !self.is_empty()
            && self.texts().next().is_none()
            && self.runs().iter().all(|run| is_number(&run.stem))
        {
            let number = |v| self.stem_and_number(v).1.into();
            return cast(&Int64Array::from_iter_values(vertices.map(number)), &self.types.id);
        }
        self.array(vertices, &self.types.id, |name, out| out(self.source_and_id(name).1))
    }

    /// The sources of these vertices, in the type that the input gave them, if this is a link job.
    pub fn source_array(&self, vertices: impl Iterator<Item = Vertex>) -> Result<Option<ArrayRef>> {
        let Some(data_type) = &self.types.source else { return Ok(None) };
        self.array(vertices, data_type, |name, out| out(&self.source_and_id(name).0.unwrap_or_default())).map(Some)
    }

    /// The names of these vertices: text in a link job, and otherwise their ids.
    pub fn name_array(&self, vertices: impl Iterator<Item = Vertex>) -> Result<ArrayRef> {
        if self.has_sources() {
            self.array(vertices, &DataType::Utf8, |name, out| out(name))
        } else {
            self.id_array(vertices)
        }
    }

    /// The field for a column that one of the above made.
    pub fn field(&self, name: &str, column: &ArrayRef) -> Field {
        let field = Field::new(name, column.data_type().clone(), false);
        if self.types.is_uuid && *column.data_type() == UUID { field.with_extension_type(Uuid) } else { field }
    }

    /// `part` passes on the wanted part of a name.
    fn array(
        &self,
        vertices: impl Iterator<Item = Vertex>,
        data_type: &DataType,
        part: impl Fn(&str, &mut dyn FnMut(&str)),
    ) -> Result<ArrayRef> {
        let (count, mut scratch) = (vertices.size_hint().0, String::new());
        let mut texts = LargeStringBuilder::with_capacity(count, 16 * count);
        vertices.for_each(|v| part(self.spell(v, &mut scratch), &mut |text| texts.append_value(text)));
        from_texts(&texts.finish(), data_type)
    }
}

/// Ids of a type, from how they are spelled.
pub(super) fn from_texts(texts: &LargeStringArray, data_type: &DataType) -> Result<ArrayRef> {
    if !is_binary(data_type) {
        return cast(texts, data_type);
    }
    let values = texts.iter().flatten().map(|text| parse_bytes(text, *data_type == UUID));
    cast(&LargeBinaryArray::from_iter_values(values.collect::<Result<Vec<_>>>()?), data_type)
}

fn is_binary(data_type: &DataType) -> bool {
    matches!(data_type, DataType::Binary | DataType::LargeBinary | DataType::BinaryView | DataType::FixedSizeBinary(_))
}

fn spell_bytes(bytes: &[u8], is_uuid: bool) -> String {
    let is_text = |text: &&str| !is_uuid && !text.starts_with("0x") && !text.contains(char::is_control);
    if let Some(text) = str::from_utf8(bytes).ok().filter(is_text) {
        return text.into();
    }
    let mut text = String::from(if is_uuid { "" } else { "0x" });
    for (at, byte) in bytes.iter().enumerate() {
        _ = write!(text, "{}{byte:02x}", if is_uuid && matches!(at, 4 | 6 | 8 | 10) { "-" } else { "" });
    }
    text
}

fn parse_bytes(text: &str, is_uuid: bool) -> Result<Vec<u8>> {
    let Some(hex) = (if is_uuid { Some(text) } else { text.strip_prefix("0x") }) else { return Ok(text.into()) };
    let digits: Vec<u32> = hex.chars().filter_map(|digit| digit.to_digit(16)).collect();
    let bytes: Vec<u8> = digits.chunks_exact(2).map(|two| (two[0] << 4 | two[1]) as u8).collect();
    if spell_bytes(&bytes, is_uuid) != text {
        bail!(
            "the ids of the pairs are {}, but {} is not spelled as one",
            if is_uuid { "UUIDs" } else { "bytes" },
            quote(text)
        );
    }
    Ok(bytes)
}

/// Fails, rather than leave a null, on an id that the type cannot hold.
fn cast(array: &dyn Array, data_type: &DataType) -> Result<ArrayRef> {
    Ok(arrow_cast::cast_with_options(array, data_type, &arrow_cast::CastOptions { safe: false, ..Default::default() })?)
}
