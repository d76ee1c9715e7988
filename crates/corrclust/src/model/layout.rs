//! From a list of pairs in any order to sorted rows, with loops dropped and repeats combined.
//!
//! This is a radix sort in two passes. The first deals both ends of every pair into buckets of consecutive rows,
//! straight into the final arrays. The second sorts each bucket where it lies, which the cache can hold.

use std::slice::IterMut;

use super::blocks::blocks;
use super::{Pair, Repeats, Vertex, Weight};
use crate::Error;
use crate::work::parallel::{self, GRAIN};

/// More buckets or more tasks in the first pass would make their many small pieces slow to write.
const MAX_BUCKETS: usize = 1024;
const MAX_DEALERS: usize = 128;
/// A row's place in its bucket is a `u16`.
const MAX_ROWS_PER_BUCKET: usize = 1 << 16;

/// Every pair in the rows of both its ends, ascending.
pub(super) struct Layout {
    pub offsets: Vec<usize>,
    pub targets: Vec<Vertex>,
    /// The bits of real weights, so that their integer units can take their place.
    pub weight_bits: Vec<Weight>,
    /// How many pairs of a vertex with itself were dropped.
    pub loops: usize,
    /// How many listings repeated an earlier pair.
    pub repeats: usize,
}

#[inline]
pub(super) fn to_bits(weight: f64) -> Weight {
    weight.to_bits() as Weight
}

#[inline]
pub(super) fn from_bits(bits: Weight) -> f64 {
    f64::from_bits(bits as u64)
}

/// Where one task writes its entries of one bucket.
struct Slots<'a> {
    rows: IterMut<'a, u16>,
    targets: IterMut<'a, Vertex>,
    weight_bits: IterMut<'a, Weight>,
}

impl Layout {
    pub fn new(vertices: usize, pairs: Vec<Pair>, repeats: Repeats) -> Result<Self, Error> {
        let wanted_buckets = (2 * pairs.len() / GRAIN).clamp(1, MAX_BUCKETS);
        let rows_per_bucket = vertices.div_ceil(wanted_buckets).next_power_of_two().min(MAX_ROWS_PER_BUCKET);
        let (shift, buckets) = (rows_per_bucket.ilog2(), vertices.div_ceil(rows_per_bucket));
        let per_dealer = pairs.len().div_ceil(MAX_DEALERS).max(GRAIN);

        let tally = |range: std::ops::Range<usize>| count(&pairs[range.clone()], range.start, vertices, shift, buckets);
        let counts = parallel::map_ranges(pairs.len(), per_dealer, tally).into_iter().collect::<Result<Vec<_>, _>>()?;
        let lengths: Vec<usize> = (0..buckets).map(|bucket| counts.iter().map(|own| own[bucket]).sum()).collect();
        let entries: usize = lengths.iter().sum();
        let loops = pairs.len() - entries / 2;

        let (mut rows, mut targets, mut weight_bits) = (vec![0; entries], vec![0; entries], vec![0; entries]);
        let mut slots: Vec<Vec<Slots>> = counts.iter().map(|_| Vec::with_capacity(buckets)).collect();
        let piece_lengths = || (0..buckets).flat_map(|bucket| counts.iter().map(move |own| own[bucket]));
        let pieces = parallel::pieces(&mut rows, piece_lengths()).zip(
            parallel::pieces(&mut targets, piece_lengths()).zip(parallel::pieces(&mut weight_bits, piece_lengths())),
        );
        for (dealer, (rows, (targets, bits))) in (0..counts.len()).cycle().zip(pieces) {
            slots[dealer].push(Slots {
                rows: rows.iter_mut(),
                targets: targets.iter_mut(),
                weight_bits: bits.iter_mut(),
            });
        }
        let dealers = pairs.chunks(per_dealer).map(<[_]>::len).zip(slots).collect();
        parallel::consume(pairs, dealers, |pairs, slots| deal(pairs, slots, shift));

        let mut offsets = vec![0; vertices + 1];
        let each = || lengths.iter().copied();
        let tasks = offsets[1..].chunks_mut(rows_per_bucket).zip(parallel::pieces(&mut rows, each()));
        let tasks = tasks.zip(parallel::pieces(&mut targets, each()).zip(parallel::pieces(&mut weight_bits, each())));
        let kept = parallel::map_tasks(tasks, |((ends, rows), (targets, bits))| {
            sort_bucket(ends, rows, targets, bits, repeats)
        });
        drop(rows);

        let starts: Vec<usize> = parallel::starts(kept.iter().copied()).collect();
        parallel::map_chunks(&mut offsets[1..], rows_per_bucket, |first, ends| {
            ends.iter_mut().for_each(|end| *end += starts[first >> shift]);
        });
        let repeats = (entries - offsets[vertices]) / 2;
        if repeats > 0 {
            targets = close_gaps(targets, &lengths, &kept);
            weight_bits = close_gaps(weight_bits, &lengths, &kept);
        }
        Ok(Self { offsets, targets, weight_bits, loops, repeats })
    }

    /// Adds each pair once to a list, the last row first. The rows are freed as that goes.
    pub fn append_to(mut self, pairs: &mut Vec<Pair>) {
        for block in blocks(&self.offsets, 64 * GRAIN).into_iter().rev() {
            for u in block.clone() {
                let row = self.offsets[u as usize]..self.offsets[u as usize + 1];
                let later = self.targets[row.clone()].iter().zip(&self.weight_bits[row]).filter(|&(&v, _)| u < v);
                pairs.extend(later.map(|(&v, &bits)| Pair::new(u, v, from_bits(bits))));
            }
            self.targets.truncate(self.offsets[block.start as usize]);
            self.weight_bits.truncate(self.targets.len());
            self.targets.shrink_to_fit();
            self.weight_bits.shrink_to_fit();
        }
    }

    /// Gives each pair `u < v` a new weight, and returns the sum of the positive ones.
    pub fn reweigh(&mut self, weight: impl Fn(Pair) -> f64 + Sync) -> f64 {
        let (Self { offsets, targets, weight_bits, .. }, mut positive) = (self, 0.0);
        let (blocks, offset) = (blocks(offsets, 2 * GRAIN), |v: Vertex| offsets[v as usize]);
        let pieces = parallel::pieces(weight_bits, blocks.iter().map(|block| offset(block.end) - offset(block.start)));
        let sums = parallel::map_tasks(blocks.iter().cloned().zip(pieces), |(block, piece)| {
            let (mut slots, mut twice_positive) = (piece.iter_mut(), 0.0);
            for u in block {
                for (&v, slot) in targets[offset(u)..offset(u + 1)].iter().zip(&mut slots) {
                    let weight = weight(Pair::new(u.min(v), u.max(v), from_bits(*slot)));
                    (*slot, twice_positive) = (to_bits(weight), twice_positive + weight.max(0.0));
                }
            }
            twice_positive
        });
        sums.into_iter().for_each(|twice| positive += twice / 2.0);
        positive
    }
}

/// Checks the pairs, of which the first has the index `first`, and counts their entries in each bucket.
fn count(pairs: &[Pair], first: usize, vertices: usize, shift: u32, buckets: usize) -> Result<Vec<usize>, Error> {
    let mut counts = vec![0; buckets];
    for (index, &Pair { u, v, weight }) in (first..).zip(pairs) {
        if u.max(v) as usize >= vertices {
            return Err(Error::VertexOutOfRange { vertex: u.max(v), count: vertices });
        }
        if !weight.is_finite() {
            return Err(Error::NotFinite(index));
        }
        counts[(u >> shift) as usize] += usize::from(u != v);
        counts[(v >> shift) as usize] += usize::from(u != v);
    }
    Ok(counts)
}

fn deal(pairs: &[Pair], mut slots: Vec<Slots>, shift: u32) {
    for &Pair { u, v, weight } in pairs.iter().filter(|pair| pair.u != pair.v) {
        for (row, target) in [(u, v), (v, u)] {
            let slots = &mut slots[(row >> shift) as usize];
            let (Some(a), Some(b), Some(c)) = (slots.rows.next(), slots.targets.next(), slots.weight_bits.next())
            else {
                unreachable!("the entries were counted");
            };
            (*a, *b, *c) = ((row & ((1 << shift) - 1)) as u16, target, to_bits(weight));
        }
    }
}

/// Sorts the entries of a bucket into its rows, and notes where each `ends`. Returns how many entries are left.
fn sort_bucket(
    ends: &mut [usize],
    rows: &[u16],
    targets: &mut [Vertex],
    weight_bits: &mut [Weight],
    repeats: Repeats,
) -> usize {
    rows.iter().for_each(|&row| ends[usize::from(row)] += 1);
    let mut next = 0;
    for end in &mut *ends {
        next += std::mem::replace(end, next);
    }
    // A key holds the target above the entry's place, so that plain integers are sorted.
    let mut keys = vec![0_u64; rows.len()];
    for (place, (&row, &target)) in (0..).zip(rows.iter().zip(&*targets)) {
        keys[ends[usize::from(row)]] = u64::from(target) << 32 | place;
        ends[usize::from(row)] += 1;
    }
    let given = weight_bits.to_vec();
    let (mut first, mut kept, mut listings) = (0, 0, Vec::new());
    for end in ends {
        let row = &mut keys[std::mem::replace(&mut first, *end)..*end];
        sort_row(row);
        for same in row.chunk_by(|a, b| a >> 32 == b >> 32) {
            targets[kept] = (same[0] >> 32) as Vertex;
            weight_bits[kept] = given[same[0] as u32 as usize];
            if same.len() > 1 {
                listings.clear();
                listings.extend(same.iter().map(|&key| from_bits(given[key as u32 as usize])));
                weight_bits[kept] = to_bits(repeats.combine(&mut listings));
            }
            kept += 1;
        }
        *end = kept;
    }
    kept
}

/// Sorts keys by their targets. In a short row, the place of one is the number of smaller targets, which takes no
/// branch to count.
#[inline]
fn sort_row(keys: &mut [u64]) {
    fn by_counting<const LEN: usize>(keys: &mut [u64]) -> bool {
        let (mut targets, mut sorted, mut taken) = ([i32::MAX; LEN], [0; LEN], 0_u32);
        targets.iter_mut().zip(&*keys).for_each(|(target, key)| *target = (key >> 32) as i32);
        for (target, &key) in targets.iter().zip(&*keys) {
            let place = targets.iter().map(|other| u32::from(other < target)).sum::<u32>();
            sorted[place as usize % LEN] = key;
            taken |= 1 << place;
        }
        // A target that repeats has taken one place twice.
        let are_distinct = taken.count_ones() as usize == keys.len();
        if are_distinct {
            keys.copy_from_slice(&sorted[..keys.len()]);
        }
        are_distinct
    }
    let is_done = match keys.len() {
        0..=1 => true,
        2..=16 => by_counting::<16>(keys),
        17..=32 => by_counting::<32>(keys),
        _ => false,
    };
    if !is_done {
        keys.sort_unstable();
    }
}

/// Keeps the first `kept` entries of each bucket.
fn close_gaps<T: Copy + Default + Send + Sync>(entries: Vec<T>, lengths: &[usize], kept: &[usize]) -> Vec<T> {
    let mut closed = vec![T::default(); kept.iter().sum()];
    let tasks = lengths.iter().copied().zip(parallel::pieces(&mut closed, kept.iter().copied())).collect();
    parallel::consume(entries, tasks, |from, to| to.copy_from_slice(&from[..to.len()]));
    closed
}
