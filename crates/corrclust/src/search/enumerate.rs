//! The optimum of a handful of vertices, by dynamic programming over their subsets.

use super::Answer;
use crate::model::{Instance, Weight};

/// Up to here, trying everything is quicker than setting up a relaxation.
pub const MAX_ENUMERATED: usize = 8;

/// An optimal clustering of at most [`MAX_ENUMERATED`] vertices.
pub fn enumerate(instance: &Instance) -> Answer {
    // For each set: the weight inside it, the most weight that a partition of it keeps, and that one's last cluster.
    let (mut inside, mut kept) = ([0 as Weight; 1 << MAX_ENUMERATED], [(0, 0_u8); 1 << MAX_ENUMERATED]);
    for v in instance.vertices() {
        let (bit, mut weights) = (1 << v, [0; MAX_ENUMERATED]);
        (0..v).for_each(|u| weights[u as usize] = instance.weight(u, v));
        let mut pulls = [0 as Weight; 1 << (MAX_ENUMERATED - 1)];
        for rest in 0..bit {
            if rest > 0 {
                pulls[rest] = pulls[rest & (rest - 1)].saturating_add(weights[rest.trailing_zeros() as usize]);
            }
            inside[bit | rest] = inside[rest].saturating_add(pulls[rest]);
            let mates = std::iter::successors(Some(rest), |&mates| Some(mates.checked_sub(1)? & rest));
            let choices = mates.map(|mates| (inside[bit | mates] + kept[rest ^ mates].0, (bit | mates) as u8));
            kept[bit | rest] = choices.max().unwrap_or_default();
        }
    }
    let (mut labels, mut left) = (vec![0; instance.vertex_count()], (1_usize << instance.vertex_count()) - 1);
    let cost = instance.singleton_cost() - kept[left].0;
    while left > 0 {
        let cluster = usize::from(kept[left].1);
        instance.vertices().filter(|v| cluster >> v & 1 == 1).for_each(|v| labels[v as usize] = cluster.ilog2());
        left ^= cluster;
    }
    Answer { labels, cost }
}
