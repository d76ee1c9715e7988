//! From keys to vertices: each key is replaced by the rank of its id in natural order.

use std::ops::Range;

use corrclust::Pair;
use corrclust::model::MAX_VERTICES;
use corrclust::parallel::{self, GRAIN};

use super::collect::Spans;
use super::keys::{Dictionary, FIRST_TEXT, family_and_number, first_key, shard_and_number};
use super::texts::Texts;
use super::{Names, Numbers, Run, order};
use crate::Result;

/// Returns the names of the vertices.
pub(super) fn replace_keys(
    pairs: &mut [Pair],
    declared: Range<u32>,
    spans: &Spans,
    dictionary: Dictionary,
) -> Result<Names> {
    let (stems, mut parts) = dictionary.into_parts();
    let families = Family::all(pairs, declared, spans);
    let mut runs: Vec<_> =
        stems.into_iter().zip(&families).map(|(stem, family)| family.run(stem)).enumerate().collect();
    runs.retain(|(_, run)| run.len() > 0);
    runs.sort_by_cached_key(|(_, run)| run.sort_key(0));
    let texts: usize = parts.iter().map(Texts::len).sum();
    let count = texts + runs.iter().map(|(_, run)| run.len()).sum::<usize>();
    if count > MAX_VERTICES {
        return Err(corrclust::Error::TooManyVertices(count).into());
    }
    // For now the texts come first, shard by shard, and then the runs.
    let (mut firsts, mut next) = (vec![0; families.len()], texts as u32);
    for (family, run) in &mut runs {
        (firsts[*family], run.first) = (next, next);
        next += run.len() as u32;
    }
    let number_rank = |key: u32| {
        let (family, number) = family_and_number(key);
        firsts[family] + families[family].rank(number)
    };
    let are_apart = runs.windows(2).all(|two| two[0].1.sort_key(two[0].1.len() - 1) < two[1].1.sort_key(0));
    if texts == 0 && are_apart {
        match &runs[..] {
            [(0, Run { numbers: Numbers::Range(range), .. })] if range.start == 0 => {}
            // With one family, its kind need not be asked for at each key.
            &[(family, _)] => match (&families[family], first_key(family)) {
                (Family::Range(range), zero) => replace(pairs, |key| key - zero - range.start),
                (Family::Bits { least, words }, zero) => replace(pairs, |key| rank_in(words, key - zero - least)),
                _ => replace(pairs, number_rank),
            },
            _ => replace(pairs, number_rank),
        }
        return Ok(Names::Runs(runs.into_iter().map(|(_, run)| run).collect()));
    }

    let shard_firsts: Vec<u32> = parallel::starts(parts.iter().map(|part| part.len() as u32)).collect();
    for (_, run) in &runs {
        parts.extend(parallel::map_ranges(run.len(), GRAIN, |range| run.texts(range)));
    }
    let (sorted, places) = order::sort(parts);
    replace(pairs, |key| {
        let text_rank = |(shard, number): (usize, u32)| shard_firsts[shard] + number;
        places[if key < FIRST_TEXT { number_rank(key) } else { text_rank(shard_and_number(key)) } as usize]
    });
    Ok(Names::Texts(sorted, Default::default()))
}

/// Puts each vertex of the pairs through a function.
pub(crate) fn replace(pairs: &mut [Pair], new: impl Fn(u32) -> u32 + Sync) {
    parallel::map_chunks(pairs, GRAIN, |_, pairs| {
        pairs.iter_mut().for_each(|pair| (pair.u, pair.v) = (new(pair.u), new(pair.v)));
    });
}

#[inline]
fn rank_in(words: &[(u64, u32)], place: u32) -> u32 {
    let (word, before) = words[place as usize / 64];
    before + (word & ((1 << (place % 64)) - 1)).count_ones()
}

/// The numbers of one family that are in use.
enum Family {
    Range(Range<u32>),
    /// A bit for each number from `least` on, beside the count of those in earlier words: that stays in the cache
    /// longest.
    Bits {
        least: u32,
        words: Vec<(u64, u32)>,
    },
    /// Ascending, and too thinly spread for bits.
    Few(Vec<u32>),
}

impl Family {
    fn all(pairs: &[Pair], declared: Range<u32>, spans: &Spans) -> Vec<Self> {
        let mut spans = *spans;
        let is_declared = !declared.is_empty() && declared.start <= spans[0].0 && spans[0].1 < declared.end;
        if !declared.is_empty() {
            spans[0] = (spans[0].0.min(declared.start), spans[0].1.max(declared.end - 1));
        }
        let is_known = |family: usize| spans[family].0 >= spans[family].1 || family == 0 && is_declared;
        let word_count = |family: usize| (spans[family].1 - spans[family].0) as usize / 64 + 1;
        let has_bits = |family: usize| !is_known(family) && word_count(family) <= pairs.len() / 2 + declared.len() + 16;
        let numbers_in =
            |range: Range<usize>| pairs[range].iter().flat_map(|pair| [pair.u, pair.v]).filter(|&key| key < FIRST_TEXT);
        let finish = |family: usize| {
            let (least, most) = spans[family];
            if is_known(family) {
                return Self::Range(if least > most { 0..0 } else { least..most + 1 });
            }
            if has_bits(family) {
                return Self::of_bits(pairs, declared.clone(), first_key(family), least..most + 1);
            }
            let distinct = |mut numbers: Vec<u32>| {
                numbers.sort_unstable();
                numbers.dedup();
                numbers
            };
            let mut parts = parallel::map_ranges(pairs.len(), GRAIN, |range| {
                distinct(
                    numbers_in(range).map(family_and_number).filter(|key| key.0 == family).map(|key| key.1).collect(),
                )
            });
            parts.extend((family == 0).then(|| declared.clone().collect()));
            Self::Few(distinct(parts.concat()))
        };
        (0..spans.len()).map(finish).collect()
    }

    /// `zero` is the key of the family's number 0.
    fn of_bits(pairs: &[Pair], declared: Range<u32>, zero: u32, span: Range<u32>) -> Self {
        // The keys of other families all fall on one more word. Each task has bits of its own, as long as they take
        // less room than its pairs, since threads that share them must test before they write.
        let word_count = span.len().div_ceil(64);
        let per_task = pairs.len().div_ceil(parallel::thread_count()).max(2 * word_count).max(GRAIN);
        let mark = |bits: &mut [u64], key: u32| {
            let place = key.wrapping_sub(zero + span.start);
            let word = if (place as usize) < span.len() { place as usize / 64 } else { word_count };
            bits[word] |= 1 << (place % 64);
        };
        let mut marked = parallel::map(pairs.chunks(per_task).collect(), 2 * pairs.len() as u64, |pairs| {
            let mut bits = vec![0; word_count + 1];
            pairs.iter().for_each(|pair| [pair.u, pair.v].into_iter().for_each(|key| mark(&mut bits, key)));
            bits
        });
        marked.resize_with(marked.len().max(1), || vec![0; word_count + 1]);
        declared.for_each(|key| mark(&mut marked[0], key));
        let mut words = parallel::collect(word_count, |at| (marked.iter().fold(0, |word, bits| word | bits[at]), 0));
        let mut count = 0;
        for (word, before) in &mut words {
            (*before, count) = (count, count + word.count_ones());
        }
        if count as usize == span.len() { Self::Range(span) } else { Self::Bits { least: span.start, words } }
    }

    #[inline]
    fn rank(&self, number: u32) -> u32 {
        match self {
            Self::Range(range) => number - range.start,
            Self::Bits { least, words } => rank_in(words, number - least),
            Self::Few(numbers) => numbers.partition_point(|&other| other < number) as u32,
        }
    }

    fn run(&self, stem: String) -> Run {
        let numbers = match self {
            Self::Range(range) => Numbers::Range(range.clone()),
            Self::Few(numbers) => Numbers::List(numbers.clone()),
            Self::Bits { least, words } => {
                Numbers::List(parallel::concat(parallel::map_ranges(words.len(), GRAIN / 8, |range| {
                    let mut numbers = Vec::new();
                    for at in range {
                        let rests = std::iter::successors(Some(words[at].0), |rest| Some(rest & rest.wrapping_sub(1)));
                        numbers.extend(
                            rests
                                .take_while(|&rest| rest != 0)
                                .map(|rest| least + 64 * at as u32 + rest.trailing_zeros()),
                        );
                    }
                    numbers
                })))
            }
        };
        Run { stem, first: 0, numbers }
    }
}
