//! The change log.

use corrclust::analysis::Clustering;

use super::Previous;
use super::previous::Overlap;

/// What became of a cluster.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ChangeKind {
    /// It has only new records.
    New,
    /// It has one earlier cluster, and new records.
    Grown,
    /// It has records of several earlier clusters.
    Merged,
    /// The records of the earlier cluster are now in several.
    Split,
    /// Some records of the earlier cluster have gone.
    Shrunk,
    /// All of them have.
    Gone,
    /// An opaque name has replaced the earlier one.
    Renamed,
}

impl ChangeKind {
    /// Every kind, in order.
    pub const ALL: [Self; 7] =
        [Self::New, Self::Grown, Self::Merged, Self::Split, Self::Shrunk, Self::Gone, Self::Renamed];

    /// Its name in the change log.
    pub fn name(self) -> &'static str {
        ["new", "grown", "merged", "split", "shrunk", "gone", "renamed"][self as usize]
    }
}

/// One row of the change log.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Change {
    /// What happened.
    pub kind: ChangeKind,
    /// The label of today's cluster, unless it has gone.
    pub cluster: Option<u32>,
    /// The number of the earlier one, unless it is new.
    pub earlier: Option<u32>,
    /// How many records the two have in common.
    pub shared: u32,
}

impl Previous {
    /// Every cluster that is not as it was. One that is both merged and split has a row for each.
    pub fn changes(&self, clustering: &Clustering) -> Vec<Change> {
        let overlaps = self.overlaps(clustering);
        let (successors, mut remaining) = (self.successor_counts(&overlaps), vec![0; self.names.len()]);
        overlaps.iter().for_each(|overlap| remaining[overlap.earlier as usize] += overlap.shared);
        let (mut changes, mut is_new) = (Vec::new(), vec![true; clustering.sizes().len()]);
        for origins in overlaps.chunk_by(|a, b| a.cluster == b.cluster) {
            for &Overlap { cluster, earlier, shared } in origins {
                is_new[cluster as usize] = false;
                let (is_merged, at) = (origins.len() > 1, earlier as usize);
                let kinds = [
                    (ChangeKind::Merged, is_merged),
                    (ChangeKind::Split, successors[at] > 1),
                    (ChangeKind::Grown, !is_merged && clustering.members(cluster).len() > shared as usize),
                    (ChangeKind::Shrunk, remaining[at] < self.sizes[at]),
                    (ChangeKind::Renamed, self.is_renamed),
                ];
                let row = |(kind, _)| Change { kind, cluster: Some(cluster), earlier: Some(earlier), shared };
                changes.extend(kinds.into_iter().filter(|&(_, applies)| applies).map(row));
            }
        }
        let new =
            (0..).zip(is_new).filter(|&(_, is_new)| is_new).map(|(label, _)| (ChangeKind::New, Some(label), None));
        let gone = (0..).zip(successors).filter(|&(_, count)| count == 0);
        let gone = gone.map(|(earlier, _)| (ChangeKind::Gone, None, Some(earlier)));
        changes.extend(new.chain(gone).map(|(kind, cluster, earlier)| Change { kind, cluster, earlier, shared: 0 }));
        changes.sort_unstable_by_key(|row| (row.kind, row.cluster, row.earlier.map(|at| &self.names[at as usize])));
        changes
    }
}
