//! Joining two clusters that attract each other through lifted pairs alone.
//!
//! No single move does that: they share no main pair, and a vertex that lies between them may be repelled by both.
//! So the two and that vertex are joined in one step.

use crate::model::{FORBIDDEN, Instance, Label, UnionFind, Vertex, VertexMap, Weight};
use crate::techniques::Technique;
use crate::work::Meter;

/// A vertex with main pairs to two clusters, and about what joining all three gains.
struct Bridge {
    vertex: Vertex,
    ends: [u32; 2],
    gain: Weight,
}

/// Takes the best bridges that share no cluster, if that lowers the cost.
pub fn join_over_bridges(instance: &Instance, labels: Vec<Label>, meter: &Meter) -> Vec<Label> {
    let is_wanted = Technique::Bridges.applies(instance, meter) && !meter.interrupted();
    let Some(main) = instance.main_pairs().filter(|_| is_wanted) else { return labels };
    meter.spend(6 * instance.size() as usize);
    let map = VertexMap::joining(labels);
    let clusters = map.contract(instance);
    let touching = clusters.main_pairs().expect("a contraction keeps them");
    let is_apart = |a: u32, b: &u32| touching.at(a).binary_search(b).is_err();
    let attracted = |a| clusters.neighbours(a).filter(|(b, w)| a < *b && *w > 0 && is_apart(a, b)).collect();
    let partners: Vec<Vec<(u32, Weight)>> = clusters.vertices().map(attracted).collect();

    let (mut bridges, mut around) = (Vec::new(), Vec::new());
    for vertex in instance.vertices().take_while(|_| !meter.interrupted()) {
        around.clear();
        around.extend(main.at(vertex).iter().map(|&u| map[u]).filter(|&cluster| cluster != map[vertex]));
        around.sort_unstable();
        around.dedup();
        let candidates = around.iter().flat_map(|&a| partners[a as usize].iter().map(move |&(b, w)| ([a, b], w)));
        meter.spend(4 * candidates.clone().count());
        let best = candidates.filter(|([_, b], _)| around.binary_search(b).is_ok()).max_by_key(|&(_, w)| w);
        // The weight between whole clusters tells whether a rule could keep the vertex out.
        let is_allowed = |ends: &[u32; 2]| ends.iter().all(|&end| clusters.weight(map[vertex], end) != FORBIDDEN);
        if let Some((ends, between)) = best.filter(|(ends, _)| is_allowed(ends)) {
            let pull = |cluster| listed_pull(instance, &map, vertex, cluster);
            let gain = between + pull(ends[0]) + pull(ends[1]) - pull(map[vertex]);
            bridges.extend((gain > 0).then_some(Bridge { vertex, ends, gain }));
        }
    }
    if bridges.is_empty() {
        return map.images().to_vec();
    }
    let joined = main.split(&cross(&map, bridges));
    if instance.cost(&joined) < instance.cost(map.images()) { joined } else { map.images().to_vec() }
}

/// The weight of the listed pairs between a vertex and a cluster.
fn listed_pull(instance: &Instance, clusters: &VertexMap, v: Vertex, cluster: u32) -> Weight {
    instance.neighbours(v).filter(|&(u, _)| clusters[u] == cluster).map(|(_, w)| w).sum()
}

/// The clusters after the bridges are taken, best first, while their three clusters are still untouched.
fn cross(clusters: &VertexMap, mut bridges: Vec<Bridge>) -> Vec<Label> {
    bridges.sort_by_key(|bridge| -bridge.gain);
    let (mut labels, mut sets) = (clusters.images().to_vec(), UnionFind::new(clusters.count()));
    let mut touched = vec![false; clusters.count()];
    for Bridge { vertex, ends: [a, b], .. } in bridges {
        let involved = [a, b, clusters[vertex]].map(|cluster| cluster as usize);
        if involved.iter().all(|&cluster| !touched[cluster]) {
            involved.iter().for_each(|&cluster| touched[cluster] = true);
            sets.union(a, b);
            labels[vertex as usize] = a;
        }
    }
    labels.into_iter().map(|label| sets.find(label)).collect()
}
