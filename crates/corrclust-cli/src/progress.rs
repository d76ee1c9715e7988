//! One line on a terminal that shows where a run stands.

use std::io::IsTerminal;
use std::sync::atomic::{AtomicU64, Ordering};

use corrclust::Progress;

use crate::summary::{number, percent, tell};

const REDRAWS_PER_SECOND: f64 = 10.0;
const ERASE_LINE: &str = "\r\x1b[K";

/// Erases itself when dropped.
pub struct ProgressLine {
    is_shown: bool,
    /// When it was last drawn, in redraws since the start; 0 if never.
    drawn: AtomicU64,
}

impl ProgressLine {
    pub fn new(quiet: bool) -> Self {
        let is_dumb = std::env::var_os("TERM").is_some_and(|term| term == "dumb");
        Self { is_shown: !quiet && !is_dumb && std::io::stderr().is_terminal(), drawn: AtomicU64::new(0) }
    }

    pub fn show(&self, progress: Progress) {
        let now = (progress.seconds * REDRAWS_PER_SECOND) as u64;
        if self.is_shown && self.drawn.fetch_max(now, Ordering::Relaxed) < now {
            let (cost, bound, gap) = (number(progress.cost), number(progress.lower_bound), percent(progress.gap()));
            tell(&format!("{ERASE_LINE}{:.1} s  cost {cost}  bound {bound}  gap {gap} ", progress.seconds));
        }
    }
}

impl Drop for ProgressLine {
    fn drop(&mut self) {
        if *self.drawn.get_mut() > 0 {
            tell(ERASE_LINE);
        }
    }
}
