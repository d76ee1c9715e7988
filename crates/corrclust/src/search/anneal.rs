//! Moves of single vertices: plain descent, and simulated annealing.
//!
//! Annealing (Kirkpatrick, Gelatt and Vecchi, 1983) accepts moves that lose, less and less often, and so leaves local
//! optima. A vertex draws the loss it will bear before it looks for its best move, so most visits end at one
//! comparison.

use std::sync::LazyLock;

use fastrand::Rng;

use super::margins::Margins;
use super::pricing::Enforcement;
use super::state::SearchState;
use super::{dense, repair};
use crate::techniques::Profile;
use crate::work::Meter;

/// Work is reported after this many vertices.
const STRIDE: u32 = 4096;

/// Quantiles of the exponential distribution.
pub static EXPONENTIAL: LazyLock<[f32; 1024]> =
    LazyLock::new(|| std::array::from_fn(|i| -((i as f32 + 0.5) / 1024.0).ln()));

/// Visits each vertex once, making every move that loses less than `tolerance` draws. Returns how many it made.
#[inline(always)]
fn sweep(
    clustering: &mut SearchState,
    margins: &mut Margins,
    tolerance: impl Fn(u64) -> f32,
    rng: &mut Rng,
    meter: &Meter,
) -> usize {
    let (n, mut moves) = (clustering.instance.vertex_count() as u32, 0);
    for first in (0..n).step_by(STRIDE as usize).take_while(|_| !meter.interrupted()) {
        let vertices = first..n.min(first + STRIDE);
        let (mut ticks, mut random) = (2 * vertices.len(), rng.u64(..));
        for v in vertices {
            random = random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            let tolerance = tolerance(random);
            if margins.get(v) >= tolerance {
                continue;
            }
            let best = margins.best_move(clustering, v, (random >> 22) as u32, &mut ticks);
            let from = clustering.label(v);
            if (-best.gain as f32) < tolerance && best.exists() && clustering.try_move(v, best.target, meter) {
                margins.moved(clustering, v, from, best.gain, &mut ticks);
                moves += 1;
            }
        }
        meter.spend(ticks);
    }
    moves
}

/// Makes improving moves until none is left, or on a large instance hardly any.
pub fn descend(clustering: &mut SearchState, rng: &mut Rng, meter: &Meter) {
    let mut margins = Margins::new(clustering.instance);
    let negligible = clustering.instance.vertex_count() >> 14;
    for round in 0..meter.tuning().descent_sweeps {
        // The first sweeps also make moves that gain nothing, which often open the way for others.
        let tolerance = if round < 2 { 0.5 } else { 0.0 };
        if sweep(clustering, &mut margins, |_| tolerance, rng, meter) <= negligible || meter.is_late() {
            break;
        }
    }
}

/// Anneals for about `ticks`, from the temperature at which the share `acceptance` of the settled vertices would move.
pub fn anneal(clustering: &mut SearchState, acceptance: f32, ticks: u64, rng: &mut Rng, meter: &Meter) {
    clustering.enforce(Enforcement::Priced(0.0));
    let losses = sample_losses(clustering, rng, meter);
    clustering.enforce(Enforcement::Strict);
    if losses.is_empty() {
        return;
    }
    let hot = temperature_for(&losses, acceptance);
    let (instance, tuning) = (clustering.instance, meter.tuning());
    let has_plateaus =
        instance.unlisted() != 0 && !instance.is_dense() && !Profile::of(instance, meter).has_communities();
    let last_share = if has_plateaus { tuning.plateau_acceptance } else { tuning.final_acceptance };
    let cold = temperature_for(&losses, acceptance * last_share);
    match dense::cool(clustering, (hot, cold), ticks, rng, meter) {
        Some(labels) => *clustering = SearchState::new(clustering.instance, labels),
        None => cool(clustering, (hot, cold), ticks, rng, meter),
    }
}

fn cool(clustering: &mut SearchState, (hot, cold): (f32, f32), ticks: u64, rng: &mut Rng, meter: &Meter) {
    let (mut margins, quantiles) = (Margins::new(clustering.instance), &*EXPONENTIAL);
    let (began, mut price) = (meter.spent(), 2.0 * f64::from(hot));
    for sweeps in 0.. {
        let done =
            ((meter.spent() - began) as f32 / ticks as f32).min(sweeps as f32 / meter.tuning().cooling_sweeps as f32);
        if done >= 1.0 || meter.interrupted() {
            break;
        }
        if sweeps % meter.tuning().forgetting_interval == 0 && clustering.instance.unlisted() != 0 {
            margins.forget();
        }
        let temperature = hot * (cold / hot).powf(done);
        if let Some(pricing) = clustering.pricing() {
            // The price keeps a few records astray, ever fewer as it cools.
            let allowed = 0.5 + meter.tuning().stray_share * (1.0 - done) * clustering.cluster_count() as f32;
            let step = meter.tuning().price_step;
            price =
                (price * if pricing.distance() as f32 > allowed { step } else { 1.0 / step }).max(temperature.into());
            clustering.enforce(Enforcement::Priced(price));
            margins.forget();
        }
        sweep(clustering, &mut margins, |random| temperature * quantiles[(random >> 54) as usize], rng, meter);
    }
    repair::raise_price(clustering, price, rng, meter);
}

/// What the best moves of some vertices lose, leaving out those that lose nothing or cannot move.
fn sample_losses(clustering: &mut SearchState, rng: &mut Rng, meter: &Meter) -> Vec<f32> {
    let instance = clustering.instance;
    let step = instance.vertex_count().div_ceil(256).max(1);
    let sample = instance.vertices().skip(rng.usize(..step)).step_by(step);
    meter.spend(6 * instance.pair_count() / step + 100 * sample.len());
    let moves = sample.map(|v| clustering.best_move(v, 0, |_| true));
    moves.filter(|best| best.exists() && best.gain < 0).map(|best| -best.gain as f32).collect()
}

/// The temperature at which this share of the losses is accepted, by bisection on its logarithm.
pub fn temperature_for(losses: &[f32], share: f32) -> f32 {
    let (mut low, mut high) = (-6.0_f32, 62.0_f32);
    for _ in 0..11 {
        let middle = (low + high) / 2.0;
        let inverse = (-middle).exp2();
        let accepted: f32 = losses.iter().map(|loss| loss * inverse).filter(|&r| r < 16.0).map(|r| (-r).exp()).sum();
        *(if accepted < share * losses.len() as f32 { &mut low } else { &mut high }) = middle;
    }
    high.exp2()
}
