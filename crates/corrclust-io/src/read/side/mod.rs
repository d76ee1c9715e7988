//! The tables that go with the pairs: lists of records, rules and labels, and clusters.

mod clusters;
mod labels;
mod memberships;
#[cfg(feature = "arrow")]
mod plan;
mod rows;
mod sheet;
mod vertices;

pub use clusters::{Answer, Clusters, read_answer, read_clusters, read_clusters_and_verdicts};
pub use labels::read_labels;
pub use memberships::read_groups;
#[cfg(feature = "arrow")]
pub use plan::{Plan, plan_links, plan_pairs, plan_records};
pub use rows::{Links, Records};
use sheet::{Sheet, spell_record};
pub use vertices::{Vertices, read_vertices};

use super::tables::{self, Expect, LinkColumns, record_columns};
use crate::error::{bail, quote};
use crate::ids::TWO_TABLES;
use crate::text::{self, Delimiter, is_missing, is_number};
use crate::{Ids, ReadOptions, Result, Table};

/// Reads records whose values are their masses, written as Rust parses them.
pub fn read_masses(table: &Table, ids: &Ids) -> Result<Records> {
    let has_header = |rows: &[Vec<String>]| !rows[0].last().is_some_and(|mass| is_number(mass.as_bytes()));
    Sheet::with(table, ids, Expect::Cells, &has_header, |sheet| {
        let columns = sheet.decide(|table| {
            let names = &table.names;
            let is_plain = names.without_index().len() <= 2 + usize::from(ids.has_sources());
            let Some(mass) = names.position("mass").or(names.without_index().pop().filter(|_| is_plain)) else {
                bail!("expected a column called \"mass\"; the columns are {}", names.list());
            };
            Ok((record_columns(table, ids, Some(mass))?, mass))
        })?;
        let (record, mass) = columns.unwrap_or_default();
        sheet.masses(record, mass)
    })
}

/// Calls `each` with the name of every record of a table, and its cells in these columns.
pub fn read_columns(table: &Table, ids: &Ids, columns: &[String], each: &mut dyn FnMut(&str, &[&str])) -> Result<()> {
    Sheet::with(table, ids, Expect::Cells, &|_| true, |sheet| {
        let chosen = sheet.decide(|table| {
            let shown: Vec<_> = columns.iter().map(|column| table.names.chosen(column)).collect::<Result<_>>()?;
            Ok((record_columns(table, ids, None)?, shown))
        })?;
        let ((record, shown), mut name) = (chosen.unwrap_or_default(), Vec::new());
        sheet.for_each_row(&[&record[..], &shown].concat(), record.len(), &mut |cells, _| {
            let (record, shown) = cells.split_at(record.len());
            each(spell_record(record, &mut name)?, &shown.iter().map(String::as_str).collect::<Vec<_>>());
            Ok(())
        })
    })
}

/// Reads pairs of records, and the verdict on each if the table has a column for that.
pub fn read_links(table: &Table, ids: &Ids) -> Result<Links> {
    let has_header = |rows: &[Vec<String>]| {
        !rows[0].iter().any(|cell| ids.find(cell).is_some()) && tables::has_header(rows, &ReadOptions::default())
    };
    Sheet::with(table, ids, Expect::Cells, &has_header, |sheet| links_of(sheet, ids))
}

fn links_of(sheet: Sheet, ids: &Ids) -> Result<Links> {
    let (mut rows, mut draws) = (sheet.empty_rows(), Vec::new());
    let drawn = sheet.names.iter().position(|name| name == Links::DRAWN);
    let Some(LinkColumns { records, verdict, is_scored, spare }) =
        sheet.decide(|table| LinkColumns::find(table, ids))?
    else {
        return Ok(Links { rows, verdicts: None, draws });
    };
    let (width, mut verdicts, mut names) = (records[0].len(), verdict.map(|_| Vec::new()), [Vec::new(), Vec::new()]);
    let wanted: Vec<_> = records.into_iter().flatten().chain(verdict).chain(drawn).chain(spare).collect();
    sheet.for_each_row(&wanted, 2 * width, &mut |cells, place| {
        let (records, mut rest) = cells.split_at(2 * width);
        if let Some(verdicts) = &mut verdicts {
            verdicts.push(parse_verdict(&rest[0], is_scored)?);
            rest = &rest[1..];
        }
        if drawn.is_some() {
            draws.push(rest[0].clone());
            rest = &rest[1..];
        }
        if let Some(third) = rest.iter().find(|cell| ids.find(cell).is_some()) {
            bail!("a row holds two records, but {} is a third; give each pair a row of its own", quote(third));
        }
        for (side, (record, name)) in records.chunks(width).zip(&mut names).enumerate() {
            // Where each column of the pairs is a table, so is each column here.
            let is_bare = ids.types.two_tables
                && !TWO_TABLES.contains(&spell_record(record, name)?.split_once('/').unwrap_or_default().0);
            match record {
                [id] if is_bare => spell_record(&[TWO_TABLES[side].into(), id.clone()], name)?,
                _ => spell_record(record, name)?,
            };
        }
        rows.push([text::utf8(&names[0])?, text::utf8(&names[1])?], place);
        Ok(())
    })?;
    Ok(Links { rows, verdicts, draws })
}

fn parse_verdict(cell: &str, is_scored: bool) -> Result<Option<bool>> {
    if is_missing(cell.as_bytes()) {
        return Ok(None);
    }
    Ok(Some(match (text::verdict(cell.as_bytes()), text::number(cell.as_bytes(), Delimiter::Byte(b';'))) {
        (Some(is_same), _) if cell != "-" => is_same,
        (_, Ok(0.5)) if is_scored => return Ok(None),
        (_, Ok(score @ 0.0..=1.0)) if is_scored => score > 0.5,
        (_, Ok(1.0)) => true,
        (_, Ok(0.0 | -1.0)) => false,
        _ => bail!("expected a verdict such as 1, 0, yes or no, or nothing, but found {}", quote(cell)),
    }))
}

/// Whether a row starts with a vertex.
fn is_record(row: &[String], ids: &Ids) -> bool {
    let is_known = |cells: usize| {
        row.get(..cells)
            .is_some_and(|record| spell_record(record, &mut Vec::new()).is_ok_and(|name| ids.find(name).is_some()))
    };
    is_known(1) || ids.has_sources() && is_known(2)
}
