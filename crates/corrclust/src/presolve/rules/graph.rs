//! The graph and budget that the rules work on, with the record of what they did.

use hashbrown::HashMap;

use super::{Firings, Halt, KernelRule};
use crate::adjacency::Adjacency;
use crate::model::{Instance, Label, Vertex, Weight, renumber};
use crate::work::Meter;

/// The undo record of every rule that removes vertices: `vertex` joins the cluster of `leader`, or opens a new one
/// if it leads itself. A rule that changes a pair needs none, since the clustering stays as it is.
struct Undo {
    vertex: Vertex,
    leader: Vertex,
}

/// A fuzzy graph under reduction. Vertices keep their numbers; a pair that is neither real nor fuzzy is a nonedge.
pub struct FuzzyGraph<'a> {
    input: &'a Instance,
    meter: Meter<'a>,
    pub real: Adjacency,
    pub fuzzy: Adjacency,
    /// The weights that neither the input nor the rows tell, by ascending pair.
    reweighted: HashMap<(Vertex, Vertex), Weight>,
    pub alive: Vec<bool>,
    /// What is left of the budget.
    pub budget: Weight,
    /// No mistake costs less. The papers' value is 1.
    unit: Weight,
    undo: Vec<Undo>,
    pub firings: Firings,
}

impl<'a> FuzzyGraph<'a> {
    /// The input has no masses and no hard rules, and no weight but zero is lighter than `unit`.
    pub fn new(input: &'a Instance, budget: Weight, unit: Weight, meter: Meter<'a>) -> Self {
        Self {
            input,
            meter,
            real: Adjacency::of_listed(input, |w| w > 0),
            fuzzy: Adjacency::of_fuzzy(input),
            reweighted: HashMap::new(),
            alive: vec![true; input.vertex_count()],
            budget,
            unit,
            undo: Vec::new(),
            firings: Firings::default(),
        }
    }

    /// Charges work to the meter, and halts the rules once that has run out. The graph is then of no use.
    pub fn charge(&self, ticks: usize) -> Result<(), Halt> {
        self.meter.spend(ticks);
        if self.meter.exhausted() { Err(Halt::OutOfTime) } else { Ok(()) }
    }

    /// Charges a pass over all rows.
    pub fn charge_pass(&self) {
        self.meter.spend(10 * self.alive.len() + 2 * self.real.edge_count() + self.fuzzy.edge_count());
    }

    /// The papers' `k`: the most mistakes that a solution can make. Capped at a number that no count exceeds.
    pub fn k(&self) -> usize {
        (self.budget / self.unit).clamp(0, u32::MAX.into()) as usize
    }

    pub fn vertices(&self) -> impl Iterator<Item = Vertex> + '_ {
        self.input.vertices().filter(|&v| self.alive[v as usize])
    }

    pub fn weight(&self, u: Vertex, v: Vertex) -> Weight {
        if self.fuzzy.has(u, v) {
            return 0;
        }
        let weight = self.reweighted.get(&(u.min(v), u.max(v))).copied().unwrap_or_else(|| self.input.weight(u, v));
        // Fuzzy pairs that became real can be many, so they are not recorded.
        if weight == 0 { self.unit } else { weight }
    }

    /// The later vertices that the input lists as nonneighbours of `u`, and that still are.
    pub fn listed_nonedges(&self, u: Vertex) -> impl Iterator<Item = Vertex> + '_ {
        self.meter.spend(self.input.listed(u).len());
        let listed = self.input.neighbours(u).filter(move |&(v, weight)| u < v && weight < 0).map(|(v, _)| v);
        listed.filter(move |&v| self.alive[v as usize] && !self.real.has(u, v))
    }

    /// Gives a pair a weight other than zero.
    pub fn set_weight(&mut self, u: Vertex, v: Vertex, weight: Weight) {
        let entries: usize = [u, v].iter().map(|&end| self.real.degree(end) + self.fuzzy.degree(end)).sum();
        self.meter.spend(200 + entries / 16);
        if !(self.fuzzy.set(u, v, false) && weight == self.unit) {
            self.reweighted.insert((u.min(v), u.max(v)), weight);
        }
        self.real.set(u, v, weight > 0);
    }

    /// Makes a pair real or a nonedge, which it is not yet, and pays its weight.
    pub fn edit(&mut self, rule: KernelRule, u: Vertex, v: Vertex, real: bool) -> Result<(), Halt> {
        self.firings.add(rule, 1);
        self.budget -= self.weight(u, v).abs();
        self.set_weight(u, v, if real { self.unit } else { -self.unit });
        if self.budget < 0 { Err(Halt::BudgetSpent) } else { self.charge(0) }
    }

    /// Removes vertices that join the cluster of `leader` when lifted. If it is one of them, it comes first.
    /// Their pairs stay in the rows until [`Self::sweep`].
    pub fn remove(&mut self, vertices: &[Vertex], leader: Vertex) {
        for &vertex in vertices.iter().rev() {
            self.alive[vertex as usize] = false;
            self.undo.push(Undo { vertex, leader });
        }
    }

    /// Clears the rows of removed vertices.
    pub fn sweep(&mut self) {
        self.charge_pass();
        self.real.retain(&self.alive);
        self.fuzzy.retain(&self.alive);
    }

    /// Plays the undo records, last to first. A home below the number of remaining vertices is the one whose
    /// cluster a vertex joins; any other names a cluster that is already settled.
    pub fn homes(&self) -> Vec<u32> {
        let (mut homes, mut fresh) = (vec![0; self.alive.len()], 0..);
        self.vertices().zip(&mut fresh).for_each(|(v, home)| homes[v as usize] = home);
        for &Undo { vertex, leader } in self.undo.iter().rev() {
            homes[vertex as usize] = if leader == vertex { fresh.next().unwrap_or(0) } else { homes[leader as usize] };
        }
        homes
    }

    /// What remains, with no groups, numbered by `homes`.
    pub fn to_instance(&self, homes: &[u32]) -> Instance {
        let mut reweighted: Vec<_> = self.reweighted.keys().copied().collect();
        reweighted.sort_unstable();
        let (mut pairs, mut others) = (Vec::new(), Vec::new());
        for u in self.vertices() {
            let own = reweighted[reweighted.partition_point(|pair| pair.0 < u)..].iter().take_while(|pair| pair.0 == u);
            // Unlisted pairs within groups become listed ones.
            let fuzzy = if self.input.has_groups() { self.fuzzy.row(u) } else { &[] };
            let known = self.input.listed(u).iter().chain(self.real.row(u)).chain(fuzzy).chain(own.map(|pair| &pair.1));
            others.extend(known.filter(|&&v| u < v && self.alive[v as usize]));
            others.sort();
            others.dedup();
            let weighted = others.drain(..).map(|v| (homes[u as usize], homes[v as usize], self.weight(u, v)));
            pairs.extend(weighted.filter(|&(_, _, w)| w != self.input.unlisted()));
        }
        Instance::from_sorted_pairs(self.vertices().count(), pairs.iter().copied(), self.input.unlisted())
    }
}

/// The label of each vertex's home, renumbered. `labels` are below their own count.
pub fn follow(homes: &[u32], labels: &[Label]) -> Vec<u32> {
    let mut lifted: Vec<_> = homes.iter().map(|&home| labels.get(home as usize).copied().unwrap_or(home)).collect();
    renumber(&mut lifted);
    lifted
}
