//! Vertex ids: opaque text, numbered in an order that the order of the rows cannot change.

#[cfg(feature = "arrow")]
mod arrow;
mod collect;
mod keys;
mod layers;
mod order;
mod rank;
#[cfg(feature = "arrow")]
mod retype;
mod texts;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use arrow_schema::DataType;
use corrclust::Vertex;
use corrclust::parallel::{self, GRAIN};
use hashbrown::HashTable;

#[cfg(feature = "arrow")]
pub(crate) use arrow::IdColumn;
pub(crate) use collect::{Batch, Collector, PENDING_PAIRS};
pub(crate) use keys::{PLAIN_NUMBERS, small_number};
pub(crate) use rank::replace;
#[cfg(feature = "arrow")]
pub use retype::retyped;
pub(crate) use texts::Texts;

use crate::{ReadOptions, Result};

/// The sources of the first and second records of the pairs, where each column of ids is a table of its own.
pub(crate) const TWO_TABLES: [&str; 2] = ["left", "right"];

/// The ids of the vertices, in natural order: `2` before `10`, `a2` before `a10`.
///
/// In a link job a vertex is a source and an id, and its *name* is `source/id`, with any `%` and `/` in the source
/// written `%25` and `%2F`. Otherwise its name is its id.
#[derive(Clone, Debug)]
pub struct Ids {
    names: Names,
    pub(crate) types: IdTypes,
}

#[derive(Clone, Debug)]
enum Names {
    /// A few runs, none of them empty.
    Runs(Vec<Run>),
    Texts(Texts, OnceLock<HashTable<Vertex>>),
}

/// Consecutive vertices whose names are one stem and ascending numbers.
#[derive(Clone, Debug)]
struct Run {
    stem: String,
    first: Vertex,
    numbers: Numbers,
}

#[derive(Clone, Debug)]
enum Numbers {
    Range(Range<u32>),
    List(Vec<u32>),
}

impl Run {
    fn len(&self) -> usize {
        match &self.numbers {
            Numbers::Range(range) => range.len(),
            Numbers::List(numbers) => numbers.len(),
        }
    }

    #[inline]
    fn number(&self, at: usize) -> u32 {
        match &self.numbers {
            Numbers::Range(range) => range.start + at as u32,
            Numbers::List(numbers) => numbers[at],
        }
    }

    #[inline]
    fn spell<'a>(&self, at: usize, name: &'a mut String) -> &'a str {
        name.clear();
        name.push_str(&self.stem);
        name.push_str(itoa::Buffer::new().format(self.number(at)));
        name
    }

    fn find(&self, name: &str) -> Option<Vertex> {
        let number = small_number(name.strip_prefix(&self.stem)?.as_bytes())?;
        let at = match &self.numbers {
            Numbers::Range(range) => range.contains(&number).then(|| number - range.start)?,
            Numbers::List(numbers) => numbers.binary_search(&number).ok()? as u32,
        };
        Some(self.first + at)
    }

    fn sort_key(&self, at: usize) -> Vec<u8> {
        order::sort_key(self.spell(at, &mut String::new()))
    }

    fn texts(&self, range: Range<usize>) -> Texts {
        let (mut texts, mut name) = (Texts::default(), String::new());
        range.for_each(|at| _ = texts.push(self.spell(at, &mut name)));
        texts
    }
}

/// What the input says of its ids and, in a link job, its sources.
#[derive(Clone, Debug)]
pub(crate) struct IdTypes {
    pub id: DataType,
    pub source: Option<DataType>,
    /// Whether the sources are [`TWO_TABLES`], so that a record's column says which it is of.
    pub two_tables: bool,
    /// Whether ids of 16 bytes were marked as UUIDs.
    pub is_uuid: bool,
    /// What a table of records is likely to call the id and the source: `firm_id`, if the pairs have `firm_id_l`.
    pub columns: [Option<String>; 2],
    /// The options that the pairs were read with, some of which are for the tables that name their records.
    pub options: Arc<ReadOptions>,
}

impl IdTypes {
    pub fn new(id: DataType, source: Option<DataType>) -> Self {
        Self { id, source, two_tables: false, is_uuid: false, columns: [None, None], options: Arc::default() }
    }

    pub fn integer() -> Self {
        Self::new(DataType::Int64, None)
    }

    pub fn text(has_sources: bool) -> Self {
        Self::new(DataType::Utf8, has_sources.then_some(DataType::Utf8))
    }

    pub fn of_two_tables(self) -> Self {
        Self { source: Some(DataType::Utf8), two_tables: true, ..self }
    }
}

impl Ids {
    /// The ids `1..=count`, as a `.gr` file has them.
    pub fn numbered(count: usize) -> Self {
        Self::of_range(1..count as u32 + 1)
    }

    pub(crate) fn of_range(range: Range<u32>) -> Self {
        Self::of_ranges([(String::new(), range)], IdTypes::integer())
    }

    /// The numbers of the records of [`TWO_TABLES`].
    pub(crate) fn of_two_ranges(ranges: [Range<u32>; 2]) -> Self {
        Self::of_ranges(
            TWO_TABLES.map(|source| format!("{source}/")).into_iter().zip(ranges),
            IdTypes::integer().of_two_tables(),
        )
    }

    fn of_ranges(ranges: impl IntoIterator<Item = (String, Range<u32>)>, types: IdTypes) -> Self {
        let runs = ranges.into_iter().filter(|(_, range)| !range.is_empty()).scan(0, |next, (stem, range)| {
            Some(Run {
                stem,
                first: std::mem::replace(next, *next + range.len() as u32),
                numbers: Numbers::Range(range),
            })
        });
        Self { names: Names::Runs(runs.collect()), types }
    }

    /// Ids read back from the [`Self::name`] of each vertex, and the vertex that each name now stands for.
    pub fn from_names<'a>(names: impl IntoIterator<Item = &'a str>, has_sources: bool) -> Result<(Self, Vec<Vertex>)> {
        Self::numbered(0).joined(&names.into_iter().collect::<Vec<_>>(), IdTypes::text(has_sources))
    }

    /// These ids and some more names, and the vertex that each of either now is.
    pub(crate) fn joined(&self, more: &[&str], types: IdTypes) -> Result<(Self, Vec<Vertex>)> {
        let count = self.len() + more.len();
        let mut collector = Collector::new(Some(count), &Default::default());
        let parts = (0..count).step_by(GRAIN).map(|first| first..count.min(first + GRAIN));
        collector.extend(parts.map(|range| (range.len(), range)).collect(), |mut range, batch| {
            let mut scratch = String::new();
            range.try_for_each(|at| {
                let name =
                    at.checked_sub(self.len()).map_or_else(|| self.spell(at as Vertex, &mut scratch), |at| more[at]);
                let key = batch.key(None, name.as_bytes())?;
                batch.push(key, key, 0.0)
            })
        })?;
        let (ids, pairs) = collector.finish(types)?;
        Ok((ids, parallel::collect(count, |at| pairs[at].u)))
    }

    /// The number of vertices.
    #[inline]
    pub fn len(&self) -> usize {
        match &self.names {
            Names::Runs(runs) => runs.last().map_or(0, |run| run.first as usize + run.len()),
            Names::Texts(texts, _) => texts.len(),
        }
    }

    /// Whether there is no vertex.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether the ids are those of [`Self::numbered`].
    pub(crate) fn is_numbered(&self) -> bool {
        self.is_empty()
            || matches!(self.plain_run(), Some(Run { numbers: Numbers::Range(range), .. }) if range.start == 1)
    }

    /// Whether this is a link job, whose ids belong to sources.
    pub fn has_sources(&self) -> bool {
        self.types.source.is_some()
    }

    /// The one text that stands for a vertex.
    pub fn name(&self, v: Vertex) -> Cow<'_, str> {
        match &self.names {
            Names::Texts(texts, _) => texts.get(v).into(),
            Names::Runs(_) => {
                let mut name = String::new();
                self.spell(v, &mut name);
                name.into()
            }
        }
    }

    /// As [`Self::name`], with room to spell it in that many calls can share.
    #[inline]
    pub fn spell<'a>(&'a self, v: Vertex, scratch: &'a mut String) -> &'a str {
        match &self.names {
            Names::Texts(texts, _) => texts.get(v),
            Names::Runs(_) => {
                let run = self.run_of(v);
                run.spell((v - run.first) as usize, scratch)
            }
        }
    }

    /// The id of a vertex, as the input spells it.
    pub fn id(&self, v: Vertex) -> Cow<'_, str> {
        match self.name(v) {
            Cow::Borrowed(name) => self.source_and_id(name).1.into(),
            Cow::Owned(name) => self.source_and_id(&name).1.to_owned().into(),
        }
    }

    /// The source of a vertex in a link job.
    pub fn source(&self, v: Vertex) -> Option<Cow<'_, str>> {
        let start = match &self.names {
            Names::Texts(texts, _) => texts.get(v),
            Names::Runs(_) => &self.run_of(v).stem,
        };
        self.source_and_id(start).0
    }

    /// The two parts of a name.
    #[inline]
    pub(crate) fn source_and_id<'a>(&self, name: &'a str) -> (Option<Cow<'a, str>>, &'a str) {
        match self.has_sources().then(|| name.split_once('/')).flatten() {
            Some((source, id)) if source.contains('%') => {
                (Some(source.replace("%2F", "/").replace("%25", "%").into()), id)
            }
            Some((source, id)) => (Some(source.into()), id),
            None => (None, name),
        }
    }

    /// The vertex of this name.
    pub fn find(&self, name: &str) -> Option<Vertex> {
        let Names::Texts(texts, index) = &self.names else { return self.runs().iter().find_map(|run| run.find(name)) };
        let hash = |&v: &Vertex| texts::hash(texts.get(v).as_bytes());
        let index = index.get_or_init(|| {
            let mut index = HashTable::with_capacity(texts.len());
            (0..texts.len() as Vertex).for_each(|v| _ = index.insert_unique(hash(&v), v, hash));
            index
        });
        index.find(texts::hash(name.as_bytes()), |&v| texts.get(v) == name).copied()
    }

    /// Every name, unless all are in runs.
    pub(crate) fn texts(&self) -> impl Iterator<Item = &str> {
        let texts = if let Names::Texts(texts, _) = &self.names { Some(texts) } else { None };
        texts.into_iter().flat_map(Texts::iter)
    }

    /// The first name that passes a test. Of names that differ only in their last digits, one stands for all.
    pub(crate) fn first_such(&self, test: impl Fn(&str) -> bool + Sync) -> Option<Cow<'_, str>> {
        let Names::Texts(texts, _) = &self.names else {
            return self.runs().iter().map(|run| self.name(run.first)).find(|name| test(name));
        };
        let found = parallel::map_ranges(texts.len(), GRAIN, |range| {
            range.map(|v| texts.get(v as Vertex)).find(|name| test(name))
        });
        found.into_iter().flatten().next().map(Into::into)
    }

    /// Whether each name is a number after a stem that no format quotes or escapes.
    pub(crate) fn are_plain_runs(&self) -> bool {
        let is_plain = |part: &str| {
            part.bytes().enumerate().all(|(at, byte)| byte.is_ascii_alphanumeric() || at > 0 && b"-_.:".contains(&byte))
        };
        matches!(self.names, Names::Runs(_))
            && self.runs().iter().all(|run| !run.stem.starts_with('/') && run.stem.split('/').all(is_plain))
    }

    /// The two parts of the name of a vertex that is in a run.
    #[inline]
    pub(crate) fn stem_and_number(&self, v: Vertex) -> (&str, u32) {
        let run = self.run_of(v);
        (&run.stem, run.number((v - run.first) as usize))
    }

    fn runs(&self) -> &[Run] {
        if let Names::Runs(runs) = &self.names { runs } else { &[] }
    }

    fn plain_run(&self) -> Option<&Run> {
        if let [run] = self.runs() { run.stem.is_empty().then_some(run) } else { None }
    }

    #[inline]
    fn run_of(&self, v: Vertex) -> &Run {
        self.runs().iter().rfind(|run| run.first <= v).expect("the vertex has an id")
    }
}

/// Appends the name of a record.
#[inline]
pub(crate) fn push_name(name: &mut Vec<u8>, source: Option<&[u8]>, id: &[u8]) {
    if let Some(source) = source {
        for &byte in source {
            match byte {
                b'%' => name.extend_from_slice(b"%25"),
                b'/' => name.extend_from_slice(b"%2F"),
                _ => name.push(byte),
            }
        }
        name.push(b'/');
    }
    name.extend_from_slice(id);
}
