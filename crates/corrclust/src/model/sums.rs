//! Adding up the entries of rows by label.

use super::{Label, Weight};
use crate::work::GOLDEN;

/// Up to this many labels each have a slot of their own. Beyond, the table follows the row, and stays in the cache.
const DIRECT_LABELS: usize = 1 << 12;
const LEAST_SLOTS: usize = 1 << 10;
const FREE: u32 = u32::MAX;
/// Up to this many labels are sorted by comparing each with all.
const FEW_LABELS: usize = 32;

/// Sums of weights by label, in a table whose size does not grow with the instance.
pub(crate) struct Sums {
    labels: usize,
    /// Open addressing; `mask + 1` slots are in use. A label of `FREE` goes with a sum of 0.
    slots: Vec<(u32, Weight)>,
    mask: usize,
    /// A label is hashed by this factor and shift.
    hash: (u32, u32),
    /// The first `len` are the slots taken; one spare entry lets `add` write without a branch.
    taken: Vec<u32>,
    len: usize,
}

impl Sums {
    /// For labels below `labels`.
    pub fn new(labels: usize) -> Self {
        Self { labels, slots: Vec::new(), mask: 0, hash: (1, 0), taken: Vec::new(), len: 0 }
    }

    /// Makes room for this many entries. The table is empty.
    #[inline]
    pub fn expect(&mut self, entries: usize) {
        debug_assert_eq!(self.len, 0);
        let is_direct = self.labels <= DIRECT_LABELS.max(4 * entries);
        let slots = if is_direct { self.labels } else { LEAST_SLOTS.max(4 * entries) }.next_power_of_two();
        self.hash = if is_direct { (1, 0) } else { (GOLDEN, u32::BITS - slots.ilog2()) };
        self.mask = slots - 1;
        if self.slots.len() < slots {
            self.slots.resize(slots, (FREE, 0));
            self.taken.resize(slots + 1, 0);
        }
    }

    /// Adds a weight, which may be `FORBIDDEN`.
    #[inline]
    pub fn add(&mut self, label: Label, weight: Weight) {
        let mut index = (label.wrapping_mul(self.hash.0) >> self.hash.1) as usize;
        // Whether the slot is free or has the label cannot be predicted, so one branch must test for both.
        while (self.slots[index].0 ^ label).min(self.slots[index].0 ^ FREE) != 0 {
            index = (index + 1) & self.mask;
        }
        let slot = &mut self.slots[index];
        self.taken[self.len] = index as u32;
        self.len += usize::from(slot.0 == FREE);
        *slot = (label, slot.1.saturating_add(weight));
    }

    /// Hands over the sums by ascending label, and empties the table. `order` is scratch.
    #[inline]
    pub fn drain_sorted(&mut self, order: &mut Vec<u64>, mut take: impl FnMut(u32, Weight)) {
        let taken = &self.taken[..std::mem::take(&mut self.len)];
        order.clear();
        if taken.len() <= FEW_LABELS {
            // The place of a label is the number of smaller ones, which takes no branch to count.
            let mut labels = [i32::MAX; FEW_LABELS];
            labels.iter_mut().zip(taken).for_each(|(label, &index)| *label = self.slots[index as usize].0 as i32);
            order.resize(taken.len(), 0);
            for (label, &index) in labels.iter().zip(taken) {
                order[labels.iter().map(|other| u32::from(other < label)).sum::<u32>() as usize] = index.into();
            }
        } else {
            order.extend(taken.iter().map(|&index| u64::from(self.slots[index as usize].0) << 32 | u64::from(index)));
            order.sort_unstable();
        }
        for &key in &*order {
            let (label, sum) = std::mem::replace(&mut self.slots[key as u32 as usize], (FREE, 0));
            take(label, sum);
        }
    }
}
