//! Splitting clusters of any size into their connected pieces, by flooding each piece with its least key.

use hashbrown::HashMap;

use super::Key;
use super::flow::{Flow, Pause, Table};
use super::graph::Graph;
use super::lookup::combine;
use crate::model::UnionFind;

/// Each round crosses one link or more. That is enough for a web or social graph, and a mesh has no need of this.
const MOST_ROUNDS: usize = 24;

/// A member of its piece for each node, unless some piece is too long to flood.
pub fn split(
    flow: &mut Flow,
    graph: &Graph,
    labels: &Table<Key>,
    joins_ties: bool,
) -> Result<Option<Table<Key>>, Pause> {
    let masses = graph.masses(flow)?;
    let clusters = graph.ends.look_up(flow, labels, |label| label.expect("each node has a label"))?;
    // A shard keeps only which of its ends its own links connect, each as a place and that of a representative.
    let (linked, mut offers) = (flow.mail(), flow.mail());
    flow.step(&[&graph.links, &graph.ends.keys, &masses.of_ends.as_ref(), &clusters], |task| {
        let (keys, clusters) = (task.read(&graph.ends.keys), task.read(&clusters));
        let (mut sets, mut is_linked) = (UnionFind::new(keys.len()), vec![false; keys.len()]);
        for (u, v, weight) in masses.weigh(task, graph) {
            if clusters[u as usize] == clusters[v as usize] && (weight > 0.0 || joins_ties && weight == 0.0) {
                sets.union(u, v);
                (is_linked[u as usize], is_linked[v as usize]) = (true, true);
            }
        }
        let ends: Vec<_> =
            (0..keys.len() as u32).filter(|&v| is_linked[v as usize]).map(|v| (v, sets.find(v))).collect();
        task.post(&offers, better_keys(&ends, &keys, &keys));
        task.keep(&linked, ends);
        Ok([])
    })?;

    let mut least: Option<Table<Key>> = None;
    for _ in 0..MOST_ROUNDS {
        let (next, of_ends) = (flow.mail(), flow.mail());
        let before = least.as_ref().unwrap_or(labels);
        flow.step(&[before, &offers, &graph.ends.asks], |task| {
            let own =
                task.read(before).into_iter().map(|(key, label)| (key, if least.is_some() { label } else { key }));
            let mut all: Vec<_> = own.chain(task.read(&offers)).collect();
            combine(&mut all, |kept, offer| *kept = offer.min(*kept));
            let of_key: HashMap<_, _> = all.iter().copied().collect();
            graph.ends.answer(task, &of_ends, |key| of_key[&key]);
            task.keep(&next, all);
            Ok([])
        })?;
        (least, offers) = (Some(next), flow.mail());
        let [offered] = flow.step(&[&linked, &graph.ends.keys, &of_ends], |task| {
            let better = better_keys(&task.read(&linked), &task.read(&graph.ends.keys), &task.read(&of_ends));
            let offered = better.len() as f64;
            task.post(&offers, better);
            Ok([offered])
        })?;
        if offered == 0.0 {
            return Ok(least);
        }
    }
    Ok(None)
}

/// The key of each end that is connected to one with a lesser label, and the least of those labels.
fn better_keys(ends: &[(u32, u32)], keys: &[Key], labels: &[Key]) -> Vec<(Key, Key)> {
    let mut least = labels.to_vec();
    ends.iter().for_each(|&(v, set)| least[set as usize] = least[set as usize].min(labels[v as usize]));
    let lowered = ends.iter().filter(|&&(v, set)| least[set as usize] < labels[v as usize]);
    lowered.map(|&(v, set)| (keys[v as usize], least[set as usize])).collect()
}
