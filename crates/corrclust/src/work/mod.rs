//! The frame that every algorithm runs in: a meter of time and memory, threads, the schedule, tuning
//! values and statistics.

mod bytes;
mod meter;
pub mod parallel;
mod prefetch;
pub mod schedule;
mod statistics;
mod tuning;

pub(crate) use bytes::{bytes_of, bytes_of_block, bytes_of_lists};
pub use meter::{Context, Meter};
pub(crate) use prefetch::prefetch;
pub use statistics::{Counter, Gain, Phase, Statistics, Timing};
pub(crate) use statistics::{count, gain, record, timed};
pub use tuning::{Tuning, TuningValue};

/// About 2³² and 2⁶⁴ over the golden ratio. Their multiples spread evenly in the high bits, which makes a quick hash.
pub(crate) const GOLDEN: u32 = 0x9E37_79B1;
pub(crate) const GOLDEN_64: u64 = 0x9E37_79B9_7F4A_7C15;
