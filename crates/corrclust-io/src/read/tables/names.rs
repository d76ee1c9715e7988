//! What the names of a table's columns say.

use super::vocabulary::*;
use crate::error::quote;
use crate::{Error, ErrorKind, Result, Scale};

/// Twins are sought among so many columns, since a matrix may have thousands.
const TWIN_COLUMNS: usize = 256;

/// The names of a table's columns, ready to compare.
pub struct Names<'a> {
    pub given: &'a [String],
    /// In lower case: `["firm", "id", "1"]` for `firmID_1`.
    words: Vec<Vec<String>>,
    /// The words, joined.
    pub plain: Vec<String>,
}

/// Two columns that hold the same thing for the two sides: `name_l` and `name_r`, or `left_id` and `right_id`.
pub struct Twins {
    pub columns: [usize; 2],
    /// Their plain name without the side.
    pub stem: String,
    /// What marks the first side.
    pub mark: &'static str,
    /// Whether the stem is such as `firm_id`.
    pub is_id: bool,
}

fn words_of(name: &str) -> Vec<String> {
    let (mut words, mut before) = (Vec::<String>::new(), ' ');
    for c in name.chars() {
        let is_start = !before.is_alphanumeric()
            || before.is_numeric() != c.is_numeric()
            || before.is_lowercase() && c.is_uppercase();
        if c.is_alphanumeric() {
            words.extend(is_start.then(String::new));
            words.last_mut().into_iter().for_each(|word| word.extend(c.to_lowercase()));
        }
        before = c;
    }
    words
}

impl<'a> Names<'a> {
    pub fn new(given: &'a [String]) -> Self {
        let words: Vec<_> = given.iter().map(|name| words_of(name)).collect();
        Self { given, plain: words.iter().map(|words| words.concat()).collect(), words }
    }

    /// Whether a column has one of the names of a list.
    pub fn is(&self, column: usize, list: &str) -> bool {
        each(list).any(|name| name == self.plain[column])
    }

    /// All columns that have.
    pub fn among(&self, list: &str) -> Vec<usize> {
        (0..self.plain.len()).filter(|&column| self.is(column, list)).collect()
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        self.plain.iter().position(|other| other == name)
    }

    /// The scale of a column that has a known name for weights.
    pub fn scale_of(&self, column: usize) -> Option<Scale> {
        WEIGHTS.iter().find(|(_, list)| self.is(column, list)).map(|&(scale, _)| scale)
    }

    /// All such columns.
    pub fn weights(&self) -> Vec<usize> {
        (0..self.plain.len()).filter(|&column| self.scale_of(column).is_some()).collect()
    }

    /// Each two columns that have known names for the ids of a pair.
    pub fn id_pairs(&self) -> Vec<[usize; 2]> {
        let mut found = self.sides(IDS);
        if found.is_empty() {
            let named = each_two(ID_PAIRS).filter_map(|[left, right]| self.position(left).zip(self.position(right)));
            found = named.map(<[usize; 2]>::from).chain(self.sides(OTHER_IDS)).collect();
        }
        found
    }

    /// The columns `STEM_l` and `STEM_r`, or the like, for each stem that has them.
    pub fn sides(&self, stems: &str) -> Vec<[usize; 2]> {
        let of_stem = |stem: &str| {
            // `lid` and `aid` are words of their own, so a mark that comes first must stand apart or be long.
            let is_side = |column: usize, mark: &str| {
                let leads = mark.len() > 2 || self.words[column].first().is_some_and(|first| first == mark);
                self.plain[column].strip_prefix(stem) == Some(mark)
                    || leads && self.plain[column].strip_suffix(stem) == Some(mark)
            };
            let side = |mark| (0..self.plain.len().min(TWIN_COLUMNS)).find(|&column| is_side(column, mark));
            each_two(SIDES).find_map(|[left, right]| Some([side(left)?, side(right)?]))
        };
        each(stems).filter_map(of_stem).collect()
    }

    /// A hunch that two columns name different kinds of things: `user_id` and `movie_id`, but not `id_l` and `id_r`.
    pub fn are_of_two_kinds(&self, two: [usize; 2]) -> bool {
        let is_kind =
            |column: usize| self.words[column].len() > 1 && self.words[column].iter().any(|word| word == "id");
        let are_row_numbers = each_two(ROW_NUMBERS).any(|names| two.map(|column| &*self.given[column]) == names);
        let are_twins = || self.id_pairs().contains(&two) || self.twins().iter().any(|twins| twins.columns == two);
        are_row_numbers || two.into_iter().all(is_kind) && !are_twins()
    }

    /// All twins, in the order of their first columns.
    pub fn twins(&self) -> Vec<Twins> {
        let words = &self.words[..self.words.len().min(TWIN_COLUMNS)];
        let twins_of = |left: usize| {
            [<[String]>::split_last, <[String]>::split_first].into_iter().find_map(|split| {
                let (mark, stem) = split(&words[left])?;
                let column = |mark: &str| {
                    words.iter().position(|other| split(other).is_some_and(|other| other.0 == mark && other.1 == stem))
                };
                let mut sides = each_two(SIDES).filter(|sides| sides[0] == mark);
                let (mark, right) = sides.find_map(|[mark, other]| Some((mark, column(other)?)))?;
                let is_id = stem.last().is_some_and(|word| word == "id");
                // `V1`, `V2` and `V3` are a series.
                (mark != "1" || column("3").or(column("0")).is_none()).then(|| Twins {
                    columns: [left, right],
                    stem: stem.concat(),
                    mark,
                    is_id,
                })
            })
        };
        (0..words.len()).filter_map(twins_of).collect()
    }

    /// Whether these name the two records of a pair. `s1` and `s2` may well be two ids; `name_l` and `name_r` are not.
    pub fn name_pairs(&self) -> bool {
        let is_telling = |twins: &Twins| !twins.stem.is_empty() && (twins.mark.len() > 1 || twins.mark == "l");
        !self.id_pairs().is_empty() || self.twins().iter().any(|twins| twins.is_id || is_telling(twins))
    }

    /// Whether these are known to head a table of pairs or of records.
    pub fn are_known(&self) -> bool {
        self.name_pairs() || [IDS, OTHER_IDS, CLUSTERS, "name mass"].iter().any(|list| !self.among(list).is_empty())
    }

    /// The column that a user chose, by name or number.
    pub fn chosen(&self, choice: &str) -> Result<usize> {
        let by_name = self.given.iter().position(|name| name == choice);
        let by_number = (1..=self.given.len()).position(|number| choice.parse() == Ok(number));
        by_name.or(by_number).or_else(|| self.position(&words_of(choice).concat())).ok_or_else(|| {
            let list = self.given.iter().take(40).map(quote).collect::<Vec<_>>().join(", ");
            let cause = format_args!("there is no column {}; the columns are {list}", quote(choice));
            Error::of_kind(ErrorKind::Usage, cause)
        })
    }

    /// How a user can choose a column: by its name, unless that is shared or hard to write in an option.
    pub fn choice(&self, column: usize) -> String {
        let name = &self.given[column];
        let is_odd =
            name.starts_with(['-', ' ']) || name.ends_with(' ') || name.contains(|c: char| c == ',' || c < ' ');
        let is_own = self.given.iter().filter(|&other| other == name).count() == 1;
        if is_own && !is_odd && (1..=80).contains(&name.len()) { name.clone() } else { (column + 1).to_string() }
    }
}

/// The names that stand in for a header: `1`, `2` and so on.
pub fn numbered_names(width: usize) -> Vec<String> {
    (1..=width).map(|number| number.to_string()).collect()
}
