//! What a sparse matrix means, whether it came from a Matrix Market file or from memory.

use corrclust::Pair;
use corrclust::model::MAX_VERTICES;

use crate::read::Listing;
use crate::{Error, Format, Ids, ReadOptions, Result, Scale};

/// The stored entries of a matrix, with rows and columns from 0.
pub struct Entries {
    pub pairs: Vec<Pair>,
    pub shape: [usize; 2],
    /// `None` if only the pattern is stored.
    pub scale: Option<Scale>,
}

impl Entries {
    /// Each entry is a pair. Those stored twice add up, as SciPy has it. The ids count from `first`.
    pub fn listing(self, format: Format, first: u32, options: &ReadOptions) -> Result<Listing> {
        let Self { mut pairs, shape: [rows, columns], scale } = self;
        let bipartite = options.two_tables || rows != columns;
        let ids = ids_of([rows, columns], first, bipartite)?;
        if !pairs.is_sorted_by(|a, b| (a.u, a.v) < (b.u, b.v)) && !pairs.is_sorted_by(|a, b| (a.v, a.u) < (b.v, b.u)) {
            sort(&mut pairs);
            pairs.dedup_by(|next, kept| {
                let is_repeat = (next.u, next.v) == (kept.u, kept.v);
                kept.weight += if is_repeat && scale.is_some() { next.weight } else { 0.0 };
                is_repeat
            });
        }
        if options.network {
            pairs.retain(|pair| pair.weight != 0.0);
        }
        if bipartite {
            pairs.iter_mut().for_each(|pair| pair.v += rows as u32);
        } else if options.network {
            keep_one_direction(&mut pairs)?;
        }
        Ok(Listing { bipartite, ..Listing::of_vertices(format, ids, pairs, scale) })
    }
}

/// The weight comes last, so that sums do not depend on the order of the entries.
fn sort(pairs: &mut [Pair]) {
    pairs.sort_unstable_by(|a, b| (a.u, a.v).cmp(&(b.u, b.v)).then(a.weight.total_cmp(&b.weight)));
}

/// An undirected network fills one triangle, or both alike.
fn keep_one_direction(pairs: &mut Vec<Pair>) -> Result<()> {
    let mut lower: Vec<_> =
        pairs.extract_if(.., |pair| pair.u > pair.v).map(|pair| Pair::new(pair.v, pair.u, pair.weight)).collect();
    if pairs.iter().all(|pair| pair.u == pair.v) {
        pairs.append(&mut lower);
    }
    sort(pairs);
    sort(&mut lower);
    if lower.is_empty() || pairs.iter().filter(|pair| pair.u != pair.v).eq(&lower) {
        Ok(())
    } else {
        Err(asymmetric_network())
    }
}

pub fn asymmetric_network() -> Error {
    Error::new("the network is directed, and the objectives are for undirected ones; add the matrix to its transpose")
}

/// The ids of the rows and, if they are another table, of the columns.
pub fn ids_of([rows, columns]: [usize; 2], first: u32, are_two_tables: bool) -> Result<Ids> {
    let count = if are_two_tables { rows.saturating_add(columns) } else { rows };
    if count > MAX_VERTICES {
        return Err(corrclust::Error::TooManyVertices(count).into());
    }
    let range = |count: usize| first..first + count as u32;
    Ok(if are_two_tables { Ids::of_two_ranges([range(rows), range(columns)]) } else { Ids::of_range(range(rows)) })
}
