//! Telling the format of a text from its first lines.

use super::formats::{gr, market, phylip};
use crate::error::bail;
use crate::text::{Text, is_number, is_plain_comment, whole_number, words};
use crate::{Format, ReadOptions, Result};

/// What a text says about itself in the comments that open it.
#[derive(Default)]
pub struct Preamble {
    /// The first two, in lower case.
    pub first: String,
    pub second: String,
    /// The first `#` comment that is one whole number.
    pub count: Option<u64>,
    /// The `#` comment that may name the columns: BLAST's list of fields, or else the last.
    pub names: Option<Vec<u8>>,
    is_transclust: bool,
}

/// Passes the comments that open a text, and tells its format.
pub(super) fn format(text: &mut Text, extension: &str, options: &ReadOptions) -> Result<(Format, Preamble)> {
    let start = text.peek_lines()?.0.rest();
    if start.trim_ascii().is_empty() {
        bail!("the input is empty; a table with no pairs needs at least its header");
    }
    if start.contains(&0) {
        bail!("this holds zero bytes, so it is not text: UTF-8, or UTF-16 with a byte order mark");
    }
    if options.format.is_none() {
        super::foreign::check(start, extension, options)?;
    }
    let preamble = take_preamble(text)?;
    let is_multicut = text.peek_content(|_| false)?.is_some_and(|line| line.eq_ignore_ascii_case(b"MULTICUT"));
    let is_konect =
        matches!(preamble.first.split_whitespace().collect::<Vec<_>>()[..], ["%", "sym" | "asym" | "bip", _]);
    let format = match (options.format, extension) {
        (Some(format), _) => format,
        _ if is_multicut => Format::Multicut,
        _ if preamble.first.starts_with(market::BANNER) => Format::MatrixMarket,
        _ if is_konect => Format::Konect,
        _ if preamble.is_transclust => Format::Transclust,
        _ if options.picks_columns() => Format::Table,
        (_, "gr") => Format::Gr,
        (_, "graph" | "metis") => Format::Metis,
        (_, "cm") => Format::Jena,
        _ => by_content(text)?,
    };
    if is_multicut && matches!(format, Format::Multicut | Format::Table) {
        text.skip_line()?;
    }
    if format == Format::Multicut {
        text.peek_content(gr::is_comment)?;
    }
    Ok((format, preamble))
}

fn take_preamble(text: &mut Text) -> Result<Preamble> {
    const FIELDS: &[u8] = b"Fields:";
    let mut preamble = Preamble::default();
    while let Some(line) = text.peek_content(|_| false)?.filter(|line| is_plain_comment(line)).map(<[u8]>::to_vec) {
        let lower = String::from_utf8_lossy(&line).to_lowercase();
        // ClustEval's header, on the lists of similarities that it gives to TransClust.
        preamble.is_transclust |= lower.starts_with("//") && lower.ends_with("rowsimdatasetformat");
        if let Some(unset) = [&mut preamble.first, &mut preamble.second].into_iter().find(|line| line.is_empty()) {
            *unset = lower;
        }
        let words = line.strip_prefix(b"#").map(<[u8]>::trim_ascii);
        preamble.count = preamble.count.or(words.and_then(whole_number));
        if !preamble.names.as_ref().is_some_and(|names| names.starts_with(FIELDS)) {
            preamble.names = words.map(<[u8]>::to_vec);
        }
        text.skip_line()?;
    }
    Ok(preamble)
}

fn by_content(text: &mut Text) -> Result<Format> {
    let mut cursor = text.peek_lines()?.0;
    let lines = std::iter::from_fn(|| (!cursor.is_done()).then(|| cursor.whole_line().trim_ascii()));
    let mut lines = lines.filter(|line| !line.is_empty()).peekable();
    if let Some(size) = lines.peek().and_then(|line| whole_number(line)) {
        let next: Vec<_> = lines.skip(1).take(3).collect();
        return Ok(match next.first() {
            Some(_) if phylip::begins_rows(size, &next) => Format::Phylip,
            Some(line) if !words(line).all(is_number) => Format::Jena,
            _ => Format::Cplib,
        });
    }
    let is_header = |line| words(line).take(2).eq([&b"p"[..], b"cep"]);
    Ok(if lines.find(|line| !gr::is_comment(line)).is_some_and(is_header) { Format::Gr } else { Format::Table })
}
