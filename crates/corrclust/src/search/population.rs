//! Population annealing: several copies cool side by side, and at each temperature the best replace the worst.
//! On dense instances, one slow cooling tends to settle in a wide basin rather than a deep one.

use fastrand::Rng;
use fearless_simd::Simd;

use super::anneal::sweep_at;
use super::clustering::Clustering;
use super::gains::Table;
use crate::model::Instance;
use crate::work::Meter;

/// The ticks that one copy needs for each cell of the table.
const TICKS_PER_CELL: u64 = 60;
const MAX_COPIES: u64 = 96;
const TEMPERATURES: usize = 40;
/// At the first few temperatures the copies only drift apart.
const FREE_TEMPERATURES: usize = 5;
/// The share of the copies that is replaced at each later one.
const CULLED: f64 = 0.13;

#[derive(Clone)]
struct Replica<'a> {
    clustering: Clustering<'a>,
    /// What its moves have gained in all, and the mean of that over its latest turn.
    gained: f64,
    merit: f64,
}

/// How many copies this many ticks can cool.
pub fn size_for(instance: &Instance, ticks: u64) -> usize {
    (ticks / (TICKS_PER_CELL * instance.vertex_count().pow(2) as u64)).min(MAX_COPIES) as usize
}

/// Cools `size` copies of a clustering, and replaces it by the best.
#[inline(always)]
pub fn cool(
    clustering: &mut Clustering,
    mut table: Table<impl Simd>,
    size: usize,
    (hot, cold): (f32, f32),
    ticks: u64,
    rng: &mut Rng,
    meter: &Meter,
) {
    let mut replicas = vec![Replica { clustering: clustering.clone(), gained: 0.0, merit: 0.0 }; size];
    let began = meter.spent();
    for step in (0..TEMPERATURES).take_while(|_| !meter.interrupted()) {
        let temperature = hot * (cold / hot).powf(step as f32 / (TEMPERATURES - 1) as f32);
        let turn = ticks.saturating_sub(meter.spent() - began) / (size * (TEMPERATURES - step)) as u64;
        for Replica { clustering, gained, merit } in &mut replicas {
            let (end, mut sweeps) = (meter.spent() + turn, 0.0);
            table.load(clustering);
            meter.spend(clustering.labels.len().pow(2) / 16);
            while sweeps == 0.0 || meter.spent() < end && !meter.interrupted() {
                *gained += sweep_at(temperature, clustering, &mut table, rng, meter) as f64;
                // Each sweep counts in proportion to its number.
                sweeps += 1.0;
                *merit += (*gained - *merit) * 2.0 / (sweeps + 1.0);
            }
        }
        replicas.sort_by(|a, b| b.merit.total_cmp(&a.merit));
        let culled = if step < FREE_TEMPERATURES { 0 } else { (CULLED * size as f64 + rng.f64()) as usize };
        (0..culled).for_each(|i| replicas[size - 1 - i] = replicas[i].clone());
    }
    *clustering = replicas.swap_remove(0).clustering;
}
