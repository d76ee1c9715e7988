//! With lifted pairs, main pairs must connect each cluster. That forbids some moves and merges.

use super::{Clustering, Rule};
use crate::Label;
use crate::Vertex;

impl Clustering<'_> {
    /// Whether main pairs must connect each cluster.
    pub(super) fn must_connect(&self) -> bool {
        self.problem.main_pairs().is_some()
    }

    /// Says so if no main pair leads from some records into a cluster.
    pub(super) fn gap(&self, records: &[Vertex], label: Label) -> Option<Rule> {
        let main = self.problem.main_pairs()?;
        let touches = records.iter().flat_map(|&v| main.at(v)).any(|&v| self.label(v) == label);
        (!touches).then(|| Rule::NotAdjacent(records[0], self.members(label)[0]))
    }

    /// Says so if the rest of its cluster would fall apart without `v`.
    pub(super) fn joint(&self, v: Vertex) -> Option<Rule> {
        (self.must_connect() && self.joints.get_or_init(|| self.cut_vertices())[v as usize])
            .then_some(Rule::Connects(v))
    }

    /// Hopcroft and Tarjan's depth-first search, over the main pairs within the clusters.
    fn cut_vertices(&self) -> Vec<bool> {
        const UNSEEN: usize = usize::MAX;
        let (count, main) = (self.labels().len(), self.problem.main_pairs().expect("some pairs are lifted"));
        // A vertex's reach is the least depth that one pair leads to from it or from below it.
        let (mut depths, mut reaches) = (vec![UNSEEN; count], vec![UNSEEN; count]);
        // How many pieces would be left without it. The piece above counts for all but a root.
        let mut pieces = vec![1_u32; count];
        for root in 0..count {
            if depths[root] != UNSEEN {
                continue;
            }
            (depths[root], pieces[root]) = (0, 0);
            let mut path = vec![(root, main.at(root as Vertex).iter())];
            while let Some((v, neighbours)) = path.last_mut() {
                let v = *v;
                match neighbours.find(|&&u| self.together(u, v as Vertex)).map(|&u| u as usize) {
                    Some(u) if depths[u] == UNSEEN => {
                        depths[u] = path.len();
                        path.push((u, main.at(u as Vertex).iter()));
                    }
                    Some(u) => reaches[v] = reaches[v].min(depths[u]),
                    None => {
                        path.pop();
                        if let Some(&(parent, _)) = path.last() {
                            pieces[parent] += u32::from(reaches[v] >= depths[parent]);
                            reaches[parent] = reaches[parent].min(reaches[v]);
                        }
                    }
                }
            }
        }
        pieces.into_iter().map(|pieces| pieces > 1).collect()
    }
}
