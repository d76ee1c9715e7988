//! Tables that put records into clusters, in each of the forms that tools write.
//!
//! | Form | A row | Written by |
//! |---|---|---|
//! | Members | a record and its cluster | corrclust, Splink, Zingg |
//! | Representatives | a cluster's representative and a member | MMseqs2, DIAMOND |
//! | Lists | all members of a cluster | MCL |
//! | Pairs | two records that are the same | most benchmarks of record linkage |
//!
//! A header says which. Without one, the form is the only one that the cells fit.

use corrclust::Vertex;
use corrclust::model::UnionFind;
use hashbrown::{HashMap, HashSet};

use super::rows::{Links, Records, Rows};
use super::sheet::{Sheet, spell_record};
use super::{is_record, links_of, parse_verdict};
use crate::error::{bail, quote};
use crate::ids::Texts;
use crate::read::tables::{Expect, Names, cluster_column, names_pairs, record_columns};
use crate::text::is_number;
use crate::{Error, Ids, Result, Table};

/// Reads a table of clusters in any form, and gives each record with the name of its cluster.
pub fn read_groups(table: &Table, ids: &Ids) -> Result<Records> {
    with_form(table, ids, |form| form.records(ids))
}

/// A table of clusters that has been read.
pub(super) enum Form {
    Members(Records),
    Pairs(Links),
    /// Cells with no telling header, and an empty table that knows their file.
    Unnamed(Cells, Rows),
}

pub(super) fn with_form<T>(table: &Table, ids: &Ids, work: impl FnOnce(Form) -> Result<T>) -> Result<T> {
    let has_header = |rows: &[Vec<String>]| {
        let (first, names) = (&rows[0], Names::new(&rows[0]));
        let has_names = [names.record_id(ids.types.columns[0].as_deref()).is_some(), !names.clusters().is_empty()];
        let is_data = |cell: &String| cell.contains(|c: char| c.is_ascii_digit()) || ids.find(cell).is_some();
        let recurs = rows[1..].iter().any(|row| row != first && row.last() == first.last());
        let is_named =
            has_names != [false; 2] || names_pairs(first) && !first.iter().any(|cell| ids.find(cell).is_some());
        let is_pandas = first[0].is_empty() && first.len() > 1;
        has_names == [true; 2]
            || is_pandas
            || !is_record(first, ids) && (is_named || !first.iter().any(is_data) && !recurs)
    };
    Sheet::with(table, ids, Expect::Cells, &has_header, |sheet| work(Form::of(sheet, ids)?))
}

impl Form {
    fn of(sheet: Sheet, ids: &Ids) -> Result<Self> {
        let named = sheet.decide(|table| {
            cluster_column(table, ids)?
                .map(|cluster| Ok((record_columns(table, ids, Some(cluster))?, cluster)))
                .transpose()
        })?;
        if let Some((record, cluster)) = named.flatten() {
            return sheet.records(record, Some(cluster)).map(Self::Members);
        }
        let names = Names::new(&sheet.names);
        if names_pairs(&sheet.names) {
            if let Some(&score) = names.weights().first().filter(|_| names.verdict().is_none()) {
                bail!(
                    "these are scored pairs, not clusters: keep the pairs that are the same, and remove {}",
                    quote(&sheet.names[score])
                );
            }
            return links_of(sheet, ids).map(Self::Pairs);
        }
        let (mut cells, rows, mut columns) =
            (Cells { had_header: sheet.has_names, ..Cells::default() }, sheet.empty_rows(), names.without_index());
        if !sheet.has_names {
            sheet.for_each_ragged_row(&mut |row, line| cells.push(row, line))?;
            return Ok(Self::Unnamed(cells, rows));
        }
        // pandas writes a Series under an empty corner.
        if columns.len() == 1 && sheet.names.len() == 2 {
            columns = vec![0, 1];
        }
        if !columns.is_empty() && !(2..=2 + usize::from(ids.has_sources())).contains(&columns.len()) {
            bail!("expected the columns \"id\" and \"cluster_id\"; the columns are {}", names.list());
        }
        if columns.len() == 2 && names.record_id(ids.types.columns[0].as_deref()) == Some(columns[1]) {
            columns.reverse();
        }
        sheet.for_each_row(&columns, 1, &mut |row, place| cells.push(row, place))?;
        Ok(Self::Unnamed(cells, rows))
    }

    pub fn records(self, ids: &Ids) -> Result<Records> {
        match self {
            Self::Members(records) => Ok(records.unguarded(ids)),
            Self::Pairs(links) => Ok(connect(&links, ids)),
            Self::Unnamed(cells, rows) => cells.records(rows, ids),
        }
    }
}

/// The clusters that pairs connect. A list of all true pairs leaves every other record alone, but a labelled sample
/// says nothing of them.
pub(super) fn connect(links: &Links, ids: &Ids) -> Records {
    let (mut numbers, mut names) = (HashMap::new(), Vec::new());
    let mut number = |name| {
        *numbers.entry(name).or_insert_with(|| {
            names.push(name);
            names.len() as u32 - 1
        })
    };
    let verdict = |row: usize| links.verdicts().map_or(Some(true), |verdicts| verdicts[row]);
    let judged: Vec<_> = links
        .iter()
        .enumerate()
        .filter_map(|(row, ends)| verdict(row).map(|is_same| (ends.map(&mut number), is_same)))
        .collect();
    let mut sets = UnionFind::new(names.len());
    judged.iter().filter(|(_, is_same)| *is_same).for_each(|([u, v], _)| _ = sets.union(*u, *v));
    let ((labels, count), mut rows) = (sets.into_labels(), Rows::default());
    let mut leaders = vec![None; count];
    for (&name, label) in names.iter().zip(labels) {
        rows.push([name, *leaders[label as usize].get_or_insert(name)], 0);
    }
    // Pairs of none but other records are of another input, which the caller must be able to see.
    if links.verdicts().is_none() && names.iter().any(|name| ids.find(name).is_some()) {
        let others = (0..ids.len() as Vertex).map(|v| ids.name(v)).filter(|name| !numbers.contains_key(&**name));
        others.for_each(|name| rows.push([&name, &name], 0));
    }
    Records(rows)
}

/// Rows of any width.
#[derive(Default)]
pub(super) struct Cells {
    pub had_header: bool,
    texts: Texts,
    /// The cells of each row, and its line.
    rows: Vec<(std::ops::Range<u32>, u64)>,
}

impl Cells {
    fn push(&mut self, row: &[String], place: u64) -> Result<()> {
        let first = self.texts.len() as u32;
        row.iter().for_each(|cell| _ = self.texts.push(cell));
        self.rows.push((first..self.texts.len() as u32, place));
        Ok(())
    }

    /// The cell of each row in a column; empty where the row is too short.
    fn column(&self, column: usize) -> impl Iterator<Item = &str> + Clone {
        self.rows.iter().map(move |(cells, _)| cells.clone().nth(column).map_or("", |cell| self.texts.get(cell)))
    }

    /// The rows, if each is two different vertices and they are not one row for each vertex.
    pub fn as_pairs(&self, ids: &Ids) -> Option<Vec<(Vertex, Vertex)>> {
        self.rows.iter().all(|(cells, _)| cells.len() == 2).then_some(())?;
        let pairs =
            self.column(0).zip(self.column(1)).map(|(u, v)| ids.find(u).zip(ids.find(v)).filter(|(u, v)| u != v));
        pairs.collect::<Option<_>>().filter(|_| !self.lists_each_once(ids))
    }

    fn lists_each_once(&self, ids: &Ids) -> bool {
        let mut is_listed = vec![false; ids.len()];
        let mut vertices = self.column(0).filter_map(|name| ids.find(name));
        vertices.all(|v| !std::mem::replace(&mut is_listed[v as usize], true)) && !is_listed.contains(&false)
    }

    fn records(&self, mut rows: Rows, ids: &Ids) -> Result<Records> {
        let width = self.rows.iter().map(|(cells, _)| cells.len()).max().unwrap_or(2);
        let most_are_vertices = |cells: &mut dyn Iterator<Item = &str>| {
            cells.map(|cell| if ids.find(cell).is_some() { 1 } else { -1 }).sum::<i64>() > 0
        };
        let is_ragged = self.rows.iter().any(|(cells, _)| cells.len() != width);
        if (is_ragged || width != 2)
            && most_are_vertices(&mut self.texts.iter())
            && self.texts.iter().collect::<HashSet<_>>().len() == self.texts.len()
        {
            for (cells, line) in &self.rows {
                cells.clone().for_each(|cell| rows.push([self.texts.get(cell), self.texts.get(cells.start)], *line));
            }
            return Ok(Records(rows));
        }
        if width < 2 {
            bail!("expected a record and its cluster on each row, but there is only one column");
        }
        let has_sources = ids.has_sources() && width > 2 && !most_are_vertices(&mut self.column(0));
        let record = |first: usize| {
            let ids = self.column(first + usize::from(has_sources));
            self.column(first).zip(ids).map(move |(source, id)| {
                let cells = [source, id].map(String::from);
                spell_record(&cells[usize::from(!has_sources)..], &mut Vec::new()).map(String::from)
            })
        };
        let has_verdicts = width == 3 && !has_sources && self.column(2).all(|cell| parse_verdict(cell, false).is_ok());
        let are_pairs = match width {
            2 => most_are_vertices(&mut self.column(1)) && !self.lists_each_once(ids),
            4 if has_sources => record(2).any(|name| name.is_ok_and(|name| ids.find(&name).is_some())),
            _ => has_verdicts && most_are_vertices(&mut self.column(1)) && !self.lists_each_once(ids),
        };
        let form = if are_pairs && width == 2 {
            self.two_columns(ids)?
        } else if are_pairs {
            TwoColumns::Pairs
        } else {
            TwoColumns::Members
        };
        let seconds: Box<dyn Iterator<Item = _>> = match form {
            TwoColumns::Pairs => Box::new(record(1 + usize::from(has_sources))),
            _ => Box::new(self.column(width - 1).map(|cell| Ok(cell.into()))),
        };
        for ((first, second), (_, line)) in record(0).zip(seconds).zip(&self.rows) {
            let (first, second) = first.and_then(|first| Ok((first, second?))).map_err(|error| error.at_line(*line))?;
            rows.push(if form == TwoColumns::Representatives { [&second, &first] } else { [&first, &second] }, *line);
        }
        if form != TwoColumns::Pairs {
            return Ok(Records(rows));
        }
        let verdicts =
            has_verdicts.then(|| self.column(2).map(|cell| parse_verdict(cell, false)).collect()).transpose()?;
        Ok(connect(&Links { rows, verdicts, draws: Vec::new() }, ids))
    }

    /// What two columns are if both could hold records.
    fn two_columns(&self, ids: &Ids) -> Result<TwoColumns> {
        let rows = self.column(0).zip(self.column(1));
        let selves: HashSet<_> = rows.clone().filter(|(a, b)| a == b).map(|(a, _)| a).collect();
        let is_members = is_function(rows.clone());
        if is_members && self.column(1).all(|cluster| selves.contains(cluster)) {
            return Ok(TwoColumns::Members);
        }
        if is_function(rows.clone().map(|(a, b)| (b, a))) && self.column(0).all(|leader| selves.contains(leader)) {
            return Ok(TwoColumns::Representatives);
        }
        if !ids.are_numbers() && !self.column(1).all(|cell| is_number(cell.as_bytes())) {
            return Ok(TwoColumns::Pairs);
        }
        // Clusters are numbered as these records are, so only the order can tell: a pair has its lesser record first.
        let ascends = rows.clone().all(|(a, b)| a.parse::<f64>().ok() < b.parse().ok());
        match (ascends, is_members) {
            (true, true) => Err(Error::ambiguous(
                "these can be records with their clusters, or pairs that are the same; add the header \"id,cluster_id\" or \"id_l,id_r\"",
            )),
            (true, false) => Ok(TwoColumns::Pairs),
            (false, _) => Ok(TwoColumns::Members),
        }
    }
}

/// Whether no first cell comes with two different second ones.
fn is_function<'a>(mut rows: impl Iterator<Item = (&'a str, &'a str)>) -> bool {
    let mut values = HashMap::new();
    rows.all(|(key, value)| *values.entry(key).or_insert(value) == value)
}

#[derive(Clone, Copy, PartialEq)]
enum TwoColumns {
    Members,
    Representatives,
    Pairs,
}
