//! Lifted multicut (Keuper, Levinkov, Bonneel, Lavoué, Brox and Andres 2015): every pair counts in the cost, but each
//! cluster must be connected through the *main* pairs. The others are *lifted*.
//!
//! The cost is that of the plain problem on all pairs, and only fewer clusterings are allowed. So every lower bound
//! and certificate of the plain problem holds.

use std::sync::Arc;

use super::layout::Layout;
use super::{Instance, Label, MemberLists, Pair, Problem, Repeats, UnionFind, Vertex, VertexMap};
use crate::Error;
use crate::work::parallel;

/// The graph of the pairs that can hold a cluster together.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct MainPairs {
    /// The row of `v` is `offsets[v]..offsets[v + 1]`. Each pair stands in the rows of both its ends.
    offsets: Vec<u32>,
    targets: Vec<Vertex>,
}

impl MainPairs {
    /// Takes distinct pairs with `u < v`, ascending.
    pub fn new(vertices: usize, pairs: impl Iterator<Item = (Vertex, Vertex)> + Clone) -> Self {
        Self::listed_in(&Instance::from_sorted_pairs(vertices, pairs.map(|(u, v)| (u, v, 0)), 0))
    }

    fn listed_in(instance: &Instance) -> Self {
        let offsets = instance.offsets.iter().map(|&offset| offset as u32).collect();
        Self { offsets, targets: instance.targets.clone() }
    }

    /// `push_row` appends the row of a vertex to those before it.
    fn from_rows(vertices: usize, mut push_row: impl FnMut(usize, &mut Vec<Vertex>)) -> Self {
        let mut main = Self { offsets: Vec::with_capacity(vertices + 1), targets: Vec::new() };
        main.offsets.push(0);
        for v in 0..vertices {
            push_row(v, &mut main.targets);
            main.offsets.push(main.targets.len() as u32);
        }
        main.targets.shrink_to_fit();
        main
    }

    fn vertex_count(&self) -> usize {
        self.offsets.len() - 1
    }

    /// The vertices that form a main pair with `v`, ascending.
    #[inline]
    pub fn at(&self, v: Vertex) -> &[Vertex] {
        &self.targets[self.offsets[v as usize] as usize..self.offsets[v as usize + 1] as usize]
    }

    /// Each pair once, with `u < v`, ascending.
    pub fn pairs(&self) -> impl Iterator<Item = (Vertex, Vertex)> + Clone + '_ {
        let later = |u: Vertex| self.at(u).iter().filter(move |&&v| u < v).map(move |&v| (u, v));
        (0..self.vertex_count() as Vertex).flat_map(later)
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.offsets[..]) + size_of_val(&self.targets[..])
    }

    /// The graph when connected sets of vertices are joined.
    pub fn contract(&self, labels: &[Label], count: usize) -> Self {
        let (joined, mut last_met_by) = (MemberLists::new(labels, count), vec![usize::MAX; count]);
        Self::from_rows(count, |own, targets| {
            let start = targets.len();
            last_met_by[own] = own;
            let around = joined.members(own).iter().flat_map(|&v| self.at(v)).map(|&u| labels[u as usize]);
            targets.extend(around.filter(|&other| std::mem::replace(&mut last_met_by[other as usize], own) != own));
            targets[start..].sort_unstable();
        })
    }

    /// The graph on some of the vertices; see [`Instance::induced`].
    pub fn induced(&self, members: &[Vertex], places: &[(u32, u32)]) -> Self {
        Self::from_rows(members.len(), |index, targets| {
            let (home, around) = (places[members[index] as usize].0, self.at(members[index]));
            targets.extend(
                around.iter().map(|&u| places[u as usize]).filter(|place| place.0 == home).map(|place| place.1),
            );
        })
    }

    /// The pieces that are connected by main pairs whose ends pass the test.
    pub fn pieces(&self, together: impl Fn(Vertex, Vertex) -> bool) -> VertexMap {
        let mut sets = UnionFind::new(self.vertex_count());
        self.pairs().filter(|&(u, v)| together(u, v)).for_each(|(u, v)| _ = sets.union(u, v));
        VertexMap::onto(sets.into_labels())
    }

    /// The clustering with each cluster parted into its connected pieces.
    pub fn split(&self, labels: &[Label]) -> Vec<u32> {
        self.pieces(|u, v| labels[u as usize] == labels[v as usize]).images().to_vec()
    }

    /// Two vertices of one cluster that no path of main pairs within it connects, if there are any.
    pub fn disconnected(&self, labels: &[Label]) -> Option<(Vertex, Vertex)> {
        let (pieces, mut firsts) = (self.split(labels), hashbrown::HashMap::new());
        let with_first = (0..).zip(labels).map(|(v, label)| (*firsts.entry(label).or_insert(v), v));
        { with_first }.find(|&(first, v): &(Vertex, Vertex)| pieces[first as usize] != pieces[v as usize])
    }

    /// Refuses must-links that main pairs do not connect among themselves. To find out whether other vertices can
    /// connect them all is NP-hard.
    pub fn check_must_links(&self, must_link: &[(Vertex, Vertex)]) -> Result<(), Error> {
        let mut sets = UnionFind::new(self.vertex_count());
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
        // Each list goes as soon as the next has taken it in, so that no pair is held more than twice.
        let mut pairs = Vec::with_capacity(self.instance.pair_count() + lifted.len());
        pairs.extend(self.pairs());
        let main = self.main.unwrap_or_else(|| Arc::new(MainPairs::listed_in(&self.instance)));
        drop((self.instance, self.real_weights));
        let lifted = parallel::with_some_threads(|| Layout::new(count, lifted, repeats))?;
        let (loops, repeats) = (self.loops + lifted.loops, self.repeats + lifted.repeats);
        lifted.append_to(&mut pairs);
        let builder = Self::builder(count, pairs).repeats(Repeats::Sum).unlisted(self.unlisted);
        let all = builder.masses(self.masses).groups(self.groups).layers(self.layers).build()?;
        Self { main: Some(main), loops, repeats, ..all }.with_rules(self.rules)
    }

    /// How many of the listed pairs are lifted, if clusters must be connected through the others.
    pub fn lifted_pairs(&self) -> Option<usize> {
        self.main.as_ref().map(|main| self.instance.pair_count() - main.targets.len() / 2)
    }

    /// Whether a listed pair can hold a cluster together. Without lifted pairs, all can.
    pub fn is_main_pair(&self, u: Vertex, v: Vertex) -> bool {
        self.main.as_ref().is_none_or(|main| main.at(u).binary_search(&v).is_ok())
    }

    /// Two vertices of one cluster that main pairs do not connect within it. Always `None` without lifted pairs.
    pub fn disconnected(&self, labels: &[Label]) -> Option<(Vertex, Vertex)> {
        self.main.as_ref()?.disconnected(labels)
    }

    /// Whether a clustering keeps the hard rules and, with lifted pairs, is connected.
    pub fn allows(&self, labels: &[Label]) -> bool {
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

    /// The same for a problem with no rules, in which only the borders of some connected clusters can still move: the
    /// vertices whose main pairs all stay within their cluster are contracted.
    pub(crate) fn border_instance(&self, main: &MainPairs, labels: &[u32]) -> (Instance, VertexMap) {
        let is_inner = |v: usize| main.at(v as Vertex).iter().all(|&u| labels[u as usize] == labels[v]);
        let inner = parallel::collect(labels.len(), is_inner);
        let map = main.pieces(|u, v| inner[u as usize] && inner[v as usize]);
        let main = Some(Arc::new(main.contract(map.images(), map.count())));
        (Instance { main, ..map.contract(&self.instance) }, map)
    }

    /// The same weights and rules, with any cluster allowed.
    pub(crate) fn without_main_pairs(&self) -> Self {
        Self { main: None, ..self.clone() }
    }
}
