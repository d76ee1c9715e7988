//! Deriving instances: joining vertices and forbidding pairs. Costs carry over unchanged.

use super::{FORBIDDEN, Groups, Instance, Vertex, Weight, is_forbidden};

impl Instance {
    /// Joins the vertices with equal labels; the labels are `0..count` and join no forbidden pair.
    ///
    /// A clustering of the result costs exactly what it costs here when each vertex follows its label.
    pub fn contract(&self, labels: &[u32], count: usize) -> Instance {
        let groups = Groups::new(labels, count);
        let mut coarse = Instance { sizes: vec![0; count], unlisted: self.unlisted, ..Instance::default() };
        coarse.sources = vec![0; if self.has_sources() { count } else { 0 }];
        for (v, &label) in labels.iter().enumerate() {
            coarse.sizes[label as usize] += self.sizes[v];
            if self.has_sources() {
                coarse.sources[label as usize] |= self.sources[v];
            }
        }
        let capacity = self.targets.len().min(count * count);
        coarse.targets.reserve_exact(capacity);
        coarse.excesses.reserve_exact(capacity);
        coarse.offsets.reserve_exact(count + 1);
        coarse.offsets.push(0);

        let mut sums = RowSums::new(count);
        let mut twice_inside = 0;
        for (group, members) in (0..).zip(groups.iter()) {
            for &v in members {
                let (targets, excesses) = self.row(v);
                sums.add(targets.iter().map(|&u| labels[u as usize]), excesses);
            }
            sums.drain(|other, excess| {
                if other == group {
                    twice_inside += excess;
                } else {
                    let forbidden = is_forbidden(excess) || coarse.sources(group) & coarse.sources(other) != 0;
                    coarse.targets.push(other);
                    coarse.excesses.push(if forbidden { FORBIDDEN } else { excess });
                }
            });
            coarse.offsets.push(coarse.targets.len());
        }
        coarse.targets.shrink_to_fit();
        coarse.excesses.shrink_to_fit();
        let unlisted_inside = if self.unlisted == 0 { 0 } else { self.pairs_inside(labels) as Weight };
        coarse.singleton_cost = self.singleton_cost - twice_inside / 2 - self.unlisted * unlisted_inside;
        coarse
    }

    /// The same instance with these pairs forbidden.
    pub(crate) fn forbid(&self, pairs: impl Iterator<Item = (Vertex, Vertex)>) -> Instance {
        let listed = self.vertices().flat_map(|u| {
            let (targets, excesses) = self.row(u);
            targets.iter().zip(excesses).filter(move |&(&v, _)| u < v).map(move |(&v, &excess)| (u, v, excess))
        });
        let mut all: Vec<_> = pairs.map(|(u, v)| (u.min(v), u.max(v), FORBIDDEN)).chain(listed).collect();
        all.sort_by_key(|&(u, v, _)| (u, v));
        all.dedup_by_key(|&mut (u, v, _)| (u, v));
        let rows = Instance::from_excesses(self.sizes.clone(), all.iter().copied(), self.unlisted);
        Instance { sources: self.sources.clone(), singleton_cost: self.singleton_cost, ..rows }
    }
}

/// Sums the entries of several rows by target.
struct RowSums {
    sums: Vec<Weight>,
    seen: Vec<bool>,
    /// The first `len` are the targets seen; one spare slot lets `add` write without a branch.
    targets: Vec<u32>,
    len: usize,
}

impl RowSums {
    fn new(count: usize) -> Self {
        Self { sums: vec![0; count], seen: vec![false; count], targets: vec![0; count + 1], len: 0 }
    }

    #[inline]
    fn add(&mut self, targets: impl Iterator<Item = u32>, excesses: &[Weight]) {
        for (target, &excess) in targets.zip(excesses) {
            self.targets[self.len] = target;
            self.len += usize::from(!std::mem::replace(&mut self.seen[target as usize], true));
            self.sums[target as usize] = self.sums[target as usize].saturating_add(excess);
        }
    }

    /// Hands over the sums by ascending target, and starts afresh.
    #[inline]
    fn drain(&mut self, mut take: impl FnMut(u32, Weight)) {
        let targets = &mut self.targets[..std::mem::take(&mut self.len)];
        targets.sort_unstable();
        for &target in &*targets {
            self.seen[target as usize] = false;
            take(target, std::mem::take(&mut self.sums[target as usize]));
        }
    }
}
