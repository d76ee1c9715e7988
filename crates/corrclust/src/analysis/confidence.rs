//! How firmly each record sits in its cluster, and how firmly each cluster holds together.

use super::{Clustering, Move, Rule};
use crate::model::UnionFind;
use crate::work::parallel;
use crate::{Pair, Vertex};

/// The records or clusters of one task.
pub(super) const TASK: usize = 2048;

/// How far a record is from its best other place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Margin {
    /// How much the cost would rise if it went there: 0 for a tie, and infinite if it has no other place.
    pub extra_cost: f64,
    /// The smallest member of the cluster that it would join, or `None` if it would stand alone.
    pub to: Option<Vertex>,
}

impl Margin {
    fn lower_to(&mut self, other: Self) {
        if other.extra_cost < self.extra_cost {
            *self = other;
        }
    }
}

/// What holds one cluster together.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cohesion {
    /// The member with the most evidence for the others; the smallest of equals.
    pub centre: Vertex,
    /// The lightest pair that the cluster needs in order to be connected, if it is connected by the heaviest.
    /// `None` for a single record, and for a cluster that must-links connect.
    pub weakest_link: Option<Pair>,
}

impl Clustering<'_> {
    /// The margin of each record.
    ///
    /// Its other places are to stand alone and to join a cluster that it has a listed pair with, as far as the rules
    /// allow. Where a record of its source sits there, it may take that seat, and the rival stands alone or takes the
    /// seat that it left. That counts as another place for both, so a tie between rivals shows on both.
    /// With lifted pairs, every cluster must stay connected. With those, a least size or a number of clusters, no
    /// seat is taken.
    pub fn margins(&self) -> Vec<Margin> {
        let of_range = |range: std::ops::Range<usize>| {
            let mut unseated = Vec::new();
            (range.map(|v| self.margin(v as Vertex, &mut unseated)).collect::<Vec<_>>(), unseated)
        };
        let parts = parallel::with_some_threads(|| parallel::map_ranges(self.labels().len(), TASK, of_range));
        let mut margins: Vec<Margin> = parts.iter().flat_map(|part| &part.0).copied().collect();
        for &(rival, margin) in parts.iter().flat_map(|part| &part.1) {
            margins[rival as usize].lower_to(margin);
        }
        margins
    }

    fn margin(&self, record: Vertex, unseated: &mut Vec<(Vertex, Margin)>) -> Margin {
        let mut best = Margin { extra_cost: f64::INFINITY, to: None };
        if self.tie(record).is_some() {
            return best;
        }
        for step in self.unranked_placement(record).moves {
            match step.blocked_by {
                None => best.lower_to(Margin { extra_cost: step.extra_cost, to: step.to }),
                Some(Rule::SameSource(_, rival))
                    if self.tie(rival).is_none() && !self.must_connect() && !self.forces_joins() =>
                {
                    let displaced = self.unseat(record, &step, rival);
                    best.lower_to(Margin { to: step.to, ..displaced });
                    unseated.push((rival, displaced));
                }
                Some(_) => {}
            }
        }
        best
    }

    /// Where `rival` would go if `record` took its seat, and the price of both moves.
    fn unseat(&self, record: Vertex, step: &Move, rival: Vertex) -> Margin {
        let (left, between) = (self.label(record), self.weight(record, rival));
        let held = self.evidence_with(rival, self.label(rival)).net();
        let is_barred = self.barred(rival, left).any(|v| v != record);
        let offered = if is_barred { 0.0 } else { self.evidence_with(rival, left).net() - between };
        let offered = self.rounded(offered, between.abs()).max(0.0);
        let extra_cost = step.extra_cost + between + held - offered;
        Margin {
            extra_cost: self.rounded(extra_cost, step.extra_cost.abs() + between.abs() + held.abs() + offered),
            to: (offered > 0.0).then(|| self.members(left)[0]),
        }
    }

    /// The centre and the weakest link of each cluster, in the order of the labels.
    pub fn cohesion(&self) -> Vec<Cohesion> {
        let of_cluster = |label: usize| {
            let members = self.members(label as u32);
            let holds = members.iter().map(|&v| (self.evidence_with(v, label as u32).net(), v));
            let centre = holds.rev().max_by(|a, b| a.0.total_cmp(&b.0)).map_or(members[0], |(_, v)| v);
            Cohesion { centre, weakest_link: self.weakest_link(members) }
        };
        let of_range = |labels: std::ops::Range<usize>| labels.map(of_cluster).collect::<Vec<_>>();
        parallel::with_some_threads(|| parallel::map_ranges(self.sizes().len(), TASK, of_range)).concat()
    }

    /// The last pair that Kruskal's algorithm takes for a spanning tree of greatest weight.
    fn weakest_link(&self, members: &[Vertex]) -> Option<Pair> {
        let place = |v: Vertex| members.partition_point(|&member| member < v) as u32;
        let mut sets = self.bundled(members);
        let mut pairs: Vec<Pair> =
            self.pairs_within(members).filter(|pair| self.problem.is_main_pair(pair.u, pair.v)).collect();
        pairs.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        let last = pairs.into_iter().fold(None, |last, pair| match sets.union(place(pair.u), place(pair.v)) {
            true => Some(pair),
            false => last,
        });
        let stray = members.iter().find(|&&v| sets.find(place(v)) != 0);
        stray.map(|&v| Pair::new(members[0], v, self.problem.unlisted_weight(members[0], v))).or(last)
    }

    /// The listed pairs inside one cluster, each once.
    pub(super) fn pairs_within(&self, members: &[Vertex]) -> impl Iterator<Item = Pair> {
        let but_last = &members[..members.len() - 1];
        but_last.iter().flat_map(|&v| self.pairs_into(v, self.label(v))).filter(|pair| pair.u < pair.v)
    }

    /// The places of a cluster's members, joined as the must-links say.
    pub(super) fn bundled(&self, members: &[Vertex]) -> UnionFind {
        let mut sets = UnionFind::new(members.len());
        let mut tied: Vec<(u32, u32)> = members
            .iter()
            .zip(0..)
            .filter(|&(&v, _)| self.tie(v).is_some())
            .map(|(&v, i)| (self.bundle(v), i))
            .collect();
        tied.sort_unstable();
        for both in tied.windows(2).filter(|both| both[0].0 == both[1].0) {
            sets.union(both[0].1, both[1].1);
        }
        sets
    }
}
