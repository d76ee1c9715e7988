//! A signed graph with integer weights, as sorted adjacency rows.

use std::ops::Range;
use std::sync::Arc;

use super::{ClusterLoads, FORBIDDEN, Label, Loads, MainPairs, Mass, Masses, Share, Vertex, Weight, blocks};
use crate::work::parallel::{self, GRAIN};
use crate::work::{Tuning, prefetch};

/// An instance is dense if it lists this share of all pairs.
const DENSE: f64 = 1.0 / 6.0;
/// Rows with fewer entries in all are in the cache anyway.
const CACHED_ENTRIES: usize = 1 << 17;
/// And so are the values of neighbours that lie within this many vertices.
const CACHED_SPAN: usize = 1 << 20;

/// A signed graph with integer weights.
///
/// A clustering costs the positive weight it cuts plus the negative weight it keeps together. An unlisted pair weighs
/// `unlisted * mass(u) * mass(v)`, less the part of that within fuzzy groups. Joining vertices adds up their masses,
/// so a contracted instance is an instance again.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Instance {
    pub(super) offsets: Vec<usize>,
    pub(super) targets: Vec<Vertex>,
    /// What each listed pair weighs beyond an unlisted one, or `FORBIDDEN`. Unlike weights, these add up under
    /// contraction with no term for the pairs that are not listed.
    pub(super) excesses: Vec<Weight>,
    pub(super) masses: Masses,
    /// A listed pair whose loads may not join is `FORBIDDEN`.
    pub(super) loads: Loads,
    pub(super) has_forbidden_pairs: bool,
    /// The pairs through which a search must keep each cluster connected, if not all.
    pub(super) main: Option<Arc<MainPairs>>,
    pub(super) unlisted: Weight,
    /// The cost of leaving every vertex alone, including what earlier contractions paid.
    pub(super) singleton_cost: Weight,
}

impl Instance {
    /// Builds an instance from distinct pairs `(u, v, weight)` with `u < v < vertices`, in ascending order.
    ///
    /// The caller keeps `unlisted <= 0` and the total under [`super::MAX_TOTAL_WEIGHT`].
    pub(crate) fn from_sorted_pairs(
        vertices: usize,
        pairs: impl Iterator<Item = (Vertex, Vertex, Weight)> + Clone,
        unlisted: Weight,
    ) -> Self {
        debug_assert!(unlisted <= 0 && pairs.clone().is_sorted_by(|a, b| a.0 < a.1 && (a.0, a.1) < (b.0, b.1)));
        // Row v is counted at v + 2 and filled through v + 1, which leaves its start at v.
        let mut offsets = vec![0; vertices + 2];
        pairs.clone().for_each(|(u, v, _)| {
            offsets[u as usize + 2] += 1;
            offsets[v as usize + 2] += 1;
        });
        for v in 2..offsets.len() {
            offsets[v] += offsets[v - 1];
        }
        let entries = offsets[vertices + 1];
        let (mut targets, mut excesses, mut singleton_cost) = (vec![0; entries], vec![0; entries], 0);
        pairs.for_each(|(u, v, w)| {
            singleton_cost += w.max(0);
            for (from, to) in [(u, v), (v, u)] {
                let slot = &mut offsets[from as usize + 1];
                (targets[*slot], excesses[*slot]) = (to, if w == FORBIDDEN { w } else { w - unlisted });
                *slot += 1;
            }
        });
        offsets.pop();
        let (masses, has_forbidden_pairs) = (Masses::plain(vertices), excesses.contains(&FORBIDDEN));
        Self { offsets, targets, excesses, masses, has_forbidden_pairs, unlisted, singleton_cost, ..Self::default() }
    }

    /// The number of vertices.
    #[inline]
    pub fn vertex_count(&self) -> usize {
        self.masses.len()
    }

    /// All vertices.
    #[inline]
    pub fn vertices(&self) -> Range<Vertex> {
        0..self.vertex_count() as Vertex
    }

    /// The number of listed pairs.
    pub fn pair_count(&self) -> usize {
        self.targets.len() / 2
    }

    /// What the time of a pass over the instance grows with: its pairs, and four for each vertex. Never 0.
    pub fn size(&self) -> u64 {
        (self.pair_count() + 4 * self.vertex_count()) as u64 + 1
    }

    /// The share of all pairs that is listed.
    pub fn density(&self) -> f64 {
        self.targets.len() as f64 / (self.vertex_count() as f64).powi(2).max(1.0)
    }

    /// Whether so many pairs are listed that a full matrix serves better than rows.
    pub fn is_dense(&self) -> bool {
        self.density() >= DENSE
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        let rows = size_of_val(&self.offsets[..]) + size_of_val(&self.targets[..]) + size_of_val(&self.excesses[..]);
        rows + self.masses.bytes() + self.loads.bytes() + self.main_pairs().map_or(0, MainPairs::bytes)
    }

    /// The same, or nothing if another owner has it too and counts it.
    pub(crate) fn unshared_bytes(self: &Arc<Self>) -> usize {
        if Arc::strong_count(self) == 1 { self.bytes() } else { 0 }
    }

    /// The weight of an unlisted pair of vertices that each have a mass of 1 and share no group; never positive.
    #[inline]
    pub fn unlisted(&self) -> Weight {
        self.unlisted
    }

    /// The mass of a vertex, which may be 0. Unless the problem gave masses, it counts the vertices joined in it.
    #[inline]
    pub fn mass(&self, v: Vertex) -> Mass {
        self.masses.of(v)
    }

    /// Whether any vertex lies in a fuzzy group, or has masses in [layers](super::Layers).
    #[inline]
    pub fn has_groups(&self) -> bool {
        self.masses.has_groups()
    }

    /// The mass of a vertex in each fuzzy group where it has some, by ascending group. With layers, the groups are
    /// their sides: the outgoing one is `2 * layer`, and the incoming one follows it.
    pub fn shares(&self, v: Vertex) -> &[Share] {
        self.masses.shares(v)
    }

    /// The same for an instance with layers, as `(layer, outgoing, incoming)`.
    pub fn layers_of(&self, v: Vertex) -> Vec<(u32, Mass, Mass)> {
        let on_side =
            |sides: &[Share], side| sides.iter().find(|share| share.group % 2 == side).map_or(0, |share| share.mass);
        let layers = self.shares(v).chunk_by(|a, b| a.group / 2 == b.group / 2);
        layers.map(|sides| (sides[0].group / 2, on_side(sides, 0), on_side(sides, 1))).collect()
    }

    /// Whether every unlisted pair weighs just [`Self::unlisted`]: all masses are 1, and there are no groups.
    #[inline]
    pub fn is_plain(&self) -> bool {
        self.masses.is_plain()
    }

    #[inline]
    pub(crate) fn masses(&self) -> &Masses {
        &self.masses
    }

    #[inline]
    pub(crate) fn loads(&self) -> &Loads {
        &self.loads
    }

    /// The pairs through which each cluster must be connected, if not all will do.
    #[inline]
    pub(crate) fn main_pairs(&self) -> Option<&MainPairs> {
        self.main.as_deref()
    }

    /// The vertices listed with `v`, ascending.
    #[inline]
    pub fn listed(&self, v: Vertex) -> &[Vertex] {
        &self.targets[self.offsets[v as usize]..self.offsets[v as usize + 1]]
    }

    /// The vertices listed with `v`, ascending, with their weights.
    #[inline]
    pub fn neighbours(&self, v: Vertex) -> impl Iterator<Item = (Vertex, Weight)> + Clone + '_ {
        self.neighbours_from(v, 0)
    }

    /// Every listed pair once, as `(u, v, weight)` with `u < v`, ascending.
    pub fn pairs(&self) -> impl Iterator<Item = (Vertex, Vertex, Weight)> + Clone + '_ {
        self.pairs_from(self.vertices())
    }

    /// Those of [`Self::pairs`] whose first vertex lies in a range.
    pub(crate) fn pairs_from(
        &self,
        firsts: Range<Vertex>,
    ) -> impl Iterator<Item = (Vertex, Vertex, Weight)> + Clone + '_ {
        firsts.flat_map(move |u| {
            self.neighbours_from(u, self.listed(u).partition_point(|&v| v < u)).map(move |(v, w)| (u, v, w))
        })
    }

    /// Ranges of vertices that cover them all, each with one task's worth of rows.
    pub(crate) fn blocks(&self) -> Vec<Range<Vertex>> {
        blocks::blocks(&self.offsets, 2 * GRAIN)
    }

    /// The blocks of each synchronous step of a pass.
    pub(crate) fn steps(&self, tuning: &Tuning) -> Vec<Vec<Range<Vertex>>> {
        blocks::in_steps(&blocks::blocks_of_steps(&self.offsets, false, tuning), tuning)
    }

    /// Where each row begins among all [`Self::rows`], and where the last one ends.
    pub(crate) fn offsets(&self) -> &[usize] {
        &self.offsets
    }

    /// Brings the rows of some scattered vertices into the cache. In this tight loop their misses overlap.
    #[inline]
    pub(crate) fn fetch_rows(&self, vertices: &[Vertex]) {
        if self.targets.len() < CACHED_ENTRIES {
            return;
        }
        for some in vertices.chunks(64).take(8) {
            some.iter().for_each(|&v| prefetch(&self.offsets, v as usize));
            for &v in some {
                for entry in [self.offsets[v as usize], self.offsets[v as usize + 1].wrapping_sub(1)] {
                    prefetch(&self.targets, entry);
                    prefetch(&self.excesses, entry);
                }
            }
        }
    }

    /// Brings the values of a vertex's neighbours into the cache, if they lie far apart. Called some rows ahead, it
    /// hides their misses behind the work on the rows between.
    #[inline]
    pub(crate) fn fetch_around<T>(&self, v: Vertex, values: &[T]) {
        if values.len() >= CACHED_SPAN
            && let row @ [first, .., last] = self.listed(v)
            && (last - first) as usize >= CACHED_SPAN
        {
            row.iter().for_each(|&u| prefetch(values, u as usize));
        }
    }

    /// The entries in the rows of a block, as `(u, v, weight)`. Over all blocks, each pair comes in both directions.
    #[inline]
    pub(crate) fn entries(&self, block: Range<Vertex>) -> impl Iterator<Item = (Vertex, Vertex, Weight)> + '_ {
        let (targets, excesses) = self.rows(block.clone());
        let entries = blocks::spread(&self.offsets, block, |v| v).into_iter().zip(targets.iter().zip(excesses));
        entries.map(|(u, (&v, &excess))| (u, v, self.weight_of(u, v, excess)))
    }

    /// Maps the [`Self::blocks`], side by side.
    pub(crate) fn map_blocks<R: Send>(&self, work: impl Fn(Range<Vertex>) -> R + Sync) -> Vec<R> {
        parallel::map_tasks(self.blocks(), work)
    }

    /// The values of a function that reads a vertex's row, computed side by side.
    pub(crate) fn map_vertices<T: Send + Clone + Default>(&self, value: impl Fn(Vertex) -> T + Sync) -> Vec<T> {
        let (blocks, mut values) = (self.blocks(), vec![T::default(); self.vertex_count()]);
        let pieces = parallel::pieces(&mut values, blocks.iter().map(Range::len));
        parallel::map_tasks(blocks.iter().cloned().zip(pieces), |(block, piece)| {
            block.zip(piece).for_each(|(v, slot)| *slot = value(v));
        });
        values
    }

    /// The weight of any pair of distinct vertices, listed or not.
    pub fn weight(&self, u: Vertex, v: Vertex) -> Weight {
        let (targets, excesses) = self.row(u);
        targets.binary_search(&v).map_or_else(|_| self.weight_if_unlisted(u, v), |i| self.weight_of(u, v, excesses[i]))
    }

    /// The cost of a clustering, given as one label below the vertex count for each vertex.
    /// It is `Weight::MAX` if the clustering breaks a rule or costs more than that.
    ///
    /// # Panics
    ///
    /// If the labels are not such.
    pub fn cost(&self, labels: &[Label]) -> Weight {
        self.wide_cost(labels).and_then(|cost| cost.try_into().ok()).unwrap_or(Weight::MAX)
    }

    /// The cost of a clustering, unless it breaks a rule.
    pub(super) fn wide_cost(&self, labels: &[Label]) -> Option<i128> {
        assert_eq!(labels.len(), self.vertex_count(), "one label for each vertex");
        let excess_inside = |block: Range<Vertex>| {
            let (targets, excesses) = self.rows(block.clone());
            let (mut sum, mut least) = (0, 0);
            let owners = blocks::spread(&self.offsets, block, |v| labels[v as usize]);
            for ((&u, &excess), label) in targets.iter().zip(excesses).zip(owners) {
                let inside = std::hint::select_unpredictable(labels[u as usize] == label, excess, 0);
                (sum, least) = (inside.wrapping_add(sum), inside.min(least));
            }
            (least != FORBIDDEN).then_some(i128::from(sum))
        };
        let listed = || self.map_blocks(excess_inside);
        let unlisted = || match self.unlisted {
            _ if !self.loads.are_free() && !self.loads_allow(labels) => None,
            0 => Some(0),
            unlisted => Some(i128::from(unlisted) * i128::from(self.masses.product_inside(labels))),
        };
        let (unlisted, listed) = parallel::join(self.size(), unlisted, listed);
        let twice_listed: i128 = listed.into_iter().sum::<Option<_>>()?;
        Some(i128::from(self.singleton_cost) - twice_listed / 2 - unlisted?)
    }

    fn loads_allow(&self, labels: &[Label]) -> bool {
        let is_within_limits = |clusters: ClusterLoads| self.loads.limits().broken_by_sizes(clusters.sizes()).is_none();
        ClusterLoads::checked(self, labels).is_some_and(is_within_limits)
    }

    /// Whether the vertices with equal labels may all be joined, whatever else must then be joined too.
    pub(crate) fn may_contract(&self, labels: &[Label]) -> bool {
        let is_inside =
            |(u, v, w): (Vertex, Vertex, Weight)| w == FORBIDDEN && labels[u as usize] == labels[v as usize];
        (self.loads.are_free() || ClusterLoads::checked(self, labels).is_some())
            && !(self.has_forbidden_pairs && self.pairs().any(is_inside))
    }

    /// The cost of leaving every vertex alone.
    pub fn singleton_cost(&self) -> Weight {
        self.singleton_cost
    }

    /// What every clustering pays, because earlier steps joined or separated pairs against their weight.
    pub fn base_cost(&self) -> Weight {
        self.singleton_cost - self.positive_weight()
    }

    /// The listed neighbours of `v`, and what each weighs beyond an unlisted pair (or `FORBIDDEN`).
    #[inline]
    pub(crate) fn row(&self, v: Vertex) -> (&[Vertex], &[Weight]) {
        let range = self.offsets[v as usize]..self.offsets[v as usize + 1];
        (&self.targets[range.clone()], &self.excesses[range])
    }

    /// The rows of consecutive vertices, one after another.
    #[inline]
    pub(crate) fn rows(&self, vertices: Range<Vertex>) -> (&[Vertex], &[Weight]) {
        let range = self.offsets[vertices.start as usize]..self.offsets[vertices.end as usize];
        (&self.targets[range.clone()], &self.excesses[range])
    }

    #[inline]
    pub(crate) fn weight_if_unlisted(&self, u: Vertex, v: Vertex) -> Weight {
        if self.loads.may_join(u, v) { self.weight_of(u, v, 0) } else { FORBIDDEN }
    }

    pub(super) fn positive_weight(&self) -> Weight {
        let twice = self.map_blocks(|block| match self.unlisted == 0 || self.is_plain() {
            true => self.rows(block).1.iter().map(|&excess| excess.max(-self.unlisted) + self.unlisted).sum(),
            false => self.entries(block).map(|(_, _, w)| w.max(0)).sum::<Weight>(),
        });
        twice.iter().sum::<Weight>() / 2
    }

    #[inline]
    fn neighbours_from(&self, v: Vertex, first: usize) -> impl Iterator<Item = (Vertex, Weight)> + Clone + '_ {
        let (targets, excesses) = self.row(v);
        targets[first..].iter().zip(&excesses[first..]).map(move |(&u, &excess)| (u, self.weight_of(v, u, excess)))
    }

    #[inline]
    pub(super) fn weight_of(&self, u: Vertex, v: Vertex, excess: Weight) -> Weight {
        if self.unlisted == 0 { excess } else { excess.saturating_add(self.unlisted * self.masses.product(u, v)) }
    }
}
