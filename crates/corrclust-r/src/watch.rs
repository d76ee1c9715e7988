//! Running work so that an interrupt is heard.
//!
//! R notices an interrupt only on its own thread, and only when that asks. So the work goes to another thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use corrclust::Control;
use savvy::savvy_err;

const INTERRUPT_INTERVAL: Duration = Duration::from_millis(50);
/// What a main thread commonly has, so that the solver goes as deep here as in the command.
const STACK_BYTES: usize = 8 << 20;

unsafe extern "C" {
    fn R_CheckUserInterrupt();
}

/// After an interrupt, or the end of R's `setTimeLimit`, the work is told to stop and is not waited for.
pub fn run<T: Send + 'static>(work: impl FnOnce(Control) -> T + Send + 'static) -> savvy::Result<T> {
    // Savvy's panic hook prints through R, which the other threads must not call. Savvy puts the earlier one back.
    drop(std::panic::take_hook());
    let (stop, (sender, receiver)) = (Arc::new(AtomicBool::new(false)), mpsc::channel());
    let flag = Arc::clone(&stop);
    let worker = std::thread::Builder::new().stack_size(STACK_BYTES);
    let worker =
        worker.spawn(move || _ = sender.send(work(Control::default().with_stop(&flag)))).map_err(crate::raise)?;
    loop {
        match receiver.recv_timeout(INTERRUPT_INTERVAL) {
            Err(RecvTimeoutError::Timeout) => check_interrupt().inspect_err(|_| stop.store(true, Ordering::Relaxed))?,
            // No thread may be left when R forks, as `mclapply` does.
            outcome => return worker.join().ok().and(outcome.ok()).ok_or_else(|| savvy_err!("the solver panicked")),
        }
    }
}

/// R answers an interrupt with a long jump. It comes back as an error, and `init.c` resumes it once Rust has returned.
fn check_interrupt() -> savvy::Result<()> {
    // SAFETY: this is R's thread, and the jump passes over nothing that needs to be dropped.
    unsafe {
        savvy::unwind_protect(|| {
            R_CheckUserInterrupt();
            savvy::sexp::null::null()
        })
    }
    .map(drop)
}
