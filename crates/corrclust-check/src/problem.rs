//! The problem that a certificate is held against.

use crate::Error;
use crate::graph::{Graph, MAX_TOTAL_WEIGHT, Sources};

/// A problem in integer units. A clustering costs the positive weight it cuts plus the negative weight it keeps
/// together.
#[derive(Clone, Debug)]
pub struct Problem {
    /// The vertices are `0..vertices`.
    pub vertices: usize,
    /// Distinct pairs `(u, v, weight)` with `u < v`, in ascending order.
    pub pairs: Vec<(u32, u32, i64)>,
    /// The weight of every other pair; never positive.
    pub unlisted: i64,
    /// What one unit weighs on the user's scale. It enters the fingerprint and nothing else.
    pub unit: f64,
    /// Pairs that share a cluster.
    pub must_link: Vec<(u32, u32)>,
    /// Pairs that do not.
    pub cannot_link: Vec<(u32, u32)>,
    /// The source of each vertex, below 128; no cluster holds two of one source. Empty: no such rule.
    pub sources: Vec<u32>,
}

impl Problem {
    /// A problem with whole weights and no rules.
    pub fn new(vertices: usize, pairs: Vec<(u32, u32, i64)>, unlisted: i64) -> Self {
        Self { vertices, pairs, unlisted, unit: 1.0, must_link: vec![], cannot_link: vec![], sources: vec![] }
    }

    /// The hash by which a certificate names its problem. It makes a mix-up easy to diagnose; soundness does not
    /// rest on it.
    pub fn fingerprint(&self) -> u64 {
        let mut hash = 0_u64;
        let mut mix = |word: u64| hash = (hash.rotate_left(23) ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let key = |u: u32, v: u32| u64::from(u.min(v)) << 32 | u64::from(u.max(v));
        for word in [self.vertices as u64, self.unlisted as u64, self.unit.to_bits(), self.pairs.len() as u64] {
            mix(word);
        }
        for &(u, v, weight) in &self.pairs {
            mix(key(u, v));
            mix(weight as u64);
        }
        for links in [&self.must_link, &self.cannot_link] {
            let mut keys: Vec<_> = links.iter().map(|&(u, v)| key(u, v)).collect();
            keys.sort_unstable();
            keys.dedup();
            mix(keys.len() as u64);
            keys.into_iter().for_each(&mut mix);
        }
        self.sources.iter().for_each(|&source| mix(u64::from(source) + 1));
        hash
    }

    /// The graph whose clusterings are those that keep the rules.
    pub(crate) fn into_graph(self) -> Result<Graph, Error> {
        self.validate().map_err(Error::BadProblem)?;
        let sources = self.sources.iter().map(|&source| 1 << source).collect();
        let graph = Graph::new(vec![1; self.vertices], sources, self.pairs, self.unlisted);
        if self.must_link.is_empty() && self.cannot_link.is_empty() && self.sources.is_empty() {
            return Ok(graph);
        }
        graph.restrict(&self.must_link, &self.cannot_link).ok_or(Error::BadProblem("its rules contradict each other"))
    }

    fn validate(&self) -> Result<(), &'static str> {
        let require = |holds: bool, otherwise| if holds { Ok(()) } else { Err(otherwise) };
        let (n, exists) = (self.vertices as u128, |v: u32| (v as usize) < self.vertices);
        require(n <= u32::MAX.into(), "it has too many vertices")?;
        require(self.pairs.iter().all(|&(u, v, _)| u < v && exists(v)), "a pair is not u < v < vertices")?;
        require(self.pairs.is_sorted_by(|a, b| (a.0, a.1) < (b.0, b.1)), "its pairs are not distinct and ascending")?;
        require(self.unlisted <= 0, "the unlisted weight is positive")?;
        let listed: u128 = self.pairs.iter().map(|pair| u128::from(pair.2.unsigned_abs())).sum();
        let unlisted = u128::from(self.unlisted.unsigned_abs()) * (n * n / 2).max(1);
        require(listed + unlisted < MAX_TOTAL_WEIGHT, "its weights are too large")?;
        let mut links = self.must_link.iter().chain(&self.cannot_link);
        require(links.all(|&(u, v)| exists(u.max(v))), "a rule names a vertex that does not exist")?;
        require([0, self.vertices].contains(&self.sources.len()), "it does not give each vertex one source")?;
        require(self.sources.iter().all(|&source| source < Sources::BITS), "it has too many sources")
    }
}
