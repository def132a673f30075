//! Compiles scenarios and runs them on the JVM.

use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::{fs, io};

use corobench_supervisor::{self as supervisor, Supervisor};

use super::{Error, Toolchain, program};
use crate::Trace;
use crate::scenario::Scenario;

/// Scenarios per compilation: enough to amortize the compiler's start-up, and few enough for its heap.
const BATCH_SIZE: usize = 500;
/// The number of lines of standard error that [`Error::Failed`] quotes.
const QUOTED_LINE_COUNT: usize = 20;

impl Toolchain {
    /// Returns the trace that Kotlin prints for each scenario, and calls `report_progress` with the size of each
    /// finished batch.
    ///
    /// The trace of a scenario that never ends is the one line `hung`.
    pub(crate) fn record_traces(
        &self,
        scenarios: &[Scenario],
        interrupt_flag: &Arc<AtomicBool>,
        mut report_progress: impl FnMut(usize),
    ) -> Result<Vec<Trace>, Error> {
        // The user's scenarios determine the length of the traces.
        let supervisor = Supervisor::default()
            .with_interrupt_flag(interrupt_flag.clone())
            .without_output_limit();
        let mut traces = Vec::with_capacity(scenarios.len());
        for batch in scenarios.chunks(BATCH_SIZE) {
            traces.extend(self.record_batch(batch, &supervisor)?);
            report_progress(batch.len());
        }
        Ok(traces)
    }

    fn record_batch(
        &self,
        scenarios: &[Scenario],
        supervisor: &Supervisor,
    ) -> Result<Vec<Trace>, Error> {
        let build_directory = tempfile::TempDir::with_prefix("corobench-kotlin-")?;
        let source_path = build_directory.path().join("Scenarios.kt");
        let class_directory = build_directory.path().join("classes");
        fs::write(&source_path, program(scenarios))?;
        let mut compiler = self.create_compiler_command(&source_path, &class_directory)?;
        run_command(supervisor, "kotlinc", &mut compiler)?;

        // A scenario that hangs ends the JVM, so a new JVM continues from the next scenario.
        let mut traces = Vec::new();
        while traces.len() < scenarios.len() {
            let first_number = traces.len() + 1;
            let mut java = self.create_java_command(&class_directory)?;
            // The debug mode would copy exceptions, whose identity shows in traces.
            java.args(["-Dkotlinx.coroutines.debug=off", "-XX:TieredStopAtLevel=1", "ScenariosKt"]);
            java.arg(first_number.to_string());
            let output = run_command(supervisor, "java", &mut java)?.replace('\r', "");
            traces.extend(output.split_terminator("\n\n").map(|trace| trace.lines().collect()));
            if traces.len() < first_number {
                return Err(io::Error::other("the compiled scenarios printed nothing").into());
            }
        }
        Ok(traces)
    }
}

/// Returns the standard output of `command`. An error calls it `program`.
fn run_command(
    supervisor: &Supervisor,
    program: &'static str,
    command: &mut Command,
) -> Result<String, Error> {
    supervisor.run(command).map_err(|error| match error {
        supervisor::Error::Exited { status, output } => {
            let message = output.lines().take(QUOTED_LINE_COUNT).collect::<Vec<_>>().join("\n");
            Error::Failed { program, status, message }
        }
        supervisor::Error::Interrupted => Error::Interrupted,
        other => io::Error::other(other).into(),
    })
}
