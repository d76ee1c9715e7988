//! How much memory a run may take: what the user allows, within what the system does.
//!
//! Rust cannot recover from a failed allocation, and a container kills what outgrows it. So the system's limits are
//! asked for beforehand, and the solver plans within them.

use std::fs::read_to_string;
use std::path::Path;
use std::str::FromStr;
use std::sync::LazyLock;

use bytesize::ByteSize;
use corrclust::{Problem, Settings};
use corrclust_io::{Error, Result};

/// The share of a system's limit that is planned for.
const USABLE: f64 = 0.85;
/// The address space that a thread takes before it does any work: its stack, and its arena in the allocator.
const ADDRESSES_PER_THREAD: usize = 90 << 20;
/// Threads get at most this share of a limited address space.
const THREAD_SHARE: f64 = 0.25;

/// The memory of the machine, or less if a container or a batch system says so.
static PHYSICAL: LazyLock<usize> = LazyLock::new(|| {
    let mut system = sysinfo::System::new();
    system.refresh_memory_specifics(sysinfo::MemoryRefreshKind::nothing().with_ram());
    let machine = usize::try_from(system.total_memory()).ok().filter(|&total| total > 0);
    machine.into_iter().chain(control_group_limit()).min().unwrap_or(usize::MAX)
});

/// The least limit on the control group of this process and those above it. `sysinfo` reads only the topmost, which
/// misses the limits of Slurm and systemd.
fn control_group_limit() -> Option<usize> {
    let limit_of = |line: &str| {
        let (root, file) = match line.split(':').nth(1)? {
            "" => ("/sys/fs/cgroup", "memory.max"),
            "memory" => ("/sys/fs/cgroup/memory", "memory.limit_in_bytes"),
            _ => return None,
        };
        let read = |group: &Path| read_to_string(Path::new(root).join(group).join(file)).ok()?.trim().parse().ok();
        Path::new(line.split_once(":/")?.1).ancestors().filter_map(read).min()
    };
    read_to_string("/proc/self/cgroup").ok()?.lines().filter_map(limit_of).min()
}

/// An amount of memory that a user has named.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bytes(pub usize);

impl FromStr for Bytes {
    type Err = Error;

    /// Parses a size such as `2GB` or `512MiB`.
    fn from_str(text: &str) -> Result<Self> {
        let has_unit = text.ends_with(|last: char| last.is_ascii_alphabetic());
        let bytes = text.parse::<ByteSize>().ok().filter(|_| has_unit).and_then(|size| size.as_u64().try_into().ok());
        bytes.map(Self).ok_or_else(|| Error::new("expected a size with its unit, such as 800MB or 4GiB"))
    }
}

impl From<Bytes> for usize {
    fn from(bytes: Bytes) -> Self {
        bytes.0
    }
}

/// The bytes that an input not yet read may take: `given`, or less if the system has less.
pub fn limit(given: Option<usize>) -> usize {
    limit_holding(given, 0)
}

/// How many threads to use of `wanted`, where 0 is one for each core. Only `ulimit -v` makes that fewer.
pub fn threads(wanted: usize) -> usize {
    let Some(free) = free_addresses() else { return wanted };
    let wanted = if wanted == 0 { std::thread::available_parallelism().map_or(1, usize::from) } else { wanted };
    wanted.min((THREAD_SHARE * free as f64) as usize / ADDRESSES_PER_THREAD).max(1)
}

/// The settings with a memory limit and threads that the system allows, for a problem that is in memory already.
pub(crate) fn within_system(settings: &Settings, problem: &Problem) -> Settings {
    let limit = limit_holding(Some(settings.memory_limit_for(problem)), problem.bytes());
    settings.clone().with_memory_limit(limit).with_threads(threads(settings.threads))
}

/// As [`limit`], where `held` bytes of it are taken already.
fn limit_holding(given: Option<usize>, held: usize) -> usize {
    let addresses = free_addresses().map_or(f64::INFINITY, |free| (1.0 - THREAD_SHARE) * free as f64 + held as f64);
    given.unwrap_or(usize::MAX).min((USABLE * *PHYSICAL as f64).min(addresses) as usize)
}

/// What is left of the address space, if `ulimit -v` or `ulimit -d` limits it.
#[cfg(target_os = "linux")]
fn free_addresses() -> Option<usize> {
    let soft_limit = |resource| {
        let mut limits = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
        // SAFETY: this only fills in the struct.
        unsafe { libc::getrlimit(resource, &mut limits) };
        (limits.rlim_cur != libc::RLIM_INFINITY).then_some(limits.rlim_cur)
    };
    let limit = [libc::RLIMIT_AS, libc::RLIMIT_DATA].into_iter().filter_map(soft_limit).min()?;
    // `sysinfo` could tell this too, but would raise the process's limit on open files.
    Some(usize::try_from(limit).ok()?.saturating_sub(memory_stats::memory_stats()?.virtual_mem))
}

#[cfg(not(target_os = "linux"))]
fn free_addresses() -> Option<usize> {
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_size_needs_its_unit() {
        let sizes = ["800MB", "1.5 GB", "2GiB", "4g"].map(|text| text.parse::<Bytes>().unwrap().0);
        assert_eq!(sizes, [800_000_000, 1_500_000_000, 2 << 30, 4_000_000_000]);
        assert!(["800", "", "lots", "-1GB"].iter().all(|text| text.parse::<Bytes>().is_err()));
    }
}
