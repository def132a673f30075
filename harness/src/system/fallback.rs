//! Systems other than Linux: times are measured without pinning, and other figures are unavailable.

pub(crate) use std::env::current_exe as find_own_executable;

use super::types::{CpuTimes, Machine, MemorySnapshot};

pub(crate) const SYSTEM_ALLOCATOR: &str = "the system's, with default settings";
pub(crate) const READ_PAGE_FAULTS: Option<fn() -> u64> = None;

pub(crate) fn disable_malloc_trim() {}

pub(crate) fn disable_huge_pages() {}

pub(crate) fn list_allowed_cpus() -> Vec<usize> {
    Vec::new()
}

pub(crate) fn set_allowed_cpus(_: &[usize]) {}

pub(crate) fn read_memory_snapshot() -> Option<MemorySnapshot> {
    None
}

pub(crate) fn count_mappings() -> Option<u64> {
    None
}

/// The most memory mappings that a process may have, if the system has such a limit.
pub fn read_mapping_limit() -> Option<u64> {
    None
}

pub(crate) fn read_available_memory() -> Option<u64> {
    None
}

pub(crate) fn read_cpu_times() -> Option<CpuTimes> {
    None
}

pub(crate) fn describe_machine() -> Machine {
    Machine::default()
}
