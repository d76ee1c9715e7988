//! From the numbers in an input to signed weights.

use corrclust::model::MAX_TOTAL_WEIGHT;
use corrclust::{Pair, Problem};

use crate::error::bail;
use crate::{Format, ReadOptions, Result, Scale};

/// The weight in bits of a pair that a linkage model did not score: enough to break chains, too little to outvote it.
const UNSCORED_BITS: f64 = -0.1;
/// The distance from 1 to the next probability below it, which makes 0 and 1 weigh ∓53 bits.
const LEAST_PROBABILITY: f64 = f64::EPSILON / 2.0;
/// What infinite log-odds count as: more than any finite ratio of two `f64`.
const MOST_BITS: f64 = 2100.0;

impl Scale {
    /// The weight of a value, before the threshold's weight is taken off.
    #[inline]
    pub fn weight(self, value: f64) -> f64 {
        match self {
            Self::Linear => value,
            Self::LogOdds if value.is_infinite() => MOST_BITS.copysign(value),
            Self::LogOdds => value,
            Self::Probability => {
                let probability = value.clamp(LEAST_PROBABILITY, 1.0 - LEAST_PROBABILITY);
                (probability / (1.0 - probability)).log2()
            }
        }
    }

    /// Passes on a value that has a meaning on this scale.
    #[inline]
    pub(crate) fn check(self, value: f64) -> Result<f64> {
        match self {
            Self::Probability if (0.0..=1.0).contains(&value) => Ok(value),
            Self::Probability => bail!("the probability {value} is not between 0 and 1"),
            _ if value.abs() < MAX_TOTAL_WEIGHT as f64 => Ok(value),
            Self::LogOdds if value.is_infinite() => Ok(value),
            _ if value.is_finite() => bail!("the weight {value:e} is too large: all must sum to less than 2^60"),
            _ => bail!("the weight is {value}, not a finite number"),
        }
    }
}

/// The scale of an input whose format says nothing about it.
pub(super) fn chosen_scale(options: &ReadOptions) -> Scale {
    options.scale.unwrap_or(Scale::Linear)
}

/// The value that weighs nothing, on the input's own scale.
pub(super) fn threshold(scale: Option<Scale>, options: &ReadOptions) -> Result<f64> {
    Ok(match (scale, options.threshold, options.threshold_probability) {
        (None, None, None) if options.scale.is_none() => 0.0,
        (None, ..) => bail!("the input has no weights, so a threshold or scale has nothing to act on"),
        (Some(Scale::Linear), _, Some(_)) => {
            bail!(
                "--threshold-probability needs probabilities or log-odds; if these weights are such, say so with --scale"
            )
        }
        (Some(Scale::Probability), given, as_probability) => match given.or(as_probability).unwrap_or(0.5) {
            probability if probability > 0.0 && probability < 1.0 => probability,
            other => bail!("the weights are probabilities, so --threshold must be above 0 and below 1, not {other}"),
        },
        (Some(Scale::LogOdds), _, Some(probability)) => Scale::Probability.weight(probability),
        (Some(_), given, None) => given.unwrap_or(0.0),
    })
}

pub(super) fn apply(pairs: &mut [Pair], scale: Scale, threshold: f64) {
    let zero = scale.weight(threshold);
    if scale != Scale::Linear {
        pairs.iter_mut().for_each(|pair| pair.weight = scale.weight(pair.weight) - zero);
    } else if zero != 0.0 {
        pairs.iter_mut().for_each(|pair| pair.weight = decimal_difference(pair.weight, zero));
    }
}

/// Makes `0.7 - 0.5` be `0.2`, so that short decimals stay exact in the solver.
#[inline]
fn decimal_difference(a: f64, b: f64) -> f64 {
    let units = |value: f64| (value * 1e9 + 0.5_f64.copysign(value)) as i64;
    let is_short = |value: f64| value.abs() < 1e6 && units(value) as f64 / 1e9 == value;
    if is_short(a) && is_short(b) { (units(a) - units(b)) as f64 / 1e9 } else { a - b }
}

pub(super) fn default_unlisted(format: Format, scale: Option<Scale>) -> f64 {
    match scale {
        _ if format == Format::Gr => -1.0,
        None => -1.0,
        Some(Scale::Linear) => 0.0,
        Some(Scale::Probability | Scale::LogOdds) => UNSCORED_BITS,
    }
}

/// With nothing against joining, the answer is the connected components. That is refused unless it was asked for.
pub(super) fn check_evidence(problem: &Problem, format: Format, options: &ReadOptions) -> Result<Option<String>> {
    let rules = problem.rules();
    let separates = problem.unlisted() < 0.0 || !rules.cannot_link.is_empty() || !rules.sources.is_empty();
    if separates || problem.instance().pair_count() == 0 || problem.pairs().any(|pair| pair.weight < 0.0) {
        return Ok(None);
    }
    let is_signed_format = matches!(format, Format::Multicut | Format::Cplib | Format::Jena | Format::Gr);
    if is_signed_format || options.threshold.is_some() || options.unlisted.is_some() {
        return Ok(Some("no pair has a negative weight, so the clusters are the connected components".into()));
    }
    let (least, most) =
        problem.pairs().fold((f64::MAX, 0.0_f64), |(a, b), pair| (a.min(pair.weight), b.max(pair.weight)));
    let probabilities = if most <= 1.0 { "\nIf the weights are probabilities, give --scale probability." } else { "" };
    bail!(
        "no weight is negative (they run from {least} to {most}), so nothing speaks against any merge and the \
         clusters would be the connected components. Say what counts against a pair:\n  \
         --threshold T  a weight below T means \"different\"\n  \
         --unlisted W   a pair that is not listed weighs W, such as -1{probabilities}"
    )
}
