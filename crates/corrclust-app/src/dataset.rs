//! A problem together with what its input called things.

use std::sync::Arc;

use corrclust::{Problem, Quality, Repeats};
use corrclust_io::{Format, Ids, Named, Scale, quote};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::Attained;
use crate::context::Context;
use crate::networks::{Edges, NetworkKind};
use crate::report::counted;
use crate::rules::Binding;

/// An input, ready to solve.
#[derive(Debug)]
pub struct Dataset {
    /// The weights and rules.
    pub problem: Problem,
    /// The id of each vertex.
    pub ids: Ids,
    /// How the input was understood.
    pub reading: Reading,
    pub(crate) binding: Arc<Binding>,
    /// Those of a network that may be wanted at another resolution.
    pub(crate) edges: Option<Arc<Edges>>,
    pub(crate) origin: Option<crate::released::Origin>,
}

/// How an input was understood.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    /// Its format.
    #[serde(with = "crate::stored")]
    pub format: Format,
    /// The columns of a table that were used, by name or number: ids, then sources, then the weight.
    pub columns: Vec<String>,
    /// What its numbers mean; `None` if it has none, so that every listed pair weighs 1.
    #[serde(with = "crate::stored")]
    pub scale: Option<Scale>,
    /// The value on that scale that weighs nothing.
    pub threshold: f64,
    /// Whether a pair at the threshold is joined where that costs nothing.
    pub joins_ties: bool,
    /// How repeated pairs were combined.
    #[serde(with = "crate::stored")]
    pub repeats: Repeats,
    /// For a network, the way from a cost to its objective.
    #[serde(with = "crate::stored")]
    pub quality: Option<Quality>,
    /// For a network, its directions, layers and loops.
    pub network: NetworkKind,
    /// How the scores became weights, unless those are plain.
    pub(crate) context: Option<Context>,
    /// Anything else that the user should know, such as lines that were passed over.
    pub notes: Vec<String>,
}

impl Reading {
    /// Numbers that are taken as they are written.
    pub(crate) fn plain(format: Format, scale: Option<Scale>) -> Self {
        Self {
            format,
            columns: Vec::new(),
            scale,
            threshold: 0.0,
            joins_ties: false,
            repeats: Repeats::default(),
            quality: None,
            network: NetworkKind::default(),
            context: None,
            notes: Vec::new(),
        }
    }
}

impl Dataset {
    /// A problem that was made, not read: as if from a `.gr` file, on the ids `1..=n`.
    pub fn made(problem: Problem) -> Self {
        let reading = Reading::plain(Format::Gr, Some(Scale::Linear));
        Self {
            ids: Ids::numbered(problem.vertex_count()),
            problem,
            reading,
            binding: Arc::default(),
            edges: None,
            origin: None,
        }
    }

    /// For a network, a cost and its lower bound in the terms of the objective.
    pub fn attained(&self, cost: f64, lower_bound: f64) -> Option<Attained> {
        self.reading.quality.map(|quality| Attained::new(quality, cost, lower_bound))
    }

    /// The number of fuzzy groups.
    fn group_count(&self) -> usize {
        self.problem
            .groups()
            .iter()
            .filter(|&&group| group != Problem::NO_GROUP)
            .max()
            .map_or(0, |&last| last as usize + 1)
    }

    /// How the input was read, for a JSON summary.
    pub fn summary(&self) -> Value {
        let (problem, reading) = (&self.problem, &self.reading);
        let (counts, (repeats, loops)) = (&self.binding.counts, self.cleaned());
        let mut summary = json!({
            "format": reading.format.name(),
            "columns": reading.columns,
            "scale": reading.scale.map_or("unweighted", Scale::name),
            "threshold": reading.threshold,
            "unlisted": problem.unlisted(),
            "objective": reading.quality.map(|quality| quality.objective().name()),
            "resolution": reading.quality.map(|quality| quality.resolution()),
            "directed": reading.network.is_directed,
            "layers": reading.network.layers,
            "loops": reading.network.loops,
            "groups": self.group_count(),
            "masses": !problem.masses().is_empty(),
            "vertices": problem.vertex_count(),
            "pairs": problem.instance().pair_count(),
            "lifted_pairs": problem.lifted_pairs(),
            "repeats": reading.repeats.name(),
            "repeats_combined": repeats,
            "loops_dropped": loops,
            "must_link": counts.must_link,
            "cannot_link": counts.cannot_link,
            "one_per_source": counts.one_per_source,
            "notes": reading.notes,
        });
        self.add_limits_summary(&mut summary);
        self.add_linkage_summary(&mut summary);
        summary
    }

    /// How many listings were repeats, and how many were loops.
    fn cleaned(&self) -> (usize, usize) {
        let plain = self.reading.context.as_ref().map(|context| (context.combined_repeats, context.dropped_loops));
        plain.unwrap_or((self.problem.combined_repeats(), self.problem.dropped_loops()))
    }

    /// The same for people, as a few labelled lines.
    pub fn describe(&self) -> Vec<(&'static str, String)> {
        let (problem, reading) = (&self.problem, &self.reading);
        let (vertices, pairs) = (problem.vertex_count(), problem.instance().pair_count());
        let mut input = format!("{vertices} vertices, {pairs} pairs; format {}", reading.format.name());
        if !reading.columns.is_empty() {
            input += &format!(", columns {}", reading.columns.iter().map(quote).collect::<Vec<_>>().join(" "));
        }
        let listed = match reading.scale {
            None => "1 for a listed pair".into(),
            Some(Scale::Linear) if reading.threshold == 0.0 => "as listed".into(),
            Some(Scale::Linear) => format!("each score minus the threshold {}", reading.threshold),
            Some(Scale::Probability) => format!("probabilities as log2 odds, threshold {}", reading.threshold),
            Some(Scale::LogOdds) => format!("log2 odds, threshold {}", reading.threshold),
            Some(Scale::Distance) => format!("the threshold {} minus each distance", reading.threshold),
            Some(Scale::EValue) => format!("e-values as powers of ten below the threshold {:e}", reading.threshold),
            Some(Scale::Boundary) => format!("boundary probabilities as log2 odds, threshold {}", reading.threshold),
        };
        let weights = match reading.quality {
            Some(quality) => {
                let edges = if reading.scale.is_some() { "edges as listed" } else { "1 for each edge" };
                let directed = if reading.network.is_directed { "directed " } else { "" };
                let layers =
                    reading.network.layers.map_or(String::new(), |count| format!(", over {}", counted(count, "layer")));
                format!(
                    "{edges}; {directed}{} at resolution {}{layers}",
                    quality.objective().name(),
                    quality.resolution()
                )
            }
            None if reading.context.is_some() => self.describe_context(&listed),
            None => {
                let masses = if problem.masses().is_empty() { "" } else { ", times the masses of its two vertices" };
                format!("{listed}; {} for an unlisted pair{masses}", problem.unlisted())
            }
        };
        let mut lines = vec![("input", input), ("weights", weights)];
        if let groups @ 1.. = self.group_count() {
            lines.push(("groups", format!("{groups}; an unlisted pair within a group weighs 0")));
        }
        if let Some(count) = problem.lifted_pairs() {
            lines.push(("lifted", format!("{count} of the pairs; they count in the cost, but connect no cluster")));
        }
        let (repeats, loops) = self.cleaned();
        if repeats + loops > 0 {
            // A network keeps its loops.
            let dropped = if reading.quality.is_some() { String::new() } else { format!(", {loops} loops dropped") };
            lines.push(("cleaned", format!("{repeats} repeats combined by {}{dropped}", reading.repeats.name())));
        }
        lines.extend(self.describe_linkage());
        lines.extend(self.describe_limits());
        lines.extend(reading.notes.iter().map(|note| ("note", note.clone())));
        lines
    }
}
