//! How to read an input.

use std::ffi::OsString;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::str::FromStr;

#[cfg(feature = "arrow")]
use arrow_array::{RecordBatch, RecordBatchIterator};
#[cfg(feature = "arrow")]
use arrow_schema::Schema;
use corrclust::Repeats;
use corrclust::model::MAX_TOTAL_WEIGHT;

use crate::error::{bail, quote};
use crate::{Error, Input, Result};

/// How to read an input. Whatever is `None` is found from the input itself.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// The format of a file.
    pub format: Option<Format>,
    /// What separates the cells of a text table. A space stands for any run of spaces and tabs.
    pub delimiter: Option<char>,
    /// Whether the first row of a text table is a header.
    pub header: Option<bool>,
    /// The two columns of ids, each by name or by number from 1.
    pub id_columns: Option<[String; 2]>,
    /// The two columns that say which source each id belongs to.
    pub source_columns: Option<[String; 2]>,
    /// The first ids name records of the source `left`, and the second ones of `right`.
    pub two_tables: bool,
    /// The column of weights.
    pub weight_column: Option<String>,
    /// Take every row of a table as an edge, whatever other columns it has. In a dense matrix a zero is no edge.
    pub unweighted: bool,
    /// What the weights mean.
    pub scale: Option<Scale>,
    /// The input is a network: list each edge once, with loops, and take a zero in a matrix as no edge.
    pub network: bool,
    /// Its edges have directions, so every entry of a matrix is one.
    pub directed: bool,
    /// The column that names the layer of each edge.
    pub layer_column: Option<String>,
    /// The columns of side tables. A table goes by the last of these that fits it.
    pub side_columns: Vec<SideColumns>,
    /// Whether a side table has a header, where its first row leaves that open.
    pub side_header: Option<bool>,
    /// What -1 is as an id or a cluster.
    pub placeholders: Option<Placeholders>,
    /// The checks that the input need not pass.
    pub allow: Vec<Check>,
    /// The input holds only new records and their partners, so a side table may have none of its ids.
    pub is_batch: bool,
    /// Refuse an input as soon as it is clear that solving it would take more bytes than this.
    pub memory_limit: Option<usize>,
    /// How many threads to read with; 0 means one for each core.
    pub threads: usize,
}

impl ReadOptions {
    /// Refuses values that have no meaning and options that contradict each other.
    pub(crate) fn check(&self) -> Result<()> {
        if self.unweighted && self.weight_column.is_some() {
            return Err(Error::conflict("unweighted", "weight_column"));
        }
        if self.two_tables && self.source_columns.is_some() {
            return Err(Error::conflict("two_tables", "source_columns"));
        }
        if self.delimiter.is_some_and(|c| !(c == ' ' || c == '\t' || c.is_ascii_punctuation()) || c == '"') {
            return Err(Error::in_option(
                "delimiter",
                "must be a space, a tab or an ASCII punctuation mark other than the quote",
            ));
        }
        Ok(())
    }

    /// Refuses so many vertices and pairs, and bytes of ids, if they cannot be solved within the memory limit.
    pub(crate) fn check_memory(&self, vertices: usize, pairs: usize, id_bytes: usize) -> Result<()> {
        let needed = corrclust::least_memory(vertices, pairs).saturating_add(id_bytes);
        match self.memory_limit {
            Some(limit) if needed > limit => Err(corrclust::Error::OutOfMemory { needed, limit }.into()),
            _ => Ok(()),
        }
    }

    /// The scale of an input whose format says nothing about it.
    pub(crate) fn chosen_scale(&self) -> Scale {
        self.scale.unwrap_or(Scale::Linear)
    }

    /// Whether an option says which columns to read, which only a table has.
    pub(crate) fn picks_columns(&self) -> bool {
        self.names_columns() || self.unweighted
    }

    /// The same but for `unweighted`, which also suits a matrix.
    pub(crate) fn names_columns(&self) -> bool {
        self.id_columns.is_some()
            || self.source_columns.is_some()
            || self.weight_column.is_some()
            || self.layer_column.is_some()
    }
}

/// A check of the numbers against the reading.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Check {
    /// Records are no more like others than like themselves.
    SelfScores,
    /// The threshold and the scale are in the units of the scores.
    Units,
    /// A side table speaks of the records of the input.
    UnknownIds,
}

/// What -1, and the like, is as an id or a cluster.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placeholders {
    /// No neighbour, or no cluster.
    None,
    /// A name like any other.
    Names,
}

/// Which column of a side table plays which role: `id=Node,cluster_id=Module`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SideColumns(pub(crate) Vec<(&'static str, String)>);

impl FromStr for SideColumns {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        const ROLES: &str = "id source cluster_id members mass id_l id_r source_l source_r match";
        let parse = |part: &str| {
            let (role, column) = part.split_once('=')?;
            Some((ROLES.split(' ').find(|&known| known == role.trim())?, column.trim().to_owned()))
        };
        let expected = || Error::new(format_args!("expected ROLE=COLUMN, with roles among: {ROLES}"));
        text.split(',').map(parse).collect::<Option<_>>().map(Self).ok_or_else(expected)
    }
}

/// A table that goes with the pairs: vertices, rules or clusters.
#[derive(Clone, Debug)]
pub enum Table {
    /// A text or Parquet file; `-` is standard input.
    File(PathBuf),
    /// Arrow record batches of one schema.
    #[cfg(feature = "arrow")]
    Arrow(Vec<RecordBatch>),
}

impl Table {
    /// The file, if it is one.
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::File(path) => Some(path),
            #[cfg(feature = "arrow")]
            Self::Arrow(_) => None,
        }
    }

    /// The table as an input of pairs.
    pub fn input(&self) -> Input<'_> {
        match self {
            Self::File(path) => Input::File(path),
            #[cfg(feature = "arrow")]
            Self::Arrow(batches) => {
                let schema = batches.first().map_or_else(|| Schema::empty().into(), RecordBatch::schema);
                Input::Arrow(Box::new(RecordBatchIterator::new(batches.iter().cloned().map(Ok), schema)))
            }
        }
    }

    /// What errors call it: its path, or in memory the `corrclust_name` in its schema's metadata.
    pub(crate) fn name(&self) -> Option<&Path> {
        match self {
            Self::File(path) => Some(path),
            #[cfg(feature = "arrow")]
            Self::Arrow(batches) => batches.first()?.schema_ref().metadata().get("corrclust_name").map(Path::new),
        }
    }

    /// Names the table, if it has a name, in an error.
    pub fn fault(&self, error: Error) -> Error {
        if let Some(path) = self.name() { error.in_file(path) } else { error }
    }
}

impl From<OsString> for Table {
    fn from(path: OsString) -> Self {
        Self::File(path.into())
    }
}

/// The format of an input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// One pair a line: CSV, TSV or separated by white space.
    Table,
    /// One pair a row, in Parquet or Arrow.
    Parquet,
    /// PACE's `p cep` graphs, with an optional weight column.
    Gr,
    /// The line `MULTICUT`, then `u v weight`.
    Multicut,
    /// METIS adjacency lists.
    Metis,
    /// A vertex count, then the upper triangle by rows.
    Cplib,
    /// A vertex count, the names, then the upper triangle by rows.
    Jena,
    /// A square matrix, with or without labels.
    Matrix,
    /// The tabular hits of BLAST, DIAMOND and MMseqs2, by e-value.
    Blast,
    /// A count, then a name and its row of a full or lower matrix for each.
    Phylip,
    /// Matrix Market, sparse or dense.
    MatrixMarket,
    /// A KONECT network, which says in its first line what it is.
    Konect,
    /// TransClust's similarities, of whose two directions the lesser counts.
    Transclust,
    /// Arrays of vertices and costs, as segmentation tools hold them. No file has this format.
    Arrays,
}

/// What the numbers in an input mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scale {
    /// Weights or scores, used as they are.
    Linear,
    /// Probabilities of a match, which become log2 odds.
    Probability,
    /// The log2 odds of a match, as Splink's `match_weight`.
    LogOdds,
    /// Distances: low means the same.
    Distance,
    /// E-values or p-values, which become orders of magnitude: low means the same.
    EValue,
    /// Probabilities that two differ, as a segmentation's boundary map has them.
    Boundary,
}

impl Scale {
    /// Whether low means the same.
    pub fn is_low(self) -> bool {
        matches!(self, Self::Distance | Self::EValue | Self::Boundary)
    }

    /// As [`Self::check`], but a weight that stands for a rule in this format becomes infinite.
    #[inline]
    pub(crate) fn check_in(self, format: Format, value: f64) -> Result<f64> {
        /// What TransClust writes for a pair that is certain.
        const RULE: f64 = 1e20;
        if value.abs() >= RULE && matches!(format, Format::Jena | Format::Transclust) {
            Ok(value * f64::INFINITY)
        } else {
            self.check(value)
        }
    }

    /// Passes on a value that has a meaning on this scale.
    #[inline]
    pub(crate) fn check(self, value: f64) -> Result<f64> {
        if self.usual_values().contains(&value) { Ok(value) } else { self.check_unusual(value) }
    }

    /// Values that need no further check.
    #[inline]
    pub(crate) fn usual_values(self) -> RangeInclusive<f64> {
        let most = (MAX_TOTAL_WEIGHT as f64).next_down();
        match self {
            Self::Probability | Self::Boundary => 0.0..=1.0,
            Self::EValue => 0.0..=most,
            Self::Linear | Self::LogOdds | Self::Distance => -most..=most,
        }
    }

    #[cold]
    fn check_unusual(self, value: f64) -> Result<f64> {
        match self {
            _ if value.is_nan() => bail!("the weight is missing"),
            Self::Probability | Self::Boundary => bail!("the probability {value} is not between 0 and 1"),
            Self::EValue if value < 0.0 => bail!("the e-value {value} is negative"),
            Self::LogOdds if value.is_infinite() => Ok(value),
            _ if value.is_finite() => bail!("the weight {value:e} is too large: all must sum to less than 2^60"),
            _ => bail!("the weight is {value}, not a finite number"),
        }
    }
}

/// A choice that users make by name.
pub trait Named: Copy + PartialEq + 'static {
    /// Every choice, with its name.
    const ALL: &[(&'static str, Self)];

    /// The name of this choice.
    fn name(self) -> &'static str {
        Self::ALL.iter().find(|(_, choice)| *choice == self).expect("ALL lists every choice").0
    }

    /// The choice of this name.
    fn from_name(name: &str) -> Result<Self> {
        Self::ALL.iter().find(|(known, _)| *known == name).map(|&(_, choice)| choice).ok_or_else(|| {
            let names: Vec<_> = Self::ALL.iter().map(|&(name, _)| name).collect();
            Error::new(format_args!("{} is not one of {}", quote(name), names.join(", ")))
        })
    }
}

impl Named for Format {
    const ALL: &[(&'static str, Self)] = &[
        ("table", Self::Table),
        ("parquet", Self::Parquet),
        ("gr", Self::Gr),
        ("multicut", Self::Multicut),
        ("metis", Self::Metis),
        ("cplib", Self::Cplib),
        ("jena", Self::Jena),
        ("matrix", Self::Matrix),
        ("blast", Self::Blast),
        ("phylip", Self::Phylip),
        ("matrix-market", Self::MatrixMarket),
        ("konect", Self::Konect),
        ("transclust", Self::Transclust),
    ];

    fn name(self) -> &'static str {
        Self::ALL.iter().find(|&&(_, format)| format == self).map_or("arrays", |&(name, _)| name)
    }
}

impl Named for Scale {
    const ALL: &[(&'static str, Self)] = &[
        ("linear", Self::Linear),
        ("probability", Self::Probability),
        ("log-odds", Self::LogOdds),
        ("distance", Self::Distance),
        ("e-value", Self::EValue),
        ("boundary", Self::Boundary),
    ];
}

impl Named for Check {
    const ALL: &[(&'static str, Self)] =
        &[("self-scores", Self::SelfScores), ("units", Self::Units), ("unknown-ids", Self::UnknownIds)];
}

impl Named for Placeholders {
    const ALL: &[(&'static str, Self)] = &[("none", Self::None), ("names", Self::Names)];
}

impl Named for Repeats {
    const ALL: &[(&'static str, Self)] =
        &[("mean", Self::Mean), ("sum", Self::Sum), ("min", Self::Min), ("max", Self::Max)];
}
