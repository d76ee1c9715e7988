//! Turning real weights into integers, once, so that costs, ties and proofs are exact.

use super::{MAX_TOTAL_WEIGHT, Weight};
use crate::Error;

const MAX_DECIMALS: i32 = 15;

/// The number of integer units in a weight of 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Scale {
    pub factor: f64,
    /// Whether every weight is a whole number of units. If not, weights are rounded towards zero, so that no
    /// clustering costs more in units than it really does, and a lower bound in units stays one.
    pub exact: bool,
}

impl Scale {
    /// The least power of ten that makes all weights whole, or else the greatest power of two that fits.
    /// `total` is the most absolute weight that any sum can hold.
    pub fn choose(weights: impl Iterator<Item = f64> + Clone, total: f64) -> Result<Self, Error> {
        let room = MAX_TOTAL_WEIGHT as f64 / total.abs();
        if room <= 1.0 {
            return Err(Error::Overflow);
        }
        let mut decimal = (0..=MAX_DECIMALS).map(|digits| 10_f64.powi(digits)).take_while(|&factor| factor < room);
        let is_whole = |w: f64, factor: f64| {
            // Above 2^50 a product is whole by rounding alone.
            let units = w * factor;
            (factor == 1.0 || units.abs() < (1_u64 << 50) as f64) && nearest(units) as f64 / factor == w
        };
        Ok(match decimal.find(|&factor| weights.clone().all(|w| is_whole(w, factor))) {
            Some(factor) => Self { factor, exact: true },
            None => Self { factor: 2_f64.powi((room.log2().min(1000.0) - 1e-6).floor() as i32), exact: false },
        })
    }

    #[inline]
    pub fn to_units(self, weight: f64) -> Weight {
        if self.exact { nearest(weight * self.factor) } else { (weight * self.factor) as Weight }
    }
}

/// Rounds without the library call that `f64::round` is on baseline x86-64.
#[inline]
fn nearest(value: f64) -> Weight {
    let whole = value as Weight;
    whole + (2.0 * (value - whole as f64)) as Weight
}
