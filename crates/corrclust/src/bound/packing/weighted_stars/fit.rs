//! Fitting one star to the weight that its pairs have left: its level, and a coefficient for each leaf.

use hashbrown::HashMap;

use super::{PLENTY, Packer};
use crate::model::Vertex;
use crate::work::Meter;

/// Keeps a coefficient within 32 bits, and every product of levels and coefficients, and the sum of a few, within 64.
const MAX_LEVEL: f64 = (1 << 30) as f64;

#[derive(Clone, Copy)]
pub struct Leaf {
    pub vertex: Vertex,
    /// The entry of its pair with the centre.
    pub spoke: usize,
    /// The positive weight that this pair has left.
    pub residual: i64,
    /// The greatest coefficient that its mass allows.
    pub most: i64,
    pub coefficient: i64,
}

/// A star that is fitted to the weight that is left, but not yet packed.
pub struct Fit {
    pub centre: Vertex,
    pub level: i64,
    pub is_wide: bool,
    /// Those with a coefficient, ascending.
    pub leaves: Vec<Leaf>,
    /// For each listed pair of them: its entry, its reduced cost, and what the star takes from that.
    pub listed: Vec<(usize, i64, i64)>,
    /// What the star adds to the bound.
    pub gain: i128,
}

impl Leaf {
    /// The least coefficient at which the star takes all that the spoke has left, if its mass allows that.
    fn wanted(&self, level: f64) -> i64 {
        let (level, twice) = (level + 0.5, 2.0 * self.residual as f64);
        let enough = twice / (level + (level * level - twice).max(0.0).sqrt());
        self.most.min(enough.min(level).ceil() as i64)
    }

    /// What the star puts on the spoke.
    pub fn load(coefficient: i64, level: i64) -> i64 {
        coefficient * (2 * level + 1 - coefficient) / 2
    }

    /// What the spoke adds to the bound.
    fn gain(&self, coefficient: i64, level: i64) -> i64 {
        Self::load(coefficient, level).min(self.residual)
    }
}

/// The best level if the leaves' pairs all have weight left: the sum of the coefficients of the leaves that the centre
/// would keep.
fn best_level(leaves: &[Leaf]) -> i64 {
    let (mut low, mut high) = (0.0, MAX_LEVEL.min(leaves.iter().map(|leaf| leaf.most as f64).sum()));
    for _ in 0..16 {
        let level = (low + high) / 2.0;
        let kept = leaves.iter().map(|leaf| (leaf, leaf.most.min(level as i64)));
        let kept = kept.filter(|&(leaf, most)| Leaf::load(most, level as i64) < leaf.residual);
        if kept.map(|(_, most)| most as f64).sum::<f64>() > level { low = level } else { high = level }
    }
    high as i64
}

impl Packer<'_> {
    /// The star around a centre, if one adds to the bound.
    pub(super) fn fit(&self, centre: Vertex, meter: &Meter) -> Option<Fit> {
        let is_wide = self.instance.listed(centre).len() > meter.tuning().narrow_star_leaves;
        self.instance.fetch_rows(self.instance.listed(centre));
        let mut leaves = self.leaves_of(centre, is_wide);
        meter.spend(100 + 150 * self.instance.listed(centre).len());
        if leaves.len() < 2 {
            return None;
        }
        // The leaves that are worth most for their mass choose first.
        leaves.sort_by(|a, b| (b.residual as f64 / b.most as f64).total_cmp(&(a.residual as f64 / a.most as f64)));
        let listed = self.listed_among(&leaves, meter);
        let (level, gain) = match is_wide {
            true => self.fit_wide(&mut leaves, &listed),
            false => {
                let residuals = self.residuals_among(&leaves, &listed, meter);
                fit_narrow(&mut leaves, &residuals, meter)
            }
        };
        let with_cost = |(i, j, entry): (usize, usize, usize)| {
            (entry, self.costs[entry], leaves[i].coefficient * leaves[j].coefficient)
        };
        let listed: Vec<_> = listed.into_iter().map(with_cost).filter(|&(_, _, taken)| taken > 0).collect();
        leaves.retain(|leaf| leaf.coefficient > 0);
        leaves.sort_unstable_by_key(|leaf| leaf.vertex);
        let fits = listed.iter().all(|&(_, cost, taken)| cost - taken >= -PLENTY);
        (gain > 0 && fits).then_some(Fit { centre, level, is_wide, leaves, listed, gain })
    }

    /// The neighbours whose pair with the centre has positive weight left. Wide stars come first, so all that their
    /// leaves have given so far went to other wide ones.
    fn leaves_of(&self, centre: Vertex, is_wide: bool) -> Vec<Leaf> {
        let unlisted = i128::from(-self.instance.unlisted()) << self.packing.shift;
        let leaves = self.instance.listed(centre).iter().filter_map(|&vertex| {
            let spoke = self.entry(centre, vertex).filter(|&spoke| self.costs[spoke] < 0)?;
            let given = self.mentions[vertex as usize].iter().take_while(|_| is_wide);
            let given: i128 = given.map(|&(_, coefficient)| i128::from(coefficient).pow(2)).sum();
            let square = unlisted * i128::from(self.instance.mass(vertex)).pow(2) - given;
            let most = (square.clamp(0, 1 << 60) as u64).isqrt() as i64;
            (most > 0).then_some(Leaf { vertex, spoke, residual: -self.costs[spoke], most, coefficient: 0 })
        });
        leaves.collect()
    }

    /// The listed pairs of leaves, as their two places and their entry.
    fn listed_among(&self, leaves: &[Leaf], meter: &Meter) -> Vec<(usize, usize, usize)> {
        let places: HashMap<Vertex, usize> = leaves.iter().map(|leaf| leaf.vertex).zip(0..).collect();
        let mut listed = Vec::new();
        for (i, &Leaf { vertex: u, .. }) in leaves.iter().enumerate() {
            let row = self.instance.listed(u);
            meter.spend(20 + 2 * row.len().min(16 * leaves.len()));
            if row.len() > 16 * leaves.len() {
                let later = leaves.iter().enumerate().filter(|(_, other)| other.vertex > u);
                listed.extend(later.filter_map(|(j, other)| Some((i, j, self.entry(u, other.vertex)?))));
            } else {
                let entries = (self.starts[u as usize]..).zip(row);
                let later = entries.skip(row.partition_point(|&v| v < u));
                listed.extend(later.filter_map(|(entry, v)| Some((i, *places.get(v)?, entry))));
            }
        }
        listed
    }

    /// The negative weight that each pair of leaves has left, as the lower triangle of a matrix by rows.
    fn residuals_among(&self, leaves: &[Leaf], listed: &[(usize, usize, usize)], meter: &Meter) -> Vec<i64> {
        let (k, shift) = (leaves.len(), self.packing.shift);
        let mut residuals = vec![0; k * k];
        for (i, leaf) in leaves.iter().enumerate() {
            for (residual, other) in residuals[i * k..].iter_mut().zip(&leaves[..i]) {
                let weight = self.instance.weight_if_unlisted(leaf.vertex, other.vertex);
                *residual = (-i128::from(weight) << shift).min(PLENTY.into()) as i64;
            }
        }
        let mentions = leaves.iter().enumerate().flat_map(|(i, leaf)| {
            self.mentions[leaf.vertex as usize]
                .iter()
                .map(move |&(star, coefficient)| (star, i, i64::from(coefficient)))
        });
        let mut mentions: Vec<_> = mentions.collect();
        mentions.sort_unstable();
        meter.spend(2 * k * k + 25 * mentions.len());
        for shared in mentions.chunk_by(|a, b| a.0 == b.0) {
            for (place, &(_, i, own)) in shared.iter().enumerate() {
                for &(_, j, other) in &shared[..place] {
                    residuals[i * k + j] = (residuals[i * k + j] - own * other).max(0);
                }
            }
            meter.spend(shared.len() * (shared.len() - 1));
        }
        listed.iter().for_each(|&(i, j, entry)| residuals[i.max(j) * k + i.min(j)] = self.costs[entry].max(0));
        residuals
    }

    /// Sets the coefficients of a wide star, and returns its level and what it adds to the bound.
    fn fit_wide(&self, leaves: &mut [Leaf], listed: &[(usize, usize, usize)]) -> (i64, i128) {
        let level = best_level(leaves);
        leaves.iter_mut().for_each(|leaf| leaf.coefficient = leaf.wanted(level as f64));
        let spokes: i128 = leaves.iter().map(|leaf| i128::from(leaf.gain(leaf.coefficient, level))).sum();
        let overdrawn = listed.iter().map(|&(i, j, entry)| {
            i128::from((leaves[i].coefficient * leaves[j].coefficient - self.costs[entry].max(0)).max(0))
        });
        (level, spokes - overdrawn.sum::<i128>() - i128::from(level * (level + 1) / 2))
    }
}

/// Sets the coefficients of a narrow star, each as large as pays beside those before it. Returns its level and what it
/// adds to the bound.
fn fit_narrow(leaves: &mut [Leaf], residuals: &[i64], meter: &Meter) -> (i64, i128) {
    let (k, mut trial, mut best) = (leaves.len(), leaves.to_vec(), (0, 0));
    for _ in 0..meter.tuning().star_fits {
        let level = best_level(&trial);
        let (mut total, mut is_cut_back) = (-i128::from(level * (level + 1) / 2), false);
        for i in 0..k {
            let wanted = Leaf { most: leaves[i].most, ..trial[i] }.wanted(level as f64);
            let gain_at = |coefficient: i64| {
                let pairs = trial[..i].iter().zip(&residuals[i * k..]);
                let overdrawn = pairs.map(|(other, left)| (coefficient * other.coefficient - left).max(0));
                let overdrawn = overdrawn.fold(0, i64::saturating_add);
                (trial[i].gain(coefficient, level).saturating_sub(overdrawn), coefficient)
            };
            // The gain is concave in the coefficient.
            let mut choice = gain_at(wanted);
            for quarters in (0..4).rev() {
                let lower = gain_at(wanted * quarters / 4);
                if lower.0 <= choice.0 && choice.0 >= 0 {
                    break;
                }
                choice = lower;
            }
            total += i128::from(choice.0);
            is_cut_back |= choice.1 < wanted;
            trial[i].coefficient = choice.1;
            trial[i].most = if choice.1 < wanted { choice.1 } else { leaves[i].most };
        }
        meter.spend(2 * k * k + 100 * k);
        if total > best.1 {
            best = (level, total);
            leaves.iter_mut().zip(&trial).for_each(|(leaf, tried)| leaf.coefficient = tried.coefficient);
        }
        if !is_cut_back {
            break;
        }
    }
    best
}
