//! The clusters of an earlier run.

use arrow_schema::extension::EXTENSION_TYPE_NAME_KEY;
use arrow_schema::{DataType, Field};
use corrclust::Vertex;
use corrclust::analysis::Clustering;
use corrclust_io::{Error, Ids, Records, Result, quote};
use hashbrown::HashMap;
use serde::{Deserialize, Serialize};

use super::NONE;

/// The clusters of an earlier run.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Previous {
    /// The earlier cluster of each vertex, or [`NONE`].
    pub(super) clusters: Vec<u32>,
    /// The name of each earlier cluster.
    pub names: Vec<String>,
    /// How many records each had, those that have gone included.
    pub(super) sizes: Vec<u32>,
    /// How many records the input no longer has.
    pub gone: usize,
    /// Whether the names must all be replaced, because they hold ids and may not.
    pub is_renamed: bool,
    /// The columns, if the table has types.
    pub(super) columns: Vec<Column>,
}

/// An Arrow field, in a form that serde knows.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Column {
    name: String,
    data_type: String,
    extension: Option<String>,
}

impl Column {
    pub fn new(field: &Field) -> Self {
        let extension = field.extension_type_name().map(Into::into);
        Self { name: field.name().clone(), data_type: field.data_type().to_string(), extension }
    }
}

/// The records that an earlier cluster and one of today have in common.
#[derive(Clone, Copy)]
pub(super) struct Overlap {
    pub cluster: u32,
    pub earlier: u32,
    pub shared: u32,
}

impl Previous {
    pub(super) fn new(records: &Records, ids: &Ids) -> Result<Self> {
        let mut previous = Self { clusters: vec![NONE; ids.len()], ..Self::default() };
        let (mut numbers, mut last) = (HashMap::<&str, u32>::new(), ("", NONE));
        for (row, (record, name)) in records.iter().enumerate().filter(|(_, (_, name))| !name.is_empty()) {
            if name != last.0 {
                let next = numbers.len() as u32;
                last = (name, *numbers.entry(name).or_insert(next));
            }
            if last.1 as usize == previous.names.len() {
                previous.names.push(name.into());
                previous.sizes.push(0);
            }
            match ids.find(record).map(|v| std::mem::replace(&mut previous.clusters[v as usize], last.1)) {
                None => previous.gone += 1,
                Some(NONE) => {}
                Some(known) if known == last.1 => continue,
                Some(_) => {
                    return Err(records.fault(row, Error::new(format_args!("{} is in two clusters", quote(record)))));
                }
            }
            previous.sizes[last.1 as usize] += 1;
        }
        Ok(previous)
    }

    pub fn cluster_count(&self) -> usize {
        self.names.len()
    }

    pub fn new_records(&self) -> usize {
        self.clusters.iter().filter(|&&cluster| cluster == NONE).count()
    }

    /// The name of a record's earlier cluster.
    pub fn name_of(&self, v: Vertex) -> Option<&str> {
        self.names.get(self.clusters[v as usize] as usize).map(String::as_str)
    }

    /// The type that the table gave a column.
    pub fn type_of(&self, column: &str) -> Option<DataType> {
        self.columns.iter().find(|own| own.name == column)?.data_type.parse().ok()
    }

    /// The field of a column that still has that type, if it is marked as more: 16 bytes as a UUID.
    pub fn field_of(&self, column: &str, data_type: &DataType) -> Option<Field> {
        let extension = self.columns.iter().find(|own| own.name == column)?.extension.clone()?;
        let field = Field::new(column, self.type_of(column).filter(|own| own == data_type)?, false);
        Some(field.with_metadata([(EXTENSION_TYPE_NAME_KEY.to_owned(), extension)]))
    }

    /// In the order of today's clusters.
    pub(super) fn overlaps(&self, clustering: &Clustering) -> Vec<Overlap> {
        let (mut overlaps, mut earlier) = (Vec::new(), Vec::new());
        for cluster in 0..clustering.sizes().len() as u32 {
            earlier.clear();
            earlier.extend(clustering.members(cluster).iter().map(|&v| self.clusters[v as usize]));
            earlier.sort_unstable();
            let runs = earlier.chunk_by(|a, b| a == b).filter(|run| run[0] != NONE);
            overlaps.extend(runs.map(|run| Overlap { cluster, earlier: run[0], shared: run.len() as u32 }));
        }
        overlaps
    }

    /// How many of today's clusters have records of each earlier one.
    pub(super) fn successor_counts(&self, overlaps: &[Overlap]) -> Vec<u32> {
        let mut counts = vec![0; self.names.len()];
        overlaps.iter().for_each(|overlap| counts[overlap.earlier as usize] += 1);
        counts
    }
}
