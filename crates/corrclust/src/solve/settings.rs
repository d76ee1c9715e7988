//! What a caller can ask of a run.

use std::sync::atomic::AtomicBool;
use std::time::Duration;

use super::Progress;
use crate::Label;
use crate::{Error, Problem, SettingsFault, Tuning};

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
///
/// ```
/// use std::time::Duration;
///
/// use corrclust::{Effort, Settings};
///
/// let settings = Settings::default().with_effort(Effort::Exact).with_time_limit(Duration::from_secs(60));
/// assert!(settings.bound);
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// How much work to spend.
    pub effort: Effort,
    /// Whether to seek a lower bound. [`Effort::Exact`], `budget` and `certificate` need it.
    pub bound: bool,
    /// Stop after this long. A first answer, which takes linear time, is finished even so.
    pub time_limit: Option<Duration>,
    /// As a time limit, but in ticks of work of about a nanosecond, so that the run repeats exactly.
    pub work_limit: Option<u64>,
    /// The bytes that the process may hold, the problem included. By default, [`Self::default_memory_limit`].
    pub memory_limit: Option<usize>,
    /// How many threads to use; 0 means one for each core.
    pub threads: usize,
    /// The seed of all random choices.
    pub seed: u64,
    /// A clustering to begin from, as one label for each vertex. If it keeps the rules, the result is no worse.
    pub start: Option<Vec<Label>>,
    /// Stop once a clustering costs at most this, or the bound exceeds it.
    pub budget: Option<f64>,
    /// Record a proof of the lower bound in [`super::Solution::certificate`].
    pub certificate: bool,
    /// Values for experiments.
    pub tuning: Tuning,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            effort: Effort::Standard,
            bound: true,
            time_limit: None,
            work_limit: None,
            memory_limit: None,
            threads: 0,
            seed: 0,
            start: None,
            budget: None,
            certificate: false,
            tuning: Tuning::default(),
        }
    }
}

/// Declares a method for each field that sets it.
macro_rules! setters {
    ($($method:ident($field:ident: $kind:ty);)*) => {
        $(#[doc = concat!("Sets [`Self::", stringify!($field), "`].")]
        #[must_use]
        pub fn $method(self, $field: $kind) -> Self {
            Self { $field: $field.into(), ..self }
        })*
    };
}

impl Settings {
    setters! {
        with_effort(effort: Effort);
        with_bound(bound: bool);
        with_time_limit(time_limit: impl Into<Option<Duration>>);
        with_work_limit(work_limit: impl Into<Option<u64>>);
        with_memory_limit(memory_limit: impl Into<Option<usize>>);
        with_threads(threads: usize);
        with_seed(seed: u64);
        with_start(start: impl Into<Option<Vec<u32>>>);
        with_budget(budget: impl Into<Option<f64>>);
        with_certificate(certificate: bool);
        with_tuning(tuning: Tuning);
    }

    /// 500 MB, and 200 bytes for each pair and for each vertex beyond the number of pairs.
    pub fn default_memory_limit(vertices: usize, pairs: usize) -> usize {
        500_000_000 + 200 * pairs.max(vertices)
    }

    /// The limit that holds for a problem: the one that was set, or else the default.
    pub fn memory_limit_for(&self, problem: &Problem) -> usize {
        let default = Self::default_memory_limit(problem.vertex_count(), problem.instance().pair_count());
        self.memory_limit.unwrap_or(default)
    }

    pub(super) fn check(&self, vertices: usize) -> Result<(), Error> {
        if !self.bound && (self.effort == Effort::Exact || self.budget.is_some() || self.certificate) {
            Err(SettingsFault::NeedsBound.into())
        } else if self.budget.is_some_and(f64::is_nan) {
            Err(SettingsFault::BudgetIsNan.into())
        } else if let Some(start) = self.start.as_ref().filter(|start| start.len() != vertices) {
            Err(Error::Length { what: "labels to start from", given: start.len(), vertices })
        } else {
            Ok(())
        }
    }

    /// Whether the run goes on until it has a proof, an answer to its budget, or no time left.
    pub(super) fn is_open_ended(&self) -> bool {
        self.effort == Effort::Exact || self.time_limit.is_some() || self.work_limit.is_some()
    }

    /// Whether the result must be the same on any number of threads.
    pub(super) fn is_repeatable(&self) -> bool {
        self.time_limit.is_none()
            && (self.effort != Effort::Exact || self.budget.is_some() || self.work_limit.is_some())
    }
}

/// A caller's hold on a run in progress.
#[derive(Clone, Copy, Default)]
#[non_exhaustive]
pub struct Control<'a> {
    /// Set this, from any thread or a signal handler, to end the run soon with its best answer.
    pub stop: Option<&'a AtomicBool>,
    /// Called whenever a round of work ends, and at least once a second. Calls never overlap, but on all but small
    /// problems they come from other threads.
    pub progress: Option<&'a (dyn Fn(Progress) + Sync)>,
}

impl<'a> Control<'a> {
    /// Sets [`Self::stop`].
    #[must_use]
    pub fn with_stop(self, stop: &'a AtomicBool) -> Self {
        Self { stop: Some(stop), ..self }
    }

    /// Sets [`Self::progress`].
    #[must_use]
    pub fn with_progress(self, progress: &'a (dyn Fn(Progress) + Sync)) -> Self {
        Self { progress: Some(progress), ..self }
    }
}
