//! Short paths in the support, where an edge has the length `1 - x`. They are sought from both ends at once, with
//! bounded effort, and with buckets in place of a heap.

use super::point::Support;
use crate::model::Vertex;

/// Distances, which are below 1, fall into this many buckets.
const BUCKETS: usize = 32;
const WIDTH: f32 = 1.0 / BUCKETS as f32;

#[derive(Clone, Copy, Default)]
struct Visit {
    /// Twice the number of the search that came here, plus its side.
    stamp: u32,
    distance: f32,
    parent: Vertex,
}

/// Vertices by rough distance, and first come first served within a bucket.
#[derive(Default)]
struct Queue {
    buckets: [Vec<(Vertex, f32)>; BUCKETS],
    /// A bit for each bucket that is not empty.
    used: u32,
    /// How many of the first bucket are done.
    done: usize,
}

impl Queue {
    fn clear(&mut self) {
        while self.used != 0 {
            self.drop_first_bucket();
        }
    }

    fn drop_first_bucket(&mut self) {
        self.buckets[self.used.trailing_zeros() as usize].clear();
        (self.used, self.done) = (self.used & (self.used - 1), 0);
    }

    /// The distance is not below that of the latest vertex taken.
    #[inline]
    fn push(&mut self, v: Vertex, distance: f32) {
        let bucket = ((distance * BUCKETS as f32) as usize).min(BUCKETS - 1);
        self.buckets[bucket].push((v, distance));
        self.used |= 1 << bucket;
    }

    /// The next vertex, its distance, and the least distance that any vertex in the queue can have.
    #[inline]
    fn peek(&mut self) -> Option<(Vertex, f32, f32)> {
        if self.buckets.get(self.used.trailing_zeros() as usize)?.len() == self.done {
            self.drop_first_bucket();
        }
        let bucket = self.used.trailing_zeros() as usize;
        let (v, distance) = self.buckets.get(bucket)?[self.done];
        Some((v, distance, bucket as f32 * WIDTH))
    }
}

pub struct Paths {
    pub support: Support,
    /// The path that the latest search found, if any.
    pub path: Vec<Vertex>,
    visits: Vec<Visit>,
    stamp: u32,
    queues: [Queue; 2],
    hop: f32,
    slack: f32,
}

impl Paths {
    /// A search for shortest paths.
    pub fn exact(support: Support) -> Self {
        let visits = vec![Visit::default(); support.vertex_count()];
        Self { support, path: Vec::new(), visits, stamp: 0, queues: Default::default(), hop: 0.0, slack: 0.0 }
    }

    /// A search that settles for nearly shortest paths, in which each edge is longer by `hop`.
    pub fn rough(support: Support, hop: f32) -> Self {
        Self { hop, slack: 3.0 * WIDTH, ..Self::exact(support) }
    }

    /// Leaves a path shorter than `limit` in `path`, if it finds one within `effort` edges.
    /// Returns its length, or else `limit`, and the edges used.
    pub fn search(&mut self, ends: [Vertex; 2], mut limit: f32, effort: usize) -> (f32, usize) {
        self.stamp += 2;
        self.path.clear();
        for (side, v) in ends.into_iter().enumerate() {
            self.visits[v as usize] = Visit { stamp: self.stamp + side as u32, distance: 0.0, parent: v };
            self.queues[side].clear();
            self.queues[side].push(v, 0.0);
        }
        let (mut scanned, mut meeting, mut margin) = ([0, 0], None, self.hop);
        while let [Some(a), Some(b)] = self.queues.each_mut().map(Queue::peek) {
            if a.2 + b.2 + margin >= limit || scanned[0] + scanned[1] > effort {
                break;
            }
            let side = usize::from(scanned[1] + self.support.row(b.0).len() < scanned[0] + self.support.row(a.0).len());
            let ((v, distance, _), (.., beyond)) = if side == 0 { (a, b) } else { (b, a) };
            let (queue, stamp) = (&mut self.queues[side], self.stamp + side as u32);
            queue.done += 1;
            if distance > self.visits[v as usize].distance {
                continue;
            }
            scanned[side] += 4 + self.support.row(v).len();
            for &(u, x) in self.support.row(v) {
                let (further, visit) = (distance + (1.0 - x) + self.hop, &mut self.visits[u as usize]);
                if visit.stamp == stamp ^ 1 {
                    if further + visit.distance < limit {
                        (limit, meeting, margin) = (further + visit.distance, Some([v, u]), self.hop + self.slack);
                    }
                } else if further + beyond < limit
                    && (visit.stamp != stamp || further + self.slack / 4.0 < visit.distance)
                {
                    *visit = Visit { stamp, distance: further, parent: v };
                    queue.push(u, further);
                }
            }
        }
        for v in meeting.into_iter().flatten() {
            self.path.reverse();
            let parent = |&v: &Vertex| Some(self.visits[v as usize].parent).filter(|&parent| parent != v);
            self.path.extend(std::iter::successors(Some(v), parent));
        }
        (limit, scanned[0] + scanned[1])
    }
}
