//! One input clustered at several thresholds, with connected components alongside, or a network at several resolutions.

use std::sync::atomic::Ordering;

use corrclust::analysis::Trial;
use corrclust::{Control, Problem, Settings};
use corrclust_io::{Error, Input, Result, Scale};
use serde_json::{Value, json};

use crate::assess::{TruthTable, read_truth, with_grades};
use crate::networks::only_for_networks;
use crate::report::{resolutions_text, sweep_text};
use crate::run::run_problem;
use crate::scores::Scores;
use crate::{Options, ResolutionTrial, Resolutions, read_and_keep, sweep_resolutions};

/// The thresholds of a sweep. With none, they are chosen to suit the input.
#[derive(Clone, Debug, Default)]
pub struct Thresholds {
    /// On the scale of the input.
    pub values: Vec<f64>,
    /// As probabilities, for probabilities and log-odds.
    pub probabilities: Vec<f64>,
}

/// The trials of a sweep.
#[derive(Clone, Debug)]
pub enum Sweep {
    /// One for each threshold.
    Thresholds(Vec<Trial>),
    /// One for each resolution of a network.
    Resolutions(Vec<ResolutionTrial>),
}

/// Clusters an input at each threshold, or a network at each resolution. It is read once, and each trial is what a
/// single run gives. A stopped sweep gives the trials that it finished.
pub fn sweep(
    input: Input,
    options: &Options,
    (thresholds, resolutions): (&Thresholds, &Resolutions),
    truth: Option<&TruthTable>,
    settings: &Settings,
    control: Control,
) -> Result<Sweep> {
    if options.objective.is_none() {
        if resolutions.are_given() {
            return Err(only_for_networks(if resolutions.values.is_empty() { "communities" } else { "resolutions" }));
        }
        return sweep_thresholds(input, options, thresholds, truth, settings, control).map(Sweep::Thresholds);
    }
    if !thresholds.values.is_empty() || !thresholds.probabilities.is_empty() {
        return Err(
            Error::new("a network has no thresholds").advise("for smaller or larger communities", "resolutions")
        );
    }
    if options.resolution.is_some() {
        return Err(Error::new("a sweep takes no single resolution").advise("for several", "resolutions"));
    }
    resolutions.check()?;
    let network = read_and_keep(input, options)?;
    sweep_resolutions(&network, resolutions, truth, settings, control).map(Sweep::Resolutions)
}

fn sweep_thresholds(
    input: Input,
    options: &Options,
    thresholds: &Thresholds,
    truth: Option<&TruthTable>,
    settings: &Settings,
    control: Control,
) -> Result<Vec<Trial>> {
    if options.threshold.is_some() || options.threshold_probability.is_some() {
        let error = Error::new("a sweep takes no single threshold").advise("for several", "thresholds");
        return Err(error.advise("for probabilities", "threshold_probabilities"));
    }
    let Thresholds { values, probabilities } = thresholds;
    if !values.is_empty() && !probabilities.is_empty() {
        return Err(Error::conflict("thresholds", "threshold_probabilities"));
    }
    let options_at = |point| match probabilities.is_empty() {
        true => Options { threshold: Some(point), ..options.clone() },
        false => Options { threshold_probability: Some(point), ..options.clone() },
    };
    let given = [&values[..], probabilities].concat();
    given.iter().try_for_each(|&point| options_at(point).check())?;
    Scores::with(input, options, |scores| {
        let truth = truth.map(|truth| read_truth(truth, &scores.ids, scores.pairs.iter().copied())).transpose()?;
        let points = if given.is_empty() { usual_thresholds(&scores)? } else { given };
        let mut trials = Vec::new();
        for point in points {
            let (problem, reading) = scores.weigh(scores.pairs.clone(), &options_at(point))?;
            let solution = run_problem(&problem, &reading, settings, control)?.solution;
            if control.stop.is_some_and(|stop| stop.load(Ordering::Relaxed)) {
                break;
            }
            trials.push(Trial::new(point, &solution, &reading.components(&problem), truth.as_ref()));
        }
        Ok(trials)
    })
}

fn usual_thresholds(scores: &Scores) -> Result<Vec<f64>> {
    Ok(match scores.reading.scale {
        None => return Err(Error::new("the input has no weights, so a threshold has nothing to act on")),
        Some(Scale::Probability | Scale::Boundary) => vec![0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99],
        Some(Scale::LogOdds) => vec![-6.0, -4.0, -2.0, 0.0, 2.0, 4.0, 6.0],
        Some(Scale::EValue) => vec![1e-100, 1e-50, 1e-30, 1e-20, 1e-10, 1e-5, 1e-3],
        Some(Scale::Linear | Scale::Distance) => {
            let problem = Problem::new(scores.ids.len(), scores.pairs.clone(), 0.0, scores.reading.repeats)?;
            let mut weights: Vec<_> = problem.pairs().map(|pair| pair.weight).collect();
            weights.sort_unstable_by(f64::total_cmp);
            let deciles = (1..10).filter_map(|tenth| weights.get(tenth * weights.len() / 10));
            let mut rounded: Vec<f64> = deciles.filter_map(|weight| format!("{weight:.2e}").parse().ok()).collect();
            rounded.dedup();
            rounded
        }
    })
}

impl Sweep {
    /// A table with one line for each trial.
    pub fn text(&self) -> String {
        match self {
            Self::Thresholds(trials) => sweep_text(trials),
            Self::Resolutions(trials) => resolutions_text(trials),
        }
    }

    /// An array with one flat object for each trial.
    pub fn json(&self) -> Value {
        let row = |Trial { threshold, cost, lower_bound, status, grade, components }: &Trial| {
            let head =
                json!({ "threshold": threshold, "cost": cost, "lower_bound": lower_bound, "status": status.name() });
            with_grades(head, grade, components)
        };
        match self {
            Self::Thresholds(trials) => trials.iter().map(row).collect(),
            Self::Resolutions(trials) => trials.iter().map(ResolutionTrial::json).collect(),
        }
    }
}
