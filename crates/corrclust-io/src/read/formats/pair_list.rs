//! Text tables with one pair a row, perhaps below a line `n m` or `# n` that counts the vertices.

use corrclust::{Pair, Repeats};

use super::konect::Konect;
use crate::error::{bail, quote};
use crate::ids::{Collector, IdTypes, small_number};
use crate::read::Listing;
use crate::read::detect::Preamble;
use crate::read::tables::{Columns, Description, FirstRow, Header, Layout, RowParser};
use crate::read::tables::{header_or_pair, numbered_names, take_header};
use crate::text::{Delimiter, Text, count};
use crate::{Error, Format, ReadOptions, Result};

pub fn read(text: Text, layout: Layout, format: Format, preamble: &Preamble, options: &ReadOptions) -> Result<Listing> {
    if format == Format::Konect {
        let konect = Konect::new(preamble, options)?;
        let options = konect.options(layout.rows.first().map_or(0, Vec::len), options);
        let mut listing = read_rows(text, layout, format, &Preamble::default(), &options)?;
        return konect.finish(&mut listing).map(|()| listing);
    }
    // The banner has said what the columns are.
    let header = options.header.or(matches!(format, Format::Multicut | Format::Transclust).then_some(false));
    let mut listing = read_rows(text, layout, format, preamble, &ReadOptions { header, ..options.clone() })?;
    match format {
        Format::Multicut => listing.repeats = Some(Repeats::Sum),
        Format::Transclust => {
            listing.repeats = Some(Repeats::Min);
            listing.take_rules();
        }
        _ => {}
    }
    Ok(listing)
}

fn read_rows(
    mut text: Text,
    mut layout: Layout,
    format: Format,
    preamble: &Preamble,
    options: &ReadOptions,
) -> Result<Listing> {
    let first_line = text.line();
    let at_start = |error: Error| error.at_line(first_line);
    let counts = take_counts(&mut text, &mut layout, options);
    let header = match counts {
        Some(_) => Header::None(numbered_names(layout.rows.first().map_or(2, Vec::len)), FirstRow::Data),
        None => take_header(&mut text, &mut layout, preamble.names.as_deref(), options).map_err(at_start)?,
    };
    let (Header::Row(names) | Header::Elsewhere(names) | Header::None(names, _)) = &header;
    let has_names = !matches!(header, Header::None(..));
    if layout.rows.is_empty() && !has_names && counts.is_none() {
        return no_rows(format, options);
    }
    if let [only] = &layout.rows.first().filter(|_| !has_names).map_or(&[][..], Vec::as_slice) {
        let error = Error::new(format_args!("expected two ids, found only {}", quote(only)));
        return Err(at_start(error.advise("if something else parts the cells", "delimiter")));
    }
    let sample = |column| layout.column(column);
    let table = Description::new(names, has_names, &[], &sample);
    let columns = Columns::find(&table, options).map_err(at_start)?;

    let header_row = if let Header::Row(names) = &header { Some(&names[..]) } else { None };
    let parser =
        RowParser { format, delimiter: layout.delimiter, width: names.len(), header: header_row, columns: &columns };
    let (mut collector, mut comments) = (Collector::new(text.most_rows(), options), 0);
    text.for_each_wave(layout.delimiter, |blocks| {
        comments += collector.extend(blocks, |block, batch| parser.parse_block(&block, batch))?.iter().sum::<usize>();
        Ok(())
    })?;

    let is_certain = options.header == Some(true) || names.len() > 2;
    let mut notes = Vec::new();
    let vertices = match (counts, preamble.count) {
        (Some(counts), _) => check_counts(&mut collector, counts, is_certain).map_err(at_start)?,
        // A comment may as well be a date or a seed, so it adds only the vertices between those of the pairs.
        (None, Some(number)) => {
            let spanned = collector.number_span().map(|(least, most)| most + 1 - least.min(1));
            let counted = spanned.filter(|&spanned| u64::from(spanned) == number);
            notes.extend(counted.is_none().then(|| format!("the comment {number} is not taken to count the vertices")));
            counted.map(|vertices| count(vertices.to_string().as_bytes())).transpose()?
        }
        (None, None) => None,
    };
    notes.extend(vertices.map(|vertices| declare(&mut collector, vertices)));
    notes.extend((comments > 0).then(|| format!("comments passed over among the rows: {comments}")));
    let mut listing = columns.listing(format, &table, collector, IdTypes::text(columns.sources.is_some()))?;
    listing.notes.extend(notes);
    if let (Header::None(_, FirstRow::Unseen), [first, rest @ ..]) = (&header, &listing.pairs[..])
        && !rest.iter().any(|pair| [pair.u, pair.v].iter().any(|&v| v == first.u || v == first.v))
    {
        return Err(at_start(header_or_pair(&layout)));
    }
    Ok(listing)
}

/// A text with no rows suits any options.
fn no_rows(format: Format, options: &ReadOptions) -> Result<Listing> {
    let types = if options.two_tables { IdTypes::text(false).of_two_tables() } else { IdTypes::text(false) };
    Listing::new(format, Collector::new(Some(0), options), types, options.scale)
}

/// Takes a first line of two whole numbers, which may count the vertices and the pairs.
fn take_counts(text: &mut Text, layout: &mut Layout, options: &ReadOptions) -> Option<[u32; 2]> {
    let [vertices, pairs] = &layout.rows.first().filter(|_| !options.two_tables)?[..] else { return None };
    let counts = [small_number(vertices.as_bytes())?, small_number(pairs.as_bytes())?];
    let is_narrower = layout.rows.get(1).is_some_and(|row| row.len() > 2);
    let is_spaced = matches!(layout.delimiter, Delimiter::Blank | Delimiter::Byte(b'\t'));
    (is_narrower || options.header.unwrap_or(is_spaced && !options.picks_columns())).then(|| {
        layout.skip_rows(text, 1);
        counts
    })
}

/// Returns the number of vertices. Above rows of two cells, the line `n m` is a pair unless the rest bears it out.
fn check_counts(collector: &mut Collector, [vertices, pairs]: [u32; 2], is_certain: bool) -> Result<Option<u32>> {
    let (rows, span) = (collector.pairs.len(), collector.number_span());
    let misfit = span.filter(|&span| first_vertex(span, vertices).is_none());
    if !is_certain {
        if rows != pairs as usize || span.is_none() && rows > 0 || misfit.is_some() {
            collector.push(Pair::new(vertices, pairs, 1.0));
            return Ok(None);
        }
        let cause = format_args!("\"{vertices} {pairs}\" can be a pair, or count the vertices and pairs");
        return Err(Error::ambiguous(cause).advise("for a pair", "header=no").advise("for counts", "header=yes"));
    }
    if rows != pairs as usize {
        let error = Error::new(format_args!("this line announces {pairs} pairs, but the file has {rows}"));
        return Err(error.advise("for METIS", "format=metis"));
    }
    if let Some((least, most)) = misfit {
        bail!("this line announces {vertices} vertices, but the ids run from {least} to {most}");
    }
    count(vertices.to_string().as_bytes()).map(Some)
}

/// Whether ids from `least` to `most` number this many vertices from 0 or from 1, if either.
fn first_vertex((least, most): (u32, u32), vertices: u32) -> Option<u32> {
    Some(least.min(1)).filter(|first| most < first + vertices)
}

/// Adds the vertices that a count implies but no pair names, and returns a note on it.
fn declare(collector: &mut Collector, vertices: u32) -> String {
    let first = collector.number_span().and_then(|span| first_vertex(span, vertices));
    let Some(first) = first.or(collector.pairs.is_empty().then_some(1)) else {
        return format!(
            "the first line counts {vertices} vertices, but the ids are not their numbers, so it adds none"
        );
    };
    collector.declared = first..first + vertices;
    format!("the first line counts {vertices} vertices, numbered from {first}")
}
