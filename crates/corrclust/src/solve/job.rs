//! The work on one component: a first answer, then turns that search and bound share.

use std::borrow::Cow;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use fastrand::Rng;

use super::{Effort, Settings};
use crate::branch::{Node, Proof, Step, Terms};
use crate::kernel::{self, Shrunk};
use crate::model::{Instance, Weight};
use crate::search::{self, Answer, Portfolio};
use crate::work::Meter;

/// The search counts as idle after this many ticks for each unit of size, and four times as long as it last needed.
const PATIENCE: u64 = 20_000;
/// With no bound wanted, the relaxation still guides the search in turns of this many ticks for each unit of size,
const GUIDED_TURN: u64 = 2000;
/// for this many in all, and for longer if its bound is within this share of the cost.
const GUIDE_TRIAL: u64 = 4000;
const GUIDE_GAP: f64 = 0.02;
/// A lane of the search needs this many ticks for each unit of size.
const SHORTEST_LANE: u64 = 120;
/// From this size on, a round of the relaxation takes a noticeable time.
const LARGE: u64 = 50_000;

pub struct Job<'a> {
    /// The number of the component, by which a certificate orders its parts.
    pub component: usize,
    /// The component or its kernel. Emptied once the job is done.
    instance: Cow<'a, Instance>,
    best: Answer,
    /// The way back from the kernel, and the answer whose cost was its budget.
    kernel: Option<Box<(Shrunk, Answer)>>,
    tree: Option<Box<Node>>,
    /// A bound that is known without the tree.
    floor: Weight,
    lanes: Vec<Portfolio>,
    rng: Rng,
    search_ticks: u64,
    bound_ticks: u64,
    /// `search_ticks` when the search last found something.
    last_success: u64,
    /// Whether the bound lately closed the gap much faster than the search.
    bound_leads: bool,
}

impl<'a> Job<'a> {
    /// Finds a first answer. Unless the bound must be certified, the budgeted rules then shrink the instance where
    /// they can, and an assignment needs no further proof.
    pub fn new(
        component: usize,
        mut instance: Cow<'a, Instance>,
        start: Option<Vec<u32>>,
        certify: bool,
        mut rng: Rng,
        meter: &Meter,
    ) -> Self {
        let assigned = search::assign(&instance, meter);
        let floor = assigned.as_ref().filter(|_| !certify).map_or(0, |answer| answer.cost);
        let mut best = assigned.unwrap_or_else(|| search::first_answer(&instance, &mut rng, meter));
        if let Some(start) = start {
            best.absorb(&instance, &search::settle(&instance, start, &mut rng, meter), meter);
        }
        let kernel = (!certify).then(|| kernel::shrink(&instance, best.cost)).flatten().map(|mut shrunk| {
            instance = Cow::Owned(std::mem::take(&mut shrunk.instance));
            Box::new((shrunk, std::mem::replace(&mut best, search::first_answer(&instance, &mut rng, meter))))
        });
        let (tree, lanes) = (None, Vec::new());
        Self {
            component,
            instance,
            best,
            kernel,
            tree,
            floor,
            lanes,
            rng,
            search_ticks: 0,
            bound_ticks: 0,
            last_success: 0,
            bound_leads: false,
        }
    }

    /// What effort is shared out by.
    pub fn size(&self) -> u64 {
        (self.instance.pair_count() + 4 * self.instance.vertex_count()) as u64 + 1
    }

    /// What the kernel's rules paid.
    fn spent(&self) -> Weight {
        self.kernel.as_ref().map_or(0, |kernel| kernel.0.spent)
    }

    pub fn cost(&self) -> Weight {
        self.kernel.as_ref().map_or(self.best.cost, |kernel| kernel.1.cost.min(self.best.cost + self.spent()))
    }

    pub fn bound(&self) -> Weight {
        self.spent() + self.tree.as_ref().map_or(self.floor, |tree| tree.bound)
    }

    /// The clustering of the component that costs [`Self::cost`].
    pub fn into_labels(self) -> Vec<u32> {
        match self.kernel.map(|kernel| *kernel) {
            Some((shrunk, first)) if self.best.cost + shrunk.spent < first.cost => shrunk.lift(&self.best.labels),
            Some((_, first)) => first.labels,
            None => self.best.labels,
        }
    }

    pub fn is_proved(&self, terms: &Terms) -> bool {
        self.bound() >= terms.target(self.cost())
    }

    /// Whether the relaxation may soon come near a clustering: the instance is small, or needs cycles alone.
    fn suits_guide(&self) -> bool {
        let is_sparse = 10 * self.size() < (self.instance.vertex_count() as u64).pow(2);
        self.size() < 2000 || is_sparse && (self.instance.unlisted() == 0 || self.size() < LARGE)
    }

    /// The share of a turn of `ticks` that goes to the search.
    fn search_share(&self, settings: &Settings, ticks: u64) -> f64 {
        if !settings.bound {
            let promising = self.suits_guide() && self.bound_ticks < GUIDE_TRIAL * self.size()
                || self.bound() as f64 >= (1.0 - GUIDE_GAP) * self.cost() as f64;
            let guided = settings.effort != Effort::Fast && ticks >= GUIDED_TURN * self.size() && promising;
            return if guided { 0.4 } else { 1.0 };
        }
        let idle = self.search_ticks > 4 * self.last_success + PATIENCE * self.size();
        match settings.effort {
            _ if idle => 0.04,
            // Much of the bound runs on one thread, so an even share keeps a second one busy.
            Effort::Standard if settings.is_repeatable() && self.size() >= LARGE => 0.45,
            _ if self.bound_leads => 0.1,
            Effort::Exact => 0.15,
            Effort::Fast | Effort::Standard => 0.25,
        }
    }

    /// Spends about the meter's allowance, with the search in this many lanes beside the bound.
    pub fn advance(&mut self, settings: &Settings, lanes: usize, terms: &Terms, meter: &Meter) {
        let ticks = meter.left();
        let for_search = (self.search_share(settings, ticks) * ticks as f64) as u64;
        let (bound_turn, search_turn) = (meter.fresh(ticks - for_search), meter.fresh(for_search));
        let (cost_before, bound_before) = (self.cost(), self.bound());
        let cutoff = terms.target(self.cost()) - self.spent();
        let (instance, best, mut rng) = (&*self.instance, &self.best, self.rng.fork());
        let lanes = lanes.min((for_search / (SHORTEST_LANE * self.size())).max(1) as usize);
        self.lanes.resize(lanes, Portfolio::default());

        // What the search finds counts only if the bound did not finish, however the two are scheduled.
        let proved = AtomicBool::new(false);
        let bound = || {
            if !bound_turn.exhausted() {
                let root = || Box::new(Node::root(instance.clone(), &best.labels, self.rng.fork()));
                proved.store(self.tree.get_or_insert_with(root).advance(cutoff, terms, &bound_turn), Relaxed);
            }
        };
        let search = || {
            (!proved.load(Relaxed))
                .then(|| search::improve(instance, best, &mut self.lanes, terms.workers, &mut rng, &search_turn))
        };
        let ((), found) = terms.workers.join(ticks, bound, search);
        if let Some(found) = found.filter(|_| !proved.into_inner()) {
            self.search_ticks += search_turn.spent();
            self.last_success = if found.cost < self.best.cost { self.search_ticks } else { self.last_success };
            self.best = found;
            meter.spend(search_turn.spent() as usize);
        }
        if let Some(found) = self.tree.as_ref().and_then(|tree| tree.best.as_ref()) {
            self.best.absorb(&self.instance, &found.labels, &bound_turn);
        }
        self.bound_leads = (self.bound() - bound_before) / 10 > cost_before - self.cost();
        self.bound_ticks += bound_turn.spent();
        meter.spend(bound_turn.spent() as usize);
        if self.is_proved(terms) {
            (self.instance, self.lanes) = Default::default();
            self.tree.iter_mut().for_each(|tree| tree.close(terms));
        }
    }

    pub fn write_proof(&self, proof: &mut Proof) {
        match &self.tree {
            Some(tree) => tree.write_proof(proof),
            None => proof.step(Step::End),
        }
    }
}
