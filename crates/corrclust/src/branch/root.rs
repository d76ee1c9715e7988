//! What the root does before any round: the bounds that take about linear time, and then its relaxation.

use std::cell::Cell;
use std::sync::Arc;

use super::cutting::Cutting;
use super::{Node, State, Terms};
use crate::bound::{Forest, Lattice, Packing, Relaxation, StarPacker};
use crate::model::{INFEASIBLE, Instance, Label, Weight};
use crate::search::{self, Candidate};
use crate::techniques::{Profile, Technique};
use crate::work::schedule::{Mark, Pace};
use crate::work::{self, Counter, Meter};

pub struct Root {
    instance: Arc<Instance>,
    /// The best clustering known, which guides the packings.
    pub incumbent: Candidate,
    next: Task,
    /// What its packings have left with the allocator.
    small_blocks: Cell<usize>,
}

enum Task {
    QuickBounds,
    /// Plain stars had these values after their passes, and go on improving.
    PassOverStars(Pace, Box<StarPacker>),
    /// The quick packing of weighted stars ran out of ticks, and so many have been saved up for a longer one.
    PackAgain(u64),
    Relax(Option<Box<StarPacker>>),
}

impl Root {
    pub fn new(instance: Arc<Instance>, labels: &[Label]) -> Self {
        Self {
            incumbent: Candidate::new(&instance, labels.to_vec()),
            instance,
            next: Task::QuickBounds,
            small_blocks: Cell::new(0),
        }
    }

    pub fn bytes(&self) -> usize {
        match &self.next {
            Task::PassOverStars(_, packer) | Task::Relax(Some(packer)) => {
                self.instance.unshared_bytes() + packer.bytes()
            }
            _ => self.instance.unshared_bytes(),
        }
    }
}

impl Node {
    /// Does the root's next task, if the meter has the ticks and memory for it. Otherwise the turn goes by.
    pub(super) fn step_root(&mut self, mut root: Box<Root>, goal: Weight, terms: &Terms, meter: &Meter) {
        let (instance, labels, tuning) = (&root.instance, &root.incumbent.labels, meter.tuning());
        let spare = meter.memory().checked_sub(instance.unshared_bytes() + Relaxation::least_bytes(instance));
        let long_ticks = tuning.long_packing_ticks * instance.size();
        // A run of fixed length pays for a long packing beforehand, since it may never have the ticks.
        let wait = if terms.is_open_ended { tuning.packing_wait.min(long_ticks / 20) } else { long_ticks / 4 };
        root.next = match std::mem::replace(&mut root.next, Task::QuickBounds) {
            Task::QuickBounds => match self.bound_quickly(&root, goal, spare.is_some(), terms, meter) {
                Some(next) => next,
                None => return self.begin_with_cycles(*root, terms, meter),
            },
            Task::PassOverStars(mut pace, mut packer) => {
                self.pass_over_stars(instance, &mut packer, terms, meter);
                mark_passes(&mut pace, &packer);
                let has_hubs = packer.rim_pairs() > tuning.hub_rim_pairs * instance.pair_count();
                let least_gain = if has_hubs { tuning.hub_star_pass_gain } else { tuning.star_pass_gain }
                    * (goal - packer.value()) as f64;
                match pace.over(pace.len().div_ceil(3)).is_some_and(|latest| latest.gain <= least_gain) {
                    true => Task::Relax(Some(packer)),
                    false => Task::PassOverStars(pace, packer),
                }
            }
            Task::PackAgain(saved) if saved.saturating_add(meter.left()) >= wait => {
                self.bound_by_weighted_stars(&root, long_ticks, terms, meter);
                Task::Relax(None)
            }
            Task::Relax(packer)
                if spare >= Some(packer.as_ref().map_or(root.small_blocks.get(), |packer| packer.bytes())) =>
            {
                let relaxation = match packer {
                    Some(packer) => Relaxation::of_stars(instance, labels, *packer, meter),
                    None => Relaxation::new(instance, labels, meter),
                };
                return self.begin_cutting(*root, relaxation, terms, meter);
            }
            waiting => {
                let left = meter.left();
                meter.give_up();
                if let Task::PackAgain(saved) = waiting { Task::PackAgain(saved + left) } else { waiting }
            }
        };
        self.state = State::Root(root);
    }

    /// Takes the bounds that suit the instance, and says what should follow, unless that is a packing of cycles.
    fn bound_quickly(
        &mut self,
        root: &Root,
        goal: Weight,
        has_room: bool,
        terms: &Terms,
        meter: &Meter,
    ) -> Option<Task> {
        let (instance, tuning) = (&root.instance, meter.tuning());
        let profile = Profile::of(instance, meter);
        if profile.uses(Technique::Forest) {
            self.bound_by_forest(instance, terms, meter);
        }
        if self.bound >= self.goal(goal, terms) || !has_room || meter.interrupted() {
            return Some(Task::Relax(None));
        }
        let ticks = quick_ticks(tuning.packing_ticks, instance, terms, meter);
        if profile.uses(Technique::WeightedStars) {
            let is_finished = self.bound_by_weighted_stars(root, ticks, terms, meter);
            let is_thin = profile.pairs_per_vertex() <= tuning.star_pairs_per_vertex;
            return Some(if is_thin && !is_finished { Task::PackAgain(0) } else { Task::Relax(None) });
        }
        let packer = profile.uses(Technique::PlainStars).then(|| {
            let mut packer = Box::new(StarPacker::new(instance, meter));
            with_allowance(ticks, meter, |meter| self.pass_over_stars(instance, &mut packer, terms, meter));
            packer
        });
        match packer {
            Some(packer) if !profile.is_signed() => {
                let mut pace = Pace::default();
                mark_passes(&mut pace, &packer);
                Some(Task::PassOverStars(pace, packer))
            }
            _ if !profile.uses(Technique::PackedCycles) => Some(Task::Relax(None)),
            _ if instance.has_groups() || instance.pairs().any(|pair| pair.2 < 0) => None,
            _ => Some(Task::Relax(None)),
        }
    }

    fn bound_by_forest(&mut self, instance: &Instance, terms: &Terms, meter: &Meter) {
        // A tree is solved by this, which is worth its time in any run.
        let (usual, is_tree) = (meter.tuning().forest_ticks, instance.pair_count() < instance.vertex_count());
        let ticks = if is_tree { usual * instance.size() } else { quick_ticks(usual, instance, terms, meter) };
        let Some(forest) = with_allowance(ticks, meter, |meter| Forest::solve(instance, meter)).0 else { return };
        work::count(Counter::Forests, 1);
        if self.raise_bound(forest.bound) && terms.certify {
            self.proof.forest(&forest);
        }
        let mut answer = Candidate::new(instance, forest.labels);
        if answer.cost > self.bound {
            answer = Candidate::new(instance, search::settle(instance, answer.labels, &mut self.rng, meter));
        }
        self.best = Some(answer).filter(|answer| answer.cost < INFEASIBLE);
    }

    fn pass_over_stars(&mut self, instance: &Instance, packer: &mut StarPacker, terms: &Terms, meter: &Meter) {
        packer.pass(instance, &mut self.rng, meter);
        if self.raise_bound(packer.value()) && terms.certify {
            self.proof.0.clear();
            self.proof.packing(&packer.to_packing(usize::MAX));
        }
    }

    /// Says whether these ticks were enough.
    fn bound_by_weighted_stars(&mut self, root: &Root, ticks: u64, terms: &Terms, meter: &Meter) -> bool {
        let pack = |meter: &Meter| Packing::of_weighted_stars(&root.instance, &root.incumbent.labels, meter);
        let (packing, is_finished) = with_allowance(ticks, meter, pack);
        root.small_blocks.set(packing.small_blocks);
        if self.raise_bound(Lattice::of(&root.instance).round_up(packing.value, packing.shift)) && terms.certify {
            self.proof.0.clear();
            self.proof.packing(&packing);
        }
        is_finished
    }

    fn begin_with_cycles(&mut self, root: Root, terms: &Terms, meter: &Meter) {
        let (instance, tuning) = (&root.instance, meter.tuning());
        // Under groups the cycles are sought from every vertex, not only from the negative pairs.
        let ticks = if instance.has_groups() { 4 * tuning.packing_ticks } else { tuning.cycle_packing_ticks };
        let pack = |meter: &Meter| Relaxation::of_cycles(instance, &root.incumbent.labels, meter);
        let relaxation = with_allowance(quick_ticks(ticks, instance, terms, meter), meter, pack).0;
        self.begin_cutting(root, relaxation, terms, meter);
    }

    fn begin_cutting(&mut self, root: Root, relaxation: Relaxation, terms: &Terms, meter: &Meter) {
        let mut cutting = Cutting::new(root.instance, relaxation, false, terms);
        cutting.allow_blocks(root.incumbent, meter);
        self.raise_bound(cutting.bound);
        self.state = State::Cutting(Box::new(cutting));
    }
}

/// The ticks of a quick bound that usually has so many per size.
fn quick_ticks(usual: u64, instance: &Instance, terms: &Terms, meter: &Meter) -> u64 {
    let is_cut_short = terms.is_brief && Profile::of(instance, meter).is_large_network();
    instance.size() * if is_cut_short { usual.min(meter.tuning().network_bound_ticks) } else { usual }
}

/// Gives each finished pass its mark.
fn mark_passes(pace: &mut Pace, packer: &StarPacker) {
    (pace.len()..packer.passes()).for_each(|_| pace.push(Mark { ticks: 0, value: packer.value() as f64 }));
}

/// Does some work on an allowance of its own, and says whether that was enough. It ends in time for its result to be
/// used.
fn with_allowance<R>(ticks: u64, meter: &Meter, work: impl FnOnce(&Meter) -> R) -> (R, bool) {
    let own = meter.fresh(ticks).expiring(meter.tuning().packing_time_share);
    let result = work(&own);
    meter.spend(own.spent() as usize);
    (result, !own.exhausted())
}
