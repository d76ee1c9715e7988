use fastrand::Rng;

use super::*;
use crate::testing::for_each_partition;
use crate::{Effort, Settings, Status, solve};

/// The objective as its sources define it, cluster by cluster.
fn by_definition(network: &Network, objective: Objective, resolution: f64, labels: &[u32]) -> f64 {
    let (edges, all) = (&network.edges, || 0..network.vertices);
    let inside: f64 = edges.iter().filter(|e| labels[e.u as usize] == labels[e.v as usize]).map(|e| e.weight).sum();
    let degree = |v: usize| {
        edges.iter().map(|e| e.weight * [e.u, e.v].iter().filter(|&&end| end as usize == v).count() as f64).sum::<f64>()
    };
    let mass = |v: usize| network.masses.get(v).copied().unwrap_or(1.0);
    let together = all().flat_map(|u| all().map(move |v| (u, v))).filter(|&(u, v)| labels[u] == labels[v]);
    let expected = together.filter(|&(u, v)| network.groups.is_empty() || network.groups[u] != network.groups[v]);
    let m: f64 = edges.iter().map(|edge| edge.weight).sum();
    match objective {
        Objective::Modularity => {
            let products: f64 = expected.map(|(u, v)| degree(u) * degree(v)).sum();
            inside / m - resolution * products / (m * m) / if network.groups.is_empty() { 4.0 } else { 2.0 }
        }
        Objective::Cpm => {
            inside - resolution * expected.filter(|(u, v)| u < v).map(|(u, v)| mass(u) * mass(v)).sum::<f64>()
        }
    }
}

#[test]
fn costs_and_bounds_agree_with_the_definitions() {
    for seed in 0..400 {
        let (rng, n) = (&mut Rng::with_seed(seed), 2 + seed as u32 % 5);
        let (objective, is_bipartite) = (Objective::ALL[rng.usize(..2)], rng.u8(..3) == 0);
        let unit = [1.0, 0.1, 1e-9 * std::f64::consts::E, 1e9 * std::f64::consts::PI][rng.usize(..4)];
        let resolution = [0.0, 0.3, 1.0, 2.5, 1.0 / 3.0][rng.usize(..5)];
        let ends = (0..2 * n).map(|_| (rng.u32(..n), rng.u32(..n), rng.u32(1..4))).chain([(0, 1, 1)]);
        let ends = ends.filter(|(u, v, _)| !is_bipartite || u % 2 != v % 2);
        let weight = |times: u32| if unit == 0.1 { f64::from(times) / 10.0 } else { f64::from(times) * unit };
        let mut network = Network::new(n as usize, ends.map(|(u, v, times)| Pair::new(u, v, weight(times))).collect());
        network.groups = (0..n).filter(|_| is_bipartite).map(|v| v % 2).collect();
        if objective == Objective::Cpm && rng.bool() {
            network.masses = (0..n).map(|_| f64::from(rng.u8(..3))).collect();
        }

        let (problem, quality) = network.clone().into_problem(objective, resolution).unwrap();
        assert!(problem.is_integral() || ![1.0, 0.1].contains(&unit) || resolution == 1.0 / 3.0, "{seed}");
        let error = 1e-12 * if objective == Objective::Cpm { 100.0 * (unit + resolution) } else { 1.0 };
        let mut best = f64::MIN;
        for_each_partition(n as usize, |labels| {
            let expected = by_definition(&network, objective, resolution, labels);
            assert!((quality.at_cost(problem.cost(labels)) - expected).abs() <= error, "{seed}: {network:?}");
            best = best.max(expected);
        });
        let solution = solve(&problem, &Settings::default().with_effort(Effort::Exact)).unwrap();
        assert!(solution.status == Status::Optimal && quality.at_cost(solution.lower_bound) >= best - error, "{seed}");
    }
}

#[test]
fn modularity_is_refused_where_it_is_not_defined() {
    let network = |weight| Network::new(3, vec![Pair::new(0, 1, weight)]);
    for (network, cause) in [
        (network(0.0), "no edges"),
        (network(-1.0), "negative"),
        (network(1.0).masses(vec![1.0; 3]), "no masses"),
        (network(1.0).groups(vec![0, 0, 1]), "bipartite"),
        (network(1.0).groups(vec![0, 1, 2]), "bipartite"),
        (network(1.0).directed(true).groups(vec![0, 1, 1]), "no groups"),
        (network(1.0).layers(vec![0, 1]), "one layer"),
    ] {
        assert!(network.into_problem(Objective::Modularity, 1.0).unwrap_err().to_string().contains(cause));
    }
}

/// The same with directions and layers: what the arcs of each layer add, less what its degrees lead one to expect.
fn by_layers(network: &Network, objective: Objective, resolution: f64, labels: &[u32]) -> f64 {
    let n = network.vertices;
    let of_layer = |layer: u32| {
        let mut matrix = vec![vec![0.0; n]; n];
        for (edge, _) in network.edges.iter().zip(&network.layers).filter(|(_, own)| **own == layer) {
            let back = if network.is_directed { 0.0 } else { edge.weight / 2.0 };
            matrix[edge.u as usize][edge.v as usize] += edge.weight - back;
            matrix[edge.v as usize][edge.u as usize] += back;
        }
        let total: f64 = matrix.iter().flatten().sum();
        let expected = |u: usize, v: usize| match objective {
            Objective::Modularity if total == 0.0 => 0.0,
            Objective::Modularity => {
                matrix[u].iter().sum::<f64>() * matrix.iter().map(|row| row[v]).sum::<f64>() / total
            }
            Objective::Cpm => f64::from(if network.is_directed { u != v } else { u < v }),
        };
        let together = (0..n).flat_map(|u| (0..n).map(move |v| (u, v))).filter(|&(u, v)| labels[u] == labels[v]);
        together.map(|(u, v)| matrix[u][v] - resolution * expected(u, v)).sum::<f64>()
    };
    let sum: f64 = (0..=*network.layers.iter().max().unwrap()).map(of_layer).sum();
    sum / if objective == Objective::Cpm { 1.0 } else { network.edges.iter().map(|edge| edge.weight).sum() }
}

#[test]
fn directions_and_layers_agree_with_the_definitions() {
    for seed in 0..300 {
        let (rng, n) = (&mut Rng::with_seed(seed), 2 + seed as u32 % 6);
        let (objective, layers) = (Objective::ALL[usize::from(rng.u8(..4) == 0)], rng.u32(1..4));
        let (unit, resolution) =
            ([1.0, 0.25, 1e-3 * std::f64::consts::E][rng.usize(..3)], [0.0, 0.5, 1.0, 2.2][rng.usize(..4)]);
        let mut edge = || Pair::new(rng.u32(..n), rng.u32(..n), unit * f64::from(rng.u8(..5)));
        let edges: Vec<_> = (0..3 * n).map(|_| edge()).chain([Pair::new(0, 1, unit)]).collect();
        let of_edges = edges.iter().map(|_| rng.u32(..layers)).collect();
        let network = Network::new(n as usize, edges).directed(rng.bool()).layers(of_edges);

        let (problem, quality) = network.clone().into_problem(objective, resolution).unwrap();
        let mut best = f64::MIN;
        for_each_partition(n as usize, |labels| {
            let expected = by_layers(&network, objective, resolution, labels);
            assert!((quality.at_cost(problem.cost(labels)) - expected).abs() <= 1e-10, "{seed}: {network:?}");
            assert!(problem.to_real(problem.instance().cost(labels)) <= problem.cost(labels) * (1.0 + 1e-12), "{seed}");
            best = best.max(expected);
        });
        // A certificate leaves out the enumeration, so that the bounds are put to work.
        let settings = Settings { certificate: seed % 2 == 0, ..Settings::default().with_effort(Effort::Exact) };
        let solution = solve(&problem, &settings).unwrap();
        assert!(quality.at_cost(solution.lower_bound) >= best - 1e-10, "{seed}");
        assert!(quality.at_cost(solution.lower_bound) <= quality.at_cost(solution.cost) + 1e-5, "{seed}");
    }
}

#[test]
fn arcs_in_both_directions_need_no_layers() {
    let rng = &mut Rng::with_seed(1);
    let edges: Vec<_> = (0..60).map(|v| Pair::new(v % 20, (v + 1 + v / 20) % 20, rng.f64())).collect();
    let mut arcs: Vec<_> = edges.iter().flat_map(|&edge| [edge, Pair::new(edge.v, edge.u, edge.weight)]).collect();
    rng.shuffle(&mut arcs);
    let [undirected, directed] = [Network::new(20, edges), Network::new(20, arcs).directed(true)]
        .map(|network| network.into_problem(Objective::Modularity, 1.0).unwrap());
    let labels: Vec<u32> = (0..20).map(|v| v / 7).collect();
    let [a, b] = [&undirected, &directed].map(|(problem, quality)| quality.at_cost(problem.cost(&labels)));
    assert!(directed.0.layers().is_empty() && (a - b).abs() < 1e-12);
}

#[test]
fn repeats_are_combined_within_each_direction() {
    let arcs = vec![Pair::new(0, 1, 1.0), Pair::new(0, 1, 4.0), Pair::new(1, 0, 2.0)];
    let network = Network::new(2, arcs).directed(true).repeats(Repeats::Max);
    let (problem, quality) = network.into_problem(Objective::Cpm, 0.5).unwrap();
    assert_eq!((quality.at_cost(problem.cost(&[0, 0])), problem.combined_repeats()), (4.0 + 2.0 - 2.0 * 0.5, 1));
}
