//! Seeded instances around a planted clustering.
//!
//! Pairs inside a cluster are real and all others are nonedges. Then some become fuzzy, and some of the rest flip.
//!
//! ```
//! use corrclust::generate::Recipe;
//!
//! let planted = Recipe { vertices: 100, noise: 5, ..Recipe::default() }.generate()?;
//! assert_eq!(planted.problem.cost(&planted.truth), 5.0);
//! # Ok::<(), corrclust::Error>(())
//! ```

#[cfg(test)]
mod tests;

use std::ops::Range;

use fastrand::Rng;
use hashbrown::HashMap;

use crate::model::{MAX_VERTICES, Vertex, renumber};
use crate::{Error, Pair, Problem, Repeats};

/// The most pairs that a recipe may list.
pub const MAX_PAIRS: u64 = 200_000_000;

/// What to generate. The same recipe always gives the same instance.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Recipe {
    /// The number of vertices.
    pub vertices: usize,
    /// The size of each cluster; the last may be smaller.
    pub cluster_size: usize,
    /// How many pairs contradict the planted clustering. About half are drawn inside clusters, the rest anywhere.
    pub noise: usize,
    /// Real pairs and flipped ones weigh from 1 to this, uniformly. Unlisted pairs weigh -1.
    pub max_weight: u32,
    /// Each vertex draws this many fuzzy partners among the vertices before it, about half in its own cluster.
    /// The fuzzy degeneracy is at most this.
    pub fuzzy_degeneracy: usize,
    /// Each cluster holds a fuzzy clique of this many vertices, or of all but one if it is too small.
    /// The fuzzy closure is at most 1. Not together with `fuzzy_degeneracy`.
    pub fuzzy_clique: usize,
    /// The seed of all random choices.
    pub seed: u64,
}

impl Default for Recipe {
    fn default() -> Self {
        Self { vertices: 100, cluster_size: 10, noise: 0, max_weight: 1, fuzzy_degeneracy: 0, fuzzy_clique: 0, seed: 0 }
    }
}

/// A generated instance.
#[derive(Clone, Debug)]
pub struct Planted {
    /// The instance, with its vertices in random order.
    pub problem: Problem,
    /// The planted cluster of each vertex. Its cost is the weight of the noise; a cheaper clustering may exist.
    pub truth: Vec<u32>,
}

/// The sign of each pair that is not as the clusters say, lower vertex first.
type Exceptions = HashMap<(Vertex, Vertex), i8>;

impl Recipe {
    /// Builds the instance.
    pub fn generate(&self) -> Result<Planted, Error> {
        self.check()?;
        let (mut rng, count) = (Rng::with_seed(self.seed), self.vertices as Vertex);
        let mut exceptions = self.draw_fuzzy(&mut rng);
        self.draw_noise(&mut rng, &mut exceptions)?;
        let mut outside: Vec<_> = exceptions.keys().copied().filter(|&(u, v)| !self.cluster(v).contains(&u)).collect();
        outside.sort_unstable();
        let inside = (0..count).flat_map(|v| (self.cluster(v).start..v).map(move |u| (u, v)));

        // Unlike `Rng::shuffle`, this draws the same numbers on 32-bit and 64-bit machines.
        let mut names: Vec<_> = (0..count).collect();
        (1..count).for_each(|v| names.swap(v as usize, rng.u32(..=v) as usize));
        let pairs = inside.chain(outside).filter_map(|(u, v)| {
            let sign = exceptions.get(&(u, v)).copied().unwrap_or(i8::from(!self.in_fuzzy_clique(u, v)));
            let weight = f64::from(sign) * f64::from(rng.u32(1..=self.max_weight));
            (weight != -1.0).then(|| Pair::new(names[u as usize], names[v as usize], weight))
        });
        let problem = Problem::new(self.vertices, pairs.collect(), -1.0, Repeats::Mean)?;
        let mut truth = vec![0; self.vertices];
        (0..count).for_each(|v| truth[names[v as usize] as usize] = self.cluster(v).start);
        renumber(&mut truth);
        Ok(Planted { problem, truth })
    }

    fn check(&self) -> Result<(), Error> {
        if self.vertices > MAX_VERTICES {
            return Err(Error::TooManyVertices(self.vertices));
        }
        let mates = self.cluster_size.min(self.vertices).saturating_sub(1) as u128;
        let pairs = self.vertices as u128 * (mates + 2 * self.fuzzy_degeneracy as u128) / 2 + self.noise as u128;
        if self.cluster_size == 0 || self.max_weight == 0 {
            Err(GeneratorFault::Zero.into())
        } else if self.fuzzy_degeneracy > 0 && self.fuzzy_clique > 0 {
            Err(GeneratorFault::TwoKindsOfFuzzyPairs.into())
        } else if pairs > MAX_PAIRS.into() {
            Err(GeneratorFault::TooManyPairs(pairs).into())
        } else {
            Ok(())
        }
    }

    /// The cluster of `v`, before the vertices are shuffled.
    fn cluster(&self, v: Vertex) -> Range<Vertex> {
        let size = self.cluster_size.min(self.vertices) as Vertex;
        let start = v - v % size;
        start..(start + size).min(self.vertices as Vertex)
    }

    /// Whether `u < v` both lie in the fuzzy clique at the start of a cluster.
    fn in_fuzzy_clique(&self, u: Vertex, v: Vertex) -> bool {
        let cluster = self.cluster(v);
        cluster.contains(&u) && ((v - cluster.start) as usize) < self.fuzzy_clique.min(cluster.len() - 1)
    }

    fn draw_fuzzy(&self, rng: &mut Rng) -> Exceptions {
        let mut fuzzy = Exceptions::new();
        for v in 1..self.vertices as Vertex {
            for _ in 0..self.fuzzy_degeneracy {
                let start = self.cluster(v).start;
                let first = if start < v && rng.bool() { start } else { 0 };
                fuzzy.insert((rng.u32(first..v), v), 0);
            }
        }
        fuzzy
    }

    fn draw_noise(&self, rng: &mut Rng, exceptions: &mut Exceptions) -> Result<(), Error> {
        let count = self.vertices as Vertex;
        let in_clique = |v: Vertex| (v > 0 && self.in_fuzzy_clique(v - 1, v)).then(|| v - self.cluster(v).start);
        let fuzzy = exceptions.len() as u64 + (0..count).filter_map(in_clique).map(u64::from).sum::<u64>();
        let most = (u64::from(count) * u64::from(count.saturating_sub(1)) / 2 - fuzzy) / 2;
        if self.noise as u64 > most {
            return Err(GeneratorFault::TooMuchNoise(most).into());
        }
        let wanted = exceptions.len() + self.noise;
        while exceptions.len() < wanted {
            let a = rng.u32(..count);
            let partners = if rng.bool() { self.cluster(a) } else { 0..count };
            let b = rng.u32(partners);
            let (u, v) = (a.min(b), a.max(b));
            if u != v && !self.in_fuzzy_clique(u, v) {
                exceptions.entry((u, v)).or_insert(if self.cluster(v).contains(&u) { -1 } else { 1 });
            }
        }
        Ok(())
    }
}

/// Why an instance cannot be generated.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages document the variants")]
pub enum GeneratorFault {
    #[error("the cluster size and the greatest weight must be at least 1")]
    Zero,
    #[error("choose fuzzy pairs of bounded degeneracy or fuzzy cliques, not both")]
    TwoKindsOfFuzzyPairs,
    #[error("this would list up to {0} pairs, more than the limit of {MAX_PAIRS}")]
    TooManyPairs(u128),
    #[error("the noise may be at most {0}: half the pairs that are not fuzzy")]
    TooMuchNoise(u64),
}
