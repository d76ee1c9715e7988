//! Summing the evidence between records, in the weights as they were given.
//!
//! The solver's integer units may be too coarse for a light pair that stands beside a very heavy one, so
//! explanations do not use them.

use hashbrown::HashMap;

use super::Clustering;
use crate::Label;
use crate::{Pair, Problem, Vertex};

/// A sum this much smaller than its terms is their rounding error.
const ROUNDING: f64 = 1e-13;

/// The evidence between two sets of records.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Evidence {
    /// How many pairs are positive.
    pub positive_pairs: u64,
    /// Their weight.
    pub positive: f64,
    /// How many listed pairs are negative.
    pub negative_pairs: u64,
    /// Their weight, zero or less.
    pub negative: f64,
    /// How many pairs are not listed.
    pub unlisted_pairs: u64,
    /// Their weight, zero or less.
    pub unlisted: f64,
}

impl Evidence {
    /// What the two sets save by being together instead of apart.
    pub fn net(&self) -> f64 {
        self.positive + self.negative + self.unlisted
    }

    fn absolute(&self) -> f64 {
        self.positive - self.negative - self.unlisted
    }
}

/// The weight of each listed pair as it was given, in the order of the instance's rows.
#[derive(Clone, Debug)]
pub(super) struct GivenWeights {
    starts: Vec<usize>,
    weights: Vec<f64>,
}

impl GivenWeights {
    fn new(problem: &Problem) -> Self {
        let instance = problem.instance();
        let mut starts = vec![0];
        instance.vertices().for_each(|v| starts.push(starts[v as usize] + instance.listed(v).len()));
        let (mut slots, mut weights) = (starts.clone(), vec![0.0; 2 * instance.pair_count()]);
        problem.pairs().for_each(|Pair { u, v, weight }| {
            for end in [u, v] {
                weights[slots[end as usize]] = weight;
                slots[end as usize] += 1;
            }
        });
        Self { starts, weights }
    }
}

/// The mass of each cluster, and of each fuzzy group or side of a layer within it.
#[derive(Clone, Debug)]
pub(super) struct ClusterTotals {
    whole: Vec<f64>,
    by_group: HashMap<(u32, u32), f64>,
}

impl ClusterTotals {
    fn new(clustering: &Clustering) -> Self {
        let mut totals = Self { whole: vec![0.0; clustering.sizes().len()], by_group: HashMap::new() };
        for (v, &label) in (0..).zip(clustering.labels()) {
            let mass = clustering.problem.mass(v);
            totals.whole[label as usize] += mass;
            let in_group = group(clustering.problem, v).map(|group| (group, mass));
            for (group, mass) in in_group.into_iter().chain(clustering.problem.layers().sides(v)) {
                *totals.by_group.entry((label, group)).or_default() += mass;
            }
        }
        totals
    }
}

fn group(problem: &Problem, v: Vertex) -> Option<u32> {
    problem.groups().get(v as usize).copied().filter(|&group| group != Problem::NO_GROUP)
}

impl Clustering<'_> {
    /// The listed pairs of `v`, each with `v` first, ascending.
    pub fn pairs_of(&self, v: Vertex) -> impl Iterator<Item = Pair> {
        let given = self.given_row(v);
        self.problem.instance().neighbours(v).enumerate().map(move |(index, (u, units))| {
            Pair::new(v, u, given.map_or_else(|| self.problem.to_real(units), |row| row[index]))
        })
    }

    /// Those of them that lead into a cluster. The others are not weighed, which would miss the cache for each.
    pub(super) fn pairs_into(&self, v: Vertex, label: Label) -> impl Iterator<Item = Pair> {
        let inside = self.problem.instance().listed(v).iter().filter(move |&&u| self.label(u) == label);
        inside.filter_map(move |&u| Some(Pair::new(v, u, self.listed_weight(v, u)?)))
    }

    /// The weight of two records, if their pair is listed.
    pub fn listed_weight(&self, u: Vertex, v: Vertex) -> Option<f64> {
        let instance = self.problem.instance();
        let index = instance.listed(u).binary_search(&v).ok()?;
        Some(self.given_row(u).map_or_else(|| self.problem.to_real(instance.weight(u, v)), |row| row[index]))
    }

    /// The weight of two distinct records, listed or not.
    pub(super) fn weight(&self, u: Vertex, v: Vertex) -> f64 {
        self.listed_weight(u, v).unwrap_or_else(|| self.problem.unlisted_weight(u, v))
    }

    /// `None` where the units hold the weights exactly.
    fn given_row(&self, v: Vertex) -> Option<&[f64]> {
        if self.problem.is_exact() {
            return None;
        }
        let GivenWeights { starts, weights } = self.given_weights.get_or_init(|| GivenWeights::new(self.problem));
        Some(&weights[starts[v as usize]..starts[v as usize + 1]])
    }

    /// What `v` and the other members of a cluster would weigh if none of their pairs were listed.
    pub(super) fn weight_if_unlisted(&self, v: Vertex, label: Label) -> f64 {
        if self.problem.unlisted() == 0.0 {
            return 0.0;
        }
        let (totals, mass) = (self.totals.get_or_init(|| ClusterTotals::new(self)), self.problem.mass(v));
        let layers = self.problem.layers();
        if !layers.is_empty() {
            let opposite = |side: u32| totals.by_group.get(&(label, side ^ 1)).copied().unwrap_or(0.0);
            let own = if self.label(v) == label { layers.product(v, v) } else { 0.0 };
            let all: f64 = layers.sides(v).map(|(side, mass)| mass * opposite(side)).sum();
            return self.problem.unlisted() * (all - own).max(0.0);
        }
        let exempt = match group(self.problem, v) {
            Some(group) => totals.by_group.get(&(label, group)).copied().unwrap_or(0.0),
            None if self.label(v) == label => mass,
            None => 0.0,
        };
        self.problem.unlisted() * mass * (totals.whole[label as usize] - exempt)
    }

    /// The evidence between some records and the other members of a cluster, given the listed pairs between them.
    pub(super) fn evidence(&self, records: &[Vertex], label: Label, listed: impl Iterator<Item = Pair>) -> Evidence {
        let mut sum = Evidence::default();
        for &v in records {
            sum.unlisted_pairs += self.members(label).len() as u64 - u64::from(self.label(v) == label);
            sum.unlisted += self.weight_if_unlisted(v, label);
        }
        let if_all_unlisted = -sum.unlisted;
        for Pair { u, v, weight } in listed {
            sum.unlisted_pairs -= 1;
            sum.unlisted -= self.problem.unlisted_weight(u, v);
            sum.positive_pairs += u64::from(weight > 0.0);
            sum.negative_pairs += u64::from(weight < 0.0);
            sum.positive += weight.max(0.0);
            sum.negative += weight.min(0.0);
        }
        Evidence {
            positive: self.rounded(sum.positive, 0.0),
            negative: self.rounded(sum.negative, 0.0),
            unlisted: if sum.unlisted_pairs == 0 { 0.0 } else { self.rounded(sum.unlisted, if_all_unlisted) },
            ..sum
        }
    }

    /// How much the cost rises if a record gives up one evidence for another.
    pub(super) fn extra_cost(&self, here: &Evidence, there: &Evidence) -> f64 {
        self.rounded(here.net() - there.net(), here.absolute() + there.absolute())
    }

    /// A sum of weights less its rounding error, so that a tie is exactly 0. Its terms add up to about `absolute`.
    pub(super) fn rounded(&self, sum: f64, absolute: f64) -> f64 {
        if self.problem.is_exact() {
            return self.problem.to_real((sum / self.problem.to_real(1)).round() as i64);
        }
        if sum.abs() <= ROUNDING * absolute { 0.0 } else { sum }
    }
}
