//! Asks a peer to measure a workload. `docs/protocol.md` is the manual.

mod answer;
use corobench_harness::{AnyWorkload, Failure, Method, ProcessResult, Supervisor};

pub(super) mod family;

use std::process::Command;
use std::time::Duration;

pub(super) use answer::lines;

/// The least time that a sample covers.
const SAMPLE: Duration = Duration::from_millis(20);

/// Extra running time for each operation of an iteration, so that even the largest gets several.
const TIME_PER_OPERATION: Duration = Duration::from_micros(4);

/// How long a peer runs a warm workload. The first half is its warm-up.
#[derive(Clone, Copy)]
pub(super) enum Pace {
    /// It runs at full speed from the start.
    Steady,
    /// It compiles as it runs.
    Jit,
}

impl Pace {
    fn total(self, workload: &AnyWorkload) -> Duration {
        let least = match self {
            Pace::Steady => Duration::from_millis(400),
            Pace::Jit => Duration::from_millis(1600),
        };
        least + TIME_PER_OPERATION.mul_f64(workload.operation_count())
    }
}

/// Has the peer that `command` starts measure `workload`.
pub(super) fn measure(
    mut command: Command,
    workload: &AnyWorkload,
    pace: Pace,
    supervisor: &Supervisor,
) -> Result<ProcessResult, Failure> {
    let (sample, total) = match workload.method() {
        Method::Warm => (SAMPLE, pace.total(workload)),
        _ => (Duration::ZERO, Duration::ZERO),
    };
    command.arg(family::of(workload));
    command.args(workload.fields().iter().map(|(name, value)| format!("{name}={value}")));
    command.arg(format!("operations={}", workload.operation_count()));
    command.arg(format!("sample_ms={}", sample.as_millis()));
    command.arg(format!("total_ms={}", total.as_millis()));
    answer::read(&supervisor.run(&mut command)?, workload)
}
