//! Tables of findings: a few columns of ids, words and numbers.

use std::borrow::Cow;
use std::io::Write;

use arrow_array::RecordBatch;
use arrow_cast::display::{ArrayFormatter, FormatOptions};
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::file::properties::WriterProperties;

use super::clusters::push_cell;
use crate::{Result, TableFormat, guarded_cell};

const BUFFER_BYTES: usize = 1 << 16;

/// Writes a table. For a spreadsheet, [`guarded_cell`] guards all but the columns of fractions.
pub fn write_table(out: &mut (dyn Write + Send), format: TableFormat, table: &RecordBatch) -> Result<()> {
    if format == TableFormat::Parquet {
        let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
        let mut writer = ArrowWriter::try_new(out, table.schema(), Some(properties))?;
        writer.write(table)?;
        return Ok(writer.close().map(drop)?);
    }
    let (delimiter, is_guarded) =
        (if format == TableFormat::Tsv { b'\t' } else { b',' }, format == TableFormat::Spreadsheet);
    let options = FormatOptions::new();
    let cells = table.columns().iter().map(|column| ArrayFormatter::try_new(column, &options));
    let cells = cells.collect::<std::result::Result<Vec<_>, _>>()?;
    let (mut rows, mut text) = (Vec::from(if is_guarded { "\u{feff}" } else { "" }), String::new());
    for row in [None].into_iter().chain((0..table.num_rows()).map(Some)) {
        for (index, field) in table.schema_ref().fields().iter().enumerate() {
            text.clear();
            match row {
                Some(row) => cells[index].value(row).write(&mut text)?,
                None => text.push_str(field.name()),
            }
            let is_guarded = is_guarded && (row.is_none() || !field.data_type().is_floating());
            push_cell(&mut rows, &if is_guarded { guarded_cell(&text) } else { Cow::from(&text) }, delimiter);
            rows.push(if index + 1 == cells.len() { b'\n' } else { delimiter });
        }
        if rows.len() >= BUFFER_BYTES {
            out.write_all(&rows)?;
            rows.clear();
        }
    }
    Ok(out.write_all(&rows)?)
}
