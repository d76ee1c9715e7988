//! From a list of pairs in any order to sorted rows, with loops dropped and repeats combined.
//!
//! This is a radix sort in two passes. The first deals both ends of every pair into buckets of consecutive rows,
//! straight into the final arrays. The second sorts each bucket where it lies, which the cache can hold.

use std::slice::IterMut;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u32x16};

use super::blocks::{blocks, spread};
use super::{Pair, Repeats, Vertex, Weight};
use crate::Error;
use crate::work::parallel::{self, GRAIN};
use crate::work::prefetch;

/// More buckets or more tasks in the first pass would make their many small pieces slow to write.
const MAX_BUCKETS: usize = 1024;
const MAX_DEALERS: usize = 128;
/// A row's place in its bucket is a `u16`.
const MAX_ROWS_PER_BUCKET: usize = 1 << 16;
const LANES: usize = 16;

/// Room for targets, and for the bits of their weights.
type Entries<'a> = (&'a mut [Vertex], &'a mut [Weight]);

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
        let kept = parallel::map_tasks(
            tasks,
            |((ends, rows), entries)| dispatch!(Level::new(), simd => sort_bucket(simd, ends, rows, entries, repeats)),
        );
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
            let (targets, mut twice_positive) = (&targets[offset(block.start)..], 0.0);
            for ((u, &v), slot) in spread(offsets, block, |u| u).into_iter().zip(targets).zip(piece) {
                let weight = weight(Pair::new(u.min(v), u.max(v), from_bits(*slot)));
                (*slot, twice_positive) = (to_bits(weight), twice_positive + weight.max(0.0));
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
            // The processor cannot follow so many streams, so each asks for its next cache line.
            prefetch(slots.rows.as_slice(), 32);
            prefetch(slots.targets.as_slice(), 16);
            prefetch(slots.weight_bits.as_slice(), 8);
            let (Some(a), Some(b), Some(c)) = (slots.rows.next(), slots.targets.next(), slots.weight_bits.next())
            else {
                unreachable!("the entries were counted");
            };
            (*a, *b, *c) = ((row & ((1 << shift) - 1)) as u16, target, to_bits(weight));
        }
    }
}

/// Sorts the entries of a bucket into its rows, and notes where each `ends`. Returns how many entries are left.
#[inline(always)]
fn sort_bucket<S: Simd>(
    simd: S,
    ends: &mut [usize],
    rows: &[u16],
    (targets, weight_bits): Entries,
    repeats: Repeats,
) -> usize {
    rows.iter().for_each(|&row| ends[usize::from(row)] += 1);
    let mut next = 0;
    for end in &mut *ends {
        next += std::mem::replace(end, next);
    }
    // The last row too can be read in whole vectors.
    let (mut row_targets, mut row_bits) = (vec![0; rows.len() + 4 * LANES], vec![0; rows.len()]);
    for (&row, (&target, &bits)) in rows.iter().zip(targets.iter().zip(&*weight_bits)) {
        let end = &mut ends[usize::from(row)];
        (row_targets[*end], row_bits[*end]) = (target, bits);
        *end += 1;
    }
    let (mut first, mut kept, mut scratch) = (0, 0, Scratch::default());
    for end in ends {
        let row = (&row_targets[first..], &row_bits[first..*end]);
        let (targets, bits) = (&mut targets[kept..], &mut weight_bits[kept..]);
        let is_placed = match row.1.len().div_ceil(LANES) {
            0..=1 => place_by_counting::<S, 1>(simd, row, (targets, bits)),
            2 => place_by_counting::<S, 2>(simd, row, (targets, bits)),
            3..=4 => place_by_counting::<S, 4>(simd, row, (targets, bits)),
            _ => false,
        };
        kept += if is_placed { row.1.len() } else { scratch.sort_and_combine(row, (targets, bits), repeats) };
        first = std::mem::replace(end, kept);
    }
    kept
}

/// In a short row, the place of an entry is the number of smaller targets, which takes no branch to count. Fails if a
/// target repeats. The row has as many entries as it has weights.
#[inline(always)]
fn place_by_counting<S: Simd, const VECTORS: usize>(
    simd: S,
    (row_targets, row_bits): (&[Vertex], &[Weight]),
    (targets, weight_bits): Entries,
) -> bool {
    let vectors: [_; VECTORS] = std::array::from_fn(|i| u32x16::from_slice(simd, &row_targets[i * LANES..][..LANES]));
    let (in_row, mut taken) = (u64::MAX.checked_shr(u64::BITS - row_bits.len() as u32).unwrap_or(0), 0);
    for (&target, &bits) in row_targets.iter().zip(row_bits) {
        let mut smaller = 0;
        for (i, vector) in vectors.iter().enumerate() {
            smaller |= vector.simd_lt(target).to_bitmask() << (i * LANES);
        }
        let place = (smaller & in_row).count_ones() as usize;
        (targets[place], weight_bits[place]) = (target, bits);
        taken |= 1 << place;
    }
    taken == in_row
}

#[derive(Default)]
struct Scratch {
    /// A key holds the target above the entry's place, so that plain integers are sorted.
    keys: Vec<u64>,
    listings: Vec<f64>,
}

impl Scratch {
    /// Sorts any row, and returns how many entries are left of it.
    fn sort_and_combine(
        &mut self,
        (row_targets, row_bits): (&[Vertex], &[Weight]),
        (targets, weight_bits): Entries,
        repeats: Repeats,
    ) -> usize {
        self.keys.clear();
        self.keys.extend((0..row_bits.len() as u64).zip(row_targets).map(|(place, &v)| u64::from(v) << 32 | place));
        self.keys.sort_unstable();
        let (bits_of, mut kept) = (|key: u64| row_bits[key as u32 as usize], 0);
        for same in self.keys.chunk_by(|a, b| a >> 32 == b >> 32) {
            (targets[kept], weight_bits[kept]) = ((same[0] >> 32) as Vertex, bits_of(same[0]));
            if same.len() > 1 {
                self.listings.clear();
                self.listings.extend(same.iter().map(|&key| from_bits(bits_of(key))));
                weight_bits[kept] = to_bits(repeats.combine(&mut self.listings));
            }
            kept += 1;
        }
        kept
    }
}

/// Keeps the first `kept` entries of each bucket.
fn close_gaps<T: Copy + Default + Send + Sync>(entries: Vec<T>, lengths: &[usize], kept: &[usize]) -> Vec<T> {
    let mut closed = vec![T::default(); kept.iter().sum()];
    let tasks = lengths.iter().copied().zip(parallel::pieces(&mut closed, kept.iter().copied())).collect();
    parallel::consume(entries, tasks, |from, to| to.copy_from_slice(&from[..to.len()]));
    closed
}
