//! Effort is counted in ticks of roughly a nanosecond, so that a run repeats exactly unless a deadline cuts it.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::Instant;

/// The clock is read once in this many ticks.
const CLOCK_INTERVAL: u64 = 1 << 15;

/// What ends a run from outside: a time limit or a stop flag.
#[derive(Default)]
pub struct Deadline<'a> {
    at: Option<Instant>,
    stop: Option<&'a AtomicBool>,
    passed: AtomicBool,
}

impl<'a> Deadline<'a> {
    pub fn new(at: Option<Instant>, stop: Option<&'a AtomicBool>) -> Self {
        Self { at, stop, passed: AtomicBool::new(false) }
    }

    /// Reads the clock and the flag.
    pub fn has_passed(&self) -> bool {
        if self.stop.is_some_and(|stop| stop.load(Relaxed)) || self.at.is_some_and(|at| Instant::now() >= at) {
            self.passed.store(true, Relaxed);
        }
        self.passed.load(Relaxed)
    }

    pub fn seconds_left(&self) -> Option<f64> {
        self.at.map(|at| at.saturating_duration_since(Instant::now()).as_secs_f64())
    }
}

/// An allowance of ticks.
pub struct Meter<'a> {
    spent: AtomicU64,
    allowance: u64,
    deadline: &'a Deadline<'a>,
}

impl<'a> Meter<'a> {
    pub fn new(allowance: u64, deadline: &'a Deadline<'a>) -> Self {
        Self { spent: AtomicU64::new(0), allowance, deadline }
    }

    /// A separate allowance under the same deadline.
    pub fn fresh(&self, allowance: u64) -> Self {
        Self::new(allowance, self.deadline)
    }

    pub fn spend(&self, ticks: usize) {
        let before = self.spent.fetch_add(ticks as u64, Relaxed);
        if before % CLOCK_INTERVAL + ticks as u64 >= CLOCK_INTERVAL {
            self.deadline.has_passed();
        }
    }

    pub fn spent(&self) -> u64 {
        self.spent.load(Relaxed)
    }

    pub fn left(&self) -> u64 {
        self.allowance.saturating_sub(self.spent())
    }

    /// Whether to drop the step in hand, because the deadline has passed.
    pub fn interrupted(&self) -> bool {
        self.deadline.passed.load(Relaxed)
    }

    /// Whether to start no further step.
    pub fn exhausted(&self) -> bool {
        self.left() == 0 || self.interrupted()
    }
}
