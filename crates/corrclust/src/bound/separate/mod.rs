//! Finding inequalities that the current point violates. The work is cut into tasks by its size alone, so the result
//! is the same on any number of threads. The tasks share one point.

mod cycles;
mod leaves;
mod limits;
mod partitions;
mod paths;
mod point;
mod stars;
mod triangles;
mod visits;

use std::borrow::Cow;
use std::ops::Range;

use fastrand::Rng;
use hashbrown::HashSet;
use leaves::{Blocks, Neighbourhood};
pub use paths::Paths;
pub use point::{CLOSED, Support};
use point::{MAX_COLUMNS, Matrix};
use stars::StarRules;

use super::inequality::{Inequalities, Shape};
use super::rows::{Rows, clip};
use super::variables::Variables;
use crate::model::{Instance, Limits, Share, Vertex};
use crate::parallel;
use crate::techniques::{Profile, Technique};
use crate::work::{GOLDEN, GOLDEN_64, Meter};

/// About what separation costs for each entry of the support.
const TICKS_PER_ENTRY: usize = 100;

/// Whether the instance is small and dense enough for all its pairs to take part, the fuzzy ones too.
pub fn uses_all_pairs(instance: &Instance) -> bool {
    instance.vertex_count() <= MAX_COLUMNS && instance.is_dense()
}

/// The point to cut off.
#[derive(Clone, Copy)]
pub struct Point<'a> {
    pub instance: &'a Instance,
    pub variables: &'a Variables,
    /// Its values before clipping.
    pub z: &'a [f32],
    /// The values of the pairs that have no variable, where those are not 0.
    pub others: &'a [(Vertex, Vertex, f32)],
}

#[derive(Clone, Copy, Default)]
pub struct Separator {
    /// Whether to seek 2-partitions and slight violations too.
    pub thorough: bool,
    /// Whether the unlisted pairs are light, so that each listed one needs many triangles.
    pub has_light_pairs: bool,
    rounds: usize,
}

impl Separator {
    /// Violated inequalities that are not among `rows`.
    pub fn separate(&mut self, point: Point, rows: &Rows, rng: &mut Rng, meter: &Meter) -> Inequalities {
        let Point { instance, variables, .. } = point;
        let support = Support::new(instance.vertex_count(), point.values());
        meter.spend(3 * variables.len() + 3 * support.entry_count() + 10 * rows.len());
        let tasks = (TICKS_PER_ENTRY * support.entry_count() / meter.tuning().separation_task)
            .clamp(1, meter.tuning().separation_tasks);
        let (mut found, complete) = (Vec::new(), uses_all_pairs(instance));
        // Among fuzzy pairs a star costs many variables that weigh nothing, and cycles pass them by.
        let prefers_cycles = instance.has_groups() && !complete && !self.thorough;
        let n = instance.vertex_count();
        if self.has_light_pairs {
            found = parallel::map_tasks(cut(0..n, tasks, rng), |(roots, mut rng)| {
                triangles::separate(roots.map(|root| root as Vertex), instance, &support, &mut rng, meter)
            });
        }
        // The triangles come first, since stars at a poor point cost many variables and are soon idle.
        let stars_wait = self.has_light_pairs && self.rounds < meter.tuning().light_star_rounds;
        if (complete || instance.unlisted() != 0 || !instance.loads().sets().is_empty())
            && !prefers_cycles
            && !stars_wait
        {
            if Technique::Stars.applies(instance, meter) {
                found.extend(self.stars(instance, &support, tasks, rng, meter));
            }
            if self.thorough && Technique::TwoPartitions.applies(instance, meter) {
                found.extend(two_partitions(&support, rows, tasks, rng, meter));
            }
        }
        // Odd cycles take in those with one negative pair.
        let seeks_cycles = Technique::Cycles.applies(instance, meter) && !Technique::OddCycles.applies(instance, meter);
        if !complete && seeks_cycles && !meter.interrupted() {
            found.extend(self.cycles(point, &support, tasks, meter));
        }
        if instance.loads().limits() != Limits::NONE && !meter.interrupted() {
            found.extend(self.limit_rows(point, &support, tasks, rng, meter));
        }
        self.rounds += 1;
        drop(support);
        if meter.interrupted() { Inequalities::default() } else { without_repeats(found, rows) }
    }

    fn limit_rows(
        &self,
        point: Point,
        support: &Support,
        tasks: usize,
        rng: &mut Rng,
        meter: &Meter,
    ) -> Vec<Inequalities> {
        let (instance, least) = (point.instance, self.least_violation());
        let profile = Profile::of(instance, meter);
        let families = limits::FAMILIES.into_iter().filter(|family| profile.uses(family.0));
        let mut found: Vec<_> = families.map(|(_, separate)| separate(instance, support, least, rng, meter)).collect();
        if profile.uses(Technique::OddCycles) {
            found.extend(self.odd_cycles(point, tasks, meter));
        }
        found
    }

    fn least_violation(&self) -> f32 {
        if self.thorough { 0.005 } else { 0.05 }
    }

    /// Gives each vertex two sides. A positive pair joins equal sides, and a negative one opposite sides, where it is
    /// the shorter the more it is cut. A cycle through one negative pair there is an odd cycle here.
    fn odd_cycles(
        &self,
        Point { variables, z, instance, .. }: Point,
        tasks: usize,
        meter: &Meter,
    ) -> Vec<Inequalities> {
        let pairs = variables
            .ends
            .iter()
            .zip(z)
            .zip(&variables.weights)
            .map(|((&(u, v), &z), &w)| (2 * u, 2 * v, clip(z), w < 0));
        let edges = pairs.clone().flat_map(|(u, v, x, is_negative)| match is_negative {
            true => [(u, v + 1, 1.0 - x), (u + 1, v, 1.0 - x)],
            false => [(u, v, x), (u + 1, v + 1, x)],
        });
        let support = Support::new(2 * instance.vertex_count(), edges.clone());
        meter.spend(6 * variables.len() + 3 * support.entry_count());
        let negative = pairs.filter(|pair| pair.3).map(|(u, v, x, _)| (u, v, x));
        self.cycles_through(negative, edges, &support, Shape::OddCycle, tasks, meter)
    }

    fn stars(
        &self,
        instance: &Instance,
        support: &Support,
        tasks: usize,
        rng: &mut Rng,
        meter: &Meter,
    ) -> Vec<Inequalities> {
        let (n, tuning) = (support.vertex_count(), meter.tuning());
        let centres = |range: Range<usize>| range.start as Vertex..range.end as Vertex;
        let correction = if instance.size() >= tuning.large_size { tuning.large_correction } else { 1.0 };
        let mut rules = StarRules { most_leaves: tuning.star_leaves, correction };
        if self.has_light_pairs && n > tuning.whole_block_vertices {
            // Vertices in large clusters have so many close pairs that stars would take all the time.
            if support.entry_count() > tuning.light_star_entries * n {
                return Vec::new();
            }
            rules = StarRules { most_leaves: tuning.light_star_leaves, correction: tuning.light_correction };
        }
        if !fits_matrix(n, meter) || n * n > tuning.star_cells_per_entry * support.entry_count() {
            rules.most_leaves = rules.most_leaves.min(tuning.first_star_leaves + tuning.more_star_leaves * self.rounds);
            return parallel::map_tasks(cut(0..n, tasks, rng), |(range, mut rng)| {
                stars::separate(centres(range), support, &mut Neighbourhood::new(support), rules, &mut rng, meter)
            });
        }
        meter.spend(n * n / 4);
        let search = |(range, mut rng): (Range<usize>, Rng), matrix: Cow<Matrix>| {
            let mut blocks = Blocks::new(matrix);
            (stars::separate(centres(range), support, &mut blocks, rules, &mut rng, meter), blocks.deferred)
        };
        let (mut matrix, mut found) = (Matrix::of_all(support), Vec::new());
        if tasks == 1 {
            return vec![search((0..n, rng.fork()), Cow::Owned(matrix)).0];
        }
        for (wave, mut rng) in cut(0..n, tuning.separation_waves, rng) {
            let results = parallel::map_tasks(cut(wave, tasks, &mut rng), |task| search(task, Cow::Borrowed(&matrix)));
            for (stars, raises) in results {
                raises.into_iter().for_each(|(u, v, by)| matrix.raise(u as usize, v as usize, by));
                found.push(stars);
            }
        }
        found
    }

    fn cycles(&self, point: Point, support: &Support, tasks: usize, meter: &Meter) -> Vec<Inequalities> {
        let (Point { instance, variables, .. }, n, least) = (point, support.vertex_count(), self.least_violation());
        let mut found = Vec::new();
        if instance.has_groups() {
            // No negative unlisted pair has both ends in one group, so in turn one of the first two needs no trees.
            let rests =
                |&v: &Vertex| instance.shares(v) == [Share { group: self.rounds as u32 % 2, mass: instance.mass(v) }];
            let separate = |range: Range<usize>| {
                let roots = range.map(|v| v as Vertex).filter(|v| !rests(v));
                cycles::separate_unlisted(roots, instance, support, least, meter)
            };
            found = parallel::map_ranges(n, n.div_ceil(tasks), separate);
        }
        let negative = point.values().zip(&variables.weights[..instance.pair_count()]).filter(|&(_, &w)| w < 0);
        if negative.clone().next().is_some() {
            found.extend(self.cycles_through(
                negative.map(|(pair, _)| pair),
                point.values(),
                support,
                Shape::Cycle,
                tasks,
                meter,
            ));
        }
        found
    }

    /// The violated cycles that these pairs close among the `edges`, which make up the support.
    fn cycles_through(
        &self,
        pairs: impl Iterator<Item = (Vertex, Vertex, f32)>,
        edges: impl Iterator<Item = (Vertex, Vertex, f32)> + Clone,
        support: &Support,
        shape: Shape,
        tasks: usize,
        meter: &Meter,
    ) -> Vec<Inequalities> {
        let (tuning, least) = (meter.tuning(), self.least_violation());
        let mut pairs = cycles::screen(pairs, support.vertex_count(), edges, least, meter);
        // An odd cycle may have to cross both camps, and a search through hubs is soon out of edges.
        let is_far = self.thorough && shape == Shape::OddCycle;
        let scans = if is_far { tuning.odd_cycle_passes } else { tuning.cycle_passes } * support.entry_count();
        // Too many pairs take turns by halves. A search that is cut short finds nothing, and neighbours compete.
        if tuning.cycle_effort * pairs.len() > scans {
            let half = |u: Vertex, v: Vertex| (u ^ v.rotate_left(16)).wrapping_mul(GOLDEN) >> 31;
            pairs.retain(|&(u, v, _)| half(u, v) as usize == self.rounds % 2);
        }
        let effort = tuning.cycle_effort.max(scans / pairs.len().max(1));
        let shares = pairs.chunks(pairs.len().div_ceil(tasks).max(1));
        parallel::map_tasks(shares, |pairs| cycles::separate(pairs, support, shape, effort, least, meter))
    }
}

impl Point<'_> {
    fn values(self) -> impl Iterator<Item = (Vertex, Vertex, f32)> + Clone {
        self.variables.ends.iter().zip(self.z).map(|(&(u, v), &z)| (u, v, clip(z))).chain(self.others.iter().copied())
    }
}

fn two_partitions(support: &Support, rows: &Rows, tasks: usize, rng: &mut Rng, meter: &Meter) -> Vec<Inequalities> {
    let (n, tuning) = (support.vertex_count(), meter.tuning());
    if !fits_matrix(n, meter) {
        return Vec::new();
    }
    let (matrix, starts) = (Matrix::of_all(support), partitions::starts(rows, tuning.partition_starts * n, tuning));
    meter.spend(n * n / 4);
    parallel::map_tasks(cut(0..starts.len(), tasks, rng), |(range, mut rng)| {
        partitions::separate(&starts[range], n, &matrix, &mut rng, meter)
    })
}

fn fits_matrix(n: usize, meter: &Meter) -> bool {
    n <= MAX_COLUMNS && size_of::<f32>() * n * n <= meter.memory() / 4
}

/// Cuts a range into at most `count` even pieces, each with random numbers of its own.
fn cut(range: Range<usize>, count: usize, rng: &mut Rng) -> Vec<(Range<usize>, Rng)> {
    let length = range.len().div_ceil(count).max(1);
    range.clone().step_by(length).map(|start| (start..range.end.min(start + length), rng.fork())).collect()
}

/// Leaves out the inequalities that are rows already or were found twice.
fn without_repeats(found: Vec<Inequalities>, rows: &Rows) -> Inequalities {
    let fingerprint = |(shape, vertices): (Shape, &[Vertex])| {
        let centres = if let Shape::Partition { centres } = shape { centres.into() } else { 0 };
        let mix = |v: Vertex, side: bool| (u64::from(v) * 2 + u64::from(side) + 1).wrapping_mul(GOLDEN_64);
        let mixed = vertices.iter().enumerate().map(|(i, &v)| mix(v, i < centres));
        let family = match shape {
            Shape::Cycle | Shape::Partition { .. } => 0,
            Shape::Capacity => 1 + mix(vertices[0], true),
            Shape::Tree => 2,
            Shape::Demand => 3,
            Shape::Clique => 4,
            Shape::OddCycle => 5,
            Shape::Cardinality => 6,
        };
        mixed.fold(family, |sum: u64, x| sum.wrapping_add((x ^ x >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9)))
    };
    let mut seen = HashSet::with_capacity(rows.len() + found.iter().map(Inequalities::len).sum::<usize>());
    seen.extend(rows.tight().map(|(shape, vertices, _)| fingerprint((shape, vertices))));
    let mut fresh = Inequalities::default();
    for (shape, vertices) in found.iter().flat_map(Inequalities::iter).filter(|&row| seen.insert(fingerprint(row))) {
        fresh.push(shape, vertices.iter().copied());
    }
    fresh
}
