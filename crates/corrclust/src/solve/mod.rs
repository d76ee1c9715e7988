//! The pipeline: impose the rules, reduce, split into components, solve those in rounds, and lift the result.

mod job;
mod rounds;
mod settings;
mod solution;
mod split;

use std::time::Instant;

pub use settings::{Control, Effort, Settings};
pub use solution::{Progress, Solution, Status};
use split::Split;

use crate::branch::Terms;
use crate::model::renumber;
use crate::work::{Deadline, Meter, Workers};
use crate::{Error, Problem};

/// The relative gap that counts as closed when weights are not whole.
const TOLERANCE: f64 = 1e-6;

/// Clusters a problem and bounds its optimum.
pub fn solve(problem: &Problem, settings: &Settings) -> Result<Solution, Error> {
    solve_with(problem, settings, Control::default())
}

/// As [`solve`], with a way to watch and stop the run.
pub fn solve_with(problem: &Problem, settings: &Settings, control: Control) -> Result<Solution, Error> {
    settings.check(problem.vertex_count())?;
    let began = Instant::now();
    // Lifting the answer and costing it take time too.
    let reserve = std::time::Duration::from_nanos(20 * problem.instance().pair_count() as u64);
    let end = settings.time_limit.and_then(|limit| began.checked_add(limit.saturating_sub(reserve)));
    let deadline = Deadline::new(end, control.stop);
    let meter = Meter::new(u64::MAX, &deadline);
    let workers = Workers::new(settings.threads, settings.is_repeatable());
    let terms = Terms {
        workers: &workers,
        certify: settings.certificate,
        tolerance: if problem.is_integral() { 0.0 } else { 0.9 * TOLERANCE },
    };

    let mut split = Split::new(problem, settings, &workers, &meter);
    let reported_bound = |split: &Split| if settings.bound { split.bound() } else { 0 };
    let mut history = Vec::new();
    rounds::run(&mut split, settings, &terms, &deadline, |split| {
        let (cost, lower_bound) = (problem.to_real(split.cost()), problem.to_real(reported_bound(split)));
        let progress = Progress { seconds: began.elapsed().as_secs_f64(), cost, lower_bound };
        control.progress.inspect(|report| report(progress));
        history.push(progress);
        settings.budget.is_none_or(|budget| lower_bound <= budget && budget < cost)
    });

    let (units, bound, components) = (split.cost(), reported_bound(&split), split.enumerated + split.jobs.len());
    let proved_components = split.enumerated + split.jobs.iter().filter(|job| job.is_proved(&terms)).count();
    let certificate = settings.certificate.then(|| split.certificate(problem));
    let mut labels = split.into_labels();
    let mut cost = problem.cost(&labels);
    // The reductions keep some optimum, but not every clustering.
    if let Some(mut start) = settings.start.clone().filter(|start| problem.rules().broken_by(start).is_none()) {
        renumber(&mut start);
        if problem.cost(&start) < cost {
            (cost, labels) = (problem.cost(&start), start);
        }
    }

    let lower_bound = problem.to_real(bound).min(cost);
    let proved = if problem.is_integral() { bound == units } else { cost - lower_bound <= TOLERANCE * cost };
    let seconds = began.elapsed().as_secs_f64();
    history.push(Progress { seconds, cost, lower_bound });
    Ok(Solution {
        clusters: renumber(&mut labels),
        labels,
        cost,
        lower_bound,
        status: if proved { Status::Optimal } else { Status::Feasible },
        components,
        proved_components: if settings.bound { proved_components } else { 0 },
        seconds,
        history,
        certificate,
    })
}
