//! From a problem to its jobs: impose the rules, part the components, presolve each, and part it again.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use fastrand::Rng;

use super::job::Job;
use super::split::{PlacedJob, Split};
use super::{Effort, Settings};
use crate::model::{Instance, Label, MemberLists, SharedUnionFind, Vertex, VertexMap, Weight, compact};
use crate::search::enumerate;
use crate::techniques::{Profile, Technique};
use crate::work::{Counter, GOLDEN_64, Meter, Phase, count, parallel, prefetch, timed};
use crate::{Problem, presolve};

/// The rows of this many small components are fetched together, so that their cache misses overlap.
const BATCH: usize = 16;

/// An instance, and perhaps a clustering of it to begin from.
struct Subproblem {
    instance: Arc<Instance>,
    start: Option<Vec<Label>>,
}

impl Subproblem {
    /// The task on the contraction that `map` leads to.
    fn contracted(self, instance: Instance, map: &VertexMap) -> Subproblem {
        Subproblem { instance: Arc::new(instance), start: self.start.map(|start| map.project(&start)) }
    }
}

pub struct Divider<'a> {
    pub settings: &'a Settings,
    pub meter: &'a Meter<'a>,
    /// Is told the cost of a clustering that keeps the rules, as soon as one is known.
    pub announce: &'a (dyn Fn(Weight) + Sync),
}

impl Divider<'_> {
    /// The jobs, each with its first answer, and the number of components before any reduction, if it was parted.
    pub fn divide(&self, problem: &Problem, start: Option<Vec<Label>>) -> (Split, Option<usize>) {
        let (mut task, mut map) = (Subproblem { instance: problem.shared_instance(), start }, None);
        if !problem.rules().is_empty() {
            let (ruled, linked) = problem.rules().impose(problem.instance());
            count(Counter::RemovedByMustLinks, problem.vertex_count() - linked.count());
            (task, map) = (task.contracted(ruled, &linked), Some(linked));
        }
        if !task.instance.loads().limits().force_joins() {
            (self.announce)(task.instance.singleton_cost());
        }
        // Units that were chosen by component leave no room for the whole.
        let may_stay_whole = !problem.units().by_component && task.instance.vertex_count() > 0;
        let (split, components) = if may_stay_whole && !self.is_worth_dividing(&task.instance) {
            (self.open(0, task), None)
        } else {
            let sets = task.instance.positive_sets();
            let parted = |(split, count)| (split, Some(count));
            if self.settings.certificate {
                // A certificate has no step for the reductions.
                parted(self.by_component(task, sets, |component, part| self.open(component, part)))
            } else if sets.has_giant() && may_stay_whole {
                // A giant component is not worth copying before it is presolved.
                (self.presolve(task, Some(sets)), None)
            } else {
                parted(self.by_component(task, sets, |_, part| self.presolve(part, None)))
            }
        };
        (if let Some(map) = map { split.expanded(&map) } else { split }, components)
    }

    /// Where a run is only one multilevel pass, dividing would take much of its time and change little.
    fn is_worth_dividing(&self, instance: &Instance) -> bool {
        let (profile, Settings { effort, bound, tuning, .. }) = (Profile::of(instance, self.meter), self.settings);
        let is_one_pass = *effort == Effort::Fast
            && !bound
            && (instance.size() > tuning.patient_size && profile.is_large_network()
                || instance.size() > tuning.fast_size && instance.has_large_components(tuning.component_task_vertices))
            && profile.uses(Technique::Leiden);
        profile.uses(Technique::Components) && !is_one_pass
    }

    /// `sets` are the components of the task, unless it is known to be connected.
    fn presolve(&self, task: Subproblem, sets: Option<SharedUnionFind>) -> Split {
        let tuning = self.meter.tuning();
        let least_yield =
            if self.settings.effort == Effort::Fast { tuning.fast_presolve_yield } else { tuning.presolve_yield };
        let meter = self.meter.fresh(u64::MAX);
        let (mut task, mut map, mut is_changed) = (task, None, false);
        let few = self.enumerable_vertices(&task.instance);
        if let Some(reduced) = timed(Phase::Presolve, || presolve::contract(&task.instance, least_yield, few, &meter)) {
            (task, is_changed) = (task.contracted(reduced.instance, &reduced.map), true);
            map = Some(reduced.map);
        }
        let set_apart = || presolve::set_spare_twins_apart(&task.instance, least_yield, &meter);
        if task.instance.vertex_count() > few
            && !self.stays_whole(&task.instance)
            && let Some((instance, spare)) = timed(Phase::Presolve, set_apart)
        {
            count(Counter::RemovedAsSpareTwins, spare);
            (task.instance, is_changed) = (Arc::new(instance), true);
        }
        let split = match if is_changed { Some(task.instance.positive_sets()) } else { sets } {
            Some(sets) => self.open_each(task, sets),
            None => self.open(0, task),
        };
        if let Some(map) = map { split.expanded(&map) } else { split }
    }

    /// The most vertices of a component of this instance that is solved by trying all its clusterings.
    fn enumerable_vertices(&self, instance: &Instance) -> usize {
        let enumerates = !self.settings.certificate && Technique::Enumeration.applies(instance, self.meter);
        if enumerates { self.meter.tuning().enumerated_vertices } else { 1 }
    }

    /// Whether a giant component of this instance is not worth copying to be rid of the others.
    fn stays_whole(&self, instance: &Instance) -> bool {
        !self.settings.bound && instance.pair_count() > self.meter.tuning().huge_pairs
    }

    /// A job for each component.
    fn open_each(&self, task: Subproblem, sets: SharedUnionFind) -> Split {
        if self.stays_whole(&task.instance) && sets.has_giant() {
            drop(sets);
            return self.open(0, task);
        }
        self.by_component(task, sets, |component, part| self.open(component, part)).0
    }

    fn open(&self, component: usize, Subproblem { instance, start }: Subproblem) -> Split {
        let rng = Rng::with_seed(self.settings.seed ^ (component as u64).wrapping_mul(GOLDEN_64));
        let job = Job::new(component, instance, start, self.settings.certificate, rng, &self.meter.fresh(u64::MAX));
        Split::of_one(job)
    }

    /// Settles the components that hold no conflict or are small enough to enumerate, and splits the others by `work`.
    /// Also returns the number of components.
    fn by_component(
        &self,
        task: Subproblem,
        sets: SharedUnionFind,
        work: impl Fn(usize, Subproblem) -> Split + Sync,
    ) -> (Split, usize) {
        let (labels, component_count) = sets.into_labels();
        let components = MemberLists::new(&labels, component_count);
        let places = components.places();
        drop(labels);

        let atomic = |values: Vec<u32>| values.into_iter().map(AtomicU32::new).collect::<Vec<_>>();
        let [labels, homes] = [(); 2].map(|()| atomic(parallel::collect(places.len(), |v| v as Vertex)));
        let whole = Whole { task: &task, components: &components, places: &places, labels: &labels, homes: &homes };
        let ranges = components.ranges(self.meter.tuning().component_task_vertices);
        let found = parallel::map(ranges, 100 * task.instance.size(), |range| self.settle_range(&whole, range, &work));

        let [labels, homes] = [labels, homes].map(|values| values.into_iter().map(AtomicU32::into_inner).collect());
        let mut split = Split { labels, homes, base: task.instance.base_cost(), ..Split::default() };
        found.into_iter().for_each(|found| split.take_jobs(found));
        (split, component_count)
    }

    /// Deals with a range of components. The split that it returns has their jobs and their cost, but no labels.
    fn settle_range(
        &self,
        Whole { task, components, places, labels, homes }: &Whole,
        range: Range<usize>,
        work: &impl Fn(usize, Subproblem) -> Split,
    ) -> Split {
        let (instance, mut found) = (&*task.instance, Split::default());
        let enumerable = self.enumerable_vertices(instance);
        let (mut conflict_free, mut enumerated) = (0, 0);
        for component in range.clone() {
            if (component - range.start).is_multiple_of(BATCH) {
                let coming = components.members_of(component..range.end.min(component + BATCH));
                instance.fetch_rows(coming);
                coming.iter().take(8 * BATCH).for_each(|&v| prefetch(labels, v as usize));
            }
            let members = components.members(component);
            let point = |from: &[AtomicU32], to: &[u32]| {
                members
                    .iter()
                    .zip(to)
                    .for_each(|(&v, &place)| from[v as usize].store(members[place as usize], Relaxed));
            };
            if (2..=enumerable).contains(&members.len()) {
                let best = enumerate(instance, members);
                point(labels, &best.labels.map(u32::from));
                (found.base, found.solved) = (found.base + best.cost, found.solved + usize::from(best.has_conflict));
                *(if best.has_conflict { &mut enumerated } else { &mut conflict_free }) += members.len();
            } else if members.len() == 1 || instance.is_conflict_free(members, places) {
                members.iter().for_each(|&v| labels[v as usize].store(members[0], Relaxed));
                conflict_free += members.len();
            } else {
                // The meter of a small component never gets far enough to read the clock.
                self.meter.look_at_clock();
                let start = task.start.as_ref().map(|start| compact(members.iter().map(|&v| start[v as usize])));
                let mut inner =
                    work(component, Subproblem { instance: Arc::new(instance.induced(members, places)), start });
                point(labels, &inner.labels);
                point(homes, &inner.homes);
                inner
                    .parts
                    .iter_mut()
                    .for_each(|PlacedJob { members: own, .. }| own.iter_mut().for_each(|v| *v = members[*v as usize]));
                found.take_jobs(inner);
            }
        }
        count(Counter::RemovedAsConflictFree, conflict_free);
        count(Counter::RemovedByEnumeration, enumerated);
        found
    }
}

/// A task with its components.
struct Whole<'a> {
    task: &'a Subproblem,
    components: &'a MemberLists,
    places: &'a [(u32, u32)],
    /// Those of the [`Split`]. Each is written by the one task that has its vertex.
    labels: &'a [AtomicU32],
    homes: &'a [AtomicU32],
}
