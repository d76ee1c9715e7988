//! The earlier clusters that stay whole and apart.

use corrclust::{Pair, Vertex};
use serde::{Deserialize, Serialize};

use super::NONE;
use crate::report::counted;

/// The earlier clusters without their updated records, as the labels have revised them.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Frozen {
    /// The cluster of each vertex, or [`NONE`].
    pub(super) clusters: Vec<u32>,
    /// How many earlier records are placed afresh.
    pub updated: usize,
    /// How many earlier clusters the labels have split or merged.
    pub revised: usize,
}

impl Frozen {
    /// Whether this record stays where it is.
    pub fn has(&self, v: Vertex) -> bool {
        self.clusters[v as usize] != NONE
    }

    /// What the summary adds to its line on the earlier clusters.
    pub fn describe(&self) -> String {
        let updated = (self.updated > 0).then(|| format!(", {} updated", self.updated));
        let revised =
            (self.revised > 0).then(|| format!("; labels split or merged {}", counted(self.revised, "cluster")));
        updated.into_iter().chain(revised).collect()
    }

    /// Adds must-links that keep each cluster whole, and returns one member of each.
    pub fn hold_together(&self, links: &mut Vec<(Vertex, Vertex)>) -> Vec<Vertex> {
        let held = (0..).zip(&self.clusters).filter(|&(v, _)| self.has(v));
        let mut heads = vec![None; held.clone().map(|(_, &cluster)| cluster as usize + 1).max().unwrap_or(0)];
        for (v, &cluster) in held {
            let head = heads[cluster as usize].get_or_insert(v);
            if *head != v {
                links.push((*head, v));
            }
        }
        heads.into_iter().flatten().collect()
    }

    /// Drops the pairs of two frozen records, on which nothing is left to decide, and says how many there were.
    pub fn pass_over(&self, pairs: &mut Vec<Pair>, kind: &str) -> Option<String> {
        let given = pairs.len();
        pairs.retain(|pair| !(self.has(pair.u) && self.has(pair.v)));
        let dropped = given - pairs.len();
        (dropped > 0).then(|| format!("{kind} of two earlier records that were passed over: {dropped}"))
    }
}
