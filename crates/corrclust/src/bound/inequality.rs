//! The families of inequalities that hold for every clustering, where `x(uv)` is 1 if `u` and `v` are together.
//!
//! Each is a shape and a list of vertices. It stays valid when vertices repeat, with `x(vv) = 1`, so it carries
//! over to any contraction. The 2-partition inequalities are Grötschel and Wakabayashi's (1990), and the
//! cycles Chopra and Rao's (1993). The others hold only under a limit; odd cycles are Barahona and Mahjoub's (1986).

use crate::model::{Instance, Vertex};
use crate::work::{Counter, bytes_of};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    /// `x(S,T) - x(S) - x(T) <= |S|`, where `S` is the first `centres` vertices and `T` the rest.
    /// With one centre it is a star, and with two leaves a triangle.
    Partition { centres: u8 },
    /// `x(path) - x(ends) <= edges - 1`.
    Cycle,
    /// The first vertex and those of the others that are with it have at most the largest size. None repeats.
    Capacity,
    /// Of these vertices, no more pairs of records are together than if they filled cluster after cluster. None repeats.
    Cardinality,
    /// Pairs that connect too many records for one cluster, so that one of them is cut.
    Tree,
    /// One vertex and all that are with it have at least the least size.
    Demand,
    /// Among more vertices than there may be clusters, some pairs are together.
    Clique,
    /// Two camps cut a cycle an even number of times. Each entry is twice a vertex plus a side. The row rules out that
    /// the path is cut just where its side changes, and its ends are apart just if they have one side.
    OddCycle,
}

impl Shape {
    /// What counts the rows of this shape and length.
    pub fn counter(self, vertices: usize) -> Counter {
        match self {
            Self::Capacity | Self::Cardinality | Self::Tree | Self::Demand | Self::Clique | Self::OddCycle => {
                Counter::LimitRows
            }
            _ if vertices == 3 => Counter::Triangles,
            Self::Partition { centres: 1 } => Counter::Stars,
            Self::Partition { .. } => Counter::TwoPartitions,
            Self::Cycle => Counter::Cycles,
        }
    }

    /// Calls `term(u, v, coefficient)` for the left-hand side, and returns the right-hand side.
    #[inline]
    pub fn terms(self, instance: &Instance, vertices: &[Vertex], mut term: impl FnMut(Vertex, Vertex, i32)) -> i64 {
        let (k, loads) = (vertices.len(), instance.loads());
        match self {
            Self::Partition { centres } => {
                let centres = usize::from(centres);
                for (i, &u) in vertices.iter().enumerate() {
                    for (j, &v) in vertices.iter().enumerate().skip(i + 1) {
                        term(u, v, if (i < centres) == (j < centres) { -1 } else { 1 });
                    }
                }
                centres as i64
            }
            Self::Cycle => {
                vertices.windows(2).for_each(|edge| term(edge[0], edge[1], 1));
                term(vertices[0], vertices[k - 1], -1);
                k as i64 - 2
            }
            Self::Capacity => {
                vertices[1..].iter().for_each(|&u| term(vertices[0], u, loads.size(u) as i32));
                i64::from(loads.limits().max_size - loads.size(vertices[0]))
            }
            Self::Cardinality => {
                let size = |v: Vertex| i64::from(loads.size(v));
                let product = |u, v| (size(u) * size(v)).try_into().unwrap_or(i32::MAX);
                (0..k).for_each(|i| vertices[..i].iter().for_each(|&u| term(u, vertices[i], product(u, vertices[i]))));
                let within: i64 = vertices.iter().map(|&v| pairs_among(size(v))).sum();
                most_pairs_together(vertices.iter().map(|&v| size(v)).sum(), loads.limits().max_size) - within
            }
            Self::Tree => {
                vertices.chunks(2).for_each(|pair| term(pair[0], pair[1], 1));
                k as i64 / 2 - 1
            }
            Self::Demand => {
                let (v, missing) = (vertices[0], loads.limits().min_size.saturating_sub(loads.size(vertices[0])));
                instance.vertices().filter(|&u| u != v).for_each(|u| term(v, u, -(loads.size(u).min(missing) as i32)));
                -i64::from(missing)
            }
            Self::Clique => {
                (0..k).for_each(|i| vertices[..i].iter().for_each(|&u| term(u, vertices[i], -1)));
                -least_pairs_together(k, loads.limits().max_clusters)
            }
            Self::OddCycle => {
                let edges =
                    vertices.windows(2).map(|edge| (edge[0], edge[1])).chain([(vertices[0], vertices[k - 1] ^ 1)]);
                let uncut = edges.map(|(a, b)| {
                    term(a / 2, b / 2, if a % 2 == b % 2 { 1 } else { -1 });
                    i64::from(a % 2 == b % 2)
                });
                uncut.sum::<i64>() - 1
            }
        }
    }

    /// The vertex that an entry of such a row stands for.
    #[inline]
    pub fn vertex(self, entry: Vertex) -> Vertex {
        if self == Self::OddCycle { entry / 2 } else { entry }
    }

    /// The entry that stands for `v` as this one does for its own vertex.
    #[inline]
    pub fn entry_like(self, entry: Vertex, v: Vertex) -> Vertex {
        if self == Self::OddCycle { 2 * v + entry % 2 } else { v }
    }
}

/// The pairs that are together if so many vertices are spread evenly over so many clusters, as in Turán's theorem.
pub fn least_pairs_together(vertices: usize, clusters: u32) -> i64 {
    let (each, larger) = ((vertices / clusters as usize) as i64, (vertices % clusters as usize) as i64);
    i64::from(clusters) * pairs_among(each) + larger * each
}

/// The pairs that are together if so many records fill clusters of this size, one after another.
pub fn most_pairs_together(records: i64, size: u32) -> i64 {
    let size = i64::from(size).min(records.max(1));
    records / size * pairs_among(size) + pairs_among(records % size)
}

pub fn pairs_among(count: i64) -> i64 {
    count * (count - 1) / 2
}

/// A list of inequalities, stored flat.
#[derive(Clone, Default)]
pub struct Inequalities {
    /// The shape of each, and where its vertices end.
    heads: Vec<(Shape, u32)>,
    vertices: Vec<Vertex>,
}

impl Inequalities {
    pub fn push(&mut self, shape: Shape, vertices: impl IntoIterator<Item = Vertex>) {
        self.vertices.extend(vertices);
        self.heads.push((shape, self.vertices.len() as u32));
    }

    pub fn len(&self) -> usize {
        self.heads.len()
    }

    pub fn bytes(&self) -> usize {
        bytes_of(&self.heads) + bytes_of(&self.vertices)
    }

    #[inline]
    pub fn get(&self, index: usize) -> (Shape, &[Vertex]) {
        let (start, (shape, end)) = (index.checked_sub(1).map_or(0, |before| self.heads[before].1), self.heads[index]);
        (shape, &self.vertices[start as usize..end as usize])
    }

    pub fn iter(&self) -> impl Iterator<Item = (Shape, &[Vertex])> {
        (0..self.len()).map(|index| self.get(index))
    }
}
