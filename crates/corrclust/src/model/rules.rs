//! Hard rules: must-link, cannot-link, distinct sets of records, and limits on the clusters.

use std::cmp::Reverse;
use std::collections::VecDeque;

use hashbrown::HashMap;

use super::{
    DistinctSets, Instance, Label, Limits, Loads, MAX_SOURCES, MemberLists, UnionFind, Vertex, VertexMap, compact,
};
use crate::{Error, Infeasible};

/// Rules that every clustering must keep, whatever the weights say.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Rules {
    /// Pairs that share a cluster.
    pub must_link: Vec<(Vertex, Vertex)>,
    /// Pairs that do not.
    pub cannot_link: Vec<(Vertex, Vertex)>,
    /// The source of each vertex, below [`MAX_SOURCES`], or [`Rules::NO_SOURCE`]. No cluster holds two of one source.
    /// Empty: no such rule.
    pub sources: Vec<u32>,
    /// Groups of which no cluster holds two members. A vertex may lie in any number of them.
    pub all_distinct: Vec<Vec<Vertex>>,
    /// Limits on the size and the number of clusters.
    pub limits: Limits,
}

impl Rules {
    /// The source of a vertex that may share its cluster with any other.
    pub const NO_SOURCE: u32 = u32::MAX;

    /// Whether there is no rule at all.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Whether a clustering, given as one label for each vertex, keeps them all.
    pub fn allow(&self, labels: &[Label]) -> bool {
        self.broken_by(labels).is_none() && self.limits.broken_by(labels).is_none()
    }

    /// A pair on which the clustering breaks a rule, if there is one. For the limits, see [`Limits::broken_by`].
    ///
    /// # Panics
    ///
    /// If a rule names a vertex that has no label.
    pub fn broken_by(&self, labels: &[Label]) -> Option<(Vertex, Vertex)> {
        let together = |&(u, v): &(Vertex, Vertex)| labels[u as usize] == labels[v as usize];
        let split = self.must_link.iter().copied().find(|pair| !together(pair));
        split.or_else(|| self.cannot_link.iter().copied().find(together)).or_else(|| self.clash(labels))
    }

    /// Two members of one source or all-distinct group that share a cluster.
    fn clash(&self, labels: &[Label]) -> Option<(Vertex, Vertex)> {
        if self.sources.is_empty() && self.all_distinct.is_empty() {
            return None;
        }
        let sources = self.source_members();
        let mut sets = sources.iter().take(MAX_SOURCES).chain(self.all_distinct.iter().map(Vec::as_slice));
        let is_compact = labels.iter().all(|&label| (label as usize) < labels.len());
        if !is_compact {
            return self.clash(&compact(labels.iter().copied()));
        }
        let mut seats = vec![None; labels.len()];
        sets.find_map(|set| {
            let rival = |&v: &Vertex| Some((seats[labels[v as usize] as usize].replace(v).filter(|&u| u != v)?, v));
            let clash = set.iter().find_map(rival);
            set.iter().for_each(|&v| seats[labels[v as usize] as usize] = None);
            clash
        })
    }

    /// The vertices of each source, and last those of none.
    fn source_members(&self) -> MemberLists {
        let sources: Vec<_> = self.sources.iter().map(|&source| source.min(MAX_SOURCES as u32)).collect();
        MemberLists::new(&sources, MAX_SOURCES + 1)
    }

    /// Each vertex with the number of each distinct set that it lies in: the sources, and then the groups by size.
    pub(crate) fn memberships(&self) -> impl Iterator<Item = (Vertex, u32)> {
        let sources = (0..).zip(self.sources.iter().copied()).filter(|&(_, source)| source != Self::NO_SOURCE);
        let first_group = sources.clone().map(|(_, source)| source + 1).max().unwrap_or(0);
        let mut groups: Vec<_> = self.all_distinct.iter().collect();
        groups.sort_by_key(|group| Reverse(group.len()));
        sources
            .chain(groups.into_iter().zip(first_group..).flat_map(|(group, set)| group.iter().map(move |&v| (v, set))))
    }

    pub(super) fn check(&self, count: usize) -> Result<(), Error> {
        let linked = self.must_link.iter().chain(&self.cannot_link).map(|&(u, v)| u.max(v));
        let mut named = linked.chain(self.all_distinct.iter().flatten().copied());
        if let Some(vertex) = named.find(|&v| v as usize >= count) {
            return Err(Error::VertexOutOfRange { vertex, count });
        }
        if !self.sources.is_empty() && self.sources.len() != count {
            return Err(Error::Length { what: "sources", given: self.sources.len(), vertices: count });
        }
        if self.sources.iter().any(|&source| source as usize >= MAX_SOURCES && source != Self::NO_SOURCE) {
            return Err(Error::TooManySources);
        }
        let linked = self.linked(count);
        if let Some((u, v)) = self.broken_by(linked.images()) {
            let source = |v: Vertex| self.sources.get(v as usize).filter(|&&source| source != Self::NO_SOURCE);
            let same_source = u != v && source(u).is_some() && source(u) == source(v);
            return Err(Error::Contradiction { chain: self.chain(u, v), same_source });
        }
        if self.limits == Limits::NONE {
            Ok(())
        } else {
            Ok(self.check_limits(&MemberLists::new(linked.images(), linked.count()))?)
        }
    }

    /// Refuses the limits that counting shows to be out of reach. `bundles` are what the must-links join.
    fn check_limits(&self, bundles: &MemberLists) -> Result<(), Infeasible> {
        let (records, max_size) = (bundles.iter().map(<[_]>::len).sum::<usize>() as u32, self.limits.max_size);
        self.limits.check(records)?;
        if let Some(bundle) = bundles.iter().find(|bundle| bundle.len() > max_size as usize) {
            return Err(Infeasible::Linked { vertex: bundle[0], size: bundle.len() as u32, max_size });
        }
        let (sources, most) = (self.source_members(), self.limits.most_clusters(records));
        let sets = sources.iter().take(MAX_SOURCES).chain(self.all_distinct.iter().map(Vec::as_slice));
        let counted = sets.map(|set| (set, set.iter().collect::<hashbrown::HashSet<_>>().len() as u32));
        match { counted }.find(|&(_, count)| count > most) {
            Some((set, count)) => Err(Infeasible::TooManyApart { vertex: set[0], count, most }),
            None => Ok(()),
        }
    }

    /// The map that joins what the must-links do.
    pub(crate) fn linked(&self, count: usize) -> VertexMap {
        let mut sets = UnionFind::new(count);
        for &(u, v) in &self.must_link {
            sets.union(u, v);
        }
        VertexMap::onto(sets.into_labels())
    }

    /// A shortest path of must-links between two vertices that they connect.
    fn chain(&self, from: Vertex, to: Vertex) -> Vec<Vertex> {
        let mut links: Vec<_> = self.must_link.iter().flat_map(|&(u, v)| [(u, v), (v, u)]).collect();
        links.sort_unstable();
        let (mut next, mut queue) = (HashMap::<_, _>::from([(to, to)]), VecDeque::from([to]));
        while let Some(v) = queue.pop_front() {
            for &(_, u) in links[links.partition_point(|link| link.0 < v)..].iter().take_while(|link| link.0 == v) {
                next.entry(u).or_insert_with(|| {
                    queue.push_back(u);
                    v
                });
            }
        }
        std::iter::successors(Some(from), |&v| (v != to).then(|| next[&v])).collect()
    }

    /// An instance whose clusterings are those that keep the rules, and where each vertex went in it.
    pub(crate) fn impose(&self, instance: &Instance) -> (Instance, VertexMap) {
        let map = self.linked(instance.vertex_count());
        (self.contract(instance, &map), map)
    }

    /// A contraction that keeps the must-links, with the other rules imposed on it.
    pub(crate) fn contract(&self, instance: &Instance, map: &VertexMap) -> Instance {
        let sizes = vec![1; if self.limits == Limits::NONE { 0 } else { instance.vertex_count() }];
        self.contract_with_sizes(instance, map, sizes)
    }

    /// The same, if each vertex stands for so many records.
    pub(crate) fn contract_with_sizes(&self, instance: &Instance, map: &VertexMap, sizes: Vec<u32>) -> Instance {
        let count = instance.vertex_count();
        let loads = Loads::new(DistinctSets::new(count, self.memberships()), sizes, self.limits);
        let forbidden = (!self.cannot_link.is_empty()).then(|| instance.forbid(self.cannot_link.iter().copied()));
        forbidden.as_ref().unwrap_or(instance).contract_with(&loads, map.images(), map.count())
    }
}
