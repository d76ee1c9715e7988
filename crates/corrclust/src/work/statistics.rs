//! What a run did: where its time went, and what each technique achieved.
//!
//! Each thread writes to a ledger of its own, and a task hands its ledger to whoever started it, so counting is
//! cheap. Time is kept as *work* (the sum over all threads) and *span* (the longest chain of steps that must run in
//! order). By Brent's bound, `p` threads then need at most `span + (work - span) / p`.

use std::cell::RefCell;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::model::{INFEASIBLE, Weight};

/// Declares an enum with `ALL` and `name`.
macro_rules! named {
    ($(#[$doc:meta])* $kind:ident { $($(#[$variant_doc:meta])* $variant:ident = $name:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum $kind { $($(#[$variant_doc])* $variant,)* }

        impl $kind {
            /// All of them, in the order of a run.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its name in summaries.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }
        }
    };
}

named! {
    /// A part of a run.
    Phase {
        /// Imposing the rules, finding components, enumerating the small ones and copying out the others.
        Components = "components",
        /// Contracting persistent pairs, and the kernels' rules.
        Presolve = "presolve",
        /// Solving assignment problems.
        Assignment = "assignment",
        /// The first clustering.
        FirstAnswer = "first_answer",
        /// Improving it.
        Search = "search",
        /// The relaxation and the tree.
        Bound = "bound",
        /// Lifting the answer to the input, and costing it.
        Finish = "finish",
    }
}

named! {
    /// Something that a run counts.
    Counter {
        /// Vertices that must-links joined to others.
        RemovedByMustLinks = "removed_by_must_links",
        /// Vertices in components that hold no conflict.
        RemovedAsConflictFree = "removed_as_conflict_free",
        /// Vertices joined to a neighbour whose pair outweighs all else at them.
        RemovedByDominantPairs = "removed_by_dominant_pairs",
        /// Vertices joined by a pair that outweighs the positive weight leaving it.
        RemovedByCuts = "removed_by_cuts",
        /// Vertices joined to a near twin.
        RemovedAsTwins = "removed_as_twins",
        /// Vertices set apart because their neighbours cannot hold all their twins.
        RemovedAsSpareTwins = "removed_as_spare_twins",
        /// Vertices that the kernels' rules removed.
        RemovedByKernelRules = "removed_by_kernel_rules",
        /// Vertices in components that were small enough to enumerate.
        RemovedByEnumeration = "removed_by_enumeration",
        /// Vertices in components that were assignment problems.
        RemovedByAssignment = "removed_by_assignment",
        /// Rounds in which the open components shared effort.
        Rounds = "rounds",
        /// Trees that were given up to make room in memory.
        TreesParked = "trees_parked",
        /// Spanning forests that were solved by dynamic programming.
        Forests = "forests",
        /// Triangles that became rows of a relaxation.
        Triangles = "triangles",
        /// Stars that did.
        Stars = "stars",
        /// 2-partitions with several centres that did.
        TwoPartitions = "two_partitions",
        /// Cycles of four or more vertices that did.
        Cycles = "cycles",
        /// Rows for a limit on the size or the number of clusters.
        LimitRows = "limit_rows",
        /// Weighted stars that were packed.
        WeightedStars = "weighted_stars",
        /// Semidefinite rows that were evaluated.
        SemidefiniteRows = "semidefinite_rows",
        /// Nodes below a root that got a relaxation.
        Nodes = "nodes",
        /// Pairs that reduced costs fixed.
        Fixings = "fixings",
    }
}

named! {
    /// A way in which the cost falls after the first answer.
    Gain {
        /// Moves of supervertices and vertices that never lose.
        Descent = "descent",
        /// Annealing of vertices.
        Annealing = "annealing",
        /// Annealing of parts of clusters.
        PartAnnealing = "part_annealing",
        /// Swaps between clusters at a limit of size.
        Swaps = "swaps",
        /// Fresh starts.
        Restarts = "restarts",
        /// Recombining communities with fresh ones.
        Recombination = "recombination",
        /// Searching with the firm cores of the clusters contracted.
        FirmCores = "firm_cores",
        /// Rounding the relaxation, and the leaves of the tree.
        Rounding = "rounding",
    }
}

/// The time that a phase or a whole run took.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Timing {
    /// The time of all threads together.
    pub work: Duration,
    /// The part of it during which no other thread could help.
    pub serial: Duration,
    /// The longest stretch that one task worked without sharing.
    pub longest_task: Duration,
}

/// What a run did. Times vary from run to run; counts and gains repeat if the run does.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Statistics {
    ledger: Box<Ledger>,
    gains: [f64; Gain::ALL.len()],
}

impl Statistics {
    /// The time of one phase.
    pub fn phase(&self, phase: Phase) -> Timing {
        self.ledger.phases[phase as usize]
    }

    /// The time of the whole run.
    pub fn total(&self) -> Timing {
        self.ledger.total
    }

    /// The longest chain of steps that had to run in order: the least time on any number of threads.
    pub fn span(&self) -> Duration {
        self.ledger.span
    }

    /// The speed-up on this many cores that work and span allow at least, if memory keeps up with them.
    pub fn speedup(&self, cores: usize) -> f64 {
        let (work, span) = (self.total().work.as_secs_f64(), self.span().as_secs_f64());
        if work > 0.0 { work / (span + (work - span) / cores as f64) } else { 1.0 }
    }

    /// The value of a counter.
    pub fn count(&self, counter: Counter) -> u64 {
        self.ledger.counts.0[counter as usize]
    }

    /// The cost that a method saved, on the scale of the input. Threads that find the same saving each count it.
    pub fn gain(&self, method: Gain) -> f64 {
        self.gains[method as usize]
    }

    /// Adds a later part of the same run, whose integer units each weigh `unit`.
    pub(crate) fn append(&mut self, later: &Ledger, unit: f64) {
        self.ledger.add(later);
        self.ledger.span += later.span;
        self.gains.iter_mut().zip(later.gains).for_each(|(gain, units)| *gain += units as f64 * unit);
    }

    /// Adds a run that was made on the way.
    pub(crate) fn include(&mut self, other: &Self) {
        self.append(&other.ledger, 0.0);
        self.gains.iter_mut().zip(other.gains).for_each(|(gain, more)| *gain += more);
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Counts([u64; Counter::ALL.len()]);

impl Default for Counts {
    fn default() -> Self {
        Self([0; _])
    }
}

/// What one task has done so far, with the tasks that it started.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Ledger {
    counts: Counts,
    gains: [i128; Gain::ALL.len()],
    phases: [Timing; Phase::ALL.len()],
    total: Timing,
    span: Duration,
}

impl Ledger {
    /// Adds all but the span, which depends on whether the two ran side by side.
    fn add(&mut self, other: &Self) {
        self.counts.0.iter_mut().zip(other.counts.0).for_each(|(count, more)| *count += more);
        self.gains.iter_mut().zip(other.gains).for_each(|(gain, more)| *gain += more);
        let timings = self.phases.iter_mut().zip(other.phases).chain([(&mut self.total, other.total)]);
        for (timing, more) in timings {
            timing.work += more.work;
            timing.serial += more.serial;
            timing.longest_task = timing.longest_task.max(more.longest_task);
        }
    }
}

/// The ledger that a thread is writing, and the stretch of work that it is in.
#[derive(Default)]
struct Clerk {
    ledger: Ledger,
    phase: Option<Phase>,
    is_task: bool,
    /// When the stretch began. None while nobody keeps time.
    since: Option<Instant>,
}

impl Clerk {
    /// Books the stretch in hand, and begins the next.
    fn book(&mut self) {
        let Some(since) = &mut self.since else { return };
        let now = Instant::now();
        let stretch = now - std::mem::replace(since, now);
        let Ledger { phases, total, span, .. } = &mut self.ledger;
        *span += stretch;
        for timing in self.phase.map(|phase| &mut phases[phase as usize]).into_iter().chain([total]) {
            timing.work += stretch;
            match self.is_task {
                true => timing.longest_task = timing.longest_task.max(stretch),
                false => timing.serial += stretch,
            }
        }
    }
}

thread_local! {
    static CLERK: RefCell<Clerk> = RefCell::default();
}

/// Runs `work` under a clerk of its own.
fn with_clerk<R>(phase: Option<Phase>, is_task: bool, work: impl FnOnce() -> R) -> (R, Ledger) {
    let outer = CLERK.replace(Clerk { ledger: Ledger::default(), phase, is_task, since: Some(Instant::now()) });
    let result = work();
    let mut clerk = CLERK.replace(outer);
    clerk.book();
    (result, clerk.ledger)
}

/// Runs `work`, and returns what it counted and how long it took.
pub(crate) fn record<R>(work: impl FnOnce() -> R) -> (R, Ledger) {
    with_clerk(None, false, work)
}

/// Adds to a counter.
pub(crate) fn count(counter: Counter, amount: usize) {
    CLERK.with_borrow_mut(|clerk| clerk.ledger.counts.0[counter as usize] += amount as u64);
}

/// Credits a method with a fall of the cost, in integer units. The first clustering within the limits saves nothing.
pub(crate) fn gain(method: Gain, before: Weight, after: Weight) {
    let units = if before < INFEASIBLE { before - after } else { 0 };
    CLERK.with_borrow_mut(|clerk| clerk.ledger.gains[method as usize] += i128::from(units));
}

/// Books the time of `work` to a phase, but for the parts that it books to others.
pub(crate) fn timed<R>(phase: Phase, work: impl FnOnce() -> R) -> R {
    let switch = |phase| {
        CLERK.with_borrow_mut(|clerk| {
            clerk.book();
            std::mem::replace(&mut clerk.phase, phase)
        })
    };
    let outer = switch(Some(phase));
    let result = work();
    switch(outer);
    result
}

/// Tasks that may run side by side. The thread that starts them books no time of its own until they end.
pub(super) struct Region {
    phase: Option<Phase>,
    /// What the tasks did, with the longest of their spans.
    tasks: Mutex<Ledger>,
}

impl Region {
    pub fn begin() -> Self {
        CLERK.with_borrow_mut(|clerk| {
            clerk.book();
            Self { phase: clerk.phase, tasks: Mutex::default() }
        })
    }

    /// Runs one of the tasks, on any thread.
    pub fn task(&self, work: impl FnOnce()) {
        let ((), task) = with_clerk(self.phase, true, work);
        let mut tasks = self.tasks.lock().expect("nothing panics under this lock");
        tasks.add(&task);
        tasks.span = tasks.span.max(task.span);
    }

    pub fn end(self) {
        let tasks = self.tasks.into_inner().expect("nothing panics under this lock");
        CLERK.with_borrow_mut(|clerk| {
            clerk.ledger.add(&tasks);
            clerk.ledger.span += tasks.span;
            clerk.since = clerk.since.map(|_| Instant::now());
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::work::parallel;

    #[test]
    fn tasks_hand_their_counts_and_times_to_the_run() {
        for threads in [1, 3] {
            let inner = |_| count(Counter::Rounds, 1);
            let outer = |_| timed(Phase::Search, || parallel::map_ranges(10, 1, inner));
            let (_, ledger) = parallel::with_threads(threads, || record(|| parallel::map_ranges(20, 1, outer)));
            let mut statistics = Statistics::default();
            statistics.append(&ledger, 1.0);
            assert_eq!(statistics.count(Counter::Rounds), 200);
            let (search, total) = (statistics.phase(Phase::Search), statistics.total());
            assert!(search.serial.is_zero() && search.longest_task <= search.work && search.work <= total.work);
            assert!(total.serial <= statistics.span() && statistics.span() <= total.work);
        }
    }
}
