//! The cutting phase of a node: rounds of the relaxation, rounded into clusterings now and then, until the bound
//! rises too slowly to close the gap.

use fastrand::Rng;

use super::{Proof, Terms};
use crate::bound::{Lattice, Relaxation};
use crate::model::{Instance, UnionFind, Weight};
use crate::search::{self, Answer};
use crate::work::{Meter, knob};

pub struct Cutting {
    pub instance: Instance,
    pub relaxation: Relaxation,
    /// The best bound of any round, and the step that proves it.
    pub bound: Weight,
    pub proof: Proof,
    lattice: Lattice,
    is_root: bool,
    /// The best estimate after each round of this stage.
    history: Vec<f64>,
    rounds: usize,
    sharpenings: u32,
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
            is_root,
            history: Vec::new(),
            rounds: 0,
            sharpenings: 0,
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
        self.relaxation.fit_pace(&self.instance, (goal - self.bound) as f64);
        self.relaxation.round(&self.instance, terms.workers, rng, meter);
        self.record(terms);
        self.rounds += 1;
        if knob("blog", 0.0) > if self.is_root { 1.0 } else { 2.0 } {
            eprintln!(
                "{} r{} goal {goal} {} Mt {}",
                if self.is_root { "root" } else { "  node" },
                self.rounds,
                self.relaxation.describe(&self.instance),
                meter.spent() / 1000000
            );
        }
        if self.bound >= goal || meter.interrupted() {
            return false;
        }
        let estimate = self.relaxation.dual().estimate();
        self.history.push(self.history.last().map_or(estimate, |best| best.max(estimate)));
        let stalled = self.is_stalled(goal) && !self.next_stage();
        if stalled || self.is_root && self.rounds % knob("rounding", 3.0) as usize == 0 {
            self.round_off(best, rng, meter);
        }
        stalled
    }

    fn is_stalled(&self, goal: Weight) -> bool {
        let (window, share) = match (self.is_root, self.sharpenings) {
            (true, 0) => (knob("w0", 4.0) as usize, knob("s0", 0.11)),
            (true, _) => (knob("w1", 10.0) as usize, knob("s1", 0.06)),
            (false, _) => (knob("w2", 2.0) as usize, knob("s2", 0.25)),
        };
        let window = window.max(self.rounds / knob("wdiv", 8.0) as usize);
        let Some(earlier) = self.history.len().checked_sub(window + 1).map(|round| self.history[round]) else {
            return false;
        };
        let now = self.history[self.history.len() - 1];
        let gap = (goal - self.lattice.step) as f64 - now;
        now - earlier <= share * gap.max(0.0)
    }

    /// Brings in the next means of raising the bound, if any is left.
    fn next_stage(&mut self) -> bool {
        if !self.is_root || self.sharpenings > knob("sharp", 1.0) as u32 {
            return false;
        }
        if !self.relaxation.escalate() {
            self.relaxation.sharpen();
        }
        self.sharpenings += 1;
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
        if self.is_root {
            labels = search::polish(instance, labels, rng, meter);
        }
        match best {
            Some(best) => _ = best.absorb(instance, &labels, meter),
            None => *best = Some(Answer::new(instance, labels)),
        }
    }
}
