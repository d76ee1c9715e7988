//! Sharing effort and memory among the components that are not proved yet, in rounds that double in length.
//!
//! In a round the jobs form *shifts* of about equal size, which run side by side. The jobs of a shift take their turns
//! in order and share its memory: each may use what the others have left, but keeps only its own part.

use std::time::Instant;

use super::job::Job;
use super::share::{Turn, bound_goes_first, most_fast_ticks};
use super::split::Split;
use super::{Effort, Settings};
use crate::branch::Terms;
use crate::model::Weight;
use crate::search;
use crate::work::{Context, Counter, Meter, count, parallel};

/// The share of the spare memory that goes to the trees, and to further walks. The rest covers fragmentation.
const TREE_SHARE: f64 = 0.75;
const WALK_SHARE: f64 = 0.1;

/// How a run spends its effort after its first answer.
struct Schedule {
    ticks: u64,
    first_round: u64,
    /// A round that gains less ends the run.
    least_gain: Weight,
    /// The search ends up with this many ticks, even if the bound took them at first.
    search_ticks: u64,
}

impl Schedule {
    fn new(settings: &Settings, size: u64) -> Self {
        let tuning = &settings.tuning;
        let first_round = tuning.first_round_ticks * size + 1_000_000;
        let without_bound = tuning.standard_ticks * size + tuning.base_ticks;
        let (ticks, search_ticks) = match settings.effort {
            Effort::Fast if !settings.bound => return Self::quick(settings, size),
            Effort::Fast => (first_round, 0),
            _ if settings.is_open_ended() => (u64::MAX, 0),
            _ if !settings.bound => (without_bound, 0),
            _ => (without_bound + tuning.base_bound_ticks, without_bound * 4 / 3),
        };
        Self { ticks, first_round, least_gain: 0, search_ticks }
    }

    /// One short try, and a longer one only if that gains more than a few whole weights.
    fn quick(settings: &Settings, size: u64) -> Self {
        let ticks = (settings.tuning.fast_ticks * size).max(3_000_000).min(most_fast_ticks(settings, size));
        Self { ticks, first_round: ticks / 3, least_gain: 5, search_ticks: 0 }
    }
}

/// Rounds stop growing at about a second, unless the problem is so large that they must. A tiny one has shorter
/// rounds, between which a caller can look for signals.
fn longest_round(size: u64) -> u64 {
    (8000 * size).max(if size < 2500 { 250_000_000 } else { 1_000_000_000 })
}

/// Runs rounds until all jobs are proved, the effort is spent, or `go_on` says no. The jobs may take `spare` bytes.
pub fn run(
    split: &mut Split,
    settings: &Settings,
    terms: &Terms,
    spare: usize,
    context: &Context,
    mut go_on: impl FnMut(&Split) -> bool,
) {
    let total_size = split.jobs().map(|job| job.instance().size()).sum();
    let (plan, round) = (Schedule::new(settings, total_size), Round { settings, terms, spare, context });
    let (began, mut spent, mut left, mut length) = (Instant::now(), 0, plan.ticks, plan.first_round);
    loop {
        if !go_on(split) || context.is_over() || split.jobs().all(|job| job.is_proved(terms)) {
            return;
        }
        if left == 0 {
            break;
        }
        // The last round is stretched or cut to end with the run, so that its annealing is not broken off.
        let ticks_per_second = spent as f64 / began.elapsed().as_secs_f64();
        let by_clock = context.seconds_left().filter(|_| spent > 0).map(|seconds| 0.97 * seconds * ticks_per_second);
        let rest = by_clock.map_or(left, |ticks| left.min((ticks as u64).saturating_add(100_000)));
        let ticks = if rest < length * 3 / 2 { rest } else { length };

        let cost = split.cost();
        let (used, size) = round.run(split, ticks, |job, share, tree_bytes| {
            Turn::new(job, settings, (ticks as f64 * share) as u64 + 1, tree_bytes)
        });
        if ticks == left || cost - split.cost() < plan.least_gain {
            left = 0;
        }
        (spent, left) = (spent + used, left.saturating_sub(used));
        length = (2 * length).min(longest_round(size));
    }

    // Seeking a bound must not make the clustering worse, so the search gets the ticks that it would have had alone,
    // and a third more for having had them in shorter turns.
    if plan.search_ticks > 0 {
        round.run(split, plan.search_ticks, |job, _, _| {
            let due = plan.search_ticks as f64 * job.instance().size() as f64 / total_size as f64;
            let is_close = (job.cost() - job.bound()) as f64 <= settings.tuning.closing_search_gap * job.cost() as f64;
            Turn::of_search(if is_close { 0 } else { (due as u64).saturating_sub(job.record.search_ticks) })
        });
        go_on(split);
    }
}

struct Round<'a> {
    settings: &'a Settings,
    terms: &'a Terms,
    spare: usize,
    context: &'a Context<'a>,
}

impl Round<'_> {
    /// Gives each open job the turn that `plan` makes of its share of the round and its memory. Returns the ticks that
    /// they used, and their size.
    fn run(&self, split: &mut Split, ticks: u64, plan: impl Fn(&mut Job, f64, usize) -> Turn + Sync) -> (u64, u64) {
        count(Counter::Rounds, 1);
        let jobs = split.parts.iter_mut().map(|part| &mut part.job);
        let mut open: Vec<&mut Job> = jobs.filter(|job| !job.is_proved(self.terms)).collect();
        let size = size_of_all(&open);
        let memory = TREE_SHARE * self.spare as f64;
        let threads =
            if self.settings.is_repeatable() || ticks < parallel::WORTH_SHARING { 1 } else { parallel::thread_count() };
        let shifts = shifts(&mut open, (memory as usize / self.settings.tuning.shift_bytes).max(1));

        let used = parallel::map(shifts, ticks, |shift| {
            let meter = Meter::new(u64::MAX, self.context);
            let shift_share = size_of_all(shift) as f64 / size as f64;
            let shift_bytes = (memory * shift_share) as usize;
            let mut held: usize = shift.iter().map(|job| job.tree_bytes()).sum();
            for job in shift.iter_mut().take_while(|_| !self.context.is_over()) {
                let share = job.instance().size() as f64 / size as f64;
                let own_bytes = (memory * share) as usize;
                held -= job.tree_bytes();
                let may_borrow = 2 * own_bytes < shift_bytes;
                let tree_bytes = if may_borrow { own_bytes.max(shift_bytes.saturating_sub(held)) } else { own_bytes };
                let goes_first = bound_goes_first(job.instance(), self.settings, tree_bytes);
                let lent = if goes_first { TREE_SHARE * search::scratch_bytes(job.instance()) as f64 } else { 0.0 };
                let turn = plan(job, share, tree_bytes + lent as usize);
                let walk_bytes = (WALK_SHARE * self.spare as f64 * shift_share) as usize;
                let threads = (threads as f64 * share).round() as usize;
                let advance = if goes_first { Job::advance_in_order } else { Job::advance };
                advance(job, Turn { walk_bytes, threads, ..turn }, self.terms, &meter);
                if may_borrow && job.tree_bytes() > own_bytes && !job.is_proved(self.terms) {
                    job.park(self.terms);
                }
                held += job.tree_bytes();
            }
            meter.spent()
        });
        (used.into_iter().sum(), size)
    }
}

fn size_of_all(jobs: &[&mut Job]) -> u64 {
    jobs.iter().map(|job| job.instance().size()).sum()
}

/// Cuts the jobs into at most `count` runs, each with at least its even share of their size.
fn shifts<'a, 'b>(jobs: &'a mut [&'b mut Job], count: usize) -> Vec<&'a mut [&'b mut Job]> {
    let mut left = size_of_all(jobs);
    let (least, mut lengths, mut length, mut size) = (left / count as u64, Vec::new(), 0, 0);
    for job in &*jobs {
        (length, size, left) = (length + 1, size + job.instance().size(), left - job.instance().size());
        if size >= least && left >= least || left == 0 {
            lengths.push(length);
            (length, size) = (0, 0);
        }
    }
    parallel::pieces(jobs, lengths).collect()
}
