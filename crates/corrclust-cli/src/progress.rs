//! One line on a terminal that shows where a run stands.

use std::io::IsTerminal;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};

use corrclust::Progress;

use crate::summary::{number, percent, tell};

const REDRAWS_PER_SECOND: f64 = 10.0;

/// Erases itself when dropped.
pub struct ProgressLine {
    is_shown: bool,
    /// When it was last drawn, in redraws since the start; 0 if never.
    drawn: AtomicU64,
    /// The longest text so far. Spaces erase it, since the console of Windows may print an escape sequence as it is.
    width: AtomicUsize,
}

impl ProgressLine {
    pub fn new(quiet: bool) -> Self {
        let is_dumb = std::env::var_os("TERM").is_some_and(|term| term == "dumb");
        let is_shown = !quiet && !is_dumb && std::io::stderr().is_terminal();
        Self { is_shown, drawn: AtomicU64::new(0), width: AtomicUsize::new(0) }
    }

    pub fn show(&self, progress: Progress) {
        let now = (progress.seconds * REDRAWS_PER_SECOND) as u64;
        if self.is_shown && self.drawn.fetch_max(now, Ordering::Relaxed) < now {
            let (cost, bound, gap) = (number(progress.cost), number(progress.lower_bound), percent(progress.gap()));
            let text = format!("{:.1} s  cost {cost}  bound {bound}  gap {gap} ", progress.seconds);
            let width = self.width.fetch_max(text.len(), Ordering::Relaxed);
            tell(&format!("\r{text:width$}"));
        }
    }
}

impl Drop for ProgressLine {
    fn drop(&mut self) {
        if let width @ 1.. = *self.width.get_mut() {
            // The terminal may have added `^C`.
            tell(&format!("\r{}\r", " ".repeat(width + 2)));
        }
    }
}
