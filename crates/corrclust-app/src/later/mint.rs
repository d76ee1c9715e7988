//! Names that no run has used, although only the last run is known.
//!
//! Any id may once have named a cluster, so no name is made of an id. It is a hash of the cluster's members and of the
//! whole earlier run, in the form that the earlier names have. Nor can it be told from a name who the members were.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use arrow_schema::DataType;
use corrclust::Vertex;
use corrclust_io::Ids;
use hashbrown::HashSet;
use serde::{Deserialize, Serialize};

use super::Previous;

/// With no vowel or digit, a name spells no word, number or date.
const LETTERS: &[u8; 20] = b"BCDFGHJKLMNPQRSTVWXZ";
const LETTER_COUNT: u32 = 16;
/// Fifteen digits, which a spreadsheet and a double still hold.
const NUMBERS: Range<u64> = 100_000_000_000_000..1_000_000_000_000_000;
/// Hashes of 32 bits would repeat, so such names count up within this range.
const SMALL_NUMBERS: Range<u64> = 1 << 30..1 << 31;
/// A run skips some of them first, since the last names that were made may have been retired.
const SKIP: Range<u64> = 1 << 12..1 << 15;

enum Form {
    Letters,
    Uuid,
    Number,
    /// The next one.
    SmallNumber(u64),
}

pub(super) struct Mint<'a> {
    ids: &'a Ids,
    form: Form,
    /// Stands for all records and their earlier clusters, so that each run makes other names.
    salt: u64,
    earlier: HashSet<&'a str>,
    made: HashSet<String>,
}

/// All that new names depend on beside their members. The digests of a job's parts make that of the whole, if their
/// sums are added with wrapping, and their kinds united.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Digest {
    /// Of the hashes of all records and their earlier clusters.
    pub sum: u64,
    /// A bit for each kind of earlier name that occurs.
    pub kinds: u8,
}

impl Digest {
    const NO_NUMBER: u8 = 1;
    const NO_UUID: u8 = 2;
    const TO_BE_RENAMED: u8 = 4;

    pub(crate) fn of(previous: Option<&Previous>, ids: &Ids) -> Self {
        let row = |v: Vertex| match previous {
            Some(previous) => previous.name_of(v).map_or(0, |name| hash((ids.name(v), name))),
            None => hash(ids.name(v)),
        };
        let names = previous.into_iter().flat_map(|previous| &previous.names).map(String::as_str);
        let sum = (0..ids.len() as Vertex).map(row).chain(names.clone().map(hash)).fold(0, u64::wrapping_add);
        let kinds = [
            (Self::NO_NUMBER, names.clone().any(|name| name.parse::<i128>().is_err())),
            (Self::NO_UUID, !names.clone().all(is_uuid)),
            (Self::TO_BE_RENAMED, previous.is_some_and(|previous| previous.is_renamed)),
        ];
        Self { sum, kinds: kinds.into_iter().map(|(bit, occurs)| bit * u8::from(occurs)).sum() }
    }

    pub(crate) fn is_renamed(self) -> bool {
        self.kinds & Self::TO_BE_RENAMED != 0
    }
}

impl<'a> Mint<'a> {
    /// The names are to go in a column of this type.
    pub fn new(previous: Option<&'a Previous>, ids: &'a Ids, data_type: &DataType, digest: Digest) -> Self {
        let names = previous.into_iter().flat_map(|previous| &previous.names).map(String::as_str);
        let (salt, has_none) = (digest.sum, |kind: u8| previous.is_some() && digest.kinds & kind == 0);
        let form = if has_none(Digest::NO_NUMBER) || previous.is_none() && data_type.is_numeric() {
            let small = names.clone().filter_map(|name| name.parse().ok()).filter(|it| SMALL_NUMBERS.contains(it));
            match data_type {
                DataType::Int32 | DataType::UInt32 => {
                    Form::SmallNumber(small.max().unwrap_or(SMALL_NUMBERS.start) + within(SKIP, salt))
                }
                _ => Form::Number,
            }
        } else if has_none(Digest::NO_UUID) || previous.is_none() && *data_type == DataType::FixedSizeBinary(16) {
            Form::Uuid
        } else {
            Form::Letters
        };
        Self { ids, form, salt, earlier: names.collect(), made: HashSet::new() }
    }

    pub fn name(&mut self, members: &[Vertex]) -> String {
        let mut code = members.iter().map(|&v| hash((self.salt, self.ids.name(v)))).fold(0, u64::wrapping_add);
        loop {
            code = hash(code);
            let name = self.spell(code);
            if !self.earlier.contains(&*name) && self.ids.find(&name).is_none() && self.made.insert(name.clone()) {
                return name;
            }
        }
    }

    fn spell(&mut self, code: u64) -> String {
        let long = u128::from(code) << 64 | u128::from(hash((code, self.salt)));
        match &mut self.form {
            Form::SmallNumber(next) if SMALL_NUMBERS.contains(next) => std::mem::replace(next, *next + 1).to_string(),
            Form::SmallNumber(_) | Form::Number => within(NUMBERS, code).to_string(),
            Form::Letters => {
                let base = LETTERS.len() as u128;
                (0..LETTER_COUNT).map(|place| char::from(LETTERS[(long / base.pow(place) % base) as usize])).collect()
            }
            Form::Uuid => {
                // Version 8, whose other bits are free.
                let hex = format!("{long:032x}");
                format!("{}-{}-8{}-a{}-{}", &hex[..8], &hex[8..12], &hex[13..16], &hex[17..20], &hex[20..])
            }
        }
    }
}

fn is_uuid(name: &str) -> bool {
    name.split('-').map(str::len).eq([8, 4, 4, 4, 12])
        && name.bytes().all(|byte| byte == b'-' || byte.is_ascii_hexdigit())
}

fn within(range: Range<u64>, code: u64) -> u64 {
    range.start + code % (range.end - range.start)
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
