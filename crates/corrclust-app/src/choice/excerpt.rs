//! A part of a large input that is small enough to be clustered under every setting.
//!
//! It is made of regions. Each grows from a random record along its best pair, and so takes in a whole cluster before
//! it leaves it. The ids decide what is random, so new records hardly change the excerpt, and earlier answers still
//! fall within it.

use std::collections::BinaryHeap;

use corrclust::{Pair, Problem, Vertex, parallel};
use corrclust_io::Ids;

use crate::context::Context;

/// The size of an input is its pairs, and this many for each record, which takes that much longer to cluster.
const RECORD_SIZE: usize = 4;
/// An input of up to this size is taken whole. Of a larger one it is that much, or else the share below.
const WHOLE_SIZE: usize = 700_000;
const LEAST_SHARE: f64 = 0.1;
/// The excerpt has at least this many regions, so that one giant component does not fill it.
const LEAST_REGIONS: usize = 16;
/// A region does not grow along a pair of fewer bits.
const LEAST_BITS: f64 = -3.0;

pub(super) struct Excerpt {
    /// Ascending.
    pub records: Vec<Vertex>,
    /// All pairs among them, ascending, with their plain weights. Their ends are places in `records`.
    pub pairs: Vec<Pair>,
    /// How many times as large the input is.
    pub scale: f64,
}

impl Excerpt {
    /// `bits` are those of a plain weight.
    pub fn new(problem: &Problem, context: &Context, ids: &Ids, bits: impl Fn(f64) -> f64) -> Self {
        let all = problem.instance().pair_count() + RECORD_SIZE * ids.len();
        let wanted = WHOLE_SIZE.max((LEAST_SHARE * all as f64) as usize);
        let is_taken = match all <= wanted {
            true => vec![true; ids.len()],
            false => regions(problem, ids, wanted, |u, v| context.plain_weight(problem, u, v).map_or(0.0, &bits)),
        };
        let records: Vec<_> = (0..ids.len() as Vertex).filter(|&v| is_taken[v as usize]).collect();
        let places: Vec<_> = parallel::starts(is_taken.iter().map(|&is_taken| Vertex::from(is_taken))).collect();
        let pairs = context.plain_pairs(problem).filter(|pair| is_taken[pair.u as usize] && is_taken[pair.v as usize]);
        let pairs = pairs.map(|pair| Pair::new(places[pair.u as usize], places[pair.v as usize], pair.weight));
        Self { records, pairs: pairs.collect(), scale: (all as f64 / wanted as f64).max(1.0) }
    }
}

/// Whether each record is taken. Those that are have about the size `wanted`, where a pair counts half for each end.
fn regions(problem: &Problem, ids: &Ids, wanted: usize, bits: impl Fn(Vertex, Vertex) -> f64) -> Vec<bool> {
    let mut seeds = parallel::collect(ids.len(), |v| (scrambled(&ids.name(v as Vertex)), v as Vertex));
    seeds.sort_unstable();
    let (mut is_taken, mut ends, mut frontier) = (vec![false; ids.len()], 0, BinaryHeap::new());
    for (_, seed) in seeds {
        let most_ends = (2 * wanted).min(ends + 2 * wanted / LEAST_REGIONS);
        frontier.clear();
        frontier.push((0, seed));
        while let Some((_, v)) = frontier.pop().filter(|_| ends < most_ends) {
            if std::mem::replace(&mut is_taken[v as usize], true) {
                continue;
            }
            let others = problem.instance().listed(v);
            // A hub counts for no more than a small part of a region, or it would be left without its records.
            ends += 2 * RECORD_SIZE + others.len().min(wanted / LEAST_REGIONS.pow(2));
            let open = others.iter().filter(|&&u| !is_taken[u as usize]).map(|&u| (bits(u, v) - LEAST_BITS, u));
            // Positive numbers sort as their bits do.
            frontier.extend(open.filter(|&(lead, _)| lead > 0.0).map(|(lead, u)| ((lead as f32).to_bits(), u)));
        }
    }
    is_taken
}

/// A hash that is the same in every release and on every machine.
fn scrambled(name: &str) -> u64 {
    let mix = |hash: u64, byte: u8| ((hash ^ hash >> 29) ^ u64::from(byte)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    name.bytes().chain([0]).fold(1, mix)
}
