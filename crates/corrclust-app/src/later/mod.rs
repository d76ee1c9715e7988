//! Runs that follow an earlier one: which records have gone or changed, which clusters stay frozen, what each is
//! called, and what has become of it.

mod changes;
mod frozen;
mod mint;
mod names;
mod previous;
mod revision;
mod tables;

pub(crate) use changes::{Change, ChangeKind};
pub(crate) use frozen::Frozen;
pub use mint::Digest;
pub(crate) use names::Names;
pub(crate) use previous::Previous;
pub(crate) use tables::EarlierTables;

/// The cluster of a record that has none.
const NONE: u32 = u32::MAX;
