//! Cluster files: each vertex and the name of its cluster, which is that of its smallest member unless one is given.

use std::borrow::Cow;
use std::io::Write;
use std::ops::Range;
use std::path::Path;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use corrclust::Vertex;
use corrclust::parallel::{self, GRAIN};

use crate::error::quote;
use crate::{Error, Ids, Named, Result};

/// A wave is made while the one before it is written.
const LEAST_TASKS_PER_WAVE: usize = 8;

/// How a table is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TableFormat {
    /// Comma-separated, with ids exactly as the input spells them.
    Csv,
    /// The same, tab-separated.
    Tsv,
    /// Parquet, with ids in the type that the input gave them.
    Parquet,
    /// CSV to open in a spreadsheet: it has a byte order mark, and [`crate::guarded_cell`] guards each id.
    Spreadsheet,
}

impl Named for TableFormat {
    const ALL: &[(&'static str, Self)] =
        &[("csv", Self::Csv), ("tsv", Self::Tsv), ("parquet", Self::Parquet), ("spreadsheet", Self::Spreadsheet)];
}

impl TableFormat {
    /// Whether ids are written as they are, in a file that a spreadsheet opens.
    pub fn is_bare_text(self) -> bool {
        matches!(self, Self::Csv | Self::Tsv)
    }

    /// The format that a file's name asks for; CSV if it asks for none.
    pub fn of_path(path: &Path) -> Self {
        match crate::read::extension(path).as_str() {
            "parquet" | "pq" => Self::Parquet,
            "tsv" | "tab" => Self::Tsv,
            _ => Self::Csv,
        }
    }
}

/// Puts an apostrophe before a text that a spreadsheet would run as a formula.
pub fn spreadsheet_text(text: &str) -> Cow<'_, str> {
    let runs = text.trim_start_matches(' ').starts_with(['=', '+', '-', '@', '\t', '\r', '\n']);
    if runs && !text.parse().is_ok_and(f64::is_finite) { format!("'{text}").into() } else { text.into() }
}

/// Refuses ids that a spreadsheet would run if they were written as they are, as CSV and TSV write them.
///
/// That is a leading `=`; or a leading `+`, `-` or `@` with a call or a pipe, which `-5` and `@ann` do not have.
pub fn check_for_formulas<'a>(ids: &Ids, other_names: impl IntoIterator<Item = &'a str>) -> Result<()> {
    let runs = |text: &str| {
        let is_call = |(at, _)| {
            text[..at]
                .trim_end()
                .trim_end_matches(|c: char| c.is_ascii_digit() || c == '.')
                .ends_with(char::is_alphabetic)
        };
        match text.trim_start().as_bytes() {
            [b'=', ..] => true,
            [b'+' | b'-' | b'@', ..] => text.contains('|') || text.match_indices('(').any(is_call),
            _ => false,
        }
    };
    let in_ids = ids.first_such(|name| runs(name) || ids.has_sources() && runs(ids.source_and_id(name).1));
    let Some(name) = in_ids.or_else(|| other_names.into_iter().find(|name| runs(name)).map(Into::into)) else {
        return Ok(());
    };
    Err(Error::ambiguous(format_args!("a spreadsheet would run the id {} as a formula", quote(&*name)))
        .advise("to guard it with an apostrophe", "output_format=spreadsheet")
        .advise("to write it as it is", "output_format=csv")
        .advise("the same between tabs", "output_format=tsv")
        .advise("for a file that no spreadsheet runs", "output_format=parquet"))
}

/// Writes `id,cluster_id` for each vertex, after `source` in a link job. Labels are below the number of vertices.
///
/// Inside [`parallel::with_threads`], the work is shared among them.
pub fn write_clusters(out: &mut (dyn Write + Send), format: TableFormat, ids: &Ids, labels: &[u32]) -> Result<()> {
    ClusterTable::new(ids, labels, None).write(out, format)
}

/// The same with a name for each label.
pub fn write_named_clusters(
    out: &mut (dyn Write + Send),
    format: TableFormat,
    ids: &Ids,
    labels: &[u32],
    names: &[String],
) -> Result<()> {
    ClusterTable::new(ids, labels, Some(names)).write(out, format)
}

/// The rows of a cluster file.
pub(super) struct ClusterTable<'a> {
    pub ids: &'a Ids,
    pub labels: &'a [u32],
    pub names: Option<&'a [String]>,
    /// The smallest member of each cluster.
    leaders: Vec<AtomicU32>,
}

impl<'a> ClusterTable<'a> {
    pub fn new(ids: &'a Ids, labels: &'a [u32], names: Option<&'a [String]>) -> Self {
        assert_eq!(labels.len(), ids.len(), "one label for each vertex");
        let count =
            parallel::map_ranges(labels.len(), GRAIN, |range| labels[range].iter().max().map_or(0, |last| last + 1));
        let leaders: Vec<_> = (0..count.into_iter().max().unwrap_or(0)).map(|_| AtomicU32::new(u32::MAX)).collect();
        parallel::map_ranges(labels.len(), GRAIN, |range| {
            for v in range {
                let leader = &leaders[labels[v] as usize];
                if leader.load(Relaxed) > v as u32 {
                    leader.fetch_min(v as u32, Relaxed);
                }
            }
        });
        Self { ids, labels, names, leaders }
    }

    #[inline]
    pub fn leader(&self, v: usize) -> Vertex {
        self.leaders[self.labels[v] as usize].load(Relaxed)
    }

    fn write(&self, out: &mut (dyn Write + Send), format: TableFormat) -> Result<()> {
        if format == TableFormat::Parquet {
            #[cfg(feature = "arrow")]
            return self.write_parquet(out);
            #[cfg(not(feature = "arrow"))]
            return Err(Error::new("this build lacks the feature \"arrow\", which writes Parquet"));
        }
        let delimiter = if format == TableFormat::Tsv { "\t" } else { "," };
        let header = ["source", "id", "cluster_id"][usize::from(!self.ids.has_sources())..].join(delimiter);
        writeln!(out, "{}{header}", if format == TableFormat::Spreadsheet { "\u{feff}" } else { "" })?;
        in_waves(self.labels.len(), GRAIN, |rows| Ok(self.text(rows, format)), |text| Ok(out.write_all(&text)?))
    }

    fn text(&self, rows: Range<usize>, format: TableFormat) -> Vec<u8> {
        let delimiter = if format == TableFormat::Tsv { b'\t' } else { b',' };
        let mut text = Vec::with_capacity(32 * rows.len());
        // Looking all leaders up first lets their cache misses overlap.
        let leaders: Vec<_> = rows.clone().map(|v| self.leader(v)).collect();
        if self.names.is_none() && format != TableFormat::Spreadsheet && self.ids.are_plain_runs() {
            let numbers: Vec<_> = leaders.iter().map(|&leader| self.ids.stem_and_number(leader)).collect();
            for (v, leader) in rows.zip(numbers) {
                let (own, mut digits) = (self.ids.stem_and_number(v as Vertex), itoa::Buffer::new());
                let start = text.len();
                for ((stem, number), end) in [(own, delimiter), (leader, b'\n')] {
                    text.extend_from_slice(stem.as_bytes());
                    text.extend_from_slice(digits.format(number).as_bytes());
                    text.push(end);
                }
                if let Some(slash) = self.ids.has_sources().then(|| own.0.find('/')).flatten() {
                    text[start + slash] = delimiter;
                }
            }
            return text;
        }
        let mut push = |cell: &str, end: u8| {
            push_cell(
                &mut text,
                &if format == TableFormat::Spreadsheet { crate::guarded_cell(cell) } else { cell.into() },
                delimiter,
            );
            text.push(end);
        };
        let mut scratch = String::new();
        for (v, leader) in rows.zip(leaders) {
            let (source, id) = self.ids.source_and_id(self.ids.spell(v as Vertex, &mut scratch));
            source.into_iter().for_each(|source| push(&source, delimiter));
            push(id, delimiter);
            push(
                self.names
                    .map_or_else(|| self.ids.spell(leader, &mut scratch), |names| &names[self.labels[v] as usize]),
                b'\n',
            );
        }
        text
    }
}

/// Makes pieces of `grain` rows side by side, and writes them in order.
pub(super) fn in_waves<T: Send>(
    rows: usize,
    grain: usize,
    make: impl Fn(Range<usize>) -> Result<T> + Sync,
    mut write: impl FnMut(T) -> Result<()> + Send,
) -> Result<()> {
    let wave = grain * if rows > grain { LEAST_TASKS_PER_WAVE.max(2 * parallel::thread_count()) } else { 1 };
    let mut made: Vec<Result<T>> = Vec::new();
    for first in (0..rows).step_by(wave) {
        let count = wave.min(rows - first);
        let make_all = || parallel::map_ranges(count, grain, |range| make(first + range.start..first + range.end));
        let (written, next) =
            parallel::join(20 * count as u64, || made.into_iter().try_for_each(|piece| write(piece?)), make_all);
        written?;
        made = next;
    }
    made.into_iter().try_for_each(|piece| write(piece?))
}

/// Quotes a text that a reader could split, trim or take for a comment.
#[inline]
pub(super) fn push_cell(rows: &mut Vec<u8>, text: &str, delimiter: u8) {
    let splits = text
        .bytes()
        .fold(false, |any, byte| any | (byte == delimiter) | (byte < b' ') | (byte == b'"') | (byte == b';'));
    if splits || text.starts_with(' ') || text.ends_with(' ') || crate::text::has_comment_mark(text.as_bytes()) {
        rows.push(b'"');
        rows.extend_from_slice(text.replace('"', "\"\"").as_bytes());
        rows.push(b'"');
    } else {
        rows.extend_from_slice(text.as_bytes());
    }
}
