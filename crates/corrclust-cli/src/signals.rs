//! SIGINT, SIGTERM and SIGHUP. Until there is an answer to save, they end the process as they end any other.

use std::ffi::c_int;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Instant;

use signal_hook::SigId;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::low_level;

/// `timeout` signals a process and then its group, so a second signal this soon is the same request.
const ECHO_MILLISECONDS: u64 = 1000;

/// SIGHUP, unless the process was started to ignore it, as by `nohup`.
fn hangup() -> Option<c_int> {
    #[cfg(unix)]
    // SAFETY: with no new action, this only reads the present one into a plain struct.
    unsafe {
        let mut present: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &mut present);
        (present.sa_sigaction != libc::SIG_IGN).then_some(libc::SIGHUP)
    }
    #[cfg(not(unix))]
    None
}

/// Makes a write beyond `ulimit -f` fail as one to a full disk does. Its signal would leave temporary files behind.
pub fn survive_file_size_limit() {
    #[cfg(unix)]
    // SAFETY: ignoring a signal runs no code.
    unsafe {
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
    }
}

/// While this lives, a signal sets a flag for the solver, and a later one ends the process.
///
/// Commands also hold one while they write, so that a signal leaves no temporary file behind.
pub struct StopSignals {
    flag: Arc<AtomicBool>,
    handlers: Vec<SigId>,
}

impl StopSignals {
    pub fn catch() -> io::Result<Self> {
        let (flag, first, began) =
            (Arc::new(AtomicBool::new(false)), Arc::new(AtomicU64::new(u64::MAX)), Instant::now());
        let register = |signal| {
            let (flag, first) = (flag.clone(), first.clone());
            let action = move || {
                flag.store(true, Ordering::Relaxed);
                let now = began.elapsed().as_millis() as u64;
                if now.saturating_sub(first.fetch_min(now, Ordering::Relaxed)) > ECHO_MILLISECONDS {
                    _ = low_level::emulate_default_handler(signal);
                }
            };
            // SAFETY: the action uses only atomics, the monotonic clock and `raise`, which are async-signal-safe.
            unsafe { low_level::register(signal, action) }
        };
        let handlers = hangup().into_iter().chain([SIGINT, SIGTERM]).map(register).collect::<io::Result<_>>()?;
        Ok(Self { flag, handlers })
    }

    /// For [`corrclust::Control::stop`].
    pub fn flag(&self) -> &AtomicBool {
        &self.flag
    }

    pub fn were_sent(&self) -> bool {
        self.flag.load(Ordering::Relaxed)
    }
}

impl Drop for StopSignals {
    fn drop(&mut self) {
        for &handler in &self.handlers {
            low_level::unregister(handler);
        }
    }
}
