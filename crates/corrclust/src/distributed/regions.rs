//! Solving the regions of a graph, each in one task.
//!
//! A clustering costs at least what it costs inside each region, so the bounds of disjoint regions add up.

use fastrand::Rng;
use hashbrown::HashMap;

use super::flow::{Flow, Pause, Table};
use super::graph::{Evidence, Graph, Node};
use super::lookup::NONE;
use super::{Fault, Job, Key};
use crate::model::{MAX_SOURCES, UnionFind, compact};
use crate::work::{Context, Meter};
use crate::{Effort, Limits, Pair, Problem, Repeats, Rules, Settings, search, solve};

/// What the tasks are given beside their regions.
#[derive(Clone, Copy)]
pub enum Guide<'a> {
    Nothing,
    /// Only nodes with one label are joined. A region lacks much evidence on the others, and they can wait.
    Draft(&'a Table<Key>),
    /// Clusters to improve, each of which lies in one region or in none.
    Start(&'a Table<Key>),
}

pub struct Solved {
    /// The cluster of each node, as the key of a member.
    pub labels: Table<Key>,
    /// How much less those cost than the start, or than leaving all nodes alone.
    pub gain: f64,
    /// No clustering costs less than this beside the graph's inner cost.
    pub bound: f64,
}

/// With no `regions`, one task solves the whole graph.
pub fn solve_regions(
    flow: &mut Flow,
    graph: &Graph,
    regions: Option<&Table<Key>>,
    guide: Guide,
    seeks_bound: bool,
    job: &Job,
) -> Result<Solved, Pause> {
    let hints = match guide {
        Guide::Nothing => None,
        Guide::Draft(labels) | Guide::Start(labels) => Some(labels),
    };
    let (members, left_out, of_ends) = (flow.mail(), flow.mail(), flow.mail());
    flow.step(&[&graph.nodes, &graph.ends.asks, &regions, &hints], |task| {
        let [regions, hints] = [regions, hints].map(|table| table.map(|table| task.read_table(table)));
        let region = |key| regions.as_ref().map_or(0, |regions| regions[&key]);
        graph.ends.answer(task, &of_ends, region);
        for (key, node) in task.read(&graph.nodes) {
            let hint = hints.as_ref().map_or(0, |hints| hints[&key]);
            match region(key) {
                NONE => task.keep(&left_out, [(key, hint)]),
                region => task.send(&members, region, [(key, node, hint)]),
            }
        }
        Ok([])
    })?;

    let inside = flow.mail();
    flow.step(&[&graph.links, &graph.ends.keys, &of_ends], |task| {
        let (keys, regions) = (task.read(&graph.ends.keys), task.read(&of_ends));
        for (u, v, evidence) in task.read(&graph.links) {
            let (u, v) = (u as usize, v as usize);
            if regions[u] == regions[v] && regions[u] != NONE {
                task.send(&inside, regions[u], [(keys[u], keys[v], evidence)]);
            }
        }
        Ok([])
    })?;

    let labels = flow.mail();
    let [gain, bound] = flow.step(&[&members, &inside, &left_out], |task| {
        let (left_out, mut members) = (task.read(&left_out), task.read(&members));
        task.keep(&labels, left_out);
        members.sort_unstable_by_key(|member| member.0);
        let region = Region::new(&members, task.read(&inside), graph, job)?;
        let hints: Vec<_> = members.iter().map(|member| member.2).collect();
        let start = matches!(guide, Guide::Start(_)).then(|| numbered(&hints));
        let before = region.problem.cost(&start.clone().unwrap_or_else(|| (0..members.len() as u32).collect()));
        let mut settings =
            Settings { bound: seeks_bound && job.settings.bound, seed: task.seed, start, ..job.settings.clone() };
        match settings.effort {
            // Such a limit makes the run repeat on any number of threads.
            Effort::Exact if seeks_bound && regions.is_none() => _ = settings.work_limit.get_or_insert(u64::MAX),
            // No region's proof is one of the whole.
            Effort::Exact => settings.effort = Effort::Standard,
            _ => {}
        }
        let (clusters, bound) = region.solve(&settings, job.joins_ties)?;
        let is_cut = |u: usize, v: usize| matches!(guide, Guide::Draft(_)) && hints[u] != hints[v];
        let firsts = region.pieces(|u, v| clusters[u] == clusters[v] && !is_cut(u, v), job.joins_ties);
        task.post(&labels, members.iter().zip(&firsts).map(|(member, &first)| (member.0, members[first as usize].0)));
        Ok([before - region.problem.cost(&firsts), region.certain_cost + bound])
    })?;
    Ok(Solved { labels, gain, bound })
}

fn numbered(labels: &[Key]) -> Vec<u32> {
    let mut numbers = HashMap::new();
    (0..).zip(labels).map(|(v, label)| *numbers.entry(label).or_insert(v)).collect()
}

struct Region {
    problem: Problem,
    /// The records in each vertex. The problem takes each for one, which only loosens its limit.
    sizes: Vec<u32>,
    /// What every clustering pays on links that both attract and repel.
    certain_cost: f64,
}

impl Region {
    fn new(
        members: &[(Key, Node, Key)],
        links: Vec<(Key, Key, Evidence)>,
        graph: &Graph,
        job: &Job,
    ) -> Result<Self, Fault> {
        let places: HashMap<_, _> = members.iter().map(|member| member.0).zip(0_u32..).collect();
        let masses: Vec<_> = members.iter().map(|member| member.1.mass).collect();
        let (mut pairs, mut rules, mut certain_cost) = (Vec::with_capacity(links.len()), Rules::default(), 0.0);
        for (a, b, evidence) in links {
            let (u, v) = (places[&a], places[&b]);
            let unlisted = graph.unlisted * masses[u as usize] * masses[v as usize];
            certain_cost += evidence.attraction.min(evidence.repulsion(unlisted));
            match evidence.weight(unlisted) {
                f64::NEG_INFINITY => rules.cannot_link.push((u, v)),
                weight => pairs.push(Pair::new(u, v, weight)),
            }
        }
        let mut sets = vec![Vec::new(); MAX_SOURCES + 1];
        for (v, (_, node, _)) in (0..).zip(members) {
            let bits = std::iter::successors(Some(node.sources), |&bits| Some(bits & bits.wrapping_sub(1)));
            bits.take_while(|&bits| bits != 0).for_each(|bits| sets[bits.trailing_zeros() as usize].push(v));
            sets[MAX_SOURCES].extend((node.frozen > 0).then_some(v));
        }
        rules.all_distinct = sets.into_iter().filter(|set| set.len() > 1).collect();
        rules.limits = Limits { max_size: job.max_size.unwrap_or(u32::MAX), ..Limits::NONE };
        let builder = Problem::builder(members.len(), pairs).unlisted(graph.unlisted).repeats(Repeats::Sum);
        let sizes = members.iter().map(|member| member.1.size.min(u32::MAX.into()) as u32).collect();
        Ok(Self { problem: builder.masses(masses).rules(rules).build()?, sizes, certain_cost })
    }

    /// Clusters that keep all rules and are no worse than the start, and a bound.
    fn solve(&self, settings: &Settings, joins_ties: bool) -> Result<(Vec<u32>, f64), Fault> {
        let problem = &self.problem;
        let mut solution = solve(problem, settings)?;
        if joins_ties {
            solution.join_ties(problem);
        }
        let mut sizes = vec![0; solution.clusters];
        solution.labels.iter().zip(&self.sizes).for_each(|(&label, &size)| sizes[label as usize] += u64::from(size));
        let max_size = problem.rules().limits.max_size;
        if max_size == u32::MAX || sizes.iter().all(|&size| size <= max_size.into()) {
            return Ok((solution.labels, solution.lower_bound));
        }
        let sized = problem.rules().contract_with_sizes(
            problem.instance(),
            &problem.rules().linked(self.sizes.len()),
            self.sizes.clone(),
        );
        let context = Context::default().with_tuning(&settings.tuning);
        let fresh = search::first_answer(&sized, &mut Rng::with_seed(settings.seed), &Meter::new(u64::MAX, &context));
        let candidates = settings.start.clone().into_iter().chain([compact(fresh.labels.into_iter())]);
        let best = candidates.min_by(|a, b| problem.cost(a).total_cmp(&problem.cost(b)));
        Ok((best.expect("there is a fresh answer"), solution.lower_bound))
    }

    /// The first member of each vertex's piece, which attractions connect. Parting those never costs anything.
    fn pieces(&self, is_together: impl Fn(usize, usize) -> bool, joins_ties: bool) -> Vec<u32> {
        let mut sets = UnionFind::new(self.sizes.len());
        let holds = |pair: &Pair| pair.weight > 0.0 || joins_ties && pair.weight == 0.0;
        for Pair { u, v, .. } in self.problem.pairs().filter(holds) {
            if is_together(u as usize, v as usize) {
                sets.union(u, v);
            }
        }
        numbered(&sets.into_labels().0.into_iter().map(Key::from).collect::<Vec<_>>())
    }
}
