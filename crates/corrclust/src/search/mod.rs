//! The search for good clusterings: contraction for a first answer, then annealing on several levels, with the
//! results recombined.

mod anneal;
mod assign;
mod chains;
mod clustering;
mod dense;
mod enumerate;
mod focus;
mod greedy;
mod margins;
mod multilevel;
mod portfolio;
mod recombine;
#[cfg(test)]
mod tests;

pub use assign::assign;
pub use enumerate::{MAX_ENUMERATED, enumerate};
use fastrand::Rng;
pub use multilevel::{lift, project};
pub use portfolio::Portfolio;
use recombine::recombine;

use crate::model::{FORBIDDEN, Instance, Weight, renumber};
use crate::work::{Meter, Workers};
use multilevel::{Origin, cycle};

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

    /// Takes over whatever is better in `labels`.
    pub fn absorb(&mut self, instance: &Instance, labels: &[u32], meter: &Meter) {
        meter.spend(2 * instance.pair_count());
        *self = Self::new(instance, recombine(instance, &self.labels, labels, meter));
    }
}

/// A good clustering, in time close to linear.
pub fn first_answer(instance: &Instance, rng: &mut Rng, meter: &Meter) -> Answer {
    Answer::new(instance, cycle(instance, Origin::Greedy, usize::MAX, |_, _| {}, rng, meter))
}

/// Improves a clustering by moves of groups and vertices.
pub fn polish(instance: &Instance, labels: Vec<u32>, rng: &mut Rng, meter: &Meter) -> Vec<u32> {
    cycle(instance, Origin::Given(labels), usize::MAX, |_, _| {}, rng, meter)
}

/// Improves any labels by moves of vertices, after setting apart those that break a rule.
pub fn settle(instance: &Instance, labels: Vec<u32>, rng: &mut Rng, meter: &Meter) -> Vec<u32> {
    cycle(instance, Origin::Given(repair(instance, labels)), 0, |_, _| {}, rng, meter)
}

/// Leaves alone each vertex that would make a forbidden pair with an earlier one.
fn repair(instance: &Instance, mut labels: Vec<u32>) -> Vec<u32> {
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

/// Spends the meter on independent attempts, one line of them for each portfolio, and recombines their results.
pub fn improve(
    instance: &Instance,
    best: &Answer,
    lanes: &mut [Portfolio],
    workers: &Workers,
    rng: &mut Rng,
    meter: &Meter,
) -> Answer {
    let slice = meter.left() / lanes.len() as u64;
    let lanes = lanes.iter_mut().map(|portfolio| (portfolio, rng.fork())).collect();
    let results = workers.map(lanes, meter.left(), |(portfolio, mut rng)| {
        let (mut answer, meter) = (best.clone(), meter.fresh(slice));
        while !meter.exhausted() {
            portfolio.attempt(instance, &mut answer, &mut rng, &meter);
        }
        (answer, meter.spent())
    });
    results.iter().for_each(|&(_, ticks)| meter.spend(ticks as usize));
    let answers = results.into_iter().map(|(answer, _)| answer);
    let merged = answers.reduce(|mut best, answer| {
        best.absorb(instance, &answer.labels, meter);
        best
    });
    merged.expect("there is a lane")
}
