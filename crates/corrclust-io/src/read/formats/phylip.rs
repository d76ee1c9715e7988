//! PHYLIP's matrices, as it, Mash, fastANI and skani write them: a count, then a name and its row for each record.
//!
//! A row holds the whole of its values, or those on one side of the diagonal. It may go on in indented lines, and a
//! name may hold spaces and numbers, so the values are counted from the end.

use super::matrix::is_entry;
use super::{dense, triangle};
use crate::error::{bail, quote};
use crate::ids::IdTypes;
use crate::read::{Listing, SAMPLE_ROWS};
use crate::text::{Delimiter, Text, is_missing, is_plain_comment, number, utf8, words};
use crate::{Error, Format, ReadOptions, Result, Scale};

/// Whether the three lines that follow a count of `size` begin such rows. Jena's have a name each, and no values.
pub fn begins_rows(size: u64, lines: &[&[u8]]) -> bool {
    let has_name = |line: &[u8]| !words(line).all(|word| is_entry(&String::from_utf8_lossy(word)));
    match lines {
        [first, ..] if !has_name(first) => size > 2 && lines.iter().map(|line| words(line).count()).eq(1..=3),
        [first, second] => size == 2 && value_count(first) + value_count(second) > 0,
        _ => lines.iter().any(|line| value_count(line) >= 2),
    }
}

/// How many of the words at the end can be values. A name ends at a tab if there is one, and has at least a word.
fn value_count(row: &[u8]) -> usize {
    let row = row.trim_ascii();
    let name = row.iter().position(|&byte| byte == b'\t').or(row.iter().position(|&byte| byte == b' '));
    let words: Vec<_> = words(&row[name.unwrap_or(row.len())..]).collect();
    words.iter().rev().take_while(|word| is_entry(&String::from_utf8_lossy(word))).count()
}

/// The columns that a row has, by its number and the size.
type Shape = fn(usize, usize) -> std::ops::Range<usize>;

/// The widest shape that the first rows have enough values for.
fn shape_of(rows: &[(Vec<u8>, u64)], size: usize) -> Shape {
    let counts: Vec<_> = rows.iter().map(|(row, _)| value_count(row)).collect();
    let fits = |shape: &Shape| counts.iter().enumerate().all(|(row, &count)| shape(row, size).len() <= count);
    let ends_alike = rows.windows(2).all(|two| words(&two[0].0).last() == words(&two[1].0).last());
    let [full, to_diagonal, lower, upper]: [Shape; 4] = [|_, n| 0..n, |u, _| 0..u + 1, |u, _| 0..u, |u, n| u + 1..n];
    // If none fits, a row is damaged, and the first one says which.
    let likeliest = if counts.first().is_some_and(|&count| count >= size) { full } else { lower };
    let shapes = [Some(full), ends_alike.then_some(to_diagonal), Some(lower), Some(upper)];
    shapes.into_iter().flatten().find(fits).unwrap_or(likeliest)
}

pub fn read(mut text: Text, options: &ReadOptions) -> Result<Listing> {
    let size = triangle::read_size(&mut text)? as usize;
    let mut rows = std::iter::from_fn(|| next_row(&mut text).transpose());
    let head: Vec<_> = rows.by_ref().take(SAMPLE_ROWS).collect::<Result<_>>()?;
    let (shape, mut names, mut stored) = (shape_of(&head, size), Vec::new(), Vec::new());
    for row in head.into_iter().map(Ok).chain(rows) {
        let (row, line) = row?;
        if names.len() == size {
            return Err(Error::new(format_args!("there are more rows than the {size} that the first line announces"))
                .at_line(line));
        }
        names.push(parse_row(&row, shape(names.len(), size).len(), &mut stored).map_err(|error| error.at_line(line))?);
        options.check_memory(size, stored.len() / 2, 0)?;
    }
    if names.len() < size {
        bail!("the first line announces {size} rows, but the file has {}", names.len());
    }
    let (mut values, is_full) = (vec![f64::NAN; size * size], stored.len() == size * size);
    for ((u, v), value) in (0..size).flat_map(|u| shape(u, size).map(move |v| (u, v))).zip(stored) {
        values[u * size + v] = value;
        if !is_full {
            values[v * size + u] = value;
        }
    }
    let scale = options.scale.map_or_else(|| scale_of(&values, size), Ok)?;
    // PHYLIP writes -1 for two sequences that are too far apart to measure.
    let farthest = values.iter().copied().fold(0.0, f64::max);
    let too_far = values.iter_mut().filter(|value| scale == Scale::Distance && **value == -1.0);
    let too_far = too_far.map(|value| *value = farthest).count();
    let options = ReadOptions { scale: Some(scale), ..options.clone() };
    let mut listing =
        dense::labelled(Format::Phylip, &values, [size; 2], [&names, &[]], IdTypes::text(false), &options)?;
    listing.notes.extend((too_far > 0).then(|| format!("a distance of -1 counts as the greatest, {farthest}")));
    Ok(listing)
}

/// A line and those that go on with it, and its number.
fn next_row(text: &mut Text) -> Result<Option<(Vec<u8>, u64)>> {
    let Some(mut row) = text.peek_content(is_plain_comment)?.map(<[u8]>::to_vec) else { return Ok(None) };
    let line = text.line();
    text.skip_line()?;
    let goes_on =
        |line: &&[u8]| line.starts_with(b" ") && words(line).all(|word| is_entry(&String::from_utf8_lossy(word)));
    while let Some(more) = text.peek_line()?.filter(goes_on) {
        row.extend_from_slice(more);
        text.skip_line()?;
    }
    Ok(Some((row, line)))
}

/// Returns the name.
fn parse_row(row: &[u8], width: usize, values: &mut Vec<f64>) -> Result<String> {
    let (mut name, start) = (row.trim_ascii_end(), values.len());
    for found in 0..width {
        let Some(gap) = name.iter().rposition(u8::is_ascii_whitespace) else {
            bail!("expected a name and {width} values, but {} has {found}", quote(name));
        };
        let word = &name[gap + 1..];
        values.push(if is_missing(word) { f64::NAN } else { number(word, Delimiter::Blank)? });
        name = name[..gap].trim_ascii_end();
    }
    values[start..].reverse();
    if name.contains(&b'\t') || value_count(name) > 0 && words(name).last().is_some_and(|word| word.starts_with(b"0."))
    {
        bail!("expected a name and {width} values, but there are more: {}", quote(name));
    }
    Ok(utf8(name)?.into())
}

/// The format is made for distances, which are 0 on the diagonal. But fastANI and skani fill it with identities.
fn scale_of(values: &[f64], size: usize) -> Result<Scale> {
    let diagonal = values.iter().step_by(size + 1).filter(|value| !value.is_nan());
    if diagonal.clone().next().is_some() {
        return Ok(if diagonal.clone().all(|&value| value == 0.0) { Scale::Distance } else { Scale::Linear });
    }
    let known = values.iter().copied().filter(|value| !value.is_nan() && *value != 0.0);
    let (least, most) =
        known.clone().fold((f64::MAX, f64::MIN), |(least, most), value| (least.min(value), most.max(value)));
    let may_be_identities = (60.0..=100.0).contains(&most) || (0.6..1.0).contains(&least) && most <= 1.0;
    if may_be_identities || least < 0.0 && least != -1.0 {
        return Err(Error::ambiguous(format_args!(
            "the values, from {least} to {most}, can be distances or similarities"
        ))
        .advise("for distances", "scale=distance")
        .advise("for similarities", "scale=linear"));
    }
    Ok(Scale::Distance)
}
