//! Fixing pairs: if going against a pair's reduced cost lifts the bound to the cutoff, no better clustering does.

use crate::bound::{Lattice, Relaxation};
use crate::model::{Instance, UnionFind, Vertex, VertexMap, Weight};

#[derive(Default)]
pub struct Fixings {
    pub together: Vec<(Vertex, Vertex)>,
    pub apart: Vec<(Vertex, Vertex)>,
}

/// The pairs on which all clusterings that cost less than `cutoff` agree.
pub fn by_reduced_cost(instance: &Instance, relaxation: &Relaxation, cutoff: Weight) -> Fixings {
    let (dual, lattice) = (relaxation.dual(), Lattice::of(instance));
    let dearest = lattice.round_up(cutoff.into(), 0) - lattice.step;
    let slack = (i128::from(dearest) << dual.shift) - dual.value;
    let mut fixings = Fixings::default();
    for (pair, cost) in relaxation.priced().filter(|&(_, cost)| cost != 0 && i128::from(cost).abs() > slack) {
        if cost < 0 { &mut fixings.together } else { &mut fixings.apart }.push((pair.u, pair.v));
    }
    fixings
}

impl Fixings {
    /// The instance that keeps the fixings and where each vertex went, unless they contradict each other.
    pub fn apply(&self, instance: &Instance) -> Option<(Instance, VertexMap)> {
        let mut sets = UnionFind::new(instance.vertex_count());
        self.together.iter().for_each(|&(u, v)| _ = sets.union(u, v));
        let map = VertexMap::onto(sets.into_labels());
        let ruled = instance.forbid(self.apart.iter().copied());
        ruled.may_contract(map.images()).then(|| (map.contract(&ruled), map))
    }
}
