//! A problem as a user states it: real weights, possibly repeated pairs, and hard rules.

use super::scale::Scale;
use super::{Instance, MAX_PAIRS, MAX_VERTICES, Rules, Vertex, Weight};
use crate::Error;

/// Evidence on two vertices. Positive: the same; negative: different; zero: unknown.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pair {
    /// One vertex.
    pub u: Vertex,
    /// The other.
    pub v: Vertex,
    /// The signed weight.
    pub weight: f64,
}

impl Pair {
    /// The pair `u`, `v` with this weight.
    pub fn new(u: Vertex, v: Vertex, weight: f64) -> Self {
        Self { u, v, weight }
    }
}

/// The weight of a pair that is listed more than once, in either direction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Repeats {
    /// The mean of its weights.
    #[default]
    Mean,
    /// Their sum.
    Sum,
    /// The least.
    Min,
    /// The greatest.
    Max,
}

impl Repeats {
    /// Sorting first makes the rounding independent of the order of the rows.
    fn combine(self, listings: &mut [Pair]) -> f64 {
        listings.sort_unstable_by(|a, b| a.weight.total_cmp(&b.weight));
        let (least, greatest) = (listings[0].weight, listings[listings.len() - 1].weight);
        let sum: f64 = listings.iter().map(|pair| pair.weight).sum();
        match self {
            Self::Mean => (sum / listings.len() as f64).clamp(least, greatest),
            Self::Sum => sum,
            Self::Min => least,
            Self::Max => greatest,
        }
    }
}

/// A checked problem: vertices `0..n`, weighted pairs, the weight of all other pairs, and hard rules.
#[derive(Clone, Debug)]
pub struct Problem {
    instance: Instance,
    pub(super) scale: Scale,
    /// The weights as given, in the order of `instance.pairs()`. Empty if the scale is exact.
    pub(super) real_weights: Vec<f64>,
    unlisted: f64,
    pub(super) rules: Rules,
    /// The cap, if this came from [`Self::capped`].
    pub(crate) cap: Option<f64>,
    loops: usize,
    repeats: usize,
}

impl Problem {
    /// Checks the input, drops loops and combines repeated pairs. `unlisted` is zero or negative.
    pub fn new(vertices: usize, mut pairs: Vec<Pair>, unlisted: f64, repeats: Repeats) -> Result<Self, Error> {
        if vertices > MAX_VERTICES {
            return Err(Error::TooManyVertices(vertices));
        }
        if pairs.len() > MAX_PAIRS {
            return Err(Error::TooManyPairs(pairs.len()));
        }
        if !(unlisted <= 0.0 && unlisted.is_finite()) {
            return Err(Error::Invalid(format!("the unlisted weight must be zero or negative, not {unlisted}")));
        }
        for (index, pair) in pairs.iter_mut().enumerate() {
            (pair.u, pair.v) = (pair.u.min(pair.v), pair.u.max(pair.v));
            if pair.v as usize >= vertices {
                return Err(Error::VertexOutOfRange { vertex: pair.v, count: vertices });
            }
            if !pair.weight.is_finite() {
                return Err(Error::NotFinite(index));
            }
        }
        let given = pairs.len();
        pairs.retain(|pair| pair.u != pair.v);
        let proper = pairs.len();
        sort_pairs(&mut pairs, vertices);
        combine_repeats(&mut pairs, repeats);

        let weights = pairs.iter().map(|pair| pair.weight);
        let total = weights.clone().map(f64::abs).sum::<f64>() - unlisted * (vertices as f64).powi(2) / 2.0;
        let scale = Scale::choose(weights.clone().chain([unlisted]), total.max(-unlisted))?;
        let scaled = pairs.iter().map(|pair| (pair.u, pair.v, scale.to_units(pair.weight)));
        let instance = Instance::from_sorted_pairs(vertices, scaled, scale.to_units(unlisted));
        let distinct = pairs.len();
        pairs.truncate(if scale.exact { 0 } else { distinct });
        // Collecting from the pairs reuses their memory.
        let mut real_weights: Vec<f64> = pairs.into_iter().map(|pair| pair.weight).collect();
        real_weights.shrink_to_fit();
        Ok(Self {
            instance,
            scale,
            real_weights,
            unlisted,
            rules: Rules::default(),
            cap: None,
            loops: given - proper,
            repeats: proper - distinct,
        })
    }

    /// Sets the hard rules, or says how they contradict each other.
    pub fn with_rules(self, rules: Rules) -> Result<Self, Error> {
        rules.check(self.vertex_count())?;
        Ok(Self { rules, ..self })
    }

    /// The number of vertices.
    pub fn vertex_count(&self) -> usize {
        self.instance.vertex_count()
    }

    /// Every listed pair once, with `u < v`, ascending.
    pub fn pairs(&self) -> impl Iterator<Item = Pair> + Clone + '_ {
        self.instance.pairs().enumerate().map(|(index, (u, v, units))| {
            Pair::new(u, v, self.real_weights.get(index).copied().unwrap_or_else(|| self.to_real(units)))
        })
    }

    /// The weight of every pair that is not listed.
    pub fn unlisted(&self) -> f64 {
        self.unlisted
    }

    /// The hard rules.
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// The weights in integer units, without the rules.
    pub fn instance(&self) -> &Instance {
        &self.instance
    }

    /// A weight or cost of [`Self::instance`] on the scale of the input.
    pub fn to_real(&self, units: Weight) -> f64 {
        units as f64 / self.scale.factor
    }

    /// Whether all weights are whole numbers, so that [`Self::instance`] holds them as they are.
    pub fn is_integral(&self) -> bool {
        self.scale == Scale { factor: 1.0, exact: true }
    }

    /// How many pairs of a vertex with itself were dropped.
    pub fn dropped_loops(&self) -> usize {
        self.loops
    }

    /// How many listings repeated an earlier pair.
    pub fn combined_repeats(&self) -> usize {
        self.repeats
    }

    /// The cost of a clustering, given as one label below the vertex count for each vertex. Rules play no part.
    pub fn cost(&self, labels: &[u32]) -> f64 {
        if self.scale.exact {
            return self.to_real(self.instance.cost(labels));
        }
        let (mut cost, mut unlisted_inside) = (0.0, self.instance.pairs_inside(labels));
        self.pairs().for_each(|Pair { u, v, weight }| {
            let together = labels[u as usize] == labels[v as usize];
            unlisted_inside -= u64::from(together);
            cost += if together { -weight } else { weight }.max(0.0);
        });
        cost - self.unlisted * unlisted_inside as f64
    }
}

/// Takes an instance with no sizes, base cost or rules as a problem with whole weights.
impl From<Instance> for Problem {
    fn from(instance: Instance) -> Self {
        let (scale, unlisted) = (Scale { factor: 1.0, exact: true }, instance.unlisted() as f64);
        Self {
            instance,
            scale,
            real_weights: Vec::new(),
            unlisted,
            rules: Rules::default(),
            cap: None,
            loops: 0,
            repeats: 0,
        }
    }
}

/// Sorts by `(u, v)`: one counting pass into ranges of `u` that fit the cache, then each range alone.
fn sort_pairs(pairs: &mut Vec<Pair>, vertices: usize) {
    let key = |pair: &Pair| u64::from(pair.u) << 32 | u64::from(pair.v);
    if pairs.is_sorted_by_key(key) {
        return;
    }
    let buckets = (pairs.len() / 16).clamp(1, 1 << 12);
    let shift = vertices.div_ceil(buckets).next_power_of_two().trailing_zeros();
    let mut starts = vec![0; buckets + 1];
    for pair in &*pairs {
        starts[(pair.u >> shift) as usize + 1] += 1;
    }
    for bucket in 1..=buckets {
        starts[bucket] += starts[bucket - 1];
    }
    let (mut sorted, mut slots) = (vec![Pair::default(); pairs.len()], starts.clone());
    for pair in &*pairs {
        let slot = &mut slots[(pair.u >> shift) as usize];
        sorted[*slot] = *pair;
        *slot += 1;
    }
    *pairs = sorted;
    for range in starts.windows(2) {
        pairs[range[0]..range[1]].sort_unstable_by_key(key);
    }
}

fn combine_repeats(pairs: &mut Vec<Pair>, repeats: Repeats) {
    let same = |a: &Pair, b: &Pair| (a.u, a.v) == (b.u, b.v);
    for listings in pairs.chunk_by_mut(same).filter(|listings| listings.len() > 1) {
        listings[0].weight = repeats.combine(listings);
    }
    pairs.dedup_by(|a, b| same(a, b));
}
