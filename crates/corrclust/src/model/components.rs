//! Components of the positive pairs. No optimal cluster needs to span two, so each is solved alone.

use super::{Instance, MemberLists, SharedUnionFind, Vertex};

impl Instance {
    /// The components of the positive pairs, numbered by smallest member.
    pub fn components(&self) -> MemberLists {
        let (labels, count) = self.positive_sets().into_labels();
        MemberLists::new(&labels, count)
    }

    /// The same as sets, which can still be joined.
    pub(crate) fn positive_sets(&self) -> SharedUnionFind {
        let sets = SharedUnionFind::new(self.vertex_count());
        self.map_blocks(|block| {
            let (mut positive, mut count) = (vec![(0, 0); self.rows(block.clone()).0.len() + 1], 0);
            for (u, v, w) in self.entries(block) {
                positive[count] = (u, v);
                count += usize::from((v < u) & (w > 0));
            }
            sets.union_all(&positive[..count]);
        });
        sets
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
