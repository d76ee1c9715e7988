//! Partitions of `0..n` as labels and as lists of members.

use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::{Label, SharedUnionFind, Vertex};
use crate::work::parallel::{self, GRAIN};

/// From this many vertices on, the methods that take more passes but use all threads are quicker.
const MANY_VERTICES: usize = 8 * GRAIN;
/// Members are first dealt into at most this many buckets of labels.
const MAX_BUCKETS: usize = 256;

/// Renames labels to `0..count` in order of first appearance, and returns `count`.
pub fn renumber(labels: &mut [Label]) -> usize {
    if labels.len() >= MANY_VERTICES && parallel::thread_count() > 1 {
        return renumber_many(labels);
    }
    let mut names = vec![u32::MAX; labels.iter().max().map_or(0, |&most| most as usize + 1)];
    let mut count = 0;
    for label in labels {
        let name = &mut names[*label as usize];
        if *name == u32::MAX {
            *name = count;
            count += 1;
        }
        *label = *name;
    }
    count as usize
}

fn renumber_many(labels: &mut [Label]) -> usize {
    let most = parallel::map_chunks(labels, GRAIN, |_, chunk| chunk.iter().copied().fold(0, u32::max))
        .into_iter()
        .fold(0, u32::max);
    // The complement of each label's first vertex, so that zeroed memory stands for none.
    let firsts: Vec<AtomicU32> = vec![0; most as usize + 1].into_iter().map(AtomicU32::new).collect();
    parallel::map_chunks(labels, GRAIN, |first, chunk| {
        for (v, &label) in (first as Vertex..).zip(&*chunk) {
            if firsts[label as usize].load(Relaxed) < !v {
                firsts[label as usize].fetch_max(!v, Relaxed);
            }
        }
    });
    let roots = parallel::collect(labels.len(), |v| !firsts[labels[v] as usize].load(Relaxed));
    let (names, count) = SharedUnionFind::from_roots(roots).into_labels();
    parallel::map_chunks(labels, GRAIN, |first, chunk| chunk.copy_from_slice(&names[first..][..chunk.len()]));
    count
}

/// As [`renumber`], for labels of any size or kind.
pub fn compact(labels: impl Iterator<Item: std::hash::Hash + Eq>) -> Vec<u32> {
    let mut names = hashbrown::HashMap::new();
    let name = |label| {
        let next = names.len() as u32;
        *names.entry(label).or_insert(next)
    };
    labels.map(name).collect()
}

/// The members of each label, ascending.
#[derive(Clone, Debug)]
pub struct MemberLists {
    starts: Vec<u32>,
    members: Vec<Vertex>,
}

impl MemberLists {
    /// Lists the vertices by their labels, which are below `count`.
    pub fn new(labels: &[Label], count: usize) -> Self {
        let (mut starts, mut members) = (vec![0; count + 1], vec![0; labels.len()]);
        if labels.len() < MANY_VERTICES {
            sort_by_label(labels.iter().copied().zip(0..), 0, &mut starts[1..], &mut members);
            return Self { starts, members };
        }
        // Each task sorts its vertices into buckets of labels, and then each bucket gathers its pieces.
        let width = count.div_ceil(MAX_BUCKETS).next_power_of_two();
        let dealt = parallel::map_ranges(labels.len(), labels.len().div_ceil(MAX_BUCKETS).max(GRAIN), |range| {
            let (mut ends, mut entries) = (vec![0; count.div_ceil(width) + 1], vec![(0, 0); range.len()]);
            let bucketed = range.map(|v| (labels[v] >> width.ilog2(), (labels[v] & (width as u32 - 1), v as Vertex)));
            sort_by_label(bucketed, 0, &mut ends[1..], &mut entries);
            (ends, entries)
        });
        let pieces = |bucket: usize| {
            dealt.iter().map(move |(ends, entries)| &entries[ends[bucket] as usize..ends[bucket + 1] as usize])
        };
        let lengths: Vec<usize> =
            (0..count.div_ceil(width)).map(|bucket| pieces(bucket).map(<[_]>::len).sum()).collect();
        let firsts = parallel::starts(lengths.iter().map(|&length| length as u32));
        let tasks =
            starts[1..].chunks_mut(width).zip(parallel::pieces(&mut members, lengths.iter().copied())).zip(firsts);
        parallel::map_tasks(tasks.enumerate(), |(bucket, ((ends, members), first))| {
            sort_by_label(pieces(bucket).flatten().copied(), first, ends, members);
        });
        Self { starts, members }
    }

    /// The number of lists.
    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    /// The members of one list.
    pub fn members(&self, list: usize) -> &[Vertex] {
        &self.members[self.starts[list] as usize..self.starts[list + 1] as usize]
    }

    /// The members of a range of lists, one after another.
    pub(crate) fn members_of(&self, lists: Range<usize>) -> &[Vertex] {
        &self.members[self.starts[lists.start] as usize..self.starts[lists.end] as usize]
    }

    /// The members of each list in turn.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[Vertex]> {
        (0..self.count()).map(|list| self.members(list))
    }

    /// Ranges of lists that cover them all, each with about this many members.
    pub(crate) fn ranges(&self, members: usize) -> Vec<Range<usize>> {
        let (mut ranges, mut first) = (Vec::new(), 0);
        while first < self.count() {
            let enough = self.starts[first] as usize + members;
            let end = self.starts.partition_point(|&start| (start as usize) < enough).clamp(first + 1, self.count());
            ranges.push(first..end);
            first = end;
        }
        ranges
    }

    /// For each vertex, its list and its index there.
    pub fn places(&self) -> Vec<(u32, u32)> {
        let atomic = |(list, index)| (AtomicU32::new(list), AtomicU32::new(index));
        let places: Vec<_> = vec![(0, 0); self.members.len()].into_iter().map(atomic).collect();
        parallel::map_tasks(self.ranges(GRAIN), |lists| {
            for list in lists {
                for (index, &v) in (0..).zip(self.members(list)) {
                    places[v as usize].0.store(list as u32, Relaxed);
                    places[v as usize].1.store(index, Relaxed);
                }
            }
        });
        places.into_iter().map(|(list, index)| (list.into_inner(), index.into_inner())).collect()
    }
}

/// A stable counting sort of labelled items. Notes where each label's items end, if they begin at `first`.
fn sort_by_label<T>(items: impl Iterator<Item = (u32, T)> + Clone, first: u32, ends: &mut [u32], sorted: &mut [T]) {
    items.clone().for_each(|(label, _)| ends[label as usize] += 1);
    let mut next = first;
    for end in &mut *ends {
        next += std::mem::replace(end, next);
    }
    items.for_each(|(label, item)| {
        sorted[(ends[label as usize] - first) as usize] = item;
        ends[label as usize] += 1;
    });
}

/// Writes the labels of one list's members into those of all vertices, clear of every other list's.
pub fn embed(members: &[Vertex], labels: &[Label], all: &mut [u32]) {
    for (&v, &label) in members.iter().zip(labels) {
        all[v as usize] = members[label as usize];
    }
}
