//! The graph on one level, and its contraction to the next.
//!
//! A contracted level is lighter than an [`Instance`]: its weights have single precision and its rows no order.

use std::borrow::Cow;
use std::ops::Range;

use fastrand::Rng;

use super::pulls::PullTables;
use crate::model::{Instance, Label, Mass, MassVectors, MemberLists, RowBlock, Vertex, VertexMap, Weight};
use crate::model::{assemble, blocks_of_steps, has_close_neighbours, has_far_neighbours, in_steps};
use crate::work::parallel::{self, GRAIN};
use crate::work::{Meter, prefetch};

/// The cache holds a value for this many vertices or clusters.
pub const CACHED_VALUES: usize = 1 << 17;
/// The stages of fetching run this many vertices apart.
const AHEAD: usize = 3;
const SAMPLED_ROWS: usize = 1000;
const SHUFFLED_RUN: usize = 1 << 12;

/// What a listed pair weighs beyond an unlisted one. A forbidden pair outweighs all others.
pub trait Excess: Copy + Sync {
    fn value(self) -> f32;
}

impl Excess for Weight {
    #[inline(always)]
    fn value(self) -> f32 {
        self as f32
    }
}

impl Excess for f32 {
    #[inline(always)]
    fn value(self) -> f32 {
        self
    }
}

pub struct Level<'a, E: Excess = f32> {
    offsets: Cow<'a, [usize]>,
    targets: Cow<'a, [Vertex]>,
    excesses: Cow<'a, [E]>,
    /// A vector of masses for each vertex, one after another. Without groups it has one entry.
    pub masses: Cow<'a, [Mass]>,
    /// For each entry of such a vector: which entry of another it is multiplied with, and what that product weighs.
    pub couplings: Vec<(usize, f32)>,
    /// The blocks of each synchronous step.
    pub steps: Vec<Vec<Range<Vertex>>>,
    /// The vertices of each block in the order of their visits. Empty if that is the order of their numbers.
    order: Vec<Vertex>,
    is_by_degree: bool,
    /// Whether neighbours lie so far apart that their values are not in the cache.
    is_scattered: bool,
    /// Whether they mostly have close numbers, as the pixels of an image do.
    pub is_local: bool,
}

impl<'a> Level<'a, Weight> {
    /// Its vertices, and those of its contractions, are visited by ascending degree or else as they are numbered.
    pub fn of(instance: &'a Instance, masses: MassVectors<'a>, is_by_degree: bool, meter: &Meter) -> Self {
        let (targets, excesses) = instance.rows(instance.vertices());
        let weigh = |&(entry, sign): &(usize, Weight)| (entry, (sign * instance.unlisted()) as f32);
        let masses = (masses.entries, masses.couplings.iter().map(weigh).collect());
        Self::new((instance.offsets().into(), targets.into(), excesses.into()), masses, is_by_degree, meter)
    }
}

/// The offsets, targets and excesses of a level.
type Rows<'a, E> = (Cow<'a, [usize]>, Cow<'a, [Vertex]>, Cow<'a, [E]>);

impl<'a, E: Excess> Level<'a, E> {
    fn new(
        (offsets, targets, excesses): Rows<'a, E>,
        (masses, couplings): (Cow<'a, [Mass]>, Vec<(usize, f32)>),
        is_by_degree: bool,
        meter: &Meter,
    ) -> Self {
        let (count, tuning) = (offsets.len() - 1, meter.tuning());
        // The few heavy vertices of a coarse level would all choose the same light cluster if they moved at once.
        let blocks = blocks_of_steps(&offsets, count < tuning.synchronous_vertices, tuning);
        let mut order = Vec::new();
        if is_by_degree {
            order = vec![0; count];
            let tasks = blocks.iter().cloned().zip(parallel::pieces(&mut order, blocks.iter().map(Range::len)));
            parallel::map_tasks(tasks, |(block, piece)| order_by_degree(&offsets, block, piece));
        }
        let is_scattered = has_far_neighbours(&offsets, &targets, CACHED_VALUES);
        let is_local = has_close_neighbours(&offsets, &targets);
        let steps = in_steps(&blocks, tuning);
        Self { offsets, targets, excesses, masses, couplings, steps, order, is_by_degree, is_scattered, is_local }
    }

    pub fn vertex_count(&self) -> usize {
        self.offsets.len() - 1
    }

    /// The vertices of a block in the order of their visits.
    #[inline(always)]
    pub fn visits(&self, block: &Range<Vertex>) -> impl Iterator<Item = Vertex> {
        block.clone().map(|place| self.order.get(place as usize).copied().unwrap_or(place))
    }

    /// As [`Instance::size`].
    pub fn size(&self) -> usize {
        self.targets.len() / 2 + 4 * self.vertex_count() + 1
    }

    /// Changes the order of the visits, within runs short enough to keep their rows close.
    pub fn shuffle(&mut self, rng: &mut Rng) {
        self.order.extend(self.order.len() as Vertex..self.vertex_count() as Vertex);
        for block in self.steps.iter().flatten() {
            self.order[block.start as usize..block.end as usize]
                .chunks_mut(SHUFFLED_RUN)
                .for_each(|run| rng.shuffle(run));
        }
    }

    /// Twice the weight of the pairs within clusters, plus a constant.
    pub fn weight_inside(&self, labels: &[Label]) -> f64 {
        let (width, mut totals, mut weight) = (self.width(), vec![0; self.masses.len()], 0.0);
        for (v, &label) in (0..).zip(labels) {
            carry(&mut totals[label as usize * width..], self.mass(v), Mass::wrapping_add);
            let inside = |(u, excess)| std::hint::select_unpredictable(labels[u as usize] == label, excess, 0.0);
            weight += f64::from(self.row(v).map(inside).sum::<f32>());
        }
        let unlisted = |cluster: &[Mass]| -> f64 {
            let terms = self.couplings.iter().zip(cluster);
            terms.map(|(&(entry, weight), &mass)| f64::from(weight) * f64::from(mass) * f64::from(cluster[entry])).sum()
        };
        weight + totals.chunks(width).map(unlisted).sum::<f64>()
    }

    /// The share of the attraction within `first` that lies within `second` too, on a sample of the rows.
    pub fn agreement(&self, first: &[Label], second: &[Label]) -> f64 {
        let (mut within_first, mut within_both) = (0.0, 0.0);
        for v in (0..self.vertex_count()).step_by(self.vertex_count() / SAMPLED_ROWS + 1) {
            for (u, excess) in
                self.row(v as Vertex).filter(|&(u, excess)| excess > 0.0 && first[u as usize] == first[v])
            {
                within_first += f64::from(excess);
                within_both += if second[u as usize] == second[v] { f64::from(excess) } else { 0.0 };
            }
        }
        if within_first > 0.0 { within_both / within_first } else { 1.0 }
    }

    /// The entries in a vector of masses.
    #[inline(always)]
    pub fn width(&self) -> usize {
        self.couplings.len()
    }

    /// Whether unlisted pairs weigh anything.
    #[inline(always)]
    pub fn has_repulsion(&self) -> bool {
        self.couplings[0].1 != 0.0
    }

    #[inline(always)]
    pub fn mass(&self, v: Vertex) -> &[Mass] {
        &self.masses[v as usize * self.width()..][..self.width()]
    }

    /// What `v` would weigh with a cluster if none of their pairs were listed. `own` says that it is a member.
    #[inline(always)]
    pub fn repulsion(&self, v: Vertex, cluster: &[Mass], own: bool) -> f32 {
        let mass = self.mass(v);
        let others = |entry: usize| cluster[entry].saturating_sub(if own { mass[entry] } else { 0 }) as f32;
        match self.couplings[..] {
            [(_, weight)] => weight * mass[0] as f32 * others(0),
            ref couplings => {
                let terms =
                    couplings.iter().zip(mass).map(|(&(entry, weight), &own)| weight * own as f32 * others(entry));
                terms.sum::<f32>().min(0.0)
            }
        }
    }

    /// The neighbours of `v`, with their excesses.
    #[inline(always)]
    pub fn row(&self, v: Vertex) -> impl ExactSizeIterator<Item = (Vertex, f32)> + Clone {
        let range = self.offsets[v as usize]..self.offsets[v as usize + 1];
        self.targets[range.clone()].iter().zip(&self.excesses[range]).map(|(&u, excess)| (u, excess.value()))
    }

    /// Begins to bring into the cache the row of a vertex that comes soon.
    #[inline(always)]
    pub fn fetch_rows(&self, coming: &[Vertex]) {
        coming.get(6 * AHEAD).inspect(|&&v| prefetch(&self.offsets, v as usize));
        if let Some(&v) = coming.get(4 * AHEAD) {
            let (first, end) = (self.offsets[v as usize], self.offsets[v as usize + 1]);
            for entry in [first, (first + end) / 2, end.wrapping_sub(1)] {
                prefetch(&self.targets, entry);
                prefetch(&self.excesses, entry);
            }
        }
    }

    /// The same for the labels around one whose row has arrived.
    #[inline(always)]
    pub fn fetch_around(&self, coming: &[Vertex], labels: &[Label]) {
        if let Some(&v) = coming.get(2 * AHEAD).filter(|_| self.is_scattered) {
            self.row(v).for_each(|(u, _)| prefetch(labels, u as usize));
        }
    }

    /// Hands over the labels around one for which those have arrived too, to `fetch` what they lead to.
    #[inline(always)]
    pub fn fetch_through(&self, coming: &[Vertex], labels: &[Label], fetch: impl Fn(u32)) {
        if let Some(&v) = coming.get(AHEAD).filter(|_| self.is_scattered) {
            self.row(v).for_each(|(u, _)| fetch(labels[u as usize]));
        }
    }

    /// Joins the vertices that the map joins.
    pub fn contract(&self, map: &VertexMap, tables: &PullTables, meter: &Meter) -> Level<'static> {
        meter.spend(10 * self.size());
        if self.vertex_count() > CACHED_VALUES {
            tables.release();
        }
        let (count, width, joined) = (map.count(), self.width(), MemberLists::new(map.images(), map.count()));
        let ranges = joined.ranges((GRAIN / 4 * self.vertex_count()).div_ceil(self.size()));
        let rows = assemble(ranges, count, self.targets.len().min(count * count), |lists| {
            self.joined_rows(&joined, lists, map.images(), tables)
        });
        let total = |i: usize| joined.members(i / width).iter().map(|&v| self.mass(v)[i % width]).sum();
        let masses = (parallel::collect(count * width, total).into(), self.couplings.clone());
        Level::new((rows.ends.into(), rows.targets.into(), rows.excesses.into()), masses, self.is_by_degree, meter)
    }

    fn joined_rows(
        &self,
        joined: &MemberLists,
        lists: Range<usize>,
        images: &[u32],
        tables: &PullTables,
    ) -> RowBlock<f32> {
        let (mut pulls, mut coming, mut block) =
            (tables.take(joined.count()), joined.members_of(lists.clone()), RowBlock::default());
        for list in lists {
            for &v in joined.members(list) {
                self.fetch_rows(coming);
                self.fetch_around(coming, images);
                if joined.count() > CACHED_VALUES {
                    self.fetch_through(coming, images, |image| pulls.fetch(image));
                }
                coming = &coming[1..];
                pulls.add(self.row(v).map(|(u, excess)| (images[u as usize], excess)));
            }
            pulls.move_into(list as u32, &mut block.targets, &mut block.excesses);
            block.ends.push(block.targets.len());
        }
        block
    }
}

/// Vertices of low degree go first. They gather around the others before those choose, which finds better
/// communities, and rows of one length make loops that the processor can predict.
fn order_by_degree(offsets: &[usize], block: Range<Vertex>, order: &mut [Vertex]) {
    let class = |v: Vertex| (offsets[v as usize + 1] - offsets[v as usize] + 1).ilog2() as usize;
    let mut starts = [0; usize::BITS as usize];
    block.clone().for_each(|v| starts[class(v)] += 1);
    starts.iter_mut().fold(0, |next, start| next + std::mem::replace(start, next));
    for v in block {
        order[starts[class(v)]] = v;
        starts[class(v)] += 1;
    }
}

/// Changes the masses at the start of `cluster` by those of a vertex.
#[inline(always)]
pub fn carry(cluster: &mut [Mass], vertex: &[Mass], change: impl Fn(Mass, Mass) -> Mass) {
    match (cluster, vertex) {
        ([total, ..], &[mass]) => *total = change(*total, mass),
        (cluster, _) => cluster.iter_mut().zip(vertex).for_each(|(total, &mass)| *total = change(*total, mass)),
    }
}
