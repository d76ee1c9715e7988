//! Opening an input. Its first bytes, not its name, say whether it is compressed or Parquet.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use crate::Result;
use crate::error::bail;
use crate::text::Text;

const PARQUET_MAGIC: &[u8] = b"PAR1\x15";
/// A file with no rows goes straight on to its footer, which starts the same way.
const MAGIC_BYTES: u64 = 6;

pub(super) enum Opened<'a> {
    Text(Text<'a>),
    Parquet(Vec<Part>),
}

/// One Parquet file of a table.
pub enum Part {
    Path(PathBuf),
    Bytes(bytes::Bytes),
}

pub(super) fn file(path: &Path) -> Result<Opened<'static>> {
    if path == Path::new("-") {
        static TAKEN: AtomicBool = AtomicBool::new(false);
        if TAKEN.swap(true, Ordering::Relaxed) {
            bail!("it was read already; only one input can be `-`");
        }
        return stream(io::stdin());
    }
    let metadata = path.metadata()?;
    if metadata.is_dir() {
        let parts = parquet_parts(path)?;
        if parts.is_empty() {
            bail!("this is a folder with no .parquet file in it");
        }
        return Ok(Opened::Parquet(parts.into_iter().map(Part::Path).collect()));
    }
    let mut file = File::open(path)?;
    if metadata.is_file() {
        if magic(&mut file)?.starts_with(PARQUET_MAGIC) {
            return Ok(Opened::Parquet(vec![Part::Path(path.into())]));
        }
        file.rewind()?;
    }
    stream(file)
}

/// Reads a file that can only be text, and names it in any error.
pub(crate) fn with_text<T>(path: &Path, read: impl FnOnce(&mut Text) -> Result<T>) -> Result<T> {
    let result = file(path).and_then(|opened| match opened {
        Opened::Text(mut text) => read(&mut text),
        Opened::Parquet(_) => bail!("this is Parquet, not text"),
    });
    result.map_err(|error| error.in_file(path))
}

pub(super) fn stream<'a>(reader: impl Read + Send + 'a) -> Result<Opened<'a>> {
    let (start, whole) = peek(reader)?;
    let (start, mut whole) = match start[..] {
        [0x1f, 0x8b, ..] => peek(flate2::read::MultiGzDecoder::new(whole))?,
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => peek(zstd::Decoder::new(whole)?)?,
        [0xfd, b'7', b'z', b'X', b'Z', 0] => peek(liblzma::read::XzDecoder::new_multi_decoder(whole))?,
        _ => (start, whole),
    };
    if start.starts_with(b"PK\x03\x04") {
        bail!("this is a zip archive or a workbook; unpack it, or save the sheet as CSV");
    }
    if !start.starts_with(PARQUET_MAGIC) {
        return Ok(Opened::Text(Text::new(whole)));
    }
    // Parquet keeps its index at the end.
    let mut bytes = Vec::new();
    whole.read_to_end(&mut bytes)?;
    Ok(Opened::Parquet(vec![Part::Bytes(bytes.into())]))
}

fn magic(reader: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    reader.take(MAGIC_BYTES).read_to_end(&mut start)?;
    Ok(start)
}

/// The first bytes, and a reader that still has them.
fn peek<'a>(mut reader: impl Read + Send + 'a) -> io::Result<(Vec<u8>, Box<dyn Read + Send + 'a>)> {
    let start = magic(&mut reader)?;
    Ok((start.clone(), Box::new(io::Cursor::new(start).chain(reader))))
}

/// The parts of a table that Spark or DuckDB wrote as a folder.
pub(crate) fn parquet_parts(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut parts = Vec::new();
    for entry in folder.read_dir()? {
        let entry = entry?;
        if matches!(entry.file_name().as_encoded_bytes(), [b'.' | b'_', ..]) {
            continue;
        }
        if entry.path().is_dir() {
            bail!("the folder holds the folder {}; a partitioned table is not read", entry.file_name().display());
        }
        parts.extend(Some(entry.path()).filter(|path| extension(path) == "parquet"));
    }
    parts.sort();
    Ok(parts)
}

/// The extension that says what a file holds, in lower case: `csv` for `pairs.CSV.gz`.
pub(crate) fn extension(path: &Path) -> String {
    let last = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    match path.file_stem() {
        Some(stem) if matches!(last.as_str(), "gz" | "zst" | "xz") => extension(Path::new(stem)),
        _ => last,
    }
}
