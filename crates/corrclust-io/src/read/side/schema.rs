//! The columns of a side table, without its rows.

use arrow_schema::Field;

use super::sheet::Sheet;
use crate::ids::IdColumn;
use crate::read::open::{self, Opened};
use crate::read::tables::Expect;
use crate::{Ids, Result, Table};

/// The cells of the first row, or the names of the columns.
pub fn column_names(table: &Table, ids: &Ids) -> Result<Vec<String>> {
    Sheet::with(table, ids, Expect::Cells, "id source cluster_id", |sheet| Ok(sheet.names))
}

/// Each column, with the type of its values. Text has none, and a pipe is not read a second time.
pub fn column_types(table: &Table) -> Result<Vec<Field>> {
    let schema = match table {
        Table::Arrow(batches) => batches.first().map(|batch| batch.schema()),
        Table::File(path) if path.is_file() || path.is_dir() => match open::file(path).map_err(|e| table.fault(e))? {
            Opened::Batches(batches) => Some(batches.schema()),
            Opened::Text(_) => None,
        },
        Table::File(_) => None,
    };
    let fields = schema.iter().flat_map(|schema| schema.fields());
    Ok(fields.map(|field| (**field).clone().with_data_type(IdColumn::value_type(field.data_type()).clone())).collect())
}
