//! What the clusters are called, unless that is simply their smallest member.
//!
//! Earlier names go by overlap, the greatest first: each to one cluster, and each cluster takes one. Every other
//! cluster gets a name from the [`Mint`].

use std::cmp::Reverse;

use arrow_array::{ArrayRef, LargeStringArray};
use arrow_schema::DataType;
use corrclust::analysis::Clustering;
use corrclust_io::{Error, Ids, Result, retyped};

use super::mint::Mint;
use super::previous::Overlap;
use super::{Frozen, Previous};
use crate::Dataset;

/// Some names, and the type of a column that holds them all.
pub(crate) struct Names {
    pub texts: Vec<String>,
    pub data_type: DataType,
}

impl Names {
    /// The name of each cluster by its label, if there are earlier clusters or the names are to be opaque.
    pub fn of(dataset: &Dataset, clustering: &Clustering) -> Option<Self> {
        let (ids, binding) = (&dataset.ids, &dataset.binding);
        let previous = binding.previous.as_ref();
        let mut texts = match previous {
            Some(previous) if !previous.is_renamed => previous.inherited(clustering, binding.frozen(), ids),
            None if !binding.has_opaque_names => return None,
            _ => vec![String::new(); clustering.sizes().len()],
        };
        let wanted = previous.and_then(|previous| previous.type_of("cluster_id")).unwrap_or_else(|| {
            let of_ids = ids.name_array(0..0).map_or(DataType::Utf8, |names| names.data_type().clone());
            if of_ids.is_integer() { DataType::Int64 } else { of_ids }
        });
        let mut mint = None;
        for (label, name) in (0..).zip(&mut texts).filter(|(_, name)| name.is_empty()) {
            let new = || Mint::new(previous, ids, &wanted, binding.whole.unwrap_or_else(|| dataset.digest()));
            *name = mint.get_or_insert_with(new).name(clustering.members(label));
        }
        Some(Self::new(texts, wanted))
    }

    /// In the wanted type, or else in the nearest that holds them.
    pub fn new(texts: Vec<String>, wanted: DataType) -> Self {
        let wider = wanted.is_numeric().then_some(DataType::Int64);
        let holds_all = |data_type: &DataType| retyped(&column(texts.iter()), data_type).is_some();
        let data_type = [wanted].into_iter().chain(wider).find(holds_all).unwrap_or(DataType::Utf8);
        Self { texts, data_type }
    }

    /// A column of the names with these numbers.
    pub fn column(&self, numbers: impl Iterator<Item = u32>) -> Result<ArrayRef> {
        let texts = column(numbers.map(|number| &self.texts[number as usize]));
        retyped(&texts, &self.data_type).ok_or_else(|| Error::new("the names of the clusters do not fit one column"))
    }
}

fn column<'a>(texts: impl Iterator<Item = &'a String>) -> ArrayRef {
    std::sync::Arc::new(texts.map(Some).collect::<LargeStringArray>())
}

/// Whether the name of a record's cluster shows an id: it is one, it has the record's between two marks, or it is one
/// that release 0.3 made of an id.
pub(super) fn holds_an_id(name: &str, record: &str, ids: &Ids) -> bool {
    let id = record.split_once('/').filter(|_| ids.has_sources()).map_or(record, |(_, id)| id);
    let stands_alone = |(at, _)| {
        !name[..at].ends_with(char::is_alphanumeric) && !name[at + id.len()..].starts_with(char::is_alphanumeric)
    };
    let is_code = |code: &str| code.len() == 6 && code.bytes().all(|byte| byte.is_ascii_hexdigit());
    ids.find(name).is_some()
        || name.match_indices(id).any(stands_alone)
        || name.rsplit_once('~').is_some_and(|(_, code)| is_code(code))
}

impl Previous {
    /// The earlier name of each cluster, or an empty one.
    fn inherited(&self, clustering: &Clustering, frozen: Option<&Frozen>, ids: &Ids) -> Vec<String> {
        let overlaps = self.overlaps(clustering);
        let successors = self.successor_counts(&overlaps);
        let (mut plain, mut contested) = (Vec::new(), Vec::new());
        for origins in overlaps.chunk_by(|a, b| a.cluster == b.cluster) {
            let is_plain = origins.len() == 1 && successors[origins[0].earlier as usize] == 1;
            if is_plain { &mut plain } else { &mut contested }.extend_from_slice(origins);
        }
        // An updated record takes no name away from records that stayed where they were.
        let mut stayed = hashbrown::HashSet::new();
        for origins in contested.chunk_by(|a, b| a.cluster == b.cluster) {
            let members = clustering.members(origins[0].cluster).iter().filter(|&&v| frozen.is_some_and(|f| f.has(v)));
            stayed.extend(members.map(|&v| (origins[0].cluster, self.clusters[v as usize])));
        }
        // Of equal overlaps, the one wins that has the record whose id is the name, and then the least name.
        contested.sort_by_cached_key(|&Overlap { cluster, earlier, shared }| {
            let name = &self.names[earlier as usize];
            let has_namesake = ids.find(name).is_some_and(|v| clustering.label(v) == cluster);
            (!stayed.contains(&(cluster, earlier)), Reverse(shared), !has_namesake, name.len(), name, cluster)
        });

        let (mut names, mut is_given) = (vec![String::new(); clustering.sizes().len()], vec![false; self.names.len()]);
        for Overlap { cluster, earlier, .. } in plain.into_iter().chain(contested) {
            if names[cluster as usize].is_empty() && !std::mem::replace(&mut is_given[earlier as usize], true) {
                names[cluster as usize].clone_from(&self.names[earlier as usize]);
            }
        }
        names
    }
}
