//! What a run gives back.

use crate::Label;
use crate::{Problem, Statistics};

/// Whether the answer is proved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// The bound meets the cost: exactly for whole weights, within a relative 10⁻⁶ otherwise.
    Optimal,
    /// A better clustering may exist, but none below the bound.
    Feasible,
}

impl Status {
    /// The relative gap that counts as closed when weights are not whole.
    pub const TOLERANCE: f64 = 1e-6;

    /// The status of a cost under a lower bound. Whole weights must meet it exactly, also past 2⁵³ where floating
    /// point cannot tell, so for those `meets_in_units` has the last word.
    pub fn of(problem: &Problem, (cost, lower_bound): (f64, f64), meets_in_units: impl FnOnce() -> bool) -> Self {
        let meets = cost - lower_bound <= Self::TOLERANCE * cost && (!problem.is_integral() || meets_in_units());
        if meets { Self::Optimal } else { Self::Feasible }
    }

    /// The same where floating point is all there is. Below 2⁵³ it tells whole numbers apart.
    pub(crate) fn of_reals(problem: &Problem, (cost, lower_bound): (f64, f64)) -> Self {
        Self::of(problem, (cost, lower_bound), || cost <= lower_bound && cost < (1_u64 << 53) as f64)
    }

    /// `"optimal"` or `"feasible"`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Optimal => "optimal",
            Self::Feasible => "feasible",
        }
    }
}

/// Where a run stood at one moment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Progress {
    /// Seconds since it began.
    pub seconds: f64,
    /// The cost of the best clustering.
    pub cost: f64,
    /// The best lower bound.
    pub lower_bound: f64,
}

impl Progress {
    /// The share of the cost that is not proved necessary, from 0 to 1.
    pub fn gap(&self) -> f64 {
        if self.cost > 0.0 { (self.cost - self.lower_bound) / self.cost } else { 0.0 }
    }
}

/// A clustering, and how far from optimal it can be.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Solution {
    /// The cluster of each vertex. Clusters are numbered from 0 in order of their smallest member.
    pub labels: Vec<Label>,
    /// The number of clusters.
    pub clusters: usize,
    /// The weight of the evidence that the clustering contradicts.
    pub cost: f64,
    /// No clustering that keeps the rules costs less. 0 if no bound was sought.
    pub lower_bound: f64,
    /// Whether the bound meets the cost.
    pub status: Status,
    /// The number of components that hold a conflict.
    pub components: usize,
    /// How many of those are proved optimal.
    pub proved_components: usize,
    /// How long the run took.
    pub seconds: f64,
    /// Cost and bound over time.
    pub history: Vec<Progress>,
    /// Where the time went, and what each technique achieved.
    pub statistics: Statistics,
    /// The bytes of a certificate file that proves `lower_bound`, if one was asked for.
    pub certificate: Option<Vec<u8>>,
    /// What the certificate proves. Rounding can put that above the cost, which `lower_bound` never is.
    pub(crate) certified_bound: f64,
}

impl Solution {
    /// The share of the cost that is not proved necessary, from 0 to 1.
    pub fn gap(&self) -> f64 {
        Progress { seconds: self.seconds, cost: self.cost, lower_bound: self.lower_bound }.gap()
    }
}
