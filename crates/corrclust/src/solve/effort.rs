//! How long a run goes on after its first answer.
//!
//! It works in rounds that double in length. Each effort has an allowance of ticks. The default effort ends sooner on
//! a large problem, once doubling the work has neither lowered the cost nor narrowed the gap enough to matter.
//! On a large network of communities, where the first answer is good and no bound comes near, it is brief from the
//! start, unless those communities prove faint.

use super::{Effort, Settings};
use crate::Tuning;
use crate::model::Weight;
use crate::work::schedule::{Mark, Pace};

/// What a run may spend, and what it must gain for that.
#[derive(Clone, Copy, Default)]
pub struct Allowance {
    pub first_round: u64,
    /// The ticks of the rounds that search and bound share.
    shared_ticks: u64,
    /// After those the search goes on alone, until it has had this many.
    search_ticks: u64,
    /// The search's ticks in one turn.
    pub longest_search: u64,
    ending: Ending,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Ending {
    #[default]
    WhenSpent,
    /// After a round that gains fewer than a few whole weights.
    AtOnce,
    WhenStalled,
}

impl Allowance {
    /// For components of this size in all.
    pub fn new(settings: &Settings, size: u64) -> Self {
        let tuning = &settings.tuning;
        let (first_round, longest_search) = (tuning.first_round_ticks * size + 1_000_000, u64::MAX);
        let usual = Self { first_round, longest_search, ..Self::default() };
        let of_search = tuning.standard_ticks * size + tuning.base_ticks;
        // On a huge instance, a search as short as a fast run's would gain next to nothing.
        let fast_search = if size > tuning.fast_size { 0 } else { tuning.most_fast_ticks };
        let open_ticks = settings.work_limit.unwrap_or(u64::MAX);
        match (settings.effort, settings.bound) {
            (Effort::Fast, false) => {
                let ticks = (tuning.fast_ticks * size).max(3_000_000).min(fast_search);
                Self { first_round: ticks / 3, search_ticks: ticks, ending: Ending::AtOnce, ..usual }
            }
            (Effort::Fast, true) => Self { shared_ticks: first_round, longest_search: fast_search, ..usual },
            (_, true) if settings.is_open_ended() => Self { shared_ticks: open_ticks, ..usual },
            (_, false) if settings.is_open_ended() => Self { search_ticks: open_ticks, ..usual },
            (_, false) => Self { search_ticks: of_search, ending: Ending::WhenStalled, ..usual },
            // Seeking a bound must not make the clustering worse, so the search has the ticks that it would have had
            // alone, and a third more for having had them in shorter turns.
            (_, true) => Self {
                shared_ticks: of_search + tuning.base_bound_ticks,
                search_ticks: of_search / 3 * 4,
                ending: Ending::WhenStalled,
                ..usual
            },
        }
    }

    /// The same if one of them is a large network, and the run has no open end.
    pub fn of_large_network(settings: &Settings, size: u64) -> Self {
        let (tuning, is_fast) = (&settings.tuning, settings.effort == Effort::Fast);
        let first_round = tuning.network_bound_ticks * size;
        Self {
            first_round,
            shared_ticks: if settings.bound { first_round } else { 0 },
            search_ticks: if is_fast { 0 } else { tuning.network_search_ticks * size },
            longest_search: if is_fast { 0 } else { u64::MAX },
            ending: Ending::WhenStalled,
        }
    }

    /// A search alone, for so many ticks.
    pub fn of_search(ticks: u64, settings: &Settings, size: u64) -> Self {
        Self { shared_ticks: 0, search_ticks: ticks, ending: Ending::WhenSpent, ..Self::new(settings, size) }
    }
}

/// Where a run stands between two rounds.
#[derive(Clone, Copy, Default)]
pub struct Standing {
    pub cost: Weight,
    pub bound: Weight,
    /// The size of the components that are not proved.
    pub open_size: u64,
    /// That of the large networks among them whose communities are faint.
    pub faint_size: u64,
    /// Whether one of them is preparing a bound, and has nothing to show for its latest turn yet.
    pub is_preparing: bool,
}

/// What the next round is for, and the most ticks that are left for such rounds.
#[derive(Clone, Copy)]
pub struct Next {
    pub seeks_bound: bool,
    pub ticks_left: u64,
}

/// Follows a run, and says what its next round is for.
pub struct Course<'a> {
    allowance: Allowance,
    tuning: &'a Tuning,
    /// The cost, negated, over the search's ticks; and the bound over those of the shared rounds.
    search: Pace,
    bound: Pace,
    standing: Standing,
}

impl<'a> Course<'a> {
    pub fn new(allowance: Allowance, tuning: &'a Tuning, standing: Standing) -> Self {
        let from = |value: Weight| Pace::starting_at(Mark { ticks: 0, value: value as f64 });
        Self { allowance, tuning, search: from(-standing.cost), bound: from(standing.bound), standing }
    }

    /// Notes a round, the ticks that it counts as, and those of them that the search had.
    pub fn book(&mut self, round: Next, ticks: u64, search_ticks: u64, standing: Standing) {
        let later = |pace: &Pace, ticks: u64, value: Weight| Mark { ticks: spent(pace) + ticks, value: value as f64 };
        self.search.push(later(&self.search, if round.seeks_bound { search_ticks } else { ticks }, -standing.cost));
        if round.seeks_bound {
            self.bound.push(later(&self.bound, ticks, standing.bound));
        }
        self.standing = standing;
    }

    pub fn next(&self) -> Option<Next> {
        let round = |seeks_bound, ticks: u64, pace| {
            Some(Next { seeks_bound, ticks_left: ticks.checked_sub(spent(pace)).filter(|&left| left > 0)? })
        };
        let shared = round(true, self.allowance.shared_ticks, &self.bound).filter(|_| self.bound_pays());
        let alone = || round(false, self.allowance.search_ticks, &self.search).filter(|_| self.search_pays());
        let faint = || round(false, self.tuning.faint_search_ticks * self.standing.faint_size, &self.search);
        shared.or_else(|| faint().filter(|_| self.allowance.ending == Ending::WhenStalled)).or_else(alone)
    }

    /// The ticks of a round that doubles the work of its kind.
    pub fn length(&self, round: Next) -> u64 {
        if !round.seeks_bound {
            return self.allowance.first_round + spent(&self.search);
        }
        let usual = self.allowance.first_round.saturating_mul(2_u64.saturating_pow(self.bound.len() as u32 - 1));
        // On a huge problem, the second round often only shows that the first has done what can be done.
        let is_trial = self.bound.len() == 2 && !self.is_patient();
        if is_trial { usual.min(self.allowance.first_round.max(self.tuning.base_bound_ticks)) } else { usual }
    }

    fn gap(&self) -> f64 {
        (self.standing.cost - self.standing.bound) as f64
    }

    /// A small problem takes little time in any case, and a proof may come at any moment.
    fn is_patient(&self) -> bool {
        self.allowance.ending != Ending::WhenStalled || self.standing.open_size <= self.tuning.patient_size
    }

    fn bound_pays(&self) -> bool {
        let is_moving = self.bound.over(1).is_none_or(|round| round.gain > self.tuning.least_rise * self.gap());
        spent(&self.bound) < self.tuning.base_bound_ticks
            || self.is_patient()
            || is_moving
            || self.standing.is_preparing
    }

    fn search_pays(&self) -> bool {
        let least_fall = self.tuning.least_fall * self.standing.cost as f64;
        match self.allowance.ending {
            Ending::WhenSpent => true,
            Ending::AtOnce => self.search.latest_doubling().is_none_or(|fall| fall >= 5.0),
            Ending::WhenStalled if self.gap() <= least_fall => false,
            Ending::WhenStalled => {
                let has_had_a_round = spent(&self.search) >= self.allowance.first_round / 2;
                let is_moving = self.search.latest_doubling().is_none_or(|fall| fall > least_fall);
                self.is_patient() || !has_had_a_round || is_moving
            }
        }
    }
}

fn spent(pace: &Pace) -> u64 {
    pace.latest().map_or(0, |mark| mark.ticks)
}
