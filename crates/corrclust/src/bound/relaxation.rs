//! The relaxation, solved roughly by a first-order method and evaluated exactly.
//!
//! The method is the proximal point iteration (Rockafellar 1976). Each step maximises
//! `w.x - |x - anchor|^2 / (2 * step size)` under the rows, by coordinate ascent on their multipliers, and then moves
//! the anchor to the result. No matrix is factorised, so a sweep takes time linear in the number of terms. With
//! semidefinite blocks, those choose the next anchor.

use std::time::Instant;

use fastrand::Rng;

use super::WarmStart;
use super::dual::Dual;
use super::inequality::{Inequalities, Shape};
use super::packing::{Packing, StarPacker, pack_cycles};
use super::rows::{Rows, clip};
use super::semidefinite::{Plan, Semidefinite};
use super::separate::{Point, Separator};
use super::step_size::StepSize;
use super::variables::Variables;
use crate::model::{FORBIDDEN, Instance, Label, Vertex, Weight};
use crate::work::{self, Meter, bytes_of, parallel};

/// A round copies the rows and the point, so it needs this many times the memory that they hold between rounds.
const PEAK_FACTOR: usize = 2;
/// What a variable holds, with its place in the index and room to grow.
const BYTES_PER_VARIABLE: usize = 56;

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
    /// `anchor + step size * (w - A'y)`: the current point before clipping.
    z: Vec<f32>,
    pub step_size: StepSize,
    pub separator: Separator,
    semidefinite: Option<Box<Semidefinite>>,
    dual: Dual,
    /// How long the latest round took, of those before a deadline drew near.
    round_seconds: f64,
}

impl Relaxation {
    /// The memory without which there can be no relaxation of an instance.
    pub fn least_bytes(instance: &Instance) -> usize {
        64 * instance.pair_count() + 32 * instance.vertex_count()
    }

    /// A relaxation with no rows yet, anchored at a clustering.
    pub fn new(instance: &Instance, labels: &[Label], meter: &Meter) -> Self {
        Self::with_rows(instance, labels, StepSize::new(instance, labels, meter), |_| Default::default(), meter)
    }

    /// The same, but with the rows and multipliers of a greedy packing of cycles.
    pub fn of_cycles(instance: &Instance, labels: &[Label], meter: &Meter) -> Self {
        let price = |_, _, weight: Weight| weight.saturating_neg();
        let pack = |variables: &mut Variables| pack_cycles(instance, labels, &price, variables, 0, meter);
        Self::with_rows(instance, labels, StepSize::new(instance, labels, meter), pack, meter)
    }

    /// Or with those of a packing of stars.
    pub fn of_stars(instance: &Instance, labels: &[Label], packer: StarPacker, meter: &Meter) -> Self {
        let Packing { rows, multipliers, .. } = packer.to_packing(meter.tuning().star_leaves);
        drop(packer);
        let step_size = StepSize::new(instance, labels, meter).with_short_steps(meter);
        Self::with_rows(instance, labels, step_size, |_| (rows, multipliers), meter)
    }

    fn with_rows(
        instance: &Instance,
        labels: &[Label],
        step_size: StepSize,
        pack: impl FnOnce(&mut Variables) -> (Inequalities, Vec<Weight>),
        meter: &Meter,
    ) -> Self {
        let mut this = Self::blank(instance, step_size, Separator::default(), meter);
        let (rows, amounts) = pack(&mut this.variables);
        let multipliers = amounts.into_iter().map(|amount| (amount as f64 * this.step_size.now) as f32).collect();
        this.add_rows(instance, &rows, multipliers, meter);
        this.anchor_at(labels);
        this.evaluate_unless_late(instance, meter);
        this
    }

    /// A relaxation that goes on where another left off.
    pub fn from_warm_start(instance: &Instance, start: &WarmStart, rng: &mut Rng, meter: &Meter) -> Self {
        let mut this = Self::blank(instance, start.step_size, start.separator, meter);
        let mut last_row = vec![usize::MAX; instance.vertex_count()];
        let rows = start.inequalities.iter().zip(&start.multipliers).take_while(|_| !meter.interrupted());
        for (i, ((shape, vertices), &multiplier)) in rows.enumerate() {
            let repeats =
                vertices.iter().any(|&entry| std::mem::replace(&mut last_row[shape.vertex(entry) as usize], i) == i);
            let terms = this.rows.push(instance, &mut this.variables, shape, vertices, multiplier, repeats);
            meter.spend(8 * terms);
        }
        let point: Vec<_> =
            start.point.iter().filter_map(|&(u, v, x)| Some((this.variables.of(instance, u, v)?, x))).collect();
        this.anchor = vec![0.0; this.variables.len()];
        point.into_iter().for_each(|(j, x)| this.anchor[j as usize] = x);
        if let Some(saved) = &start.block {
            this.z = this.anchor.clone();
            this.semidefinite = Some(Box::new(Semidefinite::resume(instance, saved, rng, meter)));
        }
        meter.spend(54 * this.variables.len());
        this.evaluate_unless_late(instance, meter);
        this
    }

    fn blank(instance: &Instance, step_size: StepSize, separator: Separator, meter: &Meter) -> Self {
        let mut variables = Variables::new(instance, meter);
        if super::separate::uses_all_pairs(instance) && instance.unlisted() == 0 {
            for u in instance.vertices() {
                (0..u).for_each(|v| _ = variables.of(instance, u, v));
            }
        }
        let (rows, anchor, z, dual) = Default::default();
        Self { variables, rows, anchor, z, step_size, separator, semidefinite: None, dual, round_seconds: 0.0 }
    }

    fn anchor_at(&mut self, labels: &[Label]) {
        let together = |&(u, v): &(Vertex, Vertex)| f32::from(labels[u as usize] == labels[v as usize]);
        self.anchor = self.variables.ends.iter().map(together).collect();
    }

    /// What a relaxation of a derived instance needs to go on from here. Several blocks are not carried over.
    pub fn to_warm_start(&self) -> WarmStart {
        let point = self.variables().filter(|pair| pair.value > 0.0).map(|pair| (pair.u, pair.v, pair.value)).collect();
        let block = self.semidefinite.as_ref().and_then(|semidefinite| semidefinite.save());
        let (step_size, separator) = (self.step_size, self.separator);
        let mut start = WarmStart { point, step_size, separator, block, ..WarmStart::default() };
        for (shape, vertices, multiplier) in self.rows.tight() {
            start.inequalities.push(shape, vertices.iter().copied());
            start.multipliers.push(multiplier);
        }
        start
    }

    /// Brings in semidefinite blocks, or replaces them by others. `labels` is a good clustering.
    pub fn cover(&mut self, instance: &Instance, labels: &[Label], plan: Plan, rng: &mut Rng, meter: &Meter) {
        let earlier = self.semidefinite.take();
        if earlier.is_none() {
            self.z = self.anchor.clone();
            self.scale_step_size(Semidefinite::first_step_size(instance, labels, meter) / self.step_size.now);
        }
        let semidefinite = Semidefinite::new(instance, labels, plan, earlier, &mut self.variables, rng, meter);
        self.semidefinite = Some(Box::new(semidefinite));
        self.evaluate_unless_late(instance, meter);
    }

    /// The semidefinite blocks, if there are any.
    pub fn semidefinite(&self) -> Option<&Semidefinite> {
        self.semidefinite.as_deref()
    }

    pub fn bytes(&self) -> usize {
        self.linear_bytes() + self.semidefinite().map_or(0, Semidefinite::bytes)
    }

    fn linear_bytes(&self) -> usize {
        self.variables.bytes() + self.rows.bytes() + bytes_of(&self.anchor) + bytes_of(&self.z) + self.dual.bytes()
    }

    /// The memory that new rows and variables may take.
    fn spare_bytes(&self, meter: &Meter) -> usize {
        let allowed = meter.memory().saturating_sub(self.semidefinite().map_or(0, Semidefinite::peak_bytes));
        let uncopied = self.variables.bytes();
        (allowed.saturating_sub(uncopied) / PEAK_FACTOR).saturating_sub(self.linear_bytes() - uncopied)
    }

    /// Adds violated rows, drops idle ones, takes some proximal steps and evaluates the multipliers. Returns whether
    /// [`Self::dual`] takes in all of them: large semidefinite blocks are not evaluated in every round.
    pub fn round(&mut self, instance: &Instance, rng: &mut Rng, meter: &Meter) -> bool {
        if meter.interrupted() {
            return false;
        }
        // New rows pay only in later rounds, and a round that the deadline cuts short is lost.
        let is_closing =
            meter.seconds_left().is_some_and(|left| left < meter.tuning().closing_rounds * self.round_seconds);
        let started = Instant::now();
        let is_whole = match self.semidefinite.is_some() {
            true => self.semidefinite_round(instance, started, is_closing, rng, meter),
            false if is_closing => self.sweep_and_evaluate(instance, meter.tuning().least_sweeps, meter),
            false => self.linear_round(instance, rng, meter),
        };
        if !is_closing {
            self.round_seconds = started.elapsed().as_secs_f64();
        }
        is_whole
    }

    fn linear_round(&mut self, instance: &Instance, rng: &mut Rng, meter: &Meter) -> bool {
        // Variables that no row touches any more are dropped once they are many.
        let (tuning, unlisted) = (meter.tuning(), self.variables.len() - instance.pair_count());
        if unlisted > 5 * instance.pair_count() + self.rows.term_count() + tuning.spare_terms / 16
            || unlisted > self.rows.term_count() && unlisted * BYTES_PER_VARIABLE > 4 * self.spare_bytes(meter)
        {
            let start = self.to_warm_start();
            (self.variables, self.rows) = Default::default();
            *self = Self::from_warm_start(instance, &start, rng, meter);
        }
        let began = meter.spent();
        self.renew_rows(instance, &[], rng, meter);
        let per_sweep = self.rows.sweep_ticks() + self.variables.len() / 2 + 1;
        let sweeps = ((meter.spent() - began) as f64 * tuning.sweep_share) as usize / per_sweep;
        let has_dear_rows = instance.size() >= tuning.large_size && instance.unlisted() != 0;
        let least = if has_dear_rows { tuning.least_large_sweeps } else { tuning.least_sweeps };
        self.sweep_and_evaluate(instance, sweeps.min(tuning.most_sweeps).max(least), meter)
    }

    fn sweep_and_evaluate(&mut self, instance: &Instance, sweeps: usize, meter: &Meter) -> bool {
        for _ in (0..sweeps).take_while(|_| !meter.interrupted()) {
            self.rows.sweep(&mut self.z, meter);
            // An anchor that ran ahead to the optimum of too few rows would lead separation astray.
            self.move_anchor((meter.tuning().anchor_steps as f32 / sweeps as f32).min(1.0), meter);
        }
        self.evaluate_unless_late(instance, meter)
    }

    fn semidefinite_round(
        &mut self,
        instance: &Instance,
        started: Instant,
        is_closing: bool,
        rng: &mut Rng,
        meter: &Meter,
    ) -> bool {
        let (began, tuning) = (meter.spent(), meter.tuning());
        let Some(semidefinite) = &self.semidefinite else { unreachable!("the caller has checked") };
        if semidefinite.wants_rows(meter) && !is_closing {
            self.separator.thorough |= semidefinite.is_whole() && semidefinite.steps >= tuning.steps_before_partitions;
            self.renew_rows(instance, &semidefinite.unlinked_values(meter), rng, meter);
        } else if !is_closing {
            self.rows.drop_idle_and_shuffle(usize::MAX, self.shuffled_run(meter), rng, meter);
        }
        let Some(mut semidefinite) = self.semidefinite.take() else { unreachable!("it is still there") };
        semidefinite.link(&self.variables, &mut self.z, meter);
        let (step_size, weights) = (self.step_size.now, &self.variables.weights[self.anchor.len()..]);
        let new_values = self.z[self.anchor.len()..].iter().zip(weights);
        self.anchor.extend(new_values.map(|(z, &weight)| z - (weight as f64 * step_size) as f32));
        let mut linear_ticks = meter.spent() - began;
        let steps = if semidefinite.is_whole() { tuning.semidefinite_steps } else { tuning.cover_steps };
        for _ in (0..steps).take_while(|_| !meter.interrupted()) {
            self.move_anchor(1.0, meter);
            semidefinite.step(step_size, &mut self.anchor, &mut self.z, meter);
            let before = meter.spent();
            (0..tuning.semidefinite_sweeps).for_each(|_| self.rows.sweep(&mut self.z, meter));
            linear_ticks += meter.spent() - before;
            semidefinite.follow(&self.z);
        }
        semidefinite.book(linear_ticks, meter.spent() - began, started.elapsed());
        let factor = semidefinite.step_size_factor(meter);
        let is_due = semidefinite.is_due(meter);
        self.semidefinite = Some(semidefinite);
        let is_whole = self.evaluate_unless_late(instance, meter) && is_due && self.evaluate_blocks(instance, meter);
        if let Some(factor) = factor {
            // The point stays, so the anchor must make up for the longer or shorter step from it.
            self.anchor.iter_mut().zip(&self.z).for_each(|(anchor, z)| *anchor = z + factor as f32 * (*anchor - z));
            self.scale_step_size(factor);
        }
        is_whole
    }

    /// Adds the violated rows that there is room for, and drops the idle ones.
    fn renew_rows(&mut self, instance: &Instance, others: &[(Vertex, Vertex, f32)], rng: &mut Rng, meter: &Meter) {
        let point = Point { instance, variables: &self.variables, z: &self.z, others };
        let found = self.separator.separate(point, &self.rows, rng, meter);
        let old = self.rows.len();
        self.add_rows(instance, &found, vec![0.0; found.len()], meter);
        drop(found);
        if self.semidefinite.is_none() {
            self.anchor.resize(self.variables.len(), 0.0);
            let weights = &self.variables.weights[self.z.len()..];
            self.z.extend(weights.iter().map(|&weight| (weight as f64 * self.step_size.now) as f32));
        }
        self.rows.drop_idle_and_shuffle(old, self.shuffled_run(meter), rng, meter);
    }

    /// The many triangles of a light instance come vertex by vertex, an order that suits the cache.
    fn shuffled_run(&self, meter: &Meter) -> usize {
        if self.separator.has_light_pairs { meter.tuning().shuffled_triangles } else { usize::MAX }
    }

    fn add_rows(&mut self, instance: &Instance, found: &Inequalities, multipliers: Vec<f32>, meter: &Meter) {
        let (tuning, idle_terms) = (meter.tuning(), self.rows.idle_term_count());
        let most_terms = tuning.terms_per_pair * instance.pair_count() + tuning.spare_terms + idle_terms;
        let mut spare = self.spare_bytes(meter) + Rows::bytes_for(0, idle_terms) / PEAK_FACTOR;
        for ((shape, vertices), multiplier) in found.iter().zip(multipliers) {
            if meter.interrupted() || spare == 0 || self.rows.term_count() > most_terms.min(u32::MAX as usize / 2) {
                break;
            }
            let variables = self.variables.len();
            let terms =
                self.rows.push(instance, &mut self.variables, shape, vertices, multiplier, shape == Shape::OddCycle);
            let bytes =
                Rows::bytes_for(vertices.len(), terms) + BYTES_PER_VARIABLE * (self.variables.len() - variables);
            spare = spare.saturating_sub(bytes);
            meter.spend(8 * terms);
            work::count(shape.counter(vertices.len()), 1);
        }
    }

    /// Moves the anchor this share of the way to the current point.
    fn move_anchor(&mut self, share: f32, meter: &Meter) {
        meter.spend(self.anchor.len() / 2 + 1);
        let (ticks, grain) = (self.anchor.len() as u64 / 2, 4 * parallel::GRAIN);
        let chunks = self.anchor.chunks_mut(grain).zip(self.z.chunks_mut(grain));
        parallel::for_each(chunks, ticks, |(anchors, values)| {
            for (anchor, z) in anchors.iter_mut().zip(values) {
                let x = *anchor + share * (clip(*z) - *anchor);
                *z += x - *anchor;
                *anchor = x;
            }
        });
    }

    fn evaluate_unless_late(&mut self, instance: &Instance, meter: &Meter) -> bool {
        if meter.interrupted() {
            // The rows have changed, so the old multipliers say nothing.
            self.dual = Dual::default();
        } else {
            self.evaluate(instance, meter);
        }
        !meter.interrupted()
    }

    /// Evaluates the multipliers of the linear rows, and restores the equation for `z`, so that rounding errors do not
    /// pile up.
    fn evaluate(&mut self, instance: &Instance, meter: &Meter) {
        self.semidefinite.iter_mut().for_each(|blocks| blocks.link(&self.variables, &mut self.z, meter));
        meter.spend(6 * self.variables.len() + 2 * self.rows.term_count());
        self.dual = Dual::default();
        self.dual = Dual::new(instance.singleton_cost(), &self.variables, &self.rows, 1.0 / self.step_size.now);
        let factor = (self.step_size.now / f64::from(1 << self.dual.shift)) as f32;
        let steps = self.dual.reduced_costs.iter().map(|&cost| -factor * cost as f32);
        if self.semidefinite.is_some() {
            self.anchor = self.z.iter().zip(steps).map(|(z, step)| z - step).collect();
        } else {
            self.z.clear();
            self.z.extend(self.anchor.iter().zip(steps).map(|(anchor, step)| anchor + step));
        }
    }

    fn evaluate_blocks(&mut self, instance: &Instance, meter: &Meter) -> bool {
        let (step_size, variables, dual) = (self.step_size.now, &self.variables, &mut self.dual);
        self.semidefinite.as_mut().is_some_and(|blocks| blocks.add_rows(instance, variables, step_size, dual, meter))
    }

    /// Lets the step size of a linear relaxation follow the gap that is left, keeping the multipliers.
    pub fn fit_step_size(&mut self, instance: &Instance, gap: Weight, meter: &Meter) {
        let gap_per_pair = gap as f64 / instance.pair_count().max(1) as f64;
        if let Some(factor) = self.step_size.factor_for(gap_per_pair, meter).filter(|_| self.semidefinite.is_none()) {
            self.scale_step_size(factor);
            self.evaluate(instance, meter);
        }
    }

    fn scale_step_size(&mut self, factor: f64) {
        self.step_size.now *= factor;
        self.rows.scale_multipliers(factor as f32);
        self.semidefinite.iter_mut().for_each(|blocks| blocks.rescale(factor as f32));
    }

    /// A row that no clustering keeps, if one has come up.
    pub fn contradiction(&self) -> Option<(Shape, &[Vertex])> {
        self.rows.contradiction()
    }

    pub fn dual(&self) -> &Dual {
        &self.dual
    }

    /// The pairs that have a variable and are not forbidden.
    pub fn variables(&self) -> impl Iterator<Item = Variable> {
        self.all_variables().filter(|variable| variable.weight != FORBIDDEN)
    }

    /// The same, each with its reduced cost in [`Self::dual`].
    pub fn priced(&self) -> impl Iterator<Item = (Variable, i64)> {
        let all = self.all_variables().zip(self.dual.reduced_costs.iter().copied());
        all.filter(|(variable, _)| variable.weight != FORBIDDEN)
    }

    fn all_variables(&self) -> impl Iterator<Item = Variable> {
        // Blocks draw the anchor beyond the point.
        let values = if self.semidefinite.is_some() { &self.z } else { &self.anchor };
        let pairs = self.variables.ends.iter().zip(&self.variables.weights);
        pairs.zip(values).map(|((&(u, v), &weight), &value)| Variable { u, v, weight, value: clip(value) })
    }

    /// The inequalities that have a multiplier in [`Self::dual`], with it.
    pub fn support(&self) -> impl Iterator<Item = (Shape, &[Vertex], i64)> {
        let all = self.rows.inequalities().iter().zip(&self.dual.multipliers);
        all.filter(|&(_, &y)| y > 0).map(|((shape, vertices), &y)| (shape, vertices, y))
    }

    /// For each of [`Self::variables`], the multipliers that rest on it.
    pub fn loads(&self) -> Vec<f64> {
        let mut loads = vec![0.0; self.variables.len()];
        for row in self.rows.rows() {
            self.rows.terms(row).for_each(|(j, c)| loads[j] += f64::from(row.multiplier * f32::from(c.abs())));
        }
        self.semidefinite.iter().for_each(|blocks| blocks.add_loads(&mut loads));
        loads.into_iter().zip(&self.variables.weights).filter(|&(_, &w)| w != FORBIDDEN).map(|(load, _)| load).collect()
    }
}
