//! Why one record is where it is: the evidence for its cluster, and the price of every other place.

use std::collections::BTreeMap;

use super::Clustering;
use crate::{Error, Problem, Vertex, Weight};

/// The evidence between two sets of records.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Evidence {
    /// How many pairs are positive.
    pub positive_pairs: u64,
    /// Their weight.
    pub positive: f64,
    /// How many listed pairs are negative.
    pub negative_pairs: u64,
    /// Their weight, zero or less.
    pub negative: f64,
    /// How many pairs are not listed.
    pub unlisted_pairs: u64,
    /// Their weight, zero or less.
    pub unlisted: f64,
}

impl Evidence {
    /// Sums the listed weights among `pairs` pairs in all.
    pub(super) fn sum(problem: &Problem, listed: impl Iterator<Item = Weight>, pairs: u64) -> Self {
        let (mut evidence, mut positive, mut negative) = (Self { unlisted_pairs: pairs, ..Self::default() }, 0, 0);
        for units in listed {
            evidence.unlisted_pairs -= 1;
            evidence.positive_pairs += u64::from(units > 0);
            evidence.negative_pairs += u64::from(units < 0);
            positive += units.max(0);
            negative += units.min(0);
        }
        let unlisted = problem.to_real(problem.instance().unlisted() * evidence.unlisted_pairs as Weight);
        Self { positive: problem.to_real(positive), negative: problem.to_real(negative), unlisted, ..evidence }
    }

    /// What the two sets save by being together instead of apart.
    pub fn net(&self) -> f64 {
        self.positive + self.negative + self.unlisted
    }
}

/// A hard rule on two records.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    /// They must share a cluster.
    MustLink(Vertex, Vertex),
    /// They must not.
    CannotLink(Vertex, Vertex),
    /// They come from one source, and a cluster holds one record of each.
    SameSource(Vertex, Vertex),
}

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
    /// Standing alone, and joining each cluster that it has a listed pair with; cheapest first.
    pub moves: Vec<Move>,
}

impl Clustering<'_> {
    /// What it would cost to move `record`, and where it would go.
    pub fn placement(&self, record: Vertex) -> Result<Placement, Error> {
        self.check(record)?;
        let name = |v: Vertex| self.cluster_of(v)[0];
        let mut listed = BTreeMap::<Vertex, Vec<Weight>>::new();
        for (v, units) in self.problem.instance().neighbours(record) {
            listed.entry(name(v)).or_default().push(units);
        }
        let companions = self.cluster_of(record).len() as u64 - 1;
        let own = listed.remove(&name(record)).unwrap_or_default();
        let evidence = Evidence::sum(self.problem, own.into_iter(), companions);

        let rules = self.problem.rules();
        let tied = partners(&rules.must_link, record).find(|&v| self.together(record, v));
        let tied = tied.map(|v| Rule::MustLink(record, v));
        let barred: BTreeMap<_, _> = partners(&rules.cannot_link, record).map(|v| (name(v), v)).collect();
        let obstacle = |cluster: Vertex| {
            let barred = barred.get(&cluster).map(|&v| Rule::CannotLink(record, v));
            tied.or(barred).or_else(|| self.source_clash(&[record], self.cluster_of(cluster)))
        };

        let alone = Move { to: None, evidence: Evidence::default(), extra_cost: evidence.net(), blocked_by: tied };
        let joins = listed.into_iter().map(|(cluster, weights)| {
            let there = Evidence::sum(self.problem, weights.into_iter(), self.cluster_of(cluster).len() as u64);
            let extra_cost = evidence.net() - there.net();
            Move { to: Some(cluster), evidence: there, extra_cost, blocked_by: obstacle(cluster) }
        });
        let mut moves: Vec<_> = (companions > 0).then_some(alone).into_iter().chain(joins).collect();
        moves.sort_by(|a, b| a.extra_cost.total_cmp(&b.extra_cost));
        Ok(Placement { record, evidence, moves })
    }

    /// Two records, one of each set, that share a source.
    pub(super) fn source_clash(&self, these: &[Vertex], those: &[Vertex]) -> Option<Rule> {
        let source = |v: Vertex| self.problem.rules().sources.get(v as usize);
        let seats: BTreeMap<_, _> = these.iter().map_while(|&u| Some((source(u)?, u))).collect();
        those.iter().map_while(|&v| Some((source(v)?, v))).find_map(|(s, v)| Some(Rule::SameSource(*seats.get(s)?, v)))
    }
}

/// The other ends of the links that name `record`.
fn partners(links: &[(Vertex, Vertex)], record: Vertex) -> impl Iterator<Item = Vertex> {
    let named = links.iter().filter(move |&&(u, v)| (u == record) != (v == record));
    named.map(move |&(u, v)| if u == record { v } else { u })
}
