//! Edge Multicut, as clustering with few nonedges or on a tree (Lemmas 5.1 and 5.7).
//!
//! The graph's edges become real and its other pairs fuzzy. Each terminal gets a gadget of new vertices that costs
//! more to break than the terminal costs to cut off, and the nonedges run between gadgets.

use std::ops::Range;

use super::ReductionFault;
use super::{Graph, Reduction, SourceProblem, check_size, problem_of};
use crate::model::{Label, UnionFind, Vertex, Weight};
use crate::{Error, Problem};

/// Can removing at most `budget` edges part every terminal pair?
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Multicut {
    graph: Graph,
    terminals: Graph,
    budget: u32,
}

impl Multicut {
    /// Checks the terminal pairs. One given twice counts once.
    pub fn new(graph: Graph, terminals: Vec<(Vertex, Vertex)>, budget: u32) -> Result<Self, Error> {
        if terminals.iter().any(|(s, t)| s == t) {
            return Err(ReductionFault::EqualTerminals.into());
        }
        Ok(Self { terminals: Graph::new(graph.vertex_count(), terminals)?, graph, budget })
    }

    /// The graph.
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// Every terminal pair once, lower vertex first, ascending.
    pub fn terminals(&self) -> &[(Vertex, Vertex)] {
        self.terminals.edges()
    }

    /// The most edges that may go.
    pub fn budget(&self) -> u32 {
        self.budget
    }
}

impl Reduction {
    /// Multicut as clustering whose nonedges form a matching, with the same optimum.
    ///
    /// With Δ the greatest degree, a terminal gets a chain of cliques of Δ + 1 vertices, one for each of its pairs.
    /// The two cliques of a pair are matched by nonedges.
    pub fn matching(multicut: &Multicut) -> Result<Self, Error> {
        let width = multicut.graph.degrees().into_iter().max().unwrap_or(0) + 1;
        let (lengths, wide) = (multicut.terminals.degrees(), u128::from(width));
        let (links, chains) =
            (2 * multicut.terminals().len() as u128, lengths.iter().filter(|&&l| l > 0).count() as u128);
        let real = links * wide * (wide - 1) / 2 + (links - chains) * wide * wide + chains * wide;
        check_size(
            lengths.len() as u128 + links * wide,
            multicut.graph.edges().len() as u128 + real + links / 2 * wide,
        )?;

        let gadgets = Gadgets::new(multicut, lengths.iter().map(|length| length * width));
        let mut pairs = Vec::new();
        for (v, gadget) in (0..).zip(&gadgets.ranges) {
            let mut previous = v..v + 1;
            for clique in gadget.clone().step_by(width as usize).map(|first| first..first + width) {
                for b in clique.clone() {
                    pairs.extend(previous.clone().chain(clique.start..b).map(|a| (a, b, 1)));
                }
                previous = clique;
            }
        }
        let mut unmatched = gadgets.ranges.clone();
        for &(s, t) in multicut.terminals() {
            let [a, b] = unmatched.get_disjoint_mut([s as usize, t as usize]).expect("terminals are distinct");
            pairs.extend(a.zip(b).take(width as usize).map(|(a, b)| (a, b, -1)));
        }
        Ok(Self::new(gadgets.problem(pairs), multicut.budget.into(), SourceProblem::Multicut(gadgets)))
    }

    /// [`Self::matching`], then [`Self::subdivision`].
    pub fn subdivided(multicut: &Multicut) -> Result<Self, Error> {
        let Self { problem, budget, source, .. } = Self::matching(multicut)?;
        Ok(Self { source, ..Self::subdivision(&problem, budget)? })
    }

    /// Multicut on a binary tree whose terminals are leaves, as clustering whose real pairs form a binary tree.
    ///
    /// Each terminal gets two children. For each pair, the first children form a nonedge and so do the second.
    pub fn tree(multicut: &Multicut) -> Result<Self, Error> {
        let (problem, gadgets) = tree_with_gadgets(multicut)?;
        Ok(Self::new(problem, multicut.budget.into(), SourceProblem::Multicut(gadgets)))
    }
}

pub(super) fn tree_with_gadgets(multicut: &Multicut) -> Result<(Problem, Gadgets), Error> {
    if !multicut.graph.is_binary_tree() {
        return Err(ReductionFault::NotABinaryTree.into());
    }
    let (degrees, pair_counts) = (multicut.graph.degrees(), multicut.terminals.degrees());
    if degrees.iter().zip(&pair_counts).any(|(&degree, &pairs)| pairs > 0 && degree > 1) {
        return Err(ReductionFault::InnerTerminal.into());
    }
    let vertices = (degrees.len() + 2 * pair_counts.iter().filter(|&&pairs| pairs > 0).count()) as u128;
    check_size(vertices, vertices.saturating_sub(1) + 2 * multicut.terminals().len() as u128)?;
    let gadgets = Gadgets::new(multicut, pair_counts.iter().map(|&pairs| 2 * pairs.min(1)));
    let children = |v: Vertex| gadgets.ranges[v as usize].clone();
    let real = (0..degrees.len() as Vertex).flat_map(|v| children(v).map(move |child| (v, child, 1)));
    let nonedges =
        multicut.terminals().iter().flat_map(|&(s, t)| children(s).zip(children(t)).map(|(a, b)| (a, b, -1)));
    Ok((gadgets.problem(real.chain(nonedges).collect()), gadgets))
}

/// A multicut problem, and the new vertices that hang from each of its own.
#[derive(Clone, Debug)]
pub(super) struct Gadgets {
    multicut: Multicut,
    ranges: Vec<Range<Vertex>>,
}

impl Gadgets {
    fn new(multicut: &Multicut, sizes: impl Iterator<Item = u32>) -> Self {
        let ranges = sizes.scan(multicut.graph.vertex_count() as Vertex, |next, size| {
            *next += size;
            Some(*next - size..*next)
        });
        Self { multicut: multicut.clone(), ranges: ranges.collect() }
    }

    /// The graph's edges together with the gadgets' pairs.
    fn problem(&self, mut pairs: Vec<(Vertex, Vertex, Weight)>) -> Problem {
        pairs.extend(self.multicut.graph.edges().iter().map(|&(u, v)| (u, v, 1)));
        problem_of(self.ranges.last().map_or(0, |last| last.end as usize), pairs, 0)
    }

    /// The components that a multicut leaves, each gadget with its terminal. That costs at most one for each edge cut.
    pub fn clustering(&self, cut: &[(Vertex, Vertex)]) -> Result<Vec<u32>, Error> {
        let Multicut { graph, terminals, budget } = &self.multicut;
        let cut = Graph::new(graph.vertex_count(), cut.to_vec())?;
        if !cut.edges().iter().all(|&edge| graph.has(edge)) {
            return Err(ReductionFault::NoEdge.into());
        }
        let size = cut.edges().len();
        if size > *budget as usize {
            return Err(ReductionFault::LargeCut { size, budget: *budget }.into());
        }
        let mut sets = UnionFind::new(graph.vertex_count());
        for &(u, v) in graph.edges().iter().filter(|&&edge| !cut.has(edge)) {
            sets.union(u, v);
        }
        let (mut labels, _) = sets.into_labels();
        if terminals.edges().iter().any(|&(s, t)| labels[s as usize] == labels[t as usize]) {
            return Err(ReductionFault::StillConnected.into());
        }
        for (v, gadget) in self.ranges.iter().enumerate() {
            labels.resize(gadget.end as usize, labels[v]);
        }
        Ok(labels)
    }

    /// A multicut with no more edges than the clustering costs: those between clusters, and all at a terminal whose
    /// gadget is broken or shares a cluster with its partner's. Either fault has paid for that terminal's edges.
    pub fn cut(&self, labels: &[Label]) -> Vec<(Vertex, Vertex)> {
        let together = |u: Vertex, v: Vertex| labels[u as usize] == labels[v as usize];
        let broken = (0..).zip(&self.ranges).map(|(v, gadget)| !gadget.clone().all(|member| together(v, member)));
        let mut cut_off: Vec<_> = broken.collect();
        for &(s, t) in self.multicut.terminals() {
            cut_off[s as usize] |= together(s, t) && !cut_off[t as usize];
        }
        let edges = self.multicut.graph.edges().iter().copied();
        edges.filter(|&(u, v)| !together(u, v) || cut_off[u as usize] || cut_off[v as usize]).collect()
    }
}
