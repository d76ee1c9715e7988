//! The program: solve regions, contract what they join, and go on with the result until one task holds it. On the way
//! back, improve regions of whole clusters with new borders in each pass, and then move single nodes.
//!
//! See Pape and others, *Solving large multicut problems for connectomics via domain decomposition* (2017).

use super::flow::{Flow, Pause, Table, Topic};
use super::graph::Graph;
use super::input::{Input, Loaded};
use super::lookup::compose;
use super::regions::{Guide, Solved, solve_regions};
use super::sketch::Sketch;
use super::{Job, Key, Outcome, hubs, moves, partition, pieces};
use crate::Effort;

/// A level or a pass that gains less than this share of the cost is the last.
const LEAST_GAIN: f64 = 1e-3;
/// A pass that gains this share shows that the first draft has misplaced many nodes.
const MISPLACED: f64 = 3e-3;
/// The most passes on a level, and the most new drafts.
const REPEATS: (u32, u32) = (6, 3);
const FAST_REPEATS: (u32, u32) = (3, 2);
/// Levels beyond the logarithm of the number of shards.
const SPARE_LEVELS: u32 = 4;

pub fn run(flow: &mut Flow, job: &Job) -> Result<(Outcome, Table<Key>), Pause> {
    let Loaded { mut graph, bundles, quality } = Input::new(flow).load(flow, job)?;
    if let Some(bundles) = &bundles {
        graph = graph.contract(flow, bundles)?;
    }
    let Solved { mut labels, bound, .. } = Level { graph: &graph, depth: 0, job }.cluster(flow)?;
    let cost = graph.contract(flow, &labels)?.cost();
    let lower_bound = if job.settings.bound { (graph.inner_cost.max(0.0) + bound).min(cost) } else { 0.0 };
    if let Some(bundles) = &bundles {
        labels = compose(flow, bundles, &labels)?;
    }
    let quality = quality.map(|(ceiling, divisor)| [cost, lower_bound].map(|cost| (ceiling - cost) / divisor));
    let topic = labels.number().expect("mail has a topic");
    Ok((Outcome { cost, lower_bound, quality, topic }, labels))
}

struct Level<'a> {
    graph: &'a Graph,
    depth: u32,
    job: &'a Job,
}

impl Level<'_> {
    fn cluster(&self, flow: &mut Flow) -> Result<Solved, Pause> {
        let &Self { graph, depth, job } = self;
        if graph.size <= job.most() as f64 {
            return solve_regions(flow, graph, None, Guide::Nothing, depth == 0, job);
        }
        let masses = graph.masses(flow)?;
        let sketch = Sketch::of(flow, graph, &masses, job.most())?;
        // The first level has the bound to find, and its hubs are yet to meet their best partners.
        if sketch.has_hubs
            && (depth > 0 && self.may_descend())
            && let Some(labels) = hubs::absorb(flow, graph, &masses, &sketch)?
        {
            let coarse = graph.contract(flow, &labels)?;
            if self.pays(&coarse) {
                let (labels, cost) = self.descend(flow, &coarse, &labels)?;
                return Ok(Solved { labels, gain: graph.cost() - cost, bound: 0.0 });
            }
        }
        drop(masses);

        let (mut solved, mut cost) = self.cycle(flow, &sketch, None)?;
        let is_fast = job.settings.effort == Effort::Fast;
        let (mut passes, mut redrafts) = if is_fast { FAST_REPEATS } else { REPEATS };
        while passes > 0 {
            let regions = partition::around(flow, &sketch, &solved.labels, job)?;
            let pass = solve_regions(flow, graph, Some(&regions), Guide::Start(&solved.labels), false, job)?;
            (solved.labels, cost, passes) = (pass.labels, cost - pass.gain, passes - 1);
            if pass.gain <= LEAST_GAIN * cost {
                break;
            }
            // A pass moves a node only if its better cluster happens to be in the region. A draft sees all of them.
            while depth == 0 && redrafts > 0 && pass.gain > MISPLACED * cost {
                let (again, new_cost) = self.cycle(flow, &sketch, Some(&solved.labels))?;
                redrafts = if cost - new_cost > MISPLACED * cost { redrafts - 1 } else { 0 };
                if new_cost < cost {
                    (solved.labels, cost) = (again.labels, new_cost);
                }
            }
        }
        if let Some(moved) = self.move_nodes(flow, &solved.labels, cost)?.filter(|moved| moved.1 < cost) {
            (solved.labels, cost) = moved;
        }
        Ok(Solved { gain: graph.cost() - cost, ..solved })
    }

    /// Connected clusters that come of moving single nodes, and their cost.
    fn move_nodes(&self, flow: &mut Flow, labels: &Table<Key>, cost: f64) -> Result<Option<(Table<Key>, f64)>, Pause> {
        let &Self { graph, job, .. } = self;
        // Nodes that move at once could overfill a cluster.
        if job.max_size.is_some() {
            return Ok(None);
        }
        let Some(moved) = moves::sweep(flow, graph, labels, LEAST_GAIN * cost)? else { return Ok(None) };
        let Some(pieces) = pieces::split(flow, graph, &moved, job.joins_ties)? else { return Ok(None) };
        let cost = graph.contract(flow, &pieces)?.cost();
        Ok(Some((pieces, cost)))
    }

    /// Solves new regions and then the coarser levels. Also gives the cost.
    fn cycle(&self, flow: &mut Flow, sketch: &Sketch, clusters: Option<&Table<Key>>) -> Result<(Solved, f64), Pause> {
        let &Self { graph, depth, job } = self;
        let (regions, draft) = partition::afresh(flow, sketch, clusters, job)?;
        let guide = draft.as_ref().filter(|_| self.may_descend()).map_or(Guide::Nothing, Guide::Draft);
        let solved = solve_regions(flow, graph, Some(&regions), guide, depth == 0 && clusters.is_none(), job)?;
        let coarse = graph.contract(flow, &solved.labels)?;
        let has_waited = draft.is_some() && depth == 0;
        drop((regions, draft));
        if self.may_descend() && (has_waited || self.pays(&coarse) || coarse.size <= job.most() as f64) {
            let (labels, cost) = self.descend(flow, &coarse, &solved.labels)?;
            return Ok((Solved { labels, ..solved }, cost));
        }
        Ok((solved, coarse.cost()))
    }

    /// The clusters of the coarse graph that `labels` make, as clusters of this one, and their cost.
    fn descend(&self, flow: &mut Flow, coarse: &Graph, labels: &Table<Key>) -> Result<(Table<Key>, f64), Pause> {
        let solved = Level { graph: coarse, depth: self.depth + 1, ..*self }.cluster(flow)?;
        Ok((compose(flow, labels, &solved.labels)?, coarse.cost() - solved.gain))
    }

    fn may_descend(&self) -> bool {
        self.depth < self.job.shards().ilog2() + SPARE_LEVELS
    }

    fn pays(&self, coarse: &Graph) -> bool {
        coarse.cost() < (1.0 - LEAST_GAIN) * self.graph.cost()
    }
}
