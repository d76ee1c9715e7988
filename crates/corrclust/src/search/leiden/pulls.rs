//! Adding up the entries of rows by label, in tables with a slot for each label.

use std::sync::Mutex;

use crate::Label;
use crate::work::prefetch;

/// The tables that no task is using. Each thread ends up making one.
#[derive(Default)]
pub struct PullTables {
    idle: Mutex<Vec<(Vec<f32>, Vec<u32>)>>,
}

impl PullTables {
    /// A table for labels below `labels`.
    pub fn take(&self, labels: usize) -> Pulls<'_> {
        let idle = self.idle.lock().expect("nothing panics under this lock").pop();
        let (sums, seen) =
            idle.filter(|(sums, _)| sums.len() >= labels).unwrap_or_else(|| (vec![0.0; labels], Vec::new()));
        Pulls { sums, seen, count: 0, home: self }
    }

    /// Frees them, where far fewer labels are to come.
    pub fn release(&self) {
        self.idle.lock().expect("nothing panics under this lock").clear();
    }
}

/// The excess towards each label.
pub struct Pulls<'a> {
    sums: Vec<f32>,
    /// The first `count` are the labels that have a sum. One whose sum has passed through 0 stands twice.
    seen: Vec<u32>,
    count: usize,
    home: &'a PullTables,
}

impl Pulls<'_> {
    #[inline(always)]
    pub fn add(&mut self, entries: impl ExactSizeIterator<Item = (u32, f32)>) {
        if self.seen.len() < self.count + entries.len() {
            self.seen.resize(2 * (self.count + entries.len()), 0);
        }
        let (sums, seen, mut count) = (&mut self.sums[..], &mut self.seen[..], self.count);
        for (label, excess) in entries {
            let sum = &mut sums[label as usize];
            seen[count] = label;
            count += usize::from(sum.to_bits() == 0);
            *sum += excess;
        }
        self.count = count;
    }

    /// Begins to bring a sum into the cache.
    #[inline(always)]
    pub fn fetch(&self, label: Label) {
        prefetch(&self.sums, label as usize);
    }

    /// Removes one sum.
    #[inline(always)]
    pub fn take(&mut self, label: Label) -> f32 {
        std::mem::take(&mut self.sums[label as usize])
    }

    /// Hands over all sums. The table is empty once they have been taken.
    #[inline(always)]
    pub fn drain(&mut self) -> impl ExactSizeIterator<Item = (u32, f32)> {
        let sums = &mut self.sums[..];
        let seen = &self.seen[..std::mem::take(&mut self.count)];
        seen.iter().map(|&label| (label, std::mem::take(&mut sums[label as usize])))
    }

    /// Empties the table into a row, but for the label `own` and sums of 0.
    #[inline(always)]
    pub fn move_into(&mut self, own: Label, targets: &mut Vec<u32>, excesses: &mut Vec<f32>) {
        self.take(own);
        let mut end = targets.len();
        targets.resize(end + self.count, 0);
        excesses.resize(end + self.count, 0.0);
        for (label, sum) in self.drain() {
            (targets[end], excesses[end]) = (label, sum);
            end += usize::from(sum != 0.0);
        }
        targets.truncate(end);
        excesses.truncate(end);
    }
}

impl Drop for Pulls<'_> {
    fn drop(&mut self) {
        let table = (std::mem::take(&mut self.sums), std::mem::take(&mut self.seen));
        self.home.idle.lock().expect("nothing panics under this lock").push(table);
    }
}
