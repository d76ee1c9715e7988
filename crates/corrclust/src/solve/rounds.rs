//! Sharing effort among the components that are not proved yet, in rounds that double in length.

use std::time::Instant;

use super::job::Job;
use super::split::Split;
use super::{Effort, Settings};
use crate::branch::Terms;
use crate::work::{Deadline, Meter, knob};

/// Ticks for each unit of a job's size: in the first round, in all with [`Effort::Fast`], and by default.
const FIRST_TICKS: u64 = 300;
const STANDARD_TICKS: u64 = 3000;
/// The default effort that even the smallest problem gets.
const STANDARD_BASE_TICKS: u64 = 400_000_000;
/// Rounds stop growing here, unless the problem is so large that they must.
const LONGEST_ROUND_TICKS: u64 = 1_000_000_000;

/// Runs rounds until all jobs are proved, the effort is spent, or `go_on` says no.
pub fn run(
    split: &mut Split,
    settings: &Settings,
    terms: &Terms,
    deadline: &Deadline,
    mut go_on: impl FnMut(&Split) -> bool,
) {
    let size: u64 = split.jobs.iter().map(Job::size).sum();
    let mut left = match settings.effort {
        Effort::Fast if settings.bound => FIRST_TICKS * size + 1_000_000,
        Effort::Fast if size > 4_000_000 => 0,
        Effort::Fast => (knob("fast", 200.0) as u64 * size).clamp(3_000_000, 100_000_000),
        _ if knob("total", 0.0) > 0.0 => (knob("total", 0.0) * 1e6) as u64,
        _ if settings.is_repeatable() => STANDARD_TICKS * size + STANDARD_BASE_TICKS,
        _ => u64::MAX,
    };
    let (began, mut spent, mut length) =
        (Instant::now(), 0, knob("first", FIRST_TICKS as f64) as u64 * size + 1_000_000);
    while go_on(split) && left > 0 && !deadline.has_passed() {
        let open: Vec<&mut Job> = split.jobs.iter_mut().filter(|job| !job.is_proved(terms)).collect();
        let size: u64 = open.iter().map(|job| job.size()).sum();
        if open.is_empty() {
            break;
        }
        // The last round is stretched or cut to end with the run, so that its annealing is not broken off.
        let by_clock = deadline
            .seconds_left()
            .filter(|_| spent > 0)
            .map(|s| 0.97 * s * spent as f64 / began.elapsed().as_secs_f64());
        let rest = by_clock.map_or(left, |ticks| left.min(ticks as u64 + 100_000));
        let ticks = if rest < length * 3 / 2 { rest } else { length };

        let turns = terms.workers.map(open, ticks, |job| {
            let share = job.size() as f64 / size as f64;
            let meter = Meter::new((ticks as f64 * share) as u64 + 1, deadline);
            let threads = terms.workers.lanes(meter.left());
            if !meter.interrupted() {
                job.advance(settings, (threads as f64 * share).round().max(1.0) as usize, terms, &meter);
            }
            meter.spent()
        });
        let used: u64 = turns.into_iter().sum();
        (spent, left) = (spent + used, if ticks == left { 0 } else { left.saturating_sub(used) });
        length = (2 * length).min(LONGEST_ROUND_TICKS.max(STANDARD_TICKS * size));
    }
    crate::TICKS.store(spent, std::sync::atomic::Ordering::Relaxed);
    if knob("blog", 0.0) > 0.0 {
        eprint!("Mticks {} ", spent / 1000000);
    }
}
