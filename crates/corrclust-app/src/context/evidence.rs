//! What the scores say of each pair and each record at one threshold, whatever the strictness.

use corrclust::{Pair, Problem, Vertex, parallel};

use super::neighbours::{self, Rule};
use super::{Bits, Strictness, competes, probability, rivals, sides};
use crate::labels::Label;

/// The pairs with their bits in context, and the doubt of each record.
#[derive(Clone)]
pub(crate) struct Evidence {
    /// Ascending.
    pub pairs: Vec<Pair>,
    doubts: Vec<f64>,
    /// The pairs whose bits a label has overruled, ascending.
    pub overruled: Vec<(Vertex, Vertex)>,
}

/// Everything but the pairs that their evidence depends on.
#[derive(Clone, Copy)]
pub(crate) struct Circumstances<'a> {
    pub vertices: usize,
    pub bits: Bits,
    /// Those of the rules.
    pub sources: &'a [u32],
    pub labels: &'a [Label],
    pub rule: Rule,
}

impl Evidence {
    /// Takes ascending pairs with plain weights.
    pub fn new(mut pairs: Vec<Pair>, Circumstances { vertices, bits, sources, labels, rule }: Circumstances) -> Self {
        reweigh(&mut pairs, |_, weight| bits.of(weight));
        let leads = rivals::leads(vertices, &pairs, sources);
        if let Rule::Release03 { shift } = rule {
            reweigh(&mut pairs, |_, weight| weight + shift);
        }
        let sure = bits.sure(rule.shift());

        let doubts = doubts(vertices, &pairs, sure);
        let has_no_rivals = |pair: &Pair| !competes(pair.u, pair.v, sources);
        let gains = neighbours::gains(vertices, &pairs, sure, rule, has_no_rivals);
        let votes = sides::votes(vertices, &pairs, labels, has_no_rivals);
        reweigh(&mut pairs, |index, weight| {
            weight + f64::from(gains[index]) + leads.get(index).map_or(0.0, |&lead| rivals::gain(lead))
        });
        let mut overruled = Vec::new();
        for (index, vote) in votes {
            let pair = &mut pairs[index as usize];
            if vote != 0 && pair.weight * f64::from(vote) <= 0.0 {
                pair.weight = super::undiscounted(sides::OVERRULED_WEIGHT.copysign(vote.into()));
                overruled.push((pair.u, pair.v));
            }
        }
        overruled.sort_unstable();
        Self { pairs, doubts, overruled }
    }

    /// The weights at a strictness, with no rules yet.
    pub fn into_problem(mut self, strictness: Strictness) -> Result<Problem, corrclust::Error> {
        reweigh(&mut self.pairs, |_, bits| strictness.weight(bits));
        let masses: Vec<_> = self.doubts.into_iter().map(|doubt| strictness.mass(doubt)).collect();
        Problem::builder(masses.len(), self.pairs).unlisted(strictness.unlisted()).masses(masses).build()
    }
}

fn reweigh(pairs: &mut [Pair], weigh: impl Fn(usize, f64) -> f64 + Sync) {
    parallel::map_chunks(pairs, parallel::GRAIN, |first, chunk| {
        (first..).zip(chunk).for_each(|(index, pair)| pair.weight = weigh(index, pair.weight));
    });
}

/// For each record, the mean chance that one of its matches is false, where a sure one never is.
fn doubts(vertices: usize, pairs: &[Pair], sure: f64) -> Vec<f64> {
    let mut doubts = vec![(0.0, 0_u32); vertices];
    for pair in pairs.iter().filter(|pair| pair.weight > 0.0) {
        let doubt = if pair.weight < sure { probability(-pair.weight) } else { 0.0 };
        for end in [pair.u, pair.v] {
            doubts[end as usize].0 += doubt;
            doubts[end as usize].1 += 1;
        }
    }
    doubts.into_iter().map(|(sum, matches)| sum / f64::from(matches.max(1))).collect()
}
