//! Parting clusters into their connected pieces. Two parts with no positive pair between them gain nothing from each
//! other, so that never costs more.

use super::{Label, Problem, SharedUnionFind, Vertex, VertexMap};
use crate::work::parallel;

impl Problem {
    /// The labels of the pieces that positive pairs and must-links connect within the clusters of a clustering, or its
    /// own if the pieces would break a rule. They are numbered by first member.
    pub(crate) fn connected_pieces(&self, labels: Vec<Label>) -> VertexMap {
        self.connected_pieces_but(labels, |_| false)
    }

    /// The same, if some clusters are known to be connected. Each of those has its first member as its label.
    pub(crate) fn connected_pieces_but(
        &self,
        labels: Vec<Label>,
        is_connected: impl Fn(Vertex) -> bool + Sync,
    ) -> VertexMap {
        let root = |v: usize| if is_connected(v as Vertex) { labels[v] } else { v as Vertex };
        let sets = SharedUnionFind::from_roots(parallel::collect(labels.len(), root));
        let together = |u: Vertex, v: Vertex| labels[u as usize] == labels[v as usize];
        self.instance.join_positive_pairs(&sets, |u| !is_connected(u), together);
        let join = |u: Vertex, v: Vertex| _ = together(u, v).then(|| sets.union(u, v));
        self.rules.must_link.iter().for_each(|&(u, v)| join(u, v));
        let is_parted = || {
            let mut has_piece = vec![false; labels.len()];
            sets.roots().any(|root| std::mem::replace(&mut has_piece[labels[root as usize] as usize], true))
        };
        if !self.is_exact() && is_parted() {
            // A positive pair may be too light for the integer units.
            self.fold_pairs((), |(), pair| _ = (pair.weight > 0.0).then(|| join(pair.u, pair.v)));
        }
        let may_break_rules = (self.rules.limits.force_joins() || self.main.is_some()) && is_parted();
        let pieces = VertexMap::onto(sets.into_labels());
        if may_break_rules && !self.allows(pieces.images()) { VertexMap::joining(labels) } else { pieces }
    }
}

#[test]
fn the_pieces_are_connected_keep_the_rules_and_cost_no_more() {
    use crate::model::UnionFind;
    use crate::testing::grouped_problem;

    for seed in 0..300 {
        let (rng, n) = (&mut fastrand::Rng::with_seed(seed), 2 + seed as u32 % 30);
        let rules = crate::Rules { must_link: vec![(0, n - 1)], ..Default::default() };
        let problem = grouped_problem(rng, n as usize, &[0.0, 1.0, 2.5]).with_rules(rules).unwrap();
        let labels: Vec<Label> = (0..n).map(|v| if v == 0 || v == n - 1 { 0 } else { rng.u32(..n / 4 + 1) }).collect();
        let mut expected = UnionFind::new(n as usize);
        let inside =
            problem.pairs().filter(|pair| pair.weight > 0.0 && labels[pair.u as usize] == labels[pair.v as usize]);
        inside.map(|pair| (pair.u, pair.v)).chain([(0, n - 1)]).for_each(|(u, v)| _ = expected.union(u, v));
        let pieces = problem.connected_pieces(labels.clone());
        assert_eq!(pieces.images(), expected.into_labels().0, "{seed}");
        assert!(problem.cost(pieces.images()) <= problem.cost(&labels), "{seed}");
    }
}

#[test]
fn the_clusters_of_a_solution_are_connected() {
    use crate::{Effort, Pair, Repeats, Settings};

    for seed in 0..400 {
        let (rng, n) = (&mut fastrand::Rng::with_seed(seed), 4 + seed as u32 % 40);
        let pair = |_| Pair::new(rng.u32(..n), rng.u32(..n), [-3.0, 0.0, 1.0, 1.0, 2.0][rng.usize(..5)]);
        let problem = Problem::new(n as usize, (0..3 * n / 2).map(pair).collect(), 0.0, Repeats::Max).unwrap();
        let settings = Settings::default().with_effort(Effort::Fast).with_bound(seed % 2 == 0);
        let labels = crate::solve(&problem, &settings).unwrap().labels;
        assert_eq!(problem.connected_pieces(labels.clone()).images(), labels, "{seed}");
    }
}
