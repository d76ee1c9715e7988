//! Annealing by swaps, for clusters that are at a limit of size.
//!
//! Where every record is strongly drawn to every full cluster, a price that keeps the sizes is far above the
//! differences that matter, and single moves freeze. Here a vertex goes where it likes, and a member of that cluster
//! then makes the best move that mends the sizes, which is often to take its place.

use fastrand::Rng;

use super::anneal::{EXPONENTIAL, temperature_for};
use super::pricing::Enforcement;
use super::state::SearchState;
use crate::model::{MemberLists, Vertex, Weight};
use crate::work::Meter;

/// How many members of a cluster are asked to make room.
const CANDIDATES: usize = 6;
/// The shares of losing swaps that are accepted at first and at last.
const ACCEPTANCE: (f32, f32) = (0.1, 0.002);

/// Anneals a clustering that keeps the limits for about `ticks`.
pub fn anneal(state: &mut SearchState, ticks: u64, rng: &mut Rng, meter: &Meter) {
    let (began, mut losses) = (meter.spent(), Vec::new());
    if state.pricing().is_none_or(|pricing| pricing.distance() > 0) {
        return;
    }
    // The first sweep takes only gains, and shows what the other swaps lose.
    sweep(state, rng, meter, |gain, _| {
        losses.extend((gain < 0).then_some(-gain as f32));
        gain >= 0
    });
    losses = losses.iter().step_by(losses.len() / 256 + 1).copied().collect();
    let (hot, cold) = (temperature_for(&losses, ACCEPTANCE.0), temperature_for(&losses, ACCEPTANCE.1));
    while !losses.is_empty() && meter.spent() - began < ticks && !meter.interrupted() {
        let temperature = hot * (cold / hot).powf((meter.spent() - began) as f32 / ticks as f32);
        sweep(state, rng, meter, |gain, rng| -gain as f32 <= temperature * EXPONENTIAL[rng.usize(..EXPONENTIAL.len())]);
    }
    state.enforce(Enforcement::Strict);
}

/// Tries a swap from each vertex, and keeps those whose gain `accepts`.
fn sweep(state: &mut SearchState, rng: &mut Rng, meter: &Meter, mut accepts: impl FnMut(Weight, &mut Rng) -> bool) {
    let (instance, clusters) = (state.instance, MemberLists::new(&state.labels, state.labels.len()));
    meter.spend(10 * state.labels.len());
    for v in instance.vertices().take_while(|_| !meter.interrupted()) {
        let (from, Some(&neighbour)) = (state.label(v), rng.choice(instance.listed(v))) else { continue };
        // Half of the time it goes to the cluster of any neighbour, or it would always try the same.
        let wanted = Some(state.label(neighbour)).filter(|&label| label != from && rng.bool());
        state.enforce(Enforcement::Priced(0.0));
        meter.spend(60 + 3 * instance.listed(v).len());
        let first = state.best_move(v, rng.u32(..), |label| wanted.is_none_or(|wanted| label == wanted));
        if !first.exists() || !state.try_move(v, first.target, meter) {
            continue;
        }
        let is_kept = match state.pricing().is_some_and(|pricing| pricing.distance() > 0) {
            false => accepts(first.gain, rng),
            true => make_room(state, v, clusters.members(state.label(v) as usize), rng, meter, |gain, rng| {
                accepts(first.gain + gain, rng)
            }),
        };
        if !is_kept {
            state.undo(v, from);
        }
    }
}

/// Moves the one of a few `members` of the newcomer's cluster that mends the sizes best, if `accepts` its gain.
fn make_room(
    state: &mut SearchState,
    newcomer: Vertex,
    members: &[Vertex],
    rng: &mut Rng,
    meter: &Meter,
    mut accepts: impl FnMut(Weight, &mut Rng) -> bool,
) -> bool {
    state.enforce(Enforcement::Restoring);
    let (first, label, mut best) = (rng.usize(..members.len().max(1)), state.label(newcomer), None);
    // Reading the row of a hub for each of its neighbours would take quadratic time.
    let longest_row = CANDIDATES * CANDIDATES * state.instance.listed(newcomer).len();
    for &u in members[first..].iter().chain(&members[..first]).take(CANDIDATES) {
        if u != newcomer && state.label(u) == label && state.instance.listed(u).len() <= longest_row {
            meter.spend(60 + 3 * state.instance.listed(u).len());
            let step = state.best_move(u, rng.u32(..), |_| true);
            best = best.max(step.exists().then_some((step.gain, u, step.target)));
        }
    }
    best.is_some_and(|(gain, u, target)| accepts(gain, rng) && state.try_move(u, target, meter))
}
