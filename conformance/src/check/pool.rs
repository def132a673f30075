//! The parent's side of a check: worker processes, started on demand and replaced after a crash or hang.

use std::process::Command;
use std::sync::Mutex;
use std::time::Duration;
use std::{env, io};

use corobench_continuation::lock;
use corobench_supervisor::{self as supervisor, Supervisor, Worker};

use super::Error;
use super::plan::Batch;
use super::worker::{BACKEND_VARIABLE, CaseFaults, Message};
use crate::Subject;
use crate::property::Fault;

/// Long enough for a worker to start on a heavily loaded machine.
const STARTUP_TIMEOUT: Duration = Duration::from_secs(120);

/// The worker processes of one backend.
pub(super) struct Pool<'a> {
    subject: &'a Subject,
    worker_arguments: &'a [String],
    idle_workers: Mutex<Vec<Worker>>,
}

impl<'a> Pool<'a> {
    pub fn new(subject: &'a Subject, worker_arguments: &'a [String]) -> Self {
        Self { subject, worker_arguments, idle_workers: Mutex::default() }
    }

    /// Runs `batch` in a worker, allowing `timeout` for each case. The inner error is the crash or
    /// hang that ended the worker.
    pub fn run_batch(
        &self,
        batch: &Batch,
        timeout: Duration,
    ) -> Result<Result<CaseFaults, Fault>, Error> {
        let idle_worker = lock(&self.idle_workers).pop();
        let mut worker = idle_worker.map_or_else(|| self.spawn_worker(), Ok)?;
        worker.set_timeout(timeout);
        worker.send(&serde_json::to_string(batch).expect("a batch is serializable"));
        let result = receive_faults(&mut worker);
        if result.is_ok() {
            lock(&self.idle_workers).push(worker);
        }
        Ok(result)
    }

    fn spawn_worker(&self) -> Result<Worker, Error> {
        let not_served = Error::NotServed(self.subject.name());
        // A worker that `serve` did not capture would otherwise spawn workers recursively.
        if env::var_os(BACKEND_VARIABLE).is_some() {
            return Err(not_served);
        }
        let mut command = Command::new(env::current_exe()?);
        command.args(self.worker_arguments).env(BACKEND_VARIABLE, self.subject.name());
        // A response holds whole traces, whose length the user's scenarios determine.
        let supervisor = Supervisor::default().with_timeout(STARTUP_TIMEOUT).without_output_limit();
        let mut worker = supervisor.spawn_worker(&mut command).map_err(io::Error::other)?;
        match worker.receive() {
            Ok(_ready) => Ok(worker),
            Err(_) => Err(not_served),
        }
    }
}

/// Waits for the end of a batch. Every message restarts the worker's timeout.
fn receive_faults(worker: &mut Worker) -> Result<CaseFaults, Fault> {
    loop {
        match serde_json::from_str(&worker.receive().map_err(convert_to_fault)?) {
            Ok(Message::Heartbeat) => {}
            Ok(Message::Finished(faults)) => return Ok(faults),
            Err(error) => return Err(Fault::Crash(format!("malformed worker message: {error}"))),
        }
    }
}

fn convert_to_fault(error: supervisor::Error) -> Fault {
    match error {
        supervisor::Error::TimedOut(_) => Fault::Hang,
        supervisor::Error::Exited { status, output } => {
            let status = status.to_string();
            Fault::Crash(output.lines().chain([status.as_str()]).collect::<Vec<_>>().join("; "))
        }
        other => Fault::Crash(other.to_string()),
    }
}
