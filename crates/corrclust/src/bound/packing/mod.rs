//! First bounds, by greedy packing. A conflict, such as a cycle with one negative pair, forces a mistake. So each one
//! found may take as much weight from its pairs as they all have left, and the amounts taken add up to a bound. That
//! is one pass of ascent on the dual of the relaxation, in about linear time.

mod cycles;
mod stars;
mod weighted_stars;

pub use cycles::pack_cycles;
pub use stars::StarPacker;
use weighted_stars::Star;

use super::inequality::{Inequalities, Shape};
use crate::model::{Instance, Weight};

/// The most leaves of a star that the checker takes as a row.
const MOST_LEAVES: usize = 4095;

/// Rows with their multipliers, weighted stars, and the bound that all give together, in units of `2^-shift`.
#[derive(Default)]
pub struct Packing {
    pub shift: u32,
    pub rows: Inequalities,
    pub multipliers: Vec<i64>,
    pub stars: Vec<Star>,
    pub value: i128,
    /// The memory that packing took in small blocks, which the allocator keeps and long lists cannot use.
    pub small_blocks: usize,
}

impl Packing {
    /// The prices of an optimal assignment as the multipliers of stars: no vertex is together with two neighbours.
    /// Gives nothing if a star has more leaves than a certificate allows.
    pub fn of_prices(instance: &Instance, prices: &[Weight], shift: u32) -> Option<Self> {
        let mut packing = Self { shift, value: i128::from(instance.singleton_cost()) << shift, ..Self::default() };
        for (centre, &price) in (0..).zip(prices).filter(|&(_, &price)| price > 0) {
            let leaves = instance.neighbours(centre).filter(|&(_, weight)| weight > 0).map(|(leaf, _)| leaf);
            if leaves.clone().count() > MOST_LEAVES {
                return None;
            }
            packing.rows.push(Shape::Partition { centres: 1 }, std::iter::once(centre).chain(leaves));
            packing.multipliers.push(price);
            packing.value -= i128::from(price);
        }
        Some(packing)
    }
}
