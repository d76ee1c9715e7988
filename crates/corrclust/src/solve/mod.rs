//! The pipeline: divide a problem into jobs, solve those in rounds, and lift the result.

mod divide;
mod effort;
mod job;
mod lifted;
mod limited;
mod memory;
mod progress;
mod rounds;
mod settings;
mod solution;
mod split;
mod ties;

use std::time::{Duration, Instant};

use divide::Divider;
use effort::Allowance;
use memory::Memory;
pub use memory::least_memory;
use progress::Reporter;
use rounds::Rounds;
pub use settings::{Control, Effort, Settings};
pub use solution::{Progress, Solution, Status};
use split::Split;

use crate::branch::Terms;
use crate::model::{INFEASIBLE, Label, compact};
use crate::techniques::Profile;
use crate::work::{Context, Meter, Phase, Statistics, parallel, record, timed};
use crate::{Error, Infeasible, Problem};

/// What a time limit leaves for lifting the answer and costing it.
const FINISH_PER_PAIR: Duration = Duration::from_nanos(20);

/// Clusters a problem and bounds its optimum.
pub fn solve(problem: &Problem, settings: &Settings) -> Result<Solution, Error> {
    solve_with(problem, settings, Control::default())
}

/// As [`solve`], with a way to watch and stop the run.
pub fn solve_with(problem: &Problem, settings: &Settings, control: Control) -> Result<Solution, Error> {
    settings.check(problem.vertex_count())?;
    match problem.main_pairs() {
        Some(main) => lifted::solve(problem, main, settings, control),
        None => solve_plain(problem, settings, 0, control),
    }
}

/// Solves a problem as if its clusters need not be connected. The caller has `held` bytes beside it.
fn solve_plain(problem: &Problem, settings: &Settings, held: usize, control: Control) -> Result<Solution, Error> {
    match problem.rules().limits.binding(problem.vertex_count() as u32).force_joins() {
        true => limited::solve(problem, settings, held, control),
        false => run(problem, settings, held, 0.0, control),
    }
}

/// One pass through the pipeline. It also ends once its cost meets `floor`, a bound that the caller has.
fn run(problem: &Problem, settings: &Settings, held: usize, floor: f64, control: Control) -> Result<Solution, Error> {
    let (began, memory) = (Instant::now(), Memory::new(problem, settings, held)?);
    let reserve = FINISH_PER_PAIR * problem.instance().pair_count() as u32;
    let deadline = settings.time_limit.and_then(|limit| began.checked_add(limit.saturating_sub(reserve)));
    let context =
        Context::new(deadline, control.stop).with_tuning(&settings.tuning).with_repeatable(settings.is_repeatable());
    Reporter::run(control, began, problem.instance().size(), |reporter| {
        let run = Run { problem, settings, context: &context, memory, floor, reporter };
        parallel::with_threads(settings.threads, || parallel::enter(100 * problem.instance().size(), || run.solve()))
    })
}

/// Whether the run has no budget, or it lies between the bound and the cost.
fn is_undecided(settings: &Settings, cost: f64, lower_bound: f64) -> bool {
    settings.budget.is_none_or(|budget| lower_bound <= budget && budget < cost)
}

struct Run<'a> {
    problem: &'a Problem,
    settings: &'a Settings,
    context: &'a Context<'a>,
    memory: Memory,
    floor: f64,
    reporter: &'a Reporter<'a>,
}

impl Run<'_> {
    /// Solves the problem, and again in finer units for as long as rounding keeps its bound from its cost.
    fn solve(&self) -> Result<Solution, Error> {
        let (problem, settings) = (self.problem, self.settings);
        let in_units = |units| self.memory.has_room_for_copy().then(|| problem.in_units(units))?;
        let mut finer = settings.bound.then(|| problem.units_to_begin_with()).flatten().and_then(in_units);
        let mut start = settings.start.as_ref().map(|start| compact(start.iter().copied()));
        let mut statistics = Statistics::default();
        loop {
            let scaled = finer.as_ref().unwrap_or(problem);
            let copy_bytes = finer.as_ref().map_or(0, Problem::bytes);
            let (solution, ledger) = record(|| self.solve_in_units(scaled, copy_bytes, start));
            let solution = solution?;
            statistics.append(&ledger, scaled.to_real(1));
            let is_open = (solution.status != Status::Optimal || settings.budget.is_some())
                && is_undecided(settings, solution.cost, solution.lower_bound);
            let units = (is_open && !self.context.is_over()).then(|| scaled.units_for(solution.cost)).flatten();
            drop(finer);
            finer = units.and_then(in_units);
            if finer.is_none() {
                return Ok(Solution { statistics, ..solution });
            }
            start = Some(solution.labels);
        }
    }

    fn meets_floor(&self, cost: f64) -> bool {
        self.floor > 0.0
            && self.settings.budget.is_none()
            && Status::of_reals(self.problem, (cost, self.floor)) == Status::Optimal
    }

    /// Solves `scaled`, which is the problem in some units, and stops early if those prove too coarse.
    fn solve_in_units(
        &self,
        scaled: &Problem,
        copy_bytes: usize,
        start: Option<Vec<Label>>,
    ) -> Result<Solution, Error> {
        let (problem, settings) = (self.problem, self.settings);
        // What is left of the tolerance covers the rounding.
        let share = if scaled.has_rounded_masses() { 0.5 } else { 0.9 };
        let tolerance = if scaled.is_integral() { 0.0 } else { share * settings.tuning.gap_tolerance };
        let meter = Meter::new(u64::MAX, self.context);
        let divider =
            Divider { settings, meter: &meter, announce: &|cost| self.reporter.announce(scaled.to_real(cost)) };
        let (mut split, first_components) = timed(Phase::Components, || divider.divide(scaled, start.clone()));

        let reported_bound = |split: &Split| if settings.bound { split.bound() } else { 0 };
        let (mut history, mut checked_cost) = (Vec::new(), f64::INFINITY);
        let spare = self.memory.spare(&split, copy_bytes);
        let (size, is_open_ended) = (split.jobs().map(|job| job.instance().size()).sum(), settings.is_open_ended());
        let is_brief = !is_open_ended
            && scaled.instance().size() > settings.tuning.patient_size
            && split.jobs().any(|job| Profile::of(job.instance(), &meter).is_large_network());
        let allowance =
            if is_brief { Allowance::of_large_network(settings, size) } else { Allowance::new(settings, size) };
        let terms = Terms { certify: settings.certificate, tolerance, is_open_ended, is_brief };
        Rounds { settings, terms: &terms, allowance, spare, context: self.context }.run(&mut split, |split| {
            if split.cost() >= INFEASIBLE {
                return true;
            }
            let (cost, lower_bound) = (scaled.to_real(split.cost()), scaled.to_real(reported_bound(split)));
            // Looking for finer units takes a pass over the pairs, so it waits until the cost has halved.
            if 2.0 * cost < checked_cost && self.memory.has_room_for_copy() {
                checked_cost = cost;
                if scaled.units_for(cost + scaled.rounding()).is_some() {
                    return false;
                }
            }
            let lower_bound = lower_bound.max(self.floor.min(cost));
            history.push(self.reporter.report(cost, lower_bound));
            is_undecided(settings, cost, lower_bound) && !self.meets_floor(cost)
        });

        timed(Phase::Finish, || {
            let (bound, components) = (reported_bound(&split), split.solved + split.parts.len());
            let proved_components = split.solved + split.jobs().filter(|job| job.is_proved(&terms)).count();
            let certificate = settings.certificate.then(|| split.certificate(scaled, first_components));
            // The reductions keep some optimum, but not every clustering, so the start may still be better.
            let found = (split.cost() < INFEASIBLE).then(|| split.into_pieces(problem));
            let start = start.filter(|start| problem.rules().allow(start)).map(|start| problem.connected_pieces(start));
            let costed = found.into_iter().chain(start).map(|clusters| (problem.cost(clusters.images()), clusters));
            let cause = if bound >= terms.target(INFEASIBLE) { Infeasible::Proved } else { Infeasible::NoneFound };
            let (cost, map) = costed.min_by(|a, b| a.0.total_cmp(&b.0)).ok_or(cause)?;
            let (clusters, labels) = (map.count(), map.into_images());

            let lower_bound = scaled.to_real(bound).min(cost);
            let status = Status::of(problem, (cost, lower_bound), || problem.instance().cost(&labels) <= bound);
            let seconds = self.reporter.seconds();
            history.push(Progress { seconds, cost, lower_bound });
            Ok(Solution {
                clusters,
                labels,
                cost,
                lower_bound,
                certified_bound: scaled.to_real(bound),
                status,
                components,
                proved_components: if settings.bound { proved_components } else { 0 },
                seconds,
                history,
                statistics: Statistics::default(),
                certificate,
            })
        })
    }
}
