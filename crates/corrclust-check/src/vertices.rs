//! What the vertices carry: masses and groups, which weigh the unlisted pairs, and sets and sizes, which forbid some.

use crate::Limits;

#[derive(Default)]
pub struct Vertices {
    /// They sum to less than 2^63.
    pub masses: Vec<i64>,
    /// Each vertex's `(group, mass in that group)`, by ascending group. Empty if there are no groups.
    pub groups: Vec<Vec<(u32, i64)>>,
    /// Whether the groups are the outgoing and incoming sides of layers: `2 * layer` and `2 * layer + 1`.
    pub is_layered: bool,
    /// The sets of each vertex of which no cluster holds two members, ascending. Empty if there are none.
    pub sets: Vec<Vec<u64>>,
    /// How many vertices of the problem each stands for. Empty if there is no limit.
    pub sizes: Vec<i64>,
    pub limits: Limits,
}

impl Vertices {
    /// Whether two vertices share a set, or are too large together.
    pub fn clash(&self, u: u32, v: u32) -> bool {
        let share_a_set = || {
            let (a, b) = (&self.sets[u as usize], &self.sets[v as usize]);
            let (short, long) = if a.len() <= b.len() { (a, b) } else { (b, a) };
            short.iter().any(|set| long.binary_search(set).is_ok())
        };
        !self.sets.is_empty() && share_a_set()
            || !self.sizes.is_empty() && self.sizes[u as usize] + self.sizes[v as usize] > self.limits.max_size.into()
    }

    /// The product of two masses, less the part that lies within groups. In layers, it is only the part between the two
    /// sides of each.
    pub fn mass_between(&self, u: u32, v: u32) -> i128 {
        if self.is_layered {
            return dot_by(&self.groups[u as usize], &self.groups[v as usize], |side| side ^ 1);
        }
        let all = i128::from(self.masses[u as usize]) * i128::from(self.masses[v as usize]);
        if self.groups.is_empty() { all } else { all - sparse_dot(&self.groups[u as usize], &self.groups[v as usize]) }
    }

    /// The sum of each vertex's mass with itself. Joining two vertices adds twice the mass between them.
    pub fn mass_within(&self) -> i128 {
        (0..self.masses.len() as u32).map(|v| self.mass_between(v, v)).sum()
    }

    /// Joins the vertices with equal labels; none if two of them share a set, or they are too large.
    pub fn join(&self, labels: &[u32], count: usize) -> Option<Self> {
        let mut joined = Self {
            masses: vec![0; count],
            groups: vec![Vec::new(); count.min(self.groups.len())],
            is_layered: self.is_layered,
            sets: vec![Vec::new(); count.min(self.sets.len())],
            sizes: vec![0; count.min(self.sizes.len())],
            limits: self.limits,
        };
        for (&label, &mass) in labels.iter().zip(&self.masses) {
            joined.masses[label as usize] += mass;
        }
        for (&label, own) in labels.iter().zip(&self.groups) {
            joined.groups[label as usize].extend(own);
        }
        for groups in &mut joined.groups {
            groups.sort_unstable();
            groups.dedup_by(|next, kept| {
                kept.1 += if next.0 == kept.0 { next.1 } else { 0 };
                next.0 == kept.0
            });
        }
        labels.iter().zip(&self.sets).for_each(|(&label, own)| joined.sets[label as usize].extend(own));
        joined.sets.iter_mut().for_each(|sets| sets.sort_unstable());
        labels.iter().zip(&self.sizes).for_each(|(&label, &size)| joined.sizes[label as usize] += size);
        let are_distinct = joined.sets.iter().all(|sets| sets.is_sorted_by(|a, b| a < b));
        (are_distinct && joined.sizes.iter().all(|&size| size <= self.limits.max_size.into())).then_some(joined)
    }

    /// Some of the vertices, in the order given. Their clusters may have other members, so only the largest size holds.
    pub fn select(&self, members: &[u32]) -> Self {
        fn pick<T: Clone>(all: &[T], members: &[u32]) -> Vec<T> {
            members.iter().filter_map(|&v| all.get(v as usize).cloned()).collect()
        }
        Self {
            masses: pick(&self.masses, members),
            groups: pick(&self.groups, members),
            is_layered: self.is_layered,
            sets: pick(&self.sets, members),
            sizes: pick(&self.sizes, members),
            limits: Limits { max_size: self.limits.max_size, ..Limits::NONE },
        }
    }

    /// How many vertices and memberships of groups and sets there are.
    pub fn size(&self) -> usize {
        self.masses.len()
            + self.groups.iter().map(Vec::len).sum::<usize>()
            + self.sets.iter().map(Vec::len).sum::<usize>()
    }
}

/// The scalar product of two vectors, each given as `(index, value)` by ascending index.
pub fn sparse_dot(a: &[(u32, i64)], b: &[(u32, i64)]) -> i128 {
    dot_by(a, b, |index| index)
}

/// The same, if each index is paired with its `partner`, whose partner it is in turn.
fn dot_by(a: &[(u32, i64)], b: &[(u32, i64)], partner: impl Fn(u32) -> u32) -> i128 {
    let (short, long) = if a.len() <= b.len() { (a, b) } else { (b, a) };
    let products = short.iter().filter_map(|&(index, value)| {
        let place = long.binary_search_by_key(&partner(index), |entry| entry.0).ok()?;
        Some(i128::from(value) * i128::from(long[place].1))
    });
    products.sum()
}
