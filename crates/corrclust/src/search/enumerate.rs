//! The optimum of a handful of vertices, by dynamic programming over their subsets.
//!
//! A partition that beats one cluster cuts negative weight in all, so one of its clusters has a negative cut. Only such
//! clusters are tried, and in most components there are few or none.

use crate::model::{FORBIDDEN, Instance, Vertex, Weight};

/// Up to here, trying everything is quicker than setting up a relaxation.
pub const MAX_ENUMERATED: usize = 8;
const SETS: usize = 1 << MAX_ENUMERATED;
/// The weight inside a set that holds a forbidden pair, or is too large.
const IMPOSSIBLE: Weight = Weight::MIN / 4;

/// An optimal clustering of a few vertices.
pub struct Enumerated {
    /// For each vertex, the place of one member of its cluster.
    pub labels: [u8; MAX_ENUMERATED],
    /// The weight among the vertices that it contradicts.
    pub cost: Weight,
    /// Whether any of their pairs is negative, or they are too many for one cluster.
    pub has_conflict: bool,
}

/// Solves the instance on at most [`MAX_ENUMERATED`] of its vertices, which ascend.
pub fn enumerate(instance: &Instance, members: &[Vertex]) -> Enumerated {
    let mut weights = [[0; MAX_ENUMERATED]; MAX_ENUMERATED];
    let (mut positive, mut has_conflict) = (0, false);
    for (i, &v) in members.iter().enumerate() {
        let (earlier, row) = (&members[..i], &mut weights[i]);
        earlier.iter().zip(&mut *row).for_each(|(&u, weight)| *weight = instance.weight_if_unlisted(u, v));
        for (u, w) in instance.neighbours(v).take_while(|&(u, _)| u < v) {
            let place = earlier.iter().filter(|&&member| member < u).count();
            row[place] = if members[place] == u { w } else { row[place] };
        }
        positive += row.iter().map(|&w| w.max(0)).sum::<Weight>();
        has_conflict |= row.iter().any(|&w| w < 0);
    }
    let (mut labels, loads) = ([0; MAX_ENUMERATED], instance.loads());
    let size =
        |set: usize| (0..members.len()).filter(|i| set >> i & 1 == 1).map(|i| loads.size(members[i])).sum::<u32>();
    let is_too_large = |set| size(set) > loads.limits().max_size;
    let mut left = (1 << members.len()) - 1;
    let has_no_room = !loads.are_free() && is_too_large(left);
    has_conflict |= has_no_room;
    if !has_conflict {
        return Enumerated { labels, cost: 0, has_conflict };
    }
    let mut table = Table::new(&weights[..members.len()]);
    (1..=left)
        .take_while(|_| has_no_room)
        .filter(|&set| is_too_large(set))
        .for_each(|set| table.inside[set] = IMPOSSIBLE);
    let cost = positive - table.kept(left);
    while left > 0 {
        let cluster = usize::from(table.choices[left]);
        (0..members.len()).filter(|i| cluster >> i & 1 == 1).for_each(|i| labels[i] = cluster.trailing_zeros() as u8);
        left ^= cluster;
    }
    Enumerated { labels, cost, has_conflict }
}

/// What is known of each set of vertices, which is indexed by its bits.
struct Table {
    inside: [Weight; SETS],
    /// The most weight that a partition of the set keeps, and one cluster of that partition; 0 if not known yet.
    kept: [Weight; SETS],
    choices: [u8; SETS],
}

impl Table {
    /// `weights` has, for each vertex, its weights to the earlier ones.
    fn new(weights: &[[Weight; MAX_ENUMERATED]]) -> Self {
        let add = |sum: Weight, w: Weight| if sum == IMPOSSIBLE || w <= IMPOSSIBLE { IMPOSSIBLE } else { sum + w };
        let (mut inside, mut pulls) = ([0; SETS], [0; SETS / 2]);
        for (v, row) in weights.iter().enumerate() {
            for (u, &w) in row[..v].iter().enumerate() {
                debug_assert!(w == FORBIDDEN || w > IMPOSSIBLE);
                (0..1 << u).for_each(|set| pulls[1 << u | set] = add(pulls[set], w));
            }
            (0..1 << v).for_each(|set| inside[1 << v | set] = add(inside[set], pulls[set]));
        }
        Self { inside, kept: [0; SETS], choices: [0; SETS] }
    }

    fn kept(&mut self, set: usize) -> Weight {
        if self.choices[set] == 0 {
            let (whole, mut cluster) = (self.inside[set], set);
            let mut best = (whole, set);
            // A vertex alone can always be cut from a set that is impossible as a whole.
            while let smaller @ 1.. = (cluster - 1) & set {
                cluster = smaller;
                let (inside, rest) = (self.inside[cluster], set ^ cluster);
                if inside + self.inside[rest] > whole || whole == IMPOSSIBLE && inside > IMPOSSIBLE {
                    best = best.max((inside + self.kept(rest), cluster));
                }
            }
            (self.kept[set], self.choices[set]) = (best.0, best.1 as u8);
        }
        self.kept[set]
    }
}
