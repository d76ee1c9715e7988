//! The lower bound: a linear relaxation, solved roughly by a first-order method and evaluated exactly.
//!
//! The method is the proximal point iteration. Each step maximises `w.x - |x - anchor|^2 / (2 * pace)` under the
//! rows, by coordinate ascent on their multipliers, and then moves the anchor to the result. No matrix is
//! factorised, so a sweep takes time linear in the number of terms.

mod dual;
mod inequality;
mod pace;
mod rows;
mod seed;
mod separate;
#[cfg(test)]
mod tests;
mod variables;

pub use dual::{Dual, Lattice};
use fastrand::Rng;
pub use inequality::Shape;
use pace::Pace;
use rows::{Rows, clip};
pub use seed::Seed;
use separate::{Point, Separator};
use variables::Variables;

use crate::model::{FORBIDDEN, Instance, Vertex, Weight};
use crate::work::{Meter, Workers};

/// The sweeps of a round: this many, or more if they then take this share of the time that separation took.
const SWEEPS: std::ops::RangeInclusive<usize> = 8..=60;
const SWEEP_SHARE: f64 = 0.27;
/// However many sweeps it has, a round moves the anchor by this many full steps at most. An anchor that ran ahead to
/// the optimum of too few rows would lead separation astray.
const FULL_STEPS: f32 = 12.0;
/// Rows are added only up to this many terms for each listed pair, and this many more.
const TERMS_PER_PAIR: usize = 8;
const SPARE_TERMS: usize = 12_000_000;

/// A pair that has a variable.
#[derive(Clone, Copy)]
pub struct Variable {
    pub u: Vertex,
    pub v: Vertex,
    pub weight: Weight,
    /// How far the relaxation joins the two, from 0 to 1.
    pub value: f32,
}

pub struct Relaxation {
    variables: Variables,
    rows: Rows,
    anchor: Vec<f32>,
    /// `anchor + pace * (w - A'y)`: the current point before clipping.
    z: Vec<f32>,
    pub pace: Pace,
    pub separator: Separator,
    dual: Dual,
}

impl Relaxation {
    /// A relaxation with no rows yet, anchored at a clustering.
    pub fn new(instance: &Instance, labels: &[u32]) -> Self {
        let mut this = Self::blank(instance, Pace::new(instance, labels), Separator::default());
        let together = |&(u, v): &(Vertex, Vertex)| f32::from(labels[u as usize] == labels[v as usize]);
        this.anchor = this.variables.ends.iter().map(together).collect();
        this.evaluate(instance);
        this
    }

    fn blank(instance: &Instance, pace: Pace, separator: Separator) -> Self {
        let mut variables = Variables::new(instance);
        if separate::is_complete(instance) && instance.unlisted() == 0 {
            for u in instance.vertices() {
                (0..u).for_each(|v| _ = variables.of(instance, u, v));
            }
        }
        Self {
            variables,
            rows: Rows::default(),
            anchor: Vec::new(),
            z: Vec::new(),
            pace,
            separator,
            dual: Dual::default(),
        }
    }

    /// A relaxation that goes on where another left off.
    pub fn from_seed(instance: &Instance, seed: &Seed, meter: &Meter) -> Self {
        let mut this = Self::blank(instance, seed.pace, seed.separator);
        let mut last_row = vec![usize::MAX; instance.vertex_count()];
        for (i, ((shape, vertices), &multiplier)) in seed.inequalities.iter().zip(&seed.multipliers).enumerate() {
            let repeats = vertices.iter().any(|&v| std::mem::replace(&mut last_row[v as usize], i) == i);
            this.rows.push(instance, &mut this.variables, shape, vertices, multiplier, repeats);
        }
        let point: Vec<_> =
            seed.point.iter().filter_map(|&(u, v, x)| Some((this.variables.of(instance, u, v)?, x))).collect();
        this.anchor = vec![0.0; this.variables.len()];
        point.into_iter().for_each(|(j, x)| this.anchor[j as usize] = x);
        this.evaluate(instance);
        meter.spend(10 * this.rows.term_count() + 60 * this.variables.len());
        this
    }

    pub fn to_seed(&self) -> Seed {
        let point = self.variables().filter(|pair| pair.value > 0.0).map(|pair| (pair.u, pair.v, pair.value)).collect();
        let mut seed = Seed { point, pace: self.pace, separator: self.separator, ..Seed::default() };
        for (shape, vertices, multiplier) in self.rows.tight() {
            seed.inequalities.push(shape, vertices.iter().copied());
            seed.multipliers.push(multiplier);
        }
        seed
    }

    /// Adds violated rows, drops idle ones, takes some proximal steps and evaluates the multipliers.
    pub fn round(&mut self, instance: &Instance, workers: &Workers, rng: &mut Rng, meter: &Meter) {
        // Variables that no row touches any more are dropped once they are many.
        if self.variables.len() > 6 * instance.pair_count() + self.rows.term_count() + SPARE_TERMS / 16 {
            *self = Self::from_seed(instance, &self.to_seed(), meter);
        }
        let began = meter.spent();
        let point = Point { instance, variables: &self.variables, z: &self.z };
        let found = self.separator.separate(point, &self.rows, workers, rng, meter);
        let old = self.rows.rows.len();
        let most = TERMS_PER_PAIR * instance.pair_count() + SPARE_TERMS + self.rows.idle_term_count();
        for (shape, vertices) in found.iter() {
            if meter.interrupted() || self.rows.term_count() > most.min(u32::MAX as usize / 2) {
                break;
            }
            let terms = self.rows.term_count();
            self.rows.push(instance, &mut self.variables, shape, vertices, 0.0, false);
            meter.spend(8 * (self.rows.term_count() - terms));
        }
        meter.spend(4 * self.rows.term_count() + 40 * self.rows.rows.len());
        if meter.interrupted() {
            return;
        }
        self.anchor.resize(self.variables.len(), 0.0);
        self.z.extend(self.variables.weights[self.z.len()..].iter().map(|&w| (w as f64 * self.pace.now) as f32));
        self.rows.weed(old, rng);
        let per_sweep = self.rows.term_count() + 4 * self.rows.rows.len() + self.variables.len() / 2 + 1;
        let sweeps = ((meter.spent() - began) as f64 * SWEEP_SHARE) as usize / per_sweep;
        let sweeps = sweeps.clamp(*SWEEPS.start(), *SWEEPS.end());
        for _ in (0..sweeps).take_while(|_| !meter.interrupted()) {
            self.rows.sweep(&mut self.z, workers);
            move_anchor(&mut self.anchor, &mut self.z, (FULL_STEPS / sweeps as f32).min(1.0));
            meter.spend(per_sweep);
        }
        meter.spend(6 * self.variables.len() + 2 * self.rows.term_count());
        self.evaluate(instance);
    }

    /// Evaluates the multipliers, and rebuilds `z` from them so that rounding errors do not pile up.
    fn evaluate(&mut self, instance: &Instance) {
        self.dual = Dual::new(instance.singleton_cost(), &self.variables, &self.rows, 1.0 / self.pace.now);
        let factor = (self.pace.now / f64::from(1 << self.dual.shift)) as f32;
        self.z.clear();
        self.z.extend(self.anchor.iter().zip(&self.dual.reduced_costs).map(|(x, &cost)| x - factor * cost as f32));
    }

    /// Lets the pace follow the gap that is left, keeping the multipliers.
    pub fn fit_pace(&mut self, instance: &Instance, gap: Weight) {
        if let Some(factor) = self.pace.fit(gap as f64 / instance.pair_count().max(1) as f64) {
            self.rows.rows.iter_mut().for_each(|row| row.multiplier *= factor as f32);
            self.evaluate(instance);
        }
    }

    pub fn dual(&self) -> &Dual {
        &self.dual
    }

    /// The pairs that have a variable and are not forbidden.
    pub fn variables(&self) -> impl Iterator<Item = Variable> {
        self.priced().map(|(variable, _)| variable)
    }

    /// The same, each with its reduced cost in [`Self::dual`].
    pub fn priced(&self) -> impl Iterator<Item = (Variable, i64)> {
        let pairs = self.variables.ends.iter().zip(&self.variables.weights);
        let all = pairs.zip(self.anchor.iter().zip(&self.dual.reduced_costs));
        all.map(|((&(u, v), &weight), (&value, &cost))| (Variable { u, v, weight, value }, cost))
            .filter(|(variable, _)| variable.weight != FORBIDDEN)
    }

    /// The inequalities that have a multiplier in [`Self::dual`], with it.
    pub fn support(&self) -> impl Iterator<Item = (Shape, &[Vertex], i64)> {
        let all = self.rows.inequalities.iter().zip(&self.dual.multipliers);
        all.filter(|&(_, &y)| y > 0).map(|((shape, vertices), &y)| (shape, vertices, y))
    }

    /// For each of [`Self::variables`], the multipliers that rest on it.
    pub fn loads(&self) -> Vec<f64> {
        let mut loads = vec![0.0; self.variables.len()];
        for row in &self.rows.rows {
            self.rows.terms(row).for_each(|(j, c)| loads[j] += f64::from(row.multiplier * f32::from(c.abs())));
        }
        loads.into_iter().zip(&self.variables.weights).filter(|&(_, &w)| w != FORBIDDEN).map(|(load, _)| load).collect()
    }
}

fn move_anchor(anchor: &mut [f32], z: &mut [f32], share: f32) {
    for (anchor, z) in anchor.iter_mut().zip(z) {
        let x = *anchor + share * (clip(*z) - *anchor);
        *z += x - *anchor;
        *anchor = x;
    }
}
