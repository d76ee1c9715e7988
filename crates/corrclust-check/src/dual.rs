//! What the multipliers of a Bound step prove.
//!
//! For rows `Ax <= b` and `y >= 0`, a clustering costs at least `singleton_cost - b.y + r.x`, where `r = A'y - w`
//! are the reduced costs. So it costs at least `value`, which takes `x = 1` exactly where `r` is negative, plus `|r|`
//! for each pair on which it differs from that.

use crate::gram::Blocks;
use crate::graph::{FORBIDDEN, Graph};
use crate::limits::LimitRows;
use crate::reader::Reader;
use crate::rows::Rows;
use crate::stars::Stars;
use crate::{Error, Fault};

/// With this, shifted weights and cutoffs stay below 2^95, and every sum here fits 128 bits.
pub const MAX_SHIFT: u64 = 32;

pub struct Dual<'a> {
    graph: &'a Graph,
    rows: Rows,
    stars: Option<Stars>,
    blocks: Option<Blocks>,
    limit_rows: Option<LimitRows>,
    /// Multipliers, reduced costs and `value` count in units of `2^-shift`.
    shift: u64,
    value: i128,
    cost_step: i128,
}

impl<'a> Dual<'a> {
    /// Reads the body of a Bound step and evaluates it. From version 3 on, stars and blocks follow its rows, and
    /// from version 4 on rows for the limits.
    pub fn read(reader: &mut Reader, graph: &'a Graph, version: u64) -> Result<Self, Error> {
        let shift = reader.number()?;
        if shift > MAX_SHIFT {
            return Err(reader.error(Fault::Shift(shift)));
        }
        let rows = Rows::read(reader, graph.vertex_count())?;
        let (stars, blocks) = match version {
            ..3 => (None, None),
            _ => (Stars::read(reader, graph, shift)?, Blocks::read(reader, graph.vertex_count())?),
        };
        let limit_rows = if version >= 4 { LimitRows::read(reader, &graph.vertices)? } else { None };
        let mut dual =
            Self { graph, rows, stars, blocks, limit_rows, shift, value: 0, cost_step: graph.cost_step().into() };
        dual.value = dual.evaluate();
        Ok(dual)
    }

    fn evaluate(&self) -> i128 {
        let mut value = (i128::from(self.graph.singleton_cost) << self.shift) - self.rows.weighted_limits();
        value -= self.stars.as_ref().map_or(0, Stars::limits);
        value -= self.limit_rows.as_ref().map_or(0, |rows| rows.weighted_limits);
        let clusters = self.graph.vertices.limits.max_clusters;
        if let Some(blocks) = self.blocks.as_ref().filter(|_| clusters < u32::MAX) {
            value += blocks.least_total() / i128::from(clusters);
        }
        let (mut loads, mut pairs) = (Loads::new(self.graph), self.graph.pairs.iter().peekable());
        for u in 0..self.graph.vertex_count() as u32 {
            loads.gather(self, u);
            value += loads.take(u);
            while let Some(&(_, v, weight)) = pairs.next_if(|pair| pair.0 == u) {
                value += self.reduced_cost((u, v), loads.take(v), weight).min(0);
            }
            // Only unlisted pairs have a load left. Their weight covers the wide stars, so the others add nothing.
            for (v, load) in loads.negative() {
                value += self.reduced_cost((u, v), load, self.graph.weight_if_unlisted(u, v)).min(0);
            }
        }
        value
    }

    /// A forbidden pair has `x = 0`, so its terms vanish.
    fn reduced_cost(&self, (u, v): (u32, u32), load: i128, weight: i64) -> i128 {
        if weight == FORBIDDEN {
            return 0;
        }
        load - self.stars.as_ref().map_or(0, |stars| stars.shared(u, v)) - (i128::from(weight) << self.shift)
    }

    /// No clustering costs less.
    pub fn bound(&self) -> i64 {
        // Only a graph that no clustering fits can meet the upper end of the clamp.
        self.round_up(self.value).clamp(0, self.graph.ceiling().into()) as i64
    }

    /// The least number not below `value` that differs from the singleton cost by a multiple of the cost step.
    fn round_up(&self, value: i128) -> i128 {
        let anchor = i128::from(self.graph.singleton_cost);
        anchor - ((anchor << self.shift) - value).div_euclid(self.cost_step << self.shift) * self.cost_step
    }

    /// Checks that every clustering that costs less than `cutoff` keeps these pairs together and those apart.
    pub fn justify(&self, cutoff: i64, together: &[(u32, u32)], apart: &[(u32, u32)]) -> Result<(), Fault> {
        let dearest_below_cutoff = self.round_up(i128::from(cutoff) << self.shift) - self.cost_step;
        let slack = (dearest_below_cutoff << self.shift) - self.value;
        let signed = together.iter().map(|&(u, v)| (u, v, -1)).chain(apart.iter().map(|&(u, v)| (u, v, 1)));
        let mut fixings: Vec<(u32, u32, i8)> = signed.collect();
        fixings.sort_by_key(|fixing| fixing.0);
        let mut loads = Loads::new(self.graph);
        for of_one_vertex in fixings.chunk_by(|a, b| a.0 == b.0) {
            loads.gather(self, of_one_vertex[0].0);
            for &(u, v, sign) in of_one_vertex {
                let penalty = i128::from(sign) * self.reduced_cost((u, v), loads.get(v), self.graph.weight(u, v));
                if penalty.max(0) <= slack {
                    return Err(Fault::UnjustifiedFix(u, v));
                }
            }
        }
        Ok(())
    }
}

/// `A'y` on the pairs `u <= v` of one vertex `u`, by `v`, without what the wide stars take from the pairs of their
/// leaves.
struct Loads {
    sums: Vec<i128>,
    is_touched: Vec<bool>,
    touched: Vec<u32>,
}

impl Loads {
    fn new(graph: &Graph) -> Self {
        let count = graph.vertex_count();
        Self { sums: vec![0; count], is_touched: vec![false; count], touched: Vec::new() }
    }

    fn gather(&mut self, dual: &Dual, u: u32) {
        for v in self.touched.drain(..) {
            (self.sums[v as usize], self.is_touched[v as usize]) = (0, false);
        }
        let mut add = |v: u32, term: i128| {
            self.sums[v as usize] += term;
            if !std::mem::replace(&mut self.is_touched[v as usize], true) {
                self.touched.push(v);
            }
        };
        dual.rows.terms_from(u, &mut add);
        dual.limit_rows.iter().for_each(|rows| rows.terms_from(u, &mut add));
        dual.stars.iter().for_each(|stars| stars.terms_from(u, &mut add));
        dual.blocks.iter().for_each(|blocks| blocks.terms_from(u, &mut add));
    }

    fn get(&self, v: u32) -> i128 {
        self.sums[v as usize]
    }

    fn take(&mut self, v: u32) -> i128 {
        std::mem::take(&mut self.sums[v as usize])
    }

    fn negative(&self) -> impl Iterator<Item = (u32, i128)> {
        self.touched.iter().map(|&v| (v, self.get(v))).filter(|&(_, load)| load < 0)
    }
}
