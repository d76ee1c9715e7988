//! A clustering beside its problem, and the evidence that it overrules.

use std::sync::Arc;

use crate::model::{Groups, renumber};
use crate::{Error, Pair, Problem, Vertex};

/// A clustering of a problem, ready to be questioned. It need not be optimal, or keep the rules.
#[derive(Clone, Debug)]
pub struct Clustering<'a> {
    pub(super) problem: &'a Problem,
    partition: Partition,
}

/// The labels of a clustering and the members of each cluster. A clone shares them.
#[derive(Clone, Debug)]
pub struct Partition {
    labels: Arc<[u32]>,
    groups: Arc<Groups>,
}

impl Partition {
    /// Takes one label for each vertex, below their number.
    pub fn new(labels: &[u32]) -> Result<Self, Error> {
        let count = labels.len();
        if labels.iter().any(|&label| label as usize >= count) {
            return Err(Error::Invalid(format!("the labels of {count} vertices must be below {count}")));
        }
        let mut labels = labels.to_vec();
        let clusters = renumber(&mut labels);
        Ok(Self { groups: Groups::new(&labels, clusters).into(), labels: labels.into() })
    }

    /// The cluster of each vertex, numbered in order of their smallest member.
    pub fn labels(&self) -> &[u32] {
        &self.labels
    }

    /// The members of each cluster, ascending.
    pub fn clusters(&self) -> impl ExactSizeIterator<Item = &[Vertex]> {
        self.groups.iter()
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
    pub fn new(problem: &'a Problem, labels: &[u32]) -> Result<Self, Error> {
        Self::of(problem, Partition::new(labels)?)
    }

    /// The same in constant time, for a caller that keeps its partition.
    pub fn of(problem: &'a Problem, partition: Partition) -> Result<Self, Error> {
        let (count, given) = (problem.vertex_count(), partition.labels.len());
        if given != count {
            return Err(Error::Invalid(format!(
                "a clustering needs one label for each of {count} vertices, not {given}"
            )));
        }
        Ok(Self { problem, partition })
    }

    /// The problem that is clustered.
    pub fn problem(&self) -> &'a Problem {
        self.problem
    }

    /// The cluster of each vertex, numbered in order of their smallest member.
    pub fn labels(&self) -> &[u32] {
        self.partition.labels()
    }

    /// The members of the cluster of `v`, ascending.
    pub fn cluster_of(&self, v: Vertex) -> &[Vertex] {
        self.partition.groups.members(self.labels()[v as usize] as usize)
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

    /// The clusters that overruled evidence touches, the most conflicted first.
    pub fn conflicts(&self) -> Vec<Conflict> {
        let mut unlisted: Vec<_> = self.sizes().map(pairs_among).collect();
        let mut conflicts: Vec<_> =
            self.partition.clusters().map(|members| Conflict { cluster: members[0], ..Conflict::default() }).collect();
        self.problem.pairs().for_each(|Pair { u, v, weight }| {
            let (a, b) = (self.labels()[u as usize] as usize, self.labels()[v as usize] as usize);
            if a == b {
                unlisted[a] -= 1;
                conflicts[a].inside += (-weight).max(0.0);
            } else if weight > 0.0 {
                conflicts[a].cut += weight;
                conflicts[b].cut += weight;
            }
        });
        for (conflict, unlisted) in conflicts.iter_mut().zip(unlisted) {
            conflict.inside -= self.problem.unlisted() * unlisted as f64;
        }
        conflicts.retain(|conflict| conflict.inside + conflict.cut > 0.0);
        conflicts.sort_by(|a, b| (b.inside + b.cut).total_cmp(&(a.inside + a.cut)));
        conflicts
    }

    /// The listed pairs of `v`, each with `v` first, ascending.
    pub fn pairs_of(&self, v: Vertex) -> impl Iterator<Item = Pair> {
        self.problem.instance().neighbours(v).map(move |(u, units)| Pair::new(v, u, self.problem.to_real(units)))
    }

    pub(super) fn check(&self, vertex: Vertex) -> Result<(), Error> {
        let count = self.labels().len();
        if (vertex as usize) < count { Ok(()) } else { Err(Error::VertexOutOfRange { vertex, count }) }
    }
}

pub(super) fn pairs_among(size: usize) -> u64 {
    size as u64 * (size as u64).saturating_sub(1) / 2
}
