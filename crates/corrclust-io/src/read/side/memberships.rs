//! Tables that put records into clusters, in each of the forms that tools write.
//!
//! | Form | A row | Written by |
//! |---|---|---|
//! | Members | a record and its cluster | corrclust, Splink, Zingg |
//! | Representatives | a cluster's representative and a member | MMseqs2, DIAMOND |
//! | Lists | all members of a cluster | MCL |
//! | Pairs | two records that are the same | most benchmarks of record linkage |
//!
//! The options or a header say which. Otherwise the form is the only one that the cells fit.

use corrclust::Vertex;
use corrclust::model::UnionFind;
use hashbrown::{HashMap, HashSet};

use super::columns::{Roles, SideTable};
use super::rows::{Links, Records, Rows};
use super::sheet::Sheet;
use crate::checks::{check_clusters, check_known};
use crate::ids::Texts;
use crate::read::tables::vocabulary::{CLUSTERS, VERDICTS};
use crate::read::tables::{Content, Expect};
use crate::text::is_number;
use crate::{Ids, Result, Table};

/// Reads a table of clusters in any form, and gives each record with the name of its cluster, which is empty for none.
pub fn read_groups(table: &Table, ids: &Ids) -> Result<Records> {
    with_sheet(table, ids, |sheet| {
        let records = Form::of(&sheet)?.read(sheet)?;
        check_known(records.iter().map(|(name, _)| name), ids, false)?;
        check_clusters(records, ids, |_| String::new())
    })
}

pub(super) fn with_sheet<T>(table: &Table, ids: &Ids, read: impl FnOnce(Sheet) -> Result<T>) -> Result<T> {
    Sheet::with(table, ids, Expect::Cells, "id source cluster_id members id_l id_r source_l source_r match", read)
}

pub(super) enum Form {
    /// The columns of the record, and that of its cluster.
    Members(Vec<usize>, usize),
    /// The column of the cluster's name, if any, and the first of its members.
    Lists(Option<usize>, usize),
    Pairs,
    /// Two columns that only all their cells can explain.
    Open([usize; 2]),
    /// Rows that are lists if all their cells are different vertices.
    Wide,
}

impl Form {
    pub fn of(sheet: &Sheet) -> Result<Self> {
        Ok(sheet.decide(Self::decide)?.unwrap_or(Self::Members(Vec::new(), 0)))
    }

    fn decide(side: &SideTable) -> Result<Self> {
        let (table, names, named_ids) = (&side.table, &side.table.names, side.named_ids());
        let members = || side.value("cluster_id", CLUSTERS, "clusters");
        let mut columns = table.columns();
        if columns.len() == 1 {
            columns.splice(..0, table.index.iter().copied());
        }
        match (side.chosen("members"), side.chosen("cluster_id"), side.chosen("id_l")) {
            (Some(first), name, _) => return Ok(Self::Lists(name, first)),
            (_, Some(_), _) => return members().map(|(record, cluster)| Self::Members(record, cluster)),
            (.., Some(_)) => return Ok(Self::Pairs),
            _ => {}
        }
        if names.name_pairs() && (named_ids.is_empty() || names.among(CLUSTERS).is_empty())
            || table.index.len() == 2 && columns.len() == 2
        {
            let links = side.links()?;
            let is_score = |&at: &usize| names.scale_of(at).is_some() || table.content(at) == Content::Fractions;
            let Some(score) = columns.into_iter().find(is_score).filter(|_| links.verdict.is_none()) else {
                return Ok(Self::Pairs);
            };
            let cause = format_args!("by {}, these are scored pairs, and not all the same", table.show(score));
            let ends = links.records.map(|record| record[record.len() - 1]);
            return Err(side.ask(cause, [["id_l", "id_r"].into_iter().zip(ends).collect()]));
        }
        let has_sources = side.ids.has_sources() && columns.len() > 2 && !side.holds_vertices(&columns[..1]);
        match columns[..] {
            _ if !names.among(CLUSTERS).is_empty() => {}
            [first, second] if named_ids == [second] => return Ok(Self::Open([second, first])),
            [first, second] => return Ok(Self::Open([first, second])),
            [_, _, c, d, ..] if has_sources && side.holds_vertices(&[c, d]) => return Ok(Self::Pairs),
            [_, b, c]
                if !has_sources
                    && !table.has_names
                    && side.holds_verdicts(c)
                    && side.holds_vertices(&[b])
                    && table.content(b) == Content::Text =>
            {
                return Ok(Self::Pairs);
            }
            _ if !table.has_names && !has_sources => return Ok(Self::Wide),
            _ => {}
        }
        let (record, cluster) = members()?;
        // Zingg's marked pairs have a number in `z_cluster` whether they match or not.
        if let Some(&verdict) = names.among(VERDICTS).iter().find(|&&column| column != cluster) {
            let cause = format_args!(
                "by {}, some rows of one cluster may be no match; keep those that are",
                table.show(verdict)
            );
            return Err(side.ask(cause, [vec![("cluster_id", cluster)]]));
        }
        Ok(Self::Members(record, cluster))
    }

    pub fn read(self, sheet: Sheet) -> Result<Records> {
        let ids = sheet.ids;
        match self {
            Self::Members(record, cluster) => Ok(sheet.records(record, Some(cluster))?.unguarded(ids)),
            Self::Pairs => Ok(connect(&super::links_of(sheet)?, ids)),
            Self::Open(columns) => TwoColumns::read(sheet, columns)?.records(ids),
            Self::Lists(name, first) => Ok(lists(sheet, name, first)?.0),
            Self::Wide => {
                let question = sheet.decide(|side| Ok(side.ask(UNCERTAIN, wide_readings(side))))?;
                let (records, are_vertices) = lists(sheet, None, 0)?;
                question.filter(|_| !are_vertices).map_or(Ok(records), Err)
            }
        }
    }
}

const UNCERTAIN: &str = "it is not certain how these rows put records into clusters";

fn wide_readings(side: &SideTable) -> Vec<Roles> {
    let (table, width) = (&side.table, side.table.names.given.len());
    let are_different = |first: usize| {
        let cells: Vec<_> = (first..width).flat_map(table.sample).filter(|cell| !cell.is_empty()).collect();
        first < width && cells.iter().collect::<HashSet<_>>().len() == cells.len()
    };
    let lists = [vec![("members", 0)], vec![("cluster_id", 0), ("members", 1)]];
    let mut readings: Vec<_> = lists.into_iter().filter(|roles| are_different(roles.len() - 1)).collect();
    let filled: Vec<_> = (0..width.min(8)).filter(|&column| table.is_filled(column)).collect();
    for &id in filled.iter().filter(|&&id| filled.len() == width && side.holds_vertices(&[id])) {
        readings
            .extend(filled.iter().filter(|&&other| other != id).map(|&other| vec![("id", id), ("cluster_id", other)]));
    }
    readings.extend((width == 3 && side.holds_verdicts(2)).then(|| vec![("id_l", 0), ("id_r", 1), ("match", 2)]));
    readings
}

/// The members of each row, and whether all are different vertices.
fn lists(sheet: Sheet, name: Option<usize>, first: usize) -> Result<(Records, bool)> {
    let (ids, mut rows, mut are_vertices) = (sheet.ids, sheet.empty_rows(), true);
    let mut is_listed = vec![false; ids.len()];
    sheet.for_each_ragged_row(&mut |cells, line| {
        for member in cells.iter().skip(first).filter(|cell| !cell.is_empty()) {
            are_vertices &= ids.find(member).is_some_and(|v| !std::mem::replace(&mut is_listed[v as usize], true));
            rows.push([member, cells.get(name.unwrap_or(first)).unwrap_or(member)], line);
        }
        Ok(())
    })?;
    Ok((Records(rows), are_vertices))
}

/// The clusters that pairs connect. A list of all true pairs leaves every other record alone, but a labelled sample
/// says nothing of them.
pub(super) fn connect(links: &Links, ids: &Ids) -> Records {
    let (mut numbers, mut names) = (HashMap::new(), Texts::default());
    let mut number = |name| *numbers.entry(name).or_insert_with(|| names.push(name));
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
    for (name, label) in names.iter().zip(labels) {
        rows.push([name, *leaders[label as usize].get_or_insert(name)], 0);
    }
    // Pairs of mostly other records are of another input, which the checks must be able to see.
    if links.verdicts().is_none() && check_known(names.iter(), ids, false).is_ok() {
        let others = (0..ids.len() as Vertex).map(|v| ids.name(v)).filter(|name| !numbers.contains_key(&**name));
        others.for_each(|name| rows.push([&name, &name], 0));
    }
    Records(rows)
}

/// The rows of two columns, and what to ask if they fit more than one form.
pub(super) struct TwoColumns {
    rows: Rows,
    has_names: bool,
    question: Option<crate::Error>,
}

impl TwoColumns {
    pub fn read(sheet: Sheet, [a, b]: [usize; 2]) -> Result<Self> {
        let mut readings = vec![vec![("id", a), ("cluster_id", b)], vec![("id", b), ("cluster_id", a)]];
        let question = sheet.decide(|side| {
            let pairs = [a, b].map(side.table.sample);
            let is_function = |[keys, values]: [usize; 2]| {
                is_function(pairs[keys].iter().zip(&pairs[values]).map(|(key, value)| (&**key, &**value)))
            };
            readings.retain(|roles| {
                side.table.is_filled(roles[0].1) && is_function(if roles[0].1 == a { [0, 1] } else { [1, 0] })
            });
            readings.extend(side.table.is_filled(b).then(|| vec![("id_l", a), ("id_r", b)]));
            readings.extend((!side.table.has_names && !side.table.is_filled(b)).then(|| vec![("members", 0)]));
            Ok(side.ask(UNCERTAIN, readings))
        })?;
        Ok(Self { has_names: sheet.has_names, rows: sheet.records(vec![a], Some(b))?.0, question })
    }

    /// The rows, if each is two different vertices and they are not one row for each vertex.
    pub fn as_pairs(&self, ids: &Ids) -> Option<Vec<(Vertex, Vertex)>> {
        let pairs = self.rows.iter().map(|[u, v]| ids.find(u).zip(ids.find(v)).filter(|(u, v)| u != v));
        pairs.collect::<Option<_>>().filter(|_| !self.lists_each_once(ids))
    }

    fn lists_each_once(&self, ids: &Ids) -> bool {
        let mut is_listed = vec![false; ids.len()];
        let mut vertices = self.rows.iter().filter_map(|[name, _]| ids.find(name));
        vertices.all(|v| !std::mem::replace(&mut is_listed[v as usize], true)) && !is_listed.contains(&false)
    }

    pub fn records(self, ids: &Ids) -> Result<Records> {
        let rows = || self.rows.iter().map(|[a, b]| (a, b));
        let [left, right] = [0, 1].map(|side| self.rows.iter().any(|row| ids.find(row[side]).is_some()));
        let are_numbers = rows().all(|(_, b)| b.is_empty() || is_number(b.as_bytes()));
        // `p1 p2` may be a pair whose second record is not in this input.
        let are_different = || rows().map(|(_, b)| b).collect::<HashSet<_>>().len() == rows().count();
        let may_be_records = right || !are_numbers && !self.has_names && are_different();
        // Each cluster is named after one of its members, which is on the other side.
        let is_led = |member: usize| {
            let rows = || self.rows.iter().map(|row| (row[member], row[1 - member]));
            let leaders: HashSet<_> = rows().filter(|(a, b)| a == b).map(|(a, _)| a).collect();
            rows().all(|(_, leader)| leaders.contains(leader)) && is_function(rows())
        };
        if !may_be_records || are_numbers && self.lists_each_once(ids) || is_led(0) {
            return Ok(Records(self.rows).unguarded(ids));
        }
        if is_led(1) {
            return Ok(Records(self.rows.mapped(|_, [a, b]| [b.into(), a.into()])));
        }
        // Clusters may be numbered as the records are, but then no record has two.
        let are_pairs = left && right && (!are_numbers || !is_function(rows())) && rows().all(|(_, b)| !b.is_empty());
        match self.question {
            Some(question) if !are_pairs => Err(question),
            _ => Ok(connect(&Links { rows: self.rows, verdicts: None, draws: Vec::new(), even_rows: Vec::new() }, ids)),
        }
    }
}

/// Whether no first cell comes with two different second ones.
fn is_function<'a>(mut rows: impl Iterator<Item = (&'a str, &'a str)>) -> bool {
    let mut values = HashMap::new();
    rows.all(|(key, value)| *values.entry(key).or_insert(value) == value)
}
