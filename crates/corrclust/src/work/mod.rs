//! Counting work, keeping time and sharing threads.

mod meter;
mod workers;

pub use meter::{Deadline, Meter};
pub use workers::Workers;
