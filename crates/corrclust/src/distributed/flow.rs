//! A program of steps, whose tasks share nothing but letters.
//!
//! The program is ordinary code that calls [`Flow::step`] with a closure. A closure cannot be sent to another machine,
//! but the program's course depends only on the totals of its steps. So every machine replays it from those totals,
//! which takes microseconds, up to the first step that has none. There the driver learns which letters to deliver, and
//! a task runs the closure.

use std::marker::PhantomData;
use std::rc::{Rc, Weak};

use hashbrown::HashMap;

use super::wire::Wire;
use super::{Fault, Key, Letter, Step, Totals};
use crate::work::GOLDEN_64;

/// Longer mail is cut into several letters, since engines are made for short rows.
const LETTER_BYTES: usize = 1 << 20;
/// A topic's number is that of the step that writes it times this, plus a count.
pub const TOPICS_PER_STEP: u32 = 16;

/// What the tasks of one step send on one topic. The engine may delete it once no clone is left.
#[derive(Clone)]
pub struct Mail<T>(Rc<u32>, PhantomData<T>);

/// A value for each key, at the shard that owns the key.
pub type Table<T> = Mail<(Key, T)>;

/// Mail of any type.
pub trait Topic {
    fn number(&self) -> Option<u32>;
}

impl<T> Topic for Mail<T> {
    fn number(&self) -> Option<u32> {
        Some(*self.0)
    }
}

impl<T> Topic for Option<&Mail<T>> {
    fn number(&self) -> Option<u32> {
        self.and_then(Mail::number)
    }
}

/// Why a replay ends before the program does.
pub enum Pause {
    /// This step is next.
    Before(Step),
    /// The task has run.
    After(Result<(Vec<Letter>, Totals), Fault>),
}

/// One replay of a program.
pub struct Flow<'a> {
    history: &'a [Totals],
    /// How many steps lie behind. The input counts as one.
    done: u32,
    topics: Vec<Weak<u32>>,
    next_topic: u32,
    task: Option<Task>,
}

impl<'a> Flow<'a> {
    pub fn new(history: &'a [Totals], task: Option<Task>) -> Self {
        Self { history, done: 0, topics: Vec::new(), next_topic: 0, task }
    }

    /// Mail that the next step sends.
    pub fn mail<T>(&mut self) -> Mail<T> {
        assert!(self.next_topic / TOPICS_PER_STEP == self.done, "a step has too many topics");
        let topic = Rc::new(self.next_topic);
        self.topics.push(Rc::downgrade(&topic));
        self.next_topic += 1;
        Mail(topic, PhantomData)
    }

    /// Ends the step that has sent the latest mail.
    pub fn advance(&mut self) {
        self.done += 1;
        self.next_topic = self.done * TOPICS_PER_STEP;
    }

    /// A step with a task for each address in the mail that it reads. Gives the sums of what those return.
    pub fn step<const N: usize>(
        &mut self,
        reads: &[&dyn Topic],
        work: impl FnOnce(&mut Task) -> Result<[f64; N], Fault>,
    ) -> Result<[f64; N], Pause> {
        if let Some(totals) = self.history.get(self.done as usize - 1) {
            self.advance();
            return Ok(std::array::from_fn(|index| totals[index]));
        }
        let Some(mut task) = self.task.take() else {
            let keeps = self.topics.iter().filter_map(|topic| Some(*topic.upgrade()?)).collect();
            return Err(Pause::Before(Step { reads: reads.iter().filter_map(|mail| mail.number()).collect(), keeps }));
        };
        task.seed = mix(task.seed ^ u64::from(self.done));
        let padded = |totals: [f64; N]| std::array::from_fn(|index| totals.get(index).copied().unwrap_or(0.0));
        Err(Pause::After(work(&mut task).map(|totals| (task.into_letters(), padded(totals)))))
    }
}

/// The letters of one address, and those that it sends.
pub struct Task {
    /// A shard's number, or a region's key.
    pub address: u64,
    /// Equal for all tasks of a step.
    pub seed: u64,
    shards: u64,
    inbox: HashMap<u32, Vec<(u64, Vec<u8>)>>,
    outbox: HashMap<(u32, u64), Vec<u8>>,
}

impl Task {
    /// Orders the letters, so that nothing depends on the order in which they came.
    pub fn new(address: u64, shards: u64, seed: u64, mut letters: Vec<Letter>) -> Self {
        letters.sort_unstable_by_key(|letter| (letter.topic, letter.from, letter.part));
        let mut inbox = HashMap::<_, Vec<(u64, Vec<u8>)>>::new();
        for Letter { topic, from, bytes, .. } in letters {
            let of_topic = inbox.entry(topic).or_default();
            match of_topic.last_mut().filter(|last| last.0 == from) {
                Some((_, earlier)) => earlier.extend(bytes),
                None => of_topic.push((from, bytes)),
            }
        }
        Self { address, seed, shards, inbox, outbox: HashMap::new() }
    }

    /// Takes the values of each sender, the senders in order.
    pub fn read_by_sender<T: Wire>(&mut self, mail: &Mail<T>) -> impl Iterator<Item = (u64, Vec<T>)> + use<T> {
        self.inbox.remove(&*mail.0).into_iter().flatten().map(|(from, bytes)| (from, values(&bytes).collect()))
    }

    /// Takes all values, in the order of their senders.
    pub fn read<T: Wire>(&mut self, mail: &Mail<T>) -> Vec<T> {
        let mut all = Vec::new();
        self.inbox.remove(&*mail.0).into_iter().flatten().for_each(|(_, bytes)| all.extend(values::<T>(&bytes)));
        all
    }

    /// Takes this shard's part of a table.
    pub fn read_table<T: Wire>(&mut self, table: &Table<T>) -> HashMap<Key, T> {
        self.read(table).into_iter().collect()
    }

    #[inline]
    pub fn send<T: Wire>(&mut self, mail: &Mail<T>, to: u64, values: impl IntoIterator<Item = T>) {
        let bytes = self.outbox.entry((*mail.0, to)).or_default();
        values.into_iter().for_each(|value| value.put(bytes));
    }

    /// Sends values to this address, for a later step.
    pub fn keep<T: Wire>(&mut self, mail: &Mail<T>, values: impl IntoIterator<Item = T>) {
        self.send(mail, self.address, values);
    }

    /// Sends each value to the owner of its key.
    pub fn post<T: Wire>(&mut self, table: &Table<T>, entries: impl IntoIterator<Item = (Key, T)>) {
        entries.into_iter().for_each(|entry| self.send(table, self.owner(entry.0), [entry]));
    }

    /// The shard that holds what is known of a key.
    #[inline]
    pub fn owner(&self, key: Key) -> u64 {
        ((u128::from(mix(key)) * u128::from(self.shards)) >> 64) as u64
    }

    /// The shard that holds a pair. A hub's pairs spread over all of them.
    #[inline]
    pub fn holder(&self, a: Key, b: Key) -> u64 {
        self.owner(mix(a).wrapping_add(b))
    }

    pub fn into_letters(self) -> Vec<Letter> {
        let mut letters = Vec::new();
        for ((topic, to), bytes) in self.outbox {
            let letter =
                |(part, bytes): (_, &[u8])| Letter { topic, to, from: self.address, part, bytes: bytes.into() };
            letters.extend((0..).zip(bytes.chunks(LETTER_BYTES)).map(letter));
        }
        letters.sort_unstable_by_key(|letter| (letter.topic, letter.to, letter.part));
        letters
    }
}

fn values<T: Wire>(mut bytes: &[u8]) -> impl Iterator<Item = T> {
    std::iter::from_fn(move || (!bytes.is_empty()).then(|| T::take(&mut bytes)))
}

/// A hash that is the same on every machine.
#[inline]
pub fn mix(key: u64) -> u64 {
    let round = |value: u64| (value ^ value >> 32).wrapping_mul(GOLDEN_64);
    round(round(round(key.wrapping_add(GOLDEN_64))))
}

/// A number from 0 to 1 that looks random.
pub fn fraction(key: u64) -> f64 {
    mix(key) as f64 / u64::MAX as f64
}
