//! What a search for paths knows of the vertices that it has reached. A search reaches few, so a large graph keeps them
//! in a hash table, which stays in the cache and costs a task no memory in proportion to the graph.

use crate::model::Vertex;
use crate::work::GOLDEN;

/// Up to this many vertices each have a slot of their own.
const DIRECT_VERTICES: usize = 1 << 13;
const LEAST_SLOTS: usize = 1 << 10;
/// The table has this many slots for each one taken, which makes a second probe rare.
const SPARSENESS: usize = 8;

#[derive(Clone, Copy, Default)]
pub struct Visit {
    pub vertex: Vertex,
    /// Twice the number of the search that came here, plus its side. A slot of an earlier search is free.
    pub stamp: u32,
    pub distance: f32,
    pub parent: Vertex,
}

pub struct Visits {
    /// A power of two of them, with linear probing.
    slots: Vec<Visit>,
    /// A vertex is hashed by this factor and shift.
    hash: (u32, u32),
    vertices: usize,
    /// The stamp of the first side of the present search.
    pub stamp: u32,
    /// No more slots than this are taken.
    taken: usize,
}

impl Visits {
    pub fn new(vertices: usize) -> Self {
        let mut this = Self { slots: Vec::new(), hash: (1, 0), vertices, stamp: 2, taken: 0 };
        this.rehash(if vertices <= DIRECT_VERTICES { vertices } else { LEAST_SLOTS });
        this
    }

    /// Forgets all visits.
    pub fn clear(&mut self) {
        (self.stamp, self.taken) = (self.stamp + 2, 0);
    }

    /// Makes room for this many more.
    #[inline]
    pub fn reserve(&mut self, more: usize) {
        self.taken += more;
        if (SPARSENESS * self.taken).min(self.vertices) > self.slots.len() {
            self.rehash(SPARSENESS * self.taken);
        }
    }

    /// The visit of a vertex, or else the free slot where it belongs.
    #[inline]
    pub fn of(&mut self, v: Vertex) -> &mut Visit {
        let mask = self.slots.len() - 1;
        let mut index = (v.wrapping_mul(self.hash.0) >> self.hash.1) as usize & mask;
        while (self.slots[index].stamp >= self.stamp) & (self.slots[index].vertex != v) {
            index = (index + 1) & mask;
        }
        &mut self.slots[index]
    }

    #[cold]
    fn rehash(&mut self, least_slots: usize) {
        let count = least_slots.min(self.vertices).next_power_of_two();
        self.hash = if count >= self.vertices { (1, 0) } else { (GOLDEN, u32::BITS - count.ilog2()) };
        for visit in std::mem::replace(&mut self.slots, vec![Visit::default(); count]) {
            if visit.stamp >= self.stamp {
                *self.of(visit.vertex) = visit;
            }
        }
    }
}

#[test]
fn visits_outlast_the_growth_of_the_table_but_not_their_search() {
    let mut visits = Visits::new(100_000);
    for count in [10, 3000, 100_000, 50] {
        visits.clear();
        let (stamp, vertices) = (visits.stamp, (0..count).map(|i| i * 7919 % 100_000));
        for v in vertices.clone() {
            visits.reserve(1);
            assert!(visits.of(v).stamp < stamp);
            *visits.of(v) = Visit { vertex: v, stamp: stamp + v % 2, distance: 0.0, parent: v + 1 };
        }
        vertices.for_each(|v| assert_eq!((visits.of(v).parent, visits.of(v).stamp), (v + 1, stamp + v % 2)));
    }
}
