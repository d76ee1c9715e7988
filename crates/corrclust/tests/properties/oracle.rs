//! Costs and optima from the definition. Every sum is of terms that are not negative, so rounding errors stay small.

use corrclust::{Limits, Problem, Rules};

use crate::case::Case;

pub fn all_pairs(n: usize) -> impl Iterator<Item = (u32, u32)> {
    (0..n as u32).flat_map(|v| (0..v).map(move |u| (u, v)))
}

/// For each `u < v`, at `[v][u]`: what it costs to keep them apart, and together. Breaking a rule costs infinity.
fn prices(case: &Case) -> Vec<Vec<[f64; 2]>> {
    let (mass, group) = (|v| case.masses.get(v).unwrap_or(&1.0), |v| *case.groups.get(v).unwrap_or(&Problem::NO_GROUP));
    let unlisted = |u: usize, v: usize| match group(u) == group(v) && group(u) != Problem::NO_GROUP {
        true => 0.0,
        false => -case.unlisted * mass(u) * mass(v),
    };
    let mut prices: Vec<Vec<_>> = (0..case.n).map(|v| (0..v).map(|u| [0.0, unlisted(u, v)]).collect()).collect();
    let mut set = |(u, v): (u32, u32), together: bool, price| {
        prices[u.max(v) as usize][u.min(v) as usize][usize::from(together)] = price;
    };
    for pair in &case.pairs {
        set((pair.u, pair.v), false, pair.weight.max(0.0));
        set((pair.u, pair.v), true, (-pair.weight).max(0.0));
    }
    let sources = &case.rules.sources;
    let same_source = all_pairs(sources.len())
        .filter(|&(u, v)| sources[u as usize] == sources[v as usize] && sources[u as usize] != Rules::NO_SOURCE);
    let groups = case.rules.all_distinct.iter();
    let distinct = groups.flat_map(|group| all_pairs(group.len()).map(|(i, j)| (group[i as usize], group[j as usize])));
    same_source
        .chain(distinct)
        .chain(case.rules.cannot_link.iter().copied())
        .for_each(|pair| set(pair, true, f64::INFINITY));
    case.rules.must_link.iter().for_each(|&pair| set(pair, false, f64::INFINITY));
    prices
}

/// What a vertex with this label pays for its pairs with the earlier ones.
fn price_of(row: &[[f64; 2]], labels: &[u32], label: u32) -> f64 {
    row.iter().zip(labels).map(|(prices, &other)| prices[usize::from(other == label)]).sum()
}

/// The cost of a clustering, unless it breaks a rule.
pub fn cost(case: &Case, labels: &[u32]) -> Option<f64> {
    assert_eq!(labels.len(), case.n);
    let cost: f64 = prices(case).iter().zip(labels).map(|(row, &label)| price_of(row, labels, label)).sum();
    (cost.is_finite() && is_within(case.rules.limits, labels)).then_some(cost)
}

fn is_within(limits: Limits, labels: &[u32]) -> bool {
    let size = |label: &u32| labels.iter().filter(|&other| other == label).count() as u32;
    let clusters = (0..labels.len()).filter(|&v| !labels[..v].contains(&labels[v])).count() as u32;
    clusters <= limits.max_clusters
        && labels.iter().all(|label| (limits.min_size..=limits.max_size).contains(&size(label)))
}

/// The least cost and a clustering that has it, by enumeration. The cost is infinite if there is none.
pub fn optimum(case: &Case) -> (f64, Vec<u32>) {
    fn extend(prices: &[Vec<[f64; 2]>], limits: Limits, labels: &mut Vec<u32>, paid: f64, best: &mut (f64, Vec<u32>)) {
        let Some(row) = prices.get(labels.len()) else {
            if is_within(limits, labels) {
                *best = (paid, labels.clone());
            }
            return;
        };
        for label in 0..=labels.iter().max().map_or(0, |last| last + 1) {
            let paid = paid + price_of(row, labels, label);
            if paid < best.0 {
                labels.push(label);
                extend(prices, limits, labels, paid, best);
                labels.pop();
            }
        }
    }
    let mut best = (f64::INFINITY, Vec::new());
    extend(&prices(case), case.rules.limits, &mut Vec::new(), 0.0, &mut best);
    best
}

/// The greatest weight of a matching of rows to at most 16 columns, by dynamic programming over sets of columns.
pub fn best_assignment(weights: &[Vec<f64>], columns: usize) -> f64 {
    let mut best = vec![0.0_f64; 1 << columns];
    for row in weights {
        for set in (0..best.len()).rev() {
            let taken = (0..columns).filter(|column| set >> column & 1 == 1);
            best[set] = taken.map(|column| best[set ^ 1 << column] + row[column]).fold(best[set], f64::max);
        }
    }
    best[best.len() - 1]
}
