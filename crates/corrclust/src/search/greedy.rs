//! Greedy additive contraction: join the two supervertices with the most weight between them, until none attract.
//!
//! Heavy pairs are the likeliest to be right, and each join sums the evidence for the next. The method is GAEC of
//! Keuper and others, *Efficient decomposition of image and mesh graphs by lifted multicuts* (2015).

use std::collections::BinaryHeap;

use crate::model::{FORBIDDEN, Instance, Label, Merging, Vertex, Weight};
use crate::work::Meter;

/// The listed pairs between two supervertices.
#[derive(Clone, Copy)]
struct Bundle {
    /// Equal once the link lies inside a supervertex, or has been added to another.
    ends: [Vertex; 2],
    excess: Weight,
}

impl Bundle {
    fn is_live(self) -> bool {
        self.ends[0] != self.ends[1]
    }

    fn beyond(self, v: Vertex) -> Vertex {
        self.ends[0] ^ self.ends[1] ^ v
    }
}

struct Greedy<'a> {
    instance: &'a Instance,
    clusters: Merging<'a>,
    /// The links of each supervertex, some of them dead.
    around: Vec<Vec<u32>>,
    links: Vec<Bundle>,
    /// For each supervertex, a link that may lead to it from the supervertex that is growing.
    marks: Vec<u32>,
    salt: u32,
    /// Links that have grown heavier or were not, in the end, the heaviest.
    later: BinaryHeap<u64>,
}

/// The labels of the supervertices, on an instance with no fuzzy groups. `salt` decides ties.
pub fn contract_greedily(instance: &Instance, salt: u32, meter: &Meter) -> Vec<Label> {
    let mut greedy = Greedy::new(instance, salt);
    // The first entries are sorted once; only later ones go through the heap.
    let mut queue: Vec<u64> = (0..greedy.links.len() as u32).filter_map(|link| greedy.entry(link)).collect();
    queue.sort_unstable();
    meter.spend(30 * instance.pair_count());

    while !meter.interrupted()
        && let Some(top) = if greedy.later.peek() > queue.last() { greedy.later.pop() } else { queue.pop() }
    {
        let link = (top as u32 ^ salt).reverse_bits();
        match greedy.entry(link) {
            Some(entry) if entry == top => {
                let [a, b] = greedy.links[link as usize].ends;
                match greedy.clusters.may_join(a, b) {
                    true => meter.spend(100 + 3 * greedy.join(link)),
                    false => greedy.links[link as usize].excess = FORBIDDEN,
                }
            }
            Some(entry) if entry < top => greedy.later.push(entry),
            _ => {}
        }
    }
    greedy.clusters.into_labels()
}

impl<'a> Greedy<'a> {
    fn new(instance: &'a Instance, salt: u32) -> Self {
        let mut around: Vec<_> = instance.vertices().map(|v| Vec::with_capacity(instance.listed(v).len())).collect();
        let mut links = Vec::with_capacity(instance.pair_count());
        for u in instance.vertices() {
            let (targets, excesses) = instance.row(u);
            for (&v, &excess) in targets.iter().zip(excesses).skip(around[u as usize].len()) {
                around[u as usize].push(links.len() as u32);
                around[v as usize].push(links.len() as u32);
                links.push(Bundle { ends: [u, v], excess });
            }
        }
        let (clusters, marks) = (Merging::new(instance), vec![0; around.len()]);
        Self { instance, clusters, around, marks, links, salt, later: BinaryHeap::new() }
    }

    /// The place in the queue of a link whose supervertices attract: its rounded weight above its scrambled number.
    fn entry(&self, number: u32) -> Option<u64> {
        let link = Some(self.links[number as usize]).filter(|link| link.is_live() && link.excess > 0)?;
        let (unlisted, [a, b]) = (self.instance.unlisted(), link.ends);
        let weight = if unlisted == 0 { link.excess } else { link.excess + unlisted * self.clusters.product(a, b) };
        let entry = u64::from((weight as f32).to_bits()) << 32 | u64::from(number.reverse_bits() ^ self.salt);
        (weight > 0).then_some(entry)
    }

    /// Joins the ends of a link, and returns how many links that looked at.
    fn join(&mut self, link: u32) -> usize {
        let [a, b] = std::mem::take(&mut self.links[link as usize].ends);
        let [kept, gone] = if self.degree(a) < self.degree(b) { [b, a] } else { [a, b] };
        let mut moved = std::mem::take(&mut self.around[gone as usize]);
        self.clusters.merge(a, b);
        moved.retain(|&link| self.links[link as usize].is_live());

        // The links that the kept supervertex has already are found from its own side or from the others', whichever is
        // less.
        let from_others: usize = moved.iter().map(|&link| self.degree(self.links[link as usize].beyond(gone))).sum();
        let work = 8 * moved.len() + from_others.min(self.degree(kept));
        if self.degree(kept) <= from_others {
            self.drop_dead_links(kept);
            for &link in &self.around[kept as usize] {
                self.marks[self.links[link as usize].beyond(kept) as usize] = link;
            }
        } else {
            for &link in &moved {
                let other = self.links[link as usize].beyond(gone);
                self.drop_dead_links(other);
                let mut links = self.around[other as usize].iter().copied();
                let twin = links.find(|&link| self.links[link as usize].beyond(other) == kept);
                self.marks[other as usize] = twin.unwrap_or(link);
            }
        }
        moved.into_iter().for_each(|link| self.hand_over(link, gone, kept));
        work
    }

    fn hand_over(&mut self, number: u32, gone: Vertex, kept: Vertex) {
        let link = self.links[number as usize];
        let other = link.beyond(gone);
        let marked = self.marks[other as usize];
        let twin = &mut self.links[marked as usize];
        // A link that keeps its weight or loses some keeps its earlier entry too, which comes up soon enough.
        if twin.ends == [kept, other] || twin.ends == [other, kept] {
            twin.excess = twin.excess.saturating_add(link.excess);
            self.links[number as usize].ends = [0; 2];
            self.later.extend((link.excess > 0).then(|| self.entry(marked)).flatten());
        } else {
            self.links[number as usize].ends = [kept, other];
            self.around[kept as usize].push(number);
        }
    }

    fn degree(&self, v: Vertex) -> usize {
        self.around[v as usize].len()
    }

    fn drop_dead_links(&mut self, v: Vertex) {
        self.around[v as usize].retain(|&link| self.links[link as usize].is_live());
    }
}
