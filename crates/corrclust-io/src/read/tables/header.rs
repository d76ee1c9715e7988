//! Telling the header of a table of pairs from its first pair.

use super::{Layout, Names, names_pairs};
use crate::ReadOptions;
use crate::text::{Delimiter, Text, is_missing, is_number, whole_number, words};

/// Whether the first of some rows of pairs is a header.
pub fn has_header(rows: &[Vec<String>], options: &ReadOptions) -> bool {
    let Some((first, body)) = rows.split_first() else { return false };
    let mut chosen = options.id_columns.iter().chain(&options.source_columns).flatten().chain(&options.weight_column);
    if chosen.any(|choice| choice.parse::<usize>().is_err()) {
        return true;
    }
    let is_numeric = |cell: &String| is_number(cell.as_bytes());
    // pandas leaves the corner above its index empty, and calls unnamed columns 0, 1 and 2.
    if first[0].is_empty() && first.len() > 2 && (first[1] == "0" || !first.iter().any(is_numeric)) {
        return true;
    }
    if first.iter().any(is_numeric) {
        let has_text_ids = |row: &Vec<String>| !row.iter().take(2).any(is_numeric);
        let has_fraction = |row: &Vec<String>| row.get(2).is_some_and(|weight| weight.contains('.'));
        let is_unlike = body.iter().all(has_text_ids) || body.len() >= 8 && body.iter().all(has_fraction);
        return *first == ["0", "1", "2"] && !body.is_empty() && is_unlike;
    }
    if !body.is_empty() && body.iter().all(|row| has_row_name(row, first)) {
        return true;
    }
    let is_above_numbers = |column: usize| {
        !body.is_empty() && body.iter().all(|row| row == first || row.get(column).is_some_and(is_numeric))
    };
    if Names::new(first).weight().is_some_and(|column| first.len() > 2 || is_above_numbers(column)) {
        return true;
    }
    // `u v` is a pair if `v` turns up again, and `node1 node2` is one if `node3 node4` follows.
    let stem = |cell: &str| cell.trim_end_matches(|c: char| c.is_ascii_digit()).to_owned();
    let is_alike =
        |row: &Vec<String>| stem(&row[0]) == stem(&first[0]) || first.iter().take(2).any(|id| row.contains(id));
    let names_numbers =
        (2..first.len()).any(|column| is_above_numbers(column) && !is_missing(first[column].as_bytes()));
    (names_pairs(first) || names_numbers || is_above_numbers(0) && is_above_numbers(1))
        && !body.iter().any(|row| row != first && is_alike(row))
}

/// Takes the header: the first row or, as NumPy and SNAP write it, the comment above that.
pub fn take_header(
    text: &mut Text,
    layout: &mut Layout,
    comment: Option<&[u8]>,
    options: &ReadOptions,
) -> Option<Vec<String>> {
    let first = layout.rows.first()?;
    if !options.header.unwrap_or_else(|| has_header(&layout.rows, options)) {
        return names_in(comment?).filter(|names| names.len() == first.len() && options.header.is_none());
    }
    if let Some(names) = comment.and_then(names_in).filter(|names| names.len() == first.len())
        && first.iter().any(|cell| is_number(cell.as_bytes()))
    {
        return Some(names);
    }
    let mut names = first.clone();
    layout.skip_rows(text, 1);
    // Row names are quoted or count from 1. Other rows that are too wide are faults.
    let is_quoted = text.peek_line().is_ok_and(|line| line.is_some_and(|line| line.starts_with(b"\"")));
    let is_counted = layout.delimiter != Delimiter::Byte(b',') && layout.counts_rows_from(1);
    if !layout.rows.is_empty() && layout.rows.iter().all(|row| has_row_name(row, &names)) && (is_quoted || is_counted) {
        names.insert(0, String::new());
    }
    Some(names)
}

/// R numbers the rows in a column that has no header.
fn has_row_name(row: &[String], header: &[String]) -> bool {
    row.len() == header.len() + 1 && whole_number(row[0].as_bytes()).is_some()
}

fn names_in(comment: &[u8]) -> Option<Vec<String>> {
    let names = words(comment).flat_map(|word| word.split(|byte| b",;|".contains(byte)));
    let names: Vec<String> =
        names.filter(|name| !name.is_empty()).take(1000).map(|name| String::from_utf8_lossy(name).into()).collect();
    names_pairs(&names).then_some(names)
}
