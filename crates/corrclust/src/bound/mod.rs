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
mod variables;

pub use dual::{Dual, Lattice};
use fastrand::Rng;
pub use inequality::Shape;
use pace::Paces;
use rows::{Rows, clip};
pub use seed::Seed;
use separate::Separator;
use variables::Variables;

use crate::model::{FORBIDDEN, Instance, Vertex, Weight};
use crate::work::{Meter, Workers, knob};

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
    /// How far a unit of weight moves a variable in one proximal step.
    pace: f64,
    paces: Paces,
    separator: Separator,
    dual: Dual,
}

impl Relaxation {
    /// A relaxation with no rows yet, anchored at a clustering.
    pub fn new(instance: &Instance, labels: &[u32]) -> Self {
        let paces = Paces::of(instance, labels);
        let mut this = Self::blank(instance, paces.least, paces, Separator::default());
        let together = |&(u, v): &(Vertex, Vertex)| f32::from(labels[u as usize] == labels[v as usize]);
        this.anchor = this.variables.ends.iter().map(together).collect();
        this.evaluate(instance);
        this
    }

    fn blank(instance: &Instance, pace: f64, paces: Paces, separator: Separator) -> Self {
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
            paces,
            separator,
            dual: Dual::default(),
        }
    }

    /// A relaxation that goes on where another left off.
    pub fn from_seed(instance: &Instance, seed: &Seed, meter: &Meter) -> Self {
        let mut this = Self::blank(instance, seed.pace, seed.paces, Separator { escalated: seed.escalated });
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
        let mut seed =
            Seed { point, pace: self.pace, paces: self.paces, escalated: self.separator.escalated, ..Seed::default() };
        for ((shape, vertices), row) in
            self.rows.inequalities.iter().zip(&self.rows.rows).filter(|(_, row)| row.multiplier > 0.0)
        {
            seed.inequalities.push(shape, vertices.iter().copied());
            seed.multipliers.push(row.multiplier);
        }
        seed
    }

    /// Adds violated rows, drops idle ones, takes some proximal steps and evaluates the multipliers.
    pub fn round(&mut self, instance: &Instance, workers: &Workers, rng: &mut Rng, meter: &Meter) {
        let began = meter.spent();
        let point: Vec<f32> = self.z.iter().map(|&z| clip(z)).collect();
        let found = self.separator.separate(instance, &self.variables, &point, &self.rows, workers, rng, meter);
        let (old, before) = (self.rows.rows.len(), self.rows.term_count());
        for (shape, vertices) in found.iter().take_while(|_| !meter.interrupted()) {
            self.rows.push(instance, &mut self.variables, shape, vertices, 0.0, false);
        }
        meter.spend(6 * (self.rows.term_count() - before) + 4 * self.rows.term_count() + 40 * self.rows.rows.len());
        if meter.interrupted() {
            return;
        }
        self.anchor.resize(self.variables.len(), 0.0);
        self.z.extend(self.variables.weights[self.z.len()..].iter().map(|&w| (w as f64 * self.pace) as f32));
        self.rows.weed(old, rng);
        // Where separation is dear, the rows it found are used for longer.
        let per_step = self.rows.term_count() + 4 * self.rows.rows.len() + self.variables.len() / 2 + 1;
        let steps = ((meter.spent() - began) as f64 * knob("ratio", 0.27) / per_step as f64)
            .clamp(knob("steps", 7.0), knob("maxsteps", 60.0));
        for _ in (0..steps as usize).take_while(|_| !meter.interrupted()) {
            self.rows.sweep(&mut self.z, workers);
            move_anchor(&mut self.anchor, &mut self.z, (knob("drift", 12.0) as f32 / steps as f32).min(1.0));
            meter.spend(per_step);
        }
        meter.spend(6 * self.variables.len() + 2 * self.rows.term_count());
        self.evaluate(instance);
    }

    /// Evaluates the multipliers, and rebuilds `z` from them so that rounding errors do not pile up.
    fn evaluate(&mut self, instance: &Instance) {
        self.dual = Dual::new(instance.singleton_cost(), &self.variables, &self.rows, 1.0 / self.pace);
        let factor = (self.pace / f64::from(1 << self.dual.shift)) as f32;
        self.z.clear();
        self.z.extend(self.anchor.iter().zip(&self.dual.reduced_costs).map(|(x, &cost)| x - factor * cost as f32));
    }

    /// Lengthens the steps, which sharpens the bound but converges more slowly.
    pub fn sharpen(&mut self) {
        self.paces.most *= knob("sharpf", 2.0);
    }

    /// Sets the pace, keeping the multipliers. Multipliers grow by about one typical weight in a sweep, so a `gap`
    /// that dwarfs all typical weights together needs shorter steps first.
    pub fn fit_pace(&mut self, instance: &Instance, gap: f64) {
        let pace =
            (knob("fit", 0.005) * instance.pair_count() as f64 / gap.max(1.0)).clamp(self.paces.least, self.paces.most);
        if (0.8..1.25).contains(&(pace / self.pace)) {
            return;
        }
        let factor = (pace / self.pace) as f32;
        self.pace *= f64::from(factor);
        self.rows.rows.iter_mut().for_each(|row| row.multiplier *= factor);
        self.evaluate(instance);
    }

    /// Turns to the costlier families of inequalities; false if they are in use already.
    pub fn escalate(&mut self) -> bool {
        self.separator.escalate()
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

    pub fn describe(&self, instance: &Instance) -> String {
        let primal: f64 = self.variables().map(|v| v.weight as f64 * v.value as f64).sum();
        let frac = self.variables().filter(|v| v.value > 0.02 && v.value < 0.98).count();
        let mut kinds = [0; 4];
        for (s, v, _) in self.support() {
            kinds[match s {
                Shape::Partition { centres: 1 } => usize::from(v.len() > 3),
                Shape::Partition { .. } => 2,
                Shape::Cycle => 3,
            }] += 1;
        }
        format!(
            "n {} dual {:.2} primal {:.2} vars {} frac {frac} rows {} terms {} {kinds:?}",
            instance.vertex_count(),
            self.dual.estimate(),
            instance.singleton_cost() as f64 - primal,
            self.variables.len(),
            self.rows.rows.len(),
            self.rows.term_count()
        )
    }
}

fn move_anchor(anchor: &mut [f32], z: &mut [f32], share: f32) {
    for (anchor, z) in anchor.iter_mut().zip(z) {
        let x = *anchor + share * (clip(*z) - *anchor);
        *z += x - *anchor;
        *anchor = x;
    }
}
