//! The one memory budget of a run.
//!
//! The problem, its components and one line of search must fit, or the run is refused before it begins. What is left
//! is *spare*, and goes to the trees and to further walks of the search. It is shared out by size and by counted bytes,
//! never by asking the system, so that a run repeats.

use super::split::Split;
use super::{Settings, job::Job};
use crate::model::MainPairs;
use crate::{Error, Problem, search};

/// The program itself, its stacks, and what the allocator keeps in hand.
const PROCESS_BYTES: usize = 40 << 20;
/// The caller's ids, and labels on their way in and out.
const BYTES_PER_VERTEX: usize = 32;

/// About the least memory in which a problem of this many vertices and listed pairs can be built and solved.
pub fn least_memory(vertices: usize, pairs: usize) -> usize {
    PROCESS_BYTES + (BYTES_PER_VERTEX + 48) * vertices + 56 * pairs
}

#[derive(Clone, Copy)]
pub struct Memory {
    /// The limit, less the process and the problem.
    free: usize,
    has_room_for_copy: bool,
}

impl Memory {
    /// The budget for a problem, if the caller has `held` bytes beside it.
    pub fn new(problem: &Problem, settings: &Settings, held: usize) -> Result<Self, Error> {
        let (vertices, pairs) = (problem.vertex_count(), problem.instance().pair_count());
        let limit = settings.memory_limit_for(problem);
        // The main pairs are held beside the instance, and once more in the levels of the connected search.
        let needed = least_memory(vertices, pairs) + 2 * problem.main_pairs().map_or(0, MainPairs::bytes) + held;
        if limit < needed {
            return Err(Error::OutOfMemory { needed, limit });
        }
        let free = limit.saturating_sub(PROCESS_BYTES + BYTES_PER_VERTEX * vertices + problem.bytes() + held);
        Ok(Self { free, has_room_for_copy: limit >= needed + problem.bytes() })
    }

    /// Whether the problem may be held a second time, in finer units.
    pub fn has_room_for_copy(self) -> bool {
        self.has_room_for_copy
    }

    /// What is left once the jobs have their instances and their scratch, and `held` more bytes are taken.
    pub fn spare(self, split: &Split, held: usize) -> usize {
        let taken = |job: &Job| job.own_bytes() + search::scratch_bytes(job.instance());
        self.free.saturating_sub(held + split.jobs().map(taken).sum::<usize>())
    }
}
