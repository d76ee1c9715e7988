//! The reduction rules, one function each, under the names that their sources give them.

pub(super) mod components;
pub(super) mod pairs;
pub(super) mod vertices;

/// A reduction rule. `docs/kernels.md` states each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    /// Removes a component without a nonedge.
    Rule1,
    /// Makes a nonedge or fuzzy pair real.
    Rule2,
    /// Shrinks a critical clique.
    Rule3,
    /// Makes a nonedge real.
    Rule4,
    /// Makes a real pair a nonedge.
    Rule5,
    /// Decides a fuzzy pair with few common fuzzy neighbours.
    Rule6,
    /// Decides the fuzzy pairs of a vertex with many real neighbours.
    Rule7,
    /// Shrinks a real clique.
    Rule8,
    /// Shrinks a fuzzy clique of twins.
    Rule9,
    /// Cluster editing: inserts an edge.
    Shared,
    /// Cluster editing: deletes an edge.
    Unique,
    /// Cluster editing: removes a component that is a clique.
    Cliques,
}

const NAMES: [&str; 12] =
    ["rule1", "rule2", "rule3", "rule4", "rule5", "rule6", "rule7", "rule8", "rule9", "shared", "unique", "cliques"];

impl Rule {
    /// `"rule1"` to `"rule9"`, `"shared"`, `"unique"` or `"cliques"`.
    pub fn name(self) -> &'static str {
        NAMES[self as usize]
    }
}

/// How often each rule fired: once for each component removed, pair changed, or vertex taken from a clique.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Firings([u64; NAMES.len()]);

impl Firings {
    pub fn add(&mut self, rule: Rule, times: usize) {
        self.0[rule as usize] += times as u64;
    }

    pub fn merge(&mut self, other: Self) {
        self.0.iter_mut().zip(other.0).for_each(|(own, more)| *own += more);
    }

    pub fn of(self, rules: &[Rule]) -> Vec<(Rule, u64)> {
        rules.iter().map(|&rule| (rule, self.0[rule as usize])).collect()
    }
}
