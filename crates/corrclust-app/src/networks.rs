//! Inputs that are networks, and answers in the terms of their objective.

use corrclust::{Network, Objective, Pair, Problem, Quality};
use corrclust_io::{Error, Named, Result, Scale};
use serde_json::{Value, json};

use crate::attributes::Attributes;
use crate::{Options, Reading, Weighting};

/// Refuses the options that have no meaning for a network, or none without one.
pub(crate) fn check(options: &Options) -> Result<()> {
    if options.objective.is_none() {
        let error = || Error::in_option("resolution", "is for networks").advise("if the input is one", "objective");
        return options.resolution.map_or(Ok(()), |_| Err(error()));
    }
    if options.resolution.is_some_and(|resolution| !(resolution >= 0.0 && resolution.is_finite())) {
        return Err(Error::in_option("resolution", "must be a finite number from zero up"));
    }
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

/// Makes a problem of the edges of a network, and says in `reading` how.
pub(crate) fn weigh(
    (vertices, edges): (usize, Vec<Pair>),
    attributes: &Attributes,
    objective: Objective,
    reading: &mut Reading,
    options: &Options,
) -> Result<Problem> {
    if let Some(scale) = reading.scale.filter(|scale| !matches!(scale, Scale::Linear | Scale::Probability)) {
        let error = Error::ambiguous(format_args!("the scale {} does not say how strong an edge is", scale.name()));
        return Err(error.advise("if these numbers do", "scale=linear").advise("to ignore them", "unweighted"));
    }
    let network = Network::new(vertices, edges).repeats(reading.repeats);
    let network = network.masses(attributes.masses.clone()).groups(attributes.groups.clone());
    let (problem, quality) = network.into_problem(objective, options.resolution.unwrap_or(1.0))?;
    reading.quality = Some(quality);
    Ok(problem)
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
}

impl Attained {
    /// What a clustering of this cost attains, under this lower bound.
    pub fn new(quality: Quality, cost: f64, lower_bound: f64) -> Self {
        Self { name: quality.objective().name(), value: quality.at_cost(cost), bound: quality.at_cost(lower_bound) }
    }

    /// The share of the bound that the value falls short of it.
    pub fn gap(&self) -> f64 {
        if self.bound > self.value { (self.bound - self.value) / self.bound.abs().max(self.value.abs()) } else { 0.0 }
    }

    /// The value and the bound under the objective's name, and the gap.
    pub fn summary(&self) -> Value {
        json!({ self.name: self.value, format!("{}_bound", self.name): self.bound, "gap": self.gap() })
    }
}
