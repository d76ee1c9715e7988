//! Greedy additive contraction: join the two groups with the most weight between them, until none attract.

use std::collections::BinaryHeap;

use hashbrown::HashMap;
use hashbrown::hash_map::Entry;

use crate::model::{Instance, SourceSet, UnionFind, Vertex, Weight};
use crate::work::Meter;

struct Group {
    size: Weight,
    sources: SourceSet,
    /// Its neighbours, and groups that were once.
    neighbours: Vec<Vertex>,
}

fn key(a: Vertex, b: Vertex) -> u64 {
    u64::from(a.min(b)) << 32 | u64::from(a.max(b))
}

/// The labels of the groups. `salt` decides ties.
pub fn contract_greedily(instance: &Instance, salt: u32, meter: &Meter) -> Vec<u32> {
    let group = |v| Group {
        size: instance.size(v).into(),
        sources: instance.sources(v),
        neighbours: instance.listed(v).to_vec(),
    };
    let mut groups: Vec<Group> = instance.vertices().map(group).collect();
    let weight = |groups: &[Group], a: Vertex, b: Vertex, excess: Weight| {
        let (a, b) = (&groups[a as usize], &groups[b as usize]);
        if a.sources & b.sources == 0 { excess.saturating_add(instance.unlisted() * a.size * b.size) } else { 0 }
    };
    // An entry holds a rounded weight above a hash, and the pair. It is checked against `excesses` when it comes up.
    let rank = |weight: Weight| (weight as f32).to_bits();
    let entry = |weight: Weight, pair: u64| {
        let hash = (pair ^ u64::from(salt)).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32;
        u128::from(u64::from(rank(weight)) << 32 | hash) << 64 | u128::from(pair)
    };
    let (mut excesses, mut queue) = (HashMap::with_capacity(instance.pair_count()), Vec::new());
    for u in instance.vertices() {
        let (targets, row) = instance.row(u);
        for (&v, &excess) in targets.iter().zip(row).filter(|&(&v, _)| u < v) {
            excesses.insert(key(u, v), excess);
            let weight = weight(&groups, u, v, excess);
            queue.extend((weight > 0).then(|| entry(weight, key(u, v))));
        }
    }
    // The first entries are sorted once; only later ones go through the heap.
    queue.sort_unstable();
    let mut later = BinaryHeap::new();
    meter.spend(60 * instance.pair_count());

    let mut sets = UnionFind::new(groups.len());
    while let Some(top) = if later.peek() > queue.last() { later.pop() } else { queue.pop() } {
        let (pair, a, b) = (top as u64, (top >> 32) as Vertex, top as Vertex);
        if groups[a as usize].size == 0 || groups[b as usize].size == 0 {
            continue;
        }
        let current = weight(&groups, a, b, excesses[&pair]);
        if current <= 0 || rank(current) != (top >> 96) as u32 {
            later.extend((current > 0 && rank(current) < (top >> 96) as u32).then(|| entry(current, pair)));
            continue;
        }
        let (kept, gone) =
            if groups[a as usize].neighbours.len() < groups[b as usize].neighbours.len() { (b, a) } else { (a, b) };
        sets.union(a, b);
        let absorbed =
            std::mem::replace(&mut groups[gone as usize], Group { size: 0, sources: 0, neighbours: Vec::new() });
        groups[kept as usize].size += absorbed.size;
        groups[kept as usize].sources |= absorbed.sources;
        meter.spend(100 + 40 * absorbed.neighbours.len());
        if meter.interrupted() {
            break;
        }
        for other in absorbed.neighbours {
            if groups[other as usize].size == 0 {
                continue;
            }
            let Some(moved) = excesses.remove(&key(gone, other)).filter(|_| other != kept) else { continue };
            let excess = match excesses.entry(key(kept, other)) {
                Entry::Occupied(mut entry) => {
                    entry.insert(entry.get().saturating_add(moved));
                    // A weight that fell keeps its earlier entry, which comes up soon enough.
                    if moved <= 0 { continue } else { *entry.get() }
                }
                Entry::Vacant(entry) => {
                    groups[kept as usize].neighbours.push(other);
                    groups[other as usize].neighbours.push(kept);
                    *entry.insert(moved)
                }
            };
            let weight = weight(&groups, kept, other, excess);
            later.extend((weight > 0).then(|| entry(weight, key(kept, other))));
        }
    }
    sets.into_labels().0
}
