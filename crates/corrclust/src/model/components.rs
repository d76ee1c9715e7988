//! Components of the positive pairs. No optimal cluster needs to span two, so each is solved alone.

use super::{Groups, Instance, UnionFind, Vertex};

impl Instance {
    /// The components of the positive pairs, numbered by smallest member.
    pub fn components(&self) -> Groups {
        let mut sets = UnionFind::new(self.vertex_count());
        self.pairs().filter(|&(_, _, w)| w > 0).for_each(|(u, v, _)| {
            sets.union(u, v);
        });
        let (labels, count) = sets.into_labels();
        Groups::new(&labels, count)
    }

    /// The instance on one group alone, with no base cost. Its vertices are the members in ascending order.
    /// `places` is [`Groups::places`].
    pub fn induced(&self, members: &[Vertex], places: &[(u32, u32)]) -> Instance {
        let entries = members.iter().map(|&v| self.listed(v).len()).sum();
        let mut part = Instance {
            offsets: Vec::with_capacity(members.len() + 1),
            targets: Vec::with_capacity(entries),
            excesses: Vec::with_capacity(entries),
            sizes: members.iter().map(|&v| self.size(v)).collect(),
            sources: members.iter().filter_map(|&v| self.sources.get(v as usize).copied()).collect(),
            unlisted: self.unlisted,
            singleton_cost: 0,
        };
        part.offsets.push(0);
        for &v in members {
            let (targets, excesses) = self.row(v);
            for (&u, &excess) in targets.iter().zip(excesses) {
                let (group, index) = places[u as usize];
                if group == places[v as usize].0 {
                    part.targets.push(index);
                    part.excesses.push(excess);
                }
            }
            part.offsets.push(part.targets.len());
        }
        part.singleton_cost = part.positive_weight();
        part
    }

    /// Whether a group holds no negative pair, so that as one cluster it costs nothing.
    /// `places` is [`Groups::places`].
    pub(crate) fn is_conflict_free(&self, members: &[Vertex], places: &[(u32, u32)]) -> bool {
        let mut sources = 0;
        members.iter().all(|&v| {
            let mut listed_inside = 0;
            for (u, w) in self.neighbours(v) {
                if places[u as usize].0 == places[v as usize].0 {
                    if w < 0 {
                        return false;
                    }
                    listed_inside += 1;
                }
            }
            let clash = sources & self.sources(v) != 0;
            sources |= self.sources(v);
            !clash && (self.unlisted == 0 || listed_inside + 1 == members.len())
        })
    }
}
