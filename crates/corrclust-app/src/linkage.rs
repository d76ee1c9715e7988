//! What a dataset knows beyond its problem: the scores behind weights in context, the rules as the user gave them,
//! and the earlier clusters.

use corrclust::analysis::{Clustering, Question, connected_components};
use corrclust::model::UnionFind;
use corrclust::{Pair, Problem, Vertex};
use corrclust_io::{Named, Scale, quote};
use serde_json::{Value, json};

use crate::context::{MOST_LEAD, Strictness, undiscounted};
use crate::report::{counted, signed, weight};
use crate::{Dataset, Reading, Weighting, weights};

/// A score this many bits below the threshold, 8 to 1 against, is clearly negative.
const CLEARLY_NEGATIVE: f64 = -3.0;
/// Where weights are no odds, one of the mean size counts as this many bits.
pub(crate) const BITS_OF_A_MEAN_WEIGHT: f64 = 2.0;

/// How the score of one pair became its weight in context.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Derivation {
    /// The score, after repeats were combined.
    pub score: f64,
    /// The bits by which it is above the threshold.
    pub bits: f64,
    /// The bits that the other pairs of its records add.
    pub gain: f64,
    /// Whether they do so as rivals, and not as neighbours.
    pub by_rivals: bool,
    /// Whether a label on these records, or on two like them, has set the weight instead.
    pub by_label: bool,
    /// What the strictness makes of the sum of the two.
    pub weight: f64,
    /// From 0 to 1.
    pub strictness: f64,
}

impl Reading {
    /// How scores became weights.
    pub fn weighting(&self) -> Weighting {
        if self.context.is_some() { Weighting::Context } else { Weighting::Plain }
    }

    /// The connected components of the pairs whose own score is above the threshold.
    pub(crate) fn components(&self, problem: &Problem) -> Vec<u32> {
        let Some(context) = &self.context else { return connected_components(problem) };
        let mut sets = UnionFind::new(problem.vertex_count());
        context.plain_pairs(problem).filter(|pair| pair.weight > 0.0).for_each(|pair| _ = sets.union(pair.u, pair.v));
        sets.into_labels().0
    }

    fn score(&self, plain_weight: f64) -> f64 {
        weights::score(self.scale.unwrap_or(Scale::Linear), plain_weight, self.threshold)
    }

    /// The score that is this many bits above the threshold.
    fn score_at(&self, bits: f64) -> f64 {
        let plain_weight = self.context.as_ref().map_or(0.0, |context| context.bits.plain(bits));
        if plain_weight == 0.0 { self.threshold } else { self.score(plain_weight) }
    }

    pub(crate) fn sure_score(&self) -> Option<f64> {
        Some(self.score(self.context.as_ref()?.bits.greatest()?))
    }
}

impl Dataset {
    /// Two records on which a clustering breaks a rule.
    pub fn broken_rule(&self, labels: &[u32]) -> Option<(Vertex, Vertex)> {
        self.problem.rules().broken_by(labels)
    }

    /// The pairs that share a cluster although their own score is 8 to 1 or more against that, the worst first, each
    /// with its score. `None` for plain weights that are no odds.
    pub fn joined_against_score(&self, labels: &[u32]) -> Option<Vec<(Vertex, Vertex, f64)>> {
        let is_joined = |pair: &Pair| pair.weight < 0.0 && labels[pair.u as usize] == labels[pair.v as usize];
        let mut pairs: Vec<_> = match &self.reading.context {
            Some(context) => {
                let joined = context.plain_pairs(&self.problem).filter(is_joined);
                joined.filter(|pair| context.bits.of(pair.weight) <= CLEARLY_NEGATIVE).collect()
            }
            None if matches!(self.reading.scale, Some(Scale::Probability | Scale::LogOdds)) => {
                self.problem.pairs().filter(|pair| pair.weight <= CLEARLY_NEGATIVE && is_joined(pair)).collect()
            }
            None => return None,
        };
        pairs.sort_by(|a, b| a.weight.total_cmp(&b.weight));
        Some(pairs.into_iter().map(|pair| (pair.u, pair.v, self.reading.score(pair.weight))).collect())
    }

    /// How the score of a listed pair became its weight, unless that is plain.
    pub fn derivation(&self, clustering: &Clustering, u: Vertex, v: Vertex) -> Option<Derivation> {
        let (context, weight) = (self.reading.context.as_ref()?, clustering.listed_weight(u, v)?);
        let plain_weight = context.plain_weight(&self.problem, u, v)?;
        let bits = context.bits.of(plain_weight);
        let usual = context.usual(&self.problem, &self.binding);
        // Weights are rounded, so less than this is no gain.
        let gain = ((undiscounted(usual.to_real(usual.instance().weight(u, v))) - bits) * 1e3).round() / 1e3;
        let by_label = context.overruled.binary_search(&(u.min(v), u.max(v))).is_ok();
        let by_rivals = crate::context::competes(u, v, self.binding.sources());
        let (score, strictness) = (self.reading.score(plain_weight), context.strictness.0);
        Some(Derivation { score, bits, gain, by_rivals, by_label, weight, strictness })
    }

    /// Up to `limit` questions for a reviewer, the most useful first.
    pub fn questions(&self, clustering: &Clustering, limit: usize) -> Vec<Question> {
        if let Some(context) = &self.reading.context {
            let usual = Clustering::new(context.usual(&self.problem, &self.binding), clustering.labels());
            return usual.expect("the records are the same").questions(limit, &undiscounted);
        }
        if matches!(self.reading.scale, Some(Scale::Probability | Scale::LogOdds | Scale::Boundary)) {
            return clustering.questions(limit, &|bits| bits);
        }
        let total: f64 = self.problem.pairs().map(|pair| pair.weight.abs()).sum();
        let mean = if total > 0.0 { total / self.problem.instance().pair_count() as f64 } else { 1.0 };
        clustering.questions(limit, &|weight| BITS_OF_A_MEAN_WEIGHT * weight / mean)
    }

    pub(crate) fn add_linkage_summary(&self, summary: &mut Value) {
        let (reading, counts, labels) = (&self.reading, &self.binding.counts, &self.binding.labels);
        let matches = labels.answers.iter().filter(|label| label.is_match).count();
        let lead = if self.binding.sources().is_empty() { 0.0 } else { MOST_LEAD };
        summary["weighting"] = json!(reading.weighting().name());
        summary["sure_score"] = json!(reading.sure_score());
        summary["strictness"] = json!(reading.context.as_ref().map(|context| context.strictness.0));
        summary["least_joined"] = json!(reading.score_at(-lead));
        summary["distinct_sources"] = json!(counts.distinct_sources);
        summary["all_same"] = json!(counts.all_same);
        summary["all_distinct"] = json!(counts.all_distinct);
        summary["labels"] = json!(counts.has_labels.then(|| json!({
            "matches": matches,
            "non_matches": labels.answers.len() - matches,
            "blank": labels.blank,
            "gone": labels.gone,
            "replaced": labels.replaced,
            "threshold": reading.threshold,
            "setting": self.choice_json(),
        })));
        summary["opaque_names"] = json!(self.binding.has_opaque_names);
        summary["previous"] = json!(self.binding.previous.as_ref().map(|previous| json!({
            "clusters": previous.cluster_count(),
            "new_records": previous.new_records(),
            "gone_records": previous.gone,
            "frozen": counts.is_frozen,
            "updated_records": self.binding.frozen().map_or(0, |frozen| frozen.updated),
            "revised_clusters": self.binding.frozen().map_or(0, |frozen| frozen.revised),
        })));
    }

    /// What the numbers are, given what they would be as plain weights.
    pub(crate) fn describe_context(&self, plain: &str) -> String {
        let (threshold, scale) = (self.reading.threshold, self.reading.scale);
        let Some(sure) = self.reading.sure_score() else { return format!("{plain}; adjusted in context") };
        let kind = if scale == Some(Scale::Linear) { "similarities" } else { "distances" };
        format!("{kind} as log2 odds, threshold {threshold}, a sure match at {}; adjusted in context", weight(sure))
    }

    /// How scores became weights, for an explanation, unless they are plain.
    pub(crate) fn weighting_text(&self) -> Option<String> {
        self.reading.context.as_ref()?;
        let lines = self.describe().into_iter().filter(|(label, _)| matches!(*label, "weights" | "context"));
        Some(format!("Weights are {}.", lines.map(|(_, text)| text).collect::<Vec<_>>().join(";\n  ")))
    }

    /// The lines on weights in context, rules, labels and earlier clusters.
    pub(crate) fn describe_linkage(&self) -> Vec<(&'static str, String)> {
        let (counts, labels, mut lines) = (&self.binding.counts, &self.binding.labels, Vec::new());
        if let Some(context) = &self.reading.context {
            let gain = match (counts.one_per_source, counts.distinct_sources.len()) {
                (true, _) => "are each other's best match",
                (_, 2..) => "match the same other records, or are each other's best match",
                _ => "match the same other records",
            };
            lines.push(("context", format!("a pair weighs more if its two records {gain}")));
            lines.push(("context", context.strictness.text()));
        }
        let sources = counts.distinct_sources.iter().map(quote).collect::<Vec<_>>().join(", ");
        let others = [
            counts.one_per_source.then(|| "one record per source".into()),
            (!sources.is_empty()).then(|| format!("one record each of {sources}")),
            (counts.all_same > 0).then(|| format!("{} all the same", counted(counts.all_same, "group"))),
            (counts.all_distinct > 0).then(|| format!("{} all distinct", counted(counts.all_distinct, "group"))),
        ];
        let others: String = others.into_iter().flatten().map(|rule: String| format!(", {rule}")).collect();
        if counts.must_link + counts.cannot_link > 0 || !others.is_empty() {
            lines
                .push(("rules", format!("{} must-link, {} cannot-link{others}", counts.must_link, counts.cannot_link)));
        }
        if counts.has_labels {
            let matches = labels.answers.iter().filter(|label| label.is_match).count();
            let mut text = format!("{matches} same, {} different", labels.answers.len() - matches);
            if labels.blank > 0 {
                text += &format!("; skipped {} with no answer", labels.blank);
            }
            if labels.gone > 0 {
                text += &format!("; skipped {} whose records are no longer in the input", labels.gone);
            }
            if labels.replaced > 0 {
                text += &format!("; a later file replaced {}", counted(labels.replaced, "answer"));
            }
            lines.push(("labels", text));
            lines.extend(self.choice_text().map(|text| ("setting", text)));
        }
        if let Some(previous) = &self.binding.previous {
            let (clusters, new) =
                (counted(previous.cluster_count(), "cluster"), counted(previous.new_records(), "new record"));
            let frozen = if counts.is_frozen { ", frozen" } else { "" };
            let more = self.binding.frozen().map(|frozen| frozen.describe()).unwrap_or_default();
            lines.push(("previous", format!("{clusters}{frozen}; {new}, {} gone{more}", previous.gone)));
        }
        lines
    }
}

impl Derivation {
    /// One sentence.
    pub fn text(&self) -> String {
        let unit = if weight(self.bits.abs()) == "1" { "bit" } else { "bits" };
        let side = if self.bits < 0.0 { "below" } else { "above" };
        let mut text =
            format!("Its score {} is {} {unit} {side} the threshold", weight(self.score), weight(self.bits.abs()));
        if self.by_label {
            return text + ", but a label on these two, or on two like them, has set its weight.";
        }
        if self.gain != 0.0 {
            let cause = if self.by_rivals {
                "its lead over the next best match adds"
            } else {
                "the records' other matches add"
            };
            text += &format!("; {cause} {}", signed(self.gain));
        }
        if self.strictness != Strictness::USUAL.0 {
            text += &format!("; the strictness is {}", self.strictness);
        } else if self.weight < 0.0 {
            text += &format!("; a negative weight is scaled to {}%", -100.0 * Strictness::USUAL.weight(-1.0));
        }
        text + "."
    }
}
