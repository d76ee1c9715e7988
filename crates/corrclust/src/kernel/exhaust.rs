//! The order in which the rules run.

use super::Refutation;
use super::graph::Graph;
use super::rules::{Rule, components, vertices};
use super::scan;

/// Applies the rules until none fires. The first of them removes components; `c` is the input's fuzzy closure if
/// Rules 6 to 9 are among them, and stays fixed.
pub(super) fn exhaust(graph: &mut Graph, rules: &[Rule], c: usize) -> Result<(), Refutation> {
    loop {
        match components::remove_settled(graph, rules[0]) {
            0 => return Ok(()),
            conflicts if conflicts > graph.k() => return Err(Refutation::Conflicts(conflicts)),
            _ => {}
        }
        // From here k > 0, and vertices go only once no pair rule applies: Rule 8 needs both.
        let fired = scan::decide_pairs(graph, rules, c)?
            || rules.contains(&Rule::Rule3) && vertices::rule3(graph)
            || rules.contains(&Rule::Rule8) && vertices::rule8(graph, c)
            || rules.contains(&Rule::Rule9) && vertices::rule9(graph, c);
        if !fired {
            return Ok(());
        }
    }
}
