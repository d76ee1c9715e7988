//! The distinct sets that each vertex lies in. No cluster holds two members of one such set: two records of a source,
//! of an all-distinct group, or of frozen clusters. Their pairs are never listed.

use super::{MemberLists, Vertex};
use crate::work::parallel;

/// The sets with lower numbers than this are *common*, and have a bit each. The others are *rare*, and are listed.
const COMMON: u32 = u64::BITS;

/// The sets of each vertex of an instance.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct DistinctSets {
    /// Empty if there are no sets.
    common: Vec<u64>,
    /// The rare sets of `v` are `rare[starts[v]..starts[v + 1]]`, ascending. Both are empty if there are none.
    starts: Vec<usize>,
    rare: Vec<u32>,
}

impl DistinctSets {
    /// Takes each vertex with each set that it lies in. The largest sets should have the lowest numbers.
    pub fn new(vertices: usize, memberships: impl Iterator<Item = (Vertex, u32)>) -> Self {
        let (mut common, mut rare) = (Vec::new(), Vec::new());
        for (v, set) in memberships {
            common.resize(vertices, 0);
            if set < COMMON { common[v as usize] |= 1 << set } else { rare.push((set, v)) }
        }
        Self::binding(common, rare)
    }

    /// Keeps of the common sets and of the `(set, vertex)` of the rare ones only those that have two members.
    fn binding(mut common: Vec<u64>, mut memberships: Vec<(u32, Vertex)>) -> Self {
        memberships.sort_unstable();
        memberships.dedup();
        let shared = || memberships.chunk_by(|a, b| a.0 == b.0).filter(|set| set.len() > 1).flatten();
        let (_, twice) = common.iter().fold((0, 0), |(once, twice), &own| (once | own, twice | once & own));
        common.iter_mut().for_each(|own| *own &= twice);
        if shared().next().is_none() {
            return Self { common: if twice == 0 { Vec::new() } else { common }, ..Self::default() };
        }
        // Vertex v is counted at v + 2 and filled through v + 1, which leaves its start at v.
        let mut starts = vec![0; common.len() + 2];
        shared().for_each(|&(_, v)| starts[v as usize + 2] += 1);
        (2..starts.len()).for_each(|v| starts[v] += starts[v - 1]);
        let mut rare = vec![0; starts[starts.len() - 1]];
        for &(set, v) in shared() {
            rare[starts[v as usize + 1]] = set;
            starts[v as usize + 1] += 1;
        }
        Self { common, starts, rare }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.common.is_empty()
    }

    #[inline]
    pub(super) fn common(&self, v: Vertex) -> u64 {
        self.common.get(v as usize).copied().unwrap_or(0)
    }

    #[inline]
    pub(super) fn rare(&self, v: Vertex) -> &[u32] {
        if self.rare.is_empty() { &[] } else { &self.rare[self.starts[v as usize]..self.starts[v as usize + 1]] }
    }

    pub(super) fn has_rare(&self) -> bool {
        !self.rare.is_empty()
    }

    /// Whether a vertex lies in any set.
    #[inline]
    pub fn hold(&self, v: Vertex) -> bool {
        self.common(v) != 0 || !self.rare(v).is_empty()
    }

    /// Whether two vertices lie in one set.
    #[inline]
    pub(super) fn clash(&self, u: Vertex, v: Vertex) -> bool {
        let (a, b) = (self.rare(u), self.rare(v));
        let (few, many) = if a.len() <= b.len() { (a, b) } else { (b, a) };
        self.common(u) & self.common(v) != 0 || few.iter().any(|set| many.binary_search(set).is_ok())
    }

    /// The vertices as two sides that each lie within one common set, or are one vertex, if they can be parted so.
    pub fn two_sides(&self) -> Option<(Vec<Vertex>, Vec<Vertex>)> {
        let vertices = 0..self.common.len() as Vertex;
        let of_two = self.common.iter().take(2).fold(0, |all, own| all | own);
        (0..COMMON).filter(|set| of_two >> set & 1 == 1).find_map(|set| {
            let is_inside = |&v: &Vertex| self.common(v) >> set & 1 == 1;
            let others = vertices.clone().filter(|v| !is_inside(v));
            let (count, shared) = others.fold((0, u64::MAX), |(count, shared), v| (count + 1, shared & self.common(v)));
            (count <= 1 || shared != 0).then(|| vertices.clone().partition(is_inside))
        })
    }

    /// The sets when each list of members is joined.
    pub(super) fn contract(&self, joined: &MemberLists) -> Self {
        self.gather(joined.count(), |i| joined.members(i))
    }

    /// The sets of some of the vertices.
    pub(super) fn induced(&self, members: &[Vertex]) -> Self {
        self.gather(members.len(), |i| &members[i..=i])
    }

    fn gather<'a>(&self, count: usize, members: impl Fn(usize) -> &'a [Vertex] + Sync) -> Self {
        if self.is_empty() {
            return Self::default();
        }
        let common = parallel::collect(count, |i| members(i).iter().fold(0, |all, &v| all | self.common(v)));
        let of_list = |i: usize| members(i).iter().flat_map(|&v| self.rare(v)).map(move |&set| (set, i as Vertex));
        Self::binding(common, (0..count).take_while(|_| self.has_rare()).flat_map(of_list).collect())
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.common[..]) + size_of_val(&self.starts[..]) + size_of_val(&self.rare[..])
    }
}
