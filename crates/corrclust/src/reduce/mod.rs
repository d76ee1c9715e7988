//! Reductions that need no budget: pairs that some optimal clustering joins are contracted.

mod persistent;
#[cfg(test)]
mod tests;

use crate::model::Instance;
use crate::search::lift;
use crate::work::{Deadline, Meter};

/// Passes go on while they remove at least one vertex in this many.
pub(crate) const THOROUGH: usize = 50;
pub(crate) const QUICK: usize = 8;

/// A contraction with the same optimum as its input.
#[derive(Clone, Debug)]
pub struct Reduced {
    /// The contracted instance; a clustering of it costs what its lifted form costs in the input.
    pub instance: Instance,
    /// The undo record: where each vertex of the input went.
    pub map: Vec<u32>,
}

/// Contracts twins, dominant edges and pairs that outweigh their cut, pass after pass.
pub fn contract_persistent(instance: &Instance) -> Reduced {
    shrink(instance, THOROUGH, &Meter::new(u64::MAX, &Deadline::default()))
        .unwrap_or_else(|| Reduced { instance: instance.clone(), map: instance.vertices().collect() })
}

/// As [`contract_persistent`], but gives nothing unless a pass removes one vertex in `worthwhile`.
pub(crate) fn shrink(instance: &Instance, worthwhile: usize, meter: &Meter) -> Option<Reduced> {
    let mut reduced: Option<Reduced> = None;
    loop {
        let current = reduced.as_ref().map_or(instance, |reduced| &reduced.instance);
        let (groups, count, active) = persistent::groups(current, meter);
        if (current.vertex_count() - count) * worthwhile <= active || meter.interrupted() {
            return reduced;
        }
        let instance = current.contract(&groups, count);
        let map = reduced.map_or_else(|| groups.clone(), |reduced| lift(&groups, &reduced.map));
        reduced = Some(Reduced { instance, map });
    }
}
