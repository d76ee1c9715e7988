//! What went wrong, and where.

use std::fmt::{self, Display};
use std::io;
use std::path::Path;

/// The result of reading or writing.
pub type Result<T> = std::result::Result<T, Error>;

/// A cause, with the file and line it was found in where those are known.
#[derive(Debug)]
pub struct Error(Box<Details>);

#[derive(Debug)]
struct Details {
    cause: String,
    file: Option<String>,
    place: Option<(&'static str, u64)>,
    io_kind: Option<io::ErrorKind>,
}

impl Error {
    /// An error with this cause.
    #[cold]
    pub fn new(cause: impl Display) -> Self {
        Self(Box::new(Details { cause: cause.to_string(), file: None, place: None, io_kind: None }))
    }

    /// Names the file, unless one is named already. `-` is standard input.
    pub fn in_file(mut self, path: &Path) -> Self {
        let path = if path == Path::new("-") { Path::new("standard input") } else { path };
        self.0.file.get_or_insert_with(|| path.display().to_string());
        self
    }

    /// Names the line, counted from 1, unless a place is named already.
    pub fn at_line(mut self, line: u64) -> Self {
        self.0.place.get_or_insert(("line", line));
        self
    }

    /// Names the row, counted from 1, of an input that has no lines.
    pub fn at_row(mut self, row: u64) -> Self {
        self.0.place.get_or_insert(("row", row));
        self
    }

    /// The kind of failure, if it came from the operating system or a decompressor rather than from the content.
    pub fn io_kind(&self) -> Option<io::ErrorKind> {
        self.0.io_kind
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (&self.0.file, self.0.place) {
            (Some(file), Some((unit, number))) => write!(f, "{file}, {unit} {number}: ")?,
            (Some(file), None) => write!(f, "{file}: ")?,
            (None, Some((unit, number))) => write!(f, "{unit} {number}: ")?,
            (None, None) => {}
        }
        f.write_str(&self.0.cause)
    }
}

impl std::error::Error for Error {}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        let mut converted = Self::new(&error);
        converted.0.io_kind = Some(error.kind());
        converted
    }
}

impl From<corrclust::Error> for Error {
    fn from(error: corrclust::Error) -> Self {
        Self::new(error)
    }
}

impl From<arrow_schema::ArrowError> for Error {
    fn from(error: arrow_schema::ArrowError) -> Self {
        Self::new(error)
    }
}

impl From<parquet::errors::ParquetError> for Error {
    fn from(error: parquet::errors::ParquetError) -> Self {
        Self::new(error)
    }
}

/// Returns an [`Error`] with a formatted cause.
macro_rules! bail {
    ($($cause:tt)*) => { return Err($crate::Error::new(format_args!($($cause)*))) };
}
pub(crate) use bail;

/// A user's text as a message shows it: quoted, cut short, and with nothing that a terminal would obey.
pub(crate) fn quote(text: impl AsRef<[u8]>) -> String {
    const SHOWN_BYTES: usize = 80;
    let text = text.as_ref();
    let shown = String::from_utf8_lossy(&text[..text.len().min(SHOWN_BYTES)]);
    format!("{shown:?}{}", if text.len() > SHOWN_BYTES { "..." } else { "" })
}
