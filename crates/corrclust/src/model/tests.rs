use std::collections::BTreeMap;

use fastrand::Rng;

use super::*;
use crate::testing::{derived_instance, for_each_seed};
use crate::work::parallel;

fn random_labels(rng: &mut Rng, n: usize) -> Vec<u32> {
    let clusters = rng.u32(1..=n as u32);
    (0..n).map(|_| rng.u32(..clusters)).collect()
}

/// A problem large enough for many tasks, with loops, repeats and a hub.
fn large_pairs(rng: &mut Rng) -> (usize, Vec<Pair>) {
    let n = 70_000;
    let end = |rng: &mut Rng| if rng.u8(..8) == 0 { rng.u32(..20) } else { rng.u32(..n) };
    (n as usize, (0..200_000).map(|_| Pair::new(end(rng), end(rng), rng.f64() - 0.7)).collect())
}

#[test]
fn a_clustering_costs_what_its_pairs_say_with_masses_and_groups() {
    for_each_seed(500, |rng, _| {
        let (n, divisor) = (rng.usize(1..12), [1.0, 100.0, 7.0][rng.usize(..3)]);
        let all = || (0..n as Vertex).flat_map(|v| (0..v).map(move |u| (u, v)));
        let listed: BTreeMap<_, _> =
            all().filter_map(|pair| Some((pair, f64::from(rng.i32(-9..9)) / divisor)).filter(|_| rng.bool())).collect();
        let pairs = listed.iter().map(|(&(u, v), &weight)| Pair::new(u, v, weight)).collect();
        let mass_divisor = [1.0, 100.0, 7.0][rng.usize(..3)];
        let masses: Vec<f64> = (0..n).map(|_| f64::from(rng.u32(..9)) / mass_divisor).collect();
        let groups: Vec<u32> = (0..n).map(|_| [0, 5, Problem::NO_GROUP][rng.usize(..3)]).collect();
        let problem =
            Problem::builder(n, pairs).unlisted(-0.5).masses(masses.clone()).groups(groups.clone()).build().unwrap();

        let labels = random_labels(rng, n);
        let price = |(u, v): (Vertex, Vertex)| {
            let (a, b) = (u as usize, v as usize);
            let is_fuzzy = groups[a] == groups[b] && groups[a] != Problem::NO_GROUP;
            let weight =
                listed.get(&(u, v)).copied().unwrap_or(if is_fuzzy { 0.0 } else { -0.5 * masses[a] * masses[b] });
            if labels[a] == labels[b] { -weight } else { weight }.max(0.0)
        };
        let expected: f64 = all().map(price).sum();
        assert!((problem.cost(&labels) - expected).abs() <= 1e-12 * expected);
        let rounded = problem.to_real(problem.instance().cost(&labels));
        assert!(rounded <= expected * (1.0 + 1e-12) && rounded >= expected * (1.0 - 1e-6), "{rounded} for {expected}");
    });
}

#[test]
fn contracting_keeps_costs_and_adds_up_weights() {
    for_each_seed(500, |rng, _| {
        let instance = derived_instance(rng, 10);
        let map = VertexMap::joining(random_labels(rng, instance.vertex_count()));
        if instance.cost(map.images()) == Weight::MAX {
            return;
        }
        let (coarse, labels) = (map.contract(&instance), random_labels(rng, map.count()));
        assert_eq!(coarse.cost(&labels), instance.cost(&map.lift(&labels)));
        for (a, b) in coarse.vertices().flat_map(|b| (0..b).map(move |a| (a, b))) {
            let members = |image| instance.vertices().filter(|&v| map[v] == image).collect::<Vec<_>>();
            let between = members(a).into_iter().flat_map(|u| members(b).into_iter().map(move |v| (u, v)));
            let sum = between.map(|(u, v)| instance.weight(u, v)).fold(0, Weight::saturating_add);
            assert_eq!(coarse.weight(a, b), if is_forbidden(sum) { FORBIDDEN } else { sum });
        }
    });
}

#[test]
fn many_tasks_lay_out_what_a_map_holds() {
    let (n, pairs) = large_pairs(&mut Rng::with_seed(0));
    let mut greatest = BTreeMap::new();
    for pair in pairs.iter().filter(|pair| pair.u != pair.v) {
        let weight = greatest.entry((pair.u.min(pair.v), pair.u.max(pair.v))).or_insert(pair.weight);
        *weight = weight.max(pair.weight);
    }
    let problem = parallel::with_threads(3, || Problem::new(n, pairs.clone(), -0.1, Repeats::Max)).unwrap();
    assert!(problem.pairs().map(|pair| ((pair.u, pair.v), pair.weight)).eq(greatest.clone()));
    assert_eq!(problem.dropped_loops() + problem.combined_repeats() + greatest.len(), pairs.len());
    let instance = problem.instance();
    assert!(instance.pairs().all(|(u, v, w)| instance.weight(v, u) == w));
}

#[test]
fn a_row_of_any_length_is_sorted_and_its_repeats_are_combined() {
    let rng = &mut Rng::with_seed(0);
    for (length, repeats) in (1..=70).flat_map(|length| [(length, 0), (length, 1)]) {
        let mut pairs: Vec<_> = (1..=length).chain(1..=repeats).map(|v| Pair::new(0, v, v.into())).collect();
        rng.shuffle(&mut pairs);
        let problem = Problem::new(71, pairs, 0.0, Repeats::Sum).unwrap();
        let sum = |v: u32| f64::from(v) * if v <= repeats { 2.0 } else { 1.0 };
        assert!(problem.pairs().eq((1..=length).map(|v| Pair::new(0, v, sum(v)))), "{length} {repeats}");
    }
}

#[test]
fn many_tasks_derive_instances_of_the_same_cost() {
    let rng = &mut Rng::with_seed(1);
    let (n, pairs) = large_pairs(rng);
    let problem = Problem::new(n, pairs, -0.1, Repeats::Sum).unwrap();
    let instance = problem.instance();
    parallel::with_threads(3, || {
        let map = VertexMap::joining((0..n).map(|_| rng.u32(..30_000)).collect());
        let labels: Vec<u32> = (0..map.count()).map(|_| rng.u32(..50)).collect();
        assert_eq!(map.contract(instance).cost(&labels), instance.cost(&map.lift(&labels)));

        let mut sets = UnionFind::new(n);
        instance.pairs().filter(|pair| pair.2 > 0).for_each(|(u, v, _)| _ = sets.union(u, v));
        assert_eq!(instance.positive_sets().into_labels(), sets.into_labels());

        let components = instance.components();
        let (places, giant) = (components.places(), components.iter().max_by_key(|members| members.len()).unwrap());
        let part = instance.induced(giant, &places);
        assert!(part.pairs().all(|(u, v, w)| instance.weight(giant[u as usize], giant[v as usize]) == w));
        let is_inside = |v: Vertex| places[v as usize].0 == places[giant[0] as usize].0;
        assert_eq!(part.pair_count(), instance.pairs().filter(|&(u, v, _)| is_inside(u) && is_inside(v)).count());

        let apart: Vec<_> =
            instance.pairs().step_by(9).map(|(u, v, _)| (v, u)).chain((1..9000).map(|v| (v, 7 * v))).collect();
        let ruled = instance.forbid(apart.iter().copied());
        assert!(apart.iter().all(|&(u, v)| ruled.weight(u, v) == FORBIDDEN && ruled.weight(v, u) == FORBIDDEN));
        assert!(instance.pairs().all(|(u, v, w)| [w, FORBIDDEN].contains(&ruled.weight(v, u))));
    });
}

#[test]
fn units_by_component_are_finer_where_most_vertices_are_alone() {
    let pairs = (0..99).map(|v| Pair::new(v, v + 1, std::f64::consts::PI)).collect();
    let problem = Problem::new(1_000_000, pairs, -0.1, Repeats::Mean).unwrap();
    let units = problem.units_to_begin_with().unwrap();
    assert_eq!(units, Units { cap: None, by_component: true });
    assert!(problem.in_units(units).unwrap().to_real(1) < 1e-6 * problem.to_real(1));
}

#[test]
fn many_labels_are_renumbered_and_listed_as_few_are() {
    let rng = &mut Rng::with_seed(2);
    for clusters in [3, 5000, 900_000] {
        let given: Vec<u32> = (0..300_000).map(|_| rng.u32(..clusters)).collect();
        let mut labels = given.clone();
        parallel::with_threads(3, || {
            let count = renumber(&mut labels);
            assert_eq!(labels, compact(given.iter().copied()));
            let lists = MemberLists::new(&labels, count);
            assert!(lists.iter().all(|members| members.is_sorted() && !members.is_empty()));
            for (v, (group, index)) in (0..).zip(lists.places()) {
                assert_eq!((group, lists.members(group as usize)[index as usize]), (labels[v as usize], v));
            }
        });
    }
}

#[test]
fn a_vertex_with_many_shares_weighs_the_same_against_any_cluster() {
    for_each_seed(50, |rng, _| {
        let groups = (0..120).map(|_| rng.u32(..40)).collect();
        let problem = Problem::builder(120, Vec::new()).unlisted(-1.0).groups(groups).build().unwrap();
        let hubs = VertexMap::joining((0..120).map(|v| if v < 80 { v % 2 } else { v }).collect());
        let instance = hubs.contract(problem.instance());
        let (masses, n) = (instance.masses(), instance.vertex_count());
        let mut labels = random_labels(rng, n);
        let mut clusters = ClusterMasses::new(masses, labels.iter().copied(), n);
        for v in (0..100).map(|_| rng.u32(..n as u32).min(rng.u32(..n as u32))).collect::<Vec<_>>() {
            let to = labels[rng.usize(..n)];
            clusters.remove(v, labels[v as usize]);
            let members = instance.vertices().filter(|&u| u != v && labels[u as usize] == to);
            assert_eq!(clusters.product(v, to), members.map(|u| masses.product(u, v)).sum::<Weight>());
            clusters.add(v, to);
            labels[v as usize] = to;
        }
    });
}
