//! Branch and cut, as a tree that can be paused at any moment and always holds a valid bound.
//!
//! Every node owns an instance. It tightens its relaxation until that stalls, and then hands over to smaller
//! instances: with pairs fixed, with one pair joined or separated, or one for each component.
//!
//! The tree is searched in passes. Each raises the root's bound to a level a little above it, and so visits only the
//! nodes with the lowest bounds, as in recursive best-first search (Korf 1993). Once the nodes that wait hold half of
//! the memory allowed, it goes depth first, which finishes them off.

mod choose;
mod cutting;
mod fix;
mod proof;
mod root;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, AtomicUsize, Ordering::Relaxed};

use cutting::Cutting;
use fastrand::Rng;
pub use proof::{Proof, Step};
use root::Root;

use crate::bound::{Relaxation, Shape, WarmStart};
use crate::model::{INFEASIBLE, Instance, Label, MemberLists, Vertex, VertexMap, Weight};
use crate::parallel;
use crate::search::Candidate;
use crate::techniques::Technique;
use crate::work::{self, Counter, Meter};

/// What is the same for all nodes.
#[derive(Clone, Copy, Default)]
pub struct Terms {
    pub certify: bool,
    /// The relative gap that counts as closed.
    pub tolerance: f64,
    /// Whether the run goes on until it has its answer or no time left, and not for a fixed number of ticks.
    pub is_open_ended: bool,
    /// Whether it has little time even for the quick bounds of a large network.
    pub is_brief: bool,
}

impl Terms {
    /// The bound that proves a cost optimal.
    pub fn target(&self, cost: Weight) -> Weight {
        cost - (cost as f64 * self.tolerance) as Weight
    }
}

pub struct Node {
    /// No clustering of the node's instance costs less.
    pub bound: Weight,
    /// The best clustering found at or below this node.
    pub best: Option<Candidate>,
    /// The steps that lead to `state`.
    proof: Proof,
    state: State,
    rng: Rng,
    /// Whether a branch lies above it.
    is_branch: bool,
    /// What it holds apart from its children, as the pass last counted it.
    own_bytes: usize,
}

enum State {
    Root(Box<Root>),
    Waiting(Box<(Instance, WarmStart)>),
    Cutting(Box<Cutting>),
    /// Every clustering that costs less than `cutoff` is one of the child's.
    Fixed {
        cutoff: Weight,
        map: VertexMap,
        child: Box<Node>,
    },
    /// One pair is joined, as `map` says, in the first child and forbidden in the second.
    Branched {
        map: VertexMap,
        children: Box<[Node; 2]>,
    },
    Split {
        base: Weight,
        groups: MemberLists,
        parts: Vec<Node>,
    },
    /// The proof is complete.
    Closed,
}

/// What the nodes share during one pass, on all threads.
#[derive(Clone, Copy)]
struct Pass<'a> {
    terms: &'a Terms,
    /// A node rests once its bound reaches this.
    level: Weight,
    /// A node is finished once its bound reaches this, which falls with each better clustering.
    cutoff: &'a AtomicI64,
    /// The bytes that the whole tree holds, and those that it may.
    held: &'a AtomicUsize,
    memory: usize,
}

impl Pass<'_> {
    fn spare_bytes(&self) -> usize {
        self.memory.saturating_sub(self.held.load(Relaxed))
    }
}

impl Node {
    /// The root for an instance, of which `labels` is a good clustering.
    pub fn root(instance: Arc<Instance>, labels: &[Label], rng: Rng) -> Self {
        Self::new(instance.base_cost(), State::Root(Box::new(Root::new(instance, labels))), rng, false)
    }

    fn new(bound: Weight, state: State, rng: Rng, is_branch: bool) -> Self {
        Self { bound, best: None, proof: Proof::default(), state, rng, is_branch, own_bytes: 0 }
    }

    fn child(&mut self, instance: Instance, start: WarmStart) -> Self {
        Self::new(instance.base_cost(), State::Waiting(Box::new((instance, start))), self.rng.fork(), self.is_branch)
    }

    /// Tells the root of a clustering that may be better than its incumbent.
    pub fn suggest(&mut self, answer: &Candidate) {
        match &mut self.state {
            State::Root(root) if answer.cost < root.incumbent.cost => root.incumbent = answer.clone(),
            State::Cutting(cutting) => cutting.suggest(answer),
            _ => {}
        }
    }

    /// Whether the root is preparing a bound, so that a turn without a rise says nothing of the next.
    pub fn is_preparing(&self) -> bool {
        match &self.state {
            State::Cutting(cutting) => cutting.is_converging(),
            state => matches!(state, State::Root(_)),
        }
    }

    /// The memory that it holds, with all nodes below it.
    pub fn bytes(&self) -> usize {
        self.own_bytes + self.children().iter().map(Self::bytes).sum::<usize>()
    }

    fn children(&self) -> &[Self] {
        match &self.state {
            State::Fixed { child, .. } => std::slice::from_ref(child),
            State::Branched { children, .. } => &children[..],
            State::Split { parts, .. } => parts,
            _ => &[],
        }
    }

    /// Counts its own memory anew, and that of children that were never counted. Returns the change, which wraps.
    fn recount(&mut self) -> usize {
        let (state, children): (_, &mut [Self]) = match &mut self.state {
            State::Root(root) => (root.bytes(), &mut []),
            State::Waiting(waiting) => (waiting.0.bytes() + waiting.1.bytes(), &mut []),
            State::Cutting(cutting) => (cutting.bytes(), &mut []),
            State::Fixed { map, child, .. } => (size_of_val(map.images()), std::slice::from_mut(child)),
            State::Branched { map, children } => (size_of_val(map.images()), &mut children[..]),
            State::Split { parts, .. } => (0, parts),
            State::Closed => (0, &mut []),
        };
        let below: usize = children.iter_mut().filter(|child| child.own_bytes == 0).map(Self::recount).sum();
        let best = self.best.as_ref().map_or(0, |best| size_of_val(&best.labels[..]));
        let own = size_of::<Self>() + state + best + self.proof.0.capacity();
        (own + below).wrapping_sub(std::mem::replace(&mut self.own_bytes, own))
    }

    /// The bound at which the node is of no more interest.
    fn goal(&self, cutoff: Weight, terms: &Terms) -> Weight {
        self.best.as_ref().map_or(cutoff, |best| cutoff.min(terms.target(best.cost)))
    }

    /// Takes a bound if it is better, and says whether it was.
    fn raise_bound(&mut self, bound: Weight) -> bool {
        let is_better = bound > self.bound;
        self.bound = self.bound.max(bound);
        is_better
    }

    /// Works until the bound reaches `cutoff` or the node's own best cost, and says whether it did before the
    /// meter ran out. The cutoff never rises from one call to the next.
    pub fn advance(&mut self, cutoff: Weight, terms: &Terms, meter: &Meter) -> bool {
        let (cutoff, held) = (AtomicI64::new(cutoff), AtomicUsize::new(self.bytes()));
        let pass = Pass { terms, level: 0, cutoff: &cutoff, held: &held, memory: meter.memory() };
        while !self.next_pass(pass, meter) {
            if meter.exhausted() {
                return false;
            }
        }
        true
    }

    /// Works towards a level a little above the node's bound, and says whether the node is finished.
    fn next_pass(&mut self, pass: Pass, meter: &Meter) -> bool {
        let gap = self.goal(pass.cutoff.load(Relaxed), pass.terms) - self.bound;
        let rise = ((gap as f64 * meter.tuning().level_share) as Weight).max(1);
        self.work(Pass { level: self.bound.saturating_add(rise), ..pass }, meter)
    }

    fn work(&mut self, pass: Pass, meter: &Meter) -> bool {
        loop {
            let own_goal = self.goal(Weight::MAX, pass.terms);
            let goal = pass.cutoff.fetch_min(own_goal, Relaxed).min(own_goal);
            if self.bound >= goal {
                let before = self.bytes();
                self.close(pass.terms);
                pass.held.fetch_add(self.own_bytes.wrapping_sub(before), Relaxed);
                return true;
            }
            // A node in its cutting phase holds much more than its children will, so it does not rest.
            let may_rest = !matches!(self.state, State::Cutting(_)) && pass.spare_bytes() > pass.memory / 2;
            if meter.exhausted() || may_rest && self.bound >= pass.level {
                return false;
            }
            self.step(goal, pass, meter);
            pass.held.fetch_add(self.recount(), Relaxed);
        }
    }

    fn step(&mut self, goal: Weight, pass: Pass, meter: &Meter) {
        match &mut self.state {
            State::Fixed { cutoff, map, child } => {
                child.work(pass, meter);
                self.bound = self.bound.max(child.bound.min(*cutoff));
                adopt(&mut self.best, child, |labels| map.lift(labels));
            }
            State::Branched { map, children } => {
                let [joined, apart] = &mut **children;
                let is_shared = !meter.is_repeatable() && joined.bound.max(apart.bound) < pass.level;
                let ticks = if is_shared { meter.left() } else { 0 };
                parallel::join(ticks, || joined.work(pass, meter), || apart.work(pass, meter));
                self.bound = self.bound.max(joined.bound.min(apart.bound));
                adopt(&mut self.best, joined, |labels| map.lift(labels));
                adopt(&mut self.best, apart, <[u32]>::to_vec);
            }
            State::Split { base, groups, parts } => {
                self.bound = self.bound.max(*base + advance_parts(parts, goal - *base, pass, meter));
                if let Some(whole) = assemble(*base, groups, parts, self.best.as_ref()) {
                    self.best = Some(whole);
                }
            }
            _ => {
                let own = meter.fresh(meter.left()).with_memory(pass.spare_bytes() + self.own_bytes);
                self.step_leaf(goal, pass.terms, &own);
                meter.spend(own.spent() as usize);
            }
        }
    }

    /// One step of a node with no children. The meter has the memory that the rest of the tree leaves it.
    fn step_leaf(&mut self, goal: Weight, terms: &Terms, meter: &Meter) {
        match std::mem::replace(&mut self.state, State::Closed) {
            State::Root(root) => self.step_root(root, goal, terms, meter),
            State::Waiting(waiting) => self.open(waiting.0, &waiting.1, terms, meter),
            State::Cutting(mut cutting) => {
                let is_stalled = cutting.round(goal, &mut self.best, terms, &mut self.rng, meter);
                self.raise_bound(cutting.bound);
                // Two children and their instances take about as much again.
                let has_room = 2 * cutting.bytes() + 3 * cutting.instance.bytes() <= meter.memory();
                let goal = self.goal(goal, terms);
                if is_stalled && has_room && self.bound < goal && !meter.interrupted() {
                    self.hand_over(cutting, goal, terms, meter);
                } else {
                    self.state = State::Cutting(cutting);
                }
            }
            _ => unreachable!("a closed node has met every later cutoff"),
        }
    }

    /// Frees all but the bound, the best clustering and the proof.
    pub fn close(&mut self, terms: &Terms) {
        if terms.certify && !matches!(self.state, State::Closed) {
            let mut proof = Proof::default();
            self.write_proof(&mut proof);
            proof.0.shrink_to_fit();
            self.proof = proof;
        }
        self.state = State::Closed;
        self.recount();
    }

    /// Splits a node that has waited into components, or else sets up its relaxation.
    fn open(&mut self, instance: Instance, start: &WarmStart, terms: &Terms, meter: &Meter) {
        if self.bound == instance.singleton_cost() && self.settle_alone(&instance) {
            return;
        }
        let groups = falls_apart(&instance).then(|| instance.components());
        let Some(groups) = groups.filter(|groups| groups.count() > 1) else {
            work::count(Counter::Nodes, 1);
            let relaxation = Relaxation::from_warm_start(&instance, start, &mut self.rng, meter);
            let cutting = Cutting::new(instance.into(), relaxation, self.is_branch, terms);
            self.raise_bound(cutting.bound);
            self.state = State::Cutting(Box::new(cutting));
            return;
        };
        // Each part's bound lowers the cutoff of all the others, so all are opened at once.
        let places = groups.places();
        let starts = start.distribute(groups.count(), |v| places[v as usize]);
        let parts = groups.iter().zip(starts).map(|(members, start)| {
            let mut part = Self::new(0, State::Closed, self.rng.fork(), self.is_branch);
            part.open(instance.induced(members, &places), &start, terms, meter);
            part
        });
        let (base, parts): (_, Vec<_>) = (instance.base_cost(), parts.collect());
        self.raise_bound(base + parts.iter().map(|part| part.bound).sum::<Weight>());
        self.proof.step(Step::Split);
        self.state = State::Split { base, groups, parts };
    }

    /// Finishes a node with no positive pair, if its vertices may stay alone or all must. Says whether it did.
    fn settle_alone(&mut self, instance: &Instance) -> bool {
        let (alone, limits) = (Candidate::new(instance, instance.vertices().collect()), instance.loads().limits());
        if alone.cost < INFEASIBLE {
            self.best = Some(alone);
        } else if choose::any_pair(instance).is_some() {
            return false;
        } else {
            self.bound = INFEASIBLE;
            match instance.vertices().find(|&v| instance.loads().size(v) < limits.min_size) {
                Some(v) => self.proof.contradiction(Shape::Demand, &[v]),
                None => self.proof.contradiction(Shape::Clique, &Vec::from_iter(0..=limits.max_clusters)),
            }
        }
        self.proof.step(Step::End);
        true
    }

    /// Fixes what the reduced costs allow. If that is little, it branches as well.
    fn hand_over(&mut self, cutting: Box<Cutting>, cutoff: Weight, terms: &Terms, meter: &Meter) {
        let Cutting { instance, relaxation, .. } = &*cutting;
        meter.spend(150 * instance.pair_count());
        let fix = || fix::by_reduced_cost(instance, relaxation, cutoff);
        let fixings = Technique::Fixing.applies(instance, meter).then(fix).unwrap_or_default();
        work::count(Counter::Fixings, fixings.together.len() + fixings.apart.len());
        if terms.certify {
            cutting.write_proof_for_fixing(&mut self.proof);
            self.proof.fix(cutoff, &fixings.together, &fixings.apart);
        }
        let Some((fixed, map)) = fixings.apply(instance) else {
            (self.bound, self.state) = (cutoff, State::Closed);
            return;
        };
        let much = fixed.vertex_count() as f64 <= meter.tuning().much_fixed * instance.vertex_count() as f64
            || falls_apart(&fixed) && fixed.components().count() > 1;
        let pair = (!much).then(|| choose::pair(&fixed, relaxation, &map, meter.tuning())).flatten();
        let start = relaxation.to_warm_start();
        drop(cutting);
        let start = start.contract(&map);
        let child = match pair {
            Some(pair) => self.branch(&fixed, start, pair),
            None => self.child(fixed, start),
        };
        self.raise_bound(child.bound.min(cutoff));
        self.state = State::Fixed { cutoff, map, child: Box::new(child) };
    }

    /// A node on this instance that has branched on a pair.
    fn branch(&mut self, instance: &Instance, start: WarmStart, (u, v): (Vertex, Vertex)) -> Self {
        let mut node = Self::new(instance.base_cost(), State::Closed, self.rng.fork(), true);
        let map = VertexMap::joining(instance.vertices().map(|t| if t == v { u } else { t }).collect());
        let joined = node.child(map.contract(instance), start.contract(&map));
        let apart = node.child(instance.forbid([(u, v)].into_iter()), start);
        node.raise_bound(joined.bound.min(apart.bound));
        node.proof.branch((u, v));
        node.state = State::Branched { map, children: Box::new([joined, apart]) };
        node
    }

    /// Writes the steps that prove `bound`.
    pub fn write_proof(&self, proof: &mut Proof) {
        proof.append(&self.proof);
        match &self.state {
            State::Root(_) | State::Waiting(_) => proof.step(Step::End),
            State::Cutting(cutting) => {
                proof.append(&cutting.proof);
                proof.step(Step::End);
            }
            _ => self.children().iter().for_each(|child| child.write_proof(proof)),
        }
    }
}

fn falls_apart(instance: &Instance) -> bool {
    Technique::Components.supports(instance.features())
}

fn adopt(best: &mut Option<Candidate>, child: &Node, lift: impl FnOnce(&[u32]) -> Vec<u32>) {
    if let Some(answer) = child.best.as_ref().filter(|answer| best.as_ref().is_none_or(|best| answer.cost < best.cost))
    {
        *best = Some(Candidate { labels: lift(&answer.labels), cost: answer.cost });
    }
}

/// Gives each part a pass, with the cutoff that the others leave it, and returns the sum of their bounds.
fn advance_parts(parts: &mut [Node], cutoff: Weight, pass: Pass, meter: &Meter) -> Weight {
    let mut total: Weight = parts.iter().map(|part| part.bound).sum();
    let mut open: Vec<_> = parts.iter_mut().filter(|part| !matches!(part.state, State::Closed)).collect();
    let share = meter.left().div_ceil(open.len().max(1) as u64);
    for part in &mut open {
        let (others, turn) = (total - part.bound, meter.fresh(share));
        part.next_pass(Pass { cutoff: &AtomicI64::new(cutoff - others), ..pass }, &turn);
        meter.spend(turn.spent() as usize + 100);
        total = others + part.bound;
    }
    total
}

/// The parts' clusterings together, if each has one and they beat `best`.
fn assemble(base: Weight, groups: &MemberLists, parts: &[Node], best: Option<&Candidate>) -> Option<Candidate> {
    let cost = base + parts.iter().map(|part| Some(part.best.as_ref()?.cost)).sum::<Option<Weight>>()?;
    best.is_none_or(|best| cost < best.cost).then(|| {
        let mut labels = vec![0; groups.iter().map(<[_]>::len).sum()];
        for (members, answer) in groups.iter().zip(parts.iter().flat_map(|part| &part.best)) {
            crate::model::embed(members, &answer.labels, &mut labels);
        }
        Candidate { labels, cost }
    })
}
