//! Clique, as clustering on a star.

use super::{Graph, Reduction, Source, check_size, problem_of};
use crate::Error;
use crate::model::{Instance, Vertex};

impl Reduction {
    /// Has the graph a clique of `size` vertices? Its edges become fuzzy and its other pairs nonedges, and a new last
    /// vertex is a real neighbour of all. The real pairs form a star, and the optimum is `n` less the clique number.
    pub fn star(graph: &Graph, size: u32) -> Result<Self, Error> {
        let count = graph.vertex_count();
        check_size(count as u128 + 1, (count + graph.edges().len()) as u128)?;
        let centre = count as Vertex;
        let pairs = graph.edges().iter().map(|&(u, v)| (u, v, 0)).chain((0..centre).map(|v| (v, centre, 1)));
        let budget = i64::from(centre) - i64::from(size);
        Ok(Self { problem: problem_of(count + 1, pairs.collect(), -1), budget, source: Source::Clique })
    }
}

/// The centre's cluster, less each vertex that has a nonedge to one that stays. Dropping it costs one real pair and
/// saves at least one nonedge.
pub(super) fn around_centre(star: &Instance, labels: &[u32]) -> Vec<Vertex> {
    let centre = star.vertices().end - 1;
    let mut clique = Vec::new();
    for v in (0..centre).filter(|&v| labels[v as usize] == labels[centre as usize]) {
        if clique.iter().all(|&u| star.weight(u, v) == 0) {
            clique.push(v);
        }
    }
    clique
}
