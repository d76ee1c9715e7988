//! What the vertices carry: masses, groups and layers, which weigh the unlisted pairs, and sources, which forbid some.

/// One bit for each source.
pub type Sources = u128;

#[derive(Default)]
pub struct Vertices {
    /// They sum to less than 2^63.
    pub masses: Vec<i64>,
    /// Each vertex's `(group, mass in that group)`, by ascending group. Empty if there are no groups.
    pub groups: Vec<Vec<(u32, i64)>>,
    /// Whether the groups are the outgoing and incoming sides of layers: `2 * layer` and `2 * layer + 1`.
    pub is_layered: bool,
    /// Empty if that rule is off.
    pub sources: Vec<Sources>,
}

impl Vertices {
    pub fn share_a_source(&self, u: u32, v: u32) -> bool {
        !self.sources.is_empty() && self.sources[u as usize] & self.sources[v as usize] != 0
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

    /// Joins the vertices with equal labels; none if two of them share a source.
    pub fn join(&self, labels: &[u32], count: usize) -> Option<Self> {
        let mut joined = Self {
            masses: vec![0; count],
            groups: vec![Vec::new(); count.min(self.groups.len())],
            is_layered: self.is_layered,
            sources: vec![0; count.min(self.sources.len())],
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
        for (&label, &own) in labels.iter().zip(&self.sources) {
            if joined.sources[label as usize] & own != 0 {
                return None;
            }
            joined.sources[label as usize] |= own;
        }
        Some(joined)
    }

    /// Some of the vertices, in the order given.
    pub fn select(&self, members: &[u32]) -> Self {
        fn pick<T: Clone>(all: &[T], members: &[u32]) -> Vec<T> {
            members.iter().filter_map(|&v| all.get(v as usize).cloned()).collect()
        }
        Self {
            masses: pick(&self.masses, members),
            groups: pick(&self.groups, members),
            is_layered: self.is_layered,
            sources: pick(&self.sources, members),
        }
    }

    /// How many vertices and memberships of groups there are.
    pub fn size(&self) -> usize {
        self.masses.len() + self.groups.iter().map(Vec::len).sum::<usize>()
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
