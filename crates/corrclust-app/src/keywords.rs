//! Setting options by name, for callers that have keywords in place of a command line.

use corrclust::{Objective, Repeats};
use corrclust_io::{Check, Error, ErrorKind, Format, Named, Placeholders, Result, Scale, SideColumns, Table};

use crate::memory::Bytes;

/// The value of a keyword.
#[derive(Debug)]
pub enum Given {
    /// True or false.
    Flag(bool),
    /// A whole number.
    Integer(i128),
    /// Any other number.
    Number(f64),
    /// A name, or the path of a table.
    Text(String),
    /// Several values.
    List(Vec<Given>),
    /// A table.
    Table(Table),
}

impl Given {
    /// As a table, or the path of one.
    pub fn into_table(self) -> Result<Table> {
        Table::from_given(self)
    }
}

/// Declares a struct whose fields are both flags of the command and keywords of the same names.
macro_rules! flags_and_keywords {
    ($(#[$above:meta])* pub struct $name:ident { $($(#[$($attribute:tt)*])* pub $field:ident: $type:ty,)* }) => {
        $(#[$above])*
        #[derive(clap::Args, Clone, Debug, Default)]
        #[command(about = None, long_about = None)]
        pub struct $name { $($(#[$($attribute)*])* pub $field: $type,)* }

        impl $name {
            /// The name of each keyword.
            pub const KEYWORDS: &[&str] = &[$(stringify!($field)),*];

            /// Sets the option that one of [`Self::KEYWORDS`] names.
            pub fn set(&mut self, keyword: &str, value: $crate::Given) -> corrclust_io::Result<()> {
                match keyword {
                    $(stringify!($field) => self.$field = $crate::keywords::Keyword::from_given(value)?,)*
                    _ => return Err(corrclust_io::Error::new("there is no such option")),
                }
                Ok(())
            }

            /// Every table that an option names.
            pub fn tables(&self) -> Vec<&corrclust_io::Table> {
                [$($crate::keywords::Keyword::tables(&self.$field)),*].concat()
            }
        }
    };
}
pub(crate) use flags_and_keywords;

/// The type of an option.
pub(crate) trait Keyword: Sized {
    fn from_given(given: Given) -> Result<Self>;

    fn tables(&self) -> Vec<&Table> {
        Vec::new()
    }
}

fn expected<T>(what: &str) -> Result<T> {
    Err(Error::of_kind(ErrorKind::Type, format_args!("expected {what}")))
}

impl<T: Keyword> Keyword for Option<T> {
    fn from_given(given: Given) -> Result<Self> {
        T::from_given(given).map(Some)
    }

    fn tables(&self) -> Vec<&Table> {
        self.iter().flat_map(T::tables).collect()
    }
}

/// One value stands for a list of one.
impl<T: Keyword> Keyword for Vec<T> {
    fn from_given(given: Given) -> Result<Self> {
        let items = if let Given::List(items) = given { items } else { vec![given] };
        items.into_iter().map(T::from_given).collect()
    }

    fn tables(&self) -> Vec<&Table> {
        self.iter().flat_map(T::tables).collect()
    }
}

impl Keyword for [String; 2] {
    fn from_given(given: Given) -> Result<Self> {
        let Given::List(_) = given else { return expected("two columns") };
        Vec::from_given(given)?.try_into().map_err(|_| Error::new("expected two columns"))
    }
}

impl Keyword for bool {
    fn from_given(given: Given) -> Result<Self> {
        if let Given::Flag(flag) = given { Ok(flag) } else { expected("true or false") }
    }
}

impl Keyword for f64 {
    fn from_given(given: Given) -> Result<Self> {
        match given {
            Given::Number(number) => Ok(number),
            Given::Integer(number) => Ok(number as f64),
            _ => expected("a number"),
        }
    }
}

impl Keyword for u64 {
    fn from_given(given: Given) -> Result<Self> {
        match given {
            Given::Integer(..0) => Err(Error::new("expected a number that is not negative")),
            Given::Integer(number) => number.try_into().map_err(|_| Error::new("this number is too large")),
            _ => expected("a whole number"),
        }
    }
}

impl Keyword for usize {
    fn from_given(given: Given) -> Result<Self> {
        Ok(u64::from_given(given)?.try_into().unwrap_or(Self::MAX))
    }
}

/// A number of bytes, or a text such as `2GB`.
impl Keyword for Bytes {
    fn from_given(given: Given) -> Result<Self> {
        match given {
            Given::Text(text) => text.parse(),
            Given::Number(bytes) if bytes >= 0.0 => Ok(Self(bytes as usize)),
            whole => usize::from_given(whole).map(Self),
        }
    }
}

/// Columns and sources may be called by numbers.
impl Keyword for String {
    fn from_given(given: Given) -> Result<Self> {
        match given {
            Given::Text(text) => Ok(text),
            Given::Integer(number) => Ok(number.to_string()),
            _ => expected("a name"),
        }
    }
}

impl Keyword for char {
    fn from_given(given: Given) -> Result<Self> {
        String::from_given(given)?.parse().map_err(|_| Error::new("expected one character"))
    }
}

impl Keyword for Objective {
    fn from_given(given: Given) -> Result<Self> {
        Ok(String::from_given(given)?.parse()?)
    }
}

impl Keyword for SideColumns {
    fn from_given(given: Given) -> Result<Self> {
        String::from_given(given)?.parse()
    }
}

impl Keyword for Table {
    fn from_given(given: Given) -> Result<Self> {
        match given {
            Given::Table(table) => Ok(table),
            Given::Text(path) => Ok(Self::File(path.into())),
            _ => expected("a path or a table"),
        }
    }

    fn tables(&self) -> Vec<&Table> {
        vec![self]
    }
}

macro_rules! keywords_by_name {
    ($($choice:ty),*) => {$(
        impl Keyword for $choice {
            fn from_given(given: Given) -> Result<Self> {
                if let Given::Text(name) = given { Self::from_name(&name) } else { expected("a name") }
            }
        }
    )*};
}
keywords_by_name!(Check, Format, Placeholders, Repeats, Scale, crate::Weighting);
