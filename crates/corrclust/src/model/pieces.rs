//! Parting clusters into their connected pieces. Two parts with no positive pair between them gain nothing from each
//! other, so that never costs more.

use super::{Label, Problem, Vertex, VertexMap};

impl Problem {
    /// The labels of the pieces that positive pairs and must-links connect within the clusters of a clustering, or its
    /// own if the pieces would break a rule. They are numbered by first member.
    pub(crate) fn connected_pieces(&self, labels: Vec<Label>) -> VertexMap {
        let clusters = VertexMap::joining(labels);
        let (labels, count) = (clusters.images(), clusters.count());
        let sets = self.instance.positive_sets_where(|u, v| labels[u as usize] == labels[v as usize]);
        let join = |u: Vertex, v: Vertex| _ = (labels[u as usize] == labels[v as usize]).then(|| sets.union(u, v));
        self.rules.must_link.iter().for_each(|&(u, v)| join(u, v));
        if sets.count() > count && !self.is_exact() {
            // A positive pair may be too light for the integer units.
            self.map_pairs(|pairs| pairs.iter().filter(|pair| pair.weight > 0.0).for_each(|pair| join(pair.u, pair.v)));
        }
        let pieces = (sets.count() > count).then(|| VertexMap::onto(sets.into_labels()));
        pieces.filter(|pieces| self.allows(pieces.images())).unwrap_or(clusters)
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
