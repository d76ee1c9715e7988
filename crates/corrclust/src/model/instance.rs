//! A signed graph with integer weights, as sorted adjacency rows.

use super::{FORBIDDEN, SourceSet, Vertex, Weight, is_forbidden};

/// A signed graph with integer weights.
///
/// A clustering costs the positive weight it cuts plus the negative weight it keeps together. A vertex stands for
/// `size` original ones, and an unlisted pair weighs `unlisted * size(u) * size(v)`, so a contracted instance is an
/// instance again.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Instance {
    pub(super) offsets: Vec<usize>,
    pub(super) targets: Vec<Vertex>,
    /// What each listed pair weighs beyond an unlisted one, or `FORBIDDEN`. Unlike weights, these add up under
    /// contraction with no term for the pairs that are not listed.
    pub(super) excesses: Vec<Weight>,
    pub(super) sizes: Vec<u32>,
    /// Two vertices that share a source must stay apart. Empty if that rule is off.
    pub(super) sources: Vec<SourceSet>,
    pub(super) unlisted: Weight,
    /// The cost of leaving every vertex alone, including what earlier contractions paid.
    pub(super) singleton_cost: Weight,
}

impl Instance {
    /// Builds an instance from distinct pairs `(u, v, weight)` with `u < v < vertices`, in ascending order.
    ///
    /// The caller keeps `unlisted <= 0` and the total under [`super::MAX_TOTAL_WEIGHT`]; [`super::Problem::new`]
    /// does all of that for unchecked input.
    pub fn from_sorted_pairs(
        vertices: usize,
        pairs: impl Iterator<Item = (Vertex, Vertex, Weight)> + Clone,
        unlisted: Weight,
    ) -> Self {
        let excesses = pairs.map(|(u, v, w)| (u, v, if w == FORBIDDEN { w } else { w - unlisted }));
        let mut instance = Self::from_excesses(vec![1; vertices], excesses, unlisted);
        instance.singleton_cost = instance.positive_weight();
        instance
    }

    /// Lays out the rows; the caller sets `singleton_cost`.
    pub(super) fn from_excesses(
        sizes: Vec<u32>,
        pairs: impl Iterator<Item = (Vertex, Vertex, Weight)> + Clone,
        unlisted: Weight,
    ) -> Self {
        // Row v is counted at v + 2 and filled through v + 1, which leaves its start at v.
        let mut offsets = vec![0; sizes.len() + 2];
        pairs.clone().for_each(|(u, v, _)| {
            offsets[u as usize + 2] += 1;
            offsets[v as usize + 2] += 1;
        });
        for v in 2..offsets.len() {
            offsets[v] += offsets[v - 1];
        }
        let entries = offsets[sizes.len() + 1];
        let (mut targets, mut excesses) = (vec![0; entries], vec![0; entries]);
        pairs.for_each(|(u, v, excess)| {
            for (from, to) in [(u, v), (v, u)] {
                let slot = &mut offsets[from as usize + 1];
                (targets[*slot], excesses[*slot]) = (to, excess);
                *slot += 1;
            }
        });
        offsets.pop();
        Self { offsets, targets, excesses, sizes, sources: Vec::new(), unlisted, singleton_cost: 0 }
    }

    /// The number of vertices.
    #[inline]
    pub fn vertex_count(&self) -> usize {
        self.sizes.len()
    }

    /// All vertices.
    #[inline]
    pub fn vertices(&self) -> std::ops::Range<Vertex> {
        0..self.sizes.len() as Vertex
    }

    /// The number of listed pairs.
    pub fn pair_count(&self) -> usize {
        self.targets.len() / 2
    }

    /// The weight of an unlisted pair of vertices of size 1; never positive.
    #[inline]
    pub fn unlisted(&self) -> Weight {
        self.unlisted
    }

    /// How many original vertices `v` stands for.
    #[inline]
    pub fn size(&self, v: Vertex) -> u32 {
        self.sizes[v as usize]
    }

    /// The vertices listed with `v`, ascending.
    #[inline]
    pub fn listed(&self, v: Vertex) -> &[Vertex] {
        self.row(v).0
    }

    /// The vertices listed with `v`, ascending, with their weights.
    #[inline]
    pub fn neighbours(&self, v: Vertex) -> impl Iterator<Item = (Vertex, Weight)> + Clone + '_ {
        self.neighbours_from(v, 0)
    }

    /// Every listed pair once, as `(u, v, weight)` with `u < v`, ascending.
    pub fn pairs(&self) -> impl Iterator<Item = (Vertex, Vertex, Weight)> + Clone + '_ {
        self.vertices().flat_map(move |u| {
            self.neighbours_from(u, self.listed(u).partition_point(|&v| v < u)).map(move |(v, w)| (u, v, w))
        })
    }

    /// The weight of any pair of distinct vertices, listed or not.
    pub fn weight(&self, u: Vertex, v: Vertex) -> Weight {
        let (targets, excesses) = self.row(u);
        targets.binary_search(&v).map_or_else(|_| self.weight_if_unlisted(u, v), |i| self.weight_of(u, v, excesses[i]))
    }

    /// The cost of a clustering, given as one label below the vertex count for each vertex.
    /// It is `Weight::MAX` if the clustering joins a forbidden pair or costs more than that.
    pub fn cost(&self, labels: &[u32]) -> Weight {
        assert_eq!(labels.len(), self.vertex_count(), "one label for each vertex");
        let mut twice_inside: i128 = 0;
        for v in self.vertices() {
            let (targets, excesses) = self.row(v);
            let label = labels[v as usize];
            let inside = targets.iter().zip(excesses).map(|(&u, &e)| if labels[u as usize] == label { e } else { 0 });
            let sum = inside.fold(0, Weight::saturating_add);
            if is_forbidden(sum) {
                return Weight::MAX;
            }
            twice_inside += i128::from(sum);
        }
        if self.repeats_a_source(labels) {
            return Weight::MAX;
        }
        let unlisted = if self.unlisted == 0 { 0 } else { self.pairs_inside(labels) };
        let inside = twice_inside / 2 + i128::from(self.unlisted) * i128::from(unlisted);
        Weight::try_from(i128::from(self.singleton_cost) - inside).unwrap_or(Weight::MAX)
    }

    /// How many pairs of original vertices the clustering joins.
    pub(super) fn pairs_inside(&self, labels: &[u32]) -> u64 {
        let mut totals = vec![0_u32; labels.len()];
        let joined = labels.iter().zip(&self.sizes).map(|(&label, &size)| {
            let before = totals[label as usize];
            totals[label as usize] += size;
            u64::from(before) * u64::from(size)
        });
        joined.sum()
    }

    fn repeats_a_source(&self, labels: &[u32]) -> bool {
        let mut seen = vec![0; self.sources.len()];
        self.sources.iter().zip(labels).any(|(&sources, &label)| {
            let before = seen[label as usize];
            seen[label as usize] |= sources;
            before & sources != 0
        })
    }

    /// The cost of leaving every vertex alone.
    pub fn singleton_cost(&self) -> Weight {
        self.singleton_cost
    }

    /// What every clustering pays, because earlier steps joined or separated pairs against their weight.
    pub fn base_cost(&self) -> Weight {
        self.singleton_cost - self.positive_weight()
    }

    /// Whether any pair is forbidden.
    pub fn has_rules(&self) -> bool {
        self.has_sources() || self.excesses.contains(&FORBIDDEN)
    }

    pub(crate) fn has_sources(&self) -> bool {
        !self.sources.is_empty()
    }

    #[inline]
    pub(crate) fn sources(&self, v: Vertex) -> SourceSet {
        self.sources.get(v as usize).copied().unwrap_or(0)
    }

    /// The listed neighbours of `v`, and what each weighs beyond an unlisted pair (or `FORBIDDEN`).
    #[inline]
    pub(crate) fn row(&self, v: Vertex) -> (&[Vertex], &[Weight]) {
        let range = self.offsets[v as usize]..self.offsets[v as usize + 1];
        (&self.targets[range.clone()], &self.excesses[range])
    }

    #[inline]
    pub(crate) fn weight_if_unlisted(&self, u: Vertex, v: Vertex) -> Weight {
        if self.sources(u) & self.sources(v) != 0 { FORBIDDEN } else { self.weight_of(u, v, 0) }
    }

    pub(super) fn positive_weight(&self) -> Weight {
        self.pairs().map(|(_, _, w)| w.max(0)).sum()
    }

    #[inline]
    fn neighbours_from(&self, v: Vertex, first: usize) -> impl Iterator<Item = (Vertex, Weight)> + Clone + '_ {
        let (targets, excesses) = self.row(v);
        targets[first..].iter().zip(&excesses[first..]).map(move |(&u, &excess)| (u, self.weight_of(v, u, excess)))
    }

    #[inline]
    fn weight_of(&self, u: Vertex, v: Vertex, excess: Weight) -> Weight {
        if self.unlisted == 0 {
            return excess;
        }
        excess.saturating_add(self.unlisted * Weight::from(self.size(u)) * Weight::from(self.size(v)))
    }
}
