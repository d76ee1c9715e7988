//! The search for good clusterings: contraction for a first answer, then annealing on several levels, with the
//! results recombined. `enumerate` and `assign` solve two kinds of instance outright.

mod anneal;
mod assign;
mod bridges;
mod connectivity;
mod cores;
mod dense;
mod enumerate;
mod first;
mod greedy;
mod leiden;
mod margins;
mod multilevel;
mod portfolio;
mod pricing;
mod recombine;
mod regions;
mod repair;
mod state;
mod swaps;
#[cfg(test)]
mod tests;

pub use assign::assign;
pub use enumerate::enumerate;
use fastrand::Rng;
pub use first::{answer_near, first_answer};
use multilevel::{Origin, cycle};
use portfolio::Portfolio;
use recombine::recombine;

use crate::model::{INFEASIBLE, Instance, Label, Weight};
use crate::techniques::{Profile, Technique};
use crate::work::schedule::{Outcome, Schedule};
use crate::work::{Gain, Meter, gain, parallel};

/// A clustering with its cost, which is [`INFEASIBLE`] if it breaks a limit.
#[derive(Clone, Debug)]
pub struct Candidate {
    pub labels: Vec<Label>,
    pub cost: Weight,
}

impl Candidate {
    pub fn new(instance: &Instance, labels: Vec<Label>) -> Self {
        Self { cost: instance.cost(&labels).min(INFEASIBLE), labels }
    }

    /// Takes over whatever is better in `labels`.
    pub fn absorb(&mut self, instance: &Instance, labels: &[Label], meter: &Meter) {
        meter.spend(2 * instance.pair_count());
        *self = Self::new(instance, recombine(instance, &self.labels, labels, meter));
    }
}

/// Improves a clustering by moves of supervertices and vertices.
pub fn polish(instance: &Instance, labels: Vec<Label>, rng: &mut Rng, meter: &Meter) -> Vec<Label> {
    cycle(instance, Origin::Given(labels), usize::MAX, |_, _| {}, rng, meter)
}

/// Improves any labels by moves of vertices, after bringing them within the rules as far as it can.
pub fn settle(instance: &Instance, labels: Vec<Label>, rng: &mut Rng, meter: &Meter) -> Vec<Label> {
    cycle(instance, Origin::Given(repair::separate(instance, labels).0), 0, |_, _| {}, rng, meter)
}

/// About the most memory that one line of search holds, beside its instance.
pub fn scratch_bytes(instance: &Instance) -> usize {
    3 * instance.bytes() / 2 + 60 * instance.vertex_count()
}

const REGIONS: usize = 0;
const WHOLE: usize = 1;

/// What the search of one instance remembers from turn to turn.
#[derive(Default)]
pub struct Search {
    /// One portfolio for each independent walk.
    walks: Vec<Portfolio>,
    in_regions: Portfolio,
    /// Of regions and of the whole instance.
    schedule: Schedule<2>,
    /// Whether recombining the communities of a large network has ceased to pay.
    is_recombined: bool,
    has_faint_communities: bool,
}

impl Search {
    /// Whether this is a large network on which two passes disagree widely. Recombining them then gains little, and
    /// annealing much.
    pub fn has_faint_communities(&self) -> bool {
        self.has_faint_communities
    }

    /// Spends the meter on a clustering that costs no more than `best`. `threads` is how many have nothing else to do.
    pub fn improve(
        &mut self,
        instance: &Instance,
        best: &Candidate,
        threads: usize,
        rng: &mut Rng,
        meter: &Meter,
    ) -> Candidate {
        let profile = Profile::of(instance, meter);
        if !self.is_recombined && profile.is_large_network() && profile.uses(Technique::Recombination) {
            return self.recombine(instance, best.clone(), rng, meter);
        }
        // Regions use all threads, but their borders can block what a turn on the whole would find.
        let (usual, tuning) = ([meter.tuning().region_share, 1.0], meter.tuning());
        let is_due = self.schedule.next(usual, meter.left() as f64) == Some(REGIONS);
        let in_regions = is_due.then(|| regions::improve(instance, best, &mut self.in_regions, rng, meter)).flatten();
        let who = if in_regions.is_some() { REGIONS } else { WHOLE };
        let found = in_regions.unwrap_or_else(|| self.walk(instance, best, threads, rng, meter));
        let outcome = Outcome { ticks: meter.spent(), gain: (best.cost - found.cost) as f64 };
        self.schedule.book(who, usual, outcome, tuning.most_favour);
        found
    }

    /// At first nothing gains nearly as fast on a large network, so this has the turns for as long as it pays.
    fn recombine(&mut self, instance: &Instance, mut best: Candidate, rng: &mut Rng, meter: &Meter) -> Candidate {
        while !meter.exhausted() && !self.is_recombined {
            let leiden::Recombined { labels, agreement } = leiden::recombine(instance, &best.labels, rng, meter);
            let (found, tuning) = (Candidate::new(instance, repair::separate(instance, labels).0), meter.tuning());
            self.has_faint_communities = agreement < tuning.faint_agreement;
            self.is_recombined = self.has_faint_communities
                || ((best.cost - found.cost) as f64) < tuning.least_recombined_fall * best.cost as f64;
            if found.cost < best.cost {
                gain(Gain::Recombination, best.cost, found.cost);
                best = found;
            }
        }
        best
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
