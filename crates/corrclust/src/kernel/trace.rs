//! The way back from a kernel to its input.

use super::KernelFault;
use crate::Label;
use crate::presolve::rules::follow;
use crate::{Error, Problem};

/// A kernel, with all that is needed to turn its clusterings into clusterings of the input.
#[derive(Clone, Debug)]
pub struct Trace {
    kernel: Problem,
    homes: Vec<u32>,
    spent: f64,
    budget: Option<f64>,
}

/// A clustering of the input.
#[derive(Clone, Debug, PartialEq)]
pub struct RestoredClustering {
    /// The cluster of each vertex, numbered from 0 in order of their smallest member.
    pub labels: Vec<Label>,
    /// Its cost: that of the kernel's clustering plus what the kernel spent. With no budget it can be less.
    pub cost: f64,
}

impl Trace {
    /// Puts a trace together from the parts that its accessors give, and checks that they fit.
    pub fn new(kernel: Problem, homes: Vec<u32>, spent: f64, budget: Option<f64>) -> Result<Self, Error> {
        if kernel.vertex_count() > homes.len() || homes.iter().any(|&home| home as usize >= homes.len()) {
            return Err(KernelFault::TraceNames.into());
        }
        if !budget.into_iter().chain([spent]).all(|amount| amount.is_finite() && amount >= 0.0) {
            return Err(KernelFault::TraceAmounts.into());
        }
        Ok(Self { kernel, homes, spent, budget })
    }

    /// The smaller problem.
    pub fn kernel(&self) -> &Problem {
        &self.kernel
    }

    /// For each vertex of the input, the kernel vertex whose cluster it joins. A number past the kernel's vertices
    /// names a cluster that is already settled.
    pub fn homes(&self) -> &[u32] {
        &self.homes
    }

    /// The cost that the rules have already paid.
    pub fn spent(&self) -> f64 {
        self.spent
    }

    /// The most that a clustering of the kernel may cost. With none, every clustering lifts.
    pub fn budget(&self) -> Option<f64> {
        self.budget
    }

    /// Lifts a clustering of the kernel, given as one label for each of its vertices. It need not be optimal.
    pub fn lift(&self, labels: &[Label]) -> Result<RestoredClustering, Error> {
        let mut labels = checked_labels(labels.iter(), self.kernel.vertex_count())?;
        if self.budget.is_none() {
            // Such a kernel holds no evidence between its components. Parting them never costs anything.
            let places = self.kernel.components().places();
            labels = checked_labels(labels.iter().zip(places.iter().map(|place| place.0)), labels.len())?;
        }
        let cost = self.kernel.cost(&labels);
        if let Some(budget) = self.budget.filter(|&budget| cost > budget) {
            return Err(KernelFault::OverBudget { cost, budget }.into());
        }
        Ok(RestoredClustering { labels: follow(&self.homes, &labels), cost: cost + self.spent })
    }
}

/// A caller's labels as numbers below `vertices`, if there is one for each vertex.
pub(crate) fn checked_labels(
    labels: impl ExactSizeIterator<Item: Eq + std::hash::Hash>,
    vertices: usize,
) -> Result<Vec<u32>, Error> {
    if labels.len() != vertices {
        return Err(Error::Length { what: "labels", given: labels.len(), vertices });
    }
    let mut firsts = hashbrown::HashMap::new();
    Ok((0..).zip(labels).map(|(v, label)| *firsts.entry(label).or_insert(v)).collect())
}
