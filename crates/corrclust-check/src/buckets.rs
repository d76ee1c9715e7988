//! Grouping items by a small key, in linear time.

/// Items in order of their keys. Those with one key keep the order they came in.
pub struct Buckets<T> {
    pub items: Vec<T>,
    /// Where each bucket starts, and where the last ends.
    pub starts: Vec<usize>,
}

impl<T: Copy + Default> Buckets<T> {
    /// Groups `(key, item)` entries whose keys are below `count`.
    pub fn new(count: usize, entries: impl Iterator<Item = (u32, T)> + Clone) -> Self {
        // Bucket k is counted at k + 2 and filled through k + 1, which leaves its start at k.
        let mut starts = vec![0; count + 2];
        entries.clone().for_each(|(key, _)| starts[key as usize + 2] += 1);
        (2..starts.len()).for_each(|i| starts[i] += starts[i - 1]);
        let mut items = vec![T::default(); starts[count + 1]];
        entries.for_each(|(key, item)| {
            let slot = &mut starts[key as usize + 1];
            items[*slot] = item;
            *slot += 1;
        });
        starts.pop();
        Self { items, starts }
    }

    pub fn get(&self, key: u32) -> &[T] {
        &self.items[self.starts[key as usize]..self.starts[key as usize + 1]]
    }

    /// Removes the last bucket, and gives memory back as the rest shrinks.
    pub fn pop(&mut self) -> Option<Vec<T>> {
        let &[.., start, _] = &self.starts[..] else { return None };
        self.starts.pop();
        if start == 0 {
            return Some(std::mem::take(&mut self.items));
        }
        let last = self.items.split_off(start);
        if self.items.len() < self.items.capacity() / 2 {
            self.items.shrink_to_fit();
        }
        Some(last)
    }
}

/// The connected components of `0..count` under these links, numbered by smallest member: a label for each
/// vertex, and how many there are.
pub fn components(count: usize, links: impl Iterator<Item = (u32, u32)>) -> (Vec<u32>, usize) {
    fn root(parents: &mut [u32], mut v: u32) -> u32 {
        while parents[v as usize] != v {
            parents[v as usize] = parents[parents[v as usize] as usize];
            v = parents[v as usize];
        }
        v
    }
    let mut parents: Vec<u32> = (0..count as u32).collect();
    for (u, v) in links {
        let (u, v) = (root(&mut parents, u), root(&mut parents, v));
        parents[u.max(v) as usize] = u.min(v);
    }
    let (mut labels, mut found) = (Vec::with_capacity(count), 0);
    for (v, parent) in (0..).zip(parents) {
        labels.push(if parent == v { found } else { labels[parent as usize] });
        found += u32::from(parent == v);
    }
    (labels, found as usize)
}
