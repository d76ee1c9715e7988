//! From pairs of ids to pairs of vertices.
//!
//! While an input is read, each id has a 32-bit *key*: a small number is its own key, and any other text gets a
//! serial number with the top bit set. At the end the keys are replaced by their ranks.

use std::ops::Range;

use corrclust::Pair;
use corrclust::model::MAX_VERTICES;
use hashbrown::HashMap;

use super::order::natural_order;
use super::texts::{Index, Texts, hash};
use super::{IdTypes, Ids, Names, SMALL_NUMBERS, push_name, small_number};
use crate::Result;
use crate::error::{bail, quote};

/// The longest id or source, in bytes.
const MAX_ID_BYTES: usize = 1 << 16;

const RECENT_NAMES: usize = 1 << 11;

/// Pairs from one part of an input. Its text keys mean nothing outside it, so any thread can fill one.
#[derive(Default)]
pub(crate) struct Batch {
    pairs: Vec<Pair>,
    names: Vec<u8>,
    /// Where each name ends, and its hash.
    ends: Vec<(usize, u32)>,
    /// The latest name for each of a few hashes. Scored pairs come in blocks, which repeat their ids.
    recent: Vec<u32>,
    scratch: Vec<u8>,
}

impl Batch {
    pub fn with_capacity(pairs: usize) -> Self {
        Self { pairs: Vec::with_capacity(pairs), ..Self::default() }
    }

    #[inline]
    pub fn key(&mut self, source: Option<&[u8]>, id: &[u8]) -> Result<u32> {
        match small_number(id) {
            Some(number) if source.is_none() => Ok(number),
            _ => self.text_key(source, id),
        }
    }

    #[inline]
    pub fn integer_key(&mut self, id: i64) -> Result<u32> {
        match u32::try_from(id) {
            Ok(number) if number < SMALL_NUMBERS => Ok(number),
            _ => self.text_key(None, itoa::Buffer::new().format(id).as_bytes()),
        }
    }

    fn text_key(&mut self, source: Option<&[u8]>, id: &[u8]) -> Result<u32> {
        if id.is_empty() || source.is_some_and(<[u8]>::is_empty) {
            bail!("{} is missing", if id.is_empty() { "an id" } else { "a source" });
        }
        if id.len().max(source.map_or(0, <[u8]>::len)) > MAX_ID_BYTES {
            bail!("an id is longer than the limit of {MAX_ID_BYTES} bytes");
        }
        if source.is_some() {
            self.scratch.clear();
            push_name(&mut self.scratch, source, id);
        }
        let name = if source.is_some() { &self.scratch } else { id };
        let hash = hash(name);
        self.recent.resize(RECENT_NAMES, 0);
        let recent = &mut self.recent[hash as usize % RECENT_NAMES];
        if let Some(&(end, _)) = self.ends.get(*recent as usize).filter(|known| known.1 == hash)
            && self.names[recent.checked_sub(1).map_or(0, |before| self.ends[before as usize].0)..end] == *name
        {
            return Ok(SMALL_NUMBERS + *recent);
        }
        if !name.is_ascii() && str::from_utf8(name).is_err() {
            bail!("the id {} is not UTF-8 text; save the file as UTF-8", quote(name));
        }
        *recent = self.ends.len() as u32;
        self.names.extend_from_slice(name);
        self.ends.push((self.names.len(), hash));
        Ok(SMALL_NUMBERS + *recent)
    }

    #[inline]
    pub fn push(&mut self, u: u32, v: u32, weight: f64) {
        self.pairs.push(Pair::new(u, v, weight));
    }
}

/// All the pairs of an input, by key.
#[derive(Default)]
pub(crate) struct Collector {
    pub pairs: Vec<Pair>,
    /// Ids that are vertices even if they are in no pair.
    pub declared: Range<u32>,
    /// The keys of more such ids.
    loners: Vec<u32>,
    texts: Texts,
    index: Index,
}

impl Collector {
    /// Pairs of small numbers, which are their own keys.
    pub fn numbered(pairs: Vec<Pair>, declared: Range<u32>) -> Self {
        Self { pairs, declared, ..Self::default() }
    }

    pub fn absorb(&mut self, batch: Batch) -> Result<()> {
        let pairs = self.rekey(batch)?;
        if self.pairs.is_empty() {
            self.pairs = pairs;
        } else {
            self.pairs.extend_from_slice(&pairs);
        }
        Ok(())
    }

    /// Takes only the first id of each pair.
    pub fn absorb_vertices(&mut self, batch: Batch) -> Result<()> {
        let pairs = self.rekey(batch)?;
        self.loners.extend(pairs.iter().map(|pair| pair.u));
        Ok(())
    }

    /// The least and greatest id in a pair, if there are pairs and all their ids are small numbers.
    pub fn number_span(&self) -> Option<(u32, u32)> {
        let spans = self.pairs.iter().map(|pair| (pair.u.min(pair.v), pair.u.max(pair.v)));
        spans.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).filter(|&(_, most)| most < SMALL_NUMBERS)
    }

    fn rekey(&mut self, Batch { mut pairs, names, ends, .. }: Batch) -> Result<Vec<Pair>> {
        if ends.is_empty() {
            return Ok(pairs);
        }
        let names = str::from_utf8(&names).expect("each name was checked");
        let starts = std::iter::once(0).chain(ends.iter().map(|&(end, _)| end));
        let names: Vec<_> = starts.zip(&ends).map(|(start, &(end, hash))| (&names[start..end], hash)).collect();
        let keys = self.index.intern(&mut self.texts, &names);
        if self.texts.len() > MAX_VERTICES {
            return Err(corrclust::Error::TooManyVertices(self.texts.len()).into());
        }
        replace_keys(&mut pairs, |key| {
            key.checked_sub(SMALL_NUMBERS).map_or(key, |i| SMALL_NUMBERS + keys[i as usize])
        });
        Ok(pairs)
    }

    /// Numbers the ids in natural order.
    pub fn finish(mut self, types: IdTypes) -> (Ids, Vec<Pair>) {
        drop(std::mem::take(&mut self.index));
        let numbers = self.rank_numbers();
        if self.texts.len() == 0 {
            return (Ids { names: numbers, types }, self.pairs);
        }
        let (first_number, numbers) = (self.texts.len(), Ids { names: numbers, types });
        for v in 0..numbers.len() as u32 {
            self.texts.push(numbers.spell(v, &mut itoa::Buffer::new()));
        }
        let (mut sorted, mut ranks) = (Texts::default(), vec![0; self.texts.len()]);
        for number in natural_order(&self.texts) {
            ranks[number as usize] = sorted.push(self.texts.get(number));
        }
        replace_keys(&mut self.pairs, |key| {
            ranks[key.checked_sub(SMALL_NUMBERS).unwrap_or(first_number as u32 + key) as usize]
        });
        (Ids { names: Names::Texts(sorted, Default::default()), ..numbers }, self.pairs)
    }

    /// Replaces each key that is a number by its rank among those, and returns them.
    fn rank_numbers(&mut self) -> Names {
        let keys = self.pairs.iter().flat_map(|pair| [pair.u, pair.v]).chain(self.loners.iter().copied());
        let used = keys.filter(|&key| key < SMALL_NUMBERS);
        let (least, end) = used.clone().fold((u32::MAX, 0), |(least, end), key| (least.min(key), end.max(key + 1)));
        let declared = self.declared.clone();
        if least >= declared.start && end <= declared.end {
            return self.rank_by(|key| key - declared.start, Names::Range(declared.clone()));
        }
        let words = end.max(declared.end).div_ceil(64) as usize;
        let used = used.chain(declared.clone());
        if words > 2 * self.pairs.len() + self.loners.len() + declared.len() {
            let mut ranks: HashMap<u32, u32> = used.map(|number| (number, 0)).collect();
            let mut numbers: Vec<u32> = ranks.keys().copied().collect();
            numbers.sort_unstable();
            ranks.extend(numbers.iter().copied().zip(0..));
            return self.rank_by(|key| ranks[&key], Names::Numbers(numbers));
        }
        // A bit for each number, beside the count of those in earlier words, stays in the cache longest.
        let (mut bits, mut numbers) = (vec![(0_u64, 0_u32); words], Vec::new());
        used.for_each(|number| bits[number as usize / 64].0 |= 1 << (number % 64));
        for (first, (word, before)) in (0_u32..).step_by(64).zip(&mut bits) {
            *before = numbers.len() as u32;
            let rests = std::iter::successors(Some(*word), |rest| Some(rest & rest.wrapping_sub(1)));
            numbers.extend(rests.take_while(|&rest| rest != 0).map(|rest| first + rest.trailing_zeros()));
        }
        let range = numbers[0]..numbers[numbers.len() - 1] + 1;
        if range.len() == numbers.len() {
            return self.rank_by(|key| key - range.start, Names::Range(range.clone()));
        }
        let rank = |key: u32| {
            let (word, before) = bits[key as usize / 64];
            before + (word & ((1 << (key % 64)) - 1)).count_ones()
        };
        self.rank_by(rank, Names::Numbers(numbers))
    }

    fn rank_by(&mut self, rank: impl Fn(u32) -> u32, numbers: Names) -> Names {
        replace_keys(&mut self.pairs, |key| if key < SMALL_NUMBERS { rank(key) } else { key });
        numbers
    }
}

#[inline]
fn replace_keys(pairs: &mut [Pair], replace: impl Fn(u32) -> u32) {
    for pair in pairs {
        (pair.u, pair.v) = (replace(pair.u), replace(pair.v));
    }
}
