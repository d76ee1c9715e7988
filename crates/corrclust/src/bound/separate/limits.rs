//! Rows for the limits on the size and the number of clusters. Odd cycles are found as the other cycles are.

use std::collections::BinaryHeap;

use fastrand::Rng;

use super::point::{Matrix, Support};
use super::uses_all_pairs;
use crate::bound::inequality::{Inequalities, Shape, least_pairs_together, most_pairs_together, pairs_among};
use crate::model::{Instance, Vertex};
use crate::techniques::Technique;
use crate::work::Meter;

/// Finds the rows of one family that the support violates by more than some least amount.
type Separate = fn(&Instance, &Support, f32, &mut Rng, &Meter) -> Inequalities;

pub const FAMILIES: [(Technique, Separate); 5] = [
    (Technique::Capacities, capacities),
    (Technique::Trees, trees),
    (Technique::Cardinalities, cardinalities),
    (Technique::Demands, demands),
    (Technique::Cliques, cliques),
];

/// A larger clique would cost more in the sweeps than it adds to the bound.
const MOST_CLIQUE_VERTICES: usize = 40;
const MOST_CARDINALITY_VERTICES: usize = 100;
/// Beyond this, single precision could not tell a violation.
const MOST_CARDINALITY_RECORDS: i64 = 1 << 10;

fn capacities(instance: &Instance, support: &Support, least: f32, _: &mut Rng, meter: &Meter) -> Inequalities {
    let (loads, mut found) = (instance.loads(), Inequalities::default());
    meter.spend(2 * support.entry_count());
    for v in instance.vertices() {
        let around: f32 = support.row(v).iter().map(|&(u, x)| x * loads.size(u) as f32).sum();
        if around <= (loads.limits().max_size - loads.size(v)) as f32 + least {
            continue;
        }
        match uses_all_pairs(instance) {
            true => found.push(Shape::Capacity, [v].into_iter().chain(instance.vertices().filter(|&u| u != v))),
            false => found.push(Shape::Capacity, [v].into_iter().chain(support.row(v).iter().map(|entry| entry.0))),
        }
    }
    found
}

fn demands(instance: &Instance, support: &Support, least: f32, _: &mut Rng, meter: &Meter) -> Inequalities {
    let (loads, mut found) = (instance.loads(), Inequalities::default());
    meter.spend(2 * support.entry_count());
    for v in instance.vertices() {
        let missing = loads.limits().min_size.saturating_sub(loads.size(v));
        let around: f32 = support.row(v).iter().map(|&(u, x)| x * loads.size(u).min(missing) as f32).sum();
        if around < missing as f32 - least {
            found.push(Shape::Demand, [v]);
        }
    }
    found
}

/// Grows trees along the pairs that are most together, as Prim's algorithm does, until they have too many records or
/// are cut once in all. No tree begins where one has been.
fn trees(instance: &Instance, support: &Support, least: f32, rng: &mut Rng, meter: &Meter) -> Inequalities {
    let (loads, mut found, mut roots) =
        (instance.loads(), Inequalities::default(), Vec::from_iter(instance.vertices()));
    rng.shuffle(&mut roots);
    let (mut latest_root, mut border, mut pairs) = (vec![None; roots.len()], BinaryHeap::new(), Vec::new());
    let mut scans_left = meter.tuning().cycle_passes * support.entry_count();
    for root in roots.into_iter().take_while(|_| !meter.interrupted()) {
        if latest_root[root as usize].is_some() || scans_left == 0 {
            continue;
        }
        border.clear();
        pairs.clear();
        let (mut next, mut size, mut cut) = (Some((root, root, 1.0)), 0, 0.0);
        while let Some((parent, v, x)) = next.filter(|next| cut + 1.0 - next.2 < 1.0 - least) {
            (latest_root[v as usize], size, cut) = (Some(root), size + loads.size(v), cut + 1.0 - x);
            pairs.extend([parent, v].into_iter().filter(|_| v != root));
            if size > loads.limits().max_size {
                found.push(Shape::Tree, pairs.iter().copied());
                break;
            }
            // Positive floats order like their bits. Of equal pairs, chance picks one.
            let outside = support.row(v).iter().filter(|entry| latest_root[entry.0 as usize] != Some(root));
            border.extend(outside.map(|&(u, x)| (x.to_bits() >> 12, rng.u16(..), x.to_bits(), v, u)));
            scans_left = scans_left.saturating_sub(support.row(v).len());
            meter.spend(30 + 12 * support.row(v).len());
            let mut popped = std::iter::from_fn(|| border.pop()).map(|(.., x, from, to)| (from, to, f32::from_bits(x)));
            next = popped.find(|&(_, to, _)| latest_root[to as usize] != Some(root));
        }
    }
    found
}

/// From each vertex, keeps adding the one that is most together with those so far.
fn cardinalities(instance: &Instance, support: &Support, least: f32, _: &mut Rng, meter: &Meter) -> Inequalities {
    let (n, loads, mut found) = (instance.vertex_count(), instance.loads(), Inequalities::default());
    let (most, mut members) = (n.min(MOST_CARDINALITY_VERTICES), Vec::new());
    for first in instance.vertices().take_while(|_| !meter.interrupted()) {
        meter.spend(2 * n * most);
        // For each outsider, the records among the members that it is together with.
        let mut together = vec![0.0_f32; n];
        let (mut next, mut records, mut pairs, mut best) = (first, 0, 0.0, (least, 0));
        members.clear();
        while members.len() < most && (members.is_empty() || together[next as usize] > 0.0) {
            let size = i64::from(loads.size(next));
            (records, pairs) =
                (records + size, pairs + size as f32 * together[next as usize] + pairs_among(size) as f32);
            members.push(next);
            // A long row must be violated by more to be worth its terms.
            let violation =
                (pairs - most_pairs_together(records, loads.limits().max_size) as f32) / (members.len() as f32).sqrt();
            best = if violation > best.0 && records < MOST_CARDINALITY_RECORDS {
                (violation, members.len())
            } else {
                best
            };
            together[next as usize] = f32::NEG_INFINITY;
            support.row(next).iter().for_each(|&(u, x)| together[u as usize] += x * size as f32);
            next = instance
                .vertices()
                .max_by(|&a, &b| together[a as usize].total_cmp(&together[b as usize]))
                .unwrap_or(first);
        }
        if best.1 > 0 {
            found.push(Shape::Cardinality, members[..best.1].iter().copied());
        }
    }
    found
}

/// From each vertex, keeps adding the one that is least together with those so far.
fn cliques(instance: &Instance, support: &Support, least: f32, rng: &mut Rng, meter: &Meter) -> Inequalities {
    let (n, clusters, mut found) =
        (instance.vertex_count(), instance.loads().limits().max_clusters, Inequalities::default());
    let most = (2 * clusters as usize + 1).min(MOST_CLIQUE_VERTICES).min(n);
    if most <= clusters as usize {
        return found;
    }
    let (mut matrix, mut members) = (Matrix::of_all(support), Vec::new());
    for first in (0..meter.tuning().clique_tries).flat_map(|_| 0..n).take_while(|_| !meter.interrupted()) {
        meter.spend(2 * n * most);
        // Noise lets each try find another clique. The diagonal rules the members out.
        let mut together: Vec<f32> = (0..n).map(|_| 0.2 * rng.f32()).collect();
        let (mut next, mut sum, mut best) = (first, 0.0, (least, 0));
        members.clear();
        while members.len() < most {
            sum += members.iter().map(|&u: &Vertex| matrix.row(next)[u as usize]).sum::<f32>();
            members.push(next as Vertex);
            let violation = least_pairs_together(members.len(), clusters) as f32 - sum;
            best = if violation > best.0 { (violation, members.len()) } else { best };
            together.iter_mut().zip(matrix.row(next)).for_each(|(sum, x)| *sum += x);
            next = (0..n).min_by(|&a, &b| together[a].total_cmp(&together[b])).expect("there are vertices");
        }
        if let (violation, count @ 1..) = best {
            found.push(Shape::Clique, members[..count].iter().copied());
            // The point moves towards keeping the row, so that the next uses other pairs.
            let rise = violation / (count * (count - 1) / 2) as f32;
            (0..count).for_each(|i| (0..i).for_each(|j| matrix.raise(members[i] as usize, members[j] as usize, rise)));
        }
    }
    found
}
