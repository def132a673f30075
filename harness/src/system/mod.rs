//! The operating system's view of the machine and of this process. Only Linux gives these figures.

#[cfg(target_os = "linux")]
mod cgroup;
#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "fallback.rs")]
mod platform;
mod types;

pub use platform::read_mapping_limit;
pub(crate) use platform::*;
pub(crate) use types::{CpuTimes, Machine, MemorySnapshot};

/// The memory that a run may use, in bytes: four fifths of what the machine and this process's
/// control groups have available now.
pub fn read_usable_memory() -> u64 {
    read_available_memory().map_or(u64::MAX, |bytes| bytes / 5 * 4)
}

/// Restricts the calling thread to one CPU until it is dropped.
pub(crate) struct CpuPin {
    previous_cpus: Vec<usize>,
}

impl CpuPin {
    pub fn new(cpu: usize) -> Self {
        let previous_cpus = list_allowed_cpus();
        set_allowed_cpus(&[cpu]);
        Self { previous_cpus }
    }
}

impl Drop for CpuPin {
    fn drop(&mut self) {
        set_allowed_cpus(&self.previous_cpus);
    }
}
