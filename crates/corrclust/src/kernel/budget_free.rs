//! Kernelizing with no budget: the optimum is kept, and every clustering of the kernel lifts.
//!
//! The reductions are asked only which vertices some optimal clustering joins, and which clusters it has. The kernel
//! is the input with the former contracted and the latter dropped, so all its costs are the input's less a constant.
//!
//! Each component is reduced in integer units of its own, and the kernel is built from the weights as they were
//! given. So heavy weights take nothing from light ones.

use super::flatten::{flatten, joined_masses};
use super::{Kernelization, Trace, Verdict, check_written_out};
use crate::adjacency::unlisted_fuzzy_pairs;
use crate::model::{Instance, Label, MemberLists, Parts, Vertex, compact, renumber};
use crate::presolve::rules::{self, Firings, KernelRule};
use crate::work::Meter;
use crate::{Control, Effort, Error, Pair, Problem, Repeats, Settings, presolve, solve_with};

pub(super) fn run(problem: &Problem, control: Control, meter: &Meter) -> Result<Kernelization, Error> {
    let quick = Settings::default().with_effort(Effort::Fast).with_bound(false);
    let solve = |problem: &Problem| solve_with(problem, &quick, Control { progress: None, ..control });
    let clusters = solve(problem)?.labels;
    let components = Parts::new(problem, problem.components());
    let mut kernel = Assembly::new(problem);
    let mut firings = Firings::default();
    for index in (0..components.count()).take_while(|_| !meter.interrupted()) {
        let members = components.members(index);
        let Some(part) = conflicted(problem, &components, index)? else {
            firings.add(KernelRule::Rule1, 1);
            kernel.settle(members.iter().copied());
            continue;
        };
        let mut labels = compact(members.iter().map(|&v| clusters[v as usize]));
        if part.rounding() > 0.0 && components.count() > 1 {
            labels = solve(&part)?.labels;
        }
        let finer = part.units_for(part.cost(&labels)).and_then(|units| part.capped(units.cap?));
        let instance = finer.as_ref().unwrap_or(&part).instance();
        let reduced = Findings::new(instance, &labels, &mut firings, meter);
        kernel.add(members, &part, &reduced)?;
    }
    if meter.interrupted() {
        return Err(Error::Stopped);
    }

    let (kernel, homes) = kernel.finish(problem.unlisted())?;
    // Any clustering gives the constant. A good one contradicts no heavy weight, in whose rounding it would drown.
    let good = solve(&kernel)?;
    let spent = problem.round_to_units(problem.cost(&rules::follow(&homes, &good.labels)) - good.cost).max(0.0);
    Ok(Kernelization {
        kernel: None,
        verdict: if kernel.vertex_count() == 0 { Verdict::Yes } else { Verdict::Open },
        budget: None,
        spent,
        degeneracy: None,
        closure: None,
        firings: firings.of(&rules::ORDER_FREE_RULES),
        trace: Some(Trace::new(kernel, homes, spent, None)?),
    })
}

/// A component as a problem, unless it costs nothing as one cluster.
fn conflicted(problem: &Problem, components: &Parts, index: usize) -> Result<Option<Problem>, Error> {
    let size = components.members(index).len();
    let is_complete = || components.pairs(index).count() == size * (size - 1) / 2;
    if components.pairs(index).all(|pair| pair.weight >= 0.0) && (problem.unlisted() == 0.0 || is_complete()) {
        return Ok(None);
    }
    let part = components.problem(index)?;
    Ok((part.instance().is_plain() || part.cost(&vec![0; size]) > 0.0).then_some(part))
}

/// What the reductions found out about the vertices of a component.
struct Findings {
    /// Vertices with equal labels share a cluster.
    joined: Vec<u32>,
    /// Vertices with different labels do not. A piece whose vertices are all joined is a finished cluster.
    pieces: Vec<u32>,
}

impl Findings {
    /// Applies the rules, with the cost of a clustering as their budget, and then contracts persistent pairs.
    fn new(instance: &Instance, labels: &[Label], firings: &mut Firings, meter: &Meter) -> Self {
        let (homes, open) = match rules::reduce(instance, instance.cost(labels), meter) {
            Some(graph) => {
                firings.merge(graph.firings);
                (graph.homes(), graph.vertices().count())
            }
            None => (instance.vertices().collect(), instance.vertex_count()),
        };
        let is_settled: Vec<_> = homes.iter().map(|&home| u32::from(home as usize >= open)).collect();
        let sides = MemberLists::new(&is_settled, 2);
        let open_homes: Vec<_> = sides.members(0).iter().map(|&v| homes[v as usize]).collect();
        let rest = instance.induced(sides.members(0), &sides.places()).contract(&open_homes, open);
        let contracted = presolve::contract(&rest, meter.tuning().presolve_yield, 0, meter);
        // Contraction can split the component.
        let places = contracted.as_ref().map_or(&rest, |reduced| &reduced.instance).components().places();
        let (joined, pieces) = (homes.iter().map(|&home| match &contracted {
            _ if home as usize >= open => (home, home),
            Some(reduced) => (reduced.map[home], places[reduced.map[home] as usize].0),
            None => (home, places[home as usize].0),
        }))
        .unzip();
        Self { joined, pieces }
    }
}

/// Where a vertex of the input went.
#[derive(Clone, Copy)]
enum Home {
    /// Into this vertex of the kernel.
    Open(Vertex),
    /// Into a finished cluster, named by one of its members.
    Settled(Vertex),
}

/// The kernel, as its components arrive.
struct Assembly {
    vertices: Vertex,
    pairs: Vec<Pair>,
    homes: Vec<Home>,
    /// Those of its vertices, if the input has masses.
    masses: Option<Vec<f64>>,
    /// About how many unlisted pairs were written out, because of groups.
    written_out: u64,
}

impl Assembly {
    fn new(input: &Problem) -> Self {
        let (homes, masses) = (vec![Home::Open(0); input.vertex_count()], (!input.masses().is_empty()).then(Vec::new));
        Self { vertices: 0, pairs: Vec::new(), homes, masses, written_out: 0 }
    }

    fn settle(&mut self, cluster: impl Iterator<Item = Vertex>) {
        let mut first = None;
        cluster.for_each(|v| self.homes[v as usize] = Home::Settled(*first.get_or_insert(v)));
    }

    /// Adds the component `part` on `members`.
    fn add(&mut self, members: &[Vertex], part: &Problem, reduced: &Findings) -> Result<(), Error> {
        let mut labels = reduced.pieces.clone();
        let count = renumber(&mut labels);
        let pieces = Parts::new(part, MemberLists::new(&labels, count));
        for index in 0..count {
            let in_input = pieces.members(index).iter().map(|&v| members[v as usize]);
            let joined = compact(pieces.members(index).iter().map(|&v| reduced.joined[v as usize]));
            if joined.iter().all(|&label| label == 0) {
                self.settle(in_input);
                continue;
            }
            let piece = pieces.problem(index)?;
            if !piece.groups().is_empty() {
                self.written_out += unlisted_fuzzy_pairs(piece.instance());
            }
            check_written_out(self.written_out)?;
            let ((pairs, map), first) = (flatten(&piece, joined, self.masses.is_some()), self.vertices);
            self.masses.iter_mut().for_each(|masses| masses.extend(joined_masses(&piece, &map)));
            in_input.zip(map.images()).for_each(|(v, image)| self.homes[v as usize] = Home::Open(first + image));
            let placed = |pair: Pair| Pair::new(first + pair.u, first + pair.v, piece.round_to_units(pair.weight));
            self.pairs.extend(pairs.into_iter().map(placed));
            self.vertices += map.count() as Vertex;
        }
        Ok(())
    }

    /// The kernel, and the homes of a [`Trace`].
    fn finish(self, unlisted: f64) -> Result<(Problem, Vec<u32>), Error> {
        let open = self.vertices;
        let settled = self.homes.iter().filter_map(|&home| if let Home::Settled(v) = home { Some(v) } else { None });
        let mut settled: Vec<_> = settled.collect();
        renumber(&mut settled);
        let mut settled = settled.into_iter();
        let number = |&home| if let Home::Open(v) = home { Some(v) } else { settled.next().map(|name| open + name) };
        let homes: Vec<_> = self.homes.iter().filter_map(number).collect();
        let kernel = Problem::builder(open as usize, self.pairs).unlisted(if open == 0 { -1.0 } else { unlisted });
        Ok((kernel.masses(self.masses.unwrap_or_default()).repeats(Repeats::Sum).build()?, homes))
    }
}
