//! Finding inequalities that the current point violates. The work is cut into a fixed number of shares, so the
//! result does not depend on the number of threads.

mod cycles;
mod partitions;
mod point;
mod stars;

use fastrand::Rng;
use hashbrown::HashSet;
use point::{MAX_COLUMNS, Matrix, Support};

use super::inequality::{Inequalities, Shape};
use super::rows::Rows;
use super::variables::{PADDING, Variables};
use crate::model::{FORBIDDEN, Instance, UnionFind, Vertex};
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
        let support = Support::new(n, variables, point);
        meter.spend(3 * variables.len() + 3 * support.entry_count() + 10 * rows.rows.len());
        let ticks = 50 * support.entry_count() as u64;
        let shares = (support.entry_count() / 8192).clamp(1, 16);
        let mut forks = |count: usize| (0..count).map(|share| (share, rng.fork())).collect::<Vec<_>>();
        let mut found = Vec::new();

        let complete = is_complete(instance);
        if complete || instance.unlisted() != 0 || instance.has_sources() {
            let dense = n <= MAX_COLUMNS && n * n <= knob("dense", 40.0) as usize * support.entry_count();
            let pairs = self.escalated && n <= 1500;
            let matrix = (dense || pairs).then(|| Matrix::of_all(n, &support));
            meter.spend(if matrix.is_some() { n * n / 4 } else { 0 });
            found.extend(workers.map(forks(shares), ticks, |(share, mut rng)| {
                let centres = (n * share / shares) as Vertex..(n * (share + 1) / shares) as Vertex;
                stars::separate(centres, n, &support, matrix.as_ref().filter(|_| dense), &mut rng, meter)
            }));
            if let Some(matrix) = matrix.filter(|_| pairs) {
                let tight = rows.inequalities.iter().zip(&rows.rows).filter(|(_, row)| row.multiplier > 0.0);
                let partitions = tight.filter_map(|((shape, vertices), _)| match shape {
                    Shape::Partition { centres } if vertices.len() < 24 => Some((centres, vertices)),
                    _ => None,
                });
                let mut seeds: Vec<_> = partitions.collect();
                seeds.truncate(knob("pseeds", 4.0) as usize * n);
                found.extend(workers.map(forks(shares), ticks, |(share, mut rng)| {
                    let seeds = &seeds[seeds.len() * share / shares..seeds.len() * (share + 1) / shares];
                    partitions::separate(seeds, n, &matrix, &mut rng, meter)
                }));
            }
        }
        if !complete {
            let least = if self.escalated { knob("cviol2", 0.005) } else { knob("cviol", 0.05) } as f32;
            let pairs = open_pairs(instance, variables, point, least);
            let effort = if self.escalated { knob("ceff2", 5000.0) } else { knob("ceff", 500.0) } as usize;
            let shares = pairs.chunks(pairs.len().div_ceil(shares).max(1)).collect();
            found
                .extend(workers.map(shares, ticks, |pairs| cycles::separate(pairs, n, &support, effort, least, meter)));
        }
        without_repeats(found, rows)
    }
}

/// The listed pairs without positive weight that a path of clearly greater values connects.
fn open_pairs(instance: &Instance, variables: &Variables, point: &[f32], least: f32) -> Vec<(Vertex, Vertex, f32)> {
    let all = variables.ends.iter().zip(&variables.weights).zip(point).skip(PADDING);
    let all = all.map(|((&(u, v), &w), &x)| (u, v, w, if w == FORBIDDEN { 0.0 } else { x }));
    let negative = all.clone().take(instance.pair_count()).filter(|&(_, _, w, x)| w < 0 && x < 1.0 - least);
    let mut pairs: Vec<_> = negative.map(|(u, v, _, x)| (u, v, x)).collect();
    if !pairs.is_empty() {
        let mut sets = UnionFind::new(instance.vertex_count());
        all.filter(|&(_, _, _, x)| x > least).for_each(|(u, v, _, _)| _ = sets.union(u, v));
        pairs.retain(|&(u, v, _)| sets.find(u) == sets.find(v));
    }
    pairs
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
