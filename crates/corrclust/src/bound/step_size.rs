//! The step size: how far a unit of weight moves a variable in one proximal step.
//!
//! A multiplier grows by about `1 / step size` in a sweep. Heavy conflicts therefore need short steps, and light ones,
//! which hardly move their variables at those, long steps.

use crate::model::{FORBIDDEN, INFEASIBLE, Instance, Label, MemberLists, Weight};
use crate::work::Meter;

#[derive(Clone, Copy, Default)]
pub struct StepSize {
    pub now: f64,
    /// For the heavy pairs that make up most of the cost.
    least: f64,
    /// For the typical pair.
    most: f64,
    /// About the weight of the heavy pairs.
    pub heavy_weight: f64,
}

/// Sums over listed pairs.
#[derive(Default)]
struct Tally {
    /// How many are positive, and the logarithms of those.
    positive: usize,
    logarithms: f64,
    /// The weights that a clustering contradicts, and their squares.
    cost: Weight,
    squares: f64,
    /// How many it keeps together.
    together: usize,
}

impl Tally {
    #[inline]
    fn of(weight: Weight, is_together: bool) -> Self {
        let cost = if (weight > 0) != is_together { weight.abs() } else { 0 };
        let logarithms = if weight > 0 { (weight as f64).ln() } else { 0.0 };
        Self {
            positive: (weight > 0).into(),
            logarithms,
            cost,
            squares: (cost as f64).powi(2),
            together: is_together.into(),
        }
    }

    #[inline]
    fn add(self, other: Self) -> Self {
        Self {
            positive: self.positive + other.positive,
            logarithms: self.logarithms + other.logarithms,
            cost: self.cost + other.cost,
            squares: self.squares + other.squares,
            together: self.together + other.together,
        }
    }
}

impl StepSize {
    /// `labels` is a good clustering.
    pub fn new(instance: &Instance, labels: &[Label], meter: &Meter) -> Self {
        let clusters = MemberLists::new(labels, labels.len());
        let inside: usize = clusters.iter().map(|members| members.len() * members.len().saturating_sub(1) / 2).sum();
        let blocks = instance.map_blocks(|block| {
            let pairs = instance.pairs_from(block).filter(|pair| pair.2 != FORBIDDEN);
            pairs
                .map(|(u, v, w)| Tally::of(w, labels[u as usize] == labels[v as usize]))
                .fold(Tally::default(), Tally::add)
        });
        let Tally { positive, logarithms, cost, squares, together } =
            blocks.into_iter().fold(Tally::default(), Tally::add);
        let unlisted_inside = inside - together;
        // The unlisted pairs inside the clusters may be the heavy ones.
        let whole = Some(instance.cost(labels)).filter(|&whole| whole < INFEASIBLE);
        let (cost, unlisted) = (cost as f64, whole.map_or(0, |whole| whole - instance.base_cost() - cost) as f64);
        let heavy_unlisted = unlisted * unlisted / (unlisted_inside as f64 * (cost + unlisted)).max(1.0);
        let typical = (logarithms / positive.max(1) as f64).exp();
        let heavy = (squares / cost.max(1.0)).max(heavy_unlisted).max(typical);
        let stride = meter.tuning().step_per_weight;
        Self { now: stride / heavy, least: stride / heavy, most: stride / typical, heavy_weight: heavy / stride }
    }

    /// The shorter steps that suit a start from a packing of stars.
    pub fn with_short_steps(self, meter: &Meter) -> Self {
        let least = self.least.min(meter.tuning().star_start_step * self.most);
        Self { now: least, least, ..self }
    }

    /// Allows longer steps, which give a sharper bound in the end but converge more slowly.
    pub fn sharpen(&mut self, meter: &Meter) {
        self.most *= meter.tuning().step_sharpening;
    }

    /// The factor by which the step size should follow the gap that is left, unless it is near 1.
    pub fn factor_for(&self, gap_per_pair: f64, meter: &Meter) -> Option<f64> {
        let factor = (meter.tuning().step_per_gap / gap_per_pair).clamp(self.least, self.most) / self.now;
        (!(0.8..1.25).contains(&factor)).then_some(factor)
    }
}
