//! The rules that decide one pair. Each finds more than `k` disjoint mistakes that the other choice would force.
//!
//! N⁺, N⁰ and N⁻ are the real neighbours, fuzzy neighbours and nonneighbours.

use super::Rule;
use crate::adjacency::common;
use crate::kernel::graph::Graph;
use crate::model::Vertex;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Real,
    Fuzzy,
    Nonedge,
}

/// A pair as seen from `u`, which is how every pair is seen from both ends in turn. The counts may be too low.
#[derive(Clone, Copy)]
pub struct Evidence {
    pub u: Vertex,
    pub v: Vertex,
    pub kind: Kind,
    /// |N⁺(u)|
    pub degree: usize,
    /// |N⁺(u) ∩ N⁺(v)|
    pub shared: usize,
    /// |N⁺(u) ∩ N⁻(v)|
    pub opposed: usize,
    /// |N⁺(u) xor N⁺(v)| without `u` and `v`, for a real pair.
    pub unique: usize,
}

/// What `rule` makes of a pair, if it applies. `c` is the fuzzy closure of the input.
pub fn apply(rule: Rule, pair: &Evidence, graph: &Graph, c: usize) -> Option<Kind> {
    let k = graph.k();
    match rule {
        Rule::Rule2 => rule2(pair, k),
        Rule::Rule4 => rule4(pair, k),
        Rule::Rule5 => rule5(pair, k),
        Rule::Rule6 => rule6(pair, k, c, graph),
        Rule::Rule7 => rule7(pair, k, c, graph),
        Rule::Shared => many_shared_neighbours(pair, k),
        Rule::Unique => many_unique_neighbours(pair, k),
        Rule::Rule1 | Rule::Rule3 | Rule::Rule8 | Rule::Rule9 | Rule::Cliques => None,
    }
}

fn rule2(pair: &Evidence, k: usize) -> Option<Kind> {
    (pair.kind != Kind::Real && pair.shared > k).then_some(Kind::Real)
}

fn rule4(pair: &Evidence, k: usize) -> Option<Kind> {
    (pair.kind == Kind::Nonedge && pair.shared > k).then_some(Kind::Real)
}

fn rule5(pair: &Evidence, k: usize) -> Option<Kind> {
    (pair.kind == Kind::Real && pair.opposed > k).then_some(Kind::Nonedge)
}

/// With fewer than `c` common fuzzy neighbours, the pair can stop being fuzzy and leave the graph `c`-closed.
fn rule6(pair: &Evidence, k: usize, c: usize, graph: &Graph) -> Option<Kind> {
    let few_fuzzy = || common(graph.fuzzy.row(pair.u), graph.fuzzy.row(pair.v)).take(c).count() < c;
    forced_fuzzy_pair(pair, k).filter(|_| few_fuzzy())
}

/// One step may break `c`-closedness. It is back once all pairs of `u` are tried: fewer than `c` then stay fuzzy.
fn rule7(pair: &Evidence, k: usize, c: usize, graph: &Graph) -> Option<Kind> {
    forced_fuzzy_pair(pair, k).filter(|_| pair.degree > 2 * k * c && graph.fuzzy.degree(pair.u) >= c)
}

fn forced_fuzzy_pair(pair: &Evidence, k: usize) -> Option<Kind> {
    match pair.kind {
        Kind::Fuzzy if pair.shared > k => Some(Kind::Real),
        Kind::Fuzzy if pair.opposed > k => Some(Kind::Nonedge),
        _ => None,
    }
}

fn many_shared_neighbours(pair: &Evidence, k: usize) -> Option<Kind> {
    rule4(pair, k).filter(|_| k > 0)
}

fn many_unique_neighbours(pair: &Evidence, k: usize) -> Option<Kind> {
    (k > 0 && pair.kind == Kind::Real && pair.unique > k).then_some(Kind::Nonedge)
}
