//! The rules inside the solver, where a component's budget is the cost of its best clustering.

use super::{FuzzyGraph, KernelRule, exhaust, follow};
use crate::adjacency::is_mostly_fuzzy;
use crate::model::{Instance, Label, Weight};
use crate::techniques::Technique;
use crate::work::Meter;

/// The rules that need neither the degeneracy nor the closure, and are sound in any order.
pub const ORDER_FREE_RULES: [KernelRule; 4] =
    [KernelRule::Rule1, KernelRule::Rule2, KernelRule::Rule3, KernelRule::Rule5];

/// A smaller instance whose optimum is that of the input less `spent`.
pub struct Shrunk {
    /// It may be empty or have several components. Its vertices have mass 1.
    pub instance: Instance,
    pub spent: Weight,
    homes: Vec<u32>,
}

impl Shrunk {
    /// A clustering that costs at most the budget less `spent` becomes one of the input that costs `spent` more.
    pub fn lift(&self, labels: &[Label]) -> Vec<u32> {
        follow(&self.homes, labels)
    }
}

/// Applies the rules to an instance that has a clustering within `budget`. `None` if they remove no vertex, or
/// would take too long.
pub fn shrink(instance: &Instance, budget: Weight, meter: &Meter) -> Option<Shrunk> {
    let graph = reduce(instance, budget, meter)?;
    let homes = graph.homes();
    Some(Shrunk { instance: graph.to_instance(&homes), spent: budget - graph.budget, homes })
}

/// The graph that [`shrink`] leaves.
pub fn reduce<'a>(instance: &'a Instance, budget: Weight, meter: &Meter<'a>) -> Option<FuzzyGraph<'a>> {
    // Every rule needs a vertex with more real neighbours than the budget allows mistakes. The unlisted weight, or
    // any one row, bounds the lightest weight, so most instances fail this test before their pairs are read.
    let widest = instance.vertices().max_by_key(|&v| instance.listed(v).len())?;
    let degree = instance.listed(widest).len() as Weight;
    let lightest_at = |v| instance.neighbours(v).map(|(_, w)| w).chain([instance.unlisted()]);
    let lightest =
        |weights: &mut dyn Iterator<Item = Weight>| weights.filter(|&w| w != 0).map(Weight::saturating_abs).min();
    if degree <= budget / lightest(&mut lightest_at(widest))? {
        return None;
    }
    if !Technique::KernelRules.applies(instance, meter) || is_mostly_fuzzy(instance) {
        return None;
    }
    let unit = lightest(&mut instance.vertices().flat_map(lightest_at))?;
    if degree <= budget / unit || meter.interrupted() {
        return None;
    }
    let mut graph = FuzzyGraph::new(instance, budget, unit, meter.fresh(allowance(instance, meter)));
    exhaust(&mut graph, &ORDER_FREE_RULES, 0).ok()?;
    graph.alive.contains(&false).then_some(graph)
}

/// The ticks that the rules may take where they are only a way to save time.
pub fn allowance(instance: &Instance, meter: &Meter) -> u64 {
    meter.tuning().kernel_rule_ticks * instance.size() + meter.tuning().kernel_rule_base_ticks
}
