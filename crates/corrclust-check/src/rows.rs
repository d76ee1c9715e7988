//! The inequalities of a Bound step. Each holds for every clustering, also when vertices repeat, with `x(vv) = 1`.
//!
//! - Cycle on `k` vertices: `x(path) - x(first, last) <= k - 2`.
//! - 2-partition with centres `S` and leaves `T`: `x(S,T) - x(S) - x(T) <= |S|`.
//!
//! The terms are never stored but produced for one vertex at a time, so memory is linear in the bytes read.

use crate::buckets::Buckets;
use crate::reader::Reader;
use crate::{Error, Fault};

/// A 2-partition has a term for each two of its vertices, so this bounds the work that one byte can ask for.
pub const MAX_PARTITION_VERTICES: u32 = 1 << 12;
/// The shape number of a cycle. Any other is the number of centres of a 2-partition.
const CYCLE: u32 = 0;

struct Row {
    multiplier: u64,
    shape: u32,
    /// Its place in `Rows::vertices`.
    start: u32,
    len: u32,
}

/// Rows `Ax <= b` with multipliers `y`. They name fewer than 2^32 vertices in all, so they have fewer than 2^44
/// terms, and any sum of those times 64-bit multipliers is below 2^108.
pub struct Rows {
    rows: Vec<Row>,
    vertices: Vec<u32>,
    /// For each vertex, the rows that name it, and at which position.
    mentions: Buckets<(u32, u32)>,
}

impl Rows {
    /// Reads rows on `count` vertices, up to a multiplier of 0.
    pub fn read(reader: &mut Reader, count: usize) -> Result<Self, Error> {
        let (mut rows, mut vertices, mut start) = (Vec::new(), Vec::new(), 0_u32);
        while let multiplier @ 1.. = reader.number()? {
            let (shape, len): (u32, u32) = (reader.narrow()?, reader.narrow()?);
            if len == 0 || shape > len {
                return Err(reader.error(Fault::Shape));
            }
            if shape != CYCLE && len > MAX_PARTITION_VERTICES {
                return Err(reader.error(Fault::LongRow));
            }
            for _ in 0..len {
                vertices.push(reader.vertex(count)?);
            }
            rows.push(Row { multiplier, shape, start, len });
            start = start.checked_add(len).ok_or_else(|| reader.error(Fault::TooLarge))?;
        }
        let mentions = rows.iter().zip(0..).flat_map(|(row, index)| {
            row.of(&vertices).iter().zip(0..).map(move |(&v, position)| (v, (index, position)))
        });
        Ok(Self { mentions: Buckets::new(count, mentions), rows, vertices })
    }

    /// `b.y`
    pub fn weighted_limits(&self) -> i128 {
        let limit = |row: &Row| if row.shape == CYCLE { i128::from(row.len) - 2 } else { row.shape.into() };
        self.rows.iter().map(|row| limit(row) * i128::from(row.multiplier)).sum()
    }

    /// Calls `term(v, coefficient * multiplier)` once for each term on a pair `u <= v`.
    #[inline]
    pub fn terms_from(&self, u: u32, mut term: impl FnMut(u32, i128)) {
        for &(index, i) in self.mentions.get(u) {
            let row = &self.rows[index as usize];
            let (vertices, y, i) = (row.of(&self.vertices), i128::from(row.multiplier), i as usize);
            if row.shape == CYCLE {
                // The closing edge counts negative. An edge from a vertex to itself is taken forwards only.
                let last = vertices.len() - 1;
                let (next, forwards) = if i == last { (vertices[0], -y) } else { (vertices[i + 1], y) };
                let (previous, backwards) = if i == 0 { (vertices[last], -y) } else { (vertices[i - 1], y) };
                if next >= u {
                    term(next, forwards);
                }
                if previous > u {
                    term(previous, backwards);
                }
            } else {
                let centres = row.shape as usize;
                for (j, &v) in vertices.iter().enumerate().filter(|&(j, &v)| (v, j) > (u, i)) {
                    term(v, if (i < centres) == (j < centres) { -y } else { y });
                }
            }
        }
    }
}

impl Row {
    fn of<'a>(&self, vertices: &'a [u32]) -> &'a [u32] {
        &vertices[self.start as usize..][..self.len as usize]
    }
}
