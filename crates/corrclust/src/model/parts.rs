//! A problem cut into smaller ones. Each keeps its weights as they were given, and gets integer units of its own, so
//! that heavy weights in one part take no precision from another.

use super::{MainPairs, MemberLists, Pair, Problem, Rules, UnionFind, Vertex};
use crate::Error;

/// The parts of a problem. What lies between two parts is left out.
pub(crate) struct Parts<'a> {
    whole: &'a Problem,
    members: MemberLists,
    pairs: ByPart<f64>,
    main_pairs: ByPart<()>,
    must_link: ByPart<()>,
    cannot_link: ByPart<()>,
    /// The members of the all-distinct groups, each as a pair with itself, with the number of its group.
    all_distinct: ByPart<usize>,
}

/// Pairs within parts, each as its part, the places of its ends there, and a value; sorted by part.
struct ByPart<T>(Vec<(u32, Vertex, Vertex, T)>);

impl<T: Copy> ByPart<T> {
    fn new(pairs: impl Iterator<Item = (Vertex, Vertex, T)>, places: &[(u32, u32)]) -> Self {
        let placed = pairs.map(|(u, v, value)| (places[u as usize], places[v as usize], value));
        let mut inside: Vec<_> =
            placed.filter(|(u, v, _)| u.0 == v.0).map(|(u, v, value)| (u.0, u.1, v.1, value)).collect();
        inside.sort_by_key(|pair| pair.0);
        Self(inside)
    }

    fn of(&self, part: usize) -> impl Iterator<Item = (Vertex, Vertex, T)> + Clone + '_ {
        let rest = &self.0[self.0.partition_point(|pair| (pair.0 as usize) < part)..];
        rest.iter().take_while(move |pair| pair.0 as usize == part).map(|&(_, u, v, value)| (u, v, value))
    }
}

impl ByPart<()> {
    fn of_links(links: impl Iterator<Item = (Vertex, Vertex)>, places: &[(u32, u32)]) -> Self {
        Self::new(links.map(|(u, v)| (u, v, ())), places)
    }

    fn links(&self, part: usize) -> impl Iterator<Item = (Vertex, Vertex)> + Clone + '_ {
        self.of(part).map(|(u, v, ())| (u, v))
    }
}

impl<'a> Parts<'a> {
    pub fn new(whole: &'a Problem, members: MemberLists) -> Self {
        let (places, groups) = (members.places(), whole.rules.all_distinct.iter().enumerate());
        Self {
            all_distinct: ByPart::new(groups.flat_map(|(i, group)| group.iter().map(move |&v| (v, v, i))), &places),
            pairs: ByPart::new(whole.pairs().map(|pair| (pair.u, pair.v, pair.weight)), &places),
            main_pairs: ByPart::of_links(whole.main_pairs().into_iter().flat_map(MainPairs::pairs), &places),
            must_link: ByPart::of_links(whole.rules.must_link.iter().copied(), &places),
            cannot_link: ByPart::of_links(whole.rules.cannot_link.iter().copied(), &places),
            whole,
            members,
        }
    }

    pub fn count(&self) -> usize {
        self.members.count()
    }

    /// The vertices of a part, ascending. In its problem they are numbered from 0.
    pub fn members(&self, part: usize) -> &[Vertex] {
        self.members.members(part)
    }

    pub fn pairs(&self, part: usize) -> impl Iterator<Item = Pair> + '_ {
        self.pairs.of(part).map(|(u, v, weight)| Pair::new(u, v, weight))
    }

    pub fn problem(&self, part: usize) -> Result<Problem, Error> {
        let (whole, members) = (self.whole, self.members(part));
        let problem = whole.part_builder(members, self.pairs(part).collect()).build()?;
        let main = whole.main.as_ref().map(|_| MainPairs::new(members.len(), self.main_pairs.links(part)).into());
        let distinct: Vec<_> = self.all_distinct.of(part).collect();
        let groups = distinct.chunk_by(|a, b| a.2 == b.2).map(|group| group.iter().map(|member| member.0).collect());
        Problem { main, ..problem }.with_rules(Rules {
            must_link: self.must_link.links(part).collect(),
            cannot_link: self.cannot_link.links(part).collect(),
            sources: pick(&whole.rules.sources, members),
            all_distinct: groups.collect(),
            limits: whole.rules.limits,
        })
    }
}

/// The values of some vertices, from a list that is empty or has one for each.
fn pick<T: Copy>(values: &[T], members: &[Vertex]) -> Vec<T> {
    members.iter().filter_map(|&v| values.get(v as usize).copied()).collect()
}

impl Problem {
    /// A sum of weights without the error that floating point added to it, if the weights are whole numbers of units.
    pub(crate) fn round_to_units(&self, sum: f64) -> f64 {
        if self.scale.exact { (sum * self.scale.factor).round() / self.scale.factor } else { sum }
    }

    /// The components of the pairs that are positive as given, however light.
    pub(crate) fn components(&self) -> MemberLists {
        let mut sets = UnionFind::new(self.vertex_count());
        self.pairs().filter(|pair| pair.weight > 0.0).for_each(|pair| _ = sets.union(pair.u, pair.v));
        let (labels, count) = sets.into_labels();
        MemberLists::new(&labels, count)
    }
}
