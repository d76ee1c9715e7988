//! The exact value of a set of multipliers. This is the only step of the bound that has to be right.
//!
//! The cost is `singleton_cost - w.x`. For rows `Ax <= b` and any `y >= 0` it is therefore at least
//! `singleton_cost - b.y + (A'y - w).x`, and the last term is at least the sum of the negative reduced costs.
//! This is the safe bound of Neumaier and Shcherbina (2004), in integers.

use std::ops::Range;

use super::rows::Rows;
use super::semidefinite::Gram;
use super::variables::Variables;
use crate::model::{FORBIDDEN, Weight};
use crate::work::{bytes_of, parallel};

/// The finest fraction of a unit, as a power of two, at which these weights leave room for sums.
pub fn shift_for(weights: impl Iterator<Item = Weight>) -> u32 {
    let magnitudes = weights.map(|w| if w == FORBIDDEN { 0 } else { w.abs() });
    magnitudes.fold(1, |bits, w| bits | w).leading_zeros().saturating_sub(12).min(20)
}

/// Multipliers, reduced costs and the bound they give, all in units of `2^-shift`.
#[derive(Default)]
pub struct Dual {
    pub shift: u32,
    pub multipliers: Vec<i64>,
    /// The semidefinite rows, each with a multiplier of 1.
    pub grams: Vec<Gram>,
    /// What joining each pair adds to the bound; if negative, what separating it does.
    pub reduced_costs: Vec<i64>,
    pub value: i128,
}

impl Dual {
    /// Rounds the rows' multipliers, given in units of `unit`, and evaluates them.
    pub fn new(singleton_cost: Weight, variables: &Variables, rows: &Rows, unit: f64) -> Self {
        let shift = shift_for(variables.weights.iter().copied());
        let factor = unit * f64::from(1 << shift);
        let mut dual = Self {
            shift,
            multipliers: rows
                .rows()
                .iter()
                .map(|row| (f64::from(row.multiplier) * factor + 0.5).max(0.0) as i64)
                .collect(),
            ..Self::default()
        };
        while dual.evaluate(singleton_cost, variables, rows).is_none() {
            dual.multipliers.iter_mut().for_each(|y| *y /= 2);
        }
        dual
    }

    /// Fails if a reduced cost overflows.
    fn evaluate(&mut self, singleton_cost: Weight, variables: &Variables, rows: &Rows) -> Option<()> {
        let cost_of = |w: Weight| if w == FORBIDDEN { 0 } else { -w << self.shift };
        let mut costs = parallel::collect(variables.len(), |j| cost_of(variables.weights[j]));
        // Adds some rows to the costs from variable `first` on, and returns their `b.y`.
        let add = |(range, first, costs): (Range<usize>, usize, &mut [i64])| {
            let weighted = rows.rows()[range.clone()].iter().zip(&self.multipliers[range]);
            weighted.filter(|&(_, &y)| y > 0).try_fold(0, |limits, (row, &y)| {
                rows.terms(row).try_for_each(|(j, coefficient)| {
                    costs[j - first] = costs[j - first].checked_add(y.checked_mul(coefficient.into())?)?;
                    Some(())
                })?;
                Some(limits + i128::from(row.limit as i32) * i128::from(y))
            })
        };
        let (zones, rest) = rows.zones(&mut costs);
        let within: i128 = parallel::map(zones, rows.sweep_ticks() as u64, add).into_iter().sum::<Option<_>>()?;
        let across = add((rest, 0, &mut costs))?;
        self.value = (i128::from(singleton_cost) << self.shift) - within - across + negative_sum(&costs);
        self.reduced_costs = costs;
        Some(())
    }

    /// Takes these amounts off the reduced costs, and adds `rest` to the value. Changes nothing if a cost overflows.
    pub fn subtract(&mut self, mut terms: impl Iterator<Item = (usize, i64)>, rest: i128) -> bool {
        let mut costs = self.reduced_costs.clone();
        let fits = terms.all(|(j, amount)| costs[j].checked_sub(amount).map(|cost| costs[j] = cost).is_some());
        if fits {
            self.value += rest + negative_sum(&costs) - negative_sum(&self.reduced_costs);
            self.reduced_costs = costs;
        }
        fits
    }

    pub fn bytes(&self) -> usize {
        bytes_of(&self.multipliers) + bytes_of(&self.reduced_costs)
    }

    /// The value before rounding up.
    pub fn estimate(&self) -> f64 {
        self.value as f64 / f64::from(1 << self.shift)
    }
}

fn negative_sum(costs: &[i64]) -> i128 {
    costs.iter().map(|&cost| i128::from(cost.min(0))).sum()
}

/// The values a cost can take: `anchor` plus a multiple of `step`.
#[derive(Clone, Copy)]
pub struct Lattice {
    anchor: Weight,
    pub step: Weight,
}

impl Lattice {
    pub fn of(instance: &crate::model::Instance) -> Self {
        let mut step = -instance.unlisted();
        for (_, _, w) in instance.pairs().filter(|pair| pair.2 != FORBIDDEN) {
            let mut other = w.abs();
            while other != 0 {
                (step, other) = (other, step % other);
            }
            if step == 1 {
                break;
            }
        }
        Self { anchor: instance.singleton_cost(), step: step.max(1) }
    }

    /// The least possible cost that is not below `value / 2^shift`.
    pub fn round_up(self, value: i128, shift: u32) -> Weight {
        let (anchor, step) = (i128::from(self.anchor), i128::from(self.step));
        let steps_down = ((anchor << shift) - value).div_euclid(step << shift);
        (anchor - steps_down * step).clamp(0, Weight::MAX.into()) as Weight
    }
}
