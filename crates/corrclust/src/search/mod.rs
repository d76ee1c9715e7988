//! The search for good clusterings: contraction for a first answer, then annealing on several levels, with the
//! results recombined.

mod anneal;
mod clustering;
mod gains;
mod multilevel;
mod recombine;

use fastrand::Rng;
pub use multilevel::{lift, project};
pub use recombine::recombine;

use crate::model::{FORBIDDEN, Instance, Weight, renumber};
use crate::work::{Meter, Workers, knob};
use multilevel::cycle;

/// A clustering with its cost.
#[derive(Clone, Debug)]
pub struct Answer {
    pub labels: Vec<u32>,
    pub cost: Weight,
}

impl Answer {
    pub fn new(instance: &Instance, labels: Vec<u32>) -> Self {
        Self { cost: instance.cost(&labels), labels }
    }

    /// Takes over whatever is better in `labels`, and says whether the cost fell.
    pub fn absorb(&mut self, instance: &Instance, labels: &[u32], meter: &Meter) -> bool {
        let before = self.cost;
        meter.spend(2 * instance.pair_count());
        *self = Self::new(instance, recombine(instance, &self.labels, labels, meter));
        self.cost < before
    }
}

/// A good clustering, in time close to linear.
pub fn first_answer(instance: &Instance, rng: &mut Rng, meter: &Meter) -> Answer {
    let mut labels = if knob("louvain", 0.0) > 0.0 {
        cycle(instance, None, 0, |_, _| {}, rng, meter)
    } else {
        cycle(instance, None, usize::MAX, |_, _| {}, rng, meter)
    };
    for _ in 0..knob("cycles", 1.0) as usize {
        labels = polish(instance, labels, rng, meter);
    }
    Answer::new(instance, labels)
}

/// Improves a clustering by moves of groups and vertices.
pub fn polish(instance: &Instance, labels: Vec<u32>, rng: &mut Rng, meter: &Meter) -> Vec<u32> {
    cycle(instance, Some(labels), usize::MAX, |_, _| {}, rng, meter)
}

/// Improves any labels by moves of vertices, after setting apart those that break a rule.
pub fn settle(instance: &Instance, labels: Vec<u32>, rng: &mut Rng, meter: &Meter) -> Vec<u32> {
    cycle(instance, Some(repair(instance, labels)), 0, |_, _| {}, rng, meter)
}

/// Leaves alone each vertex that would make a forbidden pair with an earlier one.
pub fn repair(instance: &Instance, mut labels: Vec<u32>) -> Vec<u32> {
    let count = renumber(&mut labels) as u32;
    if instance.has_rules() {
        let mut sources = vec![0; count as usize];
        for v in instance.vertices() {
            let label = labels[v as usize];
            let clashes = instance.neighbours(v).any(|(u, w)| w == FORBIDDEN && u < v && labels[u as usize] == label);
            if clashes || sources[label as usize] & instance.sources(v) != 0 {
                labels[v as usize] = count + v;
            } else {
                sources[label as usize] |= instance.sources(v);
            }
        }
        renumber(&mut labels);
    }
    labels
}

/// Spends the meter on `lanes` independent attempts at a time, and says whether the cost fell.
pub fn improve(
    instance: &Instance,
    best: &mut Answer,
    lanes: usize,
    workers: &Workers,
    rng: &mut Rng,
    meter: &Meter,
) -> bool {
    let (before, slice) = (best.cost, meter.left() / lanes as u64);
    let seeds = (0..lanes).map(|_| rng.fork()).collect();
    let results = workers.map(seeds, meter.left(), |mut rng| {
        let (mut answer, meter) = (best.clone(), meter.fresh(slice));
        while !meter.exhausted() {
            attempt(instance, &mut answer, &mut rng, &meter);
        }
        (answer, meter.spent())
    });
    for (lane, (answer, ticks)) in results.into_iter().enumerate() {
        meter.spend(ticks as usize);
        if lane == 0 {
            *best = answer;
        } else {
            best.absorb(instance, &answer.labels, meter);
        }
    }
    best.cost < before
}

/// Heats the answer on one level, cools it again, and keeps what got better.
fn attempt(instance: &Instance, answer: &mut Answer, rng: &mut Rng, meter: &Meter) {
    let depth = if rng.f64() < knob("flat", 0.5) { 0 } else { rng.usize(1..=knob("depth", 4.0) as usize) };
    let (lo, hi) = (knob("ulo", 0.03) as f32, knob("uhi", 0.5) as f32);
    let unrest = lo * (hi / lo).powf(rng.f32());
    let heat = |top: &mut clustering::Clustering, rng: &mut Rng| {
        let size = (top.instance.pair_count() + 8 * top.instance.vertex_count()) as f64;
        let ticks = (size * knob("len", 300.0) * knob("lenr", 30.0).powf(rng.f64())) as u64;
        anneal::anneal(top, unrest, ticks.min(meter.left()), rng, meter);
    };
    let t0 = meter.spent();
    let labels = cycle(instance, Some(answer.labels.clone()), depth, heat, rng, meter);
    let labels = if depth == 0 { polish(instance, labels, rng, meter) } else { labels };
    let before = answer.cost;
    answer.absorb(instance, &labels, meter);
    if knob("slog", 0.0) > 0.0 {
        eprintln!(
            "depth {depth} unrest {unrest:.3} Mticks {:.1} raw {:+.4}% gain {:.4}%",
            (meter.spent() - t0) as f64 / 1e6,
            100.0 * (instance.cost(&labels) - before) as f64 / before as f64,
            100.0 * (before - answer.cost) as f64 / before as f64
        );
    }
}
