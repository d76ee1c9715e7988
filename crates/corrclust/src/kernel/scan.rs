//! Finds the pairs that a rule can decide, without looking at all pairs or counting afresh for each.

use super::Refutation;
use super::graph::Graph;
use super::rules::Rule;
use super::rules::pairs::{self, Evidence, Kind};
use crate::adjacency::{Tally, common, similar_order};
use crate::model::Vertex;

/// Tries the rules on every pair with the present `k`, then again around the changes for as long as `k` stays.
/// Returns whether any fired.
pub(super) fn decide_pairs(graph: &mut Graph, rules: &[Rule], c: usize) -> Result<bool, Refutation> {
    let k = graph.k();
    // The "unique" rule adds up the neighbours of both ends; all others need more than k at one end.
    let least_degree = if rules.contains(&Rule::Unique) { k / 2 + 2 } else { k + 1 };
    let mut pending: Vec<_> = graph.vertices().filter(|&v| graph.real.degree(v) >= least_degree).collect();
    if pending.is_empty() {
        return Ok(false);
    }
    let (real, fuzzy) = (Tally::new(&graph.real, k), Tally::new(&graph.fuzzy, usize::MAX));
    let mut scan = Scan { graph, rules, c, real, fuzzy, changed: Vec::new() };
    let (mut fired, mut queued) = (false, vec![false; scan.graph.alive.len()]);
    while !pending.is_empty() {
        for u in similar_order(&scan.graph.real, pending.drain(..)) {
            queued[u as usize] = false;
            scan.complete_clique(u)?;
            scan.examine(u)?;
            // With no mistake left to make, the components alone give the answer.
            if scan.graph.k() == 0 {
                return Ok(true);
            }
        }
        if scan.graph.k() < k {
            return Ok(true);
        }
        fired |= !scan.changed.is_empty();
        scan.changed.sort_unstable();
        scan.changed.dedup();
        let real = &scan.graph.real;
        for u in scan.changed.drain(..) {
            let near = real.row(u).iter().copied().chain([u]).filter(|&v| real.degree(v) >= least_degree);
            pending.extend(near.filter(|&v| !std::mem::replace(&mut queued[v as usize], true)));
        }
    }
    Ok(fired)
}

struct Scan<'a, 'input> {
    graph: &'a mut Graph<'input>,
    rules: &'a [Rule],
    c: usize,
    /// Each vertex's real and fuzzy neighbours within the closed real neighbourhood of the vertex last examined.
    real: Tally,
    fuzzy: Tally,
    /// The ends of the pairs that were decided.
    changed: Vec<Vertex>,
}

impl Scan<'_, '_> {
    /// A shortcut for a clique with fuzzy holes. It fills those of `u` by counting to `k + 1` and no further, which
    /// makes `u` a twin of the last vertex, and the tallies move between twins for free.
    fn complete_clique(&mut self, u: Vertex) -> Result<(), Refutation> {
        if !self.real.contains(u) {
            return Ok(());
        }
        let holes: Vec<_> = self.graph.fuzzy.row(u).iter().copied().filter(|&v| self.real.contains(v)).collect();
        for v in holes {
            let real = &self.graph.real;
            let shared = common(real.row(u), real.row(v)).take(self.graph.k() + 1).count();
            // A degree of zero keeps Rule 7 out: it must see all pairs of a vertex at once.
            if !self.offer(&Evidence { u, v, kind: Kind::Fuzzy, degree: 0, shared, opposed: 0, unique: 0 })? {
                break;
            }
        }
        Ok(())
    }

    /// Offers the rules every pair of `u` that has a count above `k`.
    fn examine(&mut self, u: Vertex) -> Result<(), Refutation> {
        let (graph, k) = (&*self.graph, self.graph.k());
        let (row, degree) = (graph.real.row(u), graph.real.degree(u));
        self.real.move_to(&graph.real, u, row);
        self.fuzzy.move_to(&graph.fuzzy, u, row);
        let mut nonedges = self.real.outsiders();
        nonedges.retain(|&v| !graph.fuzzy.has(u, v));

        // The tallies also count u itself, on the side that its pair with v is on.
        let evidence = |v: Vertex, kind: Kind| {
            let is_real = usize::from(kind == Kind::Real);
            let (shared, unknown) =
                (self.real.count(v) - is_real, self.fuzzy.count(v) - usize::from(kind == Kind::Fuzzy));
            let unique = degree + graph.real.degree(v) - 2 * (shared + is_real);
            Evidence { u, v, kind, degree, shared, opposed: degree - is_real - shared - unknown, unique }
        };
        // Fuzzy pairs go first and cost nothing, so Rule 7 finishes with u while k and the counts still hold.
        let mut found: Vec<_> = graph.fuzzy.row(u).iter().map(|&v| evidence(v, Kind::Fuzzy)).collect();
        found.retain(|pair| pair.shared.max(pair.opposed) > k);
        found.extend(nonedges.into_iter().map(|v| evidence(v, Kind::Nonedge)));
        let both_sides = self.rules.contains(&Rule::Unique);
        let real_pairs = row.iter().map(|&v| evidence(v, Kind::Real));
        found.extend(real_pairs.filter(|pair| if both_sides { pair.unique > k } else { pair.opposed > k }));

        // An edit that lowers one of these counts lowers k by as much, so the evidence stays good.
        found.iter().try_for_each(|pair| self.offer(pair).map(drop))
    }

    /// Applies the first rule that fits, and says whether there was one.
    fn offer(&mut self, pair: &Evidence) -> Result<bool, Refutation> {
        let fits = |&rule| Some((rule, pairs::apply(rule, pair, self.graph, self.c)?));
        let Some((rule, kind)) = self.rules.iter().find_map(fits) else { return Ok(false) };
        self.graph.edit(rule, pair.u, pair.v, kind == Kind::Real)?;
        if pair.kind == Kind::Fuzzy {
            self.fuzzy.edge_changed(pair.u, pair.v, false);
        }
        if pair.kind == Kind::Real || kind == Kind::Real {
            self.real.edge_changed(pair.u, pair.v, kind == Kind::Real);
        }
        self.changed.extend([pair.u, pair.v]);
        Ok(true)
    }
}
