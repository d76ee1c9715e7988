//! Reductions that keep the optimum and need no budget: pairs that some optimal clustering joins are contracted,
//! and twins that it leaves alone are set apart. The submodule `rules` has those that do need one.

mod persistent;
pub(crate) mod rules;
mod spare_twins;
#[cfg(test)]
mod tests;

pub(crate) use spare_twins::set_spare_twins_apart;

use crate::model::{Instance, VertexMap};
use crate::work::{Counter, Meter, count};

/// A contraction with the same optimum as its input.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reduced {
    /// The contracted instance; a clustering of it costs what its lifted form costs in the input.
    pub instance: Instance,
    /// Where each vertex of the input went.
    pub map: VertexMap,
}

/// Contracts twins, dominant edges and pairs that outweigh their cut, pass after pass. A pass must remove more than
/// the share `least_yield` of the vertices that have a positive pair. Gives nothing if the first does not. None follows
/// one that leaves so `few` vertices that the caller can enumerate them.
pub(crate) fn contract(instance: &Instance, least_yield: f64, few: usize, meter: &Meter) -> Option<Reduced> {
    let mut reduced: Option<Reduced> = None;
    while !meter.interrupted() && reduced.as_ref().is_none_or(|reduced| reduced.map.count() > few) {
        let current = reduced.as_ref().map_or(instance, |reduced| &reduced.instance);
        let Some(pass) = persistent::find(current, least_yield, meter) else { break };
        count(Counter::RemovedByDominantPairs, pass.dominant);
        count(Counter::RemovedByCuts, pass.cuts);
        count(Counter::RemovedAsTwins, pass.twins);
        let instance = pass.map.contract(current);
        meter.spend(12 * current.size() as usize);
        let map = match reduced {
            Some(earlier) => earlier.map.then(&pass.map),
            None => pass.map,
        };
        reduced = Some(Reduced { instance, map });
    }
    reduced
}
