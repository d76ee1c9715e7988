//! The cutting phase of a node: rounds of the relaxation, rounded into clusterings now and then, until the bound
//! rises too slowly to close the gap.
//!
//! The families of rows come in by what they gain for their ticks. Triangles, stars and cycles are cheapest and close
//! most gaps. When they slow down, 2-partitions join them. When the linear rows would need longer to close the gap than
//! a trial of the semidefinite term, the root makes that trial, and goes back to them for a while if they were
//! gaining faster.

use std::sync::Arc;

use fastrand::Rng;

use super::{Proof, Terms};
use crate::bound::{Lattice, Plan, Relaxation, WarmStart};
use crate::model::{INFEASIBLE, Instance, UnionFind, Weight};
use crate::search::{self, Candidate};
use crate::techniques::{Profile, Technique};
use crate::work::Meter;
use crate::work::schedule::{Mark, Pace};

/// The first evaluations of semidefinite blocks may lie below the bound in hand.
const EVALUATIONS_TO_SETTLE: usize = 8;

/// The means in use for raising the bound. The root goes through them in order; a node below a branch has the last.
#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Plain,
    Thorough,
    Sharp,
    Semidefinite,
    Branch,
}

/// What the root goes back to if the semidefinite term does not pay.
struct BlockTrial {
    linear: WarmStart,
    plan: Plan,
    stage: Stage,
    began: Mark,
    /// What the linear rows last gained for a tick.
    rate: f64,
}

pub struct Cutting {
    pub instance: Arc<Instance>,
    pub relaxation: Relaxation,
    /// The best bound of any round, and the step that proves it.
    pub bound: Weight,
    pub proof: Proof,
    lattice: Lattice,
    stage: Stage,
    /// The best estimate of the bound after each round of this stage.
    pace: Pace,
    rounds: usize,
    ticks: u64,
    /// The root's best clustering, by which blocks are chosen.
    incumbent: Option<Candidate>,
    has_light_pairs: bool,
    uses_light_triangles: bool,
    /// The blocks that the root has yet to try.
    plan: Option<Plan>,
    trial: Option<Box<BlockTrial>>,
    /// A trial that failed may only have been too short. The next is twice as long, and waits for these ticks.
    failed_trials: u32,
    next_trial: u64,
}

impl Cutting {
    /// The phase of a node that has a branch above it, or else only fixings.
    pub fn new(instance: Arc<Instance>, relaxation: Relaxation, is_branch: bool, terms: &Terms) -> Self {
        let stage = match relaxation.semidefinite() {
            _ if is_branch => Stage::Branch,
            Some(_) => Stage::Semidefinite,
            None => Stage::Plain,
        };
        let lattice = Lattice::of(&instance);
        let (bound, proof, pace, rounds, ticks, incumbent, has_light_pairs, plan, trial) = Default::default();
        let mut this = Self {
            instance,
            relaxation,
            bound,
            proof,
            lattice,
            stage,
            pace,
            rounds,
            ticks,
            incumbent,
            has_light_pairs,
            uses_light_triangles: false,
            plan,
            trial,
            failed_trials: 0,
            next_trial: 0,
        };
        this.record(terms);
        this
    }

    /// Lets the node try the semidefinite term, on blocks that follow this clustering.
    pub fn allow_blocks(&mut self, incumbent: Candidate, meter: &Meter) {
        let profile = Profile::of(&self.instance, meter);
        let (suits, labels) = (profile.uses(Technique::Semidefinite), &incumbent.labels);
        self.plan = suits.then(|| Plan::next(&self.instance, labels, None, self.block_bytes(meter), meter)).flatten();
        self.incumbent = Some(incumbent);
        self.has_light_pairs = profile.has_light_unlisted_pairs();
        self.uses_light_triangles = profile.uses(Technique::LightTriangles);
    }

    /// Follows a better clustering from now on.
    pub fn suggest(&mut self, answer: &Candidate) {
        self.incumbent
            .iter_mut()
            .filter(|incumbent| answer.cost < incumbent.cost)
            .for_each(|incumbent| *incumbent = answer.clone());
    }

    fn block_bytes(&self, meter: &Meter) -> usize {
        meter.memory().saturating_sub(Relaxation::least_bytes(&self.instance)) / 8 * 7
    }

    /// Whether semidefinite blocks are on their way to a bound, which comes in leaps.
    pub fn is_converging(&self) -> bool {
        self.stage == Stage::Semidefinite && self.pace.len() < EVALUATIONS_TO_SETTLE
    }

    pub fn bytes(&self) -> usize {
        let trial = self.trial.as_ref().map_or(0, |trial| trial.linear.bytes());
        self.instance.unshared_bytes() + self.relaxation.bytes() + self.proof.0.capacity() + trial
    }

    fn current_bound(&self) -> Weight {
        self.lattice.round_up(self.relaxation.dual().value, self.relaxation.dual().shift)
    }

    /// Keeps the current multipliers if they are the best so far.
    fn record(&mut self, terms: &Terms) {
        if let Some((shape, vertices)) = self.relaxation.contradiction() {
            self.bound = INFEASIBLE;
            self.proof.0.clear();
            self.proof.contradiction(shape, vertices);
        } else if self.current_bound() > self.bound {
            self.bound = self.current_bound();
            if terms.certify {
                self.proof.0.clear();
                self.proof.bound(&self.relaxation);
            }
        }
    }

    /// Writes the best multipliers if they are better than the current ones, and then those.
    pub fn write_proof_for_fixing(&self, proof: &mut Proof) {
        if self.bound > self.current_bound() {
            proof.append(&self.proof);
        }
        proof.bound(&self.relaxation);
    }

    /// Does one round towards a bound of `goal`, and says whether it is time to branch.
    pub fn round(
        &mut self,
        goal: Weight,
        best: &mut Option<Candidate>,
        terms: &Terms,
        rng: &mut Rng,
        meter: &Meter,
    ) -> bool {
        let began = meter.spent();
        self.relaxation.fit_step_size(&self.instance, goal - self.bound, meter);
        let is_evaluated = self.relaxation.round(&self.instance, rng, meter);
        self.record(terms);
        self.rounds += 1;
        self.ticks += meter.spent() - began;
        // Where a few weights dwarf the rest, the bound may creep up for ever without stalling.
        let is_overdue = self.rounds > meter.tuning().rounds_per_vertex * self.instance.vertex_count();
        if self.bound >= goal || meter.interrupted() {
            return false;
        } else if is_overdue || !is_evaluated {
            return is_overdue;
        }
        self.pace.push(Mark { ticks: self.ticks, value: self.relaxation.dual().estimate() });
        let estimate = self.pace.latest().unwrap_or_default().value;
        let gap = ((goal - self.lattice.step) as f64 - estimate).max(0.0);
        let is_over = !self.choose_means(gap, best, rng, meter);
        let interval = meter.tuning().rounding_interval * if self.stage == Stage::Semidefinite { 3 } else { 1 };
        if is_over || self.stage != Stage::Branch && self.rounds.is_multiple_of(interval) {
            self.round_off(best, rng, meter);
        }
        is_over
    }

    /// Changes the means of raising the bound if others promise more. Returns false if none is left.
    fn choose_means(&mut self, gap: f64, best: &Option<Candidate>, rng: &mut Rng, meter: &Meter) -> bool {
        best.iter().for_each(|best| self.suggest(best));
        let is_stalled = self.is_stalled(gap, meter);
        let has_failed = self.judge_trial(is_stalled, gap, meter);
        match self.stage {
            Stage::Branch => return !is_stalled,
            // No clustering is known, and there may be none. Then the bound rises for ever, and only a tree can tell.
            _ if gap > (INFEASIBLE / 2) as f64 => return self.pace.len() <= meter.tuning().plain_window,
            Stage::Semidefinite if has_failed => self.end_trial(rng, meter),
            Stage::Semidefinite if is_stalled => return self.grow_blocks(gap, rng, meter),
            _ if self.deserves_trial(is_stalled, gap, meter) => self.begin_trial(rng, meter),
            Stage::Plain if is_stalled => {
                self.relaxation.separator.thorough = true;
                self.enter(Stage::Thorough);
            }
            Stage::Thorough if is_stalled => {
                self.relaxation.step_size.sharpen(meter);
                self.enter(Stage::Sharp);
            }
            _ => return !is_stalled,
        }
        true
    }

    fn enter(&mut self, stage: Stage) {
        self.stage = stage;
        self.pace = self.pace.latest().map(Pace::starting_at).unwrap_or_default();
    }

    /// Whether the latest rounds have closed too small a share of the gap.
    fn is_stalled(&self, gap: f64, meter: &Meter) -> bool {
        let tuning = meter.tuning();
        let branchable = gap.min(tuning.branchable_gap * self.relaxation.step_size.heavy_weight);
        let (window, least_gain) = match (self.stage, self.relaxation.semidefinite()) {
            (Stage::Plain, _) => (tuning.plain_window, tuning.plain_gain * gap),
            (Stage::Thorough, _) => (tuning.thorough_window, tuning.thorough_gain * gap),
            (Stage::Semidefinite, Some(blocks)) if !blocks.is_whole() => (2, tuning.block_gain * gap),
            (Stage::Sharp | Stage::Semidefinite, _) => (tuning.thorough_window, tuning.thorough_gain * branchable),
            (Stage::Branch, _) => (tuning.branch_window, tuning.branch_gain * gap),
        };
        let window = window.max(if self.stage == Stage::Semidefinite { self.pace.len() } else { self.rounds } / 8);
        self.pace.over(window).is_some_and(|latest| latest.gain <= least_gain)
    }

    fn deserves_trial(&self, is_stalled: bool, gap: f64, meter: &Meter) -> bool {
        let (Some(plan), tuning) = (self.plan.filter(|_| self.ticks >= self.next_trial), meter.tuning()) else {
            return false;
        };
        let proved = self.pace.latest().map_or(0.0, |mark| mark.value) - self.instance.base_cost() as f64;
        let open_share = gap / (gap + proved.max(0.0)).max(1.0);
        // Light unlisted pairs each take little from a linear row. If they are what conflicts, the rows get nowhere.
        if self.has_light_pairs && self.rounds <= 2 && self.instance.vertex_count() >= tuning.early_trial_vertices {
            return open_share >= if self.rounds == 1 { tuning.first_round_gap } else { tuning.second_round_gap };
        }
        let trial_ticks = (tuning.trial_steps * plan.step_ticks) as f64;
        let is_slow = |rate: f64| gap > rate * trial_ticks * tuning.trial_reluctance;
        let is_small_tree = gap < tuning.small_tree_gap * self.relaxation.step_size.heavy_weight;
        let is_spent = is_stalled && self.stage == Stage::Sharp;
        // Where a tree may finish, the linear rows first show how small it would be.
        let is_large = self.instance.vertex_count() > tuning.branched_block_vertices;
        // Rows that have come near the cost often close the gap in a long tail, whose slowness says little.
        let delay = if open_share >= tuning.wide_gap { tuning.trial_delay } else { tuning.late_trial_delay };
        let has_waited = is_large && self.ticks as f64 >= delay * trial_ticks;
        !is_small_tree && (is_spent || has_waited && self.pace.rate().is_some_and(is_slow))
    }

    fn begin_trial(&mut self, rng: &mut Rng, meter: &Meter) {
        let (Some(incumbent), Some(began), Some(_)) = (&self.incumbent, self.pace.latest(), self.plan.take()) else {
            return;
        };
        let (linear, rate) = (self.relaxation.to_warm_start(), self.pace.rate().unwrap_or(0.0));
        let bytes = self.block_bytes(meter).saturating_sub(linear.bytes());
        let Some(plan) = Plan::next(&self.instance, &incumbent.labels, None, bytes, meter) else { return };
        // The linear rows were chosen for another point, and would only slow the steps down.
        self.relaxation = Relaxation::new(&self.instance, &incumbent.labels, meter);
        self.relaxation.separator.has_light_pairs = self.uses_light_triangles;
        self.relaxation.cover(&self.instance, &incumbent.labels, plan, rng, meter);
        self.trial = Some(Box::new(BlockTrial { linear, plan, stage: self.stage, began, rate }));
        self.stage = Stage::Semidefinite;
        self.pace = Pace::default();
    }

    /// Ends a trial that has succeeded. Says whether it has failed: the blocks have had their chance, and lag behind
    /// what the linear rows would have reached by now.
    fn judge_trial(&mut self, is_stalled: bool, gap: f64, meter: &Meter) -> bool {
        let (Some(trial), Some(now)) = (&self.trial, self.pace.latest()) else { return false };
        let ticks = (now.ticks - trial.began.ticks) as f64;
        // The linear rows slow down as they go on, by about as much as their time grows.
        let before = trial.began.ticks as f64;
        let forecast = trial.began.value + trial.rate * before * ticks / (before + ticks);
        if now.value > forecast + meter.tuning().trial_margin * gap {
            self.trial = None;
            return false;
        }
        let is_hopeless = self.pace.rate().is_some_and(|rate| now.value + rate * ticks < forecast);
        let least_steps = meter.tuning().trial_steps << self.failed_trials.min(20);
        let has_had_steps = self.relaxation.semidefinite().is_some_and(|blocks| blocks.steps >= least_steps);
        (is_stalled || is_hopeless && has_had_steps) && self.larger_plan(meter).is_none()
    }

    fn end_trial(&mut self, rng: &mut Rng, meter: &Meter) {
        let Some(trial) = self.trial.take() else { return };
        self.relaxation = Relaxation::from_warm_start(&self.instance, &trial.linear, rng, meter);
        (self.stage, self.pace) = (trial.stage, Pace::starting_at(Mark { ticks: self.ticks, ..trial.began }));
        (self.plan, self.failed_trials, self.next_trial) = (Some(trial.plan), self.failed_trials + 1, 2 * self.ticks);
    }

    fn larger_plan(&self, meter: &Meter) -> Option<Plan> {
        let (blocks, incumbent) = (self.relaxation.semidefinite()?, self.incumbent.as_ref()?);
        Plan::next(&self.instance, &incumbent.labels, Some(blocks.plan), self.block_bytes(meter), meter)
    }

    /// Takes larger blocks if there is room. Returns false if a branch promises more than further steps.
    fn grow_blocks(&mut self, gap: f64, rng: &mut Rng, meter: &Meter) -> bool {
        if let (Some(plan), Some(incumbent)) = (self.larger_plan(meter), &self.incumbent) {
            self.relaxation.cover(&self.instance, &incumbent.labels, plan, rng, meter);
            self.pace = Pace::default();
            return true;
        }
        let is_near = gap < meter.tuning().branchable_gap * self.relaxation.step_size.heavy_weight;
        !is_near && self.instance.vertex_count() > meter.tuning().branched_block_vertices
    }

    /// Joins the pairs whose value is above a random threshold, and improves the result.
    fn round_off(&self, best: &mut Option<Candidate>, rng: &mut Rng, meter: &Meter) {
        let (instance, threshold) = (&self.instance, 0.5 + 0.3 * rng.f32());
        let mut sets = UnionFind::new(instance.vertex_count());
        self.relaxation
            .variables()
            .filter(|pair| pair.value > threshold)
            .for_each(|pair| _ = sets.union(pair.u, pair.v));
        let improve = if self.stage == Stage::Branch { search::settle } else { search::answer_near };
        let labels = improve(instance, sets.into_labels().0, rng, meter);
        match best {
            Some(best) => best.absorb(instance, &labels, meter),
            None => *best = Some(Candidate::new(instance, labels)).filter(|found| found.cost < INFEASIBLE),
        }
    }
}
