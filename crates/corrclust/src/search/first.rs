//! The first answer, in time close to linear.
//!
//! A network of communities or a huge instance gets a pass of `leiden`, and any other goes to `multilevel`.
//!
//! Such a pass seldom breaks a cannot-link, which is then mended. But it knows nothing of distinct sets or sizes, and
//! takes only a few fuzzy groups. Otherwise its first moves are only a draft, from which regions are grown. Those are
//! clustered side by side, each by one thread, and contracted, and the result gets a first answer in turn.

use fastrand::Rng;

use super::multilevel::{Origin, cycle};
use super::repair::separate;
use super::{Candidate, leiden, polish, regions, settle};
use crate::model::{Instance, Label, VertexMap};
use crate::techniques::{Profile, Technique};
use crate::work::Meter;

/// A good clustering. It is finished whatever the deadline, though less carefully once that has passed.
pub fn first_answer(instance: &Instance, rng: &mut Rng, meter: &Meter) -> Candidate {
    let turn = meter.uninterruptible();
    let mut answer = Candidate::new(instance, cluster(instance, rng, &turn));
    meter.spend(turn.spent() as usize);
    // Moves do far better on smooth shades, but cross the faint borders of a photograph, which contraction keeps.
    let profile = Profile::of(instance, meter);
    let has_time = instance.size() < meter.tuning().two_answers_size && !meter.interrupted();
    if has_time && profile.is_huge() && profile.is_like_an_image() {
        answer.absorb(instance, &cycle(instance, Origin::Greedy, usize::MAX, |_, _| {}, rng, meter), meter);
    }
    answer
}

/// A good clustering near some labels, which may break rules.
pub fn answer_near(instance: &Instance, labels: Vec<Label>, rng: &mut Rng, meter: &Meter) -> Vec<Label> {
    let profile = Profile::of(instance, meter);
    match profile.is_huge() && profile.uses(Technique::Leiden) {
        true => separate(instance, leiden::cluster(instance, Some(labels), rng, meter)).0,
        false => polish(instance, settle(instance, labels, rng, meter), rng, meter),
    }
}

fn cluster(instance: &Instance, rng: &mut Rng, meter: &Meter) -> Vec<Label> {
    let profile = Profile::of(instance, meter);
    if profile.uses(Technique::Leiden) {
        separate(instance, leiden::cluster(instance, None, rng, meter)).0
    } else if profile.uses(Technique::Draft) {
        by_regions(instance, rng, meter)
    } else {
        // Greedy contraction would let a few communities swallow the rest.
        let origin = if profile.has_communities() { Origin::Gathered } else { Origin::Greedy };
        cycle(instance, origin, usize::MAX, |_, _| {}, rng, meter)
    }
}

fn by_regions(instance: &Instance, rng: &mut Rng, meter: &Meter) -> Vec<Label> {
    let (tuning, draft) = (meter.tuning(), VertexMap::joining(leiden::draft(instance, rng, meter)));
    let afresh = |region: &Instance, _, rng: &mut Rng| cycle(region, Origin::Greedy, usize::MAX, |_, _| {}, rng, meter);
    let map = VertexMap::joining(regions::relabel(instance, draft.images(), rng, meter, afresh));
    drop(draft);
    let labels = if map.count() as f64 <= tuning.most_kept * instance.vertex_count() as f64 {
        meter.spend(20 * instance.size() as usize);
        map.lift(&cluster(&map.contract(instance), rng, meter))
    } else {
        map.images().to_vec()
    };
    drop(map);
    let descend = |region: &Instance, labels, rng: &mut Rng| settle(region, labels, rng, meter);
    let passes = 0..if meter.is_late() { 1 } else { tuning.closing_region_passes };
    passes.fold(labels, |labels, _| regions::relabel(instance, &labels, rng, meter, descend))
}
