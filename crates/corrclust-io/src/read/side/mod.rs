//! The tables that go with the pairs: lists of records, rules and labels, and clusters.

mod clusters;
mod columns;
mod labels;
mod memberships;
#[cfg(feature = "arrow")]
mod plan;
mod rows;
#[cfg(feature = "arrow")]
mod schema;
mod sheet;

pub use clusters::{Answer, Clusters, read_answer, read_clusters, read_clusters_and_verdicts};
pub use labels::read_labels;
pub use memberships::read_groups;
#[cfg(feature = "arrow")]
pub use plan::Plan;
pub use rows::{Links, Records};
#[cfg(feature = "arrow")]
pub use schema::{column_names, column_types};
use sheet::{Sheet, spell_record};

use self::columns::{LinkColumns, SideTable};
use super::tables::Expect;
use crate::checks::check_known;
use crate::error::{bail, quote};
use crate::ids::TWO_TABLES;
use crate::text::{self, Delimiter, is_missing};
use crate::{Ids, Listing, Result, Table};

const LINK_ROLES: &str = "id_l id_r source_l source_r match";

/// A list of records.
#[derive(Debug)]
pub enum Vertices {
    /// Their values are empty.
    Plain(Records),
    /// The table's one other column is called `mass`, and holds their values.
    WithMasses(Records),
    /// Their values are empty. One of several other columns is called `mass`, and may mean anything.
    BesideMasses(Records),
}

/// Reads a list of records.
pub fn read_vertices(table: &Table, pairs: &Listing) -> Result<Vertices> {
    Sheet::with(table, &pairs.ids, Expect::Names, "id source mass", |sheet| {
        let ((record, mass), width) =
            sheet.decide(|side| Ok((vertex_columns(side)?, side.table.columns().len())))?.unwrap_or_default();
        let found = match mass {
            None => Vertices::Plain(sheet.records(record, None)?),
            Some(mass) if width == record.len() + 1 => Vertices::WithMasses(sheet.masses(record, mass)?),
            Some(_) => Vertices::BesideMasses(sheet.records(record, None)?),
        };
        let (Vertices::Plain(records) | Vertices::WithMasses(records) | Vertices::BesideMasses(records)) = &found;
        check_known(records.iter().map(|(name, _)| name), &pairs.ids, true).map(|()| found)
    })
}

fn vertex_columns(side: &SideTable) -> Result<(Vec<usize>, Option<usize>)> {
    let mass = side.chosen("mass").or(side.table.names.position("mass"));
    Ok((side.record(mass.map(|column| ("mass", column)))?, mass))
}

/// Reads a list of records to act on. Another column might say which rows are meant, so it raises a question.
pub fn read_list(table: &Table, ids: &Ids) -> Result<Records> {
    let columns = |side: &SideTable| {
        let record = side.record(None)?;
        let has_more = side.table.columns().into_iter().any(|at| !record.contains(&at) && side.table.is_filled(at));
        if has_more && side.chosen("id").is_none() {
            let roles = ["id", "source"].into_iter().zip(record.into_iter().rev()).collect();
            return Err(side.ask("every row would count, whatever its other columns say", [roles]));
        }
        Ok(record)
    };
    Sheet::with(table, ids, Expect::Names, "id source", |sheet| {
        let record = sheet.decide(columns)?.unwrap_or_default();
        let records = sheet.records(record, None)?;
        check_known(records.iter().map(|(name, _)| name), ids, true).map(|()| records)
    })
}

/// Reads records whose values are their masses, written as Rust parses them.
pub fn read_masses(table: &Table, ids: &Ids) -> Result<Records> {
    Sheet::with(table, ids, Expect::Cells, "id source mass", |sheet| {
        let (record, mass) = sheet.decide(|side| side.value("mass", "mass", "masses"))?.unwrap_or_default();
        sheet.masses(record, mass)
    })
}

/// Calls `each` with the name of every record of a table, and its cells in these columns.
pub fn read_columns(table: &Table, ids: &Ids, columns: &[String], each: &mut dyn FnMut(&str, &[&str])) -> Result<()> {
    Sheet::with_names(table, ids, Expect::Cells, "id source", columns, |sheet| {
        let chosen = sheet.decide(|side| {
            let shown: Vec<_> = columns.iter().map(|column| side.table.names.chosen(column)).collect::<Result<_>>()?;
            Ok((side.record(None)?, shown))
        })?;
        let ((record, shown), mut name) = (chosen.unwrap_or_default(), Vec::new());
        sheet.for_each_row(&[&record[..], &shown].concat(), &mut |cells, _| {
            let (record, shown) = cells.split_at(record.len());
            each(spell_record(record, &mut name)?, &shown.iter().map(String::as_str).collect::<Vec<_>>());
            Ok(())
        })
    })
}

/// Reads pairs of records, and the verdict on each if the table has a column for that.
pub fn read_links(table: &Table, ids: &Ids) -> Result<Links> {
    Sheet::with(table, ids, Expect::Cells, LINK_ROLES, |sheet| {
        let links = links_of(sheet)?;
        // Labels may outlive their records, whereas each record of a rule is looked up.
        check_known(links.iter().flatten().filter(|_| links.verdicts.is_some()), ids, false).map(|()| links)
    })
}

fn links_of(sheet: Sheet) -> Result<Links> {
    let (ids, mut rows, mut draws, mut even_rows) = (sheet.ids, sheet.empty_rows(), Vec::new(), Vec::new());
    let drawn = sheet.names.iter().position(|name| name.eq_ignore_ascii_case(Links::DRAWN));
    let Some(LinkColumns { records, verdict, is_scored, spare }) = sheet.decide(|side| side.links())? else {
        return Ok(Links { rows, verdicts: None, draws, even_rows });
    };
    let (width, mut verdicts, mut names) = (records[0].len(), verdict.map(|_| Vec::new()), [Vec::new(), Vec::new()]);
    let wanted: Vec<_> = records.into_iter().flatten().chain(verdict).chain(drawn).chain(spare).collect();
    sheet.for_each_row(&wanted, &mut |cells, place| {
        let (records, mut rest) = cells.split_at(2 * width);
        if let Some(verdicts) = &mut verdicts {
            let verdict = parse_verdict(&rest[0], is_scored)?;
            even_rows.extend((verdict.is_none() && !is_missing(rest[0].as_bytes())).then_some(verdicts.len()));
            verdicts.push(verdict);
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
    Ok(Links { rows, verdicts, draws, even_rows })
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
