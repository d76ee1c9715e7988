//! Solving under limits that force joins: a least size, or a number of clusters.
//!
//! Such a problem has no components and no presolve. So it is first solved quickly without them. That gives a bound,
//! and a clustering that mostly needs only a few merges. If it needs none, the limits may never matter.

use std::time::Instant;

use super::{Control, Effort, Progress, Settings, Solution, Status, run};
use crate::{Error, Infeasible, Label, Problem};

/// The caller has `held` bytes beside the problem.
pub(super) fn solve(problem: &Problem, settings: &Settings, held: usize, control: Control) -> Result<Solution, Error> {
    let (began, rules) = (Instant::now(), problem.rules());
    let going_on = |start: &[Label]| Settings {
        time_limit: settings.time_limit.map(|limit| limit.saturating_sub(began.elapsed())),
        start: Some(start.to_vec()),
        ..settings.clone()
    };
    let mut start = settings.start.clone().filter(|start| rules.allow(start));

    let relaxed = problem.without_forced_joins();
    // Its costs are not those of this problem, so they are not reported.
    let silent = Control { progress: None, ..control };
    let relax = |settings: &Settings| run(&relaxed, settings, held + problem.own_bytes(), 0.0, silent);
    let mut free = relax(&Settings { effort: Effort::Fast, budget: None, ..settings.clone() })?;
    if rules.allow(&free.labels) && settings.effort != Effort::Fast && free.status != Status::Optimal {
        let (quick, elapsed) = (free, began.elapsed().as_secs_f64());
        let report = |now: Progress| {
            let now = Progress { seconds: elapsed + now.seconds, cost: quick.cost, ..now };
            control.progress.inspect(|report| report(now));
        };
        let settings = going_on(&quick.labels);
        free = run(&relaxed, &settings, held + problem.own_bytes(), 0.0, silent.with_progress(&report))?;
        free.statistics.include(&quick.statistics);
        start = Some(quick.labels);
    }
    drop(relaxed);
    if rules.allow(&free.labels) && (settings.budget.is_none() || free.status == Status::Optimal) {
        let (seconds, cost, lower_bound) = (began.elapsed().as_secs_f64(), free.cost, free.lower_bound);
        return Ok(Solution { seconds, history: vec![Progress { seconds, cost, lower_bound }], ..free });
    }

    let elapsed = began.elapsed().as_secs_f64();
    let report = |now: Progress| {
        _ = control.progress.inspect(|report| report(Progress { seconds: elapsed + now.seconds, ..now }))
    };
    let control = Control { progress: control.progress.and(Some(&report)), ..control };
    let start = start.as_ref().unwrap_or(&free.labels);
    let attempt = |settings: Settings| run(problem, &settings, held, free.lower_bound, control);
    let mut whole = match attempt(going_on(start)) {
        // Any answer is better than a quick failure.
        Err(Error::Infeasible(Infeasible::NoneFound)) if settings.effort == Effort::Fast => {
            attempt(Settings { effort: Effort::Standard, bound: true, ..going_on(start) })?
        }
        outcome => outcome?,
    };
    whole.statistics.include(&free.statistics);
    whole.history.iter_mut().for_each(|progress| progress.seconds += elapsed);
    whole.seconds += elapsed;
    if free.lower_bound > whole.lower_bound {
        (whole.lower_bound, whole.certificate) = (free.certified_bound.min(whole.cost), free.certificate);
        whole.status = Status::of_reals(problem, (whole.cost, whole.lower_bound));
        whole.proved_components = if whole.status == Status::Optimal { whole.components } else { 0 };
        whole.history.last_mut().into_iter().for_each(|last| last.lower_bound = whole.lower_bound);
    }
    Ok(whole)
}
