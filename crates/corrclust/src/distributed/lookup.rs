//! How a shard learns about keys that others own.

use hashbrown::HashMap;

use super::Key;
use super::flow::{Flow, Mail, Pause, Table, Task};
use super::wire::Wire;

/// The keys that each shard wants to hear about. It asks once for each, so a hub's owner answers once for each shard.
#[derive(Clone)]
pub struct Wanted {
    /// At the shard that asks, in the order in which answers arrive.
    pub keys: Mail<Key>,
    /// The same at their owners.
    pub asks: Mail<Key>,
}

impl Wanted {
    pub fn new(flow: &mut Flow) -> Self {
        Self { keys: flow.mail(), asks: flow.mail() }
    }

    /// Asks about some keys, and gives the place of each among the answers.
    pub fn ask(&self, task: &mut Task, keys: impl Iterator<Item = Key>) -> Vec<u32> {
        let (mut numbers, mut distinct) = (HashMap::new(), Vec::new());
        let number = |key| {
            *numbers.entry(key).or_insert_with(|| {
                distinct.push((task.owner(key), key, distinct.len() as u32));
                distinct.len() as u32 - 1
            })
        };
        let numbered: Vec<u32> = keys.map(number).collect();
        distinct.sort_unstable();
        let mut places = vec![0; distinct.len()];
        (0..).zip(&distinct).for_each(|(place, &(_, _, number))| places[number as usize] = place);
        task.keep(&self.keys, distinct.iter().map(|entry| entry.1));
        for of_owner in distinct.chunk_by(|a, b| a.0 == b.0) {
            task.send(&self.asks, of_owner[0].0, of_owner.iter().map(|entry| entry.1));
        }
        numbered.into_iter().map(|number| places[number as usize]).collect()
    }

    /// Answers for the keys of this shard, in a step that reads [`Self::asks`].
    pub fn answer<T: Wire>(&self, task: &mut Task, answers: &Mail<T>, value: impl Fn(Key) -> T) {
        for (asker, keys) in task.read_by_sender(&self.asks) {
            task.send(answers, asker, keys.into_iter().map(&value));
        }
    }

    /// A step that answers from a table.
    pub fn look_up<T: Wire, U: Wire>(
        &self,
        flow: &mut Flow,
        table: &Table<T>,
        part: impl Fn(Option<T>) -> U,
    ) -> Result<Mail<U>, Pause> {
        let answers = flow.mail();
        flow.step(&[table, &self.asks], |task| {
            let table = task.read_table(table);
            self.answer(task, &answers, |key| part(table.get(&key).copied()));
            Ok([])
        })?;
        Ok(answers)
    }
}

/// The label of no cluster, and of no region.
pub const NONE: Key = Key::MAX;

/// Follows one table and then another. What the second lacks becomes [`NONE`].
pub fn compose(flow: &mut Flow, first: &Table<Key>, second: &Table<Key>) -> Result<Table<Key>, Pause> {
    let (wanted, waiting) = (Wanted::new(flow), flow.mail());
    flow.step(&[first], |task| {
        let entries = task.read(first);
        let places = wanted.ask(task, entries.iter().map(|entry| entry.1));
        task.keep(&waiting, entries.iter().map(|entry| entry.0).zip(places));
        Ok([])
    })?;
    let answers = wanted.look_up(flow, second, |label| label.unwrap_or(NONE))?;
    let composed = flow.mail();
    flow.step(&[&waiting, &answers], |task| {
        let (waiting, answers) = (task.read(&waiting), task.read(&answers));
        task.keep(&composed, waiting.into_iter().map(|(key, place)| (key, answers[place as usize])));
        Ok([])
    })?;
    Ok(composed)
}

/// Sorts entries by key, and folds those with equal keys in the order in which they came.
pub fn combine<K: Ord + Copy, T: Copy>(entries: &mut Vec<(K, T)>, mut add: impl FnMut(&mut T, T)) {
    entries.sort_by_key(|entry| entry.0);
    entries.dedup_by(|later, kept| (later.0 == kept.0).then(|| add(&mut kept.1, later.1)).is_some());
}
