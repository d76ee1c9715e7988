//! Limits on the size and the number of clusters, and the rows of a Bound step that hold under them.
//!
//! - Capacity, on distinct vertices with a centre `v`: `sum of size(u) x(uv) <= max_size - size(v)`.
//! - Tree, on pairs that connect more than `max_size` records: they are not all together.
//! - Demand at `v`, which lacks `d` records of `min_size`: `sum over all u of min(size(u), d) x(uv) >= d`.
//! - Clique: at least as many pairs are together as if its vertices were spread evenly over `max_clusters`.
//! - Odd cycle, for two clusters: they cut no cycle an odd number of times.
//! - Cardinality, on distinct vertices: no more pairs of their records are together than if they filled clusters.

use std::collections::BTreeSet;

use crate::buckets::Buckets;
use crate::reader::Reader;
use crate::vertices::Vertices;
use crate::{Error, Fault};

/// Some rows have far more terms than bytes, so this bounds the memory that a step can ask for. A term is
/// below 2^95, so their sum also fits.
const MAX_TERMS: usize = 1 << 26;

const CAPACITY: u64 = 0;
const TREE: u64 = 1;
const DEMAND: u64 = 2;
const CLIQUE: u64 = 3;
const ODD_CYCLE: u64 = 4;
const CARDINALITY: u64 = 5;

/// Limits on the clusters. A size counts the vertices of the problem.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// No cluster is larger.
    pub max_size: u32,
    /// No cluster is smaller.
    pub min_size: u32,
    /// There are no more clusters.
    pub max_clusters: u32,
}

impl Limits {
    /// Allows every clustering.
    pub const NONE: Self = Self { max_size: u32::MAX, min_size: 1, max_clusters: u32::MAX };
}

impl Default for Limits {
    fn default() -> Self {
        Self::NONE
    }
}

/// `coefficient * x(uv)`
type Term = (u32, u32, i64);

/// Rows `Ax <= b` with multipliers `y`.
pub struct LimitRows {
    /// `b.y`
    pub weighted_limits: i128,
    /// For each vertex `u`, the terms on its pairs `u <= v`, as `(v, coefficient * multiplier)`.
    terms: Buckets<(u32, i128)>,
}

impl LimitRows {
    /// Reads rows up to a multiplier of 0. Gives none if there are none.
    pub fn read(reader: &mut Reader, vertices: &Vertices) -> Result<Option<Self>, Error> {
        let (count, mut weighted_limits, mut all) = (vertices.masses.len(), 0, Vec::new());
        let mut is_empty = true;
        while let multiplier @ 1.. = reader.number()? {
            let (kind, len) = (reader.number()?, reader.narrow::<u32>()?);
            let names = if kind == ODD_CYCLE { 2 * count } else { count };
            let entries = (0..len).map(|_| reader.vertex(names)).collect::<Result<Vec<_>, _>>()?;
            if all.len() + if [CLIQUE, CARDINALITY].contains(&kind) { entries.len().pow(2) / 2 } else { 0 } > MAX_TERMS
            {
                return Err(reader.error(Fault::TooLarge));
            }
            let (terms, limit) = row(kind, &entries, vertices).ok_or_else(|| reader.error(Fault::Limit))?;
            let y = i128::from(multiplier);
            all.extend(terms.into_iter().map(|(u, v, c)| (u.min(v), (u.max(v), i128::from(c) * y))));
            weighted_limits = i128::checked_add(weighted_limits, i128::from(limit) * y)
                .filter(|sum| sum.abs() < 1 << 120)
                .ok_or_else(|| reader.error(Fault::TooLarge))?;
            is_empty = false;
        }
        Ok((!is_empty).then(|| Self { weighted_limits, terms: Buckets::new(count, all.iter().copied()) }))
    }

    /// Calls `term(v, coefficient * multiplier)` once for each term on a pair `u <= v`.
    pub fn terms_from(&self, u: u32, mut term: impl FnMut(u32, i128)) {
        self.terms.get(u).iter().for_each(|&(v, amount)| term(v, amount));
    }
}

/// The terms and the right side of a row, if it holds under the limits.
fn row(kind: u64, entries: &[u32], Vertices { sizes, limits, .. }: &Vertices) -> Option<(Vec<Term>, i64)> {
    let (&first, rest) = entries.split_first().filter(|_| !sizes.is_empty())?;
    let size = |v: u32| sizes[v as usize];
    match kind {
        CAPACITY if limits.max_size < u32::MAX && BTreeSet::from_iter(entries).len() == entries.len() => {
            Some((rest.iter().map(|&u| (first, u, size(u))).collect(), i64::from(limits.max_size) - size(first)))
        }
        TREE if entries.len().is_multiple_of(2) => {
            // Each pair begins at a vertex that has been reached.
            let (mut reached, pairs) = (BTreeSet::from([first]), entries.chunks(2));
            for pair in pairs.clone() {
                reached.contains(&pair[0]).then(|| reached.insert(pair[1]))?;
            }
            let is_too_large = reached.into_iter().map(size).sum::<i64>() > limits.max_size.into();
            is_too_large.then(|| (pairs.map(|pair| (pair[0], pair[1], 1)).collect(), entries.len() as i64 / 2 - 1))
        }
        DEMAND if limits.min_size > 1 && rest.is_empty() => {
            let missing = (i64::from(limits.min_size) - size(first)).max(0);
            let others = (0..sizes.len() as u32).filter(|&u| u != first);
            Some((others.map(|u| (first, u, -size(u).min(missing))).collect(), -missing))
        }
        CLIQUE if limits.max_clusters < u32::MAX => {
            let pairs = (0..entries.len()).flat_map(|i| entries[..i].iter().map(move |&u| (u, entries[i], -1)));
            // Dealt out in turn, each vertex meets one earlier vertex for each full round before it.
            let together: i64 = (0..entries.len() as i64).map(|i| i / i64::from(limits.max_clusters)).sum();
            Some((pairs.collect(), -together))
        }
        ODD_CYCLE if limits.max_clusters <= 2 => {
            // An entry is twice a vertex plus a side. Closing on the other side makes the changes of side odd.
            let next = rest.iter().copied().chain([first ^ 1]);
            let edge = |(&a, b): (&u32, u32)| (a / 2, b / 2, if a % 2 == b % 2 { 1 } else { -1 });
            let terms: Vec<Term> = entries.iter().zip(next).map(edge).collect();
            let uncut = terms.iter().filter(|term| term.2 > 0).count() as i64;
            Some((terms, uncut - 1))
        }
        CARDINALITY if limits.max_size < u32::MAX && BTreeSet::from_iter(entries).len() == entries.len() => {
            let (records, among) =
                (entries.iter().map(|&v| size(v)).sum::<i64>(), |count: i64| count * (count - 1) / 2);
            let full = i64::from(limits.max_size);
            // With so few records a coefficient is below 2^31, as the others are.
            (records < 1 << 16).then_some(())?;
            let most = records / full * among(full.min(records)) + among(records % full);
            let pairs = (0..entries.len()).flat_map(|i| entries[..i].iter().map(move |&u| (u, entries[i])));
            let within: i64 = entries.iter().map(|&v| among(size(v))).sum();
            Some((pairs.map(|(u, v)| (u, v, size(u) * size(v))).collect(), most - within))
        }
        _ => None,
    }
}
