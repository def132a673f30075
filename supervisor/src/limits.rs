//! The limits that apply to each child process.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::error::{Error, MAX_OUTPUT_BYTES};
use crate::platform::read_resident_bytes;

/// The interval between checks of a running child: long enough not to disturb its timing.
pub(crate) const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// Starts child processes and enforces limits on them. The default limits only their output.
#[derive(Clone, Debug, Default)]
pub struct Supervisor {
    timeout: Option<Duration>,
    memory_limit: Option<u64>,
    interrupt_flag: Arc<AtomicBool>,
    is_output_unlimited: bool,
}

impl Supervisor {
    /// A copy that allows `timeout` for a whole command, or for each message of a worker.
    #[must_use]
    pub fn with_timeout(&self, timeout: Duration) -> Self {
        Self { timeout: Some(timeout), ..self.clone() }
    }

    /// A copy that allows each child `bytes` of resident memory and page tables. Linux only.
    #[must_use]
    pub fn with_memory_limit(&self, bytes: u64) -> Self {
        Self { memory_limit: Some(bytes), ..self.clone() }
    }

    /// A copy that fails with [`Error::Interrupted`], and starts no process, once `flag` is set.
    #[must_use]
    pub fn with_interrupt_flag(&self, flag: Arc<AtomicBool>) -> Self {
        Self { interrupt_flag: flag, ..self.clone() }
    }

    /// A copy that never fails with [`Error::OutputLimit`], for a trusted child whose output is as
    /// large as the user's input makes it.
    #[must_use]
    pub fn without_output_limit(&self) -> Self {
        Self { is_output_unlimited: true, ..self.clone() }
    }

    /// The timeout, or [`Duration::MAX`] if there is none.
    pub fn timeout(&self) -> Duration {
        self.timeout.unwrap_or(Duration::MAX)
    }

    /// The memory limit in bytes, or [`u64::MAX`] if there is none.
    pub fn memory_limit(&self) -> u64 {
        self.memory_limit.unwrap_or(u64::MAX)
    }

    /// The number of bytes on one pipe, or in one line of a worker, that is an error.
    pub(crate) fn read_limit(&self) -> u64 {
        if self.is_output_unlimited { u64::MAX } else { MAX_OUTPUT_BYTES + 1 }
    }

    pub(crate) fn check_interrupt(&self) -> Result<(), Error> {
        if self.interrupt_flag.load(Ordering::Relaxed) { Err(Error::Interrupted) } else { Ok(()) }
    }

    /// Checks every limit of process `process_id`, which has been awaited since `start`.
    pub(crate) fn check_limits(&self, process_id: u32, start: Instant) -> Result<(), Error> {
        self.check_interrupt()?;
        if start.elapsed() > self.timeout() {
            return Err(Error::TimedOut(self.timeout()));
        }
        match self.memory_limit {
            Some(limit) if read_resident_bytes(process_id).is_some_and(|bytes| bytes > limit) => {
                Err(Error::MemoryLimit(limit))
            }
            _ => Ok(()),
        }
    }
}
