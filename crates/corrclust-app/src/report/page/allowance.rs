//! The time and memory for making a page. A part that does not fit is left out, and the page says so.

use std::time::{Duration, Instant};

use corrclust::analysis::Clustering;
use corrclust::{Problem, Settings, least_memory, parallel};
use corrclust_io::Result;

use super::holding::MOST_RECORDS;
use crate::Shown;

/// Generous times for the parts of a page, for each pair and vertex of the problem.
#[derive(Clone, Copy)]
pub(super) enum Part {
    /// What no page goes without.
    Basics = 60,
    Chains = 50,
    Drawings = 120,
    Ranking = 300,
}
/// The same for each record that the page holds.
const NANOSECONDS_PER_HELD_RECORD: u64 = 1500;
/// The bytes that ranking takes for each pair.
const RANKING_BYTES: usize = 64;
/// The same, and its further time, for the pairs inside the largest clusters.
const RANKING_BYTES_INSIDE: usize = 300;
const RANKING_NANOSECONDS_INSIDE: u64 = 1000;
/// The page may take this share of a run's time, or what its basics need.
const SHARE_OF_TIME: f64 = 0.3;
/// However little a limit leaves, there is this much, in which a small input has its whole page.
const LEAST_TIME: Duration = Duration::from_millis(100);
const LEAST_BYTES: usize = 8 << 20;

/// What making a page may take.
#[derive(Clone, Copy, Debug)]
pub struct Allowance {
    deadline: Option<Instant>,
    pub(super) bytes: usize,
}

impl Allowance {
    /// Any time, within the memory of a run that was given no limit.
    pub fn usual(problem: &Problem, shown: &Shown) -> Self {
        Self::after(&Settings::default(), Instant::now(), problem, shown)
    }

    /// What a run with these settings, whose time limit counts from `began`, has left now that it has its answer.
    pub fn after(settings: &Settings, began: Instant, problem: &Problem, shown: &Shown) -> Self {
        let limit = crate::memory::limit(Some(settings.memory_limit_for(problem)));
        Self {
            deadline: settings.time_limit.map(|limit| (began + limit).max(Instant::now() + LEAST_TIME)),
            bytes: limit.saturating_sub(held_bytes(problem, shown)).max(LEAST_BYTES),
        }
    }

    /// The settings for a run that starts now, less the time for its page and the memory of the shown columns.
    pub fn leave_room(settings: Settings, problem: &Problem, shown: &Shown) -> Result<Settings> {
        let (needed, limit) = (held_bytes(problem, shown), settings.memory_limit);
        if let Some(limit) = limit.filter(|&limit| limit < needed) {
            return Err(corrclust::Error::OutOfMemory { needed, limit }.into());
        }
        let basics = time(Part::Basics, problem) + time_for_records(problem);
        let others: Duration =
            [Part::Chains, Part::Drawings, Part::Ranking].map(|part| time(part, problem)).iter().sum();
        let kept = |left: Duration| (basics + others).min(left.mul_f64(SHARE_OF_TIME)).max(basics);
        let time_limit = settings.time_limit.map(|left| left.saturating_sub(kept(left)));
        Ok(settings.with_time_limit(time_limit).with_memory_limit(limit.map(|limit| limit - shown.bytes())))
    }

    /// Whether this part would still leave the time to write the records.
    pub(super) fn has_time_for(&self, part: Part, problem: &Problem) -> bool {
        self.has_time(time(part, problem), problem)
    }

    /// The same for the ranking of the decisions, which needs memory too.
    pub(super) fn has_room_to_rank(&self, clustering: &Clustering) -> bool {
        let (problem, instance) = (clustering.problem(), clustering.problem().instance());
        let ends = |label| clustering.members(label).iter().map(|&v| instance.listed(v).len()).sum::<usize>();
        let most_inside = (0..clustering.sizes().len() as u32).map(ends).max().unwrap_or(0) / 2;
        let at_once = (most_inside * parallel::thread_count()).min(instance.pair_count());
        let further = Duration::from_nanos(RANKING_NANOSECONDS_INSIDE * most_inside as u64);
        RANKING_BYTES_INSIDE * at_once + RANKING_BYTES * (instance.pair_count() - at_once) <= self.bytes
            && self.has_time(time(Part::Ranking, problem) + further, problem)
    }

    fn has_time(&self, needed: Duration, problem: &Problem) -> bool {
        self.deadline.is_none_or(|end| Instant::now() + needed + time_for_records(problem) <= end)
    }
}

fn held_bytes(problem: &Problem, shown: &Shown) -> usize {
    least_memory(problem.vertex_count(), problem.instance().pair_count()) + shown.bytes()
}

fn time(part: Part, problem: &Problem) -> Duration {
    Duration::from_nanos(part as u64 * (problem.instance().pair_count() + problem.vertex_count()) as u64)
}

fn time_for_records(problem: &Problem) -> Duration {
    Duration::from_nanos(NANOSECONDS_PER_HELD_RECORD * problem.vertex_count().min(MOST_RECORDS) as u64)
}
