//! Telling the format of a text from its first lines.

use super::formats::gr;
use crate::error::bail;
use crate::text::{Text, is_number, is_plain_comment, whole_number, words};
use crate::{Format, ReadOptions, Result};

/// What a table may say about itself in the `#` comments above it.
#[derive(Default)]
pub struct Preamble {
    /// The first that is one whole number, and its line.
    pub count: Option<(Vec<u8>, u64)>,
    /// The last, which may name the columns.
    pub last: Option<Vec<u8>>,
}

/// Passes the comments that open a text, and tells its format.
pub(super) fn format(text: &mut Text, extension: &str, options: &ReadOptions) -> Result<(Format, Preamble)> {
    if text.peek_lines()?.0.rest().contains(&0) {
        bail!("this holds zero bytes, so it is not text: UTF-8, or UTF-16 with a byte order mark");
    }
    let mut preamble = Preamble::default();
    while let Some(line) = text.peek_content(|_| false)?.filter(|line| is_plain_comment(line)) {
        preamble.last = line.strip_prefix(b"#").map(|words| words.trim_ascii().to_vec());
        let number = preamble.last.clone().filter(|words| whole_number(words).is_some());
        preamble.count = preamble.count.or(number.map(|number| (number, text.line())));
        text.skip_line()?;
    }
    let is_multicut = text.peek_content(|_| false)?.is_some_and(|line| line.eq_ignore_ascii_case(b"MULTICUT"));
    let format = match (options.format, extension) {
        (Some(format), _) => format,
        _ if is_multicut => Format::Multicut,
        _ if options.picks_columns() => Format::Table,
        (_, "gr") => Format::Gr,
        (_, "graph" | "metis") => Format::Metis,
        (_, "cm") => Format::Jena,
        _ => by_content(text)?,
    };
    if is_multicut && matches!(format, Format::Multicut | Format::Table) {
        text.skip_line()?;
    }
    Ok((format, preamble))
}

fn by_content(text: &mut Text) -> Result<Format> {
    let mut cursor = text.peek_lines()?.0;
    let lines = std::iter::from_fn(|| (!cursor.is_done()).then(|| cursor.whole_line().trim_ascii()));
    let mut lines = lines.filter(|line| !line.is_empty()).peekable();
    if lines.next_if(|line| whole_number(line).is_some()).is_some() {
        let has_names = lines.peek().is_some_and(|line| !words(line).all(is_number));
        return Ok(if has_names { Format::Jena } else { Format::Cplib });
    }
    let is_header = |line| words(line).take(2).eq([&b"p"[..], b"cep"]);
    Ok(if lines.find(|line| !gr::is_comment(line)).is_some_and(is_header) { Format::Gr } else { Format::Table })
}
