//! The branching rule: a fractional pair that many multipliers rest on, between vertices that have many such pairs.

use crate::bound::Relaxation;
use crate::model::{FORBIDDEN, Instance, Vertex, VertexMap};
use crate::work::Tuning;

/// The pair to branch on, unless all are forbidden. `map` leads to the instance from that of the relaxation.
pub fn pair(
    instance: &Instance,
    relaxation: &Relaxation,
    map: &VertexMap,
    tuning: &Tuning,
) -> Option<(Vertex, Vertex)> {
    let (loads, map) = (relaxation.loads(), map.images());
    let pairs = || {
        relaxation.variables().zip(&loads).map(|(pair, &load)| {
            let fractionality = f64::from(pair.value.min(1.0 - pair.value));
            (map[pair.u as usize], map[pair.v as usize], pair.weight, fractionality, load)
        })
    };
    let mut vertex_loads = vec![0.0; instance.vertex_count()];
    for (u, v, _, fractionality, load) in pairs() {
        vertex_loads[u as usize] += fractionality * load;
        vertex_loads[v as usize] += fractionality * load;
    }
    // Only a limit can force together what no positive pair connects.
    let is_eligible = |weight| weight > 0 || instance.loads().limits().force_joins();
    let scored = pairs().filter(|&(u, v, weight, ..)| u != v && is_eligible(weight)).filter_map(
        |(u, v, weight, fractionality, load)| {
            let at_ends = vertex_loads[u as usize] * vertex_loads[v as usize];
            let score = fractionality
                * at_ends.powf(tuning.branch_vertex_power)
                * (weight.abs().max(1) as f64).powf(tuning.branch_weight_power)
                * load.powf(tuning.branch_load_power);
            (score > 0.0 && instance.weight(u, v) != FORBIDDEN).then_some((score, u, v))
        },
    );
    scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, u, v)| (u, v)).or_else(|| any_pair(instance))
}

/// The heaviest listed pair that is not forbidden, or else any other such pair.
pub fn any_pair(instance: &Instance) -> Option<(Vertex, Vertex)> {
    let heaviest =
        instance.pairs().filter(|pair| pair.2 != FORBIDDEN).max_by_key(|pair| pair.2).map(|(u, v, _)| (u, v));
    let mut all = instance.vertices().flat_map(|v| (0..v).map(move |u| (u, v)));
    heaviest.or_else(|| all.find(|&(u, v)| instance.weight(u, v) != FORBIDDEN))
}
