//! The ways to improve a clustering. No one of them is best on all instances, so they take turns by a [`Schedule`].

use fastrand::Rng;

use super::anneal::anneal;
use super::cores::{common_cores, firm_cores};
use super::multilevel::{Origin, cycle};
use super::repair::separate;
use super::state::SearchState;
use super::{Candidate, leiden, polish, recombine, swaps};
use crate::model::{Instance, Label, VertexMap};
use crate::techniques::{Profile, Technique};
use crate::work::schedule::{Outcome, Schedule};
use crate::work::{Gain, Meter, gain};

struct Method {
    technique: Technique,
    gain: Gain,
    /// Its usual share of the work.
    share: fn(&Profile) -> f64,
    run: fn(Attempt, &mut Rng) -> Vec<u32>,
}

/// Where nearly all pairs have weight, long coolings of the vertices do best by far, and have this share.
const LEADING: f64 = 60.0;

/// Annealing is named by the share of losing moves that it accepts at first. Unlisted weight keeps clusters small and
/// their borders in flux, so that less heat is needed.
const METHODS: [Method; 8] = [
    Method {
        technique: Technique::Annealing,
        gain: Gain::Annealing,
        share: |profile| if profile.has_unlisted_weight() { 3.0 } else { 2.0 },
        run: |attempt, rng| attempt.anneal_vertices(0.05, rng),
    },
    Method {
        technique: Technique::Restarts,
        gain: Gain::Restarts,
        share: |profile| if profile.is_nearly_complete() { 1.0 } else { 2.0 },
        run: |attempt, rng| attempt.restart(rng),
    },
    Method {
        technique: Technique::Annealing,
        gain: Gain::Annealing,
        share: |profile| match profile.is_nearly_complete() {
            true => LEADING,
            false if profile.has_unlisted_weight() => 2.0,
            false => 3.0,
        },
        run: |attempt, rng| attempt.anneal_vertices(0.22, rng),
    },
    Method {
        technique: Technique::PartAnnealing,
        gain: Gain::PartAnnealing,
        share: |_| 1.0,
        run: |attempt, rng| attempt.anneal(attempt.start.to_vec(), rng.usize(1..=4), 0.2, rng),
    },
    Method {
        technique: Technique::Annealing,
        gain: Gain::Annealing,
        share: |_| 1.0,
        run: |attempt, rng| attempt.anneal_vertices(0.5, rng),
    },
    Method {
        technique: Technique::Recombination,
        gain: Gain::Recombination,
        share: |_| 1.0,
        run: |attempt, rng| {
            separate(attempt.instance, leiden::recombine(attempt.instance, attempt.start, rng, attempt.meter).labels).0
        },
    },
    Method {
        technique: Technique::FirmCores,
        gain: Gain::FirmCores,
        share: |_| 1.0,
        run: |attempt, rng| attempt.firm_cores(rng),
    },
    Method {
        technique: Technique::Swaps,
        gain: Gain::Swaps,
        share: |profile| if profile.is_nearly_complete() { LEADING } else { 2.0 },
        run: |attempt, rng| attempt.swap(rng),
    },
];

#[derive(Clone, Default)]
pub struct Portfolio {
    schedule: Schedule<{ METHODS.len() }>,
    /// Whether this is the portfolio of [`search_cores`], which then contracts no cores again.
    is_inner: bool,
}

impl Portfolio {
    /// Makes attempts until the meter runs out, and keeps what gets better.
    pub fn run(&mut self, instance: &Instance, answer: &mut Candidate, rng: &mut Rng, meter: &Meter) {
        let (profile, tuning, size) = (Profile::of(instance, meter), meter.tuning(), instance.size() as f64);
        let is_used = |technique| profile.uses(technique) && !(self.is_inner && technique == Technique::FirmCores);
        let usual = METHODS.map(|method| if is_used(method.technique) { (method.share)(&profile) } else { 0.0 });
        let shortest = tuning.shortest_attempt * size;
        let longest = shortest.max(tuning.longest_attempt * size);
        while !meter.exhausted() {
            let Some(who) = self.schedule.next(usual, shortest) else { return meter.give_up() };
            let (began, before, method) = (meter.spent(), answer.cost, &METHODS[who]);
            // A method's attempts grow with its work, since slower cooling finds what quick cooling has missed.
            let growth = if usual[who] == LEADING { 2.0 } else { 0.3_f64.powf(rng.f64()) };
            let ticks = (self.schedule.accounts[who].spent as f64 * growth).clamp(shortest, longest);
            let ticks = meter.left().min(ticks as u64);
            let attempt = Attempt { instance, start: &answer.labels, ticks, is_inner: self.is_inner, meter };
            let (credited, labels) = match (ticks as f64) < shortest / 4.0 {
                true => (Gain::Descent, polish(instance, answer.labels.clone(), rng, meter)),
                false => (method.gain, (method.run)(attempt, rng)),
            };
            answer.absorb(instance, &labels, meter);
            if !self.is_inner {
                gain(credited, before, answer.cost);
            }
            let outcome = Outcome { ticks: meter.spent() - began, gain: (before - answer.cost) as f64 };
            self.schedule.book(who, usual, outcome, tuning.most_favour);
        }
    }

    /// The portfolio for a part with this share of the instance's size.
    pub fn scaled(&self, share: f64) -> Self {
        Self { schedule: self.schedule.scaled(share), ..*self }
    }

    /// The portfolio for a whole instance, from those of its parts.
    pub fn merged<'a>(parts: impl ExactSizeIterator<Item = &'a Self>) -> Self {
        Self { schedule: Schedule::merged(parts.map(|part| &part.schedule)), is_inner: false }
    }
}

/// One try at a clustering that is better than `start`.
#[derive(Clone, Copy)]
struct Attempt<'a> {
    instance: &'a Instance,
    start: &'a [Label],
    ticks: u64,
    is_inner: bool,
    meter: &'a Meter<'a>,
}

impl Attempt<'_> {
    /// Anneals the parts of clusters that `depth` contractions make.
    fn anneal(self, labels: Vec<Label>, depth: usize, acceptance: f32, rng: &mut Rng) -> Vec<Label> {
        let cool = |top: &mut SearchState, rng: &mut Rng| {
            let ticks = self.ticks as f64 * top.instance.size() as f64 / self.instance.size() as f64;
            anneal(top, acceptance * 1.4_f32.powf(rng.f32() - 0.5), ticks as u64, rng, self.meter);
        };
        cycle(self.instance, Origin::Given(labels), depth, cool, rng, self.meter)
    }

    fn anneal_vertices(self, acceptance: f32, rng: &mut Rng) -> Vec<Label> {
        polish(self.instance, self.anneal(self.start.to_vec(), 0, acceptance, rng), rng, self.meter)
    }

    fn swap(self, rng: &mut Rng) -> Vec<Label> {
        let cool = |top: &mut SearchState, rng: &mut Rng| swaps::anneal(top, self.ticks, rng, self.meter);
        cycle(self.instance, Origin::Given(self.start.to_vec()), 0, cool, rng, self.meter)
    }

    fn firm_cores(self, rng: &mut Rng) -> Vec<Label> {
        let Self { instance, start, ticks, meter, .. } = self;
        let cores = firm_cores(instance, start, 0.1 * 5_f64.powf(rng.f64()), meter);
        search_cores(instance, &cores, start, ticks, rng, meter)
    }

    fn restart(self, rng: &mut Rng) -> Vec<Label> {
        let Self { instance, start, ticks, is_inner, meter } = self;
        let (began, mut starts) = (meter.spent(), 1);
        let begin = |rng: &mut Rng| {
            cycle(instance, Origin::Gathered, [0, 1, usize::MAX][rng.usize(..3)], |_, _| {}, rng, meter)
        };
        let mut fresh = begin(rng);
        while starts < meter.tuning().most_starts
            && (starts < 2 || meter.spent() - began < ticks)
            && !meter.interrupted()
        {
            (fresh, starts) = (recombine(instance, &fresh, &begin(rng), meter), starts + 1);
        }
        let fresh = polish(instance, fresh, rng, meter);
        let fresh = Attempt { start: &fresh, ..self }.anneal_vertices(0.1, rng);
        if is_inner || !Technique::Ensemble.applies(instance, meter) {
            return fresh;
        }
        // Large clusters all interact through their masses, which leaves recombination nothing to choose from.
        let better = recombine(instance, start, &fresh, meter);
        search_cores(instance, &common_cores(instance, &[start, &fresh], meter), &better, ticks, rng, meter)
    }
}

/// Contracts cores that lie within the clusters of `start`, and searches what is left for about `ticks`.
fn search_cores(
    instance: &Instance,
    cores: &VertexMap,
    start: &[Label],
    ticks: u64,
    rng: &mut Rng,
    meter: &Meter,
) -> Vec<Label> {
    let (coarse, turn) = (cores.contract(instance), meter.fresh(ticks));
    let mut answer = Candidate::new(&coarse, cores.project(start));
    Portfolio { is_inner: true, ..Portfolio::default() }.run(&coarse, &mut answer, rng, &turn);
    meter.spend(turn.spent() as usize + 12 * instance.pair_count());
    cycle(instance, Origin::Given(cores.lift(&answer.labels)), 0, |_, _| {}, rng, meter)
}
