//! A clustering beside its problem, and the evidence that it overrules.

use std::sync::{Arc, OnceLock};

use super::evidence::{ClusterTotals, Evidence, GivenWeights};
use super::obstacles::Obstacles;
use crate::model::{Label, MemberLists, renumber};
use crate::{Error, Pair, Problem, Vertex};

/// A clustering of a problem, ready to be questioned. It need not be optimal, or keep the rules.
#[derive(Clone, Debug)]
pub struct Clustering<'a> {
    pub(super) problem: &'a Problem,
    partition: Partition,
    // Each of these is made when a question first needs it.
    pub(super) given_weights: OnceLock<GivenWeights>,
    pub(super) totals: OnceLock<ClusterTotals>,
    pub(super) obstacles: OnceLock<Obstacles>,
    pub(super) joints: OnceLock<Vec<bool>>,
    pub(super) with_room: OnceLock<Vec<Label>>,
}

/// The labels of a clustering and the members of each cluster. A clone shares them.
#[derive(Clone, Debug)]
pub struct Partition {
    labels: Arc<[Label]>,
    count: usize,
    /// Listed when they are first needed.
    members: Arc<OnceLock<MemberLists>>,
}

impl Partition {
    /// Takes one label for each vertex, below their number.
    pub fn new(labels: &[Label]) -> Result<Self, Error> {
        let count = labels.len();
        // The solver's labels are in order already.
        let in_order = labels.iter().try_fold(0, |next, &label| (label <= next).then_some(next.max(label + 1)));
        if in_order.is_none() && labels.iter().any(|&label| label as usize >= count) {
            return Err(Error::LabelOutOfRange(count));
        }
        let mut labels: Arc<[Label]> = labels.into();
        let count = in_order.map_or_else(|| renumber(Arc::make_mut(&mut labels)), |count| count as usize);
        Ok(Self { labels, count, members: Arc::default() })
    }

    fn members(&self) -> &MemberLists {
        self.members.get_or_init(|| MemberLists::new(&self.labels, self.count))
    }

    /// The cluster of each vertex, numbered in order of their smallest member.
    pub fn labels(&self) -> &[Label] {
        &self.labels
    }

    /// The members of each cluster, ascending.
    pub fn clusters(&self) -> impl ExactSizeIterator<Item = &[Vertex]> {
        self.members().iter()
    }
}

/// The overruled evidence that touches one cluster.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Conflict {
    /// The smallest member of the cluster.
    pub cluster: Vertex,
    /// The absolute weight of the negative pairs inside it, unlisted ones included.
    pub inside: f64,
    /// The weight of the positive pairs that lead out of it.
    pub cut: f64,
}

impl<'a> Clustering<'a> {
    /// Takes one label below the vertex count for each vertex.
    pub fn new(problem: &'a Problem, labels: &[Label]) -> Result<Self, Error> {
        Self::of(problem, Partition::new(labels)?)
    }

    /// The same in constant time, for a caller that keeps its partition.
    pub fn of(problem: &'a Problem, partition: Partition) -> Result<Self, Error> {
        let (count, given) = (problem.vertex_count(), partition.labels.len());
        if given != count {
            return Err(Error::Length { what: "labels", given, vertices: count });
        }
        Ok(Self {
            problem,
            partition,
            given_weights: OnceLock::new(),
            totals: OnceLock::new(),
            obstacles: OnceLock::new(),
            joints: OnceLock::new(),
            with_room: OnceLock::new(),
        })
    }

    /// The problem that is clustered.
    pub fn problem(&self) -> &'a Problem {
        self.problem
    }

    /// The cluster of each vertex, numbered in order of their smallest member.
    pub fn labels(&self) -> &[Label] {
        self.partition.labels()
    }

    /// The members of the cluster of `v`, ascending.
    pub fn cluster_of(&self, v: Vertex) -> &[Vertex] {
        self.members(self.label(v))
    }

    /// The members of the cluster with this label, ascending.
    pub fn members(&self, label: Label) -> &[Vertex] {
        self.partition.members().members(label as usize)
    }

    /// The cluster of `v`.
    pub fn label(&self, v: Vertex) -> Label {
        self.labels()[v as usize]
    }

    /// The size of each cluster.
    pub fn sizes(&self) -> impl ExactSizeIterator<Item = usize> {
        self.partition.clusters().map(<[_]>::len)
    }

    /// Whether two vertices share a cluster.
    pub fn together(&self, u: Vertex, v: Vertex) -> bool {
        self.labels()[u as usize] == self.labels()[v as usize]
    }

    /// Whether the pair is positive and apart, or negative and together.
    pub fn overrules(&self, pair: &Pair) -> bool {
        if self.together(pair.u, pair.v) { pair.weight < 0.0 } else { pair.weight > 0.0 }
    }

    /// The listed pairs that the clustering overrules, heaviest first.
    pub fn overruled(&self) -> Vec<Pair> {
        let mut pairs: Vec<_> = self.problem.pairs().filter(|pair| self.overrules(pair)).collect();
        pairs.sort_by(|a, b| b.weight.abs().total_cmp(&a.weight.abs()));
        pairs
    }

    /// How many unlisted pairs share a cluster. Their weight is the part of the cost that [`Self::overruled`] omits.
    pub fn unlisted_together(&self) -> u64 {
        let listed = self.problem.instance().pairs().filter(|&(u, v, _)| self.together(u, v)).count();
        self.sizes().map(pairs_among).sum::<u64>() - listed as u64
    }

    /// What those pairs weigh in all; zero or less.
    pub fn unlisted_weight_together(&self) -> f64 {
        self.rounded((0..self.sizes().len() as u32).map(|label| self.inside(label).unlisted / 2.0).sum(), 0.0)
    }

    /// The evidence inside a cluster, with each pair counted from both ends.
    fn inside(&self, label: Label) -> Evidence {
        let members = self.members(label);
        let listed = members.iter().flat_map(|&v| self.pairs_into(v, label));
        if members.len() == 1 { Evidence::default() } else { self.evidence(members, label, listed) }
    }

    /// The clusters that overruled evidence touches, the most conflicted first.
    pub fn conflicts(&self) -> Vec<Conflict> {
        let within = |label: Label| {
            let Evidence { negative, unlisted, .. } = self.inside(label);
            Conflict { cluster: self.members(label)[0], inside: (negative + unlisted).abs() / 2.0, cut: 0.0 }
        };
        let mut conflicts: Vec<_> = (0..self.sizes().len() as u32).map(within).collect();
        self.problem.pairs().filter(|pair| pair.weight > 0.0 && !self.together(pair.u, pair.v)).for_each(|pair| {
            conflicts[self.label(pair.u) as usize].cut += pair.weight;
            conflicts[self.label(pair.v) as usize].cut += pair.weight;
        });
        conflicts.retain(|conflict| conflict.inside + conflict.cut > 0.0);
        conflicts.sort_by(|a, b| (b.inside + b.cut).total_cmp(&(a.inside + a.cut)));
        conflicts
    }

    pub(super) fn check(&self, vertex: Vertex) -> Result<(), Error> {
        let count = self.labels().len();
        if (vertex as usize) < count { Ok(()) } else { Err(Error::VertexOutOfRange { vertex, count }) }
    }
}

pub(super) fn pairs_among(size: usize) -> u64 {
    size as u64 * (size as u64).saturating_sub(1) / 2
}
