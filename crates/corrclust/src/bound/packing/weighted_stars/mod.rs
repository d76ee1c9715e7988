//! Packing weighted stars, for instances whose unlisted pairs are light. A centre either loses a leaf, or pays for that
//! leaf's pairs with all the others that it keeps.
//!
//! A centre `s` has a level `a`, and each leaf `t` a coefficient `c(t)`. Let `g` sum the coefficients of the leaves in
//! the centre's cluster. It is whole, so `(g - a)(g - a - 1) >= 0`, and as those leaves are together,
//!
//! `sum of c(t)(2a + 1 - c(t))/2 x(st) - sum of c(t)c(t') x(tt') <= a(a + 1)/2`.
//!
//! With all coefficients 1, that is the row `a x(s,T) - x(T) <= a(a + 1)/2`. One star with a coefficient for each leaf
//! does the work of a whole family of those. No pair of leaves is stored: what it has left follows from the stars
//! that hold both. The pairs of a *wide* star are not even looked at. Instead the squares of each leaf's coefficients
//! in wide stars sum to at most `|unlisted| mass^2`, so by the Cauchy-Schwarz inequality no unlisted pair is overdrawn.

mod fit;

use std::cmp::Reverse;

use fit::{Fit, Leaf};

use super::{Packing, pack_cycles};
use crate::bound::Relaxation;
use crate::bound::dual::shift_for;
use crate::bound::variables::Variables;
use crate::model::{FORBIDDEN, Instance, Label, Vertex, Weight};
use crate::work::{self, Counter, GOLDEN, Meter, bytes_of, parallel};

/// What a forbidden pair has left, and the most that any is taken to have.
const PLENTY: i64 = 1 << 61;
/// The most tasks of a step.
const MOST_TASKS: usize = 256;

pub struct Star {
    pub centre: Vertex,
    pub level: i64,
    pub is_wide: bool,
    /// Ascending, each with its coefficient.
    pub leaves: Vec<(Vertex, i64)>,
}

struct Packer<'a> {
    instance: &'a Instance,
    packing: Packing,
    /// The reduced cost of each listed pair, in the row of its lesser vertex.
    costs: Vec<i64>,
    starts: Vec<usize>,
    /// For each vertex, the stars of which it is a leaf, with its coefficient.
    mentions: Vec<Vec<(u32, i32)>>,
}

impl Packing {
    /// Takes one star at each vertex, the largest first, and then cycles, until the meter's ticks or memory run out.
    /// `labels` is a good clustering.
    pub fn of_weighted_stars(instance: &Instance, labels: &[Label], meter: &Meter) -> Self {
        assert!(!instance.has_groups(), "fuzzy pairs have no weight to share");
        let shift = shift_for(instance.pairs().map(|pair| pair.2).chain([instance.unlisted()]));
        let value = i128::from(instance.base_cost()) << shift;
        let (mut costs, mut starts) = (Vec::with_capacity(2 * instance.pair_count()), Vec::new());
        for u in instance.vertices() {
            starts.push(costs.len());
            costs.extend(instance.neighbours(u).map(|(_, w)| if w == FORBIDDEN { PLENTY } else { -w << shift }));
        }
        meter.spend(10 * instance.size() as usize);
        let mentions = vec![Vec::new(); starts.len()];
        let packing = Self { shift, value, ..Self::default() };
        let mut packer = Packer { instance, packing, costs, starts, mentions };
        let mut centres: Vec<_> = instance.vertices().collect();
        // Vertices with close numbers are often neighbours, whose stars would clash in one step.
        centres.sort_by_cached_key(|&v| (Reverse(instance.listed(v).len() as u32), v.wrapping_mul(GOLDEN)));
        packer.pack_around(&centres, meter);
        work::count(Counter::WeightedStars, packer.packing.stars.len());
        if meter.exhausted() || packer.bytes() + Relaxation::least_bytes(instance) > meter.memory() {
            return packer.packing;
        }
        let price = |u, v, weight| packer.reduced_cost(u, v, weight);
        let (rows, multipliers) =
            pack_cycles(instance, labels, &price, &mut Variables::new(instance, meter), packer.bytes(), meter);
        let value = packer.packing.value + multipliers.iter().copied().map(i128::from).sum::<i128>();
        Self { rows, multipliers, value, ..packer.packing }
    }
}

impl Packer<'_> {
    fn bytes(&self) -> usize {
        let lists = bytes_of(&self.costs) + bytes_of(&self.starts) + bytes_of(&self.mentions);
        lists + bytes_of(&self.packing.stars) + self.packing.small_blocks
    }

    /// The stars of a step are fitted side by side and packed in order. One that shares a pair with an earlier one is
    /// fitted again, so the steps grow only while that is rare.
    fn pack_around(&mut self, mut centres: &[Vertex], meter: &Meter) {
        let (longest, mut length) = (centres.len().div_ceil(meter.tuning().least_star_steps), 1);
        while !centres.is_empty() && !meter.exhausted() && self.bytes() < meter.memory() {
            let step = centres.split_off(..length.min(centres.len())).expect("so many are left");
            let tasks = step.chunks(step.len().div_ceil(MOST_TASKS));
            let ticks = step.iter().map(|&centre| 1000 * self.instance.listed(centre).len() as u64).sum();
            let fits = parallel::map(tasks.collect(), ticks, |centres| {
                let fits = centres.iter().take_while(|_| !meter.interrupted()).filter_map(|&v| self.fit(v, meter));
                fits.collect::<Vec<_>>()
            });
            let (first_star, mut refitted) = (self.packing.stars.len() as u32, 0);
            for fit in fits.into_iter().flatten() {
                let is_stale = self.is_stale(&fit, first_star);
                refitted += usize::from(is_stale);
                if let Some(fit) = if is_stale { self.fit(fit.centre, meter) } else { Some(fit) } {
                    self.pack(fit);
                }
            }
            length = if 12 * refitted > length { length - length / 4 } else { longest.min(length + length / 4 + 1) };
        }
    }

    /// Whether the stars from `first_star` on, which the fit did not see, took from any of its pairs.
    fn is_stale(&self, fit: &Fit, first_star: u32) -> bool {
        let unseen = |leaf: &Leaf| {
            let stars = self.mentions[leaf.vertex as usize].iter().rev().map(|mention| mention.0);
            stars.take_while(move |&star| star >= first_star)
        };
        let mut stars: Vec<u32> = fit.leaves.iter().flat_map(unseen).collect();
        stars.sort_unstable();
        // A wide star counts on all that its leaves have left, and a narrow one on each pair of them.
        let shares_leaves = if fit.is_wide { !stars.is_empty() } else { stars.windows(2).any(|two| two[0] == two[1]) };
        shares_leaves
            || fit.leaves.iter().any(|leaf| self.costs[leaf.spoke] != -leaf.residual)
            || fit.listed.iter().any(|&(entry, cost, _)| self.costs[entry] != cost)
    }

    fn pack(&mut self, Fit { centre, level, is_wide, leaves, listed, gain }: Fit) {
        for (entry, cost, taken) in listed {
            // A forbidden pair is never together, so it never runs out.
            self.costs[entry] -= if cost == PLENTY { 0 } else { taken };
        }
        for leaf in &leaves {
            self.costs[leaf.spoke] += Leaf::load(leaf.coefficient, level);
            let mentions = &mut self.mentions[leaf.vertex as usize];
            let before = bytes_of(mentions);
            mentions.push((self.packing.stars.len() as u32, leaf.coefficient as i32));
            self.packing.small_blocks += bytes_of(mentions) - before;
        }
        let leaves = leaves.iter().map(|leaf| (leaf.vertex, leaf.coefficient)).collect();
        self.packing.small_blocks += bytes_of(&leaves);
        self.packing.stars.push(Star { centre, level, is_wide, leaves });
        self.packing.value += gain;
    }

    /// What the stars leave of any pair, or less if that is negative weight.
    fn reduced_cost(&self, u: Vertex, v: Vertex, weight: Weight) -> i64 {
        if let Some(entry) = self.entry(u, v) {
            return self.costs[entry];
        }
        let (a, b) = (&self.mentions[u as usize], &self.mentions[v as usize]);
        let (few, many) = if a.len() <= b.len() { (a, b) } else { (b, a) };
        let shared = few.iter().filter_map(|&(star, own)| {
            Some(i128::from(own) * i128::from(many[many.binary_search_by_key(&star, |mention| mention.0).ok()?].1))
        });
        ((-i128::from(weight) << self.packing.shift) - shared.sum::<i128>()).clamp(0, PLENTY.into()) as i64
    }

    fn entry(&self, u: Vertex, v: Vertex) -> Option<usize> {
        let (u, v) = (u.min(v), u.max(v));
        Some(self.starts[u as usize] + self.instance.listed(u).binary_search(&v).ok()?)
    }
}
