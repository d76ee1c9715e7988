//! The range of step sizes that suits an instance's weights.

use crate::model::{FORBIDDEN, Instance};
use crate::work::knob;

#[derive(Clone, Copy, Default)]
pub struct Paces {
    /// For the heavy pairs that make up most of the cost.
    pub least: f64,
    /// For the typical pair.
    pub most: f64,
}

impl Paces {
    /// `labels` is a good clustering.
    pub fn of(instance: &Instance, labels: &[u32]) -> Self {
        let (mut count, mut logarithms, mut cost, mut squares) = (0.0, 0.0, 0.0, 0.0);
        instance.pairs().filter(|pair| pair.2 != FORBIDDEN).for_each(|(u, v, w)| {
            let weight = w.abs() as f64;
            if w > 0 {
                (count, logarithms) = (count + 1.0, logarithms + weight.ln());
            }
            if (w > 0) != (labels[u as usize] == labels[v as usize]) {
                (cost, squares) = (cost + weight, squares + weight * weight);
            }
        });
        let typical = (logarithms / f64::max(count, 1.0)).exp();
        let heavy = (knob("heavy", 1.0) * squares / f64::max(cost, 1.0)).max(typical);
        Self { least: knob("eta", 1.15) / heavy, most: knob("eta", 1.15) / typical }
    }
}
