//! The options that say what problem an input states. Each is declared here once, for the command, Python and R.

use clap::builder::{BoolishValueParser, PossibleValuesParser, TypedValueParser};
use corrclust::{Objective, Repeats};
use corrclust_io::{Check, Error, Format, Named, Placeholders, ReadOptions, Result, Scale, SideColumns, Table};

use crate::Weighting;
use crate::keywords::flags_and_keywords;
use crate::memory::Bytes;

flags_and_keywords! {
/// How to read an input, weigh its pairs and bind them by rules. Whatever is `None` is found from the input itself.
pub struct Options {
    /// The input's format [default: found from its content]
    #[arg(long, value_name = "NAME", value_parser = choice::<Format>(), help_heading = "Input")]
    pub format: Option<Format>,
    /// The two columns of ids, by name or by number from 1
    #[arg(long, value_name = "A,B", value_parser = two_columns, help_heading = "Input")]
    pub id_columns: Option<[String; 2]>,
    /// The two columns that give each id's source, if ids repeat between sources
    #[arg(long, value_name = "A,B", value_parser = two_columns, help_heading = "Input")]
    pub source_columns: Option<[String; 2]>,
    /// The first ids name records of the source `left`, and the second ones of `right`
    #[arg(long, help_heading = "Input")]
    pub two_tables: bool,
    /// The column of weights
    #[arg(long, value_name = "COLUMN", help_heading = "Input")]
    pub weight_column: Option<String>,
    /// Take each row as an edge and ignore any weights
    #[arg(long, help_heading = "Input")]
    pub unweighted: bool,
    /// Whether a text table has a header [default: found from its content]
    #[arg(long, value_name = "yes|no", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    #[arg(help_heading = "Input")]
    pub header: Option<bool>,
    /// What separates its cells: a character, `tab` or `space` [default: found from its content]
    #[arg(long, value_name = "CHAR", value_parser = delimiter, help_heading = "Input")]
    pub delimiter: Option<char>,
    /// A list of ids to cluster even if they are in no pair
    #[arg(long, value_name = "FILE", help_heading = "Input")]
    pub vertices: Option<Table>,
    /// The columns of any other table that has them, such as `id=Node,cluster_id=Module`; may be repeated
    #[arg(long, value_name = "ROLE=COLUMN,...", help_heading = "Input")]
    pub side_columns: Vec<SideColumns>,
    /// Whether such a table has a header, where its first row leaves that open
    #[arg(long, value_name = "yes|no", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    #[arg(help_heading = "Input")]
    pub side_header: Option<bool>,
    /// Whether -1 as an id or a cluster stands for none, or is a name like any other
    #[arg(long, value_name = "HOW", value_parser = choice::<Placeholders>(), help_heading = "Input")]
    pub placeholders: Option<Placeholders>,
    /// Read the input even if it fails this check; may be repeated
    #[arg(long, value_name = "CHECK", value_parser = choice::<Check>(), help_heading = "Input")]
    pub allow: Vec<Check>,

    /// The value that parts the same from the different, on the scale of the input [default: 0; 0.5 for probabilities]
    #[arg(long, value_name = "T", allow_hyphen_values = true, help_heading = "Weights")]
    pub threshold: Option<f64>,
    /// The threshold as a probability, for probabilities and log-odds
    #[arg(long, value_name = "P", help_heading = "Weights")]
    pub threshold_probability: Option<f64>,
    /// `context` weighs a score by the other scores of its records; `plain` takes it as it is, less the threshold
    /// [default: context for probabilities, log-odds, and lists of similarities or distances with a threshold]
    #[arg(long, value_name = "HOW", value_parser = choice::<Weighting>(), help_heading = "Weights")]
    pub weighting: Option<Weighting>,
    /// The similarity or distance of a sure match, for weights in context [default: the best of the input
    /// that is no outlier]
    #[arg(long, value_name = "S", allow_hyphen_values = true, help_heading = "Weights")]
    pub sure_score: Option<f64>,
    /// How much counts against a cluster, for weights in context: 0 gives connected components, and 1 average linkage.
    /// If given, labels change neither this nor the threshold [default: 0.5]
    #[arg(long, value_name = "S", allow_hyphen_values = true, help_heading = "Weights")]
    pub strictness: Option<f64>,
    /// The weight of a pair that is not listed, which makes the weights plain [default: -1 for graphs, -0.1 for
    /// probabilities and log-odds, that of an e-value of 1 for hits, else 0]
    #[arg(long, value_name = "W", allow_hyphen_values = true, help_heading = "Weights")]
    pub unlisted: Option<f64>,
    /// What the numbers mean [default: by the format or the column's name, else linear]
    #[arg(long, value_name = "NAME", value_parser = choice::<Scale>(), help_heading = "Weights")]
    pub scale: Option<Scale>,
    /// The weight of a pair that is listed more than once [default: what the format says, else mean]
    #[arg(long, value_name = "HOW", value_parser = choice::<Repeats>(), help_heading = "Weights")]
    pub repeats: Option<Repeats>,

    /// Take the input as a network, and find the communities that maximise this
    #[arg(long, value_name = "NAME", help_heading = "Model")]
    #[arg(value_parser = PossibleValuesParser::new(Objective::ALL.map(Objective::name)).try_map(|name| name.parse::<Objective>()))]
    pub objective: Option<Objective>,
    /// The objective's resolution; a higher one gives smaller communities [default: 1]
    #[arg(long, value_name = "R", allow_hyphen_values = true, help_heading = "Model")]
    pub resolution: Option<f64>,
    /// Each edge of the network leads from its first vertex to its second [default: if a matrix is not symmetric]
    #[arg(long, value_name = "yes|no", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "yes", help_heading = "Model")]
    pub directed: Option<bool>,
    /// The column that names each edge's layer; the objective sums over the layers
    #[arg(long, value_name = "COLUMN", help_heading = "Model")]
    pub layer_column: Option<String>,
    /// A table `id,group`; an unlisted pair within a group weighs nothing
    #[arg(long, value_name = "FILE", help_heading = "Model")]
    pub groups: Option<Table>,
    /// The two columns of ids name the two sides, `left` and `right`, and each side is such a group
    #[arg(long, help_heading = "Model")]
    pub bipartite: bool,
    /// A table `id,mass`; the weight of an unlisted pair is multiplied by the masses of its ends
    #[arg(long, value_name = "FILE", help_heading = "Model")]
    pub masses: Option<Table>,
    /// More pairs, which count in the cost but cannot hold a cluster together
    #[arg(long, value_name = "FILE", help_heading = "Model")]
    pub lifted: Option<Table>,

    /// A table of pairs that must share a cluster
    #[arg(long, value_name = "FILE", help_heading = "Rules")]
    pub must_link: Option<Table>,
    /// A table of pairs that must not
    #[arg(long, value_name = "FILE", help_heading = "Rules")]
    pub cannot_link: Option<Table>,
    /// Allow no cluster two records of one source
    #[arg(long, help_heading = "Rules")]
    pub one_per_source: bool,
    /// The same for this source alone; may be repeated
    #[arg(long, value_name = "NAME", help_heading = "Rules")]
    pub distinct_source: Vec<String>,
    /// A table `id,group`; the records of a group must share a cluster
    #[arg(long, value_name = "FILE", help_heading = "Rules")]
    pub all_same: Option<Table>,
    /// A table `id,group`; no two records of a group may
    #[arg(long, value_name = "FILE", help_heading = "Rules")]
    pub all_distinct: Option<Table>,
    /// Allow no cluster more records than this
    #[arg(long, value_name = "N", help_heading = "Rules")]
    pub max_size: Option<usize>,
    /// Allow no cluster fewer records than this
    #[arg(long, value_name = "N", help_heading = "Rules")]
    pub min_size: Option<usize>,
    /// Allow no more clusters than this
    #[arg(long, value_name = "K", help_heading = "Rules")]
    pub max_clusters: Option<usize>,
    /// Pairs with 1, 0 or nothing, as from `review`: hard rules that also choose the threshold and the strictness; may
    /// be repeated
    #[arg(long, value_name = "FILE", help_heading = "Rules")]
    pub labels: Vec<Table>,
    /// Let the labels be hard rules only, and change no weight
    #[arg(long, help_heading = "Rules")]
    pub labels_as_rules: bool,
    /// The clusters of an earlier run, whose names are kept
    #[arg(long, value_name = "CLUSTERS", help_heading = "Rules")]
    pub previous: Option<Table>,
    /// Also keep them whole and apart, so that only the pairs of new records are needed
    #[arg(long, help_heading = "Rules")]
    pub freeze: bool,
    /// With --freeze, a list of the records that have gone
    #[arg(long, value_name = "FILE", help_heading = "Rules")]
    pub deleted: Option<Table>,
    /// With --freeze, a list of the records to place afresh, by their pairs in the input
    #[arg(long, value_name = "FILE", help_heading = "Rules")]
    pub updated: Option<Table>,
    /// Let no cluster's name hold a record's id
    #[arg(long, help_heading = "Rules")]
    pub opaque_names: bool,

    /// How many threads to read with; 0 is one for each core. Each command has its own flag for this.
    #[arg(skip)]
    pub threads: usize,
    /// The bytes that reading and solving may take, if that is less than the system has. The same holds for this.
    #[arg(skip)]
    pub memory_limit: Option<Bytes>,
}
}

impl Options {
    /// Refuses values that have no meaning and options that contradict each other.
    pub(crate) fn check(&self) -> Result<()> {
        if self.threshold.is_some() && self.threshold_probability.is_some() {
            return Err(Error::conflict("threshold", "threshold_probability"));
        }
        if self.threshold.is_some_and(|threshold| !threshold.is_finite()) {
            return Err(Error::in_option("threshold", "must be a finite number"));
        }
        if self.threshold_probability.is_some_and(|p| !(p > 0.0 && p < 1.0)) {
            return Err(Error::in_option("threshold_probability", "must be above 0 and below 1"));
        }
        if self.unlisted.is_some_and(|weight| !(weight <= 0.0 && weight.is_finite())) {
            return Err(Error::in_option("unlisted", "must be zero or a finite negative number"));
        }
        if self.sure_score.is_some_and(|score| !score.is_finite()) {
            return Err(Error::in_option("sure_score", "must be a finite number"));
        }
        if self.strictness.is_some_and(|strictness| !(0.0..=1.0).contains(&strictness)) {
            return Err(Error::in_option("strictness", "must be from 0 to 1"));
        }
        if self.freeze && self.previous.is_none() {
            return Err(Error::in_option("freeze", "needs the earlier clusters").advise("to name them", "previous"));
        }
        for (option, table) in [("deleted", &self.deleted), ("updated", &self.updated)] {
            if table.is_some() && !self.freeze {
                return Err(Error::in_option(option, "is for frozen clusters").advise("to freeze them", "freeze"));
            }
        }
        if self.one_per_source && !self.distinct_source.is_empty() {
            return Err(Error::conflict("one_per_source", "distinct_source"));
        }
        if self.bipartite && self.groups.is_some() {
            return Err(Error::conflict("bipartite", "groups"));
        }
        crate::limits::check(self)?;
        crate::networks::check(self)
    }

    /// The part that the readers need.
    pub fn reading(&self) -> ReadOptions {
        ReadOptions {
            format: self.format,
            delimiter: self.delimiter,
            header: self.header,
            id_columns: self.id_columns.clone(),
            source_columns: self.source_columns.clone(),
            two_tables: self.two_tables || self.bipartite,
            network: self.objective.is_some(),
            directed: self.directed == Some(true),
            layer_column: self.layer_column.clone(),
            weight_column: self.weight_column.clone(),
            unweighted: self.unweighted,
            scale: self.scale,
            side_columns: self.side_columns.clone(),
            side_header: self.side_header,
            placeholders: self.placeholders,
            allow: self.allow.clone(),
            is_batch: self.freeze,
            memory_limit: Some(crate::memory::limit(self.memory_limit.map(usize::from))),
            threads: crate::memory::threads(self.threads),
        }
    }
}

/// Parses a choice by name, and lists the names in the help.
pub fn choice<T: Named + Send + Sync>() -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(T::ALL.iter().map(|&(name, _)| name)).try_map(|name| T::from_name(&name))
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
