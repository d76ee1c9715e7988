//! From the numbers in an input to signed weights.

use corrclust::{Pair, Problem, parallel};
use corrclust_io::{Error, ErrorKind, Format, Named, Result, Scale};

use crate::context::{Bits, Context, greatest_typical};
use crate::scores::Scores;
use crate::{Options, Reading, hits, maths};

/// The weight in bits of a pair that a linkage model did not score: enough to break chains, too little to outvote it.
const UNSCORED_BITS: f64 = -0.1;
/// The distance from 1 to the next probability below it, which makes 0 and 1 weigh ∓53 bits.
const LEAST_PROBABILITY: f64 = f64::EPSILON / 2.0;
/// What infinite log-odds count as: more than any finite ratio of two `f64`.
const MOST_BITS: f64 = 2100.0;
/// What an e-value of 0 counts as: the least `f64` above it, so that no other e-value weighs more.
const LEAST_E_VALUE: f64 = 5e-324;
/// This many costs that all lie between 0 and 1 are no accident, but probabilities.
const SURELY_PROBABILITIES: usize = 16;

/// How scores become weights.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Weighting {
    /// Each score in the light of the other scores of its two records.
    Context,
    /// Each score as it is, less the threshold.
    Plain,
}

impl Named for Weighting {
    const ALL: &[(&'static str, Self)] = &[("context", Self::Context), ("plain", Self::Plain)];
}

/// Makes a problem of pairs with their numbers as written, and says in `reading` how.
pub(crate) fn weigh(
    scores: &Scores,
    mut pairs: Vec<Pair>,
    reading: &mut Reading,
    options: &Options,
) -> Result<Problem> {
    let Scores { ids, binding, .. } = scores;
    if !pairs.is_empty() || reading.scale.is_some() {
        reading.threshold = threshold(reading.scale, options)?;
    }
    if let Some(scale) = reading.scale {
        // Without a threshold, a linear weight of 0 says "unknown", and so do the scales of segmentation.
        reading.joins_ties = options.threshold.is_some() || matches!(scale, Scale::Probability | Scale::LogOdds);
        apply(&mut pairs, scale, reading.threshold);
    }
    let stated = options.unlisted.or(scores.unlisted);
    let unlisted = stated.unwrap_or(default_unlisted(reading, scores.are_hits));
    let bits = in_context(scores, reading, options)?.map(|scale| bits(scale, &pairs, reading, options)).transpose()?;
    if scores.are_hits && stated.is_none() && bits.is_none() && unlisted < 0.0 {
        hits::check_complete(&pairs, ids.len())?;
    }
    let problem = Problem::new(ids.len(), pairs, unlisted, reading.repeats)?;
    if let Some(bits) = bits {
        let (problem, context) = Context::weigh(problem, bits, binding, options)?;
        reading.context = Some(context);
        return Ok(problem);
    }
    if let Some(option) = options.sure_score.map(|_| "sure_score").or(options.strictness.map(|_| "strictness")) {
        return Err(Error::in_option(option, "has no part in plain weights").advise("for others", "weighting=context"));
    }
    // Lifted pairs may hold all the evidence against joining, so that check waits for them.
    if options.lifted.is_none() {
        let note = check_evidence(&problem, reading, options)?;
        reading.notes.extend(note);
    }
    Ok(problem)
}

/// The scale of the scores, if they are to be weighed in context.
fn in_context(scores: &Scores, reading: &Reading, options: &Options) -> Result<Option<Scale>> {
    // Whoever says what unlisted pairs weigh has the weights in hand.
    let by_hand = [
        ("unlisted", options.unlisted.is_some()),
        ("masses", !scores.attributes.masses.is_empty()),
        ("groups", options.groups.is_some()),
        ("bipartite", options.bipartite),
        ("lifted", options.lifted.is_some()),
    ];
    let by_hand = by_hand.into_iter().find(|&(_, is_given)| is_given).map(|(name, _)| name);
    match (options.weighting, reading.scale, by_hand) {
        (Some(Weighting::Context), _, Some(option)) => Err(Error::conflict("weighting", option)),
        (Some(Weighting::Context), None, _) => {
            Err(Error::in_option("weighting", "needs scores, and the input has none"))
        }
        (Some(Weighting::Context), scale, _) => Ok(scale),
        (None, Some(scale), None) if scores.unlisted.is_none() => {
            let is_list = matches!(reading.format, Format::Table | Format::Parquet | Format::Arrays);
            let is_linkage = match scale {
                Scale::Probability | Scale::LogOdds => true,
                Scale::Linear => is_list && reading.threshold > 0.0 && !scores.are_hits,
                Scale::Distance => is_list,
                Scale::EValue | Scale::Boundary => false,
            };
            Ok(is_linkage.then_some(scale))
        }
        _ => Ok(None),
    }
}

/// The way from the plain weights of these pairs to bits, and that of release 0.3, which took the best score as sure.
fn bits(scale: Scale, pairs: &[Pair], reading: &Reading, options: &Options) -> Result<[Bits; 2]> {
    let threshold = weight(scale, reading.threshold);
    if matches!(scale, Scale::Probability | Scale::LogOdds | Scale::Boundary) {
        return match options.sure_score {
            Some(_) => Err(Error::in_option("sure_score", "is for similarities and distances")),
            None => Ok([Bits::of_odds(threshold); 2]),
        };
    }
    let greatest = match options.sure_score.map(|score| plain_weight(scale, score, threshold)) {
        Some(..0.0) => return Err(Error::in_option("sure_score", "must be no worse than the threshold")),
        Some(given) => [given; 2],
        None => {
            let matches = pairs.iter().map(|pair| pair.weight).filter(|&weight| weight > 0.0);
            [greatest_typical(matches.clone().collect()), matches.fold(0.0, f64::max)]
        }
    };
    Ok(greatest.map(|greatest| similarity_bits(scale, threshold, greatest)))
}

fn similarity_bits(scale: Scale, zero: f64, greatest: f64) -> Bits {
    // A similarity of 0 is as sure as the best, however near the threshold is.
    let least = if scale == Scale::Linear && zero > 0.0 { greatest.min(zero) } else { greatest };
    Bits::of_similarities(-least, greatest)
}

/// What another threshold adds to each plain weight of a reading, and the way to bits from there.
pub(crate) fn at_threshold(reading: &Reading, bits: Bits, threshold: f64) -> (f64, Bits) {
    let scale = reading.scale.unwrap_or(Scale::Linear);
    let zero = weight(scale, threshold);
    let offset = plain_weight(scale, reading.threshold, zero);
    (offset, bits.greatest().map_or(Bits::of_odds(zero), |sure| similarity_bits(scale, zero, sure + offset)))
}

/// The score that has a plain weight.
pub(crate) fn score(scale: Scale, plain_weight: f64, threshold: f64) -> f64 {
    let weight = match scale {
        Scale::Linear | Scale::Distance => decimal_difference(plain_weight, -weight(scale, threshold)),
        _ => plain_weight + weight(scale, threshold),
    };
    match scale {
        Scale::Linear | Scale::LogOdds => weight,
        Scale::Probability => crate::context::probability(weight),
        Scale::Distance => 0.0 - weight,
        Scale::EValue => 10_f64.powf(-weight),
        Scale::Boundary => crate::context::probability(-weight),
    }
}

/// The weight of a value, before the threshold's weight is taken off.
#[inline]
fn weight(scale: Scale, value: f64) -> f64 {
    let log_odds = |probability: f64| {
        let probability = probability.clamp(LEAST_PROBABILITY, 1.0 - LEAST_PROBABILITY);
        maths::log2(probability / (1.0 - probability))
    };
    match scale {
        Scale::LogOdds if value.is_infinite() => MOST_BITS.copysign(value),
        Scale::Linear | Scale::LogOdds => value,
        Scale::Probability => log_odds(value),
        Scale::Distance => -value,
        Scale::EValue => -maths::log10(value.max(LEAST_E_VALUE)),
        Scale::Boundary => -log_odds(value),
    }
}

/// The value that weighs nothing, on the input's own scale.
pub(crate) fn threshold(scale: Option<Scale>, options: &Options) -> Result<f64> {
    let Some(scale) = scale else {
        if options.threshold.or(options.threshold_probability).is_some() || options.scale.is_some() {
            return Err(Error::new("the input has no weights, so a threshold or scale has nothing to act on"));
        }
        return Ok(0.0);
    };
    let given = match (scale, options.threshold_probability) {
        (_, None) => options.threshold,
        (Scale::Probability, probability) => probability,
        (Scale::LogOdds, Some(probability)) => Some(weight(Scale::Probability, probability)),
        _ => {
            let error = Error::in_option("threshold_probability", "needs probabilities or log-odds of a match");
            return Err(error.advise("if these numbers are such", "scale").advise("otherwise", "threshold"));
        }
    };
    let lacking = |what: &str| {
        let error = Error::of_kind(ErrorKind::Ambiguous, format_args!("the numbers are {what}"));
        error.advise("to say up to which of them a pair is the same", "threshold")
    };
    match (scale, given) {
        (Scale::Linear | Scale::LogOdds, None) => Ok(0.0),
        (Scale::Probability | Scale::Boundary, None) => Ok(0.5),
        (Scale::Distance, None) => Err(lacking("distances")),
        (Scale::EValue, None) => Err(lacking("e-values")),
        (Scale::Probability | Scale::Boundary, Some(p)) if p <= 0.0 || p >= 1.0 => {
            Err(Error::in_option("threshold", format_args!("must be above 0 and below 1 for probabilities, not {p}")))
        }
        (Scale::EValue, Some(e)) if e < 0.0 => Err(Error::in_option("threshold", "cannot be negative for e-values")),
        (_, Some(given)) => Ok(given),
    }
}

pub(crate) fn apply(pairs: &mut [Pair], scale: Scale, threshold: f64) {
    let zero = weight(scale, threshold);
    if scale != Scale::Linear || zero != 0.0 {
        parallel::map_chunks(pairs, parallel::GRAIN, |_, pairs| {
            pairs.iter_mut().for_each(|pair| pair.weight = plain_weight(scale, pair.weight, zero));
        });
    }
}

/// The weight of a value, less `zero`, which is that of the threshold.
#[inline]
fn plain_weight(scale: Scale, value: f64, zero: f64) -> f64 {
    match scale {
        Scale::Linear | Scale::Distance => decimal_difference(weight(scale, value), zero),
        _ => weight(scale, value) - zero,
    }
}

/// Makes `0.7 - 0.5` be `0.2`, so that short decimals stay exact in the solver.
#[inline]
fn decimal_difference(a: f64, b: f64) -> f64 {
    let units = |value: f64| (value * 1e9 + 0.5_f64.copysign(value)) as i64;
    let is_short = |value: f64| value.abs() < 1e6 && units(value) as f64 / 1e9 == value;
    if is_short(a) && is_short(b) { (units(a) - units(b)) as f64 / 1e9 } else { a - b }
}

fn default_unlisted(reading: &Reading, are_hits: bool) -> f64 {
    // A missing hit scores as two unrelated sequences do.
    let missing_hit = |scale, score| plain_weight(scale, score, weight(scale, reading.threshold)).min(0.0) + 0.0;
    match reading.scale {
        None => -1.0,
        Some(Scale::EValue) if are_hits => missing_hit(Scale::EValue, 1.0),
        Some(Scale::Linear) if are_hits => missing_hit(Scale::Linear, 0.0),
        Some(Scale::Probability | Scale::LogOdds) => UNSCORED_BITS,
        Some(Scale::Linear | Scale::Distance | Scale::EValue | Scale::Boundary) => 0.0,
    }
}

/// With nothing against joining, the answer is the connected components. That is refused unless it was asked for.
/// Rules change nothing here: they part a few records, but say nothing of what the scores mean.
pub(crate) fn check_evidence(problem: &Problem, reading: &Reading, options: &Options) -> Result<Option<String>> {
    let count = problem.instance().pair_count();
    if problem.unlisted() < 0.0 || count == 0 || problem.pairs().any(|pair| pair.weight < 0.0) {
        return Ok(None);
    }
    let (least, most) =
        problem.pairs().fold((f64::MAX, 0.0_f64), |(a, b), pair| (a.min(pair.weight), b.max(pair.weight)));
    let is_signed = match reading.format {
        Format::Multicut | Format::Cplib | Format::Jena | Format::Gr => true,
        // The costs of a small block of an image may all be positive.
        Format::Arrays => most > 1.0 || least == most || count < SURELY_PROBABILITIES,
        _ => reading.scale != Some(Scale::Linear),
    };
    if is_signed || options.threshold.is_some() || options.unlisted.is_some() || options.max_size.is_some() {
        return Ok(Some("no pair has a negative weight, so only rules can part connected records".into()));
    }
    let [from, to] = [least, most].map(crate::report::weight);
    let cause = format_args!(
        "no weight is negative (they run from {from} to {to}), so nothing speaks against any merge and the clusters \
         would be the connected components"
    );
    let error =
        Error::of_kind(ErrorKind::Ambiguous, cause).advise("if a weight below T means \"different\"", "threshold=T");
    // The zeros of a dense matrix are listed, so no weight for unlisted pairs would reach them.
    let mut error = match reading.format {
        Format::Matrix if least == 0.0 => {
            error.advise("if 0 means \"different\", and all else \"the same\"", "unweighted")
        }
        _ => error.advise("if a pair that is not listed is different", "unlisted=-1"),
    };
    if most <= 1.0 {
        error = error
            .advise("if they are probabilities of a match", "scale=probability")
            // Most pixels of a segment do not touch, so their pairs must not count against it.
            .advise("if they are affinities of pixels or regions that touch", "scale=probability unlisted=0")
            .advise("if they are probabilities of a boundary", "scale=boundary");
    }
    Err(error.advise("if they are distances", "scale=distance threshold=T"))
}
