//! Packing cycles that have one negative pair, short ones first: the iterative cycle packing of Lange, Karrenbauer and
//! Andres (2018). If a clustering is optimal and the bound can meet it, each cycle of a best packing holds just one of
//! its mistakes. So the passes seek only such cycles, but for the last.
//!
//! A pass goes in synchronous steps. The tasks of a step seek cycles side by side, each blind to the weight that the
//! others take. Their cycles are then packed in order, each with the weight that is really left.

mod seek;

use std::ops::Range;

use hashbrown::HashSet;
use seek::{Closing, Found, Seeker};

use crate::bound::inequality::{Inequalities, Shape};
use crate::bound::separate::Support;
use crate::bound::variables::Variables;
use crate::model::{Instance, Label, SharedUnionFind, Vertex, Weight};
use crate::work::Meter;
use crate::work::parallel::{self, GRAIN};

/// The length of a pair that the clustering cuts. A path's edges together add less than this.
const CUT: f32 = 0.45;
/// The most edges of a path in each pass, and whether the clustering guides it.
const PASSES: [(usize, bool); 6] = [(2, true), (3, true), (5, true), (12, true), (48, true), (48, false)];

/// The reduced cost of a pair of this weight before any cycle is packed. Only a listed pair's may be negative.
pub type Price<'a> = &'a (dyn Fn(Vertex, Vertex, Weight) -> i64 + Sync);

struct Packing<'a> {
    instance: &'a Instance,
    labels: &'a [Label],
    price: Price<'a>,
    variables: &'a mut Variables,
    /// The reduced cost of each variable: the negative weight that it has left, or minus the positive weight.
    costs: Vec<i64>,
    /// The pairs that had positive weight left when the pass began. Those used up since are closed.
    support: Support,
    cycles: Inequalities,
    amounts: Vec<i64>,
    /// Their sum.
    value: f64,
    /// The memory that it may take.
    memory: usize,
}

/// Cycles, and the weight that each takes from its pairs and adds to the bound. Stops when the meter runs out.
/// The caller has `held` bytes of its memory.
pub fn pack_cycles(
    instance: &Instance,
    labels: &[Label],
    price: Price,
    variables: &mut Variables,
    held: usize,
    meter: &Meter,
) -> (Inequalities, Vec<i64>) {
    let costs = parallel::collect(variables.len(), |j| {
        let (u, v) = variables.ends[j];
        price(u, v, variables.weights[j])
    });
    let support = Support::of_rows(instance, |u, row| {
        row.extend(instance.neighbours(u).filter(|&(v, weight)| price(u, v, weight) < 0).map(|(v, _)| (v, 1.0)));
    });
    let (cycles, amounts) = Default::default();
    let memory = meter.memory().saturating_sub(held);
    let mut packing =
        Packing { instance, labels, price, variables, costs, support, cycles, amounts, value: 0.0, memory };
    for (hops, is_guided) in PASSES.into_iter().take_while(|_| !meter.exhausted()) {
        packing.listed_pass(hops, is_guided, meter);
        let most_hops = if instance.has_groups() { meter.tuning().group_hops } else { meter.tuning().unlisted_hops };
        if hops <= most_hops && instance.unlisted() != 0 {
            packing.unlisted_pass(hops, meter);
        }
    }
    (packing.cycles, packing.amounts)
}

/// The tasks of each step on so many items. They lie far apart, and so seldom want the same edges.
fn steps(items: usize, instance: &Instance, meter: &Meter) -> impl Iterator<Item = Vec<Range<usize>>> {
    let tuning = meter.tuning();
    // In a large instance even a few searches are worth a task.
    let shortest =
        if instance.size() < tuning.propagation_size { tuning.packing_task } else { tuning.packing_task / 16 };
    let length = (items / (tuning.packing_steps * 16)).clamp(shortest, tuning.packing_task).max(1);
    let tasks = items.div_ceil(length);
    let count = tuning.packing_steps.max(tasks / tuning.packing_step_tasks).min(tasks);
    let task = move |index: usize| index * length..items.min((index + 1) * length);
    (0..count).map(move |first| (first..tasks).step_by(count).map(task).collect()).take_while(|_| !meter.exhausted())
}

impl Packing<'_> {
    fn is_together(&self, (u, v): (Vertex, Vertex)) -> bool {
        self.labels[u as usize] == self.labels[v as usize]
    }

    /// The length below which a path makes a cycle with one mistake.
    fn limit(&self, ends: (Vertex, Vertex)) -> f32 {
        if self.is_together(ends) { CUT } else { 2.0 * CUT }
    }

    /// Drops the closed edges, and gives the others their lengths.
    fn renew_support(&mut self, is_guided: bool, meter: &Meter) {
        meter.spend(15 * self.variables.len() + 4 * self.labels.len());
        let value = |ends| if is_guided && !self.is_together(ends) { 1.0 - CUT } else { 1.0 };
        self.support = Support::of_rows(self.instance, |u, row| {
            row.extend(self.support.row(u).iter().filter(|entry| entry.1 > 0.0).map(|&(v, _)| (v, value((u, v)))));
        });
    }

    /// The listed negative pairs that may lie on a cycle of this pass: those that the clustering contradicts, and the
    /// others. Its uncut edges hold parts together. A cycle lies in one part, or in two that a cut edge joins.
    fn due_pairs(&self) -> [Vec<usize>; 2] {
        let sets = SharedUnionFind::new(self.labels.len());
        let cut = parallel::concat(self.instance.map_blocks(|block| {
            let mut edges = [Vec::new(), Vec::new()];
            for u in block {
                for &(v, value) in self.support.row(u).iter().take_while(|&&(v, _)| v < u) {
                    edges[usize::from(value < 1.0)].push((u, v));
                }
            }
            let [uncut, cut] = edges;
            sets.union_all(&uncut);
            cut
        }));
        let parts = sets.into_labels().0;
        let parts_of = |(u, v): (Vertex, Vertex)| {
            let (a, b) = (parts[u as usize], parts[v as usize]);
            (a.min(b), a.max(b))
        };
        let joined: HashSet<_> = cut.into_iter().map(parts_of).collect();
        let is_due = |&j: &usize| {
            self.costs[j] > 0 && {
                let (a, b) = parts_of(self.variables.ends[j]);
                a == b || joined.contains(&(a, b))
            }
        };
        let due = parallel::map_ranges(self.instance.pair_count(), GRAIN, |range| {
            range.filter(is_due).partition(|&j| self.is_together(self.variables.ends[j]))
        });
        let (mistakes, others) = due.into_iter().unzip();
        [mistakes, others].map(parallel::concat)
    }

    fn listed_pass(&mut self, hops: usize, is_guided: bool, meter: &Meter) {
        if self.costs[..self.instance.pair_count()].iter().all(|&cost| cost <= 0) {
            return;
        }
        self.renew_support(is_guided, meter);
        // The clustering's own mistakes must be used up, and the other negative pairs only may be.
        for due in self.due_pairs() {
            self.pass(due.len(), hops, meter, |seeker, i| seeker.seek_through(due[i], is_guided));
        }
    }

    fn unlisted_pass(&mut self, hops: usize, meter: &Meter) {
        self.renew_support(true, meter);
        self.pass(self.labels.len(), hops, meter, |seeker, root| seeker.seek_from(root as Vertex));
    }

    /// Seeks cycles from each of so many items, unless that proves dear and adds next to nothing. Each step is a fair
    /// sample of the pass.
    fn pass(&mut self, items: usize, hops: usize, meter: &Meter, seek: impl Fn(&mut Seeker, usize) + Sync) {
        let (tuning, mut earlier, mut sampled) = (meter.tuning(), (meter.spent(), self.value), 0);
        let mut open_weight = None;
        for tasks in steps(items, self.instance, meter) {
            sampled += tasks.iter().map(Range::len).sum::<usize>();
            // A cycle is held by its task, and then again as a row with its variable.
            let (ticks, bytes) = (meter.left().div_ceil(tasks.len() as u64), self.spare_bytes() / 2 / tasks.len());
            let found = parallel::map_tasks(tasks, |task| {
                let own = meter.fresh(ticks).with_memory(bytes);
                let mut seeker = Seeker::new(self, hops, &own);
                task.for_each(|item| seek(&mut seeker, item));
                meter.spend(own.spent() as usize);
                seeker.finish()
            });
            found.iter().for_each(|found| self.take(found));
            if self.spare_bytes() == 0 {
                meter.give_up();
            }
            let (ticks, gain) = (meter.spent() - earlier.0, self.value - earlier.1);
            if ticks > tuning.packing_trial_ticks * self.instance.size() {
                let least_rate = tuning.least_packing_rate * self.value / meter.spent() as f64;
                let least_gain = tuning.least_pass_gain * *open_weight.get_or_insert_with(|| self.open_weight());
                if gain / (ticks as f64) <= least_rate || gain * (items as f64) < least_gain * sampled as f64 {
                    return;
                }
                (earlier, sampled) = ((meter.spent(), self.value), 0);
            }
        }
    }

    fn spare_bytes(&self) -> usize {
        self.memory.saturating_sub(2 * (self.variables.bytes() + self.cycles.bytes()))
    }

    /// The weight that the clustering's mistakes have left, as far as they have variables.
    fn open_weight(&self) -> f64 {
        let left = |j: usize| if self.is_together(self.variables.ends[j]) { self.costs[j] } else { -self.costs[j] };
        let sum = |range: Range<usize>| range.map(|j| left(j).max(0) as f64).sum::<f64>();
        parallel::map_ranges(self.costs.len(), GRAIN, sum).into_iter().sum()
    }

    /// Packs the cycles that have weight left, and closes the edges that they use up.
    fn take(&mut self, found: &Found) {
        for (path, edges, closing) in found.iter() {
            let closing = match closing {
                Closing::Variable(j) => Some(j as usize),
                Closing::Priced(cost) => {
                    // A forbidden pair gets no variable, and never runs out.
                    let variable = self.variables.of(self.instance, path[0], path[path.len() - 1]);
                    self.costs.resize(self.variables.len(), cost);
                    variable.map(|j| j as usize)
                }
            };
            let left = edges.iter().map(|edge| -self.costs[edge.variable as usize]);
            let Some(amount @ 1..) = left.chain(closing.map(|j| self.costs[j])).min() else { continue };
            self.cycles.push(Shape::Cycle, path.iter().copied());
            self.amounts.push(amount);
            self.value += amount as f64;
            closing.inspect(|&j| self.costs[j] -= amount);
            for edge in edges {
                self.costs[edge.variable as usize] += amount;
                if self.costs[edge.variable as usize] == 0 {
                    edge.entries.into_iter().for_each(|entry| self.support.close(entry));
                }
            }
        }
    }
}
