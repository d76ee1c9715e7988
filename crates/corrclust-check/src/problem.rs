//! The problem that a certificate is held against.

use crate::buckets::components;
use crate::graph::{Graph, MAX_TOTAL_WEIGHT};
use crate::vertices::Vertices;
use crate::{Error, Limits};

/// A problem in integer units. A clustering costs the positive weight it cuts plus the negative weight it keeps
/// together.
#[derive(Clone, Debug)]
pub struct Problem {
    /// The vertices are `0..vertices`.
    pub vertices: usize,
    /// Distinct pairs `(u, v, weight)` with `u < v`, in ascending order.
    pub pairs: Vec<(u32, u32, i64)>,
    /// Every other pair weighs this times the masses of its ends, or nothing if they share a group. Never positive.
    pub unlisted: i64,
    /// The mass of each vertex. Empty: all are 1.
    pub masses: Vec<u32>,
    /// The group of each vertex, or [`Self::NONE`]. Empty: there are none.
    pub groups: Vec<u32>,
    /// For a directed or layered network, which has no masses or groups: each vertex's `(layer, outgoing, incoming)`
    /// masses, by ascending layer. An unlisted pair then weighs `unlisted` times the outgoing mass of each end and the
    /// incoming one of the other, summed over the layers. Empty: there are none.
    pub layers: Vec<Vec<(u32, u32, u32)>>,
    /// What one unit weighs on the user's scale. It enters the fingerprint and nothing else.
    pub unit: f64,
    /// Pairs that share a cluster.
    pub must_link: Vec<(u32, u32)>,
    /// Pairs that do not.
    pub cannot_link: Vec<(u32, u32)>,
    /// The source of each vertex, or [`Self::NONE`]; no cluster holds two of one. Empty: no such rule.
    pub sources: Vec<u32>,
    /// Groups of which no cluster holds two members.
    pub all_distinct: Vec<Vec<u32>>,
    /// Limits on the clusters. They are no part of the fingerprint: a step that needs one fails without it.
    pub limits: Limits,
}

impl Problem {
    /// Stands for no source, or no group.
    pub const NONE: u32 = u32::MAX;

    /// A problem with whole weights and no rules.
    pub fn new(vertices: usize, pairs: Vec<(u32, u32, i64)>, unlisted: i64) -> Self {
        let (masses, groups, layers, sources, must_link, cannot_link, all_distinct, limits) = Default::default();
        Self {
            vertices,
            pairs,
            unlisted,
            masses,
            groups,
            layers,
            unit: 1.0,
            must_link,
            cannot_link,
            sources,
            all_distinct,
            limits,
        }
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
        let mut distinct = self.all_distinct.clone();
        for group in &mut distinct {
            group.sort_unstable();
            group.dedup();
        }
        distinct.sort_unstable();
        distinct.dedup();
        for group in distinct {
            mix(1 << 40);
            group.into_iter().for_each(|v| mix(v.into()));
        }
        if self.masses.iter().any(|&mass| mass != 1) {
            self.masses.iter().for_each(|&mass| mix(1 << 33 | u64::from(mass)));
        }
        if self.groups.iter().any(|&group| group != Self::NONE) {
            self.groups.iter().for_each(|&group| mix(1 << 34 | u64::from(group)));
        }
        for layers in &self.layers {
            mix(1 << 35 | layers.len() as u64);
            for &(layer, outgoing, incoming) in layers {
                mix(layer.into());
                mix(u64::from(outgoing) << 32 | u64::from(incoming));
            }
        }
        hash
    }

    /// The graph whose clusterings are those that keep the rules, and whether only its components are light enough.
    pub(crate) fn into_graph(self) -> Result<(Graph, bool), Error> {
        self.validate().map_err(Error::BadProblem)?;
        let vertices = self.to_vertices();
        let is_too_heavy = !self.is_light(&[vertices.masses.iter().map(|&mass| mass as u128).sum()]);
        if is_too_heavy && !self.is_light_by_component(&vertices.masses) {
            return Err(Error::BadProblem("its weights are too large"));
        }
        let is_free = vertices.sets.is_empty() && vertices.sizes.is_empty();
        let graph = Graph::new(vertices, self.pairs, self.unlisted);
        if self.must_link.is_empty() && self.cannot_link.is_empty() && is_free {
            return Ok((graph, is_too_heavy));
        }
        let ruled = graph.restrict(&self.must_link, &self.cannot_link);
        Ok((ruled.ok_or(Error::BadProblem("its rules contradict each other"))?, is_too_heavy))
    }

    fn to_vertices(&self) -> Vertices {
        let (sets, limits) = (self.distinct_sets(), self.limits);
        let sizes = if limits == Limits::NONE { Vec::new() } else { vec![1; self.vertices] };
        if !self.layers.is_empty() {
            let sides = |&(layer, outgoing, incoming): &(u32, u32, u32)| {
                [(2 * layer, i64::from(outgoing)), (2 * layer + 1, i64::from(incoming))]
            };
            let groups: Vec<Vec<_>> = self.layers.iter().map(|own| own.iter().flat_map(sides).collect()).collect();
            let masses = groups.iter().map(|own| own.iter().map(|side| side.1).sum()).collect();
            return Vertices { masses, groups, is_layered: true, sets, sizes, limits };
        }
        let masses: Vec<i64> = (0..self.vertices).map(|v| self.masses.get(v).map_or(1, |&mass| mass.into())).collect();
        let own_group = |(&group, &mass)| if group == Self::NONE { vec![] } else { vec![(group, mass)] };
        let mut groups: Vec<_> = self.groups.iter().zip(&masses).map(own_group).collect();
        if groups.iter().all(Vec::is_empty) {
            groups.clear();
        }
        Vertices { masses, groups, is_layered: false, sets, sizes, limits }
    }

    /// The sources and all-distinct groups of each vertex, ascending. The groups are numbered after all sources.
    fn distinct_sets(&self) -> Vec<Vec<u64>> {
        let is_free = self.sources.is_empty() && self.all_distinct.is_empty();
        let mut sets = vec![Vec::new(); if is_free { 0 } else { self.vertices }];
        for (own, &source) in sets.iter_mut().zip(&self.sources).filter(|(_, source)| **source != Self::NONE) {
            own.push(source.into());
        }
        for (group, number) in self.all_distinct.iter().zip(1 << 32..) {
            group.iter().for_each(|&v| sets[v as usize].push(number));
        }
        sets.iter_mut().for_each(Vec::dedup);
        sets
    }

    /// Whether the listed weights stay within the limit, beside the unlisted ones inside sets of these masses.
    fn is_light(&self, totals: &[u128]) -> bool {
        let listed: u128 = self.pairs.iter().map(|pair| u128::from(pair.2.unsigned_abs())).sum();
        let mass = totals.iter().map(|total| total * total).sum::<u128>().div_ceil(2).max(1);
        mass.saturating_mul(self.unlisted.unsigned_abs().into()) < MAX_TOTAL_WEIGHT.saturating_sub(listed)
    }

    /// The same for the components of the positive pairs and must-links. The unlisted weight between any two of them
    /// is then within the limit too, since the product of two masses is at most the mean of their squares.
    fn is_light_by_component(&self, masses: &[i64]) -> bool {
        let positive = self.pairs.iter().filter(|pair| pair.2 > 0).map(|pair| (pair.0, pair.1));
        let (labels, count) = components(self.vertices, positive.chain(self.must_link.iter().copied()));
        let mut totals = vec![0; count];
        labels.iter().zip(masses).for_each(|(&label, &mass)| totals[label as usize] += mass as u128);
        self.is_light(&totals)
    }

    fn validate(&self) -> Result<(), &'static str> {
        let require = |holds: bool, otherwise| if holds { Ok(()) } else { Err(otherwise) };
        let exists = |v: u32| (v as usize) < self.vertices;
        require(self.vertices < 1 << 31, "it has too many vertices")?;
        require(self.pairs.iter().all(|&(u, v, _)| u < v && exists(v)), "a pair is not u < v < vertices")?;
        require(self.pairs.is_sorted_by(|a, b| (a.0, a.1) < (b.0, b.1)), "its pairs are not distinct and ascending")?;
        require(self.unlisted <= 0, "the unlisted weight is positive")?;
        let mut links = self.must_link.iter().chain(&self.cannot_link);
        let are_known = links.all(|&(u, v)| exists(u.max(v))) && self.all_distinct.iter().flatten().all(|&v| exists(v));
        require(are_known, "a rule names a vertex that does not exist")?;
        require([0, self.vertices].contains(&self.sources.len()), "it does not give each vertex one source")?;
        require([0, self.vertices].contains(&self.masses.len()), "it does not give each vertex one mass")?;
        require([0, self.vertices].contains(&self.groups.len()), "it does not give each vertex one group")?;
        if !self.layers.is_empty() {
            require(self.layers.len() == self.vertices, "it does not give each vertex its layers")?;
            require(self.masses.is_empty() && self.groups.is_empty(), "it has layers beside masses or groups")?;
            let ascend = |own: &Vec<(u32, u32, u32)>| own.is_sorted_by(|a, b| a.0 < b.0);
            require(self.layers.iter().all(ascend), "the layers of a vertex are not distinct and ascending")?;
            let all = || self.layers.iter().flatten();
            require(all().all(|own| own.0 < 1 << 31), "it has too many layers")?;
            let total: u128 = all().map(|own| u128::from(own.1) + u128::from(own.2)).sum();
            require(total < 1 << 63, "its masses are too large")?;
        }
        require(self.limits.max_clusters > 0, "it allows no cluster")
    }
}
