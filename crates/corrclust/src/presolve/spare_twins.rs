//! Twins that repel each other: vertices of one mass with the same row, such as the leaves of a hub.
//!
//! Take an optimal clustering with the most clusters. Every vertex that is not alone there is held by positive weight.
//! If two twins repel by `r` and a cluster attracts each by `a`, it so holds at most `ceil(a / r)` of them. Summed over
//! their neighbours, that limits how many are not alone. Twins can trade places, so any others may be set apart.

use std::hash::BuildHasher;

use crate::model::{Instance, MemberLists, Vertex, Weight};
use crate::techniques::Technique;
use crate::work::{Meter, parallel};

/// The instance with the positive pairs of spare twins forbidden, which makes each a component, and their number.
/// Gives nothing unless they are more than the share `least_yield` of the vertices.
pub fn set_spare_twins_apart(instance: &Instance, least_yield: f64, meter: &Meter) -> Option<(Instance, usize)> {
    if !Technique::SpareTwins.applies(instance, meter) || meter.interrupted() {
        return None;
    }
    meter.spend(10 * instance.size() as usize);
    let (hasher, key) = (hashbrown::DefaultHashBuilder::default(), |v| (instance.mass(v), instance.row(v)));
    let hashes = instance.map_vertices(|v| hasher.hash_one(key(v)));
    // Twins share a bucket, and the buckets are sorted side by side.
    let count = hashes.len().div_ceil(parallel::GRAIN);
    let bucket_of = |v: usize| (((hashes[v] >> 32) * count as u64) >> 32) as u32;
    let buckets = MemberLists::new(&parallel::collect(hashes.len(), bucket_of), count);
    let spare = parallel::concat(parallel::map_tasks(buckets.iter(), |bucket| {
        meter.look_at_clock();
        if meter.interrupted() {
            return Vec::new();
        }
        let mut hashed: Vec<_> = bucket.iter().map(|&v| (hashes[v as usize], v)).collect();
        hashed.sort_unstable();
        let twins = hashed.chunk_by(|a, b| a.0 == b.0 && key(a.1) == key(b.1)).filter(|twins| twins.len() > 1);
        twins.flat_map(|twins| twins.iter().skip(kept(instance, twins[0].1, twins[1].1))).map(|twin| twin.1).collect()
    }));
    let positive_pairs = |&v: &Vertex| instance.neighbours(v).filter(|pair| pair.1 > 0).map(move |(u, _)| (v, u));
    (spare.len() as f64 > least_yield * instance.vertex_count() as f64 && !meter.interrupted())
        .then(|| (instance.forbid(spare.iter().flat_map(positive_pairs)), spare.len()))
}

/// How many are not spare of the twins to which `u` and `v` belong.
fn kept(instance: &Instance, u: Vertex, v: Vertex) -> usize {
    let repulsion = -instance.weight_if_unlisted(u, v);
    if repulsion <= 0 {
        return usize::MAX;
    }
    let holds = |(_, weight): (Vertex, Weight)| (weight.max(0) as u64).div_ceil(repulsion as u64) as usize;
    match instance.neighbours(u).map(holds).sum() {
        // Twins with no positive pair are components already.
        0 => usize::MAX,
        most_held => most_held,
    }
}

#[test]
fn spare_twins_can_be_set_apart_at_no_loss() {
    use crate::testing::{for_each_seed, optimum};
    use crate::{Pair, Problem};

    let mut set_apart = 0;
    for_each_seed(500, |rng, meter| {
        // Each vertex is a copy of one of a few kinds, and copies of one kind are not listed with each other.
        let kinds: Vec<usize> = (0..11).map(|_| rng.usize(..5).min(rng.usize(..5))).collect();
        let weights: Vec<_> = (0..25).map(|_| rng.bool().then(|| f64::from(rng.i32(-3..7)))).collect();
        let of_kinds = |a: usize, b: usize| weights[5 * a.min(b) + a.max(b)].filter(|_| a != b);
        let all = (0..11).flat_map(|v| (0..v).map(move |u| (u, v)));
        let pairs = all.filter_map(|(u, v)| Some(Pair::new(u as u32, v as u32, of_kinds(kinds[u], kinds[v])?)));
        let masses = kinds.iter().map(|&kind| (kind + rng.usize(..5) / 4) as f64 % 3.0 + 1.0).collect();
        let builder = Problem::builder(11, pairs.collect()).unlisted(-f64::from(rng.u32(1..4)));
        let problem = builder.masses(masses).build().unwrap();
        if let Some((reduced, count)) = set_spare_twins_apart(problem.instance(), 0.0, meter) {
            assert_eq!(optimum(&reduced), optimum(problem.instance()));
            set_apart += count;
        }
    });
    assert!(set_apart > 100, "{set_apart}");
}
