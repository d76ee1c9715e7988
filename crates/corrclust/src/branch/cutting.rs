//! The cutting phase of a node: rounds of the relaxation, rounded into clusterings now and then, until the bound
//! rises too slowly to close the gap.

use fastrand::Rng;

use super::{Proof, Terms};
use crate::bound::{Lattice, Relaxation};
use crate::model::{Instance, UnionFind, Weight};
use crate::search::{self, Answer};
use crate::work::Meter;

/// The root rounds its point into a clustering once in this many rounds.
const ROUNDING_INTERVAL: usize = 3;
/// Branching cannot close a gap of many more heavy weights than this, so cutting is given longer there.
const BRANCHABLE_GAP: f64 = 60.0;

/// The means in use for raising the bound. The root goes through the first three; a branch has the last.
#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Plain,
    Thorough,
    Sharp,
    Branch,
}

impl Stage {
    /// A stage ends when this many rounds have closed less than this share of the gap.
    fn patience(self) -> (usize, f64) {
        match self {
            Self::Plain => (4, 0.2),
            Self::Thorough | Self::Sharp => (9, 0.085),
            Self::Branch => (3, 0.36),
        }
    }
}

pub struct Cutting {
    pub instance: Instance,
    pub relaxation: Relaxation,
    /// The best bound of any round, and the step that proves it.
    pub bound: Weight,
    pub proof: Proof,
    lattice: Lattice,
    stage: Stage,
    /// The best estimate after each round of this stage.
    history: Vec<f64>,
    rounds: usize,
}

impl Cutting {
    pub fn new(instance: Instance, relaxation: Relaxation, is_root: bool) -> Self {
        let lattice = Lattice::of(&instance);
        Self {
            instance,
            relaxation,
            bound: 0,
            proof: Proof::default(),
            lattice,
            stage: if is_root { Stage::Plain } else { Stage::Branch },
            history: Vec::new(),
            rounds: 0,
        }
    }

    fn current_bound(&self) -> Weight {
        self.lattice.round_up(self.relaxation.dual().value, self.relaxation.dual().shift)
    }

    /// Keeps the current multipliers if they are the best so far.
    pub fn record(&mut self, terms: &Terms) {
        if self.current_bound() > self.bound {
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
        best: &mut Option<Answer>,
        terms: &Terms,
        rng: &mut Rng,
        meter: &Meter,
    ) -> bool {
        self.relaxation.fit_pace(&self.instance, goal - self.bound);
        self.relaxation.round(&self.instance, terms.workers, rng, meter);
        self.record(terms);
        self.rounds += 1;
        if self.bound >= goal || meter.interrupted() {
            return false;
        }
        let estimate = self.relaxation.dual().estimate();
        self.history.push(self.history.last().map_or(estimate, |best| best.max(estimate)));
        let stalled = self.is_stalled(goal) && !self.next_stage();
        if stalled || self.stage != Stage::Branch && self.rounds.is_multiple_of(ROUNDING_INTERVAL) {
            self.round_off(best, rng, meter);
        }
        stalled
    }

    fn is_stalled(&self, goal: Weight) -> bool {
        let (window, share) = self.stage.patience();
        let window = window.max(self.rounds / 8);
        let Some(earlier) = self.history.len().checked_sub(window + 1).map(|round| self.history[round]) else {
            return false;
        };
        let now = self.history[self.history.len() - 1];
        let mut gap = ((goal - self.lattice.step) as f64 - now).max(0.0);
        if self.stage == Stage::Sharp {
            gap = gap.min(BRANCHABLE_GAP * self.relaxation.pace.unit());
        }
        now - earlier <= share * gap
    }

    /// Brings in the next means of raising the bound, if any is left.
    fn next_stage(&mut self) -> bool {
        match self.stage {
            Stage::Plain => (self.stage, self.relaxation.separator.thorough) = (Stage::Thorough, true),
            Stage::Thorough => {
                self.stage = Stage::Sharp;
                self.relaxation.pace.sharpen();
            }
            Stage::Sharp | Stage::Branch => return false,
        }
        self.history.drain(..self.history.len() - 1);
        true
    }

    /// Joins the pairs whose value is above a random threshold, and improves the result.
    fn round_off(&self, best: &mut Option<Answer>, rng: &mut Rng, meter: &Meter) {
        let (instance, threshold) = (&self.instance, 0.5 + 0.3 * rng.f32());
        let mut sets = UnionFind::new(instance.vertex_count());
        self.relaxation
            .variables()
            .filter(|pair| pair.value > threshold)
            .for_each(|pair| _ = sets.union(pair.u, pair.v));
        let mut labels = search::settle(instance, sets.into_labels().0, rng, meter);
        if self.stage != Stage::Branch {
            labels = search::polish(instance, labels, rng, meter);
        }
        match best {
            Some(best) => best.absorb(instance, &labels, meter),
            None => *best = Some(Answer::new(instance, labels)),
        }
    }
}
