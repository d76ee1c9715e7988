//! Pairs that weigh nothing, such as those scored exactly at a threshold.
//!
//! The solver may part them. But a threshold of 100 is meant to accept the score 100, as Splink's `>=` does. So the two
//! clusters of each such pair can be merged afterwards, if that costs nothing and breaks no rule.

use hashbrown::HashMap;

use super::Solution;
use crate::Problem;
use crate::model::{Instance, Merging, Vertex, VertexMap, Weight, renumber};

impl Solution {
    /// Merges clusters across the pairs of weight zero, in the order of the pairs, where that is free. The cost does
    /// not rise, so the bound and the certificate still hold.
    pub fn join_ties(&mut self, problem: &Problem) {
        let ties = problem.collect_pairs(|pair| {
            let is_tie = pair.weight == 0.0 && problem.is_main_pair(pair.u, pair.v);
            is_tie.then(|| [pair.u, pair.v].map(|v| self.labels[v as usize])).filter(|[a, b]| a != b)
        });
        if ties.is_empty() {
            return;
        }
        let map = VertexMap::onto((self.labels.clone(), self.clusters));
        let clusters = problem.rules().contract(problem.instance(), &map);
        let mut merger = Merger::new(&clusters, &ties);
        ties.into_iter().for_each(|tie| merger.merge_if_free(tie));

        let mut labels = map.lift(&merger.clusters.into_labels());
        let (count, cost) = (renumber(&mut labels), problem.cost(&labels));
        // The solver's units round, so the real weights have the last word.
        if cost <= self.cost {
            (self.labels, self.clusters, self.cost) = (labels, count, cost);
            self.lower_bound = self.lower_bound.min(cost);
        }
    }
}

/// A clustering of an instance whose vertices are the solution's clusters.
struct Merger<'a> {
    instance: &'a Instance,
    clusters: Merging<'a>,
    /// For each cluster that a tie touches, the excess towards the other such ones that it is listed with.
    borders: HashMap<Vertex, HashMap<Vertex, Weight>>,
    /// The vertex under which each label stands in `borders`.
    keys: Vec<Vertex>,
}

impl<'a> Merger<'a> {
    fn new(instance: &'a Instance, ties: &[[Vertex; 2]]) -> Self {
        let mut is_tied = vec![false; instance.vertex_count()];
        ties.iter().flatten().for_each(|&v| is_tied[v as usize] = true);
        let borders = |v: Vertex| {
            let (targets, excesses) = instance.row(v);
            (v, targets.iter().copied().zip(excesses.iter().copied()).filter(|&(u, _)| is_tied[u as usize]).collect())
        };
        let borders = instance.vertices().filter(|&v| is_tied[v as usize]).map(borders).collect();
        Self { instance, clusters: Merging::new(instance), borders, keys: instance.vertices().collect() }
    }

    fn merge_if_free(&mut self, tie: [Vertex; 2]) {
        let mut ends = tie.map(|v| self.keys[self.clusters.label(v) as usize]);
        // Moving the fewer borders keeps all merges within n log n steps.
        ends.sort_by_key(|key| self.borders[key].len());
        let [gone, kept] = ends;
        let Some(&excess) = self.borders[&gone].get(&kept) else { return };
        let weight = || excess + self.instance.unlisted() * self.clusters.product(gone, kept);
        if excess >= 0 && self.clusters.may_join(gone, kept) && weight() >= 0 {
            self.merge(gone, kept);
        }
    }

    fn merge(&mut self, gone: Vertex, kept: Vertex) {
        for (other, excess) in self.borders.remove(&gone).expect("a tie touches it") {
            self.borders.entry(other).or_default().remove(&gone);
            for (from, to) in [(kept, other), (other, kept)].into_iter().filter(|_| other != kept) {
                let border = self.borders.entry(from).or_default().entry(to).or_default();
                *border = border.saturating_add(excess);
            }
        }
        self.clusters.merge(gone, kept);
        self.keys[self.clusters.label(kept) as usize] = kept;
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use crate::testing::grouped_problem;
    use crate::{Pair, Problem, Rules, Settings, solve};

    #[test]
    fn a_fuzzy_pair_does_not_stand_in_the_way() {
        let pairs = vec![Pair::new(0, 1, 4.0), Pair::new(1, 2, 0.0)];
        for (groups, labels) in [(vec![0, 1, 0], [0, 0, 0]), (vec![0, 1, 2], [0, 0, 1])] {
            let problem = Problem::builder(3, pairs.clone()).unlisted(-1.0).groups(groups).build().unwrap();
            let mut solution = solve(&problem, &Settings::default()).unwrap();
            solution.join_ties(&problem);
            assert_eq!(solution.labels, labels);
        }
    }

    #[test]
    fn no_tie_is_left_that_could_be_joined_for_free() {
        let mut merges = 0;
        for seed in 0..600 {
            let (rng, n) = (&mut Rng::with_seed(seed), 3 + seed as u32 % 7);
            let cannot_link = vec![(0, rng.u32(1..n))];
            let sources = (0..if rng.bool() { n } else { 0 }).map(|_| rng.u32(..6)).collect();
            let rules = Rules { cannot_link, sources, ..Rules::default() };
            let problem = grouped_problem(rng, n as usize, &[0.0, 1.0, 2.0]).with_rules(rules).unwrap();
            let before = solve(&problem, &Settings::default().with_threads(1)).unwrap();
            let mut after = before.clone();
            after.join_ties(&problem);
            assert!(problem.allows(&after.labels) && problem.cost(&after.labels) == before.cost, "{seed}");
            merges += before.clusters - after.clusters;
            for tie in problem.pairs().filter(|pair| pair.weight == 0.0) {
                let [a, b] = [tie.u, tie.v].map(|v| after.labels[v as usize]);
                let joined: Vec<_> = after.labels.iter().map(|&label| if label == a { b } else { label }).collect();
                assert!(a == b || !problem.allows(&joined) || problem.cost(&joined) > after.cost, "{seed}");
            }
        }
        assert!(merges > 50, "{merges}");
    }
}
