//! Correlation clustering with a proven optimality gap.
//!
//! Given signed evidence on pairs (positive: same, negative: different, zero: unknown), [`solve`] finds the
//! partition that contradicts the least of it, and a lower bound that no partition can beat. The crate does no I/O.
//!
//! ```
//! use corrclust::{Pair, Problem, Repeats, Settings, Status};
//!
//! let pairs = vec![Pair::new(0, 1, 3.0), Pair::new(1, 2, 1.0), Pair::new(0, 2, -2.0)];
//! let problem = Problem::new(3, pairs, 0.0, Repeats::Mean)?;
//! let solution = corrclust::solve(&problem, &Settings::default())?;
//! assert_eq!(solution.labels, [0, 0, 1]);
//! assert_eq!((solution.cost, solution.status), (1.0, Status::Optimal));
//! # Ok::<(), corrclust::Error>(())
//! ```

mod adjacency;
pub mod analysis;
mod bound;
mod branch;
pub mod distributed;
mod error;
pub mod generate;
pub mod hardness;
pub mod kernel;
pub mod model;
mod presolve;
mod search;
mod solve;
pub mod stats;
mod techniques;
#[cfg(test)]
mod testing;
mod work;

pub use error::{Error, Infeasible, SettingsFault};
pub use model::{
    Instance, Label, Limit, Limits, Network, Objective, Pair, Problem, ProblemBuilder, Quality, Repeats, Rules, Vertex,
    Weight,
};
pub use solve::{Control, Effort, Progress, Settings, Solution, Status, least_memory, solve, solve_with};
pub use work::{Counter, Gain, Phase, Statistics, Timing};
// For the other crates of this workspace and for experiments. These may change in any release.
#[doc(hidden)]
pub use work::{Tuning, TuningValue, parallel};

/// Runs the example in the README as a test.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
