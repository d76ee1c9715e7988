//! A problem as a user states it: real weights, possibly repeated pairs, masses, groups and hard rules.

use std::ops::Range;
use std::sync::Arc;

use hashbrown::HashMap;

use super::scale::Scale;
use super::{Instance, Label, Layers, Limits, MainPairs, ProblemBuilder, Rules, Units, Vertex, Weight};
use crate::Error;
use crate::work::parallel;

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
    #[inline]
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
    pub(crate) fn combine(self, weights: &mut [f64]) -> f64 {
        weights.sort_unstable_by(f64::total_cmp);
        let (least, greatest) = (weights[0], weights[weights.len() - 1]);
        let sum: f64 = weights.iter().sum();
        match self {
            Self::Mean => (sum / weights.len() as f64).clamp(least, greatest),
            Self::Sum => sum,
            Self::Min => least,
            Self::Max => greatest,
        }
    }
}

/// A checked problem: vertices `0..n`, weighted pairs, the weight of all other pairs, and hard rules.
#[derive(Clone, Debug)]
pub struct Problem {
    pub(super) instance: Arc<Instance>,
    pub(super) scale: Scale,
    pub(super) units: Units,
    /// The absolute weight that the scale leaves room for.
    pub(super) total: f64,
    /// For each of the instance's blocks, the weights of its pairs as given. Empty if the scale is exact.
    pub(super) real_weights: Vec<Vec<f64>>,
    pub(super) unlisted: f64,
    pub(super) masses: Vec<f64>,
    pub(super) groups: Vec<u32>,
    pub(super) layers: Layers,
    pub(super) rules: Rules,
    /// The pairs through which clusters must be connected, if some are lifted.
    pub(super) main: Option<Arc<MainPairs>>,
    pub(super) loops: usize,
    pub(super) repeats: usize,
}

impl Problem {
    /// The group of a vertex that is in none.
    pub const NO_GROUP: u32 = u32::MAX;

    /// Checks the input, drops loops and combines repeated pairs. `unlisted` is zero or negative.
    pub fn new(vertices: usize, pairs: Vec<Pair>, unlisted: f64, repeats: Repeats) -> Result<Self, Error> {
        Self::builder(vertices, pairs).unlisted(unlisted).repeats(repeats).build()
    }

    /// Begins a problem that may have masses and fuzzy groups.
    ///
    /// ```
    /// use corrclust::{Pair, Problem};
    ///
    /// let builder = Problem::builder(4, vec![Pair::new(0, 1, 2.0)]).unlisted(-0.5);
    /// let problem = builder.masses(vec![1.0, 1.0, 2.0, 3.0]).groups(vec![0, 1, 0, 1]).build()?;
    /// assert_eq!((problem.unlisted_weight(2, 3), problem.unlisted_weight(1, 3)), (-3.0, 0.0));
    /// # Ok::<(), corrclust::Error>(())
    /// ```
    pub fn builder(vertices: usize, pairs: Vec<Pair>) -> ProblemBuilder {
        ProblemBuilder::new(vertices, pairs)
    }

    /// An instance with no masses, groups, base cost or rules as a problem with whole weights.
    pub(crate) fn from_instance(instance: Instance) -> Self {
        Self {
            scale: Scale::whole(instance.unlisted()),
            units: Units::default(),
            total: 0.0,
            real_weights: Vec::new(),
            unlisted: instance.unlisted() as f64,
            masses: Vec::new(),
            groups: Vec::new(),
            layers: Layers::default(),
            rules: Rules::default(),
            main: None,
            loops: 0,
            repeats: 0,
            instance: Arc::new(instance),
        }
    }

    /// The same pairs with other masses and groups; see [`ProblemBuilder`].
    pub fn with_masses_and_groups(self, masses: Vec<f64>, groups: Vec<u32>) -> Result<Self, Error> {
        let builder = Self::builder(self.vertex_count(), self.pairs().collect()).unlisted(self.unlisted);
        drop((self.instance, self.real_weights));
        let restated = builder.masses(masses).groups(groups).build()?;
        Ok(Self { rules: self.rules, main: self.main, loops: self.loops, repeats: self.repeats, ..restated })
    }

    /// Sets the hard rules, or says how they contradict each other.
    pub fn with_rules(self, rules: Rules) -> Result<Self, Error> {
        rules.check(self.vertex_count())?;
        self.main.iter().try_for_each(|main| main.check_must_links(&rules.must_link))?;
        if self.units.by_component && rules != self.rules {
            return Err(Error::RulesAfterUnits);
        }
        Ok(Self { rules, ..self })
    }

    /// The same problem with no least size and any number of clusters.
    pub(crate) fn without_forced_joins(&self) -> Self {
        let mut relaxed = self.clone();
        relaxed.rules.limits = Limits { max_size: self.rules.limits.max_size, ..Limits::NONE };
        relaxed
    }

    /// The number of vertices.
    pub fn vertex_count(&self) -> usize {
        self.instance.vertex_count()
    }

    /// Every listed pair once, with `u < v`, ascending.
    pub fn pairs(&self) -> impl Iterator<Item = Pair> + Clone + '_ {
        self.instance.blocks().into_iter().enumerate().flat_map(|(index, block)| self.pairs_of_block(index, block))
    }

    /// Folds consecutive runs of [`Self::pairs`], side by side.
    pub(crate) fn fold_pairs<R: Clone + Send + Sync>(&self, start: R, step: impl Fn(R, Pair) -> R + Sync) -> Vec<R> {
        let blocks = self.instance.blocks().into_iter().enumerate();
        parallel::map_tasks(blocks, |(index, block)| self.pairs_of_block(index, block).fold(start.clone(), &step))
    }

    /// What some of [`Self::pairs`] map to, in their order.
    pub(crate) fn collect_pairs<T: Copy + Default + Send + Sync>(
        &self,
        map: impl Fn(Pair) -> Option<T> + Sync,
    ) -> Vec<T> {
        parallel::concat(self.fold_pairs(Vec::new(), |mut found, pair| {
            found.extend(map(pair));
            found
        }))
    }

    fn pairs_of_block(&self, index: usize, block: Range<Vertex>) -> impl Iterator<Item = Pair> + Clone + '_ {
        let given = self.real_weights.get(index);
        let real = move |(i, (u, v, units))| {
            Pair::new(u, v, given.map_or_else(|| self.to_real(units), |given: &Vec<f64>| given[i]))
        };
        self.instance.pairs_from(block).enumerate().map(real)
    }

    /// The weight of an unlisted pair whose ends have a mass of 1 and share no group.
    pub fn unlisted(&self) -> f64 {
        self.unlisted
    }

    /// What two distinct vertices weigh if they are not listed.
    #[inline]
    pub fn unlisted_weight(&self, u: Vertex, v: Vertex) -> f64 {
        if !self.layers.is_empty() {
            return self.unlisted * self.layers.product(u, v);
        }
        if self.share_a_group(u, v) { 0.0 } else { self.unlisted * self.mass(u) * self.mass(v) }
    }

    /// The mass of a vertex.
    pub fn mass(&self, v: Vertex) -> f64 {
        self.masses.get(v as usize).copied().unwrap_or(1.0)
    }

    /// The mass of each vertex. Empty if all are 1, or if unlisted pairs weigh nothing anyway.
    pub fn masses(&self) -> &[f64] {
        &self.masses
    }

    /// The fuzzy group of each vertex. Empty if none has one, or if unlisted pairs weigh nothing anyway.
    pub fn groups(&self) -> &[u32] {
        &self.groups
    }

    /// The masses in the layers of a directed or layered network. They sum to the mass of each vertex.
    pub fn layers(&self) -> &Layers {
        &self.layers
    }

    /// Refuses layers on behalf of something that knows only masses and groups.
    pub fn check_unlayered(&self, what: &'static str) -> Result<(), Error> {
        if self.layers.is_empty() { Ok(()) } else { Err(Error::Layered(what)) }
    }

    /// Begins a problem on some of the vertices, ascending, whose unlisted pairs weigh what they do here.
    pub(crate) fn part_builder(&self, members: &[Vertex], pairs: Vec<Pair>) -> ProblemBuilder {
        let masses = members.iter().filter_map(|&v| self.masses.get(v as usize).copied()).collect();
        let groups = members.iter().filter_map(|&v| self.groups.get(v as usize).copied()).collect();
        let builder = Self::builder(members.len(), pairs).unlisted(self.unlisted);
        builder.masses(masses).groups(groups).layers(self.layers.induced(members))
    }

    fn group(&self, v: Vertex) -> Option<u32> {
        self.groups.get(v as usize).copied().filter(|&group| group != Self::NO_GROUP)
    }

    fn share_a_group(&self, u: Vertex, v: Vertex) -> bool {
        self.group(u).is_some() && self.group(u) == self.group(v)
    }

    /// The hard rules.
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// The weights in integer units, without the rules.
    pub fn instance(&self) -> &Instance {
        &self.instance
    }

    pub(crate) fn shared_instance(&self) -> Arc<Instance> {
        self.instance.clone()
    }

    /// A weight or cost of [`Self::instance`] on the scale of the input.
    pub fn to_real(&self, units: Weight) -> f64 {
        units as f64 / self.scale.factor
    }

    /// Whether [`Self::instance`] holds all weights and masses without rounding.
    pub(crate) fn is_exact(&self) -> bool {
        self.scale.exact
    }

    /// Whether all weights and masses are whole numbers, so that [`Self::instance`] holds them as they are.
    pub fn is_integral(&self) -> bool {
        self.scale.exact && self.scale.factor == 1.0
    }

    /// How many pairs of a vertex with itself were dropped.
    pub fn dropped_loops(&self) -> usize {
        self.loops
    }

    /// How many listings repeated an earlier pair.
    pub fn combined_repeats(&self) -> usize {
        self.repeats
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        self.instance.bytes() + self.main_pairs().map_or(0, MainPairs::bytes) + self.own_bytes()
    }

    /// The part of that which a clone does not share.
    pub(crate) fn own_bytes(&self) -> usize {
        let real_weights: usize = self.real_weights.iter().map(|block| size_of_val(&block[..])).sum();
        real_weights + size_of_val(&self.masses[..]) + size_of_val(&self.groups[..]) + self.layers.bytes()
    }

    /// The cost of a clustering, given as one label below the vertex count for each vertex. Rules play no part.
    ///
    /// # Panics
    ///
    /// If the labels are not such.
    pub fn cost(&self, labels: &[Label]) -> f64 {
        parallel::with_some_threads(|| match self.scale.exact {
            true => self.instance.wide_cost(labels).expect("the instance has no rules") as f64 / self.scale.factor,
            false => self.real_cost(labels),
        })
    }

    /// The unlisted pairs inside the clusters are all pairs less the listed ones. That difference is taken in fixed
    /// point, where it cancels exactly.
    fn real_cost(&self, labels: &[Label]) -> f64 {
        assert_eq!(labels.len(), self.vertex_count(), "one label for each vertex");
        let total_mass = if self.masses.is_empty() { labels.len() as f64 } else { self.masses.iter().sum() };
        let mass_unit = 2_f64.powi((total_mass.max(1e-150).log2().ceil() as i32) - 62);
        let mass = |v: Vertex| (self.mass(v) / mass_unit) as u64;
        let sides = |v: Vertex| self.layers.sides(v).map(move |(side, mass)| (side, (mass / mass_unit) as u64));
        let product = |u: Vertex, v: Vertex| match self.layers.is_empty() {
            true if self.share_a_group(u, v) => 0,
            true => u128::from(mass(u)) * u128::from(mass(v)),
            false => self
                .layers
                .sum_over_sides(u, v, |a, b| u128::from((a / mass_unit) as u64) * u128::from((b / mass_unit) as u64)),
        };
        let blocks = parallel::map_tasks(self.instance.blocks().into_iter().enumerate(), |(index, block)| {
            let mut pairs = Vec::with_capacity(self.instance.rows(block.clone()).0.len());
            self.pairs_of_block(index, block).for_each(|pair| pairs.push(pair));
            // In a loop of their own, the cache misses on the labels overlap.
            let inside: Vec<bool> =
                pairs.iter().map(|pair| labels[pair.u as usize] == labels[pair.v as usize]).collect();
            let (mut cost, mut listed_products) = (0.0, 0);
            for (Pair { u, v, weight }, is_inside) in pairs.into_iter().zip(inside) {
                cost += std::hint::select_unpredictable(is_inside, -weight, weight).max(0.0);
                if self.unlisted != 0.0 && is_inside {
                    listed_products += product(u, v);
                }
            }
            (cost, listed_products)
        });
        let listed_cost = blocks.iter().fold(0.0, |cost, block| cost + block.0);
        if self.unlisted == 0.0 {
            return listed_cost;
        }
        let (mut totals, mut shares, mut products) = (vec![0_u64; labels.len()], HashMap::<_, u64>::new(), 0);
        for (v, &label) in (0..).zip(labels) {
            if !self.layers.is_empty() {
                let opposite = |side: u32| u128::from(shares.get(&(label, side ^ 1)).copied().unwrap_or(0));
                products += sides(v).map(|(side, mass)| u128::from(mass) * opposite(side)).sum::<u128>();
                sides(v).for_each(|(side, mass)| *shares.entry((label, side)).or_default() += mass);
                continue;
            }
            let arrive = |total: &mut u64| std::mem::replace(total, *total + mass(v));
            let fellows = self.group(v).map_or(0, |group| arrive(shares.entry((label, group)).or_default()));
            products += u128::from(mass(v)) * u128::from(arrive(&mut totals[label as usize]) - fellows);
        }
        let unlisted_products = products - blocks.iter().map(|block| block.1).sum::<u128>();
        listed_cost - self.unlisted * (unlisted_products as f64 * mass_unit * mass_unit)
    }
}
