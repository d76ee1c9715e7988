//! Two ways to know which vertices can move: margins for sparse instances, a table for dense ones.

use fearless_simd::{f32x16, i32x16, prelude::*, u32x16};

use super::clustering::{Clustering, Move, NEW_CLUSTER};
use crate::model::{Instance, Vertex, Weight};

/// Move gains, kept up to date as vertices move. Each method adds its work to `ticks`.
pub trait Gains {
    /// A quick estimate of what the best move of `v` loses; it errs low.
    fn least_loss(&mut self, clustering: &Clustering, v: Vertex, ticks: &mut usize) -> f32;
    fn best_move(&mut self, clustering: &mut Clustering, v: Vertex, salt: u32, ticks: &mut usize) -> Move;
    /// Notes that `v` has left the cluster `from` for this gain.
    fn moved(&mut self, clustering: &Clustering, v: Vertex, from: u32, gain: Weight, ticks: &mut usize);
    /// Drops estimates that may have drifted.
    fn forget(&mut self) {}
}

/// Scans a vertex's row to find its move, and skips the scan until enough of its neighbours have moved.
pub struct Margins(Vec<f32>);

impl Margins {
    pub fn new(instance: &Instance) -> Self {
        Self(vec![f32::MIN; instance.vertex_count()])
    }

    pub fn get(&self, v: Vertex) -> f32 {
        self.0[v as usize]
    }

    pub fn set(&mut self, v: Vertex, margin: f32) {
        self.0[v as usize] = margin;
    }
}

impl Gains for Margins {
    #[inline(always)]
    fn least_loss(&mut self, _: &Clustering, v: Vertex, _: &mut usize) -> f32 {
        self.0[v as usize]
    }

    #[inline(always)]
    fn best_move(&mut self, clustering: &mut Clustering, v: Vertex, salt: u32, ticks: &mut usize) -> Move {
        *ticks += 25 + 3 * clustering.instance.listed(v).len();
        let best = clustering.best_move(v, salt, |_| true);
        self.0[v as usize] = -best.gain as f32;
        best
    }

    #[inline(always)]
    fn moved(&mut self, clustering: &Clustering, v: Vertex, from: u32, gain: Weight, ticks: &mut usize) {
        let (targets, excesses) = clustering.instance.row(v);
        *ticks += 15 + 2 * targets.len();
        let to = clustering.label(v);
        for (&u, &excess) in targets.iter().zip(excesses) {
            // A neighbour whose own cluster just grew less attractive may see a rival grow more so, too.
            let (hurt, helped) = if excess > 0 { (from, to) } else { (to, from) };
            let label = clustering.label(u);
            let times = 1 + i32::from(label == hurt) - i32::from(label == helped);
            self.0[u as usize] -= times as f32 * (excess as f32).abs();
        }
        self.0[v as usize] = gain.min(0) as f32;
    }

    /// Margins miss the change in unlisted weight when a stranger joins or leaves a cluster.
    fn forget(&mut self) {
        self.0.fill(f32::MIN);
    }
}

const LANES: usize = 16;
type Block = [i32; LANES];
/// The most vertices for which a table is kept.
const MAX_TABLE_VERTICES: usize = 4096;

/// The weight from every vertex to every cluster, updated and searched a block of vertices at a time.
/// Heavy weights are shifted to fit 32 bits, so gains may be approximate.
pub struct Table<S> {
    simd: S,
    blocks: usize,
    shift: u32,
    weights: Vec<Block>,
    /// A row for each label; empty until that label is first used.
    pulls: Vec<Vec<Block>>,
    used: Vec<u32>,
    /// The block whose `losses` are current.
    current: usize,
    losses: [f32; LANES],
}

impl<S: Simd> Table<S> {
    /// A table, if it will be quicker than scanning rows.
    #[inline(always)]
    pub fn new(simd: S, clustering: &Clustering) -> Option<Self> {
        let instance = clustering.instance;
        let n = instance.vertex_count();
        let degree = 2 * instance.pair_count() / n.max(1);
        if n > MAX_TABLE_VERTICES || 6 * degree < n || clustering.cluster_count() > degree || instance.has_rules() {
            return None;
        }
        let blocks = n.div_ceil(LANES);
        let unlisted =
            -instance.unlisted() * instance.vertices().map(|v| Weight::from(instance.size(v))).sum::<Weight>();
        let listed = |v| instance.neighbours(v).map(|(_, w)| w.abs()).sum::<Weight>();
        let heaviest = instance.vertices().map(|v| listed(v) + unlisted * Weight::from(instance.size(v))).max()?;
        let shift = 35_u32.saturating_sub(heaviest.leading_zeros());
        let mut weights = vec![[0; LANES]; n * blocks];
        for (v, row) in instance.vertices().zip(weights.chunks_exact_mut(blocks)) {
            let row = row.as_flattened_mut();
            for u in instance.vertices().filter(|&u| u != v) {
                row[u as usize] = (instance.weight_if_unlisted(u, v) >> shift) as i32;
            }
            instance.neighbours(v).for_each(|(u, w)| row[u as usize] = (w >> shift) as i32);
        }
        let (pulls, used) = (vec![Vec::new(); n], Vec::new());
        let mut table = Self { simd, blocks, shift, weights, pulls, used, current: usize::MAX, losses: [0.0; LANES] };
        table.load(clustering);
        Some(table)
    }

    /// Turns to another clustering of the same instance.
    #[inline(always)]
    pub fn load(&mut self, clustering: &Clustering) {
        self.used.drain(..).for_each(|label| self.pulls[label as usize].clear());
        for (&label, weights) in clustering.labels.iter().zip(self.weights.chunks_exact(self.blocks)) {
            let pulls = &mut self.pulls[label as usize];
            pulls.resize(self.blocks, [0; LANES]);
            pulls.as_flattened_mut().iter_mut().zip(weights.as_flattened()).for_each(|(pull, weight)| *pull += weight);
        }
        self.used.extend(clustering.instance.vertices().filter(|&label| clustering.is_used(label)));
        self.current = usize::MAX;
    }
}

impl<S: Simd> Gains for Table<S> {
    #[inline(always)]
    fn least_loss(&mut self, clustering: &Clustering, v: Vertex, ticks: &mut usize) -> f32 {
        let block = v as usize / LANES;
        if block != self.current {
            *ticks += 8 + self.used.len();
            let rest = &clustering.labels[block * LANES..];
            let labels =
                rest.first_chunk().copied().unwrap_or_else(|| std::array::from_fn(|i| rest[i.min(rest.len() - 1)]));
            let (labels, zero) = (u32x16::load_array(self.simd, labels), i32x16::splat(self.simd, 0));
            let (mut stay, mut best) = (zero, zero);
            for &label in &self.used {
                let (pulls, own) =
                    (i32x16::load_array_ref(self.simd, &self.pulls[label as usize][block]), labels.simd_eq(label));
                (stay, best) = (own.select(pulls, stay), own.select(best, best.max(pulls)));
            }
            self.losses = ((stay - best).to_float::<f32x16<S>>() * (1_u64 << self.shift) as f32).to_array();
            self.current = block;
        }
        self.losses[v as usize % LANES]
    }

    #[inline(always)]
    fn best_move(&mut self, clustering: &mut Clustering, v: Vertex, salt: u32, ticks: &mut usize) -> Move {
        *ticks += 10 + self.used.len();
        let own = clustering.label(v);
        let pull = |label: u32| self.pulls[label as usize].as_flattened()[v as usize];
        let key = |pull: i32, place: usize| i64::from(pull) << 32 | i64::from(place as u32 ^ salt);
        let alone = key(if clustering.is_alone(v) { i32::MIN } else { 0 }, self.used.len());
        let keys =
            self.used.iter().enumerate().map(|(i, &label)| if label == own { i64::MIN } else { key(pull(label), i) });
        let best = keys.fold(alone, i64::max);
        let target = self.used.get((best as u32 ^ salt) as usize).copied().unwrap_or(NEW_CLUSTER);
        Move {
            target,
            gain: ((best >> 32) - Weight::from(pull(own))).saturating_mul(1 << self.shift).max(Weight::MIN / 2),
        }
    }

    #[inline(always)]
    fn moved(&mut self, clustering: &Clustering, v: Vertex, from: u32, _: Weight, ticks: &mut usize) {
        *ticks += 15 + 2 * self.blocks;
        let [left, joined] = self
            .pulls
            .get_disjoint_mut([from, clustering.label(v)].map(|label| label as usize))
            .expect("a move changes the label");
        joined.resize(self.blocks, [0; LANES]);
        let load = |block: &Block| i32x16::load_array_ref(self.simd, block);
        for ((left, joined), weights) in left.iter_mut().zip(joined).zip(&self.weights[v as usize * self.blocks..]) {
            (load(left) - load(weights)).store_array(left);
            (load(joined) + load(weights)).store_array(joined);
        }
        if !clustering.is_used(from) {
            self.used.retain(|&label| label != from);
        }
        if clustering.is_alone(v) {
            self.used.push(clustering.label(v));
        }
        self.current = usize::MAX;
    }
}
