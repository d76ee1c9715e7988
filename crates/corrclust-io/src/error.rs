//! What went wrong, where, and which options would mend it.

use std::fmt::{self, Display, Write};
use std::io;
use std::path::Path;

/// The result of reading or writing.
pub type Result<T> = std::result::Result<T, Error>;

/// A cause, with the file and line it was found in where those are known.
///
/// Options are no part of its text. It holds them by name, and each interface has them spelled in its own way.
#[derive(Debug)]
pub struct Error(Box<Details>);

/// The kind of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The operating system or a decompressor failed.
    Io(io::ErrorKind),
    /// The content is not valid.
    Invalid,
    /// The input has more than one reading. [`Error::advice`] says which options decide.
    Ambiguous,
    /// The input is past a stated limit.
    Limit,
    /// The input does not fit the memory limit.
    OutOfMemory,
    /// An option has no meaning here, or contradicts another.
    Usage,
    /// The value of an option has the wrong type.
    Type,
}

/// One way out of an error.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Advice {
    /// When it is the right one: "if they are distances".
    pub when: String,
    /// The options to give, each by its name with underscores, and with its value if that is known.
    pub options: Vec<(String, Option<String>)>,
}

/// How an interface writes an option.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    /// `--weight-column score`
    Flags,
    /// `weight_column="score"`
    Keywords,
    /// `weight_column = "score"`, as in R
    Arguments,
}

#[derive(Debug)]
struct Details {
    kind: ErrorKind,
    /// The options at fault, which the cause goes on to speak of.
    subjects: Vec<&'static str>,
    cause: String,
    /// The first rows of the input, ready to show.
    rows: Vec<String>,
    advice: Vec<Advice>,
    file: Option<String>,
    place: Option<(&'static str, u64)>,
}

impl Error {
    /// An error in the content.
    #[cold]
    pub fn new(cause: impl Display) -> Self {
        Self::of_kind(ErrorKind::Invalid, cause)
    }

    /// An error of any kind.
    #[cold]
    pub fn of_kind(kind: ErrorKind, cause: impl Display) -> Self {
        let cause = cause.to_string();
        let (subjects, rows, advice) = Default::default();
        Self(Box::new(Details { kind, subjects, cause, rows, advice, file: None, place: None }))
    }

    /// An input that has more than one reading. Go on with [`Self::advise`].
    pub fn ambiguous(cause: impl Display) -> Self {
        Self::of_kind(ErrorKind::Ambiguous, cause)
    }

    /// A fault of one option, which is the subject of the cause: `("threshold", "must be finite")`.
    pub fn in_option(option: &'static str, cause: impl Display) -> Self {
        let mut error = Self::of_kind(ErrorKind::Usage, cause);
        error.0.subjects.push(option);
        error
    }

    /// Two options that exclude each other.
    pub fn conflict(one: &'static str, other: &'static str) -> Self {
        let mut error = Self::in_option(one, "exclude each other: give one, not both");
        error.0.subjects.push(other);
        error
    }

    /// Adds a way out: `("if they are distances", "scale=distance threshold=T")`.
    pub fn advise(self, when: impl Display, options: &'static str) -> Self {
        let option =
            |word: &'static str| word.split_once('=').map_or((word, None), |(name, value)| (name, Some(value)));
        self.advise_values(when, options.split(' ').map(option))
    }

    /// The same, for values that come from the input.
    pub fn advise_values<'a>(
        mut self,
        when: impl Display,
        options: impl IntoIterator<Item = (&'static str, Option<&'a str>)>,
    ) -> Self {
        let options = options.into_iter().map(|(name, value)| (name.into(), value.map(String::from))).collect();
        self.0.advice.push(Advice { when: when.to_string(), options });
        self
    }

    pub(crate) fn retain_advice(mut self, keep: impl Fn(&Advice) -> bool) -> Self {
        self.0.advice.retain(keep);
        self
    }

    /// Shows the first of these rows in a question, unless it has some already.
    pub(crate) fn showing(mut self, rows: impl IntoIterator<Item = Vec<String>>) -> Self {
        const ROWS: usize = 4;
        const CHARS: usize = 110;
        let show = |row: Vec<String>| {
            let text = row.join(" | ").replace(char::is_control, "?");
            text.char_indices().nth(CHARS).map_or(text.clone(), |(end, _)| format!("{}...", &text[..end]))
        };
        if self.0.kind == ErrorKind::Ambiguous && self.0.rows.is_empty() {
            self.0.rows = rows.into_iter().take(ROWS).map(show).collect();
        }
        self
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

    /// What kind of failure this is.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The ways out.
    pub fn advice(&self) -> &[Advice] {
        &self.0.advice
    }

    /// The whole message. [`Display`] gives it with [`Spelling::Flags`].
    pub fn message(&self, spelling: Spelling) -> String {
        let Details { subjects, cause, rows, advice, file, place, .. } = &*self.0;
        let place = place.map(|(unit, number)| format!("{unit} {number}"));
        let mut message = file.iter().chain(&place).cloned().collect::<Vec<_>>().join(", ");
        message += if message.is_empty() { "" } else { ": " };
        message += &subjects.iter().map(|name| spelling.option(name, None) + " ").collect::<Vec<_>>().join("and ");
        message += cause;
        message.extend(rows.iter().map(|row| format!("\n    {row}")));
        for Advice { when, options } in advice {
            let options: Vec<_> = options.iter().map(|(name, value)| spelling.option(name, value.as_deref())).collect();
            let lead = if advice.len() == 1 && rows.is_empty() { "; " } else { "\n  " };
            _ = write!(message, "{lead}{when}, give {}", options.join(" and "));
        }
        message
    }
}

impl Spelling {
    fn option(self, name: &str, value: Option<&str>) -> String {
        let is_bare = |value: &str| value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.,=".contains(&byte));
        match (self, value) {
            (Self::Flags, None) => format!("--{}", name.replace('_', "-")),
            // Its value may be left out, so a word after it is none.
            (Self::Flags, Some(value)) if name == "directed" => format!("--directed={value}"),
            (Self::Flags, Some(value)) if is_bare(value) => format!("{} {value}", self.option(name, None)),
            (Self::Flags, Some(value)) => format!("{} '{}'", self.option(name, None), value.replace('\'', "'\\''")),
            (_, None) if matches!(name, "unweighted" | "two_tables") => self.assignment(name, "yes", true),
            (_, None) => name.into(),
            (_, Some(value)) => self.assignment(name, value, name.ends_with("header") || name == "directed"),
        }
    }

    fn assignment(self, name: &str, value: &str, is_flag: bool) -> String {
        // In R, a `T` that is copied as it stands would be TRUE.
        let [equals, yes, no, list, any_number] = match self {
            Self::Arguments => [" = ", "TRUE", "FALSE", "c", "<T>"],
            _ => ["=", "True", "False", "", "T"],
        };
        let value = match value {
            _ if is_flag => if value == "yes" { yes } else { no }.into(),
            _ if matches!(name, "id_columns" | "source_columns") => {
                format!("{list}({})", value.split(',').map(quote).collect::<Vec<_>>().join(", "))
            }
            "T" if name == "threshold" => any_number.into(),
            _ if value.parse::<f64>().is_ok() => value.into(),
            _ => quote(value),
        };
        format!("{name}{equals}{value}")
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message(Spelling::Flags))
    }
}

impl std::error::Error for Error {}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::of_kind(ErrorKind::Io(error.kind()), error)
    }
}

impl From<corrclust::Error> for Error {
    fn from(error: corrclust::Error) -> Self {
        use corrclust::Error::{OutOfMemory, Overflow, TooManyPairs, TooManySources, TooManyVertices};
        let kind = match error {
            TooManyVertices(_) | TooManyPairs(_) | TooManySources | Overflow => ErrorKind::Limit,
            OutOfMemory { .. } => ErrorKind::OutOfMemory,
            _ => ErrorKind::Invalid,
        };
        Self::of_kind(kind, error)
    }
}

impl From<arrow_schema::ArrowError> for Error {
    fn from(error: arrow_schema::ArrowError) -> Self {
        Self::new(error)
    }
}

#[cfg(feature = "arrow")]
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
pub fn quote(text: impl AsRef<[u8]>) -> String {
    const SHOWN_BYTES: usize = 80;
    let text = text.as_ref();
    let shown = String::from_utf8_lossy(&text[..text.len().min(SHOWN_BYTES)]);
    format!("{shown:?}{}", if text.len() > SHOWN_BYTES { "..." } else { "" })
}
