//! The work on one component: a first answer, then turns that search and bound share.

use fastrand::Rng;

use super::{Effort, Settings};
use crate::branch::{Node, Proof, Step, Terms};
use crate::model::{Instance, Weight};
use crate::search::{self, Answer, Portfolio};
use crate::work::{Meter, knob};

pub struct Job {
    /// The number of the component.
    pub component: usize,
    /// Emptied once the job is done.
    instance: Instance,
    pub best: Answer,
    tree: Option<Box<Node>>,
    lanes: Vec<Portfolio>,
    rng: Rng,
    search_ticks: u64,
    bound_ticks: u64,
    /// `search_ticks` when the search last found something.
    last_success: u64,
}

impl Job {
    pub fn new(component: usize, instance: Instance, start: Option<Vec<u32>>, mut rng: Rng, meter: &Meter) -> Self {
        let mut best = search::first_answer(&instance, &mut rng, meter);
        if let Some(start) = start {
            best.absorb(&instance, &search::settle(&instance, start, &mut rng, meter), meter);
        }
        Self {
            component,
            instance,
            best,
            tree: None,
            lanes: Vec::new(),
            rng,
            search_ticks: 0,
            bound_ticks: 0,
            last_success: 0,
        }
    }

    /// What effort is shared out by.
    pub fn size(&self) -> u64 {
        (self.instance.pair_count() + 4 * self.instance.vertex_count()) as u64
    }

    pub fn bound(&self) -> Weight {
        self.tree.as_ref().map_or(0, |tree| tree.bound)
    }

    pub fn is_proved(&self, terms: &Terms) -> bool {
        self.bound() >= terms.target(self.best.cost)
    }

    /// Spends about the meter's allowance.
    pub fn advance(&mut self, settings: &Settings, lanes: usize, terms: &Terms, meter: &Meter) {
        let allowance = meter.left();
        // The search gets less once it has long found nothing.
        let fruitless = self.search_ticks > 4 * self.last_success + knob("patience", 20000.0) as u64 * self.size();
        let share = match settings.effort {
            _ if !settings.bound => 1.0,
            Effort::Fast => 0.3,
            Effort::Exact => knob("xshare", 0.15),
            Effort::Standard => knob("share", 0.3),
        } * if fruitless && settings.bound { 0.2 } else { 1.0 };
        let for_search = (share * allowance as f64) as u64;

        if settings.bound {
            let turn = meter.fresh((allowance - for_search).saturating_sub(std::mem::take(&mut self.bound_ticks)));
            let granted = turn.left();
            let tree = self
                .tree
                .get_or_insert_with(|| Box::new(Node::root(self.instance.clone(), &self.best.labels, self.rng.fork())));
            tree.advance(terms.target(self.best.cost), terms, &turn);
            self.bound_ticks = turn.spent().saturating_sub(granted) * 0;
            if let Some(found) = &tree.best {
                self.best.absorb(&self.instance, &found.labels, &turn);
            }
            meter.spend(turn.spent() as usize);
        }
        if !self.is_proved(terms) && for_search > 0 {
            let turn = meter.fresh(for_search);
            let before = self.best.cost;
            self.lanes.resize(lanes, Portfolio::default());
            search::improve(&self.instance, &mut self.best, &mut self.lanes, terms.workers, &mut self.rng, &turn);
            let improved = self.best.cost < before;
            self.search_ticks += turn.spent();
            self.last_success = if improved { self.search_ticks } else { self.last_success };
            meter.spend(turn.spent() as usize);
        }
        if self.is_proved(terms) {
            self.instance = Instance::default();
        }
    }

    pub fn write_proof(&self, proof: &mut Proof) {
        match &self.tree {
            Some(tree) => tree.write_proof(proof),
            None => proof.step(Step::End),
        }
    }
}
