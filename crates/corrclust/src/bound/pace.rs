//! The pace: how far a unit of weight moves a variable in one proximal step.
//!
//! A multiplier grows by about `1 / pace` in a sweep. Heavy conflicts therefore need a slow pace, and light ones,
//! which hardly move their variables at that, a fast one.

use crate::model::{FORBIDDEN, Groups, Instance};

/// How far the weight that a pace suits moves its variable.
const STRIDE: f64 = 1.15;
/// The pace quickens as the gap per pair falls, so as to stay at this over that gap.
const GAP_STRIDE: f64 = 0.005;
const SHARPENING: f64 = 2.7;

#[derive(Clone, Copy, Default)]
pub struct Pace {
    pub now: f64,
    /// For the heavy pairs that make up most of the cost.
    slowest: f64,
    /// For the typical pair.
    fastest: f64,
}

impl Pace {
    /// `labels` is a good clustering.
    pub fn new(instance: &Instance, labels: &[u32]) -> Self {
        let (mut count, mut logarithms, mut cost, mut squares) = (0.0, 0.0, 0, 0.0);
        let clusters = Groups::new(labels, labels.len());
        let mut strangers: usize =
            clusters.iter().map(|members| members.len() * members.len().saturating_sub(1) / 2).sum();
        instance.pairs().filter(|pair| pair.2 != FORBIDDEN).for_each(|(u, v, w)| {
            let (weight, together) = (w.abs() as f64, labels[u as usize] == labels[v as usize]);
            strangers -= usize::from(together);
            if w > 0 {
                (count, logarithms) = (count + 1.0, logarithms + weight.ln());
            }
            if (w > 0) != together {
                (cost, squares) = (cost + w.abs(), squares + weight * weight);
            }
        });
        // The unlisted pairs inside the clusters may be the heavy ones.
        let (cost, unlisted) = (cost as f64, (instance.cost(labels) - instance.base_cost() - cost) as f64);
        let heavy_unlisted = unlisted * unlisted / (strangers as f64 * (cost + unlisted)).max(1.0);
        let typical = (logarithms / f64::max(count, 1.0)).exp();
        let heavy = (squares / cost.max(1.0)).max(heavy_unlisted).max(typical);
        Self { now: STRIDE / heavy, slowest: STRIDE / heavy, fastest: STRIDE / typical }
    }

    /// Allows a faster pace, which gives a sharper bound in the end but converges more slowly.
    pub fn sharpen(&mut self) {
        self.fastest *= SHARPENING;
    }

    /// Follows the gap that is left, and returns the factor by which the pace changed, if it did.
    pub fn fit(&mut self, gap_per_pair: f64) -> Option<f64> {
        let factor = (GAP_STRIDE / gap_per_pair).clamp(self.slowest, self.fastest) / self.now;
        (!(0.8..1.25).contains(&factor)).then(|| {
            self.now *= factor;
            factor
        })
    }

    /// The weight of the heavy pairs.
    pub fn unit(&self) -> f64 {
        1.0 / self.slowest
    }
}
