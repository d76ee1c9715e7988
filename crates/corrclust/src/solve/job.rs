//! The work on one component: a first answer, then turns that search and bound share.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use fastrand::Rng;

use super::{Effort, Settings};
use crate::bound::Packing;
use crate::branch::{Node, Proof, Step, Terms};
use crate::model::{INFEASIBLE, Instance, Label, Weight};
use crate::presolve::rules::{self, Shrunk};
use crate::search::{self, Candidate, Search};
use crate::techniques::{Profile, Technique};
use crate::work::schedule::{Outcome, Schedule};
use crate::work::{Counter, Gain, Meter, Phase, count, gain, parallel, timed};

/// The two that share a job's turns.
const SEARCH: usize = 0;
const BOUND: usize = 1;
/// The cheapest bound needs this many times the memory of its instance.
const LEAST_TREE_FACTOR: usize = 2;

/// What a job may use in one turn.
#[derive(Clone, Copy, Default)]
pub struct Turn {
    pub search_ticks: u64,
    pub bound_ticks: u64,
    pub tree_bytes: usize,
    /// For walks of the search beyond the first.
    pub walk_bytes: usize,
    /// The threads that have no other job.
    pub threads: usize,
}

/// A tree that was given up starts again only with twice the ticks that it had. Until then its turns are saved up.
#[derive(Default)]
struct Restart {
    tree_ticks: u64,
    needed: u64,
    saved: u64,
}

impl Restart {
    /// The ticks that the bound gets now, of those that are due to it.
    fn release(&mut self, due: u64) -> u64 {
        self.saved = self.saved.saturating_add(due);
        if self.saved < self.needed {
            return 0;
        }
        self.needed = 0;
        std::mem::take(&mut self.saved)
    }
}

/// The way back from a kernel, and the answer whose cost was its budget.
struct Kernelized {
    shrunk: Shrunk,
    first: Candidate,
}

pub struct Job {
    /// The number of the component, by which a certificate orders its parts.
    pub component: usize,
    schedule: Schedule<2>,
    restart: Restart,
    /// The component or its kernel. Emptied once the job is done.
    instance: Arc<Instance>,
    best: Candidate,
    kernel: Option<Box<Kernelized>>,
    tree: Option<Box<Node>>,
    /// The best of the trees that were given up for lack of memory; it keeps only its bound and its proof.
    parked: Option<Box<Node>>,
    /// A bound that is known without a tree.
    floor: Weight,
    /// The steps that prove it, if a certificate is wanted.
    floor_proof: Proof,
    search: Option<Box<Search>>,
    rng: Rng,
}

impl Job {
    /// Finds a first answer. An assignment is solved with that. Unless the bound must be certified, the budgeted rules
    /// shrink any other instance where they can.
    pub fn new(
        component: usize,
        mut instance: Arc<Instance>,
        start: Option<Vec<Label>>,
        certify: bool,
        mut rng: Rng,
        meter: &Meter,
    ) -> Self {
        let assignment = Technique::Assignment
            .applies(&instance, meter)
            .then(|| timed(Phase::Assignment, || search::assign(&instance, meter)))
            .flatten();
        let optimal = assignment.as_ref().filter(|assignment| assignment.is_optimal);
        let stars =
            optimal.filter(|_| certify).and_then(|found| Packing::of_prices(&instance, &found.prices, found.shift));
        let (is_solved, mut floor_proof) =
            (if certify { stars.is_some() } else { optimal.is_some() }, Proof::default());
        stars.into_iter().for_each(|stars| floor_proof.packing(&stars));
        // A huge instance has no quicker first answer, under limits that force joins, than the repair of its start.
        let is_repaired_only = instance.loads().limits().force_joins() && Profile::of(&instance, meter).is_huge();
        let mut best = timed(Phase::FirstAnswer, || {
            let mut settle = |labels| search::settle(&instance, labels, &mut rng, &meter.uninterruptible());
            let start = start.map(&mut settle);
            let mut best = match assignment {
                Some(assignment) if assignment.is_optimal => Candidate::new(&instance, assignment.labels),
                Some(unfinished) => Candidate::new(&instance, settle(unfinished.labels)),
                None => match start
                    .as_ref()
                    .filter(|_| is_repaired_only)
                    .map(|start| Candidate::new(&instance, start.clone()))
                {
                    Some(repaired) if repaired.cost < INFEASIBLE => return repaired,
                    _ => search::first_answer(&instance, &mut rng, meter),
                },
            };
            start.inspect(|start| best.absorb(&instance, start, meter));
            best
        });
        count(Counter::RemovedByAssignment, if is_solved { instance.vertex_count() } else { 0 });
        let floor = if is_solved { best.cost } else { 0 };

        let wants_kernel = !certify && !is_solved && !meter.interrupted();
        let shrunk =
            wants_kernel.then(|| timed(Phase::Presolve, || rules::shrink(&instance, best.cost, meter))).flatten();
        let kernel = shrunk.map(|mut shrunk| {
            count(Counter::RemovedByKernelRules, instance.vertex_count() - shrunk.instance.vertex_count());
            instance = Arc::new(std::mem::take(&mut shrunk.instance));
            let answer = timed(Phase::FirstAnswer, || search::first_answer(&instance, &mut rng, meter));
            Box::new(Kernelized { shrunk, first: std::mem::replace(&mut best, answer) })
        });
        Self { component, kernel, floor, floor_proof, ..Self::from_answer(instance, best, rng) }
    }

    /// A job that has its first answer.
    pub fn from_answer(instance: Arc<Instance>, best: Candidate, rng: Rng) -> Self {
        let (component, schedule, restart, kernel, tree, parked, floor, floor_proof, search) = Default::default();
        Self { component, schedule, restart, instance, best, kernel, tree, parked, floor, floor_proof, search, rng }
    }

    /// What is left to solve.
    pub fn instance(&self) -> &Instance {
        &self.instance
    }

    /// The number of vertices of the component.
    pub fn vertex_count(&self) -> usize {
        self.kernel.as_ref().map_or(&self.best, |kernel| &kernel.first).labels.len()
    }

    /// The memory that the job holds from the start.
    pub fn own_bytes(&self) -> usize {
        size_of::<Self>() + self.instance.unshared_bytes() + 8 * self.vertex_count() + self.floor_proof.0.capacity()
    }

    /// The memory that its tree holds.
    pub fn tree_bytes(&self) -> usize {
        self.tree.as_ref().map_or(0, |tree| tree.bytes())
    }

    /// Whether its tree is preparing a bound, and has nothing to show for its latest turn yet.
    pub fn is_preparing_bound(&self) -> bool {
        self.tree.as_ref().is_some_and(|tree| tree.is_preparing())
    }

    pub fn has_faint_communities(&self) -> bool {
        self.search.as_ref().is_some_and(|search| search.has_faint_communities())
    }

    /// What the kernel's rules paid.
    fn spent(&self) -> Weight {
        self.kernel.as_ref().map_or(0, |kernel| kernel.shrunk.spent)
    }

    pub fn cost(&self) -> Weight {
        self.kernel.as_ref().map_or(self.best.cost, |kernel| kernel.first.cost.min(self.best.cost + self.spent()))
    }

    pub fn bound(&self) -> Weight {
        self.spent() + self.best_tree().map_or(self.floor, |tree| tree.bound)
    }

    fn best_tree(&self) -> Option<&Node> {
        self.parked.iter().chain(&self.tree).map(|tree| &**tree).max_by_key(|tree| tree.bound)
    }

    /// The clustering of the component that costs [`Self::cost`].
    pub fn into_labels(self) -> Vec<Label> {
        match self.kernel.map(|kernel| *kernel) {
            Some(Kernelized { shrunk, first }) if self.best.cost + shrunk.spent < first.cost => {
                shrunk.lift(&self.best.labels)
            }
            Some(Kernelized { first, .. }) => first.labels,
            None => self.best.labels,
        }
    }

    pub fn is_proved(&self, terms: &Terms) -> bool {
        self.bound() >= terms.target(self.cost())
    }

    pub fn search_ticks(&self) -> u64 {
        self.schedule.accounts[SEARCH].spent
    }

    /// Shares out the ticks of a turn between search and bound. The bound gets none if its memory would not even hold
    /// its variables.
    pub fn share(
        &mut self,
        ticks: u64,
        seeks_bound: bool,
        tree_bytes: usize,
        settings: &Settings,
        meter: &Meter,
    ) -> [u64; 2] {
        let (tuning, search, size) = (meter.tuning(), self.schedule.accounts[SEARCH], self.instance.size());
        let share = if tree_bytes < LEAST_TREE_FACTOR * self.instance.bytes() {
            1.0
        } else if seeks_bound {
            let is_idle = search.spent > 4 * search.spent_until_gain + tuning.search_patience_ticks * size;
            let usual = match settings.effort {
                _ if is_idle => tuning.idle_search_share,
                Effort::Exact => tuning.exact_search_share,
                Effort::Fast | Effort::Standard => tuning.search_share,
            };
            let [search, bound] = self.schedule.shares([usual, 1.0 - usual]);
            search / (search + bound)
        } else if !settings.bound && settings.effort != Effort::Fast && self.wants_guidance(ticks, meter) {
            tuning.guided_search_share
        } else {
            1.0
        };
        let search_ticks = (share * ticks as f64) as u64;
        [search_ticks, if share < 1.0 { self.restart.release(ticks - search_ticks) } else { 0 }]
    }

    /// Whether the relaxation is worth solving for its rounding alone: on trial, or once it is close to the cost.
    fn wants_guidance(&self, ticks: u64, meter: &Meter) -> bool {
        let (tuning, size) = (meter.tuning(), self.instance.size());
        let is_on_trial = self.schedule.accounts[BOUND].spent < tuning.guidance_trial_ticks * size;
        let is_close = self.bound() as f64 >= (1.0 - tuning.guidance_gap) * self.cost() as f64;
        ticks >= tuning.guided_turn_ticks * size
            && (is_on_trial || is_close)
            && Technique::Guidance.applies(&self.instance, meter)
    }

    /// Takes a turn, with the search beside the bound, and charges it to the meter.
    pub fn advance(&mut self, turn: Turn, terms: &Terms, meter: &Meter) {
        let bound_meter = meter.fresh(turn.bound_ticks).with_memory(turn.tree_bytes);
        let search_meter = meter.fresh(turn.search_ticks).with_memory(turn.walk_bytes);
        let (cost, bound) = (self.cost(), self.bound());
        let cutoff = terms.target(cost) - self.spent();
        let (instance, best, mut rng) = (&self.instance, &self.best, self.rng.fork());

        // What the search finds counts only if the bound did not finish, however the two are scheduled.
        let proved = AtomicBool::new(false);
        let raise_bound = || {
            if !bound_meter.exhausted() {
                self.tree.iter_mut().for_each(|tree| tree.suggest(best));
                let root = || Box::new(Node::root(instance.clone(), &best.labels, self.rng.fork()));
                let advance = || self.tree.get_or_insert_with(root).advance(cutoff, terms, &bound_meter);
                proved.store(timed(Phase::Bound, advance), Relaxed);
            }
        };
        let lower_cost = || {
            let improve =
                || self.search.get_or_insert_default().improve(instance, best, turn.threads, &mut rng, &search_meter);
            (!proved.load(Relaxed) && !search_meter.exhausted()).then(|| timed(Phase::Search, improve))
        };
        let ((), found) =
            parallel::join(turn.bound_ticks.min(turn.search_ticks).saturating_mul(4), raise_bound, lower_cost);
        let mut outcomes = [Outcome::default(); 2];
        if let Some(found) = found.filter(|_| !proved.into_inner()) {
            outcomes[SEARCH] = Outcome { ticks: search_meter.spent(), gain: (self.best.cost - found.cost) as f64 };
            meter.spend(search_meter.spent() as usize);
            self.best = found;
        }
        if let Some(found) = self.tree.as_ref().and_then(|tree| tree.best.as_ref()).filter(|_| turn.bound_ticks > 0) {
            let before = self.best.cost;
            timed(Phase::Bound, || self.best.absorb(&self.instance, &found.labels, &bound_meter));
            gain(Gain::Rounding, before, self.best.cost);
        }
        outcomes[BOUND] = Outcome { ticks: bound_meter.spent(), gain: (self.bound() - bound) as f64 };
        // A bound that is being prepared has nothing to show yet, and must not lose its turns for that.
        let most_favour = if self.is_preparing_bound() { 0.0 } else { meter.tuning().most_job_favour };
        self.schedule.book_all(outcomes, most_favour);
        self.restart.tree_ticks += bound_meter.spent();
        meter.spend(bound_meter.spent() as usize);
        if self.is_proved(terms) {
            (self.instance, self.search) = Default::default();
            self.tree.iter_mut().for_each(|tree| tree.close(terms));
        }
    }

    /// Takes a turn in which the bound goes first, and its tree is freed before the search begins.
    pub fn advance_in_order(&mut self, turn: Turn, terms: &Terms, meter: &Meter) {
        self.advance(Turn { search_ticks: 0, ..turn }, terms, meter);
        if !self.is_proved(terms) {
            self.park(terms);
            self.advance(Turn { bound_ticks: 0, ..turn }, terms, meter);
        }
    }

    /// Frees the tree, but for its bound and its proof. A later turn begins a new one.
    pub fn park(&mut self, terms: &Terms) {
        let Some(mut tree) = self.tree.take() else { return };
        tree.close(terms);
        tree.best = None;
        if self.parked.as_ref().is_none_or(|parked| parked.bound <= tree.bound) {
            self.parked = Some(tree);
        }
        self.restart.needed = 2 * std::mem::take(&mut self.restart.tree_ticks);
        count(Counter::TreesParked, 1);
    }

    pub fn write_proof(&self, proof: &mut Proof) {
        match self.best_tree() {
            Some(tree) => tree.write_proof(proof),
            None => {
                proof.append(&self.floor_proof);
                proof.step(Step::End);
            }
        }
    }
}
