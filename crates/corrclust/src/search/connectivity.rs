//! The filter that keeps every cluster connected through the main pairs, for lifted multicut.
//!
//! A vertex joins only a cluster to which it has a main pair, and leaves only one that holds together without it.
//! Contracting connected parts of clusters keeps both conditions meaningful on every level, so the same moves also
//! merge and split clusters.

use crate::model::{Label, MainPairs, Vertex};
use crate::work::Meter;

pub struct Connectivity<'a> {
    main: &'a MainPairs,
    /// The vertices or clusters that the latest search has met have its number here.
    met: Vec<u64>,
    search: u64,
    queue: Vec<Vertex>,
}

impl<'a> Connectivity<'a> {
    pub fn new(main: &'a MainPairs, vertices: usize) -> Self {
        Self { main, met: vec![0; vertices], search: 0, queue: Vec::new() }
    }

    /// Notes the clusters with which `v` has a main pair, for [`Self::touches`].
    pub fn look_from(&mut self, v: Vertex, labels: &[Label]) {
        self.search += 1;
        self.main.at(v).iter().for_each(|&u| self.met[labels[u as usize] as usize] = self.search);
    }

    pub fn touches(&self, label: Label) -> bool {
        self.met[label as usize] == self.search
    }

    /// Whether a short search shows that the neighbours of `v` in its cluster reach each other without it.
    pub fn may_leave(&mut self, v: Vertex, labels: &[Label], meter: &Meter) -> bool {
        let neighbours = self.main.at(v);
        let is_fellow = |u: &Vertex| *u != v && labels[*u as usize] == labels[v as usize];
        let mut fellows = neighbours.iter().copied().filter(is_fellow);
        let Some(first) = fellows.next() else { return true };
        let (mut missing, mut visited, mut steps) = (fellows.count(), 0, 0);
        let most_steps = meter.tuning().connected_steps + 8 * neighbours.len();
        self.search += 1;
        self.met[first as usize] = self.search;
        self.queue.clear();
        self.queue.push(first);
        while missing > 0 && visited < self.queue.len() && steps < most_steps {
            let row = self.main.at(self.queue[visited]);
            let row = &row[..row.len().min(most_steps)];
            for u in row.iter().copied().filter(is_fellow) {
                if std::mem::replace(&mut self.met[u as usize], self.search) != self.search {
                    self.queue.push(u);
                    missing -= usize::from(neighbours.binary_search(&u).is_ok());
                }
            }
            (visited, steps) = (visited + 1, steps + row.len());
        }
        meter.spend(5 * steps);
        missing == 0
    }
}
