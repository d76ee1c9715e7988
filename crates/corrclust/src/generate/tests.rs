use super::*;
use crate::stats::Stats;

#[test]
fn instances_have_the_noise_weights_and_fuzzy_structure_asked_for() {
    let mut rng = Rng::with_seed(2);
    for seed in 0..300 {
        let (fuzzy_degeneracy, fuzzy_clique) = [(0, 0), (rng.usize(1..4), 0), (0, rng.usize(2..9))][rng.usize(..3)];
        let (vertices, cluster_size, noise) = (rng.usize(20..60), rng.usize(1..70), rng.usize(..20));
        let max_weight = [1, 5][rng.usize(..2)];
        let recipe = Recipe { vertices, cluster_size, noise, max_weight, fuzzy_degeneracy, fuzzy_clique, seed };
        let Planted { problem, truth } = recipe.generate().unwrap();
        let instance = problem.instance();
        let pairs = instance.vertices().flat_map(|v| (0..v).map(move |u| (u, v)));
        let sign = |u: Vertex, v: Vertex| if truth[u as usize] == truth[v as usize] { 1 } else { -1 };
        assert_eq!(pairs.filter(|&(u, v)| instance.weight(u, v) * sign(u, v) < 0).count(), noise, "{recipe:?}");
        assert!(instance.pairs().all(|(_, _, w)| w.abs() <= max_weight.into()));
        assert_eq!(*truth.iter().max().unwrap() as usize + 1, vertices.div_ceil(cluster_size));

        let stats = Stats::of(&problem);
        if fuzzy_clique > 0 {
            assert_eq!(
                (stats.closure, stats.degeneracy + 1),
                (1, fuzzy_clique.min(cluster_size.min(vertices) - 1).max(1))
            );
        } else {
            assert!(stats.degeneracy <= fuzzy_degeneracy && (stats.degeneracy > 0) == (fuzzy_degeneracy > 0));
        }
        assert_eq!(recipe.generate().unwrap().problem.instance(), instance);
    }
}

#[test]
fn the_seed_changes_the_instance() {
    let [a, b] = [1, 2].map(|seed| Recipe { seed, ..Recipe::default() }.generate().unwrap());
    assert_ne!(a.truth, b.truth);
}

#[test]
fn impossible_recipes_are_refused() {
    let plain = Recipe::default();
    for recipe in [
        Recipe { cluster_size: 0, ..plain },
        Recipe { max_weight: 0, ..plain },
        Recipe { vertices: 3, noise: 2, ..plain },
        Recipe { vertices: 0, noise: 1, ..plain },
        Recipe { fuzzy_clique: 2, fuzzy_degeneracy: 1, ..plain },
        Recipe { vertices: 1_000_000, cluster_size: usize::MAX, ..plain },
        Recipe { fuzzy_degeneracy: usize::MAX, ..plain },
    ] {
        assert!(recipe.generate().is_err(), "{recipe:?}");
    }
    assert!(Recipe { vertices: 0, ..plain }.generate().unwrap().truth.is_empty());
}
