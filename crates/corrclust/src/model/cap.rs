//! Capping real weights that are so heavy that the others would be lost in rounding.
//!
//! A cap makes no clustering dearer, so a bound on the capped problem holds for the original. And a clustering that
//! costs less than the cap contradicts no capped weight, so it costs the same in both.

use super::{Pair, Problem, Repeats};

/// Weights are capped at this many times the cost of a known clustering.
pub const CAP: f64 = 2.0;
/// Rounding matters once it can reach this share of the cost.
const NOTICEABLE: f64 = 1e-8;
/// A cap must shrink the total weight by this factor to be worth starting again.
const LEAST_GAIN: f64 = 64.0;

impl Problem {
    /// The same problem with no absolute weight above `cap`, in finer units. `None` if no weight had to be rounded,
    /// or the cap is not positive.
    pub fn capped(&self, cap: f64) -> Option<Self> {
        (!self.scale.exact && cap > 0.0).then_some(())?;
        let pairs = self.pairs().map(|pair| Pair { weight: pair.weight.clamp(-cap, cap), ..pair }).collect();
        let mut capped = Self::new(self.vertex_count(), pairs, self.unlisted().max(-cap), Repeats::Sum).ok()?;
        (capped.rules, capped.cap) = (self.rules.clone(), Some(cap));
        Some(capped)
    }

    /// The most that rounding takes off the cost of any clustering.
    pub(crate) fn rounding(&self) -> f64 {
        let rounded = self.instance().pair_count() as f64 + if self.unlisted() < 0.0 { self.all_pairs() } else { 0.0 };
        if self.scale.exact { 0.0 } else { rounded * self.to_real(1) }
    }

    /// Whether rounding matters at this cost, and a cap would mend much of that.
    pub(crate) fn is_too_coarse_for(&self, cost: f64) -> bool {
        let total = |cap: f64| {
            let listed: f64 = self.real_weights.iter().map(|weight| weight.abs().min(cap)).sum();
            listed + self.all_pairs() * cap.min(-self.unlisted())
        };
        self.rounding() > NOTICEABLE * cost && LEAST_GAIN * total(CAP * cost) < total(f64::INFINITY)
    }

    fn all_pairs(&self) -> f64 {
        (self.vertex_count() as f64).powi(2) / 2.0
    }
}
