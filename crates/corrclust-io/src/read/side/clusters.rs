//! A table of clusters, held against the vertices of an input.

use corrclust::model::renumber;
use corrclust::{Vertex, parallel};
use hashbrown::HashMap;

use super::memberships::{Form, TwoColumns, connect, with_sheet};
use super::rows::{Links, Records};
use crate::checks::{check_clusters, check_known};
use crate::error::quote;
use crate::{Error, Ids, Result, Table};

/// The clusters that a table gives the vertices of an input.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Clusters {
    /// The cluster of each vertex, numbered from 0 in order of smallest member. A missing vertex is alone.
    pub labels: Vec<u32>,
    /// The vertices that the file does not list, or lists with no cluster.
    pub missing: Vec<Vertex>,
    /// The names in the file that are no vertex, each with its cluster. Clusters of only such come after all others.
    pub unknown: Vec<(String, u32)>,
}

/// What a solver has written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    /// A table of clusters.
    Clusters(Clusters),
    /// PACE's list of the pairs to add or remove.
    Edits(Vec<(Vertex, Vertex)>),
}

/// Reads a clustering in any form that [`super::read_groups`] does.
pub fn read_clusters(table: &Table, ids: &Ids) -> Result<Clusters> {
    read_clusters_and_verdicts(table, ids, false).map(|(clusters, _)| clusters)
}

/// The same, with the table itself if it gives verdicts on pairs. Those need not settle the clusters.
/// A table that `is_sample` may well have few of the vertices, and mostly records that are in no pair.
pub fn read_clusters_and_verdicts(table: &Table, ids: &Ids, is_sample: bool) -> Result<(Clusters, Option<Links>)> {
    with_sheet(table, ids, |sheet| {
        let (records, links) = match Form::of(&sheet)? {
            Form::Pairs => super::links_of(sheet).map(|links| (connect(&links, ids), Some(links)))?,
            form => (form.read(sheet)?, None),
        };
        check_known(records.iter().map(|(name, _)| name), ids, is_sample)?;
        Ok((Clusters::new(records, ids)?, links.filter(|links| links.verdicts().is_some())))
    })
}

/// As [`read_clusters`], but rows of two vertices with no header are edits, unless there is one row for each vertex.
pub fn read_answer(table: &Table, ids: &Ids) -> Result<Answer> {
    with_sheet(table, ids, |sheet| {
        let records = match Form::of(&sheet)? {
            Form::Open(columns) if !sheet.has_names => {
                let rows = TwoColumns::read(sheet, columns)?;
                if let Some(edits) = rows.as_pairs(ids) {
                    return Ok(Answer::Edits(edits));
                }
                rows.records(ids)?
            }
            _ if sheet.names.is_empty() && !ids.is_empty() => return Ok(Answer::Edits(Vec::new())),
            form => form.read(sheet)?,
        };
        Clusters::new(records, ids).map(Answer::Clusters)
    })
}

impl Clusters {
    fn new(records: Records, ids: &Ids) -> Result<Self> {
        const UNSET: u32 = u32::MAX;
        // Noise is alone, under a name that no table holds.
        let records = check_clusters(records, ids, |row| format!("\0{row}"))?;
        // A cluster that is named after a vertex, as ours are, takes that vertex's number and needs no table.
        let found = parallel::collect(records.len(), |row| {
            <[&str; 2]>::from(records.row(row)).map(|name| ids.find(name).unwrap_or(UNSET))
        });
        let mut others: HashMap<&str, u32> = HashMap::new();
        let (mut labels, mut unknown) = (vec![UNSET; ids.len()], Vec::new());
        for (row, ((name, cluster), [v, leader])) in records.iter().zip(found).enumerate() {
            let fault = |cause: &str| Err(records.fault(row, Error::new(format_args!("{} {cause}", quote(name)))));
            let next = (ids.len() + others.len()) as u32;
            let label = if leader == UNSET { *others.entry(cluster).or_insert(next) } else { leader };
            match labels.get_mut(v as usize) {
                _ if cluster.is_empty() => {}
                Some(known) if *known != UNSET && *known != label => return fault("is in two clusters"),
                Some(known) => *known = label,
                None => unknown.push((name.to_owned(), label)),
            }
        }

        let missing: Vec<Vertex> = (0..).zip(&labels).filter(|&(_, &label)| label == UNSET).map(|(v, _)| v).collect();
        for (&v, label) in missing.iter().zip((ids.len() + others.len()) as u32..) {
            labels[v as usize] = label;
        }
        labels.extend(unknown.iter().map(|&(_, label)| label));
        renumber(&mut labels);
        unknown.iter_mut().zip(labels.drain(ids.len()..)).for_each(|(record, label)| record.1 = label);
        Ok(Self { labels, missing, unknown })
    }
}
