//! Moving single nodes between clusters of any size, each by all of its links.
//!
//! A region shows a node only a share of its links, and holds no cluster that is larger than itself. On a web or social
//! graph that leaves many nodes misplaced. Here they all choose at once, so a sweep may also lose, and the cost is
//! counted after each. A node that is under a rule stays where it is, so no rule can break.

use hashbrown::HashMap;

use super::Key;
use super::flow::{Flow, Mail, Pause, Table, Task, fraction};
use super::graph::{Graph, Node};
use super::lookup::{NONE, Wanted, combine};

const MOST_SWEEPS: usize = 12;
/// The share of the nodes that may move in a sweep. If all did, neighbours would swap clusters for ever.
const ACTIVE: f64 = 0.7;
/// A node whose links in one shard lead to more clusters than this stays, so that no hub stalls its owner.
const MOST_CLUSTERS: usize = 24;

/// A cluster, with its mass if unlisted pairs have weight.
type Home = (Key, f64);
/// What a node's links to a cluster weigh beyond unlisted pairs. The cluster [`NONE`] tells the node to stay.
type Pull = (Home, f64);

/// Labels that cost less than `labels`, unless no sweep gains `least_gain`. A cluster of theirs need not be connected,
/// nor be named after a member.
pub fn sweep(
    flow: &mut Flow,
    graph: &Graph,
    labels: &Table<Key>,
    least_gain: f64,
) -> Result<Option<Table<Key>>, Pause> {
    let (mut best, mut best_weight, mut labels) = (None, f64::NEG_INFINITY, labels.clone());
    for number in 0..=MOST_SWEEPS {
        let Homes { of_nodes, of_ends, products } = homes(flow, graph, &labels)?;
        let pulls = flow.mail();
        let [excess] =
            flow.step(&[&graph.links, &graph.ends.keys, &of_ends], |task| Ok([pull(task, graph, &of_ends, &pulls)]))?;
        let (weight, last_weight) = (excess + graph.unlisted * products, best_weight);
        if weight > best_weight {
            (best, best_weight) = ((number > 0).then_some(labels), weight);
        }
        if weight - last_weight < least_gain || number == MOST_SWEEPS {
            break;
        }
        labels = flow.mail();
        let [promised] = flow.step(&[&graph.nodes, &of_nodes, &pulls], |task| {
            let (nodes, mut pulls) = (task.read_table(&graph.nodes), task.read(&pulls));
            pulls.sort_by_key(|&(key, ((cluster, _), _))| (key, cluster));
            let rows: HashMap<_, _> = pulls.chunk_by(|a, b| a.0 == b.0).map(|row| (row[0].0, row)).collect();
            let mut promised = 0.0;
            for (key, home) in task.read(&of_nodes) {
                let row = rows.get(&key).filter(|_| fraction(key ^ task.seed) < ACTIVE);
                let choice = row.and_then(|row| choose(key, nodes[&key], home, row, graph.unlisted));
                promised += choice.map_or(0.0, |(_, gain)| gain);
                task.keep(&labels, [(key, choice.map_or(home.0, |(cluster, _)| cluster))]);
            }
            Ok([promised])
        })?;
        if promised < least_gain {
            break;
        }
    }
    Ok(best)
}

struct Homes {
    of_nodes: Table<Home>,
    of_ends: Mail<Home>,
    /// The sum of the products of two masses within each cluster, plus a constant.
    products: f64,
}

/// Tells each node, and each shard with one of its links, the cluster that it is in.
fn homes(flow: &mut Flow, graph: &Graph, labels: &Table<Key>) -> Result<Homes, Pause> {
    let (mut looked_up, mut products) = (None, 0.0);
    if graph.unlisted != 0.0 {
        let (wanted, places, parts) = (Wanted::new(flow), flow.mail(), flow.mail());
        flow.step(&[labels, &graph.nodes], |task| {
            let (labels, nodes) = (task.read(labels), task.read_table(&graph.nodes));
            let asked = wanted.ask(task, labels.iter().map(|entry| entry.1));
            task.keep(&places, asked);
            let mut masses: Vec<_> = labels.iter().map(|(key, cluster)| (*cluster, nodes[key].mass)).collect();
            combine(&mut masses, |sum, mass| *sum += mass);
            task.post(&parts, masses);
            Ok([])
        })?;
        let masses = flow.mail();
        [products] = flow.step(&[&parts, &wanted.asks], |task| {
            let mut sums = task.read(&parts);
            combine(&mut sums, |sum, mass| *sum += mass);
            let of_cluster: HashMap<_, f64> = sums.iter().copied().collect();
            wanted.answer(task, &masses, |cluster| of_cluster[&cluster]);
            Ok([sums.iter().map(|(_, mass)| mass * mass / 2.0).sum()])
        })?;
        looked_up = Some((places, masses));
    }
    let (places, masses) = looked_up.unzip();
    let (of_nodes, of_ends) = (flow.mail(), flow.mail());
    flow.step(&[labels, &graph.ends.asks, &places.as_ref(), &masses.as_ref()], |task| {
        let places: Vec<u32> = places.as_ref().map(|mail| task.read(mail)).unwrap_or_default();
        let masses: Vec<f64> = masses.as_ref().map(|mail| task.read(mail)).unwrap_or_default();
        let mass = |index: usize| places.get(index).map_or(0.0, |&place| masses[place as usize]);
        let homes: Vec<_> =
            (0..).zip(task.read(labels)).map(|(at, (key, cluster))| (key, (cluster, mass(at)))).collect();
        let of_key: HashMap<_, _> = homes.iter().copied().collect();
        graph.ends.answer(task, &of_ends, |key| of_key[&key]);
        task.keep(&of_nodes, homes);
        Ok([])
    })?;
    Ok(Homes { of_nodes, of_ends, products })
}

/// Sends the pulls of a shard's links to their nodes, and gives the excess of those within clusters.
fn pull(task: &mut Task, graph: &Graph, of_ends: &Mail<Home>, pulls: &Table<Pull>) -> f64 {
    let (keys, homes, mut inside) = (task.read(&graph.ends.keys), task.read(of_ends), 0.0);
    let mut all = Vec::new();
    for (u, v, evidence) in task.read(&graph.links) {
        let (excess, [of_u, of_v]) = (evidence.attraction + evidence.rest, [u, v].map(|end| homes[end as usize]));
        inside += if of_u.0 == of_v.0 { excess } else { 0.0 };
        all.extend([((u, of_v.0), (of_v.1, excess)), ((v, of_u.0), (of_u.1, excess))]);
    }
    combine(&mut all, |sum, (_, excess)| sum.1 += excess);
    for row in all.chunk_by(|a, b| a.0.0 == b.0.0) {
        let key = keys[row[0].0.0 as usize];
        if row.len() > MOST_CLUSTERS || row.iter().any(|(_, (_, excess))| excess.is_infinite()) {
            task.post(pulls, [(key, ((NONE, 0.0), 0.0))]);
        } else {
            task.post(pulls, row.iter().map(|&((_, cluster), (mass, excess))| (key, ((cluster, mass), excess))));
        }
    }
    inside
}

/// A better cluster for a node, and what it gains there. Its pulls are in the order of their clusters.
fn choose(key: Key, node: Node, home: Home, row: &[(Key, Pull)], unlisted: f64) -> Option<(Key, f64)> {
    if !node.is_in_no_set() || row.last().is_some_and(|(_, ((cluster, _), _))| *cluster == NONE) {
        return None;
    }
    let mut at_home = unlisted * node.mass * (home.1 - node.mass);
    // Alone, a node goes by its own key, unless its cluster does.
    let mut best = (key != home.0).then_some((key, 0.0));
    for pulls in row.chunk_by(|a, b| a.1.0.0 == b.1.0.0) {
        let ((cluster, mass), excess) = (pulls[0].1.0, pulls.iter().map(|(_, (_, excess))| excess).sum::<f64>());
        let weight = excess + unlisted * node.mass * mass;
        if cluster == home.0 {
            at_home += excess;
        } else if best.is_none_or(|(_, most)| weight > most) {
            best = Some((cluster, weight));
        }
    }
    best.map(|(cluster, weight)| (cluster, weight - at_home)).filter(|&(_, gain)| gain > 0.0)
}
