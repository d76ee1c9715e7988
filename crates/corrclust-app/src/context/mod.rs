//! Weights that read each score in the context of the other scores of its two records.
//!
//! Adding up log odds would be right if the scores were independent evidence. They are not: a record with one
//! garbled field scores low against all its true partners at once, and the sum then splits a true cluster. So:
//!
//! 1. Every score becomes bits above the threshold ([`bits`]).
//! 2. A pair gains or loses bits by what its records' other pairs say: whether they have the same neighbours
//!    ([`neighbours`]) or, where a record can have only one partner, whether it beats its rivals ([`rivals`]).
//! 3. By default a negative weight counts only in part ([`strictness`]).
//! 4. By default an unlisted pair counts against a cluster as far as its records' matches are doubtful. That ends
//!    chains of weak matches, and leaves records that are joined by sure ones together.
//! 5. A label also settles the pairs between the records that resemble its two ([`sides`]).
//!
//! Labels apart, a weight depends on nothing but the pairs of its two records, so that new records disturb only their
//! neighbours and Spark can weigh in batches. `docs/benchmarks.md` says how the constants were chosen.

mod bits;
mod evidence;
mod neighbours;
mod rivals;
mod rows;
mod sides;
mod strictness;

use std::sync::{Arc, OnceLock};

pub use bits::outlier_fence;
pub(crate) use bits::{Bits, greatest_typical};
use corrclust::{Pair, Problem, Vertex};
pub(crate) use evidence::{Circumstances, Evidence};
pub(crate) use neighbours::Rule;
pub(crate) use rivals::{MOST_LEAD, competes};
use serde::{Deserialize, Serialize};
pub(crate) use strictness::{Strictness, undiscounted};

use crate::choice::{Choice, Trial};
use crate::rules::Binding;

/// How the scores of a problem became its weights.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Context {
    /// From plain weights to bits.
    pub bits: Bits,
    /// The same as release 0.3 had it, for its certificates.
    pub released_bits: Bits,
    pub strictness: Strictness,
    /// Whether labels speak for similar records.
    pub hears_labels: bool,
    /// What labels have to say on the threshold and the strictness.
    pub choice: Choice,
    /// The plain weight of each of the problem's pairs, in their order.
    pub plain_weights: Vec<f64>,
    #[serde(skip)]
    pub cache: Cache,
    /// The pairs whose weight a label has overruled, ascending.
    pub overruled: Vec<(Vertex, Vertex)>,
    /// The plain weight of an unlisted pair.
    pub plain_unlisted: f64,
    /// How many listings repeated an earlier pair.
    pub combined_repeats: usize,
    /// How many were loops.
    pub dropped_loops: usize,
}

/// What is derived from a context once it has been needed.
#[derive(Clone, Debug, Default)]
pub(crate) struct Cache {
    /// The place of the first pair of each vertex among the plain weights.
    firsts: OnceLock<Vec<usize>>,
    /// The problem at the usual strictness.
    usual: OnceLock<Problem>,
    pub trial: OnceLock<Arc<Trial>>,
}

impl PartialEq for Cache {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Context {
    /// Weighs the pairs of a problem with plain weights, by the way to bits of today and of release 0.3.
    pub fn weigh(
        plain: Problem,
        [bits, released_bits]: [Bits; 2],
        binding: &Binding,
        options: &crate::Options,
    ) -> Result<(Problem, Self), corrclust::Error> {
        let mut pairs = Vec::with_capacity(plain.instance().pair_count());
        plain.pairs().for_each(|pair| pairs.push(pair));
        let mut context = Self {
            bits,
            released_bits,
            strictness: options.strictness.map_or(Strictness::USUAL, Strictness),
            hears_labels: !options.labels_as_rules,
            choice: Choice::before_labels(options),
            plain_weights: pairs.iter().map(|pair| pair.weight).collect(),
            cache: Cache::default(),
            overruled: Vec::new(),
            plain_unlisted: plain.unlisted(),
            combined_repeats: plain.combined_repeats(),
            dropped_loops: plain.dropped_loops(),
        };
        let circumstances = context.circumstances(&plain, binding);
        drop(plain);
        let mut evidence = Evidence::new(pairs, circumstances);
        context.overruled = std::mem::take(&mut evidence.overruled);
        Ok((evidence.into_problem(context.strictness)?, context))
    }

    /// Those under which the problem was weighed.
    pub fn circumstances<'a>(&self, problem: &Problem, binding: &'a Binding) -> Circumstances<'a> {
        let labels = if self.hears_labels { &binding.labels.answers[..] } else { &[] };
        let (vertices, sources) = (problem.vertex_count(), binding.sources());
        Circumstances { vertices, bits: self.bits, sources, labels, rule: Rule::Today }
    }

    /// The same problem at the usual strictness, where a weight still tells the bits of its pair.
    pub fn usual<'a>(&'a self, problem: &'a Problem, binding: &Binding) -> &'a Problem {
        if self.strictness == Strictness::USUAL {
            return problem;
        }
        self.cache.usual.get_or_init(|| {
            let evidence = Evidence::new(self.plain_pairs(problem).collect(), self.circumstances(problem, binding));
            let usual =
                evidence.into_problem(Strictness::USUAL).and_then(|usual| usual.with_rules(problem.rules().clone()));
            usual.expect("these pairs and rules have made a problem before")
        })
    }

    /// The pairs of the problem with their plain weights.
    pub fn plain_pairs(&self, problem: &Problem) -> impl Iterator<Item = Pair> {
        problem.pairs().zip(&self.plain_weights).map(|(pair, &weight)| Pair { weight, ..pair })
    }

    /// The plain weight of a listed pair.
    pub fn plain_weight(&self, problem: &Problem, u: Vertex, v: Vertex) -> Option<f64> {
        let (instance, first, second) = (problem.instance(), u.min(v), u.max(v));
        let later = |v: Vertex| &instance.listed(v)[instance.listed(v).partition_point(|&u| u < v)..];
        let count_up = |count: &mut usize, v| Some(std::mem::replace(count, *count + later(v).len()));
        let firsts = self.cache.firsts.get_or_init(|| instance.vertices().scan(0, count_up).collect());
        Some(self.plain_weights[firsts[first as usize] + later(first).binary_search(&second).ok()?])
    }
}

/// The probability of some log2 odds.
pub(crate) fn probability(bits: f64) -> f64 {
    1.0 / (1.0 + crate::maths::exp2(-bits))
}
