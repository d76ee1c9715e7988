//! The work on one component: a first answer, then turns that search and bound share.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use fastrand::Rng;

use super::share::{Record, Turn};
use crate::bound::Packing;
use crate::branch::{Node, Proof, Step, Terms};
use crate::model::{Instance, Weight};
use crate::presolve::rules::{self, Shrunk};
use crate::search::{self, Candidate, Search};
use crate::work::{Counter, Gain, Meter, Phase, count, gain, parallel, timed};

/// The way back from a kernel, and the answer whose cost was its budget.
struct Kernelized {
    shrunk: Shrunk,
    first: Candidate,
}

pub struct Job {
    /// The number of the component, by which a certificate orders its parts.
    pub component: usize,
    pub record: Record,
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
        start: Option<Vec<u32>>,
        certify: bool,
        mut rng: Rng,
        meter: &Meter,
    ) -> Self {
        let assignment =
            instance.has_sources().then(|| timed(Phase::Assignment, || search::assign(&instance, meter))).flatten();
        let optimal = assignment.as_ref().filter(|assignment| assignment.is_optimal);
        let stars =
            optimal.filter(|_| certify).and_then(|found| Packing::of_prices(&instance, &found.prices, found.shift));
        let (is_solved, mut floor_proof) =
            (if certify { stars.is_some() } else { optimal.is_some() }, Proof::default());
        stars.into_iter().for_each(|stars| floor_proof.packing(&stars));
        let mut best = timed(Phase::FirstAnswer, || {
            let mut settle = |labels| search::settle(&instance, labels, &mut rng, &meter.uninterruptible());
            let start = start.map(&mut settle);
            let mut best = match assignment {
                Some(assignment) if assignment.is_optimal => Candidate::new(&instance, assignment.labels),
                Some(unfinished) => Candidate::new(&instance, settle(unfinished.labels)),
                None => search::first_answer(&instance, &mut rng, meter),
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
        let (record, tree, parked, search) = (Record::default(), None, None, None);
        Self { component, record, instance, best, kernel, tree, parked, floor, floor_proof, search, rng }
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
    pub fn into_labels(self) -> Vec<u32> {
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
        if let Some(found) = found.filter(|_| !proved.into_inner()) {
            self.record.searched(search_meter.spent(), self.best.cost - found.cost);
            meter.spend(search_meter.spent() as usize);
            self.best = found;
        }
        if let Some(found) = self.tree.as_ref().and_then(|tree| tree.best.as_ref()).filter(|_| turn.bound_ticks > 0) {
            let before = self.best.cost;
            timed(Phase::Bound, || self.best.absorb(&self.instance, &found.labels, &bound_meter));
            gain(Gain::Rounding, before - self.best.cost);
        }
        if turn.bound_ticks > 0 {
            self.record.bounded(
                bound_meter.spent(),
                self.bound() - bound,
                cost - self.cost(),
                self.cost() - self.bound(),
            );
        }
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
        self.record.parked();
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
