//! Moves of whole groups. Parts of clusters are contracted, level upon level, and then move as single vertices:
//! that splits clusters, merges them and trades their parts.

use fastrand::Rng;

use super::anneal::descend;
use super::clustering::Clustering;
use crate::model::{Instance, renumber};
use crate::work::{Meter, knob};

/// Vertices are visited in random order within and among blocks of this size, which keeps memory access local.
const BLOCK: u32 = 256;

/// A contraction and the way to it from the level before.
struct Level {
    instance: Instance,
    groups: Vec<u32>,
}

/// Contracts up to `depth` times within the clusters, lets `on_top` work on the result, and descends on every
/// level on the way back. Without `labels`, it builds the clusters by contraction alone.
pub fn cycle(
    instance: &Instance,
    labels: Option<Vec<u32>>,
    depth: usize,
    on_top: impl FnOnce(&mut Clustering, &mut Rng),
    rng: &mut Rng,
    meter: &Meter,
) -> Vec<u32> {
    let (mut levels, mut labels) = (Vec::<Level>::new(), labels);
    for _ in 0..depth {
        let fine = levels.last().map_or(instance, |level| &level.instance);
        let mut groups = gather(fine, labels.as_deref(), rng, meter);
        let count = renumber(&mut groups);
        if count == fine.vertex_count() || meter.interrupted() {
            break;
        }
        meter.spend(12 * fine.pair_count() + 30 * fine.vertex_count());
        labels = labels.map(|labels| project(&labels, &groups, count));
        // Levels that hardly shrink are merged into the next, or memory would grow with their number.
        let held: usize = levels.iter().map(|level| level.instance.pair_count()).sum();
        if held + fine.pair_count() > instance.pair_count().max(1 << 22)
            && let Some(Level { groups: finer, .. }) = levels.pop()
        {
            groups = lift(&groups, &finer);
        }
        let fine = levels.last().map_or(instance, |level| &level.instance);
        levels.push(Level { instance: fine.contract(&groups, count), groups });
    }

    let top = levels.last().map_or(instance, |level| &level.instance);
    let mut clustering = Clustering::new(top, labels.unwrap_or_else(|| top.vertices().collect()));
    on_top(&mut clustering, rng);
    descend(&mut clustering, rng, meter);
    let mut labels = clustering.labels;
    while let Some(Level { groups, .. }) = levels.pop() {
        let mut clustering =
            Clustering::new(levels.last().map_or(instance, |level| &level.instance), lift(&labels, &groups));
        descend(&mut clustering, rng, meter);
        labels = clustering.labels;
    }
    labels
}

/// Small groups that attract each other: each vertex still alone joins the group that pulls it most, within its
/// cluster if there are `clusters`.
fn gather(instance: &Instance, clusters: Option<&[u32]>, rng: &mut Rng, meter: &Meter) -> Vec<u32> {
    let n = instance.vertex_count() as u32;
    let mut groups = Clustering::singletons(instance);
    let block = BLOCK.min(n.next_power_of_two());
    let mut firsts: Vec<u32> = (0..n).step_by(block as usize).collect();
    rng.shuffle(&mut firsts);
    let picky = knob("picky", 0.0);
    for first in firsts.into_iter().take_while(|_| !meter.interrupted()) {
        let (stride, offset, mut ticks) = (rng.u32(..block) | 1, rng.u32(..block), 0);
        for v in (0..block).map(|i| first + (i * stride + offset) % block).filter(|&v| v < n) {
            if !groups.is_alone(v) {
                continue;
            }
            ticks += 30 + 4 * instance.listed(v).len();
            // A group is named after its founder, who never leaves it.
            let best =
                groups.best_move(v, rng.u32(..), |group| clusters.is_none_or(|c| c[group as usize] == c[v as usize]));
            if best.gain > 0 {
                if picky > 0.0 && clusters.is_none() {
                    let other = instance.neighbours(best.target).map(|x| x.1).max().unwrap_or(0);
                    if (best.gain as f64) < picky * other as f64 {
                        continue;
                    }
                }
                groups.apply(v, best.target);
            }
        }
        meter.spend(ticks);
    }
    groups.labels
}

/// Labels for the groups, each taken from one of its members.
pub fn project(labels: &[u32], groups: &[u32], count: usize) -> Vec<u32> {
    let mut coarse = vec![0; count];
    for (&group, &label) in groups.iter().zip(labels) {
        coarse[group as usize] = label;
    }
    renumber(&mut coarse);
    coarse
}

/// Labels for the members of labelled groups.
pub fn lift(labels: &[u32], groups: &[u32]) -> Vec<u32> {
    groups.iter().map(|&group| labels[group as usize]).collect()
}
