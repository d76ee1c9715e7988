//! Taking the best of two clusterings. Where they differ in regions that do not interact, each region is decided
//! alone, so one lucky spot is not lost to bad luck elsewhere. This is partition crossover (Whitley, Hains and Howe,
//! *Tunneling between optima*, 2009) for clusterings.

use crate::model::{ClusterMasses, Features, Instance, Label, MemberLists, UnionFind, Weight, renumber};
use crate::techniques::Technique;
use crate::work::Meter;

const NONE: u32 = u32::MAX;

/// A clustering that costs no more than either. Ties go to `new`, which lets the search drift along plateaus.
pub fn recombine(instance: &Instance, old: &[Label], new: &[Label], meter: &Meter) -> Vec<Label> {
    let mixed = cross(instance, old, new, meter);
    if Technique::Crossover.applies(instance, meter) {
        return mixed;
    }
    // Regions that do not interact through weights may still hold each other's clusters together, or share a limit.
    meter.spend(6 * instance.size() as usize);
    let mixed = instance.main_pairs().map_or_else(|| mixed.clone(), |main| main.split(&mixed));
    [&mixed[..], new, old].into_iter().min_by_key(|labels| instance.cost(labels)).expect("there are three").to_vec()
}

fn cross(instance: &Instance, old: &[Label], new: &[Label], meter: &Meter) -> Vec<Label> {
    meter.spend(40 * instance.vertex_count());
    let new = align(old, new);
    let differs = |v: u32| old[v as usize] != new[v as usize];
    let changed: Vec<u32> = instance.vertices().filter(|&v| differs(v)).collect();
    meter.spend(changed.iter().map(|&v| 30 + 5 * instance.listed(v).len()).sum());

    // Two changed vertices interact if they can meet in a cluster and their pair has weight.
    let mut regions = UnionFind::new(old.len());
    let by_load = Features::DISTINCT_SETS | Features::MAX_SIZE | Features::MIN_SIZE;
    let every_pair_counts = instance.unlisted() != 0 || instance.features().intersects(by_load);
    let mut visitor = vec![NONE; if every_pair_counts { 2 * old.len() } else { 0 }];
    for &v in &changed {
        let homes = [old[v as usize], new[v as usize]];
        if every_pair_counts {
            for home in homes {
                let other = std::mem::replace(&mut visitor[home as usize], v);
                regions.union(v, if other == NONE { v } else { other });
            }
        } else {
            let meets = |u: u32| homes.contains(&old[u as usize]) || homes.contains(&new[u as usize]);
            for &u in instance.listed(v).iter().filter(|&&u| u < v && differs(u) && meets(u)) {
                regions.union(u, v);
            }
        }
    }

    let mut gains = vec![0; old.len()];
    for (labels, sign) in [(old, -1), (&new[..], 1)] {
        let mut masses = ClusterMasses::empty(instance.masses(), visitor.len());
        if instance.unlisted() != 0 {
            instance.vertices().filter(|&v| !differs(v)).for_each(|v| masses.add(v, old[v as usize]));
        }
        // The weight that the changed vertices bring to their clusters, arriving in order.
        for &v in &changed {
            let (label, (targets, excesses)) = (labels[v as usize], instance.row(v));
            let inside =
                targets.iter().zip(excesses).filter(|&(&u, _)| labels[u as usize] == label && (u < v || !differs(u)));
            let mut weight: Weight = inside.map(|(_, excess)| excess).sum();
            if instance.unlisted() != 0 {
                weight += instance.unlisted() * masses.product(v, label);
                masses.add(v, label);
            }
            gains[regions.find(v) as usize] += sign * weight;
        }
    }
    let mut best = old.to_vec();
    for v in changed.into_iter().filter(|&v| gains[regions.find(v) as usize] >= 0) {
        best[v as usize] = new[v as usize];
    }
    renumber(&mut best);
    best
}

/// Renames the clusters of `new` after the old clusters that hold most of them. Unmatched ones get labels from
/// the vertex count up.
fn align(old: &[Label], new: &[Label]) -> Vec<Label> {
    let n = old.len();
    let clusters = MemberLists::new(new, n);
    let (mut shared, mut claims) = (vec![0_u32; n], vec![(0, NONE); n]);
    for (cluster, members) in (0..).zip(clusters.iter()) {
        members.iter().for_each(|&v| shared[old[v as usize] as usize] += 1);
        let overlaps =
            members.iter().map(|&v| (std::mem::take(&mut shared[old[v as usize] as usize]), old[v as usize]));
        if let Some((overlap, label)) = overlaps.max() {
            claims[label as usize] = claims[label as usize].max((overlap, cluster));
        }
    }
    let mut names: Vec<u32> = (n as u32..2 * n as u32).collect();
    for (label, &(_, cluster)) in (0..).zip(&claims).filter(|(_, claim)| claim.1 != NONE) {
        names[cluster as usize] = label;
    }
    new.iter().map(|&cluster| names[cluster as usize]).collect()
}
