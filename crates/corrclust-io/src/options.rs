//! How to read an input. The command and the Python module share these defaults and checks.

use std::path::PathBuf;

use arrow_array::RecordBatch;
use corrclust::Repeats;

use crate::error::{bail, quote};
use crate::{Error, Result};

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
    /// The column of weights.
    pub weight_column: Option<String>,
    /// Take every row of a table as an edge, whatever other columns it has.
    pub unweighted: bool,
    /// What the weights mean.
    pub scale: Option<Scale>,
    /// The value, on the input's own scale, above which a pair counts as the same.
    pub threshold: Option<f64>,
    /// The threshold as a probability, for probabilities and log-odds.
    pub threshold_probability: Option<f64>,
    /// The weight of every pair that is not listed: zero or negative, and in bits for probabilities and log-odds.
    pub unlisted: Option<f64>,
    /// The weight of a pair that is listed more than once.
    pub repeats: Repeats,
    /// Ids to cluster even if they are in no pair.
    pub vertices: Option<Table>,
    /// Pairs that must share a cluster.
    pub must_link: Option<Table>,
    /// Pairs that must not.
    pub cannot_link: Option<Table>,
    /// Allow no cluster two records of one source.
    pub one_per_source: bool,
    /// How many threads to read with; 0 means one for each core.
    pub threads: usize,
}

impl ReadOptions {
    /// Refuses values that have no meaning and options that contradict each other.
    pub(crate) fn check(&self) -> Result<()> {
        if self.threshold.is_some() && self.threshold_probability.is_some() {
            bail!("give --threshold or --threshold-probability, not both");
        }
        if self.threshold.is_some_and(|threshold| !threshold.is_finite()) {
            bail!("--threshold must be a finite number");
        }
        if self.threshold_probability.is_some_and(|p| !(p > 0.0 && p < 1.0)) {
            bail!("--threshold-probability must be above 0 and below 1");
        }
        if self.unlisted.is_some_and(|weight| !(weight <= 0.0 && weight.is_finite())) {
            bail!("--unlisted must be zero or a finite negative number");
        }
        if self.unweighted && self.weight_column.is_some() {
            bail!("give --unweighted or --weight-column, not both");
        }
        if self.delimiter.is_some_and(|c| !(c == ' ' || c == '\t' || c.is_ascii_punctuation()) || c == '"') {
            bail!("--delimiter must be a space, a tab or an ASCII punctuation mark other than the quote");
        }
        Ok(())
    }

    /// Whether an option says which columns to read, which only a table has.
    pub(crate) fn picks_columns(&self) -> bool {
        self.id_columns.is_some() || self.source_columns.is_some() || self.weight_column.is_some() || self.unweighted
    }
}

/// A table that goes with the pairs: vertices, rules or clusters.
#[derive(Clone, Debug)]
pub enum Table {
    /// A text or Parquet file; `-` is standard input.
    File(PathBuf),
    /// Arrow record batches of one schema.
    Arrow(Vec<RecordBatch>),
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
    ];
}

impl Named for Scale {
    const ALL: &[(&'static str, Self)] =
        &[("linear", Self::Linear), ("probability", Self::Probability), ("log-odds", Self::LogOdds)];
}

impl Named for Repeats {
    const ALL: &[(&'static str, Self)] =
        &[("mean", Self::Mean), ("sum", Self::Sum), ("min", Self::Min), ("max", Self::Max)];
}
