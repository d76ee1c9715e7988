//! Chains of moves in the manner of Kernighan and Lin (1970): one vertex is forced to move, its neighbours follow in
//! order of least loss, and the chain is cut back to its best point. Unlike annealing, this can found a new cluster in
//! the midst of large ones.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use fastrand::Rng;

use super::margins::Margins;
use super::state::{SearchState, VertexMove};
use crate::model::{Vertex, Weight};
use crate::work::{GOLDEN, Meter, Tuning};

struct Chains<'a, 'b> {
    clustering: &'a mut SearchState<'b>,
    margins: Margins,
    /// The number of the last chain that moved each vertex.
    moved_in: Vec<u32>,
    number: u32,
    /// Each move's vertex and the cluster it left.
    trail: Vec<(Vertex, u32)>,
    /// Margins as they were before the chain changed them.
    saved: Vec<(Vertex, f32)>,
    queue: BinaryHeap<Reverse<(i64, Vertex)>>,
    ticks: usize,
    tuning: &'a Tuning,
}

/// Runs chains from one vertex after another for about `ticks`.
pub fn run(clustering: &mut SearchState, ticks: u64, rng: &mut Rng, meter: &Meter) {
    let (instance, began) = (clustering.instance, meter.spent());
    let (margins, moved_in) = (Margins::new(instance), vec![0; instance.vertex_count()]);
    let mut chains = Chains {
        clustering,
        margins,
        moved_in,
        number: 0,
        trail: Vec::new(),
        saved: Vec::new(),
        queue: BinaryHeap::new(),
        ticks: 0,
        tuning: meter.tuning(),
    };
    for v in instance.vertices() {
        chains.margins.best_move(chains.clustering, v, 0, &mut chains.ticks);
    }
    for v in instance.vertices().cycle().skip(rng.usize(..instance.vertex_count())) {
        chains.chain(v, rng, meter);
        meter.spend(std::mem::take(&mut chains.ticks));
        if meter.spent() - began >= ticks || meter.interrupted() {
            break;
        }
    }
}

impl Chains<'_, '_> {
    fn chain(&mut self, seed: Vertex, rng: &mut Rng, meter: &Meter) {
        self.number += 1;
        self.trail.clear();
        self.saved.clear();
        self.queue.clear();
        let leave = rng.bool() && !self.clustering.is_alone(seed);
        self.ticks += 50 + 3 * self.clustering.instance.listed(seed).len();
        let mut next = Some((seed, self.clustering.best_move(seed, rng.u32(..), |_| !leave)));
        let (mut total, mut best): (Weight, _) = (0, (0, 0, 0));
        while let Some((v, VertexMove { target, gain })) = next.filter(|next| next.1.exists()) {
            let from = self.clustering.label(v);
            if !self.clustering.try_move(v, target, meter) {
                break;
            }
            self.moved(v, from, gain, rng);
            total += gain;
            if total >= best.0 {
                best = (total, self.trail.len(), self.saved.len());
            }
            if self.trail.len() >= best.1 + self.tuning.chain_patience
                || self.trail.len() >= 4 * self.tuning.chain_patience && best.0 == 0
            {
                break;
            }
            next = self.follower(rng);
        }
        for (v, margin) in self.saved.drain(best.2..).rev() {
            self.margins.set(v, margin);
        }
        for (v, from) in self.trail.drain(best.1..).rev() {
            self.clustering.undo(v, from);
        }
    }

    fn moved(&mut self, v: Vertex, from: u32, gain: Weight, rng: &mut Rng) {
        let instance = self.clustering.instance;
        self.trail.push((v, from));
        self.moved_in[v as usize] = self.number;
        let first = self.saved.len();
        self.saved.extend(instance.listed(v).iter().chain([&v]).map(|&u| (u, self.margins.get(u))));
        self.margins.moved(self.clustering, v, from, gain, &mut self.ticks);
        self.ticks += 12 * instance.listed(v).len();
        let salt = rng.u32(..);
        for &(u, before) in &self.saved[first..] {
            if self.margins.get(u) < before && self.moved_in[u as usize] != self.number {
                self.queue.push(Reverse((rank(self.margins.get(u), u, salt), u)));
            }
        }
    }

    /// The touched vertex whose move loses least.
    fn follower(&mut self, rng: &mut Rng) -> Option<(Vertex, VertexMove)> {
        while let Some(Reverse((_, v))) = self.queue.pop() {
            if self.moved_in[v as usize] == self.number {
                continue;
            }
            self.saved.push((v, self.margins.get(v)));
            self.ticks += 30;
            let best = self.margins.best_move(self.clustering, v, rng.u32(..), &mut self.ticks);
            let rank = rank(self.margins.get(v), v, 0);
            if self.queue.peek().is_none_or(|rival| rank >> 32 <= rival.0.0 >> 32) {
                return Some((v, best));
            }
            self.queue.push(Reverse((rank, v)));
        }
        None
    }
}

/// Orders by loss, with all gains first, and then at random.
fn rank(loss: f32, v: Vertex, salt: u32) -> i64 {
    let loss = if loss < 0.0 { -1 } else { i64::from(loss.abs().to_bits()) };
    loss << 32 | i64::from((v ^ salt).wrapping_mul(GOLDEN))
}
