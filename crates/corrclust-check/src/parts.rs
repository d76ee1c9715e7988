//! The components of a graph's positive pairs. They are stored flat, since there may be millions.

use crate::buckets::{Buckets, components};
use crate::graph::{Graph, Pair, Sources};

/// Yields each component as a graph with no base cost, in order of their smallest members.
pub struct Parts {
    // One bucket for each component, the first one last.
    sizes: Buckets<u32>,
    sources: Option<Buckets<Sources>>,
    pairs: Buckets<Pair>,
    unlisted: i64,
}

impl Parts {
    pub fn new(graph: Graph) -> Self {
        let positive = graph.pairs.iter().filter(|pair| pair.2 > 0).map(|pair| (pair.0, pair.1));
        let (mut keys, count) = components(graph.vertex_count(), positive);
        keys.iter_mut().for_each(|key| *key = count as u32 - 1 - *key);
        let (mut names, mut filled) = (Vec::with_capacity(keys.len()), vec![0; count]);
        for &key in &keys {
            names.push(filled[key as usize]);
            filled[key as usize] += 1;
        }
        let inside = graph.pairs.iter().filter(|&&(u, v, _)| keys[u as usize] == keys[v as usize]);
        let renamed = inside.map(|&(u, v, weight)| (keys[u as usize], (names[u as usize], names[v as usize], weight)));
        let keys = keys.iter().copied();
        Self {
            sizes: Buckets::new(count, keys.clone().zip(graph.sizes.iter().copied())),
            sources: (!graph.sources.is_empty()).then(|| Buckets::new(count, keys.zip(graph.sources.iter().copied()))),
            pairs: Buckets::new(count, renamed),
            unlisted: graph.unlisted,
        }
    }

    /// How many vertices and pairs there is room for in what is left.
    pub fn held(&self) -> usize {
        self.sizes.items.capacity() + self.sizes.starts.capacity() + self.pairs.items.capacity()
    }
}

impl Iterator for Parts {
    type Item = Graph;

    fn next(&mut self) -> Option<Graph> {
        let sources = self.sources.as_mut().and_then(Buckets::pop).unwrap_or_default();
        Some(Graph::new(self.sizes.pop()?, sources, self.pairs.pop()?, self.unlisted))
    }
}
