//! Bringing any labels within the rules, at little cost.
//!
//! For the limits, the price of breaking them rises until they are kept, so the moves that lose least are made first.
//! That can fail: with a largest size and a number of clusters it is bin packing, and with cannot-links colouring.

use fastrand::Rng;

use super::pricing::{Enforcement, Pricing};
use super::state::SearchState;
use crate::model::{ClusterLoads, FORBIDDEN, Features, INFEASIBLE, Instance, Label, Vertex, VertexMap, renumber};
use crate::work::Meter;

/// The price rises by this factor after a pass that came nearer to the limits, and ever faster after others.
const PRICE_GROWTH: f64 = 1.7;
/// At the highest price, this many passes may bring nothing before the search gives up.
const PATIENCE: usize = 4;

/// Leaves alone each vertex that may not be with an earlier one of its cluster, and parts clusters that are not
/// connected. Returns consecutive labels, and their number.
pub fn separate(instance: &Instance, labels: Vec<Label>) -> (Vec<Label>, usize) {
    separate_by(instance, labels, |clusters, v, label| !clusters.clashes(v, label))
}

/// The labels of a search. Where it failed to meet the limits, no cluster is left too large, since its parts could
/// not be contracted.
pub fn into_labels(state: SearchState) -> Vec<Label> {
    match distance(&state) {
        0 => state.labels,
        _ => separate_by(state.instance, state.labels, |clusters, v, label| clusters.admits(v, label)).0,
    }
}

fn separate_by(
    instance: &Instance,
    mut labels: Vec<Label>,
    admits: fn(&ClusterLoads, Vertex, u32) -> bool,
) -> (Vec<Label>, usize) {
    let count = renumber(&mut labels);
    let (alone, mut is_changed) = (|v: Vertex| count as u32 + v, false);
    if instance.features().contains(Features::CANNOT_LINKS) {
        let forbidden = |block| instance.pairs_from(block).filter(|pair| pair.2 == FORBIDDEN).collect::<Vec<_>>();
        for (u, v, _) in instance.map_blocks(forbidden).into_iter().flatten() {
            if labels[u as usize] == labels[v as usize] {
                (labels[v as usize], is_changed) = (alone(v), true);
            }
        }
    }
    if !instance.loads().are_free() {
        let mut clusters = ClusterLoads::empty(instance, count);
        for (v, label) in (0..).zip(&mut labels).filter(|(_, label)| (**label as usize) < count) {
            if !admits(&clusters, v, *label) {
                (*label, is_changed) = (alone(v), true)
            } else {
                clusters.add(v, *label)
            }
        }
    }
    if let Some(main) = instance.main_pairs() {
        (labels, is_changed) = (main.split(&labels), true);
    }
    let count = if is_changed { renumber(&mut labels) } else { count };
    (labels, count)
}

/// Moves clusters and then vertices until the limits are kept, if it finds a way.
pub fn meet_limits(state: &mut SearchState, rng: &mut Rng, meter: &Meter) {
    if distance(state) == 0 {
        return;
    }
    if is_fragmented(state) {
        *state = SearchState::new(state.instance, merge_clusters(state.instance, state.labels.clone(), rng, meter));
        empty_surplus(state, rng, meter);
    }
    raise_price(state, first_price(state.instance), rng, meter);
}

/// Moves vertices at a rising price until the limits are kept, or no price helps.
pub fn raise_price(state: &mut SearchState, first: f64, rng: &mut Rng, meter: &Meter) {
    let mut price = RisingPrice::from(first);
    while distance(state) > 0 && !price.is_spent() && !meter.interrupted() {
        let before = distance(state);
        pass(state, price.now, rng, meter);
        price.rise(distance(state) < before);
    }
    state.enforce(Enforcement::Strict);
}

fn distance(state: &SearchState) -> i64 {
    state.pricing().map_or(0, Pricing::distance)
}

/// Whether there are too many clusters, or some are too small.
fn is_fragmented(state: &SearchState) -> bool {
    let least = state.instance.loads().limits().min_size;
    state.pricing().is_some_and(|pricing| pricing.surplus() > 0)
        || state.sizes().iter().any(|size| (1..least).contains(size))
}

struct RisingPrice {
    now: f64,
    growth: f64,
    idle_passes: usize,
}

impl RisingPrice {
    fn from(first: f64) -> Self {
        Self { now: first.max(1.0), growth: PRICE_GROWTH, idle_passes: 0 }
    }

    fn rise(&mut self, has_gained: bool) {
        self.idle_passes += usize::from(!has_gained && self.now >= INFEASIBLE as f64);
        self.growth = if has_gained { PRICE_GROWTH } else { self.growth * PRICE_GROWTH };
        self.now = (self.now * self.growth).min(INFEASIBLE as f64);
    }

    fn is_spent(&self) -> bool {
        self.idle_passes > PATIENCE
    }
}

/// Far below what the pairs of one record usually weigh.
fn first_price(instance: &Instance) -> f64 {
    let records: u32 = instance.vertices().map(|v| instance.loads().size(v)).sum();
    (instance.singleton_cost() - instance.base_cost()) as f64 / f64::from(records) / 32.0
}

/// Makes the moves that gain at this price, until the limits are kept.
fn pass(state: &mut SearchState, price: f64, rng: &mut Rng, meter: &Meter) {
    state.enforce(Enforcement::Priced(price));
    // Anyone may have to fill a cluster or give one up. Only its own members can relieve one that is too large.
    let concerns_all = is_fragmented(state);
    for v in state.instance.vertices().take_while(|_| !meter.interrupted()) {
        let Some(pricing) = state.pricing().filter(|pricing| pricing.distance() > 0) else { break };
        if concerns_all || pricing.strays(state.sizes()[state.label(v) as usize]) {
            meter.spend(60 + 3 * state.instance.listed(v).len());
            let best = state.best_move(v, rng.u32(..), |_| true);
            _ = best.gain > 0 && state.try_move(v, best.target, meter);
        }
    }
    meter.spend(2 * state.labels.len());
}

/// Merges whole clusters, those that lose least first, until none is too small and they are few enough.
fn merge_clusters(instance: &Instance, labels: Vec<Label>, rng: &mut Rng, meter: &Meter) -> Vec<Label> {
    meter.spend(12 * instance.size() as usize);
    let clusters = VertexMap::joining(labels);
    let (mut coarse, mut merged) = (clusters.contract(instance), VertexMap::identity(clusters.count()));
    let mut price = RisingPrice::from(first_price(&coarse));
    while !price.is_spent() && !meter.interrupted() {
        let mut state = SearchState::singletons(&coarse);
        if !is_fragmented(&state) {
            break;
        }
        pass(&mut state, price.now, rng, meter);
        let step = VertexMap::joining(state.labels);
        meter.spend(20 * coarse.size() as usize);
        price.rise(step.count() < coarse.vertex_count());
        if step.count() < coarse.vertex_count() {
            (coarse, merged) = (step.contract(&coarse), merged.then(&step));
        }
    }
    clusters.lift(merged.images())
}

/// Deals out the members of the smallest clusters, where there are still too many and no two fit together.
fn empty_surplus(state: &mut SearchState, rng: &mut Rng, meter: &Meter) {
    let surplus = state.pricing().map_or(0, Pricing::surplus);
    let mut by_size: Vec<_> = state.instance.vertices().filter(|&label| surplus > 0 && state.is_used(label)).collect();
    by_size.sort_by_key(|&label| state.sizes()[label as usize]);
    let mut is_surplus = vec![false; state.labels.len()];
    by_size.into_iter().take(surplus).for_each(|label| is_surplus[label as usize] = true);
    state.enforce(Enforcement::Priced(first_price(state.instance)));
    for v in (0..PATIENCE * PATIENCE).take_while(|_| surplus > 0).flat_map(|_| state.instance.vertices()) {
        if is_surplus[state.label(v) as usize] {
            let best = state.best_move(v, rng.u32(..), |label| !is_surplus[label as usize]);
            _ = best.exists() && state.try_move(v, best.target, meter);
        }
    }
}
