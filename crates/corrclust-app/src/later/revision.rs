//! Labels outrank the frozen clusters that they touch.
//!
//! The input need not have the pairs of those clusters, so they cannot simply be solved again. They are taken apart into
//! what the labels and must-links join, and each is put together again as far as the rules allow: first along its
//! matches, if the input has any, and then whatever is left. A match between two clusters thus merges them whole, and a
//! non-match within one cuts it once.

use std::cmp::Reverse;

use corrclust::model::UnionFind;
use corrclust::{Pair, Rules, Vertex};
use hashbrown::{HashMap, HashSet};

use super::{Frozen, NONE};

/// Sets of records, each with the rules that keep it from others.
struct Parts {
    sets: UnionFind,
    /// By root. A source, an all-distinct group or a cannot-link is one number, and two parts that share one stay apart.
    bars: HashMap<Vertex, HashSet<usize>>,
}

/// The records that a part has of one earlier cluster.
struct Piece {
    cluster: u32,
    root: Vertex,
    first: Vertex,
    size: usize,
    is_labelled: bool,
}

/// The absolute weight of the negative pairs between two parts, by their roots, the smaller first.
type Objections = HashMap<(Vertex, Vertex), f64>;

impl Frozen {
    /// `rules` has the labels, and `labelled` are their records. `weigh` gives the plain weights of some of the `pairs`.
    /// Returns how many records could have gone to either part of a split cluster.
    pub fn revise(
        &mut self,
        rules: &Rules,
        labelled: impl Iterator<Item = Vertex>,
        pairs: &[Pair],
        weigh: impl FnOnce(Vec<Pair>) -> Vec<Pair>,
    ) -> usize {
        let (count, earlier) = (self.clusters.len(), self.clusters.clone());
        let mut sets = UnionFind::new(count);
        rules.must_link.iter().for_each(|&(u, v)| _ = sets.union(u, v));
        let roots: Vec<_> = (0..count as Vertex).map(|v| sets.find(v)).collect();
        let of_labels: HashSet<_> = labelled.map(|v| roots[v as usize]).collect();
        let touched =
            roots.iter().zip(&earlier).filter(|&(root, &cluster)| cluster != NONE && of_labels.contains(root));
        let touched: HashSet<_> = touched.map(|(_, &cluster)| cluster).collect();
        let mut members: Vec<_> = (0..count as Vertex).filter(|&v| touched.contains(&earlier[v as usize])).collect();
        members.sort_by_key(|&v| earlier[v as usize]);

        let mut parts = Parts::new(sets, &roots, &members, rules);
        let is_inside = |pair: &&Pair| {
            earlier[pair.u as usize] == earlier[pair.v as usize] && touched.contains(&earlier[pair.u as usize])
        };
        let inside = weigh(pairs.iter().filter(is_inside).copied().collect());
        let against = parts.join_matches(inside);
        let pieces = parts.pieces(&members, &earlier, |v| of_labels.contains(&roots[v as usize]));
        let of_one_cluster = pieces.chunk_by(|a, b| a.cluster == b.cluster);
        let undecided = of_one_cluster.map(|pieces| parts.gather(pieces, &against)).sum();

        let first_new = earlier.iter().filter(|&&cluster| cluster != NONE).max().map_or(0, |last| last + 1);
        let mut sizes = HashMap::new();
        for &v in &members {
            self.clusters[v as usize] = first_new + parts.sets.find(v);
            *sizes.entry(self.clusters[v as usize]).or_insert(0) += 1;
        }
        let now = |v: Vertex| self.clusters[v as usize];
        let is_kept = |old: &[Vertex]| old.iter().all(|&v| now(v) == now(old[0])) && sizes[&now(old[0])] == old.len();
        let clusters = members.chunk_by(|&u, &v| earlier[u as usize] == earlier[v as usize]);
        self.revised = clusters.filter(|old| !is_kept(old)).count();
        undecided
    }
}

impl Parts {
    /// Only the rules of the parts that have some of the `members` are kept.
    fn new(sets: UnionFind, roots: &[Vertex], members: &[Vertex], rules: &Rules) -> Self {
        let mut bars: HashMap<_, _> = members.iter().map(|&v| (roots[v as usize], HashSet::new())).collect();
        let sources = (0..).zip(&rules.sources).filter(|&(_, &source)| source != Rules::NO_SOURCE);
        let sources = sources.map(|(v, &source)| (v, 3 * source as usize));
        let groups =
            rules.all_distinct.iter().enumerate().flat_map(|(at, group)| group.iter().map(move |&v| (v, 3 * at + 1)));
        let links = rules.cannot_link.iter().enumerate().flat_map(|(at, &(u, v))| [(u, 3 * at + 2), (v, 3 * at + 2)]);
        for (v, bar) in sources.chain(groups).chain(links) {
            bars.get_mut(&roots[v as usize]).map(|own| own.insert(bar));
        }
        Self { sets, bars }
    }

    fn may_join(&mut self, u: Vertex, v: Vertex) -> bool {
        let (u, v) = (self.sets.find(u), self.sets.find(v));
        u == v || self.bars[&u].is_disjoint(&self.bars[&v])
    }

    /// Joins the parts of two records, if the rules allow it.
    fn join(&mut self, u: Vertex, v: Vertex) {
        let roots = [u, v].map(|end| self.sets.find(end));
        if self.may_join(u, v) && self.sets.union(u, v) {
            let mut both = roots.map(|root| self.bars.remove(&root).unwrap_or_default());
            both.sort_by_key(HashSet::len);
            let [few, mut many] = both;
            many.extend(few);
            self.bars.insert(self.sets.find(u), many);
        }
    }

    /// Joins along the positive pairs, the heaviest first.
    fn join_matches(&mut self, mut pairs: Vec<Pair>) -> Objections {
        let ends = |pair: &Pair| (pair.u.min(pair.v), pair.u.max(pair.v));
        pairs.sort_by(|a, b| b.weight.total_cmp(&a.weight).then(ends(a).cmp(&ends(b))));
        pairs.iter().filter(|pair| pair.weight > 0.0).for_each(|pair| self.join(pair.u, pair.v));
        let mut against = Objections::new();
        for pair in pairs.iter().filter(|pair| pair.weight < 0.0) {
            let roots = Pair::new(self.sets.find(pair.u), self.sets.find(pair.v), 0.0);
            *against.entry(ends(&roots)).or_default() -= pair.weight;
        }
        against
    }

    /// Cluster by cluster. The labelled ones come first, so that the others can choose among them; and of those, the
    /// ones that no label has taken to another cluster.
    fn pieces(&mut self, members: &[Vertex], earlier: &[u32], is_labelled: impl Fn(Vertex) -> bool) -> Vec<Piece> {
        let (mut pieces, mut counts) = (HashMap::new(), HashMap::<Vertex, usize>::new());
        for &v in members {
            let (cluster, root) = (earlier[v as usize], self.sets.find(v));
            let piece = pieces.entry((cluster, root)).or_insert_with(|| {
                *counts.entry(root).or_default() += 1;
                Piece { cluster, root, first: v, size: 0, is_labelled: false }
            });
            piece.size += 1;
            piece.is_labelled |= is_labelled(v);
        }
        let mut pieces: Vec<_> = pieces.into_values().collect();
        // Clusters go by their first record, so that the order of the earlier file changes nothing.
        let firsts: HashMap<_, _> = members.iter().rev().map(|&v| (earlier[v as usize], v)).collect();
        pieces.sort_unstable_by_key(|piece| {
            (firsts[&piece.cluster], !piece.is_labelled, counts[&piece.root] > 1, Reverse(piece.size), piece.first)
        });
        pieces
    }

    /// Joins each piece of one cluster to the earlier piece that the least weight speaks `against`, if any will have
    /// it. Returns how many records had several equal choices.
    fn gather(&mut self, pieces: &[Piece], against: &Objections) -> usize {
        let (mut kept, mut undecided) = (Vec::new(), 0);
        for &Piece { root: piece, size, .. } in pieces {
            let objection = |other: Vertex| against.get(&(piece.min(other), piece.max(other))).copied().unwrap_or(0.0);
            let open: Vec<_> = kept.iter().copied().filter(|&other| self.may_join(piece, other)).collect();
            match open.iter().copied().min_by(|&a, &b| objection(a).total_cmp(&objection(b))) {
                Some(best) => {
                    let equals = open.iter().filter(|&&other| objection(other) == objection(best)).count();
                    undecided += if equals > 1 { size } else { 0 };
                    self.join(piece, best);
                }
                None => kept.push(piece),
            }
        }
        undecided
    }
}
