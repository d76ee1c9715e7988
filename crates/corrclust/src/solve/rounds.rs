//! Sharing a round's ticks and memory among the components that are not proved yet.
//!
//! In a round the jobs form *batches* of about equal size, which run side by side. The jobs of a batch take their turns
//! in order and share its memory: each may use what the others have left, but keeps only its own part.

use std::time::Instant;

use super::Settings;
use super::effort::{Allowance, Course, Next, Standing};
use super::job::{Job, Turn};
use super::split::Split;
use crate::bound::Relaxation;
use crate::branch::Terms;
use crate::search;
use crate::work::{Context, Counter, Meter, count, parallel};

/// The share of the spare memory that goes to the trees, and to further walks. The rest covers fragmentation.
const TREE_SHARE: f64 = 0.75;
const WALK_SHARE: f64 = 0.1;

/// Rounds stop growing at about a second, unless the problem is so large that they must. A tiny one has shorter
/// rounds, between which a caller can look for signals.
fn longest_round(size: u64) -> u64 {
    (8000 * size).max(if size < 2500 { 250_000_000 } else { 1_000_000_000 })
}

pub struct Rounds<'a> {
    pub settings: &'a Settings,
    pub terms: &'a Terms,
    pub allowance: Allowance,
    /// The bytes that the jobs may take.
    pub spare: usize,
    pub context: &'a Context<'a>,
}

impl Rounds<'_> {
    /// Runs rounds until all jobs are proved, the effort is spent, or `go_on` says no.
    pub fn run(&self, split: &mut Split, mut go_on: impl FnMut(&Split) -> bool) {
        let mut standing = self.standing(split);
        let (mut course, began, mut spent) =
            (Course::new(self.allowance, &self.settings.tuning, standing), Instant::now(), 0);
        while go_on(split)
            && !self.context.is_over()
            && standing.open_size > 0
            && let Some(next) = course.next()
        {
            // The last round is stretched or cut to end with the run, so that its annealing is not broken off.
            let ticks_per_second = spent as f64 / began.elapsed().as_secs_f64();
            let by_clock = self.context.seconds_left().filter(|_| spent > 0).map(|left| 0.97 * left * ticks_per_second);
            let rest =
                by_clock.map_or(next.ticks_left, |ticks| next.ticks_left.min((ticks as u64).saturating_add(100_000)));
            let length = course.length(next).min(longest_round(standing.open_size).max(self.allowance.first_round));
            let ticks = if rest < length * 3 / 2 { rest } else { length };

            let searched = |split: &Split| split.jobs().map(Job::search_ticks).sum::<u64>();
            let (before, used) = (searched(split), self.round(split, next, ticks));
            (spent, standing) = (spent + used, self.standing(split));
            course.book(
                next,
                if ticks == next.ticks_left { ticks } else { used.max(1) },
                searched(split) - before,
                standing,
            );
        }
    }

    fn standing(&self, split: &Split) -> Standing {
        let open = || split.jobs().filter(|job| !job.is_proved(self.terms));
        let (open_size, is_preparing) =
            (open().map(|job| job.instance().size()).sum(), open().any(Job::is_preparing_bound));
        let faint_size = open().filter(|job| job.has_faint_communities()).map(|job| job.instance().size()).sum();
        Standing { cost: split.cost(), bound: split.bound(), open_size, faint_size, is_preparing }
    }

    /// Gives each open job a turn with its share of the ticks and of the memory. Returns the ticks that they used.
    fn round(&self, split: &mut Split, next: Next, ticks: u64) -> u64 {
        count(Counter::Rounds, 1);
        let jobs = split.parts.iter_mut().map(|part| &mut part.job);
        let mut open: Vec<&mut Job> = jobs.filter(|job| !job.is_proved(self.terms)).collect();
        let (size, memory) = (size_of_all(&open), TREE_SHARE * self.spare as f64);
        let threads =
            if self.settings.is_repeatable() || ticks < parallel::WORTH_SHARING { 1 } else { parallel::thread_count() };
        let batches = batches(&mut open, (memory as usize / self.settings.tuning.batch_bytes).max(1));

        let used = parallel::map(batches, ticks, |batch| {
            let meter = Meter::new(u64::MAX, self.context);
            let batch_share = size_of_all(batch) as f64 / size as f64;
            let (batch_bytes, walk_bytes) = (memory * batch_share, WALK_SHARE * self.spare as f64 * batch_share);
            let (batch_bytes, walk_bytes) = (batch_bytes as usize, walk_bytes as usize);
            let mut held: usize = batch.iter().map(|job| job.tree_bytes()).sum();
            for job in batch.iter_mut().take_while(|_| !self.context.is_over()) {
                let share = job.instance().size() as f64 / size as f64;
                let own_bytes = (memory * share) as usize;
                held -= job.tree_bytes();
                let may_borrow = 2 * own_bytes < batch_bytes;
                let tree_bytes = if may_borrow { own_bytes.max(batch_bytes.saturating_sub(held)) } else { own_bytes };
                let threads = (threads as f64 * share).round() as usize;
                let turn = Turn { tree_bytes, walk_bytes, threads, ..Turn::default() };
                self.take_turn(job, next, (ticks as f64 * share) as u64 + 1, turn, &meter);
                if may_borrow && job.tree_bytes() > own_bytes && !job.is_proved(self.terms) {
                    job.park(self.terms);
                }
                held += job.tree_bytes();
            }
            meter.spent()
        });
        used.into_iter().sum()
    }

    /// Shares a job's ticks between its search and its bound, and lets them run.
    fn take_turn(&self, job: &mut Job, next: Next, ticks: u64, turn: Turn, meter: &Meter) {
        // The bound goes first, in the memory of both, if it has no room beside the search or there is no search.
        let goes_first =
            turn.tree_bytes < Relaxation::least_bytes(job.instance()) || self.allowance.longest_search == 0;
        let lent = if goes_first { TREE_SHARE * search::scratch_bytes(job.instance()) as f64 } else { 0.0 };
        let turn = Turn { tree_bytes: turn.tree_bytes + lent as usize, ..turn };
        let [search_ticks, bound_ticks] = job.share(ticks, next.seeks_bound, turn.tree_bytes, self.settings, meter);
        let turn = Turn { search_ticks: search_ticks.min(self.allowance.longest_search), bound_ticks, ..turn };
        if goes_first { job.advance_in_order(turn, self.terms, meter) } else { job.advance(turn, self.terms, meter) }
    }
}

fn size_of_all(jobs: &[&mut Job]) -> u64 {
    jobs.iter().map(|job| job.instance().size()).sum()
}

/// Cuts the jobs into at most `count` runs, each with at least its even share of their size.
fn batches<'a, 'b>(jobs: &'a mut [&'b mut Job], count: usize) -> Vec<&'a mut [&'b mut Job]> {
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
