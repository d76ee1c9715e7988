//! Finding inequalities that the current point violates. The work is shared among lanes, each with its own copy of
//! the point.

mod cycles;
mod leaves;
mod partitions;
mod paths;
mod point;
mod stars;

use fastrand::Rng;
use hashbrown::HashSet;
use leaves::{Blocks, Neighbourhood};
use point::{MAX_COLUMNS, Matrix, Support};

use super::inequality::{Inequalities, Shape};
use super::rows::{Rows, clip};
use super::variables::Variables;
use crate::model::{Instance, Vertex};
use crate::work::{Meter, Workers};

/// The most leaves of a star. On a sparse instance, where each pair of leaves is a new variable, stars begin with
/// fewer and grow by some in each round.
const MAX_LEAVES: usize = 30;
const FIRST_LEAVES: usize = 12;
const MORE_LEAVES: usize = 4;
/// Stars are sought on a full matrix if it has this many cells for each entry of the support, or fewer.
const CELLS_PER_ENTRY: usize = 100;
/// 2-partitions are sought on up to this many vertices, from this many tight rows for each.
const MAX_PARTITION_VERTICES: usize = 1500;
const PARTITION_SEEDS: usize = 3;
/// The edges that the search for a cycle may scan: its share of this many passes over the support, or this many.
const CYCLE_PASSES: usize = 17;
const CYCLE_EFFORT: usize = 350;

/// Whether the instance is small or dense enough for all its pairs to take part, the fuzzy ones too.
pub fn is_complete(instance: &Instance) -> bool {
    let n = instance.vertex_count();
    n <= MAX_COLUMNS && 10 * instance.pair_count() >= n * n
}

/// The point to cut off.
#[derive(Clone, Copy)]
pub struct Point<'a> {
    pub instance: &'a Instance,
    pub variables: &'a Variables,
    /// Its values before clipping.
    pub z: &'a [f32],
}

#[derive(Clone, Copy, Default)]
pub struct Separator {
    /// Whether to seek 2-partitions and slight violations too.
    pub thorough: bool,
    rounds: usize,
}

impl Separator {
    /// Violated inequalities that are not among `rows`.
    pub fn separate(
        &mut self,
        point: Point,
        rows: &Rows,
        workers: &Workers,
        rng: &mut Rng,
        meter: &Meter,
    ) -> Inequalities {
        let (Point { instance, variables, z }, n) = (point, point.instance.vertex_count());
        let values = variables.ends.iter().zip(z).map(|(&(u, v), &z)| (u, v, clip(z)));
        let support = Support::new(n, values.clone());
        meter.spend(3 * variables.len() + 3 * support.entry_count() + 10 * rows.rows.len());
        let ticks = 50 * support.entry_count() as u64;
        let lanes = workers.lanes(ticks);
        let mut forks = || (0..lanes).map(|lane| (lane, rng.fork())).collect::<Vec<_>>();
        let (mut found, complete) = (Vec::new(), is_complete(instance));

        if complete || instance.unlisted() != 0 || instance.has_sources() {
            let leaves = MAX_LEAVES.min(FIRST_LEAVES + MORE_LEAVES * self.rounds);
            found.extend(workers.map(forks(), ticks, |(lane, mut rng)| {
                // Runs of neighbouring centres keep memory access local.
                let centres = instance.vertices().filter(|&v| v as usize / (n / 64 / lanes + 1) % lanes == lane);
                if n <= MAX_COLUMNS && n * n <= CELLS_PER_ENTRY * support.entry_count() {
                    meter.spend(n * n / 4);
                    let blocks = Blocks::new(Matrix::of_all(&support));
                    stars::separate(centres, &support, blocks, MAX_LEAVES, &mut rng, meter)
                } else {
                    stars::separate(centres, &support, Neighbourhood::new(&support), leaves, &mut rng, meter)
                }
            }));
            if self.thorough && n <= MAX_PARTITION_VERTICES {
                let (matrix, seeds) = (Matrix::of_all(&support), partitions::seeds(rows, PARTITION_SEEDS * n));
                meter.spend(n * n / 4);
                found.extend(workers.map(forks(), ticks, |(lane, mut rng)| {
                    let seeds = &seeds[seeds.len() * lane / lanes..seeds.len() * (lane + 1) / lanes];
                    partitions::separate(seeds, n, &matrix, &mut rng, meter)
                }));
            }
        }
        let negative = values.clone().zip(&variables.weights[..instance.pair_count()]).filter(|&(_, &w)| w < 0);
        if !complete && negative.clone().next().is_some() {
            let least = if self.thorough { 0.005 } else { 0.05 };
            let mut pairs = cycles::screen(negative.map(|(pair, _)| pair), n, values, least, meter);
            let scans = CYCLE_PASSES * support.entry_count();
            // Too many pairs take turns by halves. A search that is cut short finds nothing, and neighbours compete.
            if CYCLE_EFFORT * pairs.len() > scans {
                let half = |u: Vertex, v: Vertex| (u ^ v.rotate_left(16)).wrapping_mul(0x9E37_79B1) >> 31;
                pairs.retain(|&(u, v, _)| half(u, v) as usize == self.rounds % 2);
            }
            let effort = CYCLE_EFFORT.max(scans / pairs.len().max(1));
            let shares = pairs.chunks(pairs.len().div_ceil(lanes).max(1)).collect();
            found.extend(
                workers.map(shares, ticks, |pairs| cycles::separate(pairs, support.clone(), effort, least, meter)),
            );
        }
        self.rounds += 1;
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
    seen.extend(rows.tight().map(|(shape, vertices, _)| fingerprint((shape, vertices))));
    let mut fresh = Inequalities::default();
    for (shape, vertices) in found.iter().flat_map(Inequalities::iter).filter(|&row| seen.insert(fingerprint(row))) {
        fresh.push(shape, vertices.iter().copied());
    }
    fresh
}
