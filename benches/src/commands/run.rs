//! Check, measure, report.

use std::io::{self, Write};
use std::path::Path;

use corobench_reports::{Outcome, Output, Results, Role, evaluate_targets, summary};

use super::conformance;
use super::options::RunOptions;
use super::signals::stop_on_signals;
use crate::error::Error;
use crate::suite::{Suite, add_build_info};
use crate::targets::define_targets;

/// How a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RunStatus {
    /// Nothing was wrong, though cases may have been skipped, and a peer's may have failed.
    Success,
    /// There was a conformance failure, a wrong checksum, a backend's case that failed, no measured
    /// case at all or, with `--targets`, a missed target.
    Failed,
    /// The user stopped it. What it had measured is written.
    Interrupted,
}

impl RunStatus {
    /// The process's exit status.
    pub fn exit_status(self) -> u8 {
        match self {
            Self::Success => 0,
            Self::Failed => 1,
            Self::Interrupted => 130,
        }
    }
}

impl Suite {
    /// Checks the selected backends, measures the selected cases and writes the report. A summary
    /// goes to `out`, and progress to standard error.
    ///
    /// # Errors
    /// If the options select nothing or the results cannot be written. An unwritable directory is
    /// found before anything is measured.
    pub fn run(self, options: &RunOptions, out: &mut dyn Write) -> Result<RunStatus, Error> {
        let (suite, plan) = (self.with_peers(&options.peer)?, options.create_plan());
        let session = suite.create_session(&plan)?;
        let output =
            Output::prepare(options.out.as_deref().unwrap_or(Path::new("corobench-report")))?
                .with_targets(define_targets());

        let mut subjects = suite.subjects.clone();
        subjects.retain(|subject| !options.no_check && session.includes_contender(subject.name()));
        let conformance = conformance::check(&suite, &subjects, options.scale())?;
        let complete = |mut results: Results| {
            results.run.command = options.command();
            results.conformance = conformance.clone();
            results.differences = conformance::differences();
            add_build_info(results)
        };

        stop_on_signals(&plan.stop)?;
        let mut warned = false;
        let results = complete(session.run(&mut |so_far| {
            // The disk may have room again by the end, so the run goes on.
            if let Err(error) = output.checkpoint(&complete(so_far))
                && !std::mem::replace(&mut warned, true)
            {
                _ = writeln!(io::stderr(), "warning: the results so far are not saved: {error}");
            }
        }));

        // Printed first, so that the figures are seen even if the disk is full.
        let targets = options.targets.then(|| evaluate_targets(&results, &define_targets()));
        let document =
            targets.as_ref().map_or_else(|| summary(&results), |targets| targets.document());
        let printed = write!(out, "{document}");
        let written = output.publish(&results).inspect_err(|_| save_to_temp_directory(&results))?;
        printed
            .and_then(|()| write!(out, "{written}"))
            .map_err(Error::system("print the summary"))?;
        if options.open {
            written.open()?;
        }
        let errors = list_measurement_errors(&results);
        errors.iter().for_each(|error| _ = writeln!(io::stderr(), "error: {error}"));
        Ok(if !results.passed() || !errors.is_empty() {
            RunStatus::Failed
        } else if results.run.interrupted {
            RunStatus::Interrupted
        } else if targets.is_some_and(|targets| targets.unmet_count() > 0) {
            RunStatus::Failed
        } else {
            RunStatus::Success
        })
    }
}

/// The reasons for which a run fails although every checksum was right.
fn list_measurement_errors(results: &Results) -> Vec<String> {
    let is_backend = |name: &str| {
        results
            .contenders
            .iter()
            .any(|contender| contender.name == name && contender.role != Role::Peer)
    };
    let failed_cases = (results.cases.iter())
        .filter(|case| case.outcome == Outcome::Failed && is_backend(&case.contender))
        .map(|case| format!("{}/{} failed: {}", case.workload, case.contender, case.note));
    let is_empty = !results.run.interrupted
        && results.cases.iter().all(|case| case.outcome != Outcome::Measured);
    failed_cases.chain(is_empty.then(|| "no case was measured".to_owned())).collect()
}

/// Saves `results` in a temporary directory, which is often on another disk than the output one.
fn save_to_temp_directory(results: &Results) {
    let Ok(directory) = tempfile::TempDir::with_prefix("corobench-results-") else { return };
    if Output::prepare(&directory).and_then(|output| output.publish(results)).is_ok() {
        let path = directory.keep();
        _ = writeln!(io::stderr(), "The report was saved in {} instead.", path.display());
    }
}

#[cfg(test)]
mod tests {
    use corobench_reports::Case;

    use super::*;

    #[test]
    fn run_fails_if_a_backend_failed_or_nothing_was_measured() {
        let list_errors = |backend, peer| {
            let mut results = Results::new(Default::default(), Default::default());
            let contenders = Suite::standard().contenders.into_iter();
            results.contenders = contenders.map(|contender| contender.info).collect();
            results.cases = [("async", backend), ("plain", peer)]
                .map(|(name, outcome)| Case::unmeasured("switch", name, outcome, "cause"))
                .into();
            list_measurement_errors(&results)
        };
        assert!(list_errors(Outcome::Measured, Outcome::Failed).is_empty());
        assert_eq!(list_errors(Outcome::Failed, Outcome::Measured), ["switch/async failed: cause"]);
        assert_eq!(list_errors(Outcome::Skipped, Outcome::Failed), ["no case was measured"]);
    }
}
