//! A draft of the clusters by label propagation (Raghavan, Albert and Kumara, 2007), one step for each sweep.
//!
//! No label may outgrow a region. Its volume is not looked up, which would take two more steps: a shard's nodes are a
//! random sample, so the share of its entries that lead to a label tells that volume well enough.

use hashbrown::HashMap;

use super::Key;
use super::flow::{Flow, Pause, Table, Topic, fraction};
use super::lookup::NONE;
use super::sketch::{Head, Sketch};

const MOST_SWEEPS: usize = 16;
/// The sweeps end once fewer than this share of the nodes move, or a tenth of it if they began from clusters.
const SETTLED: f64 = 0.04;
/// The share of the nodes that may move in a sweep. If all did at once, neighbours would swap labels for ever.
const ACTIVE: f64 = 0.75;
/// A label attracts less as it grows, and nothing at this share of a region.
const FULL: f64 = 0.6;

/// A label for each node, beginning from `clusters` if there are any.
pub fn propagate(
    flow: &mut Flow,
    sketch: &Sketch,
    clusters: Option<&Table<Key>>,
    shards: u64,
) -> Result<Table<Key>, Pause> {
    let (mut labels, is_fresh) = (clusters.cloned(), clusters.is_none());
    let mut of_others = match clusters {
        Some(clusters) => sketch.others.look_up(flow, clusters, |label| label.unwrap_or(NONE))?,
        None => sketch.others.keys.clone(),
    };
    let fullness = shards as f64 / (FULL * sketch.capacity as f64);
    for _ in 0..MOST_SWEEPS {
        let (next, next_of_others) = (flow.mail(), flow.mail());
        let reads: &[&dyn Topic] = &[&sketch.heads, &sketch.entries, &sketch.others.asks, &of_others, &labels.as_ref()];
        let [moved] = flow.step(reads, |task| {
            let heads = task.read(&sketch.heads);
            let before = labels.as_ref().map(|labels| task.read_table(labels));
            let before = |key| before.as_ref().map_or(key, |labels| labels[&key]);
            let mut sweep = Sweep::new(task.read(&of_others), task.read(&sketch.entries), &heads, fullness);
            let choose = |head: &Head| {
                let best = sweep.choose(head, before(head.key), is_fresh);
                (head.key, if fraction(head.key ^ task.seed) < ACTIVE { best } else { before(head.key) })
            };
            let after: Vec<_> = heads.iter().map(choose).collect();
            let moved = after.iter().filter(|&&(key, label)| label != before(key)).count();
            let label_of: HashMap<_, _> = after.iter().copied().collect();
            sketch.others.answer(task, &next_of_others, |key| label_of[&key]);
            task.keep(&next, after);
            Ok([moved as f64])
        })?;
        (labels, of_others) = (Some(next), next_of_others);
        if moved <= SETTLED * sketch.linked_count * if is_fresh { 1.0 } else { 0.1 } {
            break;
        }
    }
    Ok(labels.expect("there was a sweep"))
}

/// The rows of one shard, which are visited in order.
struct Sweep {
    /// The entries that are left, each with the number of its label.
    entries: std::vec::IntoIter<(u32, f32)>,
    labels: Vec<Key>,
    /// For each label, how near it is to [`FULL`].
    loads: Vec<f64>,
    fullness: f64,
    /// For each label that the present row leads to, its attraction and the number of its entries.
    pulls: Vec<(f64, f64)>,
    touched: Vec<u32>,
}

impl Sweep {
    fn new(of_others: Vec<Key>, mut entries: Vec<(u32, f32)>, heads: &[Head], fullness: f64) -> Self {
        let (mut numbers, mut labels) = (HashMap::new(), Vec::new());
        let number = |label| {
            *numbers.entry(label).or_insert_with(|| {
                labels.push(label);
                labels.len() as u32 - 1
            })
        };
        let numbered: Vec<u32> = of_others.into_iter().map(number).collect();
        let mut loads = vec![0.0; labels.len()];
        let shares = heads.iter().flat_map(|head| std::iter::repeat_n(share(head, fullness), head.entries as usize));
        for (entry, share) in entries.iter_mut().zip(shares) {
            entry.0 = numbered[entry.0 as usize];
            loads[entry.0 as usize] += share;
        }
        let pulls = vec![(0.0, 0.0); labels.len()];
        Self { entries: entries.into_iter(), labels, loads, fullness, pulls, touched: Vec::new() }
    }

    /// The label that pulls the next node most. A fresh draft forms sooner if all nodes favour the same labels.
    fn choose(&mut self, head: &Head, own: Key, has_favourites: bool) -> Key {
        for (label, weight) in self.entries.by_ref().take(head.entries as usize) {
            let pull = &mut self.pulls[label as usize];
            self.touched.extend((pull.1 == 0.0).then_some(label));
            *pull = (pull.0 + f64::from(weight), pull.1 + 1.0);
        }
        let mut best = (0.0, own);
        for number in self.touched.drain(..).map(|number| number as usize) {
            let ((pull, entries), label) = (std::mem::take(&mut self.pulls[number]), self.labels[number]);
            let load = self.loads[number] - entries * share(head, self.fullness);
            let room = (1.0 - load * load).max(if label == own { 0.5 } else { 0.0 });
            let pull = pull * room * if has_favourites { 1.0 + fraction(!label) } else { 1.0 };
            if pull > best.0 {
                best = (pull, label);
            }
        }
        best.1
    }
}

/// What each entry of a row adds to the load of its label.
fn share(head: &Head, fullness: f64) -> f64 {
    fullness * head.volume as f64 / f64::from(head.entries.max(1))
}
