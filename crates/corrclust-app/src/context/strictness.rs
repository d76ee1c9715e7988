//! How much counts against a cluster: from nothing, which gives connected components, to all of average linkage.
//!
//! Whether two records that share a match are the same is one number for a whole data set, which its scores do not
//! show. Both halves of the scale are cubic, because a little weight against very many pairs already changes much.

use serde::{Deserialize, Serialize};

use super::probability;

/// The share of a negative weight that counts by default.
const NEGATIVE_SHARE: f64 = 0.2;
/// The default weight of an unlisted pair, before it is multiplied by the geometric mean of its records' doubts.
const UNLISTED_BITS: f64 = -0.25;
/// The weight of a certain match in average linkage, which is about that of a sure one by default.
const CERTAIN_BITS: f64 = 6.0;
/// Weights have four decimals and masses two, so that the solver's integers hold them exactly.
const WEIGHT_STEPS: f64 = 1e4;
const MASS_STEPS: f64 = 1e2;

/// A number from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Strictness(pub f64);

impl Strictness {
    pub const USUAL: Self = Self(0.5);

    /// The share of the default's negative weights that is left, below the default.
    fn remaining(self) -> f64 {
        (2.0 * self.0).min(1.0).powi(3)
    }

    /// The share of average linkage in the weights, above the default.
    fn averaged(self) -> f64 {
        (2.0 * self.0 - 1.0).max(0.0).powi(3)
    }

    /// The weight of a pair with these bits in context. None rounds to 0, which stands for a score at the threshold.
    #[inline]
    pub fn weight(self, bits: f64) -> f64 {
        let summed = if bits < 0.0 { bits * NEGATIVE_SHARE * self.remaining() } else { bits };
        let weight = match self.averaged() {
            0.0 => summed,
            share => (1.0 - share) * summed + share * CERTAIN_BITS * (2.0 * probability(bits) - 1.0),
        };
        let steps = ((weight.abs() * WEIGHT_STEPS + 0.5) as i64).max((bits != 0.0).into());
        (steps as f64 / WEIGHT_STEPS).copysign(bits)
    }

    /// The weight of an unlisted pair, before it is multiplied by the masses of its records.
    pub fn unlisted(self) -> f64 {
        if self.0 == 0.0 { 0.0 } else { UNLISTED_BITS }
    }

    /// The mass of a record with this doubt. In average linkage, an unlisted pair is a certain non-match.
    pub fn mass(self, doubt: f64) -> f64 {
        let share = self.averaged();
        let square = (1.0 - share) * self.remaining() * doubt + share * CERTAIN_BITS / -UNLISTED_BITS;
        (square.sqrt() * MASS_STEPS).round() / MASS_STEPS
    }

    /// What it does, as a clause.
    pub fn text(self) -> String {
        let percent = |share: f64| crate::report::weight(100.0 * share);
        match self.averaged() {
            0.0 if self.0 == 0.0 => {
                "negative pairs and pairs with no score are ignored, as in connected components".into()
            }
            0.0 => format!(
                "negative weights are scaled to {}%; a pair with no score is weak evidence against a match",
                percent(NEGATIVE_SHARE * self.remaining())
            ),
            share => format!("weights are moved {}% of the way to average linkage", percent(share)),
        }
    }
}

/// The bits that a weight of the usual strictness stands for.
pub(crate) fn undiscounted(weight: f64) -> f64 {
    if weight < 0.0 { weight / NEGATIVE_SHARE } else { weight }
}
