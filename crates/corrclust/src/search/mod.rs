//! The search for good clusterings: contraction for a first answer, then annealing on several levels, with the
//! results recombined. `enumerate` and `assign` solve two kinds of instance outright.

mod anneal;
mod assign;
mod chains;
mod connected;
mod cores;
mod dense;
mod enumerate;
mod first;
mod greedy;
mod margins;
mod multilevel;
mod portfolio;
mod propagate;
mod recombine;
mod regions;
mod state;
#[cfg(test)]
mod tests;

pub use assign::assign;
pub use connected::LiftedInstance;
pub use enumerate::enumerate;
use fastrand::Rng;
pub use first::{answer_near, first_answer};
use multilevel::{Origin, cycle};
use portfolio::Portfolio;
use recombine::recombine;

use crate::model::{FORBIDDEN, Instance, Weight, renumber};
use crate::work::{Meter, parallel};

/// A clustering with its cost.
#[derive(Clone, Debug)]
pub struct Candidate {
    pub labels: Vec<u32>,
    pub cost: Weight,
}

impl Candidate {
    pub fn new(instance: &Instance, labels: Vec<u32>) -> Self {
        Self { cost: instance.cost(&labels), labels }
    }

    /// Takes over whatever is better in `labels`.
    pub fn absorb(&mut self, instance: &Instance, labels: &[u32], meter: &Meter) {
        meter.spend(2 * instance.pair_count());
        *self = Self::new(instance, recombine(instance, &self.labels, labels, meter));
    }
}

/// Improves a clustering by moves of supervertices and vertices.
fn polish(instance: &Instance, labels: Vec<u32>, rng: &mut Rng, meter: &Meter) -> Vec<u32> {
    cycle(instance, Origin::Given(labels), usize::MAX, |_, _| {}, rng, meter)
}

/// Improves any labels by moves of vertices, after setting apart those that break a rule.
pub fn settle(instance: &Instance, labels: Vec<u32>, rng: &mut Rng, meter: &Meter) -> Vec<u32> {
    cycle(instance, Origin::Given(repair(instance, labels).0), 0, |_, _| {}, rng, meter)
}

/// Leaves alone each vertex that would make a forbidden pair with an earlier one. Returns consecutive labels, and
/// their number.
fn repair(instance: &Instance, mut labels: Vec<u32>) -> (Vec<u32>, usize) {
    let count = renumber(&mut labels) as u32;
    let clashes = instance.map_blocks(|block| match instance.rows(block.clone()).1.contains(&FORBIDDEN) {
        true => instance.pairs_from(block).filter(|pair| pair.2 == FORBIDDEN).collect(),
        false => Vec::new(),
    });
    let mut is_changed = false;
    for (u, v, _) in clashes.into_iter().flatten() {
        if labels[u as usize] == labels[v as usize] {
            (labels[v as usize], is_changed) = (count + v, true);
        }
    }
    if instance.has_sources() {
        let mut sources = vec![0; count as usize];
        for (v, label) in (0..).zip(&mut labels).filter(|(_, label)| **label < count) {
            if sources[*label as usize] & instance.sources(v) == 0 {
                sources[*label as usize] |= instance.sources(v);
            } else {
                (*label, is_changed) = (count + v, true);
            }
        }
    }
    let count = if is_changed { renumber(&mut labels) } else { count as usize };
    (labels, count)
}

/// Whether unlisted pairs weigh something, but in all not far more than the positive ones. Clusters then grow large and
/// sparse until their masses stop them, as the communities of a network do.
fn has_communities(instance: &Instance, meter: &Meter) -> bool {
    let mass = || instance.vertices().map(|v| f64::from(instance.mass(v))).sum::<f64>();
    instance.unlisted() != 0
        && !instance.is_dense()
        && -instance.unlisted() as f64 * mass().powi(2) / 2.0
            < meter.tuning().community_ratio * instance.singleton_cost() as f64
}

/// About the most memory that one line of search holds, beside its instance.
pub fn scratch_bytes(instance: &Instance) -> usize {
    3 * instance.bytes() / 2 + 60 * instance.vertex_count()
}

/// What the search of one instance remembers from turn to turn.
#[derive(Default)]
pub struct Search {
    /// One portfolio for each independent walk.
    walks: Vec<Portfolio>,
    in_regions: Portfolio,
    /// What the latest turn in regions, and the latest on the whole instance, gained for a tick.
    region_rate: Option<f64>,
    whole_rate: Option<f64>,
}

impl Search {
    /// Spends the meter on a clustering that costs no more than `best`. `threads` is how many have nothing else to do.
    pub fn improve(
        &mut self,
        instance: &Instance,
        best: &Candidate,
        threads: usize,
        rng: &mut Rng,
        meter: &Meter,
    ) -> Candidate {
        // The borders of regions can block what a turn on the whole would find.
        let rate = |found: &Candidate| Some((best.cost - found.cost) as f64 / meter.spent().max(1) as f64);
        let prefers_regions = self
            .region_rate
            .is_none_or(|own| self.whole_rate.is_some_and(|whole| meter.tuning().region_favour * own > whole));
        if prefers_regions && let Some(found) = regions::improve(instance, best, &mut self.in_regions, rng, meter) {
            self.region_rate = rate(&found);
            return found;
        }
        let found = self.walk(instance, best, threads, rng, meter);
        self.whole_rate = rate(&found);
        found
    }

    /// Searches the whole instance in independent walks, and recombines their results.
    fn walk(
        &mut self,
        instance: &Instance,
        best: &Candidate,
        threads: usize,
        rng: &mut Rng,
        meter: &Meter,
    ) -> Candidate {
        // Walks repeat each other's work, so a fixed allowance is cut only into long ones.
        let tuning = meter.tuning();
        let wanted = match meter.is_repeatable() {
            true => meter.left() / (tuning.walk_ticks * instance.size()).max(tuning.least_walk_ticks),
            false => {
                (meter.left() / (tuning.shortest_attempt * instance.size() as f64).max(1.0) as u64).min(threads as u64)
            }
        };
        let affordable = 1 + meter.memory() / scratch_bytes(instance).max(1);
        let learnt = self.walks.first().cloned().unwrap_or_default();
        self.walks.resize((wanted as usize).clamp(1, affordable), learnt);

        let slice = meter.left() / self.walks.len() as u64;
        let walks = self.walks.iter_mut().map(|portfolio| (portfolio, rng.fork())).collect();
        let results = parallel::map(walks, meter.left(), |(portfolio, mut rng)| {
            let (mut answer, meter) = (best.clone(), meter.fresh(slice));
            portfolio.run(instance, &mut answer, &mut rng, &meter);
            (answer, meter.spent())
        });
        results.iter().for_each(|&(_, ticks)| meter.spend(ticks as usize));
        let answers = results.into_iter().map(|(answer, _)| answer);
        let merged = answers.reduce(|mut best, answer| {
            best.absorb(instance, &answer.labels, meter);
            best
        });
        merged.expect("there is a walk")
    }
}
