//! One copy of a clustering, with the weight from every cluster to every vertex kept up to date.

use std::sync::LazyLock;

use fastrand::Rng;
use fearless_simd::{i16x32, prelude::*};

use super::matrix::{LANES, WeightMatrix};
use crate::model::{Label, renumber};
use crate::search::anneal::EXPONENTIAL;

/// The losses that vertices will bear at one temperature, in random order. A block takes a run of them.
#[derive(Default)]
pub struct Tolerances(Vec<i16>);

impl Tolerances {
    #[inline(always)]
    pub fn set(&mut self, temperature: f32) {
        // In fixed point, with 7 bits below the point for the draws and 6 for the temperature.
        static DRAWS: LazyLock<Vec<i32>> = LazyLock::new(|| {
            let mut draws: Vec<_> = EXPONENTIAL.iter().map(|draw| (128.0 * draw) as i32).collect();
            Rng::with_seed(0).shuffle(&mut draws);
            draws
        });
        let temperature = (64.0 * temperature.min(i16::MAX.into())) as i32;
        self.0.resize(DRAWS.len(), 0);
        for (tolerance, draw) in self.0.iter_mut().zip(&*DRAWS) {
            *tolerance = ((draw * temperature) >> 13).min(i32::from(i16::MAX) - 1) as i16;
        }
    }

    #[inline(always)]
    fn run(&self, random: u32) -> &[i16] {
        &self.0[((u64::from(random) * (self.0.len() - LANES) as u64) >> 32) as usize..][..LANES]
    }
}

#[derive(Clone)]
pub struct Replica<S: Simd> {
    /// Clusters are numbered from 0 with no gap.
    labels: Vec<i16>,
    sizes: Vec<u32>,
    /// A row for each cluster: the sum of its members' rows.
    pulls: Vec<i16x32<S>>,
    /// What its moves have gained, in the unit of the matrix.
    pub gained: i64,
}

impl<S: Simd> Replica<S> {
    #[inline(always)]
    pub fn new(matrix: &WeightMatrix<S>, labels: &[Label]) -> Self {
        let mut labels = labels.to_vec();
        let mut sizes = vec![0; renumber(&mut labels)];
        let mut pulls = vec![i16x32::splat(matrix.simd, 0); sizes.len() * matrix.blocks];
        for (v, &label) in labels.iter().enumerate() {
            sizes[label as usize] += 1;
            for (pull, &weights) in pulls[label as usize * matrix.blocks..].iter_mut().zip(matrix.row(v)) {
                *pull += weights;
            }
        }
        labels.resize(matrix.blocks * LANES, 0);
        Self { labels: labels.into_iter().map(|label| label as i16).collect(), sizes, pulls, gained: 0 }
    }

    pub fn labels(&self, matrix: &WeightMatrix<S>) -> Vec<Label> {
        self.labels[..matrix.vertices].iter().map(|&label| label as u32).collect()
    }

    /// Lets each vertex make its best move if that loses no more than it draws. Returns the ticks this took.
    #[inline(always)]
    pub fn sweep(&mut self, matrix: &WeightMatrix<S>, tolerances: &Tolerances, rng: &mut Rng) -> usize {
        let mut ticks = 10;
        for block in 0..matrix.blocks {
            let random = rng.u64(..);
            let (first, tolerances) = (block * LANES, tolerances.run((random >> 32) as u32));
            let restless = self.losses(matrix, block).simd_le(i16x32::from_slice(matrix.simd, tolerances));
            let mut lanes = restless.to_bitmask() & ((1 << LANES.min(matrix.vertices - first)) - 1);
            ticks += 8 + self.sizes.len() / 2;
            // One move changes the other losses little, so the block is not searched again.
            while lanes != 0 {
                let lane = lanes.trailing_zeros() as usize;
                lanes &= lanes - 1;
                let (target, loss) = self.best_move(matrix, first + lane, random as u16);
                ticks += 6 + self.sizes.len() / 2;
                if loss <= tolerances[lane].into() {
                    self.apply(matrix, first + lane, target);
                    self.gained -= i64::from(loss);
                    ticks += 8 + matrix.blocks;
                }
            }
        }
        ticks
    }

    /// What the best move of each vertex in a block loses. One that is alone counts as free to stay so.
    #[inline(always)]
    fn losses(&self, matrix: &WeightMatrix<S>, block: usize) -> i16x32<S> {
        let labels = i16x32::from_slice(matrix.simd, &self.labels[block * LANES..][..LANES]);
        let zero = i16x32::splat(matrix.simd, 0);
        let (mut label, mut stay, mut best) = (zero, zero, zero);
        for cluster in 0..self.sizes.len() {
            let (pulls, own) = (self.pulls[cluster * matrix.blocks + block], labels.simd_eq(label));
            (stay, best) = (own.select(pulls, stay), own.select(best, best.max(pulls)));
            label += 1;
        }
        stay.saturating_sub(best)
    }

    /// The target and the loss of the best move; the cluster after the last is a new one. `salt` decides ties.
    #[inline(always)]
    fn best_move(&self, matrix: &WeightMatrix<S>, v: usize, salt: u16) -> (usize, i32) {
        let (own, count) = (self.labels[v] as usize, self.sizes.len());
        let pull = |cluster: usize| self.pulls[cluster * matrix.blocks + v / LANES][v % LANES];
        let key = |pull: i16, cluster: usize| i32::from(pull) << 16 | i32::from(cluster as u16 ^ salt);
        let mut best = key(if self.sizes[own] == 1 { i16::MIN } else { 0 }, count);
        for cluster in 0..count {
            best = best.max(if cluster == own { i32::MIN } else { key(pull(cluster), cluster) });
        }
        (usize::from(best as u16 ^ salt), i32::from(pull(own)) - (best >> 16))
    }

    #[inline(always)]
    fn apply(&mut self, matrix: &WeightMatrix<S>, v: usize, to: usize) {
        let (from, blocks) = (std::mem::replace(&mut self.labels[v], to as i16) as usize, matrix.blocks);
        if to == self.sizes.len() {
            self.sizes.push(0);
            self.pulls.resize((to + 1) * blocks, i16x32::splat(matrix.simd, 0));
        }
        let rows = [from, to].map(|cluster| cluster * blocks..(cluster + 1) * blocks);
        let [left, joined] = self.pulls.get_disjoint_mut(rows).expect("a move changes the cluster");
        for ((left, joined), &weights) in left.iter_mut().zip(joined).zip(matrix.row(v)) {
            *left -= weights;
            *joined += weights;
        }
        self.sizes[to] += 1;
        self.sizes[from] -= 1;
        // The last cluster takes the place of one that is empty.
        if self.sizes[from] == 0 {
            self.sizes.swap_remove(from);
            let last = self.sizes.len();
            self.pulls.copy_within(last * blocks.., from * blocks);
            self.pulls.truncate(last * blocks);
            self.labels.iter_mut().for_each(|label| *label = if *label == last as i16 { from as i16 } else { *label });
        }
    }
}
