//! Any steps, on a small problem drawn from the same bytes: the checker must not panic or prove more than the optimum.

#![no_main]

use corrclust_check::{Error, Limits, Problem, check};

const VERTICES: u32 = 6;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((description, steps)) = bytes.split_first_chunk() else { return };
    let problem = problem(description);
    let mut certificate = b"corrclust certificate\n\x04\0\0".to_vec();
    // The second number is a claim that nothing proves, so that the error tells what the steps do prove.
    for number in [problem.fingerprint(), u64::MAX] {
        certificate.extend((0..10).map(|i| (number >> (7 * i)) as u8 & 0x7F | u8::from(i < 9) << 7));
    }
    certificate.extend(steps);
    if let Err(Error::Overclaim { proved, .. }) = check(problem.clone(), &certificate) {
        assert!(proved <= optimum(&problem, &mut Vec::new()), "{proved} for {problem:?}");
    }
});

fn problem(description: &[u8; 25]) -> Problem {
    let &[unlisted, scale, must, cannot, sources, masses, groups, limits, distinct, layers, ref weights @ ..] =
        description;
    let all: Vec<_> = (0..VERTICES).flat_map(|u| (u + 1..VERTICES).map(move |v| (u, v))).collect();
    let scale = scale % 51;
    let listed = all.iter().zip(weights).filter(|&(_, &byte)| byte < 192);
    let pairs = listed.map(|(&(u, v), &byte)| (u, v, (i64::from(byte % 16) - 7) << scale)).collect();
    let links = |byte: u8| [byte % 32, byte / 8].iter().filter_map(|&i| all.get(usize::from(i)).copied()).collect();
    let is_layered = layers >= 192;
    let in_layers = |v: u32| {
        let own = (0..2).filter(|layer| layers >> ((v + layer) % 6) & 1 == 1);
        own.map(|layer| (layer, u32::from(masses >> (v + layer) & 3), u32::from(groups >> v & 3))).collect()
    };
    Problem {
        must_link: links(must),
        cannot_link: links(cannot),
        sources: (0..VERTICES).filter(|_| sources < 128).map(|v| v % (u32::from(sources) % 5 + 1)).collect(),
        all_distinct: (distinct >= 128)
            .then(|| (0..VERTICES).filter(|v| distinct >> v & 1 == 1).collect())
            .into_iter()
            .collect(),
        masses: (0..VERTICES).filter(|_| !is_layered).map(|v| u32::from(masses >> v & 3) ^ 1).collect(),
        groups: (0..VERTICES).filter(|_| !is_layered && groups >= 128).map(|v| u32::from(groups >> v & 3)).collect(),
        layers: (0..VERTICES).filter(|_| is_layered).map(in_layers).collect(),
        limits: Limits {
            max_size: [u32::MAX, 2, 3, 4][usize::from(limits & 3)],
            min_size: [1, 1, 2, 3][usize::from(limits >> 2 & 3)],
            max_clusters: [u32::MAX, u32::MAX, 2, 3][usize::from(limits >> 4 & 3)],
        },
        ..Problem::new(VERTICES as usize, pairs, -i64::from(unlisted % 4) << scale)
    }
}

/// The least cost of a clustering that keeps the rules and begins with these labels.
fn optimum(problem: &Problem, labels: &mut Vec<u32>) -> i64 {
    if labels.len() < problem.vertices {
        let costs = (0..=labels.iter().max().map_or(0, |last| last + 1)).map(|label| {
            labels.push(label);
            let cost = optimum(problem, labels);
            labels.pop();
            cost
        });
        return costs.fold(i64::MAX, i64::min);
    }
    let together = |&(u, v): &(u32, u32)| labels[u as usize] == labels[v as usize];
    if !problem.must_link.iter().all(together) || problem.cannot_link.iter().any(together) {
        return i64::MAX;
    }
    let Limits { max_size, min_size, max_clusters } = problem.limits;
    let size = |label: &u32| labels.iter().filter(|&other| other == label).count() as u32;
    if labels.iter().any(|label| *label >= max_clusters || !(min_size..=max_size).contains(&size(label))) {
        return i64::MAX;
    }
    let mut cost = 0;
    for (u, v) in (0..VERTICES).flat_map(|v| (0..v).map(move |u| (u, v))) {
        let source = |v: u32| problem.sources.get(v as usize);
        let are_distinct = problem.all_distinct.iter().any(|set| set.contains(&u) && set.contains(&v));
        if together(&(u, v)) && (are_distinct || source(u).is_some() && source(u) == source(v)) {
            return i64::MAX;
        }
        let listed = problem.pairs.iter().find(|pair| (pair.0, pair.1) == (u, v));
        let weight = listed.map_or(problem.unlisted * i64::from(mass(problem, u as usize, v as usize)), |pair| pair.2);
        cost += if together(&(u, v)) { -weight } else { weight }.max(0);
    }
    cost
}

/// How many times the pair weighs `unlisted`, if it is not listed.
fn mass(problem: &Problem, u: usize, v: usize) -> u32 {
    if !problem.layers.is_empty() {
        let both = problem.layers[u].iter().flat_map(|a| problem.layers[v].iter().map(move |b| (a, b)));
        return both.filter(|(a, b)| a.0 == b.0).map(|(a, b)| a.1 * b.2 + a.2 * b.1).sum();
    }
    let is_fuzzy = !problem.groups.is_empty() && problem.groups[u] == problem.groups[v];
    if is_fuzzy { 0 } else { problem.masses[u] * problem.masses[v] }
}
