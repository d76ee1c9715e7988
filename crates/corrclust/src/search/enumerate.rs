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
    /// For each vertex, the place of the first member of its cluster, which is connected.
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
    // The vertices are a component, but a part of them may hold pieces that weigh nothing to each other.
    if labels != [0; MAX_ENUMERATED] {
        labels = connected_pieces(labels, &weights[..members.len()]);
    }
    Enumerated { labels, cost, has_conflict }
}

fn connected_pieces(labels: [u8; MAX_ENUMERATED], weights: &[[Weight; MAX_ENUMERATED]]) -> [u8; MAX_ENUMERATED] {
    let mut pieces = std::array::from_fn(|v| v as u8);
    for (v, row) in weights.iter().enumerate() {
        for u in (0..v).filter(|&u| row[u] > 0 && labels[u] == labels[v]) {
            let (kept, gone) = (pieces[u].min(pieces[v]), pieces[u].max(pieces[v]));
            pieces = pieces.map(|piece| if piece == gone { kept } else { piece });
        }
    }
    pieces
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
        match weights.as_flattened().contains(&FORBIDDEN) {
            true => Self::summing(weights, |a, b| if a.min(b) <= IMPOSSIBLE { IMPOSSIBLE } else { a + b }),
            false => Self::summing(weights, |a, b| a + b),
        }
    }

    #[inline(always)]
    fn summing(weights: &[[Weight; MAX_ENUMERATED]], add: impl Fn(Weight, Weight) -> Weight) -> Self {
        // Each step doubles the sets that have a sum.
        let double = |sums: &mut [Weight], count: usize, term: &dyn Fn(usize) -> Weight| {
            let (without, with) = sums[..2 * count].split_at_mut(count);
            (0..count).for_each(|set| with[set] = add(without[set], term(set)));
        };
        let (mut inside, mut pulls) = ([0; SETS], [0; SETS / 2]);
        for (v, row) in weights.iter().enumerate() {
            for (u, &w) in row[..v].iter().enumerate() {
                debug_assert!(w == FORBIDDEN || w > IMPOSSIBLE);
                double(&mut pulls, 1 << u, &|_| w);
            }
            double(&mut inside, 1 << v, &|set| pulls[set]);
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
