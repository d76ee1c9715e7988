//! Inputs that are networks, and answers in the terms of their objective.

use std::sync::Arc;

use corrclust::{Network, Objective, Pair, Problem, Quality, Status};
use corrclust_io::{Error, Format, Listing, Named, Result, Scale};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::attributes::Attributes;
use crate::{Dataset, Options, Reading, Weighting};

/// Refuses the options that have no meaning for a network, or none without one.
pub(crate) fn check(options: &Options) -> Result<()> {
    if options.objective.is_none() {
        let given = [
            ("resolution", options.resolution.is_some()),
            ("directed", options.directed == Some(true)),
            ("layer_column", options.layer_column.is_some()),
        ];
        return given
            .into_iter()
            .find(|&(_, is_given)| is_given)
            .map_or(Ok(()), |(name, _)| Err(only_for_networks(name)));
    }
    options.resolution.map_or(Ok(()), check_resolution)?;
    let others = [
        ("threshold", options.threshold.is_some()),
        ("threshold_probability", options.threshold_probability.is_some()),
        ("unlisted", options.unlisted.is_some()),
        ("weighting", options.weighting == Some(Weighting::Context)),
        ("sure_score", options.sure_score.is_some()),
        ("strictness", options.strictness.is_some()),
        ("lifted", options.lifted.is_some()),
    ];
    others
        .into_iter()
        .find(|&(_, is_given)| is_given)
        .map_or(Ok(()), |(name, _)| Err(Error::conflict("objective", name)))
}

/// Whether the edges have directions, by the options or by the input.
pub(crate) fn is_directed(listing: &Listing, options: &Options) -> Result<bool> {
    match options.directed {
        None if listing.hints_at_directions && options.objective.is_some() => {
            Err(Error::ambiguous("the column of types calls the edges directed")
                .advise("for the objective of a directed network", "directed=yes")
                .advise("to add up the two directions, as Gephi's modularity does", "directed=no"))
        }
        Some(false) if listing.is_directed && listing.format != Format::Konect => Err(Error::in_option(
            "directed",
            "is denied, but this network is directed; add a matrix to its transpose to make it undirected",
        )),
        given => Ok(given.unwrap_or(listing.is_directed)),
    }
}

/// The constant Potts model's resolution is in the units of the edges, so its default of 1 may outweigh them all.
pub(crate) fn check_default_resolution(problem: &Problem, reading: &Reading) -> Result<()> {
    let is_cpm = reading.quality.is_some_and(|quality| quality.objective() == Objective::Cpm);
    let has_edges = problem.instance().pair_count() > 0;
    if is_cpm && reading.network.has_default_resolution && has_edges && problem.pairs().all(|pair| pair.weight <= 0.0) {
        let error = Error::ambiguous("no edge outweighs the default resolution of 1, so every vertex would stay alone");
        return Err(error.advise("for the least density of a community, such as 0.1", "resolution"));
    }
    Ok(())
}

pub(crate) fn only_for_networks(option: &'static str) -> Error {
    Error::in_option(option, "is for networks").advise("if the input is one", "objective")
}

fn check_resolution(resolution: f64) -> Result<()> {
    match resolution >= 0.0 && resolution.is_finite() {
        true => Ok(()),
        false => Err(Error::in_option("resolution", "must be a finite number from zero up")),
    }
}

/// What kind of network an input is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct NetworkKind {
    /// Whether each edge leads from its first vertex to its second.
    pub is_directed: bool,
    /// The number of layers, if its edges name them.
    pub layers: Option<usize>,
    /// How many listings lead from a vertex to itself.
    pub loops: usize,
    /// Whether nobody has chosen its resolution.
    pub has_default_resolution: bool,
}

/// The edges of a network as they were read, which can be weighed at any resolution.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Edges {
    vertices: usize,
    #[serde(with = "crate::stored")]
    pairs: Vec<Pair>,
    /// That of each pair, or none.
    layers: Vec<u32>,
    masses: Vec<f64>,
    groups: Vec<u32>,
}

impl Edges {
    pub fn new(vertices: usize, pairs: Vec<Pair>, layers: Vec<u32>, attributes: &Attributes) -> Self {
        Self { vertices, pairs, layers, masses: attributes.masses.clone(), groups: attributes.groups.clone() }
    }

    /// Notes in `reading` what a user should know of them, or refuses their scale.
    pub fn describe(&self, reading: &mut Reading) -> Result<()> {
        if let Some(scale) = reading.scale.filter(|scale| !matches!(scale, Scale::Linear | Scale::Probability)) {
            let error = Error::ambiguous(format_args!("the scale {} does not say how strong an edge is", scale.name()));
            return Err(error.advise("if these numbers do", "scale=linear").advise("to ignore them", "unweighted"));
        }
        let loops = self.pairs.iter().filter(|pair| pair.u == pair.v && pair.weight != 0.0).count();
        reading.network.loops = loops;
        reading.network.layers = self.layers.iter().max().map(|&last| last as usize + 1);
        let hint = if loops >= self.vertices {
            "; Seurat skips those on its graphs' diagonal, so remove them to match it"
        } else {
            ""
        };
        reading.notes.extend(
            (loops > 0).then(|| format!("loops, which count as edges within their communities: {loops}{hint}")),
        );
        Ok(())
    }

    /// Makes a problem of them, and says in `reading` how.
    pub fn weigh(self, objective: Objective, resolution: f64, reading: &mut Reading) -> Result<Problem> {
        let network =
            Network::new(self.vertices, self.pairs).repeats(reading.repeats).masses(self.masses).groups(self.groups);
        let network = network.directed(reading.network.is_directed).layers(self.layers);
        let (problem, quality) = network.into_problem(objective, resolution)?;
        reading.quality = Some(quality);
        Ok(problem)
    }

    /// The mean weight of an edge, for the product of two mean masses.
    pub fn typical_density(&self) -> f64 {
        let mean_weight = self.pairs.iter().map(|pair| pair.weight.abs()).sum::<f64>() / self.pairs.len() as f64;
        let mean_mass =
            if self.masses.is_empty() { 1.0 } else { self.masses.iter().sum::<f64>() / self.vertices as f64 };
        mean_weight / mean_mass / mean_mass
    }
}

impl Dataset {
    /// The same network and rules at another resolution, just as if it had been read for that. It must come from
    /// [`crate::read_and_keep`].
    pub fn at_resolution(&self, resolution: f64) -> Result<Self> {
        check_resolution(resolution)?;
        let ((edges, objective), mut reading) = (self.kept_network()?, self.reading.clone());
        reading.network.has_default_resolution = false;
        let problem =
            self.binding.impose(Edges::clone(edges).weigh(objective, resolution, &mut reading)?, &self.ids)?;
        Ok(Self {
            origin: None,
            problem,
            ids: self.ids.clone(),
            reading,
            binding: self.binding.clone(),
            edges: Some(Arc::clone(edges)),
        })
    }

    pub(crate) fn kept_network(&self) -> Result<(&Arc<Edges>, Objective)> {
        let quality = self.reading.quality.ok_or_else(|| only_for_networks("resolution"))?;
        let edges = self.edges.as_ref().ok_or_else(|| Error::new("the edges of this network were not kept"))?;
        Ok((edges, quality.objective()))
    }
}

/// A cost and its lower bound, as the objective of a network.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Attained {
    /// The name of the objective.
    pub name: &'static str,
    /// Its value for the clustering.
    pub value: f64,
    /// No partition has a higher one.
    pub bound: f64,
    gap: f64,
}

impl Attained {
    /// What a clustering of this cost attains, under this lower bound.
    pub fn new(quality: Quality, cost: f64, lower_bound: f64) -> Self {
        let (value, bound) = (quality.at_cost(cost), quality.at_cost(lower_bound));
        let shortfall = |high: f64, low: f64| if high > low { (high - low) / high.abs().max(low.abs()) } else { 0.0 };
        let (gap, of_cost) = (shortfall(bound, value), shortfall(cost, lower_bound));
        // Beside an objective of about 0, rounding alone would make a proved answer's gap 100%.
        let gap = if of_cost <= Status::TOLERANCE { gap.min(of_cost) } else { gap };
        Self { name: quality.objective().name(), value, bound, gap }
    }

    /// The share of the bound that the value falls short of it, or the gap of the cost if that is closed and smaller.
    pub fn gap(&self) -> f64 {
        self.gap
    }

    /// The status of a network's answer, given that of its cost. Rounded masses can leave a gap that is wide for a tiny
    /// cost, but nothing for the objective, whose gap is the one that users are shown.
    pub fn status(&self, problem: &Problem, of_cost: Status) -> Status {
        if !problem.is_integral() && self.gap <= Status::TOLERANCE { Status::Optimal } else { of_cost }
    }

    /// The value and the bound under the objective's name, and the gap.
    pub fn summary(&self) -> Value {
        json!({ self.name: self.value, format!("{}_bound", self.name): self.bound, "gap": self.gap() })
    }
}
