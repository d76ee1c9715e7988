//! With one record per source and two sources, clusters are pairs, and the optimum is a heaviest matching.
//!
//! This is the Hungarian method by shortest augmenting paths. Each vertex has a price, the two prices of a pair
//! cover its weight, exactly so if it is matched, and an unmatched vertex that has had its turn is priced at 0.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Answer;
use crate::model::{Instance, Vertex, Weight};
use crate::work::Meter;

/// An optimal clustering, if the instance has one or two sources and the deadline does not pass first.
pub fn assign(instance: &Instance, meter: &Meter) -> Option<Answer> {
    if !(1..=2).contains(&instance.vertices().fold(0, |all, v| all | instance.sources(v)).count_ones()) {
        return None;
    }
    let n = instance.vertex_count();
    let mut matching = Matching {
        mates: instance.vertices().collect(),
        prices: vec![0; n],
        reached: vec![(Weight::MAX, 0); n],
        touched: Vec::new(),
        queue: BinaryHeap::new(),
    };
    let one_side = instance.vertices().map(|v| instance.sources(v)).min()?;
    for v in instance.vertices().filter(|&v| instance.sources(v) == one_side) {
        matching.insert(instance, v, meter);
        if meter.interrupted() {
            return None;
        }
    }
    Some(Answer::new(instance, instance.vertices().map(|v| v.min(matching.mates[v as usize])).collect()))
}

struct Matching {
    /// An unmatched vertex is its own mate.
    mates: Vec<Vertex>,
    prices: Vec<Weight>,
    /// For the far side: the distance from the vertex in hand, and the near vertex before it on the path.
    reached: Vec<(Weight, Vertex)>,
    touched: Vec<Vertex>,
    /// By distance, and unmatched vertices first.
    queue: BinaryHeap<Reverse<(Weight, bool, Vertex)>>,
}

impl Matching {
    /// Gives `root` its turn, along the cheapest path to an unmatched far vertex or to a near one that steps out.
    fn insert(&mut self, instance: &Instance, root: Vertex, meter: &Meter) {
        let edges = |v| instance.neighbours(v).filter(|&(_, w)| w > 0);
        self.prices[root as usize] = edges(root).map(|(v, w)| w - self.prices[v as usize]).fold(0, Weight::max);
        let (mut near, mut distance, mut end) = (root, 0, (Weight::MAX, root));
        let free = loop {
            let out = distance + self.prices[near as usize];
            end = end.min((out, near));
            meter.spend(50 + 10 * instance.listed(near).len());
            for (v, w) in edges(near) {
                let further = out + self.prices[v as usize] - w;
                if further < self.reached[v as usize].0.min(end.0) {
                    self.touched.push(v);
                    self.reached[v as usize] = (further, near);
                    self.queue.push(Reverse((further, self.mates[v as usize] != v, v)));
                }
            }
            let mut entries = std::iter::from_fn(|| self.queue.pop()).map(|entry| entry.0);
            match entries.find(|&(at, _, v)| at == self.reached[v as usize].0).filter(|entry| entry.0 < end.0) {
                Some((at, true, v)) => (near, distance) = (self.mates[v as usize], at),
                Some((at, false, v)) => {
                    end.0 = at;
                    break Some(v);
                }
                None => break None,
            }
        };

        self.prices[root as usize] -= end.0;
        for v in self.touched.drain(..) {
            let change = end.0 - std::mem::replace(&mut self.reached[v as usize].0, Weight::MAX).min(end.0);
            self.prices[v as usize] += change;
            self.prices[self.mates[v as usize] as usize] -= change;
        }
        self.queue.clear();

        let mut far = free.unwrap_or_else(|| std::mem::replace(&mut self.mates[end.1 as usize], end.1));
        while far != root {
            let near = self.reached[far as usize].1;
            self.mates[far as usize] = near;
            far = std::mem::replace(&mut self.mates[near as usize], far);
        }
    }
}
