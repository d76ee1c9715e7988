//! Deriving instances: joining vertices and forbidding pairs. Costs carry over unchanged.

use std::ops::Range;
use std::sync::Arc;

use super::{FORBIDDEN, Instance, Label, Loads, MemberLists, Sums, Vertex, Weight, is_forbidden};
use crate::work::parallel::{self, GRAIN};

/// Each thread builds this many blocks before those are copied into place, which bounds the memory held twice.
const BLOCKS_PER_THREAD: usize = 48;

/// Consecutive rows of an instance in the making.
#[derive(Default)]
pub(crate) struct RowBlock<E = Weight> {
    /// Where each row ends, counted from the start of the block.
    pub ends: Vec<usize>,
    pub targets: Vec<Vertex>,
    pub excesses: Vec<E>,
    /// The excess of the pairs that were joined, counted from both ends.
    twice_inside: Weight,
}

impl RowBlock {
    fn with_capacity(rows: usize, entries: usize) -> Self {
        let (targets, excesses) = (Vec::with_capacity(entries), Vec::with_capacity(entries));
        Self { ends: Vec::with_capacity(rows + 1), targets, excesses, twice_inside: 0 }
    }

    #[inline]
    fn push(&mut self, target: Vertex, excess: Weight) {
        self.targets.push(target);
        self.excesses.push(excess);
    }

    fn end_row(&mut self) {
        self.ends.push(self.targets.len());
    }
}

/// The rows of some vertices with labels in place of their targets. They are fetched in batches, whose cache misses
/// overlap.
struct LabelledRows<'a> {
    instance: &'a Instance,
    labels: &'a [Label],
    vertices: &'a [Vertex],
    fetched: Vec<u32>,
    /// How many rows of the batch are left, and where the next begins.
    rows_left: usize,
    next: usize,
}

impl<'a> LabelledRows<'a> {
    const BATCH: usize = 64;

    fn new(instance: &'a Instance, labels: &'a [Label], vertices: &'a [Vertex]) -> Self {
        Self { instance, labels, vertices, fetched: Vec::new(), rows_left: 0, next: 0 }
    }

    #[inline]
    fn next(&mut self) -> (&[u32], &[Weight]) {
        if self.rows_left == 0 {
            let (batch, later) = self.vertices.split_at(self.vertices.len().min(Self::BATCH));
            self.instance.fetch_rows(&later[..later.len().min(Self::BATCH)]);
            self.fetched.clear();
            batch.iter().for_each(|&v| self.fetched.extend_from_slice(self.instance.listed(v)));
            self.fetched.iter_mut().for_each(|entry| *entry = self.labels[*entry as usize]);
            (self.rows_left, self.next) = (batch.len(), 0);
        }
        self.vertices.get(Self::BATCH).inspect(|&&later| self.instance.fetch_around(later, self.labels));
        let excesses = self.instance.row(*self.vertices.split_off_first().expect("a row is left")).1;
        (self.rows_left, self.next) = (self.rows_left - 1, self.next + excesses.len());
        (&self.fetched[self.next - excesses.len()..self.next], excesses)
    }
}

impl Instance {
    /// Joins the vertices with equal labels; the labels are `0..count` and join no forbidden pair.
    ///
    /// A clustering of the result costs exactly what it costs here when each vertex follows its label.
    pub(crate) fn contract(&self, labels: &[Label], count: usize) -> Instance {
        self.contract_with(&self.loads, labels, count)
    }

    /// The same, if its vertices had these loads.
    pub(super) fn contract_with(&self, loads: &Loads, labels: &[Label], count: usize) -> Instance {
        let joined = MemberLists::new(labels, count);
        let (masses, loads) = (self.masses.contract(&joined), loads.contract(&joined));
        let main = self.main_pairs().map(|main| Arc::new(main.contract(labels, count)));
        let mut coarse = Instance { masses, loads, main, unlisted: self.unlisted, ..Instance::default() };

        let members_per_task = (GRAIN * self.vertex_count() / (self.targets.len() + self.vertex_count() + 1)).max(1);
        let capacity = self.targets.len().min(count * count);
        let rows = assemble(joined.ranges(members_per_task), count, capacity, |range| {
            let entries = |i| joined.members(i).iter().map(|&v| self.listed(v).len()).sum::<usize>();
            let mut block = RowBlock::with_capacity(
                range.len(),
                range.clone().map(entries).sum::<usize>().min(range.len() * count),
            );
            let (mut sums, mut order) = (Sums::new(count), Vec::new());
            let mut rows = LabelledRows::new(self, labels, joined.members_of(range.clone()));
            for i in range {
                sums.expect(entries(i));
                for _ in joined.members(i) {
                    let (around, excesses) = rows.next();
                    around.iter().zip(excesses).for_each(|(&label, &excess)| sums.add(label, excess));
                }
                sums.drain_sorted(&mut order, |other, excess| {
                    if other == i as Vertex {
                        block.twice_inside += excess;
                    } else {
                        let forbidden = is_forbidden(excess) || !coarse.loads.may_join(i as Vertex, other);
                        block.push(other, if forbidden { FORBIDDEN } else { excess });
                    }
                });
                block.end_row();
            }
            block
        });

        // The products of each joined vertex with itself hold those of its members, and twice those between them.
        let own_products = |instance: &Instance| -> i128 {
            let own = |v| i128::from(instance.masses.product(v as Vertex, v as Vertex));
            parallel::map_ranges(instance.vertex_count(), 8 * GRAIN, |range| range.map(own).sum::<i128>()).iter().sum()
        };
        let joined_products = if self.unlisted == 0 { 0 } else { (own_products(&coarse) - own_products(self)) / 2 };
        coarse.singleton_cost = self.singleton_cost - rows.twice_inside / 2 - self.unlisted * joined_products as Weight;
        let may_forbid = self.has_forbidden_pairs || !coarse.loads.are_free();
        coarse.with_rows(rows, may_forbid)
    }

    /// The instance on one list of members alone, with no base cost. Its vertices are the members in ascending order.
    /// `places` is [`MemberLists::places`].
    pub(crate) fn induced(&self, members: &[Vertex], places: &[(u32, u32)]) -> Instance {
        let entries = |members: &[Vertex]| members.iter().map(|&v| self.listed(v).len()).sum::<usize>();
        let capacity = entries(members);
        let per_task = (GRAIN * members.len() / (capacity + members.len() + 1)).max(1);
        let ranges = (0..members.len()).step_by(per_task).map(|first| first..members.len().min(first + per_task));
        let rows = assemble(ranges.collect(), members.len(), capacity, |range| {
            let mut block = RowBlock::with_capacity(range.len(), entries(&members[range.clone()]));
            for &v in &members[range] {
                let ((targets, excesses), home) = (self.row(v), places[v as usize].0);
                for (&u, &excess) in targets.iter().zip(excesses) {
                    let (list, index) = places[u as usize];
                    if list == home {
                        block.push(index, excess);
                    }
                }
                block.end_row();
            }
            block
        });
        let (masses, loads) = (self.masses.induced(members), self.loads.induced(members));
        let main = self.main_pairs().map(|main| Arc::new(main.induced(members, places)));
        let part = Instance { masses, loads, main, unlisted: self.unlisted, ..Instance::default() };
        let part = part.with_rows(rows, self.has_forbidden_pairs);
        Instance { singleton_cost: part.positive_weight(), ..part }
    }

    /// The same instance with these pairs forbidden.
    pub(crate) fn forbid(&self, pairs: impl Iterator<Item = (Vertex, Vertex)>) -> Instance {
        let mut added: Vec<_> = pairs.flat_map(|(u, v)| [(u, v), (v, u)]).collect();
        added.sort_unstable();
        added.dedup();
        let ranges = self.blocks().into_iter().map(|block| block.start as usize..block.end as usize).collect();
        let rows = assemble(ranges, self.vertex_count(), self.targets.len() + added.len(), |range| {
            let [first, end] = [range.start, range.end].map(|v| added.partition_point(|pair| (pair.0 as usize) < v));
            let entries = self.offsets[range.end] - self.offsets[range.start] + end - first;
            let (mut block, mut added) =
                (RowBlock::with_capacity(range.len(), entries), added[first..end].iter().peekable());
            for u in range.start as Vertex..range.end as Vertex {
                let (targets, excesses) = self.row(u);
                for (&v, &excess) in targets.iter().zip(excesses) {
                    while let Some(&(_, earlier)) = added.next_if(|&&pair| pair < (u, v)) {
                        block.push(earlier, FORBIDDEN);
                    }
                    block.push(v, if added.next_if_eq(&&(u, v)).is_some() { FORBIDDEN } else { excess });
                }
                while let Some(&(_, later)) = added.next_if(|pair| pair.0 == u) {
                    block.push(later, FORBIDDEN);
                }
                block.end_row();
            }
            block
        });
        let (masses, loads, main) = (self.masses.clone(), self.loads.clone(), self.main.clone());
        let (unlisted, singleton_cost) = (self.unlisted, self.singleton_cost);
        Instance { masses, loads, main, unlisted, singleton_cost, ..Instance::default() }.with_rows(rows, true)
    }

    fn with_rows(self, RowBlock { ends: offsets, targets, excesses, .. }: RowBlock, may_forbid: bool) -> Self {
        debug_assert_eq!((offsets.len(), offsets.last()), (self.vertex_count() + 1, Some(&targets.len())));
        let has_forbidden_pairs = may_forbid && excesses.contains(&FORBIDDEN);
        Self { offsets, targets, excesses, has_forbidden_pairs, ..self }
    }
}

/// Builds the blocks of these ranges of rows side by side, and joins them into one whose `ends` begin with a 0.
/// Together they have at most `capacity` entries.
pub(crate) fn assemble<E: Copy + Send + Sync>(
    ranges: Vec<Range<usize>>,
    rows: usize,
    capacity: usize,
    build: impl Fn(Range<usize>) -> RowBlock<E> + Sync,
) -> RowBlock<E> {
    let mut all;
    if ranges.len() <= 1 {
        all = build(0..rows);
        all.ends.insert(0, 0);
    } else {
        // Pages of these that stay untouched cost no memory.
        let (targets, excesses) = (Vec::with_capacity(capacity), Vec::with_capacity(capacity));
        all = RowBlock { ends: vec![0; rows + 1], targets, excesses, twice_inside: 0 };
        let mut filled = 0;
        for wave in ranges.chunks(BLOCKS_PER_THREAD * parallel::thread_count()) {
            let blocks = parallel::map_tasks(wave.iter().cloned(), &build);
            let lengths = || blocks.iter().map(|block| block.targets.len());
            let ends = parallel::pieces(&mut all.ends[wave[0].start + 1..], wave.iter().map(Range::len));
            let targets = parallel::pieces(all.targets.spare_capacity_mut(), lengths());
            let excesses = parallel::pieces(all.excesses.spare_capacity_mut(), lengths());
            let starts = lengths().map(|length| {
                filled += length;
                filled - length
            });
            let tasks = blocks.iter().zip(starts).zip(ends.zip(targets.zip(excesses)));
            parallel::map_tasks(tasks, |((block, start), (ends, (targets, excesses)))| {
                ends.iter_mut().zip(&block.ends).for_each(|(end, within)| *end = start + within);
                assert_eq!(block.targets.len(), block.excesses.len());
                targets.iter_mut().zip(&block.targets).for_each(|(slot, &target)| _ = slot.write(target));
                excesses.iter_mut().zip(&block.excesses).for_each(|(slot, &excess)| _ = slot.write(excess));
            });
            // SAFETY: the tasks have written the pieces, which lie one after another up to there.
            unsafe {
                all.targets.set_len(filled);
                all.excesses.set_len(filled);
            }
            all.twice_inside += blocks.iter().map(|block| block.twice_inside).sum::<Weight>();
        }
    }
    all.targets.shrink_to_fit();
    all.excesses.shrink_to_fit();
    all
}
