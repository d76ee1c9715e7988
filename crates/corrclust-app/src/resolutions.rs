//! One network clustered at several resolutions, or at those that lead to a wanted number of communities.

use std::sync::atomic::Ordering;

use corrclust::analysis::{Grade, Truth};
use corrclust::{Control, Objective, Settings, Status, parallel};
use corrclust_io::{Error, Result};
use serde_json::{Value, json};

use crate::assess::{TruthTable, add_grade, read_truth};
use crate::{Attained, Dataset, run};

/// The resolutions of a sweep that names none, as multiples of a usual one.
const USUAL_FACTORS: [f64; 7] = [0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 10.0];
/// The search for a number of communities stays within this factor of the usual resolution.
const WIDEST_FACTOR: f64 = 1e12;

/// The resolutions of a sweep. With neither field set, they are chosen to suit the network.
#[derive(Clone, Debug, Default)]
pub struct Resolutions {
    /// Those to try.
    pub values: Vec<f64>,
    /// Or else the number of communities whose resolution is sought.
    pub communities: Option<usize>,
}

/// The outcome at one resolution.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ResolutionTrial {
    /// The resolution.
    pub resolution: f64,
    /// The objective there, and its bound. Values at different resolutions do not compare.
    pub attained: Attained,
    /// Whether the two meet.
    pub status: Status,
    /// The grade of the communities.
    pub grade: Grade,
    /// Their adjusted Rand index with those of the trial before.
    pub agreement: Option<f64>,
    /// If a number of communities was wanted, whether this is the trial that comes nearest.
    pub is_chosen: Option<bool>,
}

impl Resolutions {
    pub(crate) fn are_given(&self) -> bool {
        !self.values.is_empty() || self.communities.is_some()
    }

    pub(crate) fn check(&self) -> Result<()> {
        match self.communities {
            Some(_) if !self.values.is_empty() => Err(Error::conflict("resolutions", "communities")),
            Some(0) => Err(Error::in_option("communities", "must be at least 1")),
            _ if self.values.iter().all(|value| *value >= 0.0 && value.is_finite()) => Ok(()),
            _ => Err(Error::in_option("resolutions", "must be finite numbers from zero up")),
        }
    }
}

/// Clusters a network that was [kept](crate::read_and_keep) at each resolution, in ascending order. Each trial is what
/// a single run gives. A stopped sweep gives the trials that it finished.
pub fn sweep_resolutions(
    network: &Dataset,
    resolutions: &Resolutions,
    truth: Option<&TruthTable>,
    settings: &Settings,
    control: Control,
) -> Result<Vec<ResolutionTrial>> {
    resolutions.check()?;
    let usual = usual_resolution(network)?;
    if let Some(wanted) = resolutions.communities.filter(|&wanted| wanted > network.ids.len()) {
        let cause = format_args!("cannot be {wanted}: there are only {} vertices", network.ids.len());
        return Err(Error::in_option("communities", cause));
    }
    let truth = truth.map(|truth| read_truth(truth, &network.ids, network.problem.pairs())).transpose()?;
    let mut listed = match &resolutions.values[..] {
        [] => USUAL_FACTORS.map(|factor| rounded(factor * usual)).to_vec(),
        given => given.to_vec(),
    };
    listed.sort_by(f64::total_cmp);
    listed.dedup();

    // Each trial with its labels, by ascending resolution.
    let mut trials: Vec<(ResolutionTrial, Vec<u32>)> = Vec::new();
    loop {
        let counts: Vec<_> = trials.iter().map(|(trial, _)| (trial.resolution, trial.grade.clusters)).collect();
        let next =
            resolutions.communities.map_or(listed.get(trials.len()).copied(), |wanted| seek(wanted, &counts, usual));
        let Some(resolution) = next else { break };
        let dataset = parallel::with_threads(settings.threads, || network.at_resolution(resolution))?;
        let solution = run(&dataset, settings, control)?.solution;
        if control.stop.is_some_and(|stop| stop.load(Ordering::Relaxed)) {
            break;
        }
        let attained = dataset.attained(solution.cost, solution.lower_bound).expect("it is a network");
        let (status, grade) = (solution.status, Grade::new(&solution.labels, truth.as_ref()));
        let trial = ResolutionTrial { resolution, attained, status, grade, agreement: None, is_chosen: None };
        trials.insert(counts.partition_point(|&(lower, _)| lower < resolution), (trial, solution.labels));
    }

    let nearest = resolutions
        .communities
        .and_then(|wanted| (0..trials.len()).min_by_key(|&index| trials[index].0.grade.clusters.abs_diff(wanted)));
    let finish = |index: usize| {
        let as_truth = |labels: &[u32]| Truth::new((0..).zip(labels).map(|(v, &label)| (Some(v), label)));
        let agreement =
            index.checked_sub(1).map(|before| as_truth(&trials[before].1).score(&trials[index].1).adjusted_rand);
        ResolutionTrial { agreement, is_chosen: nearest.map(|nearest| nearest == index), ..trials[index].0 }
    };
    Ok((0..trials.len()).map(finish).collect())
}

/// The resolution to try next, given the number of communities at those so far, ascending. `None` ends the search.
fn seek(wanted: usize, counts: &[(f64, usize)], usual: f64) -> Option<f64> {
    let (Some(&lowest), Some(&highest)) = (counts.first(), counts.last()) else { return Some(usual) };
    if counts.iter().any(|&(_, count)| count == wanted) {
        return None;
    }
    // The number mostly grows with the resolution. The steps outwards lengthen, since it may not change for long.
    let step = 2_f64.powi(counts.len() as i32);
    let next = match counts.windows(2).find(|two| two[0].1 < wanted && wanted < two[1].1) {
        Some(two) => (two[0].0 * two[1].0).sqrt(),
        None if highest.1 < wanted => highest.0 * step,
        None => lowest.0 / step,
    };
    let is_new = |next: &f64| counts.iter().all(|(tried, _)| tried != next);
    Some(rounded(next)).filter(is_new).filter(|next| (1.0 / WIDEST_FACTOR..WIDEST_FACTOR).contains(&(next / usual)))
}

/// 1 for modularity. For the constant Potts model, it asks that a community have a tenth of its pairs as typical edges.
fn usual_resolution(network: &Dataset) -> Result<f64> {
    let (edges, objective) = network.kept_network()?;
    let density = edges.typical_density();
    Ok(if objective == Objective::Cpm && density.is_normal() { rounded(density / 10.0) } else { 1.0 })
}

/// To three digits, so that it can be typed again.
fn rounded(resolution: f64) -> f64 {
    format!("{resolution:.2e}").parse().unwrap_or(resolution)
}

impl ResolutionTrial {
    /// One flat JSON object.
    pub(crate) fn json(&self) -> Value {
        let Attained { name, value, bound, .. } = self.attained;
        let mut row = json!({ "resolution": self.resolution, name: value, format!("{name}_bound"): bound });
        row["status"] = self.status.name().into();
        add_grade(&mut row, "", &self.grade);
        row["agreement"] = json!(self.agreement);
        self.is_chosen.inspect(|&is_chosen| row["chosen"] = is_chosen.into());
        row
    }
}

#[test]
fn the_search_finds_each_number_that_a_resolution_gives_and_ends_where_none_does() {
    let count_at = |resolution: f64| (3.0 + 2.0 * (resolution * 7.0).sqrt().floor()).min(101.0) as usize;
    for wanted in 1..110 {
        let mut counts: Vec<(f64, usize)> = Vec::new();
        while let Some(next) = seek(wanted, &counts, 1.0) {
            counts.insert(counts.partition_point(|&(lower, _)| lower < next), (next, count_at(next)));
        }
        let is_possible = wanted % 2 == 1 && (3..=101).contains(&wanted);
        assert_eq!(counts.iter().any(|&(_, count)| count == wanted), is_possible, "{wanted}");
        assert!(counts.len() <= 20, "{wanted}");
    }
}
