//! What a move pays for the limits on size and number.
//!
//! A full cluster blocks every single move into it, and one of the least size every move out. So annealing lets the
//! sizes stray, at a price for each record too many or too few. A swap is then two moves, of which the second earns
//! back what the first paid.

use smallvec::SmallVec;

use crate::model::{INFEASIBLE, Label, Limits, Weight};
use crate::work::GOLDEN;

/// A vertex that may have to join a cluster that it has no pair with considers at most this many.
const STRANGERS: usize = 8;

/// How moves are held to the limits.
#[derive(Clone, Copy, PartialEq)]
pub enum Enforcement {
    /// No move takes the clusters further from the limits.
    Strict,
    /// Only the largest size counts, strictly. That is for building parts of clusters.
    MaxSizeOnly,
    /// A move pays this for each step away from the limits, and earns it for each step towards them.
    Priced(f64),
    /// A move must bring the clusters within the limits.
    Restoring,
}

pub struct Pricing {
    pub enforcement: Enforcement,
    /// With no more clusters than the least size leaves room for.
    limits: Limits,
    /// The fewest clusters that the largest size leaves room in.
    least_clusters: u32,
    clusters: u32,
    /// The records too many or too few, over all clusters.
    stray_records: i64,
    /// Each cluster as `(size, label)`, by the size that it had when they were listed. Those before `next` have changed.
    by_size: Vec<(u32, u32)>,
    next: usize,
}

impl Pricing {
    /// For clusters of these sizes, by label.
    pub fn new(limits: Limits, sizes: &[u32]) -> Self {
        let records: u32 = sizes.iter().sum();
        let limits = match limits.force_joins() {
            true => Limits { max_clusters: limits.most_clusters(records), ..limits },
            false => limits,
        };
        let clusters = sizes.iter().filter(|&&size| size > 0).count() as u32;
        let stray_records = sizes.iter().map(|&size| strays(limits, size)).sum();
        let least_clusters = records.div_ceil(limits.max_size);
        Self {
            enforcement: Enforcement::Strict,
            limits,
            least_clusters,
            clusters,
            stray_records,
            by_size: Vec::new(),
            next: 0,
        }
    }

    /// How many clusters there are too many.
    pub fn surplus(&self) -> usize {
        self.clusters.saturating_sub(self.limits.max_clusters) as usize
    }

    /// The steps to a clustering within the limits: records too many or too few, and clusters too many.
    pub fn distance(&self) -> i64 {
        self.stray_records + self.surplus() as i64
    }

    /// Whether a cluster of this size, unless that is 0, is too large or too small.
    pub fn strays(&self, size: u32) -> bool {
        strays(self.limits, size) > 0
    }

    /// Whether a vertex may have to join a cluster that does not pull it.
    pub fn forces_joins(&self) -> bool {
        self.limits.force_joins() && self.enforcement != Enforcement::MaxSizeOnly
    }

    /// What a vertex of this size pays to go from a cluster of one size to one of another, if it may.
    #[inline]
    pub fn toll(&self, size: u32, from: u32, to: u32) -> Option<Weight> {
        // No price could bring the number of clusters back, so no move takes it out of its range.
        let keeps_count = match to {
            0 => self.clusters < self.limits.max_clusters,
            _ => from > size || self.clusters > self.least_clusters,
        };
        let steps = || self.change(size, from, to) - i64::from(from == size && self.surplus() > 0);
        match self.enforcement {
            Enforcement::MaxSizeOnly => (to + size <= self.limits.max_size).then_some(0),
            Enforcement::Strict => (keeps_count && to + size <= self.limits.max_size && steps() <= 0).then_some(0),
            Enforcement::Restoring => (keeps_count && self.distance() + steps() == 0).then_some(0),
            Enforcement::Priced(price) => {
                keeps_count.then(|| ((price * steps() as f64) as Weight).clamp(-INFEASIBLE, INFEASIBLE))
            }
        }
    }

    #[inline]
    fn change(&self, size: u32, from: u32, to: u32) -> i64 {
        let strays = |size| strays(self.limits, size);
        strays(from - size) - strays(from) + strays(to + size) - strays(to)
    }

    /// Notes that a vertex of this size has moved between two clusters. `sizes` are those after the move.
    pub fn moved(&mut self, size: u32, from: u32, to: u32, sizes: &[u32]) {
        let (left, joined) = (sizes[from as usize], sizes[to as usize]);
        self.stray_records += self.change(size, left + size, joined - size);
        self.clusters = self.clusters + u32::from(joined == size) - u32::from(left == 0);
        if joined == size && !self.by_size.is_empty() {
            self.by_size.push((size, to));
        }
    }

    /// Some clusters for a vertex to consider beside those of its neighbours: all if they are few, and else a small
    /// one and others at random.
    pub fn strangers(&mut self, sizes: &[u32], salt: u32) -> SmallVec<[u32; STRANGERS]> {
        let has_changed = |&(size, label): &(u32, u32)| sizes[label as usize] != size;
        let is_few = self.by_size.len() <= STRANGERS;
        while !is_few && self.by_size.get(self.next).is_some_and(has_changed) {
            self.next += 1;
        }
        if self.next == self.by_size.len() || self.by_size.len() > 2 * self.clusters as usize {
            // Only the first listing need look at every label: a cluster that is founded later is added above.
            let mut labels: Vec<Label> = match self.by_size.is_empty() {
                true => (0..sizes.len() as u32).collect(),
                false => self.by_size.iter().map(|entry| entry.1).collect(),
            };
            labels.retain(|&label| sizes[label as usize] > 0);
            (self.by_size, self.next) = (labels.into_iter().map(|label| (sizes[label as usize], label)).collect(), 0);
            self.by_size.sort_unstable();
            self.by_size.dedup();
        }
        let count = self.by_size.len();
        let drawn =
            |i: usize| ((u64::from(salt.wrapping_add(i as u32).wrapping_mul(GOLDEN)) * count as u64) >> 32) as usize;
        let place = |i| {
            if count <= STRANGERS {
                i
            } else if i == 0 {
                self.next
            } else {
                drawn(i)
            }
        };
        let wanted = if count <= STRANGERS { count } else { STRANGERS / 2 };
        (0..wanted).map(|i| self.by_size[place(i)].1).filter(|&label| sizes[label as usize] > 0).collect()
    }
}

/// The records that a cluster of this size has too many or too few.
#[inline]
fn strays(limits: Limits, size: u32) -> i64 {
    let missing = if size == 0 { 0 } else { limits.min_size.saturating_sub(size) };
    i64::from(missing + size.saturating_sub(limits.max_size))
}
