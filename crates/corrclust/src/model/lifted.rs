//! Lifted multicut (Keuper, Levinkov, Bonneel, Lavoué, Brox and Andres 2015): every pair counts in the cost, but each
//! cluster must be connected through the *main* pairs. The others are *lifted*.
//!
//! The cost is that of the plain problem on all pairs, and only fewer clusterings are allowed. So every lower bound
//! and certificate of the plain problem holds.

use std::sync::Arc;

use super::{Instance, Pair, Problem, Repeats, UnionFind, Vertex, VertexMap};
use crate::Error;

/// The graph of the pairs that can hold a cluster together.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct MainPairs(Instance);

impl MainPairs {
    /// Takes distinct pairs with `u < v`, ascending.
    pub fn new(vertices: usize, pairs: impl Iterator<Item = (Vertex, Vertex)> + Clone) -> Self {
        Self(Instance::from_sorted_pairs(vertices, pairs.map(|(u, v)| (u, v, 1)), 0))
    }

    /// The vertices that form a main pair with `v`, ascending.
    #[inline]
    pub fn at(&self, v: Vertex) -> &[Vertex] {
        self.0.listed(v)
    }

    pub fn pairs(&self) -> impl Iterator<Item = (Vertex, Vertex)> + Clone + '_ {
        self.0.pairs().map(|(u, v, _)| (u, v))
    }

    pub fn bytes(&self) -> usize {
        self.0.bytes()
    }

    /// The graph when connected sets of vertices are joined.
    pub fn contract(&self, labels: &[u32], count: usize) -> Self {
        Self(self.0.contract(labels, count))
    }

    /// The graph on some of the vertices; see [`Instance::induced`].
    pub fn induced(&self, members: &[Vertex], places: &[(u32, u32)]) -> Self {
        Self(self.0.induced(members, places))
    }

    /// The pieces that are connected by main pairs whose ends pass the test.
    pub fn pieces(&self, together: impl Fn(Vertex, Vertex) -> bool) -> VertexMap {
        let mut sets = UnionFind::new(self.0.vertex_count());
        self.pairs().filter(|&(u, v)| together(u, v)).for_each(|(u, v)| _ = sets.union(u, v));
        VertexMap::onto(sets.into_labels())
    }

    /// The clustering with each cluster parted into its connected pieces.
    pub fn split(&self, labels: &[u32]) -> Vec<u32> {
        self.pieces(|u, v| labels[u as usize] == labels[v as usize]).images().to_vec()
    }

    /// Two vertices of one cluster that no path of main pairs within it connects, if there are any.
    pub fn disconnected(&self, labels: &[u32]) -> Option<(Vertex, Vertex)> {
        let (pieces, mut firsts) = (self.split(labels), hashbrown::HashMap::new());
        let with_first = (0..).zip(labels).map(|(v, label)| (*firsts.entry(label).or_insert(v), v));
        { with_first }.find(|&(first, v): &(Vertex, Vertex)| pieces[first as usize] != pieces[v as usize])
    }

    /// Refuses must-links that main pairs do not connect among themselves. To find out whether other vertices can
    /// connect them all is NP-hard.
    pub fn check_must_links(&self, must_link: &[(Vertex, Vertex)]) -> Result<(), Error> {
        let mut sets = UnionFind::new(self.0.vertex_count());
        must_link.iter().for_each(|&(u, v)| _ = sets.union(u, v));
        self.disconnected(&sets.into_labels().0).map_or(Ok(()), |(u, v)| Err(Error::Disconnected(u, v)))
    }
}

impl Problem {
    /// Adds pairs that count in the cost but cannot hold a cluster together: from now on, every cluster must be
    /// connected through the pairs that were listed before, whatever their weights. A pair that is in both lists
    /// weighs their sum. `repeats` is for pairs that `lifted` itself repeats.
    ///
    /// ```
    /// use corrclust::{Pair, Problem, Repeats, Settings};
    ///
    /// let path = Problem::new(3, vec![Pair::new(0, 1, -1.0), Pair::new(1, 2, -1.0)], 0.0, Repeats::Sum)?;
    /// let problem = path.with_lifted(vec![Pair::new(0, 2, 5.0)], Repeats::Sum)?;
    /// // The ends can meet only by way of the middle.
    /// assert_eq!(corrclust::solve(&problem, &Settings::default())?.labels, [0, 0, 0]);
    /// # Ok::<(), corrclust::Error>(())
    /// ```
    pub fn with_lifted(self, lifted: Vec<Pair>, repeats: Repeats) -> Result<Self, Error> {
        let count = self.vertex_count();
        let lifted = Self::new(count, lifted, 0.0, repeats)?;
        let builder = Self::builder(count, self.pairs().chain(lifted.pairs()).collect()).repeats(Repeats::Sum);
        let all = builder.unlisted(self.unlisted).masses(self.masses).groups(self.groups).build()?;
        let listed = || Arc::new(MainPairs::new(count, self.instance.pairs().map(|(u, v, _)| (u, v))));
        let main = self.main.unwrap_or_else(listed);
        let (loops, repeats) = (self.loops + lifted.loops, self.repeats + lifted.repeats);
        Self { main: Some(main), loops, repeats, ..all }.with_rules(self.rules)
    }

    /// How many of the listed pairs are lifted, if clusters must be connected through the others.
    pub fn lifted_pairs(&self) -> Option<usize> {
        self.main.as_ref().map(|main| self.instance.pair_count() - main.0.pair_count())
    }

    /// Whether a listed pair can hold a cluster together. Without lifted pairs, all can.
    pub fn is_main_pair(&self, u: Vertex, v: Vertex) -> bool {
        self.main.as_ref().is_none_or(|main| main.at(u).binary_search(&v).is_ok())
    }

    /// Two vertices of one cluster that main pairs do not connect within it. Always `None` without lifted pairs.
    pub fn disconnected(&self, labels: &[u32]) -> Option<(Vertex, Vertex)> {
        self.main.as_ref()?.disconnected(labels)
    }

    /// Whether a clustering keeps the hard rules and, with lifted pairs, is connected.
    pub fn allows(&self, labels: &[u32]) -> bool {
        self.rules.allow(labels) && self.disconnected(labels).is_none()
    }

    pub(crate) fn main_pairs(&self) -> Option<&MainPairs> {
        self.main.as_deref()
    }

    /// The instance that a search works on, with the rules and the main pairs, and where each vertex went in it.
    pub(crate) fn connected_instance(&self) -> (Instance, VertexMap) {
        let (instance, map) = self.rules.impose(&self.instance);
        let contracted = |main: &Arc<MainPairs>| match map.count() == self.vertex_count() {
            true => main.clone(),
            false => Arc::new(main.contract(map.images(), map.count())),
        };
        (Instance { main: self.main.as_ref().map(contracted), ..instance }, map)
    }

    /// The same weights and rules, with any cluster allowed.
    pub(crate) fn without_main_pairs(&self) -> Self {
        Self { main: None, ..self.clone() }
    }
}
