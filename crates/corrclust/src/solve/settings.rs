//! What a caller can ask of a run.

use std::sync::atomic::AtomicBool;
use std::time::Duration;

use super::Progress;
use crate::Error;

/// How much work to spend.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Effort {
    /// The first good answer.
    Fast,
    /// A bounded amount of work that grows with the input. The result depends on the input and the seed alone.
    /// With a time limit, the run goes on until that limit instead.
    #[default]
    Standard,
    /// Until the answer is proved optimal.
    Exact,
}

/// The settings of a run. Every run stops as soon as its answer is proved optimal.
#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    /// How much work to spend.
    pub effort: Effort,
    /// Whether to seek a lower bound. [`Effort::Exact`], `budget` and `certificate` need it.
    pub bound: bool,
    /// Stop after this long.
    pub time_limit: Option<Duration>,
    /// How many threads to use; 0 means one for each core.
    pub threads: usize,
    /// The seed of all random choices.
    pub seed: u64,
    /// A clustering to begin from, as one label for each vertex. If it keeps the rules, the result is no worse.
    pub start: Option<Vec<u32>>,
    /// Stop once a clustering costs at most this, or the bound exceeds it.
    pub budget: Option<f64>,
    /// Record a proof of the lower bound in [`super::Solution::certificate`].
    pub certificate: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            effort: Effort::Standard,
            bound: true,
            time_limit: None,
            threads: 0,
            seed: 0,
            start: None,
            budget: None,
            certificate: false,
        }
    }
}

impl Settings {
    pub(super) fn check(&self, vertices: usize) -> Result<(), Error> {
        let fault = if !self.bound && (self.effort == Effort::Exact || self.budget.is_some() || self.certificate) {
            "an exact run, a budget and a certificate all need the lower bound".into()
        } else if self.budget.is_some_and(f64::is_nan) {
            "the budget is not a number".into()
        } else if let Some(start) = self.start.as_ref().filter(|start| start.len() != vertices) {
            format!("the starting clustering has {} labels for {vertices} vertices", start.len())
        } else {
            return Ok(());
        };
        Err(Error::Invalid(fault))
    }

    /// Whether the result must be the same on any number of threads.
    pub(super) fn is_repeatable(&self) -> bool {
        self.effort != Effort::Exact && self.time_limit.is_none()
    }
}

/// A caller's hold on a run in progress.
#[derive(Clone, Copy, Default)]
pub struct Control<'a> {
    /// Set this, from any thread or a signal handler, to end the run soon with its best answer.
    pub stop: Option<&'a AtomicBool>,
    /// Called on the calling thread whenever a round of work ends.
    pub progress: Option<&'a (dyn Fn(Progress) + Sync)>,
}
