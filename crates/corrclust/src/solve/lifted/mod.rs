//! Solving a problem with lifted pairs.
//!
//! The plain problem, which allows every cluster, gives the bound and the certificate, and its clusterings are nearly
//! connected. Their pieces are where the connected search begins. If the plain optimum is known and is not connected,
//! `branch` closes the gap.

mod branch;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::sync::Mutex;
use std::time::Instant;

use fastrand::Rng;

use super::memory::Memory;
use super::progress::Reporter;
use super::{Control, Effort, Progress, Settings, Solution, Status, is_undecided, solve_plain};
use crate::model::{MainPairs, VertexMap, compact, renumber};
use crate::search::{self, LiftedInstance};
use crate::work::{Context, Gain, Meter, Phase, Statistics, gain, parallel, record, timed};
use crate::{Error, Problem};

pub(super) fn solve(
    problem: &Problem,
    main: &MainPairs,
    settings: &Settings,
    control: Control,
) -> Result<Solution, Error> {
    if settings.certificate && settings.budget.is_some() {
        return Err(Error::Invalid(
            "with lifted pairs, a certificate cannot always prove the answer to a budget".into(),
        ));
    }
    let began = Instant::now();
    let deadline = settings.time_limit.and_then(|limit| began.checked_add(limit));
    let context = Context::new(deadline, control.stop).with_tuning(&settings.tuning);
    // Rules make copies of the instance and of the main pairs, and the run keeps a map and some clusterings.
    let copies = if problem.rules().is_empty() { 0 } else { problem.instance().bytes() + main.bytes() };
    let held = copies + 4 * size_of::<u32>() * problem.vertex_count();
    let free = Memory::new(problem, settings, held)?.free();
    let (instance, main, map) = match problem.rules().is_empty() {
        true => (Cow::Borrowed(problem.instance()), Cow::Borrowed(main), VertexMap::identity(problem.vertex_count())),
        false => {
            let (ruled, map) = problem.rules().impose(problem.instance());
            (Cow::Owned(ruled), Cow::Owned(main.contract(&map)), map)
        }
    };
    let alone = map.images().to_vec();
    Reporter::run(control, began, problem.instance().size(), |reporter| {
        let run = LiftedRun {
            problem,
            settings,
            stop: Control { progress: None, ..control },
            reporter,
            began,
            meter: Meter::new(u64::MAX, &context).with_memory(free),
            held,
            statistics: Statistics::default(),
            context: &context,
            rng: Rng::with_seed(settings.seed),
            ruled: LiftedInstance { instance: &instance, main: &main },
            map,
            cost: problem.cost(&alone),
            labels: alone,
            lower_bound: 0.0,
            is_proved: false,
            history: Mutex::default(),
        };
        reporter.announce(run.cost);
        parallel::with_threads(settings.threads, || run.solve())
    })
}

/// Whether a run has proved all that its integer units can show. Rounded masses may still leave it a tiny gap.
fn is_solved(plain: &Solution) -> bool {
    plain.status == Status::Optimal || plain.proved_components == plain.components
}

struct LiftedRun<'a> {
    problem: &'a Problem,
    settings: &'a Settings,
    /// The caller's hold on the run, with no progress: the plain problem's costs are not those of this one.
    stop: Control<'a>,
    reporter: &'a Reporter<'a>,
    began: Instant,
    context: &'a Context<'a>,
    meter: Meter<'a>,
    /// The bytes that the run keeps beside the problem.
    held: usize,
    statistics: Statistics,
    rng: Rng,
    /// The problem with its rules imposed, and where each vertex went in it.
    ruled: LiftedInstance<'a>,
    map: VertexMap,
    /// The best clustering that the problem allows, and its cost.
    labels: Vec<u32>,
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
            self.searching(|run| run.improve(may_branch));
            if may_branch {
                self.branch()?;
            }
        }
        Ok(self.finish(plain))
    }

    /// Solves the plain problem, quickly and then with the effort asked for, and connects both answers.
    fn relax(&mut self) -> Result<Solution, Error> {
        let settings = self.settings;
        if let Some(start) = settings.start.as_ref().map(|start| compact(start.iter().copied())) {
            self.offer(start);
        }
        let quick =
            Settings { effort: Effort::Fast, bound: false, budget: None, certificate: false, ..settings.clone() };
        let mut plain = solve_plain(self.problem, &quick, self.held, self.stop)?;
        self.connect(&plain);
        if quick != *settings {
            let share = |limit| std::time::Duration::mul_f64(limit, settings.tuning.lifted_plain_share);
            let time_limit = self.time_left().map(share);
            let thorough = Settings { time_limit, start: Some(plain.labels), ..settings.clone() };
            let report = |now: Progress| self.report(now.lower_bound);
            plain = solve_plain(self.problem, &thorough, self.held, Control { progress: Some(&report), ..self.stop })?;
            self.connect(&plain);
        }
        self.lower_bound = plain.lower_bound;
        self.report(self.lower_bound);
        Ok(plain)
    }

    /// Takes the connected pieces of a clustering, if they keep the rules and cost less than the best.
    fn offer(&mut self, labels: Vec<u32>) {
        if self.problem.rules().broken_by(&labels).is_none() {
            let pieces = self.map.lift(&self.ruled.main.split(&self.map.project(&labels)));
            let (cost, in_units) = (self.problem.cost(&pieces), |labels| self.problem.instance().cost(labels));
            if cost < self.cost || cost == self.cost && in_units(&pieces) <= in_units(&self.labels) {
                (self.labels, self.cost) = (pieces, cost);
            }
        }
    }

    /// Books some work to the search.
    fn searching(&mut self, work: impl FnOnce(&mut Self)) {
        let ((), ledger) = record(|| timed(Phase::Search, || work(self)));
        self.statistics.append(&ledger, self.problem.to_real(1));
    }

    /// Takes what is good in an answer to the plain problem.
    fn connect(&mut self, plain: &Solution) {
        self.statistics.include(&plain.statistics);
        self.searching(|run| {
            // The search works in integer units, which may be too coarse to tell that these are better as they are.
            run.offer(plain.labels.clone());
            let connected = run.ruled.connect(&run.map.project(&plain.labels), &mut run.rng, &run.meter);
            let fused = run.ruled.fuse(&run.map.project(&run.labels), &connected, &run.meter);
            run.offer(run.map.lift(&fused));
        });
    }

    /// Runs the connected search: to the deadline if nothing follows, and otherwise for a bounded time.
    fn improve(&mut self, may_branch: bool) {
        let (ruled, tuning) = (self.ruled, &self.settings.tuning);
        let per_size = tuning.connected_ticks * ruled.instance.size();
        let ticks = if self.settings.time_limit.is_some() && !may_branch { u64::MAX } else { per_size };
        let meter = self.meter.fresh(ticks);
        let wanted = if self.settings.is_repeatable() { tuning.connected_attempts } else { parallel::thread_count() };
        let affordable = meter.memory() / (search::scratch_bytes(ruled.instance) + ruled.main.bytes());
        while !meter.exhausted() && self.is_open() {
            let best = self.map.project(&self.labels);
            let rngs: Vec<_> = (0..wanted.min(affordable).max(1)).map(|_| self.rng.fork()).collect();
            let found =
                parallel::map(rngs, 100 * ruled.instance.size(), |mut rng| ruled.attempt(&best, &mut rng, &meter));
            let fused = found.into_iter().reduce(|a, b| ruled.fuse(&a, &b, &meter));
            let before = self.cost;
            self.offer(self.map.lift(&fused.expect("there is an attempt")));
            if self.cost < before {
                gain(Gain::ConnectedAnnealing, ((before - self.cost) / self.problem.to_real(1)).round() as i64);
                self.report(self.lower_bound);
            }
        }
    }

    fn status(&self) -> Status {
        // Below 2^53, floating point tells whole numbers apart.
        let meets = || self.is_proved || self.cost <= self.lower_bound && self.cost < (1_u64 << 53) as f64;
        Status::of(self.problem, (self.cost, self.lower_bound), meets)
    }

    /// Whether there is both a reason and time to go on.
    fn is_open(&self) -> bool {
        let is_unproved = self.settings.budget.is_some() || self.status() != Status::Optimal;
        is_unproved && is_undecided(self.settings, self.cost, self.lower_bound) && !self.context.is_over()
    }

    fn time_left(&self) -> Option<std::time::Duration> {
        self.settings.time_limit.map(|limit| limit.saturating_sub(self.began.elapsed()))
    }

    fn report(&self, lower_bound: f64) {
        let progress = self.reporter.report(self.cost, lower_bound.min(self.cost));
        self.history.lock().expect("no thread panics while it holds this").push(progress);
    }

    fn finish(mut self, plain: Solution) -> Solution {
        self.lower_bound = self.lower_bound.min(self.cost);
        self.report(self.lower_bound);
        let status = self.status();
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
