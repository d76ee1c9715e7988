//! Many short texts in one allocation, and a hash index over them.

use std::hash::BuildHasher;
use std::sync::LazyLock;

use hashbrown::{DefaultHashBuilder, HashTable};

/// Texts that are not empty, numbered from 0.
#[derive(Clone, Debug)]
pub(super) struct Texts {
    joined: String,
    offsets: Vec<usize>,
}

impl Default for Texts {
    fn default() -> Self {
        Self { joined: String::new(), offsets: vec![0] }
    }
}

impl Texts {
    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    #[inline]
    pub fn get(&self, number: u32) -> &str {
        &self.joined[self.offsets[number as usize]..self.offsets[number as usize + 1]]
    }

    #[inline]
    pub fn push(&mut self, text: &str) -> u32 {
        self.joined.push_str(text);
        self.offsets.push(self.joined.len());
        self.len() as u32 - 1
    }
}

/// The same on every thread, and different in every process.
#[inline]
pub(super) fn hash(text: &[u8]) -> u32 {
    static HASHER: LazyLock<DefaultHashBuilder> = LazyLock::new(DefaultHashBuilder::default);
    HASHER.hash_one(text) as u32
}

/// The hash and number of each of a set of distinct texts. Keeping the hash lets it grow without reading them.
#[derive(Clone, Debug, Default)]
pub(super) struct Index(HashTable<(u32, u32)>);

impl Index {
    pub fn of(texts: &Texts) -> Self {
        let mut index = Self(HashTable::with_capacity(texts.len()));
        (0..texts.len() as u32).for_each(|number| index.insert(hash(texts.get(number).as_bytes()), number));
        index
    }

    pub fn find(&self, texts: &Texts, text: &[u8]) -> Option<u32> {
        self.find_hashed(texts, text, hash(text))
    }

    /// The number of each text with its hash, after adding those that are new.
    pub fn intern(&mut self, texts: &mut Texts, wanted: &[(&str, u32)]) -> Vec<u32> {
        // A look-up is a chain of cache misses. Taking each link for all texts at once lets the misses overlap.
        let by_hash = |hash: u32| self.0.find(widen(hash), |entry| entry.0 == hash).map(|entry| entry.1);
        let guesses: Vec<_> = wanted.iter().map(|&(_, hash)| by_hash(hash)).collect();
        let ends: Vec<_> = guesses.iter().flatten().map(|&number| texts.offsets[number as usize + 1]).collect();
        std::hint::black_box(ends.iter().fold(0, |mix, &end| mix ^ texts.joined.as_bytes()[end - 1]));
        let number = |(&(text, hash), guess): (&(&str, u32), Option<u32>)| {
            let known = guess.filter(|&number| texts.get(number) == text);
            known.or_else(|| self.find_hashed(texts, text.as_bytes(), hash)).unwrap_or_else(|| {
                let number = texts.push(text);
                self.insert(hash, number);
                number
            })
        };
        wanted.iter().zip(guesses).map(number).collect()
    }

    #[inline]
    fn find_hashed(&self, texts: &Texts, text: &[u8], hash: u32) -> Option<u32> {
        let is_text = |&(other, number): &(u32, u32)| other == hash && texts.get(number).as_bytes() == text;
        self.0.find(widen(hash), is_text).map(|&(_, number)| number)
    }

    #[inline]
    fn insert(&mut self, hash: u32, number: u32) {
        self.0.insert_unique(widen(hash), (hash, number), |&(hash, _)| widen(hash));
    }
}

/// The table reads both ends of a 64-bit hash.
#[inline]
fn widen(hash: u32) -> u64 {
    u64::from(hash).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}
