//! Gathering the pairs of an input on many threads, each writing straight to its place in one list.

use std::mem::MaybeUninit;
use std::ops::Range;

use corrclust::model::MAX_PAIRS;
use corrclust::{Pair, parallel};

use super::keys::{Dictionary, FAMILIES, FIRST_TEXT, PLAIN_NUMBERS, family_and_number, small_number};
use super::layers::LayerList;
use super::texts::hash;
use super::{IdTypes, Ids, push_name, rank};
use crate::error::bail;
use crate::text::utf8;
use crate::{Error, ErrorKind, ReadOptions, Result};

/// The longest id or source, in bytes.
const MAX_ID_BYTES: usize = 1 << 16;
/// So many pairs and their texts stay in the cache until the texts are interned.
pub(crate) const PENDING_PAIRS: usize = 1 << 12;
const RECENT_NAMES: usize = 1 << 10;
/// The most sources whose stems a batch remembers.
const KNOWN_SOURCES: usize = 8;

/// For each family of keys, the least and the greatest number in use.
pub(super) type Spans = [(u32, u32); FAMILIES];
const NO_SPANS: Spans = [(u32::MAX, 0); FAMILIES];

/// All the pairs of an input, by key.
pub(crate) struct Collector {
    pub pairs: Vec<Pair>,
    /// That of each pair, or none.
    pub layers: LayerList,
    /// Plain numbers that are vertices even if they are in no pair.
    pub declared: Range<u32>,
    dictionary: Dictionary,
    spans: Spans,
    limits: ReadOptions,
}

impl Collector {
    /// `most_pairs` is what the input is known not to exceed.
    pub fn new(most_pairs: Option<usize>, options: &ReadOptions) -> Self {
        let limits = ReadOptions { memory_limit: options.memory_limit, ..ReadOptions::default() };
        let dictionary = Dictionary::new(most_pairs.is_some_and(|pairs| pairs <= parallel::GRAIN));
        Self { pairs: Vec::new(), layers: LayerList::default(), declared: 0..0, dictionary, spans: NO_SPANS, limits }
    }

    /// Parses parts of the input side by side. Each comes with the most pairs that it can hold.
    /// The pairs and the results stay in the order of the parts, and the error is the first in that order.
    pub fn extend<Part: Send, T: Send>(
        &mut self,
        parts: Vec<(usize, Part)>,
        parse: impl Fn(Part, &mut Batch) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let rooms: Vec<usize> = parts.iter().map(|part| part.0).collect();
        let total = rooms.iter().fold(0_usize, |sum, &room| sum.saturating_add(room));
        if total.saturating_add(self.pairs.len()) > MAX_PAIRS {
            return Err(corrclust::Error::TooManyPairs(total.saturating_add(self.pairs.len())).into());
        }
        let (texts, text_bytes) = self.dictionary.size();
        self.limits.check_memory(texts, self.pairs.len() + total, text_bytes)?;
        // Doubling spares copies, but may be more than a limited address space has.
        let reserved = self.pairs.try_reserve(total).or_else(|_| self.pairs.try_reserve_exact(total));
        reserved.map_err(|error| Error::of_kind(ErrorKind::OutOfMemory, error))?;
        let (spare, dictionary) = (self.pairs.spare_capacity_mut(), &self.dictionary);
        let tasks = parallel::pieces(spare, rooms.iter().copied()).zip(parts).collect();
        let outcomes = parallel::map(tasks, 20 * total as u64, |(room, (_, part))| {
            let mut batch = Batch::new(dictionary, room);
            let result = parse(part, &mut batch)?;
            batch.flush()?;
            Ok::<_, Error>((result, batch.written, batch.spans, batch.layers))
        });

        let (mut results, mut filled, mut start) = (Vec::new(), 0, 0);
        for (outcome, room) in outcomes.into_iter().zip(rooms) {
            let (result, written, spans, layers) = outcome?;
            self.layers.append(layers);
            if filled < start {
                spare.copy_within(start..start + written, filled);
            }
            (filled, start) = (filled + written, start + room);
            self.spans.iter_mut().zip(spans).for_each(|(all, one)| *all = (all.0.min(one.0), all.1.max(one.1)));
            results.push(result);
        }
        // SAFETY: each batch wrote the first `written` pairs of its room, and those now fill the first `filled` slots.
        unsafe { self.pairs.set_len(self.pairs.len() + filled) };
        Ok(results)
    }

    /// Adds a pair of plain numbers.
    pub fn push(&mut self, pair: Pair) {
        self.spans[0] = (self.spans[0].0.min(pair.u.min(pair.v)), self.spans[0].1.max(pair.u.max(pair.v)));
        self.pairs.push(pair);
    }

    /// The least and greatest id in a pair, if there are pairs and all their ids are plain numbers.
    pub fn number_span(&self) -> Option<(u32, u32)> {
        let is_plain = |pair: &Pair| pair.u.max(pair.v) < PLAIN_NUMBERS;
        (!self.pairs.is_empty() && self.pairs.iter().all(is_plain)).then_some(self.spans[0])
    }

    /// Numbers the ids in natural order, and gives the pairs in those numbers.
    pub fn finish(mut self, types: IdTypes) -> Result<(Ids, Vec<Pair>)> {
        let names = rank::replace_keys(&mut self.pairs, self.declared, &self.spans, self.dictionary)?;
        Ok((Ids { names, types }, self.pairs))
    }
}

/// Where one thread puts the pairs of one part of the input.
pub(crate) struct Batch<'a> {
    /// That of each pair, or none.
    pub layers: LayerList,
    dictionary: &'a Dictionary,
    room: &'a mut [MaybeUninit<Pair>],
    written: usize,
    spans: Spans,
    /// Pairs in which a key from [`FIRST_TEXT`] on still counts through `ends`.
    pending: Vec<Pair>,
    names: Vec<u8>,
    /// Where each name ends, and its hash.
    ends: Vec<(usize, u64)>,
    /// The latest name for each of a few hashes. Scored pairs come in blocks, which repeat their ids.
    recent: Vec<u32>,
    /// Sources that have a stem, each with the key of its number 0.
    sources: Vec<(Vec<u8>, u32)>,
    scratch: Vec<u8>,
}

impl<'a> Batch<'a> {
    fn new(dictionary: &'a Dictionary, room: &'a mut [MaybeUninit<Pair>]) -> Self {
        let pending = Vec::with_capacity(room.len().min(PENDING_PAIRS));
        let (layers, names, ends, recent, sources, scratch) = Default::default();
        Self { layers, dictionary, room, written: 0, spans: NO_SPANS, pending, names, ends, recent, sources, scratch }
    }

    /// The key of a record, which holds for the next [`Self::push`] or [`Self::push_all`].
    #[inline]
    pub fn key(&mut self, source: Option<&[u8]>, id: &[u8]) -> Result<u32> {
        match small_number(id) {
            Some(number) => self.integer_key(source, number.into()),
            None => self.text_key(source, id),
        }
    }

    #[inline]
    pub fn integer_key(&mut self, source: Option<&[u8]>, id: i64) -> Result<u32> {
        /// A stem is followed by at most eight digits.
        const STEM_NUMBERS: i64 = 100_000_000;
        let source = match source {
            None if (0..PLAIN_NUMBERS.into()).contains(&id) => return Ok(id as u32),
            Some(source) if (0..STEM_NUMBERS).contains(&id) => source,
            _ => return self.text_key(source, itoa::Buffer::new().format(id).as_bytes()),
        };
        if let Some((_, zero)) = self.sources.iter().find(|(known, _)| known == source) {
            return Ok(zero + id as u32);
        }
        let key = self.text_key(Some(source), itoa::Buffer::new().format(id).as_bytes())?;
        if key < FIRST_TEXT && self.sources.len() < KNOWN_SOURCES {
            self.sources.push((source.to_vec(), key - id as u32));
        }
        Ok(key)
    }

    #[inline]
    fn text_key(&mut self, source: Option<&[u8]>, id: &[u8]) -> Result<u32> {
        if id.is_empty() || source.is_some_and(<[u8]>::is_empty) {
            bail!("{} is missing", if id.is_empty() { "an id" } else { "a source" });
        }
        if source.is_some() {
            self.scratch.clear();
            push_name(&mut self.scratch, source, id);
        }
        let name = if source.is_some() { &self.scratch } else { id };
        if let Some(key) = self.dictionary.stem_key(name) {
            return Ok(key);
        }
        if id.len().max(source.map_or(0, <[u8]>::len)) > MAX_ID_BYTES {
            let cause = format_args!("an id is longer than the limit of {MAX_ID_BYTES} bytes");
            return Err(Error::of_kind(ErrorKind::Limit, cause));
        }
        let hash = hash(name);
        self.recent.resize(RECENT_NAMES, 0);
        let recent = &mut self.recent[hash as usize % RECENT_NAMES];
        if let Some(&(end, _)) = self.ends.get(*recent as usize).filter(|known| known.1 == hash)
            && self.names[recent.checked_sub(1).map_or(0, |before| self.ends[before as usize].0)..end] == *name
        {
            return Ok(FIRST_TEXT + *recent);
        }
        if !name.is_ascii() {
            utf8(name)?;
        }
        *recent = self.ends.len() as u32;
        self.names.extend_from_slice(name);
        self.ends.push((self.names.len(), hash));
        Ok(FIRST_TEXT + *recent)
    }

    #[inline]
    pub fn push(&mut self, u: u32, v: u32, weight: f64) -> Result<()> {
        self.pending.push(Pair::new(u, v, weight));
        if self.pending.len() >= PENDING_PAIRS { self.flush() } else { Ok(()) }
    }

    /// Takes the pairs that hold all the keys given out since the last were pushed.
    #[inline]
    pub fn push_all(&mut self, pairs: impl Iterator<Item = Pair>) -> Result<()> {
        self.pending.extend(pairs);
        self.flush()
    }

    fn flush(&mut self) -> Result<()> {
        let span =
            |(least, most): (u32, u32), pair: &Pair| (least.min(pair.u.min(pair.v)), most.max(pair.u.max(pair.v)));
        let (least, most) = self.pending.iter().fold(NO_SPANS[0], span);
        if least <= most && most < FIRST_TEXT && family_and_number(least).0 == family_and_number(most).0 {
            [least, most].into_iter().for_each(|key| widen(&mut self.spans, key));
        } else {
            self.intern()?;
        }
        let Some(slots) = self.room.get_mut(self.written..self.written + self.pending.len()) else {
            bail!("the input holds more rows than it announces");
        };
        self.written += slots.len();
        slots.iter_mut().zip(self.pending.drain(..)).for_each(|(slot, pair)| _ = slot.write(pair));
        Ok(())
    }

    fn intern(&mut self) -> Result<()> {
        let names = str::from_utf8(&self.names).expect("each name was checked");
        let starts = std::iter::once(0).chain(self.ends.iter().map(|&(end, _)| end));
        let names: Vec<_> = starts.zip(&self.ends).map(|(start, &(end, hash))| (&names[start..end], hash)).collect();
        let keys = self.dictionary.intern(&names)?;
        for key in self.pending.iter_mut().flat_map(|pair| [&mut pair.u, &mut pair.v]) {
            match key.checked_sub(FIRST_TEXT) {
                Some(name) => *key = keys[name as usize],
                None => widen(&mut self.spans, *key),
            }
        }
        self.names.clear();
        self.ends.clear();
        Ok(())
    }
}

#[inline]
fn widen(spans: &mut Spans, key: u32) {
    let (family, number) = family_and_number(key);
    let (least, most) = spans[family];
    // Testing first spares a chain of stores and loads.
    if number < least || number > most {
        spans[family] = (least.min(number), most.max(number));
    }
}
