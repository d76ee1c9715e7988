//! Stating a problem: checking its parts, and turning them into an instance.

use std::ops::Range;

use super::blocks::spread;
use super::layout::{Layout, from_bits};
use super::masses::{Masses, Share};
use super::scale::{Scale, Survey};
use super::{Instance, Layers, MAX_PAIRS, MAX_VERTICES, Pair, Problem, Repeats, Rules, Units, Vertex, Weight};
use crate::Error;
use crate::work::parallel;

/// A problem in the making; see [`Problem::builder`].
#[derive(Clone, Debug)]
#[must_use]
pub struct ProblemBuilder {
    vertices: usize,
    pairs: Vec<Pair>,
    unlisted: f64,
    repeats: Repeats,
    masses: Vec<f64>,
    groups: Vec<u32>,
    layers: Layers,
    lifted: Option<Vec<Pair>>,
    rules: Rules,
}

impl ProblemBuilder {
    pub(super) fn new(vertices: usize, pairs: Vec<Pair>) -> Self {
        let (repeats, masses, groups, layers, rules) = Default::default();
        Self { vertices, pairs, unlisted: 0.0, repeats, masses, groups, layers, lifted: None, rules }
    }

    /// The weight of the pairs that are not listed: zero, which is the default, or negative.
    pub fn unlisted(self, unlisted: f64) -> Self {
        Self { unlisted, ..self }
    }

    /// What a pair weighs that is listed more than once.
    pub fn repeats(self, repeats: Repeats) -> Self {
        Self { repeats, ..self }
    }

    /// A mass of zero or more for each vertex, or none to leave all at 1. An unlisted pair weighs `unlisted` times
    /// the masses of its ends; a listed pair weighs what it lists. Short decimals convert exactly.
    pub fn masses(self, masses: Vec<f64>) -> Self {
        Self { masses, ..self }
    }

    /// A fuzzy group or [`Problem::NO_GROUP`] for each vertex, or none at all. An unlisted pair within a group
    /// weighs nothing.
    pub fn groups(self, groups: Vec<u32>) -> Self {
        Self { groups, ..self }
    }

    /// The null model of a directed or layered network, in place of masses and groups. An unlisted pair weighs
    /// `unlisted` times the product of its ends in these layers.
    pub fn layers(self, layers: Layers) -> Self {
        Self { layers, ..self }
    }

    /// Pairs that count in the cost but cannot hold a cluster together; see [`Problem::with_lifted`].
    pub fn lifted(self, lifted: Vec<Pair>) -> Self {
        Self { lifted: Some(lifted), ..self }
    }

    /// The hard rules.
    pub fn rules(self, rules: Rules) -> Self {
        Self { rules, ..self }
    }

    /// Checks the input, drops loops and combines repeated pairs.
    pub fn build(mut self) -> Result<Problem, Error> {
        let (lifted, rules, repeats) = (self.lifted.take(), std::mem::take(&mut self.rules), self.repeats);
        let mut problem = self.build_with(None)?;
        if let Some(lifted) = lifted {
            problem = problem.with_lifted(lifted, repeats)?;
        }
        if rules.is_empty() { Ok(problem) } else { problem.with_rules(rules) }
    }

    /// `products` is the sum of the products of masses that the integer units must leave room for, if not all.
    pub(super) fn build_with(mut self, products: Option<f64>) -> Result<Problem, Error> {
        self.check()?;
        parallel::with_some_threads(|| {
            let layout = Layout::new(self.vertices, std::mem::take(&mut self.pairs), self.repeats)?;
            self.convert(layout, products)
        })
    }

    /// Takes pairs that are laid out already.
    pub(super) fn build_on(self, layout: Layout) -> Result<Problem, Error> {
        self.check()?;
        self.convert(layout, None)
    }

    /// Empties the lists that make no difference. With layers, the mass of a vertex is the sum of all its masses.
    fn tidy(&mut self) {
        if self.unlisted == 0.0 {
            self.layers = Layers::default();
        } else if !self.layers.is_empty() {
            let total = |v: usize| self.layers.sides(v as Vertex).fold(0.0, |sum, (_, mass)| sum + mass);
            self.masses = parallel::collect(self.vertices, total);
        }
        if self.unlisted == 0.0 || self.masses.iter().all(|&mass| mass == 1.0) {
            self.masses = Vec::new();
        }
        if self.unlisted == 0.0 || self.groups.iter().all(|&group| group == Problem::NO_GROUP) {
            self.groups = Vec::new();
        }
    }

    fn check(&self) -> Result<(), Error> {
        if self.vertices > MAX_VERTICES {
            return Err(Error::TooManyVertices(self.vertices));
        }
        if self.pairs.len() > MAX_PAIRS {
            return Err(Error::TooManyPairs(self.pairs.len()));
        }
        if !self.layers.is_empty() && (!self.layers.are_sound(self.vertices) || !self.groups.is_empty()) {
            return Err(Error::MalformedLayers);
        }
        let lengths = [("masses", self.masses.len()), ("groups", self.groups.len())];
        if !(self.unlisted <= 0.0 && self.unlisted.is_finite()) {
            Err(Error::UnlistedWeight(self.unlisted))
        } else if let Some((what, given)) = lengths.into_iter().find(|&(_, given)| given != 0 && given != self.vertices)
        {
            Err(Error::Length { what, given, vertices: self.vertices })
        } else if let Some(v) = self.masses.iter().position(|mass| !(*mass >= 0.0 && mass.is_finite())) {
            Err(Error::Mass { vertex: v as Vertex, mass: self.masses[v] })
        } else {
            Ok(())
        }
    }

    fn convert(mut self, layout: Layout, products: Option<f64>) -> Result<Problem, Error> {
        self.tidy();
        let Self { vertices, unlisted, masses, groups, layers, .. } = self;
        let Layout { offsets, targets, weight_bits, loops, repeats } = layout;
        // Until the scale is known, the instance holds the bits of real weights where its excesses will be.
        let mut instance = Instance {
            offsets,
            targets,
            excesses: weight_bits,
            masses: Masses::plain(vertices),
            ..Instance::default()
        };
        let surveys = instance.map_blocks(|block| Survey::of(instance.rows(block).1.iter().copied().map(from_bits)));
        let both_ways = surveys.into_iter().fold(Survey::default(), Survey::merge);
        let weights = Survey { total: both_ways.total / 2.0, ..both_ways };
        let of_masses = match masses.is_empty() {
            _ if !layers.is_empty() => {
                // These must not pass for masses that are all 1.
                let survey = Survey::of(layers.all());
                Survey { greatest: survey.greatest.max(2.0), ..survey }
            }
            true => Survey { total: vertices as f64, ..Survey::of([1.0]) },
            false => Survey::of(masses.iter().copied()),
        };
        let products = products.unwrap_or(of_masses.total.powi(2) / 2.0);
        let scale = Scale::choose(weights, unlisted, products, of_masses, vertices)?;
        let real_weights = if scale.exact { Vec::new() } else { instance.map_blocks(|block| given(&instance, block)) };

        if !layers.is_empty() {
            let share = |(group, mass)| Some(Share { group, mass: scale.to_mass(mass) }).filter(|share| share.mass > 0);
            instance.masses = Masses::layered(vertices, |v| layers.sides(v as Vertex).filter_map(share));
        } else if !masses.is_empty() || !groups.is_empty() {
            let units = |v: usize| scale.to_mass(masses.get(v).copied().unwrap_or(1.0));
            let share = |v: usize| Some(Share { group: groups[v], mass: units(v) });
            instance.masses = Masses::new(parallel::collect(vertices, units), !groups.is_empty(), |v| {
                share(v).filter(|share| share.group != Problem::NO_GROUP && share.mass > 0)
            });
        }
        into_units(&mut instance, scale);
        let (rules, units) = (Rules::default(), Units::default());
        let total = weights.total - unlisted * products;
        Ok(Problem {
            instance: instance.into(),
            scale,
            units,
            total,
            real_weights,
            unlisted,
            masses,
            groups,
            layers,
            rules,
            main: None,
            loops,
            repeats,
        })
    }
}

/// The real weights of the pairs of a block, while the instance holds their bits.
fn given(instance: &Instance, block: Range<Vertex>) -> Vec<f64> {
    // A list that grows leaves holes in the heap, which would take as much room again.
    let later = |u: Vertex| instance.listed(u).iter().filter(|&&v| u < v).count();
    let mut weights = Vec::with_capacity(block.clone().map(later).sum());
    instance.pairs_from(block).for_each(|(_, _, bits)| weights.push(from_bits(bits)));
    weights
}

/// Replaces the bits of real weights by excesses.
fn into_units(instance: &mut Instance, scale: Scale) {
    let blocks = instance.blocks();
    let Instance { offsets, targets, excesses, masses, .. } = &mut *instance;
    let offset = |v: Vertex| offsets[v as usize];
    let pieces = parallel::pieces(excesses, blocks.iter().map(|block| offset(block.end) - offset(block.start)));
    let twice_positive = parallel::map_tasks(blocks.iter().cloned().zip(pieces), |(block, piece)| {
        let (plain_product, mut positive) = (Weight::from(masses.is_plain()), 0);
        for slot in &mut *piece {
            let weight = scale.to_units(from_bits(*slot));
            *slot = weight - scale.unlisted * plain_product;
            positive += weight.max(0);
        }
        if !masses.is_plain() {
            let targets = &targets[offset(block.start)..];
            for ((u, &v), slot) in spread(offsets, block, |u| u).into_iter().zip(targets).zip(piece) {
                *slot -= scale.unlisted * masses.product(u, v);
            }
        }
        positive
    });
    (instance.unlisted, instance.singleton_cost) = (scale.unlisted, twice_positive.iter().sum::<Weight>() / 2);
}
