//! Moves of many vertices at once. Parts of clusters are contracted into supervertices, level upon level, and then move
//! as single vertices: that splits clusters, merges them and trades their parts.
//!
//! Contracting only within the clusters keeps the clustering intact on every level, so a cycle never loses. It is the
//! V-cycle of multilevel partitioning, and much like the refinement of the Leiden algorithm (Traag, Waltman and van
//! Eck, *From Louvain to Leiden*, 2019).

use fastrand::Rng;

use super::anneal::descend;
use super::bridges::join_over_bridges;
use super::greedy::contract_greedily;
use super::pricing::Enforcement;
use super::repair::{self, meet_limits};
use super::state::SearchState;
use crate::model::{Instance, Label, VertexMap, Weight};
use crate::techniques::{Profile, Technique};
use crate::work::Meter;

/// Vertices are visited in random order within and among blocks of this size, which keeps memory access local.
const BLOCK: u32 = 256;

/// A contraction and the way to it from the level before.
struct Level {
    instance: Instance,
    map: VertexMap,
}

/// Where a cycle's clusters come from.
pub enum Origin {
    Given(Vec<u32>),
    /// From contraction in random order.
    Gathered,
    /// The same, but heaviest pair first once the instance is small enough for that to be quick.
    Greedy,
}

/// Contracts up to `depth` times within the clusters, lets `on_top` work on the result, and descends on every
/// level on the way back.
pub fn cycle(
    instance: &Instance,
    origin: Origin,
    depth: usize,
    on_top: impl FnOnce(&mut SearchState, &mut Rng),
    rng: &mut Rng,
    meter: &Meter,
) -> Vec<Label> {
    let (greedy, tuning) = (matches!(origin, Origin::Greedy), meter.tuning());
    let mut labels = if let Origin::Given(labels) = origin { Some(labels) } else { None };
    let (mut levels, mut selective) = (Vec::<Level>::new(), labels.is_none());
    for _ in 0..depth {
        let fine = levels.last().map_or(instance, |level| &level.instance);
        let (n, pairs) = (fine.vertex_count(), fine.pair_count());
        let is_large = pairs > tuning.greedy_pairs;
        let profile = Profile::of(fine, meter);
        let is_last = greedy && profile.uses(Technique::Greedy) && (!levels.is_empty() || profile.has_varied_weights());
        let mut map = VertexMap::joining(match is_last {
            true => contract_greedily(fine, rng.u32(..), meter),
            false => gather(fine, labels.as_deref(), selective, rng, meter),
        });
        // On a large instance, a level that hardly shrinks is not worth its copy.
        let too_few = if is_large && !selective { n / 64 } else { 0 };
        if n - map.count() <= too_few || meter.interrupted() {
            break;
        }
        // A selective level that joined few is followed by one that joins all it can.
        selective = labels.is_none() && (!selective || 5 * map.count() < 4 * n) && !meter.is_late();
        meter.spend(12 * pairs + 30 * n);
        labels = labels.map(|labels| map.project(&labels));
        // Levels that hardly shrink are merged into the next, or memory would grow with their number.
        let held: usize = levels.iter().map(|level| level.instance.pair_count()).sum();
        if held + pairs > instance.pair_count().max(tuning.level_pairs)
            && let Some(Level { map: finer, .. }) = levels.pop()
        {
            map = finer.then(&map);
        }
        let fine = levels.last().map_or(instance, |level| &level.instance);
        levels.push(Level { instance: map.contract(fine), map });
        if is_last {
            break;
        }
    }

    let top = levels.last().map_or(instance, |level| &level.instance);
    let mut state = SearchState::new(top, labels.unwrap_or_else(|| top.vertices().collect()));
    meet_limits(&mut state, rng, meter);
    on_top(&mut state, rng);
    let mut labels = refine(state, rng, meter);
    while let Some(Level { map, .. }) = levels.pop() {
        let fine = levels.last().map_or(instance, |level| &level.instance);
        labels = refine(SearchState::new(fine, map.lift(&labels)), rng, meter);
    }
    labels
}

/// What is done on every level on the way back. A limit that coarse vertices could not meet, finer ones may.
fn refine(mut state: SearchState, rng: &mut Rng, meter: &Meter) -> Vec<Label> {
    meet_limits(&mut state, rng, meter);
    descend(&mut state, rng, meter);
    join_over_bridges(state.instance, repair::into_labels(state), meter)
}

/// Labels for small supervertices: each vertex still alone joins the one that pulls it most, within its cluster if
/// there are `clusters`. If `selective`, it waits when the founder of that one has a much better partner.
fn gather(
    instance: &Instance,
    clusters: Option<&[Label]>,
    selective: bool,
    rng: &mut Rng,
    meter: &Meter,
) -> Vec<Label> {
    let n = instance.vertex_count() as u32;
    let mut state = SearchState::singletons(instance);
    state.enforce(Enforcement::MaxSizeOnly);
    let block = BLOCK.min(n.next_power_of_two());
    let mut firsts: Vec<u32> = (0..n).step_by(block as usize).collect();
    rng.shuffle(&mut firsts);
    let heaviest = |v| instance.neighbours(v).map(|(_, w)| w).fold(0, Weight::max);
    let standards: Vec<Weight> = instance.vertices().take_while(|_| selective).map(|v| heaviest(v) / 3 * 2).collect();
    for first in firsts.into_iter().take_while(|_| !meter.interrupted()) {
        let (stride, offset, mut ticks) = (rng.u32(..block) | 1, rng.u32(..block), 0);
        for v in (0..block).map(|i| first + (i * stride + offset) % block).filter(|&v| v < n) {
            if !state.is_alone(v) {
                continue;
            }
            ticks += 30 + 4 * instance.listed(v).len();
            // A supervertex is named after its founder, who never leaves it.
            let shares_cluster = |founder: u32| clusters.is_none_or(|c| c[founder as usize] == c[v as usize]);
            let best = state.best_move(v, rng.u32(..), shares_cluster);
            if best.gain > 0 && standards.get(best.target as usize).is_none_or(|&standard| best.gain >= standard) {
                _ = state.try_move(v, best.target, meter);
            }
        }
        meter.spend(ticks);
    }
    state.labels
}
