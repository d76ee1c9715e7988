//! How a job's turn is shared between search and bound: by what each has lately achieved.

use super::job::Job;
use super::{Effort, Settings};
use crate::bound::Relaxation;
use crate::model::{Instance, Weight};

/// The cheapest bound needs this many times the memory of its instance.
const LEAST_TREE_FACTOR: usize = 2;

/// What a job may use in one turn.
#[derive(Clone, Copy)]
pub struct Turn {
    pub search_ticks: u64,
    pub bound_ticks: u64,
    pub tree_bytes: usize,
    /// For walks of the search beyond the first.
    pub walk_bytes: usize,
    /// The threads that have no other job.
    pub threads: usize,
}

/// What the turns of a job have achieved.
#[derive(Default)]
pub struct Record {
    pub search_ticks: u64,
    bound_ticks: u64,
    /// `search_ticks` when the search last found something.
    last_success: u64,
    /// Whether the bound lately closed the gap much faster than the search.
    bound_leads: bool,
    /// The share of the gap that the bound's latest turn closed; none before its first.
    gap_closed: Option<f64>,
    /// The ticks that the present tree has had.
    tree_ticks: u64,
    /// A parked tree starts again only with twice the ticks that it had: this many. Until then its turns are saved up.
    restart_ticks: u64,
    saved_ticks: u64,
}

impl Record {
    pub fn searched(&mut self, ticks: u64, gain: Weight) {
        self.search_ticks += ticks;
        if gain > 0 {
            self.last_success = self.search_ticks;
        }
    }

    /// Notes a turn in which the bound rose and the cost fell by this much, and the gap that is left.
    pub fn bounded(&mut self, ticks: u64, rise: Weight, fall: Weight, gap: Weight) {
        self.bound_ticks += ticks;
        self.tree_ticks += ticks;
        self.bound_leads = rise / 10 > fall;
        self.gap_closed = Some(rise as f64 / (rise + gap).max(1) as f64);
    }

    pub fn parked(&mut self) {
        self.restart_ticks = 2 * std::mem::take(&mut self.tree_ticks);
    }

    /// The ticks that the bound gets now, of those that are due to it.
    fn release(&mut self, due: u64) -> u64 {
        self.saved_ticks = self.saved_ticks.saturating_add(due);
        if self.saved_ticks < self.restart_ticks {
            return 0;
        }
        self.restart_ticks = 0;
        std::mem::take(&mut self.saved_ticks)
    }
}

impl Turn {
    /// Shares out `ticks`. The bound gets none if its memory would not even hold its variables.
    pub fn new(job: &mut Job, settings: &Settings, ticks: u64, tree_bytes: usize) -> Self {
        let has_room = tree_bytes >= LEAST_TREE_FACTOR * job.instance().bytes();
        let share = if has_room { search_share(job, settings, ticks) } else { 1.0 };
        let search_ticks = (share * ticks as f64) as u64;
        let bound_ticks = if share < 1.0 { job.record.release(ticks - search_ticks) } else { 0 };
        let most =
            if settings.effort == Effort::Fast { most_fast_ticks(settings, job.instance().size()) } else { u64::MAX };
        Self { search_ticks: search_ticks.min(most), bound_ticks, tree_bytes, walk_bytes: 0, threads: 1 }
    }

    pub fn of_search(ticks: u64) -> Self {
        Self { search_ticks: ticks, bound_ticks: 0, tree_bytes: 0, walk_bytes: 0, threads: 1 }
    }
}

/// Whether the bound goes before the search, in the memory of both: it has no room otherwise, or the search is idle.
pub fn bound_goes_first(instance: &Instance, settings: &Settings, tree_bytes: usize) -> bool {
    tree_bytes < Relaxation::least_bytes(instance)
        || settings.effort == Effort::Fast && most_fast_ticks(settings, instance.size()) == 0
}

/// The most that a fast run spends on improving its first answer. On a huge instance that would gain next to nothing.
pub fn most_fast_ticks(settings: &Settings, size: u64) -> u64 {
    if size > settings.tuning.fast_size { 0 } else { settings.tuning.most_fast_ticks }
}

/// The share of a turn of `ticks` that goes to the search.
fn search_share(job: &Job, settings: &Settings, ticks: u64) -> f64 {
    let (record, tuning, size) = (&job.record, &settings.tuning, job.instance().size());
    if !settings.bound {
        // The rounded relaxation is a good guide, where it is quick to solve or close to the cost.
        let is_on_trial = suits_guide(job.instance(), settings) && record.bound_ticks < tuning.guide_trial_ticks * size;
        let is_close = job.bound() as f64 >= (1.0 - tuning.guide_gap) * job.cost() as f64;
        let is_long = settings.effort != Effort::Fast && ticks >= tuning.guided_turn_ticks * size;
        return if is_long && (is_on_trial || is_close) { tuning.guided_search_share } else { 1.0 };
    }
    let search_is_idle = record.search_ticks > 4 * record.last_success + tuning.search_patience_ticks * size;
    let bound_is_stuck =
        record.gap_closed.is_some_and(|closed| closed < tuning.stuck_gap_share) && !job.is_preparing_bound();
    let search_is_gaining = 2 * record.last_success > record.search_ticks;
    match settings.effort {
        _ if search_is_idle => tuning.idle_search_share,
        Effort::Exact | Effort::Standard if bound_is_stuck && search_is_gaining => tuning.leading_search_share,
        _ if record.bound_leads => tuning.trailing_search_share,
        Effort::Exact => tuning.exact_search_share,
        Effort::Fast | Effort::Standard => tuning.search_share,
    }
}

/// Whether the relaxation may soon come near a clustering: the instance is small, or needs cycles alone.
fn suits_guide(instance: &Instance, settings: &Settings) -> bool {
    let (size, tuning) = (instance.size(), &settings.tuning);
    size < tuning.guided_dense_size || !instance.is_dense() && (instance.unlisted() == 0 || size < tuning.guided_size)
}
