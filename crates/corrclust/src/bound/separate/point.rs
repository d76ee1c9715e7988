//! The current point, arranged by vertex.

use fearless_simd::{f32x16, i32x16, prelude::*};

use crate::model::{Instance, Vertex};
use crate::work::{parallel, prefetch};

/// Rows of a [`Matrix`] are padded to a multiple of this.
pub const LANES: usize = 16;
pub type Block = [f32; LANES];
/// The most columns a [`Matrix`] can have.
pub const MAX_COLUMNS: usize = 1 << 12;
/// The diagonal of a [`Matrix`]. Subtracting a vertex's row thus rules that vertex out.
pub const DIAGONAL: f32 = 64.0;
/// Smaller values count as 0.
const NEGLIGIBLE: f32 = 1e-3;

/// The value of an edge that no path may take.
pub const CLOSED: f32 = -1.0;

/// The pairs with a value above 0.
pub struct Support {
    starts: Vec<u32>,
    entries: Vec<(Vertex, f32)>,
}

impl Support {
    /// Rows longer than this are sorted.
    pub const SORTED: usize = 64;

    pub fn new(n: usize, pairs: impl Iterator<Item = (Vertex, Vertex, f32)> + Clone) -> Self {
        let pairs = pairs.filter(|&(_, _, x)| x > NEGLIGIBLE);
        let mut starts = vec![0_u32; n + 2];
        for (u, v, _) in pairs.clone() {
            starts[u as usize + 2] += 1;
            starts[v as usize + 2] += 1;
        }
        (2..n + 2).for_each(|v| starts[v] += starts[v - 1]);
        let mut entries = vec![(0, 0.0); starts[n + 1] as usize];
        for (u, v, x) in pairs {
            for (from, to) in [(u, v), (v, u)] {
                entries[starts[from as usize + 1] as usize] = (to, x);
                starts[from as usize + 1] += 1;
            }
        }
        starts.pop();
        for ends in starts.windows(2).filter(|ends| (ends[1] - ends[0]) as usize > Self::SORTED) {
            entries[ends[0] as usize..ends[1] as usize].sort_by_key(|entry| entry.0);
        }
        Self { starts, entries }
    }

    /// The support whose rows `fill` appends to a list, each ascending and with no more entries than the instance's.
    pub fn of_rows(instance: &Instance, fill: impl Fn(Vertex, &mut Vec<(Vertex, f32)>) + Sync) -> Self {
        let blocks = instance.map_blocks(|block| {
            let mut entries = Vec::with_capacity(instance.rows(block.clone()).0.len());
            let ends = block.map(|v| {
                fill(v, &mut entries);
                entries.len() as u32
            });
            let ends: Vec<u32> = ends.collect();
            entries.shrink_to_fit();
            (ends, entries)
        });
        let (ends, entries): (Vec<_>, Vec<_>) = blocks.into_iter().unzip();
        let firsts = parallel::starts(entries.iter().map(|entries| entries.len() as u32));
        let ends = ends.iter().zip(firsts).flat_map(|(ends, first)| ends.iter().map(move |end| first + end));
        let mut starts = Vec::with_capacity(instance.vertex_count() + 1);
        starts.push(0);
        ends.for_each(|end| starts.push(end));
        Self { starts, entries: parallel::concat(entries) }
    }

    /// The number of the entry for `v` in the row of `u`, which has one.
    pub fn entry(&self, u: Vertex, v: Vertex) -> u32 {
        self.starts[u as usize] + Self::find(self.row(u), v).expect("the edge is in the support") as u32
    }

    pub fn close(&mut self, entry: u32) {
        self.entries[entry as usize].1 = CLOSED;
    }

    /// Where a vertex stands in a row.
    pub fn find(row: &[(Vertex, f32)], v: Vertex) -> Option<usize> {
        match row.len() {
            ..=Self::SORTED => row.iter().position(|entry| entry.0 == v),
            _ => row.binary_search_by_key(&v, |entry| entry.0).ok(),
        }
    }

    pub fn value(&self, u: Vertex, v: Vertex) -> f32 {
        Self::find(self.row(u), v).map_or(0.0, |place| self.row(u)[place].1)
    }

    #[inline]
    pub fn row(&self, v: Vertex) -> &[(Vertex, f32)] {
        &self.entries[self.starts[v as usize] as usize..self.starts[v as usize + 1] as usize]
    }

    /// The first of two steps that fetch a row ahead of its use.
    #[inline]
    pub fn prefetch_start(&self, v: Vertex) {
        prefetch(&self.starts, v as usize);
    }

    /// The second, for its first two lines of the cache.
    #[inline]
    pub fn prefetch_row(&self, v: Vertex) {
        let start = self.starts[v as usize] as usize;
        prefetch(&self.entries, start);
        prefetch(&self.entries, start + 8);
    }

    pub fn vertex_count(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn entry_count(&self) -> usize {
        self.entries.len()
    }
}

/// The values among some vertices, in full.
#[derive(Clone, Default)]
pub struct Matrix {
    pub stride: usize,
    values: Vec<f32>,
}

impl Matrix {
    /// Makes room for `n` rows, each of which must then be filled before it is read.
    pub fn resize(&mut self, n: usize) {
        self.stride = n.next_multiple_of(LANES);
        self.values.resize(self.values.len().max(n * self.stride), 0.0);
    }

    pub fn of_all(support: &Support) -> Self {
        let (mut matrix, n) = (Self::default(), support.vertex_count());
        matrix.resize(n);
        for v in 0..n {
            matrix.fill_row(v, support.row(v as Vertex).iter().map(|&(u, x)| (u as usize, x)));
        }
        matrix
    }

    /// Entries in one column add up; those in column `i` itself are ignored.
    #[inline]
    pub fn fill_row(&mut self, i: usize, entries: impl Iterator<Item = (usize, f32)>) {
        let row = &mut self.values[i * self.stride..][..self.stride];
        row.fill(0.0);
        entries.for_each(|(j, x)| row[j] += x);
        row[i] = DIAGONAL;
    }

    #[inline]
    pub fn row(&self, i: usize) -> &[f32] {
        &self.values[i * self.stride..][..self.stride]
    }

    #[inline]
    pub fn blocks(&self, i: usize) -> &[Block] {
        self.row(i).as_chunks().0
    }

    #[inline]
    pub fn raise(&mut self, i: usize, j: usize, by: f32) {
        self.values[i * self.stride + j] += by;
        self.values[j * self.stride + i] += by;
    }
}

/// Adds `factor * row` to `field`, and returns the place of the greatest `score` if any is positive.
/// `salt` decides among scores that agree to three digits.
#[inline(always)]
pub fn add_and_pick<'a, S: Simd>(
    simd: S,
    field: &mut [f32],
    (factor, row): (f32, impl Iterator<Item = &'a Block>),
    salt: u32,
    score: impl Fn(f32x16<S>) -> f32x16<S>,
) -> Option<usize> {
    // Positive floats order like their bits, so one integer maximum carries the place along.
    const PLACE: i32 = MAX_COLUMNS as i32 - 1;
    let salt = salt as i32 & PLACE;
    let (mut best, mut places) = (i32x16::splat(simd, 0), i32x16::from_fn(simd, |i| i as i32));
    for (field, row) in field.as_chunks_mut::<LANES>().0.iter_mut().zip(row) {
        let sums = f32x16::load_array_ref(simd, field) + f32x16::load_array_ref(simd, row) * factor;
        sums.store_array(field);
        best = best.max(score(sums).bitcast::<i32x16<S>>() & !PLACE | (places ^ salt));
        places += LANES as i32;
    }
    let best = best.reduce_max();
    (best > PLACE).then_some((best & PLACE ^ salt) as usize)
}
