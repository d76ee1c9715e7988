//! Unweighted graphs for the kernels and the statistics, which count neighbours and ignore weights.

mod matrix;
mod rows;
mod tally;

pub(crate) use matrix::Matrix;
pub(crate) use rows::{Rows, common};
pub(crate) use tally::{Tally, similar_order};
