//! The strongest attractions of each node, which are all that the choice of regions looks at.
//!
//! Nothing here can make a result wrong, as long as no region exceeds its volume. So a sketch knows no rules, and cuts
//! every row short, which also keeps a hub from stalling its owner.

use hashbrown::HashMap;

use super::Key;
use super::flow::{Flow, Mail, Pause, Table, Task, mix};
use super::graph::{Graph, Masses};
use super::lookup::{NONE, Wanted, combine};
use super::wire::fields;

/// The most entries of a row.
const ROW: usize = 24;
/// The volume of a node beside its links, which makes it count as one pair.
const OWN_VOLUME: u64 = 2;

/// The head of a node's row.
#[derive(Clone, Copy)]
pub struct Head {
    pub key: Key,
    /// Its links, and those of the nodes that it stands for, counted at both ends.
    pub volume: u64,
    pub entries: u32,
}
fields!(Head: key, volume, entries);

/// From a node, to a node, with an attraction.
type Entry = ((Key, Key), f32);

#[derive(Clone)]
pub struct Sketch {
    /// At the owners, by ascending key.
    pub heads: Mail<Head>,
    /// The entries of those rows, each with the place of its other node in `others`.
    pub entries: Mail<(u32, f32)>,
    pub others: Wanted,
    /// How many nodes have entries, and how many entries there are.
    pub linked_count: f64,
    pub entry_count: f64,
    /// The volume that a region may have.
    pub capacity: u64,
    /// A node of more links than this is a hub, and has only this volume.
    pub hub_volume: u64,
    pub has_hubs: bool,
}

impl Sketch {
    /// The sketch of a graph whose regions may hold `most` pairs.
    pub fn of(flow: &mut Flow, graph: &Graph, masses: &Masses, most: u64) -> Result<Self, Pause> {
        let (volumes, entries) = (flow.mail(), flow.mail());
        flow.step(&[&graph.links, &graph.ends.keys, &masses.of_ends.as_ref(), &graph.nodes], |task| {
            let keys = task.read(&graph.ends.keys);
            let (mut degrees, mut found) = (vec![0; keys.len()], Vec::new());
            for (u, v, weight) in masses.weigh(task, graph) {
                for (from, to) in [(u, v), (v, u)] {
                    degrees[from as usize] += 1;
                    // A pair that weighs nothing may still be joined as a tie.
                    let attraction = (weight as f32).clamp(f32::MIN_POSITIVE, f32::MAX);
                    found.extend((weight >= 0.0).then(|| ((keys[from as usize], keys[to as usize]), attraction)));
                }
            }
            let own = task.read(&graph.nodes).into_iter().map(|(key, _)| (key, OWN_VOLUME));
            task.post(&volumes, keys.into_iter().zip(degrees).chain(own));
            post_rows(task, found, &entries);
            Ok([])
        })?;
        let hub_volume = most / 4;
        let sketch = Self::assemble(flow, &volumes, &entries, hub_volume)?;
        // Each pair counts twice in the volume, unless it is a hub's.
        Ok(Self { capacity: if sketch.has_hubs { most - OWN_VOLUME } else { 2 * most }, hub_volume, ..sketch })
    }

    fn assemble(flow: &mut Flow, volumes: &Table<u64>, sent: &Mail<Entry>, hub_volume: u64) -> Result<Self, Pause> {
        let (heads, entries, others) = (flow.mail(), flow.mail(), Wanted::new(flow));
        let [linked_count, entry_count, hubs] = flow.step(&[volumes, sent], |task| {
            let (mut volumes, kept) = (task.read(volumes), strongest(task.read(sent), task.seed));
            combine(&mut volumes, |sum, volume| *sum += volume);
            let (mut rest, mut linked) = (&kept[..], 0.0);
            for &(key, volume) in &volumes {
                let count = rest.iter().take_while(|entry| entry.0.0 == key).count();
                task.keep(&heads, [Head { key, volume: volume.min(hub_volume), entries: count as u32 }]);
                (rest, linked) = (&rest[count..], linked + f64::from(count > 0));
            }
            let places = others.ask(task, kept.iter().map(|entry| entry.0.1));
            task.keep(&entries, places.into_iter().zip(kept.iter().map(|entry| entry.1)));
            Ok([linked, kept.len() as f64, volumes.iter().filter(|entry| entry.1 >= hub_volume).count() as f64])
        })?;
        Ok(Self { heads, entries, others, linked_count, entry_count, capacity: 0, hub_volume, has_hubs: hubs > 0.0 })
    }

    /// Joins nodes with equal labels into groups, and gives the group of each. Those of a label that exceeds `limit`
    /// make several groups if `may_cut`, and are otherwise left out, in the group [`NONE`].
    pub fn contract(
        &self,
        flow: &mut Flow,
        labels: &Table<Key>,
        limit: u64,
        may_cut: bool,
    ) -> Result<(Self, Table<Key>), Pause> {
        // Each shard joins its own members first, so that a huge label reaches its owner in few parts.
        let (part_of, parts) = (flow.mail(), flow.mail());
        flow.step(&[&self.heads, labels], |task| {
            let labels = task.read_table(labels);
            let members = task.read(&self.heads).into_iter().map(|head| (labels[&head.key], (head.key, head.volume)));
            for_each_group(members.collect(), limit, |label, group, volume, _| {
                task.keep(&part_of, group.iter().map(|&(_, (key, _))| (key, group[0].1.0)));
                task.post(&parts, [(label, (group[0].1.0, volume))]);
            });
            Ok([])
        })?;

        let (group_of_part, volumes) = (flow.mail(), flow.mail());
        flow.step(&[&parts], |task| {
            for_each_group(task.read(&parts), limit, |_, group, volume, is_whole| {
                let name = if is_whole || may_cut { group[0].1.0 } else { NONE };
                task.post(&group_of_part, group.iter().map(|&(_, (part, _))| (part, name)));
                task.post(&volumes, (name != NONE).then_some((name, volume)));
            });
            Ok([])
        })?;

        let (groups, of_others) = (flow.mail(), flow.mail());
        flow.step(&[&part_of, &group_of_part, &self.others.asks], |task| {
            let (part_of, group_of_part) = (task.read(&part_of), task.read_table(&group_of_part));
            let own: Vec<_> = part_of.into_iter().map(|(key, part)| (key, group_of_part[&part])).collect();
            let group_of: HashMap<_, _> = own.iter().copied().collect();
            self.others.answer(task, &of_others, |key| group_of[&key]);
            task.keep(&groups, own);
            Ok([])
        })?;

        let entries = flow.mail();
        flow.step(&[&self.heads, &self.entries, &groups, &of_others], |task| {
            let (groups, of_others) = (task.read_table(&groups), task.read(&of_others));
            let from = task
                .read(&self.heads)
                .into_iter()
                .flat_map(|head| std::iter::repeat_n(groups[&head.key], head.entries as usize));
            let joined =
                from.zip(task.read(&self.entries)).map(|(a, (to, weight))| ((a, of_others[to as usize]), weight));
            post_rows(task, joined.filter(|&((a, b), _)| a != b && a != NONE && b != NONE).collect(), &entries);
            Ok([])
        })?;
        let coarse = Self::assemble(flow, &volumes, &entries, u64::MAX)?;
        Ok((Self { capacity: self.capacity, ..coarse }, groups))
    }
}

/// A label, and the key and volume of something that has it.
type Member = (Key, (Key, u64));

/// Visits runs of members with one label and at most `limit` in volume: with that volume, and whether they are all.
fn for_each_group(mut members: Vec<Member>, limit: u64, mut visit: impl FnMut(Key, &[Member], u64, bool)) {
    members.sort_unstable();
    for all in members.chunk_by(|a, b| a.0 == b.0) {
        let mut rest = all;
        while let [(label, (_, first)), others @ ..] = rest {
            let sums = others.iter().scan(*first, |sum, member| {
                *sum += member.1.1;
                (*sum <= limit).then_some(*sum)
            });
            let (count, volume) = sums.fold((1, *first), |(count, _), sum| (count + 1, sum));
            visit(*label, &rest[..count], volume, count == all.len());
            rest = &rest[count..];
        }
    }
}

fn post_rows(task: &mut Task, entries: Vec<Entry>, mail: &Mail<Entry>) {
    for row in strongest(entries, task.seed).chunk_by(|a, b| a.0.0 == b.0.0) {
        task.send(mail, task.owner(row[0].0.0), row.iter().copied());
    }
}

/// Adds up equal entries, and keeps the strongest of each row. The rows ascend.
fn strongest(mut entries: Vec<Entry>, seed: u64) -> Vec<Entry> {
    combine(&mut entries, |sum, weight| *sum = (*sum + weight).min(f32::MAX));
    let mut kept = Vec::with_capacity(entries.len());
    for row in entries.chunk_by_mut(|a, b| a.0.0 == b.0.0) {
        if row.len() > ROW {
            row.select_nth_unstable_by_key(ROW, |&((a, b), weight)| (!weight.to_bits(), mix(mix(a ^ seed) ^ b)));
        }
        kept.extend(row.iter().take(ROW));
    }
    kept
}
