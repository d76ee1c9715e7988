//! Parsing the parts of a stream on several threads, and taking in the results in their order.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Condvar, Mutex, PoisonError};

use crate::Result;

/// A stream of no more parts than this is over before a thread would have started.
const PARTS_ALONE: usize = 8;
/// Reading and absorbing are serial, so more threads than this only wait.
const MAX_THREADS: usize = 8;

/// Calls `absorb(parse(part))` for each part that `next` gives, in order, and stops at the first error in that order.
pub(super) fn pipeline<Part, Parsed>(
    threads: usize,
    mut next: impl FnMut() -> Result<Option<Part>> + Send,
    parse: impl Fn(Part) -> Result<Parsed> + Sync,
    mut absorb: impl FnMut(Parsed) -> Result<()> + Send,
) -> Result<()> {
    for _ in 0..PARTS_ALONE {
        let Some(part) = next()? else { return Ok(()) };
        absorb(parse(part)?)?;
    }
    // Each part draws a ticket, and is absorbed when the count of those absorbed reaches it.
    let source = Mutex::new((0_u64, next));
    let (sink, turn) = (Mutex::new((0_u64, absorb, None)), Condvar::new());
    let step = || -> Option<()> {
        let (ticket, part) = {
            let (drawn, next) = &mut *source.lock().ok()?;
            *drawn += 1;
            (*drawn - 1, next())
        };
        let parsed = part.and_then(|part| part.map(&parse).transpose());
        let mut sink = turn.wait_while(sink.lock().ok()?, |(done, _, end)| *done != ticket && end.is_none()).ok()?;
        let (done, absorb, end) = &mut *sink;
        if end.is_some() {
            return None;
        }
        match parsed.and_then(|parsed| parsed.map(absorb).transpose()) {
            Ok(Some(())) => *done += 1,
            outcome => *end = Some(outcome.map(drop)),
        }
        turn.notify_all();
        end.is_none().then_some(())
    };
    let work = || {
        if let Err(panic) = catch_unwind(AssertUnwindSafe(|| while step().is_some() {})) {
            // The others would wait for this thread's ticket for ever.
            sink.lock().unwrap_or_else(PoisonError::into_inner).2 = Some(Ok(()));
            turn.notify_all();
            resume_unwind(panic);
        }
    };
    let threads = if threads == 0 { std::thread::available_parallelism().map_or(1, usize::from) } else { threads };
    std::thread::scope(|scope| {
        for _ in 1..threads.min(MAX_THREADS) {
            scope.spawn(work);
        }
        work();
    });
    sink.into_inner().unwrap_or_else(PoisonError::into_inner).2.unwrap_or(Ok(()))
}
