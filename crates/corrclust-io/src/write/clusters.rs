//! Cluster files: each vertex, and the name of the smallest member of its cluster.

use std::borrow::Cow;
use std::io::Write;
use std::ops::Range;
use std::path::Path;

use arrow_array::RecordBatch;
use corrclust::Vertex;
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::file::properties::WriterProperties;

use crate::{Ids, Named, Result};

const ROWS_PER_BATCH: usize = 1 << 16;

/// How a table is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TableFormat {
    /// Comma-separated, with ids exactly as the input spells them.
    Csv,
    /// The same, tab-separated.
    Tsv,
    /// Parquet, with ids in the type that the input gave them.
    Parquet,
    /// CSV to open in a spreadsheet: it has a byte order mark, and [`spreadsheet_text`] guards each id.
    Spreadsheet,
}

impl Named for TableFormat {
    const ALL: &[(&'static str, Self)] =
        &[("csv", Self::Csv), ("tsv", Self::Tsv), ("parquet", Self::Parquet), ("spreadsheet", Self::Spreadsheet)];
}

impl TableFormat {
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

/// Writes `id,cluster_id` for each vertex, after `source` in a link job. Labels are below the number of vertices.
pub fn write_clusters(out: &mut (dyn Write + Send), format: TableFormat, ids: &Ids, labels: &[u32]) -> Result<()> {
    assert_eq!(labels.len(), ids.len(), "one label for each vertex");
    let mut smallest = vec![0; labels.len()];
    for (v, &label) in labels.iter().enumerate().rev() {
        smallest[label as usize] = v as Vertex;
    }
    let leader = |v: Vertex| smallest[labels[v as usize] as usize];
    let count = labels.len() as Vertex;
    let batches = (0..count).step_by(ROWS_PER_BATCH).map(|first| first..count.min(first + ROWS_PER_BATCH as Vertex));
    match format {
        TableFormat::Parquet => write_parquet(out, ids, batches, leader),
        _ => write_text(out, format, ids, batches, leader),
    }
}

fn write_parquet(
    out: &mut (dyn Write + Send),
    ids: &Ids,
    batches: impl Iterator<Item = Range<Vertex>>,
    leader: impl Fn(Vertex) -> Vertex,
) -> Result<()> {
    let table = |vertices: Range<Vertex>| -> Result<RecordBatch> {
        let source = ids.source_array(vertices.clone())?.map(|array| ("source", array));
        let rest = [("id", ids.id_array(vertices.clone())?), ("cluster_id", ids.name_array(vertices.map(&leader))?)];
        Ok(RecordBatch::try_from_iter(source.into_iter().chain(rest))?)
    };
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).set_dictionary_enabled(false);
    let mut writer = ArrowWriter::try_new(out, table(0..0)?.schema(), Some(properties.build()))?;
    for vertices in batches {
        writer.write(&table(vertices)?)?;
    }
    writer.close()?;
    Ok(())
}

fn write_text(
    out: &mut dyn Write,
    format: TableFormat,
    ids: &Ids,
    batches: impl Iterator<Item = Range<Vertex>>,
    leader: impl Fn(Vertex) -> Vertex,
) -> Result<()> {
    let delimiter = if format == TableFormat::Tsv { b'\t' } else { b',' };
    let guarded = format == TableFormat::Spreadsheet;
    let push = |rows: &mut Vec<u8>, text: &str, end: u8| {
        push_cell(rows, &if guarded { spreadsheet_text(text) } else { text.into() }, delimiter);
        rows.push(end);
    };
    let (mut rows, mut digits) = (Vec::from(if guarded { "\u{feff}" } else { "" }), itoa::Buffer::new());
    if ids.has_sources() {
        push(&mut rows, "source", delimiter);
    }
    push(&mut rows, "id", delimiter);
    push(&mut rows, "cluster_id", b'\n');
    out.write_all(&rows)?;
    for vertices in batches {
        rows.clear();
        for v in vertices {
            if let Some(source) = ids.source(v) {
                push(&mut rows, &source, delimiter);
                push(&mut rows, &ids.id(v), delimiter);
            } else {
                push(&mut rows, ids.spell(v, &mut digits), delimiter);
            }
            push(&mut rows, ids.spell(leader(v), &mut digits), b'\n');
        }
        out.write_all(&rows)?;
    }
    Ok(())
}

/// Quotes a text that a reader could split, trim or take for a comment.
#[inline]
pub(super) fn push_cell(rows: &mut Vec<u8>, text: &str, delimiter: u8) {
    let splits = text.bytes().any(|byte| byte == delimiter || byte < b' ' || matches!(byte, b'"' | b';'));
    if splits || text.starts_with(' ') || text.ends_with(' ') || crate::text::has_comment_mark(text.as_bytes()) {
        rows.push(b'"');
        rows.extend_from_slice(text.replace('"', "\"\"").as_bytes());
        rows.push(b'"');
    } else {
        rows.extend_from_slice(text.as_bytes());
    }
}
