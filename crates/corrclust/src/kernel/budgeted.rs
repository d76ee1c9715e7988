//! The three kernels: which inputs each takes, which rules it runs, and how large a yes-instance can stay.

use super::conflicts::Conflicts;
use super::{KernelRule, Kernelization, Refutation, Trace, Verdict, check_written_out, outside_every_kernel};
use crate::adjacency::{unlisted_fuzzy_pairs, unlisted_pairs};
use crate::model::Weight;
use crate::presolve::rules::{Firings, FuzzyGraph, Halt, exhaust};
use crate::stats::{fuzzy_closure, fuzzy_degeneracy};
use crate::work::Meter;
use crate::{Error, Problem};

/// A set of rules with a bound on what they leave of a yes-instance, for budget `k`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kernel {
    /// Rules 1 to 3: at most `30k³·max(d, 1)` and at most `2k(2k² + 2kd + 7k + 4d + 4)` vertices for fuzzy
    /// degeneracy `d`.
    #[default]
    Degeneracy,
    /// Rules 1 and 4 to 9: at most `30k²c²` vertices for fuzzy closure `c`.
    Closure,
    /// The three rules of cluster editing: at most `(2k + 1)2k` vertices and `(2k + 1)2k² + k` edges.
    Editing,
}

impl Kernel {
    /// All three.
    pub const ALL: [Self; 3] = [Self::Degeneracy, Self::Closure, Self::Editing];

    /// `"degeneracy"`, `"closure"` or `"editing"`.
    pub fn name(self) -> &'static str {
        ["degeneracy", "closure", "editing"][self as usize]
    }

    fn rules(self) -> &'static [KernelRule] {
        use KernelRule::*;
        match self {
            Self::Degeneracy => &[Rule1, Rule2, Rule3],
            Self::Closure => &[Rule1, Rule4, Rule5, Rule6, Rule7, Rule8, Rule9],
            Self::Editing => &[Cliques, Shared, Unique],
        }
    }

    /// Why the problem lies outside this kernel's theory, if it does.
    pub(super) fn objection(self, problem: &Problem) -> Option<&'static str> {
        let instance = problem.instance();
        let is_unweighted = || {
            (instance.unlisted() == -1 && unlisted_fuzzy_pairs(instance) == 0 || unlisted_pairs(instance) == 0)
                && instance.vertices().all(|v| instance.neighbours(v).all(|(_, w)| w.abs() == 1))
        };
        outside_every_kernel(problem).or_else(|| match self {
            _ if !problem.is_integral() => Some("needs whole weights; with no budget, real weights are fine"),
            _ if !problem.masses().is_empty() => Some("takes no masses; with no budget, they are fine"),
            Self::Editing if !is_unweighted() => {
                Some("needs every pair to weigh 1 or -1; the other two kernels take weights and fuzzy pairs")
            }
            _ => None,
        })
    }

    /// Rejects a reduced graph that is larger than any yes-instance. `p` is the degeneracy or closure.
    fn check_size(self, graph: &FuzzyGraph, p: usize) -> Result<(), Refutation> {
        let (k, p) = (graph.k() as u128, p as u128);
        let (most_vertices, most_edges) = match self {
            Self::Degeneracy => {
                // The proof of Theorem 1.1 reaches the first bound. The theorem's own is smaller only at k = d = 1.
                let in_proof = 2 * k * (2 * k * k + 2 * k * p + 7 * k + 4 * p + 4);
                (in_proof.min((30 * k * k * k).saturating_mul(p.max(1))), u128::MAX)
            }
            Self::Closure => (30 * k * k * p * p, u128::MAX),
            Self::Editing => ((2 * k + 1) * 2 * k, (2 * k + 1) * 2 * k * k + k),
        };
        match (graph.vertices().count(), graph.real.edge_count()) {
            (left, _) if left as u128 > most_vertices => Err(Refutation::Vertices { left, most: most_vertices as _ }),
            (_, left) if left as u128 > most_edges => Err(Refutation::Edges { left, most: most_edges as _ }),
            _ => Ok(()),
        }
    }

    /// Runs the kernel on a problem to which it has no objection. Fails with [`Error::Stopped`] if the meter runs out.
    pub(super) fn run(self, problem: &Problem, budget: Weight, meter: Meter) -> Result<Kernelization, Error> {
        let degeneracy = (self == Self::Degeneracy).then(|| fuzzy_degeneracy(problem).value);
        let closure = (self == Self::Closure).then(|| fuzzy_closure(problem));
        let parameter = degeneracy.or(closure).unwrap_or(0);
        let outcome = |verdict, left: Weight, firings: Firings, trace| Kernelization {
            kernel: Some(self),
            verdict,
            budget: Some(left as f64),
            spent: (budget - left) as f64,
            degeneracy,
            closure,
            firings: firings.of(self.rules()),
            trace,
        };
        let mut firings = Firings::default();
        if budget < 0 {
            return Ok(outcome(Verdict::No(Refutation::BudgetSpent), budget, firings, None));
        }
        let conflicts = (unlisted_fuzzy_pairs(problem.instance()) > 0).then(|| Conflicts::new(problem.instance()));
        if let Some(conflicts) = &conflicts {
            firings.add(self.rules()[0], conflicts.settled_count);
            if conflicts.count as Weight > budget {
                return Ok(outcome(Verdict::No(Refutation::Conflicts(conflicts.count)), budget, firings, None));
            }
            check_written_out(unlisted_fuzzy_pairs(&conflicts.instance))?;
        }

        let instance = conflicts.as_ref().map_or(problem.instance(), |conflicts| &conflicts.instance);
        let mut graph = FuzzyGraph::new(instance, budget, 1, meter);
        let refutation = match exhaust(&mut graph, self.rules(), parameter) {
            Ok(()) => self.check_size(&graph, parameter).err(),
            Err(Halt::BudgetSpent) => Some(Refutation::BudgetSpent),
            Err(Halt::Conflicts(count)) => Some(Refutation::Conflicts(count)),
            Err(Halt::OutOfTime) => return Err(Error::Stopped),
        };
        firings.merge(graph.firings);
        if let Some(refutation) = refutation {
            return Ok(outcome(Verdict::No(refutation), graph.budget, firings, None));
        }
        let homes = graph.homes();
        let kernel = Problem::from_instance(graph.to_instance(&homes));
        let verdict = if kernel.vertex_count() == 0 { Verdict::Yes } else { Verdict::Open };
        let homes = conflicts.as_ref().map(|conflicts| conflicts.homes(&homes)).unwrap_or(homes);
        let trace = Trace::new(kernel, homes, (budget - graph.budget) as f64, Some(graph.budget as f64))?;
        Ok(outcome(verdict, graph.budget, firings, Some(trace)))
    }
}

impl std::str::FromStr for Kernel {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let unknown =
            || Error::UnknownName { what: "kernel", name: name.into(), choices: "degeneracy, closure or editing" };
        Self::ALL.into_iter().find(|kernel| kernel.name() == name).ok_or_else(unknown)
    }
}
