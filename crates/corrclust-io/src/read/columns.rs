//! Which columns of a table hold the ids, their sources and the weight.

use crate::error::{bail, quote};
use crate::text::{is_number, whole_number};
use crate::{ReadOptions, Result, Scale};

/// Names of the two id columns. All names are compared in lower case, without spaces and punctuation.
const ID_PAIRS: &[[&str; 2]] = &[
    ["source", "target"],
    ["sourceid", "targetid"],
    ["src", "dst"],
    ["src", "tgt"],
    ["source", "destination"],
    ["from", "to"],
    ["fromid", "toid"],
    ["fromnodeid", "tonodeid"],
    ["left", "right"],
    ["leftid", "rightid"],
    ["query", "target"],
    ["query", "subject"],
    ["qseqid", "sseqid"],
    ["u", "v"],
    ["i", "j"],
];
/// Names of a column of ids. Two of them, with the endings of [`SIDES`], are the ids of a pair.
const IDS: &[&str] =
    &["uniqueid", "id", "recordid", "recid", "nodeid", "node", "vertex", "record", "protein", "gene", "item", "name"];
const SIDES: &[[&str; 2]] = &[["l", "r"], ["1", "2"], ["a", "b"], ["left", "right"], ["x", "y"]];
const SOURCES: &[&str] = &["sourcedataset", "source", "dataset"];
const CLUSTERS: &[&str] = &["clusterid", "cluster", "entityid", "entity", "label", "group", "community"];
const WEIGHTS: &[(&str, Scale)] = &[
    ("matchweight", Scale::LogOdds),
    ("weight", Scale::Linear),
    ("matchprobability", Scale::Probability),
    ("probability", Scale::Probability),
    ("prob", Scale::Probability),
    ("score", Scale::Linear),
    ("similarity", Scale::Linear),
    ("sim", Scale::Linear),
    ("sign", Scale::Linear),
    ("rating", Scale::Linear),
    ("value", Scale::Linear),
    ("w", Scale::Linear),
];

/// The columns of a table of pairs, numbered from 0.
#[derive(Clone, Debug)]
pub(super) struct Columns {
    pub ids: [usize; 2],
    pub sources: Option<[usize; 2]>,
    pub weight: Option<(usize, Scale)>,
}

/// The names of a table's columns, ready to compare.
pub(super) struct Names<'a> {
    given: &'a [String],
    plain: Vec<String>,
}

fn plain(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

impl<'a> Names<'a> {
    pub fn new(given: &'a [String]) -> Self {
        Self { given, plain: given.iter().map(|name| plain(name)).collect() }
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.plain.iter().position(|other| other == name)
    }

    fn first_of(&self, names: &[&str]) -> Option<usize> {
        names.iter().find_map(|name| self.position(name))
    }

    /// The columns `STEM_l` and `STEM_r`, or the like.
    fn sides(&self, stem: &str) -> Option<[usize; 2]> {
        let side = |ending| self.plain.iter().position(|name| name.strip_prefix(stem) == Some(ending));
        SIDES.iter().find_map(|&[left, right]| Some([side(left)?, side(right)?]))
    }

    fn id_pair(&self) -> Option<[usize; 2]> {
        let named = |[left, right]: &[&str; 2]| Some([self.position(left)?, self.position(right)?]);
        let by_stem = |stems: &[&str]| stems.iter().find_map(|stem| self.sides(stem));
        // A name is the id only if nothing better is there.
        by_stem(&IDS[..4]).or_else(|| ID_PAIRS.iter().find_map(named)).or_else(|| by_stem(&IDS[4..]))
    }

    fn weight(&self) -> Option<(usize, Scale)> {
        WEIGHTS.iter().find_map(|&(name, scale)| Some((self.position(name)?, scale)))
    }

    /// The pairs of columns that Splink writes after its scores: the sources if there are any, then the ids.
    fn splink_pairs(&self) -> Vec<[usize; 2]> {
        let Some(score) = self.position("matchprobability") else { return Vec::new() };
        let is_pair = |names: &[String]| {
            names[0].strip_suffix("_l").is_some_and(|stem| names[1].strip_suffix("_r") == Some(stem))
        };
        let pairs = self.given[score + 1..].chunks_exact(2).take_while(|names| is_pair(names));
        pairs.zip((score + 1..).step_by(2)).map(|(_, left)| [left, left + 1]).collect()
    }

    /// The column of a record's id. `also` is what the pairs call theirs.
    pub fn record_id(&self, also: Option<&str>) -> Option<usize> {
        let also = also.map(plain);
        let stem = also.as_ref().and_then(|name| SIDES.iter().find_map(|[left, _]| name.strip_suffix(left)));
        stem.filter(|stem| !stem.is_empty()).and_then(|stem| self.position(stem)).or_else(|| self.first_of(IDS))
    }

    pub fn record_source(&self) -> Option<usize> {
        self.first_of(SOURCES)
    }

    pub fn cluster(&self) -> Option<usize> {
        self.first_of(CLUSTERS)
    }

    /// The columns that are not a row index, as pandas and R write one.
    pub fn named(&self) -> impl Iterator<Item = usize> {
        let is_index =
            |column, name: &str| matches!(name, "" | "unnamed0" | "index") && column == 0 || name == "indexlevel0";
        (0..self.plain.len()).filter(move |&column| !is_index(column, &self.plain[column]))
    }

    /// The column that a user chose, by name or number.
    fn chosen(&self, choice: &str) -> Result<usize> {
        let by_number =
            || choice.parse().ok().filter(|number| (1..=self.given.len()).contains(number)).map(|n: usize| n - 1);
        let by_name = self.given.iter().position(|name| name == choice);
        match by_name.or_else(by_number).or_else(|| self.position(&plain(choice))) {
            Some(column) => Ok(column),
            None => bail!("there is no column {}; the columns are {}", quote(choice), self.list()),
        }
    }

    pub fn list(&self) -> String {
        let shown: Vec<_> = self.given.iter().take(40).map(quote).collect();
        shown.join(", ")
    }
}

/// Whether a row has the usual names for the ids of a pair.
pub(super) fn names_pairs(row: &[String]) -> bool {
    let names = Names::new(row);
    names.id_pair().is_some() || !names.splink_pairs().is_empty()
}

/// Whether a row has the usual name for a record's id or its cluster.
pub(super) fn names_records(row: &[String]) -> bool {
    let names = Names::new(row);
    names.record_id(None).or(names.cluster()).is_some()
}

/// Whether a cell is one of the ways in which programs write a missing number.
#[inline]
pub(super) fn is_missing(cell: &[u8]) -> bool {
    matches!(cell, b"" | b"NA" | b"NaN" | b"nan" | b"NULL" | b"null" | b"#N/A")
}

/// Whether the first of some rows of pairs is a header.
pub(super) fn has_header(rows: &[Vec<String>], options: &ReadOptions) -> bool {
    let Some((first, body)) = rows.split_first() else { return false };
    let mut chosen = options.id_columns.iter().chain(&options.source_columns).flatten().chain(&options.weight_column);
    if chosen.any(|choice| choice.parse::<usize>().is_err())
        || first[0].is_empty()
            && first.len() > 2
            && body.iter().all(|row| !row[0].is_empty())
            && (first[1] == "0" || !first.iter().any(|cell| is_number(cell.as_bytes())))
    {
        return true;
    }
    let is_numeric = |cell: &String| is_number(cell.as_bytes());
    if first.iter().any(is_numeric) {
        // pandas calls unnamed columns 0, 1 and 2.
        let is_integer = |cell: &String| whole_number(cell.trim_start_matches('-').as_bytes()).is_some();
        return *first == ["0", "1", "2"]
            && !body.is_empty()
            && body.iter().all(|row| !row.iter().take(2).any(is_integer));
    }
    let is_numbers = |column: usize| !body.is_empty() && body.iter().all(|row| row.get(column).is_some_and(is_numeric));
    let recurs = |name: &String| body.iter().any(|row| row != first && row.contains(name));
    // `node1 node2` is a pair if `node3 node4` follows it.
    let stem = |cell: &str| cell.trim_end_matches(|c: char| c.is_ascii_digit()).to_owned();
    let is_alike = body.iter().any(|row| row != first && stem(&row[0]) == stem(&first[0]));
    let could_be_data = first.iter().take(2).any(recurs) || is_alike;
    let names = Names::new(first);
    let has_named_number = (2..first.len()).any(|column| is_numbers(column) && !is_missing(first[column].as_bytes()));
    first.len() > 2 && (names.weight().is_some() || has_named_number && !could_be_data)
        || !could_be_data && (names_pairs(first) || is_numbers(0) && is_numbers(1))
}

impl Columns {
    /// Finds the columns by their names or, failing that, by their places. Without a header, the names are numbers.
    pub fn find(names: &[String], has_header: bool, options: &ReadOptions) -> Result<Self> {
        let names = Names::new(names);
        let both = |choice: &Option<[String; 2]>| -> Result<_> {
            choice.as_ref().map(|[left, right]| Ok([names.chosen(left)?, names.chosen(right)?])).transpose()
        };
        let scale_of = |column: usize| {
            WEIGHTS.iter().find(|(name, _)| *name == names.plain[column]).map_or(Scale::Linear, |known| known.1)
        };
        let mut weight = match &options.weight_column {
            Some(choice) => Some(names.chosen(choice)?),
            None => names.weight().map(|(column, _)| column),
        };
        let splink = names.splink_pairs();
        let mut ids = both(&options.id_columns)?.or_else(|| {
            names.id_pair().filter(|&ids| splink.is_empty() || splink.iter().take(2).any(|&pair| pair == ids))
        });
        let sources = both(&options.source_columns)?.or_else(|| {
            let before_ids = splink.first().copied().filter(|_| splink.get(1).copied() == ids && ids.is_some());
            SOURCES.iter().find_map(|stem| names.sides(stem)).or(before_ids).filter(|&sources| Some(sources) != ids)
        });
        let unused = |ids: Option<[usize; 2]>, weight: Option<usize>| -> Vec<usize> {
            let used =
                |column: &usize| ids.iter().chain(&sources).flatten().chain(&weight).any(|other| other == column);
            names.named().filter(|column| !used(column)).collect()
        };
        if ids.is_none() {
            let (unused, mut splink) = (unused(None, weight), splink.iter().filter(|&&pair| Some(pair) != sources));
            ids = match (splink.next(), splink.next(), &unused[..]) {
                (Some(&only), None, _) => Some(only),
                (Some(&first), Some(_), _) if sources.is_some() => Some(first),
                (None, _, &[left, right]) => Some([left, right]),
                (None, _, &[left, right, _]) if weight.is_none() => Some([left, right]),
                (None, _, &[left, right, ..]) if !has_header => Some([left, right]),
                _ => None,
            };
        }
        let Some(ids) = ids else {
            if names.given.len() < 2 {
                bail!(
                    "a pair needs two ids, but the table has only the column {}; see --delimiter and --format",
                    names.list()
                );
            }
            bail!("name the two columns of ids with --id-columns; the columns are {}", names.list());
        };
        if options.weight_column.is_none() && (options.unweighted || weight.is_some_and(|column| ids.contains(&column)))
        {
            weight = None;
        }
        if weight.is_none() && !options.unweighted {
            weight = match unused(Some(ids), None)[..] {
                [] => None,
                [only] => Some(only),
                [first, ..] if !has_header && ids == [0, 1] => Some(first),
                _ => bail!(
                    "name the column of weights with --weight-column, or give --unweighted; the columns are {}",
                    names.list()
                ),
            };
        }
        let columns =
            Self { ids, sources, weight: weight.map(|column| (column, options.scale.unwrap_or(scale_of(column)))) };
        let used: Vec<_> = columns.used().collect();
        if let Some(&twice) =
            used.iter().enumerate().find_map(|(i, column)| used[..i].contains(column).then_some(column))
        {
            bail!("the column {} is chosen for two things", quote(&names.given[twice]));
        }
        let is_repeated =
            |&&column: &&usize| names.given.iter().filter(|&name| *name == names.given[column]).count() > 1;
        if let Some(&column) =
            used.iter().filter(|column| !ids.contains(column)).find(is_repeated).filter(|_| !options.picks_columns())
        {
            bail!("two columns are called {}; choose one by its number", quote(&names.given[column]));
        }
        Ok(columns)
    }

    /// The ids, then the sources, then the weight.
    pub fn used(&self) -> impl Iterator<Item = usize> + use<> {
        self.ids.into_iter().chain(self.sources.into_iter().flatten()).chain(self.weight.map(|(column, _)| column))
    }

    pub fn scale(&self) -> Option<Scale> {
        self.weight.map(|(_, scale)| scale)
    }
}

/// The names that stand in for a header: `1`, `2` and so on.
pub(super) fn numbered(width: usize) -> Vec<String> {
    (1..=width).map(|number| number.to_string()).collect()
}

impl Columns {
    /// A file with no rows suits any options.
    pub fn of_empty_table(options: &ReadOptions) -> Self {
        let scale = options
            .scale
            .or(options.threshold_probability.map(|_| Scale::LogOdds))
            .or(options.threshold.map(|_| Scale::Linear));
        Self { ids: [0, 1], sources: None, weight: scale.map(|scale| (2, scale)) }
    }
}
