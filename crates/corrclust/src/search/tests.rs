use super::clustering::Clustering;
use super::*;
use crate::model::Rules;
use crate::testing::{derived_instance, for_each_seed, optimum, random_instance};

fn random_labels(instance: &Instance, rng: &mut Rng) -> Vec<u32> {
    let clusters = rng.u32(1..=instance.vertex_count() as u32);
    repair(instance, instance.vertices().map(|_| rng.u32(..clusters)).collect())
}

#[test]
fn a_move_gains_what_it_says() {
    for_each_seed(300, |rng, _| {
        let instance = derived_instance(rng, 12);
        let mut clustering = Clustering::new(&instance, random_labels(&instance, rng));
        for v in instance.vertices() {
            let (before, best) = (instance.cost(&clustering.labels), clustering.best_move(v, rng.u32(..), |_| true));
            if best.exists() {
                clustering.apply(v, best.target);
                assert_eq!(instance.cost(&clustering.labels), before - best.gain);
            }
        }
    });
}

#[test]
fn recombining_is_no_worse_than_either_parent() {
    for_each_seed(1000, |rng, meter| {
        let instance = derived_instance(rng, 14);
        let (a, b) = (settle(&instance, random_labels(&instance, rng), rng, meter), random_labels(&instance, rng));
        let b = if rng.bool() { polish(&instance, b, rng, meter) } else { b };
        assert!(instance.cost(&recombine(&instance, &a, &b, meter)) <= instance.cost(&a).min(instance.cost(&b)));
    });
}

#[test]
fn greedy_contraction_takes_the_heaviest_pair_each_time() {
    for_each_seed(300, |rng, meter| {
        // Distinct powers of two leave no ties.
        let n = rng.u32(2..12);
        let mut pairs: Vec<_> = (0..n).flat_map(|u| (u + 1..n).map(move |v| (u, v))).collect();
        rng.shuffle(&mut pairs);
        let weighted = pairs.into_iter().zip(8..24).map(|((u, v), bit)| (u, v, [1, 1, -1][rng.usize(..3)] << bit));
        let mut pairs: Vec<_> = weighted.collect();
        pairs.sort_unstable();
        let instance = Instance::from_sorted_pairs(n as usize, pairs.into_iter(), -rng.i64(0..4));

        let mut labels: Vec<u32> = instance.vertices().collect();
        loop {
            let count = renumber(&mut labels);
            let heaviest = instance.contract(&labels, count).pairs().max_by_key(|pair| pair.2);
            let Some((u, v, 1..)) = heaviest else { break };
            labels.iter_mut().filter(|label| **label == v).for_each(|label| *label = u);
        }
        assert_eq!(greedy::contract_greedily(&instance, rng.u32(..), meter), labels);
    });
}

#[test]
fn enumeration_finds_the_optimum() {
    for_each_seed(1000, |rng, _| {
        let n = rng.usize(1..=MAX_ENUMERATED);
        let instance = derived_instance(rng, n);
        let answer = enumerate(&instance);
        assert_eq!((answer.cost, instance.cost(&answer.labels)), (optimum(&instance), optimum(&instance)));
    });
}

#[test]
fn assignment_finds_the_optimum_of_two_sources() {
    for_each_seed(2000, |rng, meter| {
        let n = rng.u32(1..12);
        let sources: Vec<u32> = (0..n).map(|_| rng.u32(3..5)).collect();
        let (u, v) = (rng.u32(..n), rng.u32(..n));
        let must_link = Vec::from_iter((sources[u as usize] != sources[v as usize] && rng.bool()).then_some((u, v)));
        let (instance, _) = Rules { must_link, sources, ..Rules::default() }.impose(&random_instance(rng, n as usize));
        assert_eq!(assign(&instance, meter).unwrap().cost, optimum(&instance));
    });
}

#[test]
fn the_portfolio_keeps_the_rules_and_nearly_always_finds_a_small_optimum() {
    let mut hits = 0;
    for_each_seed(100, |rng, meter| {
        let instance = derived_instance(rng, 12);
        let (first, lanes) = (first_answer(&instance, rng, meter), &mut [Portfolio::default(), Portfolio::default()]);
        let best = improve(&instance, &first, lanes, &Workers::new(1, true), rng, &meter.fresh(3_000_000));
        assert!(best.cost == instance.cost(&best.labels) && best.cost <= first.cost && first.cost < Weight::MAX);
        hits += usize::from(best.cost == optimum(&instance));
    });
    assert!(hits >= 97, "only {hits} optima were found");
}
