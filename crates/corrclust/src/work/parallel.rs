//! Sharing work among threads.
//!
//! [`with_threads`] says how many threads the code inside it may use. They start only when there is work enough to
//! share, and end with the call, so small jobs stay cheap and a process may fork afterwards. Work is cut into tasks
//! by its size, never by the number of threads, and results come back in order: they repeat on any machine.

use std::cell::{OnceCell, RefCell};
use std::ops::{Add, Range};
use std::rc::Rc;
use std::sync::Mutex;

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::statistics::Region;

/// Work of fewer ticks (about nanoseconds) is not worth waking a thread for.
pub(crate) const WORTH_SHARING: u64 = 500_000;
/// The items of one task, where each takes a few nanoseconds.
pub const GRAIN: usize = 1 << 15;
/// Enough for the deepest branch-and-cut tree.
const STACK_BYTES: usize = 16 << 20;

/// The threads of one call of [`with_threads`].
struct Threads {
    requested: usize,
    pool: OnceCell<Option<ThreadPool>>,
}

impl Threads {
    /// Where threads cannot start, there is no pool and the caller works alone.
    fn pool(&self) -> Option<&ThreadPool> {
        let start = || {
            let cores = std::thread::available_parallelism().map_or(1, usize::from);
            let threads = if self.requested == 0 { cores } else { self.requested.min(4 * cores) };
            (threads > 1).then(|| ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).build().ok())?
        };
        (self.requested != 1).then(|| self.pool.get_or_init(start).as_ref())?
    }
}

thread_local! {
    static THREADS: RefCell<Option<Rc<Threads>>> = const { RefCell::new(None) };
}

/// Runs `work` on the calling thread, and lets it share its work among `threads` threads, or one for each core if
/// that is 0.
pub fn with_threads<R>(threads: usize, work: impl FnOnce() -> R) -> R {
    struct Restore(Option<Rc<Threads>>);
    impl Drop for Restore {
        fn drop(&mut self) {
            THREADS.set(self.0.take());
        }
    }
    if THREADS.with_borrow(|outer| outer.as_ref().is_some_and(|outer| outer.requested == threads)) {
        return work();
    }
    let _restore = Restore(THREADS.replace(Some(Rc::new(Threads { requested: threads, pool: OnceCell::new() }))));
    work()
}

/// Runs `work` with the threads that the caller has chosen, or else with one for each core.
pub(crate) fn with_some_threads<R>(work: impl FnOnce() -> R) -> R {
    let is_chosen = THREADS.with_borrow(Option::is_some) || rayon::current_thread_index().is_some();
    if is_chosen { work() } else { with_threads(0, work) }
}

/// Calls `work` on a thread of the pool, if there is a pool. Says whether it did.
fn on_pool(work: &(dyn Fn() + Sync)) -> bool {
    match THREADS.with_borrow(Clone::clone) {
        Some(threads) => threads.pool().map(|pool| pool.install(work)),
        None => rayon::current_thread_index().map(|_| work()),
    }
    .is_some()
}

/// Moves work of about `ticks` to a thread of the pool, where sharing its many short steps wakes nobody.
pub(crate) fn enter<R: Send>(ticks: u64, work: impl FnOnce() -> R + Send) -> R {
    let (work, result) = (Slot::new(Some(work)), Slot::new(None));
    let task = || drop(result.replace(Some(work.take()())));
    if ticks < 20 * WORTH_SHARING || !on_pool(&task) {
        task();
    }
    result.take()
}

/// How many threads share the work. A repeatable result must not depend on it.
pub fn thread_count() -> usize {
    match THREADS.with_borrow(Clone::clone) {
        Some(threads) => threads.pool().map_or(1, ThreadPool::current_num_threads),
        None => rayon::current_thread_index().map_or(1, |_| rayon::current_num_threads()),
    }
}

/// Runs the tasks `0..count`. This is not generic, so that `rayon` is compiled once and not for every caller.
fn run_tasks(count: usize, task: &(dyn Fn(usize) + Sync)) {
    let region = Region::begin();
    let task = |index| region.task(|| task(index));
    if !on_pool(&|| (0..count).into_par_iter().with_max_len(1).for_each(task)) {
        (0..count).for_each(task);
    }
    region.end();
}

/// What one task takes or gives.
struct Slot<T>(Mutex<Option<T>>);

impl<T> Slot<T> {
    fn new(content: Option<T>) -> Self {
        Self(Mutex::new(content))
    }

    fn replace(&self, content: Option<T>) -> Option<T> {
        std::mem::replace(&mut self.0.lock().expect("nothing panics under this lock"), content)
    }

    fn take(&self) -> T {
        self.replace(None).expect("each task runs once")
    }
}

/// Does two things that together take about `ticks` nanoseconds, side by side or else in order.
pub fn join<A: Send, B: Send>(ticks: u64, a: impl FnOnce() -> A + Send, b: impl FnOnce() -> B + Send) -> (A, B) {
    let (a, b, first, second) = (Slot::new(Some(a)), Slot::new(Some(b)), Slot::new(None), Slot::new(None));
    map(vec![true, false], ticks, |is_first| match is_first {
        true => drop(first.replace(Some(a.take()()))),
        false => drop(second.replace(Some(b.take()()))),
    });
    (first.take(), second.take())
}

/// Maps the items in order, as one task each. `ticks` estimates the nanoseconds of all together.
pub fn map<T: Send, R: Send>(items: Vec<T>, ticks: u64, work: impl Fn(T) -> R + Sync) -> Vec<R> {
    map_by_reference(items, ticks, &work)
}

/// Callers with the same types share one copy of this.
#[inline(never)]
fn map_by_reference<T: Send, R: Send>(items: Vec<T>, ticks: u64, work: &(dyn Fn(T) -> R + Sync)) -> Vec<R> {
    if items.len() < 2 || ticks < WORTH_SHARING {
        return items.into_iter().map(work).collect();
    }
    let slots: Vec<_> = items.into_iter().map(|item| (Slot::new(Some(item)), Slot::new(None))).collect();
    run_tasks(slots.len(), &|index| drop(slots[index].1.replace(Some(work(slots[index].0.take())))));
    slots.iter().map(|slot| slot.1.take()).collect()
}

/// As [`map`] with no results, and with no list of the items unless they are worth sharing.
#[inline]
pub(crate) fn for_each<T: Send>(items: impl Iterator<Item = T>, ticks: u64, work: impl Fn(T) + Sync) {
    if ticks < WORTH_SHARING { items.for_each(work) } else { _ = map(items.collect(), ticks, work) }
}

/// Maps items that are each a task's worth of work.
pub fn map_tasks<T: Send, R: Send>(tasks: impl IntoIterator<Item = T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
    let tasks: Vec<T> = tasks.into_iter().collect();
    let ticks = tasks.len() as u64 * WORTH_SHARING / 4;
    map(tasks, ticks, work)
}

/// Maps the ranges of `grain` numbers that make up `0..len`.
pub fn map_ranges<R: Send>(len: usize, grain: usize, work: impl Fn(Range<usize>) -> R + Sync) -> Vec<R> {
    map_tasks((0..len).step_by(grain).map(|first| first..len.min(first + grain)), work)
}

/// Maps the chunks of `grain` items, each with the index of its first.
pub fn map_chunks<T: Send, R: Send>(
    items: &mut [T],
    grain: usize,
    work: impl Fn(usize, &mut [T]) -> R + Sync,
) -> Vec<R> {
    map_tasks(items.chunks_mut(grain).enumerate(), |(index, chunk)| work(index * grain, chunk))
}

/// The values of a quick function on `0..len`.
pub fn collect<T: Send + Clone + Default>(len: usize, value: impl Fn(usize) -> T + Sync) -> Vec<T> {
    if len <= GRAIN {
        return (0..len).map(value).collect();
    }
    let mut values = vec![T::default(); len];
    map_chunks(&mut values, GRAIN, |first, chunk| (first..).zip(chunk).for_each(|(i, slot)| *slot = value(i)));
    values
}

/// Cuts a slice into consecutive pieces of these lengths, so that each task can fill its own.
pub fn pieces<T>(mut items: &mut [T], lengths: impl IntoIterator<Item = usize>) -> impl Iterator<Item = &mut [T]> {
    lengths.into_iter().map(move |length| items.split_off_mut(..length).expect("the pieces fit the slice"))
}

/// Gives each task its piece of a list, in order and by the length that comes with it. A long list is worked off from
/// its end in a few waves, and freed as that goes, so that its pages can serve what the tasks write.
pub(crate) fn consume<T: Sync, Task: Send>(
    mut items: Vec<T>,
    mut tasks: Vec<(usize, Task)>,
    work: impl Fn(&[T], Task) + Sync,
) {
    let wave = tasks.len().div_ceil(if items.len() < 128 * GRAIN { 1 } else { 4 });
    while !tasks.is_empty() {
        let tasks = tasks.split_off(tasks.len().saturating_sub(wave));
        let kept = items.len() - tasks.iter().map(|task| task.0).sum::<usize>();
        let mut rest = &items[kept..];
        let with_piece = |(length, task)| (rest.split_off(..length).expect("the pieces fit the list"), task);
        map_tasks(tasks.into_iter().map(with_piece), |(piece, task)| work(piece, task));
        items.truncate(kept);
        items.shrink_to_fit();
    }
}

/// Where each of some consecutive pieces of these lengths begins.
pub fn starts<N: Copy + Default + Add<Output = N>>(lengths: impl IntoIterator<Item = N>) -> impl Iterator<Item = N> {
    lengths.into_iter().scan(N::default(), |next, length| Some(std::mem::replace(next, *next + length)))
}

/// The parts one after another.
pub fn concat<T: Send + Sync + Copy + Default>(mut parts: Vec<Vec<T>>) -> Vec<T> {
    if parts.len() <= 1 {
        return parts.pop().unwrap_or_default();
    }
    let lengths: Vec<usize> = parts.iter().map(Vec::len).collect();
    let mut all = vec![T::default(); lengths.iter().sum()];
    let ticks = 2 * all.len() as u64;
    map(pieces(&mut all, lengths).zip(parts).collect(), ticks, |(piece, part)| piece.copy_from_slice(&part));
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_come_in_order_on_any_number_of_threads() {
        let expected: Vec<usize> = (0..10 * GRAIN + 3).map(|i| i * 7).collect();
        for threads in [1, 2, 5] {
            with_threads(threads, || {
                assert_eq!(collect(expected.len(), |i| i * 7), expected);
                assert_eq!(concat(map_ranges(expected.len(), 999, |range| range.map(|i| i * 7).collect())), expected);
            });
        }
    }

    #[test]
    fn a_list_that_is_consumed_in_waves_gives_each_task_its_own_piece() {
        let list: Vec<u32> = (0..200 * GRAIN as u32 + 5).collect();
        let mut copy = vec![0; list.len()];
        let tasks = copy.chunks_mut(3 * GRAIN).map(|to| (to.len(), to)).collect();
        with_threads(2, || consume(list.clone(), tasks, |from, to| to.copy_from_slice(from)));
        assert!(copy == list);
    }

    #[test]
    fn one_thread_means_the_calling_thread() {
        let caller = std::thread::current().id();
        let threads = with_threads(1, || with_some_threads(|| map_ranges(64, 1, |_| std::thread::current().id())));
        assert!(threads.iter().all(|&thread| thread == caller));
    }
}
