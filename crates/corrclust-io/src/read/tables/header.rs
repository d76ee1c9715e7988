//! Telling a header from a first row of data, in any text table.

use super::vocabulary::{BLAST, CLUSTERS, IDS, MASH, SNAP, VERDICTS, each};
use super::{Content, Layout, Names, numbered_names};
use crate::error::quote;
use crate::text::{Delimiter, Text, is_missing, is_number, is_time, whole_number, words};
use crate::{Error, Format, ReadOptions, Result, Scale};

/// What the first row of a table is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FirstRow {
    Header,
    Data,
    /// There are signs of both.
    Either,
    /// There are signs of neither. It is data if its ids turn up again further down.
    Unseen,
}

impl FirstRow {
    /// `is_record` knows the records of the pairs, if this is a side table.
    pub fn of(layout: &Layout, is_record: &dyn Fn(&[String]) -> bool) -> Self {
        let Some((first, body)) = layout.rows.split_first() else { return Self::Data };
        // Files that were joined end to end repeat their header.
        let (body, names): (Vec<_>, _) = (body.iter().filter(|&row| row != first).collect(), Names::new(first));
        let below = |column: usize| Content::of(body.iter().filter_map(|row| row.get(column)));
        let contents: Vec<_> = first.iter().map(|cell| Content::of([cell])).collect();
        let has_values = contents.iter().any(|&content| content.can_weigh() && content != Content::Verdicts);
        // pandas leaves the corner above its index empty, and calls unnamed columns 0, 1 and 2.
        if first[0].is_empty()
            && (first.iter().find(|cell| !cell.is_empty()).is_some_and(|cell| cell == "0") || !has_values)
        {
            return Self::Header;
        }
        if first.iter().zip(0..).all(|(cell, column)| whole_number(cell.as_bytes()) == Some(column)) {
            let is_unlike = (0..first.len()).any(|at| matches!(below(at), Content::Text | Content::Fractions));
            let is_csv = first.len() > 2 && matches!(layout.delimiter, Delimiter::Byte(b',' | b';'));
            return if !body.is_empty() && (is_unlike || is_csv) { Self::Either } else { Self::Data };
        }
        let recurs = is_record(first) || first.iter().take(2).any(|id| body.iter().any(|row| row.contains(id)));
        let is_like_an_id = recurs || are_alike(&first[0], body.first().map(|row| &*row[0]));
        // It also writes that 0 above the values of a Series, after the names of the levels of its index.
        let is_of_series = matches!(&first[..], [u, v, value] if u != v && value == "0")
            && contents[..2] == [Content::Text; 2]
            && layout.delimiter != Delimiter::Blank;
        if is_of_series && !is_like_an_id && !body.is_empty() {
            return if names.name_pairs() { Self::Header } else { Self::Unseen };
        }
        if has_values {
            return if names.is(0, IDS) && !recurs { Self::Header } else { Self::Data };
        }
        let is_above_values = (0..first.len()).any(|at| match below(at) {
            Content::Verdicts => at > 1 && contents[at] != Content::Verdicts,
            content => content.can_weigh() && !is_missing(first[at].as_bytes()),
        });
        // `y` and `mismatch` are also names.
        let is_verdict =
            |at: usize| matches!(below(at), Content::Verdicts | Content::Nothing) && !names.is(at, VERDICTS);
        if !is_above_values && (2..first.len()).any(|at| contents[at] == Content::Verdicts && is_verdict(at)) {
            return Self::Data;
        }
        let is_named = names.are_known() || first.len() > 2 && !names.weights().is_empty();
        match (is_named, is_above_values) {
            (true, _) if is_above_values || !is_like_an_id || !names.among(CLUSTERS).is_empty() => Self::Header,
            (true, _) if !recurs && first[0].len() == 1 || !is_record(first) && first.len() > 2 => Self::Header,
            (true, _) => Self::Either,
            _ if is_record(first) => Self::Data,
            (_, true) if recurs => Self::Either,
            (_, true) => Self::Header,
            _ if is_like_an_id => Self::Data,
            _ => Self::Unseen,
        }
    }
}

/// Whether an id is a code, and of one series with another if there is one: `k1` and `k3`, two letters, or two hashes.
fn are_alike(id: &str, other: Option<&str>) -> bool {
    let series = |id: &str| match id.chars().filter(char::is_ascii_digit).count() {
        0 => (id.chars().count() <= 1).then(|| "letters".into()),
        1..=4 => Some(id.replace(|c: char| c.is_ascii_digit(), "")),
        _ => Some(String::new()),
    };
    series(id).is_some() && other.is_none_or(|other| series(other) == series(id))
}

pub fn header_or_pair(layout: &Layout) -> Error {
    Error::ambiguous(format_args!("the row that starts with {} can be a header or a pair", quote(&layout.rows[0][0])))
        .showing(layout.rows.iter().cloned())
        .advise("for a header", "header=yes")
        .advise("for a pair", "header=no")
}

/// Takes the first row as the names of the columns.
pub fn take_names(text: &mut Text, layout: &mut Layout) -> Vec<String> {
    let mut names = layout.rows[0].clone();
    layout.skip_rows(text, 1);
    // R gives its row names no header. They are quoted or count from 1; other rows that are too wide are faults.
    let is_quoted = text.peek_line().is_ok_and(|line| line.is_some_and(|line| line.starts_with(b"\"")));
    let counts = layout.rows.iter().zip(1..).all(|(row, number)| whole_number(row[0].as_bytes()) == Some(number));
    let are_wider = !layout.rows.is_empty() && layout.rows.iter().all(|row| row.len() == names.len() + 1);
    if are_wider && (is_quoted || counts && layout.delimiter != Delimiter::Byte(b',')) {
        names.insert(0, String::new());
    }
    names
}

/// The names of the columns of a text table of pairs, and where they are from.
pub enum Header {
    /// The first row, which has been taken.
    Row(Vec<String>),
    /// A comment above the table, or the tool that is known to write such rows.
    Elsewhere(Vec<String>),
    /// Nowhere: these are the numbers of the columns. The first row may yet prove to be [`FirstRow::Unseen`].
    None(Vec<String>, FirstRow),
}

/// Takes the header: the first row or, as NumPy, SNAP and BLAST write it, a comment above that.
pub fn take_header(
    text: &mut Text,
    layout: &mut Layout,
    comment: Option<&[u8]>,
    options: &ReadOptions,
) -> Result<Header> {
    let Some(first) = layout.rows.first() else { return Ok(Header::None(numbered_names(2), FirstRow::Data)) };
    let mut chosen = options.id_columns.iter().chain(&options.source_columns).flatten().chain(&options.weight_column);
    let is_chosen = chosen.any(|choice| !is_number(choice.as_bytes()) && first.contains(choice));
    let given = options.header.or(is_chosen.then_some(true));
    let in_comment = comment.and_then(|comment| names_in(comment, first.len())).filter(|_| given != Some(false));
    let found = FirstRow::of(layout, &|_| false);
    if let Some(names) = in_comment.filter(|_| found != FirstRow::Header && !is_chosen) {
        return Ok(Header::Elsewhere(names));
    }
    match given.map_or(found, |is_header| if is_header { FirstRow::Header } else { FirstRow::Data }) {
        FirstRow::Header => Ok(Header::Row(take_names(text, layout))),
        FirstRow::Either => Err(header_or_pair(layout)),
        row => Ok(match names_by_tool(&layout.rows, options).map_err(|error| error.showing(layout.rows.clone()))? {
            Some(known) => {
                let others = numbered_names(first.len()).into_iter().skip(each(known).count());
                Header::Elsewhere(each(known).map(String::from).chain(others).collect())
            }
            None => Header::None(numbered_names(first.len()), row),
        }),
    }
}

/// The columns of a tool that writes no header, if the rows have its shape.
fn names_by_tool(rows: &[Vec<String>], options: &ReadOptions) -> Result<Option<&'static str>> {
    let is_whole = |cell: &str| whole_number(cell.as_bytes()).is_some();
    let are_numbers = |cells: &[String]| cells.iter().all(|cell| is_number(cell.as_bytes()));
    let is_snap =
        |row: &Vec<String>| matches!(&row[..], [_, _, rating, time] if is_number(rating.as_bytes()) && is_time(time));
    let is_mash = |row: &Vec<String>| {
        let shares_hashes =
            |cell: &str| cell.split_once('/').is_some_and(|(some, all)| is_whole(some) && is_whole(all));
        row.len() == 5 && are_numbers(&row[2..4]) && shares_hashes(&row[4])
    };
    let is_blast =
        |row: &[String]| row.len() >= 12 && are_numbers(&row[2..12]) && row[3..10].iter().all(|it| is_whole(it));
    // A search can be told to write twelve other columns. A hit that chance explains scores some tens of bits.
    let is_unlike_a_hit = |row: &&Vec<String>| {
        let value = |column: usize| row.get(column).and_then(|cell| cell.parse().ok()).unwrap_or(0.0);
        value(10) >= 1.0 && !(1.0..100.0).contains(&value(11))
    };
    let has_usual_columns = is_blast(&rows[0]) && 2 * rows.iter().filter(is_unlike_a_hit).count() <= rows.len();
    let is_open = options.weight_column.is_none() && !options.unweighted;
    match (has_usual_columns, options.format == Some(Format::Blast)) {
        (true, false) if is_open && options.scale != Some(Scale::EValue) => {
            Err(Error::ambiguous("these look like the hits of BLAST, DIAMOND or MMseqs2, which have several scores")
                .advise("to go by e-value", "format=blast")
                .advise("by bit score", "weight_column=bitscore")
                .advise("by the third column, the identity", "weight_column=3"))
        }
        (true, _) => Ok(Some(BLAST)),
        (false, true) if is_open => {
            Err(Error::ambiguous(format_args!("these are not BLAST's twelve usual columns: {BLAST}"))
                .advise("if column C holds the e-values", "weight_column=C scale=e-value"))
        }
        _ if rows.iter().all(is_mash) => Ok(Some(MASH)),
        _ => Ok(rows.iter().all(is_snap).then_some(SNAP)),
    }
}

/// The names in a comment, if it has one for each column and some are known.
fn names_in(comment: &[u8], width: usize) -> Option<Vec<String>> {
    let comment = comment.strip_prefix(b"Fields:").unwrap_or(comment);
    let by_marks: Vec<_> = comment.split(|byte| b"\t,;|".contains(byte)).map(<[u8]>::trim_ascii).collect();
    let cells = if by_marks.len() == width { by_marks } else { words(comment).collect() };
    let given: Vec<String> = cells.iter().take(1000).map(|name| String::from_utf8_lossy(name).into()).collect();
    let names = Names::new(&given);
    (given.len() == width && (names.name_pairs() || names.weights().iter().any(|&column| column > 1))).then_some(given)
}
