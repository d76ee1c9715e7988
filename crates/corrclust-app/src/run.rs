//! Solving a dataset.

use corrclust::kernel::{Answer, decide};
use corrclust::{Control, Problem, Settings, Solution};
use corrclust_io::{Error, Result};

use crate::{Attained, Dataset, Reading, memory};

/// The outcome of [`run`].
#[derive(Clone, Debug)]
pub struct Run {
    /// The clusters, their cost and its bound.
    pub solution: Solution,
    /// Whether some clustering is within the budget, if the settings have one.
    pub answer: Option<Answer>,
}

/// Clusters a dataset or, if the settings have a budget, decides it.
pub fn run(dataset: &Dataset, settings: &Settings, control: Control) -> Result<Run> {
    run_problem(&dataset.problem, &dataset.reading, settings, control)
}

pub(crate) fn run_problem(problem: &Problem, reading: &Reading, settings: &Settings, control: Control) -> Result<Run> {
    let settings = &memory::within_system(settings, problem);
    if settings.budget.is_some() && reading.quality.is_some() {
        return Err(Error::conflict("objective", "budget"));
    }
    crate::networks::check_default_resolution(problem, reading)?;
    let (mut solution, answer) = if settings.budget.is_some() {
        let decision = decide(problem, settings, control)?;
        (decision.solution, Some(decision.answer))
    } else {
        (corrclust::solve_with(problem, settings, control)?, None)
    };
    if let Some(quality) = reading.quality.filter(|_| settings.bound) {
        solution.status = Attained::new(quality, solution.cost, solution.lower_bound).status(problem, solution.status);
    }
    if reading.joins_ties {
        solution.join_ties(problem);
    }
    Ok(Run { solution, answer })
}
