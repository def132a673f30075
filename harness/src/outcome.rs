//! What one process reports.

use std::any::Any;

use corobench_reports::Metric;
use serde::{Deserialize, Serialize};

use crate::checksum::Checksum;

/// The values of each metric, per operation.
pub type Samples = Vec<(Metric, Vec<f64>)>;

/// The result of measuring one case in one process.
pub type MeasureResult = Result<ProcessResult, Failure>;

/// What one process measured on one case.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ProcessResult {
    /// The number of iterations that `checksum` covers, including the warm-up.
    pub iterations: u64,
    /// The checksum of those iterations, which the harness verifies.
    pub checksum: Checksum,
    /// The measured values.
    pub samples: Samples,
    /// Whether a limit stopped [`Metric::MAX_LIVE`]. `note` then names the limit.
    pub limit_reached: bool,
    /// The calls of [`record_work`](crate::record_work) on each thread.
    pub work_counts: Vec<u64>,
    /// The allocator calls of the whole process, if it counted them. The harness sets this.
    pub total_allocator_calls: u64,
    /// A remark for the case's row.
    pub note: String,
}

impl ProcessResult {
    /// Checks `checksum` against `expected`, the checksum of one iteration.
    pub(crate) fn verify(self, expected: Checksum) -> MeasureResult {
        let (actual, expected) = (self.checksum, expected.times(self.iterations));
        if self.iterations == 0 {
            let message = format!("the process reported `iterations` = 0. {}", self.note);
            Err(Failure::Failed(message.trim_end().to_owned()))
        } else if actual == expected {
            Ok(self)
        } else {
            Err(Failure::WrongChecksum(format!(
                "checksum {} and count {} after {} iterations; expected {} and {}",
                actual.sum, actual.count, self.iterations, expected.sum, expected.count
            )))
        }
    }
}

/// Why a process gave no result. Each ends one case, except [`Failure::Interrupted`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
pub enum Failure {
    /// The case cannot run on this machine, for this reason.
    #[error("{0}")]
    Skipped(String),
    /// The case stopped before it would exceed its memory limit, and is skipped.
    #[error("{0}")]
    InsufficientMemory(String),
    /// The process was killed because it exceeded its memory limit.
    #[error("{0}")]
    MemoryLimitExceeded(String),
    /// The process crashed, timed out or gave invalid output.
    #[error("{0}")]
    Failed(String),
    /// The checksum differs from the workload's.
    #[error("{0}")]
    WrongChecksum(String),
    /// The user stopped the run.
    #[error("interrupted")]
    Interrupted,
}

impl From<corobench_supervisor::Error> for Failure {
    fn from(error: corobench_supervisor::Error) -> Self {
        use corobench_supervisor::Error;
        match error {
            Error::Interrupted => Self::Interrupted,
            Error::MemoryLimit(_) => Self::MemoryLimitExceeded(error.to_string()),
            _ => Self::Failed(error.to_string()),
        }
    }
}

pub(crate) fn get_panic_message(payload: &(dyn Any + Send)) -> &str {
    let formatted = payload.downcast_ref::<String>().map(String::as_str);
    formatted.or(payload.downcast_ref().copied()).unwrap_or("a panic without a message")
}
