//! Unweighted graphs for the kernels and the statistics, which count neighbours and ignore weights.

mod rows;
mod tally;

pub(crate) use rows::{Rows, common};
pub(crate) use tally::{Tally, similar_order};
