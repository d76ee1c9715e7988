//! Finding inequalities that the current point violates. The work is shared among lanes, each with its own copy of
//! the point.

mod cycles;
mod leaves;
mod partitions;
mod point;
mod stars;

use fastrand::Rng;
use hashbrown::HashSet;
use leaves::{Blocks, Neighbourhood};
use point::{MAX_COLUMNS, Matrix, Support};

use super::inequality::{Inequalities, Shape};
use super::rows::Rows;
use super::variables::Variables;
use crate::model::{Instance, Vertex};
use crate::work::{Meter, Workers, knob};

/// Whether the instance is small or dense enough for all its pairs to take part, the fuzzy ones too.
pub fn is_complete(instance: &Instance) -> bool {
    let n = instance.vertex_count();
    n <= MAX_COLUMNS && knob("complete", 10.0) as usize * instance.pair_count() >= n * n
}

#[derive(Clone, Default)]
pub struct Separator {
    /// Whether the costlier families and longer searches are in use.
    pub escalated: bool,
}

impl Separator {
    pub fn escalate(&mut self) -> bool {
        !std::mem::replace(&mut self.escalated, true)
    }

    #[allow(clippy::too_many_arguments)]
    pub fn separate(
        &mut self,
        instance: &Instance,
        variables: &Variables,
        point: &[f32],
        rows: &Rows,
        workers: &Workers,
        rng: &mut Rng,
        meter: &Meter,
    ) -> Inequalities {
        let n = instance.vertex_count();
        let values = variables.ends.iter().zip(point).map(|(&(u, v), &x)| (u, v, x));
        let support = Support::new(n, values.clone());
        meter.spend(3 * variables.len() + 3 * support.entry_count() + 10 * rows.rows.len());
        let ticks = 50 * support.entry_count() as u64;
        let shares = workers.lanes(ticks);
        let mut forks = |count: usize| (0..count).map(|share| (share, rng.fork())).collect::<Vec<_>>();
        let mut found = Vec::new();

        let complete = is_complete(instance);
        if complete || instance.unlisted() != 0 || instance.has_sources() {
            let dense = n <= MAX_COLUMNS && n * n <= knob("dense", 100.0) as usize * support.entry_count();
            found.extend(workers.map(forks(shares), ticks, |(share, mut rng)| {
                // Runs of neighbouring centres keep memory access local.
                let centres = instance.vertices().filter(|&v| v as usize / (n / 64 / shares + 1) % shares == share);
                if dense {
                    meter.spend(n * n / 4);
                    stars::separate(centres, &support, Blocks::new(Matrix::of_all(&support)), &mut rng, meter)
                } else {
                    stars::separate(centres, &support, Neighbourhood::new(&support), &mut rng, meter)
                }
            }));
            if self.escalated && n <= 1500 {
                let matrix = Matrix::of_all(&support);
                meter.spend(n * n / 4);
                let tight = rows.inequalities.iter().zip(&rows.rows).filter(|(_, row)| row.multiplier > 0.0);
                let partitions = tight.filter_map(|((shape, vertices), _)| match shape {
                    Shape::Partition { centres } if vertices.len() < 24 => Some((centres, vertices)),
                    _ => None,
                });
                let mut seeds: Vec<_> = partitions.collect();
                seeds.truncate(knob("pseeds", 3.6) as usize * n);
                found.extend(workers.map(forks(shares), ticks, |(share, mut rng)| {
                    let seeds = &seeds[seeds.len() * share / shares..seeds.len() * (share + 1) / shares];
                    partitions::separate(seeds, n, &matrix, &mut rng, meter)
                }));
            }
        }
        let negative = values.clone().zip(&variables.weights[..instance.pair_count()]).filter(|&(_, &w)| w < 0);
        if !complete && negative.clone().next().is_some() {
            let least = if self.escalated { knob("cviol2", 0.005) } else { knob("cviol", 0.05) } as f32;
            let pairs = cycles::screen(negative.map(|(pair, _)| pair), n, values, least, meter);
            let effort = (knob("cbudget", 15.0) as usize * support.entry_count() / pairs.len().max(1))
                .max(knob("ceff", 150.0) as usize);
            let shares = pairs.chunks(pairs.len().div_ceil(shares).max(1)).collect();
            found.extend(
                workers.map(shares, ticks, |pairs| cycles::separate(pairs, support.clone(), effort, least, meter)),
            );
        }
        without_repeats(found, rows)
    }
}

/// Leaves out the inequalities that are rows already or were found twice.
fn without_repeats(found: Vec<Inequalities>, rows: &Rows) -> Inequalities {
    let fingerprint = |(shape, vertices): (Shape, &[Vertex])| {
        let centres = if let Shape::Partition { centres } = shape { centres.into() } else { 0 };
        let mix = |v: Vertex, side: bool| (u64::from(v) * 2 + u64::from(side) + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let mixed = vertices.iter().enumerate().map(|(i, &v)| mix(v, i < centres));
        mixed.fold(0_u64, |sum, x| sum.wrapping_add((x ^ x >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9)))
    };
    let mut seen = HashSet::with_capacity(rows.rows.len() + found.iter().map(Inequalities::len).sum::<usize>());
    seen.extend(
        rows.inequalities
            .iter()
            .zip(&rows.rows)
            .filter(|(_, row)| row.multiplier > 0.0)
            .map(|(row, _)| fingerprint(row)),
    );
    let mut fresh = Inequalities::default();
    for (shape, vertices) in found.iter().flat_map(Inequalities::iter).filter(|&row| seen.insert(fingerprint(row))) {
        fresh.push(shape, vertices.iter().copied());
    }
    fresh
}
