//! Finer integer units, for problems whose light weights would be lost in rounding.
//!
//! The units must leave room for the total weight, and two things can inflate that:
//!
//! - *Very heavy weights* are capped. A cap makes no clustering dearer, so a bound on the capped problem holds for
//!   the original. And a clustering that costs less than the cap contradicts no capped weight, so it costs the same
//!   in both.
//! - *Unlisted pairs between components* are most of the total where there are millions of records. No step of the
//!   solver adds them up once it has parted the components, so they need no room.

use super::{Pair, Problem, Vertex};
use crate::work::parallel;

/// Weights are capped at this many times the cost of a known clustering.
const CAP: f64 = 2.0;
/// Rounding matters once it can reach this share of the cost.
const NOTICEABLE: f64 = 1e-8;
/// Finer units must shrink the total weight by this factor to be worth starting again.
const LEAST_GAIN: f64 = 64.0;
/// Rounded masses have far fewer digits, so less will do for them.
const LEAST_GAIN_FOR_MASSES: f64 = 4.0;

/// How a problem's integer units were refined. A certificate records it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Units {
    /// No absolute weight is above this.
    pub cap: Option<f64>,
    /// The total weight counts an unlisted pair only if positive pairs and must-links connect its ends.
    pub by_component: bool,
}

impl Problem {
    /// How the units were refined, if this came from [`Self::in_units`].
    pub fn units(&self) -> Units {
        self.units
    }

    /// The same problem in finer units. `None` if no weight had to be rounded, or the cap is not positive.
    pub fn in_units(&self, units: Units) -> Option<Self> {
        let cap = units.cap.unwrap_or(f64::INFINITY);
        (!self.scale.exact && cap > 0.0).then_some(())?;
        parallel::with_some_threads(|| {
            let pairs = self.collect_pairs(|pair| Some(Pair { weight: pair.weight.clamp(-cap, cap), ..pair }));
            let builder = Self::builder(self.vertex_count(), pairs).unlisted(self.capped_unlisted(cap));
            let builder = builder.masses(self.masses.clone()).groups(self.groups.clone()).layers(self.layers.clone());
            let finer = builder.build_with(units.by_component.then(|| self.products_by_component())).ok()?;
            Some(Self { rules: self.rules.clone(), units, ..finer })
        })
    }

    /// The same problem with no absolute weight above `cap`; see [`Self::in_units`].
    pub fn capped(&self, cap: f64) -> Option<Self> {
        self.in_units(Units { cap: Some(cap), by_component: false })
    }

    /// The cap is on the lightest unlisted pair that weighs anything, so that none which it changes falls below it.
    fn capped_unlisted(&self, cap: f64) -> f64 {
        let least_mass = self
            .masses
            .iter()
            .copied()
            .chain(self.layers.all())
            .filter(|&mass| mass > 0.0)
            .reduce(f64::min)
            .unwrap_or(1.0);
        self.unlisted.max(-cap / least_mass / least_mass)
    }

    /// Whether masses had to be rounded, which loses more than rounding weights does.
    pub(crate) fn has_rounded_masses(&self) -> bool {
        !self.scale.exact_masses
    }

    /// About the most that rounding takes off the cost of any clustering.
    pub(crate) fn rounding(&self) -> f64 {
        let unlisted = if self.unlisted < 0.0 { self.all_products() * self.scale.mass_factor.powi(2) } else { 0.0 };
        if self.scale.exact { 0.0 } else { (self.instance.pair_count() as f64 + unlisted) * self.to_real(1) }
    }

    /// Units that are worth taking before any cost is known, because unlisted pairs themselves are coarsely rounded.
    pub(crate) fn units_to_begin_with(&self) -> Option<Units> {
        let is_coarse = !self.scale.exact && self.unlisted < 0.0 && -self.scale.unlisted as f64 * NOTICEABLE < 1.0;
        is_coarse.then(|| self.finer_units(f64::INFINITY))?
    }

    /// Units that mend much of the rounding, if that matters at this cost.
    pub(crate) fn units_for(&self, cost: f64) -> Option<Units> {
        (self.rounding() > NOTICEABLE * cost).then(|| self.finer_units(CAP * cost))?
    }

    fn finer_units(&self, cap: f64) -> Option<Units> {
        let capped_sum = |block: &Vec<f64>| block.iter().map(|weight| weight.abs().min(cap)).sum::<f64>();
        let listed: f64 = parallel::map_tasks(&self.real_weights, capped_sum).iter().sum();
        let least_gain = if self.has_rounded_masses() { LEAST_GAIN_FOR_MASSES } else { LEAST_GAIN };
        let is_worthwhile = |products: f64| least_gain * (listed - self.capped_unlisted(cap) * products) < self.total;
        let by_component = if is_worthwhile(self.all_products()) && !self.units.by_component {
            false
        } else if !self.rules.limits.force_joins() && is_worthwhile(0.0) && is_worthwhile(self.products_by_component())
        {
            true
        } else {
            return None;
        };
        Some(Units { cap: Some(cap).filter(|cap| cap.is_finite()), by_component })
    }

    fn all_products(&self) -> f64 {
        if self.masses.is_empty() { self.vertex_count() as f64 } else { self.masses.iter().sum() }.powi(2) / 2.0
    }

    /// The products of masses within the components of the positive pairs and must-links, and of the listed pairs
    /// between those. Real weights decide what is positive, since finer units may reveal more.
    fn products_by_component(&self) -> f64 {
        let sets = super::SharedUnionFind::new(self.vertex_count());
        self.fold_pairs((), |(), pair| _ = (pair.weight > 0.0).then(|| sets.union(pair.u, pair.v)));
        self.rules.must_link.iter().for_each(|&(u, v)| sets.union(u, v));
        let (labels, count) = sets.into_labels();
        let mut masses = vec![0.0; count];
        labels.iter().enumerate().for_each(|(v, &label)| masses[label as usize] += self.mass(v as Vertex));
        let between = self.fold_pairs(0.0, |sum, Pair { u, v, .. }| {
            if labels[u as usize] == labels[v as usize] { sum } else { sum + self.mass(u) * self.mass(v) }
        });
        masses.iter().map(|mass| mass * mass / 2.0).chain(between).sum()
    }
}
