//! Clustering a graph that no machine holds, in steps of independent tasks.
//!
//! This module decides everything and moves nothing. An engine such as Spark stores [`Letter`]s, sorts them by
//! address, and runs the tasks:
//!
//! 1. It turns each part of the input into letters with [`Job::post`].
//! 2. It asks [`Job::next`] what to do, given the totals of the steps so far.
//! 3. For a [`Step`], it calls [`Job::perform`] for each address in the topics that the step reads, stores the letters
//!    that come back, adds up the totals in the order of the addresses, and goes on with 2.
//! 4. For an [`Outcome`], [`Job::clusters`] reads the letters of its topic.
//!
//! A task's result depends on its letters alone, so it can be run again, unless [`Settings::time_limit`] is set.
//! [`Job::run_here`] is the smallest such engine.

mod draft;
mod flow;
mod graph;
mod hubs;
mod input;
mod levels;
mod lookup;
mod moves;
mod partition;
mod pieces;
mod regions;
mod sketch;
mod wire;

use std::collections::BTreeMap;

pub use flow::TOPICS_PER_STEP;
use flow::{Flow, Pause, Task};
use input::Input;
pub use input::Record;

use crate::{Error, Objective, Repeats, Settings};

/// The name of a record. Any number but the greatest will do.
pub type Key = u64;
/// What the tasks of a step add up to.
pub type Totals = [f64; 3];

/// A task may always hold this many pairs.
const LEAST_TASK: u64 = 64;
/// A shard has at most about this many pairs, so that many cores have work.
const LARGEST_SHARD: u64 = 2_000_000;

/// What every task of a run knows.
#[derive(Clone, Debug)]
pub struct Job {
    /// About how many pairs and records the input has.
    pub size: u64,
    /// The most pairs that a task may hold.
    pub task_pairs: u64,
    /// The weight of an unlisted pair, unless this is a network.
    pub unlisted: f64,
    /// The objective and the resolution, if the pairs are the edges of a network.
    pub network: Option<(Objective, f64)>,
    /// What a pair weighs that is listed more than once.
    pub repeats: Repeats,
    /// The most records in a cluster.
    pub max_size: Option<u32>,
    /// Whether pairs that weigh nothing are joined where that is free.
    pub joins_ties: bool,
    /// For each region that is solved.
    pub settings: Settings,
}

/// Bytes from one task to one of a later step.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Letter {
    /// What it is about. Over [`TOPICS_PER_STEP`], this is the step that sent it, or 0 for the input.
    pub topic: u32,
    /// The address of the task that it is for.
    pub to: u64,
    /// That of its sender.
    pub from: u64,
    /// Its number among the letters that are alike in those three.
    pub part: u32,
    /// Its content.
    pub bytes: Vec<u8>,
}

/// A step to run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    /// The topics that its tasks need.
    pub reads: Vec<u32>,
    /// The topics that this or a later step may need. All others can be deleted.
    pub keeps: Vec<u32>,
}

/// The end of a run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Outcome {
    /// The weight of the evidence that the clusters contradict. For a network, it is in units of its edges.
    pub cost: f64,
    /// No clustering that keeps the rules costs less.
    pub lower_bound: f64,
    /// For a network, its objective and an upper bound on that.
    pub quality: Option<[f64; 2]>,
    /// The topic that has the clusters.
    pub topic: u32,
}

/// What an engine is to do.
#[derive(Clone, Debug, PartialEq)]
pub enum Next {
    /// Run this step.
    Step(Step),
    /// Nothing.
    Done(Outcome),
}

/// Why a run cannot go on. A key is that of one of the records that must-links join.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Fault {
    /// Must-links join a cannot-link pair.
    #[error("must-links join a cannot-link pair")]
    CannotLink(Key),
    /// Must-links join two records of one source, or of two frozen clusters.
    #[error("must-links join two records of one source, or two frozen clusters")]
    Distinct(Key),
    /// Must-links join too many.
    #[error("must-links join more records than the largest size")]
    TooLarge(Key),
    /// A network has no weight.
    #[error("modularity is not defined for a network with no edges")]
    NoEdges,
    /// A region was refused.
    #[error(transparent)]
    Region(#[from] Error),
}

impl Job {
    /// The letters for a part of the input. A pair that weighs minus infinity is a cannot-link.
    /// Parts need different numbers, but how the input is parted changes nothing.
    pub fn post(&self, part: u64, pairs: &[(Key, Key, f64)], records: &[(Key, Record)]) -> Vec<Letter> {
        let mut task = self.task(part, Vec::new());
        Input::new(&mut Flow::new(&[], None)).post(&mut task, pairs, records);
        task.into_letters()
    }

    /// What follows the steps that had these totals.
    pub fn next(&self, history: &[Totals]) -> Next {
        match levels::run(&mut Flow::new(history, None), self) {
            Ok((outcome, _)) => Next::Done(outcome),
            Err(Pause::Before(step)) => Next::Step(step),
            Err(Pause::After(_)) => unreachable!("no task was given"),
        }
    }

    /// Runs one task of that step.
    ///
    /// # Panics
    ///
    /// If no step is left, or the letters are not those of this address.
    pub fn perform(
        &self,
        history: &[Totals],
        address: u64,
        letters: Vec<Letter>,
    ) -> Result<(Vec<Letter>, Totals), Fault> {
        match levels::run(&mut Flow::new(history, Some(self.task(address, letters))), self) {
            Err(Pause::After(result)) => result,
            _ => panic!("the run has no step left"),
        }
    }

    /// The records in the last letters to one address, each with a member of its cluster.
    pub fn clusters(&self, history: &[Totals], letters: Vec<Letter>) -> Vec<(Key, Key)> {
        let labels = levels::run(&mut Flow::new(history, None), self).map(|(_, labels)| labels);
        labels.map(|labels| self.task(0, letters).read(&labels)).unwrap_or_default()
    }

    /// Runs all steps in this process, and shows each task's letters to `watch`.
    pub fn run_here(
        &self,
        mut stored: Vec<Letter>,
        mut watch: impl FnMut(&[Totals], &mut Vec<Letter>),
    ) -> Result<(Outcome, Vec<(Key, Key)>), Fault> {
        let mut history = Vec::new();
        let by_address = |stored: &[Letter], topics: &[u32]| {
            let mut tasks = BTreeMap::<_, Vec<_>>::new();
            let wanted = stored.iter().filter(|letter| topics.contains(&letter.topic));
            wanted.for_each(|letter| tasks.entry(letter.to).or_default().push(letter.clone()));
            tasks
        };
        loop {
            let step = match self.next(&history) {
                Next::Step(step) => step,
                Next::Done(outcome) => {
                    let tasks = by_address(&stored, &[outcome.topic]).into_values();
                    return Ok((outcome, tasks.flat_map(|letters| self.clusters(&history, letters)).collect()));
                }
            };
            stored.retain(|letter| step.keeps.contains(&letter.topic));
            let mut sums = Totals::default();
            for (address, mut letters) in by_address(&stored, &step.reads) {
                watch(&history, &mut letters);
                let (sent, totals) = self.perform(&history, address, letters)?;
                stored.extend(sent);
                sums.iter_mut().zip(totals).for_each(|(sum, total)| *sum += total);
            }
            history.push(sums);
        }
    }

    fn task(&self, address: u64, letters: Vec<Letter>) -> Task {
        Task::new(address, self.shards(), self.settings.seed, letters)
    }

    fn most(&self) -> u64 {
        self.task_pairs.max(LEAST_TASK)
    }

    /// A sketch has each pair twice, and hashing deals unevenly, so a shard has a third of what a task may hold.
    fn shards(&self) -> u64 {
        self.size.div_ceil((self.most() / 3).min(LARGEST_SHARD)).max(1)
    }
}
