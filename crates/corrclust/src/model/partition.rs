//! Partitions of `0..n` in three forms: labels, member lists and a union-find forest.

use super::Vertex;

/// Renames labels to `0..count` in order of first appearance, and returns `count`.
pub fn renumber(labels: &mut [u32]) -> usize {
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

/// As [`renumber`], for labels of any size.
pub fn compact(labels: impl Iterator<Item = u32>) -> Vec<u32> {
    let mut names = hashbrown::HashMap::new();
    let name = |label| {
        let next = names.len() as u32;
        *names.entry(label).or_insert(next)
    };
    labels.map(name).collect()
}

/// The members of each label, ascending.
#[derive(Clone, Debug)]
pub struct Groups {
    starts: Vec<u32>,
    members: Vec<Vertex>,
}

impl Groups {
    /// Groups the vertices by their labels, which are below `count`.
    pub fn new(labels: &[u32], count: usize) -> Self {
        let mut starts = vec![0_u32; count + 2];
        for &label in labels {
            starts[label as usize + 2] += 1;
        }
        for i in 2..starts.len() {
            starts[i] += starts[i - 1];
        }
        let mut members = vec![0; labels.len()];
        for (v, &label) in (0..).zip(labels) {
            let slot = &mut starts[label as usize + 1];
            members[*slot as usize] = v;
            *slot += 1;
        }
        starts.pop();
        Self { starts, members }
    }

    /// The number of groups.
    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    /// The members of one group.
    pub fn members(&self, group: usize) -> &[Vertex] {
        &self.members[self.starts[group] as usize..self.starts[group + 1] as usize]
    }

    /// The members of each group in turn.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[Vertex]> {
        (0..self.count()).map(|group| self.members(group))
    }

    /// For each vertex, its group and its index among that group's members.
    pub fn places(&self) -> Vec<(u32, u32)> {
        let mut places = vec![(0, 0); self.members.len()];
        for (group, members) in (0..).zip(self.iter()) {
            for (index, &v) in (0..).zip(members) {
                places[v as usize] = (group, index);
            }
        }
        places
    }
}

/// Disjoint sets, each rooted at its smallest member.
#[derive(Clone, Debug)]
pub struct UnionFind {
    parents: Vec<Vertex>,
}

impl UnionFind {
    /// `count` sets of one.
    pub fn new(count: usize) -> Self {
        Self { parents: (0..count as Vertex).collect() }
    }

    /// The smallest member of the set of `v`.
    #[inline]
    pub fn find(&mut self, mut v: Vertex) -> Vertex {
        while self.parents[v as usize] != v {
            let grandparent = self.parents[self.parents[v as usize] as usize];
            self.parents[v as usize] = grandparent;
            v = grandparent;
        }
        v
    }

    /// Joins two sets; false if they were one already.
    #[inline]
    pub fn union(&mut self, u: Vertex, v: Vertex) -> bool {
        let (u, v) = (self.find(u), self.find(v));
        self.parents[u.max(v) as usize] = u.min(v);
        u != v
    }

    /// A label for each vertex, with the sets numbered by smallest member, and the number of sets.
    pub fn into_labels(self) -> (Vec<u32>, usize) {
        // A parent precedes its children, so it already holds its label when they ask.
        let (mut labels, mut count) = (self.parents, 0);
        for v in 0..labels.len() {
            let parent = labels[v] as usize;
            labels[v] = if parent == v { count } else { labels[parent] };
            count += u32::from(parent == v);
        }
        (labels, count as usize)
    }
}

/// Writes the labels of one group's members into those of all vertices, clear of every other group's.
pub fn embed(members: &[Vertex], labels: &[u32], all: &mut [u32]) {
    for (&v, &label) in members.iter().zip(labels) {
        all[v as usize] = members[label as usize];
    }
}
