//! The branching rule.

use crate::bound::Relaxation;
use crate::model::{FORBIDDEN, Instance, Vertex};
use crate::work::knob;

/// The pair of a connected instance to branch on. `map` leads to it from the relaxation's instance.
pub fn pair(instance: &Instance, relaxation: &Relaxation, map: &[u32]) -> (Vertex, Vertex) {
    let doubt = |x: f32| f64::from(x.min(1.0 - x));
    let rule = knob("rule", 1.0) as u32;
    let mut unrest = vec![0.0; instance.vertex_count()];
    let loads = relaxation.loads();
    for (pair, load) in relaxation.variables().zip(&loads) {
        for v in [pair.u, pair.v] {
            unrest[map[v as usize] as usize] +=
                doubt(pair.value) * if rule & 1 == 0 { pair.weight.abs() as f64 } else { *load };
        }
    }
    let (a, b, c, bias) = (knob("ba", 1.0), knob("bb", 0.2), knob("bc", 0.8), knob("bias", 0.5) as f32);
    let scored = relaxation.variables().zip(&loads).filter_map(|(pair, load)| {
        let (u, v) = (map[pair.u as usize], map[pair.v as usize]);
        let d = f64::from((pair.value / bias).min((1.0 - pair.value) / (1.0 - bias)));
        let score =
            d * (unrest[u as usize] * unrest[v as usize]).powf(a) * (pair.weight.max(0) as f64).powf(b) * load.powf(c);
        (u != v && score > 0.0 && instance.weight(u, v) != FORBIDDEN).then_some((score, u, v))
    });
    let heaviest = || instance.pairs().max_by_key(|pair| pair.2).map(|(u, v, _)| (u, v));
    let best = scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, u, v)| (u, v));
    best.or_else(heaviest).expect("a connected instance has a positive pair")
}
