//! Knowing which vertices can move without scanning their rows.

use super::state::{SearchState, VertexMove};
use crate::model::{Instance, Vertex, Weight};

/// For each vertex, a low estimate of what its best move loses. It falls as neighbours move, until the row is scanned
/// again. Each method adds its work to `ticks`.
pub struct Margins(Vec<f32>);

impl Margins {
    pub fn new(instance: &Instance) -> Self {
        Self(vec![f32::MIN; instance.vertex_count()])
    }

    #[inline]
    pub fn get(&self, v: Vertex) -> f32 {
        self.0[v as usize]
    }

    #[inline]
    pub fn best_move(&mut self, clustering: &mut SearchState, v: Vertex, salt: u32, ticks: &mut usize) -> VertexMove {
        *ticks += 25 + 3 * clustering.instance.listed(v).len();
        let best = clustering.best_move(v, salt, |_| true);
        self.0[v as usize] = -best.gain as f32;
        best
    }

    /// Notes that `v` has left the cluster `from` for this gain.
    #[inline]
    pub fn moved(&mut self, clustering: &SearchState, v: Vertex, from: u32, gain: Weight, ticks: &mut usize) {
        let (targets, excesses) = clustering.instance.row(v);
        *ticks += 15 + 2 * targets.len();
        let to = clustering.label(v);
        for (&u, &excess) in targets.iter().zip(excesses) {
            // A neighbour whose own cluster just grew less attractive may see a rival grow more so, too.
            let (hurt, helped) = if excess > 0 { (from, to) } else { (to, from) };
            let label = clustering.label(u);
            let times = 1 + i32::from(label == hurt) - i32::from(label == helped);
            self.0[u as usize] -= times as f32 * (excess as f32).abs();
        }
        // Its neighbours can now reach another cluster.
        clustering.instance.main_pairs().inspect(|main| main.at(v).iter().for_each(|&u| self.0[u as usize] = f32::MIN));
        self.0[v as usize] = gain.min(0) as f32;
    }

    /// Drops the estimates, which miss the change in unlisted weight and in size when a stranger joins or leaves a cluster.
    pub fn forget(&mut self) {
        self.0.fill(f32::MIN);
    }
}
