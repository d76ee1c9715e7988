//! From a problem to independent jobs, and from their answers back to one clustering.

use std::borrow::Cow;

use fastrand::Rng;

use super::job::Job;
use super::{Effort, Settings};
use crate::branch::{Proof, Step};
use crate::model::{Groups, Instance, Weight, compact, embed};
use crate::search::{MAX_ENUMERATED, enumerate, lift, project};
use crate::work::{Meter, Workers};
use crate::{Problem, reduce};

/// With no bound to prove, an instance of this many pairs is not copied for the sake of its small components.
const HUGE_PAIRS: usize = 1 << 19;

/// Tiny components are enumerated in batches of this many.
const BATCH: usize = 1 << 14;

/// A job for each component that holds a conflict and is too large to enumerate.
pub struct Split<'a> {
    pub jobs: Vec<Job<'a>>,
    /// How many components were enumerated.
    pub enumerated: usize,
    /// The cost and the clusters that lie in no job.
    base: Weight,
    labels: Vec<u32>,
    components: Groups,
    /// Where the rules and reductions took each vertex, unless nowhere.
    map: Option<Vec<u32>>,
}

impl<'a> Split<'a> {
    /// Imposes the rules, reduces, splits, and finds a first answer for each part.
    pub fn new(
        problem: &'a Problem,
        settings: &Settings,
        start: Option<&[u32]>,
        workers: &Workers,
        meter: &Meter,
    ) -> Self {
        let (instance, map) = reduced(problem, settings, meter);
        let n = instance.vertex_count();
        let start = start.map(|start| map.as_ref().map_or_else(|| start.to_vec(), |map| project(start, map, n)));
        let open = |component: usize, part, start| {
            let rng = Rng::with_seed(settings.seed ^ (component as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15));
            Job::new(component, part, start, settings.certificate, rng, &meter.fresh(u64::MAX))
        };

        let components = instance.components();
        if !settings.bound && instance.pair_count() > HUGE_PAIRS && components.iter().any(|part| 2 * part.len() > n) {
            let components = Groups::new(&vec![0; n], 1);
            return Self {
                jobs: vec![open(0, instance, start)],
                enumerated: 0,
                base: 0,
                labels: vec![0; n],
                components,
                map,
            };
        }
        let places = components.places();
        let conflicted =
            (0..components.count()).filter(|&c| !instance.is_conflict_free(components.members(c), &places));
        let (tiny, large): (Vec<_>, Vec<_>) =
            conflicted.partition(|&c| components.members(c).len() <= MAX_ENUMERATED && !settings.certificate);

        let (mut base, mut labels) = (instance.base_cost(), vec![0; n]);
        components.iter().for_each(|members| members.iter().for_each(|&v| labels[v as usize] = members[0]));
        for batch in tiny.chunks(BATCH) {
            let parts = batch.iter().map(|&component| components.members(component));
            let solve = |members| enumerate(&instance.induced(members, &places));
            for (members, answer) in parts.clone().zip(workers.map(parts.collect(), 500 * batch.len() as u64, solve)) {
                base += answer.cost;
                embed(members, &answer.labels, &mut labels);
            }
        }
        let jobs = workers.map(large, 100 * instance.pair_count() as u64, |component| {
            let members = components.members(component);
            let start = start.as_ref().map(|start| compact(members.iter().map(|&v| start[v as usize])));
            open(component, Cow::Owned(instance.induced(members, &places)), start)
        });
        Self { jobs, enumerated: tiny.len(), base, labels, components, map }
    }

    pub fn cost(&self) -> Weight {
        self.base + self.jobs.iter().map(Job::cost).sum::<Weight>()
    }

    pub fn bound(&self) -> Weight {
        self.base + self.jobs.iter().map(Job::bound).sum::<Weight>()
    }

    pub fn certificate(&self, problem: &Problem) -> Vec<u8> {
        let mut proof = Proof::header(problem, self.bound());
        proof.step(Step::Split);
        let mut jobs = self.jobs.iter().peekable();
        for component in 0..self.components.count() {
            match jobs.next_if(|job| job.component == component) {
                Some(job) => job.write_proof(&mut proof),
                None => proof.step(Step::End),
            }
        }
        proof.0
    }

    /// The clustering of the problem that costs [`Self::cost`].
    pub fn into_labels(self) -> Vec<u32> {
        let mut labels = self.labels;
        for job in self.jobs {
            embed(self.components.members(job.component), &job.into_labels(), &mut labels);
        }
        if let Some(map) = self.map { lift(&labels, &map) } else { labels }
    }
}

/// What the rules and the reductions leave, and where each vertex went.
fn reduced<'a>(problem: &'a Problem, settings: &Settings, meter: &Meter) -> (Cow<'a, Instance>, Option<Vec<u32>>) {
    let (mut instance, mut map) = (Cow::Borrowed(problem.instance()), None);
    if !problem.rules().is_empty() {
        let (ruled, places) = problem.rules().impose(problem.instance());
        (instance, map) = (Cow::Owned(ruled), Some(places));
    }
    let worthwhile = if settings.effort == Effort::Fast { reduce::QUICK } else { reduce::THOROUGH };
    // A certificate has no step for the reductions.
    match (!settings.certificate).then(|| reduce::shrink(&instance, worthwhile, meter)).flatten() {
        Some(reduced) => {
            let map = map.map_or_else(|| reduced.map.clone(), |map| lift(&reduced.map, &map));
            (Cow::Owned(reduced.instance), Some(map))
        }
        None => (instance, map),
    }
}
