//! What vertices and clusters carry, and whether two may join. This is the one place that knows it.
//!
//! A vertex's *load* is its mass, its size and its distinct sets. The loads of a cluster's members add up. Two may not
//! join if they share a set or would be too large together. Contraction, every move, greedy merging, repair and ties
//! all ask here. Only cannot-links are not loads: they are pairs, and weigh [`super::FORBIDDEN`].

use hashbrown::HashSet;

use super::{ClusterMasses, DistinctSets, Instance, Label, Limits, MemberLists, Vertex, Weight};
use crate::work::parallel;

/// The loads of an instance's vertices, but for their masses, and the limits on their sums.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Loads {
    sets: DistinctSets,
    /// The records in each vertex. Empty if there is no limit.
    sizes: Vec<u32>,
    limits: Limits,
}

impl Loads {
    /// Drops the sizes if no limit binds them.
    pub fn new(sets: DistinctSets, sizes: Vec<u32>, limits: Limits) -> Self {
        let limits = limits.binding(sizes.iter().sum());
        Self { sets, sizes: if limits == Limits::NONE { Vec::new() } else { sizes }, limits }
    }

    #[inline]
    pub fn sets(&self) -> &DistinctSets {
        &self.sets
    }

    #[inline]
    pub fn limits(&self) -> Limits {
        self.limits
    }

    /// The records in a vertex, or 0 if there is no limit.
    #[inline]
    pub fn size(&self, v: Vertex) -> u32 {
        self.sizes.get(v as usize).copied().unwrap_or(0)
    }

    /// Whether they rule out no clustering.
    #[inline]
    pub fn are_free(&self) -> bool {
        self.sets.is_empty() && self.sizes.is_empty()
    }

    /// Whether two vertices may share a cluster.
    #[inline]
    pub fn may_join(&self, u: Vertex, v: Vertex) -> bool {
        self.are_free() || !self.sets.clash(u, v) && self.size(u) + self.size(v) <= self.limits.max_size
    }

    /// Whether all these vertices may.
    pub fn may_all_join(&self, members: &[Vertex]) -> bool {
        self.are_free() || self.induced(members).are_free()
    }

    /// The loads when each list of members is joined.
    pub fn contract(&self, joined: &MemberLists) -> Self {
        let size = |i| joined.members(i).iter().map(|&v| self.size(v)).sum();
        let sizes = parallel::collect(if self.sizes.is_empty() { 0 } else { joined.count() }, size);
        Self { sets: self.sets.contract(joined), sizes, limits: self.limits }
    }

    /// The loads of some of the vertices.
    pub fn induced(&self, members: &[Vertex]) -> Self {
        let sizes = members.iter().map_while(|&v| self.sizes.get(v as usize).copied()).collect();
        Self::new(self.sets.induced(members), sizes, self.limits)
    }

    pub fn bytes(&self) -> usize {
        self.sets.bytes() + size_of_val(&self.sizes[..])
    }
}

/// The loads of clusters whose members come and go. No cluster is ever given two members of a set.
#[derive(Clone)]
pub(crate) struct ClusterLoads<'a> {
    pub masses: ClusterMasses<'a>,
    loads: &'a Loads,
    /// The common sets of each cluster, and the rare ones as `(label, set)`.
    common: Vec<u64>,
    rare: HashSet<(u32, u32)>,
    sizes: Vec<u32>,
}

impl<'a> ClusterLoads<'a> {
    /// This many clusters with no members.
    pub fn empty(instance: &'a Instance, count: usize) -> Self {
        let loads = instance.loads();
        Self {
            masses: ClusterMasses::empty(instance.masses(), count),
            loads,
            common: vec![0; if loads.sets.is_empty() { 0 } else { count }],
            rare: HashSet::new(),
            sizes: vec![0; if loads.sizes.is_empty() { 0 } else { count }],
        }
    }

    /// The clusters of these labels, which are below the vertex count.
    pub fn new(instance: &'a Instance, labels: &[Label]) -> Self {
        let mut clusters = Self::empty(instance, labels.len());
        (0..).zip(labels).for_each(|(v, &label)| clusters.add(v, label));
        clusters
    }

    /// The same, unless a cluster holds two that may not join.
    pub fn checked(instance: &'a Instance, labels: &[Label]) -> Option<Self> {
        let mut clusters = Self::empty(instance, labels.len());
        for (v, &label) in (0..).zip(labels) {
            clusters.admits(v, label).then(|| clusters.add(v, label))?;
        }
        Some(clusters)
    }

    /// The records in each cluster. Empty if there is no limit.
    #[inline]
    pub fn sizes(&self) -> &[u32] {
        &self.sizes
    }

    #[inline]
    pub fn add(&mut self, v: Vertex, label: Label) {
        self.masses.add(v, label);
        if !self.common.is_empty() {
            self.common[label as usize] |= self.loads.sets.common(v);
            self.rare.extend(self.loads.sets.rare(v).iter().map(|&set| (label, set)));
        }
        if let Some(size) = self.sizes.get_mut(label as usize) {
            *size += self.loads.size(v);
        }
    }

    #[inline]
    pub fn remove(&mut self, v: Vertex, label: Label) {
        self.masses.remove(v, label);
        if !self.common.is_empty() {
            self.common[label as usize] &= !self.loads.sets.common(v);
            self.loads.sets.rare(v).iter().for_each(|&set| _ = self.rare.remove(&(label, set)));
        }
        if let Some(size) = self.sizes.get_mut(label as usize) {
            *size -= self.loads.size(v);
        }
    }

    /// Whether `v` shares a set with a cluster that it is not in.
    #[inline]
    pub fn clashes(&self, v: Vertex, label: Label) -> bool {
        let sets = &self.loads.sets;
        !sets.is_empty()
            && (self.common[label as usize] & sets.common(v) != 0
                || sets.rare(v).iter().any(|&set| self.rare.contains(&(label, set))))
    }

    /// Whether `v` may join a cluster that it is not in.
    #[inline]
    pub fn admits(&self, v: Vertex, label: Label) -> bool {
        !self.clashes(v, label) && self.has_room(label, self.loads.size(v))
    }

    #[inline]
    fn has_room(&self, label: Label, size: u32) -> bool {
        self.sizes.get(label as usize).is_none_or(|held| held + size <= self.loads.limits.max_size)
    }
}

/// Clusters that begin as single vertices and only merge. Each method names a cluster by any of its members.
pub(crate) struct Merging<'a> {
    clusters: ClusterLoads<'a>,
    labels: Vec<Label>,
    /// The members of each cluster form a ring.
    next: Vec<Vertex>,
    has_groups: bool,
}

impl<'a> Merging<'a> {
    pub fn new(instance: &'a Instance) -> Self {
        let labels: Vec<_> = instance.vertices().collect();
        let clusters = ClusterLoads::new(instance, &labels);
        Self { clusters, next: labels.clone(), labels, has_groups: instance.has_groups() }
    }

    #[inline]
    pub fn label(&self, v: Vertex) -> Label {
        self.labels[v as usize]
    }

    pub fn into_labels(self) -> Vec<Label> {
        self.labels
    }

    /// The labels of two clusters, the one with fewer members first. A label is one of the members.
    #[inline]
    fn by_members(&self, u: Vertex, v: Vertex) -> [u32; 2] {
        let (a, b) = (self.label(u), self.label(v));
        if self.clusters.masses.members(a) <= self.clusters.masses.members(b) { [a, b] } else { [b, a] }
    }

    fn members(&self, label: Label) -> impl Iterator<Item = Vertex> {
        std::iter::successors(Some(label), move |&v| Some(self.next[v as usize]).filter(|&next| next != label))
    }

    /// The sum of the products of the pairs between two clusters.
    #[inline]
    pub fn product(&self, u: Vertex, v: Vertex) -> Weight {
        let (masses, [few, many]) = (&self.clusters.masses, self.by_members(u, v));
        match self.has_groups {
            true => self.members(few).map(|member| masses.product(member, many)).sum(),
            false => super::product(masses.mass(few), masses.mass(many)),
        }
    }

    /// Whether two clusters may merge.
    pub fn may_join(&self, u: Vertex, v: Vertex) -> bool {
        let (clusters, sets) = (&self.clusters, &self.clusters.loads.sets);
        if clusters.loads.are_free() {
            return true;
        }
        let [few, many] = self.by_members(u, v);
        clusters.has_room(many, clusters.sizes.get(few as usize).copied().unwrap_or(0))
            && (sets.is_empty() || clusters.common[few as usize] & clusters.common[many as usize] == 0)
            && !(sets.has_rare() && self.members(few).any(|member| clusters.clashes(member, many)))
    }

    /// Merges two clusters. The fewer members move, so all merges take n log n steps.
    pub fn merge(&mut self, u: Vertex, v: Vertex) {
        let [few, many] = self.by_members(u, v);
        let mut member = few;
        while self.label(member) == few {
            self.clusters.remove(member, few);
            self.clusters.add(member, many);
            self.labels[member as usize] = many;
            member = self.next[member as usize];
        }
        self.next.swap(few as usize, many as usize);
    }
}
