//! Letting labels choose the threshold and the strictness.
//!
//! A [`Trial`] clusters the scores under a fixed list of settings, with no labels. `review` draws some of its questions
//! at random from where those disagree, and marks them as fair. Only their answers have a say here: the other
//! questions were picked for being doubtful, and tell nothing of the pairs that were not asked.

mod excerpt;
mod trial;

use std::sync::Arc;

use corrclust::analysis::Standing;
use corrclust::{Pair, Problem};
use corrclust_io::Result;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
pub(crate) use trial::Trial;

use crate::report::counted;
use crate::scores::Scores;
use crate::{Dataset, Options, Reading};

/// What labels have to say on the settings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Choice {
    /// Whether they may choose. A frozen run lacks the pairs that they were drawn from.
    is_open: bool,
    /// How many fair answers the trial could use.
    used: usize,
    change: Option<Change>,
}

/// Why the settings are not those that the run began with.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Change {
    /// The threshold that it began with.
    start: f64,
    /// The expected gain in pairwise F1, and the gain that is 90% sure.
    gain: f64,
    least_gain: f64,
}

impl Choice {
    pub fn before_labels(options: &Options) -> Self {
        let is_open = options.strictness.is_none() && !options.labels_as_rules && !options.freeze;
        Self { is_open, used: 0, change: None }
    }
}

/// Weighs the pairs under the settings of the options, or under those that the labels show to be truer.
pub(crate) fn weigh(scores: &Scores, pairs: Vec<Pair>, options: &Options) -> Result<(Problem, Reading)> {
    let (answers, mut choice) = (scores.binding.labels.fair(), Choice::before_labels(options));
    let copy = (choice.is_open && !answers.is_empty()).then(|| pairs.clone());
    let (mut problem, mut reading) = scores.weigh(pairs, options)?;
    let mut held = None;
    if let Some((pairs, context)) = copy.zip(reading.context.as_ref()) {
        let trial = Trial::new(&problem, &reading, context, reading.threshold, scores.binding.sources(), &scores.ids)?;
        let Standing { winner, gain, least_gain, answers, .. } = trial.judge(&answers);
        choice.used = answers;
        if winner != 0 {
            choice.change = Some(Change { start: reading.threshold, gain, least_gain });
            let (threshold, strictness) = trial.setting(winner);
            let chosen = Options {
                threshold: Some(threshold),
                threshold_probability: None,
                strictness: Some(strictness.0),
                sure_score: reading.sure_score(),
                ..options.clone()
            };
            drop((problem, reading));
            (problem, reading) = scores.weigh(pairs, &chosen)?;
        }
        held = Some(Arc::new(trial));
    }
    if let Some(context) = &mut reading.context {
        context.choice = choice;
        context.cache.trial = held.map(Into::into).unwrap_or_default();
    }
    Ok((problem, reading))
}

impl Dataset {
    /// The settings that labels could choose among, if they may.
    pub(crate) fn trial(&self) -> Result<Option<Arc<Trial>>> {
        let Some(context) = self.reading.context.as_ref().filter(|context| context.choice.is_open) else {
            return Ok(None);
        };
        if context.cache.trial.get().is_none() {
            let start = context.choice.change.map_or(self.reading.threshold, |change| change.start);
            let trial = Trial::new(&self.problem, &self.reading, context, start, self.binding.sources(), &self.ids)?;
            _ = context.cache.trial.set(trial.into());
        }
        Ok(context.cache.trial.get().cloned())
    }

    /// The options that give these weights, whatever the labels.
    fn setting_options(&self) -> Option<String> {
        let (reading, strictness) = (&self.reading, self.reading.context.as_ref()?.strictness.0);
        let sure = reading.sure_score().map(|score| format!(" --sure-score {score}")).unwrap_or_default();
        Some(format!("--threshold {} --strictness {strictness}{sure}", reading.threshold))
    }

    /// What the labels chose and why, if any were fair.
    pub(crate) fn choice_text(&self) -> Option<String> {
        let choice = &self.reading.context.as_ref().filter(|_| !self.binding.labels.fair().is_empty())?.choice;
        let (options, answers) = (self.setting_options()?, counted(choice.used, "fair label"));
        Some(match choice.change {
            Some(Change { gain, least_gain, .. }) => format!(
                "{options}: chosen from {answers}; F1 should rise by about {gain:.3} (90% sure: at least {least_gain:.3})"
            ),
            None if choice.is_open => {
                format!("{options}, unchanged: {answers} showed no other setting to be clearly better")
            }
            None if self.binding.counts.is_frozen => {
                format!(
                    "{options}: labels do not change this in a frozen run, so give the setting of the last full run"
                )
            }
            None => format!("{options}, as given"),
        })
    }

    /// The same as JSON.
    pub(crate) fn choice_json(&self) -> Option<Value> {
        let Choice { used, change, .. } = &self.reading.context.as_ref()?.choice;
        Some(json!({
            "options": self.setting_options(),
            "fair_answers": used,
            "changed": change.is_some(),
            "gain": change.map(|change| change.gain),
            "least_gain": change.map(|change| change.least_gain),
        }))
    }
}
