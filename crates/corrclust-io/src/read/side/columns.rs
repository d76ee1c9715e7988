//! Which columns of a side table hold its records, and what it says of them.
//!
//! As for the pairs: what the options choose, then a known name, then the only column that is left. Otherwise ask.

use crate::error::bail;
use crate::read::tables::vocabulary::{IDS, OTHER_IDS, SOURCES, VERDICTS};
use crate::read::tables::{Content, Description};
use crate::{Error, Ids, Result};

/// Some columns, each with its role.
pub type Roles = Vec<(&'static str, usize)>;

/// A side table, as far as its first rows show it.
pub struct SideTable<'a> {
    pub table: Description<'a>,
    pub ids: &'a Ids,
    /// What the options choose.
    pub chosen: &'a Roles,
}

/// The columns of a table of pairs of records, such as rules or labels.
pub struct LinkColumns {
    /// For each side the source, if it has a column, and the id.
    pub records: [Vec<usize>; 2],
    pub verdict: Option<usize>,
    /// Whether the verdict is a score from 0 to 1, as in Splink's labels.
    pub is_scored: bool,
    /// Further columns with no name, in which a third record would be a mistake.
    pub spare: Vec<usize>,
}

impl SideTable<'_> {
    pub fn chosen(&self, role: &str) -> Option<usize> {
        self.chosen.iter().find(|chosen| chosen.0 == role).map(|chosen| chosen.1)
    }

    /// A refusal that offers each of these readings.
    pub fn ask(&self, cause: impl std::fmt::Display, readings: impl IntoIterator<Item = Roles>) -> Error {
        let offer = |error: Error, mut roles: Roles| {
            let columns: Vec<_> = roles.iter().map(|role| role.1).collect();
            let when = match roles.last() {
                Some(("members", _)) => "if a row lists the members of a cluster".into(),
                Some(("id_r", _)) => format!("if {} are pairs, with no verdict", self.table.show_all(&columns)),
                _ => format!("for {}", self.table.show_all(&columns)),
            };
            // A choice that was made before stays.
            let is_open = |it: &&(&str, usize)| roles.iter().all(|new| new.0 != it.0 && new.1 != it.1);
            roles.splice(..0, self.chosen.iter().filter(is_open).copied().collect::<Vec<_>>());
            let parts: Vec<_> =
                roles.iter().map(|&(role, at)| format!("{role}={}", self.table.names.choice(at))).collect();
            error.advise_values(when, [("side_columns", Some(&*parts.join(",")))])
        };
        self.table.with_rows(readings.into_iter().take(100).fold(Error::ambiguous(cause), offer))
    }

    /// Whether the first rows name a vertex in a column, after its source in another.
    pub fn holds_vertices(&self, record: &[usize]) -> bool {
        let columns: Vec<_> = record.iter().map(|&column| (self.table.sample)(column)).collect();
        let name = |row: usize| columns.iter().map(|cells| &*cells[row]).collect::<Vec<_>>().join("/");
        (0..columns[0].len()).any(|row| self.ids.find(&name(row)).is_some())
    }

    /// The columns that have a known name for a record's id: that of the pairs, if there is one.
    pub fn named_ids(&self) -> Vec<usize> {
        let lists = self.ids.types.columns[0].as_deref().into_iter().chain([IDS, OTHER_IDS, "name"]);
        lists.map(|list| self.table.names.among(list)).find(|found| !found.is_empty()).unwrap_or_default()
    }

    /// The columns of a record: its source, if that has a column, and its id. `value` has another role.
    pub fn record(&self, value: Option<(&'static str, usize)>) -> Result<Vec<usize>> {
        let (table, is_other) = (&self.table, |column: &usize| value.is_none_or(|value| value.1 != *column));
        let mut free: Vec<_> = table.columns().into_iter().filter(is_other).collect();
        if free.is_empty() {
            free.clone_from(&table.index);
        }
        let only =
            |columns: Vec<usize>| <[_; 1]>::try_from(columns.into_iter().filter(is_other).collect::<Vec<_>>()).ok();
        let id = self.chosen("id").or(only(self.named_ids()).or(only(free.clone())).map(|[id]| id));
        let lists = self.ids.types.columns[1].as_deref().into_iter().chain([SOURCES]);
        let named = lists.filter_map(|list| only(table.names.among(list))).map(|[source]| source);
        let source = self.chosen("source").into_iter().chain(named).find(|&source| Some(source) != id);
        let spells_names = |column: usize| (table.sample)(column).iter().all(|name| name.contains('/'));
        match (source, id, &free[..]) {
            (_, Some(id), _) if !self.ids.has_sources() => return Ok(vec![id]),
            _ if !self.ids.has_sources() => {}
            (Some(source), Some(id), _) => return Ok(vec![source, id]),
            (None, Some(id), _) if spells_names(id) => return Ok(vec![id]),
            (.., &[first, second]) if source == Some(second) || id == Some(first) => return Ok(vec![second, first]),
            (.., [_, _]) => return Ok(free),
            (.., [] | [_]) => bail!("in a link job, a record is a source and an id, in two columns or as SOURCE/ID"),
            _ => {}
        }
        let free: Vec<_> = free.into_iter().take(20).filter(|&column| table.is_filled(column)).collect();
        let mut readings: Vec<_> = free.iter().map(|&id| vec![id]).collect();
        if self.ids.has_sources() {
            readings.retain(|id| spells_names(id[0]));
            readings.extend(free.iter().flat_map(|&a| free.iter().filter(move |&&b| b != a).map(move |&b| vec![a, b])));
        }
        if readings.iter().any(|record| self.holds_vertices(record)) {
            readings.retain(|record| self.holds_vertices(record));
        }
        let roles = |record: Vec<usize>| {
            ["source", "id"][2 - record.len()..].iter().copied().zip(record).chain(value).collect()
        };
        Err(self.ask("it is not certain which column holds the records", readings.into_iter().map(roles)))
    }

    /// The column of a value for each record: the only one with a name of the list, or the last of just enough.
    pub fn value(&self, role: &'static str, list: &str, what: &str) -> Result<(Vec<usize>, usize)> {
        let (table, ids) = (&self.table, self.chosen("id").map_or_else(|| self.named_ids(), |id| vec![id]));
        let mut others = table.columns();
        let is_plain = others.len() <= 2 + usize::from(self.ids.has_sources());
        others.retain(|&column| !ids.contains(&column) && !table.names.is(column, SOURCES));
        let column = match (self.chosen(role), &table.names.among(list)[..], others.last()) {
            (Some(column), ..) | (None, &[column], _) => column,
            (None, [], Some(&last)) if is_plain => last,
            _ => {
                let with_records: Vec<_> =
                    table.columns().into_iter().filter(|&at| self.holds_vertices(&[at])).collect();
                others.retain(|&column| {
                    with_records != [column] && (role != "mass" || table.content(column).can_weigh())
                });
                let readings = others.into_iter().map(|column| vec![(role, column)]);
                return Err(self.ask(format_args!("it is not certain which column holds the {what}"), readings));
            }
        };
        Ok((self.record(Some((role, column)))?, column))
    }

    /// The columns of a table of pairs.
    pub fn links(&self) -> Result<LinkColumns> {
        let (table, names) = (&self.table, &self.table.names);
        let only = |found: Vec<[usize; 2]>| <[_; 1]>::try_from(found).ok().map(|[two]| two);
        let both = |left, right| self.chosen(left).zip(self.chosen(right)).map(<[usize; 2]>::from);
        let [own_ids, own_sources] = self.ids.types.columns.each_ref().map(|stem| only(names.sides(stem.as_ref()?)));
        let chosen_ids = both("id_l", "id_r");
        let sources = both("source_l", "source_r").or(own_sources).or(only(names.sides(SOURCES)));
        let sources = sources.filter(|_| self.ids.has_sources());
        let named_verdicts =
            Some(names.among(VERDICTS)).filter(|found| !found.is_empty()).unwrap_or(names.among("label"));
        let mut free = table.columns();
        free.retain(|column| !sources.iter().flatten().chain(&named_verdicts).any(|used| used == column));
        let of_ids =
            |ids: [usize; 2]| [0, 1].map(|side| sources.iter().map(|two| two[side]).chain([ids[side]]).collect());
        let records: [Vec<_>; 2] =
            match (chosen_ids.or(own_ids).or(only(names.id_pairs())), &free[..], &table.index[..]) {
                (Some(ids), ..) => of_ids(ids),
                (None, _, &[left, right]) => of_ids([left, right]),
                (None, &[a, b, c, d, ..], _)
                    if self.ids.has_sources() && sources.is_none() && !self.holds_vertices(&[a]) =>
                {
                    [vec![a, b], vec![c, d]]
                }
                (None, &[a, b, ref rest @ ..], _)
                    if !table.has_names
                        || rest.len() <= 1 && rest.iter().all(|&column| self.holds_verdicts(column)) =>
                {
                    of_ids([a, b])
                }
                (None, [] | [_], _) => bail!("expected two columns of ids, such as \"id_l\" and \"id_r\""),
                _ => {
                    let mut readings = table.id_candidates(&free);
                    let holds_vertices =
                        |two: &[usize; 2]| of_ids(*two).iter().all(|it: &Vec<_>| self.holds_vertices(it));
                    if readings.iter().any(holds_vertices) {
                        readings.retain(holds_vertices);
                    }
                    let roles = |[left, right]: [usize; 2]| vec![("id_l", left), ("id_r", right)];
                    return Err(self
                        .ask("it is not certain which two columns hold the records", readings.into_iter().map(roles)));
                }
            };
        let twins: Vec<_> = names.twins().iter().flat_map(|twins| twins.columns).filter(|_| table.has_names).collect();
        let mut spare = table.columns();
        spare.retain(|column| !records.iter().flatten().chain(&twins).chain(&table.index).any(|used| used == column));
        let may_be: Vec<_> = spare.iter().copied().filter(|&column| self.holds_verdicts(column)).collect();
        let verdict = match (self.chosen("match"), &named_verdicts[..], &may_be[..]) {
            (Some(column), ..) | (None, &[column], _) => Some(column),
            (None, [], []) => None,
            (None, [], &[column]) if spare.len() == 1 => Some(column),
            (None, [], _) if chosen_ids.is_some() => None,
            (None, named, _) => {
                let ids = vec![("id_l", records[0][records[0].len() - 1]), ("id_r", records[1][records[1].len() - 1])];
                let candidates = if named.is_empty() { &may_be[..] } else { named };
                let readings = candidates.iter().map(|&column| vec![("match", column)]);
                let readings =
                    readings.chain((named.is_empty() && records[0].len() == 1 + sources.iter().len()).then_some(ids));
                return Err(self.ask("it is not certain which column holds the verdicts, if any", readings));
            }
        };
        spare.retain(|&column| !table.has_names && chosen_ids.is_none() && Some(column) != verdict);
        let is_scored = verdict.is_some_and(|column| names.is(column, "clericalmatchscore"));
        Ok(LinkColumns { records, verdict, is_scored, spare })
    }

    pub fn holds_verdicts(&self, column: usize) -> bool {
        let is_flag = |cell: &String| cell.is_empty() || cell.parse().is_ok_and(|x: f64| x.abs() <= 1.0 || x.is_nan());
        match self.table.content(column) {
            Content::WholeNumbers => (self.table.sample)(column).iter().all(is_flag),
            content => content == Content::Verdicts,
        }
    }
}
