//! The input, how to read it, and its rules.

use std::path::{Path, PathBuf};

use clap::builder::BoolishValueParser;
use corrclust::Repeats;
use corrclust_io::{Dataset, Error, Format, Input, Named, ReadOptions, Result, Scale, Table};

use super::choice;

#[derive(clap::Args)]
pub struct InputArgs {
    /// The pairs: a table, graph or matrix, compressed or not; `-` is standard input
    pub file: PathBuf,

    /// The input's format [default: found from its content]
    #[arg(long, value_name = "NAME", value_parser = choice::<Format>(), help_heading = "Input")]
    format: Option<Format>,
    /// The two columns of ids, by name or by number from 1
    #[arg(long, value_name = "A,B", value_parser = two_columns, help_heading = "Input")]
    id_columns: Option<[String; 2]>,
    /// The two columns that give each id's source, if ids repeat between sources
    #[arg(long, value_name = "A,B", value_parser = two_columns, help_heading = "Input")]
    source_columns: Option<[String; 2]>,
    /// The column of weights
    #[arg(long, value_name = "COLUMN", help_heading = "Input")]
    weight_column: Option<String>,
    /// Take each row as an edge and ignore any weights
    #[arg(long, help_heading = "Input")]
    unweighted: bool,
    /// Whether a text table has a header [default: found from its content]
    #[arg(long, value_name = "yes|no", value_parser = BoolishValueParser::new(), hide_possible_values = true, help_heading = "Input")]
    header: Option<bool>,
    /// What separates its cells: a character, `tab` or `space` [default: found from its content]
    #[arg(long, value_name = "CHAR", value_parser = delimiter, help_heading = "Input")]
    delimiter: Option<char>,
    /// A list of ids to cluster even if they are in no pair
    #[arg(long, value_name = "FILE", help_heading = "Input")]
    vertices: Option<PathBuf>,

    /// The value above which a pair counts as the same, on the scale of the input [default: 0; 0.5 for probabilities]
    #[arg(long, value_name = "T", allow_hyphen_values = true, help_heading = "Weights")]
    threshold: Option<f64>,
    /// The threshold as a probability, for probabilities and log-odds
    #[arg(long, value_name = "P", help_heading = "Weights")]
    threshold_probability: Option<f64>,
    /// The weight of a pair that is not listed [default: -1 for graphs, -0.1 for probabilities and log-odds, else 0]
    #[arg(long, value_name = "W", allow_hyphen_values = true, help_heading = "Weights")]
    unlisted: Option<f64>,
    /// What the weights mean [default: by the column's name, else linear]
    #[arg(long, value_name = "NAME", value_parser = choice::<Scale>(), help_heading = "Weights")]
    scale: Option<Scale>,
    /// The weight of a pair that is listed more than once
    #[arg(long, value_name = "HOW", value_parser = choice::<Repeats>(), default_value = Repeats::default().name(), help_heading = "Weights")]
    repeats: Repeats,

    /// A table of pairs that must share a cluster
    #[arg(long, value_name = "FILE", help_heading = "Rules")]
    must_link: Option<PathBuf>,
    /// A table of pairs that must not
    #[arg(long, value_name = "FILE", help_heading = "Rules")]
    cannot_link: Option<PathBuf>,
    /// Allow no cluster two records of one source
    #[arg(long, help_heading = "Rules")]
    one_per_source: bool,
}

impl InputArgs {
    /// Reads the input on up to this many threads; 0 means one for each core.
    pub fn read(&self, threads: usize) -> Result<Dataset> {
        if self.paths().iter().filter(|&&path| path == Path::new("-")).count() > 1 {
            return Err(Error::new("only one input can be standard input"));
        }
        corrclust_io::read(Input::File(&self.file), &self.options(threads))
    }

    /// Every file that [`Self::read`] opens.
    pub fn paths(&self) -> Vec<&Path> {
        let tables = [&self.vertices, &self.must_link, &self.cannot_link].into_iter().flatten();
        tables.chain([&self.file]).map(PathBuf::as_path).collect()
    }

    pub fn options(&self, threads: usize) -> ReadOptions {
        ReadOptions {
            format: self.format,
            delimiter: self.delimiter,
            header: self.header,
            id_columns: self.id_columns.clone(),
            source_columns: self.source_columns.clone(),
            weight_column: self.weight_column.clone(),
            unweighted: self.unweighted,
            scale: self.scale,
            threshold: self.threshold,
            threshold_probability: self.threshold_probability,
            unlisted: self.unlisted,
            repeats: self.repeats,
            vertices: self.vertices.clone().map(Table::File),
            must_link: self.must_link.clone().map(Table::File),
            cannot_link: self.cannot_link.clone().map(Table::File),
            one_per_source: self.one_per_source,
            threads,
        }
    }
}

fn two_columns(text: &str) -> Result<[String; 2]> {
    let names: Vec<_> = text.split(',').map(|name| name.trim().to_owned()).collect();
    names.try_into().map_err(|_| Error::new("expected two columns with a comma between them"))
}

fn delimiter(text: &str) -> Result<char> {
    match text {
        "tab" | "\\t" => Ok('\t'),
        "space" => Ok(' '),
        _ => text.parse().map_err(|_| Error::new("expected one character, `tab` or `space`")),
    }
}
