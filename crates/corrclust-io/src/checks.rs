//! Holding the numbers against the reading, whichever door they came through.
//!
//! A reader says what an input means by its banner, its names and the options. Here the data may contradict that.
//! Each refusal names the readings that would fit, and the option that keeps this one. The checks of scores need only
//! [`Figures`], so that a caller which never holds all the pairs, as Spark, can run them too.

use std::borrow::Cow;
use std::sync::Arc;

use corrclust::parallel::{self, GRAIN};
use corrclust::{Pair, Vertex};
use hashbrown::HashSet;

use crate::error::quote;
use crate::read::SAMPLE_ROWS;
use crate::text::is_missing;
use crate::{
    Check, Error, Format, Ids, Listing, Named, Placeholders, ReadOptions, Records, Result, Scale, unguarded_cell,
};

/// What libraries write for "no neighbour" and "noise": -1, also as a float or without a sign.
pub const PLACEHOLDERS: [&str; 4] = ["-1", "-1.0", "4294967295", "18446744073709551615"];

/// What the scores of an input amount to.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Figures {
    /// The number of scores between two different records. The next four are of those.
    pub count: usize,
    /// The least and the greatest.
    pub range: [f64; 2],
    /// How many are above 0. This and the next two may fall short if some are below -1.
    pub positive: usize,
    /// How many of those are below 1.
    pub fractions: usize,
    /// How many of those are below [`Self::TINY`].
    pub tiny: usize,
    /// How many records have a score with themselves.
    pub self_scored: usize,
    /// The greatest absolute value of such a score.
    pub self_extent: f64,
    /// How many of those records score higher with another, and how many lower, by more than [`Self::ROUNDING`].
    pub passed: [usize; 2],
}

impl Figures {
    /// Few scores but e-values are below this.
    pub const TINY: f64 = 1e-10;
    /// The share of a score that may be due to rounding.
    pub const ROUNDING: f64 = 0.01;

    /// Those of all pairs of a listing.
    pub fn of(listing: &Listing) -> Self {
        let pairs = if listing.scale.is_some() { &listing.pairs[..] } else { &[] };
        let parts = parallel::map_ranges(pairs.len(), GRAIN, |range| {
            let (mut least, mut most, mut loops, pairs) = (f64::INFINITY, f64::NEG_INFINITY, Vec::new(), &pairs[range]);
            for pair in pairs {
                // No score is NaN, so these tests do for `min` and `max`, and seldom pass.
                if pair.u == pair.v {
                    loops.push(*pair);
                } else if pair.weight < least || pair.weight > most {
                    (least, most) = (least.min(pair.weight), most.max(pair.weight));
                }
            }
            let below = |end: f64| {
                let count =
                    |pairs: &[Pair]| pairs.iter().filter(|pair| (pair.weight > 0.0) & (pair.weight < end)).count();
                // No check counts signed weights.
                match least {
                    _ if least < -1.0 || least >= end => 0,
                    _ if least > 0.0 && most < end => pairs.len() - loops.len(),
                    _ => count(pairs) - count(&loops),
                }
            };
            let counts = [f64::INFINITY, 1.0, Self::TINY].map(below);
            (least, most, counts, loops)
        });
        let [positive, fractions, tiny] = [0, 1, 2].map(|which| parts.iter().map(|part| part.2[which]).sum());
        let range =
            parts.iter().fold([f64::INFINITY, f64::NEG_INFINITY], |all, it| [all[0].min(it.0), all[1].max(it.1)]);
        let loops = parts.iter().flat_map(|part| &part.3);
        let count = pairs.len() - loops.clone().count();
        let loops: Vec<_> = loops.chain(&listing.diagonal).collect();
        let self_extent = loops.iter().map(|pair| pair.weight.abs()).fold(0.0, f64::max);
        let self_scored = loops.iter().map(|pair| pair.u).collect::<HashSet<_>>().len();
        let mut figures = Self { count, range, positive, fractions, tiny, self_scored, self_extent, passed: [0; 2] };
        if !figures.has_zero_diagonal() && self_scored > 0 {
            figures.passed = [1.0, -1.0].map(|sign| passed(listing, &loops, sign));
        }
        figures
    }

    /// Whether every score is 1 or 0.
    pub fn are_flags(&self) -> bool {
        self.range[0] >= 0.0 && self.range[1] <= 1.0 && self.fractions == 0
    }

    fn has_zero_diagonal(&self) -> bool {
        self.self_scored > 0 && self.self_extent <= 1e-6 * self.range[1].abs().min(1e3)
    }
}

/// The scores of an input in brief, and how they were read.
#[derive(Debug)]
pub struct Survey {
    figures: Figures,
    scale: Option<Scale>,
    has_percentages: bool,
    has_ratings: bool,
    is_matrix: bool,
    /// Whether most records have a score with themselves.
    has_diagonal: bool,
    may_be_two_tables: bool,
    /// Whether the names of the ids hint at that.
    is_sided: bool,
    first_rows: Vec<Vec<String>>,
    options: Arc<ReadOptions>,
}

impl Survey {
    /// The figures may be of more pairs than the listing holds.
    pub fn new(listing: &Listing, figures: Figures) -> Self {
        let &Listing { scale, has_percentages, has_ratings, format, ref ids, .. } = listing;
        let has_sides = matches!(format, Format::Table | Format::Parquet | Format::Arrays | Format::Matrix);
        let (first_rows, options) = (listing.first_rows.clone(), ids.types.options.clone());
        // The ends of a graph's edges are its vertices.
        let is_graph = options.id_columns.as_ref().is_some_and(|[left, _]| left == "id_l");
        let may_be_two_tables = has_sides && !is_graph && !ids.has_sources();
        let is_matrix = matches!(format, Format::Matrix | Format::Phylip | Format::MatrixMarket);
        let is_sided =
            options.id_columns.is_none() && ["left", "query"].iter().any(|part| has_in_first_name(listing, part));
        Self {
            figures,
            scale,
            has_percentages,
            has_ratings,
            is_matrix,
            has_diagonal: 2 * figures.self_scored > ids.len(),
            may_be_two_tables,
            is_sided,
            first_rows,
            options,
        }
    }

    /// Refuses scores that contradict their scale, or the threshold that was given for them.
    pub fn check(&self, threshold: Option<f64>) -> Result<()> {
        let Some(scale) = self.scale.filter(|_| self.figures.count > 0) else { return Ok(()) };
        let error = self
            .e_values(scale, threshold.unwrap_or(0.0))
            .or_else(|| self.ratings(threshold))
            .or_else(|| self.self_scores(scale, threshold))
            .or_else(|| self.units(scale, threshold?));
        error.map_or(Ok(()), |error| Err(self.narrow(error).showing(self.first_rows.clone())))
    }

    /// Takes the readings that the input would contradict out of the advice of any question.
    pub fn narrow(&self, error: Error) -> Error {
        let Figures { range: [least, most], self_extent, .. } = self.figures;
        error.retain_advice(|advice| {
            let named = advice.options.iter().find(|(name, _)| name == "scale").and_then(|(_, name)| name.as_ref());
            let Some(scale) = named.and_then(|name| Scale::from_name(name).ok()) else {
                // Without zeros, a matrix would have an edge everywhere.
                return !(self.is_matrix && least != 0.0 && advice.options[0].0 == "unweighted");
            };
            let are_usual = [least, most, self_extent].iter().all(|value| scale.usual_values().contains(value));
            are_usual
                && (scale == Scale::Linear
                    || self.figures.passed[usize::from(scale.is_low())] * 4 < self.figures.self_scored.max(1))
        })
    }

    fn e_values(&self, scale: Scale, threshold: f64) -> Option<Error> {
        let (Figures { range: [least, _], positive, tiny, .. }, options) = (self.figures, &self.options);
        let are_tiny = 2 * tiny > positive && (0.0..=0.05).contains(&threshold);
        let has_tiny_threshold = threshold > 0.0 && threshold <= 1e-3 && (tiny > 0 || least > 0.0 && least < threshold);
        let is_open = scale == Scale::Linear && options.scale.is_none() && !options.allow.contains(&Check::Units);
        (is_open && least >= 0.0 && (are_tiny || has_tiny_threshold))
            .then(|| ask_scale(Error::ambiguous("the scores are so small that they may be e-values"), least, options))
    }

    fn ratings(&self, threshold: Option<f64>) -> Option<Error> {
        (self.has_ratings && threshold.is_none() && self.options.scale.is_none()).then(|| {
            let [least, most] = self.figures.range;
            let error =
                Error::ambiguous(format_args!("these are ratings from {least} to {most}, with no natural zero"));
            let middle = ((least + most) / 2.0).to_string();
            let error = match self.options.network {
                true => error.advise("to count each as one edge", "unweighted"),
                false => error.advise_values("if the middle one is neutral", [("threshold", Some(&*middle))]),
            };
            error.advise("to take them as weights", "scale=linear")
        })
    }

    /// Nothing is more like a record than it is itself.
    fn self_scores(&self, scale: Scale, threshold: Option<f64>) -> Option<Error> {
        let (figures @ Figures { range, self_scored, passed, .. }, options) = (self.figures, &self.options);
        if options.allow.contains(&Check::SelfScores) {
            return None;
        }
        if figures.has_zero_diagonal() {
            // Zero may as well stand for "not filled in", so a scale that was given settles it. In a network, a few
            // light loops are edges like any other.
            let is_open = !scale.is_low() && options.scale.is_none() && (!options.network || self.has_diagonal);
            let cause = "no value is below that of a record with itself, so low may mean \"the same\"";
            return (is_open && range[0] >= 0.0 && !figures.are_flags())
                .then(|| ask_scale(Error::ambiguous(cause), range[0], options));
        }
        // Signed weights and edges have loops of any size, and a few hits of a search beat their own query.
        let are_scores = !options.network && (scale != Scale::Linear || threshold.is_some() || self.is_sided);
        let ([own, opposite], side, other) = match scale.is_low() {
            true => ([passed[1], passed[0]], "low", ("if high means the same", "scale=linear")),
            false => (passed, "high", ("if these are distances", "scale=distance")),
        };
        (are_scores && own > 0 && 4 * own >= self_scored).then(|| {
            let error = Error::ambiguous(format_args!(
                "if {side} means \"the same\", {own} of the {self_scored} records that are scored with themselves are \
                 more like another"
            ));
            let two_tables = ("if the two sides count the records of two tables", "two_tables");
            let ways = [(4 * opposite < self_scored).then_some(other), self.may_be_two_tables.then_some(two_tables)];
            let error = ways.into_iter().flatten().fold(error, |error, (when, options)| error.advise(when, options));
            error.advise("if they are read rightly", "allow=self-scores")
        })
    }

    /// A threshold beyond all scores is no fault: a small batch may have no match. One in other units is.
    fn units(&self, scale: Scale, threshold: f64) -> Option<Error> {
        let Figures { range: [least, most], count, fractions, .. } = self.figures;
        let (is_low, is_large) = (scale.is_low(), count >= 100);
        let are_fractions = least >= -1.0 && most <= 1.0 + Figures::ROUNDING && (fractions > 0 || !is_low);
        let is_too_high = match are_fractions && !is_large {
            true if !self.has_percentages => threshold >= if is_low { 2.0 } else { 10.0 },
            _ => threshold > 1.0 && (are_fractions || self.has_percentages),
        };
        let are_percent = least >= 0.0 && most > 10.0 && 10 * fractions <= count;
        let is_too_low = are_percent && threshold > 0.0 && threshold < 1.0 && (!is_low || is_large && threshold < 0.5);
        // Moving the point in the text keeps 57 at 0.57, which a division misses.
        let moved = |places: i32| format!("{threshold}e{places}").parse().unwrap_or(threshold);
        let meant = match scale {
            _ if self.options.allow.contains(&Check::Units) => return None,
            Scale::Linear | Scale::Distance if is_too_high => {
                (threshold <= 100.0).then(|| ("as a percentage", "threshold", moved(-2)))
            }
            Scale::Linear | Scale::Distance if is_too_low => {
                (threshold >= 0.01 && most <= 100.0).then(|| ("as a fraction of 100", "threshold", moved(2)))
            }
            Scale::LogOdds if threshold > 0.5 && threshold < 1.0 => {
                Some(("as a probability, then in its place", "threshold_probability", threshold))
            }
            Scale::EValue if threshold > most.max(10.0) => None,
            _ => return None,
        };
        let mut error = Error::ambiguous(format_args!(
            "the threshold {threshold} seems to be in other units than the scores, which run from {least} to {most}"
        ));
        if let Some((how, option, value)) = meant {
            error = error.advise_values(format_args!("if it is meant {how}"), [(option, Some(&*value.to_string()))]);
        }
        Some(error.advise("if it is meant as it is", "allow=units"))
    }
}

/// How many records score higher with another than with themselves; lower, if `sign` is -1.
fn passed(listing: &Listing, loops: &[&Pair], sign: f64) -> usize {
    let mut own = vec![f64::NAN; listing.ids.len()];
    loops.iter().for_each(|pair| own[pair.u as usize] = own[pair.u as usize].max(sign * pair.weight));
    let mut left = own.iter().filter(|score| !score.is_nan()).count();
    let (all, worst) = (left, own.iter().copied().fold(f64::INFINITY, f64::min));
    for pair in &listing.pairs {
        let score = sign * pair.weight - Figures::ROUNDING * pair.weight.abs();
        if score > worst {
            for v in [pair.u, pair.v].map(|v| v as usize) {
                if score > own[v] {
                    (own[v], left) = (f64::NAN, left - 1);
                }
            }
            if left == 0 {
                break;
            }
        }
    }
    all - left
}

fn has_in_first_name(listing: &Listing, part: &str) -> bool {
    listing.columns.first().is_some_and(|name| name.to_lowercase().contains(part))
}

/// Offers each scale that values in this range can be on.
pub(crate) fn ask_scale(mut error: Error, least: f64, options: &ReadOptions) -> Error {
    if options.network {
        return error.advise("if high means a strong edge", "scale=linear").advise("to ignore them", "unweighted");
    }
    error = error.advise("if these are distances", "scale=distance");
    if least >= 0.0 {
        error = error.advise("if they are e-values or p-values", "scale=e-value");
    }
    error.advise("if high means the same", "scale=linear")
}

/// Refuses ids that seem to be none. If the options say that -1 stands for none, its pairs go.
pub(crate) fn check_ids(listing: &mut Listing, options: &ReadOptions) -> Result<()> {
    let (ids, head) = (&listing.ids, &listing.pairs[..listing.pairs.len().min(SAMPLE_ROWS)]);
    let shown = |error: Error| Err(error.showing(listing.first_rows.iter().cloned()));
    if let ([left, right, ..], None) = (&listing.columns[..], &options.id_columns) {
        let sides = [0, 1].map(|side| head.iter().map(|pair| ids.id([pair.u, pair.v][side])).collect::<Vec<_>>());
        let is_number = |id: &Cow<str>| id.parse().is_ok_and(f64::is_finite);
        let is_fraction = |id: &&Cow<str>| id.contains('.') && id.parse().is_ok_and(|x: f64| x.fract() != 0.0);
        let fraction = sides.iter().filter(|side| side.iter().all(is_number)).flatten().find(is_fraction);
        let choice = format!("{left},{right}");
        if let [_, _, third] = &listing.columns[..]
            && listing.is_read_by_place
            && options.weight_column.is_none()
            && are_weights_like_ids(listing)
        {
            let error =
                Error::ambiguous("the third column is more like the second than the first is, so it may hold ids")
                    .advise_values("if the weights come last", [("id_columns", Some(&*choice))])
                    .advise_values("if the ids do", [("id_columns", Some(&*format!("{right},{third}")))]);
            return shown(error);
        }
        // `user_id` and `movie_id` with numbers, unless the lesser always comes first, as it may within one table.
        let are_two_kinds = listing.hints_at_two_tables
            && !options.directed
            && sides.iter().flatten().all(is_number)
            && listing.pairs.iter().any(|pair| pair.u >= pair.v);
        // Magellan has `ltable_id` and `rtable_id`.
        if (are_two_kinds || has_in_first_name(listing, "table")) && !ids.has_sources() {
            let firsts: HashSet<_> = listing.pairs.iter().map(|pair| pair.u).collect();
            if listing.pairs.iter().any(|pair| firsts.contains(&pair.v)) {
                let error = Error::ambiguous("the two columns share ids, but may count the records of two tables");
                return shown(
                    error.advise("if they do", "two_tables").advise_values("if not", [("id_columns", Some(&*choice))]),
                );
            }
        }
        // pandas and R write the id 7 as `7.0` in a column that once had a gap, and as `7` in the other.
        let are_floats = sides.each_ref().map(|side| side.iter().all(|id| id.ends_with(".0")));
        let is_split = are_floats[0] != are_floats[1] && sides.iter().flatten().all(is_number);
        if fraction.is_some() || is_split {
            let error = Error::ambiguous(fraction.map_or_else(
                || "one column of ids was saved as floats, and \"7\" and \"7.0\" are different ids; save it as whole numbers".into(),
                |id| format!("the id {id} is a fraction, so this may be a score; the two ids come first"),
            ));
            return shown(error.advise_values("if these are the ids", [("id_columns", Some(&*choice))]));
        }
    }
    if listing.are_hits && ids.first_such(|name| name == "*").is_some() {
        return Err(Error::new("the subject \"*\" marks a query with no hit; search without DIAMOND's --unal"));
    }
    let id = |name: &str| ids.source_and_id(name).1.to_owned();
    // `NA` can be a name, but not among numbers.
    let are_numbers = head.iter().all(|pair| ids.id(pair.u).parse::<f64>().is_ok());
    let is_placeholder = |name: &str| {
        let id = ids.source_and_id(name).1;
        PLACEHOLDERS.contains(&id) || are_numbers && is_missing(id.as_bytes())
    };
    let Some(found) = ids.first_such(is_placeholder) else { return Ok(()) };
    let is_negative = |name: &str| !is_placeholder(name) && id(name).parse().is_ok_and(|id: i64| id < 0);
    match options.placeholders {
        Some(Placeholders::None) => {
            let is_kept: Vec<_> = (0..ids.len() as Vertex).map(|v| !is_placeholder(&ids.name(v))).collect();
            listing.retain(&is_kept)
        }
        None if ids.find("-2").is_none() && ids.first_such(is_negative).is_none() => {
            shown(ask_placeholder(&id(&found), "no neighbour"))
        }
        _ => Ok(()),
    }
}

/// A hunch that the first column holds a score or the number of the row: the weights are whole numbers that span
/// much the same range as the second ids, and the first ids do not.
fn are_weights_like_ids(listing: &Listing) -> bool {
    /// Fewer pairs have such ranges by chance.
    const ENOUGH_PAIRS: usize = 4;
    let (mut firsts, mut seconds, mut weights) = ([Vertex::MAX, 0], [Vertex::MAX, 0], [u64::MAX, 0]);
    for &Pair { u, v, weight } in &listing.pairs {
        let whole = weight as u64;
        if whole as f64 != weight {
            return false;
        }
        firsts = [firsts[0].min(u), firsts[1].max(u)];
        seconds = [seconds[0].min(v), seconds[1].max(v)];
        weights = [weights[0].min(whole), weights[1].max(whole)];
    }
    // Vertices are numbered in the natural order of their ids, which is not that of negative numbers.
    let range = |ends: [Vertex; 2]| {
        let [a, b] = ends.map(|v| listing.ids.id(v).parse::<f64>().ok());
        Some([a?.min(b?), a?.max(b?)])
    };
    let overlap =
        |a: [f64; 2], b: [f64; 2]| (a[1].min(b[1]) - a[0].max(b[0]) + 1.0) / (a[1].max(b[1]) - a[0].min(b[0]) + 1.0);
    listing.pairs.len() >= ENOUGH_PAIRS
        && range(firsts).zip(range(seconds)).is_some_and(|(firsts, seconds)| {
            let alike = overlap(seconds, weights.map(|weight| weight as f64));
            alike >= 0.5 && 2.0 * overlap(firsts, seconds) < alike
        })
}

fn ask_placeholder(found: &str, meaning: &str) -> Error {
    Error::ambiguous(format_args!("{} may stand for \"{meaning}\"", quote(found)))
        .advise("if it does", "placeholders=none")
        .advise("if it is a name like any other", "placeholders=names")
}

/// Empties the clusters or groups that stand for none. `noise` gives what takes the place of -1 in a row.
pub(crate) fn check_clusters(records: Records, ids: &Ids, noise: fn(usize) -> String) -> Result<Records> {
    let choice = ids.types.options.placeholders;
    // Our own clusters are named after a member, whatever that is called. A day's pairs need not have that member.
    let may_be_none = |value: &str| PLACEHOLDERS.contains(&value) || is_missing(value.as_bytes());
    let namesakes = records.iter().filter(|&(name, value)| name == value && may_be_none(value));
    let namesakes: HashSet<_> = namesakes.map(|(name, _)| name.to_owned()).collect();
    let is_none = |value: &str| may_be_none(value) && ids.find(value).is_none() && !namesakes.contains(value);
    let values = || records.iter().map(|(_, value)| value).filter(|value| !value.is_empty());
    if choice == Some(Placeholders::Names) || !values().any(is_none) {
        return Ok(records);
    }
    let others = || values().filter(|value| !is_none(value));
    let are_signed = others().any(|value| value.parse().is_ok_and(|number: f64| number < 0.0));
    let are_codes = others().any(|value| value.len() == 2 && value.bytes().all(|byte| byte.is_ascii_uppercase()));
    let is_open =
        |value: &str| is_none(value) && (PLACEHOLDERS.contains(&value) && !are_signed || value == "NA" && are_codes);
    if let Some(row) = records.iter().position(|(_, value)| is_open(value)).filter(|_| choice.is_none()) {
        return Err(records.fault(row, ask_placeholder(records.row(row).1, "in no cluster")));
    }
    Ok(records.with_values(|row, value| match is_none(value) {
        true if !PLACEHOLDERS.contains(&value) => "".into(),
        true if choice.is_some() => noise(row).into(),
        _ => value.into(),
    }))
}

/// Refuses a side table of `listed` records, of which only `known` are among the input's `vertices`.
///
/// Either may be a small part of the other, so it takes most of both to be strangers.
pub fn check_overlap(listed: usize, known: usize, vertices: usize, options: &ReadOptions) -> Result<()> {
    if 2 * known >= listed.min(vertices) || options.allow.contains(&Check::UnknownIds) {
        return Ok(());
    }
    let count =
        if known == 0 { "none of these ids is".into() } else { format!("only {known} of these {listed} ids are") };
    Err(Error::ambiguous(format_args!("{count} in the input, so they may be spelled otherwise or be of another job"))
        .advise("if they are right", "allow=unknown-ids"))
}

/// The same by name. Records that `may_be_new` are in doubt only if one is a vertex but for its spelling.
pub(crate) fn check_known<'a>(names: impl Iterator<Item = &'a str> + Clone, ids: &Ids, may_be_new: bool) -> Result<()> {
    let is_known = |name: &&str| ids.find(name).or_else(|| ids.find(unguarded_cell(name))).is_some();
    // Most tables pass within their first rows.
    if names.clone().take(1000).all(|name| is_known(&name)) {
        return Ok(());
    }
    let (known, unknown): (HashSet<_>, HashSet<_>) = names.clone().partition(is_known);
    let Err(error) = check_overlap(known.len() + unknown.len(), known.len(), ids.len(), &ids.types.options) else {
        return Ok(());
    };
    if may_be_new || ids.types.options.is_batch {
        let bare = |name: &str| name.trim().trim_start_matches('0').trim_end_matches(".0").to_lowercase();
        let unknown: HashSet<_> = unknown.into_iter().map(bare).collect();
        if !(0..ids.len() as Vertex).any(|v| unknown.contains(&bare(&ids.name(v)))) {
            return Ok(());
        }
    }
    let ours = (0..ids.len().min(4) as Vertex).map(|v| ids.name(v).into_owned());
    let theirs = names.filter(|name| !is_known(name)).take(4).map(String::from);
    Err(error.showing([
        ["here:".into()].into_iter().chain(theirs).collect(),
        ["in the input:".into()].into_iter().chain(ours).collect(),
    ]))
}
