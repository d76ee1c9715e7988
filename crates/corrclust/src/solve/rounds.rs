//! Sharing effort among the components that are not proved yet, in rounds that double in length.

use std::time::Instant;

use super::job::Job;
use super::split::Split;
use super::{Effort, Settings};
use crate::branch::Terms;
use crate::model::Weight;
use crate::work::{Deadline, Meter};

/// Ticks for each unit of size: in the first round, with [`Effort::Fast`] and no bound, and by default.
const FIRST_TICKS: u64 = 300;
const FAST_TICKS: u64 = 200;
const STANDARD_TICKS: u64 = 3000;
/// With [`Effort::Fast`] and no bound, a problem beyond this size keeps its first answer.
const FAST_SIZE: u64 = 4_000_000;
/// A gain of a few whole weights.
const TRIFLE: Weight = 4;
/// The default effort that even the smallest problem gets, with a bound and without.
const BASE_TICKS: (u64, u64) = (2_000_000_000, 400_000_000);

/// The ticks that a run may spend after its first answer.
fn allowance(settings: &Settings, size: u64) -> u64 {
    match settings.effort {
        Effort::Fast if settings.bound => FIRST_TICKS * size + 1_000_000,
        Effort::Fast if size > FAST_SIZE => 0,
        Effort::Fast => (FAST_TICKS * size).clamp(3_000_000, 100_000_000),
        _ if settings.is_repeatable() => {
            STANDARD_TICKS * size + if settings.bound { BASE_TICKS.0 } else { BASE_TICKS.1 }
        }
        _ => u64::MAX,
    }
}

/// Rounds stop growing at about a second, unless the problem is so large that they must.
fn longest_round(size: u64) -> u64 {
    (8000 * size).max(1_000_000_000)
}

/// Runs rounds until all jobs are proved, the effort is spent, or `go_on` says no.
pub fn run(
    split: &mut Split,
    settings: &Settings,
    terms: &Terms,
    deadline: &Deadline,
    mut go_on: impl FnMut(&Split) -> bool,
) {
    let size: u64 = split.jobs.iter().map(Job::size).sum();
    let (began, mut spent, mut left) = (Instant::now(), 0, allowance(settings, size));
    // A quick run makes one short try, and spends the rest only if that gains more than a trifle.
    let is_quick = settings.effort == Effort::Fast && !settings.bound;
    let mut length = if is_quick { left / 3 } else { FIRST_TICKS * size + 1_000_000 };
    while go_on(split) && left > 0 && !deadline.has_passed() {
        let cost = split.cost();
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
        (spent, left) = (spent + used, left.saturating_sub(if is_quick || ticks == left { ticks } else { used }));
        if is_quick && cost - split.cost() <= TRIFLE {
            break;
        }
        length = if is_quick { left } else { (2 * length).min(longest_round(size)) };
    }
}
