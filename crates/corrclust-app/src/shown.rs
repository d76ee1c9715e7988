//! The columns of the records that a user has chosen to show to reviewers. No other column is ever held.

use corrclust::Vertex;
use corrclust_io::{Error, Ids, Result, Table, quote, read_columns};

/// The row of a record that the table does not have.
const ABSENT: u32 = u32::MAX;

/// Some columns of the records.
#[derive(Debug, Default)]
pub struct Shown {
    columns: Vec<String>,
    /// The row of each vertex.
    rows: Vec<u32>,
    /// All cells, row by row, and where each begins.
    text: String,
    starts: Vec<usize>,
    unpaired: usize,
}

impl Shown {
    /// Reads the columns `show` of a table of `records`.
    pub fn read(records: Option<&Table>, show: &[String], ids: &Ids) -> Result<Self> {
        let table = match (records, show) {
            (None, []) => return Ok(Self::default()),
            (None, _) => return Err(Error::in_option("show", "needs a table").advise("to name it", "records")),
            (Some(_), []) => {
                return Err(Error::in_option("records", "shows only the columns named").advise("to name them", "show"));
            }
            (Some(table), _) => table,
        };
        let mut shown =
            Self { columns: show.to_vec(), rows: vec![ABSENT; ids.len()], starts: vec![0], ..Self::default() };
        let (mut count, mut twice) = (0, None);
        read_columns(table, ids, show, &mut |name, cells| {
            let Some(v) = ids.find(name) else {
                shown.unpaired += 1;
                return;
            };
            if let Some(earlier) = shown.row(v) {
                twice = twice.or((!earlier.eq(cells.iter().copied())).then_some(v));
                return;
            }
            shown.rows[v as usize] = count;
            count += 1;
            for cell in cells {
                shown.text.push_str(cell);
                shown.starts.push(shown.text.len());
            }
        })?;
        match twice {
            Some(v) => Err(table.fault(Error::new(format_args!("{} has two different rows", quote(&*ids.name(v)))))),
            None if count == 0 && !ids.is_empty() => Err(table.fault(Error::new("none of these ids is in the input"))),
            None => Ok(shown),
        }
    }

    /// How many rows of the table are of records that the input does not have.
    pub fn unpaired(&self) -> usize {
        self.unpaired
    }

    /// The names of the columns.
    pub(crate) fn columns(&self) -> &[String] {
        &self.columns
    }

    /// How many records the table does not have.
    pub fn missing(&self) -> usize {
        self.rows.iter().filter(|&&row| row == ABSENT).count()
    }

    /// The memory that the columns take.
    pub(crate) fn bytes(&self) -> usize {
        self.text.len() + size_of_val(&self.starts[..]) + size_of_val(&self.rows[..])
    }

    /// The length of a record's cells.
    pub(crate) fn bytes_of(&self, v: Vertex) -> usize {
        self.row(v).into_iter().flatten().map(str::len).sum()
    }

    /// The cells of a record, if the table has it.
    pub(crate) fn row(&self, v: Vertex) -> Option<impl Iterator<Item = &str> + Clone> {
        let row = *self.rows.get(v as usize).filter(|&&row| row != ABSENT)? as usize;
        let starts = &self.starts[row * self.columns.len()..][..=self.columns.len()];
        Some(starts.windows(2).map(|cell| &self.text[cell[0]..cell[1]]))
    }

    /// One cell of a record, or words that say that it is missing.
    pub(crate) fn cell(&self, v: Vertex, column: usize) -> &str {
        self.row(v).and_then(|mut cells| cells.nth(column)).unwrap_or("(not in the table of records)")
    }
}
