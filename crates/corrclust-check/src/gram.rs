//! Semidefinite rows. Give each vertex of a block a vector `b(v)`. The squared lengths of the clusters' sums are not
//! negative, so
//!
//! `-sum of b(u).b(v) x(uv) <= sum of b(v).b(v) / 2`.
//!
//! With at most `K` clusters those squares add up to at least that of the sum of all vectors over `K`, which takes half
//! of that off the right side.
//!
//! Rounding the scalar products up keeps that true. Any vectors will do, so nothing about them is taken on trust.

use crate::buckets::Buckets;
use crate::reader::Reader;
use crate::{Error, Fault};

/// A block has a term for each two of its vertices, so this bounds the work that one byte can ask for.
pub const MAX_BLOCK_VERTICES: usize = 1 << 13;
/// A vector is its entries times `2^(exponent - SCALE)`.
const SCALE: u32 = 20;
const MAX_EXPONENT: u32 = 40;

/// Its entries have a squared length below 2^31. By the Cauchy-Schwarz inequality, no part of a scalar product then
/// overflows 32 bits, and a term is below 2^71.
struct Vector {
    vertex: u32,
    exponent: u32,
    entries: Vec<i16>,
}

pub struct Blocks {
    /// Each by ascending vertex.
    blocks: Vec<Vec<Vector>>,
    /// For each vertex, the blocks that name it, and at which position.
    mentions: Buckets<(u32, u32)>,
}

impl Blocks {
    /// Reads a count and that many blocks on `count` vertices. Gives none for a count of 0.
    pub fn read(reader: &mut Reader, count: usize) -> Result<Option<Self>, Error> {
        let mut blocks = Vec::new();
        for _ in 0..reader.narrow::<u32>()? {
            let vertices = reader.ascending_vertices(count)?;
            if vertices.len() > MAX_BLOCK_VERTICES {
                return Err(reader.error(Fault::LargeBlock));
            }
            blocks.push(vertices.into_iter().map(|v| Vector::read(reader, v)).collect::<Result<Vec<_>, _>>()?);
        }
        if blocks.is_empty() {
            return Ok(None);
        }
        let mentions = blocks.iter().zip(0..).flat_map(|(block, index)| {
            block.iter().zip(0..).map(move |(vector, position)| (vector.vertex, (index, position)))
        });
        Ok(Some(Self { mentions: Buckets::new(count, mentions), blocks }))
    }

    /// At most half the squared length of the sum of each block's vectors, summed over the blocks.
    pub fn least_total(&self) -> i128 {
        let of_block = |block: &Vec<Vector>| {
            let column = |j: usize| block[j..].iter().map(|other| block[j].coefficient(other) - 1).sum::<i128>();
            (0..block.len()).map(column).sum::<i128>().max(0)
        };
        self.blocks.iter().map(of_block).sum()
    }

    /// Calls `term(v, coefficient)` for each term on a pair `u <= v`. The right-hand side is the term on `x(uu) = 1`.
    pub fn terms_from(&self, u: u32, mut term: impl FnMut(u32, i128)) {
        for &(index, position) in self.mentions.get(u) {
            let vectors = &self.blocks[index as usize][position as usize..];
            vectors.iter().for_each(|other| term(other.vertex, -vectors[0].coefficient(other)));
        }
    }
}

impl Vector {
    fn read(reader: &mut Reader, vertex: u32) -> Result<Self, Error> {
        let exponent = reader.narrow()?;
        let entries = (0..reader.number()?).map(|_| reader.signed()).collect::<Result<Vec<i16>, _>>()?;
        let squared_length: i128 = entries.iter().map(|&entry| i128::from(entry).pow(2)).sum();
        if exponent > MAX_EXPONENT || squared_length > i32::MAX.into() {
            return Err(reader.error(Fault::LongVector(vertex)));
        }
        Ok(Self { vertex, exponent, entries })
    }

    /// The scalar product, or half of it for a vector with itself, rounded up. A shift rounds down.
    fn coefficient(&self, other: &Self) -> i128 {
        -(-self.dot(other) >> (2 * SCALE + u32::from(other.vertex == self.vertex)))
    }

    /// The scalar product, times `2^(2 SCALE)`. Missing entries are 0.
    fn dot(&self, other: &Self) -> i128 {
        let sum: i32 = self.entries.iter().zip(&other.entries).map(|(&a, &b)| i32::from(a) * i32::from(b)).sum();
        i128::from(sum) << (self.exponent + other.exponent)
    }
}
