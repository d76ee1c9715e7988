//! The threads of one run. They are started only when there is work enough to share.

use std::sync::OnceLock;

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// Work of fewer ticks is not worth waking a thread for.
const WORTH_SHARING: u64 = 500_000;
/// Enough for the deepest branch-and-cut tree.
const STACK_BYTES: usize = 64 << 20;

pub struct Workers {
    requested: usize,
    /// Whether results must not depend on the number of threads.
    pub repeatable: bool,
    pool: OnceLock<Option<ThreadPool>>,
}

impl Workers {
    /// `threads` threads, or one for each core if that is 0.
    pub fn new(threads: usize, repeatable: bool) -> Self {
        Self { requested: threads, repeatable, pool: OnceLock::new() }
    }

    /// The pool, if work of this many ticks should go to it. Where threads cannot start, the caller works alone.
    fn pool_for(&self, ticks: u64) -> Option<&ThreadPool> {
        let start = || {
            let cores = std::thread::available_parallelism().map_or(1, usize::from);
            let threads = if self.requested == 0 { cores } else { self.requested.min(4 * cores) };
            (threads > 1).then(|| ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).build().ok())?
        };
        (self.requested != 1 && ticks >= WORTH_SHARING).then(|| self.pool.get_or_init(start).as_ref())?
    }

    /// Into how many independent lanes to cut work of this many ticks.
    pub fn lanes(&self, ticks: u64) -> usize {
        match ticks {
            _ if !self.repeatable => self.pool_for(ticks).map_or(1, ThreadPool::current_num_threads),
            ..WORTH_SHARING => 1,
            _ => 2,
        }
    }

    /// Does two things that together take about `ticks`, side by side or else in order.
    pub fn join<A: Send, B: Send>(
        &self,
        ticks: u64,
        a: impl FnOnce() -> A + Send,
        b: impl FnOnce() -> B + Send,
    ) -> (A, B) {
        match self.pool_for(ticks) {
            Some(pool) => pool.join(a, b),
            None => (a(), b()),
        }
    }

    /// Maps the items in order; `ticks` estimates the work of all together.
    pub fn map<T: Send, R: Send>(&self, items: Vec<T>, ticks: u64, work: impl Fn(T) -> R + Send + Sync) -> Vec<R> {
        match (items.len() > 1).then(|| self.pool_for(ticks)).flatten() {
            Some(pool) => {
                let most = items.len().div_ceil(1024);
                pool.install(|| items.into_par_iter().with_max_len(most).map(work).collect())
            }
            None => items.into_iter().map(work).collect(),
        }
    }
}
