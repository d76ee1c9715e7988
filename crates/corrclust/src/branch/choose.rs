//! The branching rule: an undecided pair that many multipliers rest on, between vertices that have many such pairs.

use crate::bound::Relaxation;
use crate::model::{FORBIDDEN, Instance, Vertex};

/// The powers to which the unrest at the two vertices, the pair's weight and its load enter its score.
const UNREST: f64 = 1.7;
const WEIGHT: f64 = 0.25;
const LOAD: f64 = 0.8;

/// The pair of a connected instance to branch on. `map` leads to it from the relaxation's instance.
pub fn pair(instance: &Instance, relaxation: &Relaxation, map: &[u32]) -> (Vertex, Vertex) {
    let loads = relaxation.loads();
    let pairs = || {
        relaxation.variables().zip(&loads).map(|(pair, &load)| {
            let doubt = f64::from(pair.value.min(1.0 - pair.value));
            (map[pair.u as usize], map[pair.v as usize], pair.weight, doubt, load)
        })
    };
    let mut unrest = vec![0.0; instance.vertex_count()];
    for (u, v, _, doubt, load) in pairs() {
        unrest[u as usize] += doubt * load;
        unrest[v as usize] += doubt * load;
    }
    let scored =
        pairs().filter(|&(u, v, weight, ..)| u != v && weight > 0).filter_map(|(u, v, weight, doubt, load)| {
            let unrest = unrest[u as usize] * unrest[v as usize];
            let score = doubt * unrest.powf(UNREST) * (weight as f64).powf(WEIGHT) * load.powf(LOAD);
            (score > 0.0 && instance.weight(u, v) != FORBIDDEN).then_some((score, u, v))
        });
    let heaviest = || instance.pairs().max_by_key(|pair| pair.2).map(|(u, v, _)| (u, v));
    let best = scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, u, v)| (u, v));
    best.or_else(heaviest).expect("a connected instance has a positive pair")
}
