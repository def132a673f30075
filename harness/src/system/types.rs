//! The figures that a platform provides.

use std::time::Duration;

/// This process's use of memory. Sizes are in bytes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MemorySnapshot {
    /// Anonymous resident memory plus page tables.
    pub resident: u64,
    pub page_tables: u64,
    pub reserved: u64,
    pub mapping_count: u64,
}

/// Cumulative CPU times. Only the difference between two readings is meaningful.
#[derive(Clone, Copy, Debug)]
pub(crate) struct CpuTimes {
    /// Used by all processes.
    pub busy: Duration,
    /// Used by this process and its reaped children.
    pub own: Duration,
    /// Taken by the host of a virtual machine.
    pub stolen: Duration,
}

/// A description of the machine. Unknown fields are empty.
#[derive(Clone, Debug, Default)]
pub(crate) struct Machine {
    pub cpu: String,
    pub kernel: String,
    pub memory_bytes: u64,
    pub load: Option<f64>,
}
