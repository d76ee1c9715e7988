//! Limits on the size and the number of clusters.

use super::{Label, compact};
use crate::Infeasible;

/// Hard limits on the clusters. A size counts the vertices of the problem. The default limits nothing.
///
/// ```
/// use corrclust::{Limits, Pair, Problem, Rules, Settings};
///
/// // Three enemies, and only two camps.
/// let pairs = vec![Pair::new(0, 1, -1.0), Pair::new(1, 2, -2.0), Pair::new(0, 2, -3.0)];
/// let rules = Rules { limits: Limits { max_clusters: 2, ..Limits::NONE }, ..Rules::default() };
/// let problem = Problem::builder(3, pairs).rules(rules).build()?;
/// assert_eq!(corrclust::solve(&problem, &Settings::default())?.labels, [0, 0, 1]);
/// # Ok::<(), corrclust::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// No cluster is larger.
    pub max_size: u32,
    /// No cluster is smaller.
    pub min_size: u32,
    /// There are no more clusters.
    pub max_clusters: u32,
}

/// One of the [`Limits`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    /// [`Limits::max_size`]
    MaxSize,
    /// [`Limits::min_size`]
    MinSize,
    /// [`Limits::max_clusters`]
    MaxClusters,
}

impl Limit {
    /// All three.
    pub const ALL: [Self; 3] = [Self::MaxSize, Self::MinSize, Self::MaxClusters];

    /// The name of its field.
    pub fn name(self) -> &'static str {
        ["max_size", "min_size", "max_clusters"][self as usize]
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self::NONE
    }
}

impl Limits {
    /// Allows every clustering.
    pub const NONE: Self = Self { max_size: u32::MAX, min_size: 1, max_clusters: u32::MAX };

    /// The value of one limit.
    pub fn get(self, limit: Limit) -> u32 {
        match limit {
            Limit::MaxSize => self.max_size,
            Limit::MinSize => self.min_size,
            Limit::MaxClusters => self.max_clusters,
        }
    }

    /// A limit that a clustering breaks, with the size or the number of clusters that breaks it.
    pub fn broken_by(self, labels: &[Label]) -> Option<(Limit, u32)> {
        if self == Self::NONE {
            return None;
        }
        let mut sizes = vec![0; labels.len()];
        compact(labels.iter().copied()).into_iter().for_each(|label| sizes[label as usize] += 1);
        self.broken_by_sizes(&sizes)
    }

    /// The same for clusters of these sizes, of which 0 stands for no cluster.
    pub(crate) fn broken_by_sizes(self, sizes: &[u32]) -> Option<(Limit, u32)> {
        let sizes = sizes.iter().copied().filter(|&size| size > 0);
        let count = sizes.clone().count() as u32;
        let large = sizes.clone().find(|&size| size > self.max_size).map(|size| (Limit::MaxSize, size));
        let small = || sizes.clone().find(|&size| size < self.min_size).map(|size| (Limit::MinSize, size));
        large.or_else(small).or((count > self.max_clusters).then_some((Limit::MaxClusters, count)))
    }

    /// Whether they can force vertices together that nothing attracts. Components are then not independent, and
    /// leaving every vertex alone may be no answer.
    pub(crate) fn force_joins(self) -> bool {
        self.min_size > 1 || self.max_clusters < u32::MAX
    }

    /// The most clusters that so many records can form.
    pub(crate) fn most_clusters(self, records: u32) -> u32 {
        self.max_clusters.min(records / self.min_size.max(1))
    }

    /// Only those limits that some clustering of so many records would break.
    pub(crate) fn binding(self, records: u32) -> Self {
        let unless_met = |most: u32| if most < records { most } else { u32::MAX };
        let min_size = if records == 0 { 1 } else { self.min_size.max(1) };
        Self { max_size: unless_met(self.max_size), min_size, max_clusters: unless_met(self.max_clusters) }
    }

    /// Refuses limits that no sizes of clusters can meet, whatever the other rules.
    pub(super) fn check(self, records: u32) -> Result<(), Infeasible> {
        let Self { max_size, min_size, max_clusters } = self;
        if min_size > max_size {
            Err(Infeasible::SizesCross { min_size, max_size })
        } else if (1..min_size).contains(&records) {
            Err(Infeasible::TooFewRecords { records, min_size })
        } else if u64::from(max_size) * u64::from(max_clusters) < records.into() {
            Err(Infeasible::TooManyRecords { records, max_size, max_clusters })
        } else if u64::from(max_size) * u64::from(self.most_clusters(records)) < records.into() {
            Err(Infeasible::Indivisible { records, min_size, max_size })
        } else {
            Ok(())
        }
    }
}
