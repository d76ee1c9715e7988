//! A variant of population annealing (Hukushima and Iba, 2003) for dense instances: several copies cool side by side,
//! and at each temperature the best replace the worst. One slow cooling tends to settle in a wide basin rather than a
//! deep one.

mod matrix;
mod replica;
#[cfg(test)]
mod tests;

use fastrand::Rng;
use fearless_simd::{Level, Simd, dispatch};
use matrix::WeightMatrix;
use replica::{Replica, Tolerances};

use super::state::SearchState;
use crate::Label;
use crate::techniques::Technique;
use crate::work::Meter;

const MAX_VERTICES: usize = 4096;
/// Where weights had to be rounded, the first temperature must be this many units, or rounding would drown it.
const LEAST_HEAT: f32 = 32.0;

/// The labels after cooling from `hot` to `cold` in about `ticks`, unless scanning rows would do better.
pub fn cool(
    clustering: &SearchState,
    (hot, cold): (f32, f32),
    ticks: u64,
    rng: &mut Rng,
    meter: &Meter,
) -> Option<Vec<u32>> {
    let (instance, clusters) = (clustering.instance, clustering.cluster_count());
    let (n, pairs) = (instance.vertex_count(), instance.pair_count());
    let degree = 2 * pairs / n;
    let fits = n <= MAX_VERTICES && Technique::Population.applies(instance, meter) && clusters <= degree;
    if !fits || ticks < meter.tuning().dense_ticks_per_pair * pairs as u64 {
        return None;
    }
    // Each copy holds a row for each cluster, and together they stay within a few matrices.
    let copies = ((ticks / (meter.tuning().replica_ticks_per_cell * (n * n) as u64)) as usize)
        .clamp(1, meter.tuning().most_replicas.min(8 * n / clusters));
    dispatch!(Level::new(), simd => {
        meter.spend(4 * pairs);
        let matrix = WeightMatrix::new(simd, instance, hot / LEAST_HEAT)?;
        let replicas = vec![Replica::new(&matrix, &clustering.labels); copies];
        Some(cool_together(&matrix, replicas, (hot / matrix.unit, cold / matrix.unit), ticks, rng, meter))
    })
}

#[inline(always)]
fn cool_together<S: Simd>(
    matrix: &WeightMatrix<S>,
    replicas: Vec<Replica<S>>,
    (hot, cold): (f32, f32),
    ticks: u64,
    rng: &mut Rng,
    meter: &Meter,
) -> Vec<Label> {
    // The merit of a copy is the mean of its gain over its latest turn.
    let mut population: Vec<_> = replicas.into_iter().map(|replica| (0.0, replica)).collect();
    let (size, end, mut tolerances) = (population.len(), meter.spent() + ticks, Tolerances::default());
    for step in (0..meter.tuning().temperatures).take_while(|_| !meter.interrupted()) {
        tolerances.set(hot + (cold - hot) * step as f32 / (meter.tuning().temperatures - 1) as f32);
        let turn = end.saturating_sub(meter.spent()) as usize / (size * (meter.tuning().temperatures - step));
        for (merit, replica) in &mut population {
            let (mut spent, mut sweeps) = (0, 0.0);
            while spent <= turn && !meter.interrupted() {
                let ticks = replica.sweep(matrix, &tolerances, rng);
                meter.spend(ticks);
                // Each sweep counts in proportion to its number.
                (spent, sweeps) = (spent + ticks, sweeps + 1.0);
                *merit += (replica.gained as f64 - *merit) * 2.0 / (sweeps + 1.0);
            }
        }
        population.sort_by(|a, b| f64::total_cmp(&b.0, &a.0));
        let culled = if step < meter.tuning().free_temperatures {
            0
        } else {
            (meter.tuning().culled_share * size as f64 + rng.f64()) as usize
        };
        (0..culled).for_each(|i| population[size - 1 - i] = population[i].clone());
    }
    population[0].1.labels(matrix)
}
