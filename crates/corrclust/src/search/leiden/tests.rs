use fastrand::Rng;

use super::*;
use crate::work::{Context, Tuning, parallel};
use crate::{Network, Objective, Pair};

const SIZE: u32 = 50;

/// Communities of [`SIZE`] vertices, `v % count`, with one edge in five between them.
fn planted(count: u32, rng: &mut Rng) -> Vec<Pair> {
    let n = count * SIZE;
    let edge =
        |u: u32| Pair::new(u, if rng.u8(..5) == 0 { rng.u32(..n) } else { u % count + count * rng.u32(..SIZE) }, 1.0);
    (0..8 * n).map(|i| i % n).map(edge).collect()
}

/// A tuning under which even small levels move in synchronous steps.
fn in_steps() -> Tuning {
    Tuning { propagation_size: 2000, step_block: 200, synchronous_vertices: 200, ..Tuning::DEFAULT }
}

#[test]
fn planted_communities_are_found_with_any_null_model() {
    for (seed, tuning) in (0..12).zip([Tuning::DEFAULT, in_steps()].iter().cycle()) {
        let (rng, count) = (&mut Rng::with_seed(seed), 20);
        let (edges, truth) = (planted(count, rng), (0..count * SIZE).map(|v| v % count).collect::<Vec<_>>());
        let layers = edges.iter().map(|_| rng.u32(..=seed as u32 / 6 * 2)).collect();
        let network = Network::new(truth.len(), edges).directed(seed % 6 >= 3).layers(layers);
        let problem = network.into_problem(Objective::Modularity, 1.0).unwrap().0;
        let context = Context::default().with_tuning(tuning);
        let (instance, meter) = (problem.instance(), Meter::new(u64::MAX, &context));
        let labels = cluster(instance, None, rng, &meter);
        assert!(instance.cost(&labels) <= instance.cost(&truth), "{seed}");
        let lumped = vec![0; truth.len()];
        assert!(instance.cost(&recombine(instance, &lumped, rng, &meter).labels) <= instance.cost(&truth), "{seed}");
    }
}

#[test]
fn passes_agree_on_planted_communities_and_not_on_chance_ones() {
    let (rng, context) = (&mut Rng::with_seed(1), Context::default());
    let random = (0..8000).map(|_| Pair::new(rng.u32(..1000), rng.u32(..1000), 1.0)).collect();
    let [chance, clear] = [random, planted(20, rng)].map(|edges| {
        let problem = Network::new(1000, edges).into_problem(Objective::Modularity, 1.0).unwrap().0;
        let (instance, meter) = (problem.instance(), Meter::new(u64::MAX, &context));
        recombine(instance, &cluster(instance, None, rng, &meter), rng, &meter).agreement
    });
    assert!((chance..clear).contains(&Tuning::DEFAULT.faint_agreement), "{chance} and {clear}");
}

#[test]
fn a_level_weighs_clusterings_as_its_instance_does() {
    crate::testing::for_each_seed(200, |rng, meter| {
        let edges: Vec<_> = (0..30).map(|_| Pair::new(rng.u32(..12), rng.u32(..12), rng.f64())).collect();
        let problem = match rng.bool() {
            true => {
                let network = Network::new(12, edges).directed(rng.bool()).layers((0..30).map(|i| i % 3).collect());
                network.into_problem(Objective::Modularity, 1.0).unwrap().0
            }
            false => crate::Problem::builder(12, edges)
                .unlisted(-0.25)
                .groups((0..12).map(|v| v % 3).collect())
                .build()
                .unwrap(),
        };
        let (instance, tables) = (problem.instance(), PullTables::default());
        let map = VertexMap::joining((0..12).map(|_| rng.u32(..9)).collect());
        let level = Level::of(instance, instance.masses().vectors(), true, meter).contract(&map, &tables, meter);
        let [a, b] = [(); 2].map(|()| (0..map.count()).map(|_| rng.u32(..map.count() as u32 / 2)).collect::<Vec<_>>());
        let expected = (instance.cost(&map.lift(&b)) - instance.cost(&map.lift(&a))) as f64;
        let found = (level.weight_inside(&a) - level.weight_inside(&b)) / 2.0;
        assert!((found - expected).abs() <= 1e-5 * instance.singleton_cost() as f64, "{found} {expected}");
    });
}

#[test]
fn the_clusters_do_not_depend_on_the_threads() {
    let edges = planted(100, &mut Rng::with_seed(0));
    let problem = Network::new(100 * SIZE as usize, edges).into_problem(Objective::Modularity, 3.0).unwrap().0;
    let tuning = in_steps();
    let [one, three] = [1, 3].map(|threads| {
        let (context, rng) = (Context::default().with_tuning(&tuning), &mut Rng::with_seed(1));
        let (instance, meter) = (problem.instance(), Meter::new(u64::MAX, &context));
        parallel::with_threads(threads, || {
            recombine(instance, &cluster(instance, None, rng, &meter), rng, &meter).labels
        })
    });
    assert!(one == three);
}
