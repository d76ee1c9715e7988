//! Community detection as correlation clustering.
//!
//! Modularity (Newman and Girvan, with Reichardt and Bornholdt's resolution) and the constant Potts model (Traag, Van
//! Dooren and Nesterov) both sum, over the pairs inside the communities, the weight of the edge less what a null model
//! expects. That expectation is a constant times a number for each end, which is what an unlisted pair weighs. So the
//! quality is a constant less a multiple of the cost, and a lower bound on the cost is an upper bound on the quality.
//! With directions (Leicht and Newman) or layers, each end has several such numbers; see [`Layers`].

mod arcs;
#[cfg(test)]
mod tests;

use super::layout::{Layout, from_bits};
use super::scale::Survey;
use super::{Layers, MAX_TOTAL_WEIGHT, Pair, Problem, Repeats};
use crate::Error;
use crate::work::parallel::{self, GRAIN};

/// Up to here, an `f64` holds every whole number.
const MAX_WHOLE: f64 = (1_u64 << 53) as f64;

/// What a partition of a network should maximise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Objective {
    /// The share of the edge weight inside the communities, less the resolution times the share that the degrees
    /// lead one to expect there.
    Modularity,
    /// The constant Potts model: the edge weight inside the communities, less the resolution for each pair in them.
    Cpm,
}

impl Objective {
    /// All of them.
    pub const ALL: [Self; 2] = [Self::Modularity, Self::Cpm];

    /// `"modularity"` or `"cpm"`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Modularity => "modularity",
            Self::Cpm => "cpm",
        }
    }
}

impl std::str::FromStr for Objective {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let unknown = || Error::UnknownName { what: "objective", name: name.into(), choices: "modularity or cpm" };
        Self::ALL.into_iter().find(|objective| objective.name() == name).ok_or_else(unknown)
    }
}

/// Why an objective is not defined for a network.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages document the variants")]
#[non_exhaustive]
pub enum NetworkFault {
    #[error("the resolution must be a number from zero up")]
    Resolution,
    #[error("each edge needs one layer, numbered from 0")]
    Layers,
    #[error("modularity takes no masses: it uses the degrees")]
    Masses,
    #[error("modularity is not defined for negative edge weights; the constant Potts model (cpm) takes them")]
    NegativeEdges,
    #[error("modularity is not defined for a network with no edges")]
    NoEdges,
    #[error(
        "modularity takes groups only as the two sides of a bipartite network: \
         every vertex on one side, and every edge between the two"
    )]
    NotBipartite,
    #[error(
        "the modularity of a directed or layered network takes no groups or sides; \
         arcs from one side to the other give that of a bipartite one"
    )]
    GroupsBesideLayers,
}

/// A network, whose edges may repeat and may be loops.
///
/// ```
/// use corrclust::{Network, Objective, Pair, Settings};
///
/// let two_triangles = [(0, 1), (0, 2), (1, 2), (2, 3), (3, 4), (3, 5), (4, 5)];
/// let edges = two_triangles.map(|(u, v)| Pair::new(u, v, 1.0));
/// let (problem, quality) = Network::new(6, edges.to_vec()).into_problem(Objective::Modularity, 1.0)?;
/// let solution = corrclust::solve(&problem, &Settings::default())?;
/// assert_eq!(solution.labels, [0, 0, 0, 1, 1, 1]);
/// assert_eq!(quality.at_cost(solution.cost), 5.0 / 14.0);
/// assert_eq!(quality.at_cost(solution.lower_bound), 5.0 / 14.0);
/// # Ok::<(), corrclust::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Network {
    vertices: usize,
    edges: Vec<Pair>,
    repeats: Repeats,
    masses: Vec<f64>,
    groups: Vec<u32>,
    is_directed: bool,
    layers: Vec<u32>,
}

/// The way from the cost of a network's problem to its objective.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quality {
    objective: Objective,
    resolution: f64,
    /// The objective, in units of cost, of a clustering that costs nothing.
    ceiling: f64,
    /// The units of cost in an objective of 1.
    divisor: f64,
}

impl Quality {
    /// Puts together again what [`Self::objective`] and [`Self::terms`] gave.
    pub fn from_terms(objective: Objective, [resolution, ceiling, divisor]: [f64; 3]) -> Self {
        Self { objective, resolution, ceiling, divisor }
    }

    /// All its numbers, for a caller that stores it.
    pub fn terms(&self) -> [f64; 3] {
        [self.resolution, self.ceiling, self.divisor]
    }

    /// What is maximised.
    pub fn objective(&self) -> Objective {
        self.objective
    }

    /// The weight of the null model. A higher one gives smaller communities.
    pub fn resolution(&self) -> f64 {
        self.resolution
    }

    /// The objective of a clustering of this cost. From a lower bound on the cost, it gives an upper bound.
    pub fn at_cost(&self, cost: f64) -> f64 {
        (self.ceiling - cost) / self.divisor
    }
}

/// A problem's terms: a pair weighs `per_edge` times its edge, less `per_product` times the masses of its ends.
struct NullModel {
    per_edge: f64,
    per_product: f64,
    /// Empty if all are 1, or if there are layers.
    masses: Vec<f64>,
    layers: Layers,
    /// What every partition has, in units of cost.
    constant: f64,
    divisor: f64,
}

impl Network {
    /// A network on the vertices `0..vertices`. Repeated edges add up, and a loop adds twice its weight to a degree.
    pub fn new(vertices: usize, edges: Vec<Pair>) -> Self {
        let (masses, groups, layers) = Default::default();
        Self { vertices, edges, repeats: Repeats::Sum, masses, groups, is_directed: false, layers }
    }

    /// Takes each edge as an arc from `u` to `v`. Modularity then expects arcs by the out-degree of one end and the
    /// in-degree of the other, and the constant Potts model counts each pair in both directions.
    pub fn directed(self, is_directed: bool) -> Self {
        Self { is_directed, ..self }
    }

    /// A layer for each edge, numbered from 0, or none at all. Modularity is then the sum of that of the layers, each
    /// times its share of the weight. The constant Potts model is the sum of theirs.
    pub fn layers(self, layers: Vec<u32>) -> Self {
        Self { layers, ..self }
    }

    /// Combines repeated edges in another way, as for a matrix, which lists each edge twice.
    pub fn repeats(self, repeats: Repeats) -> Self {
        Self { repeats, ..self }
    }

    /// For the constant Potts model: a pair inside a community costs the resolution times the masses of its ends.
    pub fn masses(self, masses: Vec<f64>) -> Self {
        Self { masses, ..self }
    }

    /// A group for each vertex. The null model expects no edge within a group. For modularity these must be the two
    /// sides of a bipartite network, and the objective is then Barber's.
    pub fn groups(self, groups: Vec<u32>) -> Self {
        Self { groups, ..self }
    }

    /// The problem whose cheapest clustering is the best partition. Its weights are whole if the edges and the
    /// resolution are short decimals.
    pub fn into_problem(self, objective: Objective, resolution: f64) -> Result<(Problem, Quality), Error> {
        parallel::with_some_threads(|| self.convert(objective, resolution))
    }

    fn convert(mut self, objective: Objective, resolution: f64) -> Result<(Problem, Quality), Error> {
        self.check(objective, resolution)?;
        let null_models = self.null_models();
        let (edge_factor, resolution_factor) = self.whole_factors(objective, resolution, null_models);
        let scaled = |number: f64, factor: Option<f64>| factor.map_or(number, |factor| (number * factor).round());
        if edge_factor > Some(1.0) {
            self.edges.iter_mut().for_each(|edge| edge.weight = scaled(edge.weight, edge_factor));
        }
        let arcs = (null_models > 1.0).then(|| self.combine_arcs());
        let loops = self.loops();
        let mut layout = Layout::new(self.vertices, std::mem::take(&mut self.edges), self.repeats)?;
        (layout.loops, layout.repeats) = (0, arcs.as_ref().map_or(layout.repeats, |arcs| arcs.repeats));

        let (numerator, denominator) = (scaled(resolution, resolution_factor), resolution_factor.unwrap_or(1.0));
        let (ratio, is_whole) = ((numerator, denominator), edge_factor.is_some());
        let model = match (objective, arcs) {
            (Objective::Modularity, Some(arcs)) => arcs.modularity(&loops, ratio, is_whole)?,
            (Objective::Modularity, None) => self.modularity(&layout, &loops, ratio, is_whole)?,
            (Objective::Cpm, _) => {
                self.potts(&loops, (numerator * null_models, denominator), edge_factor.unwrap_or(1.0))
            }
        };
        let builder = Problem::builder(self.vertices, Vec::new()).unlisted(-model.per_product);
        let builder = builder.masses(model.masses).groups(self.groups).layers(model.layers);
        let null = builder.clone().build()?;
        let positive = layout.reweigh(|Pair { u, v, weight }| model.per_edge * weight + null.unlisted_weight(u, v));
        drop(null);
        let problem = builder.build_on(layout)?;
        Ok((problem, Quality { objective, resolution, ceiling: model.constant + positive, divisor: model.divisor }))
    }

    /// How often the null model counts a pair: once for each direction in each layer.
    fn null_models(&self) -> f64 {
        let layers = self.layers.iter().max().map_or(1.0, |&last| f64::from(last) + 1.0);
        if self.is_directed { 2.0 * layers } else { layers }
    }

    fn check(&self, objective: Objective, resolution: f64) -> Result<(), Error> {
        if self.vertices > super::MAX_VERTICES {
            return Err(Error::TooManyVertices(self.vertices));
        }
        let is_sound = |edge: &Pair| edge.weight.is_finite() && (edge.u.max(edge.v) as usize) < self.vertices;
        let is_usual = |edge: &Pair| is_sound(edge) && edge.weight >= 0.0;
        let runs = parallel::map_tasks(self.edges.chunks(8 * GRAIN), |edges| edges.iter().all(is_usual));
        let are_usual = runs.into_iter().all(|is_usual| is_usual);
        if !are_usual && let Some((index, edge)) = self.edges.iter().enumerate().find(|(_, edge)| !is_sound(edge)) {
            let out_of_range = Error::VertexOutOfRange { vertex: edge.u.max(edge.v), count: self.vertices };
            return Err(if edge.weight.is_finite() { out_of_range } else { Error::NotFinite(index) });
        }
        let is_in_range = |&layer: &u32| (layer as usize) < super::MAX_PAIRS;
        let fault = match objective {
            _ if !(resolution >= 0.0 && resolution.is_finite()) => NetworkFault::Resolution,
            _ if ![0, self.edges.len()].contains(&self.layers.len()) || !self.layers.iter().all(is_in_range) => {
                NetworkFault::Layers
            }
            Objective::Cpm => return Ok(()),
            Objective::Modularity if !self.masses.is_empty() => NetworkFault::Masses,
            Objective::Modularity if !are_usual => NetworkFault::NegativeEdges,
            Objective::Modularity if self.groups.is_empty() => return Ok(()),
            Objective::Modularity if self.null_models() > 1.0 => NetworkFault::GroupsBesideLayers,
            Objective::Modularity if !self.is_bipartite() => NetworkFault::NotBipartite,
            Objective::Modularity => return Ok(()),
        };
        Err(fault.into())
    }

    fn is_bipartite(&self) -> bool {
        let mut sides = self.groups.clone();
        sides.sort_unstable();
        sides.dedup();
        self.groups.len() == self.vertices
            && sides.len() <= 2
            && !sides.contains(&Problem::NO_GROUP)
            && self.edges.iter().all(|edge| self.groups[edge.u as usize] != self.groups[edge.v as usize])
    }

    /// The powers of ten that make the edges and the resolution whole, as far as the problem's weights have room for
    /// them. Whole edges alone still give whole degrees, which the solver need not round.
    fn whole_factors(&self, objective: Objective, resolution: f64, null_models: f64) -> (Option<f64>, Option<f64>) {
        let surveys =
            parallel::map_tasks(self.edges.chunks(8 * GRAIN), |run| Survey::of(run.iter().map(|edge| edge.weight)));
        let (edges, of_resolution) =
            (surveys.into_iter().fold(Survey::default(), Survey::merge), Survey::of([resolution]));
        let total = |edge_factor: f64| {
            let degrees = 2.0 * edges.total * edge_factor;
            match objective {
                Objective::Modularity => degrees * degrees * (1.0 + resolution),
                Objective::Cpm => degrees + null_models * resolution * edge_factor * self.total_mass().powi(2),
            }
        };
        let edge_factor = edges.factor(edges.decimals).filter(|&factor| total(factor) < MAX_TOTAL_WEIGHT as f64 / 4.0);
        let stays_exact = |factor: &f64| edge_factor.is_some_and(|edge_factor| total(edge_factor) * factor < MAX_WHOLE);
        (edge_factor, of_resolution.factor(of_resolution.decimals).filter(stays_exact))
    }

    fn total_mass(&self) -> f64 {
        if self.masses.is_empty() { self.vertices as f64 } else { self.masses.iter().sum() }
    }

    /// Each vertex that has a loop, with its weight.
    fn loops(&self) -> Vec<(usize, f64)> {
        let of_run = |run: &[Pair]| run.iter().copied().filter(|edge| edge.u == edge.v).collect();
        let mut loops = parallel::concat(parallel::map_tasks(self.edges.chunks(8 * GRAIN), of_run));
        loops.sort_unstable_by_key(|edge| edge.u);
        let combine = |same: &[Pair]| {
            let mut weights: Vec<_> = same.iter().map(|edge| edge.weight).collect();
            (same[0].u as usize, self.repeats.combine(&mut weights))
        };
        loops.chunk_by(|a, b| a.u == b.u).map(combine).collect()
    }

    /// With `m` the total edge weight, a pair adds `(edge - resolution * degree * degree / 2m) / m` to the modularity.
    /// Between two sides, `m` takes the place of `2m`.
    fn modularity(
        &self,
        edges: &Layout,
        loops: &[(usize, f64)],
        (numerator, denominator): (f64, f64),
        is_whole: bool,
    ) -> Result<NullModel, Error> {
        let row = |v: usize| &edges.weight_bits[edges.offsets[v]..edges.offsets[v + 1]];
        let mut degrees =
            parallel::collect(self.vertices, |v| row(v).iter().fold(0.0, |sum, &bits| sum + from_bits(bits)));
        loops.iter().for_each(|&(v, weight)| degrees[v] += 2.0 * weight);
        let sum = checked_total(degrees.iter().sum())?;
        // Modularity does not depend on the scale of the weights. Unless they are whole, make the mean degree 1.
        let unit = if is_whole { 1.0 } else { sum / self.vertices as f64 };
        degrees.iter_mut().for_each(|degree| *degree /= unit);
        let m = sum / unit / 2.0;
        let (ends, with_itself) = match self.groups.is_empty() {
            true => (2.0 * m, degrees.iter().map(|degree| degree * degree / 2.0).sum()),
            false => (m, 0.0),
        };
        let per_edge = denominator * ends / unit;
        let constant = per_edge * loops.iter().map(|&(_, weight)| weight).sum::<f64>() - numerator * with_itself;
        let (layers, divisor) = (Layers::default(), denominator * ends * m);
        Ok(NullModel { per_edge, per_product: numerator, masses: degrees, layers, constant, divisor })
    }

    fn potts(&self, loops: &[(usize, f64)], (numerator, denominator): (f64, f64), edge_factor: f64) -> NullModel {
        NullModel {
            per_edge: denominator,
            per_product: numerator * edge_factor,
            masses: self.masses.clone(),
            layers: Layers::default(),
            constant: denominator * loops.iter().map(|&(_, weight)| weight).sum::<f64>(),
            divisor: denominator * edge_factor,
        }
    }
}

/// A sum of edge weights that modularity can be a share of.
fn checked_total(sum: f64) -> Result<f64, Error> {
    match sum {
        _ if sum.is_normal() => Ok(sum),
        f64::INFINITY => Err(Error::Overflow),
        _ => Err(NetworkFault::NoEdges.into()),
    }
}
