//! What a table means, by its first rows, for a caller that reads the rest itself, as Spark does.

use super::sheet::Sheet;
use super::{LINK_ROLES, links_of};
use crate::read::tables::{Columns, Expect, Notation};
use crate::text::Delimiter;
use crate::{Ids, ReadOptions, Result, Table};

/// The columns to take, by their numbers from 0.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Plan {
    /// For each record of a row, its source if that has a column, and its id.
    pub records: Vec<Vec<usize>>,
    /// The weight, the verdict or the mass.
    pub value: Option<usize>,
    notation: Option<Notation>,
}

impl Plan {
    /// The plan for a table of pairs.
    pub fn of_pairs(head: &Table, options: &ReadOptions) -> Result<Self> {
        options.check()?;
        let found = Sheet::with(head, &Ids::numbered(0), Expect::Cells, "", |sheet| {
            sheet.decide(|side| Columns::find(&side.table, options))
        })?;
        let Some(Columns { ids, sources, weights, .. }) = found else { return Ok(Self::default()) };
        let records = (0..2).map(|side| sources.iter().map(|sources| sources[side]).chain([ids[side]]).collect());
        Ok(Self {
            records: records.collect(),
            value: weights.map(|it| it.column),
            notation: weights.map(|it| it.notation),
        })
    }

    /// The same for must-links (`same`) or cannot-links on such ids. The verdicts in these rows must agree.
    pub fn of_rules(head: &Table, ids: &Ids, same: bool) -> Result<Self> {
        Sheet::with(head, ids, Expect::Cells, LINK_ROLES, |sheet| {
            let Some(links) = sheet.decide(|side| side.links())? else { return Ok(Self::default()) };
            links_of(sheet)?.check_kind(same)?;
            Ok(Self { records: links.records.into(), value: links.verdict, notation: None })
        })
    }

    /// The same for a list of records.
    pub fn of_records(head: &Table, ids: &Ids) -> Result<Self> {
        let (record, value) =
            Sheet::with(head, ids, Expect::Cells, "id source mass", |sheet| sheet.decide(super::vertex_columns))?
                .unwrap_or_default();
        Ok(Self { records: vec![record], value, notation: None })
    }

    /// The score that a cell of the weights spells.
    pub fn score(&self, cell: &str) -> Result<f64> {
        self.notation.unwrap_or(Notation::Number).parse(cell.trim().as_bytes(), Delimiter::Blank)
    }
}
