//! What a search for paths knows of the vertices that it has reached. A search reaches few, so a large graph keeps them
//! in a hash table, which stays in the cache and costs a task no memory in proportion to the graph.

use std::hint::select_unpredictable;

use crate::model::Vertex;
use crate::work::GOLDEN;

/// Up to this many vertices each get a slot of their own, once the searches have done enough to pay for that.
const DIRECT_VERTICES: usize = 1 << 18;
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
    /// The sum of that over the earlier searches.
    taken_earlier: usize,
}

/// What a loop over a row needs of [`Visits`], which it can keep in registers.
pub struct Table<'a> {
    slots: &'a mut [Visit],
    hash: (u32, u32),
    stamp: u32,
}

impl Table<'_> {
    /// The visit of a vertex, or else the free slot where it belongs.
    #[inline]
    pub fn of(&mut self, v: Vertex) -> &mut Visit {
        let mut index = (v.wrapping_mul(self.hash.0) >> self.hash.1) as usize;
        // One test for both, since either alone is unpredictable.
        while select_unpredictable(self.slots[index].stamp < self.stamp, v, self.slots[index].vertex) != v {
            index = (index + 1) & (self.slots.len() - 1);
        }
        &mut self.slots[index]
    }
}

impl Visits {
    pub fn new(vertices: usize) -> Self {
        let mut this = Self { slots: Vec::new(), hash: (1, 0), vertices, stamp: 2, taken: 0, taken_earlier: 0 };
        this.rehash(LEAST_SLOTS);
        this
    }

    /// Forgets all visits.
    pub fn clear(&mut self) {
        self.stamp += 2;
        self.taken_earlier += std::mem::take(&mut self.taken);
        if self.slots.len() < self.vertices && self.vertices <= DIRECT_VERTICES.min(self.taken_earlier / 2) {
            self.rehash(self.vertices);
        }
    }

    /// The table, with room for this many more visits.
    #[inline]
    pub fn with_room(&mut self, more: usize) -> Table<'_> {
        self.taken += more;
        if (SPARSENESS * self.taken).min(self.vertices) > self.slots.len() {
            self.rehash(SPARSENESS * self.taken);
        }
        self.table()
    }

    /// The visit of a vertex that the search has reached.
    #[inline]
    pub fn get(&mut self, v: Vertex) -> Visit {
        *self.table().of(v)
    }

    #[inline]
    fn table(&mut self) -> Table<'_> {
        Table { slots: &mut self.slots, hash: self.hash, stamp: self.stamp }
    }

    #[cold]
    fn rehash(&mut self, least_slots: usize) {
        let count = least_slots.min(self.vertices).next_power_of_two();
        self.hash = if count >= self.vertices { (1, 0) } else { (GOLDEN, u32::BITS - count.ilog2()) };
        for visit in std::mem::replace(&mut self.slots, vec![Visit::default(); count]) {
            if visit.stamp >= self.stamp {
                *self.table().of(visit.vertex) = visit;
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
            let mut table = visits.with_room(1);
            assert!(table.of(v).stamp < stamp);
            *table.of(v) = Visit { vertex: v, stamp: stamp + v % 2, distance: 0.0, parent: v + 1 };
        }
        vertices.for_each(|v| assert_eq!((visits.get(v).parent, visits.get(v).stamp), (v + 1, stamp + v % 2)));
    }
}
