//! Short paths in the support, where an edge has the length `1 - x`. They are sought from both ends at once, with
//! bounded effort, and with buckets in place of a heap. Tasks share the support, and each copies only the rows that
//! it changes.

use hashbrown::HashMap;

use super::point::Support;
use super::visits::{Visit, Visits};
use crate::model::Vertex;

/// Distances, which are below 1, fall into this many buckets.
const BUCKETS: usize = 32;
const WIDTH: f32 = 1.0 / BUCKETS as f32;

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

    /// Fetches the rows of the vertices that come next.
    #[inline]
    fn prefetch(&self, support: &Support) {
        let following = &self.buckets[self.used.trailing_zeros() as usize][self.done..];
        following.iter().take(2).for_each(|&(v, _)| support.prefetch_row(v));
        following.iter().skip(2).take(2).for_each(|&(v, _)| support.prefetch_start(v));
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

/// The support as one task sees it.
struct Edges<'a> {
    support: &'a Support,
    changed: Vec<(Vertex, f32)>,
    /// Where each changed row begins.
    starts: HashMap<Vertex, u32>,
}

impl Edges<'_> {
    #[inline]
    fn row(&self, v: Vertex) -> &[(Vertex, f32)] {
        let row = self.support.row(v);
        self.starts.get(&v).map_or(row, |&start| &self.changed[start as usize..][..row.len()])
    }

    fn lower(&mut self, from: Vertex, to: Vertex, by: f32) {
        let row = self.support.row(from);
        let Some(place) = Support::find(row, to) else { return };
        let start = *self.starts.entry(from).or_insert_with(|| {
            self.changed.extend_from_slice(row);
            (self.changed.len() - row.len()) as u32
        });
        self.changed[start as usize + place].1 -= by;
    }
}

pub struct Paths<'a> {
    edges: Edges<'a>,
    /// The path that the latest search found, if any.
    pub path: Vec<Vertex>,
    visits: Visits,
    queues: [Queue; 2],
    hop: f32,
    slack: f32,
}

impl<'a> Paths<'a> {
    /// A search for shortest paths.
    pub fn exact(support: &'a Support) -> Self {
        let (changed, starts, path, queues) = Default::default();
        let (edges, visits) = (Edges { support, changed, starts }, Visits::new(support.vertex_count()));
        Self { edges, path, visits, queues, hop: 0.0, slack: 0.0 }
    }

    /// A search that settles for nearly shortest paths, in which each edge is longer by `hop`.
    pub fn rough(support: &'a Support, hop: f32) -> Self {
        Self { hop, slack: 3.0 * WIDTH, ..Self::exact(support) }
    }

    /// Lowers the value of an edge for this task's later searches.
    pub fn lower(&mut self, u: Vertex, v: Vertex, by: f32) {
        self.edges.lower(u, v, by);
        self.edges.lower(v, u, by);
    }

    fn start(&mut self, side: usize, v: Vertex) {
        let stamp = self.visits.stamp + side as u32;
        *self.visits.with_room(1).of(v) = Visit { vertex: v, stamp, distance: 0.0, parent: v };
        self.queues[side].clear();
        self.queues[side].push(v, 0.0);
    }

    /// Grows a tree of paths shorter than `limit` from one vertex, over at most `effort` edges, and returns how many it
    /// used. Lists the vertices that are two edges away or more, with their distances.
    pub fn explore(&mut self, root: Vertex, limit: f32, effort: usize, reached: &mut Vec<(Vertex, f32)>) -> usize {
        self.visits.clear();
        self.start(0, root);
        reached.clear();
        let (mut scanned, stamp, hop, least_gain) = (0, self.visits.stamp, self.hop, self.slack / 4.0);
        while let Some((v, distance, _)) = self.queues[0].peek() {
            self.queues[0].done += 1;
            let visit = self.visits.get(v);
            if distance > visit.distance {
                continue;
            }
            reached.extend((visit.parent != root).then_some((v, distance)));
            if distance + hop >= limit || scanned + self.edges.support.row(v).len() > effort {
                continue;
            }
            self.queues[0].prefetch(self.edges.support);
            let row = self.edges.row(v);
            scanned += 4 + row.len();
            let mut visits = self.visits.with_room(row.len());
            for (u, further) in row.iter().map(|&(u, x)| (u, distance + (1.0 - x) + hop)).filter(|end| end.1 < limit) {
                let visit = visits.of(u);
                if visit.stamp != stamp || further + least_gain < visit.distance {
                    *visit = Visit { vertex: u, stamp, distance: further, parent: v };
                    self.queues[0].push(u, further);
                }
            }
        }
        scanned + 4 * reached.len()
    }

    /// Leaves in `path` the way from a vertex to the root of the latest tree. Says whether all its edges are still
    /// shorter than 1.
    pub fn trace(&mut self, v: Vertex) -> bool {
        self.path.clear();
        self.extend_path(v);
        self.path.windows(2).all(|edge| {
            let row = self.edges.row(edge[0]);
            Support::find(row, edge[1]).is_some_and(|place| row[place].1 > 0.0)
        })
    }

    fn extend_path(&mut self, v: Vertex) {
        let parent = |&v: &Vertex| Some(self.visits.get(v).parent).filter(|&parent| parent != v);
        self.path.extend(std::iter::successors(Some(v), parent));
    }

    /// Leaves a path shorter than `limit` in `path`, if it finds one within `effort` edges.
    /// Returns its length, or else `limit`, and the edges used.
    pub fn search(&mut self, ends: [Vertex; 2], mut limit: f32, effort: usize) -> (f32, usize) {
        self.visits.clear();
        self.path.clear();
        ends.into_iter().enumerate().for_each(|(side, v)| self.start(side, v));
        let (mut scanned, mut meeting, mut margin) = ([0, 0], None, self.hop);
        while let [Some(a), Some(b)] = self.queues.each_mut().map(Queue::peek) {
            if a.2 + b.2 + margin >= limit || scanned[0] + scanned[1] > effort {
                break;
            }
            let length = |v| self.edges.support.row(v).len();
            let side = usize::from(scanned[1] + length(b.0) < scanned[0] + length(a.0));
            let ((v, distance, _), (.., beyond)) = if side == 0 { (a, b) } else { (b, a) };
            let (queue, stamp) = (&mut self.queues[side], self.visits.stamp + side as u32);
            queue.done += 1;
            queue.prefetch(self.edges.support);
            if distance > self.visits.get(v).distance {
                continue;
            }
            let row = self.edges.row(v);
            scanned[side] += 4 + row.len();
            let (mut visits, hop, slack) = (self.visits.with_room(row.len()), self.hop, self.slack);
            for &(u, x) in row {
                let (further, visit) = (distance + (1.0 - x) + hop, visits.of(u));
                if visit.stamp == stamp ^ 1 {
                    if further + visit.distance < limit {
                        (limit, meeting, margin) = (further + visit.distance, Some([v, u]), hop + slack);
                    }
                } else if further + beyond < limit && (visit.stamp != stamp || further + slack / 4.0 < visit.distance) {
                    *visit = Visit { vertex: u, stamp, distance: further, parent: v };
                    queue.push(u, further);
                }
            }
        }
        for v in meeting.into_iter().flatten() {
            self.path.reverse();
            self.extend_path(v);
        }
        (limit, scanned[0] + scanned[1])
    }
}
