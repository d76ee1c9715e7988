//! What a sparse matrix means, whether it came from a Matrix Market file or from memory.

use corrclust::model::{MAX_VERTICES, MemberLists};
use corrclust::parallel::{self, GRAIN};
use corrclust::{Pair, Vertex};

use crate::read::Listing;
use crate::{Format, Ids, ReadOptions, Result, Scale};

pub const ASYMMETRIC_NETWORK: &str = "the matrix is not symmetric, so the network is directed, from rows to columns";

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
        let is_by_columns = pairs.is_sorted_by(|a, b| (a.v, a.u) < (b.v, b.u));
        if !is_by_columns && !pairs.is_sorted_by(|a, b| (a.u, a.v) < (b.u, b.v)) {
            pairs = sorted(pairs, rows);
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
        }
        let fills_both = || pairs.iter().any(|pair| pair.u < pair.v) && pairs.iter().any(|pair| pair.u > pair.v);
        // An undirected network fills one triangle, or both alike.
        let is_open = options.network && !bipartite && !options.directed && fills_both();
        let is_directed = is_open && !is_symmetric(&pairs, rows, is_by_columns);
        if is_open && !is_directed {
            pairs.retain(|pair| pair.u <= pair.v);
            pairs.shrink_to_fit();
        }
        let notes = is_directed.then(|| ASYMMETRIC_NETWORK.into()).into_iter().collect();
        Ok(Listing { bipartite, is_directed, notes, ..Listing::of_vertices(format, ids, pairs, scale) })
    }
}

/// Row by row. The weight comes last, so that sums do not depend on the order of the entries.
fn sorted(pairs: Vec<Pair>, rows: usize) -> Vec<Pair> {
    // A matrix that is mostly empty rows is sorted in wider bands.
    let shift = (rows / pairs.len()).next_power_of_two().ilog2();
    let bands = MemberLists::new(&parallel::collect(pairs.len(), |i| pairs[i].u >> shift), (rows >> shift) + 1);
    let parts = parallel::map_ranges(bands.count(), (GRAIN * bands.count()).div_ceil(pairs.len()), |range| {
        let lists = range.map(|band| bands.members(band));
        let mut part = Vec::with_capacity(lists.clone().map(<[_]>::len).sum());
        lists.clone().for_each(|list| part.extend(list.iter().map(|&index| pairs[index as usize])));
        for band in parallel::pieces(&mut part, lists.map(<[_]>::len)) {
            band.sort_unstable_by(|a, b| (a.u, a.v).cmp(&(b.u, b.v)).then_with(|| a.weight.total_cmp(&b.weight)));
        }
        part
    });
    drop((pairs, bands));
    parallel::concat(parts)
}

/// The entries are sorted by rows or by columns. Either way, those before the diagonal in one line come in the order
/// in which the earlier lines have their mirror images.
fn is_symmetric(pairs: &[Pair], size: usize, is_by_columns: bool) -> bool {
    let place = |pair: &Pair| if is_by_columns { (pair.v, pair.u) } else { (pair.u, pair.v) };
    let mut next = vec![0_u32; size];
    (0..pairs.len() as u32).rev().for_each(|index| next[place(&pairs[index as usize]).0 as usize] = index);
    let mut is_mirrored = |pair: &Pair, line: Vertex| {
        next[line as usize] += 1;
        let mirror = pairs.get(next[line as usize] as usize - 1);
        mirror.is_some_and(|it| (it.u, it.v) == (pair.v, pair.u) && are_alike(it.weight, pair.weight))
    };
    let after = pairs.iter().filter(|pair| place(pair).0 < place(pair).1);
    2 * after.clone().count() == pairs.iter().filter(|pair| pair.u != pair.v).count() && { after }
        .all(|pair| is_mirrored(pair, place(pair).1))
}

/// Whether two entries differ by rounding at most, as across the diagonal of a computed kernel. That is no direction.
///
/// Single precision gets a wider margin, but counts that differ by 1 are never alike. Python's layers do the same.
pub fn are_alike(a: f64, b: f64) -> bool {
    let is_single = |value: f64| f64::from(value as f32) == value;
    let margin = || if is_single(a) && is_single(b) && (a - b).abs() < 1.0 { 1e-6 } else { 1e-12 };
    a == b || (a - b).abs() <= margin() * a.abs().min(b.abs())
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
