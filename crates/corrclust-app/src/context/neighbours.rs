//! Two records of one entity match the same other records; the two ends of a false link do not.
//!
//! So a pair gains bits by the cosine of its records' neighbourhoods: their probabilities with the third records that
//! at least one of them matches. A pair with no such record on one side gains and loses nothing.

use corrclust::{Pair, Vertex, parallel};

use super::probability;
use super::rows::{Entry, Rows};

/// A pair of fewer bits is no neighbour, and is left as it is.
const NEAR_BITS: f64 = -4.0;
/// The bits for each unit of the cosine.
const GAIN_BITS: f64 = 8.0;
/// The cosine that speaks neither for a pair nor against it.
const NEUTRAL_COSINE: f64 = 0.3;
/// Neighbourhoods whose lengths multiply to this are half believed.
const HALF_BELIEVED: f64 = 0.5;
/// A match keeps this share of its bits. Records may share no neighbour just because those pairs were never compared.
const KEPT_SHARE: f64 = 0.2;
/// A longer row is sampled, so that the time stays linear in the pairs.
const MOST_COMPARED: usize = 64;
/// Each task needs a number for every record, so there are few.
const TASKS: usize = 32;
const LEAST_TASK: usize = 256;

/// Which rule gives the gains.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Rule {
    Today,
    /// What the certificates of release 0.3 speak of. Every third record counted, a match could gain without a shared
    /// one or lose all its bits, and labels could add a `shift` to the bits of all pairs.
    Release03 {
        shift: f64,
    },
}

impl Rule {
    pub fn shift(self) -> f64 {
        if let Self::Release03 { shift } = self { shift } else { 0.0 }
    }

    /// Whether a third record with this probability is a neighbour, whatever the other record says of it.
    fn counts(self, chance: f32) -> bool {
        chance > 0.5 || self != Self::Today
    }
}

/// The bits that each pair gains or loses, if `applies` to it and it has fewer than `sure`.
pub fn gains(
    vertices: usize,
    pairs: &[Pair],
    sure: f64,
    rule: Rule,
    applies: impl Fn(&Pair) -> bool + Sync,
) -> Vec<f32> {
    let is_open = |pair: &Pair| NEAR_BITS < pair.weight && pair.weight < sure && applies(pair);
    let mut gains = vec![0.0; pairs.len()];
    if !pairs.iter().any(is_open) {
        return gains;
    }
    let rows = Rows::new(vertices, pairs, |pair| pair.weight > NEAR_BITS, probability);
    let square = |entry: &Entry| if rule.counts(entry.value) { f64::from(entry.value).powi(2) } else { 0.0 };
    let squares: Vec<f64> = parallel::collect(vertices, |v| rows.of(v as Vertex).iter().map(square).sum());

    let parts = parallel::map_ranges(vertices, vertices.div_ceil(TASKS).max(LEAST_TASK), |range| {
        let (mut chances, mut found) = (vec![0.0_f32; vertices], Vec::new());
        for u in range.start as Vertex..range.end as Vertex {
            let row = rows.of(u);
            row.iter().for_each(|entry| chances[entry.other as usize] = entry.value);
            // The record with the longer row lays it out, and the shorter one is looked up in it.
            for entry in row.iter().filter(|entry| (rows.of(entry.other).len(), entry.other) < (row.len(), u)) {
                let pair = &pairs[entry.index as usize];
                if rows.of(entry.other).len() > 1 && is_open(pair) {
                    let squares = [u, entry.other].map(|end| (squares[end as usize] - square(entry)).max(0.0));
                    let gain = gain(pair.weight, &chances, rows.of(entry.other), squares, rule);
                    found.push((entry.index, gain as f32));
                }
            }
            row.iter().for_each(|entry| chances[entry.other as usize] = 0.0);
        }
        found
    });
    parts.into_iter().flatten().for_each(|(index, gain)| gains[index as usize] = gain);
    gains
}

/// `chances` and `row` are the two neighbourhoods, and `squares` those of the neighbours that each has without the pair.
fn gain(bits: f64, chances: &[f32], row: &[Entry], squares: [f64; 2], rule: Rule) -> f64 {
    let step = row.len().div_ceil(MOST_COMPARED);
    let (mut shared, mut near_misses, mut shares_match) = (0.0, [0.0; 2], false);
    for entry in row.iter().step_by(step) {
        let both = [chances[entry.other as usize], entry.value];
        if rule.counts(both[0].max(both[1])) {
            shared += f64::from(both[0] * both[1]);
            shares_match |= both[0].min(both[1]) > 0.5;
            for (sum, chance) in near_misses.iter_mut().zip(both).filter(|&(_, chance)| !rule.counts(chance)) {
                *sum += f64::from(chance).powi(2);
            }
        }
    }
    let whole = |sum: f64| sum * row.len() as f64 / row.len().div_ceil(step) as f64;
    let lengths = ((squares[0] + whole(near_misses[0])) * (squares[1] + whole(near_misses[1]))).sqrt();
    let gain = GAIN_BITS * (whole(shared).min(lengths) - NEUTRAL_COSINE * lengths) / (lengths + HALF_BELIEVED);
    if rule != Rule::Today && bits > 0.0 {
        return gain;
    }
    // Only a match that both have can lift a pair. So no cluster reaches beyond a connected component of the matches.
    let gain = if shares_match { gain } else { gain.min(0.0) };
    if bits > 0.0 { gain.max((KEPT_SHARE - 1.0) * bits) } else { gain }
}
