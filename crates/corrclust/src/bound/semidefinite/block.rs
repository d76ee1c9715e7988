//! One block of vertices, whose values as a matrix `Y` must be positive semidefinite.
//!
//! Its diagonal may be anything up to 1, since raising it does no harm. A vertex that stays alone then need not add to
//! the rank.
//!
//! With at most `K` clusters, even `Y - 1/K` is semidefinite. So every value is kept less that *floor*.
//!
//! The block's dual matrix, times the step size, is `U`. It keeps `Y` and `M = Y - U`, whose positive part is the
//! nearest semidefinite point and whose negative part gives the row. A pair that has a variable is a *link*, and takes
//! its value from the sweeps over the linear rows. Any other lives here alone, and is only kept within `[0, 1]`.

use corrclust_linalg::{MatMut, MatRef, add_product, cholesky};
use fastrand::Rng;
use fearless_simd::{Level, dispatch};

use super::gram::{Gram, PRODUCTS_PER_TICK};
use super::subspace::{FLOPS_PER_TICK, Subspace, step_ticks};
use super::sum_of;
use crate::bound::rows::clip;
use crate::model::{FORBIDDEN, Instance, Label, Vertex};
use crate::parallel;
use crate::work::{Meter, bytes_of, bytes_of_block};

/// The columns that one task updates.
const PANEL: usize = 128;
/// The least that is added to the diagonal to make the dual matrix positive definite, and the growth after a failure.
const LEAST_RIDGE: f32 = 1e-6;
const RIDGE_GROWTH: f32 = 3.0;

/// A pair of the block that has a variable. Its row is below its column.
#[derive(Clone, Copy)]
pub struct BlockVariable {
    pub variable: u32,
    /// `column * n + row`
    pub cell: u32,
}

/// Matrices are stored by columns, and only their lower triangles are used.
pub struct Block {
    /// Ascending.
    pub members: Vec<Vertex>,
    /// By ascending cell.
    pub links: Vec<BlockVariable>,
    /// The cells of the listed pairs that are forbidden, ascending.
    pub forbidden: Vec<u32>,
    values: Vec<f32>,
    floor: f32,
    /// `M`
    shifted: Vec<f32>,
    /// Each pair's weight if it is unlisted. An infinite one holds a forbidden pair at 0.
    weights: Vec<f32>,
    subspace: Subspace,
    /// Whether the subspace has yet to be fitted to the matrix.
    is_cold: bool,
    /// What the diagonal last needed.
    ridge: f32,
}

impl Block {
    /// What a block needs for each cell of its matrices, with its Cholesky factor beside them.
    pub const PEAK_BYTES_PER_CELL: usize = 18;

    /// A block with no dual yet, in which pairs are together if their `labels` say so.
    pub fn new(instance: &Instance, members: Vec<Vertex>, labels: &[Label], rng: &mut Rng, meter: &Meter) -> Self {
        let (n, floor) = (members.len(), most_clusters(instance).map_or(0.0, |most| 1.0 / most as f32));
        let labels: Vec<Label> = members.iter().map(|&v| labels[v as usize]).collect();
        let mut sizes = hashbrown::HashMap::<u32, usize>::new();
        labels.iter().for_each(|&label| *sizes.entry(label).or_default() += 1);
        let (mut values, mut shifted, mut weights) = (vec![0.0; n * n], vec![0.0; n * n], vec![0.0; n * n]);
        for (j, &u) in members.iter().enumerate() {
            let cells = j * n + j..(j + 1) * n;
            for (cell, i) in cells.clone().zip(j..) {
                values[cell] = f32::from(labels[i] == labels[j]) - floor;
                let weight = instance.weight_if_unlisted(u, members[i]);
                weights[cell] = if weight == FORBIDDEN { f32::NEG_INFINITY } else { weight as f32 };
            }
            values[j * n + j] = f32::from(sizes[&labels[j]] > 1 || floor > 0.0) - floor;
            shifted[cells.clone()].copy_from_slice(&values[cells]);
            let forbidden = instance.neighbours(u).filter(|&(v, weight)| v > u && weight == FORBIDDEN);
            for i in forbidden.filter_map(|(v, _)| members.binary_search(&v).ok()) {
                weights[j * n + i] = f32::NEG_INFINITY;
            }
        }
        meter.spend(6 * n * n);
        let rank = sizes.values().filter(|&&size| size > 1).count();
        let subspace = Subspace::new(n, rank, 2 * meter.tuning().longest_projection, rng);
        Self {
            members,
            links: Vec::new(),
            forbidden: Vec::new(),
            values,
            floor,
            shifted,
            weights,
            subspace,
            is_cold: true,
            ridge: 1e-3,
        }
    }

    pub fn len(&self) -> usize {
        self.members.len()
    }

    pub fn bytes(&self) -> usize {
        let matrices = bytes_of(&self.values) + bytes_of(&self.shifted) + bytes_of(&self.weights);
        let basis = bytes_of_block::<f32>(self.len() * self.subspace.dimension());
        matrices + basis + bytes_of(&self.members) + bytes_of(&self.links) + bytes_of(&self.forbidden)
    }

    pub fn step_ticks(&self) -> usize {
        Self::step_ticks_at(self.len(), self.subspace.dimension())
    }

    /// What a step costs a block of `n` vertices and this rank.
    pub fn step_ticks_at(n: usize, rank: usize) -> usize {
        step_ticks(n, rank) + n * n * (rank + 20) / FLOPS_PER_TICK
    }

    /// What it costs to make and evaluate the row, if the first factorisation succeeds.
    pub fn row_ticks(&self) -> usize {
        let n = self.len();
        self.step_ticks() + n * n * n / 3 / FLOPS_PER_TICK + n * n * n / 6 / PRODUCTS_PER_TICK + 6 * n * n
    }

    pub fn value(&self, cell: u32) -> f32 {
        self.values[cell as usize] + self.floor
    }

    /// Gives the links their new values. The dual changes by as much the other way, which keeps [`Self::target`].
    pub fn follow(&mut self, z: &[f32]) {
        for &BlockVariable { variable, cell } in &self.links {
            let value = clip(z[variable as usize]) - self.floor;
            let before = std::mem::replace(&mut self.values[cell as usize], value);
            self.shifted[cell as usize] += 2.0 * (value - before);
        }
    }

    /// `Y + U`: where the block draws a pair to.
    #[inline]
    pub fn target(&self, cell: u32) -> f32 {
        2.0 * self.values[cell as usize] - self.shifted[cell as usize] + self.floor
    }

    /// Sets a value and keeps the dual.
    pub fn restore_value(&mut self, cell: u32, value: f32) {
        let value = value - self.floor;
        self.shifted[cell as usize] += value - std::mem::replace(&mut self.values[cell as usize], value);
    }

    pub fn add_to_dual(&mut self, cell: u32, amount: f32) {
        self.shifted[cell as usize] -= amount;
    }

    pub fn floor(&self) -> f32 {
        self.floor
    }

    /// Each column of `Y` and `M`, less the floor, from the diagonal down.
    pub fn columns(&self) -> impl Iterator<Item = (&[f32], &[f32])> {
        let columns = self.values.chunks(self.len()).zip(self.shifted.chunks(self.len()));
        columns.enumerate().map(|(j, (values, shifted))| (&values[j..], &shifted[j..]))
    }

    /// The squared Frobenius norms of `Y` and `U`.
    pub fn squared_norms(&self) -> [f64; 2] {
        let (mut norms, mut duals) = ([0.0; 2], Vec::new());
        for (values, shifted) in self.columns() {
            duals.clear();
            duals.extend(values.iter().zip(shifted).map(|(y, m)| y - m));
            for (norm, column) in norms.iter_mut().zip([values, &duals]) {
                *norm += f64::from(2.0 * sum_of(column, |entry| entry * entry) - column[0] * column[0]);
            }
        }
        norms
    }

    /// Keeps the dual matrix when the step size changes by this factor.
    pub fn rescale(&mut self, factor: f32) {
        let n = self.len();
        for (j, (values, shifted)) in self.values.chunks(n).zip(self.shifted.chunks_mut(n)).enumerate() {
            shifted[j..].iter_mut().zip(&values[j..]).for_each(|(m, &y)| *m = y - factor * (y - *m));
        }
    }

    fn positive_part(&mut self, refinements: usize, meter: &Meter) -> corrclust_linalg::Mat {
        let n = self.len();
        let matrix = MatRef::from_column_major_slice(&self.shifted, n, n);
        let mut refinements = refinements + if std::mem::take(&mut self.is_cold) { 2 } else { 0 };
        loop {
            let is_exact = self.subspace.is_exact();
            meter.spend(step_ticks(n, self.subspace.dimension()));
            let factor = self.subspace.positive_part(matrix);
            if is_exact || refinements == 0 || meter.interrupted() {
                return factor;
            }
            refinements -= 1;
        }
    }

    /// One step of the alternating direction method, as if no pair were a link.
    pub fn step(&mut self, step_size: f32, meter: &Meter) {
        let (n, level, relaxation) = (self.len(), Level::new(), meter.tuning().semidefinite_relaxation as f32);
        let (factor, trace_penalty) = (self.positive_part(0, meter), meter.tuning().trace_penalty as f32);
        let (ticks, floor) = (n * n * (factor.ncols() + 20) / FLOPS_PER_TICK, self.floor);
        meter.spend(ticks);
        let matrices = self.shifted.chunks_mut(PANEL * n).zip(self.values.chunks_mut(PANEL * n));
        let panels = (0..).step_by(PANEL).zip(matrices.zip(self.weights.chunks(PANEL * n)));
        parallel::map(panels.collect(), ticks as u64, |(first, ((shifted, values), weights))| {
            add_outer_product(shifted, first, -relaxation, factor.as_ref());
            let columns = shifted.chunks_mut(n).zip(values.chunks_mut(n)).zip(weights.chunks(n));
            for (j, ((shifted, values), weights)) in (first..).zip(columns) {
                let update = |m: &mut f32, y: &mut f32, pull: f32| {
                    let target = (2.0 - relaxation) * *y - *m;
                    *y = clip(target + pull + floor) - floor;
                    *m = 2.0 * *y - target;
                };
                update(&mut shifted[j], &mut values[j], -trace_penalty);
                let cells = shifted[j + 1..].iter_mut().zip(&mut values[j + 1..]).zip(&weights[j + 1..]);
                dispatch!(level, _ => cells.for_each(|((m, y), &weight)| update(m, y, step_size * weight)));
            }
        });
    }

    /// The row of the negative part of `M`, times `scale`: the Cholesky factor, once the diagonal is raised enough.
    pub fn row(&mut self, scale: f64, meter: &Meter) -> Option<Gram> {
        let (n, factor) = (self.len(), self.positive_part(meter.tuning().row_refinements, meter));
        let mut dual = vec![0.0; n * n];
        // A failure is cheap only on a small block.
        self.ridge = (self.ridge / if n < 1500 { RIDGE_GROWTH } else { RIDGE_GROWTH.sqrt() }).max(LEAST_RIDGE);
        while !meter.interrupted() && self.ridge.is_finite() {
            let panels = (0..).step_by(PANEL).zip(dual.chunks_mut(PANEL * n).zip(self.shifted.chunks(PANEL * n)));
            let ticks = n * n * (factor.ncols() + 20) / FLOPS_PER_TICK;
            parallel::map(panels.collect(), ticks as u64, |(first, (dual, shifted))| {
                for (j, (dual, shifted)) in (first..).zip(dual.chunks_mut(n).zip(shifted.chunks(n))) {
                    dual[j..].iter_mut().zip(&shifted[j..]).for_each(|(entry, &m)| *entry = -m);
                    dual[j] += self.ridge;
                }
                add_outer_product(dual, first, 1.0, factor.as_ref());
            });
            let is_definite = cholesky(MatMut::from_column_major_slice_mut(&mut dual, n, n));
            meter.spend(ticks + n * n * n / 3 / FLOPS_PER_TICK + n * n);
            if is_definite {
                return Gram::round(&self.members, MatRef::from_column_major_slice(&dual, n, n), scale.sqrt());
            }
            self.ridge *= RIDGE_GROWTH;
        }
        None
    }

    /// Takes column `j` of the row's coefficients, from the diagonal down. Returns those of the links, and what the
    /// diagonal and all other pairs, which are unlisted or forbidden, add to the bound.
    pub fn price_column(&self, instance: &Instance, shift: u32, j: usize, column: &mut [i64]) -> (i128, Vec<i64>) {
        let (diagonal, end) = ((j * self.len() + j) as u32, ((j + 1) * self.len()) as u32);
        // The row's right side is the sum of the exact coefficients over the number of clusters. Each was rounded up.
        let exact_sum = || column.iter().map(|&coefficient| i128::from(coefficient) - 1).sum::<i128>();
        let right_side = most_clusters(instance).map_or(0, |most| exact_sum().div_euclid(most.into()));
        let mut take = |cell: u32| std::mem::take(&mut column[(cell - diagonal) as usize]);
        let links = &self.links[self.links.partition_point(|link| link.cell < diagonal)..];
        let coefficients = links.iter().take_while(|link| link.cell < end).map(|link| take(link.cell)).collect();
        let forbidden = &self.forbidden[self.forbidden.partition_point(|&cell| cell < diagonal)..];
        forbidden.iter().take_while(|&&cell| cell < end).for_each(|&cell| _ = take(cell));
        let mut value = right_side - i128::from(take(diagonal));
        // An unlisted pair weighs nothing or less, so only a positive coefficient can make its reduced cost negative.
        for (&v, &coefficient) in self.members[j..].iter().zip(&*column).filter(|&(_, &coefficient)| coefficient > 0) {
            let weight = instance.weight_if_unlisted(self.members[j], v);
            if weight != FORBIDDEN {
                value += ((-i128::from(weight) << shift) - i128::from(coefficient)).min(0);
            }
        }
        (value, coefficients)
    }
}

fn most_clusters(instance: &Instance) -> Option<u32> {
    Some(instance.loads().limits().max_clusters).filter(|&most| most < u32::MAX)
}

/// Adds `times * F F'` to the columns of a matrix that begin with column `first`, from row `first` down.
fn add_outer_product(columns: &mut [f32], first: usize, times: f32, factor: MatRef) {
    let (n, width) = (factor.nrows(), columns.len() / factor.nrows());
    let part = MatMut::from_column_major_slice_mut(columns, n, width).subrows_mut(first, n - first);
    add_product(part, times, factor.subrows(first, n - first), factor.subrows(first, width).transpose());
}
