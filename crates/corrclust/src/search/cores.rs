//! Narrowing the search to the vertices whose place is contested, by contracting the cores of the clusters.
//!
//! Most vertices of a good clustering are held far more strongly than anything pulls them away, and good clusterings
//! agree on most pairs. Contracting either kind of core leaves a much smaller instance, on which the same effort goes
//! much further. The second kind are the core groups of Ovelgönne and Geyer-Schulz, *An ensemble learning strategy for
//! graph clustering* (2013).

use crate::model::{ClusterMasses, FORBIDDEN, Instance, Label, UnionFind, VertexMap};
use crate::work::Meter;

/// The map that joins neighbours in a cluster if, at both, the weight that the clustering contradicts is at most
/// `ratio` times the weight that holds them there.
pub fn firm_cores(instance: &Instance, labels: &[Label], ratio: f64, meter: &Meter) -> VertexMap {
    meter.spend(20 * instance.pair_count() + 20 * instance.vertex_count());
    let clusters = ClusterMasses::new(instance.masses(), labels.iter().copied(), labels.len());
    let is_firm = |v| {
        let label = labels[v as usize];
        let (mut holding, mut against, mut unlisted_products) = (0, 0, clusters.product_at_home(v, label));
        for (u, w) in instance.neighbours(v).filter(|&(_, w)| w != FORBIDDEN) {
            let inside = labels[u as usize] == label;
            holding += if inside { w.max(0) } else { 0 };
            against += if inside { -w } else { w }.max(0);
            unlisted_products -= if inside { instance.masses().product(u, v) } else { 0 };
        }
        (against - instance.unlisted() * unlisted_products) as f64 <= ratio * holding as f64
    };
    let firm: Vec<bool> = instance.vertices().map(is_firm).collect();
    connect(instance, |u, v| firm[u] && firm[v] && labels[u] == labels[v])
}

/// The map that joins the neighbours that all these clusterings keep together.
pub fn common_cores(instance: &Instance, clusterings: &[&[u32]], meter: &Meter) -> VertexMap {
    meter.spend(10 * instance.size() as usize);
    connect(instance, |u, v| clusterings.iter().all(|labels| labels[u] == labels[v]))
}

fn connect(instance: &Instance, may_join: impl Fn(usize, usize) -> bool) -> VertexMap {
    let mut sets = UnionFind::new(instance.vertex_count());
    instance.pairs().for_each(|(u, v, w)| {
        if w > 0 && may_join(u as usize, v as usize) {
            sets.union(u, v);
        }
    });
    VertexMap::onto(sets.into_labels())
}
