//! Clique, as clustering on a star (Lemma 5.11).
//!
//! The centre attracts every vertex, and two vertices share its cluster for free only if the graph joins them. So the
//! cheapest clustering cuts off all but a largest clique.

use super::ReductionFault;
use super::{Graph, Reduction, SourceProblem, check_size, problem_of};
use crate::Error;
use crate::model::{Instance, Label, Vertex};

impl Reduction {
    /// Has the graph a clique of `size` vertices? Its edges become fuzzy and its other pairs nonedges, and a new last
    /// vertex is a real neighbour of all. The real pairs form a star, and the optimum is `n` less the clique number.
    pub fn star(graph: &Graph, size: u32) -> Result<Self, Error> {
        let count = graph.vertex_count();
        check_size(count as u128 + 1, (count + graph.edges().len()) as u128)?;
        let centre = count as Vertex;
        let pairs = graph.edges().iter().map(|&(u, v)| (u, v, 0)).chain((0..centre).map(|v| (v, centre, 1)));
        let budget = i64::from(centre) - i64::from(size);
        Ok(Self::new(problem_of(count + 1, pairs.collect(), -1), budget, SourceProblem::Clique))
    }
}

/// The clique with the centre, and every other vertex alone.
pub(super) fn clustering(reduction: &Reduction, clique: &[Vertex]) -> Result<Vec<u32>, Error> {
    let star = reduction.problem.instance();
    let centre = star.vertices().end - 1;
    let mut labels: Vec<Label> = star.vertices().collect();
    for &vertex in clique {
        if vertex >= centre {
            return Err(Error::VertexOutOfRange { vertex, count: centre as usize });
        }
        labels[vertex as usize] = centre;
    }
    let is_inside = |v: &Vertex| labels[*v as usize] == centre;
    let members: Vec<_> = (0..centre).filter(is_inside).collect();
    // A member is listed with all the others and with the centre.
    if members.iter().any(|&v| star.listed(v).iter().filter(|u| is_inside(u)).count() < members.len()) {
        return Err(ReductionFault::NoClique.into());
    }
    let (size, sought) = (members.len() as i64, i64::from(centre) - reduction.budget);
    if size < sought {
        return Err(ReductionFault::SmallClique { size, sought }.into());
    }
    Ok(labels)
}

/// The centre's cluster, less each vertex that has a nonedge to one that stays. Dropping it costs one real pair and
/// saves at least one nonedge.
pub(super) fn around_centre(star: &Instance, labels: &[Label]) -> Vec<Vertex> {
    let centre = star.vertices().end - 1;
    let mut clique = Vec::new();
    for v in (0..centre).filter(|&v| labels[v as usize] == labels[centre as usize]) {
        if clique.iter().all(|&u| star.weight(u, v) == 0) {
            clique.push(v);
        }
    }
    clique
}
