//! Components of the positive pairs. No optimal cluster needs to span two, so each is solved alone.

use super::blocks::spread;
use super::{Instance, MemberLists, SharedUnionFind, Vertex};
use crate::work::GOLDEN;

impl Instance {
    /// The components of the positive pairs, numbered by smallest member.
    pub fn components(&self) -> MemberLists {
        let (labels, count) = self.positive_sets().into_labels();
        MemberLists::new(&labels, count)
    }

    /// The same as sets, which can still be joined.
    pub(crate) fn positive_sets(&self) -> SharedUnionFind {
        let sets = SharedUnionFind::new(self.vertex_count());
        self.join_positive_pairs(&sets, |_| true, |_, _| true);
        sets
    }

    /// Joins the ends of the positive pairs whose later end `is_wanted`, and which pass a dearer test.
    pub(super) fn join_positive_pairs(
        &self,
        sets: &SharedUnionFind,
        is_wanted: impl Fn(Vertex) -> bool + Sync,
        test: impl Fn(Vertex, Vertex) -> bool + Sync,
    ) {
        // Each loop has no branch, so its cache misses overlap, and leaves less for the next.
        self.map_blocks(|block| {
            let (targets, excesses) = self.rows(block.clone());
            let (owners, mut entries, mut count) = (spread(&self.offsets, block, |v| v), vec![0; targets.len() + 1], 0);
            for (entry, ((&u, &v), &excess)) in (0_u32..).zip(owners.iter().zip(targets).zip(excesses)) {
                entries[count] = entry;
                count += usize::from((v < u) & (excess > 0) & is_wanted(u));
            }
            let (mut positive, mut kept) = (vec![(0, 0); count + 1], 0);
            for &entry in &entries[..count] {
                let (u, v, excess) = (owners[entry as usize], targets[entry as usize], excesses[entry as usize]);
                positive[kept] = (u, v);
                kept += usize::from(test(u, v) & (self.weight_of(u, v, excess) > 0));
            }
            sets.union_all(&positive[..kept]);
        });
    }

    /// Whether most vertices lie in components of more than `least` vertices, judging by a sample.
    pub(crate) fn has_large_components(&self, least: usize) -> bool {
        const SAMPLE: u32 = 16;
        let is_in_large = |start: Vertex| {
            let (mut met, mut queue) = (hashbrown::HashSet::<Vertex>::from_iter([start]), vec![start]);
            while let Some(v) = queue.pop().filter(|_| met.len() <= least) {
                let positive = self.neighbours(v).filter(|&(_, weight)| weight > 0).take(least);
                queue.extend(positive.map(|(u, _)| u).filter(|&u| met.insert(u)));
            }
            met.len() > least
        };
        let spread = |i: u32| ((u64::from(i.wrapping_mul(GOLDEN)) * self.vertex_count() as u64) >> 32) as Vertex;
        2 * (0..SAMPLE).filter(|&i| is_in_large(spread(i))).count() > SAMPLE as usize
    }

    /// Whether a component holds no negative pair, so that as one cluster it costs nothing.
    /// `places` is [`MemberLists::places`].
    pub(crate) fn is_conflict_free(&self, members: &[Vertex], places: &[(u32, u32)]) -> bool {
        let mut listed_products = 0;
        let attracts = members.iter().all(|&v| {
            let mut inside = self.neighbours(v).filter(|&(u, _)| places[u as usize].0 == places[v as usize].0);
            inside.all(|(u, w)| {
                listed_products += self.masses.product(u, v);
                w >= 0
            })
        });
        attracts
            && (self.unlisted == 0 || listed_products == self.masses.products_among(members))
            && self.loads.may_all_join(members)
    }
}
