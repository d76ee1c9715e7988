//! Cutting a graph into regions that tasks can hold, so that little attraction is cut.

use fastrand::Rng;
use hashbrown::HashMap;

use super::draft::propagate;
use super::flow::{Flow, Pause, Table};
use super::lookup::{combine, compose};
use super::sketch::Sketch;
use super::{Job, Key};
use crate::model::UnionFind;

/// Drafts are contracted for as long as each leaves at most this share of the nodes.
const MOST_KEPT: f64 = 0.85;

/// The region of each node, and the first draft if the sketch was too large to do without.
/// That draft begins from `clusters`, if there are any.
pub fn afresh(
    flow: &mut Flow,
    sketch: &Sketch,
    clusters: Option<&Table<Key>>,
    job: &Job,
) -> Result<(Table<Key>, Option<Table<Key>>), Pause> {
    if sketch.entry_count <= job.most() as f64 {
        return Ok((pack(flow, sketch, true)?, None));
    }
    let draft = propagate(flow, sketch, clusters, job.shards())?;
    let (coarse, groups) = sketch.contract(flow, &draft, sketch.capacity, true)?;
    let has_stalled = coarse.linked_count > MOST_KEPT * sketch.linked_count && coarse.entry_count > job.most() as f64;
    let regions = if has_stalled { pack(flow, &coarse, false)? } else { afresh(flow, &coarse, None, job)?.0 };
    Ok((compose(flow, &groups, &regions)?, Some(draft)))
}

/// Regions of whole clusters. A cluster that is too large for one is in none.
pub fn around(flow: &mut Flow, sketch: &Sketch, clusters: &Table<Key>, job: &Job) -> Result<Table<Key>, Pause> {
    let (coarse, groups) = sketch.contract(flow, clusters, sketch.capacity, false)?;
    let regions = afresh(flow, &coarse, None, job)?.0;
    compose(flow, &groups, &regions)
}

/// Grows the regions in one task if `is_central`, and otherwise in each shard from its own nodes.
fn pack(flow: &mut Flow, sketch: &Sketch, is_central: bool) -> Result<Table<Key>, Pause> {
    let (volumes, links) = (flow.mail(), flow.mail());
    flow.step(&[&sketch.heads, &sketch.entries, &sketch.others.keys], |task| {
        let (others, mut entries) = (task.read(&sketch.others.keys), task.read(&sketch.entries).into_iter());
        for head in task.read(&sketch.heads) {
            // There may be any number of nodes that nothing attracts.
            let to = if is_central && head.entries > 0 { 0 } else { task.address };
            let row = entries.by_ref().take(head.entries as usize);
            task.send(&volumes, to, [(head.key, head.volume)]);
            task.send(&links, to, row.map(|(other, weight)| (head.key, others[other as usize], weight)));
        }
        Ok([])
    })?;
    let regions = flow.mail();
    flow.step(&[&volumes, &links], |task| {
        let (keys, volumes): (Vec<Key>, _) = task.read(&volumes).into_iter().unzip();
        let places: HashMap<_, _> = keys.iter().copied().zip(0..).collect();
        let known = |(a, b, weight): (Key, Key, f32)| Some(((places[&a], *places.get(&b)?), f64::from(weight)));
        let links = task.read(&links).into_iter().filter_map(known).collect();
        let firsts = grow(volumes, links, sketch.capacity, &mut Rng::with_seed(task.seed));
        task.post(&regions, keys.iter().zip(firsts).map(|(&key, first)| (key, keys[first as usize])));
        Ok([])
    })?;
    Ok(regions)
}

/// One member of the region of each node. Rounds of matching join what attracts most for its volume, with enough noise
/// that no border lasts, and what is left is packed by volume.
fn grow(mut volumes: Vec<u64>, mut links: Vec<((u32, u32), f64)>, capacity: u64, rng: &mut Rng) -> Vec<u32> {
    let (count, mut sets) = (volumes.len() as u32, UnionFind::new(volumes.len()));
    let join = |sets: &mut UnionFind, volumes: &mut [u64], a: u32, b: u32| {
        let (a, b) = (sets.find(a), sets.find(b));
        let volume = volumes[a as usize] + volumes[b as usize];
        let joins = volume <= capacity && sets.union(a, b);
        if joins {
            volumes[sets.find(a) as usize] = volume;
        }
        joins
    };
    while !links.is_empty() {
        let rating = |&((a, b), weight): &((u32, u32), f64)| {
            (weight * (1.0 + rng.f64()) / (volumes[a as usize] as f64 * volumes[b as usize] as f64).sqrt(), a, b)
        };
        let mut rated: Vec<_> = links.iter().map(rating).collect();
        rated.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        let mut is_matched = vec![false; volumes.len()];
        for (_, a, b) in rated {
            // A node may join one that is matched, or a star would take a round for each leaf.
            if !(is_matched[a as usize] && is_matched[b as usize]) && join(&mut sets, &mut volumes, a, b) {
                (is_matched[a as usize], is_matched[b as usize]) = (true, true);
            }
        }
        links.retain_mut(|(ends, _)| {
            let (a, b) = (sets.find(ends.0), sets.find(ends.1));
            *ends = (a.min(b), a.max(b));
            a != b && volumes[a as usize] + volumes[b as usize] <= capacity
        });
        combine(&mut links, |sum, weight| *sum += weight);
    }
    let mut roots: Vec<_> = (0..count).filter(|&v| sets.find(v) == v).collect();
    roots.sort_by_key(|&root| volumes[root as usize]);
    while let Some(largest) = roots.pop() {
        let taken = roots.iter().take_while(|&&small| join(&mut sets, &mut volumes, largest, small)).count();
        roots.drain(..taken);
    }
    (0..count).map(|v| sets.find(v)).collect()
}
