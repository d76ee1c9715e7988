//! Improving a large clustering region by region, on all threads.
//!
//! A region is a union of whole clusters. Whatever is done inside it, its pairs with other regions stay cut, so the
//! gains of all regions add up. A region also fits the cache, which the instance does not. The regions are grown anew
//! for every turn, along the strongest attractions between clusters, so no border lasts.

use fastrand::Rng;

use super::{Candidate, Portfolio};
use crate::model::{INFEASIBLE, Instance, Label, MemberLists, UnionFind, Vertex, Weight, compact, embed};
use crate::techniques::Technique;
use crate::work::{GOLDEN, Meter, parallel};

/// Spends the meter on the regions. Gives nothing if the instance is too small, or its clusters too large, for that.
pub fn improve(
    instance: &Instance,
    best: &Candidate,
    portfolio: &mut Portfolio,
    rng: &mut Rng,
    meter: &Meter,
) -> Option<Candidate> {
    let most = meter.tuning().region_size;
    let sizes = (best.cost < INFEASIBLE && Technique::Regions.applies(instance, meter))
        .then(|| cluster_sizes(instance, &best.labels))?;
    if sizes.iter().any(|&size| size > most / 4) {
        return None;
    }
    let regions = grow(instance, &best.labels, sizes, rng, meter);
    let ticks = meter.left();
    let (labels, results) = in_each(instance, &regions, &best.labels, rng, |region, labels, share, rng| {
        let (turn, mut answer) = (meter.fresh((ticks as f64 * share) as u64), Candidate::new(region, labels));
        let (before, mut portfolio) = (answer.cost, portfolio.scaled(region.size() as f64 / instance.size() as f64));
        turn.spend(10 * region.size() as usize);
        portfolio.run(region, &mut answer, rng, &turn);
        (answer.labels, (before - answer.cost, portfolio, turn.spent()))
    });
    *portfolio = Portfolio::merged(results.iter().map(|result| &result.1));
    meter.spend(results.iter().map(|result| result.2 as usize).sum());
    let cost = best.cost - results.iter().map(|result| result.0).sum::<Weight>();
    debug_assert_eq!(cost, instance.cost(&labels));
    Some(Candidate { labels, cost })
}

/// Grows regions from some clusters, and lets `work` give each new labels for its present ones.
pub fn relabel(
    instance: &Instance,
    labels: &[Label],
    rng: &mut Rng,
    meter: &Meter,
    work: impl Fn(&Instance, Vec<u32>, &mut Rng) -> Vec<Label> + Sync,
) -> Vec<u32> {
    let regions = grow(instance, labels, cluster_sizes(instance, labels), rng, meter);
    in_each(instance, &regions, labels, rng, |region, labels, _, rng| (work(region, labels, rng), ())).0
}

/// Works on the regions side by side. Each comes with its labels and its share of the instance's size.
fn in_each<R: Send>(
    instance: &Instance,
    regions: &MemberLists,
    labels: &[Label],
    rng: &mut Rng,
    work: impl Fn(&Instance, Vec<u32>, f64, &mut Rng) -> (Vec<Label>, R) + Sync,
) -> (Vec<u32>, Vec<R>) {
    let (places, tasks) = (regions.places(), regions.iter().map(|members| (members, rng.fork())));
    let results = parallel::map(tasks.collect(), 100 * instance.size(), |(members, mut rng)| {
        let own = compact(members.iter().map(|&v| labels[v as usize]));
        let share = size(instance, members) as f64 / instance.size() as f64;
        work(&instance.induced(members, &places), own, share, &mut rng)
    });
    let mut all = vec![0; labels.len()];
    regions.iter().zip(&results).for_each(|(members, (own, _))| embed(members, own, &mut all));
    (all, results.into_iter().map(|result| result.1).collect())
}

/// The share of [`Instance::size`] that falls to these vertices.
fn size(instance: &Instance, members: &[Vertex]) -> u64 {
    members.iter().map(|&v| instance.listed(v).len() as u64 + 8).sum::<u64>() / 2
}

fn cluster_sizes(instance: &Instance, labels: &[Label]) -> Vec<u64> {
    let mut sizes = vec![0; labels.len()];
    instance.vertices().for_each(|v| sizes[labels[v as usize] as usize] += size(instance, &[v]));
    sizes
}

/// `sizes` are the [`cluster_sizes`].
fn grow(instance: &Instance, labels: &[Label], mut sizes: Vec<u64>, rng: &mut Rng, meter: &Meter) -> MemberLists {
    let most = meter.tuning().region_size;
    meter.spend(5 * labels.len());

    // Each vertex names the outside neighbour that draws it most, by a margin that chance may overturn.
    let salt = rng.u32(..);
    let temptations = instance.map_blocks(|block| {
        let temptation = |v: Vertex| {
            let (mut held, mut best) = (0.0, (0.0, v));
            for (u, w) in instance.neighbours(v).filter(|&(_, w)| w > 0) {
                let chance = 1.0 + f32::from(((u ^ v.rotate_left(16) ^ salt).wrapping_mul(GOLDEN) >> 24) as u8) / 128.0;
                if labels[u as usize] == labels[v as usize] {
                    held += w as f32;
                } else if w as f32 * chance > best.0 {
                    best = (w as f32 * chance, u);
                }
            }
            let strength: f32 = best.0 / (held + best.0 / 2.0);
            (best.1 != v).then(|| (!strength.to_bits(), labels[v as usize], labels[best.1 as usize]))
        };
        block.filter_map(temptation).collect()
    });
    let mut temptations = parallel::concat(temptations);
    temptations.sort_unstable();
    meter.spend(10 * instance.size() as usize + 40 * temptations.len());
    let mut sets = UnionFind::new(labels.len());
    for (_, a, b) in temptations {
        let (a, b) = (sets.find(a), sets.find(b));
        let joined = sizes[a as usize] + sizes[b as usize];
        if joined <= most && sets.union(a, b) {
            sizes[a.min(b) as usize] = joined;
        }
    }

    // Small sets share a region.
    let (mut region_of, mut regions, mut filled) = (vec![0; labels.len()], 0, 0);
    for root in instance.vertices().filter(|&label| sets.find(label) == label && sizes[label as usize] > 0) {
        if filled + sizes[root as usize] > most && filled > 0 {
            (regions, filled) = (regions + 1, 0);
        }
        region_of[root as usize] = regions;
        filled += sizes[root as usize];
    }
    let labels: Vec<Label> = labels.iter().map(|&label| region_of[sets.find(label) as usize]).collect();
    MemberLists::new(&labels, regions as usize + 1)
}
