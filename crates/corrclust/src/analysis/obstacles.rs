//! The hard rules, indexed so that asking what forbids a move takes no pass over them.

use hashbrown::HashMap;

use super::Clustering;
use crate::model::{Label, UnionFind};
use crate::{Limit, Rules, Vertex};

/// What forbids a move or a merge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    /// They must share a cluster.
    MustLink(Vertex, Vertex),
    /// They must not, by a cannot-link or an all-distinct group.
    CannotLink(Vertex, Vertex),
    /// They come from one source, and a cluster holds one record of each.
    SameSource(Vertex, Vertex),
    /// With lifted pairs: no main pair leads from the first record, or from those that would move with it, into the
    /// cluster of the second.
    NotAdjacent(Vertex, Vertex),
    /// With lifted pairs: the rest of its cluster is connected only through this record.
    Connects(Vertex),
    /// A cluster would be too large or too small, or there would be too many.
    Limit(Limit),
}

#[derive(Clone, Debug, Default)]
pub(super) struct Obstacles {
    /// For each record, one of its cluster that it must link with. Empty if there is no must-link.
    ties: Vec<Option<Vertex>>,
    /// For each record, the set that must-links join it to. Empty likewise.
    bundles: Vec<u32>,
    /// Each cannot-link in both directions, ascending.
    cannot_link: Vec<(Vertex, Vertex)>,
    /// The record that a source has in a cluster, by the cluster's label and the source.
    seats: HashMap<(u32, u32), Vertex>,
    /// Each record with each all-distinct group that it lies in, ascending.
    groups: Vec<(Vertex, u32)>,
    /// The record that such a group has in a cluster, by the cluster's label and the group.
    group_seats: HashMap<(u32, u32), Vertex>,
}

impl Obstacles {
    fn new(clustering: &Clustering) -> Self {
        let (rules, count) = (clustering.problem.rules(), clustering.labels().len());
        let mut index = Self::default();
        if !rules.must_link.is_empty() {
            let mut bundles = UnionFind::new(count);
            index.ties = vec![None; count];
            for &(u, v) in rules.must_link.iter().filter(|&&(u, v)| u != v && clustering.together(u, v)) {
                bundles.union(u, v);
                index.ties[u as usize].get_or_insert(v);
                index.ties[v as usize].get_or_insert(u);
            }
            index.bundles = bundles.into_labels().0;
        }
        index.cannot_link = rules.cannot_link.iter().flat_map(|&(u, v)| [(u, v), (v, u)]).collect();
        index.cannot_link.sort_unstable();
        let seat = |v: Vertex| Some(((clustering.label(v), clustering.source(v)?), v));
        index.seats = (0..rules.sources.len() as Vertex).filter_map(seat).collect();
        let members =
            (0..).zip(&rules.all_distinct).flat_map(|(group, members)| members.iter().map(move |&v| (v, group)));
        index.groups = members.collect();
        index.groups.sort_unstable();
        index.group_seats = index.groups.iter().map(|&(v, group)| ((clustering.label(v), group), v)).collect();
        index
    }
}

/// The values that go with `v` in an ascending list.
fn values_of(list: &[(Vertex, u32)], v: Vertex) -> impl Iterator<Item = u32> {
    list[list.partition_point(|entry| entry.0 < v)..].iter().take_while(move |entry| entry.0 == v).map(|entry| entry.1)
}

impl Clustering<'_> {
    fn obstacles(&self) -> &Obstacles {
        self.obstacles.get_or_init(|| Obstacles::new(self))
    }

    /// The source of a record, if a cluster holds only one of it.
    pub(super) fn source(&self, v: Vertex) -> Option<u32> {
        self.problem.rules().sources.get(v as usize).copied().filter(|&source| source != Rules::NO_SOURCE)
    }

    /// A must-link that keeps `v` in its cluster.
    pub(super) fn tie(&self, v: Vertex) -> Option<Rule> {
        self.obstacles().ties.get(v as usize).copied().flatten().map(|u| Rule::MustLink(v, u))
    }

    /// A number below the vertex count that is equal for just the records that must-links join.
    pub(super) fn bundle(&self, v: Vertex) -> u32 {
        self.obstacles().bundles.get(v as usize).copied().unwrap_or(v)
    }

    /// The other members of a cluster that `v` cannot link with.
    pub(super) fn barred(&self, v: Vertex, label: Label) -> impl Iterator<Item = Vertex> {
        let Obstacles { cannot_link, groups, group_seats, .. } = self.obstacles();
        let in_groups = values_of(groups, v).filter_map(move |group| group_seats.get(&(label, group)).copied());
        values_of(cannot_link, v).filter(move |&u| self.label(u) == label).chain(in_groups).filter(move |&u| u != v)
    }

    /// Whether a limit can keep records in their clusters, or force them into others.
    pub(super) fn forces_joins(&self) -> bool {
        self.problem.rules().limits.force_joins()
    }

    /// Says so if the rest of its cluster would be too small without `v`.
    pub(super) fn need_for(&self, v: Vertex) -> Option<Rule> {
        let rest = self.cluster_of(v).len() as u32 - 1;
        (1..self.problem.rules().limits.min_size).contains(&rest).then_some(Rule::Limit(Limit::MinSize))
    }

    /// What keeps any record from a cluster of its own.
    pub(super) fn bar_to_standing_alone(&self) -> Option<Rule> {
        let limits = self.problem.rules().limits;
        let is_full = self.sizes().len() as u32 >= limits.max_clusters;
        (limits.min_size > 1).then_some(Limit::MinSize).or(is_full.then_some(Limit::MaxClusters)).map(Rule::Limit)
    }

    /// The member of a cluster that shares its source with `v`.
    pub(super) fn rival(&self, v: Vertex, label: Label) -> Option<Vertex> {
        self.obstacles().seats.get(&(label, self.source(v)?)).copied()
    }

    /// Whether the rules say, by must-links and at most one other rule, if two records are the same.
    pub fn is_settled(&self, u: Vertex, v: Vertex) -> bool {
        let bundles = (self.bundle(u), self.bundle(v));
        let is_barred = |&x: &Vertex| self.barred(x, self.label(v)).any(|other| self.bundle(other) == bundles.1);
        let is_barred = match self.tie(u) {
            None => is_barred(&u),
            Some(_) => self.cluster_of(u).iter().filter(|&&x| self.bundle(x) == bundles.0).any(is_barred),
        };
        bundles.0 == bundles.1 || is_barred || !self.may_pair(u, v)
    }

    /// Whether the sources would let two records join, each with those that it must link with.
    pub(super) fn may_pair(&self, u: Vertex, v: Vertex) -> bool {
        let mut bundle = self.cluster_of(u).iter().filter(|&&x| self.bundle(x) == self.bundle(u));
        let has_rival = |x: Vertex| {
            self.rival(x, self.label(v)).is_some_and(|rival| rival != x && self.bundle(rival) == self.bundle(v))
        };
        match self.tie(u) {
            None => !has_rival(u),
            Some(_) => !bundle.any(|&x| has_rival(x)),
        }
    }

    /// What keeps some records out of a cluster.
    pub(super) fn bar(&self, records: &[Vertex], label: Label) -> Option<Rule> {
        let cannot_link = |&u: &Vertex| Some(Rule::CannotLink(u, self.barred(u, label).next()?));
        let same_source = |&u: &Vertex| Some(Rule::SameSource(u, self.rival(u, label)?));
        let by_rule = || records.iter().find_map(cannot_link).or_else(|| records.iter().find_map(same_source));
        let is_too_large = records.len() + self.members(label).len() > self.problem.rules().limits.max_size as usize;
        self.gap(records, label).or_else(by_rule).or(is_too_large.then_some(Rule::Limit(Limit::MaxSize)))
    }
}
