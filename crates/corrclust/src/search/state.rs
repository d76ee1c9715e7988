//! A clustering that changes one vertex at a time, and what each move would gain.

use super::connectivity::Connectivity;
use super::pricing::{Enforcement, Pricing};
use crate::model::{ClusterLoads, Instance, Label, Limits, MAX_TOTAL_WEIGHT, Vertex, Weight, is_forbidden};
use crate::work::{GOLDEN, Meter};

/// The target of a move to a new cluster.
pub const NEW_CLUSTER: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub struct VertexMove {
    pub target: Label,
    /// How much the cost falls.
    pub gain: Weight,
}

impl VertexMove {
    /// False where a vertex is alone and has no cluster to join.
    pub fn exists(self) -> bool {
        self.gain > -MAX_TOTAL_WEIGHT
    }
}

/// Labels below the vertex count that never join a forbidden pair. Every move of the search is made here, so this is
/// where limits and connectivity filter them.
pub struct SearchState<'a> {
    pub instance: &'a Instance,
    pub labels: Vec<Label>,
    loads: ClusterLoads<'a>,
    pricing: Option<Pricing>,
    connectivity: Option<Connectivity<'a>>,
    unused: Vec<u32>,
    /// Scratch for `best_move`: weight towards each cluster, all zero between calls.
    pulls: Vec<Weight>,
    seen: Vec<u32>,
}

impl<'a> SearchState<'a> {
    pub fn new(instance: &'a Instance, labels: Vec<Label>) -> Self {
        let (loads, limits) = (ClusterLoads::new(instance, &labels), instance.loads().limits());
        let pricing = (limits != Limits::NONE).then(|| Pricing::new(limits, loads.sizes()));
        let connectivity = instance.main_pairs().map(|main| Connectivity::new(main, labels.len()));
        let unused = instance.vertices().rev().filter(|&label| loads.masses.members(label) == 0).collect();
        Self { instance, pulls: vec![0; labels.len()], labels, loads, pricing, connectivity, unused, seen: Vec::new() }
    }

    pub fn singletons(instance: &'a Instance) -> Self {
        Self::new(instance, instance.vertices().collect())
    }

    /// How far the clusters are from the limits, if there are any.
    pub fn pricing(&self) -> Option<&Pricing> {
        self.pricing.as_ref()
    }

    /// The records in each cluster. Empty if there is no limit.
    pub fn sizes(&self) -> &[u32] {
        self.loads.sizes()
    }

    /// Sets how moves are held to the limits. At first that is strictly.
    pub fn enforce(&mut self, enforcement: Enforcement) {
        self.pricing.iter_mut().for_each(|pricing| pricing.enforcement = enforcement);
    }

    #[inline]
    pub fn label(&self, v: Vertex) -> Label {
        self.labels[v as usize]
    }

    #[inline]
    pub fn is_alone(&self, v: Vertex) -> bool {
        self.loads.masses.members(self.label(v)) == 1
    }

    #[inline]
    pub fn is_used(&self, label: Label) -> bool {
        self.loads.masses.members(label) > 0
    }

    pub fn cluster_count(&self) -> usize {
        self.labels.len() - self.unused.len()
    }

    /// The best move of `v` to a new cluster or an `allowed` other one, even if it loses. Its gain counts what it pays
    /// or earns for the limits. `salt` decides ties.
    #[inline]
    pub fn best_move(&mut self, v: Vertex, salt: u32, allowed: impl Fn(u32) -> bool) -> VertexMove {
        let count = self.sum_pulls(v);
        let (own, unlisted, loads) = (self.label(v), self.instance.unlisted(), &self.loads);
        let stay = std::mem::take(&mut self.pulls[own as usize]) + unlisted * loads.masses.product_at_home(v, own);
        let nowhere = key(Weight::MIN / 2, NEW_CLUSTER, salt);
        let mut best = nowhere;
        if self.pricing.is_some() || self.connectivity.is_some() {
            best = self.best_filtered(v, count, salt, &allowed).unwrap_or(nowhere);
        } else {
            best = if loads.masses.members(own) == 1 { best } else { key(0, NEW_CLUSTER, salt) };
            let (pulls, is_free) = (&mut self.pulls[..], !self.instance.loads().sets().hold(v));
            for &label in &self.seen[..count] {
                let pull = std::mem::take(&mut pulls[label as usize]);
                let open = (pull > 0) & allowed(label) & (is_free || !loads.clashes(v, label));
                let weight = pull.wrapping_add(unlisted * loads.masses.product(v, label));
                best = best.max(if open { key(weight, label, salt) } else { nowhere });
            }
        }
        VertexMove { target: best as u32, gain: (best >> 64) as Weight - stay }
    }

    /// Adds up the row of `v` in `pulls`, and returns how many labels that has put in `seen`.
    #[inline]
    fn sum_pulls(&mut self, v: Vertex) -> usize {
        let (targets, excesses) = self.instance.row(v);
        if self.seen.len() <= targets.len() {
            self.seen.resize(targets.len() + 1, 0);
        }
        let (labels, pulls, seen) = (&self.labels[..], &mut self.pulls[..], &mut self.seen[..]);
        let mut count = 0;
        for (&u, &excess) in targets.iter().zip(excesses) {
            let label = labels[u as usize];
            let pull = &mut pulls[label as usize];
            seen[count] = label;
            count += usize::from(*pull == 0);
            *pull = pull.saturating_add(excess);
        }
        count
    }

    /// The key of the best place under limits or connectivity. Those can make a cluster the best that does not pull.
    fn best_filtered(&mut self, v: Vertex, count: usize, salt: u32, allowed: &dyn Fn(u32) -> bool) -> Option<i128> {
        let (own, size, unlisted) = (self.label(v), self.instance.loads().size(v), self.instance.unlisted());
        let Self { loads, pricing, connectivity, labels, pulls, seen, .. } = self;
        let is_forced = pricing.as_ref().is_some_and(Pricing::forces_joins);
        let strangers = pricing.as_mut().filter(|_| is_forced).map(|pricing| pricing.strangers(loads.sizes(), salt));
        connectivity.iter_mut().for_each(|connectivity| connectivity.look_from(v, labels));
        let size_of = |label: Label| loads.sizes().get(label as usize).copied().unwrap_or(0);
        let toll = |to| pricing.as_ref().map_or(Some(0), |pricing| pricing.toll(size, size_of(own), size_of(to)));

        let mut best =
            (loads.masses.members(own) > 1).then(|| Some(key(-toll(NEW_CLUSTER)?, NEW_CLUSTER, salt))).flatten();
        for &label in seen[..count].iter().chain(strangers.iter().flatten()).filter(|&&label| label != own) {
            let pull = pulls[label as usize];
            let is_open = (pull > 0 || is_forced && !is_forbidden(pull))
                && connectivity.as_ref().is_none_or(|connectivity| connectivity.touches(label))
                && allowed(label)
                && !loads.clashes(v, label);
            if is_open && let Some(toll) = toll(label) {
                best = best.max(Some(key(pull + unlisted * loads.masses.product(v, label) - toll, label, salt)));
            }
        }
        seen[..count].iter().for_each(|&label| pulls[label as usize] = 0);
        best
    }

    /// Makes a move that [`Self::best_move`] gave, unless the cluster that `v` leaves would fall apart.
    #[inline]
    #[must_use]
    pub fn try_move(&mut self, v: Vertex, target: Label, meter: &Meter) -> bool {
        let may_leave = self.connectivity.as_mut().is_none_or(|filter| filter.may_leave(v, &self.labels, meter));
        if may_leave {
            self.apply(v, target);
        }
        may_leave
    }

    #[inline]
    fn apply(&mut self, v: Vertex, target: Label) {
        let from = self.label(v);
        self.loads.remove(v, from);
        if !self.is_used(from) {
            self.unused.push(from);
        }
        let to = if target == NEW_CLUSTER { self.unused.pop().expect("fewer clusters than vertices") } else { target };
        self.loads.add(v, to);
        if let Some(pricing) = &mut self.pricing {
            pricing.moved(self.instance.loads().size(v), from, to, self.loads.sizes());
        }
        self.labels[v as usize] = to;
    }

    /// Takes back the latest move, in which `v` left the cluster `from`.
    pub fn undo(&mut self, v: Vertex, from: u32) {
        if !self.is_used(from) {
            self.unused.pop();
        }
        self.apply(v, from);
    }
}

/// Holds the weight above a hash of the label and the label itself, so that one comparison also breaks ties.
#[inline]
fn key(weight: Weight, label: Label, salt: u32) -> i128 {
    i128::from(weight) << 64 | i128::from(u64::from((label ^ salt).wrapping_mul(GOLDEN)) << 32 | u64::from(label))
}
