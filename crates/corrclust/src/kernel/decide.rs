//! The decision problem: is there a clustering within a budget?

use std::time::Instant;

use super::KernelFault;
use super::{Kernel, Kernelization, Refutation, Verdict};
use crate::adjacency::is_mostly_fuzzy;
use crate::model::VertexMap;
use crate::presolve::rules::{allowance, follow};
use crate::work::{Context, Meter};
use crate::{Control, Effort, Error, Problem, Progress, Settings, Solution, Status, solve_with};

/// A sum of weights that are not short decimals can be off by this share, which depends on the order of its terms.
const SUMMATION_ERROR: f64 = 1e-13;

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
/// A problem that no kernel takes, or on which the rules are slow, is solved as it is, and so is one with a certificate
/// or a start. The run goes on until it knows, unless it has a time limit, is stopped, or has [`Effort::Fast`].
pub fn decide(problem: &Problem, settings: &Settings, control: Control) -> Result<Decision, Error> {
    let Some(budget) = settings.budget.filter(|budget| budget.is_finite()) else {
        return Err(KernelFault::DecisionBudget.into());
    };
    if !settings.bound {
        return Err(KernelFault::DecisionBound.into());
    }
    let began = Instant::now();
    let effort = if settings.effort == Effort::Fast { Effort::Fast } else { Effort::Exact };
    let with_budget = |budget: f64| Settings {
        effort,
        budget: Some(budget.max(0.0)),
        time_limit: settings.time_limit.map(|limit| limit.saturating_sub(began.elapsed())),
        ..settings.clone()
    };
    let context = Context::new(settings.time_limit.and_then(|limit| began.checked_add(limit)), control.stop);
    let context = context.with_tuning(&settings.tuning);
    // A kernel has whole weights, so a no means that every clustering costs at least `whole + 1`.
    let whole = budget.floor().max(-1.0);
    let Some(outcome) = kernelize_if_quick(problem, whole, settings, &context) else {
        return solve_directly(problem, budget, &with_budget, control, &context);
    };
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
    let clusters = problem.connected_pieces(VertexMap::joining(follow(trace.homes(), &solution.labels)).into_images());
    (solution.clusters, solution.labels) = (clusters.count(), clusters.into_images());
    solution.cost = problem.cost(&solution.labels);
    let solution = restate(solution, bound, began);
    Ok(Decision { answer: answer(problem, &solution, budget), solution })
}

/// The outcome of the first kernel that takes the problem, unless its rules run out of time.
fn kernelize_if_quick(problem: &Problem, budget: f64, settings: &Settings, context: &Context) -> Option<Kernelization> {
    let is_direct =
        settings.certificate || settings.start.is_some() || budget >= super::MAX_BUDGET || !problem.layers().is_empty();
    let mut kernels = [Kernel::Editing, Kernel::Degeneracy].into_iter().filter(|_| !is_direct && !context.is_over());
    let kernel = kernels.find(|kernel| kernel.objection(problem).is_none())?;
    if is_mostly_fuzzy(problem.instance()) {
        return None;
    }
    let meter = Meter::new(u64::MAX, context);
    // The only failures are those of time and size, and the solver has an answer to both.
    kernel.run(problem, budget as _, meter.fresh(allowance(problem.instance(), &meter))).ok()
}

/// Solves the problem itself. A run ends when its gap is within the tolerance, so if the budget lies in that gap, a
/// second run gets a tolerance that leaves no room for it.
fn solve_directly(
    problem: &Problem,
    budget: f64,
    with_budget: &dyn Fn(f64) -> Settings,
    control: Control,
    context: &Context,
) -> Result<Decision, Error> {
    let mut settings = with_budget(budget);
    let mut solution = solve_with(problem, &settings, control)?;
    let is_finished = |solution: &Solution| solution.status == Status::Optimal && !context.is_over();
    loop {
        let known = answer(problem, &solution, budget);
        if known != Answer::Unknown || settings.effort == Effort::Fast || !is_finished(&solution) {
            return Ok(Decision { answer: known, solution });
        }
        let tolerance = (solution.cost - budget) / solution.cost / 2.0;
        if tolerance >= settings.tuning.gap_tolerance {
            // Only rounding or a time limit keeps a run from meeting its tolerance.
            let is_rounding = settings.time_limit.is_none() || solution.cost - budget <= 2.0 * problem.rounding();
            let answer = if is_rounding { Answer::No(Refutation::RoundedOptimum(solution.cost)) } else { known };
            return Ok(Decision { answer, solution });
        }
        settings = with_budget(budget).with_start(solution.labels.clone());
        settings.tuning.gap_tolerance = tolerance;
        let again = solve_with(problem, &settings, control)?;
        // A run that is cut short may not get as far as the one before.
        let seconds = solution.seconds + again.seconds;
        let is_better = again.cost < solution.cost || again.lower_bound >= solution.lower_bound;
        solution = Solution { seconds, ..if is_better { again } else { solution } };
    }
}

fn answer(problem: &Problem, solution: &Solution, budget: f64) -> Answer {
    let error = if problem.rounding() > 0.0 { SUMMATION_ERROR * solution.cost } else { 0.0 };
    if solution.cost - error <= budget {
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
