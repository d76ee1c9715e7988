//! Why one record is where it is: the evidence for its cluster, and the price of every other place.

use super::{Clustering, Evidence, Rule};
use crate::model::Mass;
use crate::{Error, Label, Pair, Vertex};

/// Of the clusters that a record has no pair with, it is tried in this many of the lightest.
const STRANGERS: usize = 32;

/// A place that one record could take while all others stay.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Move {
    /// The smallest member of the cluster that it would join, or `None` for a cluster of its own.
    pub to: Option<Vertex>,
    /// The evidence between the record and that cluster.
    pub evidence: Evidence,
    /// How much the cost would rise.
    pub extra_cost: f64,
    /// A rule that forbids the move.
    pub blocked_by: Option<Rule>,
}

/// Why a record is where it is.
#[derive(Clone, Debug, PartialEq)]
pub struct Placement {
    /// The record.
    pub record: Vertex,
    /// The evidence between it and the rest of its cluster.
    pub evidence: Evidence,
    /// Standing alone, and joining each cluster that it has a listed pair with; cheapest first. Where a limit bars
    /// standing alone, the cheapest of the other clusters is there too.
    pub moves: Vec<Move>,
}

impl Clustering<'_> {
    /// What it would cost to move `record`, and where it would go.
    pub fn placement(&self, record: Vertex) -> Result<Placement, Error> {
        self.check(record)?;
        let mut placement = self.unranked_placement(record);
        placement.moves.sort_by(|a, b| a.extra_cost.total_cmp(&b.extra_cost));
        Ok(placement)
    }

    pub(super) fn unranked_placement(&self, record: Vertex) -> Placement {
        let tie = self.tie(record).or_else(|| self.joint(record)).or_else(|| self.need_for(record));
        let (own, bar_to_standing_alone) = (self.label(record), self.bar_to_standing_alone());
        let evidence = self.evidence_with(record, own);
        let step = |to, there, blocked_by| Move {
            to,
            evidence: there,
            extra_cost: self.extra_cost(&evidence, &there),
            blocked_by,
        };
        let mut outside: Vec<(u32, Pair)> =
            self.pairs_of(record).map(|pair| (self.label(pair.v), pair)).filter(|(label, _)| *label != own).collect();
        outside.sort_unstable_by_key(|(label, pair)| (*label, pair.v));
        let joins = outside.chunk_by(|a, b| a.0 == b.0).map(|listed| {
            let label = listed[0].0;
            let there = self.evidence(&[record], label, listed.iter().map(|(_, pair)| *pair));
            step(Some(self.members(label)[0]), there, tie.or_else(|| self.bar(&[record], label)))
        });
        let alone =
            (self.members(own).len() > 1).then(|| step(None, Evidence::default(), tie.or(bar_to_standing_alone)));
        let mut moves: Vec<_> = alone.into_iter().chain(joins).collect();
        // Standing alone never costs more than joining strangers, so those matter only where it is barred.
        if tie.is_none() && bar_to_standing_alone.is_some() {
            let is_strange =
                |label: &&Label| **label != own && outside.binary_search_by_key(*label, |it| it.0).is_err();
            let strangers = self.with_room().iter().filter(is_strange).take(STRANGERS);
            let open = strangers.filter(|&&label| self.bar(&[record], label).is_none()).map(|&label| {
                step(Some(self.members(label)[0]), self.evidence(&[record], label, std::iter::empty()), None)
            });
            moves.extend(open.min_by(|a, b| a.extra_cost.total_cmp(&b.extra_cost)));
        }
        Placement { record, evidence, moves }
    }

    /// The clusters below the largest size, by rising mass.
    fn with_room(&self) -> &[Label] {
        self.with_room.get_or_init(|| {
            let (instance, max_size) = (self.problem.instance(), self.problem.rules().limits.max_size as usize);
            let mut labels: Vec<Label> =
                (0..).zip(self.sizes()).filter(|&(_, size)| size < max_size).map(|(label, _)| label).collect();
            labels.sort_by_cached_key(|&label| self.members(label).iter().map(|&v| instance.mass(v)).sum::<Mass>());
            labels
        })
    }

    /// The evidence between a record and the other members of a cluster, in the time of the shorter list.
    pub(super) fn evidence_with(&self, record: Vertex, label: Label) -> Evidence {
        let members = self.members(label);
        if 4 * members.len() < self.problem.instance().listed(record).len() {
            let listed = members.iter().filter_map(|&v| Some(Pair::new(record, v, self.listed_weight(record, v)?)));
            return self.evidence(&[record], label, listed);
        }
        self.evidence(&[record], label, self.pairs_into(record, label))
    }
}
