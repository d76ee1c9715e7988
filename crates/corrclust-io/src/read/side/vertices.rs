//! Lists of records. Any text can be an id, so only the other rows can tell whether the first is a header.

use super::is_record;
use super::rows::Records;
use super::sheet::Sheet;
use crate::error::quote;
use crate::read::tables::{Expect, Names, record_columns};
use crate::text::whole_number;
use crate::{Error, Ids, Listing, Result, Table};

/// So many rows show what the ids of a list are like.
const TELLING_ROWS: usize = 8;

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
    let ids = &pairs.ids;
    let has_header = |rows: &[Vec<String>]| {
        let (first, body, names) = (&rows[0], &rows[1..], Names::new(&rows[0]));
        let has_number = |row: &Vec<String>| row.iter().any(|cell| whole_number(cell.as_bytes()).is_some());
        let has_digit = |row: &Vec<String>| row.concat().contains(|c: char| c.is_ascii_digit());
        let is_named = names.record_id(ids.types.columns[0].as_deref()).is_some()
            || (0..first.len()).any(|column| names.is_header_word(column))
            || names.position("mass").is_some_and(|column| column > 0);
        let is_unlike = !body.is_empty() && !has_number(first) && body.iter().all(has_number)
            || body.len() >= TELLING_ROWS && !has_digit(first) && body.iter().all(has_digit);
        !is_record(first, ids) && (is_named || is_unlike)
    };
    Sheet::with(table, ids, Expect::Names, &has_header, |sheet| {
        let names = Names::new(&sheet.names);
        let (mass, width) = (names.position("mass"), names.without_index().len());
        let record = sheet.decide(|table| record_columns(table, ids, mass))?.unwrap_or_default();
        match mass {
            None => {
                let (has_names, records) = (sheet.has_names, sheet.records(record, None)?);
                // Any text can be an id, so the fences of a pasted list would become records.
                if let Some(row) = records.iter().position(|(id, _)| id.starts_with("```") && ids.find(id).is_none()) {
                    return Err(records.fault(row, Error::new("this is a Markdown fence, not an id; delete it")));
                }
                if !has_names && first_stands_out(&records, ids) {
                    let cause = format_args!(
                        "{} can be a header or a record in no pair; if it is a header, change it to \"id\", and if \
                         not, add that one",
                        quote(records.row(0).0)
                    );
                    return Err(records.fault(0, Error::ambiguous(cause)));
                }
                Ok(Vertices::Plain(records))
            }
            Some(mass) if width == record.len() + 1 => sheet.masses(record, mass).map(Vertices::WithMasses),
            Some(_) => sheet.records(record, None).map(Vertices::BesideMasses),
        }
    })
}

/// Whether the first row may be a header of an unknown name: it is in no pair, and either spelled unlike all the rest
/// or alone in that.
fn first_stands_out(records: &Records, ids: &Ids) -> bool {
    let mut names = records.iter().map(|(name, _)| name);
    let Some(first) = names.next().filter(|_| records.len() > TELLING_ROWS) else { return false };
    if ids.find(first).is_some() || first.contains(|c: char| c.is_ascii_digit()) {
        return false;
    }
    let (in_all, in_any) = names.clone().map(kinds).fold((u128::MAX, 0), |(all, any), own| (all & own, any | own));
    in_all & !kinds(first) != 0 || kinds(first) & !in_any != 0 || names.all(|name| ids.find(name).is_some())
}

/// A bit for each kind of character in a name: digits, capitals, other letters, and each other sign of ASCII.
fn kinds(name: &str) -> u128 {
    let kind = |c: char| match c {
        _ if c.is_numeric() => '0',
        _ if c.is_uppercase() => 'A',
        _ if c.is_alphabetic() || !c.is_ascii() => 'a',
        sign => sign,
    };
    name.chars().fold(0, |bits, c| bits | 1 << kind(c) as u32)
}
