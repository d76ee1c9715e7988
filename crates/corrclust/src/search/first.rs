//! The first answer, in time close to linear.
//!
//! A huge instance is clustered as in the Louvain method (Blondel, Guillaume, Lambiotte and Lefebvre, 2008), on all
//! threads: vertices move for a few sweeps, their clusters are contracted, and the smaller instance gets a first answer
//! in turn. On the way back the vertices move again. Smaller instances go to `multilevel`.
//!
//! Moves that are made at once seldom break a cannot-link, which is then mended. But they know nothing of distinct
//! sets, sizes or fuzzy groups. Where there are any, their clusters are only a draft, from which regions are grown. Those are
//! clustered side by side, each by one thread.

use fastrand::Rng;

use super::cores::common_cores;
use super::multilevel::{Origin, cycle};
use super::portfolio::search_cores;
use super::propagate::{Moves, Propagation};
use super::repair::separate;
use super::{Candidate, polish, regions, settle};
use crate::model::{Instance, VertexMap};
use crate::techniques::{Profile, Technique};
use crate::work::Meter;

/// A good clustering. It is finished whatever the deadline, though less carefully once that has passed.
pub fn first_answer(instance: &Instance, rng: &mut Rng, meter: &Meter) -> Candidate {
    let turn = meter.uninterruptible();
    let labels = cluster(instance, rng, &turn);
    meter.spend(turn.spent() as usize);
    Candidate::new(instance, labels)
}

/// A good clustering near some labels, which may break rules.
pub fn answer_near(instance: &Instance, labels: Vec<u32>, rng: &mut Rng, meter: &Meter) -> Vec<u32> {
    if !Technique::FinalPropagation.applies(instance, meter) {
        return polish(instance, settle(instance, labels, rng, meter), rng, meter);
    }
    cluster_from(instance, Propagation::new(instance, labels, meter), rng, meter)
}

fn cluster(instance: &Instance, rng: &mut Rng, meter: &Meter) -> Vec<u32> {
    let profile = Profile::of(instance, meter);
    if !profile.uses(Technique::Propagation) {
        return match profile.uses(Technique::Ensemble) {
            true => by_ensemble(instance, rng, meter),
            false => cycle(instance, Origin::Greedy, usize::MAX, |_, _| {}, rng, meter),
        };
    }
    let mut propagation = Propagation::singletons(instance, meter);
    propagation.sweep(Moves::Gather, rng.u32(..), meter);
    propagation.wake_all();
    cluster_from(instance, propagation, rng, meter)
}

fn cluster_from(instance: &Instance, mut propagation: Propagation, rng: &mut Rng, meter: &Meter) -> Vec<u32> {
    let tuning = meter.tuning();
    propagation.descend(tuning.opening_sweeps, rng.u32(..), meter);
    let (draft, is_draft) = (propagation.into_labels(), !Technique::FinalPropagation.applies(instance, meter));
    let map = if is_draft {
        let afresh =
            |region: &Instance, _, rng: &mut Rng| cycle(region, Origin::Greedy, usize::MAX, |_, _| {}, rng, meter);
        VertexMap::joining(regions::relabel(instance, VertexMap::joining(draft).images(), rng, meter, afresh))
    } else {
        VertexMap::onto(separate(instance, draft))
    };
    let labels = if map.count() as f64 <= tuning.most_kept * instance.vertex_count() as f64 {
        meter.spend(20 * instance.size() as usize);
        let coarse = map.contract(instance);
        map.lift(&cluster(&coarse, rng, meter))
    } else {
        map.images().to_vec()
    };
    drop(map);
    if is_draft {
        let descend = |region: &Instance, labels, rng: &mut Rng| settle(region, labels, rng, meter);
        let passes = 0..if meter.is_late() { 1 } else { tuning.closing_region_passes };
        return passes.fold(labels, |labels, _| regions::relabel(instance, &labels, rng, meter, descend));
    }
    let mut propagation = Propagation::new(instance, labels, meter);
    propagation.descend(tuning.closing_sweeps, rng.u32(..), meter);
    separate(instance, propagation.into_labels()).0
}

/// Greedy contraction would let a few communities swallow the rest. Several runs in random order do better, and a short
/// search among the cores that they agree on better still.
fn by_ensemble(instance: &Instance, rng: &mut Rng, meter: &Meter) -> Vec<u32> {
    let mut run = || Candidate::new(instance, cycle(instance, Origin::Gathered, usize::MAX, |_, _| {}, rng, meter));
    let mut runs = vec![run()];
    while runs.len() < meter.tuning().ensemble_runs && !meter.is_late() {
        runs.push(run());
    }
    runs.sort_by_key(|run| run.cost);
    if meter.is_late() {
        return runs.swap_remove(0).labels;
    }
    let cores = common_cores(instance, &runs.iter().map(|run| &run.labels[..]).collect::<Vec<_>>(), meter);
    search_cores(instance, &cores, &runs[0].labels, meter.tuning().ensemble_ticks * instance.size(), rng, meter)
}
