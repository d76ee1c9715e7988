//! Solving a problem with lifted pairs.
//!
//! The plain problem, which allows every cluster, gives the bound and the certificate, and its clusterings are nearly
//! connected. Their pieces are where the connected search begins. If the plain optimum is known and is not connected,
//! `branch` closes the gap.

mod branch;
#[cfg(test)]
mod tests;

use std::sync::{Arc, Mutex};
use std::time::Instant;

use fastrand::Rng;

use super::effort::Allowance;
use super::job::Job;
use super::memory::Memory;
use super::progress::Reporter;
use super::rounds::Rounds;
use super::split::Split;
use super::{Control, Effort, Progress, Settings, Solution, Status, is_undecided, solve_plain};
use crate::branch::Terms;
use crate::model::{INFEASIBLE, Instance, Label, MainPairs, VertexMap, compact, renumber};
use crate::search::{self, Candidate};
use crate::work::{Context, Meter, Phase, Statistics, parallel, record, timed};
use crate::{Error, Infeasible, Problem, SettingsFault};

pub(super) fn solve(
    problem: &Problem,
    main: &MainPairs,
    settings: &Settings,
    control: Control,
) -> Result<Solution, Error> {
    if settings.certificate && settings.budget.is_some() {
        return Err(SettingsFault::LiftedBudgetCertificate.into());
    }
    let began = Instant::now();
    let deadline = settings.time_limit.and_then(|limit| began.checked_add(limit));
    let context =
        Context::new(deadline, control.stop).with_tuning(&settings.tuning).with_repeatable(settings.is_repeatable());
    // The run keeps a few clusterings.
    let held = 3 * size_of::<u32>() * problem.vertex_count();
    let memory = Memory::new(problem, settings, held)?;
    Reporter::run(control, began, problem.instance().size(), |reporter| {
        let run = LiftedRun {
            problem,
            main,
            settings,
            stop: Control { progress: None, ..control },
            reporter,
            began,
            memory,
            held,
            statistics: Statistics::default(),
            context: &context,
            rng: Rng::with_seed(settings.seed),
            cost: f64::INFINITY,
            labels: problem.instance().vertices().collect(),
            lower_bound: 0.0,
            is_proved: false,
            history: Mutex::default(),
        };
        parallel::with_threads(settings.threads, || run.solve())
    })
}

/// Whether a run has proved all that its integer units can show. Rounded masses may still leave it a tiny gap.
fn is_solved(plain: &Solution) -> bool {
    plain.status == Status::Optimal || plain.proved_components == plain.components
}

struct LiftedRun<'a> {
    problem: &'a Problem,
    main: &'a MainPairs,
    settings: &'a Settings,
    /// The caller's hold on the run, with no progress: the plain problem's costs are not those of this one.
    stop: Control<'a>,
    reporter: &'a Reporter<'a>,
    began: Instant,
    context: &'a Context<'a>,
    memory: Memory,
    /// The bytes that the run keeps beside the problem.
    held: usize,
    statistics: Statistics,
    rng: Rng,
    /// The best clustering that the problem allows, and its cost. That is infinite until one is known.
    labels: Vec<Label>,
    cost: f64,
    lower_bound: f64,
    /// Whether the bound meets the cost in integer units.
    is_proved: bool,
    history: Mutex<Vec<Progress>>,
}

impl LiftedRun<'_> {
    fn solve(mut self) -> Result<Solution, Error> {
        let (plain, settings) = (self.relax()?, self.settings);
        // Branching solves the plain problem again and again, so it is no use where that ran out of time once.
        let may_branch = settings.bound && (is_solved(&plain) || settings.budget.is_some());
        if settings.effort != Effort::Fast {
            self.improve(may_branch);
            if may_branch {
                self.branch()?;
            }
        }
        match self.cost.is_finite() {
            true => Ok(self.finish(plain)),
            false => Err(if self.is_proved { Infeasible::Proved } else { Infeasible::NoneFound }.into()),
        }
    }

    /// Solves the plain problem, quickly and then with the effort asked for, and connects both answers.
    fn relax(&mut self) -> Result<Solution, Error> {
        let settings = self.settings;
        self.offer(self.problem.rules().linked(self.problem.vertex_count()).into_images());
        self.cost.is_finite().then(|| self.reporter.announce(self.cost));
        if let Some(start) = settings.start.as_ref().map(|start| compact(start.iter().copied())) {
            self.offer(start);
        }
        let quick =
            Settings { effort: Effort::Fast, bound: false, budget: None, certificate: false, ..settings.clone() };
        let mut plain = solve_plain(self.problem, &quick, self.held, self.stop);
        plain.iter().for_each(|plain| self.connect(plain));
        if quick != *settings && matches!(plain, Ok(_) | Err(Error::Infeasible(Infeasible::NoneFound))) {
            let share = |limit| std::time::Duration::mul_f64(limit, settings.tuning.lifted_plain_share);
            let time_limit = self.time_left().map(share);
            let thorough = Settings { time_limit, start: plain.ok().map(|plain| plain.labels), ..settings.clone() };
            let report = |now: Progress| self.report(now.lower_bound);
            plain = solve_plain(self.problem, &thorough, self.held, Control { progress: Some(&report), ..self.stop });
            plain.iter().for_each(|plain| self.connect(plain));
        }
        let plain = plain?;
        self.lower_bound = plain.lower_bound;
        self.report(self.lower_bound);
        Ok(plain)
    }

    /// Takes the connected pieces of a clustering, if they keep the rules and cost less than the best.
    fn offer(&mut self, labels: Vec<Label>) {
        let pieces = self.main.split(&labels);
        if self.problem.rules().allow(&pieces) {
            let (cost, in_units) = (self.problem.cost(&pieces), |labels| self.problem.instance().cost(labels));
            if cost < self.cost || cost == self.cost && in_units(&pieces) <= in_units(&self.labels) {
                (self.labels, self.cost) = (pieces, cost);
            }
        }
    }

    /// Offers what `work` finds on the instance with its rules and main pairs, given where each vertex went in that
    /// and the best clustering of it. The instance is a copy, which is not kept while the plain problem is solved.
    fn search(&mut self, work: impl FnOnce(&Self, Arc<Instance>, &VertexMap, Candidate, Rng) -> Vec<Label>) {
        let rng = self.rng.fork();
        let (labels, ledger) = record(|| {
            timed(Phase::Search, || {
                let (instance, map) = self.problem.connected_instance();
                let best = Candidate::new(&instance, map.project(&self.labels));
                map.lift(&work(self, Arc::new(instance), &map, best, rng))
            })
        });
        self.statistics.append(&ledger, self.problem.to_real(1));
        self.offer(labels);
    }

    /// Polishes the borders of a plain clustering's pieces. A huge instance then needs no copy.
    fn connect_borders(&mut self, plain: &[u32]) {
        let (meter, mut rng) = (Meter::new(u64::MAX, self.context), self.rng.fork());
        let (labels, ledger) = record(|| {
            timed(Phase::Search, || {
                let pieces = self.main.split(plain);
                let (instance, map) = self.problem.border_instance(self.main, &pieces);
                let polished = search::polish(&instance, map.project(&pieces), &mut rng, &meter);
                map.lift(&search::polish(&instance, polished, &mut rng, &meter))
            })
        });
        self.statistics.append(&ledger, self.problem.to_real(1));
        self.offer(labels);
    }

    /// Takes what is good in an answer to the plain problem.
    fn connect(&mut self, plain: &Solution) {
        self.statistics.include(&plain.statistics);
        // The search works in integer units, which may be too coarse to tell that these are better as they are.
        self.offer(plain.labels.clone());
        if self.cost <= plain.cost {
            return;
        }
        if self.problem.rules().is_empty() && self.problem.instance().size() >= self.settings.tuning.propagation_size {
            return self.connect_borders(&plain.labels);
        }
        self.search(|run, instance, map, mut best, mut rng| {
            let meter = Meter::new(u64::MAX, run.context);
            // Until a clustering keeps the limits, no deadline can end the repair.
            let meter = if run.cost.is_finite() { meter } else { meter.uninterruptible() };
            let pieces = search::settle(&instance, map.project(&plain.labels), &mut rng, &meter);
            let polished = search::polish(&instance, pieces, &mut rng, &meter);
            best.absorb(&instance, &search::polish(&instance, polished, &mut rng, &meter), &meter);
            best.labels
        });
    }

    /// Runs the search: to the deadline if nothing follows, and otherwise for a bounded time.
    fn improve(&mut self, may_branch: bool) {
        if !self.is_open(self.cost) {
            return;
        }
        self.search(|run, instance, _, best, rng| {
            let (settings, size) = (run.settings, instance.size());
            let is_last = settings.time_limit.is_some() && !may_branch;
            let ticks = if is_last { u64::MAX } else { settings.tuning.connected_ticks * size };
            let mut split = Split::of_one(Job::from_answer(instance, best, rng));
            let (allowance, spare) = (Allowance::of_search(ticks, settings, size), run.memory.spare(&split, 0));
            Rounds { settings, terms: &Terms::default(), allowance, spare, context: run.context }.run(
                &mut split,
                |split| {
                    let cost = if split.cost() < INFEASIBLE { run.problem.to_real(split.cost()) } else { run.cost };
                    run.report_cost(cost, run.lower_bound);
                    run.is_open(cost)
                },
            );
            split.into_labels()
        });
    }

    fn status(&self, cost: f64) -> Status {
        let figures = (cost, self.lower_bound);
        match self.is_proved {
            _ if cost.is_infinite() => Status::Feasible,
            true => Status::of(self.problem, figures, || true),
            false => Status::of_reals(self.problem, figures),
        }
    }

    /// Whether there is both a reason and time to go on from this cost.
    fn is_open(&self, cost: f64) -> bool {
        let is_unproved = self.settings.budget.is_some() || self.status(cost) != Status::Optimal;
        is_unproved && is_undecided(self.settings, cost, self.lower_bound) && !self.context.is_over()
    }

    fn time_left(&self) -> Option<std::time::Duration> {
        self.settings.time_limit.map(|limit| limit.saturating_sub(self.began.elapsed()))
    }

    fn report(&self, lower_bound: f64) {
        self.report_cost(self.cost, lower_bound);
    }

    fn report_cost(&self, cost: f64, lower_bound: f64) {
        if cost.is_finite() {
            let progress = self.reporter.report(cost, lower_bound.min(cost));
            self.history.lock().expect("no thread panics while it holds this").push(progress);
        }
    }

    fn finish(mut self, plain: Solution) -> Solution {
        self.labels = self.problem.connected_pieces(std::mem::take(&mut self.labels)).into_images();
        self.cost = self.problem.cost(&self.labels);
        self.lower_bound = self.lower_bound.min(self.cost);
        self.report(self.lower_bound);
        let status = self.status(self.cost);
        let proved_components = match status {
            Status::Optimal => plain.components,
            Status::Feasible => 0,
        };
        Solution {
            clusters: renumber(&mut self.labels),
            labels: self.labels,
            cost: self.cost,
            lower_bound: self.lower_bound,
            status,
            proved_components,
            seconds: self.began.elapsed().as_secs_f64(),
            history: self.history.into_inner().expect("no thread panics while it holds this"),
            statistics: self.statistics,
            ..plain
        }
    }
}
