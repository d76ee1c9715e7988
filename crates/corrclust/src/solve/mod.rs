//! The pipeline: impose the rules, reduce, split into components, solve those in rounds, and lift the result.

mod job;
mod rounds;
mod settings;
mod solution;

use std::borrow::Cow;
use std::time::Instant;

use fastrand::Rng;
use job::Job;
pub use settings::{Control, Effort, Settings};
pub use solution::{Progress, Solution, Status};

use crate::branch::{Proof, Step, Terms};
use crate::model::{Groups, Instance, Weight, embed, renumber};
use crate::search::{lift, project, repair};
use crate::work::{Deadline, Meter, Workers, knob};
use crate::{Error, Problem, reduce};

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
    let workers = Workers::new(settings.threads);
    let terms = Terms {
        workers: &workers,
        race: !settings.is_repeatable(),
        certify: settings.certificate,
        tolerance: if problem.is_integral() { 0.0 } else { 0.9 * TOLERANCE },
    };

    let core = Core::new(problem, settings, &meter);
    let start = settings.start.as_ref().map(|start| core.project(start));
    let components = core.instance.components();
    let (base, vertices) = (core.instance.base_cost(), core.instance.vertex_count());
    let mut jobs = open_jobs(&core.instance, &components, start.as_deref(), settings.seed, &workers, &meter);
    let map = core.into_map();

    let mut history = Vec::new();
    let totals =
        |jobs: &[Job]| jobs.iter().fold((base, base), |(cost, bound), job| (cost + job.best.cost, bound + job.bound()));
    let reported = |bound: Weight| if settings.bound { bound } else { 0 };
    rounds::run(&mut jobs, settings, &terms, &deadline, |jobs| {
        let (cost, bound) = totals(jobs);
        let (cost, lower_bound) = (problem.to_real(cost), problem.to_real(reported(bound)));
        let progress = Progress { seconds: began.elapsed().as_secs_f64(), cost, lower_bound };
        control.progress.inspect(|report| report(progress));
        history.push(progress);
        settings.budget.is_none_or(|budget| lower_bound <= budget && budget < cost)
    });

    let mut labels = vec![0; vertices];
    components.iter().for_each(|members| members.iter().for_each(|&v| labels[v as usize] = members[0]));
    jobs.iter().for_each(|job| embed(components.members(job.component), &job.best.labels, &mut labels));
    let mut labels = map.map_or_else(|| labels.clone(), |map| lift(&labels, &map));
    let mut cost = problem.cost(&labels);
    // The reductions keep some optimum, but not every clustering.
    if let Some(mut start) = settings.start.clone().filter(|start| problem.rules().broken_by(start).is_none()) {
        renumber(&mut start);
        if problem.cost(&start) < cost {
            (cost, labels) = (problem.cost(&start), start);
        }
    }

    let bound = reported(totals(&jobs).1);
    let lower_bound = problem.to_real(bound).min(cost);
    let proved = if problem.is_integral() { bound == totals(&jobs).0 } else { cost - lower_bound <= TOLERANCE * cost };
    let seconds = began.elapsed().as_secs_f64();
    history.push(Progress { seconds, cost, lower_bound });
    if knob("blog", 0.0) > 0.0 {
        eprint!("nodes {} ", crate::branch::NODES.swap(0, std::sync::atomic::Ordering::Relaxed));
    }
    Ok(Solution {
        clusters: renumber(&mut labels),
        labels,
        cost,
        lower_bound,
        status: if proved { Status::Optimal } else { Status::Feasible },
        components: jobs.len(),
        proved_components: jobs.iter().filter(|job| job.is_proved(&terms)).count(),
        seconds,
        history,
        certificate: settings.certificate.then(|| certificate(problem, bound, components.count(), &jobs)),
    })
}

/// What is left of a problem after its rules and the reductions.
struct Core<'a> {
    instance: Cow<'a, Instance>,
    /// Where each vertex went, unless nowhere.
    map: Option<Vec<u32>>,
}

impl<'a> Core<'a> {
    fn new(problem: &'a Problem, settings: &Settings, meter: &Meter) -> Self {
        let mut core = Self { instance: Cow::Borrowed(problem.instance()), map: None };
        if !problem.rules().is_empty() {
            let (instance, map) = problem.rules().impose(problem.instance());
            core = Self { instance: Cow::Owned(instance), map: Some(map) };
        }
        // A certificate has no step for the reductions.
        if !settings.certificate
            && knob("reduce", 1.0) > 0.0
            && let Some(reduced) = reduce::shrink(&core.instance, meter)
        {
            let map = core.map.map_or_else(|| reduced.map.clone(), |map| lift(&reduced.map, &map));
            core = Self { instance: Cow::Owned(reduced.instance), map: Some(map) };
        }
        core
    }

    fn project(&self, labels: &[u32]) -> Vec<u32> {
        let labels =
            self.map.as_ref().map_or_else(|| labels.to_vec(), |map| project(labels, map, self.instance.vertex_count()));
        repair(&self.instance, labels)
    }

    fn into_map(self) -> Option<Vec<u32>> {
        self.map
    }
}

/// A job with a first answer for each component that holds a conflict.
fn open_jobs(
    instance: &Instance,
    components: &Groups,
    start: Option<&[u32]>,
    seed: u64,
    workers: &Workers,
    meter: &Meter,
) -> Vec<Job> {
    let places = components.places();
    let conflicted = (0..components.count()).filter(|&c| !instance.is_conflict_free(components.members(c), &places));
    workers.map(conflicted.collect(), 100 * instance.pair_count() as u64, |component| {
        let members = components.members(component);
        let start = start.map(|start| {
            let mut names = hashbrown::HashMap::new();
            (0..).zip(members).map(|(i, &v)| *names.entry(start[v as usize]).or_insert(i)).collect()
        });
        let rng = Rng::with_seed(seed ^ (component as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15));
        Job::new(component, instance.induced(members, &places), start, rng, &meter.fresh(u64::MAX))
    })
}

fn certificate(problem: &Problem, bound: Weight, components: usize, jobs: &[Job]) -> Vec<u8> {
    let mut proof = Proof::header(problem, bound);
    proof.step(Step::Split);
    let mut jobs = jobs.iter().peekable();
    for component in 0..components {
        match jobs.next_if(|job| job.component == component) {
            Some(job) => job.write_proof(&mut proof),
            None => proof.step(Step::End),
        }
    }
    proof.0
}
