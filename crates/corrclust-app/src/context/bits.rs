//! Putting scores of any kind on one scale: log2 odds, less those of the threshold.

use serde::{Deserialize, Serialize};

/// A match of this many bits, a probability of 0.99, is sure.
const SURE_BITS: f64 = 6.6;
/// The best similarity stands for a probability of 0.999, which is this far from 0.5 towards 1.
const BEST_CERTAINTY: f64 = 0.998;

/// From the plain weight of a score to bits.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Bits {
    /// For a similarity, the plain weights that stand for the least and the greatest probability.
    range: Option<(f64, f64)>,
    /// The log2 odds of the threshold.
    threshold: f64,
}

impl Bits {
    /// For plain weights that are bits already, above a threshold with these log2 odds.
    pub fn of_odds(threshold: f64) -> Self {
        Self { range: None, threshold }
    }

    /// For similarities. The probability rises evenly from the weight `least` to 0.5 at the threshold, and from there
    /// to the weight `greatest`.
    pub fn of_similarities(least: f64, greatest: f64) -> Self {
        Self { range: Some((least, greatest)), threshold: 0.0 }
    }

    /// The bits of a plain weight.
    #[inline]
    pub fn of(&self, plain: f64) -> f64 {
        let Some((least, greatest)) = self.range.filter(|_| plain != 0.0) else { return plain };
        let certainty = BEST_CERTAINTY * (plain / if plain > 0.0 { greatest } else { least }.abs()).clamp(-1.0, 1.0);
        crate::maths::log2((1.0 + certainty) / (1.0 - certainty))
    }

    /// The plain weight that has these bits.
    pub fn plain(&self, bits: f64) -> f64 {
        let Some((least, greatest)) = self.range else { return bits };
        let certainty = 2.0 * super::probability(bits) - 1.0;
        certainty / BEST_CERTAINTY * if certainty > 0.0 { greatest } else { least }.abs()
    }

    /// The plain weight of a sure similarity.
    pub fn greatest(&self) -> Option<f64> {
        self.range.map(|(_, greatest)| greatest)
    }

    /// The bits from which a match is sure. Its own score says so, wherever the threshold lies below that.
    /// `shift` has been added to all bits.
    pub fn sure(&self, shift: f64) -> f64 {
        (SURE_BITS - self.threshold + shift).max(0.0)
    }
}

/// The greatest of some positive plain weights that is no outlier. One far score would otherwise make all other
/// matches look doubtful. An outlier is beyond Tukey's outer fence, and more than twice the upper quartile.
pub(crate) fn greatest_typical(mut matches: Vec<f64>) -> f64 {
    if matches.is_empty() {
        return 0.0;
    }
    let [lower, upper] = [1, 3].map(|quarters| {
        let rank = (quarters * matches.len()).div_ceil(4);
        *matches.select_nth_unstable_by(rank - 1, f64::total_cmp).1
    });
    let fence = outlier_fence(lower, upper);
    matches.into_iter().filter(|&weight| weight <= fence).fold(0.0, f64::max)
}

/// The greatest positive weight that is no outlier among those with these quartiles.
pub fn outlier_fence(lower: f64, upper: f64) -> f64 {
    const FENCE: f64 = 3.0;
    upper + (FENCE * (upper - lower)).max(upper)
}
