//! The decision problem: is there a clustering within a budget?

use std::time::Instant;

use super::shrink::is_mostly_fuzzy;
use super::{Kernel, Refutation, Verdict};
use crate::{Control, Effort, Error, Problem, Progress, Settings, Solution, Status, solve_with};

/// Whether a clustering within the budget exists.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Answer {
    /// [`Decision::solution`] is one.
    Yes,
    /// There is none.
    No(Refutation),
    /// The run was stopped before it knew.
    Unknown,
}

impl Answer {
    /// `"yes"`, `"no"` or `"unknown"`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Yes => "yes",
            Self::No(_) => "no",
            Self::Unknown => "unknown",
        }
    }
}

/// The outcome of [`decide`].
#[derive(Clone, Debug, PartialEq)]
pub struct Decision {
    /// The answer.
    pub answer: Answer,
    /// The best clustering of the input that was found, whatever the answer, with a valid lower bound.
    pub solution: Solution,
}

/// Decides whether some clustering costs at most [`Settings::budget`]: kernelizes, solves and lifts.
///
/// A problem that no kernel takes is solved as it is, and so is one with a certificate or a start. The run goes on
/// until it knows, unless it has a time limit, is stopped, or has [`Effort::Fast`].
pub fn decide(problem: &Problem, settings: &Settings, control: Control) -> Result<Decision, Error> {
    let Some(budget) = settings.budget.filter(|budget| budget.is_finite()) else {
        return Err(Error::Invalid("a decision needs a budget that is a finite number".into()));
    };
    if !settings.bound {
        return Err(Error::Invalid("a decision needs the lower bound: only that can prove a no".into()));
    }
    let began = Instant::now();
    let effort = if settings.effort == Effort::Fast { Effort::Fast } else { Effort::Exact };
    let with_budget = |budget: f64| Settings {
        effort,
        budget: Some(budget.max(0.0)),
        time_limit: settings.time_limit.map(|limit| limit.saturating_sub(began.elapsed())),
        ..settings.clone()
    };
    let direct = settings.certificate || settings.start.is_some() || budget >= super::MAX_BUDGET;
    let direct = direct || is_mostly_fuzzy(problem.instance());
    let kernel = [Kernel::Editing, Kernel::Degeneracy].into_iter().find(|k| !direct && k.objection(problem).is_none());
    let Some(kernel) = kernel else {
        let solution = solve_with(problem, &with_budget(budget), control)?;
        return Ok(Decision { answer: answer(&solution, budget), solution });
    };

    // Weights are whole here, so a no means that every clustering costs at least `whole + 1`.
    let whole = budget.floor().max(-1.0);
    let outcome = kernel.run(problem, whole as _)?;
    let Some(trace) = outcome.trace else {
        let quick = Settings { effort: Effort::Fast, bound: false, budget: None, ..with_budget(0.0) };
        let solution = solve_with(problem, &quick, control)?;
        let Verdict::No(reason) = outcome.verdict else { unreachable!("only a no has no trace") };
        return Ok(Decision { answer: Answer::No(reason), solution: restate(solution, whole + 1.0, began) });
    };
    let left = whole - trace.spent();
    // The kernel's costs and bounds are those of the input only up to its budget.
    let shift = |now: Progress| Progress {
        cost: now.cost + trace.spent(),
        lower_bound: now.lower_bound.min(left + 1.0) + trace.spent(),
        ..now
    };
    let report = |now: Progress| control.progress.into_iter().for_each(|progress| progress(shift(now)));
    let mut solution = solve_with(trace.kernel(), &with_budget(left), Control { progress: Some(&report), ..control })?;
    let bound = solution.lower_bound.min(left + 1.0) + trace.spent();
    solution.labels = super::trace::follow(trace.homes(), &solution.labels);
    solution.clusters = solution.labels.iter().max().map_or(0, |&last| last as usize + 1);
    solution.cost = problem.cost(&solution.labels);
    let solution = restate(solution, bound, began);
    Ok(Decision { answer: answer(&solution, budget), solution })
}

fn answer(solution: &Solution, budget: f64) -> Answer {
    if solution.cost <= budget {
        Answer::Yes
    } else if solution.lower_bound > budget {
        Answer::No(Refutation::LowerBound(solution.lower_bound))
    } else {
        Answer::Unknown
    }
}

/// The solution with a bound that a kernel proved.
fn restate(solution: Solution, lower_bound: f64, began: Instant) -> Solution {
    let (cost, seconds) = (solution.cost, began.elapsed().as_secs_f64());
    let (status, proved_components) = match cost <= lower_bound {
        true => (Status::Optimal, solution.components),
        false => (Status::Feasible, solution.proved_components),
    };
    let history = vec![Progress { seconds, cost, lower_bound }];
    Solution { lower_bound, status, proved_components, seconds, history, ..solution }
}
