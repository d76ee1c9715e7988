//! The semidefinite term. The values of a clustering, as a matrix with ones on the diagonal, are a sum of one outer
//! product for each cluster, and so positive semidefinite. That one condition weighs all pairs of a block against each
//! other, where a linear row reaches a few. Swamy (2004) rounds the same relaxation.
//!
//! The alternating direction method of multipliers takes turns: each block projects its matrix onto the semidefinite
//! cone, and draws the anchor of the linear relaxation there; a few sweeps over the linear rows answer. What the
//! projection cuts off is the block's dual matrix, and its Cholesky factor, rounded, is one more row.

mod block;
mod cover;
mod gram;
mod plan;
mod subspace;

use std::sync::Arc;
use std::time::Duration;

use block::{Block, BlockVariable};
use fastrand::Rng;
pub use gram::Gram;
pub use plan::Plan;

use super::dual::Dual;
use super::rows::clip;
use super::variables::Variables;
use crate::model::{FORBIDDEN, Instance, Label, MemberLists, Vertex};
use crate::parallel;
use crate::work::{self, Counter, Meter, bytes_of};

/// A vertex that is not in a derived instance, or a place in no block.
pub const ABSENT: u32 = u32::MAX;
/// Separation takes a lesser value of a pair with no variable for 0.
const VISIBLE: f32 = 0.002;

pub struct Semidefinite {
    blocks: Vec<Block>,
    pub plan: Plan,
    /// For each vertex, up to two blocks that hold it, each with its place there.
    homes: Vec<[(u32, u32); 2]>,
    /// The share of the way to its target that a block draws a variable: 1, or a half if blocks overlap.
    share: f32,
    /// How many times as long as usual its steps are.
    balance: f64,
    /// How many variables the blocks know of.
    linked: usize,
    pub steps: usize,
    /// The ticks of all rounds, of their linear parts, and of those since the blocks last gave their rows.
    ticks: u64,
    linear_ticks: u64,
    unevaluated_ticks: u64,
    /// The ticks and the time of the latest round.
    latest: (u64, Duration),
}

/// A block packed away: its lower triangle by columns, as `(value, dual)`.
#[derive(Clone)]
pub struct SavedBlock {
    /// These may repeat, or be [`ABSENT`].
    pub members: Vec<Vertex>,
    cells: Arc<[(f32, f32)]>,
}

impl SavedBlock {
    fn of(block: &Block) -> Self {
        let cells = block
            .columns()
            .flat_map(|(values, shifted)| values.iter().zip(shifted).map(|(&y, m)| (y + block.floor(), y - m)));
        Self { members: block.members.clone(), cells: cells.collect() }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.cells)
    }

    /// Adds the dual, times `factor`, to a block, and gives it the values. `place` finds a vertex there.
    fn restore(&self, block: &mut Block, factor: f32, place: impl Fn(Vertex) -> Option<u32>) {
        let places: Vec<_> = self.members.iter().map(|&v| (v != ABSENT).then(|| place(v)).flatten()).collect();
        let pairs = (0..places.len()).flat_map(|j| (j..places.len()).map(move |i| (i, j)));
        for ((i, j), &(value, dual)) in pairs.zip(&*self.cells) {
            let (Some(a), Some(b)) = (places[i], places[j]) else { continue };
            let cell = a.min(b) * block.len() as u32 + a.max(b);
            // A pair that has become one vertex stands on both sides of the diagonal.
            block.add_to_dual(cell, factor * dual * if a == b && i != j { 2.0 } else { 1.0 });
            if a != b {
                block.restore_value(cell, value);
            }
        }
    }
}

impl Semidefinite {
    /// Covers an instance with blocks, which take over what `earlier` ones have found. A pair that lies in two blocks
    /// gets a variable.
    pub fn new(
        instance: &Instance,
        labels: &[Label],
        plan: Plan,
        earlier: Option<Box<Self>>,
        variables: &mut Variables,
        rng: &mut Rng,
        meter: &Meter,
    ) -> Self {
        let earlier_share = earlier.as_ref().map_or(1.0, |earlier| earlier.share);
        let saved: Vec<_> =
            earlier.into_iter().flat_map(|old| old.blocks).map(|block| SavedBlock::of(&block)).collect();
        let cover = cover::cover(instance, labels, plan.block_vertices, meter);
        let cover = cover.into_iter().take_while(|_| !meter.interrupted());
        let blocks = cover.map(|members| Block::new(instance, members, labels, rng, meter)).collect();
        let mut this = Self::of(instance, blocks, plan);
        if !this.is_whole() {
            this.balance = (meter.tuning().cover_balance * unlisted_pairs_outweighed(instance).sqrt()).clamp(0.5, 3.0);
        }

        let mut shared: Vec<_> = instance.vertices().filter(|&v| this.homes[v as usize][1].0 != ABSENT).collect();
        let blocks_of = |&v: &Vertex| this.homes[v as usize].map(|home| home.0);
        shared.sort_by_key(blocks_of);
        for overlap in shared.chunk_by(|u, v| blocks_of(u) == blocks_of(v)) {
            for (i, &u) in overlap.iter().enumerate() {
                overlap[..i].iter().for_each(|&v| _ = variables.of(instance, u, v));
                meter.spend(40 * i);
            }
            this.share = 0.5;
        }
        for old in saved.into_iter().take_while(|_| !meter.interrupted()) {
            let mut heirs: Vec<_> =
                old.members.iter().flat_map(|&v| this.homes[v as usize]).map(|home| home.0).collect();
            heirs.retain(|&block| block != ABSENT);
            heirs.sort_unstable();
            let Some(&[heir, ..]) = heirs.chunk_by(|a, b| a == b).max_by_key(|same| same.len()) else { continue };
            let place = |v: Vertex| this.homes[v as usize].iter().find(|home| home.0 == heir).map(|home| home.1);
            old.restore(&mut this.blocks[heir as usize], earlier_share / this.share, place);
            meter.spend(8 * old.cells.len());
        }
        this
    }

    /// One block on all vertices, which goes on from a saved one.
    pub fn resume(instance: &Instance, saved: &SavedBlock, rng: &mut Rng, meter: &Meter) -> Self {
        let all: Vec<_> = instance.vertices().collect();
        let mut block = Block::new(instance, all.clone(), &all, rng, meter);
        saved.restore(&mut block, 1.0, Some);
        meter.spend(8 * saved.cells.len());
        let plan = Plan { block_vertices: all.len(), step_ticks: block.step_ticks() };
        Self { steps: meter.tuning().steps_before_rows, ..Self::of(instance, vec![block], plan) }
    }

    fn of(instance: &Instance, blocks: Vec<Block>, plan: Plan) -> Self {
        let mut homes = vec![[(ABSENT, 0); 2]; instance.vertex_count()];
        for (index, block) in (0..).zip(&blocks) {
            for (place, &v) in (0..).zip(&block.members) {
                let free = homes[v as usize].iter_mut().find(|home| home.0 == ABSENT);
                *free.expect("no vertex is in more than two blocks") = (index, place);
            }
        }
        let (linked, steps, ticks, linear_ticks, unevaluated_ticks, latest) = Default::default();
        Self {
            blocks,
            plan,
            homes,
            share: 1.0,
            balance: 1.0,
            linked,
            steps,
            ticks,
            linear_ticks,
            unevaluated_ticks,
            latest,
        }
    }

    /// Whether one block holds all vertices.
    pub fn is_whole(&self) -> bool {
        matches!(&self.blocks[..], [block] if block.len() == self.homes.len())
    }

    pub fn save(&self) -> Option<SavedBlock> {
        self.is_whole().then(|| SavedBlock::of(&self.blocks[0]))
    }

    pub fn bytes(&self) -> usize {
        self.blocks.iter().map(Block::bytes).sum::<usize>() + bytes_of(&self.homes)
    }

    /// What it holds while it makes its rows: each block's Cholesky factor too, and that again as short integers.
    pub fn peak_bytes(&self) -> usize {
        self.bytes() + self.blocks.iter().map(|block| (size_of::<f32>() + 1) * block.len().pow(2)).sum::<usize>()
    }

    /// A step size at which the dual matrix, which is a few times the weights, is about as large as the values.
    pub fn first_step_size(instance: &Instance, labels: &[Label], meter: &Meter) -> f64 {
        let together: usize = MemberLists::new(labels, labels.len()).iter().map(|cluster| cluster.len().pow(2)).sum();
        let weights = instance.pairs().filter(|pair| pair.2 != FORBIDDEN).map(|pair| (pair.2 as f64).powi(2));
        meter.tuning().dual_balance * (together as f64 / (10.0 * weights.sum::<f64>()).max(1.0)).sqrt()
    }

    /// The factor on the step size that would keep that balance, if it is far from 1.
    pub fn step_size_factor(&self, meter: &Meter) -> Option<f64> {
        meter.spend(self.blocks.iter().map(|block| block.len().pow(2) / 3).sum());
        let norms = self.blocks.iter().map(Block::squared_norms);
        let [values, duals] = norms.fold([0.0; 2], |sums, norms| [sums[0] + norms[0], sums[1] + norms[1]]);
        let factor = (self.balance * meter.tuning().dual_balance * (values / duals).sqrt()).clamp(0.5, 2.0);
        (duals > 0.0 && !(0.8..1.25).contains(&factor)).then_some(factor)
    }

    pub fn rescale(&mut self, factor: f32) {
        self.blocks.iter_mut().for_each(|block| block.rescale(factor));
    }

    /// Whether the linear rows have had less than their share of the time, and the point is worth cutting off.
    pub fn wants_rows(&self, meter: &Meter) -> bool {
        let tuning = meter.tuning();
        self.steps >= tuning.steps_before_rows && self.linear_ticks as f64 <= tuning.linear_share * self.ticks as f64
    }

    /// The noticeable values of the pairs that have no variable.
    pub fn unlinked_values(&self, meter: &Meter) -> Vec<(Vertex, Vertex, f32)> {
        let mut found = Vec::new();
        for block in self.blocks.iter().filter(|block| block.links.len() < block.len() * (block.len() - 1) / 2) {
            let mut linked = block.links.iter().map(|link| link.cell as usize).peekable();
            for (j, (values, _)) in block.columns().enumerate() {
                for (i, value) in (j..).zip(values.iter().map(|value| value + block.floor())).skip(1) {
                    if linked.next_if_eq(&(j * block.len() + i)).is_none() && value > VISIBLE {
                        found.push((block.members[j], block.members[i], value));
                    }
                }
            }
            meter.spend(block.len().pow(2));
        }
        found
    }

    /// Links the new variables to their cells. One that has no place in `z` yet gets the value of its cell.
    pub fn link(&mut self, variables: &Variables, z: &mut Vec<f32>, meter: &Meter) {
        if self.linked == variables.len() {
            return;
        }
        let known = z.len();
        z.resize(variables.len(), 0.0);
        for (j, &(u, v)) in variables.ends.iter().enumerate().skip(self.linked) {
            for (index, column) in self.homes[u as usize].into_iter().filter(|home| home.0 != ABSENT) {
                let Some(&(_, row)) = self.homes[v as usize].iter().find(|home| home.0 == index) else { continue };
                let block = &mut self.blocks[index as usize];
                let link = BlockVariable { variable: j as u32, cell: column * block.len() as u32 + row };
                if variables.weights[j] == FORBIDDEN {
                    block.forbidden.push(link.cell);
                    continue;
                }
                if j >= known {
                    z[j] = block.value(link.cell);
                }
                block.restore_value(link.cell, clip(z[j]));
                block.links.push(link);
            }
        }
        for block in &mut self.blocks {
            block.links.sort_by_key(|link| link.cell);
            meter.spend(4 * block.links.len());
        }
        meter.spend(20 * (variables.len() - self.linked));
        self.linked = variables.len();
    }

    /// Projects each block, and draws the anchor, which lies at the point, towards the results.
    pub fn step(&mut self, step_size: f64, anchor: &mut [f32], z: &mut [f32], meter: &Meter) {
        let (share, ticks) = (self.share, self.blocks.iter().map(Block::step_ticks).sum::<usize>());
        let point: &[f32] = anchor;
        let pulls = parallel::map(self.blocks.iter_mut().collect(), ticks as u64, |block| {
            if meter.interrupted() {
                return Vec::new();
            }
            block.step(step_size as f32 / share, meter);
            meter.spend(4 * block.links.len());
            block.links.iter().map(|link| share * (block.target(link.cell) - point[link.variable as usize])).collect()
        });
        for (link, pull) in self.blocks.iter().zip(pulls).flat_map(|(block, pulls)| block.links.iter().zip(pulls)) {
            anchor[link.variable as usize] += pull;
            z[link.variable as usize] += pull;
        }
        self.steps += 1;
    }

    /// Hands the blocks the point that the sweeps have reached.
    pub fn follow(&mut self, z: &[f32]) {
        self.blocks.iter_mut().for_each(|block| block.follow(z));
    }

    /// Notes what a round took.
    pub fn book(&mut self, linear_ticks: u64, ticks: u64, time: Duration) {
        self.linear_ticks += linear_ticks;
        self.ticks += ticks;
        self.unevaluated_ticks += ticks;
        self.latest = (ticks, time);
    }

    /// Whether the rows are worth making now: they are cheap beside the steps since the last ones, or a time limit
    /// leaves no room for another round before them.
    pub fn is_due(&self, meter: &Meter) -> bool {
        let cost = self.blocks.iter().map(Block::row_ticks).sum::<usize>() as f64;
        let seconds_per_tick = self.latest.1.as_secs_f64() / self.latest.0.max(1) as f64;
        let is_last_chance = |left: f64| left < (2.5 * cost + 2.0 * self.latest.0 as f64) * seconds_per_tick;
        cost <= meter.tuning().row_share * self.unevaluated_ticks as f64
            || cost < 2e6
            || meter.seconds_left().is_some_and(is_last_chance)
    }

    /// Adds each block's row to the dual of the linear rows. If that fails, the dual is left as it was.
    pub fn add_rows(
        &mut self,
        instance: &Instance,
        variables: &Variables,
        step_size: f64,
        dual: &mut Dual,
        meter: &Meter,
    ) -> bool {
        // A pair with no variable must lie in one block alone, or its weight would count twice.
        assert_eq!(self.linked, variables.len(), "every variable is linked");
        self.unevaluated_ticks = 0;
        let (shift, ticks) = (dual.shift, self.blocks.iter().map(Block::row_ticks).sum::<usize>());
        let scale = f64::from(self.share) * f64::from(1 << shift) / step_size;
        let rows = parallel::map(self.blocks.iter_mut().collect(), ticks as u64, |block| {
            let gram = block.row(scale, meter)?;
            let columns = gram.map_columns(meter, |j, column| block.price_column(instance, shift, j, column))?;
            let (value, coefficients): (Vec<i128>, Vec<Vec<i64>>) = columns.into_iter().unzip();
            Some((gram, value.into_iter().sum::<i128>(), coefficients))
        });
        let Some(rows) = rows.into_iter().collect::<Option<Vec<_>>>() else { return false };
        let terms = self.blocks.iter().zip(&rows).flat_map(|(block, (_, _, coefficients))| {
            block.links.iter().map(|link| link.variable as usize).zip(coefficients.iter().flatten().copied())
        });
        let is_added = dual.subtract(terms, rows.iter().map(|row| row.1).sum());
        if is_added {
            work::count(Counter::SemidefiniteRows, rows.len());
            dual.grams = rows.into_iter().map(|row| row.0).collect();
        }
        is_added
    }

    /// Adds to each variable's load how hard the blocks draw it.
    pub fn add_loads(&self, loads: &mut [f64]) {
        for (block, link) in self.blocks.iter().flat_map(|block| block.links.iter().map(move |link| (block, link))) {
            loads[link.variable as usize] += f64::from((block.target(link.cell) - block.value(link.cell)).abs());
        }
    }
}

/// What the positive pairs weigh, as a multiple of what they would unlisted.
fn unlisted_pairs_outweighed(instance: &Instance) -> f64 {
    let positive = instance.pairs().filter(|pair| pair.2 > 0);
    let (listed, unlisted) = positive.fold((0.0, 0.0), |(listed, unlisted), (u, v, weight)| {
        (listed + weight as f64, unlisted - instance.weight_if_unlisted(u, v) as f64)
    });
    listed / f64::max(unlisted, 1.0)
}

/// A sum in several lanes, which the compiler may not form by itself.
fn sum_of(entries: &[f32], term: impl Fn(f32) -> f32) -> f32 {
    let (chunks, rest) = entries.as_chunks::<16>();
    let mut lanes = [0.0; 16];
    for chunk in chunks {
        lanes.iter_mut().zip(chunk).for_each(|(lane, &entry)| *lane += term(entry));
    }
    lanes.into_iter().chain(rest.iter().map(|&entry| term(entry))).sum()
}
