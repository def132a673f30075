//! Starts the processes of a case.

use std::cell::OnceCell;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{fs, io};

use corobench_supervisor::{Supervisor, Worker};
use tempfile::TempDir;

use super::case::CaseState;
use crate::allocator::Allocator;
use crate::contender::External;
use crate::error::Error;
use crate::outcome::{Failure, MeasureResult};
use crate::plan::Plan;
use crate::protocol::{Mode, Request, Response};
use crate::system;

/// The least timeout of an external program, which may have a virtual machine to start.
const MIN_EXTERNAL_TIMEOUT: Duration = Duration::from_mins(2);

/// A path below which nothing exists.
const NULL_PATH: &str = "/dev/null";

pub(super) struct Launcher<'a> {
    executable: PathBuf,
    worker_arguments: &'a [String],
    supervisor: Supervisor,
    /// For the builds of external programs.
    build_directory: OnceCell<io::Result<TempDir>>,
}

impl<'a> Launcher<'a> {
    pub fn new(plan: &Plan, worker_arguments: &'a [String]) -> Result<Self, Error> {
        // A worker that has skipped `run_worker_if_requested` would start workers without end.
        if Request::from_env().is_some() {
            return Err(Error::NestedRun);
        }
        let supervisor = Supervisor::default()
            .with_timeout(plan.effort.timeout)
            .with_memory_limit(plan.effort.memory_limit)
            .with_interrupt_flag(plan.stop.clone());
        let executable = system::find_own_executable().map_err(Error::Executable)?;
        Ok(Self { executable, worker_arguments, supervisor, build_directory: OnceCell::new() })
    }

    /// Builds the program of the contender at `contender_index`, and returns its version.
    pub fn build_external(
        &self,
        program: &dyn External,
        contender_index: usize,
    ) -> Result<String, Failure> {
        let supervisor = self.create_external_supervisor();
        let version = program.read_version(&supervisor)?;
        let to_failure = |error: &io::Error| {
            Failure::Failed(format!("cannot create a temporary directory: {error}"))
        };
        let parent = self.build_directory.get_or_init(|| TempDir::with_prefix("corobench-"));
        let directory =
            parent.as_ref().map_err(to_failure)?.path().join(contender_index.to_string());
        fs::create_dir(&directory).map_err(|error| to_failure(&error))?;
        program.build(&directory, &supervisor).map(|()| version)
    }

    fn create_external_supervisor(&self) -> Supervisor {
        self.supervisor.with_timeout(self.supervisor.timeout().max(MIN_EXTERNAL_TIMEOUT))
    }

    /// Runs one process of `case` to completion. An external program ignores `mode`.
    pub fn run_process(&self, case: &CaseState, mode: Mode) -> MeasureResult {
        if let Some(program) = case.contender.as_external() {
            return program.measure(case.workload, &self.create_external_supervisor());
        }
        let mut worker = self.spawn_worker(case, mode, self.supervisor.memory_limit(), None)?;
        match receive_response(&mut worker)? {
            Response::Finished(result) => result,
            _ => Err(Failure::Failed(format!(
                "a workload with `METHOD` = {:?} must report its own samples",
                case.workload.method()
            ))),
        }
    }

    /// Starts a worker for `case`, which is pinned to `cpu` if its workload has one thread.
    pub fn spawn_worker(
        &self,
        case: &CaseState,
        mode: Mode,
        memory_limit: u64,
        cpu: Option<usize>,
    ) -> Result<Worker, Failure> {
        let mut command = self.create_command(case, mode, memory_limit, cpu);
        // Otherwise criterion starts cargo to find its directory, and gnuplot for its version.
        command.env("CRITERION_HOME", NULL_PATH).env("PATH", NULL_PATH);
        Ok(self.supervisor.with_memory_limit(memory_limit).spawn_worker(&mut command)?)
    }

    /// Runs criterion itself on `case`, and returns its standard output.
    pub fn run_criterion(
        &self,
        case: &CaseState,
        workload_name: &str,
        arguments: &[impl AsRef<OsStr>],
        output_directory: &Path,
    ) -> Result<String, Failure> {
        let expected = case.workload.expected();
        let mode = Mode::Criterion { workload_name: workload_name.to_owned(), expected };
        let cpu = system::list_allowed_cpus().pop();
        let mut command = self.create_command(case, mode, self.supervisor.memory_limit(), cpu);
        command.arg("--bench").args(arguments).env("CRITERION_HOME", output_directory);
        // criterion's own flags determine how long it runs.
        match self.supervisor.with_timeout(Duration::MAX).run(&mut command) {
            Err(corobench_supervisor::Error::Exited { status, output }) => {
                // criterion reports a missing baseline by a panic, whose location does not help.
                let is_noise = |line: &&str| {
                    line.starts_with("Benchmarking ") || line.contains(" panicked at ")
                };
                let lines: Vec<_> = output.lines().filter(|line| !is_noise(line)).collect();
                Err(corobench_supervisor::Error::Exited { status, output: lines.join("\n") }.into())
            }
            result => Ok(result?),
        }
    }

    fn create_command(
        &self,
        case: &CaseState,
        mode: Mode,
        memory_limit: u64,
        cpu: Option<usize>,
    ) -> Command {
        let thread_count = case.workload.description().thread_count();
        // Counts do not depend on the allocator, and mimalloc would commit memory in large steps.
        let allocator =
            if mode == Mode::Count { Allocator::System } else { case.candidate.allocator };
        let request = Request {
            contender: case.contender.name().to_owned(),
            variant_index: case.candidate.variant_index,
            configuration: case.workload.configuration().clone(),
            method: case.workload.method(),
            operation_count: case.workload.operation_count(),
            thread_count,
            mode,
            memory_limit,
            cpu: cpu.filter(|_| thread_count == 1),
        };
        let mut command = Command::new(&self.executable);
        request.attach_to(&mut command);
        allocator.configure(&mut command);
        // Printing a backtrace can hang a process that is out of mappings.
        command.args(self.worker_arguments).env("RUST_BACKTRACE", "0");
        // Under cargo-criterion, every worker would connect to it.
        command.env_remove("CARGO_CRITERION_PORT");
        command
    }
}

pub(super) fn receive_response(worker: &mut Worker) -> Result<Response, Failure> {
    match worker.receive() {
        Err(corobench_supervisor::Error::Exited { status, .. }) if status.success() => {
            Err(Failure::Failed(
                "the worker exited without a result: does `main` call `run_worker_if_requested` or `Suite::serve`?".into(),
            ))
        }
        message => Response::parse(&message?),
    }
}
